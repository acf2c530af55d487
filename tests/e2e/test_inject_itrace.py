# SPDX-License-Identifier: GPL-2.0-only
"""inject --itrace: an SPE trace becomes ordinary samples, which need no decoder."""
from e2e import test_spe_jit
from lib import perfdata, spe
from lib.injecting import PID as JIT_PID, SECOND, InjectCase
from lib.perfdata import MONOTONIC
from lib.tracing import PID, SpeCase

FIELDS = ["--ns", "-F", "comm,pid,tid,cpu,time,period,event,addr,data_src,weight,ip,sym"]


class Samples(SpeCase):
    def setUp(self):
        super().setUp()
        self.functions = self.build_program()

    def inject(self, *options, **call_options):
        return self.lite("inject", "-i", "perf.data", "-o", "out.data", *options, **call_options)

    def test_the_samples_are_those_of_the_trace(self):
        for options, form in [({}, {}), ({"order": ">"}, {}), ({}, {"pipe": True})]:
            self.save(self.busy(self.functions, count=400, **options)[0], **form)
            for itrace in ("--itrace", "--itrace=M", "--itrace=i10i"):
                self.inject(itrace)
                expected = self.lite("script", itrace, *FIELDS).out
                self.assertGreater(expected.count("\n"), 200)
                self.assertEqual(self.lite("script", "-i", "out.data", *FIELDS).out, expected)
            self.assertNotRegex(self.lite("report", "--stats", "-i", "out.data").out, "AUX|ITRACE")

    def test_perf_reads_them_from_a_file_and_a_pipe(self):
        self.save(self.busy(self.functions, count=400)[0])
        self.inject("--itrace=Mb")
        self.lite("inject", "--itrace=Mb", "-i", "perf.data", "-o", "again.data",
                  env={"PERF_LITE_THREADS": "5"})
        self.assertEqual((self.dir / "again.data").read_bytes(),
                         (self.dir / "out.data").read_bytes())
        piped = self.lite("inject", "--itrace=Mb", "-i", "perf.data").stdout
        fields = ["-F", "tid,time,addr,ip,sym"]
        expected = self.lite("script", "--itrace=Mb", *fields).out.split()
        for perf in self.perfs():
            for source, data in (("out.data", None), ("-", piped)):
                done = self.perf(perf, "script", "--no-itrace", "-i", source, *fields, input=data)
                self.assertEqual(done.out.split(), expected, perf)

    def test_branch_stacks(self):
        self.save(self.busy(self.functions)[0])
        self.inject("--itrace=bl")
        expected = self.lite("script", "--itrace=bl", "-F", "brstack").out
        self.assertIn("/M/", expected)
        self.assertEqual(self.lite("script", "-i", "out.data", "-F", "brstack").out, expected)

    def test_without_times_samples_precede_the_exits(self):
        recording, ops = self.busy(self.functions, per_cpu=False, timed=False, stamped=False,
                                   context=False)
        recording.exit(0, PID)
        self.save(recording)
        self.inject("--itrace=i1i")
        for perf in self.perfs():
            out = self.perf(perf, "script", "-i", "out.data", "-F", "comm,ip,sym").out
            self.assertEqual(out.split()[::3], ["app"] * len(ops))
            self.assertNotIn("unknown", out)

    def test_strip_keeps_only_the_new_samples(self):
        layout = perfdata.IP | perfdata.TID | perfdata.TIME | perfdata.CPU | perfdata.IDENTIFIER
        recording, ops = self.busy(self.functions,
                                   more_events=[perfdata.Event(layout, [300], None)])
        recording.sample(spe.nanoseconds(99000), PID, self.functions["f2"][0], event=2)
        recording.switch(spe.nanoseconds(99001), 0, (PID, PID), (0, 0))
        self.save(recording)
        for options, others in (((), 3), (("--strip",), 0)):
            self.inject("--itrace=i1i", *options)
            out = self.lite("script", "-i", "out.data", "--show-switch-events").out
            self.assertEqual((out.count("instructions"), out.count("\n")),
                             (len(ops), len(ops) + others))

    def test_refusals(self):
        self.save(self.busy(self.functions)[0])
        self.assertIn("--itrace", self.inject("--strip", status=129).err)
        self.assertIn("in records", self.inject("--itrace=i1us", status=129).err)
        self.assertIn("one of the inputs",
                      self.lite("inject", "--itrace", "-i", "perf.data", "-o", "perf.data",
                                status=1).err)
        recording = perfdata.Recording()
        self.save(recording)
        self.assertIn("perf record -e arm_spe//", self.inject("--itrace", status=1).err)
        recording.add(perfdata.AUXTRACE_INFO, recording.pack("IIQ", 1, 0, 8))
        recording.auxtrace(bytes(64))
        self.save(recording)
        self.assertIn("Intel PT trace is not decoded", self.inject("--itrace=i1us", status=1).err)
        self.assertFalse((self.dir / "out.data").exists())


class WithJit(InjectCase, SpeCase):
    make = test_spe_jit.Jit.make

    def test_one_command_names_and_synthesises(self):
        self.make(clockid=MONOTONIC, perf_clock=3 * SECOND)
        self.assertIn("6 JIT samples", self.inject("--itrace=i1i", "--strip").err)
        (self.dir / f"jit-{JIT_PID}.dump").unlink()
        for perf in self.perfs():
            out = self.perf(perf, "script", "--no-itrace", "-i", "out.data", "-F", "ip,sym").out
            self.assertEqual(out.split()[1::2], test_spe_jit.NAMES)
