/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* A tracepoint's fields, as the recording's own format text lays them out. */
#ifndef BPFSCHED_PERFDATA_FIELD_H
#define BPFSCHED_PERFDATA_FIELD_H

#include "perfdata/record.h"

enum perf_field_kind {
	PERF_FIELD_NUMBER, /* 1, 2, 4 or 8 bytes */
	PERF_FIELD_TEXT,
	PERF_FIELD_ARRAY, /* of numbers; of bytes if nothing better is known */
};

enum perf_field_place {
	PERF_FIELD_IN_PLACE,
	PERF_FIELD_DATA_LOC, /* a word that holds a length and an offset in the sample */
	PERF_FIELD_REL_LOC,  /* the same, with the offset counted from the word's end */
};

struct perf_field {
	char *name;
	enum perf_field_kind kind;
	enum perf_field_place place;
	uint32_t offset;
	uint32_t size;
	uint32_t element_size;
	bool is_signed;
	bool is_pointer;
};

struct perf_format {
	uint64_t id;
	char *name; /* "system:name" */
	/* What follows "print fmt:". For sched_switch it holds that kernel's state letters. */
	char *print;
	struct perf_field *fields; /* the common_ ones first */
	size_t field_count;
	size_t common_count;
};

/* NULL if @event has no such field, or no format. */
const struct perf_field *perf_field_find(const struct perf_event *event, const char *name);

/*
 * Copies the field to @field, for the getters below, and has the reader refuse samples too short
 * for it. -ENOENT if @event has no field of that name and kind.
 */
int perf_field_bind(struct perf_event *event, const char *name, enum perf_field_kind kind,
		    struct perf_field *field, struct error *error);

static inline uint64_t perf_field_extend_sign(const struct perf_field *field, uint64_t value)
{
	uint64_t sign = (uint64_t)field->is_signed << (8 * field->element_size - 1);

	return (value ^ sign) - sign;
}

/* A bound number. Cast it to int64_t if it is signed. */
static inline uint64_t perf_field_number(const struct perf_field *field,
					 const struct perf_sample *sample)
{
	return perf_field_extend_sign(field, perf_load_number(sample->raw.data + field->offset,
							      field->size, sample->raw.swapped));
}

/* The bytes of any field, bound or not. None, with `overrun`, if they lie outside the sample. */
static inline struct perf_cursor perf_field_bytes(const struct perf_field *field,
						  const struct perf_sample *sample)
{
	struct perf_cursor raw = sample->raw;
	uint32_t location;

	perf_cursor_take(&raw, field->offset);
	if (field->place == PERF_FIELD_IN_PLACE)
		return perf_cursor_take(&raw, field->size ?: raw.size);
	location = perf_cursor_u32(&raw);
	if (field->place == PERF_FIELD_DATA_LOC && !raw.overrun)
		raw = sample->raw;
	perf_cursor_take(&raw, location & UINT16_MAX);
	return perf_cursor_take(&raw, location >> 16);
}

/* Copies as much of a text as fits, and pads @text with NULs, of which there is at least one. */
static inline void perf_field_text(const struct perf_field *field, const struct perf_sample *sample,
				   char *text, size_t size)
{
	struct perf_cursor bytes = perf_field_bytes(field, sample);
	size_t limit = bytes.size < size ? bytes.size : size - 1;

	memset(text, 0, size);
	for (size_t i = 0; i < limit && bytes.data[i]; i++)
		text[i] = bytes.data[i];
}

#endif
