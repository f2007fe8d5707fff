# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# What the tests of dump, convert and the corpus share. They work in the scratch folder.
# shellcheck disable=SC2034 # the variables are for the tests

bats_require_minimum_version 1.5.0

PERF_VERSIONS=(6.1 6.12 new)

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

# foreign [OPTION...]: ten samples of a task that waits three times. See its --help.
foreign() {
	"$ROOT/tests/cli/foreign-recording" "$@"
}

# perf_sched_pipe VERSION: prints the path of a pipe stream of `perf sched record`, made once.
perf_sched_pipe() {
	local path=$BATS_RUN_TMPDIR/sched-$1.pipe

	[ -e "$path" ] || {
		perf_run "$1" sched record -m 8M -o - -- sh -c 'sleep 0.01; sleep 0.01' >"$path.new" &&
			mv "$path.new" "$path"
	} || return
	echo "$path"
}

# record_count TYPE FILE
record_count() {
	"$BPFSCHED" dump --stats -j -i "$2" | jq ".records.$1 // 0"
}

# samples_of FILE: in the order stored, without what depends on where they are stored.
samples_of() {
	"$BPFSCHED" dump -j --type SAMPLE -i "$1" | jq -c 'del(.offset, .compressed)'
}

# overwrite FILE OFFSET BYTES: BYTES as printf takes them.
overwrite() {
	printf '%b' "$3" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

# offset_of TYPE INDEX FILE
offset_of() {
	"$BPFSCHED" dump -j --type "$1" -i "$3" | jq -s ".[$2].offset"
}
