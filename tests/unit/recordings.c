// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "recordings.h"

#include "check.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const struct perf_tracepoint_field tick_fields[] = {
	PERF_TRACEPOINT_FIELD(struct tick, serial, PERF_AS_UNSIGNED),
	PERF_TRACEPOINT_FIELD(struct tick, negated, PERF_AS_SIGNED),
	PERF_TRACEPOINT_FIELD(struct tick, letters, PERF_AS_TEXT),
	PERF_TRACEPOINT_FIELD(struct tick, label, PERF_AS_STRING_POINTER),
};
static const struct perf_tracepoint tick_tracepoint =
	PERF_TRACEPOINT("test", "tick", struct tick, tick_fields);

struct bound_tick {
	struct perf_field serial, negated, letters, label;
};

int enter_scratch_folder(void **state)
{
	char *path = strdup(P_tmpdir "/bpfsched-test.XXXXXX");

	*state = path;
	return !mkdtemp(path) || chdir(path) || setenv("TMPDIR", path, true);
}

static int remove_entry(const char *path, const struct stat *status __attribute__((unused)),
			int kind __attribute__((unused)), struct FTW *place __attribute__((unused)))
{
	return remove(path);
}

int remove_scratch_folder(void **state)
{
	int code = nftw(*state, remove_entry, 4, FTW_DEPTH | FTW_PHYS);

	free(*state);
	return code;
}

/* Its length varies, and so does that of the record. */
static const char *label_of(uint64_t serial)
{
	return &"twenty letters long."[serial % 21];
}

struct perf_writer *start_ticks(struct perf_writer_options options)
{
	struct perf_writer *writer;
	unsigned int handle;
	struct error error;

	assert_int_equal(perf_writer_open(&options, &writer, &error), 0);
	assert_int_equal(perf_writer_add_tracepoint(writer, &tick_tracepoint, &handle, &error), 0);
	assert_int_equal(perf_writer_start(writer, &error), 0);
	return writer;
}

int write_tick(struct perf_writer *writer, uint64_t serial, uint64_t time_ns, struct error *error)
{
	const struct tick tick = { serial, -(int)(serial % 1000), "abcdef", label_of(serial) };
	const struct perf_origin origin = { time_ns, 10, 11, serial % 4 };

	return perf_writer_sample(writer, 0, &origin, serial + 1, &tick, error);
}

void finish_ticks(struct perf_writer *writer)
{
	struct error error;

	assert_int_equal(perf_writer_finish(writer, &error), 0);
	perf_writer_free(writer);
}

void save_ticks(struct perf_writer_options options, uint64_t count)
{
	struct perf_writer *writer = start_ticks(options);
	struct error error;

	for (uint64_t serial = 0; serial < count; serial++)
		assert_int_equal(write_tick(writer, serial, serial + 1, &error), 0);
	finish_ticks(writer);
}

static int bind_tick(void *context, struct perf_event *event,
		     const struct perf_metadata *metadata __attribute__((unused)),
		     struct error *error)
{
	struct bound_tick *tick = context;

	if (strcmp(event->name, "test:tick") != 0)
		return 0;
	assert_null(event->handler);
	event->handler = tick;
	assert_int_equal(perf_field_bind(event, "serial", PERF_FIELD_NUMBER, &tick->serial, error),
			 0);
	assert_int_equal(
		perf_field_bind(event, "negated", PERF_FIELD_NUMBER, &tick->negated, error), 0);
	assert_int_equal(perf_field_bind(event, "letters", PERF_FIELD_TEXT, &tick->letters, error),
			 0);
	return perf_field_bind(event, "label", PERF_FIELD_TEXT, &tick->label, error);
}

static uint64_t check_tick(const struct bound_tick *tick, const struct perf_sample *sample)
{
	uint64_t serial = perf_field_number(&tick->serial, sample);
	char text[32];

	assert_int_equal(perf_field_number(&tick->negated, sample), -(int64_t)(serial % 1000));
	perf_field_text(&tick->letters, sample, text, sizeof(text));
	assert_string_equal(text, "abcdef");
	perf_field_text(&tick->label, sample, text, sizeof(text));
	assert_string_equal(text, label_of(serial));
	assert_int_equal(sample->origin.pid, 10);
	assert_int_equal(sample->origin.tid, 11);
	assert_int_equal(sample->origin.cpu, serial % 4);
	assert_int_equal(sample->period, serial + 1);
	return serial;
}

struct tick_reading read_ticks(struct perf_reader_options options)
{
	struct tick_reading reading = { 0 };
	const struct perf_record *record;
	struct perf_reader *reader;
	struct bound_tick tick;
	uint64_t previous = 0;

	options.bind = bind_tick;
	options.context = &tick;
	reading.code = perf_reader_open(&options, &reader, &reading.error);
	if (reading.code)
		return reading;
	while ((reading.code = perf_reader_next(reader, &record, &reading.error)) > 0) {
		uint64_t serial;

		if (record->type == PERF_RECORD_LOST)
			reading.lost += record->lost.count;
		if (record->type != PERF_RECORD_SAMPLE)
			continue;
		serial = check_tick(record->event->handler, &record->sample);
		reading.count++;
		reading.serial_sum += serial;
		reading.descents += serial < previous;
		previous = serial;
	}
	reading.status = perf_reader_status(reader);
	reading.status.name = NULL;
	perf_reader_free(reader);
	return reading;
}

struct perf_bytes load_file(const char *path)
{
	struct perf_bytes content = { 0 };
	FILE *file = fopen(path, "re");
	char piece[4096];

	assert_non_null(file);
	for (size_t size; (size = fread(piece, 1, sizeof(piece), file));)
		perf_bytes_add(&content, piece, size);
	fclose(file);
	return content;
}

void save_file(const char *path, const void *data, size_t size)
{
	FILE *file;

	/* Some file systems wait for the disk when a file is overwritten. */
	unlink(path);
	file = fopen(path, "we");
	assert_non_null(file);
	assert_int_equal(fwrite(data, 1, size, file), size);
	assert_int_equal(fclose(file), 0);
}
