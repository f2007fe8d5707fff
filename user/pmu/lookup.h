/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* From one event's name to the events that it stands for on this machine. */
#ifndef BPFSCHED_PMU_LOOKUP_H
#define BPFSCHED_PMU_LOOKUP_H

#include "pmu/event.h"

/*
 * Appends the events of `@name` or, unless @terms is NULL, of `@name/@terms/`, without modifiers.
 * There are several where several PMUs have the event.
 */
int pmu_lookup(struct pmu_events *events, const char *name, const char *terms, struct error *error);

/* Appends the tracepoints that match @system:@name, from a tracefs that is already mounted. */
int pmu_lookup_tracepoint(struct pmu_events *events, const char *system, const char *name,
			  struct error *error);

#endif
