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
	bool causes;	    /* if the input has them */
	bool needs_causes;  /* fail if it has not */
	/* Stored reports are merged up to this long. Scheduler events follow the sink's slices. */
	uint64_t interval_ns;
	/* --time. The waits that end in this span count; an until_ns of 0 means no end. */
	uint64_t from_ns;
	uint64_t until_ns;
	uint64_t slower_than_ns; /* 0 for none, or for all that were stored */
	int stop_fd;		 /* optional, from stop_open() */

	/* Optional; called every few megabytes. @total_bytes is 0 for a pipe. */
	void (*progress)(void *context, uint64_t read_bytes, uint64_t total_bytes);
	void *context;
};

struct replay;

/*
 * Reads up to the first sample of use, and fails, saying how to record some, if there is none.
 * @options must outlive the replay.
 */
int replay_open(const struct replay_options *options, struct replay **replay, struct error *error);
void replay_free(struct replay *replay);

/* Whether the input is stored reports, of which there may be several. */
bool replay_is_stored(const struct replay *replay);
bool replay_has_causes(const struct replay *replay);
/* How the reports are to be grouped. */
enum grouping replay_grouping(const struct replay *replay);

/* Damaged input delivers what could be read, and then fails. */
int replay_run(struct replay *replay, const struct snapshot_sink *sink, struct error *error);

/* After the run: the @index-th thing that its figures lack, to warn of; NULL past the last. */
const char *replay_caveat(const struct replay *replay, unsigned int index);
/* For recording_warn(). */
const struct perf_reader *replay_reader(const struct replay *replay);

#endif
