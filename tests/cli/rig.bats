# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# The other tests trust the runner, the helpers and the workloads; these check them.

load helpers

@test "the runner counts passes, failures and skips, and fails with a test" {
	printf '%s\n' '@test "a" { true; }' '@test "b" { false; }' '@test "c" { skip why; }' \
		>"$BATS_TEST_TMPDIR/sample.bats"
	run env -i PATH="${PATH#"$BATS_LIBEXEC:"}" "$ROOT/tests/run" "$BATS_TEST_TMPDIR/sample.bats"
	[ "$status" = 1 ]
	[ "${lines[-1]}" = "1 passed, 1 failed, 1 skipped" ]
}

@test "the runner counts each of the files that run side by side" {
	cd "$BATS_TEST_TMPDIR"
	for command in true false skip echo; do
		printf '%s\n' '# concurrent: yes' "@test a { $command; }" >$command.bats
	done
	run env -i PATH="${PATH#"$BATS_LIBEXEC:"}" "$ROOT/tests/run" ./*.bats
	[ "$status" = 1 ]
	[ "${lines[-1]}" = "2 passed, 1 failed, 1 skipped" ]
}

@test "the runner fails a unit test that dies without a word" {
	mkdir -p "$BATS_TEST_TMPDIR/tests/unit"
	ln -s /bin/false "$BATS_TEST_TMPDIR/tests/unit/mute_test"
	touch "$BATS_TEST_TMPDIR/mute_test.c"
	run env BUILD="$BATS_TEST_TMPDIR" "$ROOT/tests/run" "$BATS_TEST_TMPDIR/mute_test.c"
	[ "$status" = 1 ]
	[ "${lines[-1]}" = "0 passed, 1 failed, 0 skipped" ]
}

@test "in CI a missing requirement is a failure" {
	CI=true run need_command no-such-command
	[ "$status" = 1 ]
	[[ $output = *"needs no-such-command" ]]
}

@test "a workload has its name and threads before it is released, and reports each" {
	start_workload ticker load tick -t 3 -d 0.1 -r -n $'odd\xff name'
	[ "$(<"/proc/$PID/comm")" = $'odd\xff name' ]
	threads=("/proc/$PID/task"/*)
	[ ${#threads[@]} = 3 ]
	release ticker
	finish ticker
	[ "$(wc -l <"$BATS_TEST_TMPDIR/ticker.out")" = 3 ]
	assert_json ".pid == $PID and .voluntary > 0" "$BATS_TEST_TMPDIR/ticker.out"
}

@test "a background process takes SIGINT, and clean_up ends the children of another" {
	start_workload sleeper load idle
	finish sleeper INT || status=$?
	[ "$status" = 130 ]

	start_background parent sh -c 'sleep 60 & echo $!; wait'
	wait_for_output parent '[0-9]'
	clean_up
	wait_for has_exited "$(<"$BATS_TEST_TMPDIR/parent.out")"
}

@test "a parent's quota throttles a hog, and clean_up removes the cgroups" {
	need_cgroups
	make_cgroup shop quota=2 period=50
	make_cgroup shop/api weight=200
	in_cgroup shop/api "$WORKLOADS/load" hog -d 0.4
	[ "$(cgroup_throttled_ns shop)" -gt 0 ]
	clean_up
	[ ! -e "$(cgroup_dir '')" ]
}

@test "the fork storm, the futex race and the exec from a thread do their jobs" {
	run "$WORKLOADS/fork_storm" -N 50
	assert_json '.forks == 50'
	run "$WORKLOADS/futex_race" -d 0.05 -p 0.05 -r
	assert_json '.voluntary > 0'
	run "$WORKLOADS/thread_exec" -d 0.01 -r sh -c 'echo "{\"after\":$$}"'
	jq -es '.[0].tid != .[0].pid and .[1].after == .[0].pid' <<<"$output"
}
