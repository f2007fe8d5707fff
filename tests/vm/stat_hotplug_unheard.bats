# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# Counters where the news of hotplug is missing or stale.
# guests: 6.12

load ../cli/helpers
load ../cli/counters
load hotplug

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

@test "a CPU that came and went unheard, in a user namespace, is counted again" {
	echo 0 >/proc/sys/kernel/perf_event_paranoid
	start_background stat unshare -Urn "$BPFSCHED" stat -v -C 1 -A -j -o report.json -e cs
	wait_for_output stat attached
	taskset -c 1 "$WORKLOADS/load" tick -p 2 -d 0.2 -r >account.json
	kill -STOP "$PID"
	bounce 1
	kill -CONT "$PID"
	wait_for has_opened stat 1 1
	taskset -c 1 "$WORKLOADS/load" tick -p 2 -d 0.2 -r >>account.json
	finish stat INT
	# An idle CPU switches twice for each sleep, so either run alone would fall short.
	(($(sum_of cs 1) >= $(jq -s 'map(.voluntary) | add * 1.4 | floor' account.json)))
}

@test "a CPU that has left again by the time its events open gets a warning" {
	set_online 3 0
	# The list of online CPUs is made to lag, as it does for a moment in that race.
	echo 0-2 >online
	start_background stat unshare -m sh -c 'mount --bind online /sys/devices/system/cpu/online &&
		exec "$0" stat -v -a -A -j -o report.json -e "{cs,cpu-clock}"' "$BPFSCHED"
	wait_for_output stat attached
	echo 0-3 1<>online
	wait_for_output stat 'warning: CPU 3 was offline'
	set_online 3 1
	wait_for has_opened stat 3 1
	finish stat INT
	assert_json '."counter-value" != "<not counted>"' report.json
	[ "$(wc -l <report.json)" = 8 ]
}
