/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * When a wait starts and ends, for one task. The BPF hooks, the replay of a recording and the
 * tests each bring the storage and the time.
 */
#ifndef BPFSCHED_WAIT_H
#define BPFSCHED_WAIT_H

#include <stdbool.h>
#include <stdint.h>

enum task_status {
	TASK_UNSEEN, /* zeroed: no switch of this task is known, so none of its time is either */
	TASK_ON_CPU,
	TASK_RUNNABLE,
	TASK_ASLEEP,
	TASK_MAYBE_WOKEN, /* asleep, unless a wakeup from before the switch is still on its way */
};

/* How a task leaves its CPU. */
enum departure {
	DEPARTS_RUNNABLE,
	DEPARTS_ASLEEP,
	/*
	 * sched_waking can fire while its task is still on a CPU. Either the task then never
	 * sleeps, or it switches out and is woken at once. The kernel can be asked which; a
	 * recording cannot.
	 */
	DEPARTS_WAKING,
	DEPARTS_MAYBE_WAKING,
};

struct wait_state {
	uint64_t waking_ns;	  /* all that sched_waking writes: it holds no run-queue lock */
	uint64_t spent_waking_ns; /* a stamp up to this one starts no wait */
	uint64_t since_ns;	  /* of the status */
	uint32_t status;
	uint32_t cpu; /* where it runs, is queued or last ran */
};

/* For sched_waking and sched_wakeup_new. */
static inline void wait_wake(struct wait_state *state, uint64_t now_ns)
{
	state->waking_ns = now_ns;
}

static inline bool wait_has_wakeup(const struct wait_state *state)
{
	return state->waking_ns > state->spent_waking_ns;
}

/* When the wait began that a switch to the task would end, or 0 if there is none. */
static inline uint64_t wait_start_ns(const struct wait_state *state)
{
	uint64_t waking_ns = state->waking_ns;

	if (state->status == TASK_RUNNABLE)
		return state->since_ns;
	if (state->status == TASK_ON_CPU || waking_ns <= state->spent_waking_ns)
		return 0;
	return waking_ns > state->since_ns ? waking_ns : state->since_ns;
}

/* The same for a report made before that switch, which leaves out a wait that is in doubt. */
static inline uint64_t wait_open_since_ns(const struct wait_state *state)
{
	if (state->status == TASK_MAYBE_WOKEN && state->waking_ns <= state->since_ns)
		return 0;
	return wait_start_ns(state);
}

/* Returns the start of the wait that ends here, never after @now_ns, or 0 if there was none. */
static inline uint64_t wait_switch_in(struct wait_state *state, uint64_t now_ns, uint32_t cpu)
{
	uint64_t start_ns = wait_start_ns(state);

	state->spent_waking_ns = state->waking_ns;
	state->since_ns = now_ns;
	state->status = TASK_ON_CPU;
	state->cpu = cpu;
	return start_ns < now_ns ? start_ns : now_ns;
}

/* Returns how long the task ran, or 0 if its switch in was not seen. */
static inline uint64_t wait_switch_out(struct wait_state *state, uint64_t now_ns,
				       enum departure departure)
{
	bool was_on_cpu = state->status == TASK_ON_CPU && now_ns > state->since_ns;
	uint64_t runtime_ns = was_on_cpu ? now_ns - state->since_ns : 0;

	state->since_ns = now_ns;
	if (departure == DEPARTS_RUNNABLE)
		state->status = TASK_RUNNABLE;
	else if (departure == DEPARTS_MAYBE_WAKING)
		state->status = TASK_MAYBE_WOKEN;
	else
		state->status = TASK_ASLEEP;
	return runtime_ns;
}

/*
 * Before a DEPARTS_ASLEEP: the stamp @waking_ns was used up while the task ran. The caller passes
 * the value that it judged, because another CPU may be writing a newer one.
 */
static inline void wait_spend_wakeup(struct wait_state *state, uint64_t waking_ns)
{
	state->spent_waking_ns = waking_ns;
}

#endif
