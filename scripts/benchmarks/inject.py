# SPDX-License-Identifier: GPL-2.0-only
"""inject beside perf's and beside cp."""
from pathlib import Path

from benchmarks import LITE, Bench, Timing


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


def build_ids(bench: Bench) -> None:
    recording = bench.generated("short-processes", LITE, 200, bench.size(1_000_000))
    output = bench.scratch / "stamped.data"
    for mode in "-b", "-B":
        words = ["inject", mode, "-i", str(recording), "-o", str(output)]
        ours = bench.time([LITE, *words], 5, output.unlink)
        theirs = bench.time([*bench.reference_perf, *words], 1, output.unlink)
        bench.faster(f"`inject {mode}`, a million samples", ours, bench.label(bench.reference_perf),
                     theirs, 10)


def run(bench: Bench) -> None:
    many, long = bench.recording("node-many"), bench.recording("node-long")
    perf = bench.label(bench.reference_perf) + ", cache off"

    ours = bench.inject(many, 9)
    dump = str(next(many.parent.glob("jit-*.dump")))
    bench.within("`inject -j`, many", ours, "cat of the dump, and cp", copy(bench, many, dump),
                 2.5)
    bench.faster("`inject -j`, many", ours, perf, stock_inject(bench, many), 50)
    bench.within("`inject -j`, long", bench.inject(long, 9), "cp", copy(bench, long), 1.3)
    build_ids(bench)
