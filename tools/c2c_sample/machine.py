# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
"""Invented processes that map real ELF files, and load from and store to their symbols."""
import re
import subprocess
from pathlib import Path

from .perfdata import USER, Mapping, Recording

PAGE = 4096

LOAD, STORE = 2, 4
HIT, MISS = 2 << 5, 4 << 5
L1, L2, L3, REMOTE_CACHE = 0x08 << 5, 0x20 << 5, 0x40 << 5, 0x400 << 5
NO_SNOOP, SNOOP_HIT, HITM = 1 << 19, 4 << 19, 0x10 << 19
REMOTE, PEER, SAME_NODE = 1 << 37, 2 << 38, 1 << 43

SOURCES = {
    "load": LOAD | HIT | L1 | NO_SNOOP,
    "store": STORE | HIT | L1 | NO_SNOOP,
    "store-miss": STORE | MISS | L1 | NO_SNOOP,
    "hitm": LOAD | HIT | L3 | HITM,
    "l2-hitm": LOAD | HIT | L2 | HITM,
    "remote-hitm": LOAD | HIT | REMOTE_CACHE | HITM,
    "remote-bit-hitm": LOAD | HIT | REMOTE | HITM,
    "same-node-hitm": LOAD | HIT | L3 | REMOTE | SAME_NODE | HITM,
    "remote-clean": LOAD | HIT | REMOTE_CACHE | SNOOP_HIT,
    "peer": LOAD | HIT | L2 | PEER,
    "remote-peer": LOAD | HIT | REMOTE_CACHE | PEER,
    "hitm-and-peer": LOAD | HIT | L3 | HITM | PEER,
    "neither": 1,
}


def page_down(address: int) -> int:
    return address - address % PAGE


def page_up(address: int) -> int:
    return page_down(address + PAGE - 1)


class Elf:
    def __init__(self, path: Path) -> None:
        listing = subprocess.check_output(["readelf", "-Wlns", path], text=True, errors="replace")
        build_id = re.search(r"Build ID: (\w+)", listing)
        self.build_id = bytes.fromhex(build_id[1]) if build_id else b""
        self.segments = [
            (*(int(number, 16) for number in numbers), "E" in flags)
            for *numbers, flags in re.findall(r"LOAD +(\w+) (\w+) \w+ (\w+) (\w+) (...)", listing)
        ]
        symbols = re.findall(r": (\w+) +\w+ \w+ +\w+ +\w+ +\d+ (\S+)", listing)
        self.symbols = {name: int(address, 16) for address, name in symbols}


class Machine:
    def __init__(self, recording: Recording) -> None:
        self.recording = recording
        self.pid_of: dict[int, int] = {}
        self.symbols: dict[int, dict[str, int]] = {}

    def start(self, pid: int, parent: int = 0) -> None:
        self.pid_of[pid] = pid
        self.symbols[pid] = dict(self.symbols.get(parent, {}))
        if parent:
            self.recording.fork(parent, pid, pid)
        else:
            self.recording.comm(pid, "app", is_exec=False)

    def start_thread(self, pid: int, tid: int) -> None:
        self.pid_of[tid] = pid
        self.recording.fork(pid, pid, tid)

    def exec(self, pid: int) -> None:
        self.symbols[pid] = {}
        self.recording.comm(pid, "app", is_exec=True)

    def map_file(self, pid: int, file: Path, base: int = 0, path: str = "",
                 build_id_in: str = "header") -> None:
        """Maps FILE as the loader would, under the name PATH if one is given."""
        elf = Elf(file)
        path = path or str(file.resolve())
        self.symbols[pid] |= {name: base + address for name, address in elf.symbols.items()}
        if build_id_in == "header" and elf.build_id:
            self.recording.build_id(path, elf.build_id, USER)
        for offset, address, file_size, memory_size, executable in elf.segments:
            start = page_down(base + address)
            file_end = page_up(base + address + file_size)
            end = page_up(base + address + memory_size)
            self.recording.mmap(pid, Mapping(
                start, file_end - start, path, page_down(offset), bool(executable),
                inode=file.stat().st_ino, build_id=elf.build_id if build_id_in == "mmap" else b""))
            if end > file_end:
                self.recording.mmap(pid, Mapping(file_end, end - file_end))

    def address(self, tid: int, where: str) -> int:
        """WHERE is a sum of numbers and symbols, such as "lines+0x40"."""
        symbols = self.symbols[self.pid_of[tid]]
        return sum(symbols[term] if term in symbols else int(term, 0) for term in where.split("+"))

    def access(self, tid: int, cpu: int, ip: int, address: int, source: int, weight: int) -> None:
        self.recording.sample(self.pid_of[tid], tid, cpu, ip, address, source, weight)
