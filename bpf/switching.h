/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The two halves of a switch. */
#ifndef BPFSCHED_BPF_SWITCHING_H
#define BPFSCHED_BPF_SWITCHING_H

#include "causes.h"
#include "counting.h"
#include "slow_waits.h"
#include "tallies.h"

/* One switch, as both halves see it. */
struct switch_at {
	struct cpu_state *cpu;
	uint32_t cpu_id;
	uint64_t now_ns;
};

/* The CPU's last known task is not the one that leaves it. Nothing is guessed about the time
 * between. */
GLOBAL int note_gap(uint32_t cpu_id, uint64_t leaving_address)
{
	struct tally *tally = known_tally(leaving_address);
	struct cpu_state *cpu = cpu_at(cpu_id);

	if (!cpu)
		return 0;
	if (cpu->current_tid != NO_TID && cpu_is_measured(cpu))
		cpu->gaps++;
	if (tally)
		tally->wait.status = TASK_UNSEEN;
	cpu->own.running_since_ns = 0;
	cpu->overflow.running_since_ns = 0;
	if (settings.causes)
		append_holder(cpu_id, (struct holder){ .process = HOLDER_UNKNOWN }, cpu->switch_ns);
	return 0;
}

static __always_inline enum departure judge_sleep(struct wait_state *wait,
						  const struct task_struct *task)
{
	uint64_t waking_ns = READ_ONCE(wait->waking_ns);

	if (likely(waking_ns <= wait->spent_waking_ns))
		return DEPARTS_ASLEEP;
	if (task_is_being_woken(task))
		return DEPARTS_WAKING;
	wait_spend_wakeup(wait, waking_ns);
	return DEPARTS_ASLEEP;
}

static __always_inline void switch_out(const struct switch_at *at, struct tally *tally,
				       const struct task_struct *task, bool is_runnable)
{
	enum departure departure = is_runnable ? DEPARTS_RUNNABLE : judge_sleep(&tally->wait, task);
	uint64_t runtime_ns = wait_switch_out(&tally->wait, at->now_ns, departure);

	if (is_runnable) {
		tally->switch_count = task_switch_count(DIRECT, task);
		if (settings.causes)
			quota_begin_wait(tally, task, true);
	}
	if (!cpu_is_measured(at->cpu))
		return;
	tally->figures.runtime_ns += runtime_ns;
	if (is_runnable)
		tally->figures.preemptions++;
	if (settings.by_cpu)
		at->cpu->own.figures.preemptions += is_runnable;
	/* run_delay also has the waits on the CPUs that we leave out. */
	if (settings.causes && !settings.some_cpus)
		note_kernel_figures(tally, task);
}

/* Returns whether the tally is full. */
static __always_inline bool count_wait(const struct switch_at *at, struct tally *tally,
				       const struct task_struct *task, uint64_t start_ns,
				       bool was_preempted)
{
	uint64_t wait_ns = at->now_ns - start_ns;

	if (settings.causes && (is_slow(wait_ns) || quota_may_have_bitten(tally, task) ||
				!blame_at_once(at->cpu, at->cpu_id, tally, start_ns, at->now_ns)))
		walk_wait(at->cpu_id, tally->index, start_ns, at->now_ns);
	if (is_slow(wait_ns))
		report_slow_wait(at->cpu_id, tally->index, start_ns, at->now_ns, was_preempted);
	if (settings.by_cpu)
		cpu_tally_add_wait(&at->cpu->own, wait_ns, at->now_ns);
	return tally_add_wait(tally, wait_ns, at->now_ns);
}

/* Returns how long the task has waited, or 0. */
static __always_inline uint64_t switch_in(const struct switch_at *at, struct tally *tally,
					  const struct task_struct *task)
{
	uint32_t status = tally->wait.status;
	uint64_t start_ns = wait_switch_in(&tally->wait, at->now_ns, at->cpu_id);
	bool is_full = false;

	/* If it has switched since, it ran unseen, and what looks like a long wait was none. */
	if (status == TASK_RUNNABLE &&
	    unlikely(tally->switch_count != task_switch_count(DIRECT, task)))
		start_ns = 0;

	if (cpu_is_measured(at->cpu)) {
		if (likely(start_ns))
			is_full = count_wait(at, tally, task, start_ns, status == TASK_RUNNABLE);
		else if (status == TASK_ASLEEP)
			at->cpu->unseen_wakeups++;
		if (settings.by_cpu)
			at->cpu->own.running_since_ns = at->now_ns;
	}
	if (settings.causes) {
		route_clear(&tally->detail.route);
		tally->detail.quota.queue = 0;
	}
	if (unlikely(is_full))
		resolve_tally(tally->task, REPLACE_ALWAYS);
	return start_ns ? at->now_ns - start_ns : 0;
}

static __always_inline void overflow_switch_out(const struct switch_at *at, bool is_runnable)
{
	if (cpu_is_measured(at->cpu))
		at->cpu->overflow.figures.preemptions += is_runnable;
	cpu_tally_end_run(&at->cpu->overflow, at->now_ns);
}

/* Tells later waits who has the CPU from now on. */
static __always_inline void note_holder(const struct switch_at *at, struct found next,
					const struct task_struct *task, bool is_idle)
{
	at->cpu->switch_ns = at->now_ns;
	if (settings.slower_than_ns)
		at->cpu->current_tally = next.tally ? next.tally->index : NO_TALLY;
	if (next.tally)
		append_holder(at->cpu_id, next.tally->holder, at->now_ns);
	else if (is_idle)
		append_holder(at->cpu_id, (struct holder){ .process = HOLDER_IDLE }, at->now_ns);
	else
		append_stranger(at->cpu_id, address_of(task), !next.is_measured, at->now_ns);
}

#endif
