# SPDX-License-Identifier: GPL-2.0-only
"""script and report on a real C++ program and on tracepoints, beside perf.

Runtimes with a jitdump are in test_inject_live.py, which has perf inject them."""
from lib.harness import TOP, Case


class Live(Case):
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
            # It also takes the loader's _start, which ends in a call, for the function after it.
            if "\t" in other and "_dl_start_user+0x0" not in other:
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

    def test_a_runtime_with_only_a_perf_map(self):
        """The map's lines overlap, and perf does not let the later one win: offsets may differ."""
        words = ["script", "-F", "time,ip,sym,dso", "-i", self.record("ruby")]
        ours, theirs = ([line for line in text.splitlines() if "fib@" in line]
                        for text in self.both(*words))
        self.assertTrue(theirs)
        self.assertTrue(ours == theirs)

    def test_tracepoints(self):
        self.record_program("-e", "raw_syscalls:sys_enter,signal:signal_deliver,kmem:kmalloc")
        ours, theirs = self.both("script")
        self.assertIn("signal:signal_deliver: sig=10 ", ours)
        self.assertEqual(ours.splitlines(), theirs.splitlines())
        self.assert_same_rows()
        self.assert_same_rows("-s", "comm,dso,sym")
