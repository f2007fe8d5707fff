/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The arithmetic of counters that share the hardware, and that die and are reborn. Pure. */
#ifndef BPFSCHED_PMU_COUNT_H
#define BPFSCHED_PMU_COUNT_H

#include "pmu/grid.h"

/* Each figure only grows, so the difference of two counts describes the time between them. */
struct pmu_count {
	uint64_t value; /* as counted */
	uint64_t enabled_ns;
	uint64_t running_ns; /* less than enabled_ns if the event was multiplexed */
	/* What it would have counted in the rest of the time, estimated from each read's deltas. */
	uint64_t missed;
};

/* Adds what happened between *@last and @now, and moves *@last forward. */
void pmu_count_advance(struct pmu_count *count, struct pmu_reading *last,
		       const struct pmu_reading *now);

void pmu_count_add(struct pmu_count *sum, const struct pmu_count *part);
struct pmu_count pmu_count_since(const struct pmu_count *now, const struct pmu_count *before);

/* False means "not counted", which is not the same as 0. */
bool pmu_count_has_run(const struct pmu_count *count);
/* The figure to show. Times the event's scale, it is in the event's unit. */
uint64_t pmu_count_scaled(const struct pmu_count *count);

#endif
