# SPDX-License-Identifier: GPL-2.0-only
"""Inputs that are shaped like real systems, beside the last release and samply."""
from pathlib import Path

from benchmarks import LITE, Bench, Timing
from benchmarks.views import samply_import, timeline

INJECT = "inject -j"


def job(bench: Bench, program: Path, command: str, recording: Path, runs: int = 3) -> Timing:
    if command == INJECT:
        return bench.inject(recording, runs, program)
    return bench.time([program, *command.split(), "-i", recording], runs)


def service(bench: Bench) -> None:
    recording = bench.generated("service", bench.size(500_000))
    samply = samply_import(bench, recording, 1)
    for command, goal in (("report", 5), ("export --format folded", 2.5),
                          ("export --format pprof", 2.5)):
        name = f"`{command}`, service"
        ours = job(bench, LITE, command, recording)
        theirs = job(bench, bench.release, command, recording, 2)
        bench.faster(name, ours, "the release", theirs, goal)
        if command == "report":
            bench.smaller(name, ours, "the release", theirs, 0.5)
            now, was = (bench.serial_share([program, command, "-i", recording])
                        for program in (LITE, bench.release))
            bench.row(name, ours, f"the release ({was:.0%})", theirs,
                      f"{now:.0%} of its CPU time with one thread running",
                      bench.goal("at most 15%", now <= 0.15))
        if samply:
            bench.faster(name, ours, "samply import", samply, 5)
    if samply:
        timeline(bench, "service", recording, samply)
    page = bench.scratch / "page.svg"
    ours = bench.time([LITE, "export", "-i", recording, "-o", page], 3)
    theirs = job(bench, bench.release, "export --format flamegraph", recording, 1)
    name, size = "`export --format flamegraph`, service", page.stat().st_size / 1e6
    bench.faster(name, ours, "the release", theirs, 4)
    bench.row(name, ours, "the release", theirs, f"a file of {size:.1f} MB",
              bench.goal("at most 10 MB", size <= 10))


def pair(bench: Bench, name: str, command: str, large: Path, peer: str, small: Path,
         time: float = 0, memory: float = 0) -> None:
    """One input beside a simpler or smaller one. The release's own ratio is shown with it."""
    ours, base = job(bench, LITE, command, large), job(bench, LITE, command, small)
    old, old_base = (job(bench, bench.release, command, path, 1) for path in (large, small))
    name = f"`{command}`, {name}"
    if time:
        bench.within(name, ours, peer, base, time,
                     f" (the release: {old.seconds / old_base.seconds:.1f}×, {old})")
    if memory:
        bench.smaller(name, ours, peer, base, memory,
                      f" (the release: {old.megabytes / old_base.megabytes:.1f}×, "
                      f"{old.megabytes:.0f} MB)")


def processes(bench: Bench) -> None:
    samples, short = bench.size(100_000), bench.size(20_000)
    for command in ("report -g none", "script", "export --format folded"):
        pair(bench, "400 forked workers", command, bench.generated("forked-workers", 400, samples),
             "one worker", bench.generated("forked-workers", 1, samples), 3, 3)
        pair(bench, f"{short:,} short processes", command,
             bench.generated("short-processes", bench.release, short, 10 * short), "one process",
             bench.generated("short-processes", bench.release, 1, 10 * short), 3, 3)
    pair(bench, "200 workers that share a dump", "report -g none",
         bench.generated("shared-dump", 200, samples), "one worker",
         bench.generated("shared-dump", 1, samples), memory=3)
    pair(bench, "one file under 200 paths", "report -s srcline",
         bench.generated("many-paths", bench.release, 200), "one path",
         bench.generated("many-paths", bench.release, 1), memory=3)


def growth(bench: Bench) -> None:
    for name, shape, size, commands, time, memory in (
            ("no rounds", "no-rounds", 2_000_000, ["script", "report -D"], 0, 2),
            ("long line tables", "long-line-tables", 6000,
             ["report -s srcline", "export --format pprof"], 12, 0),
            ("scattered loads", "scattered-loads", 1_000_000,
             ["spe -s dcacheline --percent-limit 1", "spe -s dcacheline"], 12, 12),
            ("stack dumps from many processes", "stack-dumps", 5000, [INJECT], 12, 0)):
        large, small = (bench.generated(shape, bench.size(size) // part) for part in (1, 10))
        for command in commands:
            pair(bench, name, command, large, "a tenth of it", small, time, memory)


def run(bench: Bench) -> None:
    service(bench)
    processes(bench)
    growth(bench)
