# SPDX-License-Identifier: GPL-2.0-only
"""script on generated recordings: its layout beside perf's, JIT code, and what it refuses."""
import re
import shutil

from lib import perfdata
from lib.injecting import CODE, PID, at
from lib.profiled import KERNEL_BASE, ProfileCase

DEFERRED, CONTEXT_DEFERRED = 22, 2**64 - 640


class LikePerf(ProfileCase):
    has_expected_outputs = True

    def test_fields(self):
        self.story(100, perfdata.BRANCH_STACK)
        self.assert_like_perf(
            "script", "", "--ns", "-G", "--max-stack 2", "-F +pid,-dso", "-F sw:pid,event",
            "-F period,event,time,cpu,tid,pid,comm", "-F ip", "-F ip,dso", "-G -F ip,sym,symoff",
            "-F ip,sym,srcline", "-G -F ip,srcline --full-source-path",
            "-G -F +addr,+data_src,+weight", "-F brstack", "-F brstacksym", "-G -F ip,dso,brstack")

    def test_other_records_and_the_header(self):
        self.story(50)
        self.assert_like_perf("script", "--header -G", *(
            f"--show-{kind}-events" for kind in ("mmap", "task", "switch", "lost")))

    def test_filters(self):
        self.story(200)
        self.assert_like_perf(
            "script", "--comms worker,child", "--pid 20", "--tid 10,20", "--cpu 1",
            "--dsos libone.so,[kernel.kallsyms]", "--symbols two_3,kernel_1",
            "--time 100.02,100.05", "--time 100.15,", "--time 10%/2", "--time 0%-10%,50%-60%")

    def test_public_recordings(self):
        """Without names: perf takes this machine's kernel and vDSO for theirs."""
        perf, compared = self.perf_6_12(), 0
        for path in self.outside_files("PERF_LITE_RECORDINGS"):
            for word, fields in (("branch", "tid,time,brstack"), ("weight", "addr,data_src,weight"),
                                 ("tracepoints", "tid,time,event,trace"),
                                 ("callgraph-", "pid,time,period,event,ip,dso")):
                if word in path.name and "simpleperf" not in path.name:
                    words = ["script", "-f", "-F", fields, "-i", path]
                    self.assertTrue(self.lite(*words).out == self.perf(perf, *words).out, path)
                    compared += 1
        if not compared:
            self.skipTest("no recording there has branches, weights, tracepoints or chains")


class Forms(ProfileCase):
    def test_any_number_of_threads(self):
        self.story(12000)
        self.assert_same_on_any_threads("script", "--kallsyms", "kallsyms", "--show-task-events",
                                        "-F", "+data_src,+srcline")

    def test_either_byte_order_and_a_pipe(self):
        self.story(50)
        expected = self.lite("script").out
        self.assertEqual(self.lite("script", input=self.lite("inject").stdout).out, expected)
        self.story(50, order=">")
        self.assertEqual(self.lite("script").out, expected)

    def test_a_cut_recording_is_printed_up_to_the_cut(self):
        self.story(100)
        whole = self.lite("script", "-F", "time").out.split()
        done = self.lite("script", "-F", "time", input=self.lite("inject").stdout[:-3000], status=1)
        self.assertRegex(done.err, "offset 0x.*ends inside this record")
        self.assertEqual(done.out.split()[:50], whole[:50])

    def test_a_pager_on_a_terminal(self):
        self.story(50)
        plain = self.lite("script", "-F", "tid").out
        self.assertEqual(self.on_terminal("script", "-F", "tid"), plain)
        self.assertEqual(self.on_terminal("script", "-F", "tid", PERF_PAGER="tr 0 o"),
                         plain.replace("0", "o"))

    def test_refusals(self):
        recording, _ = self.start(marker=False)
        recording.sample(at(1), PID, CODE)
        recording.write(self.dir / "perf.data")
        for options, status, cause in [
                ("--reltime", 129, "--reltime"), ("-F insn", 129, "perf's field 'insn'"),
                ("-F nonsense", 129, "unknown field 'nonsense'"), ("-F ip,+sym", 129, "mixed"),
                ("--pid x", 129, "'x' is not a list"), ("--max-stack -1", 129, "max-stack"),
                ("-F addr", 1, "record with -d"), ("--cpu 0", 1, "record with --sample-cpu"),
                ("--time 2,1", 1, "cannot read '2,1'"), ("-S file://absent", 129, "absent"),
                ("--kallsyms absent", 1, "absent: cannot open"),
                ("--vmlinux absent", 1, "absent: cannot open")]:
            done = self.lite("script", *options.split(), status=status)
            self.assertIn(cause, done.err)
            self.assertEqual(done.out, "")


class Jit(ProfileCase):
    def frames(self, *options, fields="sym,symoff"):
        done = self.lite("script", "-F", f"ip,{fields}", *options)
        return [re.findall(r"^\t *\w+ (.*)", sample, re.M)
                for sample in done.out.split("\n\n")[:-1]]

    def write_run(self, folder):
        recording, dump = self.start(marker=folder / f"jit-{PID}.dump")
        dump.load(at(1), CODE, "old", code=b"\x90" * 0x100,
                  lines=[(CODE, 3, "/src/app.js"), (CODE + 0x20, 4, "/src/app.js")])
        dump.load(at(1), CODE + 0x1000, "caller", code=b"\x91" * 0x100)
        dump.load(at(3), CODE, "new", code=b"\x92" * 0x100)
        for time in 2, 4:
            recording.sample(at(time), PID, CODE + 0x24, [CODE + 0x1010])
        dump.write(folder)
        return recording.write(folder / "perf.data")

    EXPECTED = [["old+0x24", "caller+0x10"], ["new+0x24", "caller+0x10"]]

    def test_straight_from_the_dump(self):
        self.write_run(self.dir)
        before = sorted(self.dir.rglob("*"))
        self.assertEqual(self.frames(), self.EXPECTED)
        self.assertEqual(self.frames(fields="dso")[0], [f"(/jitted-{PID}/vm-jit.so)"] * 2)
        done = self.lite("script", "-G", "-F", "ip,srcline")
        self.assertEqual((done.out.split()[1], done.err), ("app.js:4", ""))
        self.assertEqual(sorted(self.dir.rglob("*")), before)

    def test_a_dump_elsewhere(self):
        shutil.move(self.write_run(self.dir / "run"), self.dir)
        (self.dir / "run").rename(self.dir / "kept")
        self.assertRegex(self.lite("script").err, "found no usable jit-(.|\n)*2 of .* unnamed")
        self.assertEqual(self.frames("--jit-dir", "kept"), self.EXPECTED)
        self.assertEqual(self.frames("--jit-dump", f"kept/jit-{PID}.dump"), self.EXPECTED)

    def check_injected_and_moved(self, inject):
        data = self.write_run(self.dir / "run")
        inject("inject", "-j", "-i", data, "-o", "run/out.data")
        (self.dir / f"run/jit-{PID}.dump").unlink()
        self.assertEqual(self.frames("-i", "run/out.data"), self.EXPECTED)
        (self.dir / "run").rename(self.dir / "moved")
        self.assertEqual(self.frames("-i", "moved/out.data"), self.EXPECTED)
        self.assertEqual(self.lite("script", "-i", "moved/out.data").err, "")

    def test_injected_by_us_and_moved(self):
        self.check_injected_and_moved(
            lambda *words: self.lite("--buildid-dir", "/dev/null", *words))

    def test_injected_by_perf_and_moved(self):
        self.check_injected_and_moved(lambda *words: self.perf(self.need("perf"), *words))

    def test_deferred_chains(self):
        recording, dump = self.start()
        (self.dir / "kallsyms").write_text(f"{KERNEL_BASE:x} T call\n{KERNEL_BASE + 64:x} T end\n")
        dump.load(at(1), CODE, "leaf")
        dump.load(at(1), CODE + 0x100, "root")
        for time, cookie in (2, 7), (3, 7), (5, 8):
            recording.sample(at(time), PID, KERNEL_BASE, misc=perfdata.KERNEL, chain=[
                perfdata.CONTEXT_KERNEL, KERNEL_BASE, CONTEXT_DEFERRED, cookie])
        recording.side_band(DEFERRED, recording.words([7, 2, CODE, CODE + 0x100]), at(4), PID)
        recording.write(self.dir / "perf.data")
        dump.write(self.dir)
        self.assertEqual(self.frames("--kallsyms", "kallsyms", fields="sym"),
                         [["call", "leaf", "root"]] * 2 + [["call"]])
        self.assertIn("deferred call chain of 1 sample never came", self.lite("script").err)

    def test_warnings_and_control_characters(self):
        recording, dump = self.start()
        dump.load(at(1), CODE, "a\x1b[2J\nb")
        recording.sample(at(2), PID, CODE)
        recording.sample(at(3), PID, CODE + 0x8000)
        recording.side_band(perfdata.LOST, recording.words([0, 5]), at(4), PID)
        recording.write(self.dir / "perf.data")
        dump.write(self.dir)
        for command in "script", "report":
            done = self.lite(command)
            self.assertRegex(done.out, r" a\\\w+\[2J\\\w+b")
            self.assertRegex(done.err, "lost 5 (.|\n)*1 of .* unnamed JIT")
