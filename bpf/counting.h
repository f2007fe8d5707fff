/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Adds waits and runs to the tallies of threads and CPUs. */
#ifndef BPFSCHED_BPF_COUNTING_H
#define BPFSCHED_BPF_COUNTING_H

#include "maps.h"

static __always_inline void figures_add_wait(struct figures *figures, uint64_t wait_ns,
					     uint64_t end_ns)
{
	/* In this order: a reader that has zeroed the maximum looks at the sum again. */
	WRITE_ONCE(figures->delay_ns, figures->delay_ns + wait_ns);
	if (unlikely(wait_ns > READ_ONCE(figures->max_ns))) {
		WRITE_ONCE(figures->max_end_ns, end_ns);
		WRITE_ONCE(figures->max_ns, wait_ns);
	}
}

static __always_inline uint32_t checked_bucket_of(uint64_t wait_ns)
{
	uint64_t bucket = bucket_of(wait_ns);

	/* The verifier must see the bound on the very register that indexes. */
	__asm__ volatile("" : "+r"(bucket));
	return bucket < BUCKET_COUNT ? bucket : 0;
}

/* Returns whether the bucket is full. */
static __always_inline bool tally_add_wait(struct tally *tally, uint64_t wait_ns, uint64_t end_ns)
{
	uint16_t count = ++tally->buckets[checked_bucket_of(wait_ns)];

	figures_add_wait(&tally->figures, wait_ns, end_ns);
	return count == UINT16_MAX;
}

static __always_inline void cpu_tally_add_wait(struct cpu_tally *tally, uint64_t wait_ns,
					       uint64_t end_ns)
{
	tally->buckets[checked_bucket_of(wait_ns)]++;
	figures_add_wait(&tally->figures, wait_ns, end_ns);
}

static __always_inline void cpu_tally_end_run(struct cpu_tally *tally, uint64_t now_ns)
{
	if (!tally->running_since_ns)
		return;
	tally->figures.runtime_ns += now_ns - tally->running_since_ns;
	tally->running_since_ns = 0;
}

/* A task without a tally has no state of ours, so its wait is taken from the kernel's own stamp. */
GLOBAL int overflow_switch_in(uint64_t address, uint32_t cpu_id, uint64_t now_ns)
{
	uint64_t wait_ns = task_queued_for_ns((const void *)address);
	struct cpu_state *cpu = cpu_at(cpu_id);

	if (!cpu || !cpu_is_measured(cpu))
		return 0;
	if (wait_ns > now_ns - started_ns)
		wait_ns = now_ns - started_ns;
	cpu->overflow.causes.causes_ns[CAUSE_UNKNOWN] += wait_ns;
	cpu_tally_add_wait(&cpu->overflow, wait_ns, now_ns);
	cpu->overflow.running_since_ns = now_ns;
	return 0;
}

#endif
