# SPDX-License-Identifier: GPL-2.0-only
"""A load through libjitdump, beside a bare write of its record."""
import subprocess
import tempfile
from pathlib import Path

from . import TOP, Bench, Timing


def run(bench: Bench) -> None:
    with tempfile.TemporaryDirectory(dir=bench.scratch) as folder:
        program, peak = Path(folder, "loads"), Path(folder, "peak")
        subprocess.run(["cc", "-O2", "-iquote", str(TOP), "-o", str(program),
                        str(Path(__file__).with_suffix(".c")), str(TOP / "build/libjitdump.a"),
                        "-pthread"], check=True)
        loads, writes = map(float, subprocess.check_output(
            ["/usr/bin/time", "-f", "%M", "-o", str(peak), str(program)], cwd=folder).split())
        megabytes = int(peak.read_text()) / 1024
    bench.within("libjitdump, per million loads of 256 bytes", Timing(loads, megabytes),
                 "bare `write`", Timing(writes, megabytes), 1.5)
