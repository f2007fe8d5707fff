# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause

bats_require_minimum_version 1.5.0

load helpers
load stage
load stress

setup() {
	set_stage
	# Some of these loads take all that they get.
	set_cgroup '' weight=100
}

@test "forks, execs, moves and real-time tasks leave several instances sound" {
	start_bpfsched cpus why -j --by cpu -I 100
	start_bpfsched recorder record -o "$BATS_TEST_TMPDIR/perf.data"
	check_turmoil 2
	finish cpus INT
	finish recorder INT
	assert_sound "$BATS_TEST_TMPDIR/cpus.out"
	"$BPFSCHED" why -j -i "$BATS_TEST_TMPDIR/perf.data" >"$REPORT"
	assert_sound "$REPORT"
}

@test "a task that keeps changing cgroup and CPU has all its waits" {
	check_moves 2
}

@test "what finds no room while the collector is stopped is counted" {
	check_stopped_collector 3000
}

@test "slow waits that overflow their ring are counted" {
	start_background rally bash -c 'until [ -e "$1" ]; do sleep 0.05; done; exec "$0" -b 200' \
		"$WORKLOADS/switch_cost" "$BATS_TEST_TMPDIR/go"
	start_bpfsched report latency -j -p "$PID" --slower-than 1ns
	kill -STOP "$PID"
	touch "$BATS_TEST_TMPDIR/go"
	finish rally
	kill -CONT "$(pid_of report)"
	finish report
	jq -es '(map(select(.report == "wait")) | length) as $lines | last |
		.health.dropped_events > 0 and $lines + .health.dropped_events == .total.count' "$REPORT"
}

@test "a flood of events does not keep a run from ending" {
	start_background rally "$WORKLOADS/switch_cost" -b 10000000
	start_background waits "$BPFSCHED" latency -j --slower-than 1ns -d 0.3
	start_background events "$BPFSCHED" record -z19 --buffer 1M -o - -d 0.3
	finish waits
	finish events
	run ! has_exited "$(pid_of rally)"
}

@test "a thread loses no waits when its buckets fill up" {
	need_perf 6.1
	run -0 perf_run 6.1 stat -x, -e context-switches -o "$BATS_TEST_TMPDIR/counted" -- \
		bash -c '"$0" latency -j --by thread -- "$1" -b 10000 >"$2"' \
		"$BPFSCHED" "$WORKLOADS/switch_cost" "$REPORT"
	switches=$(grep -o '^[0-9]\+' "$BATS_TEST_TMPDIR/counted")
	assert_report "(.rows | length) == 2 and .health.dropped == 0 and
		(.total.count | near($switches; 0.5))"
}

@test "a time namespace does not shift the waits that are open" {
	cast_neighbor_incident
	release ffmpeg api
	run -0 unshare --time --monotonic 100000 --fork "$BPFSCHED" latency -j -d 0.3 -p "$(pid_of ffmpeg)"
	assert_json '(.end_ns - .start_ns) as $run_ns | $run_ns < 30e9 and
		.total.waiting_ns + .total.runtime_ns + .total.delay_ns <= 2.02 * $run_ns'
}

@test "-G finds a path as reports print it, where no cgroup filesystem shows it" {
	make_cgroup shop/api
	make_cgroup shop/apis
	cast shop/api api tick
	cast shop/apis other tick
	release api other
	hidden() {
		unshare --mount --cgroup sh -c 'umount -R -l /sys/fs/cgroup && exec "$@"' sh "$@"
	}
	run -0 hidden "$BPFSCHED" latency -j -d 0.3 -G "$(cgroup_path shop/api)"
	assert_json "[.rows[] | [.comm, .cgroup]] == [[\"api\", \"$(cgroup_path shop/api)\"]]"
	run -1 hidden "$BPFSCHED" latency -d 0.3 -G "$(cgroup_path shop/ap)"
}
