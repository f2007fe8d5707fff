# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# One binary measures every kernel. A guest loses no switches, so counts are exact.
# guests: all possible-cpus

load ../cli/helpers
load ../cli/stage

setup() {
	set_stage
	make_cgroup app
}

# From 6.12 on, the service also sleeps while it is still queued, which is no wait.
@test "a contended service's waits are the ones that the kernel counts" {
	cast app hog hog
	cast app api service
	perform 1 api hog -- latency -j -p "$PID"
	assert_report '.health.dropped == 0 and .health.gaps == 0 and (.rows[0] | .comm == "api" and
		.count == kernel.count and .preemptions == kernel.preemptions and
		(.delay_ns | near(kernel.delay_ns; 5)))'
}

@test "under load on every CPU, with one offline, causes add up and nothing hangs" {
	local online=/sys/devices/system/cpu/cpu1/online

	[ "$(nproc)" -lt 4 ] || echo 0 >$online
	run "$BPFSCHED" why -j -a --by cpu -- "$WORKLOADS/load" tick -t 8 -d 0.5
	cpus=$(nproc)
	echo 1 >$online
	[ "$status" = 0 ]
	echo "$output" >"$REPORT"
	assert_report "(.rows | length) <= $cpus and .total.count > 100 and all(.rows[]; adds_up)"
}
