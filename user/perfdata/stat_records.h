/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * The records of `perf stat record`.
 *
 *	add events, perf_stat_start(), then for each reading perf_stat_count()... perf_stat_round()
 *
 * Give each event a sample_type of 0 and at least one id. Keep tracepoints out of the stream.
 */
#ifndef BPFSCHED_PERFDATA_STAT_RECORDS_H
#define BPFSCHED_PERFDATA_STAT_RECORDS_H

#include "base/cpuset.h"
#include "perfdata/writer.h"

struct perf_stat_thread {
	int64_t tid;
	char comm[16];
};

struct perf_stat_setup {
	/* None means every task. A record holds about 2,700. */
	const struct perf_stat_thread *threads;
	size_t thread_count;
	const struct cpuset *cpus; /* NULL means that counters follow their tasks to any CPU */
	bool per_cpu;		   /* the report shows each CPU apart */
	uint64_t interval_ms;	   /* or 0 */
	bool unscaled;		   /* the report does not make up for multiplexing */
};

/* Running totals, as the kernel gave them: perf does the scaling. */
struct perf_stat_count {
	uint64_t id;
	int32_t cpu;	       /* its number, or -1 without `cpus` */
	uint32_t thread_index; /* in `threads`, or 0 */
	uint64_t value;
	uint64_t enabled_ns;
	uint64_t running_ns;
};

/* In place of perf_writer_start(). */
int perf_stat_start(struct perf_writer *writer, const struct perf_stat_setup *setup,
		    struct error *error);
int perf_stat_count(struct perf_writer *writer, const struct perf_stat_count *count,
		    struct error *error);
/* Ends an interval, or with @final the run, and flushes. */
int perf_stat_round(struct perf_writer *writer, bool final, uint64_t elapsed_ns,
		    struct error *error);

#endif
