# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# The progress line, in a real terminal.

bats_require_minimum_version 1.5.0
load helpers
load terminal

setup() {
	need_bpf
	need_command tmux
	data=$BATS_TEST_TMPDIR/perf.data
}

teardown() {
	close_terminal
	clean_up
}

# expect_progress PATTERN: it shows, and is gone once Ctrl-C has ended the program.
expect_progress() {
	expect_screen "$1"
	press C-c
	expect_screen 'status 0'
	run -1 grep -E "$1" < <(screen_text -S -)
	close_terminal
}

@test "a live run shows its progress, and erases it" {
	open_terminal 100 50 "$BPFSCHED" latency -d 600
	expect_progress 'Measuring \[.*\] [0-9]+ s of 10:00'
	open_terminal 100 50 "$BPFSCHED" why
	expect_progress 'Measuring: [0-9]+ s'
	open_terminal 100 50 "$BPFSCHED" record -p $$ -o "$data"
	expect_progress 'Recording.* [0-9]+ s'
}

@test "reading shows its progress, and erases it" {
	start_workload ticker load tick -t 4 -d 120
	release ticker
	# A live stream is a large file that takes no room.
	for command in latency 'dump --stats' "convert -o $data"; do
		open_terminal 100 50 bash -c 'trap : INT; "$0" record -p "$1" -o - | "$0" '"$command -i -" \
			"$BPFSCHED" "$(pid_of ticker)"
		expect_progress 'Reading: [0-9.]+ [KM]iB in'
	done
}

@test "a run that is not on a terminal shows none" {
	run -0 --separate-stderr "$BPFSCHED" latency -p $$ -d 0.6
	[[ $stderr != *Measuring* ]]
}
