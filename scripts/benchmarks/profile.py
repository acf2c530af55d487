# SPDX-License-Identifier: GPL-2.0-only
"""script and report on the raw recording, beside perf's on one that it has injected already."""
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks import LITE, Bench, Timing


@contextmanager
def injected_by_perf(bench: Bench, recording: Path) -> Iterator[Path]:
    target = bench.scratch / "theirs.data"
    try:
        subprocess.run([*bench.installed_perf, "inject", "-j", "-i", recording, "-o", target],
                       check=True)
        yield target
    finally:
        for path in [*recording.parent.glob("jitted-*.so"), target]:
            path.unlink(missing_ok=True)


def beside_perf(bench: Bench, name: str, recording: Path, goals: dict[str, float]) -> None:
    """The installed perf, as the script of 6.12 is quadratic in the number of JIT functions."""
    perf = bench.installed_perf
    with injected_by_perf(bench, recording) as theirs:
        for job, goal in goals.items():
            words = [*job.split(), "-i"]
            bench.faster(f"`{job}`, {name}", bench.time([LITE, *words, recording]),
                         bench.label(perf), bench.time([*perf, *words, theirs], 1), goal)


def beside_reading(bench: Bench, recording: Path) -> None:
    """A short run of the same program needs the same symbols, and next to nothing else."""
    whole = bench.time([LITE, "report", "-i", recording], 9)
    symbols = bench.time([LITE, "report", "-i", bench.recording("node")], 9)
    bench.within(f"`report`, long, less {symbols} for symbols",
                 Timing(whole.seconds - symbols.seconds, whole.megabytes), "cat",
                 bench.time(["cat", recording], 9), 10)


def long_with_stack_dumps(bench: Bench) -> Path:
    return bench.recording("node-long", "-k", "mono", "-F", "1500", "--call-graph", "dwarf",
                           name="node-dwarf")


def run(bench: Bench) -> None:
    long = bench.recording("node-long")
    beside_perf(bench, "long", long, {"script": 10, "report --stdio": 20,
                                      "report --stdio --no-children -g none": 5})
    beside_reading(bench, long)
    beside_perf(bench, "long with stack dumps", long_with_stack_dumps(bench),
                {"script --no-inline": 10})
