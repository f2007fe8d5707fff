# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# `record -e`: profile samples, as perf reads them.

bats_require_minimum_version 1.5.0
load helpers
load counters

setup() {
	need_root
	need_perf 6.1
	cd "$BATS_TEST_TMPDIR" || return
	# Half of its time is in the kernel, and the rest in libc and itself.
	COPY=(dd if=/dev/zero of=/dev/null bs=64 count=400000 status=none)
}

# script FIELDS [OPTION...]: of perf.data.
script() {
	perf_run 6.1 script -i perf.data -F "$@"
}

@test "without a PMU, perf shows the name and the attr of the clock that stood in for cycles" {
	need_no_pmu
	run -0 "$BPFSCHED" record -e cycles:u -- "${COPY[@]}"
	[[ $output = *"using task-clock:u instead"* ]]
	[ "$(script event | sort -u | xargs)" = task-clock:u: ]
	run -0 perf_run 6.1 evlist -v -i perf.data
	[[ $output = *"type: 1, "*"config: 0x1, "*"exclude_kernel: 1"* ]]

	run -0 "$BPFSCHED" record -e cycles -a -- "${COPY[@]}"
	[[ $output = *"using cpu-clock instead"* ]]
	[ "$(script event | sort -u | xargs)" = cpu-clock: ]

	run -1 "$BPFSCHED" record -e cycles --no-fallback -o refused.data -- touch ran
	[[ ! -e ran && ! -e refused.data ]]
}

# shows_symbols VERSION
shows_symbols() {
	need_perf "$1"
	"$BPFSCHED" record -e cycles -g -- "${COPY[@]}"
	perf_run "$1" report -i perf.data --stdio --no-children -g none --sort comm,dso,sym >report.txt
	grep -E ' dd +libc\.so\.6 +\[\.\] [_a-zA-Z]*(read|write)' report.txt
	grep -E ' dd +\[kernel\.kallsyms\] +\[k\] [a-z_]' report.txt
	"$BPFSCHED" record -e cycles -g -o - -- "${COPY[@]}" >profile.pipe
	perf_run "$1" script -i - <profile.pipe >script.txt
	# A caller, which only a call chain can show.
	grep -A 8 -m 1 ' vfs_read+' script.txt | grep -E 'ksys_read|sys_read'
}

@test "perf 6.1 shows user and kernel symbols, and call chains" {
	shows_symbols 6.1
}

@test "perf 6.12 shows user and kernel symbols, and call chains" {
	shows_symbols 6.12
}

@test "the newest perf shows user and kernel symbols, and call chains" {
	shows_symbols new
}

@test "a process that already runs has its name and its symbols" {
	start_workload busy load hog -t 2 -n 'early bird' -d 60
	release busy
	"$BPFSCHED" record -e cycles -p "$PID" -d 0.5
	[ "$(script comm,pid | sort -u | xargs)" = "early bird $PID" ]
	script ip,sym,dso | grep -E 'clock_gettime| hog '
}

@test "another profiler that asks for build ids does not spoil the mappings" {
	perf_run 6.1 record -o other.data -N --buildid-mmap -e dummy -- \
		"$BPFSCHED" record -e cycles -- "${COPY[@]}"
	run -0 "$BPFSCHED" dump -i perf.data
	[[ $output = *libc.so* && $output != *build_id=* ]]
	script ip,dso | grep -c libc.so
}

@test "a period of 1 samples every event that stat counts" {
	run -0 "$BPFSCHED" stat -x, -o counts.csv -e faults:u -- setarch -R "${COPY[@]}" count=1
	"$BPFSCHED" record -e faults:u -c 1 -- setarch -R "${COPY[@]}" count=1
	assert_near "$(script event | wc -l)" "$(csv_count faults:u counts.csv)" 10
}

@test "samples that find their ring full are counted, on stderr and in the stream" {
	start_workload storm fork_storm -N 1000 -d 600
	start_bpfsched record record -e faults -c 1 --buffer 64K -p "$(pid_of storm)"
	start_bpfsched stat stat -x, -o counts.csv -e faults -p "$(pid_of storm)"
	kill -STOP "$(pid_of record)"
	release storm
	finish stat
	kill -CONT "$(pid_of record)"
	finish record
	cat record.err
	grep -E 'warning.*(lost|dropped)' record.err
	lost=$(script event --show-lost-events | awk '/PERF_RECORD_LOST/ { sum += $NF } END { print sum }')
	((lost > 0 && lost + $(script event | wc -l) >= $(csv_count faults counts.csv)))
}

@test "beside scheduler events, a sample falls while its task holds the CPU" {
	need_bpf
	"$BPFSCHED" record -e cycles -F 999 --sched -- "$WORKLOADS/load" service -w 3 -p 10 -d 0.5
	perf_run 6.1 script -i perf.data >script.txt
	awk '/sched_switch/ { is_running = /next_comm=load|==> load/; switches++ }
		/(clock|cycles)/ && switches { samples++; inside += is_running }
		END { print samples, inside, switches; exit !(samples > 10 && switches > 10 && inside >= 0.9 * samples) }' script.txt
}
