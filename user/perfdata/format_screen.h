/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * libtraceevent trusts its input: a damaged format makes it crash or leak, and it evaluates the
 * expressions of a print format. So it sees only declarations that were checked and respelt here.
 */
#ifndef BPFSCHED_PERFDATA_FORMAT_SCREEN_H
#define BPFSCHED_PERFDATA_FORMAT_SCREEN_H

#include "perfdata/bytes.h"

#define PERF_FORMAT_NAME_SIZE 512

/*
 * @text is a format up to "print fmt:", and is used up. Sets the event's @name, and adds a whole
 * format with the same id and fields to @out. False if the text is no format.
 */
bool perf_format_screen(char *text, char name[PERF_FORMAT_NAME_SIZE], struct perf_bytes *out);

#endif
