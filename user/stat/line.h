/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* One line of a report, in each of perf stat's three formats. */
#ifndef BPFSCHED_STAT_LINE_H
#define BPFSCHED_STAT_LINE_H

#include "stat/metric.h"

#include <stdio.h>

enum stat_format {
	STAT_FORMAT_TEXT,
	STAT_FORMAT_CSV,
	STAT_FORMAT_JSON,
};

struct stat_style {
	FILE *file;
	enum stat_format format;
	const char *separator; /* for CSV */
	bool has_intervals;
	bool has_repeats;
};

struct stat_line {
	uint64_t time_ns; /* the end of the interval, since the start */
	const struct stat_place *place;
	const struct pmu_event *event;
	const struct stat_figure *figure;
	unsigned int runs;
	struct stat_metric metric;
};

void stat_line_print(const struct stat_style *style, const struct stat_line *line);
/* Names the columns of text or CSV lines like those of @place. */
void stat_line_print_header(const struct stat_style *style, const struct stat_place *place);

#endif
