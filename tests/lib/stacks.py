# SPDX-License-Identifier: GPL-2.0-only
"""Recordings that are written from lists of stacks, for the tests of --lang, --focus and diff."""
import json

from lib.harness import Case
from lib.injecting import CODE, MARKER, PID, at
from lib.jitdump import Dump
from lib.perfdata import KERNEL, Recording

LIBRARY = 0x7d00_0000_0000
IN_KERNEL = 0xffff_ffff_8100_0000
UNNAMED_JIT = CODE + 0xf_0000
MILLISECOND = 10**6


class Native(str):
    """The name of a function in a library. Any other name is that of JIT code."""


class StackCase(Case):
    def library(self, folder, names):
        """Returns the path of a library with a function of 256 bytes for each name."""
        text = ".text\n" + "".join(
            f'.type "{name}",@function\n"{name}":\n.skip 256\n.size "{name}",256\n'
            for name in names)
        (folder / "vm.s").write_text(text)
        self.call(self.need("gcc"), "-shared", "-nostdlib", "-Wl,--section-start=.text=0x1000",
                  "-o", folder / "libvm.so", folder / "vm.s")
        return folder / "libvm.so"

    def write(self, stacks, name="perf.data", comm="vm", pid=PID, threads=None, **options):
        """stacks holds (frames, samples) or (frames, samples, tid), with the outermost frame first.

        A frame may also be an address. Samples are a millisecond apart, and weigh as much."""
        folder = self.dir / f"{name}.files"
        folder.mkdir(exist_ok=True)
        recording, dump = Recording(**options), Dump(pid)
        names = list(dict.fromkeys(frame for stack in stacks for frame in stack[0]))
        natives = [frame for frame in names if isinstance(frame, Native)]
        jitted = [frame for frame in names if type(frame) is str]
        addresses = {frame: frame for frame in names}
        recording.comm(at(0), pid, comm)
        for tid, thread in (threads or {}).items():
            recording.fork(at(0) + 1, pid, pid, tid)
            recording.comm(at(0) + 2, pid, thread, tid, exec=False)
        if jitted:
            recording.mmap(at(0) + 3, pid, MARKER, 4096, folder / f"jit-{pid}.dump")
            recording.mmap(at(0) + 4, pid, CODE, 1 << 20)
        if natives:
            recording.mmap(at(0) + 5, pid, LIBRARY, 1 << 20, self.library(folder, natives))
        for number, frame in enumerate(natives):
            addresses[frame] = LIBRARY + 0x1000 + 0x100 * number + 8
        for number, frame in enumerate(jitted):
            addresses[frame] = CODE + 0x100 * number + 8
            dump.load(at(1), CODE + 0x100 * number, frame)
        time = 2
        for frames, samples, *tid in stacks:
            for _ in range(samples):
                self.add_sample(recording, at(time), pid, list(map(addresses.get, frames)), tid)
                time += 1
        dump.write(folder)
        recording.write(self.dir / name)

    def add_sample(self, recording, time, pid, frames, tid):
        ip, *callers = frames[::-1]
        options = {"tid": tid[0] if tid else pid, "period": MILLISECOND}
        if ip == IN_KERNEL:
            user = [2**64 - 512, *callers] if callers else []
            options.update(misc=KERNEL, chain=[2**64 - 128, ip, *user])
        recording.sample(time, pid, ip, callers, **options)

    def folded(self, *options):
        """Each stack's samples, without its root."""
        lines = self.lite("export", "--value", "count", *options).out.splitlines()
        return {line.split(";", 1)[1].rsplit(" ", 1)[0]: int(line.rsplit(" ", 1)[1])
                for line in lines}

    def json(self, *arguments, **options):
        return json.loads(self.lite(*arguments, "--json", **options).out)

    def own_samples(self, *options, key="function"):
        rows = self.json("report", "--no-children", *options)["events"][0]["rows"]
        return {row[key]: row["self"]["samples"] for row in rows}
