/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#ifndef BPFSCHED_DUMP_SAMPLE_H
#define BPFSCHED_DUMP_SAMPLE_H

#include "dump/printer.h"
#include "perfdata/record.h"

/* The task, time, CPU and ids, as far as a sample or a trailer has them. */
void dump_identity(struct printer *printer, const struct perf_sample *sample);
/* Counter values, laid out by @read_format. */
void dump_counts(struct printer *printer, uint64_t read_format, struct perf_cursor *body);
/* @record has an event. */
void dump_sample(struct printer *printer, const struct perf_record *record);

#endif
