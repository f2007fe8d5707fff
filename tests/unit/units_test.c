// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "base/clock.h"
#include "base/units.h"
#include "check.h"

struct reading {
	const char *text;
	uint64_t value;
};

TEST(times_are_read_as_users_type_them)
{
	static const struct reading readings[] = {
		{ "5", 5 * NS_PER_S },
		{ "0", 0 },
		{ "010", 10 * NS_PER_S },
		{ ".5", 500 * NS_PER_MS },
		{ "5.", 5 * NS_PER_S },
		{ "0.29s", 290 * NS_PER_MS },
		{ "1.000000001s", NS_PER_S + 1 },
		{ "7ns", 7 },
		{ "50us", 50000 },
		{ "50\u00b5s", 50000 },
		{ "50 \u03bcs", 50000 },
		{ "50usec", 50000 },
		{ "20MS", 20 * NS_PER_MS },
		{ " 20 ms\r\n", 20 * NS_PER_MS },
		{ "20 milliseconds", 20 * NS_PER_MS },
		{ "5 Seconds", 5 * NS_PER_S },
		{ "1.5m", 90 * NS_PER_S },
		{ "2min", 120 * NS_PER_S },
		{ "1m30s", 90 * NS_PER_S },
		{ "1h 0m 5s", 3605 * NS_PER_S },
		{ "1d", 86400 * NS_PER_S },
		{ "3653d", 3653 * (86400 * NS_PER_S) },
	};
	struct error error;

	for (size_t i = 0; i < ARRAY_SIZE(readings); i++) {
		uint64_t time_ns = 1;

		if (units_parse_time(readings[i].text, NS_PER_S, &time_ns, &error))
			fail_msg("%s", error.text);
		assert_int_equal(time_ns, readings[i].value);
	}
}

TEST(a_bare_time_takes_the_callers_unit_or_is_ambiguous)
{
	struct error error;
	uint64_t time_ns;

	assert_int_equal(units_parse_time("250", NS_PER_MS, &time_ns, &error), 0);
	assert_int_equal(time_ns, 250 * NS_PER_MS);
	assert_refused(units_parse_time("250", 0, &time_ns, &error), -EINVAL, "such as 20ms");
	assert_refused(units_parse_time("1m30", NS_PER_S, &time_ns, &error), -EINVAL, "'1m30'");
}

TEST(what_is_no_time_is_refused_and_changes_nothing)
{
	static const char *const texts[] = { "",
					     " ",
					     ".",
					     "ms",
					     "-1",
					     "+1",
					     "1e3",
					     "0x10",
					     "inf",
					     "nan",
					     "1.2.3",
					     "5x",
					     "5 5",
					     "1 000",
					     "5s s",
					     "5s5s",
					     "30s1m",
					     "1:30",
					     "5 secondsandthensomemorelettersthanfit",
					     "5\xff" };
	struct error error;
	uint64_t time_ns = 7;

	for (size_t i = 0; i < ARRAY_SIZE(texts); i++)
		assert_refused(units_parse_time(texts[i], NS_PER_S, &time_ns, &error), -EINVAL,
			       "is not a time");
	assert_refused(units_parse_time("1,5s", NS_PER_S, &time_ns, &error), -EINVAL, "comma");
	assert_refused(units_parse_time("1,000", NS_PER_MS, &time_ns, &error), -EINVAL, "comma");
	assert_refused(units_parse_time("3654d", 0, &time_ns, &error), -ERANGE, "ten years");
	assert_refused(units_parse_time("18446744073709551616ns", 0, &time_ns, &error), -ERANGE,
		       "ten years");
	assert_int_equal(time_ns, 7);
}

TEST(sizes_are_read_as_users_type_them)
{
	static const struct reading readings[] = {
		{ "4096", 4096 },	{ "512B", 512 },     { "64k", 65536 },
		{ "64Ki", 65536 },	{ "8MiB", 8 << 20 }, { "8 MB\r", 8 << 20 },
		{ "128Mi", 128 << 20 }, { "1.5G", 3 << 29 }, { "1T", UINT64_C(1) << 40 },
	};
	struct error error;
	uint64_t bytes;

	for (size_t i = 0; i < ARRAY_SIZE(readings); i++) {
		if (units_parse_size(readings[i].text, &bytes, &error))
			fail_msg("%s", error.text);
		assert_int_equal(bytes, readings[i].value);
	}
	assert_refused(units_parse_size("", &bytes, &error), -EINVAL, "such as 64M");
	assert_refused(units_parse_size("-1M", &bytes, &error), -EINVAL, "such as 64M");
	assert_refused(units_parse_size("1,5G", &bytes, &error), -EINVAL, "such as 64M");
	assert_refused(units_parse_size("8ms", &bytes, &error), -EINVAL, "such as 64M");
	assert_refused(units_parse_size("1025T", &bytes, &error), -ERANGE, "1 PiB");
}

TEST(counts_are_decimal_and_within_their_bounds)
{
	static const char *const wrong[] = { "",     "0",   "101",
					     "-1",   "1.0", "1 2",
					     "0x10", "1k",  "18446744073709551617" };
	struct error error;
	uint64_t count;

	assert_int_equal(units_parse_count(" 010\r\n", 1, 100, &count, &error), 0);
	assert_int_equal(count, 10);
	assert_int_equal(units_parse_count("100", 1, 100, &count, &error), 0);
	for (size_t i = 0; i < ARRAY_SIZE(wrong); i++)
		assert_refused(units_parse_count(wrong[i], 1, 100, &count, &error), -EINVAL,
			       "from 1 to 100");
	assert_int_equal(count, 100);
	assert_refused(units_parse_count("18446744073709551616", 0, UINT64_MAX, &count, &error),
		       -EINVAL, "whole number");
}

TEST(rounding_never_adds_a_digit)
{
	assert_string_equal(units_time(0).text, "0 ns");
	assert_string_equal(units_time(999).text, "999 ns");
	assert_string_equal(units_time(1000).text, "1.00 us");
	assert_string_equal(units_time(9996).text, "10.0 us");
	assert_string_equal(units_time(99960).text, "100 us");
	assert_string_equal(units_time(999499).text, "999 us");
	assert_string_equal(units_time(999500).text, "1.00 ms");
	assert_string_equal(units_time(7200 * NS_PER_S).text, "7200 s");
	assert_string_equal(units_size(1023).text, "1023 B");
	assert_string_equal(units_size(1536).text, "1.5 KiB");
	assert_string_equal(units_size((1 << 20) - 1).text, "1.0 MiB");
	assert_string_equal(units_timestamp(12000034999).text, "12.000034");
	assert_string_equal(units_timestamp(UINT64_MAX).text, "18446744073.709551");
}

TEST(a_printed_time_reads_back_to_three_digits)
{
	struct error error;

	for (uint64_t time_ns = 1; time_ns < 100000 * NS_PER_S; time_ns += time_ns / 97 + 1) {
		uint64_t read_ns;

		assert_int_equal(units_parse_time(units_time(time_ns).text, 0, &read_ns, &error),
				 0);
		assert_in_range(read_ns, time_ns - time_ns / 199, time_ns + time_ns / 199);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(times_are_read_as_users_type_them),
		cmocka_unit_test(a_bare_time_takes_the_callers_unit_or_is_ambiguous),
		cmocka_unit_test(what_is_no_time_is_refused_and_changes_nothing),
		cmocka_unit_test(sizes_are_read_as_users_type_them),
		cmocka_unit_test(counts_are_decimal_and_within_their_bounds),
		cmocka_unit_test(rounding_never_adds_a_digit),
		cmocka_unit_test(a_printed_time_reads_back_to_three_digits),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
