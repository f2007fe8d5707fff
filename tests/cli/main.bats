# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# What holds for the program as a whole, and for every command.
# concurrent: yes

load helpers

@test "an error stays one line of text, whatever bytes it quotes" {
	run "$BPFSCHED" $'a\nb\033[2J\xff'
	[ "$status" = 2 ]
	[[ $output = "bpfsched: 'a\\x0ab\\x1b[2J\\xff' is not a command;"* ]]
}

@test "every command's help has examples, and an unknown option is wrong usage" {
	[ -n "$(command_names)" ]
	for name in $(command_names); do
		"$BPFSCHED" help "$name" | sed -n '/^Examples:$/,$p' | grep "bpfsched $name" ||
			fail "$name has no example"
		run "$BPFSCHED" "$name" --no-such-option
		[ "$status" = 2 ]
	done
}
