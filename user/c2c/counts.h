/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What memory samples add up to. */
#ifndef BPFSCHED_C2C_COUNTS_H
#define BPFSCHED_C2C_COUNTS_H

#include <stdint.h>

/*
 * HITM: a load found its line modified in another core's cache. Peer: another cache supplied the
 * line, which is as much as Arm tells. Remote: that cache is on another NUMA node.
 */
struct c2c_counts {
	uint64_t loads;
	uint64_t stores;
	uint64_t cycles; /* the weights of the loads */
	uint64_t lcl_hitm;
	uint64_t rmt_hitm;
	uint64_t lcl_peer;
	uint64_t rmt_peer;
};

/* The snoops that make a line count as shared, as `perf c2c report --display` has them. */
enum c2c_display {
	C2C_DISPLAY_TOT,
	C2C_DISPLAY_LCL,
	C2C_DISPLAY_RMT,
	C2C_DISPLAY_PEER,
	C2C_DISPLAY_COUNT,
};

const char *c2c_display_name(enum c2c_display display);

/* One sample: a load, a store or, with all counts 0, neither. */
struct c2c_counts c2c_counts_decode(uint64_t data_source, uint64_t weight);
void c2c_counts_add(struct c2c_counts *sum, const struct c2c_counts *counts);
uint64_t c2c_counts_snoops(const struct c2c_counts *counts, enum c2c_display display);

#endif
