# SPDX-License-Identifier: GPL-2.0-only
"""The JVM agent in real JVMs, which check its use of JNI."""
import fcntl
import os
import re
import subprocess
import time
import zipfile
from pathlib import Path

from lib.java import (AGENT, INTERPRETED_CALLERS, LOOP, MAIN, MIX, NEWEST_JAVA, HotCase, classes,
                      line_of, share)

RECORD = ["record", "-N", "-q", "-o", "perf.data", "-k", "mono", "-e", "cpu-clock:u"]


class Stacks(HotCase):
    def test_perf_with_stack_dumps_and_no_frame_pointers(self):
        self.need_recording()
        self.perf("perf", *RECORD, "-F", "499", "--call-graph", "dwarf", "--",
                  *self.command(f"-agentpath:{AGENT}", *INTERPRETED_CALLERS, "Hot", "500"))
        self.assertIn(f"{LOOP} [C2]", self.dump())
        in_loop = self.assert_hot_stacks()
        self.assertGreater(share(in_loop, lambda stack: stack[-1].startswith(MIX)), 0.5)
        # Even the JVM's own start has names, although the agent hears of its classes later.
        self.assertLess(share(self.stacks(), lambda stack: "Interpreter" in stack[:-1]), 0.02)

        lines = self.lite("script", "-F", "ip,sym,srcline", "--inline").out
        chain = (rf"{re.escape(MIX)}.*\n +Hot.java:{line_of('Hot.java', 'the hot line')}\b.*\n"
                 rf".*{re.escape(LOOP)}.*\n +Hot.java:{line_of('Hot.java', 'the inlined call')}\b")
        self.assertGreater(len(re.findall(chain, lines)), sum(in_loop.values()) / 2)

        self.lite("inject", "-j", "-i", "perf.data", "-o", "jit.data")
        next(self.dir.glob("jit-*.dump")).unlink()
        self.assert_hot_stacks("-i", "jit.data")
        self.assertRegex(self.perf("perf", "report", "-i", "jit.data", "--stdio", "--no-children",
                                   "--no-inline", "--max-stack", "1", "-g", "none", "-q").out,
                         rf"\A.* {re.escape(LOOP)} \[C2\]")

    def test_comparing_strings_with_no_frame_pointers(self):
        self.need_recording()
        self.perf("perf", *RECORD, "-F", "499", "--call-graph", "dwarf", "--", *self.command(
            f"-agentpath:{AGENT}", "-Xbatch", "-XX:-TieredCompilation", "Compare"))
        optimised = {stack: count for stack, count in self.stacks().items()
                     if "[C2]" in "".join(stack)}
        self.assertGreater(sum(optimised.values()), 10)
        self.assertGreater(share(optimised, lambda stack: "Compare.main" in "".join(stack)), 0.95)

    def test_record_sets_the_agent_up(self):
        self.need_no_emulator()
        self.need_recording()
        done = self.lite("record", "-q", "--", *self.command(*INTERPRETED_CALLERS, "Hot", "300"))
        self.assertEqual(done.out, "started\ndone\n")
        self.assert_hot_stacks()

    def test_classes_are_redefined_and_unloaded(self):
        with zipfile.ZipFile(self.dir / "churn.jar", "w") as jar:
            jar.writestr("META-INF/MANIFEST.MF",
                         "Premain-Class: Churn\nCan-Redefine-Classes: true\n")
        done = self.call(*self.command(f"-agentpath:{AGENT}", "-javaagent:churn.jar", "Churn",
                                       classes()))
        self.assertEqual((done.out, done.err), ("unloaded\n", ""))
        # Each of the five copies of the class is logged once, and again when it is redefined.
        self.assertGreater(self.dump().count("Churn$Victim.applyAsLong(long) [interpreted]"), 5)


class StacksOnNewestJava(Stacks):
    java = NEWEST_JAVA


class Failures(HotCase):
    def run_hot(self, options, wrapper=(), agent=AGENT):
        done = self.call(*wrapper, *self.command(f"-agentpath:{agent}={options}", "Hot", "50"))
        self.assertEqual(done.out, "started\ndone\n")
        return done.err

    def test_bad_options_do_not_stop_the_jvm(self):
        self.assertIn("'inline' is not an option", self.run_hot("lease,inline"))
        self.assertIn("cannot create a dump in nowhere: No such file", self.run_hot("dir=nowhere"))

    def test_a_jvm_whose_structures_are_unknown(self):
        """A copy of the agent asks for a name that the JVM's tables lack."""
        for name, has_tiers in ((b"gHotSpotVM", False), (b"_constMethod", True)):
            copy = self.dir / "copy.so"
            copy.write_bytes(AGENT.read_bytes().replace(name, name.upper()))
            self.assertEqual(self.run_hot("", agent=copy), "")
            dump = self.dump()
            self.assertIn("java.lang.String.hashCode()", dump)
            self.assertNotIn("[interpreted]", dump)
            self.assertEqual("[C1]" in dump, has_tiers)
            next(self.dir.glob("jit-*.dump")).unlink()

    def test_given_twice_it_logs_once(self):
        self.run_hot("", wrapper=["env", f"JAVA_TOOL_OPTIONS=-agentpath:{AGENT}"])
        self.assertEqual(self.dump().count(MAIN), 1)

    def test_no_room_for_the_dump(self):
        said = self.run_hot("", wrapper=["sh", "-c", 'ulimit -f 1000 && exec "$@"', "sh"])
        self.assertRegex(said, r"\Aperf-lite's JVM agent: cannot write the dump in .*\n\Z")
        self.assertIn("Interpreter", self.dump())

    def test_options_for_stock_perf(self):
        self.need_recording()
        (self.dir / "a,b").mkdir()
        self.perf("perf", *RECORD, "--", *self.command(
            f"-agentpath:{AGENT}=no-interpreted,no-inlines,dir=a,b", "Hot", "200"))
        self.assertNotRegex(self.dump("a,b"), r"\[interpreted\]| inlines ")
        self.assertEqual(self.perf("perf", "inject", "-j", "-i", "perf.data", "-o", "jit.data").err,
                         "")
        self.assertIn(f"{LOOP} [C", self.perf("perf", "report", "-i", "jit.data", "--stdio").out)

    def test_the_agent_stops_when_its_recorder_has_gone(self):
        folder = os.open(self.dir, os.O_RDONLY)
        fcntl.flock(folder, fcntl.LOCK_EX)
        jvm = subprocess.Popen(self.command(f"-agentpath:{AGENT}=lease", "Mixed", "60000"),
                               cwd=self.dir, env=self.env)
        self.addCleanup(jvm.wait)
        self.addCleanup(jvm.kill)

        def wait_for(text, is_there, path):
            for _ in range(1000):
                if path.exists() and (text in path.read_bytes()) == is_there:
                    return
                time.sleep(0.02)
            self.fail(f"{path} still has, or lacks, {text}")

        wait_for(b"Mixed.main", True, self.dir / f"jit-{jvm.pid}.dump")
        self.assertIn(".dump", Path(f"/proc/{jvm.pid}/maps").read_text())
        os.close(folder)
        wait_for(b".dump", False, Path(f"/proc/{jvm.pid}/maps"))
        self.assertIsNone(jvm.poll())
        self.assertIn(" close", self.dump())
