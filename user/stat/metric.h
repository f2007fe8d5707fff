/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The derived figure after the '#'. It comes only from events that were really counted. */
#ifndef BPFSCHED_STAT_METRIC_H
#define BPFSCHED_STAT_METRIC_H

#include "stat/table.h"

struct stat_metric {
	const char *unit; /* NULL if there is none */
	double value;
	int decimals;
	bool is_percent;
};

struct stat_metric stat_metric_of_event(const struct stat_table *table,
					const struct stat_place *place, size_t event);
struct stat_metric stat_metric_of_wait(const struct stat_place *place);

#endif
