/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Draws a distribution of times, in the manner of `perf sched latency -H`. */
#ifndef BPFSCHED_VIEW_HISTOGRAM_H
#define BPFSCHED_VIEW_HISTOGRAM_H

#include "view/output.h"

#include <stdint.h>

#define HISTOGRAM_OPEN_END UINT64_MAX

/* Times from @low_ns up to, but not including, @high_ns. */
struct histogram_bin {
	uint64_t low_ns;
	uint64_t high_ns; /* or HISTOGRAM_OPEN_END */
	uint64_t count;
};

/*
 * One line for each of the ascending @bins, whose bounds make it logarithmic or linear. Empty bins
 * at either end are left out, and a long run of them inside shrinks to one line. Bars are scaled to
 * the fullest bin. @title, which may be NULL, is printed as it is.
 */
void histogram_print(const struct output *output, const char *title,
		     const struct histogram_bin *bins, size_t count);

#endif
