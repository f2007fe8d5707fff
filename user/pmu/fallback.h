/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What to try when the kernel refuses an event. Pure: it opens and reads nothing. */
#ifndef BPFSCHED_PMU_FALLBACK_H
#define BPFSCHED_PMU_FALLBACK_H

#include <linux/perf_event.h>
#include <stdbool.h>

struct pmu_fallback_context {
	/* The attr before any fallback: the excludes in it are the user's own. */
	const struct perf_event_attr *asked;
	/* The target is CPUs, cgroups or the machine, and not tasks. */
	bool on_cpus;
	/* The user asked for the highest precision there is, and not for a given one. */
	bool best_precision;
	/* kernel.perf_event_paranoid */
	int paranoid;
};

enum pmu_fallback_step {
	PMU_FALLBACK_NONE,
	PMU_FALLBACK_LESS_PRECISE,
	PMU_FALLBACK_USER_ONLY,
	PMU_FALLBACK_HOST_ONLY,
	PMU_FALLBACK_CLOCK,
};

/*
 * Turns @attr, which was refused with the positive errno @refusal, into the next one to try.
 * PMU_FALLBACK_NONE leaves it alone, and comes after a few steps whatever the errnos are.
 */
enum pmu_fallback_step pmu_fallback_next(const struct pmu_fallback_context *context,
					 struct perf_event_attr *attr, int refusal);

#endif
