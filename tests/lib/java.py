# SPDX-License-Identifier: GPL-2.0-only
"""For tests of the JVM agent: the JVMs at hand, the compiled workloads, and folded stacks."""
import atexit
import shutil
import subprocess
import tempfile
import zipfile
from collections import Counter
from functools import cache
from pathlib import Path

from lib.harness import BUILD, CACHE, TOP, Case

AGENT = BUILD / "libperf-lite-jvmti.so"
WORKLOADS = TOP / "tests/workloads"
PROGRAMS = ["Churn", "Compare", "Hot", "Mixed"]
NEWEST_JAVA = CACHE / "openjdk25/lib/jvm/bin/java"
# The collector with the fewest threads starts soonest. A JVM that is killed leaves no files.
CHECKED = ["-Xcheck:jni", "-XX:+UseSerialGC", "-XX:-UsePerfData"]

# These keep two callers of the hot loop in the interpreter.
INTERPRETED_CALLERS = ["-XX:CompileCommand=quiet", "-XX:CompileCommand=exclude,Hot::main",
                       "-XX:CompileCommand=exclude,Hot::middle"]
MAIN = "Hot.main(java.lang.String[]) [interpreted]"
MIDDLE = "Hot.middle(long, java.lang.String[][]) [interpreted]"
LOOP = "Hot.loop(long, long)"
MIX = "Hot.mix(long, long)"


@cache
def classes():
    folder = Path(tempfile.mkdtemp(prefix="lite-test."))
    atexit.register(shutil.rmtree, folder)
    folder.chmod(0o755)
    subprocess.run(["javac", "-J-XX:TieredStopAtLevel=1", "-g", "--release", "11", "-d", folder,
                    *(WORKLOADS / f"{name}.java" for name in PROGRAMS)], check=True)
    return folder


def javac_arguments(folder, prefix):
    """Unpacks part of one module of the newest JDK's source, and says how to compile it."""
    with zipfile.ZipFile(NEWEST_JAVA.parents[1] / "lib/src.zip") as source:
        names = [name for name in source.namelist() if name.startswith(prefix)]
        source.extractall(folder, names)
    module = prefix.split("/")[0]
    return ["-nowarn", "--patch-module", f"{module}={module}", "-d", "classes", *names]


def line_of(workload, text):
    lines = (WORKLOADS / workload).read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if text in line)


def share(stacks, holds):
    """The part of the samples whose stack, a tuple of names from the root, passes the test."""
    return sum(count for stack, count in stacks.items() if holds(stack)) / sum(stacks.values())


class JavaCase(Case):
    java = "java"
    thread = "java"     # The main thread has the name of its program.

    def setUp(self):
        super().setUp()
        self.need("javac")
        self.java = self.need(self.java)
        if not AGENT.exists():
            self.skipTest("the JVM agent is not built")
        self.env.update(PERF_LITE_JVM_AGENT=str(AGENT), TMPDIR=str(self.dir))
        self.env.pop("JAVA_TOOL_OPTIONS", None)

    def command(self, *words):
        return [self.java, *CHECKED, "-cp", classes(), *words]

    def stacks(self, *options):
        """Those of the main thread, as tuples of names from the root."""
        found = Counter()
        folded = self.lite("export", "--format", "folded", "--value", "count",
                           "--max-stack", "4000", *options).out
        for line in folded.splitlines():
            names, count = line.rsplit(" ", 1)
            thread, *stack = names.split(";")
            if thread == self.thread:
                found[tuple(stack)] += int(count)
        return found


def reaches_loop(stack):
    return any(stack[at:at + 2] == (MAIN, MIDDLE) and stack[at + 2].startswith(LOOP)
               for at in range(len(stack) - 2))


class HotCase(JavaCase):
    """For tests that run Hot.java."""

    def dump(self, folder=""):
        dumps = list((self.dir / folder).glob("jit-*.dump"))
        self.assertEqual(len(dumps), 1)
        self.assertEqual(self.lite("jitdump", "--check", dumps[0]).out, "")
        return self.lite("jitdump", dumps[0]).out

    def assert_hot_stacks(self, *options):
        stacks = self.stacks(*options)
        in_loop = {stack: count for stack, count in stacks.items() if LOOP in "".join(stack)}
        self.assertGreater(sum(in_loop.values()), 20)
        self.assertGreater(share(in_loop, reaches_loop), 0.95)
        return in_loop
