# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# The figures, verdicts and formats of `bpfsched c2c`, on recordings small enough to work out.
# concurrent: yes

load helpers
load c2c

setup_file() {
	cc -no-pie -fno-toplevel-reorder -xc - -o "$BATS_FILE_TMPDIR/app" -Wl,--section-start=.hot=0x800000 <<-'END'
		__attribute__((section(".hot"))) long head, tail;
		__attribute__((section(".hot"), aligned(64))) long slots[56];
		void get(void) {} void peek(void) {} void put(void) {} void bump(void) {}
		int main(void) { return 0; }
	END
}

# scene [OPTION...]: the steps on stdin, in a process with threads 10 and 11.
scene() {
	make_sample - "$@" <<-END
		process 10
		map 10 $BATS_FILE_TMPDIR/app
		thread 10 11
		$(cat)
	END
}

queue_scene() {
	scene "$@" <<-END
		hitm 10 get head count=3 weight=200
		remote-hitm 10 get slots+8 weight=150
		hitm 10 peek slots count=5 weight=50
		store 11 put tail count=4
		store 11 put slots count=2
		store 11 bump slots+16 count=7
	END
}

@test "the table has readers, their writers and the lines" {
	queue_scene
	c2c
	assert_quiet
	diff -u - <(echo "$output") <<'END'
9 loads, 13 stores; HITM: 8 local, 1 remote; 2 shared lines

Cycles %  Stores  LclHitm  RmtHitm  Reader / writer / line  Sharing  Read  Written  Variable
-----------------------------------------------------------------------------------------------
  75.00%      13        3        1  get
               7        0        1    bump
               7        0        1      0x800040            false    8     16       slots
               6        3        1    put
               4        3        0      0x800000            false    0     8        head / tail
               2        0        1      0x800040            false    8     0        slots
  25.00%       9        5        0  peek
               7        5        0    bump
               7        5        0      0x800040            false    0     16       slots
               2        5        0    put
               2        5        0      0x800040            true     0     0        slots
END
}

@test "JSON nests the levels, and has the percentage only at the first" {
	queue_scene
	c2c -j
	[ ${#lines[@]} = 1 ]
	assert_json '.report == "c2c" and .schema == 1 and .display == "tot" and .line_bytes == 64'
	assert_json '[.rows[] | .symbol, .cycles_percent, .total_stores] == ["get", 75, 13, "peek", 25, 9]'
	assert_json '.rows[0].writers[1] | .symbol == "put" and .total_stores == 6 and
		(has("cycles_percent") | not)'
	assert_json '.rows[0].writers[1].lines[0] == {address: "0x800000", total_stores: 4, cycles: 600,
		loads: 3, lcl_hitm: 3, rmt_hitm: 0, lcl_peer: 0, rmt_peer: 0, sharing: "false",
		read_offsets: [0], write_offsets: [8], variable: "head / tail", read_variable: "head",
		write_variable: "tail"}'
	assert_json '.health == {dropped: 0, undecoded: 0, no_address: 0, no_symbol: 0}'
}

@test "each CSV row names its reader and writer" {
	queue_scene
	c2c --csv
	[ ${#lines[@]} = 12 ]
	[[ ${lines[0]} = level,reader,writer,symbol_view,object,cycles_percent,total_stores,* ]]
	[[ ${lines[1]} = "1,get,,get,$BATS_FILE_TMPDIR/app,75.00,13,750,4,3,1,"* ]]
	[ "${lines[3]}" = 3,get,bump,0x800040,,,7,150,1,0,1,0,0,false,8,16,slots,slots,slots ]
}

@test "a pipe stream and the newer weight layout give the same report as a file" {
	queue_scene
	"$BPFSCHED" c2c -j >expected
	"$BPFSCHED" c2c -j -i - <perf.data | cmp - expected
	queue_scene --pipe --weight-struct
	"$BPFSCHED" c2c -j -i - < <(cat perf.data) | cmp - expected
}

@test "-s sorts every level" {
	queue_scene
	c2c --csv -F symbol_view -s lcl_hitm
	[ "$(cut -d , -f 1 <<<"$output" | xargs)" = \
		"symbol_view peek bump 0x800040 put 0x800040 get put 0x800000 0x800040 bump 0x800040" ]
	c2c -j -s rmt_hitm
	assert_json '[.rows[0].writers[1].lines[].address] == ["0x800040", "0x800000"]'
	c2c -j -s symbol_view
	assert_json '[.rows[0] | .symbol, .writers[].symbol, .writers[1].lines[].address] ==
		["get", "bump", "put", "0x800000", "0x800040"]'
}

@test "-F picks and extends the columns; --top and --depth cut the tree" {
	queue_scene
	c2c -F symbol_view,total_stores --top 1 --depth 2
	[ "$(printf '%s\n' "${lines[@]:3}" | tr -s ' ')" = \
		$'get 13\n bump 7\n put 6\n(1 more row; --top 0 shows all)' ]
	c2c --depth 2
	[[ ${lines[1]} = *"Reader / writer / line" ]]
	run -2 "$BPFSCHED" c2c --depth 2 -F sharing
	[[ $output = *"needs --depth 3" ]]
	c2c -F +rmt_peer
	[[ ${lines[1]} = "Cycles %"*"Variable"*RmtPeer ]]
	c2c -j -F symbol --depth 1
	assert_json '.rows == [{symbol: "get"}, {symbol: "peek"}]'
	c2c --list-fields
	for name in cycles_percent total_stores symbol_view {lcl,rmt}_{hitm,peer}; do
		grep -q "^$name " <<<"$output"
	done
}

@test "a column of the latency report is refused by name, before any reading" {
	for option in -F -s; do
		for name in latency p99 avg_ns delay; do
			run -2 "$BPFSCHED" c2c -i missing $option $name
			[[ $output = *"'$name' belongs to the latency report"* ]]
		done
	done
	run -2 "$BPFSCHED" c2c -F nonsense
	[[ $output = *"unknown field 'nonsense'; choose from symbol_view"* ]]
}

@test "wrong values are wrong usage" {
	for argument in --display=all --line-size=48 --line-size=512 --depth=4 --time=5 --time=2,1 file; do
		run -2 "$BPFSCHED" c2c "$argument"
		[[ $output = *"${argument#*=}"* ]]
	done
}

@test "sharing is true only where a byte passes between threads" {
	scene <<-END
		# Each thread has its own counter, though one function reads and writes both.
		hitm 10 bump slots
		store 10 bump slots
		hitm 11 bump slots+8
		store 11 bump slots+8
		# Both have the same counter.
		hitm 10 bump slots+64
		store 11 bump slots+64
		# One of several bytes passes.
		hitm 10 bump slots+128
		hitm 10 bump slots+136
		store 11 bump slots+136
		store 11 bump slots+144
		# The other party was never sampled.
		hitm 10 bump slots+192
		store 10 bump slots+192
		# One thread, which moved.
		hitm 10 bump slots+256 cpu=0
		store 10 bump slots+256 cpu=1
	END
	assert_rows sharing,read_offsets,write_offsets,address -s address <<-END
		false,"0,8","0,8",0x800040
		true,0,0,0x800080
		true,"0,8","8,16",0x8000c0
		,0,0,0x800100
		true,0,0,0x800140
	END
}

@test "processes share a line through a file, at any address, but not through an equal address" {
	scene <<-END
		process 20 10
		memory 10 0x10000 0x2000 inode=7
		memory 20 0x50000 0x1000 inode=7 offset=0x1000
		hitm 10 get 0x11040
		store 20 put 0x50040
		hitm 10 peek head
		store 20 bump head
	END
	assert_rows reader,writer,address,sharing,variable <<<get,put,0x11040,true,
}

@test "the line size is the recording's, unless an option says otherwise" {
	scene --line-bytes 128 <<-END
		hitm 10 get head
		store 11 put slots
		store 11 bump slots+64
	END
	assert_rows writer,write_offsets <<<put,64
	assert_rows writer,write_offsets --double-cl <<<$'bump,128\nput,64'
	c2c -j --line-size 64
	assert_json '.rows == [] and .line_bytes == 64'
}

@test "a line under 0.1% of the snoops is hidden, and the report says so" {
	scene <<-END
		hitm 10 get head count=1000
		store 11 put head
		hitm 10 peek slots
		store 11 put slots
	END
	c2c
	[[ $output = *"2 shared lines"*"(1 of them hidden"* && $output != *peek* ]]
	assert_rows reader --show-all <<<$'get\npeek'
}

@test "peer snoops select the lines on Arm, and are pointed out elsewhere" {
	steps=$'peer 10 get head count=2\nremote-peer 10 get head\nstore 11 put tail'
	scene --arch aarch64 <<<"$steps"
	assert_rows lcl_peer,rmt_peer,lcl_hitm <<<2,1,0
	c2c
	[[ $output = *"LclPeer  RmtPeer"* ]]
	scene <<<"$steps"
	c2c
	assert_warned "--display peer"
}

@test "whatever is left out is counted" {
	scene <<-END
		hitm 10 get head
		store 11 put head
		lost 5
		neither 10 get head count=4
		hitm 10 get 0 count=3
		store 11 0x1234 head count=2
	END
	c2c -j
	assert_json '.health == {dropped: 5, undecoded: 4, no_address: 3, no_symbol: 2}'
	assert_json '.rows[0] | .loads == 1 and .total_stores == 1'
	[ ${#stderr_lines[@]} = 4 ]
}

@test "loads without stores are explained" {
	scene <<<"hitm 10 get head"
	c2c
	assert_warned "no stores were sampled"
}

@test "--time keeps the samples of a span, and the mappings from before it" {
	scene <<-END
		hitm 10 get head count=500
		hitm 10 peek head count=500
		store 11 put head
	END
	assert_rows reader --time 1.0000006, <<<peek
	run -1 "$BPFSCHED" c2c --time 5,6
	[[ $output = *"no memory samples within --time"* ]]
}

@test "a stream that is cut short is reported as far as it goes, with a warning" {
	make_sample 1 --pipe
	run --separate-stderr "$BPFSCHED" c2c -j -i - < <(head -c 50001 perf.data)
	assert_json '.total.loads > 0 and (.rows | length > 0)'
	[[ $stderr = *"offset"* ]]
}

@test "a missing file, another kind of file and a full disk fail; a closed pipe does not" {
	run -1 "$BPFSCHED" c2c
	[[ $output = *perf.data* ]]
	run -1 "$BPFSCHED" c2c -i "$BATS_FILE_TMPDIR/app"
	make_sample 1 --mixed 20000
	run -1 bash -c '"$0" c2c >/dev/full' "$BPFSCHED"
	[[ $output = *"No space left"* ]]
	run -0 bash -c 'set -o pipefail; "$0" c2c -j --show-all | head -c 1' "$BPFSCHED"
}
