# SPDX-License-Identifier: GPL-2.0-only
"""For tests of export and annotate: small profiles, and readers of what the commands write."""
import json
import re
import shutil
from collections import Counter
from xml.etree import ElementTree

from lib import spe
from lib.injecting import CODE, MARKER, PID, InjectCase, at
from lib.jitdump import EM_AARCH64, Dump

SVG = "{http://www.w3.org/2000/svg}"


def read_folded(text):
    stacks = Counter()
    for line in text.split("\n")[:-1]:
        stack, weight = line.rsplit(" ", 1)
        assert tuple(stack.split(";")) not in stacks, line
        stacks[tuple(stack.split(";"))] = int(weight)
    return stacks


def read_flamegraph(path, by_count=False):
    """The stacks that the page's script is given, as read_folded() has them."""
    profile = json.loads(ElementTree.parse(path).find(SVG + "metadata").text)
    stacks, stack, fields = Counter(), [], profile["boxes"]
    for depth, label, _, count, period in zip(*[iter(fields)] * 5):
        stack[depth:] = [profile["labels"][label][0]]
        if count:
            stacks[tuple(stack)] += count if by_count else period
    return stacks


def by_leaf(stacks):
    leaves = Counter()
    for stack, weight in stacks.items():
        leaves[next(name for name in stack[::-1] if not name.endswith(" (inlined)"))] += weight
    return leaves


class ViewCase(InjectCase):
    def profile(self, stacks, comm=None, **options):
        """Writes perf.data from {(outermost, ..., innermost): samples}.

        A function's first half is line 1 of its file, and its second half line 2."""
        recording, dump = self.start(**options)
        if comm is not None:
            recording.comm(at(0.5), PID, comm, exec=False)
        names = dict.fromkeys(name for stack in stacks for name in stack)
        for number, name in enumerate(names):
            start = names[name] = CODE + 0x100 * number
            dump.load(at(1), start, name, lines=[(start, 1, f"file{number}.js"),
                                                 (start + 0x80, 2, f"file{number}.js")])
        for stack, count in stacks.items():
            *callers, leaf = (names[name] + 0x80 for name in stack)
            for _ in range(count):
                recording.sample(at(2), PID, leaf, callers[::-1])
        dump.write(self.dir)
        recording.write(self.dir / "perf.data")
        return recording

    def spe_profile(self, code, ops):
        """One arm64 JIT function, "kernel", at CODE; and the operations, in its process."""
        recording, dump = spe.Recording(clockid=1), Dump(PID, machine=EM_AARCH64)
        dump.load(10, CODE, "kernel", code=code)
        recording.comm(1, PID, "vm")
        recording.mmap(2, PID, MARKER, 4096, dump.write(self.dir))
        recording.mmap(3, PID, CODE, 4096)
        for number, op in enumerate(ops):
            op.tid, op.ticks = PID, 1000 + number
        recording.trace(spe.encode(ops), time=spe.nanoseconds(1000 + len(ops)), task=(PID, PID))
        recording.write(self.dir / "perf.data")

    def report_periods(self, *options):
        """For each event, each symbol's own period. Those without a name count under None."""
        out = self.lite("report", "--no-children", "-g", "none", "-s", "symbol", "-t", "\t",
                        "--show-total-period", *options).out
        events = {}
        for line in out.splitlines():
            if heading := re.match(r"# Samples: \S+ +of event '(.*)'", line):
                periods = events.setdefault(heading[1], Counter())
            elif line and not line.startswith("#"):
                _, period, symbol = line.split("\t")
                name = symbol.strip()[4:]
                periods[None if re.fullmatch("0x[0-9a-f]+|0+", name) else name] += int(period)
        return {event: periods for event, periods in events.items() if periods}

    def pprof(self, *arguments):
        """Google's pprof, which comes with Go too."""
        if not shutil.which("pprof") and not shutil.which("go"):
            self.skipTest("neither pprof nor go is installed")
        command = ["pprof"] if shutil.which("pprof") else ["go", "tool", "pprof"]
        done = self.call(*command, "-symbolize=none", *arguments)
        self.assertEqual(done.err, "")
        return done.out

    def pprof_periods(self, path, event):
        out = self.pprof("-top", "-noinlines", "-nodefraction=0", "-unit=ns",
                         f"-sample_index={event}", path)
        rows = re.findall(r"^ *(\d+)(?:ns)? +\S+% +\S+% +\S+ +\S+%  (.*)$", out, re.M)
        return sum((Counter({name: int(flat)}) for flat, name in rows), Counter())
