# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# What the tests of `bpfsched c2c` share. Each works in its own folder, on ./perf.data.
# shellcheck disable=SC2154 # `run` sets output, status and stderr

bats_require_minimum_version 1.5.0

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	# Not the user's perf configuration and build-id cache.
	export HOME=$BATS_TEST_TMPDIR
	unset PERF_BUILDID_DIR
}

# make_sample SEED|- [OPTION...]
make_sample() {
	"$ROOT/tools/make-c2c-sample" . "$@"
}

# c2c ARGUMENT...: must succeed. Sets $output and $stderr.
c2c() {
	run -0 --separate-stderr "$BPFSCHED" c2c "$@"
}

# assert_rows FIELDS [ARGUMENT...]: the FIELDS of all line rows are the CSV on stdin.
assert_rows() {
	local expected

	expected=$(cat)
	c2c --csv -F "level,$1" "${@:2}"
	diff -u <(echo "$expected") <(sed -n 's/^3,//p' <<<"$output")
}

assert_warned() {
	[[ $stderr = *"$1"* ]] || fail "stderr lacks '$1': $stderr"
}

assert_quiet() {
	[ -z "$stderr" ] || fail "unexpected on stderr: $stderr"
}

## perf's function view, which exists only in its TUI

terminal() {
	tmux -S "$BATS_TEST_TMPDIR/tmux" -f /dev/null "$@"
}

# The last column is the scroll bar.
screen() {
	terminal capture-pane -p | cut -c 1-110 | sed 's/ *$//'
}

screen_shows() {
	screen | grep -q -- "$1"
}

teardown() {
	[ ! -S "$BATS_TEST_TMPDIR/tmux" ] || terminal kill-server 2>/dev/null || :
	clean_up
}

# perf_function_view ROW_COUNT OPTION...: the screen, with at least that many rows unfolded.
perf_function_view() {
	local keys=(Down Up) row # perf ignores the first move

	terminal new-session -d -x 120 -y $(($1 + 40)) \
		env LC_ALL=C TERM=screen "$ROOT/tools/perf-run" new c2c report "${@:2}"
	wait_for screen_shows 'Shared Data Cache Line Table' || return
	terminal send-keys Tab
	wait_for screen_shows 'Shared Data Functions Table' || return
	for ((row = 0; row < $1 + 5; row++)); do
		keys+=(e Down)
	done
	# Help opens once all the keys before it have been taken.
	terminal send-keys "${keys[@]}" '?'
	wait_for screen_shows 'Press any key' || return
	terminal send-keys Space
	wait_for eval '! screen_shows "Press any key"' || return
	screen
	terminal kill-server
	wait_for eval '! terminal has-session 2>/dev/null'
}

# Turns that screen into lines of "READER WRITER LINE STORES PERCENT", with "-" for none.
parse_function_view() {
	awk 'NR <= 3 || !NF || /- help/ { next }
		/%/ { reader = $NF; print reader, "-", "-", $3, $2; next }
		/\[.\]/ { writer = $NF; print reader, writer, "-", $1, "-"; next }
		{ print reader, writer, $2, $1, "-" }'
}

our_function_view() {
	"$BPFSCHED" c2c --csv -F reader,writer,address,total_stores,cycles_percent "$@" |
		awk -F , 'NR > 1 { print $1, $2 ? $2 : "-", $3 ? $3 : "-", $4, $5 ? $5 "%" : "-" }'
}

# assert_same_as_perf [OPTION...]: every row has perf's figures and, but for ties, perf's place.
assert_same_as_perf() {
	our_function_view "$@" >ours
	grep -q ' 0x' ours || fail "there is no line to compare" || return
	perf_function_view "$(wc -l <ours)" "$@" >shown || return
	parse_function_view <shown >theirs
	diff -u <(cut -d ' ' -f 1-4 theirs | sort) <(cut -d ' ' -f 1-4 ours | sort) || return
	diff -u <(order_of theirs) <(order_of ours) || return
	# perf rebuilds each sum of cycles from a mean, which can move the last digit.
	paste -d ' ' <(grep % theirs) <(grep % ours) |
		awk '$1 != $6 || ($5 - $10) ^ 2 > 0.011 ^ 2 { print; differs = 1 } END { exit differs }'
}

# The stores of each row's children, in the order shown.
order_of() {
	awk '{ print ($2 == "-" ? "-" : $3 == "-" ? $1 : $1 "/" $2), $4 }' "$1" | sort -s -k 1,1
}
