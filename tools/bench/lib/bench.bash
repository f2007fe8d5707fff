# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# What the benchmarks share. Everything in tests/cli/helpers.bash works here too: $ROOT, $BPFSCHED,
# $WORKLOADS, need_*, start_background, make_cgroup, perf_run. Files go in $SCRATCH. Processes,
# cgroups and files are removed at exit.
# shellcheck disable=SC2034 # the variables are for the benchmarks
set -euo pipefail
shopt -s inherit_errexit
export LC_ALL=C PATH=$PATH:/usr/sbin

# shellcheck source=tests/cli/helpers.bash
. "${BASH_SOURCE[0]%/*}/../../../tests/cli/helpers.bash"

# Where `make bench` builds tools/bench/programs/NAME.c.
PROGRAMS=$BUILD/tools/bench/programs
SCRATCH=$(mktemp -d)
BATS_TEST_TMPDIR=$SCRATCH BATS_RUN_TMPDIR=$SCRATCH
trap 'clean_up; rm -rf "$SCRATCH"' EXIT
trap 'exit 130' INT TERM

skip() {
	echo "${0##*/}: skipped: $*"
	exit 0
}

## Tables

# heading TEXT...: what is measured, and how.
heading() {
	printf '\n%s\n' "$*"
}

# row CELL...: the first row is the header.
row() {
	local IFS=$'\t'

	echo "$*" >>"$SCRATCH/table"
}

# Prints the rows so far as Markdown, and starts a new table.
print_table() {
	awk -F '\t' -f "$ROOT/tools/bench/lib/table.awk" "$SCRATCH/table"
	rm "$SCRATCH/table"
}

# goal VALUE '<='|'<'|'>=' LIMIT [UNIT]: a cell such as "<= 0.4x: met".
goal() {
	echo "$2 $3${4-}: $(awk "BEGIN { print ($1 $2 $3) ? \"met\" : \"MISSED\" }")"
}

## Arithmetic

# calc EXPRESSION [FORMAT]: in awk's syntax; two decimals by default.
calc() {
	awk "BEGIN { printf \"${2:-%.2f}\n\", ($1) }"
}

# quantile FRACTION: of the numbers on stdin, one a line.
quantile() {
	sort -g | awk -v fraction="$1" '{ value[NR] = $1 }
		END {
			if (!NR) exit 1
			rank = 1 + fraction * (NR - 1); low = int(rank)
			printf "%.10g\n", value[low] + (rank - low) * (value[low + 1] - value[low])
		}'
}

median() {
	quantile 0.5
}

## Measuring

# measure NAME COMMAND...: runs it once, and keeps its figures under NAME. Its stdout is thrown
# away. Call it in a loop that alternates ours and the peer, so that both meet the same noise.
measure() {
	local started_us=${EPOCHREALTIME/./} ended_us user_s system_s peak_kib

	command time -o "$SCRATCH/time" -f '%U %S %M' "${@:2}" >/dev/null 2>"$SCRATCH/stderr" ||
		fail "${*:2} failed: $(<"$SCRATCH/stderr")" || return
	ended_us=${EPOCHREALTIME/./}
	read -r user_s system_s peak_kib <"$SCRATCH/time"
	sample "$1" wall_ms "$(calc "($ended_us - $started_us) / 1000")"
	sample "$1" cpu_ms "$(calc "($user_s + $system_s) * 1000")"
	sample "$1" peak_mib "$(calc "$peak_kib / 1024")"
}

# sample NAME FIGURE VALUE: keeps any other figure.
sample() {
	echo "$3" >>"$SCRATCH/samples.$1.$2"
}

# samples NAME FIGURE: one a line.
samples() {
	cat "$SCRATCH/samples.$1.$2"
}

# figure NAME FIGURE [FORMAT]: the median of the samples; one decimal by default.
figure() {
	calc "$(samples "$1" "$2" | median)" "${3:-%.1f}"
}

# cpu_time_ns PID: used so far by its living threads.
cpu_time_ns() {
	awk '{ sum += $1 } END { printf "%.0f\n", sum }' "/proc/$1"/task/*/schedstat
}

# resident_kib PID: without the BPF maps that it has mapped, which maps_kib counts.
resident_kib() {
	awk '/^[0-9a-f]+-/ { is_map = /bpf-map$/ } /^Rss:/ && !is_map { sum += $2 } END { print sum }' \
		"/proc/$1/smaps"
}

# maps_kib PID: the kernel's account of the BPF maps that it holds open. Kernels before 6.4 give
# an estimate, which leaves out ring buffers and all but one CPU's share of a per-CPU map.
maps_kib() {
	cat "/proc/$1"/fdinfo/* 2>/dev/null | awk '/^memlock:/ { bytes = $2 }
		/^map_id:/ && !seen[$2]++ { sum += bytes } END { printf "%.0f\n", sum / 1024 }' || :
}
