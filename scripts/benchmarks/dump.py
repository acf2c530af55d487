# SPDX-License-Identifier: GPL-2.0-only
"""The raw dump, the statistics and the header."""
from benchmarks import LITE, Bench, Command


def run(bench: Bench) -> None:
    long = bench.recording("node-long")
    perf = bench.reference_perf
    for option, runs, goal in [("-D", 1, 20), ("--stats", 3, 1), ("--header-only", 5, 1)]:
        bench.faster(f"`report {option}`, long", bench.time([LITE, "report", option, "-i", long]),
                     bench.label(perf), bench.time([*perf, "report", option, "-i", long], runs),
                     goal)
    header: Command = [LITE, "report", "--header-only", "-i"]
    bench.within("`report --header-only`, long", bench.time([*header, long], 20),
                 "itself, on many", bench.time([*header, bench.recording("node-many")], 20), 1.5)
