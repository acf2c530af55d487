# SPDX-License-Identifier: GPL-2.0-only
"""JIT code in an Arm SPE trace: named in one step, and by stock perf after inject -j."""
from lib import jitdump, spe
from lib.injecting import CODE, PID, SECOND, InjectCase, at
from lib.perfdata import MONOTONIC
from lib.spe import Op
from lib.tracing import SpeCase

NAMES = ["old", "caller", "old", "new", "caller", "new"]


def ticks(time):
    return (time - spe.TIME_ZERO) // spe.TICK


class Jit(InjectCase, SpeCase):
    def make(self, perf_clock=0, dump_clock=0, counter=False, pipe=False, **options):
        """"new" takes the place of "old". The clocks are ahead of the recording's by so much."""
        recording, dump = self.start(recording=spe.Recording(**options), machine=jitdump.EM_AARCH64,
                                     flags=int(counter))
        for time, offset, name in [(0.01, 0, "old"), (1, 0x100, "caller"), (2, 0x200, "callee"),
                                   (3, 0x300, "cold"), (50, 0, "new")]:
            dump.load(ticks(at(time)) if counter else at(time) + dump_clock, CODE + offset, name,
                      lines=[(CODE + offset, 7, name + ".js")])
        if not options.get("timed", True):
            recording.exit(0, PID)      # perf reads a thread's last buffer after its end
        for time, name in zip([0.02, 10, 49, 51, 60, 70], NAMES):
            call = Op(CODE + 0x104, spe.BRANCH, 8, target=CODE + 0x200)
            op = call if name == "caller" else Op(CODE + 8)
            op.tid = PID if recording.per_cpu else None
            op.ticks = ticks(at(time) + perf_clock) if options.get("timed", True) else None
            recording.trace(op.encode(), tid=PID, time=at(time) + 2000, task=(PID, PID))
            recording.round()
        if options.get("timed", True):
            recording.exit(at(80), PID)
        self.save(recording, pipe=pipe)
        dump.write(self.dir)

    def check(self, names=NAMES):
        self.assertEqual(self.column("symbol"), names)
        self.assertEqual(self.column("srcline"), [name + ".js:7" for name in names])
        command = ["script", "--itrace=i1i", "-F", "ip,sym"]
        self.assertEqual(self.lite(*command).out.split()[1::2], names)
        self.assertRegex(self.lite("spe").out, r" 2 .* caller  vm-jit.so")

        self.assertIn("6 JIT samples", self.inject().err)
        self.assertEqual(self.symbols(*self.packs()), sorted({*names, "callee"}))
        (self.dir / f"jit-{PID}.dump").unlink()
        self.assertEqual(self.column("symbol", "-i", "out.data"), names)
        for perf in self.perfs():
            words = self.perf(perf, *command, "-i", "out.data").out.split()
            # Without times, perf starts each queue with a sample of no record, at address 0.
            self.assertEqual([name for ip, name in zip(words[::2], words[1::2]) if ip != "0"],
                             names, perf)

    def test_one_clock(self):
        self.make(clockid=MONOTONIC)
        self.check()

    def test_k_mono_leaves_the_trace_on_the_perf_clock(self):
        for skew in (-3 * SECOND, 20 * 10**6):
            self.make(clockid=MONOTONIC, perf_clock=skew)
            self.assertIn("SPE times were moved by", self.lite("spe").err)
            self.check()
            self.call("rm", "-r", self.packs()[0].parent)

    def test_without_k_mono_the_records_bound_the_clock(self):
        """The marker and the exit alone leave 30 ms of doubt."""
        self.make(dump_clock=-7 * SECOND)
        self.check()

    def test_a_dump_on_the_counter(self):
        self.make(counter=True)
        self.check()

    def test_from_a_pipe_of_the_other_byte_order(self):
        self.make(clockid=MONOTONIC, perf_clock=SECOND, order=">", pipe=True)
        self.assertEqual(self.column("symbol"), NAMES)
        self.inject()
        (self.dir / f"jit-{PID}.dump").unlink()
        self.assertEqual(self.column("symbol", "-i", "out.data"), NAMES)
        self.assertNotIn("moved by", self.err)

    def test_without_times_the_last_function_counts(self):
        self.make(timed=False, per_cpu=False)
        self.check([name.replace("old", "new") for name in NAMES])
