// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "dump/tally.h"

#include "base/macros.h"
#include "base/text.h"
#include "perfdata/names.h"

#include <inttypes.h>

/* simpleperf's private types start at 32768. Those from here on are counted as one. */
#define TYPE_LIMIT 65536

void tally_free(struct tally *tally)
{
	perf_bytes_free(&tally->by_type);
	perf_bytes_free(&tally->by_event);
}

static size_t length_of(const struct perf_bytes *counts)
{
	return counts->size / sizeof(uint64_t);
}

static uint64_t count_at(const struct perf_bytes *counts, size_t index)
{
	return index < length_of(counts) ? ((const uint64_t *)counts->data)[index] : 0;
}

static void increment(struct perf_bytes *counts, size_t index)
{
	if (index >= length_of(counts))
		perf_bytes_add_zeros(counts, (index + 1) * sizeof(uint64_t) - counts->size);
	if (!counts->failed)
		((uint64_t *)counts->data)[index]++;
}

void tally_add_type(struct tally *tally, uint32_t type)
{
	increment(&tally->by_type, MIN(type, TYPE_LIMIT));
}

void tally_add(struct tally *tally, const struct perf_record *record)
{
	tally_add_type(tally, record->type);
	if (record->type == PERF_RECORD_SAMPLE && record->event)
		increment(&tally->by_event, record->event->index);
	else if (record->type == PERF_RECORD_LOST)
		tally->lost_records += record->lost.count;
	else if (record->type == PERF_RECORD_LOST_SAMPLES)
		tally->lost_samples += record->lost.count;
}

static struct perf_name type_name(size_t type)
{
	return type < TYPE_LIMIT ? perf_record_name(type) : (struct perf_name){ "UNKNOWN" };
}

static void print_json(const struct tally *tally, const struct perf_metadata *metadata,
		       struct printer *printer)
{
	print_line_start(printer);
	print_object_start(printer, "records");
	for (size_t type = 0; type < length_of(&tally->by_type); type++)
		if (count_at(&tally->by_type, type))
			print_unsigned(printer, type_name(type).text,
				       count_at(&tally->by_type, type));
	print_object_end(printer);

	print_list_start(printer, "events");
	for (size_t i = 0; i < metadata->event_count; i++) {
		print_object_start(printer, NULL);
		print_string(printer, "event", metadata->events[i]->name);
		print_unsigned(printer, "samples", count_at(&tally->by_event, i));
		print_object_end(printer);
	}
	print_list_end(printer);
	print_unsigned(printer, "lost_records", tally->lost_records);
	print_unsigned(printer, "lost_samples", tally->lost_samples);
	print_line_end(printer);
}

static void print_row(FILE *file, uint64_t count, const char *name)
{
	char escaped[1024];

	text_escape(escaped, sizeof(escaped), name, strlen(name));
	fprintf(file, "%12" PRIu64 "  %s\n", count, escaped);
}

static void print_tables(const struct tally *tally, const struct perf_metadata *metadata,
			 FILE *file)
{
	uint64_t total = 0;

	fprintf(file, "%12s  %s\n", "Records", "Type");
	for (size_t type = 0; type < length_of(&tally->by_type); type++) {
		uint64_t count = count_at(&tally->by_type, type);

		if (count)
			print_row(file, count, type_name(type).text);
		total += count;
	}
	print_row(file, total, "TOTAL");

	fprintf(file, "\n%12s  %s\n", "Samples", "Event");
	for (size_t i = 0; i < metadata->event_count; i++)
		print_row(file, count_at(&tally->by_event, i), metadata->events[i]->name);

	if (!tally->lost_records && !tally->lost_samples)
		return;
	fprintf(file, "\n%12s  %s\n", "Lost", "According to");
	print_row(file, tally->lost_records, "LOST");
	print_row(file, tally->lost_samples, "LOST_SAMPLES");
}

int tally_print(const struct tally *tally, const struct perf_metadata *metadata,
		struct printer *printer, struct error *error)
{
	if (tally->by_type.failed || tally->by_event.failed)
		return error_no_memory(error);
	if (printer->json)
		print_json(tally, metadata, printer);
	else
		print_tables(tally, metadata, printer->file);
	return 0;
}
