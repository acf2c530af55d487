# SPDX-License-Identifier: GPL-2.0-only
"""For tests of Arm SPE: a small traced program, and its records as perf-lite gives them back."""
import csv
import io

from lib import spe
from lib.harness import FIXED_LAYOUT, Case

PID, BASE = 3_900_001, 0xaaaa00000000
KERNEL = 0xffff800008000000


class SpeCase(Case):
    def build_program(self):
        """Returns its functions as (address, size), by name; fN is on line N + 1.

        The size is less than any compiler's, so that the samples are the same everywhere."""
        (self.dir / "app.c").write_text(
            "".join(f"int f{i}(int x) {{ return x * {i + 3} + x / 7; }}\n" for i in range(8)) +
            "int main(void) { return 0; }\n")
        self.call(self.need("cc"), "-g", "-fPIE", "-pie", *FIXED_LAYOUT, "-e", "main", "-o", "app",
                  "app.c")
        listing = map(str.split, self.call("nm", "-S", "app").out.splitlines())
        return {words[3]: (BASE + int(words[0], 16), 32)
                for words in listing if len(words) == 4 and words[3][1:].isdigit()}

    def start(self, program="app", **options):
        """A process with the threads PID and PID + 1."""
        recording = spe.Recording(**options)
        recording.comm(1, PID, "app")
        recording.mmap(2, PID, BASE, 1 << 16, self.dir / program)
        recording.fork(3, PID, PID, PID + 1)
        return recording

    def busy(self, functions, count=150, context=True, stamped=True, **options):
        """Each thread fills a queue of its own, in three buffers. Returns the operations too."""
        recording, workload = self.start(**options), spe.Workload(list(functions.values()))
        ops = [workload.op(tid=PID + i % 2 if context else None,
                           ticks=1000 + 25 * i if stamped else None) for i in range(6 * count)]
        for at in range(0, len(ops), 2 * count):
            for queue in range(2):
                recording.trace(spe.encode(ops[at + queue:at + 2 * count:2]), queue,
                                -1 if recording.per_cpu else PID + queue,
                                spe.nanoseconds(1000 + 25 * (at + 2 * count)),
                                task=(PID, PID + queue))
            recording.round()
        return recording, ops

    def save(self, recording, **options):
        return recording.write(self.dir / "perf.data", **options)

    def save_ops(self, ops, **options):
        """On one CPU, in the main thread, a microsecond apart."""
        recording = self.start(**options)
        for i, op in enumerate(ops):
            op.tid, op.ticks = op.tid or PID, 1000 + 25 * i
        recording.trace(spe.encode(ops))
        return self.save(recording)

    def rows(self, *options, **call_options):
        """The rows of spe --csv; .err is what it said."""
        done = self.lite("spe", "--csv", *options, **call_options)
        self.err = done.err
        return list(csv.DictReader(io.StringIO(done.out), strict=True))

    def raw_rows(self, data, *options):
        return self.rows("--raw", "-", *options, input=data)

    def column(self, name, *options, **call_options):
        return [row[name] for row in self.rows(*options, **call_options)]
