// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "base/cpuset.h"
#include "check.h"

#include <sched.h>
#include <stdio.h>
#include <unistd.h>

static void assert_members(const struct cpuset *set, const char *expected)
{
	char members[128] = "";
	size_t used = 0;

	cpuset_for_each(cpu, set)
		used += snprintf(members + used, sizeof(members) - used, "%s%d", used ? " " : "",
				 cpu);
	assert_string_equal(members, expected);
}

TEST(lists_are_read_as_users_type_them)
{
	static const char *const lists[] = { "0,2-3",	  "3,2,0",    "0, 2 - 3",      "0 2 3",
					     "0\n2\n3\n", ",0,,2-3,", "00,2-3,3-3\r\n" };
	struct error error;

	for (size_t i = 0; i < ARRAY_SIZE(lists); i++) {
		struct cpuset set = { 0 };

		assert_int_equal(cpuset_parse(&set, lists[i], &error), 0);
		assert_members(&set, "0 2 3");
	}
}

TEST(a_second_list_adds_and_a_wrong_one_changes_nothing)
{
	static const char *const wrong[] = { "",
					     ",",
					     "all",
					     "-1",
					     "1-",
					     "3-2",
					     "1-2-3",
					     "0x3",
					     "1.5",
					     "0-7:2",
					     "1,8192",
					     "4294967297",
					     "1-99999999999999999999" };
	struct cpuset set = { 0 };
	struct error error;

	assert_int_equal(cpuset_parse(&set, "5", &error), 0);
	assert_int_equal(cpuset_parse(&set, "7", &error), 0);
	for (size_t i = 0; i < ARRAY_SIZE(wrong); i++)
		assert_refused(cpuset_parse(&set, wrong[i], &error), -EINVAL, "such as 0,2-3");
	assert_members(&set, "5 7");
}

TEST(members_are_found_across_words_and_at_both_ends)
{
	struct cpuset set = { 0 };
	struct error error;

	assert_int_equal(cpuset_last(&set), -1);
	assert_members(&set, "");
	assert_int_equal(cpuset_parse(&set, "0,63-64,4000,8191", &error), 0);
	assert_members(&set, "0 63 64 4000 8191");
	assert_int_equal(cpuset_count(&set), 5);
	assert_int_equal(cpuset_last(&set), 8191);
	assert_true(cpuset_has(&set, 64));
	assert_false(cpuset_has(&set, 65));
	assert_false(cpuset_has(&set, -1));
	assert_false(cpuset_has(&set, CPUSET_MAX_CPUS));
}

TEST(the_machines_sets_agree_with_libc)
{
	struct cpuset online, possible;
	struct error error;

	memset(&online, 0xff, sizeof(online));
	assert_int_equal(cpuset_online(&online, &error), 0);
	assert_int_equal(cpuset_possible(&possible, &error), 0);
	assert_int_equal(cpuset_count(&online), sysconf(_SC_NPROCESSORS_ONLN));
	assert_true(cpuset_has(&online, sched_getcpu()));
	cpuset_for_each(cpu, &online)
		assert_true(cpuset_has(&possible, cpu));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(lists_are_read_as_users_type_them),
		cmocka_unit_test(a_second_list_adds_and_a_wrong_one_changes_nothing),
		cmocka_unit_test(members_are_found_across_words_and_at_both_ends),
		cmocka_unit_test(the_machines_sets_agree_with_libc),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
