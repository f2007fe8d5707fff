/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The counters as perf data, for `perf stat report` and `perf script`. */
#ifndef BPFSCHED_STAT_STREAM_H
#define BPFSCHED_STAT_STREAM_H

#include "perfdata/writer.h"
#include "stat/table.h"

struct stat_stream {
	struct perf_writer *writer; /* opened and freed by the caller */
	uint64_t interval_ns;	    /* or 0 */
	/* Private. */
	struct cpuset cpus;  /* empty if the counters follow their threads */
	size_t thread_count; /* 0 if the counts are not kept apart by thread */
};

/* Declares the events that opened. The format has no way to say "not supported". */
int stat_stream_start(struct stat_stream *stream, const struct stat_table *table,
		      const struct pmu_counters *counters, struct error *error);
/* Writes the totals as of the last read, @time_ns after the start. */
int stat_stream_write(const struct stat_stream *stream, const struct stat_table *table,
		      const struct pmu_counters *counters, uint64_t time_ns, struct error *error);

#endif
