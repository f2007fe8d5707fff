// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "check.h"

#include "pmu/event.h"
#include "pmu/fallback.h"
#include "pmu/modifiers.h"

#include <stdio.h>
#include <stdlib.h>

#define HARDWARE(id) .type = PERF_TYPE_HARDWARE, .config = (id)
#define CYCLES HARDWARE(PERF_COUNT_HW_CPU_CYCLES)
#define INSTRUCTIONS HARDWARE(PERF_COUNT_HW_INSTRUCTIONS)
#define ON_PMU(type, id) HARDWARE((__u64)(type) << PERF_PMU_TYPE_SHIFT | (id))
#define USER_ONLY .exclude_kernel = 1, .exclude_hv = 1
#define KERNEL_ONLY .exclude_user = 1, .exclude_hv = 1

enum {
	TASKS,
	CPUS
};

static const struct chain {
	struct perf_event_attr asked;
	int target;
	int paranoid;
	int refusals[5];
	/* What is tried after each refusal; "stop" where nothing is left. */
	const char *tries;
} chains[] = {
	{ { CYCLES }, TASKS, 2, { ENOENT }, "task-clock" },
	{ { CYCLES }, TASKS, 2, { ENODEV }, "task-clock" },
	{ { CYCLES }, TASKS, 2, { ENXIO }, "task-clock" },
	{ { CYCLES }, CPUS, 2, { ENOENT }, "cpu-clock" },
	{ { CYCLES }, CPUS, 2, { ENODEV }, "cpu-clock" },
	{ { CYCLES }, CPUS, 2, { ENXIO, ENOENT }, "cpu-clock stop" },
	{ { ON_PMU(4, PERF_COUNT_HW_CPU_CYCLES) }, TASKS, 2, { ENOENT }, "task-clock" },
	{ { ON_PMU(10, PERF_COUNT_HW_CPU_CYCLES) }, CPUS, 2, { ENOENT }, "cpu-clock" },

	/* Nothing but cycles becomes a clock, though its config may be 0 as well. */
	{ { INSTRUCTIONS }, TASKS, 2, { ENOENT }, "stop" },
	{ { ON_PMU(4, PERF_COUNT_HW_INSTRUCTIONS) }, CPUS, 2, { ENOENT }, "stop" },
	{ { HARDWARE(PERF_COUNT_HW_REF_CPU_CYCLES) }, CPUS, 2, { ENOENT }, "stop" },
	{ { .type = PERF_TYPE_HW_CACHE }, TASKS, 2, { ENOENT }, "stop" },
	{ { .type = PERF_TYPE_RAW }, TASKS, 2, { ENOENT }, "stop" },
	{ { CYCLES }, TASKS, 2, { EINVAL }, "stop" },
	{ { CYCLES }, TASKS, 2, { EPERM }, "stop" },
	{ { CYCLES }, TASKS, 2, { EMFILE }, "stop" },

	{ { CYCLES }, TASKS, 2, { EACCES, EACCES }, "cycles:u stop" },
	{ { INSTRUCTIONS }, TASKS, 3, { EACCES, EACCES }, "other:u stop" },
	{ { CYCLES }, TASKS, 1, { EACCES }, "stop" },
	{ { CYCLES, KERNEL_ONLY }, TASKS, 2, { EACCES }, "stop" },
	{ { CYCLES }, TASKS, 2, { EOPNOTSUPP, EOPNOTSUPP }, "cycles:H stop" },
	{ { CYCLES, .exclude_host = 1 }, TASKS, 2, { EOPNOTSUPP }, "stop" },

	/* The clock sheds the excludes of the retries, and keeps the user's. */
	{ { CYCLES }, CPUS, 2, { EOPNOTSUPP, ENOENT }, "cycles:H cpu-clock" },
	{ { CYCLES },
	  TASKS,
	  2,
	  { EACCES, EOPNOTSUPP, ENOENT, EACCES },
	  "cycles:u cycles:uH task-clock task-clock:u" },
	{ { CYCLES, USER_ONLY }, TASKS, 2, { EOPNOTSUPP, ENOENT }, "cycles:uH task-clock:u" },
	{ { CYCLES, .exclude_guest = 1 }, TASKS, 2, { EACCES, ENOENT }, "cycles:uH task-clock:H" },
	{ { CYCLES, KERNEL_ONLY }, CPUS, 2, { ENOENT }, "cpu-clock:k" },
	{ { CYCLES, .exclude_host = 1 }, CPUS, 2, { ENOENT }, "cpu-clock:G" },
	{ { CYCLES, .precise_ip = 2 }, TASKS, 2, { ENOENT }, "task-clock" },
	{ { CYCLES, .precise_ip = 2 }, TASKS, 2, { EINVAL }, "stop" },
};

static const char *name_of(const struct perf_event_attr *attr)
{
	if (attr->type == PERF_TYPE_SOFTWARE && attr->config == PERF_COUNT_SW_CPU_CLOCK)
		return "cpu-clock";
	if (attr->type == PERF_TYPE_SOFTWARE && attr->config == PERF_COUNT_SW_TASK_CLOCK)
		return "task-clock";
	return attr->type == PERF_TYPE_HARDWARE && !attr->config ? "cycles" : "other";
}

static void assert_chain(const struct chain *chain, bool best_precision)
{
	const struct pmu_fallback_context context = { &chain->asked, chain->target == CPUS,
						      best_precision, chain->paranoid };
	struct perf_event_attr attr = chain->asked;
	char tries[256], letters[PMU_MODIFIERS_SIZE], *end = tries;

	for (const int *refusal = chain->refusals; *refusal; refusal++) {
		const struct perf_event_attr before = attr;

		if (pmu_fallback_next(&context, &attr, *refusal) == PMU_FALLBACK_NONE) {
			assert_memory_equal(&attr, &before, sizeof(attr));
			end += sprintf(end, " stop");
			continue;
		}
		pmu_modifiers_spell(&attr, letters);
		end += sprintf(end, " %s%s%s", name_of(&attr), *letters ? ":" : "", letters);
	}
	assert_string_equal(tries + 1, chain->tries);
}

TEST(each_refusal_leads_to_the_next_attr)
{
	for (size_t i = 0; i < ARRAY_SIZE(chains); i++)
		assert_chain(&chains[i], false);
}

TEST(the_best_precision_steps_down_to_none)
{
	assert_chain(&(struct chain){ { CYCLES, .exclude_guest = 1, .precise_ip = 3 },
				      TASKS,
				      2,
				      { EINVAL, EOPNOTSUPP, EINVAL, EINVAL },
				      "cycles:Hpp cycles:Hp cycles:H stop" },
		     true);
}

TEST(any_chain_ends_and_keeps_what_the_user_asked_for)
{
	static const int refusals[] = { ENOENT, ENODEV, ENXIO, EACCES, EOPNOTSUPP, EINVAL };
	unsigned int seed = 5;

	for (int round = 0; round < 20000; round++) {
		const int bits = rand_r(&seed);
		const struct perf_event_attr asked = {
			ON_PMU(bits & 4, bits & 1),  .exclude_user = bits >> 3,
			.exclude_kernel = bits >> 4, .exclude_hv = bits >> 5,
			.exclude_guest = bits >> 6,  .exclude_host = bits >> 7,
			.precise_ip = bits >> 8,     .freq = 1,
			.sample_freq = 99,
		};
		const struct pmu_fallback_context context = { &asked, bits >> 10 & 1,
							      bits >> 11 & 1, bits >> 12 & 3 };
		struct perf_event_attr attr = asked;
		int steps = 0;

		for (int i = 0; i < 100; i++)
			steps +=
				pmu_fallback_next(&context, &attr,
						  refusals[rand_r(&seed) % ARRAY_SIZE(refusals)]) !=
				PMU_FALLBACK_NONE;
		assert_in_range(steps, 0, 8);
		assert_int_equal(pmu_attr_is_clock(&attr), pmu_attr_is_cycles(&asked));
		assert_true(attr.exclude_kernel >= asked.exclude_kernel);
		assert_true(attr.exclude_hv >= asked.exclude_hv);
		assert_true(attr.exclude_guest >= asked.exclude_guest);
		assert_int_equal(attr.exclude_user, asked.exclude_user);
		assert_int_equal(attr.exclude_host, asked.exclude_host);
		assert_int_equal(attr.sample_freq, 99);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_refusal_leads_to_the_next_attr),
		cmocka_unit_test(the_best_precision_steps_down_to_none),
		cmocka_unit_test(any_chain_ends_and_keeps_what_the_user_asked_for),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
