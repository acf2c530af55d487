# SPDX-License-Identifier: GPL-2.0-only
"""report on generated recordings: its tables and graphs beside perf's, and what it adds."""
import re

from lib.injecting import CODE, PID, at
from lib.profiled import ProfileCase


class LikePerf(ProfileCase):
    has_expected_outputs = True

    def test_columns(self):
        self.story()
        self.assert_like_perf(
            "report --stdio -g none", "", "--no-children", "-n --show-total-period", "-q", "-t ;",
            "--header", "-s pid", "-s cpu,comm", "-s dso", "-s sym,dso", "-s +cpu",
            "--no-children -s srcline", "--percent-limit 5", "--no-children --stdio-color always")

    def test_call_graphs(self):
        self.story()
        self.assert_like_perf(
            "report --stdio", "", "--no-children", "-g callee", "--no-children -G", "-s comm",
            "--no-children -s sym", "-g graph,2,caller,count", "--no-children -g graph,0,period",
            "--no-children -g flat", "--no-children -g folded,0.1,caller", "--percent-limit 3",
            "--no-children --max-stack 2")

    def test_filters(self):
        self.story()
        self.assert_like_perf(
            "report --stdio --no-children -g none", "--comms worker", "--comms worker,child",
            "--pid 20", "--tid 10,20", "--cpu 1", "--dsos libone.so", "--symbols two_3,kernel_1",
            "--time 100.02,100.3", "--time 50%/2")


class Own(ProfileCase):
    def jit_run(self, *stacks):
        """Each stack is a count and names, innermost first. A #N tells equal names apart."""
        recording, dump = self.start()
        addresses = {}
        for count, *names in stacks:
            for name in names:
                if name not in addresses:
                    addresses[name] = CODE + 0x100 * len(addresses)
                    dump.load(at(1), addresses[name], name.split("#")[0])
            for _ in range(count):
                recording.sample(at(2), PID, addresses[names[0]], map(addresses.get, names[1:]))
        recording.write(self.dir / "perf.data")
        dump.write(self.dir)

    def rows(self, *options):
        out = self.lite("report", "-q", "-g", "none", "-s", "sym", "-t", "|", *options).out
        return [tuple(cell.strip().removeprefix("[.] ") for cell in line.split("|"))
                for line in out.splitlines() if line]

    def test_recursion_counts_once(self):
        self.jit_run((3, "fib", "fib", "fib", "main"), (1, "main"))
        self.assertEqual(self.rows(), [("100.00%", "25.00%", "main"), ("75.00%", "75.00%", "fib")])

    def test_filters_leave_the_sums_of_callers_whole(self):
        self.jit_run((3, "fib", "main"), (1, "other"))
        self.assertEqual(self.rows("-S", "main"), [("75.00%", "0.00%", "main")])

    def test_merge_tiers(self):
        self.jit_run((1, "JS:~f a.js:1"), (2, "JS:^f a.js:1"), (3, "JS:+f a.js:1"),
                     (4, "JS:*f a.js:1", "JS:~f a.js:1"), (1, "JS:*f b.js:1"),
                     (1, "W::G()[QuickJitted]"), (4, "W::G()[OptimizedTier1]"),
                     (2, "again#1"), (2, "again#2"))
        self.assertEqual(len(self.rows()), 9)
        merged = [("50.00%", "50.00%", "JS:f a.js:1"), ("25.00%", "25.00%", "W::G()"),
                  ("20.00%", "20.00%", "again"), ("5.00%", "5.00%", "JS:f b.js:1")]
        self.assertEqual(self.rows("--merge-tiers"), merged)
        for options in [], ["--jit-split"]:
            self.inject(*options)
            self.assertEqual(self.rows("--merge-tiers", "-i", "out.data", "-s", "dso,sym"),
                             [(*row[:2], "vm-jit.so", row[2]) for row in merged])

    def test_repeated_names_in_a_perf_map(self):
        recording, _ = self.start(marker=False)
        for address in CODE, CODE + 0x100:
            recording.sample(at(2), PID, address)
        recording.write(self.dir / "perf.data")
        (self.dir / f"perf-{PID}.map").write_text(f"{CODE:x} 100 f\n{CODE + 0x100:x} 100 f\n")
        self.assertEqual(self.rows("--no-children"), [("50.00%", "f")] * 2)
        self.assertEqual(self.rows("--no-children", "--merge-tiers"), [("100.00%", "f")])

    def test_by_thread(self):
        self.story(50)
        self.assertEqual(self.lite("report", "-s", "tid").out,
                         self.lite("report", "-s", "pid").out.replace("Pid:", "Tid:"))

    def test_any_number_of_threads(self):
        self.story(12000)
        self.assert_same_on_any_threads("report", "--kallsyms", "kallsyms", "-g", "graph,0")

    def test_memory_follows_stacks_not_samples(self):
        peaks = []
        for samples in 50_000, 1_000_000:
            recording, dump = self.start()
            dump.load(at(1), CODE, "f")
            recording.sample(at(2), PID, CODE, [CODE + 1] * 3)
            recording.records += recording.records[-1:] * samples
            recording.write(self.dir / "perf.data")
            dump.write(self.dir)
            peaks.append(self.peak_memory("report", env={"PERF_LITE_THREADS": "1"}))
        self.assertLess(peaks[1], peaks[0] + 4)

    def test_a_terminal_gets_colours_and_a_pager(self):
        self.jit_run((1, "f"))
        plain = self.lite("report").out
        self.assertEqual(self.lite("report", "--stdio").out, plain)
        coloured = self.on_terminal("report")
        self.assertIn("\x1b[31m", coloured)
        self.assertEqual(re.sub(r"\x1b\[\d*m", "", coloured), plain)
        self.assertEqual(self.on_terminal("report", NO_COLOR="1", PERF_PAGER="tr 0 o"),
                         plain.replace("0", "o"))

    def test_no_samples(self):
        self.jit_run()
        self.assertIn("no samples to show", self.lite("report").err)

    def test_refusals(self):
        self.jit_run((1, "f"))
        for options, cause in [("--gtk", "--gtk"), ("-s simd", "'simd'"), ("-g wide", "'wide'"),
                               ("--percent-limit 101", "'101'"), ("-t .", "separator")]:
            done = self.lite("report", *options.split(), status=129)
            self.assertIn(cause, done.err)
            self.assertEqual(done.out, "")
