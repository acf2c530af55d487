# SPDX-License-Identifier: GPL-2.0-only
"""Call chains from stack dumps: real programs and runtimes, beside perf."""
import re
import struct

from lib import perfdata
from lib.harness import CACHE, TOP, Case

WORKLOADS = TOP / "tests/workloads"
SCRIPT = ["script", "--no-inline", "--no-demangle", "--ns", "-F", "time,ip,sym"]


def stacks(text):
    """The names in each sample's chain, by its time."""
    return {block.split()[0]: re.findall(r"^\s+[0-9a-f]+ (.*)", block, re.M)
            for block in text.split("\n\n") if block.strip()}


def complete(chains):
    # A main() that ends in a tail call is not on the stack; its caller is.
    return {time for time, names in chains.items()
            if any(name == "main" or name.startswith("__libc_start_") for name in names)}


class Unwind(Case):
    def compare(self, data, theirs):
        """Wherever perf's chain gets to main, ours does."""
        ours = stacks(self.lite(*SCRIPT, "-i", data).out)
        theirs = stacks(self.perf(self.perf_6_12(), *SCRIPT, "-i", theirs).out)
        self.assertGreater(len(complete(theirs)), len(theirs) / 2)
        self.assertEqual(complete(theirs) - complete(ours), set())
        return ours, theirs

    def native(self, *flags):
        self.need_recording()
        self.call(self.need("g++"), "-O2", "-g", "-fomit-frame-pointer", *flags,
                  WORKLOADS / "native.cpp", "-o", "native")
        self.call("perf", "record", "-q", "-o", "perf.data", "-N", "-F", "999",
                  "--call-graph", "dwarf", "./native")
        ours = stacks(self.lite(*SCRIPT).out)
        self.assertGreater(len(complete(ours)), 0.9 * len(ours))
        handled = [time for time, names in ours.items() if "_ZN4work7handlerEi" in names]
        self.assertTrue(handled)
        for time in handled:
            self.assertRegex(" ".join(ours[time]), "handler.*raise.*descend.* main ")

    def test_native_code_as_in_perf(self):
        self.native()
        ours, theirs = self.compare("perf.data", "perf.data")
        for time in complete(theirs):
            self.assertEqual(len(ours[time]), len(theirs[time]), (ours[time], theirs[time]))

    def test_debug_frame(self):
        self.native("-fno-asynchronous-unwind-tables", "-fno-exceptions")
        self.assertIn(".debug_frame", self.call("readelf", "-S", "native").out)

    def test_a_signal_on_an_alternate_stack_above_the_threads_own(self):
        self.need_recording()
        self.call(self.need("gcc"), "-O1", "-pthread", WORKLOADS / "alternate-stack.c", "-o", "app")
        self.call("perf", "record", "-q", "-o", "perf.data", "-N", "-F", "999",
                  "--call-graph", "dwarf", "./app")
        handled = [names for names in stacks(self.lite(*SCRIPT).out).values()
                   if names[:1] == ["handler"]]
        self.assertEqual({names[-1] for names in handled}, {"interrupted"})

    def runtime(self, case, marker):
        data = self.record(case, "-k", "mono", "-F", "199", "--call-graph", "dwarf,16384")
        injected = data.with_name("injected.data")
        self.perf(self.perf_6_12(), "inject", "-j", "-i", data, "-o", injected)
        self.compare(injected, injected)
        ours, _ = self.compare(data, injected)
        self.assertGreater(sum(marker in " ".join(ours[time]) for time in complete(ours)),
                           len(ours) / 2)
        self.assertEqual(*(self.lite(*SCRIPT, "-i", data, env={"PERF_LITE_THREADS": threads}).out
                           for threads in "14"))

    def test_cpython(self):
        self.runtime("python", "py::")

    def test_node(self):
        self.runtime("node", "/w.js:")

    def test_arm64_with_signed_return_addresses(self):
        qemu = self.need(CACHE / "qemu/bin/qemu-execve-aarch64")
        clang = [self.need("clang"), "--target=aarch64-linux-gnu", "-O1", "-nostdlib", "-static",
                 "-mbranch-protection=pac-ret+b-key", WORKLOADS / "snapshot.c"]
        self.call(*clang, "-DMIDDLE", "-fno-asynchronous-unwind-tables", "-fno-unwind-tables",
                  "-fno-omit-frame-pointer", "-c", "-o", "middle.o")
        self.call(*clang, "-fasynchronous-unwind-tables", "middle.o", "-o", "guest",
                  f"--ld-path={self.need('ld.lld')}")
        snapshot = self.call(qemu, "-cpu", "max", "./guest").stdout
        registers, stack = struct.unpack_from("<33Q", snapshot), snapshot[33 * 8:]
        offset, address = (int(word, 16) for word in re.search(
            r"LOAD +(\w+) (\w+) .* R E", self.call("readelf", "-lW", "guest").out).groups())
        self.assertTrue(any(word >> 48 and 0 <= word % 2**48 - address < 0x1000
                            for word in struct.unpack("<64Q", stack)), "nothing is signed")

        event = perfdata.Event(perfdata.USUAL | perfdata.REGS_USER | perfdata.STACK_USER,
                               regs_user=2**33 - 1, stack_user=len(stack))
        recording = perfdata.Recording([event], arch="aarch64")
        recording.mmap(1, 1, address, 0x1000, self.dir / "guest", offset)
        recording.sample(2, 1, registers[32], chain=[], regs=registers, stack=stack)
        recording.write(self.dir / "perf.data")
        self.assertEqual(list(stacks(self.lite(*SCRIPT).out).values()),
                         [["leaf", "bottom", "middle", "top", "_start"]])

    def test_arm64_leaf_gets_its_caller_from_the_link_register(self):
        self.call(self.need("clang"), "--target=aarch64-linux-gnu", "-O1", "-nostdlib", "-shared",
                  "-fasynchronous-unwind-tables", f"--ld-path={self.need('ld.lld')}", "-o", "lib",
                  "-Wl,-z,separate-code", "-xc", "-", input=b"""
            int leaf(void) { return 1; }
            int inner(int (*call)(void)) { return call() + call() + 1; }
            int outer(int (*call)(void)) { return call() + call() + 2; }""")
        at = {name: int(address, 16) for address, name in
              re.findall(r"(\w+) T (\w+)", self.call("nm", "lib").out)}
        recording = perfdata.Recording([perfdata.Event(perfdata.USUAL | perfdata.REGS_USER,
                                                       regs_user=1 << 30)], arch="aarch64")
        recording.mmap(1, 1, 0, 1 << 20, self.dir / "lib")
        recording.sample(2, 1, at["leaf"], [at["outer"] + 24], regs=[at["inner"] + 24])
        # This one has saved the register, whose value is then stale.
        recording.sample(3, 1, at["inner"] + 24, [at["outer"] + 24], regs=[at["leaf"] + 4])
        recording.write(self.dir / "perf.data")
        self.assertEqual(list(stacks(self.lite(*SCRIPT).out).values()),
                         [["leaf", "inner", "outer"], ["inner", "outer"]])
