/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Who held one CPU lately. Only that CPU writes its history; any may read it. */
#ifndef BPFSCHED_HISTORY_H
#define BPFSCHED_HISTORY_H

#include <stdbool.h>
#include <stdint.h>

/* Values of holder.process that are no process id. Ids end at 2^22. */
#define HOLDER_UNKNOWN 0
#define HOLDER_IDLE 0x20000000U
#define HOLDER_UNNAMED 0x40000000U /* some process of the cgroup */
#define HOLDER_KERNEL 0x80000000U  /* a flag beside an id or HOLDER_UNNAMED */

struct holder {
	uint32_t process; /* as the host numbers it */
	uint32_t cgroup;  /* the low half of its id; 0 where cgroups are not known */
} __attribute__((aligned(8)));

/* Lasts until the next one starts. */
struct stretch {
	uint64_t start_ns;
	struct holder holder;
};

#define HISTORY_BITS 10
#define HISTORY_LENGTH (1U << HISTORY_BITS)

/* Zeroed, it says that nothing is known. */
struct history {
	uint32_t newest; /* a position; positions wrap */
	uint32_t padding[15];
	struct stretch stretches[HISTORY_LENGTH];
};

static inline bool holder_equals(struct holder a, struct holder b)
{
	return a.process == b.process && a.cgroup == b.cgroup;
}

static inline const struct stretch *history_at(const struct history *history, uint32_t position)
{
	return &history->stretches[position % HISTORY_LENGTH];
}

static inline void history_push(struct history *history, uint64_t now_ns, struct holder holder)
{
	uint32_t position = history->newest + 1;
	struct stretch *stretch = &history->stretches[position % HISTORY_LENGTH];

	stretch->start_ns = now_ns;
	stretch->holder = holder;
	__asm__ volatile("" ::: "memory");
	history->newest = position;
}

/* Threads of one process that follow each other share a stretch. */
static inline void history_append(struct history *history, uint64_t now_ns, struct holder holder)
{
	if (!holder_equals(history_at(history, history->newest)->holder, holder))
		history_push(history, now_ns, holder);
}

/* The last stretch up to @newest that had started at @time_ns, or else the oldest. */
static inline uint32_t history_seek(const struct history *history, uint32_t newest,
				    uint64_t time_ns)
{
	uint32_t position = newest - (HISTORY_LENGTH - 1);

	for (uint32_t step = HISTORY_LENGTH / 2; step; step /= 2) {
		int64_t ahead_ns =
			(int64_t)(history_at(history, position + step)->start_ns - time_ns);
		int64_t has_started = (ahead_ns - 1) >> 63;

		/* A mask that the compiler cannot turn into a branch: the verifier would try 1,024
		 * paths. */
		__asm__ volatile("" : "+r"(has_started));
		position += step & (uint32_t)has_started;
	}
	return position;
}

#endif
