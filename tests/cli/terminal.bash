# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# A terminal of the test's own, in tmux. Load helpers.bash first.

terminal() {
	LC_ALL=C.UTF-8 tmux -S "$BATS_TEST_TMPDIR/tmux" -f /dev/null "$@" 3>&-
}

# open_terminal COLUMNS LINES COMMAND...
# When COMMAND has ended, the terminal stays and says "status N" and whether its modes are as before.
open_terminal() {
	# shellcheck disable=SC2016 # for the inner shell
	terminal set -g escape-time 0 ';' set -g default-terminal tmux-256color ';' \
		new-session -d -x "$1" -y "$2" bash -c '
		trap : INT QUIT
		ulimit -c 0
		modes=$(stty -g)
		bash -c "echo \$\$ >$0.pid; exec \"\$@\"" bash "$@"
		status=$?
		[ "$(stty -g)" = "$modes" ] && modes=restored || modes=changed
		echo "status $status, modes $modes"
		exec sleep infinity' "$BATS_TEST_TMPDIR/terminal" "${@:3}"
}

close_terminal() {
	terminal kill-server 2>/dev/null || :
	rm -f "$BATS_TEST_TMPDIR/tmux"
}

press() {
	terminal send-keys "$@"
}

# shellcheck disable=SC2120 # tests pass options
screen_text() {
	terminal capture-pane -p "$@"
}

# screen_has PATTERN...: each matches a line of the screen at one moment, which stays in $SCREEN.
screen_has() {
	local pattern

	SCREEN=$(screen_text)
	for pattern; do
		LC_ALL=C.UTF-8 grep -qE -- "$pattern" <<<"$SCREEN" || return
	done
}

expect_screen() {
	wait_for screen_has "$@" || fail "on this screen:"$'\n'"$SCREEN"
}
