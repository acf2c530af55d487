# SPDX-License-Identifier: GPL-2.0-only
"""What the JVM agent costs javac, beside perf's agent and beside none. Nothing is recorded."""
import shutil
import sys
import zipfile
from pathlib import Path
from typing import Optional

from benchmarks import CACHE, TOP, Bench, Timing, built_by

JDK = CACHE / "openjdk25/lib/jvm"
AGENT = TOP / "build/libperf-lite-jvmti.so"


def compile_with(bench: Bench, prefix: str, agents: list[Optional[Path]],
                 rounds: int) -> list[Timing]:
    """Compiles part of the JDK's source. The agents take turns, so that drift hits all alike."""
    with zipfile.ZipFile(JDK / "lib/src.zip") as source:
        names = [name for name in source.namelist() if name.startswith(prefix)]
        source.extractall(bench.scratch, names)
    module, out = prefix.split("/")[0], bench.scratch / "compiled"

    def time(agent: Optional[Path]) -> Timing:
        out.mkdir()
        return bench.time(["env", f"JITDUMPDIR={out}", JDK / "bin/javac",
                           *([f"-J-agentpath:{agent}"] if agent else []), "-nowarn",
                           "--patch-module", f"{module}={module}", "-d", out, *names],
                          1, lambda: shutil.rmtree(out))

    turns = [[time(agent) for agent in agents] for _ in range(1 if bench.quick else rounds)]
    return [min((turn[i] for turn in turns), key=lambda timing: timing.seconds)
            for i in range(len(agents))]


def run(bench: Bench) -> None:
    perfs_agent = built_by("reference-perf") / "libperf-jvmti.so"
    for needed in (JDK, AGENT, perfs_agent):
        if not needed.exists():
            print(f"The JVM's rows are left out, as {needed} is missing.", file=sys.stderr)
            return
    ours, perfs, bare = compile_with(bench, "java.xml/com/sun/org/apache/bcel/",
                                     [AGENT, perfs_agent, None], 2)
    bench.within("javac with the JVM agent, on Apache BCEL", ours, "with perf's agent", perfs, 1,
                 f" (with none: {bare})")
    ours, bare = compile_with(bench, "java.xml/", [AGENT, None], 1)
    bench.within("javac with the JVM agent, on all of java.xml", ours, "with none", bare, 1.05)
