/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The formats that a recording's tracing data holds. */
#ifndef BPFSCHED_PERFDATA_TRACING_DATA_H
#define BPFSCHED_PERFDATA_TRACING_DATA_H

#include "perfdata/field.h"

/* A kernel has some 3,000 tracepoints, whose formats take 3 MiB; old perfs add 10 of symbols. */
#define PERF_TRACING_DATA_LIMIT (64 * 1024 * 1024)

/* Zeroed, it is empty. */
struct perf_formats {
	struct perf_format_entry *by_id;
};

/* Adds the formats in @data. A text that is no format is skipped. */
int perf_formats_add(struct perf_formats *formats, const void *data, size_t size,
		     struct error *error);
/* NULL if there is none. */
const struct perf_format *perf_formats_find(const struct perf_formats *formats, uint64_t id);
void perf_formats_free(struct perf_formats *formats);

#endif
