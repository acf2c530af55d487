# SPDX-License-Identifier: GPL-2.0-only
"""For tests of script and report: a generated recording that perf can name too, and a terminal."""
import os
import pty
import random
import re
from collections import Counter

from lib import perfdata
from lib.harness import FIXED_LAYOUT
from lib.injecting import UNKNOWN, InjectCase, at

FIELDS = (perfdata.USUAL | perfdata.ID | perfdata.CPU | perfdata.ADDR | perfdata.WEIGHT |
          perfdata.DATA_SRC)
KERNEL_BASE = 0xffffffff81000000
# Loads that hit L1, L3 and memory; a store; and none.
DATA_SOURCES = [0x10268100142, 0x668200842, 0x1a44201042, 0x5080144, 0x1e05080021]
SWITCH, SWITCH_OUT = 14, 1 << 13
SCRIPT = ["script", "-F", "time,ip,sym,dso", "--ns", "--no-inline", "--no-demangle"]
# By sym alone, perf orders unnamed rows inconsistently, and may then split a function's row in two.
REPORT = ["report", "--stdio", "-q", "-n", "-g", "none", "-s", "dso,sym", "-t", "\t", "--no-inline",
          "--no-demangle"]
FRAME = re.compile(r"^\t *\w+ (.*) \((.*)\)$", re.M)


def jit_frames(text):
    """For each sample, by time: its named JIT frames by their depth."""
    return {sample.split()[0]: {
        (depth, name) for depth, (name, path) in enumerate(FRAME.findall(sample))
        if name != UNKNOWN and re.search(r"/jitted-|\.map$", path)}
        for sample in text.split("\n\n") if sample.strip()}


def rows(text):
    """Children, Self, Samples and name. Not the mark: perf takes that from the sample."""
    cells = ([cell.strip() for cell in line.split("\t")] for line in text.splitlines() if line)
    return [(*numbers, name[4:]) for *numbers, _, name in cells]


class ProfileCase(InjectCase):
    def library(self, name, base):
        """Returns an address in each of its four functions."""
        (self.dir / f"{name}.c").write_text("".join(
            f"int {name}_{i}(void) {{ return {i}; }}\n" for i in range(4)))
        self.call(self.need("gcc"), "-g", "-shared", *FIXED_LAYOUT, f"{name}.c", "-o",
                  f"lib{name}.so")
        return [base + int(address, 16) + 1 for address in
                re.findall(rf"(\w+) T {name}_", self.call("nm", f"lib{name}.so").out)]

    def story(self, samples=600, more_fields=0, order="<"):
        """Writes perf.data: two events, two processes and a thread, in two libraries and the
        kernel, on two CPUs whose records are out of order. Random periods keep out ties."""
        dice = random.Random(5)
        recording = perfdata.Recording([
            perfdata.Event(FIELDS | more_fields, ids=[1]),
            perfdata.Event(FIELDS | more_fields, ids=[2], config=1, name="task-clock")], order)
        kernel = [KERNEL_BASE + 0x100 * i + 8 for i in range(1, 4)]
        (self.dir / "kallsyms").write_text(f"{KERNEL_BASE:x} T _text\n" + "".join(
            f"{KERNEL_BASE + 0x100 * i:x} T kernel_{i}\n" for i in range(1, 5)))
        recording.side_band(perfdata.MMAP, recording.pack(
            "iiQQQ", -1, 0, KERNEL_BASE, 0x1000, KERNEL_BASE) +
            perfdata.padded("[kernel.kallsyms]_text"), 0, 0, misc=perfdata.KERNEL)
        recording.comm(at(0), 10, "server")
        user = []
        for name, base in ("one", 0x7f00_0000_0000), ("two", 0x7f10_0000_0000):
            user += self.library(name, base)
            recording.mmap(at(0) + 1, 10, base, 1 << 20, f"/.{self.dir}/lib{name}.so")
        recording.fork(at(0.1), 10, 10, tid=11)
        recording.comm(at(0.2), 10, "worker", tid=11, exec=False)
        recording.fork(at(0.3), 20, 10)
        recording.comm(at(0.4), 20, "child", exec=False)
        recording.side_band(SWITCH, b"", at(0.5), 10, misc=SWITCH_OUT)
        recording.side_band(perfdata.LOST, recording.words([1, 7]), at(0.6), 10)
        for first in range(0, samples, 50):
            for i in sorted(range(first, first + 50), key=lambda i: i % 2):
                pid, tid = dice.choice([(10, 10), (10, 11), (20, 20)])
                inner = dice.sample(kernel, dice.choice([0, 0, 1, 2]))
                outer = dice.choices(user, range(1, 9), k=dice.randint(1, 3)) + [user[0]]
                chain = [perfdata.CONTEXT_KERNEL, *inner] * bool(inner)
                recording.sample(
                    at(1 + i) + 123, pid, (inner + outer)[0], tid=tid, cpu=i % 2,
                    chain=[*chain, perfdata.CONTEXT_USER, *outer], event=dice.random() < 0.3,
                    misc=perfdata.KERNEL if inner else perfdata.USER,
                    period=dice.randrange(1, 10**8), addr=dice.getrandbits(40),
                    weight=dice.randrange(500), data_src=dice.choice(DATA_SOURCES),
                    branches=[(*dice.sample(user, 2), dice.getrandbits(20))] * (i % 3))
            recording.round()
        recording.exit(at(samples + 2), 20, 10)
        recording.features[21] = recording.words([at(1) + 123, at(samples) + 123])
        recording.write(self.dir / "perf.data")

    def assert_like_perf(self, command, *option_lists):
        """A report's closing tip may differ, and the features that this perf was built to know."""
        def comparable(done):
            return re.sub(r"(?m)^# (\(|missing features).*\n", "", done.out)

        for options in option_lists:
            with self.subTest(options=options):
                words = [*command.split(), "--kallsyms", "kallsyms", *options.split()]
                ours = comparable(self.lite(*words))
                self.assertGreater(ours.count("\n"), 1)
                self.assert_as_perf_6_12(words, ours,
                                         lambda perf: comparable(self.perf(perf, *words)))

    def assert_jit_profile_like_perf(self, raw, injected, hot):
        """script and report of a real runtime, beside the installed perf's after its inject."""
        theirs = jit_frames(self.perf("perf", *SCRIPT, "-i", injected).out)
        for path in injected, raw:
            ours = jit_frames(self.lite(*SCRIPT, "-i", path).out)
            self.assertEqual(list(ours), list(theirs))
            self.assertEqual([time for time in theirs if theirs[time] - ours[time]], [])
        # perf drops a chain that has a wild address, and so counts less for its functions.
        disputed = [ours[time] - theirs[time] for time in theirs if ours[time] != theirs[time]]
        self.assertLess(len(disputed), 3 + len(theirs) / 10)
        names = ({name for frames in theirs.values() for _, name in frames} -
                 {name for frames in disputed for _, name in frames})
        our_rows = rows(self.lite(*REPORT, "-i", raw).out)
        their_rows = rows(self.perf("perf", *REPORT, "-i", injected).out)
        self.assertEqual(*(Counter(row for row in found if row[3] in names)
                           for found in (our_rows, their_rows)))
        self.assertTrue(any(re.search(hot, row[3]) for row in our_rows))

    def assert_same_on_any_threads(self, *arguments):
        first, *others = (self.lite(*arguments, env={"PERF_LITE_THREADS": threads})
                          for threads in ("1", "2", "7"))
        self.assertTrue(first.out)
        for other in others:
            self.assertTrue((other.out, other.err) == (first.out, first.err), arguments)

    def on_terminal(self, *arguments, **env):
        """What a terminal gets. It must fit the terminal's buffer."""
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        with os.fdopen(theirs, "wb") as terminal:
            self.lite(*arguments, stdout=terminal,
                      env={"TERM": "xterm", "NO_COLOR": "", "PERF_PAGER": "", **env})
            terminal.write(b"\0")
            terminal.flush()
            text = b""
            while not text.endswith(b"\0"):
                text += os.read(ours, 4096)
        return text[:-1].decode().replace("\r\n", "\n")
