/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The command line of `stat` and `stat record`. */
#ifndef BPFSCHED_CMD_STAT_OPTIONS_H
#define BPFSCHED_CMD_STAT_OPTIONS_H

#include "stat/line.h"

#include <argp.h>

struct stat_options {
	struct target target;
	struct pmu_events events;
	bool is_recording;
	bool wants_list;
	bool is_detailed;
	bool wants_wait; /* the run-queue wait, from BPF */
	bool no_fallback;
	bool no_inherit;
	bool no_scale;
	bool no_big_num;
	enum stat_split split;
	enum stat_format format;
	const char *separator;
	bool csv_header;
	const char *output_path; /* or NULL */
	bool append;
	uint64_t log_fd; /* 0 for stderr */
	uint64_t duration_ns;
	uint64_t interval_ns;
	uint64_t interval_limit;
	uint64_t repeats;
};

/* Its input is a zeroed struct stat_options, whose events the caller frees. */
extern const struct argp stat_argp;

#endif
