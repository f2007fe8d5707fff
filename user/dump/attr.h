/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#ifndef BPFSCHED_DUMP_ATTR_H
#define BPFSCHED_DUMP_ATTR_H

#include "dump/printer.h"
#include "perfdata/metadata.h"

/* The event's name, its whole perf_event_attr and its ids. */
void dump_attr(struct printer *printer, const struct perf_event *event);

#endif
