# SPDX-License-Identifier: GPL-2.0-only
"""report -b, --branch-history and --total-cycles."""
import json
import re

from lib import branches, perfdata, spe
from lib.branches import ABORT, CALL, CONDITIONAL, IN_TX, MISPREDICTED, PID, PREDICTED, flags
from lib.jitdump import Dump
from lib.profiled import ProfileCase

JIT = 0x5000_0000


def lines(text):
    """Without comments, padding, and perf's column for IPC."""
    return [" ".join(re.sub(r" +(- +-|[\d.]+ +\[.*%]) *$", "", line).split())
            for line in text.splitlines() if line.strip() and not line.startswith("#")]


class BranchCase(ProfileCase):
    def setUp(self):
        super().setUp()
        self.need("gcc")
        self.f = branches.library(self.dir, 3)

    def write(self, stacks, recording=None, **options):
        """Each stack has its oldest branch first, and its sample follows its newest."""
        recording = recording or branches.start(self.dir, **options)
        for time, stack in enumerate(stacks, 100):
            recording.sample(time, PID, stack[-1][1] + 8 if stack else self.f[2],
                             callers=[self.f[0] + 60], branches=stack[::-1], period=1000 + time)
        recording.write(self.dir / "perf.data")

    def calls(self, **options):
        """f0 jumps ahead and calls f1, which mostly calls f2."""
        f0, f1, f2 = self.f
        start = [(f0 + 8, f0 + 24, flags(3, kind=CONDITIONAL)), (f0 + 40, f1, flags(10, kind=CALL))]
        self.write([[*start, (f1 + 16, f2, flags(700, kind=CALL))]] * 4 +
                   [[*start, (f1 + 16, f2, flags(100, MISPREDICTED | IN_TX | ABORT, CALL))]] * 2 +
                   [[*start, (f1 + 32, f1 + 8, flags(1, 0, CONDITIONAL))]], **options)

    def report(self, options):
        return lines(self.lite("report", *options.split()).out)


class LikePerf(BranchCase):
    has_expected_outputs = True

    def compare(self, options, change=sorted):
        words = ["report", "--stdio", *options.split()]
        self.assert_as_perf_6_12(
            words, "\n".join(change(self.report(options))) + "\n",
            lambda perf: "\n".join(change(lines(self.perf(perf, *words).out))) + "\n")

    def test_keys(self):
        def without_types(rows):
            return sorted(row for row in rows if ": " not in row)

        self.calls()
        self.compare("-b")
        for keys in ["-n -s dso_to,dso,cycles", "-s abort", "-s in_tx",
                     "-s srcline_from,srcline_to", "-s addr_from,addr_to"]:
            self.compare("-b " + keys, without_types)
        self.compare("-s symbol_to", without_types)

    def test_history(self):
        self.calls()
        self.compare("--branch-history", list)
        self.compare("--branch-history --no-children", list)

    def test_blocks(self):
        def without_average_share(rows):
            return [re.sub(r" [\d.]+%", "", row) for row in rows if "->" in row]

        self.calls()
        self.compare("--total-cycles", without_average_share)


class Views(BranchCase):
    def test_plain_report_counts_samples(self):
        self.calls()
        self.assertEqual(self.report("-n -s sym"), ["85.68% 6 [.] f2", "14.32% 1 [.] f1"])
        self.assertEqual(self.report("-b --no-branch-stack"), self.report(""))

    def test_keys_of_frames_look_at_the_target(self):
        self.calls(more_fields=perfdata.CALLCHAIN)
        self.assertEqual(self.report("-b -s sym")[:3],
                         ["38.10% [.] f1", "33.33% [.] f0", "28.57% [.] f2"])
        self.assertEqual(self.report("-b -n -s sym --symbols f2")[:3],
                         [f"28.57% 6 [.] f{i}" for i in range(3)])

    def test_predictions(self):
        """perf splits some of these rows, and gives N/A the letter of the row before it."""
        self.calls()
        self.assertEqual(self.report("-n -s symbol_from,mispredict"), [
            "66.67% 14 [.] f0 N", "19.05% 4 [.] f1 N", "9.52% 2 [.] f1 Y", "4.76% 1 [.] f1 N/A",
            "COND_FWD: 33.3%", "COND_BWD: 4.8%", "COND: 38.1%", "CALL: 61.9%"])

    def test_json(self):
        self.calls(order=">")
        event, = json.loads(self.lite("report", "--json", "-s", "addr_from").out)["events"]
        self.assertEqual({row["addr_from"]: row["self"]["samples"] for row in event["rows"]},
                         {"f0+0x8": 7, "f0+0x28": 7, "f1+0x10": 6, "f1+0x20": 1})

    def test_blocks(self):
        self.calls()
        self.assertEqual(self.report("--total-cycles"), [
            "97.02% 3.0K 97.28% 500 [walk.c:11 -> walk.c:13] walk.so",
            "2.26% 70 1.95% 10 [walk.c:4 -> walk.c:6] walk.so",
            "0.68% 21 0.58% 3 [walk.c:1 -> walk.c:2] walk.so",
            "0.03% 1 0.19% 1 [walk.c:11 -> walk.c:15] walk.so"])
        self.assertEqual(len(self.report("--total-cycles --percent-limit 1")), 2)

    def test_a_loop_is_shown_once(self):
        f0, f1, _ = self.f
        loop = [(f0 + 8, f0 + 24, flags(2)), (f0 + 32, f0, flags(5))]
        self.write([loop * rounds + [(f0 + 16, f1, flags(9))] for rounds in (3, 5)])
        self.assertEqual(self.report("--branch-history")[2:], [
            "---f0 walk.c:4", "f0 walk.c:2 (cycles:2 iter:3 avg_cycles:7)", "f0 walk.c:1",
            "f0 walk.c:5 (cycles:5)", "f1 walk.c:11", "f0 walk.c:3 (cycles:9)"])

    def test_a_sample_without_branches_keeps_its_callers(self):
        self.write([[]], more_fields=perfdata.CALLCHAIN)
        self.assertEqual(self.report("--branch-history --no-children")[2:],
                         ["---f2 walk.c:21 (calltrace)", "f0 walk.c:8 (calltrace)"])

    def test_jit_code_is_named_at_both_ends(self):
        dump, recording = Dump(PID), branches.start(self.dir)
        for address, name in (JIT, "caller"), (JIT + 0x100, "callee"):
            dump.load(10, address, name, lines=[(address, 7, name + ".js")])
        recording.mmap(3, PID, JIT - 4096, 4096, dump.write(self.dir))
        recording.mmap(4, PID, JIT, 4096)
        self.write([[(JIT + 8, JIT + 0x100, flags(4)), (JIT + 0x110, self.f[0], flags(6))]],
                   recording)
        self.assertEqual(self.report("-s symbol_from,symbol_to,dso_to"),
                         ["50.00% [.] callee [.] f0 walk.so",
                          "50.00% [.] caller [.] callee walk-jit.so"])
        self.assertIn("[callee.js:7 -> callee.js:7] walk-jit.so", self.report("--total-cycles")[0])
        self.assertEqual(self.report("--branch-history")[2:4],
                         ["---callee callee.js:7", "caller caller.js:7 (cycles:4)"])

    def test_a_kernel_that_is_mapped_from_zero(self):
        recording, kernel = branches.start(self.dir), 0xffff_ffff_8100_0000
        recording.side_band(perfdata.MMAP, recording.pack("iiQQQ", -1, 0, 0, 2**64 - 1, kernel) +
                            perfdata.padded("[kernel.kallsyms]_text"), 0, 0, misc=perfdata.KERNEL)
        self.write([[(kernel + 8, self.f[1], PREDICTED)]], recording)
        self.assertEqual(self.report("-s dso_from,dso_to"), ["100.00% [kernel.kallsyms] walk.so"])

    def test_branches_of_a_trace(self):
        recording = spe.Recording()
        recording.comm(1, PID, "walk")
        recording.mmap(2, PID, branches.BASE, 1 << 20, self.dir / "walk.so")
        call = spe.Op(self.f[0] + 8, spe.BRANCH, 8, target=self.f[1], tid=PID, ticks=10**9)
        recording.trace(call.encode())
        recording.write(self.dir / "perf.data")
        self.assertEqual(self.report("--itrace=bl -s addr_from,addr_to"),
                         ["100.00% [.] f0+0x8 [.] f1", "CALL: 100.0%"])

    def test_any_number_of_threads(self):
        branches.main(self.dir, 8000)
        for view in "-b", "--total-cycles", "--branch-history --percent-limit 0.2":
            self.assert_same_on_any_threads("report", *view.split())

    def test_refusals(self):
        self.write([[(self.f[0], self.f[1], PREDICTED)]])
        self.assertRegex(self.lite("report", "--total-cycles", status=1).err,
                         "no cycles.*perf record -b")
        for options in ["--total-cycles --json", "--branch-history --json", "-b --lang",
                        "--branch-history -s cycles", "--branch-history -U"]:
            self.assertIn("cannot be used with",
                          self.lite("report", *options.split(), status=129).err)
        self.write([[]], perfdata.Recording())
        for view in "-b", "--total-cycles", "--branch-history", "-smispredict":
            self.assertRegex(self.lite("report", view, status=1).err,
                             "no branch stacks.*perf record -b")
