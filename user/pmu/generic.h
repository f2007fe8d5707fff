/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The events that the kernel names itself, whatever the PMU: hardware, cache and software. */
#ifndef BPFSCHED_PMU_GENERIC_H
#define BPFSCHED_PMU_GENERIC_H

#include "pmu/event.h"

/* Sets the type, config, unit and name of @event from @name in any letter case, if it is known. */
bool pmu_generic_find(const char *name, struct pmu_event *event);

/* Gives a clock event its unit and scale. Other events are left alone. */
void pmu_generic_set_unit(struct pmu_event *event);

/* @alias is NULL or a second spelling. A result other than 0 ends the walk and is returned. */
typedef int pmu_generic_visitor(const char *name, const char *alias, const char *kind,
				void *context);
int pmu_generic_for_each(pmu_generic_visitor *visit, void *context);

#endif
