/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Parses the text of one tracefs `format` file, with libtraceevent. */
#ifndef BPFSCHED_PERFDATA_FORMAT_TEXT_H
#define BPFSCHED_PERFDATA_FORMAT_TEXT_H

#include "perfdata/field.h"

/* -EBADMSG if the text is no format. Call perf_format_clear() whatever this returns. */
int perf_format_parse(const char *system, struct perf_cursor text, struct perf_format *format);
void perf_format_clear(struct perf_format *format);

#endif
