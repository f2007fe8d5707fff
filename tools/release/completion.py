# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
"""The tables that completion.bash and completion.zsh look a command up in."""
import re
from collections.abc import Iterator
from shlex import quote

from helptext import Command, Option, Program

KIND_BY_FLAG = {"--fields": "fields", "--sort": "fields", "--cgroup": "cgroups"}
KIND_BY_ARGUMENT = {"FILE": "file", "DIR": "directory", "PID,..": "pids"}
ZSH_ACTIONS = {
    "fields": "_bpfsched_fields",
    "cgroups": "_bpfsched_cgroups",
    "file": "_files",
    "directory": "_files -/",
    "pids": "_sequence _pids",
    "free": " ",
}


def value_kind(option: Option) -> str:
    """A key of ZSH_ACTIONS, or the words to choose from as "a|b"."""
    if re.fullmatch(r"[a-z0-9-]+(\|[a-z0-9-]+)+", option.argument):
        return option.argument
    return KIND_BY_FLAG.get(option.flags[-1], KIND_BY_ARGUMENT.get(option.argument, "free"))


def operand_kind(command: Command) -> str:
    usages = " ".join(command.usages)
    if re.search(r"\b(CMD|COMMAND)\b", usages):
        return "command"
    return "file" if re.search(r"(?<!-[a-z] )\bFILE\b", usages) else "none"


def bash_tables(program: Program) -> Iterator[str]:
    yield "\t'')"
    yield f"\t\tsubcommands={quote(' '.join(one.word for one in program.commands))}"
    yield "\t\toptions='--help --version'"
    yield "\t\t;;"
    for command in program.every_command():
        flags = [flag for option in command.options for flag in option.flags]
        takes = [f"[{flag}]={quote(value_kind(option))}" for option in command.options
                 for flag in option.flags if option.needs_argument]
        yield f"\t{quote(command.name)})"
        yield f"\t\tsubcommands={quote(' '.join(one.word for one in command.subcommands))}"
        yield f"\t\toptions={quote(' '.join(flags))}"
        yield f"\t\ttakes=({' '.join(takes)})"
        yield f"\t\tfields={quote(' '.join(field.name for field in command.fields))}"
        yield f"\t\toperand={operand_kind(command)}"
        yield "\t\t;;"


def zsh_escape(text: str) -> str:
    return re.sub(r"[][:\\]", r"\\\g<0>", text)


def zsh_specification(option: Option, flag: str) -> str:
    """One argument to zsh's _arguments. Any option may be repeated."""
    meaning = f"[{zsh_escape(option.meaning)}]"
    if not option.argument:
        return f"*{flag}{meaning}"
    kind = value_kind(option)
    action = ZSH_ACTIONS.get(kind) or f"({kind.replace('|', ' ')})"
    is_long = flag.startswith("--")
    if option.needs_argument:
        return f"*{flag}{'=' if is_long else '+'}{meaning}:{zsh_escape(option.argument)}:{action}"
    return f"*{flag}{'=-' if is_long else '-'}{meaning}::{zsh_escape(option.argument)}:{action}"


def zsh_array(name: str, items: list[str]) -> Iterator[str]:
    yield f"\t\t{name}=("
    yield from (f"\t\t\t{quote(item)}" for item in items)
    yield "\t\t)"


def zsh_subcommands(commands: list[Command]) -> Iterator[str]:
    return zsh_array("subcommands", [f"{command.word}:{command.summary}" for command in commands])


def zsh_tables(program: Program) -> Iterator[str]:
    yield "\t'')"
    yield from zsh_subcommands(program.commands)
    yield from zsh_array("specifications",
                         ["--help[List the commands]", "--version[Print the version]"])
    yield "\t\t;;"
    for command in program.every_command():
        yield f"\t{quote(command.name)})"
        yield from zsh_subcommands(command.subcommands)
        yield from zsh_array("specifications", [zsh_specification(option, flag)
                                                for option in command.options
                                                for flag in option.flags])
        yield from zsh_array("fields", [f"{one.name}:{one.meaning}" for one in command.fields])
        yield f"\t\toperand={operand_kind(command)}"
        yield "\t\t;;"
