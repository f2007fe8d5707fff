// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The input as a recording: dumped from a file, read in time order from a pipe, and converted. */
#include "fuzz.h"

#include "dump/dump.h"
#include "perfdata/convert.h"

#include <assert.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* So small that a few dozen records spill to disk. */
#define BATCH_BYTES 256

/* So that no read is optimized away. */
static volatile uint64_t last_value;

static struct perf_reader *open_descriptor(int fd, struct perf_reader_options options)
{
	struct perf_reader *reader;
	struct error error;

	dup2(fd, STDIN_FILENO);
	close(fd);
	options.path = "-";
	return perf_reader_open(&options, &reader, &error) ? NULL : reader;
}

static void write_all(int fd, const uint8_t *data, size_t size)
{
	if (write(fd, data, size) != (ssize_t)size)
		abort();
}

static struct perf_reader *open_as_file(const uint8_t *data, size_t size)
{
	int fd = memfd_create("recording", 0);

	write_all(fd, data, size);
	lseek(fd, 0, SEEK_SET);
	return open_descriptor(fd, (struct perf_reader_options){ 0 });
}

static struct perf_reader *open_as_pipe(const uint8_t *data, size_t size,
					struct perf_reader_options options)
{
	int ends[2];

	if (pipe(ends) || fcntl(ends[1], F_SETPIPE_SZ, size) < 0)
		abort();
	write_all(ends[1], data, size);
	close(ends[1]);
	return open_descriptor(ends[0], options);
}

static void dump(const uint8_t *data, size_t size, struct dump_options options)
{
	struct perf_reader *reader = open_as_file(data, size);
	FILE *sink = fopen("/dev/null", "we");
	struct dump_outcome outcome;
	struct error error;

	options.end_ns = UINT64_MAX;
	if (reader)
		dump_recording(reader, &options, sink, &outcome, &error);
	fclose(sink);
	perf_reader_free(reader);
}

static void convert(const uint8_t *data, size_t size)
{
	struct perf_reader *reader = open_as_file(data, size);
	struct perf_conversion conversion = { .output.path = "/dev/null" };
	struct error error;

	if (reader)
		perf_convert(reader, &conversion, &error);
	perf_reader_free(reader);
}

/* The handler is the last number field, which the reader must then guarantee in every sample. */
static int bind_event(void *context __attribute__((unused)), struct perf_event *event,
		      const struct perf_metadata *metadata __attribute__((unused)),
		      struct error *error)
{
	static const struct perf_field no_field;
	struct perf_field bound;

	event->handler = &no_field;
	for (size_t i = 0; event->format && i < event->format->field_count; i++) {
		const char *name = event->format->fields[i].name;

		if (!perf_field_bind(event, name, PERF_FIELD_NUMBER, &bound, error))
			event->handler = perf_field_find(event, name);
	}
	return 0;
}

static void read_in_order(const uint8_t *data, size_t size)
{
	const struct perf_reader_options options = { .in_time_order = true,
						     .bind = bind_event,
						     .batch_bytes = BATCH_BYTES };
	struct perf_reader *reader = open_as_pipe(data, size, options);
	const struct perf_record *record;
	uint64_t newest_ns = 0;
	struct error error;

	while (reader && perf_reader_next(reader, &record, &error) > 0) {
		uint64_t time_ns = record->sample.origin.time_ns;
		const struct perf_field *field;

		if (record->type != PERF_RECORD_SAMPLE)
			continue;
		field = record->event->handler;
		if (field->name)
			last_value = perf_field_number(field, &record->sample);
		if (!time_ns || time_ns == UINT64_MAX)
			continue;
		assert(time_ns >= newest_ns || perf_reader_status(reader).late_records);
		newest_ns = time_ns;
	}
	perf_reader_free(reader);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	/* The length picks the options, so that every input is a recording as it stands. */
	size_t choice = size / 8;

	dump(data, size,
	     (struct dump_options){
		     .json = choice & 1, .hex = choice % 7 == 0, .stats = choice % 5 == 0 });
	read_in_order(data, size);
	convert(data, size);
	return 0;
}
