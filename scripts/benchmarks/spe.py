# SPDX-License-Identifier: GPL-2.0-only
"""Arm SPE beside perf, and its memory on a large recording."""
import shutil
import subprocess
from pathlib import Path

from benchmarks import LITE, TOP, Bench

RECORDS, LARGE_RECORDS, MOST_MEGABYTES = 500_000, 3 * 2**30 // 64, 200


def generated(bench: Bench, parent: Path, records: int) -> Path:
    """Records of 64 bytes from 8 CPUs, all over a copy of our own program."""
    records = bench.size(records)
    folder = parent / f"spe-{records}"
    if not (folder / "perf.data").exists():
        folder.mkdir(parents=True, exist_ok=True)
        shutil.copy(LITE, folder / "program")
        subprocess.run(["python3", "-B", "-m", "lib.spe", folder / "draft", str(records),
                        folder / "program"], cwd=TOP / "tests", check=True)
        (folder / "draft").rename(folder / "perf.data")
    return folder / "perf.data"


def run(bench: Bench) -> None:
    recording, perf = generated(bench, bench.inputs, RECORDS), bench.reference_perf
    for job, goal in [("report -D", 15), ("script", 5), ("report --stdio", 10)]:
        command = [*job.split(), "-i", str(recording)]
        bench.faster(f"`{job}`, SPE", bench.time([LITE, *command], 9), bench.label(perf),
                     bench.time([*perf, *command], 2), goal)

    large = generated(bench, bench.scratch, LARGE_RECORDS)
    for job in ["report", "script", "spe", "spe --csv"]:
        ours = bench.time([LITE, *job.split(), "-i", large], 1)
        small = bench.time([LITE, *job.split(), "-i", recording], 3)
        bench.row(f"`{job}`, 3 GB of SPE", ours, f"a hundredth of it ({small.megabytes:.0f} MB)",
                  small, f"{ours.seconds / small.seconds:.0f}× its time",
                  bench.goal(f"under {MOST_MEGABYTES} MB", ours.megabytes < MOST_MEGABYTES))
    shutil.rmtree(large.parent)
