# SPDX-License-Identifier: GPL-2.0-only
"""Time and memory on large inputs, each beside a tenth of its size."""
from pathlib import Path

from benchmarks import LITE, Bench
from benchmarks.systems import INJECT, job


def growth(bench: Bench, name: str, large: Path, small: Path) -> None:
    for command in (INJECT, "report"):
        tenth = job(bench, LITE, command, small)
        bench.within(f"`{command}`, {name}", job(bench, LITE, command, large),
                     f"a tenth of it ({tenth.megabytes:.0f} MB)", tenth, 12)


def run(bench: Bench) -> None:
    def generated(processes: int, functions: int, samples: int) -> Path:
        return bench.generated("jit", processes, bench.size(functions), bench.size(samples))

    for name in ("many", "long"):
        growth(bench, f"ten times {name}", bench.recording(f"node-{name}", scale=10),
               bench.recording(f"node-{name}"))
    growth(bench, "a million functions", generated(1, 1_000_000, 100_000),
           generated(1, 100_000, 10_000))
    growth(bench, "500 processes", generated(500, 2000, 500_000), generated(50, 2000, 50_000))
    growth(bench, "a 2 GB recording", generated(1, 8000, 9_000_000), generated(1, 8000, 900_000))
