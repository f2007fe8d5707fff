# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# The image in runc on cgroup v2, with Debian's kernel.perf_event_paranoid of 3.
# guests: all

load ../cli/helpers
load ../cli/container_helpers

teardown() {
	remove_containers
}

@test "a sidecar names its pod's victim and the hog's cgroup, and perf script reads its stream" {
	need_image
	[ "$CGROUP_VERSION" = 2 ]
	# Before 5.11, BPF maps count as locked memory.
	[ "$GUEST" != 5.10 ] || ulimit -l unlimited
	unpack_image
	start_victim_and_hog
	stream=$BATS_TEST_TMPDIR/stream
	sidecar why --pod --by cgroup -o - -d 1 >"$stream"

	run -0 --separate-stderr "$BPFSCHED" why -i "$stream" --by cgroup -j
	assert_names_victim_and_hog
	[[ $output != *secret-hog* ]]
	run -0 --separate-stderr perf script -i - <"$stream"
	[[ $output = *bpfsched:latency*"$VICTIM"* && $output = *"$HOG"* ]]
}
