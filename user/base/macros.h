/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#ifndef BPFSCHED_BASE_MACROS_H
#define BPFSCHED_BASE_MACROS_H

#include <sys/param.h> /* MIN, MAX and roundup */

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))

/* -1, 0 or 1, as qsort wants. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

#endif
