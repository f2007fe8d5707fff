/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Where the results of `stat` go: the report, and for `stat record` the perf data. */
#ifndef BPFSCHED_CMD_STAT_OUTPUT_H
#define BPFSCHED_CMD_STAT_OUTPUT_H

#include "cmd/stat_options.h"
#include "stat/report.h"
#include "stat/stream.h"

struct stat_output {
	struct stat_report report; /* without a file while perf data goes to stdout, as in perf */
	struct stat_stream stream; /* without a writer unless recording */
	const char *path;	   /* of the report's file, until stat_output_begin() */
	bool takes_stdout;	   /* for something other than text */
};

/* Fails early on a bad path, but leaves an existing file as it is. Free @output in any case. */
int stat_output_open(struct stat_output *output, const struct stat_options *options,
		     struct error *error);
/* Now that counting can start, replaces what the files held. */
int stat_output_begin(struct stat_output *output, const struct stat_options *options,
		      const struct stat_table *table, const struct pmu_counters *counters,
		      struct error *error);
void stat_output_free(struct stat_output *output);

#endif
