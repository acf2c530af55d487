# SPDX-License-Identifier: GPL-2.0-only
"""Makes up a recording of JIT processes, with their dumps, for the demo and the benchmark.

usage: python3 -m lib.generate DIR PROCESSES FUNCTIONS SAMPLES
"""
import random
import sys
from pathlib import Path

from lib.jitdump import Dump
from lib.perfdata import Recording

PID, CODE, SIZE, DEPTH = 3_900_000, 0x7f00_0000_0000, 0x100, 19
START, ROUND = 10**11, 2000


def generate(folder, processes, functions, samples):
    rng, recording = random.Random(1), Recording()
    for pid in range(PID, PID + processes):
        dump = Dump(pid)
        for i in range(functions):
            dump.load(START + 10 + i, CODE + SIZE * i, f"work{i}_{pid - PID}", SIZE,
                      lines=[(CODE + SIZE * i, 1 + i % 64 * 8, f"module{i // 64}.js")])
        recording.comm(START, pid, "vm")
        recording.mmap(START + 1, pid, CODE - 4096, 4096, dump.write(folder).resolve())
        recording.mmap(START + 2, pid, CODE, SIZE * functions)

    # A few functions take most of the time, as in a large program.
    callers = [CODE + SIZE * (functions - 1 - i % functions) + 0x20 for i in range(DEPTH)]
    for i in range(samples):
        ip = CODE + SIZE * (int(functions ** rng.random()) - 1) + rng.randrange(0, SIZE, 16)
        recording.sample(2 * START + 1000 * i, PID + i // 8 % processes, ip, callers)
        if i % ROUND == ROUND - 1:
            recording.round()
            recording.records[-ROUND - 1:] = [b"".join(recording.records[-ROUND - 1:])]
    recording.write(folder / "perf.data")


if __name__ == "__main__":
    generate(Path(sys.argv[1]), *map(int, sys.argv[2:5]))
