# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# Runs the image in runc as a kubelet would: in a pod's cgroup, as a user that is not root, with no
# ambient capabilities and with no_new_privs. These need helpers.bash too.

IMAGE_ARCHIVE=$ROOT/build/bpfsched-image.tar
[ "${GUEST-}" != arm64 ] || IMAGE_ARCHIVE=$BUILD/bpfsched-image.tar
SECCOMP_PROFILE=$ROOT/tools/deploy/seccomp.json

OWN_POD=11111111-aaaa-4bbb-8ccc-111111111111
OTHER_POD=22222222-aaaa-4bbb-8ccc-222222222222
printf -v SIDECAR 'a%063d' 1
printf -v VICTIM 'b%063d' 2
printf -v HOG 'c%063d' 3

need_image() {
	need_bpf
	need_cgroups
	[ -e "$IMAGE_ARCHIVE" ] || skip_outside_ci "needs \`make image\`"
}

# container_cgroup POD CONTAINER
container_cgroup() {
	cgroup_path "kubepods/burstable/pod$1/$2"
}

# Makes the two root filesystems, `image` and `workload`.
unpack_image() {
	local dir=$BATS_TEST_TMPDIR layer libraries

	need_command runc
	mkdir "$dir/image" "$dir/workload"
	layer=$(tar -xOf "$IMAGE_ARCHIVE" manifest.json | jq -r '.[0].Layers[0]')
	tar -xOf "$IMAGE_ARCHIVE" "$layer" |
		tar -x --warning no-unknown-keyword --xattrs --xattrs-include security.capability -C "$dir/image"
	cp "$WORKLOADS/load" "$dir/workload"
	mapfile -t libraries < <(ldd "$WORKLOADS/load" 2>/dev/null | grep -o '/[^ ]*')
	[ ${#libraries[@]} = 0 ] || cp -L --parents -t "$dir/workload" "${libraries[@]}"
}

# run_container ROOTFS POD CONTAINER FILTER COMMAND...: jq's FILTER completes the configuration.
run_container() {
	local bundle=$BATS_TEST_TMPDIR/bundle-$3

	mkdir -p "$bundle"
	jq --arg root "$BATS_TEST_TMPDIR/$1" --arg cgroup "$(container_cgroup "$2" "$3")" \
		--slurpfile seccomp "$SECCOMP_PROFILE" --null-input --raw-input '{
		ociVersion: "1.0.2",
		root: {path: $root, readonly: true},
		process: {args: [inputs], cwd: "/", user: {uid: 65534, gid: 65534}, noNewPrivileges: true,
			capabilities: {}},
		mounts: [
			{destination: "/proc", type: "proc", source: "proc"},
			{destination: "/dev", type: "tmpfs", source: "tmpfs"},
			{destination: "/sys", type: "sysfs", source: "sysfs", options: ["ro"]},
			{destination: "/sys/fs/cgroup", type: "cgroup", source: "cgroup", options: ["ro"]}],
		linux: {cgroupsPath: $cgroup,
			namespaces: [{type: ("pid", "mount", "network", "cgroup", "ipc", "uts")}]}
	} | '"$4" < <(printf '%s\n' "${@:5}") >"$bundle/config.json"
	runc --root "$BATS_TEST_TMPDIR/runc" run --bundle "$bundle" "$3"
}

# sidecar ARGUMENT...: bpfsched with the privileges and the memory of tools/deploy/sidecar.yaml.
# $CHANGE is a jq filter that alters them.
# shellcheck disable=SC2016 # the variable is jq's
sidecar() {
	run_container image $OWN_POD "$SIDECAR" '
		.process.capabilities["bounding", "permitted", "effective"] = ["CAP_BPF", "CAP_PERFMON"] |
		.linux.seccomp = $seccomp[0] | .linux.resources.memory.limit = 128 * 1024 * 1024 |
		'"${CHANGE:-.}" /usr/bin/bpfsched "$@"
}

# A victim in the sidecar's pod and a hog in another, both for CPU 0. SIGUSR1 starts their work.
hold_victim_and_hog() {
	start_background victim run_container workload $OWN_POD "$VICTIM" . \
		/load service -s -c 0 -d 240 -n victim
	start_background hog run_container workload $OTHER_POD "$HOG" . \
		/load hog -s -c 0 -d 240 -n secret-hog
	WAIT_SECONDS=120 wait_for_output victim ready
	WAIT_SECONDS=120 wait_for_output hog ready
}

start_victim_and_hog() {
	hold_victim_and_hog
	signal_containers USR1 "$VICTIM" "$HOG"
}

container_pid() {
	[[ $(<"$BATS_TEST_TMPDIR/runc/$1/state.json") =~ \"init_process_pid\":([0-9]+) ]] &&
		echo "${BASH_REMATCH[1]}"
}

# signal_containers SIGNAL CONTAINER...
signal_containers() {
	local container

	for container in "${@:2}"; do
		kill -s "$1" "$(container_pid "$container")"
	done
}

# For teardown. A runtime makes the test's cgroups in every hierarchy, and leaves their parents.
remove_containers() {
	local state hierarchy

	for state in "$BATS_TEST_TMPDIR"/runc/*; do
		[ ! -e "$state/state.json" ] || signal_containers KILL "${state##*/}" || :
	done
	clean_up
	for hierarchy in /sys/fs/cgroup/*; do
		[ ! -d "$hierarchy$(cgroup_path)" ] ||
			wait_for find "$hierarchy$(cgroup_path)" -depth -type d -delete
	done
}

# assert_names_victim_and_hog: of `why --by cgroup -j` in $output.
assert_names_victim_and_hog() {
	assert_json '.rows[] | select(.container_id == "'"$VICTIM"'") |
		.cgroup == "'"$(container_cgroup $OWN_POD "$VICTIM")"'" and .pod_uid == "'$OWN_POD'" and
		any(.culprits[]; .cgroup == "'"$(container_cgroup $OTHER_POD "$HOG")"'" and .delay_ns > 0)'
	[[ ${output-} = *"\"$VICTIM\""* ]]
}
