# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
"""A script has one step a line:

  process PID [PARENT]    a process that was there before, or that PARENT forks
  thread PID TID
  exec PID
  exit TID
  map PID FILE [base=ADDRESS] [as=PATH] [id=header|mmap|none]
  memory PID START LENGTH [inode=N] [offset=N] [code=1]    shared if it has an inode
  kernel TEXT_ADDRESS [id=HEX]
  lost COUNT
  SOURCE TID CODE DATA [count=1] [weight=100] [cpu=TID%2]

CODE and DATA are sums of numbers and symbols. SOURCE is a raw data source, or one of:
"""
import shlex
from collections.abc import Iterable
from pathlib import Path

from .machine import SOURCES, Machine
from .perfdata import KERNEL, Mapping


def run_step(machine: Machine, words: list[str], options: dict[str, str]) -> None:
    def number(name: str, default: int = 0) -> int:
        return int(options.get(name, str(default)), 0)

    recording = machine.recording
    match words:
        case ["process", *pids]:
            machine.start(*map(int, pids))
        case ["thread", pid, tid]:
            machine.start_thread(int(pid), int(tid))
        case ["exec", pid]:
            machine.exec(int(pid))
        case ["exit", tid]:
            recording.exit(machine.pid_of[int(tid)], int(tid))
        case ["map", pid, file]:
            machine.map_file(int(pid), Path(file), number("base"), options.get("as", ""),
                             options.get("id", "header"))
        case ["memory", pid, start, length]:
            inode = number("inode")
            recording.mmap(int(pid), Mapping(
                int(start, 0), int(length, 0), "/dev/shm/ring" if inode else "//anon",
                number("offset"), bool(number("code")), bool(inode), inode))
        case ["kernel", address]:
            recording.mmap_kernel(int(address, 0))
            if "id" in options:
                recording.build_id("[kernel.kallsyms]", bytes.fromhex(options["id"]), KERNEL)
        case ["lost", count]:
            recording.lost(int(count))
        case [source, tid, code, data]:
            thread = int(tid)
            for _ in range(number("count", 1)):
                machine.access(thread, number("cpu", thread % 2), machine.address(thread, code),
                               machine.address(thread, data), SOURCES.get(source) or int(source, 0),
                               number("weight", 100))
        case _:
            raise ValueError("no such step")


def run(machine: Machine, lines: Iterable[str]) -> None:
    for line in lines:
        words = shlex.split(line, comments=True)
        options = dict(word.split("=", 1) for word in words if "=" in word)
        try:
            if words:
                run_step(machine, [word for word in words if "=" not in word], options)
        except (KeyError, ValueError) as error:
            raise SystemExit(f"make-c2c-sample: {line.strip()}: {error}") from error
