/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#ifndef BPFSCHED_DUMP_FEATURE_H
#define BPFSCHED_DUMP_FEATURE_H

#include "dump/printer.h"
#include "perfdata/record.h"

void dump_build_id(struct printer *printer, const struct perf_build_id *build_id);
/* Where the fields of each of the recording's tracepoints lie. */
void dump_formats(struct printer *printer, const struct perf_metadata *metadata);
/* Its name and, if we know its layout, its content. A @body that does not fit gets `overrun`. */
void dump_feature(struct printer *printer, const struct perf_metadata *metadata, uint64_t feature,
		  struct perf_cursor *body);

#endif
