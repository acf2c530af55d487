# SPDX-License-Identifier: GPL-2.0-only
"""The other groups' jobs beside the last release, which none may be slower than."""
from benchmarks import LITE, Bench
from benchmarks.profile import long_with_stack_dumps
from benchmarks.spe import RECORDS, generated
from benchmarks.systems import INJECT, job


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
            bench.within(f"`{command}`, {name}", job(bench, LITE, command, recording, 5),
                         "the release", job(bench, bench.release, command, recording, 5), 1)
