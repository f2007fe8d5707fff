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

#define MAX_TIME_NS (NS_PER_S * 3600 * 24 * 3653)
#define MAX_SIZE_BYTES (UINT64_C(1) << 50)

struct unit {
	const char *name;
	uint64_t factor;
};

static const struct unit time_units[] = {
	{ "ns", 1 },
	{ "us", NS_PER_US },
	{ "\u00b5s", NS_PER_US },
	{ "\u03bcs", NS_PER_US },
	{ "ms", NS_PER_MS },
	{ "s", NS_PER_S },
	{ "sec", NS_PER_S },
	{ "m", 60 * NS_PER_S },
	{ "min", 60 * NS_PER_S },
	{ "h", 3600 * NS_PER_S },
	{ NULL },
};

static const struct unit size_units[] = {
	{ "", 1 },	    { "b", 1 },	      { "k", 1 << 10 },	 { "kb", 1 << 10 },
	{ "kib", 1 << 10 }, { "m", 1 << 20 }, { "mb", 1 << 20 }, { "mi", 1 << 20 },
	{ "mib", 1 << 20 }, { "g", 1 << 30 }, { "gb", 1 << 30 }, { "gi", 1 << 30 },
	{ "gib", 1 << 30 }, { NULL },
};

struct quantity {
	long double number;
	char unit[8];
};

/* Splits "1.5 ms". Signs, exponents and the like, which strtold would take, are refused. */
static bool split_quantity(const char *text, struct quantity *quantity)
{
	char digits[48];
	char extra;
	char *end;
	int words;

	quantity->unit[0] = '\0';
	words = sscanf(text, " %47[0-9.] %7s %c", digits, quantity->unit, &extra);
	if (words < 1 || words > 2)
		return false;
	quantity->number = strtold(digits, &end);
	return end != digits && *end == '\0';
}

static uint64_t find_factor(const struct unit *units, const char *name)
{
	while (units->name && strcasecmp(units->name, name) != 0)
		units++;
	return units->factor;
}

int units_parse_time(const char *text, uint64_t bare_unit_ns, uint64_t *time_ns,
		     struct error *error)
{
	struct quantity quantity;
	uint64_t factor = 0;

	if (split_quantity(text, &quantity))
		factor = quantity.unit[0] ? find_factor(time_units, quantity.unit) : bare_unit_ns;
	if (!factor && strchr(text, ','))
		return error_set(
			error, -EINVAL,
			"'%s' is not a time: leave out the comma, and write a fraction as in 1.5s",
			text);
	if (!factor)
		return error_set(
			error, -EINVAL,
			"'%s' is not a time: give a number and one of ns, us, ms, s, m or h, such as 20ms",
			text);
	if (quantity.number * factor > MAX_TIME_NS)
		return error_set(error, -ERANGE, "'%s' is too long: the limit is ten years", text);
	*time_ns = (uint64_t)(quantity.number * factor + 0.5L);
	return 0;
}

int units_parse_size(const char *text, uint64_t *bytes, struct error *error)
{
	struct quantity quantity;
	uint64_t factor = 0;

	if (split_quantity(text, &quantity))
		factor = find_factor(size_units, quantity.unit);
	if (!factor)
		return error_set(error, -EINVAL,
				 "'%s' is not a size: give a number and K, M or G, such as 64M",
				 text);
	if (quantity.number * factor > MAX_SIZE_BYTES)
		return error_set(error, -ERANGE, "'%s' is too large: the limit is 1 PiB", text);
	*bytes = (uint64_t)(quantity.number * factor);
	return 0;
}

int units_parse_count(const char *text, uint64_t min, uint64_t max, uint64_t *count,
		      struct error *error)
{
	const char *digits = text + strspn(text, " \t\r\n");
	uint64_t value;
	char *end;

	errno = 0;
	value = strtoull(digits, &end, 10);
	if (!isdigit((unsigned char)*digits) || errno || end[strspn(end, " \t\r\n")] ||
	    value < min || value > max)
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

	for (; value >= 1024 && unit + 1 < ARRAY_SIZE(names); unit++)
		value /= 1024;
	snprintf(result.text, sizeof(result.text), "%.*f %s", unit ? 1 : 0, value, names[unit]);
	return result;
}
