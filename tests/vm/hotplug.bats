# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# latency, why and record while CPUs come and go.
# guests: 6.12 6.12-rt

load ../cli/helpers
load hotplug

# Loading BPF takes a busy emulator a long time.
export WAIT_SECONDS=120

# measure_through_hotplug NAME...: they watch CPU 3 arrive for the first time and CPU 2 bounce under
# load. Then two threads contend on each.
measure_through_hotplug() {
	local name cpu

	start_background evicted "$WORKLOADS/load" hog -c 2 -t 2 -d 60
	bounce 2
	finish evicted KILL || :
	set_online 3 1
	for name; do
		wait_for has_opened "$name" 2 1
		wait_for has_opened "$name" 3 1
	done
	for cpu in 2 3; do
		start_workload "late$cpu" load hog -n "late$cpu" -c $cpu -t 2 -d 0.6 -r
	done
	release late2 late3
	finish late2
	finish late3
}

# assert_late_waits FILE: it has the waits that the kernel saw on both CPUs.
assert_late_waits() {
	local name

	for name in late2 late3; do
		assert_near "$(jq ".rows[] | select(.comm == \"$name\") | .delay_ns" "$1")" \
			"$(jq -s 'map(.run_delay_ns) | add' $name.out)" 25
	done
	assert_json '.total.max_ns <= .end_ns - .start_ns' "$1"
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	set_online 3 0
}

@test "latency, why and record measure on a CPU that came back, and on one that is new" {
	start_bpfsched latency latency -j
	start_bpfsched why why -j
	start_bpfsched record record -e cycles -F 200 --sched -a -o both.data
	measure_through_hotplug record
	for name in latency why record; do
		finish $name INT
	done
	"$BPFSCHED" latency -j -i both.data >replay.out
	for name in latency why replay; do
		assert_late_waits $name.out
	done
	assert_json 'all(.rows[] | select(.comm | test("^late[23]")); .verdict == "self")' why.out
	perf script -i both.data -F comm,cpu,event >script.txt
	grep -qE 'late2 +\[002\] +cpu-clock' script.txt
	grep -qE 'late3 +\[003\] +cpu-clock' script.txt
}
