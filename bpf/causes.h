/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Drives blame.h in the kernel, when a wait ends. */
#ifndef BPFSCHED_BPF_CAUSES_H
#define BPFSCHED_BPF_CAUSES_H

#include "culprits.h"
#include "quota.h"
#include "target.h"

/* Two short loops cost the verifier less than one long one. */
#define STEPS_PER_ROUND 33
#define ROUNDS_PER_LEG 32

_Static_assert(STEPS_PER_ROUND *ROUNDS_PER_LEG >= BLAME_MAX_STEPS, "a walk can cover a history");

/* These two return whether the leg is done. */

GLOBAL int walk_step(uint32_t cpu_id)
{
	struct cpu_state *cpu = cpu_at(cpu_id);
	const struct history *history;
	struct charge charge;
	struct tally *tally;

	if (!settings.causes || !cpu)
		return true;
	history = history_of(cpu->walk.history_cpu);
	tally = tally_at(cpu->walk.tally);
	if (!history || !tally || blame_leg_is_done(&cpu->walk.blame))
		return true;
	charge = blame_step(&cpu->walk.blame, history);
	if (charge.time_ns > cpu->walk.longest.time_ns)
		cpu->walk.longest = charge;
	if (charge.time_ns)
		charge_culprit(cpu, cpu_id, tally, blame_cause(tally->holder, charge.holder),
			       charge);
	return blame_leg_is_done(&cpu->walk.blame);
}

GLOBAL int walk_round(uint32_t cpu_id)
{
#pragma nounroll
	for (int step = 0; step < STEPS_PER_ROUND; step++)
		if (walk_step(cpu_id))
			return true;
	return false;
}

GLOBAL int walk_leg(uint32_t cpu_id)
{
	struct cpu_state *cpu = cpu_at(cpu_id);
	const struct history *history;

	if (!settings.causes || !cpu)
		return 0;
	history = history_of(cpu->walk.history_cpu);
	if (history) {
		blame_seek(&cpu->walk.blame, history);
#pragma nounroll
		for (int round = 0; round < ROUNDS_PER_LEG; round++)
			if (walk_round(cpu_id))
				break;
	}
	blame_end_leg(&cpu->walk.blame);
	return 0;
}

static __always_inline void follow_leg(struct cpu_state *cpu, uint32_t cpu_id,
				       const struct leg *leg, uint64_t end_ns)
{
	cpu->walk.history_cpu = leg->cpu;
	blame_begin_leg(&cpu->walk.blame, leg, end_ns);
	walk_leg(cpu_id);
}

/* Leaves this wait's own causes in the CPU's walk. */
GLOBAL int walk_wait(uint32_t cpu_id, uint32_t index, uint64_t start_ns, uint64_t end_ns)
{
	struct cpu_state *cpu = cpu_at(cpu_id);
	struct tally *tally = tally_at(index);
	const struct route *route;
	struct leg last_leg;

	if (!settings.causes || !cpu || !tally)
		return 0;
	route = &tally->detail.route;
	cpu->walk.tally = index;
	cpu->walk.longest = (struct charge){};
	blame_begin(&cpu->walk.blame, tally->holder, route, start_ns, end_ns);
	for (uint32_t i = 0; i < ROUTE_LEGS && i < route->leg_count; i++)
		follow_leg(cpu, cpu_id, &route->legs[i], end_ns);
	last_leg = end_leg(tally, cpu_id, start_ns, end_ns);
	follow_leg(cpu, cpu_id, &last_leg, end_ns);

	for (int cause = 0; cause < CAUSE_COUNT; cause++) {
		tally->detail.figures.causes_ns[cause] += cpu->walk.blame.causes_ns[cause];
		if (settings.by_cpu)
			cpu->own.causes.causes_ns[cause] += cpu->walk.blame.causes_ns[cause];
	}
	if (settings.by_cpu && cpu->walk.blame.causes_ns[CAUSE_QUOTA])
		cpu->own.causes.limiter = tally->detail.figures.limiter;
	return 0;
}

static __always_inline void add_cause(struct cpu_state *cpu, struct tally *tally, enum cause cause,
				      uint64_t time_ns)
{
	tally->detail.figures.causes_ns[cause] += time_ns;
	if (settings.by_cpu)
		cpu->own.causes.causes_ns[cause] += time_ns;
}

/* Returns false, having done nothing, if the wait needs a walk. */
static __always_inline bool blame_at_once(struct cpu_state *cpu, uint32_t cpu_id,
					  struct tally *tally, uint64_t start_ns, uint64_t end_ns)
{
	const struct stretch *newest = &cpu->newest;
	uint64_t queued_ns = blame_shortcut_ns(&tally->detail.route, newest, start_ns, end_ns);
	enum cause cause;

	if (!queued_ns)
		return false;

	cause = blame_cause(tally->holder, newest->holder);
	if (queued_ns != start_ns)
		add_cause(cpu, tally, CAUSE_WAKE, queued_ns - start_ns);
	add_cause(cpu, tally, cause, end_ns - queued_ns);
	if (blame_has_culprit(cause))
		charge_culprit(cpu, cpu_id, tally, cause,
			       (struct charge){ newest->holder, end_ns - queued_ns });
	return true;
}

/* At a switch-out, the kernel's run_delay and our sum cover the same waits. */
static __always_inline void note_kernel_figures(struct tally *tally, const struct task_struct *task)
{
	struct tally_detail *detail = &tally->detail;
	uint64_t run_delay_ns = tally->run_delay_ns;

	detail->figures.allowed_cpus = task->nr_cpus_allowed;
	if (unlikely(!detail->has_origins)) {
		detail->has_origins = true;
		detail->kernel_origin_ns = run_delay_ns;
		detail->checked_origin_ns = tally->figures.delay_ns;
	}
	detail->figures.kernel_delay_ns = run_delay_ns - detail->kernel_origin_ns;
	detail->figures.checked_delay_ns = tally->figures.delay_ns - detail->checked_origin_ns;
}

static __always_inline void append_holder(struct cpu_state *cpu, uint32_t cpu_id,
					  struct holder holder, uint64_t now_ns)
{
	struct history *history;

	if (holder_equals(cpu->newest.holder, holder))
		return;
	cpu->newest = (struct stretch){ .start_ns = now_ns, .holder = holder };
	history = history_of(cpu_id);
	if (history)
		history_push(history, now_ns, holder);
}

/* For a task that has no tally. */
GLOBAL int append_stranger(uint32_t cpu_id, uint64_t address, uint32_t is_outsider, uint64_t now_ns)
{
	const struct task_struct *task = (const void *)address;
	struct cpu_state *cpu = cpu_at(cpu_id);

	describe_cgroup_path((uint64_t)task_cgroup(task));
	if (cpu)
		append_holder(cpu, cpu_id, read_holder(task, is_outsider), now_ns);
	return 0;
}

#endif
