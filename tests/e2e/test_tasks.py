# SPDX-License-Identifier: GPL-2.0-only
"""report --tasks and --mmaps."""
from lib import perfdata
from lib.harness import Case
from lib.injecting import at


class Tasks(Case):
    has_expected_outputs = True

    def test_the_tree_and_the_mappings_as_perf_prints_them(self):
        recording = perfdata.Recording()
        recording.comm(at(0), 50, "make")
        recording.mmap(at(1), 50, 0x10000, 0x8000, "/bin/make", pgoff=0x1000, ino=7)
        recording.fork(at(2), 30, 50)
        recording.fork(at(3), 60, 50)
        recording.fork(at(4), 30, 30, tid=31)
        recording.comm(at(5), 60, "cc")
        recording.mmap(at(6), 60, 0x12000, 0x1000, "/bin/cc", prot=7, flags=0)
        recording.mmap(at(7), 50, 0x40000, 0x1000)
        recording.exit(at(8), 60, 50)
        recording.fork(at(9), 20, 19)
        recording.fork(at(11), 70, 30)
        recording.fork(at(10), 70, 50)
        recording.sample(at(12), 50, 0x10000)
        for is_pipe in False, True:
            recording.write(self.dir / "perf.data", is_pipe)
            for words in ["report", "--task"], ["report", "--mmaps"]:
                self.assert_as_perf_6_12(words, self.lite(*words).out,
                                         lambda perf: self.perf(perf, *words).out)

    def test_a_thread_that_is_its_own_ancestor(self):
        recording = perfdata.Recording()
        recording.fork(at(1), 6, 5)
        recording.fork(at(2), 5, 6)
        recording.write(self.dir / "perf.data")
        rows = self.lite("report", "--tasks").out.splitlines()[2:]
        self.assertEqual([row.split()[1:3] for row in rows], [["6", "5"], ["5", "6"]])
        self.assertIn("neither", self.lite("report", "--tasks", "--stats", status=129).err)
