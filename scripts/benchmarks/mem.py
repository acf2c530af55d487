# SPDX-License-Identifier: GPL-2.0-only
"""mem report and c2c report beside perf."""
import subprocess
from pathlib import Path

from benchmarks import LITE, TOP, Bench

SAMPLES = 1_000_000


def samples(bench: Bench, count: int) -> Path:
    """PEBS samples of four threads; about every fourth is a row of its own in mem report."""
    folder = bench.inputs / f"mem-{count}"
    if not (folder / "complete").exists():
        folder.mkdir(parents=True, exist_ok=True)
        subprocess.run(["python3", "-B", "-m", "lib.memory", folder, str(count)], cwd=TOP / "tests",
                       check=True)
        (folder / "complete").touch()
    return folder / "perf.data"


def run(bench: Bench) -> None:
    recording, perf = samples(bench, bench.size(SAMPLES)), bench.reference_perf
    for job in ["mem report", "mem report -s mem,sym", "c2c report"]:
        command = [*job.split(), "--stdio", "-i", str(recording)]
        bench.faster(f"`{job}`, a million samples", bench.time([LITE, *command]), bench.label(perf),
                     bench.time([*perf, *command], 1), 10)

    fewer = samples(bench, bench.size(SAMPLES) // 10)
    for job in ["mem report -s mem,sym", "c2c report"]:
        large, small = (bench.time([LITE, *job.split(), "-i", path], 1)
                        for path in (recording, fewer))
        bench.smaller(f"`{job}`, a million samples", large, "a tenth of them", small, 2)
