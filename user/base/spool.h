/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* A stream that never waits for its reader: what the descriptor does not take is held in memory. */
#ifndef BPFSCHED_BASE_SPOOL_H
#define BPFSCHED_BASE_SPOOL_H

#include <stddef.h>
#include <stdio.h>

struct spool;

/* @fd stays the caller's, and keeps its flags. NULL without memory. */
struct spool *spool_new(int fd);
/* Discards what is still held. */
void spool_free(struct spool *spool);

/* After a failure to write, every later write to it fails in the same way. */
FILE *spool_file(const struct spool *spool);
size_t spool_held_bytes(const struct spool *spool);
/* Writes what the descriptor takes at once. Returns 0 or a negative errno. */
int spool_flush(struct spool *spool);

#endif
