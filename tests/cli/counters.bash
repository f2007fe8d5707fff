# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# What the tests of counters and profile samples share.
# shellcheck disable=SC2034 # the variables are for the tests

# For jq: the count in a line of `stat -j`, with 0 for one that was not counted.
COUNT='(."counter-value" | tonumber? // 0)'

need_no_pmu() {
	local devices=/sys/bus/event_source/devices

	if [ -e $devices/cpu ] || compgen -G "$devices/*/cpus" >/dev/null; then
		skip "needs a machine without a PMU"
	fi
}

# csv_count EVENT FILE: the whole part of its count in a report of `-x,`.
csv_count() {
	local count event

	while IFS=, read -r count _ event _; do
		[ "$event" != "$1" ] || echo "${count%.*}"
	done <"$2"
}
