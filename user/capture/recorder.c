// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "capture/recorder.h"

#include "capture/encoder.h"
#include "probe/capture_rings.h"

#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/timerfd.h>
#include <unistd.h>

#define TICK_NS (100 * NS_PER_MS)
/* An event is in its ring this long after it got its time, so older ones can be merged. */
#define SETTLING_NS (5 * NS_PER_MS)
/* Rounds are this far apart, which is how much later than that an event may still come. */
#define ROUND_NS (50 * NS_PER_MS)
/* The hooks tally waits as well. Unless those are someone's report, they are thrown away. */
#define DISCARD_NS (10 * NS_PER_S)

struct recorder {
	struct recorder_options options;
	struct live *live;
	struct capture_rings *rings;
	struct encoder *encoder;
	struct flight *flight;
	int epoll_fd;
	int timer_fd;
	uint64_t discarded_ns;
	struct recorder_totals totals;

	/* A pass writes the events up to one time. A slow reader can hold it up. */
	bool is_in_pass;
	bool pass_ends_loss;
	bool pass_is_last;
	uint64_t pass_until_ns;
	uint64_t round_ns; /* no record before the last round is newer */
	uint64_t floor_ns; /* the same for the round before, which readers have released */
	bool is_stopped;
	bool is_drained;
};

static int watch(const struct recorder *recorder, int fd)
{
	struct epoll_event event = { .events = EPOLLIN };

	return epoll_ctl(recorder->epoll_fd, EPOLL_CTL_ADD, fd, &event);
}

int recorder_open(const struct recorder_options *options, struct recorder **recorder,
		  struct error *error)
{
	struct recorder *opened = calloc(1, sizeof(*opened));
	int err;

	if (!opened)
		return error_no_memory(error);
	opened->options = *options;
	opened->epoll_fd = epoll_create1(EPOLL_CLOEXEC);
	opened->timer_fd = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK);
	if (opened->epoll_fd < 0 || opened->timer_fd < 0 || watch(opened, opened->timer_fd))
		err = error_set(error, -errno, "cannot make a timer: %m");
	else if (options->writer)
		err = encoder_open(options->writer, options->target, options->with_wakeups,
				   &opened->encoder, error);
	else
		err = flight_open(options->flight, options->target, options->with_wakeups,
				  &opened->flight, error);
	if (err) {
		recorder_free(opened);
		return err;
	}
	*recorder = opened;
	return 0;
}

static bool owns_live(const struct recorder *recorder)
{
	return recorder->live && !recorder->options.live;
}

void recorder_free(struct recorder *recorder)
{
	if (!recorder)
		return;
	if (owns_live(recorder))
		live_free(recorder->live);
	encoder_free(recorder->encoder);
	flight_free(recorder->flight);
	if (recorder->epoll_fd >= 0)
		close(recorder->epoll_fd);
	if (recorder->timer_fd >= 0)
		close(recorder->timer_fd);
	free(recorder);
}

int recorder_start(struct recorder *recorder, struct error *error)
{
	const struct recorder_options *options = &recorder->options;
	const struct live_options measuring = {
		.target = options->target,
		.command_pid = options->command_pid,
		.by = BY_CGROUP,
		.capture = { .is_on = true,
			     .with_wakeups = options->with_wakeups,
			     .ring_bytes = options->ring_bytes },
	};
	const struct itimerspec ticks = { clock_timespec(TICK_NS), clock_timespec(TICK_NS) };
	int err;

	recorder->live = options->live;
	err = recorder->live ? 0 : live_open(&measuring, &recorder->live, error);
	if (err)
		return err;
	recorder->rings = live_capture_rings(recorder->live);
	if (timerfd_settime(recorder->timer_fd, 0, &ticks, NULL) ||
	    watch(recorder, capture_rings_fd(recorder->rings)) ||
	    (owns_live(recorder) && watch(recorder, live_fd(recorder->live))))
		return error_set(error, -errno, "cannot wait for events: %m");
	return 0;
}

int recorder_fd(const struct recorder *recorder)
{
	return recorder->epoll_fd;
}

static int put(struct recorder *recorder, const struct capture_event *event, struct error *error)
{
	return recorder->flight ? flight_put(recorder->flight, event, error)
				: encoder_put(recorder->encoder, event, error);
}

static int put_late(struct recorder *recorder, const struct capture_event *event,
		    struct error *error)
{
	struct capture_event moved = *event;

	moved.time_ns = recorder->floor_ns;
	recorder->totals.late++;
	return put(recorder, &moved, error);
}

static int begin_pass(struct recorder *recorder, struct error *error)
{
	const struct recorder_options *options = &recorder->options;

	recorder->is_in_pass = true;
	recorder->pass_is_last = recorder->is_stopped;
	recorder->pass_ends_loss = capture_rings_are_paused(recorder->rings);
	recorder->pass_until_ns = recorder->pass_is_last ? UINT64_MAX : live_now_ns(recorder->live);
	if (!recorder->pass_is_last && !recorder->pass_ends_loss)
		recorder->pass_until_ns -= SETTLING_NS;
	capture_rings_gather(recorder->rings);
	return options->drain_others && !recorder->is_stopped
		       ? options->drain_others(options->context, error)
		       : 0;
}

static int end_loss(struct recorder *recorder, struct error *error)
{
	struct capture_event loss = { .type = CAPTURE_LOSS,
				      .time_ns = live_now_ns(recorder->live) };

	capture_rings_resume(recorder->rings);
	loss.lost_count = capture_rings_lost(recorder->rings) - recorder->totals.dropped;
	recorder->totals.dropped += loss.lost_count;
	return loss.lost_count ? put(recorder, &loss, error) : 0;
}

static int end_pass(struct recorder *recorder, struct error *error)
{
	struct perf_writer *writer = recorder->options.writer;
	int err =
		recorder->pass_ends_loss || recorder->pass_is_last ? end_loss(recorder, error) : 0;

	recorder->is_in_pass = false;
	recorder->is_drained = recorder->pass_is_last;
	if (err)
		return err;
	if (recorder->flight)
		return flight_advance(recorder->flight, recorder->pass_until_ns, error);
	if (recorder->pass_until_ns < recorder->round_ns + ROUND_NS)
		return 0;
	recorder->floor_ns = recorder->round_ns;
	recorder->round_ns = live_now_ns(recorder->live);
	return perf_writer_round(writer, error) ?: perf_writer_flush(writer, error);
}

static int continue_pass(struct recorder *recorder, struct error *error)
{
	const struct perf_writer *writer = recorder->options.writer;
	int err = 0;

	while (!err && !(writer && perf_writer_has_backlog(writer))) {
		const struct capture_event *event =
			capture_rings_next(recorder->rings, recorder->pass_until_ns);

		if (!event)
			return end_pass(recorder, error);
		recorder->totals.events++;
		err = event->time_ns < recorder->floor_ns ? put_late(recorder, event, error)
							  : put(recorder, event, error);
	}
	return err;
}

static int discard_tallies(struct recorder *recorder, struct error *error)
{
	struct snapshot *snapshot = NULL;
	struct pollfd due = { live_fd(recorder->live), POLLIN };
	int err = poll(&due, 1, 0) > 0 ? live_service(recorder->live, error) : 0;

	if (err || recorder->pass_until_ns < recorder->discarded_ns + DISCARD_NS)
		return err;
	recorder->discarded_ns = recorder->pass_until_ns;
	err = live_take(recorder->live, &snapshot, error);
	snapshot_free(snapshot);
	return err;
}

int recorder_service(struct recorder *recorder, struct error *error)
{
	uint64_t ticks;
	int err;

	if (read(recorder->timer_fd, &ticks, sizeof(ticks)) < 0 && errno != EAGAIN)
		return error_set(error, -errno, "cannot read a timer: %m");
	err = recorder->is_in_pass ? 0 : begin_pass(recorder, error);

	err = err ?: continue_pass(recorder, error);
	if (!err && owns_live(recorder) && !recorder->is_stopped)
		err = discard_tallies(recorder, error);
	return err;
}

void recorder_stop(struct recorder *recorder)
{
	if (owns_live(recorder))
		live_stop(recorder->live);
	recorder->is_stopped = true;
}

bool recorder_is_drained(const struct recorder *recorder)
{
	return recorder->is_drained;
}

struct flight *recorder_flight(const struct recorder *recorder)
{
	return recorder->flight;
}

struct recorder_totals recorder_totals(const struct recorder *recorder)
{
	return recorder->totals;
}
