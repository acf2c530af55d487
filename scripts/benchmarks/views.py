# SPDX-License-Identifier: GPL-2.0-only
"""Each export beside samply's import, and annotate beside perf's."""
import shutil
import sys
from pathlib import Path
from typing import Optional

from benchmarks import CACHE, LITE, Bench, Timing
from benchmarks.profile import injected_by_perf


def samply_import(bench: Bench, recording: Path, runs: int) -> Optional[Timing]:
    samply = shutil.which("samply") or shutil.which(f"{CACHE}/samply/bin/samply")
    if not samply:
        print("samply is not installed, so the rows beside it are left out", file=sys.stderr)
        return None
    return bench.time([samply, "import", "--save-only", "--no-open", "-o", "profile.json.gz",
                       recording], runs)


def timeline(bench: Bench, name: str, recording: Path, samply: Timing) -> None:
    """It follows samply_import(), whose file it compares its own with."""
    ours = bench.time([LITE, "export", "-i", recording, "-o", "ours.json.gz"], 3)
    size, their_size = ((bench.scratch / file).stat().st_size / 1e6
                        for file in ("ours.json.gz", "profile.json.gz"))
    job = f"`export --format firefox`, {name}"
    bench.faster(job, ours, "samply import", samply, 5)
    bench.row(job, ours, f"samply import ({their_size:.1f} MB)", samply,
              f"a file of {size:.1f} MB", bench.goal("no larger", size <= their_size))


def exports(bench: Bench, recording: Path) -> None:
    theirs = samply_import(bench, recording, 3)
    if not theirs:
        return
    for name in ("folded", "flamegraph", "pprof"):
        ours = bench.time([LITE, "export", "--format", name, "-i", recording, "-o", "exported"])
        bench.faster(f"`export --format {name}`, long", ours, "samply import", theirs, 5)
    timeline(bench, "long", recording, theirs)


def annotation(bench: Bench, recording: Path) -> None:
    """The hottest function only, as perf would otherwise run objdump thousands of times."""
    perf, symbol = bench.installed_perf, "JS:*work0 module0.js:1:16"
    ours = bench.time([LITE, "annotate", "-i", recording, symbol])
    with injected_by_perf(bench, recording) as injected:
        theirs = bench.time([*perf, "annotate", "--stdio", "-i", injected, symbol], 1)
    bench.faster("`annotate SYMBOL`, long", ours, bench.label(perf), theirs, 1)


def run(bench: Bench) -> None:
    long = bench.recording("node-long")
    exports(bench, long)
    annotation(bench, long)
