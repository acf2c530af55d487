# SPDX-License-Identifier: GPL-2.0-only
"""What --lang, the patterns, the neighbours and diff cost, beside a plain report."""
from benchmarks import LITE, Bench


def run(bench: Bench) -> None:
    recording = bench.generated("service", bench.size(500_000))
    plain = bench.time([LITE, "report", "-i", recording], 3)
    for words in ("--lang", "--focus method1", "--hide method1 --ignore method22",
                  "--callers method0", "--time +0.1s,", "--json"):
        ours = bench.time([LITE, "report", *words.split(), "-i", recording], 2)
        bench.within(f"`report {words}`, service", ours, "`report`", plain, 1.5)
    for words in ("diff", "diff --lang"):
        ours = bench.time([LITE, *words.split(), recording, recording], 2)
        bench.within(f"`{words}`, service", ours, "`report`", plain, 2)
