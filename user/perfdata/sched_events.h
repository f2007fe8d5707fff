/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The standard sched:* tracepoints, in the one layout that we write whatever the kernel's is. */
#ifndef BPFSCHED_PERFDATA_SCHED_EVENTS_H
#define BPFSCHED_PERFDATA_SCHED_EVENTS_H

#include "perfdata/tracepoint.h"

#define PERF_COMM_SIZE 16

/* prev_state: 0 runnable, 1 S, 2 D, 4 T, 8 t, 16 X, 32 Z, 64 P, 128 I, or this. */
#define PERF_STATE_PREEMPTED 256

struct perf_sched_switch {
	char prev_comm[PERF_COMM_SIZE];
	int32_t prev_pid;
	int32_t prev_prio;
	int64_t prev_state;
	char next_comm[PERF_COMM_SIZE];
	int32_t next_pid;
	int32_t next_prio;
};

/* Of sched_waking, sched_wakeup and sched_wakeup_new. */
struct perf_sched_wakeup {
	char comm[PERF_COMM_SIZE];
	int32_t pid;
	int32_t prio;
	int32_t target_cpu;
};

struct perf_sched_migrate_task {
	char comm[PERF_COMM_SIZE];
	int32_t pid;
	int32_t prio;
	int32_t orig_cpu;
	int32_t dest_cpu;
};

/* `perf sched latency` sums these for its Runtime column. */
struct perf_sched_stat_runtime {
	char comm[PERF_COMM_SIZE];
	int32_t pid;
	uint32_t padding;
	uint64_t runtime;
};

extern const struct perf_tracepoint perf_sched_switch_tracepoint;
extern const struct perf_tracepoint perf_sched_waking_tracepoint;
extern const struct perf_tracepoint perf_sched_wakeup_tracepoint;
extern const struct perf_tracepoint perf_sched_wakeup_new_tracepoint;
extern const struct perf_tracepoint perf_sched_migrate_task_tracepoint;
extern const struct perf_tracepoint perf_sched_stat_runtime_tracepoint;

#endif
