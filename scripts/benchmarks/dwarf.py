# SPDX-License-Identifier: GPL-2.0-only
"""Large debug information: time beside perf's, and memory beside the last release's."""
import subprocess
import sys
from pathlib import Path

from benchmarks import LITE, TOP, Bench, Command

SKIPPED = 4


def jvm_recording(bench: Bench, java: Path) -> Path:
    """The JVM compiles a small program, which keeps its own JIT compilers and class loader busy."""
    folder = bench.inputs / "jvm-dwarf"
    if not (folder / "perf.data").exists():
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "Empty.java").write_text("class Empty { public static void main(String[] a) {} }")
        subprocess.run([*bench.installed_perf, "record", "-q", "-N", "-e", "cpu-clock:u", "-F",
                        "1999", "--call-graph", "dwarf", java, "Empty.java"], cwd=folder,
                       check=True)
    return folder / "perf.data"


def compare(bench: Bench, name: str, words: Command) -> None:
    ours = bench.time([LITE, *words], 3)
    bench.faster(name, ours, bench.label(bench.reference_perf),
                 bench.time([*bench.reference_perf, *words], 1), 3)
    bench.smaller(name, ours, "the release", bench.time([bench.release, *words], 1), 0.5)


def run(bench: Bench) -> None:
    done = subprocess.run([TOP / "scripts/large-dwarf"], stdout=subprocess.PIPE, text=True)
    if done.returncode == SKIPPED:
        print("so the rows of large debug information are left out", file=sys.stderr)
        return
    done.check_returncode()
    programs = Path(done.stdout.strip())
    jvm, vmlinux = jvm_recording(bench, programs / "java"), programs / "vmlinux"
    by_line = ["report", "--stdio", "--sort", "srcline", "--no-children", "-g", "none"]
    compare(bench, "`script`, OpenJDK with its DWARF", ["script", "-i", jvm])
    compare(bench, "`report --sort srcline`, OpenJDK with its DWARF", [*by_line, "-i", jvm])
    compare(bench, "`report --sort srcline`, vmlinux with its DWARF",
            [*by_line, "-k", vmlinux, "-i", bench.generated("kernel", vmlinux)])
