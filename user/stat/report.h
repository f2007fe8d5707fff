/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Prints a table as perf stat would. */
#ifndef BPFSCHED_STAT_REPORT_H
#define BPFSCHED_STAT_REPORT_H

#include "stat/line.h"

#include <sys/resource.h>

struct stat_report {
	struct stat_style style;
	const struct target *target;
	bool csv_header;
	unsigned int printed; /* reports so far */
};

/* Both flush. -EPIPE means that the reader has left. */
int stat_report_interval(struct stat_report *report, const struct stat_table *table,
			 uint64_t time_ns, struct error *error);
/* @usage is that of the command, or NULL. */
int stat_report_summary(struct stat_report *report, const struct stat_table *table,
			const struct rusage *usage, struct error *error);

#endif
