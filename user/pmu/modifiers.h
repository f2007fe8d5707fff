/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The letters after an event's colon, as in `cycles:uH`. */
#ifndef BPFSCHED_PMU_MODIFIERS_H
#define BPFSCHED_PMU_MODIFIERS_H

#include "pmu/event.h"

/* Room for any valid modifiers, with the colon and the NUL. */
#define PMU_MODIFIERS_SIZE 16

/* Applies @letters to the attr and the name of an event that has no modifiers yet. */
int pmu_modifiers_apply(struct pmu_event *event, const char *letters, struct error *error);

/* The letters that would give @attr. */
void pmu_modifiers_spell(const struct perf_event_attr *attr, char letters[PMU_MODIFIERS_SIZE]);

/* Whether @text could only be meant as modifiers, and not as the name of a tracepoint. */
bool pmu_modifiers_match(const char *text);

#endif
