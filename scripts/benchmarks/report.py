# SPDX-License-Identifier: GPL-2.0-only
"""report's other views beside perf's, on a million native samples with call chains."""
from benchmarks import LITE, Bench, Command

SAMPLES = 1_000_000
VIEWS = ["-F overhead,sample,comm,sym", "--hierarchy", "--group -s time,sym", "-g fractal,5"]


def run(bench: Bench) -> None:
    recording = bench.generated("native", bench.release, bench.size(SAMPLES))
    perf = bench.reference_perf
    for view in VIEWS:
        words: Command = ["report", *view.split(), "--stdio", "-i", recording]
        bench.faster(f"`report {view}`, a million samples", bench.time([LITE, *words]),
                     bench.label(perf), bench.time([*perf, *words], 1), 10)
