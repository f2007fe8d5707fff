# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# `check`, with each requirement really taken away. container.bats has seccomp.

bats_require_minimum_version 1.5.0
load helpers

# with_capabilities LIST COMMAND...: still root, but with only those, such as +bpf.
with_capabilities() {
	setpriv --bounding-set "-all${1:+,$1}" "${@:2}"
}

# without_path DIRECTORY COMMAND...
without_path() {
	unshare --mount sh -c 'mount -t tmpfs none "$0" && exec "$@"' "$@"
}

# assert_failed NAMES WRAPPER...: exactly these fail, and latency then gives the same advice.
assert_failed() {
	local fix

	run -1 --separate-stderr "${@:2}" "$BPFSCHED" check -j
	assert_json '.can_measure == false and ([.checks[] | select(.status == "failed") | .name] | join(" ")) == "'"$1"'"'
	fix=$(jq -r 'first(.checks[] | select(.status == "failed")).fix' <<<"$output")
	[ ${#fix} -gt 20 ]
	run -1 "${@:2}" "$BPFSCHED" latency -d 0.1
	[[ ${#lines[@]} = 1 && $output = *"$fix"* ]]
}

@test "with the two capabilities alone, all that needs BPF works" {
	need_root
	need_bpf
	run -0 --separate-stderr with_capabilities +bpf,+perfmon "$BPFSCHED" check -j
	assert_json '.report == "check" and .can_measure and (.checks | length == 13) and
		all(.checks[]; (.status == "limited") == (.fix != null)) and
		all(.checks[] | select(.name == ("btf", "cap_bpf", "cap_perfmon", "latency", "why", "record"));
			.status == "ok")'
	[ -z "$stderr" ]
}

@test "the table names the kernel, the cgroup layout and its own cgroup" {
	need_bpf
	need_cgroups
	make_cgroup $'pod/odd\e'
	run -0 in_cgroup $'pod/odd\e' "$BPFSCHED" check
	[[ ${lines[0]} = ok*kernel*"$(uname -r)"* ]]
	[[ $output = *" $CGROUP_MOUNT"$'\n'* ]]
	[[ $output = *"$(cgroup_path 'pod/odd\x1b')"* ]]
	[ "${lines[-1]}" = "bpfsched can measure here." ]
}

@test "each missing capability is named" {
	need_root
	need_bpf
	assert_failed "cap_bpf cap_perfmon" with_capabilities ''
	assert_failed cap_bpf with_capabilities +perfmon
	[[ $output = *"needs CAP_BPF:"* ]]
	assert_failed cap_perfmon with_capabilities +bpf
	[[ $output = *"needs CAP_PERFMON:"* ]]
	run -1 with_capabilities '' "$BPFSCHED" check
	[[ $output = *"failed   cap_bpf"*"fix: "*"untried  latency"* ]]
}

@test "a user namespace is named, although it has every capability" {
	need_root
	need_bpf
	assert_failed namespaces unshare --map-root-user
}

@test "missing BTF is named" {
	need_root
	need_bpf
	assert_failed btf without_path /sys/kernel/btf
}

@test "private namespaces and no cgroup filesystem do not keep it from measuring" {
	need_root
	need_bpf
	run -0 --separate-stderr unshare --pid --fork --mount-proc --cgroup \
		sh -c 'umount --recursive --lazy /sys/fs/cgroup && exec "$0" check -j' "$BPFSCHED"
	assert_json '.checks | INDEX(.name) | .cgroups.status == "limited" and .why.status == "ok" and
		(.namespaces.detail | test("own pid .* own cgroup "))'
}
