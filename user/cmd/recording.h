/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What the commands that read perf data share. */
#ifndef BPFSCHED_CMD_RECORDING_H
#define BPFSCHED_CMD_RECORDING_H

#include "perfdata/reader.h"

/* Once reading has ended: warns of whatever makes the result incomplete or inexact. */
void recording_warn(const struct perf_reader *reader);

#endif
