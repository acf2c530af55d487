# SPDX-License-Identifier: GPL-2.0-only
"""Generates Arm SPE buffers and recordings, sharing no code with perf-lite.

usage: python3 -m lib.spe OUTPUT RECORDS PROGRAM
"""
import array
import random
import struct
import subprocess
import sys
from dataclasses import dataclass, replace
from pathlib import Path

from lib import perfdata
from lib.perfdata import CPU, IDENTIFIER, IP, TID, TIME

PC, TARGET, VIRTUAL, PHYSICAL, PREVIOUS = range(5)
OTHER, MEMORY, BRANCH = range(3)
(RETIRED, L1D_ACCESS, L1D_REFILL, TLB_ACCESS, TLB_REFILL, NOT_TAKEN, MISPREDICTED, LLC_ACCESS,
 LLC_REFILL, REMOTE) = (1 << bit for bit in range(1, 11))
AUX, ITRACE_START, SWITCH, SWITCH_CPU_WIDE = 11, 12, 14, 15
TRUNCATED, PARTIAL, COLLISION = 1, 4, 8
NEOVERSE_N1, NEOVERSE_V2, AMPERE_ONE, HISILICON, UNKNOWN_CORE = (
    0x413fd0c1, 0x410fd4f0, 0xc00fac40, 0x480fd060, 0x510f8000)
PMU_TYPE = 8
END = b"\x01"
# A counter of 25 MHz.
TICK, SHIFT, TIME_ZERO = 40, 22, -4000
ADDRESS_MASK = (1 << 56) - 1


def indexed(header, index, extended):
    if extended or index > 7:
        return bytes([0x20 | index >> 3, header | index & 7])
    return bytes([header | index])


def address(index, payload, extended=False):
    return indexed(0xb0, index, extended) + struct.pack("<Q", payload)


def code_address(index, value, level=None, nonsecure=True, extended=False):
    level = value >> 63 if level is None else level
    return address(index, nonsecure << 63 | level << 61 | value & ADDRESS_MASK, extended)


def counter(index, value, extended=False):
    return indexed(0x98, index, extended) + struct.pack("<H", value)


def context(value, index=0):
    return struct.pack("<BI", 0x64 | index, value)


def operation(kind, payload):
    return bytes([0x48 | kind, payload])


def sized(header, value, size):
    return bytes([header | size.bit_length() - 1 << 4]) + value.to_bytes(size, "little")


def events(bits, size=4):
    return sized(0x42, bits, size)


def source(value, size=2):
    return sized(0x43, value, size)


def timestamp(ticks):
    return struct.pack("<BQ", 0x71, ticks)


def nanoseconds(ticks):
    return TIME_ZERO + ticks * TICK


@dataclass
class Op:
    """One record. What is None is left out."""
    pc: int
    kind: int = OTHER
    subclass: int = 0
    events: int = RETIRED
    total: int = 10
    issue: int = 4
    translation: int = None
    target: int = None
    previous: int = None
    virtual: int = None
    physical: int = None
    source: int = None
    tid: int = None
    ticks: int = None

    def packets(self, extended=False):
        makers = [
            (self.pc, lambda value: code_address(PC, value, extended=extended)),
            (self.tid, context),
            (self.subclass, lambda value: operation(self.kind, value)),
            (self.events, events),
            (self.issue, lambda value: counter(1, value, extended)),
            (self.total, lambda value: counter(0, value, extended)),
            (self.target, lambda value: code_address(TARGET, value, extended=extended)),
            (self.previous, lambda value: code_address(PREVIOUS, value, extended=extended)),
            (self.virtual, lambda value: address(VIRTUAL, value, extended)),
            (self.translation, lambda value: counter(2, value, extended)),
            (self.physical, lambda value: address(PHYSICAL, 1 << 63 | value, extended)),
            (self.source, source)]
        return [make(value) for value, make in makers if value is not None] + [
            END if self.ticks is None else timestamp(self.ticks)]

    def encode(self, size=64, extended=False):
        """Padded before its last packet, as Neoverse cores do."""
        *packets, last = self.packets(extended)
        return b"".join(packets).ljust(size - len(last), b"\0") + last


def encode(ops, **options):
    return b"".join(op.encode(**options) for op in ops)


# Of loads: how common, the events, the Neoverse data source and the usual latency.
LEVELS = [(80, 0, 0, 8), (9, L1D_REFILL, 8, 20), (1, L1D_REFILL | LLC_ACCESS, 9, 60),
          (1, L1D_REFILL | LLC_ACCESS, 10, 70), (4, L1D_REFILL | LLC_ACCESS, 11, 90),
          (1, L1D_REFILL | LLC_ACCESS, 12, 110), (3, L1D_REFILL | LLC_ACCESS | LLC_REFILL, 14, 300),
          (1, L1D_REFILL | LLC_ACCESS | LLC_REFILL | REMOTE, 13, 600)]


class Workload:
    """Draws operations from functions, given as (address, size); the first are the hottest."""

    def __init__(self, functions, seed=1):
        self.functions = functions
        self.random = random.Random(seed)

    def code(self):
        start, size = self.functions[int(len(self.functions) * self.random.random() ** 4)]
        return start + 4 * self.random.randrange(max(size // 4, 1))

    def op(self, **fields):
        draw = self.random
        op = Op(self.code(), issue=draw.randrange(1, 12), **fields)
        op.total = op.issue + draw.randrange(1, 6)
        op.kind = draw.choices([OTHER, MEMORY, BRANCH], [4, 4, 2])[0]
        if op.kind == OTHER:
            op.subclass = draw.choice([0, 0, 0, 1, 0x2e])
        elif op.kind == BRANCH:
            op.subclass = draw.choice([0, 1, 1, 1, 2, 0x08, 0x0a, 0x12, 0x19])
            falls_through = op.subclass & 1 and draw.random() < .4
            op.target = op.pc + 4 if falls_through else self.code()
            op.events |= NOT_TAKEN * falls_through | MISPREDICTED * (draw.random() < .1)
        else:
            op.subclass = draw.choice([0, 0, 0, 0, 1, 1, 4, 5, 0x16, 0x2c])
            op.virtual = 0xffffa0000000 + 8 * int((1 << 20) * draw.random() ** 6)
            op.physical = 0x80000000 + op.virtual % (1 << 23)
            walks = draw.random() < .03
            op.translation = 1 + 40 * walks
            _, bits, level, latency = draw.choices(LEVELS, [level[0] for level in LEVELS])[0]
            op.events |= L1D_ACCESS | TLB_ACCESS | TLB_REFILL * walks | bits
            op.total += op.translation + int(latency * draw.uniform(.7, 2))
            op.source = None if op.subclass & 1 else level
        return op


def text_of(program, base):
    """The program's functions as (address, size), if it is mapped whole at that base."""
    listing = subprocess.check_output(["nm", "-S", "--defined-only", program], text=True)
    found = {(base + int(words[0], 16), int(words[1], 16))
             for words in map(str.split, listing.splitlines())
             if len(words) == 4 and words[2] in "tT"}
    return random.Random(1).sample(sorted(found), len(found))


class Recording(perfdata.Recording):
    """Laid out as by `perf record -e arm_spe//`. Each of the cores is a MIDR."""

    def __init__(self, cores=(NEOVERSE_N1,) * 2, version=1, per_cpu=True, timed=True,
                 clockid=None, order="<", nr_params=4, more_events=()):
        layout = IP | TID | IDENTIFIER | TIME * timed | CPU * per_cpu
        super().__init__([
            perfdata.Event(layout, [100], clockid, type=PMU_TYPE, name="arm_spe_0//", period=1024),
            perfdata.Event(layout, [200], clockid, config=9, name="dummy:u", period=1),
            *more_events], order, "aarch64")
        self.features[7] = self.pack("II", len(cores), len(cores))
        self.features[9] = self.string(f"{cores[0]:#018x}")
        self.per_cpu = per_cpu
        self.heads = {}
        self.add(perfdata.TIME_CONV,
                 self.pack("QQqQQBB6x", SHIFT, TICK << SHIFT, TIME_ZERO, 0, 2**56 - 1, 1, 1))
        words = [PMU_TYPE, per_cpu] if version == 1 else [2, 4, PMU_TYPE, len(cores)]
        for cpu, midr in enumerate(cores if version > 1 else []):
            params = [midr, PMU_TYPE, 1024, 0xfe][:nr_params]
            words += [0x1010101010101010, cpu, nr_params, *params]
        self.add(perfdata.AUXTRACE_INFO, self.pack("II", 4, 0) + self.words(words))

    def switch(self, time, cpu, old, new, wide=True):
        """From one (pid, tid) to another; without wide, None is a task that is not traced."""
        for misc, own, other in ((1 << 13, old, new), (0, new, old)):
            if own:
                self.side_band(SWITCH_CPU_WIDE if wide else SWITCH,
                               self.pack("ii", *other) if wide else b"", time + (not misc), *own,
                               misc=misc, cpu=cpu, event=1)

    def aux(self, time, queue, offset, size, flags=0, task=(0, 0)):
        self.side_band(AUX, self.words([offset, size, flags]), time, *task, cpu=queue)

    def trace(self, data, queue=0, tid=-1, time=None, flags=0, task=(0, 0)):
        """Adds a buffer; with a time, after the kernel's AUX record for it."""
        offset = self.heads.get(queue, 0)
        self.heads[queue] = offset + len(data)
        if time is not None:
            self.aux(time, queue, offset, len(data), flags, task)
        self.auxtrace(data + b"\0" * (-len(data) % 8), queue, tid, queue if self.per_cpu else -1,
                      offset)


def write_large(path, nr_records, program, nr_cpus=8, per_buffer=8192):
    """A process on all CPUs. Buffers repeat with new timestamps, so that gigabytes take seconds."""
    base, pid = 0xaaaa00000000, 1000
    recording = Recording([NEOVERSE_N1] * nr_cpus)
    recording.comm(1, pid, "workload")
    recording.mmap(2, pid, base, program.stat().st_size, program)
    workload = Workload(text_of(program, base))
    buffers = []
    for cpu in range(nr_cpus):
        if cpu:
            recording.fork(3, pid, pid, pid + cpu)
        buffers.append(bytearray(encode(replace(workload.op(), tid=pid + cpu, ticks=0)
                                        for _ in range(per_buffer))))

    with open(path, "wb") as out:
        front = recording.as_file()
        start, size = struct.unpack_from("<QQ", front, 40)
        out.write(front[:start + size])
        index = []
        for number, done in enumerate(range(0, nr_records, per_buffer)):
            turn, cpu = divmod(number, nr_cpus)
            count, step = min(per_buffer, nr_records - done), 4 * nr_cpus
            first = 1000 + turn * per_buffer * step + cpu
            ticks = array.array("Q", range(first, first + count * step, step))
            if sys.byteorder == "big":
                ticks.byteswap()
            data = memoryview(buffers[cpu])[:64 * count]
            data.cast("Q")[7::8] = ticks
            recording.records = []
            recording.trace(bytes(data), cpu, time=nanoseconds(first + count * step),
                            task=(pid, pid + cpu))
            index += [out.tell() + len(recording.records[0]), 48]
            if cpu == nr_cpus - 1:
                recording.round()
            out.writelines(recording.records)

        # The features of an empty recording, moved behind the records.
        recording.records = []
        recording.features[18] = recording.words([len(index) // 2, *index])
        empty, size = bytearray(recording.as_file()), out.tell() - start
        for at in [48, *range(start, start + 16 * len(recording.features), 16)]:
            struct.pack_into("<Q", empty, at, struct.unpack_from("<Q", empty, at)[0] + size)
        out.write(empty[start:])
        out.seek(0)
        out.write(empty[:start])
    return path


if __name__ == "__main__":
    write_large(Path(sys.argv[1]), int(sys.argv[2]), Path(sys.argv[3]).resolve())
