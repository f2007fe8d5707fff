# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# guests: 6.1

load ../cli/helpers

teardown() {
	echo "$PID_MAX" >/proc/sys/kernel/pid_max
	clean_up
}

@test "a task that gets a used pid inherits nothing" {
	PID_MAX=$(</proc/sys/kernel/pid_max)
	# Once the ids wrap, those below 300 are not used again.
	echo 400 >/proc/sys/kernel/pid_max
	echo 399 >/proc/sys/kernel/ns_last_pid
	run --separate-stderr "$BPFSCHED" latency -j -- "$WORKLOADS/fork_storm" -N 300 -d 100
	[ "$status" = 0 ]
	assert_json '(.rows | length) == 301 and ([.rows[].pid] | unique | length) <= 100 and
		all(.rows[]; .count > 0) and .total.waiting_ns == 0 and .health.dropped == 0'
}
