// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "base/units.h"

#include "base/clock.h"
#include "base/macros.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SPACES " \t\r\n"
#define NUMERALS "0123456789."
#define MAX_TIME_NS (NS_PER_S * 3600 * 24 * 3653)
#define MAX_SIZE_BYTES (UINT64_C(1) << 50)

struct unit {
	const char *spellings;
	uint64_t factor;
};

/* Each unit has its spellings between spaces. */
static const struct unit time_units[] = {
	{ " ns nsec nsecs nanosecond nanoseconds ", 1 },
	{ " us \u00b5s \u03bcs usec usecs microsecond microseconds ", NS_PER_US },
	{ " ms msec msecs millisecond milliseconds ", NS_PER_MS },
	{ " s sec secs second seconds ", NS_PER_S },
	{ " m min mins minute minutes ", NS_PER_S * 60 },
	{ " h hr hrs hour hours ", NS_PER_S * 3600 },
	{ " d day days ", NS_PER_S * 3600 * 24 },
	{ NULL },
};

static const struct unit size_units[] = {
	{ " b byte bytes ", 1 },
	{ " k kb ki kib ", UINT64_C(1) << 10 },
	{ " m mb mi mib ", UINT64_C(1) << 20 },
	{ " g gb gi gib ", UINT64_C(1) << 30 },
	{ " t tb ti tib ", UINT64_C(1) << 40 },
	{ NULL },
};

static const char *skip_spaces(const char *text)
{
	return text + strspn(text, SPACES);
}

/* Reads "1.5". Signs, exponents and the like, which strtold would take, are refused. */
static bool take_number(const char **cursor, long double *number)
{
	size_t length = strspn(*cursor, NUMERALS);
	char *end;

	*number = strtold(*cursor, &end);
	if (!length || end != *cursor + length)
		return false;
	*cursor = skip_spaces(end);
	return true;
}

/* Returns the unit's factor, or 0. */
static uint64_t take_unit(const char **cursor, const struct unit *units)
{
	size_t length = strcspn(*cursor, NUMERALS SPACES);
	char spelling[32];

	if (snprintf(spelling, sizeof(spelling), " %.*s ", (int)length, *cursor) >=
	    (int)sizeof(spelling))
		return 0;
	while (units->spellings && !strcasestr(units->spellings, spelling))
		units++;
	*cursor = skip_spaces(*cursor + length);
	return units->factor;
}

/* Reads "1.5 ms", or a sum in falling units such as "1m30s". Only a lone number may be bare. */
static bool parse_quantity(const char *text, const struct unit *units, uint64_t bare_factor,
			   long double *total)
{
	const char *cursor = skip_spaces(text);
	uint64_t previous_factor = UINT64_MAX;

	*total = 0;
	do {
		long double number;
		uint64_t factor;

		if (!take_number(&cursor, &number))
			return false;
		factor = *cursor ? take_unit(&cursor, units) : bare_factor;
		if (!factor || factor >= previous_factor)
			return false;
		*total += number * factor;
		previous_factor = factor;
		bare_factor = 0;
	} while (*cursor);
	return true;
}

int units_parse_time(const char *text, uint64_t bare_unit_ns, uint64_t *time_ns,
		     struct error *error)
{
	long double total_ns;
	bool valid = parse_quantity(text, time_units, bare_unit_ns, &total_ns);

	if (!valid && strchr(text, ','))
		return error_set(
			error, -EINVAL,
			"'%s' is not a time: leave out the comma, and write a fraction as in 1.5s",
			text);
	if (!valid)
		return error_set(
			error, -EINVAL,
			"'%s' is not a time: give a number and one of ns, us, ms, s, m or h, such as 20ms",
			text);
	if (total_ns > MAX_TIME_NS)
		return error_set(error, -ERANGE, "'%s' is too long: the limit is ten years", text);
	*time_ns = (uint64_t)(total_ns + 0.5L);
	return 0;
}

int units_parse_size(const char *text, uint64_t *bytes, struct error *error)
{
	long double total;

	if (!parse_quantity(text, size_units, 1, &total))
		return error_set(error, -EINVAL,
				 "'%s' is not a size: give a number and K, M or G, such as 64M",
				 text);
	if (total > MAX_SIZE_BYTES)
		return error_set(error, -ERANGE, "'%s' is too large: the limit is 1 PiB", text);
	*bytes = (uint64_t)total;
	return 0;
}

int units_parse_count(const char *text, uint64_t min, uint64_t max, uint64_t *count,
		      struct error *error)
{
	const char *digits = skip_spaces(text);
	uint64_t value;
	char *end;

	errno = 0;
	value = strtoull(digits, &end, 10);
	if (!isdigit((unsigned char)*digits) || errno || *skip_spaces(end) || value < min ||
	    value > max)
		return error_set(error, -EINVAL,
				 "'%s' is not a whole number from %" PRIu64 " to %" PRIu64, text,
				 min, max);
	*count = value;
	return 0;
}

struct units_text units_time(uint64_t time_ns)
{
	static const char *const names[] = { "us", "ms", "s" };
	double value = (double)time_ns / 1000;
	struct units_text result;
	size_t unit = 0;
	int decimals = 0;

	if (time_ns < 1000) {
		snprintf(result.text, sizeof(result.text), "%" PRIu64 " ns", time_ns);
		return result;
	}
	/* The limits sit where rounding would add a fourth digit. */
	for (; value >= 999.5 && unit + 1 < ARRAY_SIZE(names); unit++)
		value /= 1000;
	if (value < 99.95)
		decimals = value < 9.995 ? 2 : 1;
	snprintf(result.text, sizeof(result.text), "%.*f %s", decimals, value, names[unit]);
	return result;
}

struct units_text units_timestamp(uint64_t time_ns)
{
	struct units_text result;

	snprintf(result.text, sizeof(result.text), "%" PRIu64 ".%06" PRIu64, time_ns / NS_PER_S,
		 time_ns % NS_PER_S / NS_PER_US);
	return result;
}

struct units_text units_size(uint64_t bytes)
{
	static const char *const names[] = { "B", "KiB", "MiB", "GiB", "TiB" };
	double value = (double)bytes;
	struct units_text result;
	size_t unit = 0;

	/* The limit sits where rounding would print 1024.0. */
	for (; value >= 1023.95 && unit + 1 < ARRAY_SIZE(names); unit++)
		value /= 1024;
	snprintf(result.text, sizeof(result.text), "%.*f %s", unit ? 1 : 0, value, names[unit]);
	return result;
}
