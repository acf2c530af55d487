# SPDX-License-Identifier: GPL-2.0-only
"""Waits, spans of time, and stacks that are cut short, in recordings as perf makes them."""
from lib import perfdata as pd
from lib.harness import Case
from lib.perfdata import Event, Recording
from lib.recorder import RecorderCase, recorded

SWITCH, SWITCH_CPU_WIDE = 14, 15
OUT, PREEMPTED = 1 << 13, 3 << 13
CONTEXT_SWITCH_BIT = 26
MS = 1000000
KERNEL_CODE = 0xffffffff81000000
FUNCTIONS = {"main": 0x1010, "slow": 0x2010, "quick": 0x3010}


class Generated(Case):
    def recording(self, order="<", **event):
        rec = Recording([Event(**event)], order=order)
        rec.comm(1, 70, "app")
        rec.mmap(2, 70, 0x1000, 0x3000)
        (self.dir / "perf-70.map").write_text("".join(
            f"{address - 0x10:x} 100 {name}\n" for name, address in FUNCTIONS.items()))
        return rec

    def run_on(self, rec, *words, **options):
        (self.dir / "perf.data").write_bytes(rec.as_file())
        return self.lite(*words, "--jit-dump", "perf-70.map", **options)


class Waits(Generated):
    def switches(self, order="<"):
        return self.recording(order, type=2, name="sched:sched_switch", period=1,
                              flag_bits=[CONTEXT_SWITCH_BIT])

    def wait(self, rec, start, length, function=None, tid=70, out=OUT, kind=SWITCH):
        other = rec.pack("ii", 0, 0) if kind == SWITCH_CPU_WIDE else b""
        if function:
            rec.sample(start - 1, 70, KERNEL_CODE, tid=tid, misc=pd.KERNEL, period=1, chain=[
                pd.CONTEXT_KERNEL, KERNEL_CODE, pd.CONTEXT_USER, FUNCTIONS[function],
                FUNCTIONS["main"]])
        rec.side_band(kind, other, start, 70, tid, misc=out)
        if length:
            rec.side_band(kind, other, start + length, 70, tid)

    def waited(self, rec, *options):
        lines = self.run_on(rec, "export", "--off-cpu", *options).out.splitlines()
        return {line.rpartition(" ")[0]: int(line.rpartition(" ")[2]) / MS for line in lines}

    def test_few_long_waits_outweigh_many_short_ones(self):
        for order, kind in (("<", SWITCH), (">", SWITCH_CPU_WIDE)):
            rec = self.switches(order)
            for number in range(20):
                self.wait(rec, (1 + number * 101) * MS, 100 * MS, "slow", kind=kind)
            for number in range(200):
                self.wait(rec, (3000 + number * 2) * MS, MS, "quick", kind=kind)
            self.assertEqual(self.waited(rec), {"app;main;slow": 2000, "app;main;quick": 200})
        self.assertEqual(self.waited(rec, "--time", "3,"), {"app;main;quick": 200})
        self.assertRegex(self.run_on(rec, "report", "--off-cpu", "--no-children", "-gnone").out,
                         r"220  of event 'offcpu-time'\n.*2200000000\n(#.*\n)+ +90.91%.* slow\n")

    def test_a_wake_up_may_come_first_in_the_file(self):
        rec = self.switches()
        self.wait(rec, MS, 5 * MS, "slow")
        rec.records.insert(-2, rec.records.pop())
        self.assertEqual(self.waited(rec), {"app;main;slow": 5})

    def test_what_counts_as_a_wait(self):
        rec = self.switches()
        for tid in (71, 72, 73):
            rec.fork(3, 70, 70, tid)
        self.wait(rec, 10 * MS, 7 * MS, "quick", out=PREEMPTED)
        self.wait(rec, 20 * MS, 3 * MS)
        self.wait(rec, 30 * MS, None, "slow", tid=71)
        rec.exit(31 * MS, 70, tid=72)
        self.wait(rec, 32 * MS, None, "quick", tid=72)
        self.wait(rec, 40 * MS, None, "quick", tid=73)
        self.wait(rec, 60 * MS, 40 * MS, "main", tid=73)
        self.assertEqual(self.waited(rec),
                         {"app;[thread 70]": 3, "app;main;slow": 70, "app;main;main": 40})
        self.assertIn("0.003 of 0.113 seconds of waiting are shown by thread",
                      self.run_on(rec, "report", "--off-cpu").err)

    def test_an_exec_by_a_thread_that_is_not_the_leader(self):
        rec = self.switches()
        rec.fork(3, 70, 70, 71)
        rec.exit(MS, 70)
        rec.comm(2 * MS, 70, "next")
        self.wait(rec, 10 * MS, 5 * MS)
        self.assertEqual(self.waited(rec), {"next;[thread 70]": 5})

    def test_perfs_own_off_cpu_samples(self):
        rec = Recording([Event(pd.USUAL | pd.ID, [1]),
                         Event(pd.USUAL | pd.ID, [2], config=10, name="offcpu-time")])
        rec.records = [*self.recording(sample_type=pd.USUAL | pd.ID, ids=[1]).records]
        rec.sample(5, 70, FUNCTIONS["quick"], period=MS)
        rec.sample(6, 70, FUNCTIONS["slow"], period=9 * MS, event=1)
        self.assertEqual(self.waited(rec), {"app;slow": 9})

    def test_a_recording_without_switches(self):
        rec = self.recording(type=2, name="sched:sched_switch")
        self.assertIn("--switch-events", self.run_on(rec, "report", "--off-cpu", status=1).err)


class KernelDepth(Generated):
    def warning(self, depths, *options):
        rec = self.recording()
        for number, depth in enumerate(depths):
            rec.sample(10 + number, 70, FUNCTIONS["slow"], [FUNCTIONS["main"]] * (depth - 1))
        return self.run_on(rec, "export", *options).err

    def test_chains_at_the_limit_are_counted(self):
        self.assertRegex(self.warning([127, 127, 126, 128, 3]),
                         "2 of 5 stacks are cut short.*127 frames.*kernel.perf_event_max_stack")

    def test_a_few_are_only_told_of_on_request(self):
        self.assertEqual(self.warning([127] + [3] * 200), "")
        self.assertIn("1 of 201 stacks are cut short", self.warning([127] + [3] * 200, "-v"))


class Unwinding(Generated):
    def deep(self):
        """One stack dump, with 200 frame pointers between slow() and main()."""
        stack, frames = 0x7000_0000, [FUNCTIONS["quick"]] * 199 + [FUNCTIONS["main"]]
        rec = self.recording(sample_type=pd.USUAL | pd.REGS_USER | pd.STACK_USER,
                             regs_user=7 << 6, stack_user=4096)
        words = [word for number, caller in enumerate(frames, 1)
                 for word in (stack + 16 * number, caller)]
        rec.sample(10, 70, FUNCTIONS["slow"], chain=[], regs=[stack, stack, FUNCTIONS["slow"]],
                   stack=rec.words(words).ljust(4096, b"\0"))
        return rec

    def test_a_cut_that_hides_frames_from_focus(self):
        def run(*options):
            return self.run_on(self.deep(), "report", "--max-stack", *options)

        self.assertEqual(run(5).err, "")
        self.assertIn("only for 127 frames", run(5, "--focus", "main").err)
        self.assertIn("only for 150 frames", run(150, "--focus", "main").err)
        self.assertEqual(run(300, "--focus", "main").err, "")

    def test_a_32_bit_process(self):
        rec = self.deep()
        stack = 0x7000_0000
        rec.records[-1] = rec.records[-1].replace(rec.words([2, stack]), rec.words([1, stack]))
        self.assertIn("1 sample has no user call chain", self.run_on(rec, "report").err)


class DumpSize(RecorderCase):
    def test_each_cause_has_its_cure(self):
        self.need_recording()
        self.perf("perf", "record", "-N", "-o", "perf.data", "-F", 499, "--call-graph", "dwarf",
                  "--user-callchains", recorded(), "plunge", 60, 40)
        self.assertRegex(self.lite("report").err, r"\d\d of \d\d stacks are cut short.*"
                         "stack dump of 8192 bytes.*dwarf,65528")
        self.assertNotIn("cut short", self.lite("report", "--max-stack", 3).err)


class RelativeTimes(Generated):
    def test_offsets_and_seconds_both_count_from_the_first_sample(self):
        rec = self.recording()
        for second in range(6):
            rec.sample((100 + second) * 1000 * MS, 70, FUNCTIONS["slow"], period=10 + second)
        for span, periods in ("+2s,+4s", "12 13 14"), ("3,+4s", "13 14"), ("0,+1s 5,", "10 11 15"):
            self.assertEqual(self.run_on(rec, "script", "--reltime", "--time", span, "-F",
                                         "period").out.split(), periods.split())
