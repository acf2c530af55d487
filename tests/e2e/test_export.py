# SPDX-License-Identifier: GPL-2.0-only
"""export: folded stacks, the flame graph's data, and pprof as Google's pprof reads it."""
import gzip
import os
import random
import re
from collections import Counter

from lib import perfdata, spe
from lib.harness import TOP
from lib.injecting import CODE, PID, at
from lib.perfdata import Event, Recording
from lib.views import ViewCase, by_leaf, read_flamegraph, read_folded

STACKS = {("main", "parse"): 3, ("main", "run", "JS:*f a.js:1"): 5, ("main",): 1,
          ("main", "run", "JS:^f a.js:1"): 2}
FORMATS = ("folded", "flamegraph", "pprof")


class Export(ViewCase):
    def folded(self, *options):
        return read_folded(self.lite("export", *options).out)

    def two_events(self):
        layout = perfdata.USUAL | perfdata.IDENTIFIER
        recording = self.profile(STACKS, recording=Recording([
            Event(layout, [1]), Event(layout, [2], config=2, name="page-faults:u")]))
        recording.sample(at(3), PID, CODE + 0x100, [CODE + 1], event=1, period=7, tid=PID + 1)
        recording.write(self.dir / "perf.data")

    def assert_as_report(self, *options, pprof=True):
        """Each function has the period in every format that it has in report."""
        events = self.report_periods(*options)
        if events and pprof:
            self.lite("export", "-o", "all.pb.gz", *options)
        for event, periods in events.items():
            self.lite("export", "-e", event, "-o", "one.svg", *options)
            views = [by_leaf(self.folded("-e", event, *options)),
                     by_leaf(read_flamegraph(self.dir / "one.svg"))]
            views += [self.pprof_periods("all.pb.gz", event)] if pprof else []
            for view in views:
                self.assertEqual(sum(view.values()), sum(periods.values()), event)
                plain = Counter()
                for name, period in view.items():
                    plain[re.sub("[;_ ]", ":", name)] += period
                for name in filter(None, periods):
                    self.assertGreaterEqual(plain[re.sub("[;_ ]", ":", name)], periods[name], name)
        return events


class Folded(Export):
    def test_one_sorted_line_for_each_stack(self):
        self.profile(STACKS)
        self.assertEqual(self.lite("export").out,
                         "vm;main 1000\nvm;main;parse 3000\nvm;main;run;JS:*f a.js:1 5000\n"
                         "vm;main;run;JS:^f a.js:1 2000\n")
        self.assertEqual(self.folded("--value", "count"),
                         {("vm", *stack): count for stack, count in STACKS.items()})

    def test_filters_tiers_and_depth(self):
        self.profile(STACKS)
        self.assertEqual(self.folded("--merge-tiers", "-S", "JS:f a.js:1"),
                         {("vm", "main", "run", "JS:f a.js:1"): 7000})
        self.assertEqual(self.folded("--max-stack", 1, "-S", "parse"), {("vm", "parse"): 3000})
        self.assertIn("no samples to show", self.lite("export", "--comms", "other", status=1).err)

    def test_no_name_breaks_a_line(self):
        self.profile({("a;b", "new\nline\r", b"bad\xff", "ends in 12"): 1}, comm="#a;b")
        self.assertEqual(self.lite("export").out,
                         "_a:b;a:b;new\\x0aline\\x0d;bad\\xff;ends in_12 1000\n")

    def test_a_sample_counts_where_it_stopped_whatever_its_chain(self):
        recording = self.profile({("main", "f"): 1})
        recording.sample(at(3), PID, CODE + 0x100, chain=[])
        recording.sample(at(3), PID, CODE + 0x100, chain=[perfdata.CONTEXT_USER, CODE + 9])
        recording.sample(at(3), PID, CODE + 0x100,
                         chain=[perfdata.CONTEXT_USER, CODE + 0x104, CODE + 9])
        recording.sample(at(3), PID, 0x1234, [CODE + 9])
        recording.write(self.dir / "perf.data")
        self.lite("export", "-o", "a.svg")
        for stacks in (self.folded(), read_flamegraph(self.dir / "a.svg")):
            self.assertEqual(stacks, {("vm", "main", "f"): 3000, ("vm", "f"): 1000,
                                      ("vm", "main", "[unknown]"): 1000})

    def test_the_choice_of_event(self):
        self.two_events()
        self.assertIn("showing cpu-clock; --event chooses another: page-faults:u",
                      self.lite("export").err)
        self.assertEqual(self.folded("-e", "page-faults"), {(f":{PID + 1}", "main", "parse"): 7})
        self.assertIn("choose from cpu-clock, page-faults:u",
                      self.lite("export", "-e", "page", status=1).err)


class Files(Export):
    def test_the_extension_or_the_option_gives_the_format(self):
        self.profile(STACKS)
        for name, start in (("a.folded", b"vm;"), ("a.SVG", b"<?xml"), ("a.pb.gz", b"\x1f\x8b"),
                            ("a.pprof", b"\x1f\x8b")):
            self.lite("export", "-o", name, umask=0o027)
            self.assertTrue((self.dir / name).read_bytes().startswith(start), name)
            self.assertEqual((self.dir / name).stat().st_mode & 0o777, 0o640)
        self.lite("export", "--format", "folded", "-o", "b.svg")
        self.assertEqual((self.dir / "b.svg").read_bytes(), (self.dir / "a.folded").read_bytes())
        self.assertIn("give --format", self.lite("export", "-o", "a.png", status=1).err)
        self.assertIn("not a format", self.lite("export", "--format", "png", status=1).err)

    def test_a_failure_leaves_every_file_as_it_was(self):
        damaged = self.profile(STACKS)
        damaged.records.append(bytes(16))
        damaged.write(self.dir / "damaged.data")
        (self.dir / "old.svg").write_text("old")
        before = {path: path.read_bytes() for path in self.dir.glob("*.*")}
        self.lite("export", "-o", "old.svg", "--pid", 1, status=1)
        self.assertIn("offset", self.lite("export", "-i", "damaged.data", "-o", "old.svg",
                                          status=1).err)
        for name in ("perf.data", f"jit-{PID}.dump"):
            self.lite("export", "--format", "folded", "-o", name, status=1)
        self.assertIn("No space", self.lite("export", "--format", "pprof", "-o", "/dev/full",
                                            status=1).err)
        self.assertEqual({path: path.read_bytes() for path in self.dir.glob("*.*")}, before)

    def test_pprof_is_not_written_to_a_terminal(self):
        self.profile(STACKS)
        ends = os.openpty()
        for end in ends:
            self.addCleanup(os.close, end)
        self.assertIn("not for a terminal",
                      self.lite("export", "--format", "pprof", stdout=ends[1], status=1).err)

    def test_the_same_bytes_from_any_threads_byte_order_or_pipe(self):
        draw = random.Random(1)
        stacks = Counter(tuple(f"f{draw.randrange(9)}" for _ in range(draw.randrange(1, 9)))
                         for _ in range(20_000))
        outputs = set()
        for order, threads in (("<", "1"), (">", "5")):
            recording = self.profile(stacks, order=order)
            data = recording.as_pipe() if order == ">" else None
            outputs.add(tuple(
                self.lite("export", "--format", name, "--title", "t", *["-i", "-"] * bool(data),
                          input=data, env={"PERF_LITE_THREADS": threads}).stdout
                for name in FORMATS))
        self.assertEqual(len(outputs), 1)
        folded, page, _ = outputs.pop()
        (self.dir / "a.svg").write_bytes(page)
        expected = {("vm", *stack): 1000 * count for stack, count in stacks.items()}
        self.assertEqual(read_folded(folded.decode()), expected)
        self.assertEqual(read_flamegraph(self.dir / "a.svg"), expected)


class Pprof(Export):
    def test_types_labels_lines_and_times(self):
        self.two_events()
        self.lite("export", "-o", "a.pb.gz")
        raw = self.pprof("-raw", "a.pb.gz")
        self.assertIn("cpu-clock/nanoseconds[dflt] page-faults:u/count", raw)
        self.assertRegex(raw, rf"5000 +0: [\d ]+\n +comm:\[vm\]\n +pid:\[{PID}\] tid:\[{PID}\]")
        self.assertRegex(raw, rf" 0 +7: [\d ]+\n.*\n +pid:\[{PID}\] tid:\[{PID + 1}\]")
        # Both are at their function's middle, which for a caller is just after its call.
        self.assertRegex(raw, rf"{CODE + 0x180:#x} M=1 parse file1.js:2\b")
        self.assertRegex(raw, rf"{CODE + 0x280:#x} M=1 run file2.js:1\b")
        self.assertIn(f"/jitted-{PID}/vm-jit.so", raw)
        self.assert_as_report()

    def test_the_date_and_the_duration(self):
        recording = self.profile(STACKS)
        recording.features[21] = recording.words([at(0), at(2500)])
        recording.features[29] = recording.pack("IIQQ", 1, 1, 1_700_000_000 * 10**9, at(-60_000))
        recording.write(self.dir / "perf.data")
        self.lite("export", "-o", "a.pb.gz")
        self.assertIn("Time: 2023-11-14 22:14:20 +0000 UTC\nDuration: 2.5s",
                      self.pprof("-raw", "a.pb.gz"))
        recording.features[21] = recording.words([at(-2000), at(2500)])
        recording.write(self.dir / "perf.data")
        for spans, start, duration in ("+1s,+3s", 19, "2s"), ("+2s,+9s", 20, "2.5s"):
            self.lite("export", "-o", "a.pb.gz", "--time", spans)
            self.assertIn(f"Time: 2023-11-14 22:14:{start} +0000 UTC\nDuration: {duration}",
                          self.pprof("-raw", "a.pb.gz"))

    def test_names_are_kept_whole_and_as_utf_8(self):
        self.profile({("std::map<int, int>::at(int)", b"bad\xff", "größe"): 1})
        self.lite("export", "-o", "a.pb.gz")
        self.assertNotIn(b"bad\xff", gzip.decompress((self.dir / "a.pb.gz").read_bytes()))
        self.assertRegex(self.pprof("-traces", "a.pb.gz"),
                         r"größe\n +bad\\xff\n +std::map<int, int>::at\(int\)\n")

    def test_inlined_functions_and_build_ids_of_native_code(self):
        (self.dir / "a.c").write_text(
            "static inline __attribute__((always_inline)) void inner(void) {\n"
            '__asm__ volatile(".globl spot\\nspot: nop"); }\n'
            "int main(void) {\ninner();\n}\n")
        self.call(self.need("gcc"), "-g", "-O1", "-pie", "-fPIE", "-Wl,--build-id=0x" + "ab" * 20,
                  "a.c", "-o", "a")
        spot = int(re.search(r"(\w+) T spot", self.call("nm", "a").out)[1], 16)
        self.call("strip", "--keep-symbol=main", "--keep-section=.debug_*", "a")
        recording = Recording()
        recording.comm(at(0), PID, "a")
        recording.side_band(perfdata.MMAP2, recording.pack(
            "iiQQQI20sII", PID, PID, CODE, 1 << 20, 0, 20, b"\xab" * 20, 5, 2) +
            perfdata.padded(str(self.dir / "a")), at(1), PID, misc=perfdata.USER | 1 << 14)
        recording.sample(at(2), PID, CODE + spot)
        recording.write(self.dir / "perf.data")
        mapping = f"1: {CODE:#x}/{CODE + (1 << 20):#x}/0x0 {self.dir}/a {'ab' * 20} "

        def raw(*options):
            self.lite("export", "-o", "a.pb.gz", *options)
            return self.pprof("-raw", "a.pb.gz")

        self.assertRegex(raw(), r"M=1 inner \S+/a.c:2\b.*\n +main \S+/a.c:4\b")
        self.assertIn(mapping + "[FN][FL][LN][IN]\n", raw())
        self.assertRegex(raw("--no-inline"), r"M=1 main \S+/a.c:4\b")
        # Without the file, its addresses are left for pprof to name.
        (self.dir / "a").unlink()
        self.assertIn(f"{CODE + spot:#x} M=1 \nMappings\n{mapping}\n", raw())


class Totals(Export):
    def test_spe_events(self):
        workload = spe.Workload([(CODE, 64)])
        ops = [workload.op() for _ in range(500)]
        self.spe_profile(bytes(64), ops)
        self.assertEqual(self.folded(), {("vm", "kernel"): 500})
        self.assertEqual(self.folded("-e", "l1d-miss"),
                         {("vm", "kernel"): sum(bool(op.events & spe.L1D_REFILL) for op in ops)})
        self.assertEqual(self.folded("--itrace=i10i"), {("vm", "kernel"): 500})
        self.assertIn("memory", self.assert_as_report())

    def test_node(self):
        self.need_recording()
        data = self.record("node")
        for options in ([], ["--merge-tiers", "--dsos", "node-jit.so"], ["--time", "50%/2"]):
            self.assertTrue(self.assert_as_report("-i", data, *options))
        self.assertTrue(any(len(stack) > 20 and " " + str(TOP) in stack[-1] and "fib" in stack[-1]
                            for stack in self.folded("-i", data)))

    def test_node_with_stack_dumps(self):
        self.need_recording()
        data = self.record("node", "-k", "mono", "-F", "99", "--call-graph", "dwarf")
        self.assertTrue(self.assert_as_report("-i", data))

    def test_other_peoples_recordings(self):
        compared = 0
        for path in self.outside_files("PERF_LITE_RECORDINGS"):
            with self.subTest(path.name):
                events = self.report_periods("-f", "-i", path, "--itrace=i1i")
                # Only a recording without samples may be refused.
                done = self.lite("export", "-f", "-i", path, status=0 if events else 1)
                if not events or "chooses another" in done.err:
                    continue
                periods = next(iter(events.values()))
                self.assertEqual(sum(read_folded(done.out).values()), sum(periods.values()))
                compared += 1
        self.assertGreater(compared, 5)
