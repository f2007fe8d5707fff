# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# Takes a guest's CPUs away and brings them back.

# set_online CPU 0|1
set_online() {
	echo "$2" >"/sys/devices/system/cpu/cpu$1/online"
}

# bounce CPU
bounce() {
	set_online "$1" 0
	set_online "$1" 1
}

teardown() {
	local switch

	for switch in /sys/devices/system/cpu/cpu[1-9]*/online; do
		echo 1 >"$switch"
	done
	clean_up
}

# has_opened NAME CPU TIMES: background process NAME, under -v, has opened events there that often.
has_opened() {
	(($(grep -c "CPU $2 is online" "$BATS_TEST_TMPDIR/$1.err") >= $3))
}

# sum_of EVENT CPU: over all the intervals of the `stat -A -j` in report.json.
sum_of() {
	jq -s "map(select(.event == \"$1\" and .cpu == \"$2\") | $COUNT) | add | floor" report.json
}
