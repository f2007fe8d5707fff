# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# guests: 5.10 (arm64)

load ../cli/helpers

PARANOID=/proc/sys/kernel/perf_event_paranoid

setup() {
	paranoid_before=$(<$PARANOID)
}

teardown() {
	echo "$paranoid_before" >$PARANOID
}

# Without CAP_BPF, which spares the emulator four loads of the hooks.
check_with_perfmon() {
	run -1 --separate-stderr setpriv --bounding-set -all,+perfmon "$BPFSCHED" check -j
}

@test "check finds cgroup v2 and the PMU, and names a perf_event_paranoid of 3" {
	echo 3 >$PARANOID
	check_with_perfmon
	assert_json '.checks | INDEX(.name) | (.cgroups.detail | startswith("v2 ")) and .btf.status == "ok" and
		(.perf_event_paranoid.fix | contains("set it to 2"))'

	echo 2 >$PARANOID
	pmu=limited
	[ "$GUEST" != arm64 ] || pmu=ok
	check_with_perfmon
	assert_json '.checks | INDEX(.name) | .perf_event_paranoid.status == "ok" and .pmu.status == "'$pmu'"'
}

@test "a limit on locked memory is named before 5.11, and does not matter later" {
	ulimit -l 1024
	run setpriv --bounding-set -all,+bpf,+perfmon "$BPFSCHED" latency -d 0.01
	if [ "$GUEST" = 5.10 ]; then
		[[ $status = 1 && $output = *"ulimit -l"* ]]
	else
		[ "$status" = 0 ]
	fi
}
