/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Reports from perf data: scheduler events, or the reports that `latency -o` wrote. */
#ifndef BPFSCHED_LATENCY_REPLAY_H
#define BPFSCHED_LATENCY_REPLAY_H

#include "base/target.h"
#include "latency/snapshot.h"
#include "perfdata/reader.h"

struct replay_options {
	const char *path;	     /* "-" is stdin */
	const struct target *target; /* its pids, tids and cpus, as the recording numbers them */
	enum grouping by;
	bool by_is_default; /* stored reports then keep their own grouping */
	bool also_by_cpu;
	bool causes;
	uint64_t interval_ns; /* 0 for one report, or for stored reports as they are */
	/* --time. The waits that end in this span count; an until_ns of 0 means no end. */
	uint64_t from_ns;
	uint64_t until_ns;
	uint64_t slower_than_ns; /* 0 for none, or for all that were stored */
	int stop_fd;		 /* optional, from stop_open() */

	/* Optional; called every few megabytes. @total_bytes is 0 for a pipe. */
	void (*progress)(void *context, uint64_t read_bytes, uint64_t total_bytes);
	/* Optional; asked at the start of each snapshot, in place of interval_ns. */
	uint64_t (*next_interval_ns)(void *context);
	void *context;
};

static inline uint64_t replay_interval_ns(const struct replay_options *options)
{
	return options->next_interval_ns ? options->next_interval_ns(options->context)
					 : options->interval_ns;
}

struct replay;

/*
 * Reads up to the first sample of use, and fails, saying how to record some, if there is none.
 * @options must outlive the replay.
 */
int replay_open(const struct replay_options *options, struct replay **replay, struct error *error);
void replay_free(struct replay *replay);

/* How the snapshots will be grouped. */
enum grouping replay_grouping(const struct replay *replay);

/* Damaged input delivers what could be read, and then fails. */
int replay_run(struct replay *replay, const struct snapshot_sink *sink, struct error *error);

/* After the run: the @index-th thing that its figures lack, to warn of; NULL past the last. */
const char *replay_caveat(const struct replay *replay, unsigned int index);
/* For recording_warn(). */
const struct perf_reader *replay_reader(const struct replay *replay);

#endif
