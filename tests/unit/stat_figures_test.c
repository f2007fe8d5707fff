// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* From the kernel's readings to the figures of a report. */
#include "check.h"

#include "stat/metric.h"

#include <stdio.h>

#define NOT_COUNTED (-1)

static struct pmu_count count_readings(const struct pmu_reading *readings, size_t count)
{
	struct pmu_reading last = { 0 };
	struct pmu_count total = { 0 };

	for (size_t i = 0; i < count; i++)
		pmu_count_advance(&total, &last, &readings[i]);
	return total;
}

TEST(each_stretch_is_scaled_by_its_own_share)
{
	/* 100 in all of the first, then 900 in a quarter of the second. */
	const struct pmu_reading readings[] = { { 100, 1000, 1000 }, { 1000, 2000, 1250 } };
	const struct pmu_count first = count_readings(readings, 1);
	const struct pmu_count both = count_readings(readings, 2);
	const struct pmu_count second = pmu_count_since(&both, &first);

	assert_int_equal(pmu_count_scaled(&second), 3600);
	assert_int_equal(pmu_count_scaled(&both), 3700);
	assert_int_equal(both.value, 1000);
}

TEST(scaling_a_day_of_cycles_does_not_overflow)
{
	const uint64_t day_ns = UINT64_C(86400000000000);
	const struct pmu_count count =
		count_readings(&(struct pmu_reading){ 2 * day_ns, day_ns, day_ns / 2 }, 1);

	assert_int_equal(pmu_count_scaled(&count), 4 * day_ns);
}

TEST(not_counted_is_not_zero_and_a_value_without_running_time_counts)
{
	const struct pmu_count never = count_readings(&(struct pmu_reading){ 0, 1000, 0 }, 1);
	const struct pmu_count zero = count_readings(&(struct pmu_reading){ 0, 1000, 1000 }, 1);
	const struct pmu_count timeless = count_readings(&(struct pmu_reading){ 7, 1000, 0 }, 1);

	assert_false(pmu_count_has_run(&never));
	assert_true(pmu_count_has_run(&zero));
	assert_true(pmu_count_has_run(&timeless));
	assert_int_equal(pmu_count_scaled(&timeless), 7);
}

TEST(a_reading_that_falls_takes_nothing_back)
{
	const struct pmu_reading readings[] = { { 50, 100, 100 }, { 0, 0, 0 }, { 60, 120, 120 } };

	assert_int_equal(count_readings(readings, 2).value, 50);
	assert_int_equal(count_readings(readings, 3).value, 60);
	assert_int_equal(count_readings(readings, 3).enabled_ns, 120);
}

TEST(the_spread_is_the_standard_error_even_of_large_counts)
{
	struct spread spread = { 0 };

	spread_add(&spread, 1e15 + 2);
	assert_float_equal(spread_error(&spread), 0, 0);
	spread_add(&spread, 1e15 + 8);
	assert_int_equal(spread.mean, 1000000000000005);
	assert_float_equal(spread_error(&spread), 3, 1e-6);
}

/* Each run lasts 2,000 ns. The derived figure is that of the last event. */
static const struct derivation {
	const char *events;
	double counts[4];
	const char *expected;
} derivations[] = {
	{ "task-clock", { 1000 }, "0.500 CPUs utilized" },
	{ "task-clock", { NOT_COUNTED }, "" },
	{ "task-clock,cycles", { 1000, 2500 }, "2.500 GHz" },
	{ "task-clock,cycles", { NOT_COUNTED, 2500 }, "" },
	{ "task-clock,cycles", { 1000, NOT_COUNTED }, "" },
	{ "cycles", { 2500 }, "" },
	{ "cycles,instructions", { 200, 300 }, "1.50 insn per cycle" },
	{ "cycles,instructions", { NOT_COUNTED, 300 }, "" },
	{ "cycles,instructions", { 0, 300 }, "" },
	{ "cycles:k,instructions:u", { 200, 300 }, "" },
	{ "cycles,{cycles,instructions}", { 100, 200, 300 }, "1.50 insn per cycle" },
	{ "task-clock,instructions", { 1000, 300 }, "300.000 M/sec" },
	{ "branches,branch-misses", { 200, 5 }, "2.50 of all branches" },
	{ "LLC-stores,LLC-loads,LLC-load-misses",
	  { 10, 200, 50 },
	  "25.00 of all LL-cache accesses" },
};

TEST(derived_figures_come_only_from_what_was_counted)
{
	for (size_t i = 0; i < ARRAY_SIZE(derivations); i++) {
		const struct derivation *derivation = &derivations[i];
		struct stat_figure figures[ARRAY_SIZE(derivation->counts)] = { 0 };
		struct pmu_events events = { .devices_dir = "/dev/null" };
		const struct stat_table table = { .events = &events, .elapsed_ns = { 1, 2000 } };
		const struct stat_place place = { .cpu = PMU_ANY_CPU, .figures = figures };
		struct stat_metric metric;
		struct error error;
		char text[64] = "";

		assert_int_equal(pmu_events_parse(&events, derivation->events, &error), 0);
		for (size_t event = 0; event < events.count; event++)
			if (derivation->counts[event] >= 0)
				spread_add(&figures[event].counts, derivation->counts[event]);
		metric = stat_metric_of_event(&table, &place, events.count - 1);
		if (metric.unit)
			snprintf(text, sizeof(text), "%.*f %s", metric.decimals, metric.value,
				 metric.unit);
		assert_string_equal(text, derivation->expected);
		pmu_events_free(&events);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_stretch_is_scaled_by_its_own_share),
		cmocka_unit_test(scaling_a_day_of_cycles_does_not_overflow),
		cmocka_unit_test(not_counted_is_not_zero_and_a_value_without_running_time_counts),
		cmocka_unit_test(a_reading_that_falls_takes_nothing_back),
		cmocka_unit_test(the_spread_is_the_standard_error_even_of_large_counts),
		cmocka_unit_test(derived_figures_come_only_from_what_was_counted),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
