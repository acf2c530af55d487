# SPDX-License-Identifier: GPL-2.0-only
"""Small native files, and made-up recordings with samples at chosen places in them."""
import re

from lib import perfdata
from lib.harness import TOP, Case

BASE = 0x7f0000000000
KERNEL_BASE = 0xffffffff81000000
MODULE_BASE = 0xffffffffc0000000
SOURCE = TOP / "tests/workloads/native.cpp"
FLAT = perfdata.IP | perfdata.TID | perfdata.TIME
# As in perf, only unwound chains show inlined frames. This one has just the ip to go by.
UNWOUND = perfdata.Event(perfdata.USUAL | perfdata.REGS_USER | perfdata.STACK_USER,
                         regs_user=1 << 8)


class Symbols(Case):
    def build(self, name="program", *flags, code="int first(void) { return 1; }"):
        """A small library. Returns its path."""
        path = self.dir / name
        path.parent.mkdir(parents=True, exist_ok=True)
        self.call(self.need("gcc"), "-g", "-shared", "-Wl,--build-id", "-o", path, *flags, "-xc",
                  "-", input=code.encode())
        return path

    def build_id(self, path):
        return re.search(r"Build ID: (\w+)", self.call("readelf", "-n", path).out)[1]

    def address(self, path, name):
        return int(re.search(rf"(\w+) . {name}\n", self.call("nm", path).out)[1], 16)

    def code_offsets(self, path):
        return [offset for start, size in re.findall(
            r"PROGBITS +\w+ (\w+) (\w+) \w+ +AX", self.call("readelf", "-SW", path).out)
            for offset in range(int(start, 16), int(start, 16) + int(size, 16))]

    def section(self, path, name):
        """Its address, its offset in the file and its size."""
        found = re.search(rf" {re.escape(name)} +\w+ +(\w+) (\w+) (\w+)",
                          self.call("readelf", "-SW", path).out)
        return [int(word, 16) for word in found.groups()]

    def offset_of(self, path, address):
        """Where the file has the code at this address."""
        text, offset, _ = self.section(path, ".text")
        return address - text + offset

    def add_build_id(self, recording, name, build_id, misc):
        body = recording.pack("i", -1) + bytes.fromhex(build_id).ljust(24, b"\0")
        recording.features[2] = recording.features.get(2, b"") + recording.encode(
            0, body + perfdata.padded(str(name)), misc)

    def recording(self, path, offsets, build_id=None, event=None, name="perf.data"):
        recording = perfdata.Recording([event or perfdata.Event(FLAT)])
        recording.mmap(1, 1, BASE, 1 << 30, path)
        for time, offset in enumerate(offsets, 2):
            recording.sample(time, 1, BASE + offset, chain=[], regs=[BASE + offset])
        if build_id:
            self.add_build_id(recording, path, build_id, perfdata.USER)
        return recording.write(self.dir / name)

    def script(self, *options, fields="ip,sym", **more):
        done = self.lite("script", "-F", fields, *options, **more)
        done.names = re.findall(r"^\s*[0-9a-f]+ (.*?)\s*$", done.out, re.M)
        return done

    def assert_like(self, perf, *options):
        fields = "ip,sym,symoff"
        theirs = self.perf(perf, "script", "-F", fields, *options).out
        self.assertIn("+0x", theirs)
        self.assertEqual(self.script(*options, fields=fields).out.split("\n"), theirs.split("\n"))
