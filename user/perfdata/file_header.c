// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "perfdata/file_header.h"

#include "base/macros.h"
#include "perfdata/names.h"

#include <endian.h>
#include <inttypes.h>
#include <stdio.h>

/* Before there were features. */
#define OLDEST_HEADER_SIZE 72
/* The kernel takes no attr above a page. */
#define ATTR_SIZE_LIMIT 4096

static struct perf_section read_section(struct perf_cursor *cursor)
{
	struct perf_section section;

	section.offset = perf_cursor_u64(cursor);
	section.size = perf_cursor_u64(cursor);
	return section;
}

static bool wraps(struct perf_section section)
{
	return section.offset > INT64_MAX || section.size > INT64_MAX - section.offset;
}

/* @content lasts until the input is used again. */
static int load(struct perf_input *input, struct perf_section section, const char *what,
		struct perf_cursor *content, struct error *error)
{
	bool fits;

	if (wraps(section))
		section.offset = input->size;
	perf_input_seek(input, section.offset, section.offset + section.size);
	fits = section.size <= input->size - MIN(section.offset, input->size);
	content->data = fits ? perf_input_peek(input, section.size) : NULL;
	content->size = section.size;
	if (content->data)
		return 0;
	return perf_input_explain_end(input, what, error) ?: -EIO;
}

static void read_feature_bits(struct perf_cursor *cursor, uint64_t *bits)
{
	bool is_big_endian = cursor->swapped != (BYTE_ORDER == BIG_ENDIAN);

	for (size_t i = 0; i < PERF_FEATURE_COUNT / 64; i++)
		bits[i] = perf_cursor_u64(cursor);

	/* They are an array of longs, so a 32-bit big-endian writer has the halves exchanged. */
	if (!is_big_endian || bits[0] >> PERF_FEATURE_HOSTNAME & 1 ||
	    ((uint32_t)bits[0] && !(bits[0] >> (32 + PERF_FEATURE_HOSTNAME) & 1)))
		return;
	for (size_t i = 0; i < PERF_FEATURE_COUNT / 64; i++)
		bits[i] = bits[i] << 32 | bits[i] >> 32;
}

static int check_header(const struct perf_file_header *header, struct error *error)
{
	uint64_t attr_size = header->attr_entry_size - sizeof(struct perf_section);

	if (attr_size < PERF_ATTR_SIZE_VER0 || attr_size > ATTR_SIZE_LIMIT)
		return error_set(error, -EBADMSG, "corrupt header: attrs of %" PRId64 " bytes",
				 (int64_t)attr_size);
	if (wraps(header->attrs) || wraps(header->data) || header->data.offset < OLDEST_HEADER_SIZE)
		return error_set(error, -EBADMSG,
				 "corrupt header: a section lies outside any file");
	if (header->attrs.size < header->attr_entry_size)
		return error_set(error, -EBADMSG, "corrupt header: it lists no event");
	if (header->attrs.size / header->attr_entry_size > PERF_EVENT_LIMIT)
		return error_set(error, -E2BIG, "more than the limit of %d events",
				 PERF_EVENT_LIMIT);
	return 0;
}

static int load_event(struct perf_input *input, struct perf_section place,
		      struct perf_catalog *catalog, struct error *error)
{
	struct perf_cursor entry = { .swapped = catalog->metadata.swapped };
	struct perf_cursor ids = entry;
	struct perf_section id_section;
	struct perf_cursor attr;
	union perf_attr copy;
	int code = load(input, place, "an attr", &entry, error);

	if (code)
		return code;
	attr = perf_cursor_take(&entry, place.size - sizeof(id_section));
	attr.size = MIN(attr.size, sizeof(copy));
	attr.data = memcpy(&copy, attr.data, attr.size);
	id_section = read_section(&entry);

	if (id_section.size / sizeof(uint64_t) > PERF_ID_LIMIT) {
		code = error_set(error, -E2BIG, "more than the limit of %d event ids",
				 PERF_ID_LIMIT);
		return perf_input_blame(input, place.offset, code, error);
	}
	code = load(input, id_section, "an event's ids", &ids, error);
	if (code)
		return code;
	code = perf_catalog_add_event(catalog, attr, ids, place, error);
	return code ? perf_input_blame(input, place.offset, code, error) : 0;
}

int perf_file_load_events(struct perf_input *input, uint64_t size, struct perf_file_header *header,
			  struct perf_catalog *catalog, struct error *error)
{
	struct perf_cursor cursor = { .swapped = catalog->metadata.swapped };
	struct perf_section place = { 0, size < PERF_FILE_HEADER_SIZE ? OLDEST_HEADER_SIZE
								      : PERF_FILE_HEADER_SIZE };
	int code = load(input, place, "the header", &cursor, error);

	if (code)
		return code;
	perf_cursor_take(&cursor, PERF_PIPE_HEADER_SIZE);
	header->attr_entry_size = perf_cursor_u64(&cursor);
	header->attrs = read_section(&cursor);
	header->data = read_section(&cursor);
	read_section(&cursor); /* event types, which the tracing data repeats */
	read_feature_bits(&cursor, header->feature_bits);
	code = check_header(header, error);
	if (code)
		return perf_input_blame(input, PERF_PIPE_HEADER_SIZE, code, error);

	place = (struct perf_section){ header->attrs.offset, header->attr_entry_size };
	for (uint64_t left = header->attrs.size / place.size; left && !code; left--) {
		code = load_event(input, place, catalog, error);
		place.offset += place.size;
	}
	return code;
}

static int load_feature(struct perf_input *input, unsigned int feature, uint64_t entry_offset,
			struct perf_catalog *catalog, struct error *error)
{
	struct perf_cursor cursor = { .swapped = catalog->metadata.swapped };
	struct perf_section place = { entry_offset, sizeof(place) };
	char what[96];
	int code = load(input, place, "the table of features", &cursor, error);

	if (code)
		return code;
	place = read_section(&cursor);
	code = perf_catalog_check_feature(catalog, feature, place.size, error);
	if (code)
		return perf_input_blame(input, entry_offset, code, error);
	snprintf(what, sizeof(what), "feature %s", perf_feature_name(feature).text);
	code = load(input, place, what, &cursor, error);
	if (code)
		return code;
	catalog->metadata.feature_offsets[feature] = place.offset;
	code = perf_catalog_add_feature(catalog, feature, cursor, error);
	return code ? perf_input_blame(input, place.offset, code, error) : 0;
}

/* See perfdata/layout.h. Other writers' files have nothing there. */
static void load_spare_features(struct perf_input *input, const struct perf_file_header *header,
				struct perf_catalog *catalog)
{
	uint64_t start = header->attrs.offset + header->attrs.size;
	struct perf_section place = { start,
				      MIN(header->data.offset - start, PERF_FEATURES_LIMIT) };
	struct perf_cursor spare = { .swapped = catalog->metadata.swapped };
	struct error ignored;

	if (start >= header->data.offset || load(input, place, "", &spare, &ignored) ||
	    perf_cursor_u64(&spare) != PERF_MAGIC ||
	    perf_cursor_u64(&spare) != PERF_PIPE_HEADER_SIZE)
		return;
	while (spare.size >= PERF_RECORD_HEADER_SIZE) {
		struct perf_record record = { 0 };

		perf_record_load_header(&record, spare.data, spare.swapped);
		if (record.size < PERF_RECORD_HEADER_SIZE ||
		    perf_cursor_take(&spare, record.size).overrun)
			return;
		record.payload_size = perf_catalog_payload_size(&record, spare.swapped);
		if (perf_cursor_take(&spare, record.payload_size).overrun ||
		    perf_catalog_learn(catalog, &record, &ignored))
			return;
	}
}

int perf_file_load_features(struct perf_input *input, const struct perf_file_header *header,
			    struct perf_catalog *catalog, struct error *error)
{
	uint64_t entry_offset = header->data.offset + header->data.size;
	struct error later_error;
	int code = 0;

	for (unsigned int id = 0; header->data.size && id < PERF_FEATURE_COUNT; id++) {
		int outcome;

		if (!(header->feature_bits[id / 64] >> id % 64 & 1))
			continue;
		outcome =
			load_feature(input, id, entry_offset, catalog, code ? &later_error : error);
		code = code ?: outcome;
		entry_offset += sizeof(struct perf_section);
	}
	if (code || !header->data.size)
		load_spare_features(input, header, catalog);
	return code;
}
