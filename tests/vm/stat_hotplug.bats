# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# Counters while CPUs come and go.
# guests: 5.10 6.1 arm64

load ../cli/helpers
load ../cli/counters
load hotplug

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

now_ms() {
	NOW_MS=$((${EPOCHREALTIME/./} / 1000))
}

@test "20 trips offline lose at most 100 ms of cpu-clock each, and nothing goes backwards" {
	online_ms=0
	start_bpfsched stat stat -a -A -I 100 -j -o report.json -e '{cpu-clock,cs}'
	for _ in {1..20}; do
		bounce 2
		now_ms
		online_ms=$((online_ms - NOW_MS))
		sleep 0.2
		now_ms
		online_ms=$((online_ms + NOW_MS))
	done
	finish stat INT
	counted_ms=$(sum_of cpu-clock 2)
	echo "counted $counted_ms ms, of at least $online_ms ms online"
	((counted_ms >= online_ms - 20 * 100 && counted_ms < $(sum_of cpu-clock 0)))
	has_opened stat 2 20
	# A total that fell would show as a negative or an enormous difference.
	assert_json "$COUNT >= 0 and $COUNT < 1e6 and .\"pcnt-running\" > 99" report.json
}

@test "a CPU may start offline, and a group's members keep their counts when it leaves" {
	set_online 3 0
	start_bpfsched stat stat -a -A -j -o report.json -e '{cs,cpu-clock,faults}'
	set_online 3 1
	wait_for has_opened stat 3 1
	taskset -c 3 "$WORKLOADS/load" tick -p 2 -d 0.2 -r >account.json
	set_online 3 0
	finish stat INT
	(($(sum_of cs 3) >= $(jq .voluntary account.json)))
	(($(sum_of cpu-clock 3) >= 200 && $(sum_of faults 3) > 0))
}

@test "a cgroup's counters follow hotplug, and count that cgroup alone" {
	make_cgroup counted
	start_workload --cgroup counted inside load tick -c 1 -p 2 -d 0.2 -r
	start_bpfsched stat stat -G "$(cgroup_path counted)" -A -j -o report.json -e cs
	bounce 1
	wait_for has_opened stat 1 1
	taskset -pc 1 "$(pid_of inside)"
	release inside
	taskset -c 1 "$WORKLOADS/load" tick -p 1 -d 0.3
	finish inside
	finish stat INT
	extra=$(($(sum_of cs 1) - $(jq '.voluntary + .involuntary' inside.out)))
	((extra > -5 && extra < 30)) || fail "the count is off by $extra"
}
