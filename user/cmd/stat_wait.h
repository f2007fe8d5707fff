/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The run-queue wait among the default events of `stat`. Only BPF can see it. */
#ifndef BPFSCHED_CMD_STAT_WAIT_H
#define BPFSCHED_CMD_STAT_WAIT_H

#include "cmd/stat_options.h"

/* What the wait's figures lack. */
struct stat_wait_losses {
	uint64_t waits;
	uint64_t tasks;
};

struct stat_wait;

/*
 * Starts measuring for the places of @table. Returns NULL where it cannot, which -v explains; the
 * other functions then do nothing.
 */
struct stat_wait *stat_wait_open(const struct stat_options *options, struct stat_table *table,
				 const struct pmu_scope *scope);
/* Adds what it has lost to @losses. */
void stat_wait_close(struct stat_wait *wait, struct stat_wait_losses *losses);
void stat_wait_warn(const struct stat_wait_losses *losses);

/* When this is readable, call stat_wait_service(). It may be -1. */
int stat_wait_fd(const struct stat_wait *wait);
int stat_wait_service(struct stat_wait *wait, struct error *error);
/* With the counters, before the last read. */
void stat_wait_stop(struct stat_wait *wait);
/* Adds the waiting of the last @elapsed_ns to the table, waits that are still open included. */
int stat_wait_read(struct stat_wait *wait, uint64_t elapsed_ns, struct error *error);

#endif
