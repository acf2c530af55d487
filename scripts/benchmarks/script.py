# SPDX-License-Identifier: GPL-2.0-only
"""script's rarer fields, its live pipes and data convert, on a million native samples."""
import subprocess

from benchmarks import LITE, Bench, Command

MILLION = 1_000_000
# perf takes minutes for a million samples of the jobs that have fewer.
JOBS = {
    "script --deltatime -F +dsoff,+misc,+insn": MILLION,
    "data convert -f --to-json /dev/null": MILLION,
    "script -D": MILLION // 10,
    "script -G -F +srccode": MILLION // 10,
}


def live_pipe(bench: Bench) -> None:
    """Reading and printing take turns on a live pipe, so a fast writer makes it the slower way."""
    recording = bench.generated("native", bench.release, bench.size(MILLION))
    piped = bench.scratch / "piped.data"
    with open(piped, "wb") as file:
        subprocess.run([LITE, "inject", "-i", recording, "-o", "-"], stdout=file, check=True)
    shell: Command = ["sh", "-c", 'cat "$0" | "$@" script', piped]
    ours = bench.time([*shell, LITE], 3)
    bench.within("`script` on a pipe", ours, "the release, which copies it first",
                 bench.time([*shell, bench.release], 3), 2)
    piped.unlink()


def run(bench: Bench) -> None:
    perf = bench.reference_perf
    for job, samples in JOBS.items():
        words: Command = [*job.split(), "-i",
                          bench.generated("native", bench.release, bench.size(samples))]
        bench.faster(f"`{job}`, {bench.size(samples):,} samples", bench.time([LITE, *words], 3),
                     bench.label(perf), bench.time([*perf, *words], 1), 10)
    live_pipe(bench)
