#compdef bpfsched
# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause

# _bpfsched_look_up COMMAND: sets the caller's subcommands, specifications, fields and operand.
_bpfsched_look_up() {
	subcommands=() specifications=() fields=() operand=none
	case $1 in
	help)
		_bpfsched_look_up ''
		specifications=()
		;;
	# @TABLES@
	esac
}

_bpfsched_fields() {
	compset -P '*[,+]'
	_describe -t fields field fields -qS ,
}

_bpfsched_cgroups() {
	local root=/sys/fs/cgroup

	[[ ! -e $root/cpu/cpu.shares ]] || root+=/cpu
	compset -P '*,'
	if [[ $PREFIX = /sys/* ]]; then
		_path_files -/
	else
		compset -P /
		_path_files -W $root -/
	fi
}

# _arguments has cut $words down to the operands.
_bpfsched_operands() {
	if ((CURRENT == 1 && $#subcommands)); then
		_describe -t commands command subcommands && return
	fi
	case $operand in
	command) _normal ;;
	file) _files ;;
	*) return 1 ;;
	esac
}

_bpfsched() {
	local -a subcommands specifications fields
	local name operand

	_bpfsched_look_up ''
	while ((CURRENT > 2)) && [[ $words[2] = help || -n ${(M)subcommands:#$words[2]:*} ]]; do
		name+=${name:+ }$words[2]
		_bpfsched_look_up $name
		shift words
		((CURRENT--))
	done
	if [[ $operand = command ]]; then
		_arguments -s -S : $specifications '(-)*::: :_bpfsched_operands'
	else
		_arguments -s -S : $specifications '*::: :_bpfsched_operands'
	fi
}

_bpfsched "$@"
