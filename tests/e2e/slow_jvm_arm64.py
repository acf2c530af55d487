# SPDX-License-Identifier: GPL-2.0-only
"""The agent in a real arm64 JVM without frame pointers, under qemu-user.

$PERF_LITE_ARM64_ROOT names a folder into which "dpkg-deb -x" has unpacked Debian's arm64 packages
openjdk-17-jre-headless, libc6, libstdc++6, libgcc-s1 and zlib1g.
"""
import os
import re
import struct
from pathlib import Path

from lib import perfdata
from lib.harness import TOP
from lib.java import WORKLOADS, JavaCase, classes, share

STACK_SIZE = 16384
SAMPLE = struct.Struct(f"<34Q{STACK_SIZE}s")


class Emulated(JavaCase):
    def write_recording(self):
        """Makes a perf.data of the samples that were taken once the program's class was loaded."""
        dump = next(self.dir.glob("jit-*.dump"))
        pid = int(dump.stem.removeprefix("jit-"))
        start = float(re.search(r"(\S+) load .* Mixed\.main", self.lite("jitdump", dump).out)[1])
        event = perfdata.Event(perfdata.USUAL | perfdata.REGS_USER | perfdata.STACK_USER,
                               regs_user=2**33 - 1, stack_user=STACK_SIZE)
        recording = perfdata.Recording([event], arch="aarch64")
        recording.comm(1, pid, "java")
        recording.mmap(2, pid, 0x1000, 0x1000, dump)
        recording.mmap(2, pid, 0x2000, 0x1000, "/nowhere/libjvm.so")
        recording.mmap(2, pid, 1 << 32, 1 << 46)
        for time, *registers, stack in SAMPLE.iter_unpack((self.dir / "samples").read_bytes()):
            if time > start * 1e9:
                recording.sample(time, pid, registers[32], chain=[], regs=registers, stack=stack)
        recording.write(self.dir / "perf.data")

    def test_stacks_are_whole_and_named(self):
        root = Path(os.environ.get("PERF_LITE_ARM64_ROOT") or
                    self.skipTest("$PERF_LITE_ARM64_ROOT names no folder with an arm64 JVM"))
        compiler = self.need("aarch64-linux-gnu-gcc")
        self.call("make", "-s", "-C", TOP, f"O={self.dir}", f"CC={compiler}", "jvmti")
        self.call(compiler, "-D_GNU_SOURCE", "-shared", "-fPIC", WORKLOADS / "self-sampler.c",
                  "-o", "sampler.so")
        self.call(self.need("qemu-aarch64"), "-L", root, next(root.glob("usr/lib/jvm/*/bin/java")),
                  "-XX:+UseSerialGC", "-agentpath:./libperf-lite-jvmti.so",
                  "-agentpath:./sampler.so", "-cp", classes(), "Mixed", "20000", timeout=600)
        self.write_recording()

        # The JVM's own library is not in the recording, so samples in it cannot be unwound.
        stacks = {stack: count for stack, count in self.stacks().items()
                  if not stack[-1].startswith("[JIT]")}
        self.assertGreater(share(stacks, lambda stack: any(
            name.startswith("Mixed.main(java.lang.String[]) [") for name in stack)), 0.95)
        self.assertLess(share(stacks, lambda stack: "Interpreter" in stack[:-1]), 0.02)
        for tier in ("[interpreted]", "[C1]", "[C2]"):
            self.assertGreater(share(stacks, lambda stack: tier in "".join(stack)), 0, tier)
