# SPDX-License-Identifier: GPL-2.0-only
"""Reads the Firefox Profiler's processed format, and writes recordings to export to it."""
import gzip
import json
from collections import Counter
from itertools import accumulate
from types import SimpleNamespace

from lib import perfdata
from lib.injecting import CODE, PID, at
from lib.perfdata import Event, Recording
from lib.views import ViewCase

MS = 10**6
SWITCH, SWITCH_OUT, CONTEXT_SWITCH_BIT = 14, 1 << 13, 26
NAMES = ["JS:~main /srv/app.js:1:1", "JS:^work /srv/app.js:10:14", "JS:*work /srv/app.js:10:14",
         "Builtin:Add"]
MAIN, SLOW, FAST, STUB = (CODE + 0x100 * number + 8 for number in range(len(NAMES)))


def rows(table):
    """Each column must have as many cells as the table says."""
    columns = {name: cells for name, cells in table.items() if isinstance(cells, list)}
    assert {len(cells) for cells in columns.values()} == {table["length"]}, list(columns)
    return [SimpleNamespace(**dict(zip(columns, row))) for row in zip(*columns.values())]


class Profile:
    """All references are followed. A stack is a tuple of frames, the outermost first."""

    def __init__(self, data):
        whole = json.loads(gzip.decompress(data))
        shared, self.meta = whole["shared"], whole["meta"]
        self.paths = [library["path"] for library in whole["libs"]]
        self.strings, self.stacks = shared["stringArray"], []
        functions, sources, resources, symbols, frames = (rows(shared[name]) for name in (
            "funcTable", "sources", "resourceTable", "nativeSymbols", "frameTable"))
        for function in functions:
            function.name = self.strings[function.name]
            function.file = None if function.source is None else self.strings[
                sources[function.source].filename]
            function.library = None if function.resource < 0 else whole["libs"][
                resources[function.resource].lib]["name"]
        for frame in frames:
            frame.func = functions[frame.func]
            frame.category = self.meta["categories"][frame.category]["name"]
            frame.host = None if frame.nativeSymbol is None else self.strings[
                symbols[frame.nativeSymbol].name]
        for stack in rows(shared["stackTable"]):
            callers = self.stacks[-stack.prefixOffset] if stack.prefixOffset else ()
            self.stacks.append((*callers, frames[stack.frame]))
        self.threads = {thread["tid"]: self.read_thread(thread) for thread in whole["threads"]}

    def read_thread(self, thread):
        thread = SimpleNamespace(**thread, weight_type=thread["samples"]["weightType"])
        thread.samples, thread.markers = rows(thread.samples), rows(thread.markers)
        for sample, time in zip(thread.samples, accumulate(s.timeDeltas for s in thread.samples)):
            sample.time, sample.stack = round(time, 3), self.stacks[sample.stack]
            sample.weight = getattr(sample, "weight", 1)
        for marker in thread.markers:
            marker.name = self.strings[marker.name]
            marker.stack = self.stacks[marker.data["cause"]["stack"]]
        return thread

    def weights(self):
        sums = Counter()
        for thread in self.threads.values():
            for sample in thread.samples:
                sums[names(sample.stack)] += sample.weight
        return sums


def names(stack):
    return ";".join(frame.func.name for frame in stack)


class FirefoxCase(ViewCase):
    def two_threads(self, *more_events):
        """The main thread has 4 samples and then waits for 20 ms. The helper has 2 samples."""
        layout = perfdata.USUAL | perfdata.IDENTIFIER
        events = [Event(layout, [1], flag_bits=[CONTEXT_SWITCH_BIT]),
                  Event(layout, [2], config=3, name="context-switches"), *more_events]
        recording, dump = self.start(recording=Recording(events))
        dump.load(at(1), CODE, NAMES[0], lines=[(CODE, 3, "/srv/app.js")])
        dump.load(at(1), CODE + 0x100, NAMES[1], lines=[(CODE + 0x100, 11, "/srv/app.js")])
        dump.inlines(at(1), CODE + 0x200, [(0, 0), (0x80, 1)], [
            (-1, NAMES[2], "/srv/app.js", 12), (0, "JS:*add /srv/lib.js:2:5", "/srv/lib.js", 4)])
        dump.load(at(1), CODE + 0x200, NAMES[2])
        dump.load(at(1), CODE + 0x300, NAMES[3])
        dump.write(self.dir)
        recording.fork(at(2), PID, PID, PID + 1)
        recording.comm(at(3), PID, "helper", PID + 1, exec=False)
        # Samples of different CPUs are not in the order of their times.
        for time, tid, ip, callers in (
                (12, PID, FAST, [MAIN]), (10, PID, SLOW, [MAIN]), (11.5, PID, STUB, [SLOW, MAIN]),
                (13, PID, FAST + 0x80, [MAIN]), (11, PID + 1, MAIN, []), (40, PID + 1, MAIN, [])):
            recording.sample(at(time), PID, ip, callers, tid=tid, period=MS)
        recording.sample(at(14), PID, SLOW, [MAIN], event=1, period=1)
        recording.side_band(SWITCH, b"", at(14) + 1, PID, misc=SWITCH_OUT)
        recording.side_band(SWITCH, b"", at(34) + 1, PID)
        recording.write(self.dir / "perf.data")
        return recording

    def export(self, *options):
        self.lite("export", "-o", "a.json.gz", *options)
        return Profile((self.dir / "a.json.gz").read_bytes())
