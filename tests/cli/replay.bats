# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# `latency -i` and `why -i` on scheduler events: hand-made traces, and perf's own recordings.

bats_require_minimum_version 1.5.0
load helpers
load recordings

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

@test "every figure of a row is exact, whatever the kernel's layout and state numbers" {
	for layout in --new --old; do
		contention $layout
		report latency -i trace
		assert_json '.start_ns == 100e9 and .end_ns == 100005e6 and .health.gaps == 0'
		assert_row 11 '.comm == "worker" and .pid == 10 and .count == 2 and .delay_ns == 2300e3
			and .max_ns == 2000e3 and .max_start_ns == 100001e6 and .max_end_ns == 100003e6
			and .runtime_ns == 1100e3 and .preemptions == 1 and .waiting_ns == 1000e3'
		assert_row 20 '.count == 2 and .delay_ns == 1100e3 and .runtime_ns == 3900e3'
		assert_json 'all(.rows[]; .tid != 0)'
	done
}

@test "rows group by process, name and CPU, and -p, -t and -C narrow them" {
	contention
	report latency -i trace --by process -p 10
	assert_json '[.rows[] | [.comm, .pid, .count]] == [["service", 10, 2]]'
	report latency -i trace --by comm -t 20
	assert_json '[.rows[] | [.comm, .count]] == [["hog", 2]]'
	report latency -i trace --by cpu
	assert_json '[.rows[] | select(.count > 0) | [.cpu, .count, .delay_ns]] == [[0, 4, 3400e3]]'
	report latency -i trace -C 1
	assert_json '.total.count == 0'
}

@test "a pipe reads as its file does" {
	contention
	"$BPFSCHED" convert -i trace -o file
	"$BPFSCHED" latency -j -i file >from-file
	"$BPFSCHED" latency -j -i - < <(cat trace) | cmp - from-file
}

@test "--time keeps the waits that end within it, and says when it misses the recording" {
	contention
	report latency -i trace --time 100.002,100.0032
	assert_json '.start_ns == 100002e6 and .end_ns == 1000032e5'
	assert_row 11 '.count == 1 and .delay_ns == 2000e3 and .runtime_ns == 200e3'
	run -1 "$BPFSCHED" latency -i trace --time 200,
	[[ $output = *"starts after the recording ends, at 100.005000" ]]
	run -1 "$BPFSCHED" latency -i trace --time 1,2
	[[ $output = *"ends before the recording starts, at 100.000000" ]]
}

@test "intervals add up to the whole, and a long silence is one report" {
	contention
	report latency -i trace -I 1ms -t 11
	[ "$(jq -cs 'map(.total.count)' <<<"$output")" = '[1,0,1,0,0]' ]
	[ "$(jq -s 'map(.total.runtime_ns) | add' <<<"$output")" = 1100000 ]
	trace <<<$'0 0 switch 0 R 1\n9000000000 0 switch 1 S 0'
	report latency -i trace -I 1ms
	[ "${#lines[@]}" = 3 ]
}

@test "why splits a wait among the holders of each CPU where the task was queued" {
	trace <<-END
		task 2 2 kthreadd 0
		task 5 5 kworker 2
		task 10 10 service
		task 11 10 sibling
		task 20 20 hog
		0    0 switch 0 R 20
		0    1 switch 0 R 11
		0    2 switch 0 R 30
		100  2 waking 10 2
		110  2 migrate 10 2 0   # the wakeup's own choice
		500  0 switch 20 R+ 5
		700  1 migrate 10 0 1   # the load balancer's
		1000 1 switch 11 S 0
		1040 1 switch 0 R 10
	END
	report why -i trace
	assert_row 10 '.migrations == 2 and .verdict == "peer" and .causes == {wake: 50e3, quota: 0,
		self: 300e3, peer: 390e3, neighbor: 0, kernel: 200e3, unknown: 0}
		and [.culprits[] | [.comm, .delay_ns]] == [["hog", 390e3], ["service", 300e3], ["kworker", 200e3]]'
	report why -i trace --slower-than 900us
	[ "$(jq -c 'select(.report == "wait") | [.tid, .delay_ns]' <<<"$output")" = '[10,940000]' ]
}

@test "what a recording cannot tell is said" {
	contention
	run -1 "$BPFSCHED" latency -i trace --by cgroup
	[[ $output = *"do not say which cgroup"* ]]
	run "$BPFSCHED" latency -i trace -G /shop
	[[ $status != 0 && $output = *-G* ]]
	run -0 "$BPFSCHED" why -i trace
	[[ $output = *cgroup* ]]
	trace <<<$'0 0 switch 1 R 2\n10 0 switch 2 R 1'
	run -0 "$BPFSCHED" latency -i trace
	[[ $output = *"has no wakeups"* ]]
}

@test "without switches there is no table, only how to record some" {
	trace <<<'0 0 waking 1 0'
	run -1 --separate-stderr "$BPFSCHED" latency -i - <trace
	[[ -z $output && $stderr = *"no sched:sched_switch samples"*"bpfsched record"* ]]
}

@test "waking is used where there is one, and wakeup otherwise" {
	trace <<<$'100 0 waking 7 0\n150 0 wakeup 7 0\n400 0 switch 0 R 7'
	report latency -i trace
	assert_row 7 '.delay_ns == 300e3'
	trace <<<$'150 0 wakeup 7 0\n400 0 switch 0 R 7'
	report latency -i trace
	assert_row 7 '.delay_ns == 250e3'
	[[ $stderr = *"start at sched_wakeup"* ]]
}

@test "a waking that finds its task running makes no wait of the next sleep" {
	trace <<-END
		0       0 switch 0 R 7
		10      1 waking 7 0
		20      0 switch 7 S 0
		1000000 1 waking 7 0
		1000030 0 switch 0 R 7
	END
	report latency -i trace
	assert_row 7 '.count == 1 and .delay_ns == 30e3'
}

@test "a switch that is missing is one gap and no long wait" {
	trace <<-END
		0       0 switch 7 R+ 8
		#       0 switch 8 S 7
		1000000 0 switch 7 S 0
		2000000 0 waking 8 0
		2000010 0 switch 0 R 8
		3000000 0 waking 7 0
		3000020 0 switch 8 S 7
	END
	report latency -i trace
	assert_json '.health.gaps == 1 and .total.max_ns == 20e3'
}

@test "no wait is timed across a LOST record, whose count is shown" {
	trace <<-END
		0       0 switch 7 R+ 8
		10      0 waking 9 0
		900000  0 lost 42
		1000000 0 switch 0 R 7
		1000010 0 switch 7 R+ 9
		1000030 0 switch 9 S 7
	END
	report latency -i trace
	assert_json '.health.dropped == 42 and .health.gaps == 0 and .total.count == 1 and .total.max_ns == 20e3'
}

@test "a reused id inherits nothing, with or without a FORK" {
	for fork in '' '40 0 fork 7 7 1'; do
		trace <<-END
			0  0 new 7 0
			10 0 switch 0 R 7
			20 0 switch 7 X 0
			$fork
			50 0 new 7 0
			80 0 switch 0 R 7
		END
		report latency -i trace --by process
		assert_json '[.rows[].delay_ns] == [30e3, 10e3]'
	done
}

@test "tasks that exited long ago keep their rows" {
	awk 'BEGIN { for (i = 1; i <= 3000; i++)
		printf "%d 0 new %d 0\n%d 0 switch 0 R %d\n%d 0 switch %d X 0\n", 9 * i, i, 9 * i + 2, i, 9 * i + 3, i }' | trace
	report latency -i trace -F tid,comm,delay
	assert_json '(.rows | length) == 3000 and all(.rows[]; .delay_ns == 2000 and .comm == "t\(.tid)")'
}

@test "damage ends the replay with its offset, after the report of what came before" {
	trace <<<$'0 0 waking 7 0\n10 0 switch 0 R 7\n20 99999 switch 7 S 0'
	run -1 --separate-stderr "$BPFSCHED" latency -j -i trace
	assert_json '.total.delay_ns == 10e3'
	[[ $stderr = *"offset "*"CPU 99999"* ]]
}

## perf's faults

@test "perf counts a wait of zero for a task that it first sees arriving" {
	need_perf new
	trace <<<$'task 7 7 a\n0 0 switch 0 R 7\n10 0 switch 7 S 0\n20 0 waking 7 0\n60 0 switch 0 R 7'
	[ "$(our_waits trace)" = '7 1 40000 40000' ]
	[ "$(perf_waits new trace)" = '7 2 20000 40000' ]
}

@test "perf loses the wait of a task that is woken just before it leaves its CPU" {
	need_perf new
	trace <<-END
		task 7 7 a
		0   0 waking 7 0
		10  0 switch 0 R 7
		20  1 waking 7 0
		21  0 switch 7 S 0
		521 0 switch 0 R 7
	END
	[ "$(our_waits trace)" = '7 2 255000 500000' ]
	[ "$(perf_waits new trace)" = '7 1 10000 10000' ]
}

@test "perf takes a run and a sleep whose switches are missing for one long wait" {
	need_perf new
	trace <<<$'task 7 7 a\n0 0 waking 7 1\n900 0 waking 7 0\n940 0 switch 0 R 7'
	[ "$(our_waits trace)" = '7 1 40000 40000' ]
	[ "$(perf_waits new trace)" = '7 1 940000 940000' ]
}

## Real recordings

@test "perf's own file and pipe give perf's figures" {
	need_root
	need_perf 6.12 new
	local load=("$WORKLOADS/load" service -t 4 -c 0 -w 1 -p 3 -d 0.3)

	perf_run 6.12 sched record -q -m 8M --no-buildid -o file -- "${load[@]}" >/dev/null
	assert_matches_perf file
	perf_run new sched record -q -m 8M -o - -- sh -c '"$@" >/dev/null' - "${load[@]}" >pipe
	assert_matches_perf pipe
}

@test "a public recording of another tool replays, and one without switches is refused" {
	need_corpus
	report latency -i "$PERF_CORPUS/mstp.perf.data"
	assert_json '(.rows | length) > 50 and .total.runtime_ns > 60e6 and .health.gaps == 0'
	report latency -i "$PERF_CORPUS/simpleperf.perf_with_tracepoint_event.data"
	[[ $stderr = *"many switches are missing"* ]]
	run -1 "$BPFSCHED" latency -i "$PERF_CORPUS/lpd.sleep.data"
	[[ $output = *"no sched:sched_switch samples"* ]]
}
