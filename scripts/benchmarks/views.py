# SPDX-License-Identifier: GPL-2.0-only
"""Each export beside samply's import, and annotate beside perf's."""
import shutil
import sys
from pathlib import Path

from benchmarks import LITE, Bench
from benchmarks.profile import injected_by_perf


def exports(bench: Bench, recording: Path, samply: str) -> None:
    theirs = bench.time([samply, "import", "--save-only", "--no-open", "-o", "profile.json.gz",
                         recording], 3)
    for name in ("folded", "flamegraph", "pprof"):
        ours = bench.time([LITE, "export", "--format", name, "-i", recording, "-o", "exported"])
        bench.faster(f"`export --format {name}`, long", ours, "samply import", theirs, 5)


def annotation(bench: Bench, recording: Path) -> None:
    """The hottest function only, as perf would otherwise run objdump thousands of times."""
    perf, symbol = bench.installed_perf, "JS:*work0 module0.js:1:16"
    ours = bench.time([LITE, "annotate", "-i", recording, symbol])
    with injected_by_perf(bench, recording) as injected:
        theirs = bench.time([*perf, "annotate", "--stdio", "-i", injected, symbol], 1)
    bench.faster("`annotate SYMBOL`, long", ours, bench.label(perf), theirs, 1)


def run(bench: Bench) -> None:
    long = bench.recording("node-long")
    cache = Path(bench.reference_perf[0]).parents[1]
    samply = shutil.which("samply") or shutil.which(f"{cache}/samply/bin/samply")
    if samply:
        exports(bench, long, samply)
    else:
        print("samply is not installed; the exports are left out", file=sys.stderr)
    annotation(bench, long)
