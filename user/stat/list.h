/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* `stat --list`: the events that this machine can count. */
#ifndef BPFSCHED_STAT_LIST_H
#define BPFSCHED_STAT_LIST_H

#include "base/error.h"

#include <stdio.h>

/* @devices_dir is as in struct pmu_events. */
int stat_list_events(FILE *file, const char *devices_dir, struct error *error);

#endif
