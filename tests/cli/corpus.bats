# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# Recordings that others made, from $PERF_CORPUS. Its MANIFEST.tsv has a header, and then a file's
# name first and its number of samples last, or "?" where no perf can count them.
# concurrent: yes

load helpers
load perf_data

manifest() {
	awk -F '\t' 'NR > 1 { print $1, $NF }' "$PERF_CORPUS/MANIFEST.tsv" | grep .
}

@test "every corpus file is read whole, with the manifest's sample count" {
	need_corpus
	manifest >list
	while read -r name expected; do
		echo "$name"
		"$BPFSCHED" dump -j -i "$PERF_CORPUS/$name" >all 2>errors
		[ ! -s errors ] || fail "$(<errors)"
		count=$(jq -n '[inputs | select(.type == "SAMPLE" and .event)] | length' all)
		[[ $count -gt 0 && ($count = "$expected" || $expected = '?') ]]
		[ "$("$BPFSCHED" dump --ordered --type SAMPLE < <(cat "$PERF_CORPUS/$name") | wc -l)" = "$count" ]
	done <list
}

@test "perf 7.3 finds the same samples after each conversion" {
	need_corpus
	need_perf new
	# Of a processor trace, ask only for transactions, which the corpus has none of.
	script=(script --itrace=x --hide-call-graph -F 'tid,time,ip')
	manifest >list
	while read -r name expected; do
		# perf does not know simpleperf's private records.
		[[ $name != simpleperf.* ]] || continue
		echo "$name"
		"$BPFSCHED" convert -i "$PERF_CORPUS/$name" -o file 2>/dev/null
		"$BPFSCHED" convert -i file -o - >pipe 2>/dev/null
		perf_run new "${script[@]}" -i file </dev/null 2>/dev/null | sort >from-file
		perf_run new "${script[@]}" -i - <pipe 2>/dev/null | sort | diff from-file -
		[ "$(wc -l <from-file)" = "$expected" ]
	done <list
}

@test "simpleperf's tracepoints have their fields" {
	need_corpus
	run "$BPFSCHED" dump -j --type SAMPLE "$PERF_CORPUS/simpleperf.perf_with_tracepoint_event_dynamic_field.data"
	output=${lines[0]} assert_json '.event == "kprobes:myopen" and .fields.name == "perf.data" and
		.fields.dfd == -100'
}
