/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * Lays metadata out as a pipe stream or a file holds it.
 *
 * A file keeps its features after the data, where a crash loses them. So ours have a spare copy
 * between the attrs and the data, in the form of a pipe stream. perf does not look there.
 *
 *	header | ids | attrs | spare features | data | feature table | features
 */
#ifndef BPFSCHED_PERFDATA_LAYOUT_H
#define BPFSCHED_PERFDATA_LAYOUT_H

#include "perfdata/metadata.h"

struct perf_layout {
	size_t attr_size;
	size_t attr_count;
	struct perf_section attrs;
	struct perf_section data; /* its size is 0 until the file is complete */
};

/* Sets the EVENT_DESC feature from the events. */
void perf_layout_describe_events(struct perf_metadata *metadata);

/* The start of a pipe stream. Returns the number of features too long for a record. */
unsigned int perf_layout_pipe_start(const struct perf_metadata *metadata, struct perf_bytes *out);

/* The records that give each event its name, unit and scale. */
void perf_layout_event_updates(const struct perf_metadata *metadata, bool with_names,
			       struct perf_bytes *out);

/* All of a file before its data. @out must be empty. */
void perf_layout_file_start(const struct perf_metadata *metadata, struct perf_layout *layout,
			    struct perf_bytes *out);
/* All of a file after its data, which ends at @offset. @out must be empty. */
void perf_layout_file_end(const struct perf_metadata *metadata, uint64_t offset,
			  struct perf_layout *layout, struct perf_bytes *out);
void perf_layout_file_header(const struct perf_metadata *metadata, const struct perf_layout *layout,
			     struct perf_bytes *out);

#endif
