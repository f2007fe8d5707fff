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
	uint64_t epoch;
	uint64_t now_ns;
	uint64_t waited_ns; /* by the task that arrives */
};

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
	uint32_t switch_count = task_switch_count(DIRECT, task);

	/* It left and came back unseen, with no other task seen between. */
	if (unlikely(switch_count != tally->switch_count + 1) && tally->switch_count)
		at->cpu->gaps += cpu_is_measured(at->cpu);
	tally->switch_count = switch_count;
	tally->run_delay_ns = task_run_delay_ns(DIRECT, task);
	if (is_runnable && settings.causes)
		quota_begin_wait(tally, task, true);
	if (!cpu_is_measured(at->cpu))
		return;
	tally->figures.runtime_ns += runtime_ns;
	if (is_runnable)
		tally->figures.preemptions++;
	if (is_runnable && settings.by_cpu)
		at->cpu->own.figures.preemptions++;
	/* run_delay also has the waits on the CPUs that we leave out. */
	if (settings.causes && !settings.some_cpus)
		note_kernel_figures(tally, task);
}

static __always_inline void overflow_switch_out(const struct switch_at *at, bool is_runnable)
{
	if (cpu_is_measured(at->cpu))
		at->cpu->overflow.figures.preemptions += is_runnable;
	cpu_tally_end_run(&at->cpu->overflow, at->now_ns);
}

/* The first half. It also reads the clock. */
static __always_inline struct found depart(struct switch_at *at, const struct task_struct *task,
					   bool is_runnable)
{
	struct found found = {};

	if (task->pid)
		found = find_tally(task, task->pid, at->epoch,
				   is_runnable ? REPLACE_IF_OUTDATED : REPLACE_NEVER);
	at->now_ns = bpf_ktime_get_ns();
	if (settings.by_cpu)
		cpu_tally_end_run(&at->cpu->own, at->now_ns);
	if (!found.is_measured)
		return found;
	if (likely(found.tally))
		switch_out(at, found.tally, task, is_runnable);
	else
		overflow_switch_out(at, is_runnable);
	return found;
}

/* Counts any wait, and splits it the long way. Returns whether the tally is full. */
GLOBAL int count_any_wait(uint32_t cpu_id, uint32_t index, uint64_t start_ns, uint64_t end_ns,
			  uint32_t was_preempted)
{
	struct cpu_state *cpu = cpu_at(cpu_id);
	struct tally *tally = tally_at(index);

	if (!cpu || !tally)
		return false;
	if (settings.causes)
		walk_wait(cpu_id, index, start_ns, end_ns);
	if (is_slow(end_ns - start_ns))
		report_slow_wait(cpu_id, index, start_ns, end_ns, was_preempted);
	if (settings.by_cpu)
		cpu_tally_add_wait(&cpu->own, end_ns - start_ns, end_ns);
	return tally_add_wait(tally, end_ns - start_ns, end_ns);
}

/* The same, but most waits are done right here. */
static __always_inline bool count_wait(const struct switch_at *at, struct tally *tally,
				       const struct task_struct *task, uint64_t start_ns,
				       bool was_preempted)
{
	uint64_t wait_ns = at->now_ns - start_ns;

	if (unlikely(is_slow(wait_ns)) ||
	    (settings.causes && (unlikely(quota_may_have_bitten(tally, task)) ||
				 !blame_at_once(at->cpu, at->cpu_id, tally, start_ns, at->now_ns))))
		return count_any_wait(at->cpu_id, tally->index, start_ns, at->now_ns,
				      was_preempted);
	if (settings.by_cpu)
		cpu_tally_add_wait(&at->cpu->own, wait_ns, at->now_ns);
	return tally_add_wait(tally, wait_ns, at->now_ns);
}

static __always_inline void forget_route(struct tally *tally)
{
	route_clear(&tally->detail.route);
	tally->detail.quota.queue = 0;
}

/*
 * A switch or the wakeup after @since_ns went unseen, so we have no stamp of use. Returns when the
 * wait began by the kernel's own, or 0.
 */
GLOBAL uint64_t recover_wait_start(uint32_t index, uint64_t since_ns, uint64_t now_ns)
{
	struct tally *tally = tally_at(index);
	uint64_t wait_ns;

	if (!tally)
		return 0;
	tally->switch_count = 0;
	if (settings.causes)
		forget_route(tally);
	wait_ns = task_queued_for_ns((const void *)tally->task);
	return wait_ns && wait_ns < now_ns - since_ns ? now_ns - wait_ns : 0;
}

static __always_inline void switch_in(struct switch_at *at, struct tally *tally,
				      const struct task_struct *task)
{
	uint32_t status = tally->wait.status;
	uint64_t since_ns = tally->wait.since_ns;
	uint64_t start_ns = wait_switch_in(&tally->wait, at->now_ns, at->cpu_id);
	bool is_full = false;

	if (unlikely(!start_ns || tally->switch_count != task_switch_count(DIRECT, task)) &&
	    status != TASK_UNSEEN) {
		at->cpu->unseen_wakeups +=
			!start_ns && status == TASK_ASLEEP && cpu_is_measured(at->cpu);
		start_ns = recover_wait_start(tally->index, since_ns, at->now_ns);
	}
	if (cpu_is_measured(at->cpu)) {
		if (likely(start_ns)) {
			at->waited_ns = at->now_ns - start_ns;
			is_full = count_wait(at, tally, task, start_ns, status == TASK_RUNNABLE);
		}
		if (settings.by_cpu)
			at->cpu->own.running_since_ns = at->now_ns;
	}
	if (settings.causes)
		forget_route(tally);
	if (unlikely(is_full))
		resolve_tally(tally->task, REPLACE_ALWAYS);
}

/* Tells later waits who has the CPU from now on. */
static __always_inline void note_holder(const struct switch_at *at, struct found next,
					const struct task_struct *task)
{
	at->cpu->switch_ns = at->now_ns;
	at->cpu->current_tally = next.tally ? next.tally->index : NO_TALLY;
	if (likely(next.tally))
		append_holder(at->cpu, at->cpu_id, next.tally->holder, at->now_ns);
	else if (!task->pid)
		append_holder(at->cpu, at->cpu_id, (struct holder){ .process = HOLDER_IDLE },
			      at->now_ns);
	else
		append_stranger(at->cpu_id, address_of(task), !next.is_measured, at->now_ns);
}

/* The second half. */
static __always_inline struct found arrive(struct switch_at *at, const struct task_struct *task)
{
	struct found found = {};

	if (task->pid)
		found = find_tally(task, task->pid, at->epoch, REPLACE_IF_OUTDATED);
	if (found.is_measured && likely(found.tally))
		switch_in(at, found.tally, task);
	else if (found.is_measured)
		overflow_switch_in(address_of(task), at->cpu_id, at->now_ns);
	if (settings.causes)
		note_holder(at, found, task);
	return found;
}

#endif
