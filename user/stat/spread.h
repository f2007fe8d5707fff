/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The mean of some runs, and how far it can be trusted. Zeroed means no run. */
#ifndef BPFSCHED_STAT_SPREAD_H
#define BPFSCHED_STAT_SPREAD_H

#include <math.h>

struct spread {
	unsigned int count;
	double mean;
	double squared_deviations;
};

/* Welford's update, which stays exact where counts are large and alike. */
static inline void spread_add(struct spread *spread, double value)
{
	const double from_old_mean = value - spread->mean;

	spread->mean += from_old_mean / ++spread->count;
	spread->squared_deviations += from_old_mean * (value - spread->mean);
}

/* The standard error of the mean: what perf prints after "+-". */
static inline double spread_error(const struct spread *spread)
{
	if (spread->count < 2)
		return 0;
	return sqrt(spread->squared_deviations / (spread->count - 1) / spread->count);
}

static inline double spread_error_percent(const struct spread *spread)
{
	return spread->mean > 0 ? 100 * spread_error(spread) / spread->mean : 0;
}

#endif
