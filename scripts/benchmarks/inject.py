# SPDX-License-Identifier: GPL-2.0-only
"""inject -j beside perf's and beside cp, and on inputs of growing size."""
import shutil
import subprocess
from pathlib import Path

from benchmarks import LITE, TOP, Bench, Timing


def inject(bench: Bench, recording: Path, runs: int = 9) -> Timing:
    folder = bench.scratch / "injected"
    folder.mkdir(exist_ok=True)

    def empty() -> None:
        shutil.rmtree(folder)
        folder.mkdir()

    return bench.time([LITE, "--buildid-dir", "/dev/null", "inject", "-j", "-i", recording, "-o",
                       folder / "perf.data"], runs, empty)


def copy(bench: Bench, recording: Path, also_read: str = "") -> Timing:
    target = bench.scratch / "copy"
    if not also_read:
        return bench.time(["cp", "--reflink=never", recording, target], 9, target.unlink)
    return bench.time(["sh", "-c", 'cat "$0" && cp --reflink=never "$1" "$2"', also_read, recording,
                       target], 9, target.unlink)


def stock_inject(bench: Bench, recording: Path) -> Timing:
    """Once only: it writes a file for each function beside the dump."""
    def clean() -> None:
        for path in [*recording.parent.glob("jitted-*.so"), bench.scratch / "theirs.data"]:
            path.unlink()

    return bench.time([*bench.reference_perf, "inject", "-j", "-i", recording, "-o",
                       bench.scratch / "theirs.data"], 1, clean)


def generated(bench: Bench, processes: int, functions: int, samples: int) -> Path:
    folder = bench.inputs / f"generated-{processes}-{functions}-{samples}"
    if not (folder / "perf.data").exists():
        subprocess.run(["python3", "-B", "-m", "lib.generate", str(folder), str(processes),
                        str(functions), str(samples)], cwd=TOP / "tests", check=True)
    return folder / "perf.data"


def growth(bench: Bench, job: str, large: Path, small: Path) -> None:
    tenth = inject(bench, small, 5)
    bench.within(f"inject -j, {job}", inject(bench, large, 3),
                 f"a tenth of it ({tenth.megabytes:.0f} MB)", tenth, 12)


def run(bench: Bench) -> None:
    many, long = bench.recording("node-many"), bench.recording("node-long")
    perf = bench.label(bench.reference_perf) + ", cache off"

    ours = inject(bench, many)
    dump = str(next(many.parent.glob("jit-*.dump")))
    bench.within("inject -j, many", ours, "cat of the dump, and cp", copy(bench, many, dump), 3)
    bench.faster("inject -j, many", ours, perf, stock_inject(bench, many), 50)
    bench.within("inject -j, long", inject(bench, long), "cp", copy(bench, long), 1.3)

    growth(bench, "ten times many", bench.recording("node-many", scale=10), many)
    growth(bench, "ten times long", bench.recording("node-long", scale=10), long)
    growth(bench, "a million functions", generated(bench, 1, 1_000_000, 100_000),
           generated(bench, 1, 100_000, 10_000))
    growth(bench, "500 processes", generated(bench, 500, 2000, 500_000),
           generated(bench, 50, 2000, 50_000))
    growth(bench, "a 2 GB recording", generated(bench, 1, 8000, 9_700_000),
           generated(bench, 1, 8000, 970_000))
