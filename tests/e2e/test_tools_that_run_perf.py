# SPDX-License-Identifier: GPL-2.0-only
"""BOLT and llvm-profgen, with perf-lite as the perf on their PATH, beside the same with stock perf.

Their recordings are generated over a real program, since few machines can record branches."""
import platform
import re
import shlex
import shutil
from pathlib import Path

from lib import perfdata as pd
from lib import spe
from lib.harness import UNDER_TEST, Case

PID, ANY_BRANCH, PREDICTED, ROUNDS = 3_900_001, 8, 2, 50
PROGRAM = """
int factor = 3;
__attribute__((noinline)) int leaf(int x) { return x * factor; }
int main(int argc, char **argv) { return leaf(argc) + 1; }
"""


class ToolCase(Case):
    def setUp(self):
        super().setUp()
        if platform.machine() != "x86_64":
            self.skipTest("the test knows the calls of x86-64 only")
        self.call(self.need("gcc"), "-O1", "-g", "-no-pie", "-Wl,--emit-relocs", "-o", "app", "-xc",
                  "-", input=PROGRAM.encode())
        listing = self.call(self.need("objdump"), "-d", "app").out
        self.site, self.leaf, self.back = (int(word, 16) for word in re.search(
            r"(\w+):.*call +(\w+) <leaf>\n *(\w+):", listing).groups())
        self.ret = int(re.search(r"(?s)<leaf>:.*?(\w+):[^\n]*\tret", listing)[1], 16)
        self.factor = int(re.search(r"(\w+) <factor>", listing)[1], 16)
        (self.dir / "bin").mkdir()
        (self.dir / "bin/perf").write_text(
            f'#!/bin/sh\nexec {shlex.join(map(str, UNDER_TEST))} "$@"\n')
        (self.dir / "bin/perf").chmod(0o755)

    def run_program(self, recording):
        code = re.search(r"LOAD +(\w+) (\w+) \w+ (\w+) \w+ R E",
                         self.call("readelf", "-lW", "app").out)
        offset, start, size = (int(word, 16) for word in code.groups())
        recording.comm(1, PID, "app")
        recording.mmap(2, PID, start, size + -size % 4096, self.dir / "app", offset)
        return recording

    def record_calls(self, fields=0):
        """main calls leaf again and again. The latest branch comes first."""
        recording = self.run_program(pd.Recording([pd.Event(
            pd.IP | pd.TID | pd.TIME | pd.PERIOD | fields, type=0,
            name="mem-loads:u" if fields & pd.ADDR else "cycles:u",  # BOLT goes by the name.
            branch_type=ANY_BRANCH * bool(fields & pd.BRANCH_STACK))]))
        for time in range(10, 10 + ROUNDS):
            recording.sample(time, PID, self.leaf, addr=self.factor, branches=[
                (self.ret, self.back, PREDICTED), (self.site, self.leaf, PREDICTED)])
        recording.write(self.dir / "perf.data")

    def profile(self, *command, beside_perf=True):
        """The lines that the tool writes to "profile", which must be the same with stock perf."""
        def run(path):
            self.call(*command, env={"PATH": path, "TMPDIR": str(self.dir)})
            lines = sorted((self.dir / "profile").read_text().splitlines())
            (self.dir / "profile").unlink()
            return lines

        ours = run(f"{self.dir}/bin:{self.env['PATH']}")
        if beside_perf and shutil.which("perf"):
            self.assertEqual(ours, run(self.env["PATH"]))
        return ours


class Bolt(ToolCase):
    def convert(self, *options, **settings):
        # BOLT acts as perf2bolt only under exactly that name.
        program = Path(self.need("perf2bolt-19")).resolve().with_name("perf2bolt")
        return self.profile(program, *options, "-p", "perf.data", "-o", "profile", "app",
                            **settings)

    def test_samples_without_data_addresses(self):
        self.record_calls()
        self.assertIn(f"1 leaf 0 {ROUNDS}", self.convert("-nl"))

    def test_samples_with_data_addresses(self):
        self.record_calls(pd.ADDR | pd.BRANCH_STACK)
        self.assertIn(f"4 leaf 0 4 factor 0 {ROUNDS}", self.convert())

    def test_branch_stacks(self):
        self.record_calls(pd.BRANCH_STACK)
        self.assertRegex("\n".join(self.convert()), rf"(?m)^1 main \w+ 1 leaf 0 0 {ROUNDS}$")

    def test_branch_stacks_made_from_spe(self):
        recording = self.run_program(spe.Recording())
        recording.trace(spe.encode(spe.Op(self.site, spe.BRANCH, 0x08, target=self.leaf, tid=PID,
                                          ticks=1000 + i) for i in range(ROUNDS)))
        recording.write(self.dir / "perf.data")
        # perf 6.12 cannot make these.
        self.assertRegex("\n".join(self.convert("--itrace=bl", beside_perf=False)),
                         rf"(?m)^1 main \w+ 1 leaf 0 0 {ROUNDS}$")


class Profgen(ToolCase):
    def test_branch_stacks(self):
        self.record_calls(pd.BRANCH_STACK)
        lines = self.profile(self.need("llvm-profgen-19"), "--binary=app", "--perfdata=perf.data",
                             "--format=text", "--output=profile")
        self.assertRegex("\n".join(lines), rf"(?m)^leaf:\d+:{ROUNDS}$")


class Referrals(Case):
    def test_what_only_perf_has_is_referred_to_it(self):
        for command in "sched", "top", "stat":
            self.assertIn(f"run 'perf {command}'", self.lite(command, "-h", status=1).err)
        self.assertIn("perf's option '--debug'", self.lite("--debug", "report", status=129).err)
        self.assertIn("unknown command 'statistics'", self.lite("statistics", status=1).err)

    def test_every_command_of_perf_is_ours_or_referred_to_it(self):
        for perf in self.perfs():
            for command in self.call(perf, "--list-cmds").out.split():
                done = self.lite(command, "-h", status=None)
                self.assertTrue(done.out or f"run 'perf {command}'" in done.err, command)
