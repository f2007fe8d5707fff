# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# guests: 6.1

load ../cli/helpers

@test "the harness fails a false line, a wrong status and a kernel warning" {
	printf '@test "%s" {\n%s\n}\n' passes 'run -1 false' skips 'skip why' 'false line' 'false; true' \
		'wrong status' 'run -0 false' warning 'echo "<4>staged warning" >/dev/kmsg' \
		>"$BATS_TEST_TMPDIR/sample.bats"
	# A /run/tests of its own keeps it out of ours.
	run unshare --mount sh -c 'exec <"$1" && mount -t tmpfs tmpfs /run/tests &&
		cat >/run/tests/sample.bats && "$0" inner . /run/tests/sample.bats' \
		"$ROOT/tests/vm/harness" "$BATS_TEST_TMPDIR/sample.bats"
	run "$ROOT/tests/count-results" <<<"$output"
	[ "${lines[-1]}" = "1 passed, 3 failed, 1 skipped" ]
}

@test "a parent's quota throttles a hog on cgroup v2" {
	make_cgroup shop quota=5
	make_cgroup shop/api weight=200
	start_workload --cgroup shop/api hog load hog -d 0.5 -r
	release hog
	finish hog
	assert_json '.run_delay_ns > 0' "$BATS_TEST_TMPDIR/hog.out"
	[ "$(cgroup_throttled_ns shop)" -gt 0 ]
}
