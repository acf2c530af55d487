# SPDX-License-Identifier: GPL-2.0-only
"""The other groups' jobs beside the last release, which none may be slower than."""
from pathlib import Path

from benchmarks import LITE, Bench, Timing
from benchmarks.profile import long_with_stack_dumps
from benchmarks.spe import RECORDS, generated
from benchmarks.systems import INJECT, job


def in_turns(bench: Bench, command: str, recording: Path) -> list[Timing]:
    """The two are close, so they take turns, and a slow spell of the machine hits both alike."""
    turns = [[job(bench, program, command, recording, 1) for program in (LITE, bench.release)]
             for _ in range(1 if bench.quick else 7)]
    return [min((turn[i] for turn in turns), key=lambda timing: timing.seconds) for i in (0, 1)]


def run(bench: Bench) -> None:
    exports = [f"export --format {name}" for name in ("folded", "flamegraph", "pprof")]
    for name, recording, commands in (
            ("many", bench.recording("node-many"), [INJECT, "report"]),
            ("long", bench.recording("node-long"),
             [INJECT, "report -D", "report --stats", "script", "report",
              "report --no-children -g none", *exports]),
            ("long with stack dumps", long_with_stack_dumps(bench), ["script --no-inline"]),
            ("SPE", generated(bench, bench.inputs, RECORDS),
             ["report -D", "script", "report", "spe", "spe --csv"])):
        for command in commands:
            ours, theirs = in_turns(bench, command, recording)
            bench.within(f"`{command}`, {name}", ours, "the release", theirs, 1)
