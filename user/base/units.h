/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Times, sizes and counts, as users type them and as they read them. */
#ifndef BPFSCHED_BASE_UNITS_H
#define BPFSCHED_BASE_UNITS_H

#include "base/error.h"

#include <stdint.h>

/*
 * A time such as "1.5s", "20 ms" or "1m30s", up to ten years; zero is allowed. A bare number is in
 * @bare_unit_ns, or is refused as ambiguous when that is 0.
 */
int units_parse_time(const char *text, uint64_t bare_unit_ns, uint64_t *time_ns,
		     struct error *error);
/* A size such as "4096", "64K", "8MiB" or "1.5G", in powers of 1024. */
int units_parse_size(const char *text, uint64_t *bytes, struct error *error);
/* A whole decimal number from @min to @max. */
int units_parse_count(const char *text, uint64_t min, uint64_t max, uint64_t *count,
		      struct error *error);

/* Returned by value, so that several fit in one printf: `units_time(ns).text`. */
struct units_text {
	char text[32];
};

/* Three significant digits, from "812 ns" over "8.14 ms" to "218 s". */
struct units_text units_time(uint64_t time_ns);
/* Seconds with six decimals, as perf prints a timestamp. */
struct units_text units_timestamp(uint64_t time_ns);
/* "512 B", "1.5 MiB". */
struct units_text units_size(uint64_t bytes);

#endif
