# SPDX-License-Identifier: GPL-2.0-only
"""What recording costs, beside perf record with stack dumps of the same size."""
import os
import re
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Sequence

from . import LITE, TOP, Bench, Command, Timing

NODE_FLAGS = "--perf-prof --interpreted-frames-native-stack --perf-basic-prof"
PEER = "`perf record --call-graph dwarf,65528`"
# The shell notes when the program starts and ends, which leaves the recorder's own ends out.
STAMPED = 'date +%s.%N >started; "$@" >/dev/null; date +%s.%N >ended'


@dataclass
class Run:
    program: Timing     # with the memory of the recorder, or of the program if that is more
    ready: Timing       # from the program's end to the recorder's
    size: int
    samples: int
    lost: int


def measure(bench: Bench, recorder: Command, command: Command) -> Run:
    folder = bench.scratch / "recorded"
    folder.mkdir()
    done = subprocess.run(["/usr/bin/time", "-f", "%M", "-o", "peak", *recorder, "-o", "perf.data",
                           "--", "sh", "-c", STAMPED, "sh", *command], cwd=folder, text=True,
                          env=bench.environment, capture_output=True)
    now = time.time()
    if done.returncode:
        sys.exit(f"{recorder} failed:\n{done.stderr}")
    started, ended, peak = (float((folder / name).read_text())
                            for name in ("started", "ended", "peak"))
    samples = re.search(r"(\d+) samples(?: to |\))", done.stderr)
    lost = re.search(r"(\d+) samples or other records were lost|lost (\d+) chunks", done.stderr)
    run = Run(Timing(ended - started, peak / 1024), Timing(now - ended, peak / 1024),
              (folder / "perf.data").stat().st_size, int(samples[1]) if samples else 0,
              int(lost[1] or lost[2]) if lost else 0)
    for dump in folder.glob("jit-*.dump"):
        Path("/tmp", f"perf-{dump.stem[4:]}.map").unlink(missing_ok=True)
    shutil.rmtree(folder)
    return run


def fastest(runs: Sequence[Run]) -> Run:
    return min(runs, key=lambda run: run.program.seconds)


def on_tsc(bench: Bench, perf: Command, tsc: Path) -> None:
    library = tsc.resolve().parents[1] / "lib"
    command: Command = [tsc, "--noEmit", "--lib", "es5", library / "typescript.d.ts"]
    pairs = [(measure(bench, [LITE, "record"], command),
              measure(bench, perf, ["env", f"NODE_OPTIONS={NODE_FLAGS}", *command]))
             for _ in range(1 if bench.quick else 2)]
    ours, theirs = (fastest(runs) for runs in zip(*pairs))
    bench.within("tsc's own time under `record`", ours.program, PEER, theirs.program, 1)
    ratio = theirs.size / ours.size
    bench.row(f"its recording, {ours.size / 1e6:.1f} MB", ours.program,
              f"{PEER}, {theirs.size / 1e6:.0f} MB", theirs.program, f"{ratio:.0f}× smaller",
              bench.goal("50×", ratio >= 50))

    seconds = bench.size(30)
    long = measure(bench, [LITE, "record"], ["timeout", str(seconds), tsc, "--noEmit", "--allowJs",
                                             "--checkJs", *sorted(library.glob("ts*.js"))])
    bench.row(f"the file is ready, after {long.samples:,} samples of tsc", long.ready,
              "tsc's run", long.program, "", bench.goal("1 s", long.ready.seconds <= 1))


def on_every_core(bench: Bench, perf: Command, program: Path) -> None:
    cores = len(os.sched_getaffinity(0))
    command: Command = ["sh", "-c", f"for i in $(seq {cores}); do $0 family 500 & done; wait",
                        program]
    ours, theirs = measure(bench, [LITE, "record"], command), measure(bench, perf, command)
    bench.row("`record`, three busy threads for each core", ours.program, PEER, theirs.program,
              f"{ours.lost} of {ours.samples + ours.lost:,} samples lost",
              bench.goal("none", not ours.lost))


def memory(bench: Bench, program: Path) -> None:
    """Ten minutes are too long to wait, so this samples faster, and shows that memory is flat."""
    short, long = (measure(bench, [LITE, "record", "-F", "20000"],
                           [program, "plunge", str(bench.size(milliseconds)), "30"])
                   for milliseconds in (500, 4000))
    bench.smaller(f"`record -F 20000`, {long.samples:,} samples", long.program,
                  f"{short.samples:,} samples", short.program, 1.5)


def run(bench: Bench) -> None:
    perf: Command = [*bench.installed_perf, "record", "-N", "-k", "mono", "-F", "999",
                     "--call-graph", "dwarf,65528", "--user-callchains"]
    program = bench.scratch / "recorded.bin"
    subprocess.run(["cc", "-O2", "-pthread", "-o", program, TOP / "tests/workloads/recorded.c"],
                   check=True)
    on_tsc(bench, perf, Path(shutil.which("tsc") or sys.exit("tsc is not installed")))
    on_every_core(bench, perf, program)
    memory(bench, program)
