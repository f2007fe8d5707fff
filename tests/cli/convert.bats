# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# `bpfsched convert`, and through it the writer. Real perfs are the judges.
# concurrent: yes

load helpers
load perf_data

# quietly VERSION ARGUMENT...: perf must print something, and no warning.
quietly() {
	perf_run "$@" >perf.out 2>perf.err
	[[ -s perf.out && ! -s perf.err ]] || fail "perf $*: $(<perf.err)"
}

@test "each perf's pipe becomes a file and a pipe again that every perf reads alike" {
	need_root
	need_perf "${PERF_VERSIONS[@]}"
	for writer in "${PERF_VERSIONS[@]}"; do
		pipe=$(perf_sched_pipe "$writer")
		"$BPFSCHED" convert -o file < <(cat "$pipe")
		"$BPFSCHED" convert -i file -o - >back
		for judge in "${PERF_VERSIONS[@]}"; do
			perf_run "$judge" script -i - <"$pipe" >expected
			quietly "$judge" script -i file
			diff expected perf.out
			quietly "$judge" script -i - <back
			diff expected perf.out
			quietly "$judge" sched timehist --no-call-graph -i file
			grep -q 'sleep\[' perf.out
		done
	done
}

@test "every perf reads what -z writes, and reports on it" {
	need_root
	need_perf "${PERF_VERSIONS[@]}"
	pipe=$(perf_sched_pipe 6.12)
	"$BPFSCHED" convert -z -i "$pipe" -o file
	"$BPFSCHED" convert -z19 -i file --pipe -o back
	[ "$(record_count COMPRESSED file)" -gt 0 ]
	for judge in "${PERF_VERSIONS[@]}"; do
		perf_run "$judge" script -i - <"$pipe" >expected
		quietly "$judge" script -i - <back
		diff expected perf.out
		quietly "$judge" sched latency -i file
		grep -q sleep perf.out
		quietly "$judge" report --stdio -i file
	done
}

@test "perf 6.1 reads a compressed file of perf 7.3 once it is converted" {
	need_root
	need_perf 6.1 new
	perf_run new record -q -z -e page-faults -c 1 -o newer true
	run ! perf_run 6.1 script -i newer
	"$BPFSCHED" convert -i newer -o older
	quietly 6.1 script -F tid,time,ip -i older
	perf_run new script -F tid,time,ip -i newer | diff -w - perf.out
}

@test "the folder of perf record --threads becomes one file" {
	need_root
	need_perf 6.12
	perf_run 6.12 record -q --threads -a -m 8M -e sched:sched_switch -o folder sleep 0.01
	"$BPFSCHED" convert -i folder -o file
	quietly 6.12 script -i file
	perf_run 6.12 script -i folder | sort | diff - <(sort perf.out)
	run -1 "$BPFSCHED" convert -i folder/data -o file
	[[ $output = *"name its folder"* ]]
}

@test "counters go both ways" {
	need_root
	need_perf 6.12
	perf_run 6.12 stat record -e task-clock,page-faults true | cat >pipe
	faults=$("$BPFSCHED" dump -j --type STAT pipe | jq -s '.[1].value')
	"$BPFSCHED" convert -i pipe -o file
	run perf_run 6.12 stat report -i file
	[[ $output =~ \ $faults\ +page-faults ]]

	perf_run 6.12 stat record -e task-clock,page-faults -o file true
	faults=$("$BPFSCHED" dump -j --type STAT file | jq -s '.[1].value')
	"$BPFSCHED" convert -i file -o - >pipe
	run perf_run 6.12 script -i - <pipe
	[[ $output =~ \ $faults\ .*page-faults ]]
}

@test "foreign recordings keep their samples through a file and a pipe" {
	for variant in --late '--big-endian --compress 83' '--big-endian --long-size 4 --file' \
		'--attr-size 400' --extras; do
		echo "$variant"
		# shellcheck disable=SC2086 # several words
		foreign $variant >data
		samples_of data >expected
		"$BPFSCHED" convert -i data -o file
		samples_of file | diff expected -
		"$BPFSCHED" convert -z -i file -o - | samples_of - | diff expected -
		"$BPFSCHED" convert -i data -o - | samples_of - | diff expected -
	done
}

@test "an event that a pipe names late is in the file's header, in either byte order" {
	need_perf 6.12
	foreign --late --big-endian | "$BPFSCHED" convert -o file
	quietly 6.12 script -i file
	[ "$(grep -c 'sched:sched_waking: pid=77' perf.out)" = 3 ]
}

@test "an AUXTRACE keeps its payload, and a file gets an index of it" {
	foreign --extras >pipe
	"$BPFSCHED" convert -z -i pipe -o file
	for name in pipe file; do
		"$BPFSCHED" dump -jx --type AUXTRACE $name | jq -j .hex >$name.hex
	done
	cmp pipe.hex file.hex
	"$BPFSCHED" dump -j --type FEATURE file | jq 'select(.feature == "AUXTRACE")' >index
	assert_json ".index == [{offset: $(offset_of AUXTRACE 0 file), size: 48}]" index
}

@test "features that a pipe cannot hold are counted" {
	foreign --extras --file >file
	run -0 "$BPFSCHED" convert -i file --pipe -o pipe
	[[ $output = *"warning: features left out, as too long or too new for a pipe stream: 1"* ]]
}

@test "a cut stream becomes a whole file of what could be read, with status 1" {
	foreign >whole
	offset=$(offset_of SAMPLE 4 whole)
	run -1 "$BPFSCHED" convert -o file < <(head -c $((offset + 20)) whole)
	[[ $output = *"wrote file ("*"4 samples)"*"offset $offset: cut short"* ]]
	run -0 "$BPFSCHED" dump --stats -j file
	assert_json '.records.SAMPLE == 4'
}

@test "the existing output is kept, and is untouched if the input is bad" {
	foreign >data
	cp data original
	"$BPFSCHED" convert -i data -o data
	cmp data.old original
	diff <(samples_of original) <(samples_of data)

	run -2 "$BPFSCHED" convert -i data.old -o data
	[[ $output = *"which is the input"* ]]
	run -1 "$BPFSCHED" convert -o data <<<'no recording'
	run -1 "$BPFSCHED" convert -o data < <(head -c 16 original)
	[[ $output = *"no event"* ]]
	run -1 "$BPFSCHED" convert -o data < <(head -c 100 original)
	[[ $output = *"offset 16: cut short"* ]]
	cmp data.old original
}

@test "SIGINT completes the file, though the pipe stays open" {
	mkfifo fifo
	start_background convert "$BPFSCHED" convert -i fifo -o file
	exec 5>fifo
	foreign >&5
	wait_for test -s file
	finish convert INT
	exec 5>&-
	run -0 "$BPFSCHED" dump --stats -j file
	assert_json '.records.SAMPLE == 10'
}

@test "a closed pipe ends it quietly; a full disk, a terminal and wrong usage do not" {
	foreign --extras | "$BPFSCHED" convert -o - 2>errors | head -c 1
	[ "${PIPESTATUS[1]}" = 0 ]
	[ ! -s errors ]
	foreign >data
	run -1 "$BPFSCHED" convert -i data -o /dev/full
	[[ $output = *"No space left on device; free some space"* ]]
	run -1 script -qec "'$BPFSCHED' convert -i data -o -" /dev/null
	[[ $output = *"is a terminal"* ]]
	run -2 "$BPFSCHED" convert -i data
	run -2 "$BPFSCHED" convert -i data -o file -z23
}
