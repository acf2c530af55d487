# SPDX-License-Identifier: GPL-2.0-only
"""script and report on real programs, held against what perf shows after its own inject."""
import re
from collections import Counter

from lib.harness import TOP
from lib.injecting import UNKNOWN, InjectCase

SCRIPT = ["script", "-F", "time,ip,sym,dso", "--ns", "--no-inline", "--no-demangle"]
REPORT = ["report", "--stdio", "-q", "-n", "-g", "none", "-s", "sym", "-t", "\t", "--no-inline",
          "--no-demangle"]


def jit_frames(text):
    """For each sample, by time: its named JIT frames by their depth."""
    return {sample.split()[0]: {
        depth: name for depth, (name, path) in enumerate(re.findall(r"^\t *\w+ (.*) \((.*)\)$", sample, re.M))
        if name != UNKNOWN and re.search(r"/jitted-|\.map$", path)}
        for sample in text.split("\n\n") if sample.strip()}


def rows(text):
    """Children, Self, Samples and name. perf's mark of the kernel is the sample's, not the row's."""
    cells = ([cell.strip() for cell in line.split("\t")] for line in text.splitlines() if line)
    return [(*numbers, name[4:]) for *numbers, name in cells]


class Runtimes(InjectCase):
    """With the installed perf: that of 6.12 is too slow with many functions, and merges some."""

    def compare(self, case, hot, whole_chains=True, repeats_names=False):
        data = self.record(case)
        self.perf("perf", "inject", "-j", "-i", data, "-o", "theirs.data")
        theirs = jit_frames(self.perf("perf", *SCRIPT, "-i", "theirs.data").out)
        for path in data, "theirs.data":
            ours = jit_frames(self.lite(*SCRIPT, "-i", path).out)
            self.assertEqual(list(ours), list(theirs))
            self.assertEqual([(time, frames, ours[time]) for time, frames in theirs.items()
                              if whole_chains and not frames.items() <= ours[time].items()], [])

        theirs = [row for row in rows(self.perf("perf", *REPORT, "-i", "theirs.data").out)
                  if re.search(hot, row[3])]
        ours = [row for row in rows(self.lite(*REPORT, "-i", data).out) if re.search(hot, row[3])]
        self.assertGreater(sum(int(row[2]) for row in theirs), 0)
        if repeats_names:
            self.assertEqual(*(sum(int(row[2]) for row in found) for found in (ours, theirs)))
        elif whole_chains:
            self.assertEqual(Counter(ours), Counter(theirs))
        else:
            self.assertEqual(*(Counter(row[1:] for row in found) for found in (ours, theirs)))

    def test_node(self):
        self.compare("node", "JS:.fib")

    def test_node_reusing_addresses(self):
        self.compare("node-reuse", r"JS:.gen\d+")

    def test_openjdk(self):
        self.compare("java", "LW;fib")

    def test_llvm(self):
        self.compare("lli", "^(fib|loop)$")

    def test_erlang(self):
        self.compare("erlang", "w:fib")

    def test_php(self):
        self.compare("php", r"^(JIT|TRACE)[$-]")

    def test_dotnet(self):
        self.compare("dotnet", "W::Fib")

    def test_julia(self):
        self.compare("julia", "julia_fib")

    def test_qemu(self):
        self.compare("qemu", "^(guest-|fib)")

    def test_ruby(self):
        # The lines of its map overlap, and perf does not let the later one win.
        self.compare("ruby", "fib@", repeats_names=True)


class Native(InjectCase):
    def both(self, *words):
        """With the build-id cache, since perf finds the vDSO only there."""
        return self.lite(*words).out, self.call(self.perf_6_12(), *words, "--no-inline").out

    def record_program(self, *options):
        self.need_recording()
        self.call(self.need("g++"), "-O2", "-g", "-fno-omit-frame-pointer",
                  TOP / "tests/workloads/native.cpp", "-o", "native")
        done = self.call(self.perf_6_12(), "record", "-q", "-o", "perf.data", *options, "./native",
                         "30", status=None)
        if done.returncode:
            self.skipTest(f"perf cannot record that here: {done.err.strip()[:200]}")

    def assert_same_rows(self, *options):
        ours, theirs = (sorted(text.splitlines()) for text in self.both(
            "report", "--stdio", "-q", "-n", "-g", "none", "--no-demangle", *options))
        self.assertEqual([line.split() for line in ours], [line.split() for line in theirs])

    def test_a_program_in_cpp(self):
        self.record_program("-g", "-e", "cpu-clock:u")
        ours, theirs = (text.split("\n\n") for text in self.both("script", "--no-demangle"))
        self.assertEqual(len(ours), len(theirs))
        self.assertIn("_ZN4work7descendEi", "".join(ours))
        for mine, other in zip(ours, theirs):
            # perf drops a chain that ran into a wild address.
            if "\t" in other:
                self.assertEqual(mine, other)
        self.assert_same_rows("--no-children")
        self.assertIn("] work::spin\n", self.lite("report").out)

    def test_inlined_functions(self):
        self.record_program("--call-graph", "dwarf", "-F", "999")
        inlined = r"inner \(inlined\)\n.* outer \(inlined\)\n.* work::spin\n"
        self.assertRegex(self.lite("script", "-F", "ip,sym").out, inlined)
        self.assertIn("] outer (inlined)\n", self.lite("report").out)
        for command in "script", "report":
            self.assertNotIn("(inlined)", self.lite(command, "--no-inline").out)

    def test_tracepoints(self):
        self.record_program("-e", "raw_syscalls:sys_enter,signal:signal_deliver,kmem:kmalloc")
        ours, theirs = self.both("script")
        self.assertIn("signal:signal_deliver: sig=10 ", ours)
        self.assertEqual(ours.splitlines(), theirs.splitlines())
        self.assert_same_rows()
        self.assert_same_rows("-s", "comm,dso,sym")
