/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What one report of `stat` shows: a figure for each place and event, over some runs or an
 * interval. */
#ifndef BPFSCHED_STAT_TABLE_H
#define BPFSCHED_STAT_TABLE_H

#include "pmu/counters.h"
#include "stat/spread.h"

enum stat_split {
	STAT_SPLIT_NONE,
	STAT_SPLIT_CPUS,
	STAT_SPLIT_THREADS,
};

struct stat_figure {
	bool is_shown;	      /* false on a CPU where the event never was */
	struct spread counts; /* of the runs in which it counted, before the event's scale */
	uint64_t enabled_ns;  /* summed over the runs */
	uint64_t running_ns;
	struct pmu_count reported; /* the total as of the last report */
};

/* Time on a run queue, which no perf event counts. */
struct stat_waited {
	uint64_t time_ns;
	uint64_t count;
};

/* The whole target, or one of its cgroups, CPUs or threads. Names are escaped text. */
struct stat_place {
	int cpu;      /* or PMU_ANY_CPU */
	char *cgroup; /* or NULL */
	char *thread; /* COMM-TID, or NULL */
	size_t subject;
	struct stat_figure *figures; /* one for each event */
	struct stat_figure wait;
	struct spread wait_count;
	struct stat_waited reported_wait; /* the total as of the last report */
};

struct stat_table {
	const struct pmu_events *events;
	enum stat_split split;
	bool unscaled;
	struct stat_place *places;
	size_t place_count;
	struct spread elapsed_ns; /* its count is the number of runs */
};

/* Makes the places of a table whose first three members are set. Free it also after a failure. */
int stat_table_init(struct stat_table *table, const struct pmu_scope *scope, struct error *error);
void stat_table_free(struct stat_table *table);

/* Adds, as one more run, what @counters have read since the last call. */
void stat_table_add(struct stat_table *table, const struct pmu_counters *counters,
		    uint64_t elapsed_ns);
/* After that: adds what is new in the running total @waited. */
void stat_place_add_wait(struct stat_place *place, struct stat_waited waited, uint64_t elapsed_ns);
/* Before an interval: forgets the figures, but not how far the counters have been reported. */
void stat_table_begin_interval(struct stat_table *table);
/* Before a repeat: keeps the figures, and expects counters that start from zero. */
void stat_table_begin_run(struct stat_table *table);

#endif
