# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
"""Seeded recordings, with the programs that they are of."""
import random
import subprocess
from pathlib import Path

from .machine import SOURCES, Machine
from .perfdata import Mapping

FUNCTIONS = ["poll_queue", "push_item", "read_stats", "bump_stats", "take_lock", "read_config"]
# No live process can have it: perf would look for the files in that one's mount namespace.
PID = 5_000_000


def build(file: Path, functions: list[str], variable: str, *flags: str) -> None:
    source = f"_Alignas(64) volatile long {variable}[64];\n"
    if "-shared" not in flags:
        source += "int main(void){return 0;}\n"
    source += "".join(f"long {f}(void){{return {variable}[{i}]++;}}\n"
                      for i, f in enumerate(functions))
    subprocess.run(["cc", "-O1", *flags, "-xc", "-", "-o", file], input=source, text=True,
                   check=True)


def simple(machine: Machine, folder: Path, rng: random.Random) -> None:
    """Six functions of one thread, on four shared lines and a quiet one."""
    build(folder / "app", FUNCTIONS, "lines", "-no-pie")
    machine.start(PID)
    machine.map_file(PID, folder / "app")
    symbols = machine.symbols[PID]

    accesses = []
    for line in range(5):
        kinds = [(f, "hitm") for f in rng.sample(FUNCTIONS, 2)] if line < 4 else []
        kinds += [(rng.choice(FUNCTIONS), "load")]
        kinds += [(f, "store") for f in rng.sample(FUNCTIONS, 2)]
        for function, kind in kinds:
            address = symbols["lines"] + 64 * line + 8 * rng.randrange(8)
            for _ in range(rng.randrange(10, 90)):
                weights = {"hitm": rng.randrange(150, 400), "load": rng.randrange(30, 50)}
                accesses.append((symbols[function], address, SOURCES[kind], weights.get(kind, 0)))
    rng.shuffle(accesses)
    for i, access in enumerate(accesses):
        machine.access(PID, i % 2, *access)


def mixed(machine: Machine, folder: Path, rng: random.Random, sample_count: int,
          stray_fraction: float) -> None:
    """Two processes with threads, a PIE, a library, a heap, shared memory and every data source.

    Some samples stray over many lines, so that some lines fall below perf's threshold.
    """
    library_functions = ["ring_put", "ring_get", "ring_size", "ring_wait"]
    build(folder / "app", FUNCTIONS, "lines", "-pie", "-fPIE")
    build(folder / "libring.so", library_functions, "ring", "-shared", "-fPIC")
    heap, shared, heap_bytes = 0x6000_0000_0000, 0x7000_0000_0000, 16 << 20
    child = PID + 10

    machine.start(PID)
    machine.map_file(PID, folder / "app", 0x5555_0000_0000)
    machine.map_file(PID, folder / "libring.so", 0x7F00_0000_0000)
    machine.recording.mmap(PID, Mapping(heap, heap_bytes))
    machine.recording.mmap(PID, Mapping(shared, 4096, "/dev/shm/ring", shared=True, inode=7))
    threads = [PID, PID + 1, PID + 2]
    for tid in threads[1:]:
        machine.start_thread(PID, tid)
    machine.start(child, PID)

    symbols = machine.symbols[PID]
    nameless_code = 0x1234
    code = [symbols[f] + step for f in FUNCTIONS + library_functions for step in (0, 3)]
    sources = list(SOURCES.values()) + [SOURCES["store"], SOURCES["load"]] * 3
    areas = [(symbols["lines"], threads), (symbols["ring"], threads), (heap, threads),
             (heap, [child]), (shared, [PID, child])]
    habits = [
        (rng.choice(tids), ip, start + 64 * line + 8 * rng.randrange(4), rng.choice(sources))
        for start, tids in areas
        for line in range(3)
        for ip in rng.choices(rng.sample(code + [nameless_code], 5), k=9)
    ]
    frequencies = [rng.random() ** 3 for _ in habits]

    for tid, ip, address, source in rng.choices(habits, frequencies, k=sample_count):
        if rng.random() < stray_fraction:
            address = heap + 8 * rng.randrange(min(sample_count * 4, heap_bytes) // 8)
        machine.access(tid, tid % 2, ip, address, source, rng.randrange(30, 400))
