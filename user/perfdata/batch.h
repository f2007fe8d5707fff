/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Records that are collected, sorted once, and then taken in order from memory or from disk. */
#ifndef BPFSCHED_PERFDATA_BATCH_H
#define BPFSCHED_PERFDATA_BATCH_H

#include "base/error.h"
#include "perfdata/bytes.h"

/* What is kept of a record. Its bytes follow, padded to 8. */
struct perf_held {
	uint64_t time_ns;
	uint64_t offset;
	uint32_t event_index;
	uint16_t size;
	bool was_compressed;
};

struct perf_batch_key {
	uint64_t time_ns;
	size_t position;
};

/* Zeroed, it is empty. */
struct perf_batch {
	struct perf_bytes records;
	struct perf_bytes keys; /* in memory only */
	bool is_disordered;
	size_t next; /* a position in `keys`; on disk, in `records`, which is then a window */
	bool is_on_disk;
	uint64_t disk_offset;
	uint64_t disk_end;
	const struct perf_held *head; /* NULL when all are taken */
};

void perf_batch_free(struct perf_batch *batch);
/* Keeps the memory for the next use. */
void perf_batch_empty(struct perf_batch *batch);

int perf_batch_add(struct perf_batch *batch, const struct perf_held *held, const void *bytes,
		   struct error *error);
/* Records of one time keep their order. Sets `head`. @spare is room to work in. */
int perf_batch_sort(struct perf_batch *batch, struct perf_bytes *spare, struct error *error);
/* Writes the sorted @source at @offset of @fd, from where the empty @batch then yields it. */
int perf_batch_spill(struct perf_batch *batch, const struct perf_batch *source, int fd,
		     uint64_t offset, struct error *error);
/* Moves `head` on. The old one may no longer be used. */
int perf_batch_advance(struct perf_batch *batch, int fd, struct error *error);

#endif
