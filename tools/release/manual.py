# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
"""The man pages, in roff."""
import itertools
import re
from collections.abc import Iterable, Iterator
from textwrap import dedent

from helptext import Command, Option, Program

# Left as they are, groff would set these as typography, and a pasted example would not run.
ESCAPES = {"\\": r"\e", "-": r"\-", "'": r"\(aq", "`": r"\(ga", '"': r"\(dq", "~": r"\(ti",
           "^": r"\(ha"}


def escape(text: str) -> str:
    escaped = "".join(ESCAPES.get(character, character) if character.isascii()
                      else rf"\[u{ord(character):04X}]" for character in text)
    return r"\&" + escaped if escaped.startswith(".") else escaped


def bold(text: str) -> str:
    return rf"\fB{escape(text)}\fR"


def sentence(text: str) -> str:
    """Sets `quoted code` in bold."""
    parts = re.split(r"`([^`]+)`", text)
    return "".join(bold(part) if number % 2 else escape(part) for number, part in enumerate(parts))


def page_name(command: Command) -> str:
    return "bpfsched-" + command.name.replace(" ", "-")


def line_kind(line: str) -> str:
    if not line.strip():
        return "blank"
    if re.fullmatch(r"[A-Z]\w*( \w+){0,2}:", line):
        return "heading"
    return "verbatim" if line.startswith(" ") else "text"


def prose(lines: list[str]) -> Iterator[str]:
    for kind, run in itertools.groupby(lines, line_kind):
        if kind == "heading":
            yield from (f".SH {line.rstrip(':').upper()}" for line in run)
        elif kind == "verbatim":
            yield from (".PP", ".EX", *map(escape, dedent("\n".join(run)).splitlines()), ".EE")
        elif kind == "text":
            yield from (".PP", *map(sentence, run))


def notes(lines: list[str]) -> Iterator[str]:
    """What follows a list needs a heading of its own."""
    first = next((line for line in lines if line.strip()), "")
    if line_kind(first) in ("text", "verbatim"):
        yield ".SH NOTES"
    yield from prose(lines)


def spelling(option: Option) -> str:
    flags = ", ".join(map(bold, option.flags)) or bold(option.spelling)
    if not option.argument:
        return flags
    argument = rf"\fI{escape(option.argument)}\fR"
    if option.needs_argument:
        return f"{flags} {argument}"
    return f"{flags}[{'=' if option.flags[-1].startswith('--') else ''}{argument}]"


def option_list(options: list[Option]) -> Iterator[str]:
    yield ".SH OPTIONS"
    for number, (group, members) in enumerate(itertools.groupby(options, lambda one: one.group)):
        if group or number:
            yield f".SS {escape(group or 'Other options')}"
        for option in members:
            yield from (".TP", spelling(option), sentence(option.meaning))


def opening(program: Program, name: str, summary: str, usages: Iterable[str]) -> Iterator[str]:
    yield f'.TH {escape(name.upper())} 1 "" "{program.version}" "bpfsched manual"'
    yield from (".nh", ".ad l", ".SH NAME", rf"{escape(name)} \- {escape(summary)}", ".SH SYNOPSIS")
    for usage in usages:
        words = re.split(r" (?![a-z])", usage, maxsplit=1)
        yield from (" ".join([bold(words[0]), *map(escape, words[1:])]), ".br")


def command_page(program: Program, command: Command) -> Iterator[str]:
    yield from opening(program, page_name(command), command.summary, command.usages)
    yield ".SH DESCRIPTION"
    yield from prose(command.introduction)
    yield from option_list(command.options)
    if command.fields:
        yield ".SH FIELDS"
    for field in command.fields:
        yield from (".TP", bold(field.name), sentence(field.meaning))
    yield from notes(command.closing)
    yield from (".SH SEE ALSO", ".BR bpfsched (1)")


def overview_page(program: Program, template: str) -> Iterator[str]:
    before, after = template.split("@COMMANDS@\n")
    yield from opening(program, "bpfsched", program.summary, ["bpfsched COMMAND [OPTION...]"])
    yield from before.splitlines()
    for command in program.every_command():
        yield from (".TP", bold(page_name(command)) + "(1)", sentence(command.summary))
    yield from notes(program.closing)
    yield from after.splitlines()
