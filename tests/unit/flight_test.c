// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The flight recorder's windows and bounds, on made-up events. */
#include "capture/flight.h"
#include "check.h"
#include "perfdata/reader.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static const struct target machine;
static struct error error;
static char folder[64];
static char last_path[256];
static struct flight_saved last;

static void note(void *context __attribute__((unused)), const struct flight_saved *saved)
{
	last = *saved;
	snprintf(last_path, sizeof(last_path), "%s", saved->path);
}

static struct flight *open_flight(struct flight_options options)
{
	struct flight *flight;

	options.trigger_ns = 20 * NS_PER_MS;
	options.window_ns = options.window_ns ?: 100 * NS_PER_MS;
	options.path = folder;
	options.saved = note;
	assert_int_equal(flight_open(&options, &machine, false, &flight, &error), 0);
	return flight;
}

/* A switch each millisecond from @from_ms to @to_ms, of which the last ends a wait. */
static void run(struct flight *flight, uint64_t from_ms, uint64_t to_ms, uint64_t waited_ms)
{
	struct capture_event event = { .task = { "victim", 7, 7, 7, 7 } };

	for (uint64_t ms = from_ms; ms <= to_ms; ms++) {
		event.time_ns = ms * NS_PER_MS;
		event.change.waited_ns = ms == to_ms ? waited_ms * NS_PER_MS : 0;
		assert_int_equal(flight_put(flight, &event, &error), 0);
	}
}

static void assert_last_spans(uint64_t from_ms, uint64_t to_ms)
{
	const struct perf_reader_options options = { .path = last_path };
	const struct perf_record *record;
	struct perf_reader *reader;
	uint64_t ms = from_ms;

	assert_int_equal(perf_reader_open(&options, &reader, &error), 0);
	while (perf_reader_next(reader, &record, &error) > 0)
		if (record->type == PERF_RECORD_SAMPLE)
			assert_int_equal(record->sample.origin.time_ns, ms++ * NS_PER_MS);
	assert_int_equal(ms, to_ms + 1);
	perf_reader_free(reader);
}

struct usage {
	size_t files;
	size_t bytes;
};

static struct usage survey(bool removes)
{
	struct usage usage = {};
	char pattern[128];
	struct stat status;
	glob_t found;

	snprintf(pattern, sizeof(pattern), "%s/*", folder);
	glob(pattern, 0, NULL, &found);
	for (; usage.files < found.gl_pathc; usage.files++) {
		assert_int_equal(stat(found.gl_pathv[usage.files], &status), 0);
		usage.bytes += status.st_size;
		if (removes)
			unlink(found.gl_pathv[usage.files]);
	}
	globfree(&found);
	return usage;
}

static int make_folder(void **state __attribute__((unused)))
{
	strcpy(folder, "/tmp/flight-test-XXXXXX");
	return !mkdtemp(folder);
}

static int remove_folder(void **state __attribute__((unused)))
{
	survey(true);
	return rmdir(folder);
}

TEST(a_file_holds_the_wait_and_half_the_window_on_each_side)
{
	struct flight *flight = open_flight((struct flight_options){});

	run(flight, 1, 500, 20);
	run(flight, 501, 1000, 30);
	run(flight, 1001, 1050, 0);
	assert_int_equal(survey(false).files, 0);
	run(flight, 1051, 2000, 0);
	assert_int_equal(survey(false).files, 1);
	assert_last_spans(920, 1050);
	assert_false(last.is_cut);
	flight_free(flight);
}

TEST(a_longer_wait_that_ends_in_the_window_is_saved_whole)
{
	struct flight *flight = open_flight((struct flight_options){});

	run(flight, 1, 1000, 30);
	run(flight, 1001, 1010, 700);
	assert_int_equal(flight_advance(flight, UINT64_MAX, &error), 0);
	assert_last_spans(260, 1010);
	assert_int_equal(last.waited_ns, 700 * NS_PER_MS);
	flight_free(flight);
}

TEST(the_wait_is_saved_before_memory_runs_over_it)
{
	struct flight *flight = open_flight((struct flight_options){
		.window_ns = 10 * NS_PER_S, .memory_bytes = 400 * sizeof(struct capture_event) });

	run(flight, 1, 1000, 30);
	run(flight, 1001, 7000, 0);
	assert_last_spans(870, 1269);
	assert_true(last.is_cut);
	flight_free(flight);
}

TEST(the_oldest_files_make_room_in_number_and_in_size)
{
	struct flight *flight = open_flight((struct flight_options){ .max_files = 3 });

	for (uint64_t ms = 0; ms < 8000; ms += 1000)
		run(flight, ms + 1, ms + 1000, 30);
	assert_int_equal(survey(false).files, 3);
	flight_free(flight);

	flight = open_flight((struct flight_options){ .disk_bytes = 100000, .adopt_files = true });
	for (uint64_t ms = 8000; ms < 20000; ms += 1000)
		run(flight, ms + 1, ms + 1000, 30);
	assert_in_range(survey(false).bytes, 50000, 100000);
	assert_last_spans(18920, 19050);
	flight_free(flight);
}

TEST(it_carries_on_after_a_file_could_not_be_saved)
{
	struct flight *flight = open_flight((struct flight_options){});

	run(flight, 1, 1000, 30);
	rmdir(folder);
	assert_refused(flight_advance(flight, 2 * NS_PER_S, &error), -ENOENT, "cannot write to");
	mkdir(folder, 0700);
	run(flight, 2001, 3000, 30);
	run(flight, 3001, 3100, 0);
	assert_last_spans(2920, 3050);
	assert_int_equal(flight_saved_count(flight), 1);
	flight_free(flight);
}

#define IN_FOLDER(test) cmocka_unit_test_setup_teardown(test, make_folder, remove_folder)

int main(void)
{
	const struct CMUnitTest tests[] = {
		IN_FOLDER(a_file_holds_the_wait_and_half_the_window_on_each_side),
		IN_FOLDER(a_longer_wait_that_ends_in_the_window_is_saved_whole),
		IN_FOLDER(the_wait_is_saved_before_memory_runs_over_it),
		IN_FOLDER(the_oldest_files_make_room_in_number_and_in_size),
		IN_FOLDER(it_carries_on_after_a_file_could_not_be_saved),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
