# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# How `bpfsched c2c` names functions and variables, in real ELF files.
# concurrent: yes

load helpers
load c2c

BASE=0x555500000000
KERNEL=0xffffffff81000000

# build FILE PREFIX [FLAG...]: has the local functions PREFIX_get and PREFIX_put, the variables
# PREFIX_data and PREFIX_bss, and the global function PREFIX_api. Each PREFIX has its own build id.
build() {
	cc -xc - -o "$1" "${@:3}" <<-END
		_Alignas(64) static long $2_data[8] = { $(cksum <<<"$2" | cut -d " " -f 1) }, $2_bss[2048];
		static long $2_get(void) { return $2_data[0] + $2_bss[0]; }
		static void $2_put(void) { $2_data[1] = $2_bss[1] = 1; }
		long $2_api(void) { $2_put(); return $2_get(); }
		int main(void) { return 0; }
	END
}

# contend TID PREFIX [VARIABLE]: the steps of a script.
contend() {
	echo "hitm $1 $2_get+4 ${3:-$2_data}"
	echo "store $1 $2_put+4 ${3:-$2_data}+8"
}

# record_program FILE PREFIX [MAP_OPTION...]
record_program() {
	make_sample - <<-END
		process 10
		map 10 $1 base=$BASE ${*:3}
		$(contend 10 "$2")
	END
}

# assert_names PREFIX [ARGUMENT...]
assert_names() {
	assert_rows reader,writer,variable "${@:2}" <<<"$1_get,$1_put,$1_data"
	assert_quiet
}

# assert_addresses WARNING [ARGUMENT...]
assert_addresses() {
	c2c -j "${@:2}"
	assert_json '.rows | length == 1 and (.[0] | (.symbol, .writers[0].symbol | test("^0x[0-9a-f]+$"))
		and .writers[0].lines[0].variable == null)'
	assert_warned "$1"
	[ ${#stderr_lines[@]} = 1 ]
}

build_id_of() {
	readelf -n "$1" | awk '/Build ID/ { print $3 }'
}

split_debug_file() {
	objcopy --only-keep-debug "$1" "$1.debug"
	objcopy --strip-all --add-gnu-debuglink="$1.debug" "$1"
}

@test "names come from fixed, PIE and static programs and from libraries" {
	for kind in "0 -no-pie" "0 -static" "$BASE -pie -fPIE" "$BASE -shared -fPIC" \
		"$BASE -pie -fPIE -Wl,-z,noseparate-code" "$BASE -pie -fPIE -Wl,-z,max-page-size=0x200000" \
		"$BASE -pie -fPIE -fuse-ld=gold" "$BASE -pie -fPIE -Wl,--build-id=md5"; do
		echo "$kind"
		# shellcheck disable=SC2086 # several flags
		build app one ${kind#* }
		make_sample - <<-END
			process 10
			map 10 app base=${kind%% *}
			$(contend 10 one)
			$(contend 10 one one_bss+0x3000)
		END
		assert_rows reader,writer,variable -s variable <<-END
			one_get,one_put,one_bss
			one_get,one_put,one_data
		END
	done
}

@test "a program that lld laid out, with segments that share a page of the file" {
	need_command ld.lld
	build app one -pie -fPIE -fuse-ld=lld
	record_program app one
	assert_names one
}

@test "a stripped program gets its names from a debug file, wherever that is kept" {
	mkdir -p root/bin
	build root/bin/app one
	record_program root/bin/app one as=/bin/app
	split_debug_file root/bin/app
	id=$(build_id_of root/bin/app)
	assert_names one --symfs root

	previous=root/bin/app.debug
	for place in root/bin/.debug/app.debug root/usr/lib/debug/bin/app.debug \
		"root/usr/lib/debug/.build-id/${id:0:2}/${id:2}.debug" \
		"$HOME/.debug/.build-id/${id:0:2}/${id:2}/debug"; do
		mkdir -p "${place%/*}"
		mv "$previous" "$place"
		previous=$place
		assert_names one --symfs root
	done
	rm "$previous"
	assert_addresses "is stripped, and no debug file matches it" --symfs root
}

@test "the debug file of another build is passed over, by build id or else by checksum" {
	for style in sha1 none; do
		build app one -Wl,--build-id=$style
		build other two -Wl,--build-id=$style
		record_program app one
		split_debug_file app
		assert_names one
		objcopy --only-keep-debug other app.debug
		assert_addresses "no debug file matches it"
	done
}

@test "a stripped library keeps its exported names, and lends them to no other code" {
	build lib.so one -shared -fPIC
	make_sample - <<-END
		process 10
		map 10 lib.so base=$BASE
		hitm 10 one_api+4 one_data
		store 10 one_put+4 one_data
	END
	put=$(nm lib.so | awk '/one_put/ { print $1 }')
	strip lib.so
	assert_rows reader,writer <<<"one_api,$(printf %#x $((16#$put + 4)))"
	c2c
	[[ $output = *" 0x"*" in lib.so"* ]]
}

@test "a build id that does not match gives a warning and addresses" {
	for place in header mmap; do
		build app one
		recorded=$(build_id_of app)
		record_program app one id=$place
		assert_names one
		build app two
		assert_addresses "$PWD/app has build id $(build_id_of app), but $recorded was recorded"
	done
}

@test "a pipe stream's build ids count even when they come last" {
	build app one
	make_sample - --pipe <<<"process 10"$'\n'"map 10 app base=$BASE"$'\n'"$(contend 10 one)"
	assert_names one
	build app two
	assert_addresses "was recorded" -i - <perf.data
}

@test "perf's build-id cache stands in for a program that was rebuilt" {
	build app one
	record_program app one
	id=$(build_id_of app)
	install -D app "$HOME/.debug/.build-id/${id:0:2}/${id:2}/elf"
	build app two
	assert_names one
}

@test "a mapping without a build id shares that of the file's other mappings" {
	build app one
	make_sample - <<-END
		process 10
		process 20
		map 10 app base=$BASE id=none
		map 20 app base=$BASE id=mmap
		$(contend 10 one)
		$(contend 20 one)
	END
	c2c -j
	assert_json '[.rows[] | .symbol, .total_stores] == ["one_get", 2]'
	build app two
	assert_addresses "was recorded"
}

@test "two builds under one path get names only where the recording tells them apart" {
	build app one
	build old two
	for place in mmap header; do
		make_sample - <<-END
			process 10
			process 20
			map 10 app base=$BASE id=$place
			map 20 old base=$BASE id=$place as=$PWD/app
			$(contend 10 one)
			$(contend 20 two)
		END
		c2c -j
		named=$(jq '[.rows[] | select(.symbol == "one_get") | .total_stores] | add // 0' <<<"$output")
		if [ $place = mmap ]; then
			[ "$named" = 1 ]
		else
			[ "$named" = 0 ]
			assert_warned "several build ids"
		fi
	done
}

@test "--symfs is the root, also for absolute symbolic links" {
	mkdir -p root/opt root/srv
	build root/opt/real one
	ln -s /opt/real root/srv/bpfsched-test
	record_program root/opt/real one as=/srv/bpfsched-test
	assert_addresses "cannot open /srv/bpfsched-test: No such file or directory; --symfs"
	assert_names one --symfs root
	assert_names one --symfs "$PWD/root/"
	run -1 "$BPFSCHED" c2c --symfs nowhere
	[[ $output = *"--symfs: cannot open the directory nowhere"* ]]
}

@test "a program that is cut short, not ELF or a FIFO gives addresses" {
	build app one
	record_program app one
	truncate -s 3000 app
	assert_addresses "$PWD/app"
	echo text >app
	assert_addresses "is not an ELF file"
	rm app
	mkfifo app
	assert_addresses "is not an ELF file"
}

@test "a child has its parent's names but its own lines, and exec replaces both" {
	build first one
	build second two
	make_sample - <<-END
		process 10
		map 10 first base=$BASE
		process 20 10
		$(contend 20 one)
		store 10 one_api one_data count=7
		exec 20
		map 20 second base=$BASE
		$(contend 20 two)
	END
	assert_rows reader,writer,total_stores,variable <<-END
		one_get,one_put,1,one_data
		two_get,two_put,1,two_data
	END
}

@test "a library that is mapped over another takes over its addresses from then on" {
	build first.so one -shared -fPIC
	build second.so two -shared -fPIC
	make_sample - <<-END
		process 10
		memory 10 0x10000 0x1000
		map 10 first.so base=$BASE
		$(contend 10 one 0x10000)
		map 10 second.so base=$BASE
		$(contend 10 two 0x10040)
	END
	assert_rows reader,writer,address <<-END
		one_get,one_put,0x10000
		two_get,two_put,0x10040
	END
}

@test "threads keep their names after the main thread has left" {
	build app one
	make_sample - <<-END
		process 9
		process 10 9
		map 10 app base=$BASE
		thread 10 11
		exit 10
		$(contend 11 one)
	END
	assert_names one
}

@test "C++ and both of Rust's manglings are made readable" {
	cc -xc - -o app <<-'END'
		_Alignas(64) long slots[8] __asm__("_ZN4shop5Queue5slotsE");
		#define FUNCTION(name, symbol) void name(void) __asm__(symbol); void name(void) {}
		FUNCTION(cxx, "_ZNK4shop4RingIiLm8EE3popERi")
		FUNCTION(legacy, "_ZN4shop5queue13Ring$LT$T$GT$4push17h0123456789abcdefE")
		FUNCTION(v0, "_RNvNtCs1234_4shop5queue4peek")
		int main(void) { return 0; }
	END
	make_sample - <<-END
		process 10
		map 10 app base=$BASE
		hitm 10 _ZNK4shop4RingIiLm8EE3popERi _ZN4shop5Queue5slotsE weight=200
		hitm 10 _RNvNtCs1234_4shop5queue4peek _ZN4shop5Queue5slotsE
		store 10 _ZN4shop5queue13Ring\$LT\$T\$GT\$4push17h0123456789abcdefE _ZN4shop5Queue5slotsE
	END
	assert_rows reader,writer,variable <<-END
		"shop::Ring<int, 8ul>::pop",shop::queue::Ring<T>::push,shop::Queue::slots
		shop::queue::peek,shop::queue::Ring<T>::push,shop::Queue::slots
	END
}

@test "a name of any bytes stays text in every format" {
	build app one
	record_program app one
	objcopy --redefine-sym one_get=$'=a,"\e[2J\xff\n' app
	for format in --top=1 --csv -j; do
		c2c $format
		[[ $output = *'[2J'* && $output != *$'\e'* && $output != *$'\xff'* ]]
	done
	assert_json '.rows[0].symbol | startswith("=a,\"")'
}

@test "generated code is shown by address, and unmapped code is counted" {
	make_sample - <<-END
		process 10
		memory 10 0x40000 0x1000 code=1
		hitm 10 0x40010 0x9000
		store 10 0x40020 0x9000
		store 10 0x50000 0x9000 count=3
	END
	assert_rows reader,writer <<<0x40010,0x40020
	assert_warned "comes from no file"
	assert_warned "3 samples on shared lines come from code without a symbol"
}

## The kernel

write_kallsyms() {
	cat >kallsyms <<-END
		ffffffff81000000 T _text
		ffffffff81000100 T __read_lock
		ffffffff81000100 T read_lock
		ffffffff81000200 t write_lock
		ffffffff81000300 T _etext
		ffffffff82000000 D _sdata
		ffffffff82000000 d big_lock
		ffffffff82000040 D __start_tables
		ffffffff82001000 D __stop_tables
		ffffffffc0000000 t driver_poll	[driver]
	END
}

# record_kernel TEXT_ADDRESS [OPTION]: two processes meet on a line.
record_kernel() {
	make_sample - <<-END
		kernel $*
		process 10
		process 20
		hitm 10 $1+0x110 $1+0x1000000 weight=200
		store 20 $1+0x210 $1+0x1000000
		hitm 10 0xffffffffc0000010 $1+0x1000080
		store 20 $1+0x210 $1+0x1000088
	END
}

@test "--kallsyms names the kernel's functions, modules and variables, but not its sections" {
	write_kallsyms
	record_kernel $KERNEL
	for _ in as_is with_crlf; do
		assert_rows reader,writer,sharing,variable --kallsyms kallsyms <<-END
			read_lock,write_lock,true,big_lock
			driver_poll,write_lock,false,
		END
		assert_quiet
		sed -i 's/$/\r/' kallsyms
	done
	c2c
	assert_warned "the kernel's names need --kallsyms"
	[[ $output = *"0xffffffff81000110 in [kernel.kallsyms]"* ]]
}

@test "a list from another boot is shifted, and names no modules" {
	write_kallsyms
	record_kernel 0xffffffff9a000000
	assert_rows reader,writer,variable --kallsyms kallsyms <<-END
		read_lock,write_lock,big_lock
		0xffffffffc0000010,write_lock,
	END
	assert_warned "from another boot"
}

@test "the running kernel names its own code, but not that of another build" {
	need_root
	need_perf 6.1
	text=0x$(awk '$3 == "_text" { print $1 }' /proc/kallsyms)
	schedule=0x$(awk '$3 == "schedule" { print $1 }' /proc/kallsyms)
	((text)) || skip "this kernel hides its addresses"
	make_sample - <<-END
		kernel $text id=$(perf_run 6.1 buildid-list -k)
		process 10
		hitm 10 $schedule+4 0x9000
		store 10 $schedule+8 0x9000
	END
	assert_rows reader,writer --kallsyms /proc/kallsyms <<<schedule,schedule
	assert_quiet

	record_kernel $KERNEL id=0123456789abcdef0123456789abcdef01234567
	c2c -j --kallsyms /proc/kallsyms
	assert_json '.rows | length == 2 and all(.symbol | startswith("0x"))'
	assert_warned "but 0123456789abcdef0123456789abcdef01234567 was recorded"
}

@test "a list that is missing, empty or without addresses is refused with the cure" {
	record_kernel $KERNEL
	run -1 "$BPFSCHED" c2c --kallsyms kallsyms
	[[ $output = *"cannot open kallsyms"* ]]
	: >kallsyms
	run -1 "$BPFSCHED" c2c --kallsyms kallsyms
	[[ $output = *"sudo cat /proc/kallsyms"* ]]
	echo "0000000000000000 T _text" >kallsyms
	run -1 "$BPFSCHED" c2c --kallsyms kallsyms
	[[ $output = *kptr_restrict* ]]
}
