# SPDX-License-Identifier: GPL-2.0-only
"""What the benchmark's groups share. Each module here has run(bench), which prints its rows."""
import os
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Callable, Optional, Sequence, Union

TOP = Path(__file__).resolve().parents[2]
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "perf-lite"
LITE = Path(os.environ.get("PERF_LITE", TOP / "perf-lite")).resolve()
Command = Sequence[Union[str, Path]]


@dataclass
class Timing:
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds * 1000:.0f} ms" if self.seconds < 1 else f"{self.seconds:.2f} s"


def built_by(script: str) -> Path:
    """The folder that one of the reference scripts prints. If it fails, it has said why."""
    done = subprocess.run([TOP / "scripts" / script], stdout=subprocess.PIPE, text=True)
    return Path(done.stdout.strip()) if done.returncode == 0 else sys.exit(done.returncode)


def running_threads(pid: int) -> int:
    """A thread that waits for a CPU counts too, so other load on the machine matters little."""
    try:
        states = [path.read_text().rpartition(")")[2].split()[0]
                  for path in Path(f"/proc/{pid}/task").glob("*/stat")]
    except OSError:     # A thread has just ended.
        return 0
    return states.count("R")


class Bench:
    def __init__(self, inputs: Path, scratch: Path, quick: bool) -> None:
        self.inputs = inputs
        self.scratch = scratch
        self.quick = quick
        self.environment = {**os.environ, "HOME": str(scratch), "DEBUGINFOD_URLS": ""}
        self.installed_perf: Command = ["perf", "--buildid-dir", "/dev/null"]

    @cached_property
    def reference_perf(self) -> Command:
        return [built_by("reference-perf") / "perf", "--buildid-dir", "/dev/null"]

    @cached_property
    def release(self) -> Path:
        return built_by("reference-release") / "perf-lite"

    def size(self, full: int) -> int:
        return full // 10 if self.quick else full

    def generated(self, shape: str, *arguments: Union[int, Path]) -> Path:
        """One of the shapes of tests/lib/generate.py, made once."""
        numbers = [str(argument) for argument in arguments if isinstance(argument, int)]
        folder = self.inputs / "-".join([shape, *numbers])
        if not (folder / "complete").exists():
            print(f"generating {folder.name}", file=sys.stderr)
            subprocess.run(["python3", "-B", "-m", "lib.generate", shape, str(folder),
                            *map(str, arguments)], cwd=TOP / "tests", check=True)
            (folder / "complete").touch()
        return folder / "perf.data"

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
        timings = []
        for _ in range(1 if self.quick else runs):
            start = time.perf_counter()
            done = subprocess.run(["/usr/bin/time", "-f", "%M", "-o", str(peak), *command],
                                  stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL,
                                  stderr=subprocess.PIPE, cwd=self.scratch, env=self.environment)
            seconds = time.perf_counter() - start
            if done.returncode:
                sys.exit(f"{command} failed:\n{done.stderr.decode(errors='replace')}")
            timings.append(Timing(seconds, int(peak.read_text()) / 1024))
            if after:
                after()
        return min(timings, key=lambda timing: timing.seconds)

    def inject(self, recording: Path, runs: int, program: Path = LITE) -> Timing:
        folder = self.scratch / "injected"
        folder.mkdir(exist_ok=True)

        def empty() -> None:
            shutil.rmtree(folder)
            folder.mkdir()

        return self.time([program, "--buildid-dir", "/dev/null", "inject", "-j", "-i", recording,
                          "-o", folder / "perf.data"], runs, empty)

    def serial_share(self, command: Command) -> float:
        """The share of its CPU time that a command spends with only one thread running."""
        counts = []
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL,
                              cwd=self.scratch, env=self.environment) as process:
            while process.poll() is None:
                counts.append(running_threads(process.pid))
                time.sleep(0.002)
        if process.returncode or not any(counts):
            sys.exit(f"{command} failed, or ended before its threads were seen")
        return counts.count(1) / sum(counts)

    @staticmethod
    def goal(text: str, met: bool) -> str:
        return text if met else f"{text}, missed"

    @staticmethod
    def row(job: str, ours: Timing, peer: str, theirs: Timing, ratio: str, goal: str) -> None:
        print(f"| {job} | {ours} | {ours.megabytes:.0f} MB | {peer} | {theirs} | {ratio} |",
              f"{goal} |", flush=True)

    def faster(self, job: str, ours: Timing, peer: str, theirs: Timing, goal: float) -> None:
        ratio = theirs.seconds / ours.seconds
        self.row(job, ours, peer, theirs, f"{ratio:.1f}× faster",
                 self.goal(f"{goal:g}×", ratio >= goal))

    def within(self, job: str, ours: Timing, peer: str, theirs: Timing, goal: float,
               remark: str = "") -> None:
        ratio = ours.seconds / theirs.seconds
        self.row(job, ours, peer, theirs, f"{ratio:.2f}× its time{remark}",
                 self.goal(f"at most {goal:g}×", ratio <= goal))

    def smaller(self, job: str, ours: Timing, peer: str, theirs: Timing, goal: float,
                remark: str = "") -> None:
        ratio = ours.megabytes / theirs.megabytes
        self.row(job, ours, f"{peer} ({theirs.megabytes:.0f} MB)", theirs,
                 f"{ratio:.2f}× its memory{remark}", self.goal(f"at most {goal:g}×", ratio <= goal))
