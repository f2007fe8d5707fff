# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# What an ordinary user gets at each level of kernel.perf_event_paranoid.
# guests: 6.12-rt

load ../cli/helpers
load ../cli/counters

# as_nobody LEVEL [SETPRIV_OPTION...] -- ARGUMENT...
as_nobody() {
	local options=()

	echo "$1" >/proc/sys/kernel/perf_event_paranoid
	while shift && [ "$1" != -- ]; do
		options+=("$1")
	done
	# By descriptor, since the build may lie in a folder that others cannot enter.
	setpriv --reuid 65534 --regid 65534 --clear-groups "${options[@]}" \
		/proc/self/fd/9 stat "${@:2}" 9<"$BPFSCHED"
}

PERFMON=(--inh-caps +perfmon --ambient-caps +perfmon)

@test "Debian's level 3 is named as the cause, since it refuses even CAP_PERFMON" {
	run -1 as_nobody 3 "${PERFMON[@]}" -- -e cycles true
	[[ $output = *"perf_event_paranoid is above 2"*"refuse even CAP_PERFMON"* ]]
	run -0 --separate-stderr as_nobody 2 "${PERFMON[@]}" -- -j -o - -a -e cycles true
	assert_json '.event == "cpu-clock"'
}

@test "at level 2 the kernel is left out, and the names say so" {
	run -0 --separate-stderr as_nobody 2 -- -x, -o - -e cycles,faults true
	[[ ${lines[0]} = [0-9]*,msec,task-clock:u,* && ${lines[1]} = [1-9]*,,faults:u,* ]]
	[[ $stderr = *"using task-clock:u instead"*"leave out the kernel"* ]]
	run -1 as_nobody 2 -- --no-fallback -e faults true
	[[ $output = *":u measures user space alone"* ]]
	run -1 as_nobody 2 -- -a true
	[[ $output = *"measuring CPUs or cgroups needs CAP_PERFMON"* ]]
	run -1 as_nobody 2 -- -p 1 true
	[[ $output = *"another user's task"* ]]
}

@test "without BPF the default events are counted, less the wait" {
	run -0 as_nobody 1 -- true
	[[ $output = *"msec task-clock "* && $output != *"msec runqueue-wait"* ]]
}
