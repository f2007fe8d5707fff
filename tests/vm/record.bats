# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# guests: all possible-cpus

load ../cli/helpers
load ../cli/recordings

setup() {
	need_bpf
	cd "$BATS_TEST_TMPDIR" || return
}

@test "a run under load is recorded whole, and replays to the kernel's own counts" {
	"$BPFSCHED" record -a --wakeups -z --buffer 4M -- "$WORKLOADS/load" service -r -t 3 -c 1 -w 1 -p 5 -d 0.5 >accounts
	"$BPFSCHED" why -j --by thread -i perf.data >report
	# A thread can be preempted a few more times after it has read its account.
	jq -es --slurpfile report report '$report[0] as $report | length == 3
		and $report.health.dropped == 0 and $report.health.gaps == 0
		and all(.[]; . as $account | $report.rows[] | select(.tid == $account.tid)
			| .count - $account.timeslices | . >= -1 and . < 25)' accounts
}

@test "the flight recorder saves a command's waits" {
	"$BPFSCHED" record --trigger 1ns --window 100ms --max-files 1 --buffer 1M -o stall -- "$WORKLOADS/load" tick -d 0.1
	report latency -i stall.*
	assert_json '(.rows | length) == 1'
}
