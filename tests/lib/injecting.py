# SPDX-License-Identifier: GPL-2.0-only
"""For tests of inject -j: a small generated process, and what stock perf makes of the output."""
import re

from lib.harness import Case
from lib.jitdump import Dump
from lib.perfdata import Parsed, Recording

PID = 3_900_001     # unlikely to have a live process, or a map in /tmp
CODE = 0x7f00_0000_0000
MARKER = 0x7e00_0000_0000
SECOND = 10**9
START = 100 * SECOND
UNKNOWN = "[unknown]"


def at(milliseconds):
    return START + int(milliseconds * 10**6)


class InjectCase(Case):
    def start(self, pid=PID, code=CODE, recording=None, marker=None, time=START, order="<",
              ino=0, **dump_options):
        """A process that has announced its dump and mapped 1 MiB for code."""
        recording = recording or Recording(order=order)
        recording.comm(time, pid, "vm")
        if marker is not False:
            recording.mmap(time + 1, pid, MARKER, 4096, marker or self.dir / f"jit-{pid}.dump",
                           ino=ino)
        recording.mmap(time + 2, pid, code, 1 << 20)
        return recording, Dump(pid, order=recording.order, **dump_options)

    def inject(self, *options, source="perf.data", target="out.data", **call_options):
        return self.lite("inject", "-j", "-i", source, "-o", target, *options, **call_options)

    def run_case(self, recording, dump, *options, **call_options):
        recording.write(self.dir / "perf.data")
        dump.write(self.dir)
        return self.inject(*options, **call_options)

    def stacks(self, perf, path="out.data", *options, **call_options):
        """Each sample's frames as "name+0xoffset"."""
        done = self.perf(perf, "script", "-i", path, "-F", "tid,ip,sym,symoff", "--no-inline",
                         "--no-demangle", *options, **call_options)
        self.assertNotIn("out of order", done.err)
        stacks = []
        for line in done.out.splitlines():
            if line and not line.startswith("\t"):
                stacks.append(line.split(None, 2)[2:])
            elif line:
                stacks[-1].append(line.split(None, 1)[1])
        return stacks

    def assert_names(self, expected, path="out.data"):
        """Every stock perf gives the samples' own addresses these names, in time order."""
        for perf in self.perfs():
            names = [re.sub(r"\+0x[0-9a-f]+$", "", stack[0]) for stack in self.stacks(perf, path)]
            self.assertEqual(names, expected, perf)

    def warnings(self, done):
        return [line for line in done.err.splitlines() if "warning:" in line]

    def packs(self, folder="."):
        return sorted((self.dir / folder).glob("jitted-*/*.so"))

    def symbols(self, pack):
        table = self.call(self.need("eu-readelf"), "-s", pack).out
        return sorted(line.split(None, 7)[7] for line in table.splitlines() if " FUNC " in line)

    def pack_mappings(self, path="out.data"):
        """Those of functions. The anchors, which map the first bytes of a pack, are left out."""
        return [mapping for mapping in Parsed(self.dir / path).mappings()
                if "/jitted-" in mapping[4] and mapping[3] > 2]

    def assert_valid_packs(self, packs):
        self.assertTrue(packs)
        for pack in packs:
            self.call(self.need("eu-elflint"), "--gnu", pack)
