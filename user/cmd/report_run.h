/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Runs `latency` or `why`: joins a live run or a replay to the outputs. */
#ifndef BPFSCHED_CMD_REPORT_RUN_H
#define BPFSCHED_CMD_REPORT_RUN_H

#include "cmd/report_options.h"

/* @argp is made of the parts in report_options.h. Returns the command's status. */
int report_run(const struct argp *argp, int argc, char **argv, struct report_options *options);
int report_run_parsed(struct report_options *options);

#endif
