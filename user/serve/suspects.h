/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * The culprits of one cgroup, as counters. A series for every pair of cgroups would grow with the
 * square of their number, so only those that lately took the most are shown by name.
 */
#ifndef BPFSCHED_SERVE_SUSPECTS_H
#define BPFSCHED_SERVE_SUSPECTS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define SUSPECTS_SHOWN 8
/* One that loses its place is remembered, so that its counter does not fall if it comes back. */
#define SUSPECTS_KEPT 32

struct suspect {
	char *label;
	uint64_t blame_ns; /* while it was shown */
	uint64_t blamed_at_ns;
	double recent_ns; /* its blame, fading */
	bool is_shown;
};

/* Zeroed, it is empty. */
struct suspects {
	struct suspect *items;
	size_t count;
	uint64_t other_ns; /* the blame of all that were not shown at the time */
};

/* Copies @label, which is NULL for a culprit without a name. Returns 0 or -ENOMEM. */
int suspects_blame(struct suspects *suspects, const char *label, uint64_t time_ns, uint64_t now_ns);
/* Multiplies everybody's recent blame by @factor. */
void suspects_fade(struct suspects *suspects, double factor);
/* Forgets those that were not blamed since @since_ns. */
void suspects_expire(struct suspects *suspects, uint64_t since_ns);
void suspects_release(struct suspects *suspects);

#endif
