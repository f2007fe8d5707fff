# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
"""What the program says of itself under --help and --list-fields, as data."""
import csv
import itertools
import os
import re
import subprocess
from dataclasses import dataclass, field

# argp takes its layout from the environment. With these columns it wraps nothing, and the
# indentation of a line tells what the line is.
HEADER_COLUMN = 100
OPTION_COLUMN = 110
MEANING_COLUMN = 200
LAYOUT = (f"rmargin=100000,no-dup-args-note,header-col={HEADER_COLUMN},"
          f"short-opt-col={OPTION_COLUMN},long-opt-col={OPTION_COLUMN + 4},"
          f"doc-opt-col={OPTION_COLUMN},opt-doc-col={MEANING_COLUMN}")

SPELLING = re.compile(r"(?P<flags>-[^\s,=\[]+(?:, -[^\s,=\[]+)*)"
                      r"(?:[= ](?P<required>.+)|\[=?(?P<optional>.+)\])?")


@dataclass
class Option:
    spelling: str  # "-p, --pid=PID,.."
    meaning: str
    group: str
    flags: list[str] = field(default_factory=list)  # none for an entry that only explains
    argument: str = ""
    needs_argument: bool = False


@dataclass
class Field:
    name: str
    meaning: str


@dataclass
class Command:
    name: str  # "stat record"
    summary: str
    usages: list[str]
    introduction: list[str]
    options: list[Option]
    closing: list[str]
    fields: list[Field] = field(default_factory=list)
    subcommands: list["Command"] = field(default_factory=list)

    @property
    def word(self) -> str:
        return self.name.split()[-1]


@dataclass
class Program:
    version: str
    summary: str
    commands: list[Command]
    closing: list[str]

    def every_command(self) -> list[Command]:
        return [one for command in self.commands for one in (command, *command.subcommands)]


def ask(binary: str, *arguments: str) -> list[str]:
    return subprocess.run([binary, *arguments], check=True, stdout=subprocess.PIPE,
                          encoding="utf-8", env={**os.environ, "ARGP_HELP_FMT": LAYOUT}
                          ).stdout.splitlines()


def indentation(line: str) -> int:
    return len(line) - len(line.lstrip())


def parse_option(line: str, group: str) -> Option:
    spelling, _, meaning = line.strip().partition("  ")
    option = Option(spelling, meaning.strip(), group)
    match = SPELLING.fullmatch(spelling)
    if match:
        option.flags = match["flags"].split(", ")
        option.argument = match["required"] or match["optional"] or ""
        option.needs_argument = bool(match["required"])
    return option


def parse_options(lines: list[str]) -> list[Option]:
    options: list[Option] = []
    group = ""
    for line in lines:
        if not line.strip():
            group = ""
        elif indentation(line) == HEADER_COLUMN:
            group = line.strip().rstrip(":")
        # A newline in a meaning can make argp put the next line's padding before the option.
        elif indentation(line) == OPTION_COLUMN or line.lstrip().startswith("-") and (
                indentation(line) != MEANING_COLUMN):
            options.append(parse_option(line, group))
        else:
            options[-1].meaning += " " + line.strip()
    return options


def read_command(binary: str, name: str, summary: str) -> Command:
    lines = ask(binary, *name.split(), "--help")
    usages = list(itertools.takewhile(lambda line: line.startswith(("Usage:", "  or:")), lines))
    table = [number for number, line in enumerate(lines) if indentation(line) >= HEADER_COLUMN]
    command = Command(name, summary, [usage.partition(":")[2].strip() for usage in usages],
                      lines[len(usages):table[0]], parse_options(lines[table[0]:table[-1] + 1]),
                      lines[table[-1] + 1:])
    if any("--list-fields" in option.flags for option in command.options):
        rows = csv.DictReader(ask(binary, *name.split(), "--list-fields", "--csv"))
        command.fields = [Field(row["name"], row["help"]) for row in rows]
    return command


def read_subcommands(binary: str, command: Command) -> None:
    """A subcommand is a lower-case word at the start of a usage."""
    pattern = rf"bpfsched {command.name} (?:\[OPTION\.\.\.\] )?([a-z]+)\b"
    for word in sorted(set(re.findall(pattern, "\n".join(command.usages)))):
        subcommand = read_command(binary, f"{command.name} {word}", "")
        subcommand.summary = subcommand.introduction[0].split(". ")[0].rstrip(".")
        command.subcommands.append(subcommand)


def read_program(binary: str) -> Program:
    _, summary, _, *rest = ask(binary, "--help")
    end_of_list = rest.index("")
    commands = [read_command(binary, *line.split(maxsplit=1)) for line in rest[:end_of_list]]
    for command in commands:
        read_subcommands(binary, command)
    return Program(ask(binary, "--version")[0], summary, commands, rest[end_of_list:])
