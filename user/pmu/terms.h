/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What stands between the slashes of `pmu/event=0x3c,umask=1,name=mine/`. */
#ifndef BPFSCHED_PMU_TERMS_H
#define BPFSCHED_PMU_TERMS_H

#include "pmu/event.h"

/* Applies @terms to @event, whose `pmu` says which fields and named events there are. */
int pmu_terms_apply(const char *devices_dir, const char *terms, struct pmu_event *event,
		    struct error *error);

/* Whether all of @terms mean the same on every PMU, as name=, period= and freq= do. */
bool pmu_terms_are_common(const char *terms);

/* Reads "r1a8" or "r0x1a8". */
bool pmu_terms_parse_raw(const char *word, __u64 *config);

#endif
