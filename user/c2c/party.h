/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Who made some accesses, as far as one thread or CPU can be told from several. */
#ifndef BPFSCHED_C2C_PARTY_H
#define BPFSCHED_C2C_PARTY_H

#include <stdbool.h>
#include <stdint.h>

struct c2c_party {
	uint32_t tid;
	uint32_t cpu;
	bool several_threads;
	bool several_cpus;
};

static inline void c2c_party_join(struct c2c_party *party, const struct c2c_party *other)
{
	party->several_threads |= other->several_threads || other->tid != party->tid;
	party->several_cpus |= other->several_cpus || other->cpu != party->cpu;
}

#endif
