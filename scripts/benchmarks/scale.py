# SPDX-License-Identifier: GPL-2.0-only
"""Time and memory on large inputs, each beside a tenth of its size."""
import subprocess
from pathlib import Path

from benchmarks import LITE, TOP, Bench, Timing
from benchmarks.inject import inject


def generated(bench: Bench, processes: int, functions: int, samples: int) -> Path:
    folder = bench.inputs / f"generated-{processes}-{functions}-{samples}"
    if not (folder / "perf.data").exists():
        subprocess.run(["python3", "-B", "-m", "lib.generate", str(folder), str(processes),
                        str(functions), str(samples)], cwd=TOP / "tests", check=True)
    return folder / "perf.data"


def report(bench: Bench, recording: Path, runs: int) -> Timing:
    return bench.time([LITE, "report", "-i", recording], runs)


def growth(bench: Bench, name: str, large: Path, small: Path) -> None:
    for command, measure in (("inject -j", inject), ("report", report)):
        tenth = measure(bench, small, 3)
        bench.within(f"`{command}`, {name}", measure(bench, large, 3),
                     f"a tenth of it ({tenth.megabytes:.0f} MB)", tenth, 12)


def run(bench: Bench) -> None:
    for name in ("many", "long"):
        growth(bench, f"ten times {name}", bench.recording(f"node-{name}", scale=10),
               bench.recording(f"node-{name}"))
    growth(bench, "a million functions", generated(bench, 1, 1_000_000, 100_000),
           generated(bench, 1, 100_000, 10_000))
    growth(bench, "500 processes", generated(bench, 500, 2000, 500_000),
           generated(bench, 50, 2000, 50_000))
    growth(bench, "a 2 GB recording", generated(bench, 1, 8000, 9_700_000),
           generated(bench, 1, 8000, 970_000))
