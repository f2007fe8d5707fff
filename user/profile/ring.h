/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The ring buffer of a perf event, read in order. */
#ifndef BPFSCHED_PROFILE_RING_H
#define BPFSCHED_PROFILE_RING_H

#include <linux/perf_event.h>
#include <stddef.h>
#include <stdint.h>

/* Zeroed means not mapped. */
struct profile_ring {
	struct perf_event_mmap_page *control;
	size_t data_size;
};

/* Room for the longest record. */
union profile_record {
	struct perf_event_header header;
	uint64_t words[(UINT16_MAX + 1) / sizeof(uint64_t)];
};

/* @data_size is a power of two, and at least a page. */
int profile_ring_map(struct profile_ring *ring, int fd, size_t data_size);
void profile_ring_unmap(struct profile_ring *ring);

/* Passes a copy of each record that is there now, in @scratch, to @visit, until that fails. */
int profile_ring_drain(struct profile_ring *ring, union profile_record *scratch,
		       int (*visit)(union profile_record *record, void *context), void *context);

#endif
