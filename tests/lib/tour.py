# SPDX-License-Identifier: GPL-2.0-only
"""Every command, and a folder of inputs for them, for the promises that all must keep."""
import hashlib
import resource
import shutil

from lib import perfdata as pd
from lib import spe
from lib.harness import PLAIN, Case
from lib.injecting import CODE, MARKER, PID
from lib.jitdump import Dump

DUMP, MAP, SIZE, NR_FUNCTIONS = f"jit-{PID}.dump", f"perf-{PID}.map", 0x40, 12
OUTPUT = "out/result"

WRITERS = [f"{command} -o {OUTPUT}" for command in (
    "inject", "inject -j", "jitinj --jit-split", "inject -j -i spe.data", "export --format folded",
    "export --format flamegraph", "export --format pprof", "inject -j --itrace -i spe.data",
    "inject --embed", "export --format firefox")]
PRINTERS = [
    "inject -j -o - --jit-out out", "script --show-mmap-events --show-task-events -F +srcline",
    "report", "report --no-children -s comm,dso,sym,srcline -g folded", "report -D",
    "report --stats", "report --header-only -I", "evlist -v", "buildid-list -H", "annotate",
    "export --format folded", f"jitdump -v {DUMP}", f"jitdump --stats {DUMP}",
    f"jitdump --perf-map {DUMP}", "spe -i spe.data", "spe -i spe.data --csv",
    "script -i spe.data", "script -D", "report --mmaps", "data convert --to-json -",
    "script -i spe.data --itrace=bl -F +brstack", "report -i spe.data", "report -D -i spe.data",
    "report -H --group -p . -s time,symoff -g fractal,address --percentage relative",
    "report --lang --json", "diff --lang perf.data perf.data",
    "mem report -i spe.data", "c2c report -i spe.data --show-all",
    "spe -i spe.data -s dcacheline,symbol --order latency"]
COMMANDS = WRITERS + PRINTERS


def is_binary(command):
    return command.startswith(("inject", "jitinj")) or "pprof" in command or "firefox" in command


class TourCase(Case):
    def furnish(self, nr_samples=40, name=lambda usual: usual, order="<", nr_idle=0):
        """Writes perf.data, spe.data, their dump and their map. Each text goes through name()."""
        (self.dir / "out").mkdir(exist_ok=True)
        starts = [CODE + 0x100 * i for i in range(NR_FUNCTIONS)]
        dump = Dump(PID, order)
        for i, start in enumerate(starts[:-1]):
            dump.frame_pointer_tables(10 + i, SIZE)
            dump.load(10 + i, start, name(f"work{i}"), SIZE,
                      lines=[(start, 1 + i, name("a.js")), (start + 8, 20, name("b.js"))])
        for i in range(nr_idle):
            dump.load(100, CODE + 0x1000 + 0x200 * i, f"idle{i}", 0x200)
        dump.write(self.dir)
        (self.dir / MAP).write_text(f"{starts[-1]:x} {SIZE:x} {name('mapped')}\n")

        plain = pd.Recording([pd.Event(name=name("cpu-clock"))], order)
        traced = spe.Recording(order=order)
        for rec in plain, traced:
            rec.features[3] = rec.string(name("host"))
            rec.comm(1, PID, name("vm"))
            rec.mmap(2, PID, MARKER, 0x1000, self.dir / DUMP)
            rec.mmap(3, PID, CODE, 0x10000)
            rec.mmap(4, PID, 0x1000, 0x1000, self.dir / name("program"))
        for i in range(nr_samples):
            callers = [starts[(i + depth) % 5] + 0x10 for depth in range(i % 20)]
            plain.sample(1000 + (i ^ 1), PID, starts[i * i % 13 - 1] + i % 16 if i % 9 else 0x1010,
                         [*callers, 0x1020])
            if i % 1000 == 999:
                plain.round()
        plain.write(self.dir / "perf.data")

        workload = spe.Workload([(start, SIZE) for start in [*starts, 0x1000]])
        for first in range(0, nr_samples, 1000):
            ticks = range(1000 + first, 1000 + min(first + 1000, nr_samples))
            traced.trace(spe.encode(workload.op(tid=PID, ticks=tick) for tick in ticks),
                         first // 1000 % 2, PID, spe.nanoseconds(ticks[-1] + 1), task=(PID, PID))
        traced.write(self.dir / "spe.data")

    def run_capped(self, command, seconds=5, megabytes=256, **options):
        """The plain program, which dies past this much time on a CPU and gets no more memory."""
        def cap():
            resource.setrlimit(resource.RLIMIT_DATA, (megabytes << 20, megabytes << 20))
            resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))

        return self.call(PLAIN, *command.split(), preexec_fn=cap, env={"PERF_LITE_THREADS": "2"},
                         **options)

    def files(self, folder="."):
        """A digest of each regular file, by its path from the scratch folder."""
        return {str(path.relative_to(self.dir)): hashlib.sha1(path.read_bytes()).hexdigest()
                for path in (self.dir / folder).rglob("*") if path.is_file()}

    def empty_out(self):
        for folder in self.dir / "out", self.home:
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()

    def outcome(self, program, command, **options):
        """All that a run of the command leaves: its status, text and messages; and its files."""
        self.empty_out()
        done = self.call(*program, *command.split(), **options)
        return (done.returncode, hashlib.sha1(done.stdout).hexdigest(), done.err), self.files("out")
