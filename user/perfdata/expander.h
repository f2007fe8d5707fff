/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The bodies of the COMPRESSED records join to one zstd stream, which holds more records. */
#ifndef BPFSCHED_PERFDATA_EXPANDER_H
#define BPFSCHED_PERFDATA_EXPANDER_H

#include "perfdata/record.h"

#include <zstd.h>

/* What one record, of 64 KiB at most, may expand to. Real ones come to a few MiB. */
#define PERF_EXPANSION_LIMIT (256 * 1024 * 1024)

/* Zeroed, it is ready. */
struct perf_expander {
	ZSTD_DCtx *context;
	ZSTD_inBuffer source;
	bool is_active; /* the last record fed may yield more */
	uint64_t expanded_bytes;
	uint8_t *buffer;
	size_t start;
	size_t end;
};

/* Leaves it zeroed. */
void perf_expander_free(struct perf_expander *expander);

/* The bytes of @record must stay in place for as long as `is_active`. */
int perf_expander_feed(struct perf_expander *expander, const struct perf_record *record,
		       bool swapped, struct error *error);
/* Loads the next record's header: 1, 0 if it takes more input, or a negative errno. */
int perf_expander_next(struct perf_expander *expander, struct perf_record *record, bool swapped,
		       struct error *error);

#endif
