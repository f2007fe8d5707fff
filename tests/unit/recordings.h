/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* For the tests of perf data: a scratch folder, and recordings of one small tracepoint. */
#ifndef BPFSCHED_TESTS_UNIT_RECORDINGS_H
#define BPFSCHED_TESTS_UNIT_RECORDINGS_H

#include "perfdata/reader.h"
#include "perfdata/writer.h"

struct tick {
	uint64_t serial;
	int16_t negated;
	char letters[6];
	const char *label;
};

/* cmocka fixtures: the tests run in a new folder, which is also their $TMPDIR. */
int enter_scratch_folder(void **state);
int remove_scratch_folder(void **state);

/* A started writer whose tracepoint 0 is test:tick. */
struct perf_writer *start_ticks(struct perf_writer_options options);
int write_tick(struct perf_writer *writer, uint64_t serial, uint64_t time_ns, struct error *error);
void finish_ticks(struct perf_writer *writer);
/* Ticks with the serials from 0 to @count - 1, in time order. */
void save_ticks(struct perf_writer_options options, uint64_t count);

struct tick_reading {
	int code; /* of opening, or of the last record */
	struct error error;
	struct perf_reader_status status; /* without its name */
	uint64_t count;
	uint64_t lost;
	uint64_t descents; /* ticks whose serial is below the one before */
	uint64_t serial_sum;
};

/* Reads to the end, and asserts that the fields of each tick agree with its serial. */
struct tick_reading read_ticks(struct perf_reader_options options);

struct perf_bytes load_file(const char *path);
void save_file(const char *path, const void *data, size_t size);

#endif
