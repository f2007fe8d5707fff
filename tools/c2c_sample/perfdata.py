# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
"""Lays out a recording as `perf c2c record` does, independently of bpfsched's own writer."""
import struct
from dataclasses import dataclass

KERNEL, USER = 1, 2
EVENT_ID = 100
SAMPLES_PER_ROUND = 4096
IDENTIFIER = 1 << 16
# With IP, TID, TIME, ADDR, CPU, PERIOD and DATA_SRC.
SAMPLE_TYPE = IDENTIFIER | 1 | 2 | 4 | 8 | 128 | 256 | 1 << 15
WEIGHT, WEIGHT_STRUCT = 1 << 14, 1 << 24


def pack(layout: str, *values: int) -> bytes:
    return struct.pack("<" + layout, *values)


def text(value: str, align: int) -> bytes:
    raw = value.encode(errors="surrogateescape") + b"\0"
    return raw + bytes(-len(raw) % align)


def record(kind: int, misc: int, body: bytes) -> bytes:
    return pack("IHH", kind, misc, 8 + len(body)) + body


def string(value: str) -> bytes:
    return pack("I", 64) + text(value, 64)


@dataclass(frozen=True)
class Mapping:
    start: int
    length: int
    path: str = "//anon"
    offset: int = 0
    executable: bool = False
    shared: bool = False
    inode: int = 0
    build_id: bytes = b""


class Recording:
    def __init__(self, arch: str, line_bytes: int, weight_struct: bool) -> None:
        self.arch = arch
        self.line_bytes = line_bytes
        self.weight_struct = weight_struct
        self.build_ids: list[bytes] = []
        self.data = bytearray()
        self.time_ns = 10**9
        self.sample_count = 0

    def side_record(self, kind: int, misc: int, body: bytes) -> None:
        self.time_ns += 1
        self.data += record(kind, misc, body + pack("iiQIIQ", 0, 0, self.time_ns, 0, 0, EVENT_ID))

    def comm(self, pid: int, name: str, is_exec: bool) -> None:
        self.side_record(3, is_exec << 13, pack("ii", pid, pid) + text(name, 8))

    def fork(self, parent: int, pid: int, tid: int) -> None:
        self.side_record(7, 0, pack("iiiiQ", pid, parent, tid, parent, self.time_ns + 1))

    def exit(self, pid: int, tid: int) -> None:
        self.side_record(4, 0, pack("iiiiQ", pid, pid, tid, tid, self.time_ns + 1))

    def lost(self, count: int) -> None:
        self.side_record(2, 0, pack("QQ", EVENT_ID, count))

    def mmap(self, pid: int, mapping: Mapping) -> None:
        misc = USER | (not mapping.executable) << 13
        identity = pack("IIQQ", 0, 1 if mapping.inode else 0, mapping.inode, 0)
        if mapping.build_id:
            misc |= 1 << 14
            identity = pack("I", len(mapping.build_id)) + mapping.build_id.ljust(20, b"\0")
        where = pack("iiQQQ", pid, pid, mapping.start, mapping.length, mapping.offset)
        how = pack("II", 5 if mapping.executable else 3, 1 if mapping.shared else 2)
        self.side_record(10, misc, where + identity + how + text(mapping.path, 8))

    def mmap_kernel(self, text_address: int) -> None:
        where = pack("iiQQQ", -1, 0, text_address, 1 << 24, text_address)
        self.side_record(1, KERNEL, where + text("[kernel.kallsyms]_text", 8))

    def build_id(self, path: str, build_id: bytes, mode: int) -> None:
        body = pack("i", -1) + build_id.ljust(20, b"\0") + pack("I", len(build_id))
        self.build_ids.append(record(67, mode | 1 << 15, body + text(path, 64) + bytes(4)))

    def sample(self, pid: int, tid: int, cpu: int, ip: int, address: int, source: int,
               weight: int) -> None:
        if self.weight_struct:
            weight |= 7 << 32  # the instruction's latency, which is not the load's
        self.time_ns += 1
        body = pack("QQiiQQIIQQQ", EVENT_ID, ip, pid, tid, self.time_ns, address, cpu, 0, 1, weight,
                    source)
        self.data += record(9, KERNEL if ip >> 63 else USER, body)
        self.sample_count += 1
        if self.sample_count % SAMPLES_PER_ROUND == 0:
            self.data += record(68, 0, b"")

    def attr(self) -> bytes:
        sample_type = SAMPLE_TYPE | (WEIGHT_STRUCT if self.weight_struct else WEIGHT)
        return pack("IIQQQQQ", 4, 128, 0x1CD, 1, sample_type, 0, 1 << 18).ljust(128, b"\0")

    def features(self) -> dict[int, bytes]:
        cache = pack("IIII", 1, self.line_bytes, 64, 8)
        cache += string("Data") + string("32K") + string("0")
        return {
            6: string(self.arch),
            7: pack("II", 2, 2),
            14: pack("IIQQ", 1, 0, 1 << 20, 1 << 19) + string("0-1"),
            20: pack("II", 1, 1) + cache,
        }

    def as_pipe(self) -> bytes:
        start = b"PERFILE2" + pack("Q", 16) + record(64, 0, self.attr() + pack("Q", EVENT_ID))
        for number, body in self.features().items():
            start += record(80, 0, pack("Q", number) + body + bytes(-len(body) % 8))
        return start + self.data + b"".join(self.build_ids)

    def as_file(self) -> bytes:
        attr = self.attr() + pack("QQ", 104, 8)
        features = ({2: b"".join(self.build_ids)} if self.build_ids else {}) | self.features()
        data_at = 112 + len(attr)
        bodies_at = data_at + len(self.data) + 16 * len(features)
        table, bodies = b"", b""
        for body in features.values():
            table += pack("QQ", bodies_at + len(bodies), len(body))
            bodies += body
        header = b"PERFILE2" + pack("8Q", 104, len(attr), 112, len(attr), data_at, len(self.data),
                                    0, 0)
        header += sum(1 << bit for bit in features).to_bytes(32, "little")
        return header + pack("Q", EVENT_ID) + attr + self.data + table + bodies
