// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "c2c/counts.h"

#include <linux/perf_event.h>
#include <stdbool.h>

#define HOPS_MASK (UINT64_C(7) << PERF_MEM_HOPS_SHIFT)

#define HAS(source, field, flag) (((source)&PERF_MEM_S(field, flag)) != 0)

static bool came_from_another_node(uint64_t source)
{
	if (HAS(source, LVL, REM_CCE1) || HAS(source, LVL, REM_CCE2))
		return true;
	/* With a hop count, the remote bit may mean no more than another core. */
	return HAS(source, REMOTE, REMOTE) && !(source & HOPS_MASK);
}

struct c2c_counts c2c_counts_decode(uint64_t source, uint64_t weight)
{
	struct c2c_counts counts = { .loads = 1, .cycles = weight };
	bool hitm = HAS(source, SNOOP, HITM), peer = HAS(source, SNOOPX, PEER);

	if (!HAS(source, OP, LOAD))
		return (struct c2c_counts){ .stores = HAS(source, OP, STORE) };

	if (HAS(source, LVL, HIT) && (HAS(source, LVL, L2) || HAS(source, LVL, L3))) {
		counts.lcl_hitm = hitm;
		counts.lcl_peer = peer;
	}
	if (came_from_another_node(source) && !HAS(source, SNOOP, HIT)) {
		counts.rmt_hitm = hitm;
		counts.rmt_peer = peer && !hitm;
	}
	return counts;
}

void c2c_counts_add(struct c2c_counts *sum, const struct c2c_counts *counts)
{
	sum->loads += counts->loads;
	sum->stores += counts->stores;
	sum->cycles += counts->cycles;
	sum->lcl_hitm += counts->lcl_hitm;
	sum->rmt_hitm += counts->rmt_hitm;
	sum->lcl_peer += counts->lcl_peer;
	sum->rmt_peer += counts->rmt_peer;
}

uint64_t c2c_counts_snoops(const struct c2c_counts *counts, enum c2c_display display)
{
	switch (display) {
	case C2C_DISPLAY_LCL:
		return counts->lcl_hitm;
	case C2C_DISPLAY_RMT:
		return counts->rmt_hitm;
	case C2C_DISPLAY_PEER:
		return counts->lcl_peer + counts->rmt_peer;
	default:
		return counts->lcl_hitm + counts->rmt_hitm;
	}
}

const char *c2c_display_name(enum c2c_display display)
{
	static const char *const names[C2C_DISPLAY_COUNT] = {
		[C2C_DISPLAY_TOT] = "tot",
		[C2C_DISPLAY_LCL] = "lcl",
		[C2C_DISPLAY_RMT] = "rmt",
		[C2C_DISPLAY_PEER] = "peer",
	};

	return names[display];
}
