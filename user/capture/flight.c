// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "capture/flight.h"

#include "capture/encoder.h"
#include "capture/flight_files.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* What one event usually comes to in a file, at most; new names add to it. */
#define FILE_BYTES_PER_EVENT 256
/* Kept free for the last event and for the features that end a file. */
#define FILE_END_BYTES (16U << 10)
#define EVENTS_PER_ROUND 8192

struct flight {
	struct flight_options options;
	const struct target *target;
	bool with_wakeups;
	struct flight_files files;

	/* Event number N is at events[N % capacity]. Those from `oldest` up to `end` are held. */
	struct capture_event *events;
	uint64_t capacity;
	uint64_t oldest;
	uint64_t end;
	uint64_t overwritten_until_ns;
	uint64_t saved_count;

	/* The window that is still filling, and the longest wait in it. */
	uint64_t window_end_ns;	    /* 0 if there is none */
	uint64_t earliest_start_ns; /* of its waits above the trigger */
	struct capture_event trigger;
};

int flight_open(const struct flight_options *options, const struct target *target,
		bool with_wakeups, struct flight **flight, struct error *error)
{
	struct flight *opened = calloc(1, sizeof(*opened));
	int err;

	if (!opened)
		return error_no_memory(error);
	opened->options = *options;
	opened->options.window_ns = options->window_ns ?: FLIGHT_DEFAULT_WINDOW_NS;
	opened->target = target;
	opened->with_wakeups = with_wakeups;
	opened->files.max_count = options->max_files ?: FLIGHT_DEFAULT_FILES;
	opened->files.max_bytes = options->disk_bytes ?: FLIGHT_DEFAULT_DISK_BYTES;
	opened->capacity = (options->memory_bytes ?: FLIGHT_DEFAULT_MEMORY_BYTES) /
			   sizeof(struct capture_event);
	if (!options->compression_level)
		opened->capacity =
			MIN(opened->capacity,
			    (opened->files.max_bytes - 2 * FILE_END_BYTES) / FILE_BYTES_PER_EVENT);
	opened->events = calloc(opened->capacity, sizeof(*opened->events));
	err = opened->events ? flight_files_open(&opened->files, options->path, error)
			     : error_no_memory(error);
	if (!err && options->adopt_files && flight_files_adopt(&opened->files))
		err = error_no_memory(error);
	if (err) {
		flight_free(opened);
		return err;
	}
	*flight = opened;
	return 0;
}

void flight_free(struct flight *flight)
{
	if (!flight)
		return;
	flight_files_release(&flight->files);
	free(flight->events);
	free(flight);
}

static struct capture_event *event_at(const struct flight *flight, uint64_t number)
{
	return &flight->events[number % flight->capacity];
}

static uint64_t earlier_by(uint64_t time_ns, uint64_t span_ns)
{
	return time_ns - MIN(time_ns, span_ns);
}

/* One recording that is being written. */
struct excerpt {
	uint64_t from_ns;
	struct flight_files *files; /* whose bounds it keeps to, or NULL */
	uint64_t size_bytes;
	bool is_cut;
};

static int put_events(const struct flight *flight, struct excerpt *excerpt,
		      struct perf_writer *writer, struct encoder *encoder, struct error *error)
{
	uint64_t number = flight->end;
	uint64_t time_ns = 0;
	int err = 0;

	while (number > flight->oldest && event_at(flight, number - 1)->time_ns >= excerpt->from_ns)
		number--;
	excerpt->is_cut = flight->overwritten_until_ns > excerpt->from_ns;
	for (; number < flight->end && !err; number++) {
		const struct capture_event *event = event_at(flight, number);

		if (excerpt->files &&
		    !flight_files_make_room(excerpt->files,
					    perf_writer_size(writer) + FILE_END_BYTES)) {
			excerpt->is_cut = true;
			break;
		}
		/* One event in a great many comes late; a round must not part it from its place. */
		if (number % EVENTS_PER_ROUND == 0 && event->time_ns >= time_ns + NS_PER_S / 4) {
			time_ns = event->time_ns;
			err = perf_writer_round(writer, error);
		}
		err = err ?: encoder_put(encoder, event, error);
	}
	return err;
}

static int write_excerpt(const struct flight *flight, struct excerpt *excerpt,
			 const struct perf_writer_options *output, struct error *error)
{
	struct perf_writer *writer;
	struct encoder *encoder = NULL;
	int err = perf_writer_open(output, &writer, error);

	if (err)
		return err;
	err = encoder_open(writer, flight->target, flight->with_wakeups, &encoder, error)
		      ?: perf_writer_start(writer, error);
	err = err ?: put_events(flight, excerpt, writer, encoder, error);
	err = err ?: perf_writer_finish(writer, error);
	excerpt->size_bytes = perf_writer_size(writer);
	encoder_free(encoder);
	perf_writer_free(writer);
	return err;
}

int flight_dump(struct flight *flight, const struct perf_writer_options *output,
		struct error *error)
{
	struct excerpt excerpt = { .from_ns =
					   earlier_by(clock_now_ns(), flight->options.window_ns) };

	return write_excerpt(flight, &excerpt, output, error);
}

static void announce(const struct flight *flight, const struct excerpt *excerpt, const char *path)
{
	struct flight_saved saved = {
		.path = path,
		.size_bytes = excerpt->size_bytes,
		.tid = encoder_tid(&flight->trigger.task),
		.waited_ns = flight->trigger.change.waited_ns,
		.end_ns = flight->trigger.time_ns,
		.is_cut = excerpt->is_cut,
	};

	memcpy(saved.comm, flight->trigger.task.comm, sizeof(saved.comm) - 1);
	if (flight->options.saved)
		flight->options.saved(flight->options.context, &saved);
}

static int save(struct flight *flight, bool is_early, struct error *error)
{
	char *path = flight_files_name(&flight->files, flight->trigger.time_ns);
	const struct perf_writer_options output = { .path = path,
						    .compression_level =
							    flight->options.compression_level };
	struct excerpt excerpt = {
		.from_ns = earlier_by(flight->earliest_start_ns, flight->options.window_ns / 2),
		.files = &flight->files,
	};
	int err;

	if (!path)
		return error_no_memory(error);
	flight_files_make_room(&flight->files, FILE_END_BYTES);
	err = write_excerpt(flight, &excerpt, &output, error);
	if (!err && flight_files_add(&flight->files, path, excerpt.size_bytes))
		err = error_no_memory(error);
	excerpt.is_cut |= is_early;
	if (err)
		unlink(path);
	else
		announce(flight, &excerpt, path);
	flight->saved_count += !err;
	flight->window_end_ns = 0;
	free(path);
	return err;
}

uint64_t flight_saved_count(const struct flight *flight)
{
	return flight->saved_count;
}

int flight_advance(struct flight *flight, uint64_t now_ns, struct error *error)
{
	if (!flight->window_end_ns || now_ns <= flight->window_end_ns)
		return 0;
	return save(flight, false, error);
}

/* The wait itself matters more than the time after it, and so does some of the time before. */
static bool must_save_early(const struct flight *flight)
{
	const struct capture_event *soon_lost =
		event_at(flight, flight->oldest + flight->capacity / 4);

	return flight->window_end_ns && soon_lost->time_ns >= flight->earliest_start_ns;
}

/* One that ends in an open window shares its file, which then reaches back to its start too. */
static void note_slow_wait(struct flight *flight, const struct capture_event *event)
{
	uint64_t start_ns = earlier_by(event->time_ns, event->change.waited_ns);
	bool is_first = !flight->window_end_ns;

	if (is_first)
		flight->window_end_ns = event->time_ns + flight->options.window_ns / 2;
	if (is_first || start_ns < flight->earliest_start_ns)
		flight->earliest_start_ns = start_ns;
	if (is_first || event->change.waited_ns > flight->trigger.change.waited_ns)
		flight->trigger = *event;
}

int flight_put(struct flight *flight, const struct capture_event *event, struct error *error)
{
	int err = flight_advance(flight, event->time_ns, error);

	if (flight->end - flight->oldest == flight->capacity) {
		if (must_save_early(flight))
			err = save(flight, true, error);
		flight->overwritten_until_ns = event_at(flight, flight->oldest++)->time_ns;
	}
	*event_at(flight, flight->end++) = *event;
	if (event->type == CAPTURE_SWITCH && event->change.waited_ns > flight->options.trigger_ns)
		note_slow_wait(flight, event);
	return err;
}
