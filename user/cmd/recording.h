/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What the commands that read perf data share. */
#ifndef BPFSCHED_CMD_RECORDING_H
#define BPFSCHED_CMD_RECORDING_H

#include "perfdata/reader.h"

#include <argp.h>

/* Parses --time A,B, or refuses it. Either end may be left out, as in perf; both are inclusive. */
error_t recording_parse_span(const char *text, uint64_t *start_ns, uint64_t *end_ns);

/* Once reading has ended: warns of whatever makes the result incomplete or inexact. */
void recording_warn(const struct perf_reader *reader);

#endif
