/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The perf_event counters of `serve -e`. */
#ifndef BPFSCHED_SERVE_EVENT_METRICS_H
#define BPFSCHED_SERVE_EVENT_METRICS_H

#include "pmu/counters.h"

#include <stdio.h>

/* As of the last pmu_counters_read(). Returns 0 or -ENOMEM. */
int event_metrics_write(FILE *out, const struct pmu_events *events,
			const struct pmu_counters *counters);

#endif
