/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Asks the kernel about each event before the real work, and takes the fallbacks. */
#ifndef BPFSCHED_PMU_RESOLVE_H
#define BPFSCHED_PMU_RESOLVE_H

#include "pmu/event.h"

struct pmu_resolve_options {
	/* The target is CPUs, cgroups or the machine, and not tasks. */
	bool on_cpus;
	/* Fail where something other than what was asked for would be measured. */
	bool no_fallback;
	/* Fail where an event is not supported, or its group does not fit. */
	bool need_all;
};

/*
 * Afterwards each event describes what will really open, or has `refusal` or `crowded_out` set.
 * Says on stderr what it changed. A lack of permission is always a failure. A second call does
 * nothing.
 */
int pmu_events_resolve(struct pmu_events *events, const struct pmu_resolve_options *options,
		       struct error *error);

/* Whether the kernel knows @event, though it may take more privilege. Prints nothing. */
bool pmu_event_is_available(const struct pmu_event *event);

#endif
