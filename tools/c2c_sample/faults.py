# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
"""Turns `perf record -e page-faults -c 1 -d -W` into memory samples.

Mappings, forks, build ids and addresses stay as the kernel and perf wrote them. Only the weight and
the data source are invented: a process's faults at one address are in turn a HITM load and a store.
"""
import struct
from collections import Counter

from .machine import SOURCES
from .perfdata import IDENTIFIER

SAMPLE = 9
PIPE_HEADER_BYTES = 16


def relabel(recording: bytes) -> bytes:
    data = bytearray(recording)

    def number(layout: str, offset: int) -> int:
        return int(struct.unpack_from("<" + layout, data, offset)[0])

    if number("Q", 8) == PIPE_HEADER_BYTES:
        attr_at, at, end = PIPE_HEADER_BYTES + 8, PIPE_HEADER_BYTES, len(data)
    else:
        attr_at, at, end = number("Q", 24), number("Q", 40), number("Q", 40) + number("Q", 48)
    ip_offset = 16 if number("Q", attr_at + 24) & IDENTIFIER else 8

    faults: dict[tuple[int, int, int], int] = {}
    while at < end:
        size = number("H", at + 6)
        if number("I", at) == SAMPLE:
            pid, time_ns, address = struct.unpack_from("<I4xQQ", data, at + ip_offset + 8)
            faults[time_ns, pid, address] = at + size
        at += size

    turns: Counter[tuple[int, int]] = Counter()
    for (_, pid, address), sample_end in sorted(faults.items()):
        source = SOURCES["store" if turns[pid, address] % 2 else "hitm"]
        struct.pack_into("<QQ", data, sample_end - 16, 100, source)
        turns[pid, address] += 1
    return bytes(data)
