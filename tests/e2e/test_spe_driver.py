# SPDX-License-Identifier: GPL-2.0-only
"""SPE as the kernel's driver and the recorders write it: rings, clocks, namespaces and cores."""
import random
import re

from lib import perfdata, spe
from lib.perfdata import MONOTONIC
from lib.spe import Op
from lib.tracing import BASE, PID, SpeCase

SECOND, START, OVERWRITE = 10**9, 100 * 10**9, 2
L2D_ACCESS, L2D_MISS, MODIFIED, FETCHING, SNOOPED = (1 << bit for bit in range(19, 24))
NEOVERSE_N3, COBALT_100 = 0x410fd8e0, 0x6d0fd490


def ticks(time):
    return (time - spe.TIME_ZERO) // spe.TICK


class Ring:
    """The driver under perf record -S, which stops at each half of its ring, and perf's copying."""
    LONGEST = 64

    def __init__(self, recording, size=8192, ahead=0, late_handover=False):
        self.recording, self.bytes, self.ahead = recording, bytearray(size), ahead
        self.late_handover = late_handover
        self.head = self.start = self.copied = self.time = 0
        self.wrapped = False
        self.places = {}
        self.seen = {}

    def clear(self, size):
        for place in range(self.head - self.LONGEST + 1, self.head + size):
            if place >= self.head or place + self.places.get(place, (0, 0))[1] > self.head:
                self.places.pop(place, None)
        self.bytes[self.head:self.head + size] = bytes(size)

    def write(self, op, time, size):
        room = -self.head % (len(self.bytes) // 2) or len(self.bytes) // 2
        if room < self.LONGEST:
            self.hand_over()
            self.clear(room)
            self.start = self.head = self.head + room
        if self.head % (len(self.bytes) // 2) == 0:
            self.hand_over()
            self.wrapped |= self.head == len(self.bytes)
            self.start = self.head = self.head % len(self.bytes)
        data = op.encode(size)
        self.clear(len(data))
        self.bytes[self.head:self.head + len(data)] = data
        self.places[self.head] = op.pc, len(data)
        self.head, self.time = self.head + len(data), time

    def hand_over(self):
        if self.head > self.start:
            self.recording.aux(self.time + self.ahead + 3000, 0, self.head, self.head - self.start,
                               OVERWRITE, (PID, PID))
        self.start = self.head

    def snapshot(self, most=1 << 30):
        if not self.late_handover:
            self.hand_over()
        size = len(self.bytes)
        if self.wrapped:
            data = (self.bytes[self.head:] + self.bytes[:self.head])[-most:]
            end = self.head % size + size
        else:
            data, end = self.bytes[self.copied:self.head][-most:], self.head
        self.copied = self.head
        if data:
            self.recording.auxtrace(bytes(data) + bytes(-len(data) % 8), 0, PID, 0, end - len(data))
        self.hand_over()
        self.recording.round()
        self.seen.update({pc: None for place, (pc, _) in self.places.items()
                          if (self.head - place - 1) % size < len(data)})


class Snapshots(SpeCase):
    def make(self, takes, sizes=(64,), most=1 << 30, stamped=True, clockid=None, **options):
        """Returns the numbers of the records that some snapshot holds whole."""
        recording, draw = self.start(clockid=clockid), random.Random(1)
        ring = Ring(recording, **options)
        for i in range(max(takes) + 1):
            time = START + i * 10**6
            ring.write(Op(BASE + 4 * i, tid=PID, ticks=ticks(time) if stamped else None), time,
                       draw.choice(sizes))
            for _ in range(takes.count(i)):
                ring.snapshot(most)
        self.save(recording)
        return sorted((pc - BASE) // 4 for pc in ring.seen)

    def numbers(self, rows):
        return [(int(row["pc"], 16) - BASE) // 4 for row in rows]

    def test_each_record_counts_once(self):
        for takes in ([999], [500, 540, 560], [500, 500, 628, 900], [20, 50, 140, 150], [127, 127]):
            for sizes in [(64,), (32, 37, 43, 64)]:
                for most in (8192, 3000):
                    with self.subTest(takes=takes, sizes=sizes, most=most):
                        expected = self.make(takes, sizes, most)
                        self.assertEqual(self.numbers(self.rows()), expected)
                        self.assertNotIn("damaged", self.err)

    def test_overlaps_are_found_without_timestamps(self):
        expected = self.make([500, 540, 900], stamped=False)
        self.assertEqual(self.numbers(self.rows()), expected)

    def test_a_record_without_a_time_takes_that_of_its_own_lap(self):
        self.make([999], stamped=False)
        times = self.lite("script", "--itrace=i1i", "-F", "time").out.split()
        self.assertEqual(sorted(set(times)), ["100.895003:", "100.959003:", "100.999003:"])

    def test_times_under_k_mono(self):
        for ahead in (0, 7 * SECOND, -40 * 10**6):
            for late in (False, True):
                self.make([700, 999], clockid=MONOTONIC, ahead=ahead, late_handover=late)
                rows = self.rows()
                for number, row in zip(self.numbers(rows), rows):
                    self.assertAlmostEqual(float(row["time"]),
                                           100 + number / 1000 + ahead / SECOND, delta=1e-5)
                self.assertEqual("moved by" in self.err, bool(ahead))


class Turns(SpeCase):
    def make(self, seconds=1, clock=lambda time: time, context=None, switches=True, wide=False,
             delay=lambda: 0, **options):
        """Processes 10 and 11 take turns of a millisecond. A record's pc says whose it is."""
        recording = spe.Recording([spe.NEOVERSE_N1], **options)
        for pid in (10, 11):
            recording.comm(clock(START) - 1000, pid, f"p{pid}")
        first = 9 if wide else 10
        recording.side_band(spe.ITRACE_START, recording.pack("ii", first, first), clock(START) - 9,
                            first)
        for burst in range(START, START + seconds * SECOND, SECOND // 10):
            for turn in range(4):
                start, pid = burst + turn * 10**6, 10 + turn % 2
                if switches:
                    recording.switch(clock(start), 0, None, (pid, pid), wide=False)
                last = 997_000 - delay()
                ops = [Op(pid << 16, tid=context and context + pid, ticks=ticks(start + at))
                       for at in (20_000, last // 2, last)]
                recording.trace(spe.encode(ops), 0, -1 if wide else 10, clock(start + 999_000),
                                task=(pid, pid))
            recording.round()
        self.save(recording)

    def misplaced(self, *options):
        return sum(row["pid"] != str(int(row["pc"], 16) >> 16) for row in self.rows(*options))

    def test_a_slewed_clock(self):
        def turning(time):
            return time + 5 * SECOND + (10 * SECOND - abs(time - START - 10 * SECOND)) // 20000

        for name, clock in [("gains", lambda time: time + 10**7 + (time - START) // 2000),
                            ("loses", lambda time: time + 10**7 - (time - START) // 50000),
                            ("starts level", lambda time: time + (time - START) // 50000),
                            ("gains, then loses", turning),
                            ("loses, then gains", lambda time: 2 * time - turning(time))]:
            with self.subTest(name):
                draw = random.Random(2)
                self.make(20, clock, clockid=MONOTONIC,
                          delay=lambda: draw.choice([0, 0, draw.randrange(900_000)]))
                self.assertEqual(self.misplaced(), 0)
                self.assertIn("in the end", self.err)

    def test_late_handovers_do_not_move_equal_clocks(self):
        draw = random.Random(3)
        self.make(5, clockid=MONOTONIC, delay=lambda: draw.choice([0, draw.randrange(900_000)]))
        self.assertEqual(self.misplaced(), 0)
        self.assertNotIn("moved", self.err)

    def test_inject_gives_perf_the_rate(self):
        self.make(20, lambda time: time + SECOND + (time - START) // 10000, clockid=MONOTONIC)
        ours = self.column("time")
        self.lite("inject", "-j", "-i", "perf.data", "-o", "out.data")
        for perf in self.perfs():
            theirs = self.perf(perf, "script", "-i", "out.data", "--itrace=i1i", "--ns", "-F",
                               "time").out.replace(":", "").split()
            self.assertEqual(len(theirs), len(ours))
            self.assertLess(max(abs(float(a) - float(b)) for a, b in zip(ours, theirs)), 1e-6)

    def test_a_pid_namespace(self):
        for context in (54000, 1):
            self.make(context=context)
            self.assertEqual(self.misplaced(), 0)
            self.assertNotIn("thread", self.err)
        self.make(context=54000, switches=False)
        self.assertEqual(self.misplaced(), 0)
        self.assertRegex(self.err, "pid namespace.*--switch-events")

    def test_all_tasks_without_switch_records(self):
        self.make(switches=False, wide=True)
        self.assertEqual(set(self.column("tid")), {""})
        self.assertRegex(self.err, "120 SPE records, so it is unknown; .*--switch-events")

    def test_several_tasks_without_switch_records(self):
        self.make(switches=False)
        self.assertEqual(self.misplaced(), 0)
        self.assertIn("may be misplaced", self.err)


class OtherRecorders(SpeCase):
    def test_hiperf(self):
        layout = perfdata.IP | perfdata.TID | perfdata.TIME | perfdata.CPU | perfdata.IDENTIFIER
        for name, described in [("arm_spe_0", True), ("arm_spe_0", False), ("", False)]:
            recording = perfdata.Recording([perfdata.Event(layout, [1], None, type=7, name=name)],
                                           arch="aarch64")
            if described:
                recording.add(perfdata.TIME_CONV, recording.pack("5QBB6x", 21, 1, 1, 1, 0, 1, 1))
                recording.add(perfdata.AUXTRACE_INFO, recording.pack("IIQQ", 4, 0, 7, 2))
            recording.comm(0, PID, "app")
            recording.mmap(START, PID, BASE, 4096, "/data/plugin.so")
            ops = [Op(BASE + i, ticks=3 * SECOND) for i in (4, 8)]
            recording.auxtrace(spe.encode(ops), 0, PID, 0)
            self.save(recording)
            self.assertEqual(self.column("dso"), ["plugin.so"] * 2)
            self.assertIn("no TIME_CONV record converts", self.err)
            self.assertIn("ARM SPE data", self.lite("report", "-D").out)

    def test_another_kind_of_trace_is_not_decoded(self):
        for kind in (1, 0):
            recording = perfdata.Recording()
            if kind:
                recording.add(perfdata.AUXTRACE_INFO, recording.pack("IIQ", kind, 0, 8))
            recording.auxtrace(b"\x02\x82" * 8 + random.Random(1).randbytes(2000))
            self.save(recording)
            err = self.lite("script", "--itrace=i100us").err
            self.assertIn(f"{'Intel PT' if kind else 'hardware'} trace is not decoded", err)
            self.assertNotIn("SPE", err)


class Sources(SpeCase):
    def load(self, events, **fields):
        return Op(BASE, spe.MEMORY, 0, spe.RETIRED | spe.L1D_ACCESS | events, virtual=64, **fields)

    def words(self):
        out = self.lite("script", "--itrace=M", "-F", "data_src").out
        return re.findall(r"LVL ([^|]*)\|SNP ([^|]*)", out)

    def test_the_newer_events_give_the_source(self):
        past_l1, past_l2 = spe.L1D_REFILL, spe.L1D_REFILL | L2D_ACCESS | L2D_MISS
        cases = [(0, "L1", "L1 hit", "N/A"),
                 (past_l1 | FETCHING, "fill-buffer", "LFB/MAB hit", "N/A"),
                 (past_l1 | L2D_ACCESS, "L2", "L2 hit", "N/A"),
                 (past_l1 | L2D_ACCESS | MODIFIED, "L2", "L2 hit", "N/A"),
                 (past_l2 | SNOOPED, "peer", "L2 miss", "Hit"),
                 (past_l2 | SNOOPED | MODIFIED, "peer-hitm", "L2 miss", "HitM"),
                 (past_l2 | spe.LLC_ACCESS, "L3", "L3 hit", "N/A"),
                 (past_l2 | spe.LLC_ACCESS | spe.LLC_REFILL, "DRAM", "L3 miss", "N/A")]
        self.save_ops([self.load(case[0]) for case in cases], cores=[NEOVERSE_N3])
        self.assertEqual(self.column("data_source"), [case[1] for case in cases])
        self.assertEqual(self.words(), [case[2:] for case in cases])

    def test_a_source_packet_wins_and_gains_the_snoop(self):
        self.save_ops([self.load(spe.L1D_REFILL | L2D_ACCESS | SNOOPED | MODIFIED, source=12)],
                      cores=[spe.NEOVERSE_V2])
        self.assertEqual(self.words(), [("L3 hit", "HitM or Peer")])

    def test_cobalt_is_a_neoverse(self):
        for version in (1, 2):
            self.save_ops([self.load(spe.L1D_REFILL, source=11)], cores=[COBALT_100],
                          version=version)
            self.assertEqual(self.column("data_source"), ["system-cache"])
