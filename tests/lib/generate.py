# SPDX-License-Identifier: GPL-2.0-only
"""Makes up recordings that are shaped like real systems, for the benchmark, demo and tests.

usage: python3 -m lib.generate SHAPE DIR [NUMBER | PROGRAM]...

Each shape is a function below, and the arguments are its own. It writes DIR/perf.data, and any
dumps beside it. The same arguments always give the same samples.
"""
import os
import random
import shutil
import struct
import subprocess
import sys
from pathlib import Path

from lib import perfdata as pd
from lib import spe
from lib.jitdump import Dump

PID, CODE, SIZE = 3_900_000, 0x7f00_0000_0000, 0x40
START, FIRST_SAMPLE, SAMPLES_PER_ROUND = 10**11, 2 * 10**11, 2000
FIELDS = pd.USUAL | pd.IDENTIFIER | pd.CPU
DIR_FORMAT = 24
SHAPES = {}


def shape(function):
    SHAPES[function.__name__.replace("_", "-")] = function
    return function


class Bulk(pd.Recording):
    """A recording of one event, whose samples are quick to add and a microsecond apart."""

    def __init__(self, rounds=True, more_fields=0, **event):
        super().__init__([pd.Event(FIELDS | more_fields, ids=[1], **event)])
        self.rounds, self.nr_samples = rounds, 0

    def now(self):
        return FIRST_SAMPLE + 1000 * self.nr_samples

    def hit(self, pid, stack, tid=None, cpu=0, dump=b""):
        """Adds the next sample. The stack starts at the sampled address.

        A dump of the registers and the stack takes the place of the call chain."""
        chain = [] if dump else [pd.CONTEXT_USER, *stack]
        self.records.append(struct.pack(
            f"<IHHQQiiQQQQ{len(chain)}Q", pd.SAMPLE, pd.USER, 64 + 8 * len(chain) + len(dump), 1,
            stack[0], pid, tid or pid, self.now(), cpu, 1000, len(chain), *chain) + dump)
        self.nr_samples += 1
        if self.rounds and self.nr_samples % SAMPLES_PER_ROUND == 0:
            self.round()
            # One long string takes less memory than many short ones.
            self.records[-SAMPLES_PER_ROUND:] = [b"".join(self.records[-SAMPLES_PER_ROUND:])]

    def jit_process(self, pid, dump_path):
        self.comm(START, pid, "vm")
        self.mmap(START + 1, pid, CODE - 4096, 4096, dump_path)
        self.mmap(START + 2, pid, CODE, 1 << 32)


def write_dump(folder, functions, name=lambda i: f"work{i}"):
    dump = Dump(PID)
    for i in range(functions):
        dump.load(START + 10, CODE + SIZE * i, name(i), SIZE)
    return dump.write(folder)


def random_stack(dice, addresses, depth=11):
    return dice.choices(addresses, k=depth)


def jit_addresses(functions):
    return [CODE + SIZE * i + 4 for i in range(functions)]


def native_offsets(program):
    """A file offset inside each function, if the program's addresses are its file offsets."""
    return [start + size // 2 for start, size in spe.text_of(program, 0)]


@shape
def jit(folder, processes=1, functions=200, samples=5000):
    """Each process has its own dump. A few functions take most of the time, under one trunk."""
    dice, recording, size = random.Random(1), Bulk(), 0x100
    for pid in range(PID, PID + processes):
        dump = Dump(pid)
        for i in range(functions):
            dump.load(START + 10 + i, CODE + size * i, f"work{i}_{pid - PID}", size,
                      lines=[(CODE + size * i, 1 + i % 64 * 8, f"module{i // 64}.js")])
        recording.jit_process(pid, dump.write(folder))
    callers = [CODE + size * (functions - 1 - i % functions) + 0x20 for i in range(19)]
    for i in range(samples):
        ip = CODE + size * (int(functions ** dice.random()) - 1) + dice.randrange(0, size, 16)
        recording.hit(PID + i // 8 % processes, [ip, *callers])
    recording.write(folder / "perf.data")


@shape
def service(folder, samples=500_000):
    """A server with 20,000 functions and 64 threads, most of whose 40-frame stacks are distinct.

    A stack is one of 300 trunks, and then a random walk on a call graph."""
    dice, recording, functions = random.Random(1), Bulk(), 20_000
    recording.jit_process(PID, write_dump(
        folder, functions, lambda i: f"com.example.service.pkg{i % 97}.Class{i // 9}.method{i}"))
    for tid in range(PID + 1, PID + 64):
        recording.fork(START + 20, PID, PID, tid)
    callees = [[dice.randrange(functions) for _ in range(3)] for _ in range(functions)]
    favourite = [0] * 11 + [1] * 3 + [2] * 2

    def walk(function, depth):
        """Returns the frames, innermost first, and the innermost function."""
        frames, bits = [], dice.getrandbits(4 * depth)
        for _ in range(depth):
            function = callees[function][favourite[bits & 15]]
            bits >>= 4
            frames.append(CODE + SIZE * function + 4)
        return frames[::-1], function

    trunks = [walk(0, 25) for _ in range(300)]
    for i in range(samples):
        trunk, top = trunks[int(len(trunks) * dice.random() ** 2)]
        frames, leaf = walk(top, 15)
        recording.hit(PID, [CODE + SIZE * leaf + i % 16 * 4, *frames[1:], *trunk],
                      tid=PID + dice.randrange(64))
    recording.write(folder / "perf.data")


@shape
def forked_workers(folder, workers=400, samples=100_000):
    """Workers run the JIT code that they inherited. Their number does not change the stacks."""
    dice, recording, addresses = random.Random(1), Bulk(), jit_addresses(3000)
    recording.jit_process(PID, write_dump(folder, len(addresses)))
    for i in range(workers):
        recording.fork(START + 100 + i, PID + 1 + i, PID)
    for i in range(samples):
        recording.hit(PID + 1 + i % workers, random_stack(dice, addresses))
    recording.write(folder / "perf.data")


@shape
def short_processes(folder, program, processes=20_000, samples=200_000):
    """One native program is run again and again, at a new address each time, as by a build."""
    dice, recording = random.Random(1), Bulk()
    copy = Path(shutil.copy(program, folder / "program"))
    offsets, size = native_offsets(copy), copy.stat().st_size
    stacks = [random_stack(dice, offsets) for _ in range(2000)]
    recording.comm(START, PID, "make")
    for i in range(processes):
        pid, base = PID + 1 + i, 0x5500_0000_0000 + (i * 0x9e3779b1 % 2**28 << 12)
        recording.fork(recording.now() - 30, pid, PID)
        recording.comm(recording.now() - 20, pid, "program")
        recording.mmap(recording.now() - 10, pid, base, size, copy)
        for _ in range(samples // processes):
            recording.hit(pid, [base + offset for offset in dice.choice(stacks)])
        recording.exit(recording.now() - 40, pid, PID)
    recording.write(folder / "perf.data")


@shape
def native(folder, program, samples=1_000_000):
    """One native program with short stacks. The header has the strings that perf's JSON needs."""
    dice, recording = random.Random(1), Bulk()
    copy = Path(shutil.copy(program, folder / "program"))
    addresses = [CODE + offset for offset in native_offsets(copy)]
    stacks = [random_stack(dice, addresses, 4) for _ in range(2000)]
    recording.features.update({5: recording.string("6.12"), 9: recording.string("generated")})
    recording.comm(START, PID, "program")
    recording.mmap(START + 1, PID, CODE, copy.stat().st_size, copy)
    for _ in range(samples):
        recording.hit(PID, dice.choice(stacks))
    recording.write(folder / "perf.data")


@shape
def shared_dump(folder, workers=200, samples=100_000):
    """perf attached to workers after they were forked, so each names its parent's dump."""
    dice, recording, addresses = random.Random(1), Bulk(), jit_addresses(20_000)
    dump_path = write_dump(folder, len(addresses))
    for pid in range(PID, PID + workers):
        # What was there before perf attached has the time 0.
        recording.comm(0, pid, "vm", exec=False)
        recording.mmap(0, pid, CODE - 4096, 4096, dump_path, ino=dump_path.stat().st_ino)
        recording.mmap(0, pid, CODE, 1 << 32)
    for i in range(samples):
        recording.hit(PID + i % workers, random_stack(dice, addresses, 2))
    recording.write(folder / "perf.data")


@shape
def many_paths(folder, program, paths=200, samples=2000):
    """One program is run under many paths, as in chroots and build sandboxes."""
    dice, recording = random.Random(1), Bulk()
    copy = Path(shutil.copy(program, folder / "program"))
    addresses = [CODE + offset for offset in native_offsets(copy)]
    for i in range(paths):
        link = folder / f"sandbox{i}/program"
        link.parent.mkdir(exist_ok=True)
        link.unlink(missing_ok=True)
        os.link(copy, link)
        recording.comm(START, PID + i, "program")
        recording.mmap(START + 1, PID + i, CODE, copy.stat().st_size, link)
    for i in range(samples):
        recording.hit(PID + i % paths, random_stack(dice, addresses, 1))
    recording.write(folder / "perf.data")


@shape
def no_rounds(folder, samples=2_000_000):
    """A folder as `perf record --threads` writes it: a file for each CPU, and no rounds."""
    recording, addresses, cpus = Bulk(rounds=False), jit_addresses(100), 8
    recording.features[7] = recording.pack("II", cpus, cpus)
    recording.features[DIR_FORMAT] = recording.words([1])
    recording.jit_process(PID, write_dump(folder, len(addresses)))
    recording.write(folder / "perf.data/data")
    recording.records = []
    for i in range(samples):
        recording.hit(PID, [addresses[i % len(addresses)]], cpu=i % cpus)
    for cpu in range(cpus):
        (folder / f"perf.data/data.{cpu}").write_bytes(b"".join(recording.records[cpu::cpus]))


@shape
def long_line_tables(folder, lines=10_000):
    """Two JIT functions have this many lines each, as in a bundled script."""
    dice, recording, dump = random.Random(1), Bulk(), Dump(PID)
    for i in range(2):
        start = CODE + 4 * lines * i
        dump.load(START + 10, start, f"big{i}", 4 * lines,
                  lines=[(start + 4 * line, line + 1, "/srv/bundle.js") for line in range(lines)])
    recording.jit_process(PID, dump.write(folder))
    for _ in range(4 * lines):
        recording.hit(PID, [CODE + 4 * dice.randrange(2 * lines)])
    recording.write(folder / "perf.data")


@shape
def scattered_loads(folder, loads=1_000_000):
    """Arm SPE records of loads that are scattered over a heap of 16 GB."""
    dice, recording, per_buffer = random.Random(1), spe.Recording(), 8192
    recording.comm(1, PID, "app")
    load = spe.Op(0x401180, spe.MEMORY, events=spe.RETIRED | spe.L1D_ACCESS, total=300, tid=PID)
    front = b"".join(load.packets()[:-1])
    for first in range(0, loads, per_buffer):
        ticks = range(1000 + first, 1000 + min(first + per_buffer, loads))
        recording.trace(b"".join(front + spe.address(spe.VIRTUAL, dice.getrandbits(34)) +
                                 spe.timestamp(tick) for tick in ticks),
                        tid=PID, time=spe.nanoseconds(ticks[-1] + 1), task=(PID, PID))
        recording.round()
    recording.write(folder / "perf.data")


@shape
def stack_dumps(folder, processes=5000):
    """As `--call-graph dwarf` records it. Each process has its own dump, with unwind tables."""
    bp_sp_ip, functions = 0x1c0, 20
    recording = Bulk(more_fields=pd.REGS_USER | pd.STACK_USER, regs_user=bp_sp_ip, stack_user=8192)
    for pid in range(PID, PID + processes):
        dump = Dump(pid)
        for i in range(functions):
            dump.frame_pointer_tables(START + 10, SIZE)
            dump.load(START + 10, CODE + 4 * SIZE * i, f"work{i}_{pid - PID}", SIZE)
        recording.jit_process(pid, dump.write(folder))
    addresses = [CODE + 4 * SIZE * i + 8 for i in range(functions)]
    for i in range(functions * processes):
        ip, caller = addresses[i // processes], addresses[(i // processes + 1) % functions]
        # The registers, then a stack of two frames: each is a saved rbp and a return address.
        state = recording.words([2, 0x7000, 0x7000, ip, 32, 0x7010, caller, 0, 0, 32])
        recording.hit(PID + i % processes, [ip], dump=state)
    recording.write(folder / "perf.data")


@shape
def kernel(folder, vmlinux, samples=2000, functions=500):
    """Samples in some functions of a real kernel, few of which are hot."""
    listed = [line.split() for line in subprocess.check_output(["nm", "-S", vmlinux], text=True)
              .splitlines()]
    start, end = (next(int(words[0], 16) for words in listed if words[-1] == name)
                  for name in ("_stext", "_etext"))
    dice, recording = random.Random(1), Bulk()
    chosen = dice.sample([(int(words[0], 16), int(words[1], 16)) for words in listed
                          if len(words) == 4 and start <= int(words[0], 16) < end], functions)
    recording.mmap(0, -1, start, end - start, "[kernel.kallsyms]_stext", start, misc=pd.KERNEL)
    recording.comm(START, PID, "app")
    for i in range(samples):
        address, size = chosen[int(functions * dice.random() ** 2)]
        recording.sample(FIRST_SAMPLE + 1000 * i, PID, address + dice.randrange(size), chain=[],
                         misc=pd.KERNEL)
    recording.write(folder / "perf.data")


def main(words):
    if len(words) < 2 or words[0] not in SHAPES:
        sys.exit(f"{__doc__}\nShapes: {' '.join(SHAPES)}")
    folder = Path(words[1]).resolve()
    folder.mkdir(parents=True, exist_ok=True)
    SHAPES[words[0]](folder, *(int(word) if word.isdigit() else word for word in words[2:]))


if __name__ == "__main__":
    main(sys.argv[1:])
