# SPDX-License-Identifier: GPL-2.0-only
"""What the benchmark's groups share. Each module here has run(bench), which prints its rows."""
import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Callable, Optional, Sequence, Union

TOP = Path(__file__).resolve().parents[2]
LITE = TOP / "perf-lite"
Command = Sequence[Union[str, Path]]


@dataclass
class Timing:
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds * 1000:.0f} ms" if self.seconds < 1 else f"{self.seconds:.2f} s"


class Bench:
    def __init__(self, inputs: Path, scratch: Path) -> None:
        self.inputs = inputs
        self.scratch = scratch
        reference = subprocess.check_output([TOP / "scripts/reference-perf"], text=True).strip()
        self.installed_perf: Command = ["perf", "--buildid-dir", "/dev/null"]
        self.reference_perf: Command = [f"{reference}/perf", "--buildid-dir", "/dev/null"]

    def recording(self, case: str, *options: str, scale: int = 1, name: str = "") -> Path:
        """One of scripts/record's cases, recorded once."""
        folder = self.inputs / (name or (case if scale == 1 else f"{case}-x{scale}"))
        if not (folder / "perf.data").exists():
            print(f"recording {folder.name}", file=sys.stderr)
            subprocess.run([str(TOP / "scripts/record"), case, str(folder), *options], check=True,
                           env={**os.environ, "SCALE": str(scale)})
        return folder / "perf.data"

    @staticmethod
    def label(perf: Command) -> str:
        version = subprocess.check_output([perf[0], "--version"], text=True).split()[-1]
        return "perf " + ".".join(version.split(".")[:2])

    def time(self, command: Command, runs: int = 5,
             after: Optional[Callable[[], None]] = None) -> Timing:
        """The best of the runs, with standard output dropped; after() cleans up after each."""
        peak = self.scratch / "peak"
        environment = {**os.environ, "HOME": str(self.scratch), "DEBUGINFOD_URLS": ""}
        timings = []
        for _ in range(runs):
            start = time.perf_counter()
            done = subprocess.run(["/usr/bin/time", "-f", "%M", "-o", str(peak), *command],
                                  stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL,
                                  stderr=subprocess.PIPE, cwd=self.scratch, env=environment)
            seconds = time.perf_counter() - start
            if done.returncode:
                sys.exit(f"{command} failed:\n{done.stderr.decode(errors='replace')}")
            timings.append(Timing(seconds, int(peak.read_text()) / 1024))
            if after:
                after()
        return min(timings, key=lambda timing: timing.seconds)

    @staticmethod
    def row(job: str, ours: Timing, peer: str, theirs: Timing, ratio: str, goal: str) -> None:
        print(f"| {job} | {ours} | {ours.megabytes:.0f} MB | {peer} | {theirs} | {ratio} |",
              f"{goal} |", flush=True)

    def faster(self, job: str, ours: Timing, peer: str, theirs: Timing, goal: float) -> None:
        ratio = theirs.seconds / ours.seconds
        self.row(job, ours, peer, theirs, f"{ratio:.1f}× faster",
                 f"{goal:g}×" + ("" if ratio >= goal else ", missed"))

    def within(self, job: str, ours: Timing, peer: str, theirs: Timing, goal: float) -> None:
        ratio = ours.seconds / theirs.seconds
        self.row(job, ours, peer, theirs, f"{ratio:.2f}× its time",
                 f"at most {goal:g}×" + ("" if ratio <= goal else ", missed"))
