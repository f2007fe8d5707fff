// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "check.h"
#include "wait.h"

static struct wait_state running_since(uint64_t time_ns)
{
	struct wait_state wait = {};

	wait_switch_in(&wait, time_ns, 0);
	return wait;
}

TEST(attaching_in_the_middle_invents_neither_a_wait_nor_a_run)
{
	struct wait_state arriving = {};
	struct wait_state leaving = {};

	assert_int_equal(wait_open_since_ns(&arriving), 0);
	assert_int_equal(wait_switch_in(&arriving, 500, 1), 0);
	assert_int_equal(wait_switch_out(&leaving, 500, DEPARTS_ASLEEP), 0);
}

TEST(a_wait_starts_at_the_wakeup_and_is_counted_once)
{
	struct wait_state wait = running_since(100);

	assert_int_equal(wait_switch_out(&wait, 130, DEPARTS_ASLEEP), 30);
	assert_int_equal(wait_open_since_ns(&wait), 0);
	wait_wake(&wait, 200);
	assert_int_equal(wait_open_since_ns(&wait), 200);
	assert_int_equal(wait_switch_in(&wait, 250, 3), 200);
	assert_int_equal(wait.cpu, 3);

	wait_switch_out(&wait, 300, DEPARTS_ASLEEP);
	assert_int_equal(wait_switch_in(&wait, 900, 3), 0);
}

TEST(a_preempted_task_waits_from_its_switch_whatever_wakes_it)
{
	struct wait_state wait = running_since(100);

	wait_switch_out(&wait, 130, DEPARTS_RUNNABLE);
	wait_wake(&wait, 150);
	assert_int_equal(wait_switch_in(&wait, 170, 0), 130);
	wait_switch_out(&wait, 180, DEPARTS_ASLEEP);
	assert_int_equal(wait_open_since_ns(&wait), 0);
}

TEST(a_wakeup_that_found_the_task_running_does_not_time_its_next_sleep)
{
	struct wait_state wait = running_since(100);

	wait_wake(&wait, 110);
	assert_int_equal(wait_open_since_ns(&wait), 0);
	wait_spend_wakeup(&wait, 110);
	wait_switch_out(&wait, 130, DEPARTS_ASLEEP);
	assert_int_equal(wait_open_since_ns(&wait), 0);
	wait_wake(&wait, 1000);
	assert_int_equal(wait_switch_in(&wait, 1005, 0), 1000);
}

TEST(a_wakeup_written_while_an_older_one_is_judged_survives)
{
	struct wait_state wait = running_since(100);

	wait_wake(&wait, 110);
	wait_wake(&wait, 135);
	wait_spend_wakeup(&wait, 110);
	wait_switch_out(&wait, 130, DEPARTS_ASLEEP);
	assert_int_equal(wait_switch_in(&wait, 160, 0), 135);
}

TEST(a_wakeup_that_overtakes_the_switch_starts_the_wait_at_the_switch)
{
	struct wait_state known = running_since(100);
	struct wait_state in_doubt;

	wait_wake(&known, 125);
	in_doubt = known;
	wait_switch_out(&known, 130, DEPARTS_WAKING);
	wait_switch_out(&in_doubt, 130, DEPARTS_MAYBE_WAKING);
	assert_int_equal(wait_open_since_ns(&known), 130);
	assert_int_equal(wait_open_since_ns(&in_doubt), 0);
	assert_int_equal(wait_switch_in(&known, 140, 0), 130);
	assert_int_equal(wait_switch_in(&in_doubt, 140, 0), 130);
}

TEST(a_lost_switch_out_makes_no_wait)
{
	struct wait_state wait = running_since(100);

	wait_wake(&wait, 110);
	assert_int_equal(wait_switch_in(&wait, 5000, 0), 0);
}

TEST(clocks_that_disagree_make_no_negative_time)
{
	struct wait_state wait = {};

	wait_wake(&wait, 205);
	assert_int_equal(wait_switch_in(&wait, 200, 0), 200);
	assert_int_equal(wait_switch_out(&wait, 199, DEPARTS_ASLEEP), 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(attaching_in_the_middle_invents_neither_a_wait_nor_a_run),
		cmocka_unit_test(a_wait_starts_at_the_wakeup_and_is_counted_once),
		cmocka_unit_test(a_preempted_task_waits_from_its_switch_whatever_wakes_it),
		cmocka_unit_test(a_wakeup_that_found_the_task_running_does_not_time_its_next_sleep),
		cmocka_unit_test(a_wakeup_written_while_an_older_one_is_judged_survives),
		cmocka_unit_test(a_wakeup_that_overtakes_the_switch_starts_the_wait_at_the_switch),
		cmocka_unit_test(a_lost_switch_out_makes_no_wait),
		cmocka_unit_test(clocks_that_disagree_make_no_negative_time),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
