# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# `bpfsched c2c` against perf's own reports.
# concurrent: yes

load helpers
load c2c

need_function_view() {
	need_command tmux
	need_perf new
}

@test "all three levels match perf's function view, for five seeds" {
	need_function_view
	for seed in 1 2 3 4 5; do
		make_sample $seed
		assert_same_as_perf
	done
}

@test "they match with processes, a library, shared memory and every data source" {
	need_function_view
	for seed in 1 2 3; do
		make_sample $seed --mixed 3000
		assert_same_as_perf
	done
}

@test "they match for each choice of lines" {
	need_function_view
	make_sample 4 --mixed 3000 --weight-struct
	for option in --display={lcl,rmt,peer} --double-cl; do
		echo "$option"
		assert_same_as_perf "$option"
	done
}

@test "they match with --show-all" {
	need_function_view
	make_sample 4 --mixed 3000
	assert_same_as_perf --show-all
}

@test "they match on Arm" {
	need_function_view
	make_sample 5 --mixed 3000 --arch aarch64
	assert_same_as_perf
}

@test "totals match perf's, for a pipe stream as for a file" {
	need_perf new
	make_sample 6 --mixed 3000
	perf_run new c2c report --stats >stats
	make_sample 6 --mixed 3000 --pipe
	c2c -j -i - < <(cat perf.data)
	for pair in "loads=Load Operations" "stores=Store Operations" "lcl_hitm=Load Local HITM" \
		"rmt_hitm=Load Remote HITM" "lcl_peer=Load HIT Local Peer" "rmt_peer=Load HIT Remote Peer"; do
		count=$(awk -F : "/^  ${pair#*=} *:/ { print \$2 + 0; exit }" stats)
		assert_json ".total.${pair%=*} == $count and $count > 0"
	done
}

# record_faults VERSION OPTION...
record_faults() {
	perf_run "$1" record -q -e page-faults:u -c 1 -d -W -N "${@:2}" "$WORKLOADS/page_faults"
}

@test "names follow fork and exec in what the kernel and each perf really write" {
	need_root
	need_perf 6.1 new
	record_faults 6.1 -o file-6.1
	record_faults 6.1 -o - >pipe-6.1
	record_faults 6.1 --buildid-mmap -o ids-6.1
	record_faults new -o file-new
	record_faults new -o - >pipe-new
	for recording in {file,pipe}-{6.1,new} ids-6.1; do
		echo "$recording"
		make_sample "$recording"
		c2c --csv -F reader,writer,total_stores,variable
		[ "$(grep -cx peek,post,10,mailbox <<<"$output")" = 3 ]
	done
}

@test "a recording without memory samples gets a message that shows how to make one" {
	need_root
	need_perf 6.1
	record_faults 6.1 -o with-addresses
	perf_run 6.1 record -q -e cpu-clock -N -o plain true
	for recording in with-addresses plain; do
		run -1 --separate-stderr "$BPFSCHED" c2c -i $recording
		[ -z "$output" ]
		assert_warned "$recording has no memory samples; record some with \`perf c2c record"
	done
}

@test "a real PEBS recording has its 14 loads and no shared line" {
	need_corpus
	c2c -i "$PERF_CORPUS/quipper.weight_struct"
	[ "$output" = "14 loads, 0 stores; HITM: 0 local, 0 remote; no shared line" ]
	c2c -i "$PERF_CORPUS/quipper.weight_struct" -j
	assert_json '.rows == [] and .total.loads == 14 and .total.shared_lines == 0'
}

@test "every other public recording is read to its end, and has no memory samples" {
	need_corpus
	for recording in "$PERF_CORPUS"/*; do
		[[ $recording != *.tsv && $recording != *.weight_struct ]] || continue
		run -1 "$BPFSCHED" c2c -i "$recording"
		[[ $output = *"has no memory samples"* ]]
	done
}
