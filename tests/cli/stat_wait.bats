# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# The run-queue wait among stat's default events, judged by /proc/PID/schedstat.

bats_require_minimum_version 1.5.0
load helpers
load counters

setup() {
	need_bpf
	cd "$BATS_TEST_TMPDIR" || return
}

# waited_ms FILE [CONDITION]: summed over the lines of `stat -j` that meet it.
waited_ms() {
	jq -s "map(select(.event == \"runqueue-wait\" and (${2-true})) | $COUNT) | add | floor" "$1"
}

# delayed_ms FILE: the same by the kernel's account.
delayed_ms() {
	jq -s 'map(.run_delay_ns) | add / 1e6 | floor' "$1"
}

start_rival() {
	start_workload rival load hog -c 0 -d 60
	release rival
}

@test "a command's wait is that of its descendants, and of nobody else" {
	start_rival
	crowd=(sh -c '"$0" hog -c 0 -t 2 -d 1 -r & "$0" hog -c 0 -d 1 -r; wait' "$WORKLOADS/load")
	"$BPFSCHED" stat -j -o whole.json "${crowd[@]}" >kernel.json
	assert_near "$(waited_ms whole.json)" "$(delayed_ms kernel.json)" 15
	unshare -pf --mount-proc "$BPFSCHED" stat -j -I 50 -o parts.json "${crowd[@]}" >kernel.json
	assert_near "$(waited_ms parts.json)" "$(delayed_ms kernel.json)" 15
}

@test "sleep is no wait" {
	"$BPFSCHED" stat -j -o report.json sleep 1
	(($(waited_ms report.json) < 500))
}

@test "a process, its threads and a CPU each get their own wait" {
	need_cpus 2
	start_rival
	start_workload crowd load hog -c 0 -t 2 -d 1.5 -r
	pid=$PID
	start_bpfsched process stat -j -o process.json -I 100 -p "$pid"
	start_bpfsched threads stat -j -o threads.json --per-thread -p "$pid"
	start_bpfsched cpus stat -j -o cpus.json -A -C 0,1 -p "$pid"
	release crowd
	for name in process threads cpus; do
		finish $name
	done
	assert_near "$(waited_ms process.json)" "$(delayed_ms crowd.out)" 15
	assert_near "$(waited_ms cpus.json '.cpu == "0"')" "$(delayed_ms crowd.out)" 15
	[ "$(waited_ms cpus.json '.cpu == "1"')" = 0 ]
	assert_near "$(waited_ms threads.json ".thread == \"load-$pid\"")" \
		"$(delayed_ms <(grep "\"tid\":$pid," crowd.out))" 15
}

@test "the wait is left out on request, with -e, and where it would cover other tasks" {
	for options in --no-wait '-e task-clock' -i; do
		# shellcheck disable=SC2086 # several words
		run -0 "$BPFSCHED" stat $options true
		[[ $output = *task-clock* && $output != *runqueue-wait* ]]
	done
}
