# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# bash completion for bpfsched. It needs the bash-completion package.
# shellcheck shell=bash

# _bpfsched_look_up COMMAND: sets the caller's subcommands, options, takes, fields and operand.
_bpfsched_look_up() {
	subcommands='' options='' takes=() fields='' operand=none
	case $1 in
	help)
		_bpfsched_look_up ''
		options=
		;;
	# @TABLES@
	esac
}

_bpfsched_words() {
	mapfile -t COMPREPLY < <(compgen -W "$1" -- "$cur")
}

# _bpfsched_list WORDS: completes the last item of a list such as +a,b.
_bpfsched_list() {
	local last=${cur##*[,+]}

	mapfile -t COMPREPLY < <(compgen -P "${cur%"$last"}" -W "$1" -- "$last")
	compopt -o nospace
}

_bpfsched_cgroups() {
	local root=/sys/fs/cgroup last=${cur##*,} path

	[ ! -e $root/cpu/cpu.shares ] || root+=/cpu
	[[ $last = /* ]] || root+=/
	[[ $last != /sys/* ]] || root=
	while IFS= read -r path; do
		printf -v path %q "${path#"$root"}"
		COMPREPLY+=("${cur%"$last"}$path/")
	done < <(compgen -d -- "$root$last")
	compopt -o nospace
}

_bpfsched_value() {
	case $1 in
	fields) _bpfsched_list "$fields" ;;
	cgroups) _bpfsched_cgroups ;;
	pids) _bpfsched_list "$(_pids)" ;;
	file) _filedir ;;
	directory) _filedir -d ;;
	*\|*) _bpfsched_words "${1//|/ }" ;;
	esac
}

# _bpfsched_takes WORD: what the word after it must be. In a cluster such as -aF the last counts.
_bpfsched_takes() {
	local flag=$1 i

	if [[ $1 = -[!-]* ]]; then
		for ((i = 1; i < ${#1} - 1; i++)); do
			[ -z "${takes[-${1:i:1}]-}" ] || return
		done
		flag=-${1: -1}
	fi
	[[ $flag != -* ]] || echo "${takes[$flag]-}"
}

# _bpfsched_command N: words[N] starts the command to run. bash's own count of the words differs,
# for it splits --by=cpu in three.
_bpfsched_command() {
	local before offset=0

	printf -v before %s "${words[@]:0:$1}"
	while [[ -n $before && $offset -lt $COMP_CWORD ]]; do
		before=${before#"${COMP_WORDS[offset++]}"}
	done
	_command_offset $offset
}

_bpfsched() {
	local cur prev words cword split
	local subcommands options fields operand name='' kind='' i
	local -A takes

	_init_completion -s || return
	_bpfsched_look_up ''
	for ((i = 1; i < cword; i++)); do
		if [ -n "$kind" ]; then
			kind=
		elif [[ " $subcommands help " = *" ${words[i]} "* ]]; then
			name+=${name:+ }${words[i]}
			_bpfsched_look_up "$name"
		elif [[ $operand = command && ${words[i]} = -- ]]; then
			_bpfsched_command $((i + 1))
			return
		elif [[ $operand = command && ${words[i]} != -* ]]; then
			_bpfsched_command $i
			return
		else
			kind=$(_bpfsched_takes "${words[i]}")
		fi
	done

	if $split; then
		_bpfsched_value "${takes[$prev]-}"
	elif [ -n "$kind" ]; then
		_bpfsched_value "$kind"
	elif [[ $cur = -* ]]; then
		_bpfsched_words "$options"
	else
		_bpfsched_words "$subcommands"
		[[ -n $cur || -n $subcommands || $operand = file ]] || _bpfsched_words "$options"
		[[ ${#COMPREPLY[@]} -gt 0 || $operand != command ]] || _bpfsched_command "$cword"
		[ "$operand" != file ] || _filedir
	fi
}

complete -F _bpfsched bpfsched
