# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# For the runners of the host's tests and of the guests'.

# run_aside FOLDER FUNCTION ITEM: gathers its results in FOLDER, and prints them in one piece.
run_aside() {
	local results=$1/${3//\//_}.tap

	"$2" "$3" >"$results"
	flock "$1" cat "$results"
}

# run_in_lanes LANES FOLDER FUNCTION ITEM...: FUNCTION for each ITEM, LANES of them at a time.
run_in_lanes() {
	local item started=0

	for item in "${@:4}"; do
		((started++ < $1)) || wait -n
		run_aside "$2" "$3" "$item" &
	done
	wait
}
