/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Prints a recording record by record, or counts its records. */
#ifndef BPFSCHED_DUMP_DUMP_H
#define BPFSCHED_DUMP_DUMP_H

#include "perfdata/reader.h"

#include <stdio.h>

/* Types from here on have no name, and cannot be asked for. */
#define DUMP_TYPE_COUNT 128

struct dump_options {
	bool json;
	bool hex;
	bool stats;
	bool has_types;
	bool types[DUMP_TYPE_COUNT];
	/* Records that have a time must lie in this span. */
	uint64_t start_ns;
	uint64_t end_ns;
};

struct dump_outcome {
	uint64_t malformed_count; /* records whose fields do not fit them, printed in part */
	uint64_t first_malformed_offset;
};

/*
 * A file's attrs and features come first, as the ATTR and FEATURE records that a pipe would hold.
 * Damaged input fails after all that could be read is printed. -EPIPE: nobody reads @file.
 */
int dump_recording(struct perf_reader *reader, const struct dump_options *options, FILE *file,
		   struct dump_outcome *outcome, struct error *error);

#endif
