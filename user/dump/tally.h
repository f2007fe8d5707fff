/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The counts of `dump --stats`. */
#ifndef BPFSCHED_DUMP_TALLY_H
#define BPFSCHED_DUMP_TALLY_H

#include "dump/printer.h"
#include "perfdata/record.h"

/* Zeroed, it is empty. */
struct tally {
	/* Arrays of u64, which grow to the highest index that is counted. */
	struct perf_bytes by_type;
	struct perf_bytes by_event;
	uint64_t lost_records;
	uint64_t lost_samples;
};

void tally_free(struct tally *tally);
void tally_add_type(struct tally *tally, uint32_t type);
void tally_add(struct tally *tally, const struct perf_record *record);
int tally_print(const struct tally *tally, const struct perf_metadata *metadata,
		struct printer *printer, struct error *error);

#endif
