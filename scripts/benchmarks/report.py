# SPDX-License-Identifier: GPL-2.0-only
"""report's other views beside perf's."""
from benchmarks import LITE, Bench
from benchmarks.mem import SAMPLES, samples

VIEWS = ["-F overhead,sample,comm,sym", "--hierarchy", "--group", "-s time,sym", "-s symoff"]


def run(bench: Bench) -> None:
    recording, perf = samples(bench, bench.size(SAMPLES)), bench.reference_perf
    for view in VIEWS:
        command = ["report", *view.split(), "--stdio", "-i", str(recording)]
        bench.faster(f"`report {view}`, a million samples", bench.time([LITE, *command]),
                     bench.label(perf), bench.time([*perf, *command], 1), 10)
