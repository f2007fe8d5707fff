/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Reads all of a seekable perf.data file but its records. */
#ifndef BPFSCHED_PERFDATA_FILE_HEADER_H
#define BPFSCHED_PERFDATA_FILE_HEADER_H

#include "perfdata/catalog.h"
#include "perfdata/input.h"

struct perf_file_header {
	uint64_t attr_entry_size;
	struct perf_section attrs;
	struct perf_section data; /* its size is 0 if the writer never finished */
	uint64_t feature_bits[PERF_FEATURE_COUNT / 64];
};

/* Loads the header, which says that it is @size bytes long, and the events. */
int perf_file_load_events(struct perf_input *input, uint64_t size, struct perf_file_header *header,
			  struct perf_catalog *catalog, struct error *error);

/* Loads what it can. After a failure, the records can still be read. */
int perf_file_load_features(struct perf_input *input, const struct perf_file_header *header,
			    struct perf_catalog *catalog, struct error *error);

#endif
