/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Splits a wait among its causes, from the histories of the CPUs where the task was queued. */
#ifndef BPFSCHED_BLAME_H
#define BPFSCHED_BLAME_H

#include "history.h"

enum cause {
	CAUSE_WAKE,
	CAUSE_QUOTA,
	CAUSE_SELF,
	CAUSE_PEER,
	CAUSE_NEIGHBOR,
	CAUSE_KERNEL,
	CAUSE_UNKNOWN,
	CAUSE_COUNT,
};

/* Why @victim waits while @holder has the CPU, quotas aside. */
static inline enum cause blame_cause(struct holder victim, struct holder holder)
{
	if (holder.process == HOLDER_IDLE)
		return CAUSE_WAKE;
	if (holder.process == victim.process)
		return CAUSE_SELF;
	if (holder.process == HOLDER_UNKNOWN)
		return CAUSE_UNKNOWN;
	if (holder.process & HOLDER_KERNEL)
		return CAUSE_KERNEL;
	return holder.cgroup == victim.cgroup ? CAUSE_PEER : CAUSE_NEIGHBOR;
}

static inline bool blame_has_culprit(enum cause cause)
{
	return cause >= CAUSE_SELF && cause <= CAUSE_KERNEL;
}

/* The part of a wait that was spent in one CPU's queue. It starts where the one before ended. */
struct leg {
	uint64_t end_ns;
	uint64_t quota_ns; /* how much of it the task was throttled for */
	uint32_t cpu;
	uint32_t padding;
};

#define ROUTE_LEGS 4
/* A leg's CPU when it is not known: its time, but for the quota's, is CAUSE_UNKNOWN. */
#define LEG_LOST UINT32_MAX

/* Where the open wait has been before its present CPU. Zeroed, it has been nowhere else. */
struct route {
	uint64_t queued_ns; /* until then the wakeup was choosing a CPU; may be before the wait */
	uint32_t leg_count;
	uint32_t migrations;
	struct leg legs[ROUTE_LEGS];
};

static inline void route_clear(struct route *route)
{
	route->leg_count = 0;
	route->migrations = 0;
}

/* The wakeup put the task on another CPU than its last. */
static inline void route_redirect(struct route *route, uint64_t now_ns)
{
	route->queued_ns = now_ns;
	route->leg_count = 0;
	route->migrations = 1;
}

/* The queued task was moved. When the legs run out, the last one takes in the rest as lost. */
static inline void route_add_leg(struct route *route, const struct leg *leg)
{
	struct leg *last = &route->legs[ROUTE_LEGS - 1];
	uint32_t count = route->leg_count;

	route->migrations++;
	if (count < ROUTE_LEGS) {
		route->legs[count] = *leg;
		route->leg_count = count + 1;
		return;
	}
	last->end_ns = leg->end_ns;
	last->quota_ns += leg->quota_ns;
	last->cpu = LEG_LOST;
}

/* A wait that is being split, leg by leg and stretch by stretch, from its start. */
struct blame {
	uint64_t causes_ns[CAUSE_COUNT];
	struct holder victim;
	uint64_t cursor_ns; /* the time before it has its cause */
	uint64_t leg_end_ns;
	uint64_t quota_left_ns;
	uint32_t position;
	uint32_t newest;
};

/* Time that another task is blamed for. */
struct charge {
	struct holder holder;
	uint64_t time_ns;
};

static inline uint64_t blame_clamp(uint64_t value, uint64_t low, uint64_t high)
{
	if (value < low)
		return low;
	return value < high ? value : high;
}

static inline void blame_begin(struct blame *blame, struct holder victim, const struct route *route,
			       uint64_t start_ns, uint64_t end_ns)
{
	*blame = (struct blame){
		.victim = victim,
		.cursor_ns = blame_clamp(route->queued_ns, start_ns, end_ns),
	};
	blame->causes_ns[CAUSE_WAKE] = blame->cursor_ns - start_ns;
}

/* When the leg began that a wait from @start_ns is on. */
static inline uint64_t route_leg_start_ns(const struct route *route, uint64_t start_ns)
{
	uint32_t last = route->leg_count - 1;

	if (last < ROUTE_LEGS)
		return route->legs[last % ROUTE_LEGS].end_ns;
	return route->queued_ns > start_ns ? route->queued_ns : start_ns;
}

/*
 * Most waits are spent in one queue behind one holder, and need no walk. For such a wait, which
 * met no quota, this returns when it came behind @newest; until then it was waking. Otherwise 0.
 */
static inline uint64_t blame_shortcut_ns(const struct route *route, const struct stretch *newest,
					 uint64_t start_ns, uint64_t end_ns)
{
	uint64_t queued_ns = blame_clamp(route->queued_ns, start_ns, end_ns);

	return !route->leg_count && newest->start_ns <= queued_ns ? queued_ns : 0;
}

/* Starts on @leg of a wait that ends at @end_ns. Follow with blame_end_leg(), seek or no seek. */
static inline void blame_begin_leg(struct blame *blame, const struct leg *leg, uint64_t end_ns)
{
	blame->leg_end_ns = blame_clamp(leg->end_ns, blame->cursor_ns, end_ns);
	blame->quota_left_ns = leg->quota_ns;
}

static inline void blame_seek(struct blame *blame, const struct history *history)
{
	blame->newest = history->newest;
	blame->position = history_seek(history, blame->newest, blame->cursor_ns);
}

/*
 * The kernel says for how long a task was throttled, but not when. Throttling starts a wait or
 * follows the cgroup's own tasks, so it is taken from the earliest time in which none of them ran.
 */
static inline uint64_t blame_take_quota(struct blame *blame, uint64_t time_ns)
{
	uint64_t quota_ns = time_ns < blame->quota_left_ns ? time_ns : blame->quota_left_ns;

	blame->quota_left_ns -= quota_ns;
	blame->causes_ns[CAUSE_QUOTA] += quota_ns;
	return time_ns - quota_ns;
}

static inline bool blame_leg_is_done(const struct blame *blame)
{
	return blame->cursor_ns >= blame->leg_end_ns;
}

/* A leg is done after this many steps at most. */
#define BLAME_MAX_STEPS (HISTORY_LENGTH + 1)

/* Gives the next stretch its cause. The charge has a time of 0 if it has no culprit. */
static inline struct charge blame_step(struct blame *blame, const struct history *history)
{
	const struct stretch *stretch = history_at(history, blame->position);
	struct charge charge = { .holder = stretch->holder };
	uint64_t end_ns = stretch->start_ns;
	enum cause cause;

	if (end_ns > blame->cursor_ns) {
		/* The wait began before the oldest stretch, or its CPU has just written over this
		 * one. */
		charge.holder.process = HOLDER_UNKNOWN;
	} else if (blame->position == blame->newest) {
		end_ns = blame->leg_end_ns;
	} else {
		blame->position++;
		end_ns = history_at(history, blame->position)->start_ns;
	}
	end_ns = blame_clamp(end_ns, blame->cursor_ns, blame->leg_end_ns);
	charge.time_ns = end_ns - blame->cursor_ns;
	blame->cursor_ns = end_ns;

	cause = blame_cause(blame->victim, charge.holder);
	if (cause != CAUSE_SELF && cause != CAUSE_PEER)
		charge.time_ns = blame_take_quota(blame, charge.time_ns);
	blame->causes_ns[cause] += charge.time_ns;
	if (!blame_has_culprit(cause))
		charge.time_ns = 0;
	return charge;
}

/* What the steps did not reach is unknown. */
static inline void blame_end_leg(struct blame *blame)
{
	uint64_t rest_ns = blame->leg_end_ns - blame->cursor_ns;

	blame->causes_ns[CAUSE_UNKNOWN] += blame_take_quota(blame, rest_ns);
	blame->cursor_ns = blame->leg_end_ns;
}

#endif
