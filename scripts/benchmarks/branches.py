# SPDX-License-Identifier: GPL-2.0-only
"""report's views of branch stacks beside perf."""
import subprocess
from pathlib import Path

from benchmarks import LITE, TOP, Bench

SAMPLES = 1_000_000
VIEWS = ["-b", "--total-cycles", "--branch-history"]


def samples(bench: Bench, count: int) -> Path:
    """Each has eight branches of a walk through 500 functions."""
    folder = bench.inputs / f"branches-{count}"
    if not (folder / "complete").exists():
        folder.mkdir(parents=True, exist_ok=True)
        subprocess.run(["python3", "-B", "-m", "lib.branches", folder, str(count)],
                       cwd=TOP / "tests", check=True)
        (folder / "complete").touch()
    return folder / "perf.data"


def run(bench: Bench) -> None:
    recording, perf = samples(bench, bench.size(SAMPLES)), bench.reference_perf
    fewer = samples(bench, bench.size(SAMPLES) // 10)
    for view in VIEWS:
        command = ["report", view, "--stdio", "-i"]
        job = f"`report {view}`, a million samples"
        ours = bench.time([LITE, *command, recording])
        bench.faster(job, ours, bench.label(perf), bench.time([*perf, *command, recording], 1), 10)
        bench.smaller(job, ours, "a tenth of them", bench.time([LITE, *command, fewer], 1), 2)
