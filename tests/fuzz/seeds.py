# SPDX-License-Identifier: GPL-2.0-only
"""Seeds for each fuzz target, from the tests' own generators: python3 -m fuzz.seeds FOLDER"""
import struct
import sys
from pathlib import Path

from e2e.test_dump import every_feature, every_record, every_sample_field, tracing_data
from fuzz.binaries import binaries, streams
from lib import embedded
from lib import perfdata as pd
from lib import spe
from lib.jitdump import EM_AARCH64, EM_X86_64, Dump

SEPARATOR = b"\n-next file-\n"
PID, CODE, STACK = 77, 0x40000, 0x7000000
ORDERS = "<>"
PERF_MAP = b"40400 100 from_map\n0x40500 0x80 JS:*hot /a b.js:3:1\r\n\n40400 20 again"
INLINED = ([(0, 0), (2, 2), (6, 1), (12, 0)],
           [(-1, "LW;method(I[J)V", "W.java", 3), (0, "LW;a()V", None, 7), (1, "b", "B.java", 9)])


def flags(order, other=False):
    return bytes([((order == ">") != (sys.byteorder == "big")) | other << 1])


def jit_dump(order="<", machine=EM_X86_64, flags=0):
    dump = Dump(PID, order, machine, flags=flags)
    dump.frame_pointer_tables(100, 0x20)
    first = dump.load(100, CODE, "JS:~first a.js:1:1", 0x20,
                      lines=[(CODE, 1, "/a.js"), (CODE + 8, 2, b"\xff"), (CODE + 16, 7, "b.js")])
    dump.inlines(200, CODE + 0x100, *INLINED)
    dump.load(200, CODE + 0x100, "LW;method(I[J)V", 0x20)
    dump.move(300, CODE, CODE + 0x200, first, 0x20)
    dump.load(400, CODE + 0x110, "_ZN1a1bEv", 0x20, lines=[(CODE + 0x150, 3, "c.cc")])
    dump.close(900)
    return dump


def jit_recording(order="<", dump="/gone/jit-77.dump", arch="x86_64", **event):
    """Samples in each function of jit_dump() and of PERF_MAP, in a process and in its child."""
    rec = pd.Recording([pd.Event(**event)], order, arch)
    rec.comm(1, PID, "jit")
    rec.mmap(2, PID, CODE, 0x1000)
    rec.mmap(3, PID, 0x9000, 0x1000, dump)
    rec.mmap(4, PID, 0x1000, 0x1000, "/program")
    rec.side_band(pd.MMAP, rec.pack("ii3Q", -1, 0, 0xffffffff81000000, 0x1000, 0xffffffff81000000) +
                  pd.padded("[kernel.kallsyms]_text"), 0, 0, misc=pd.KERNEL)
    for time, offset in (150, 8), (250, 0x108), (350, 0x208), (450, 0x118), (460, 0x508):
        rec.sample(time, PID, CODE + offset, [CODE + 0x104, 0x1010],
                   regs=[STACK + 16, STACK, CODE + offset],
                   stack=rec.words([0, 0, STACK + 32, CODE + 0x104, 0, 0x1010]))
    rec.round()
    rec.fork(500, PID + 1, PID)
    rec.sample(510, PID + 1, CODE + 0x208)
    rec.sample(520, PID, 0xffffffff81000110, misc=pd.KERNEL,
               chain=[pd.CONTEXT_KERNEL, 0xffffffff81000110, pd.CONTEXT_USER, CODE + 0x208])
    rec.exit(600, PID)
    return rec


def compressed(rec, kind=pd.COMPRESSED):
    rec.compress(kind)
    return rec


def spe_recording(**options):
    rec = spe.Recording(**options)
    rec.comm(1, PID, "jit")
    rec.mmap(2, PID, CODE, 0x1000)
    rec.mmap(3, PID, 0x9000, 0x1000, "/gone/jit-77.dump")
    rec.switch(5, 0, (0, 0), (PID, PID))
    workload = spe.Workload([(CODE + 0x200, 0x20), (CODE + 0x110, 0x20)])
    for queue in 0, 1, 0:
        start = 200 + len(rec.records) * 10
        rec.trace(spe.encode(workload.op(tid=PID if queue else None, ticks=start + i)
                             for i in range(4)), queue, PID, spe.nanoseconds(start + 9))
    return rec


def recordings():
    for order in ORDERS:
        yield from (every_record(order), every_sample_field(order), every_feature(order))
    yield compressed(jit_recording())
    yield compressed(jit_recording(), pd.COMPRESSED2)
    yield jit_recording(size=64, sample_id_all=False)
    yield spe_recording(version=2)


def tracepoint_recording():
    rec = pd.Recording([pd.Event(pd.USUAL | pd.ID | pd.RAW, [id], type=2, config=id,
                                 name=f"demo:e{id}") for id in (1, 2)])
    rec.features[1] = tracing_data(rec, "+-")
    for event in 0, 1:
        rec.sample(event + 1, PID, CODE, event=event, raw=rec.pack("HHii", event + 1, 0, 5, 0))
    return rec


def embedded_names():
    """Each a feature's number and its bytes, with names for jit_recording()."""
    yield embedded.FEATURE, embedded.feature(
        embedded.file("/program", 0, 0x20, "f", 0x10, [("g", "/g.h", 3), ("f", "/f.c", 7)]),
        embedded.jit_source("/gone/jit-77.dump", PID, [(CODE, 0x20, 100, "first", "a.js", 1),
                                                       (CODE + 0x100, 0x20, 100, "b", "b.js", 5)]),
        embedded.jit_source("/tmp/perf-77.map", PID, [(CODE + 0x500, 0x20, 0, "c", "", 1)], True),
        embedded.jit_owners((0, PID, "/gone/jit-77.dump"), (1, PID, None)))
    program = ("/program", 2, 0x3000, [(0x3000, 0x20, "_ZN1a1fEv"), (0x3020, 0, "g")], 0)
    yield embedded.SIMPLEPERF, embedded.simpleperf_file(*program)
    yield embedded.SIMPLEPERF2, embedded.simpleperf_message(*program)
    yield embedded.HIPERF, embedded.hiperf_files(program)


def scenes():
    """Each a recording, a dump and a perf map."""
    counter = jit_recording(clockid=None)
    counter.add(pd.TIME_CONV, counter.words([0, 1, 0, 0, 2**56 - 1]) + b"\1\1" + bytes(6))
    dwarf = dict(sample_type=pd.USUAL | pd.REGS_USER | pd.STACK_USER, regs_user=0x1c0,
                 stack_user=48, flag_bits=[22])
    for data, dump in [
            (jit_recording().as_file(), jit_dump()),
            (jit_recording(">", arch="aarch64").as_pipe(), jit_dump(">", EM_AARCH64)),
            (jit_recording(**dwarf).as_file(), jit_dump()),
            (jit_recording(clockid=None).as_file(), jit_dump()),
            (counter.as_file(), jit_dump(flags=1)),
            (compressed(jit_recording(sample_type=pd.IP | pd.TID)).as_file(), jit_dump())]:
        yield SEPARATOR.join([data, dump.bytes(), PERF_MAP])
    yield SEPARATOR.join([jit_recording(dump="/other").as_file(), b"", PERF_MAP])
    whole = jit_recording(**dwarf)
    whole.features.update([next(embedded_names())])
    yield whole.as_file() + SEPARATOR


def live_streams():
    """Pipes in which each record is a round."""
    for rec in (*recordings(), jit_recording(), jit_recording(">")):
        rec.records = [part for record in rec.records for part in (rec.encode(pd.ROUND), record)]
        yield SEPARATOR.join([rec.as_pipe(), jit_dump(rec.order).bytes(), PERF_MAP])


def spe_buffers():
    workload = spe.Workload([(CODE, 0x100)])
    for extended in False, True:
        yield b"\2" + spe.encode((workload.op(tid=PID, ticks=tick) for tick in range(8)),
                                 extended=extended)
    for version in 1, 2:
        yield b"\0" + spe.Recording(version=version).records[1][16:]


def spe_scenes():
    for rec in (spe_recording(), spe_recording(version=2, order=">"),
                spe_recording(per_cpu=False, timed=False)):
        yield SEPARATOR.join([rec.as_file(), jit_dump(machine=EM_AARCH64).bytes(), PERF_MAP])


def unwind_tables():
    for order in ORDERS:
        dump = Dump(PID, order)
        dump.frame_pointer_tables(0, 0x100)
        for other in False, True:
            yield flags(order, other) + dump.parts[-1][40:]


def inline_records():
    for order in ORDERS:
        dump = Dump(PID, order)
        dump.inlines(0, CODE, *INLINED)
        yield flags(order) + dump.parts[-1][24:]


def batches():
    """The page that parsers.c maps holds the tables, then two functions."""
    page, dump = 0x20000000, Dump(PID)
    dump.frame_pointer_tables(0, 0x20)
    tables = dump.parts[-1][40:]

    def text(data):
        return struct.pack("<Q", len(data)) + data

    def load(address, name):
        return struct.pack("<IIII4Q", 0, 56 + len(name) + 1 + 0x20, 0, 0, address, address, 0x20,
                           0) + text(name)

    lines = struct.pack("<IIQQ", 2, 32 + 2 * 20, page, 2) + b"".join(
        struct.pack("<QII", page + 0x40 + 8 * line, line, 0) + text(b"a.c") for line in (0, 1))
    unwinding = struct.pack("<II5Q", 4, 40 + len(tables), len(tables), 20, len(tables),
                            page + len(tables) + 0x20 - 20, 0)
    yield (bytes(0x20) + tables).ljust(256, b"\0") + b"".join([
        struct.pack("<Q", 2), load(page, b"first"), load(page + 0x100, b"second"),
        struct.pack("<Q", 1), lines, unwinding, struct.pack("<Q", page + 0x20)])


def event_lists():
    """Each is followed by the files that events.c names."""
    sysfs = [b"0-3,6\n", b"4\n", b"0-1\n", b"config:0-7,32-35\n", b"config1:18\n",
             b"event=0x1c2,edge=?\n", b"10\n", b"2-3\n", b"316\n"]
    for text in (b"cycles", b"{cycles:P,LLC-loads/period=9/}:ukD,cs", b"r1a8:pp,stalls",
                 b"big/event=12,edge,name='a',freq=9/H,little/cycles/", b"big/stalls,config2=1/",
                 b"sched:sched_*:u,arm_spe//"):
        yield SEPARATOR.join([text, *sysfs])


def seeds():
    return {
        "recording": [data + SEPARATOR for rec in recordings()
                      for data in (rec.as_file(), rec.as_pipe())],
        "live": list(live_streams()),
        "sample": [flags(order) + rec.events[0].attr(order) + record for order in ORDERS
                   for rec in (every_record(order), every_sample_field(order))
                   for record in rec.records],
        "feature": [flags(rec.order) + bytes([id]) + data
                    for rec in (*map(every_feature, ORDERS), tracepoint_recording())
                    for id, data in rec.features.items()],
        "jitdump": [jit_dump(order).bytes() for order in ORDERS],
        "inlines": list(inline_records()),
        "perf-map": [PERF_MAP],
        "unwind": list(unwind_tables()),
        "binary": list(binaries()),
        "inflate": list(streams()),
        "spe": [*spe_buffers(), *spe_scenes()],
        "batch": list(batches()),
        "events": list(event_lists()),
        "inject": list(scenes()),
        "embedded": [bytes([id]) + data for id, data in embedded_names()],
    }


def write(folder):
    for target, inputs in seeds().items():
        (folder / target).mkdir(parents=True, exist_ok=True)
        for number, data in enumerate(inputs):
            (folder / target / f"seed-{number}").write_bytes(data)


if __name__ == "__main__":
    write(Path(sys.argv[1]))
