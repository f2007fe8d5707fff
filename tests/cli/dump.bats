# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# `bpfsched dump`, and through it the reader.
# concurrent: yes

load helpers
load perf_data

# Time, CPU and event of each sample, and the task that a scheduler event is about.
our_script() {
	"$BPFSCHED" dump -j --ordered --type SAMPLE -i - | jq -r \
		'"\(.cpu) \(.time_ns) \(.event) \(.fields | .next_pid // .child_pid // .pid)"'
}

perf_script() {
	perf_run "$1" script --ns -F cpu,time,event,trace -i - | sed -E '
		s/^ *\[0*([0-9]+)\] +([0-9]+)\.([0-9]+): +([a-z_:]+): /\1 \2\3 \4 /
		s/^(\S+ \S+ \S+) .*[ _]pid=([0-9]+).*/\1 \2/
		s/^(\S+ \S+ \S+) .*:([0-9]+) \[-?[0-9]+\][^:]*(CPU:[0-9]+)?$/\1 \2/'
}

@test "the samples of each perf's pipe are those that perf prints" {
	need_root
	need_perf "${PERF_VERSIONS[@]}"
	for version in "${PERF_VERSIONS[@]}"; do
		pipe=$(perf_sched_pipe "$version")
		our_script < <(cat "$pipe") | sort >ours
		perf_script "$version" <"$pipe" | sort >theirs
		grep -q sched:sched_switch ours
		diff theirs ours
	done
}

@test "counts, offsets and sizes are perf's, also in a compressed file" {
	need_root
	need_perf "${PERF_VERSIONS[@]}"
	for version in "${PERF_VERSIONS[@]}"; do
		perf_run "$version" record -q -g -e cpu-clock -e page-faults -c 1000 -o plain sleep 0.01
		perf_run "$version" script -D -i plain |
			sed -nE 's/^(0x[0-9a-f]+)(@plain)? \[(0x[0-9a-f]+)\]: event: .*/\1 \3/p' |
			xargs printf '%d %d\n' | sort -n >theirs
		"$BPFSCHED" dump -j plain | jq -r 'select(.in_header | not) | "\(.offset) \(.size)"' >ours
		diff theirs ours

		perf_run "$version" record -q -z -e page-faults -c 1 -o packed true
		samples=$(perf_run "$version" script -F tid -i packed | wc -l)
		run "$BPFSCHED" dump --stats -j packed
		assert_json "$samples > 0 and .records.SAMPLE == $samples and
			.events[0].samples == $samples and (.records | .COMPRESSED // .COMPRESSED2) > 0"
	done
}

@test "an ATTR has all that perf 7.3 says of it" {
	need_root
	need_perf new
	perf_run new record -q -F 99 -k monotonic --call-graph dwarf,512 -d -e cpu-clock:u -o data true
	theirs=$(perf_run new evlist -v -i data | head -n 1)
	run "$BPFSCHED" dump -j --type ATTR data
	attr=$(jq -c .attr <<<"${lines[0]}")
	for part in 'type: \(.type) (\(.type_name)), size: \(.size), ' \
		'(\(.config_name)), { sample_period, sample_freq }: \(.sample_freq), ' \
		'read_format: \(.read_format | join("|")), ' 'sample_regs_user: \(.sample_regs_user), ' \
		'sample_stack_user: \(.sample_stack_user), clockid: \(.clockid)'; do
		[[ $theirs = *"$(jq -r "\"$part\"" <<<"$attr")"* ]] || fail "$part: $theirs; $attr"
	done
	diff <(grep -oP 'sample_type: \K[A-Z_|]+' <<<"$theirs" | tr '|' '\n' | sort) \
		<(jq -r '.sample_type[]' <<<"$attr" | sort)
	diff <(grep -oP '\w+(?=: 1(,|$))' <<<"$theirs" | grep -vx clockid | sort) \
		<(jq -r '.flags[]' <<<"$attr" | sort)
}

@test "the first ATTR of a pipe is decoded in full, with its tracepoint's name" {
	run "$BPFSCHED" dump < <(foreign)
	[ "${lines[0]}" = "        16   144 ATTR event=sched:sched_switch attr={type=2\
 (PERF_TYPE_TRACEPOINT) size=128 config=301 (sched:sched_switch) sample_period=1\
 sample_type=IP|TID|TIME|CPU|PERIOD|RAW|IDENTIFIER read_format=ID flags=inherit|sample_id_all\
 precise_ip=2 wakeup_events=7} ids=[301]" ]
	foreign | "$BPFSCHED" dump -j -i - | sed -n 1p >first
	assert_json '. == {offset: 16, size: 144, type: "ATTR", misc: 0, event: "sched:sched_switch",
		ids: [301], attr: {type: 2, type_name: "PERF_TYPE_TRACEPOINT", size: 128, config: 301,
		config_name: "sched:sched_switch", sample_period: 1, read_format: ["ID"],
		sample_type: ["IP", "TID", "TIME", "CPU", "PERIOD", "RAW", "IDENTIFIER"],
		flags: ["inherit", "sample_id_all"], precise_ip: 2, wakeup_events: 7}}' first
}

@test "every byte order, word size, attr size and container gives the same samples and waits" {
	essence='select(.type == "SAMPLE") | [.event, .time_ns, .cpu, .tid, .fields]'
	foreign | "$BPFSCHED" dump -j | jq -c "$essence" >expected
	[ "$(wc -l <expected)" = 10 ]
	grep -qF '{"comm":"sleeper","pid":77,"prio":-1,"target_cpu":1}' expected
	for variant in --late --data-loc '--big-endian --data-loc' '--big-endian --file' \
		'--long-size 4 --file' '--big-endian --long-size 4 --file' '--attr-size 64' \
		'--attr-size 400 --file' '--compress 81 --file' '--compress 83 --big-endian' --extras \
		'--extras --file'; do
		echo "$variant"
		# shellcheck disable=SC2086 # several words
		foreign $variant >data
		"$BPFSCHED" dump -j data >all 2>errors
		[ ! -s errors ]
		jq -c "$essence" all | diff expected -
		run "$BPFSCHED" latency -j -i - < <(cat data)
		assert_json '.total | .count == 3 and .delay_ns == 30000 and .max_ns == 15000'
	done
}

@test "perf agrees on what a 32-bit big-endian file holds" {
	need_perf 6.12
	foreign --big-endian --long-size 4 --file >data
	run --separate-stderr perf_run 6.12 script -F time,trace -i data
	[ "${#lines[@]}" = 10 ]
	[[ ${lines[1]} = *"1.001000: pid=77 prio=-1" ]]
	run "$BPFSCHED" dump -j --type ATTR,FEATURE data
	assert_json '(.attr | .flags == ["inherit", "sample_id_all"] and .precise_ip == 2) or
		.value == "abroad" or .value == "s390x" or .online == 2 or .formats[1].id == 302'
}

@test "--stats counts unknown records and an AUXTRACE, but not its payload" {
	run "$BPFSCHED" dump --stats -j < <(foreign --extras)
	assert_json '.records == {SAMPLE: 10, UNKNOWN_55: 1, ATTR: 2, TRACING_DATA: 1,
		FINISHED_ROUND: 3, AUXTRACE: 1, FEATURE: 4, UNKNOWN_120: 1} and
		(.events | map(.samples)) == [7, 3]'
	run "$BPFSCHED" dump --stats < <(foreign --extras)
	[[ $output = *" 10  SAMPLE"*" 23  TOTAL"*" 3  sched:sched_waking" ]]
}

@test "--hex holds every byte of a pipe, payloads too" {
	foreign --extras >data
	expected=$(od -An -v -tx1 -j16 data | tr -d ' \n' | cksum)
	[ "$("$BPFSCHED" dump -jx data | jq -j .hex | cksum)" = "$expected" ]
	[ "$("$BPFSCHED" dump --hex data | sed -nE 's/^ +[0-9a-f]+://p' | tr -d ' \n' | cksum)" = "$expected" ]
}

@test "--type, --time and --ordered choose and sort" {
	foreign >data
	run "$BPFSCHED" dump -j --type 'PERF_RECORD_SAMPLE, lost' --time 1.002,1.002010 data
	[ "$(jq -sc 'map(.time_ns)' <<<"$output")" = '[1002010000,1002000000]' ]
	run "$BPFSCHED" dump -j --type sample --time 1.002,1.002010 --ordered data
	[ "$(jq -sc 'map(.time_ns)' <<<"$output")" = '[1002000000,1002010000]' ]
}

@test "a name of any bytes stays text" {
	foreign | LC_ALL=C sed 's/sleeper/\x1b["\\\xff\n /g' >data
	run "$BPFSCHED" dump -j --type SAMPLE --time 1,1 data
	assert_json '.fields.prev_comm == "\\x1b[\"\\\\xff\\x0a "'
	run "$BPFSCHED" dump --type SAMPLE --time 1,1 data
	[[ $output = *' fields={prev_comm="\x1b[\"\\xff\x0a " prev_pid=77 '* ]]
}

@test "a live pipe is printed as it arrives, and SIGINT ends it in order" {
	mkfifo fifo
	start_background dump "$BPFSCHED" dump -i fifo
	exec 5>fifo
	foreign >&5
	wait_for_output dump time_ns=1003000000
	kill -INT "$PID"
	exec 5>&-
	finish dump
}

@test "SIGTERM ends the wait for a FIFO's writer" {
	mkfifo fifo
	start_background dump "$BPFSCHED" dump -i fifo
	wait_for sh -c 'ls -l "/proc/$0/fd" | grep -q fifo' "$PID"
	finish dump TERM
}

@test "a closed pipe ends it quietly, and a full disk does not" {
	foreign --extras >data
	"$BPFSCHED" dump -x data 2>errors | head -n 1
	[ "${PIPESTATUS[0]}" = 0 ]
	[ ! -s errors ]
	run -1 sh -c '"$0" dump data >/dev/full' "$BPFSCHED"
	[[ $output = *"No space left on device"* ]]
}

@test "cut input gives what came before, then the offset and the cause" {
	for form in '' --file; do
		foreign $form >whole
		offset=$(offset_of SAMPLE 4 whole)
		head -c $((offset + 20)) whole >data
		run -1 --separate-stderr "$BPFSCHED" dump -j --type SAMPLE data
		[ "${#lines[@]}" = 4 ]
		[[ $stderr = *"data, offset $offset: cut short: the input ends after $((offset + 20)) bytes"* ]]
		run -1 --separate-stderr "$BPFSCHED" dump --stats -j < <(cat data)
		assert_json '.records.SAMPLE == 4'
	done
}

@test "so does a corrupt record" {
	foreign >data
	offset=$(offset_of SAMPLE 4 data)
	overwrite data $((offset + 56)) '\xff\xff'
	run -1 --separate-stderr "$BPFSCHED" dump --type SAMPLE data
	[ "${#lines[@]}" = 4 ]
	[[ $stderr = *"offset $offset: corrupt SAMPLE record: its fields do not fit its 128 bytes" ]]
	overwrite data $((offset + 6)) '\0\0'
	run -1 "$BPFSCHED" latency -i data
	[[ $output = *sleeper*"offset $offset: corrupt record: its size, 0,"* ]]
}

@test "a record that only dump decodes is marked if it is corrupt, and the rest follows" {
	foreign --extras >data
	offset=$(offset_of UNKNOWN_120 0 data)
	overwrite data "$offset" '\x45\0\0\0\0\0\x10\0\x09' # an ID_INDEX of nine entries
	run -1 --separate-stderr "$BPFSCHED" dump -j data
	[ "$(jq -sc 'map(select(.malformed).type), .[-1].type' <<<"$output" | xargs)" = '[ID_INDEX] FINISHED_ROUND' ]
	[[ $stderr = *"offset $offset: corrupt record"* ]]
}

@test "a file whose perf was killed is read, and its lack of formats is named" {
	foreign --file >whole
	head -c "$(offset_of FINISHED_ROUND 2 whole)" whole >data
	overwrite data 48 '\0\0\0\0'
	run -0 --separate-stderr "$BPFSCHED" dump --stats -j data
	assert_json '.records.SAMPLE == 10'
	[[ $stderr = *"was cut short"*"formats of 2 tracepoints are missing"* ]]
	run -1 "$BPFSCHED" latency -i data
	[[ $output = *"lacks the formats of its tracepoints"* ]]
}

@test "foreign, empty and missing input is refused with the cause" {
	foreign | gzip >packed
	run -1 "$BPFSCHED" dump packed
	[[ $output = *"packed, offset 0: not perf data"*"unpack it first" ]]
	run -1 "$BPFSCHED" dump < <(:)
	[[ $output = *"standard input is empty"* ]]
	run -1 "$BPFSCHED" dump </dev/null
	[[ $output = *"cannot read perf.data: No such file or directory; name a recording with -i" ]]
}

@test "sizes past the limits are refused" {
	run -1 --separate-stderr "$BPFSCHED" dump --stats -j < <(foreign --bomb)
	assert_json '.records.SAMPLE == 10'
	[[ $stderr = *"expands past the limit of 256.0 MiB" ]]

	foreign >data
	offset=$(offset_of TRACING_DATA 0 data)
	overwrite data $((offset + 8)) '\0\0\0\x40'
	run -1 "$BPFSCHED" dump --stats data
	[[ $output = *"offset $offset: tracing data of 1.0 GiB is past the limit of 64.0 MiB"* ]]
}

@test "wrong usage is status 2" {
	run -2 "$BPFSCHED" dump --type SAMPLES
	[[ $output = *"'SAMPLES' is not a type of record"* ]]
	run -2 "$BPFSCHED" dump -i one two
	run -2 "$BPFSCHED" dump --stats --hex
	run -2 "$BPFSCHED" dump --time 2,1
}
