# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# What a newcomer does, each in a fresh Debian 12. `make test-package` runs these.

load ../cli/helpers

SYSTEMS=$ROOT/build/test-package
SYSTEM=$SYSTEMS/system

setup_file() {
	need_root
	need_bpf
	need_command debootstrap git
	remove "$SYSTEMS"
	mkdir -p "$SYSTEMS"
	# shellcheck source=tools/debian.bash
	. "$ROOT/tools/debian.bash"
	unshare --mount debootstrap --variant=minbase --include=sudo bookworm "$SYSTEMS/fresh" \
		"$(debian_mirror)"
	cp /etc/hosts "$SYSTEMS/fresh/etc/"
	printf '#!/bin/sh\nexit 101\n' | install /dev/stdin "$SYSTEMS/fresh/usr/sbin/policy-rc.d"
	echo 'newcomer ALL=(ALL) NOPASSWD: ALL' >"$SYSTEMS/fresh/etc/sudoers.d/newcomer"
	"$BATS_TEST_DIRNAME/enter" "$SYSTEMS/fresh" useradd --create-home --shell /bin/bash newcomer
}

teardown_file() {
	remove "$SYSTEMS"
}

setup() {
	remove "$SYSTEM"
	cp -a "$SYSTEMS/fresh" "$SYSTEM"
}

remove() {
	rm -rf --one-file-system "$1"
}

# newcomer SCRIPT: runs it in that user's home.
newcomer() {
	"$BATS_TEST_DIRNAME/enter" "$SYSTEM" runuser --login newcomer --command "set -e; $1"
}

assert_installed_program_measures() {
	newcomer 'cd /; sudo bpfsched latency -j --by comm -- sh -c "sleep 0.1; sleep 0.1"' \
		>"$BATS_TEST_TMPDIR/report"
	assert_json 'any(.rows[]; .comm == "sleep" and .count >= 2)' "$BATS_TEST_TMPDIR/report"
}

@test "deb: it brings its libraries, runs without a compiler, and leaves nothing behind" {
	cp "$RELEASE_DIR/bpfsched_${VERSION}_$(dpkg --print-architecture).deb" "$SYSTEM/tmp/"
	newcomer 'sudo apt-get update; sudo apt-get -y --no-install-recommends install /tmp/*.deb man-db'
	[ ! -e "$SYSTEM/usr/bin/cc" ]
	assert_installed_program_measures
	newcomer 'man bpfsched latency' | grep -e --slower-than
	newcomer 'sudo apt-get -y purge bpfsched'
	[ -z "$(find "$SYSTEM/usr" "$SYSTEM/etc" -name '*bpfsched*')" ]
}

@test "archive: it builds and installs without git" {
	cp "$RELEASE_DIR/bpfsched-$VERSION.tar.gz" "$SYSTEM/tmp/"
	newcomer "sudo apt-get update; sudo apt-get -y --no-install-recommends install make
		tar xf /tmp/*.tar.gz; cd bpfsched-$VERSION
		sudo make deps; make -j2; sudo make install
		cd; sudo rm -r bpfsched-$VERSION"
	assert_installed_program_measures
}

@test "clone: the README's commands show the demo, pass the tests and install" {
	git clone --quiet --bare --no-local "$ROOT" "$SYSTEM/srv/bpfsched.git"
	newcomer 'sudo apt-get update; sudo apt-get -y --no-install-recommends install git make
		sudo chown -R newcomer /srv/bpfsched.git; git clone file:///srv/bpfsched.git'
	newcomer 'cd bpfsched; sudo make deps demo'
	newcomer 'cd bpfsched; sudo make deps test' | tee "$BATS_TEST_TMPDIR/tests"
	grep -E '# skip|^[0-9]+ passed' -i "$BATS_TEST_TMPDIR/tests" | sed 's/^/# there: /' >&3
	grep -E '^[1-9][0-9]* passed, 0 failed' "$BATS_TEST_TMPDIR/tests"
	newcomer 'sudo make -C bpfsched install; sudo rm -r bpfsched'
	assert_installed_program_measures
}
