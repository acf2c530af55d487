# SPDX-License-Identifier: GPL-2.0-only
"""Generates a program with variables, and its loads and stores as PEBS, IBS or SPE gives them.

usage: python3 -m lib.memory FOLDER SAMPLES
"""
import array
import random
import struct
import subprocess
import sys
from pathlib import Path

from lib import perfdata, spe
from lib.harness import FIXED_LAYOUT
from lib.perfdata import ADDR, CPU, DATA_SRC, IDENTIFIER, IP, PERIOD, TID, TIME

PID, BASE, HEAP, NR_CPUS = 3_900_001, 0x550000000000, 0x7f0000000000, 4
PHYS_ADDR, DATA_PAGE_SIZE, WEIGHT_STRUCT = 1 << 19, 1 << 22, 1 << 24
PAGE, NODE_SIZE = 0x1000, 1 << 30

# The parts of data_src, from include/uapi/linux/perf_event.h.
NO_OPERATION, LOAD, STORE = 1, 2, 4
(NO_LEVEL, HIT, MISS, L1, LFB, L2, L3, RAM, FAR_RAM, _, FAR_CACHE) = (
    1 << bit for bit in range(5, 16))
NO_SNOOP, SNOOP_NONE, SNOOP_HIT, SNOOP_MISS, HITM = (1 << bit for bit in range(19, 24))
LOCKED, REMOTE, PEER, BLOCKED = 1 << 25, 1 << 37, 1 << 39, 1 << 41
TLB_HIT, TLB_MISS = 1 << 27 | 3 << 29, 1 << 28 | 1 << 30


def level(number):
    return number << 33


# How common, the word, and the usual latency; as Intel's driver writes them.
LOADS = [(60, HIT | L1 | level(1) | SNOOP_NONE, 7), (8, HIT | LFB | level(12) | SNOOP_NONE, 40),
         (8, HIT | L2 | level(2) | SNOOP_NONE, 17), (6, HIT | L3 | level(3) | SNOOP_HIT, 60),
         (4, HIT | RAM | level(13) | SNOOP_HIT, 250), (2, HIT | RAM | level(13) | SNOOP_MISS, 240),
         (1, HIT | FAR_RAM | level(13) | REMOTE | SNOOP_MISS, 400), (1, MISS | L3 | NO_SNOOP, 200)]
SNOOPED_LOADS = [(6, HIT | L3 | level(3) | HITM, 120),
                 (2, HIT | L3 | level(3) | HITM | LOCKED, 150),
                 (3, HIT | FAR_CACHE | level(11) | REMOTE | HITM, 450), *LOADS[1:4]]
STORES = [(8, HIT | L1 | NO_SNOOP, 0), (2, MISS | L1 | NO_SNOOP, 0), (1, NO_LEVEL | NO_SNOOP, 0)]
# The word and the latency, as AMD's driver writes them. It samples all operations.
IBS = [(NO_OPERATION | NO_LEVEL | level(15) | NO_SNOOP, 0), (STORE | HIT | L1 | level(1), 0),
       (LOAD | HIT | L1 | level(1), 0), (LOAD | HIT | LFB | level(12), 30),
       (LOAD | HIT | L2 | level(2), 12), (LOAD | HIT | L3 | level(3) | HITM, 70),
       (LOAD | HIT | FAR_CACHE | level(11) | REMOTE | 1 << 43 | HITM, 200),
       (LOAD | HIT | RAM | level(13), 260),
       (LOAD | HIT | FAR_CACHE << 1 | level(11) | REMOTE | 2 << 43 | HITM, 500)]

SOURCE = "".join(f"int f{i}(int x) {{ return x * {i + 3} + x / 7; }}\n" for i in range(8)) + """\
int main(void) { return 0; }
__attribute__((section(".data.1"), aligned(64))) long counters[8] = {1};
__attribute__((section(".data.2"), aligned(64))) long table[64] = {1};
__attribute__((aligned(64))) char zeroes[0x8000];
"""


class Program:
    """.at has each symbol's address in memory; fN is on line N + 1."""

    def __init__(self, folder):
        self.path = folder / "app"
        (folder / "app.c").write_text(SOURCE)
        subprocess.run(["cc", "-g", "-fPIE", "-pie", *FIXED_LAYOUT, "-fno-toplevel-reorder",
                        "-Wl,--section-start=.data=0x5000", "-e", "main", "-o", "app", "app.c"],
                       cwd=folder, check=True)
        listing = subprocess.check_output(["nm", self.path], text=True).splitlines()
        self.at = {words[2]: BASE + int(words[0], 16)
                   for words in map(str.split, listing) if len(words) == 3}

    def load(self, recording, pid=PID, with_data=True, threads=NR_CPUS):
        """Only `perf record -d` notes the mappings that are not code."""
        recording.comm(1, pid, "app")
        headers = subprocess.check_output(["readelf", "-lW", self.path], text=True).splitlines()
        for words in (line.split() for line in headers if line.split()[:1] == ["LOAD"]):
            offset, start, _, size, memory_size = (int(word, 16) for word in words[1:6])
            first, end = BASE + (start & -PAGE), BASE + (start + size + PAGE - 1 & -PAGE)
            if "E" in words or with_data:
                recording.mmap(2, pid, first, end - first, self.path, offset & -PAGE,
                               5 if "E" in words else 3, ino=77)
            if with_data and memory_size > size:
                recording.mmap(2, pid, end, memory_size + PAGE & -PAGE, prot=3)
        if with_data:
            recording.mmap(2, pid, HEAP, 1 << 36, prot=3)
        for thread in range(1, threads):
            recording.fork(3, pid, pid, pid + thread)
        return recording


def add_nodes(recording):
    """Two nodes, each with two CPUs and a block of memory."""
    recording.features[7] = recording.pack("II", NR_CPUS, NR_CPUS)
    recording.features[14] = recording.pack("I", 2) + b"".join(
        recording.pack("IQQ", node, 1 << 20, 1 << 19) + recording.string(cpus)
        for node, cpus in enumerate(["0-1", "2-3"]))
    recording.features[22] = recording.words([1, NODE_SIZE, 2, 0, 2, 2, 1, 1, 2, 2, 2])
    return recording


class Samples(perfdata.Recording):
    """Laid out as by `perf mem record --phys-data --data-page-size`."""

    def __init__(self, names=("cpu/mem-loads,ldlat=30/P", "cpu/mem-stores/P"), order="<", more=0):
        layout = (IDENTIFIER | IP | TID | TIME | ADDR | CPU | PERIOD | WEIGHT_STRUCT | DATA_SRC |
                  PHYS_ADDR | DATA_PAGE_SIZE | more)
        super().__init__([perfdata.Event(layout, [100 + i], None, type=4, config=0x1cd + i,
                                         name=name)
                          for i, name in enumerate(names)], order)
        add_nodes(self)
        self.time = 1000

    def access(self, ip, address, word, latency=0, cpu=0, pid=PID, others=(0, 0), **options):
        """Each CPU runs a thread of its own."""
        self.time += 1000
        self.sample(self.time, pid, ip, tid=pid + cpu, cpu=cpu, addr=address,
                    event=bool(word & STORE) % len(self.events), **options)
        # The weight's place is that of the older kind, which this layout lacks.
        record = self.records.pop()
        body = record[8:-8] + self.words([
            latency | others[0] << 32 | others[1] << 48, word,
            address % (2 * NODE_SIZE) if address else 0, 2 << 20 if address >= HEAP else PAGE])
        self.add(perfdata.SAMPLE, body, struct.unpack_from(self.order + "H", record, 4)[0])


def busy(recording, program, count, seed=1):
    """Four threads share three cache lines, and have a table and a heap to themselves."""
    draw, at = random.Random(seed), program.at
    program.load(recording)
    shared = [at["counters"]] * 4 + [HEAP + NODE_SIZE] * 2 + [HEAP + 64]
    for _ in range(count):
        cpu, is_shared, is_store = draw.randrange(NR_CPUS), draw.random() < .3, draw.random() < .25
        if is_shared:
            address = draw.choice(shared) + 8 * (cpu if is_store else draw.randrange(NR_CPUS))
        elif draw.random() < .5:
            address = at["table"] + 8 * draw.randrange(64)
        else:
            address = HEAP + PAGE + 8 * int((1 << 12) * draw.random() ** 6)
        kinds = STORES if is_store else SNOOPED_LOADS if is_shared else LOADS
        _, word, latency = draw.choices(kinds, [kind[0] for kind in kinds])[0]
        word |= (STORE if is_store else LOAD) | (TLB_MISS if draw.random() < .03 else TLB_HIT)
        latency = int(latency * draw.uniform(1, 1.3))
        recording.access(at[f"f{4 * is_shared + 2 * is_store + cpu % 2}"] + 4 * draw.randrange(2),
                         address, word | BLOCKED * (draw.random() < .01), latency, cpu,
                         others=(latency and latency + 5, 0))
    return recording


def false_sharing(program, with_data=True):
    """By SPE: f0 spins on a table, while f1 writes counters[1] and f2 reads and writes the next."""
    recording = program.load(add_nodes(spe.Recording([spe.NEOVERSE_N1] * NR_CPUS)),
                             with_data=with_data)
    at, missed = program.at, spe.L1D_ACCESS | spe.L1D_REFILL | spe.LLC_ACCESS

    def access(function, address, latency, source=None):
        return spe.Op(at[function], spe.MEMORY, source is None,
                      spe.L1D_ACCESS if source == 0 else missed, latency, virtual=address,
                      source=source)

    for cpu, ops in enumerate([
            [access("f0", at["table"] + 8 * (i % 32), 4, 0) for i in range(800)],
            [access("f1", at["counters"] + 8, 90)] * 20,
            [access("f2", at["counters"] + 16, 200, 9)] * 30 +
            [access("f3", at["counters"] + 16, 80)] * 10]):
        recording.trace(spe.encode(spe.replace(op, tid=PID + cpu, ticks=1000 + 25 * i + cpu)
                                   for i, op in enumerate(ops)), cpu)
    return recording


def write_large(folder, count, per_round=10_000):
    """The same round again and again, but later, and each time in a fresh part of the heap."""
    recording = busy(Samples(), Program(folder), per_round)
    samples = array.array("Q", b"".join(recording.records[-per_round:]))
    del recording.records[-per_round:]
    step = len(samples) // per_round
    times, addresses = samples[4::step], samples[5::step]
    for turn in range(count // per_round):
        samples[4::step] = array.array("Q", (time + turn * recording.time for time in times))
        samples[5::step] = array.array("Q", (
            address + (turn << 16) * (HEAP + PAGE <= address < HEAP + NODE_SIZE)
            for address in addresses))
        recording.records.append(samples.tobytes())
        recording.round()
    return recording.write(folder / "perf.data")


if __name__ == "__main__":
    write_large(Path(sys.argv[1]).resolve(), int(sys.argv[2]))
