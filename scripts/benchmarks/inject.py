# SPDX-License-Identifier: GPL-2.0-only
"""inject -j beside perf's and beside cp."""
from pathlib import Path

from benchmarks import Bench, Timing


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


def run(bench: Bench) -> None:
    many, long = bench.recording("node-many"), bench.recording("node-long")
    perf = bench.label(bench.reference_perf) + ", cache off"

    ours = bench.inject(many, 9)
    dump = str(next(many.parent.glob("jit-*.dump")))
    bench.within("`inject -j`, many", ours, "cat of the dump, and cp", copy(bench, many, dump), 3)
    bench.faster("`inject -j`, many", ours, perf, stock_inject(bench, many), 50)
    bench.within("`inject -j`, long", bench.inject(long, 9), "cp", copy(bench, long), 1.3)
