# SPDX-License-Identifier: GPL-2.0-only
"""How long the browser takes to load service, and then to answer each kind of key."""
import os
import pty
import select
import subprocess
import sys
import time
from pathlib import Path

from benchmarks import LITE, Bench, Timing

GOAL = 0.1
# The screen counts as complete once nothing more has come for this long.
QUIET = 0.12
DOWN, LEFT, RIGHT = "\033OB", "\033OD", "\033OC"
PAGE_DOWN, END, HOME = "\033[6~", "\033OF", "\033OH"
# Each key changes the screen. The top rows have most samples, and so are the slowest.
KEYS = [
    ("Enter", "\r"), ("Down", DOWN), ("e", "e"), ("E", "E"), ("PgDn", PAGE_DOWN), ("End", END),
    ("Home", HOME), ("g", "g"), ("E of callers", "E"), ("PgDn of callers", PAGE_DOWN),
    ("c", "c"), ("E without children", "E"), ("c", "c"), ("t", "t"), ("a thread", "\r"),
    ("Left", LEFT), ("d", "d"), ("Left", LEFT), ("f", "f"), ("Left", LEFT), ("T", "T"),
    ("moving the span", RIGHT), ("Enter", "\r"), ("Left", LEFT), ("/", "/"), ("searching", "7"),
    ("Enter", "\r"), ("Left", LEFT), ("l", "l"), ("a", "a"), ("q", "q"), ("l", "l"), ("a", "a"),
]


def read(terminal: int, patience: float) -> bytes:
    return os.read(terminal, 1 << 16) if select.select([terminal], [], [], patience)[0] else b""


def last_answer(terminal: int, name: str) -> float:
    """The time at which the last of the output came."""
    if not read(terminal, 5):
        sys.exit(f"the browser did not answer the key {name}")
    last = time.perf_counter()
    while read(terminal, QUIET):
        last = time.perf_counter()
    return last


def explore(bench: Bench, recording: Path) -> tuple[Timing, list[float]]:
    """The loading, and each key's answer, on a terminal of 80 by 24."""
    terminal, theirs = pty.openpty()
    settings = {"TERM": "xterm", "LC_ALL": "C.UTF-8", "LINES": "24", "COLUMNS": "80"}
    start, text, answers = time.perf_counter(), b"", []
    with subprocess.Popen([LITE, "report", "--tui", "-i", recording], stdin=theirs, stdout=theirs,
                          stderr=theirs, env={**bench.environment, **settings}) as browser:
        try:
            while b"keys" not in text:
                text += read(terminal, 60) or sys.exit(f"the browser did not open: {text!r}")
            seconds = time.perf_counter() - start
            while read(terminal, QUIET):
                pass
            for name, key in KEYS:
                start = time.perf_counter()
                os.write(terminal, key.encode())
                answers.append(last_answer(terminal, name) - start)
            status = Path(f"/proc/{browser.pid}/status").read_text()
        finally:
            browser.kill()
    os.close(terminal)
    os.close(theirs)
    return Timing(seconds, int(status.split("VmHWM:")[1].split()[0]) / 1024), answers


def run(bench: Bench) -> None:
    recording = bench.generated("service", bench.size(500_000))
    runs = [explore(bench, recording) for _ in range(1 if bench.quick else 2)]
    loading = min((timing for timing, _ in runs), key=lambda timing: timing.seconds)
    answers = [min(times) for times in zip(*(times for _, times in runs))]
    seconds, (name, _) = max(zip(answers, KEYS))
    text = bench.time([LITE, "report", "-i", recording], 2)
    bench.row("The browser's loading, service", loading, "`report --stdio`", text,
              f"{loading.seconds / text.seconds:.2f}× its time", "")
    bench.row(f"The browser's slowest of {len(KEYS)} keys ({name}), service",
              Timing(seconds, loading.megabytes), "the median key",
              Timing(sorted(answers)[len(answers) // 2], 0), "",
              bench.goal(f"at most {GOAL * 1000:.0f} ms", seconds <= GOAL))
