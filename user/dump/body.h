/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#ifndef BPFSCHED_DUMP_BODY_H
#define BPFSCHED_DUMP_BODY_H

#include "dump/printer.h"
#include "perfdata/record.h"

/* The fields of any record that follow its header. False if they do not fit it. */
bool dump_body(struct printer *printer, const struct perf_metadata *metadata,
	       const struct perf_record *record);

#endif
