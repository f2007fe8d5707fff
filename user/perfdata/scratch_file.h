/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* A nameless file in $TMPDIR, for what a reader cannot hold in memory. */
#ifndef BPFSCHED_PERFDATA_SCRATCH_FILE_H
#define BPFSCHED_PERFDATA_SCRATCH_FILE_H

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

/* Returns a descriptor or a negative errno. */
int perf_scratch_open(struct error *error);
int perf_scratch_write(int fd, const void *data, size_t size, uint64_t offset, struct error *error);
int perf_scratch_read(int fd, void *data, size_t size, uint64_t offset, struct error *error);

#endif
