# SPDX-License-Identifier: GPL-2.0-only
"""export --format firefox, as a file. slow_firefox.py gives it to the profiler's own loader."""
import random
import re
from collections import Counter

from e2e.test_dump import tracing_data
from lib import perfdata
from lib.firefox import FAST, MAIN, FirefoxCase, Profile, names
from lib.injecting import CODE, PID, at
from lib.perfdata import Event, Recording
from lib.recorder import RecorderCase, recorded


class Samples(FirefoxCase):
    def test_each_thread_has_its_samples_in_time(self):
        self.two_threads()
        profile = self.export()
        self.assertEqual(profile.meta["interval"], 1)
        self.assertEqual({
            (thread.pid, thread.processName, thread.name, thread.isMainThread):
            [(sample.time, names(sample.stack)) for sample in thread.samples]
            for thread in profile.threads.values()}, {
            (str(PID), "vm", "vm", True): [(0, "main;work"), (1.5, "main;work;Builtin:Add"),
                                           (2, "main;work"), (3, "main;work;add")],
            (str(PID), "vm", "helper", False): [(1, "main"), (30, "main")]})

    def test_frames_have_their_tiers_and_lines_and_js_is_marked(self):
        self.two_threads()
        slow, stub, fast, inlined = (s.stack[-1] for s in self.export().threads[PID].samples)
        self.assertIs(slow.func, fast.func)
        self.assertEqual(
            [(frame.category, frame.func.isJS, frame.func.file, frame.func.lineNumber, frame.line,
              frame.inlineDepth, frame.host) for frame in (slow, fast, inlined, stub)],
            [("JIT, baseline", True, "/srv/app.js", 10, 11, 0, None),
             ("JIT, optimised", True, "/srv/app.js", 10, 12, 0, None),
             ("JIT, optimised", True, "/srv/lib.js", 2, 4, 1, "JS:*work /srv/app.js:10:14"),
             ("JIT", False, None, None, None, 0, None)])

    def test_native_code_has_its_inlined_functions(self):
        (self.dir / "a.c").write_text(
            "volatile int n;\nstatic inline void inner(void) {\nn = 1;\n}\n"
            "int main(void) {\ninner();\nreturn 0; }\n")
        self.call(self.need("gcc"), "-g", "-O2", "-fcf-protection=none", "-pie", "-fPIE", "a.c",
                  "-o", "a")
        main = re.search(r"(\w+) T main", self.call("nm", "a").out)[1]
        recording = Recording()
        recording.mmap(at(1), PID, CODE, 1 << 20, self.dir / "a")
        recording.sample(at(2), PID, CODE + int(main, 16))
        recording.write(self.dir / "perf.data")
        self.assertEqual([(frame.func.name, frame.func.library, frame.category, frame.line)
                          for frame in self.export().threads[PID].samples[0].stack],
                         [("main", "a", "Native", 6), ("inner", "a", "Inlined", 3)])
        self.assertEqual(self.export("--no-inline").weights(), {"main": 1})
        for options in ["--no-inline"], ["--lang"], ["--lang", "--no-inline"]:
            stack = self.export(*options).threads[PID].samples[0].stack
            self.assertEqual([(frame.func.name, frame.line) for frame in stack], [("main", 6)])

    def test_libraries_of_one_name_stay_apart(self):
        recording = Recording()
        for start, path in (CODE, "/a/libx.so"), (CODE + 4096, "/b/libx.so"):
            recording.mmap(at(1), PID, start, 4096, path)
            recording.sample(at(2), PID, start)
        recording.write(self.dir / "perf.data")
        profile = self.export()
        self.assertEqual(profile.paths, ["/a/libx.so", "/b/libx.so"])
        self.assertEqual([sample.stack[0].func.resource for sample in profile.threads[PID].samples],
                         [0, 1])

    def test_filters_and_lang_apply(self):
        self.two_threads()
        for options, expected in (
                (["--lang"], {"main;work": 3, "main;work;add": 1, "main": 2}),
                (["--focus", "add$"], {"main;work;add": 1}),
                (["--tid", PID + 1], {"main": 2}),
                (["--time", "+20ms,"], {"main": 1}),
                (["-e", "context-switches"], {"main;work": 1})):
            self.assertEqual(self.export(*options).weights(), expected, options)
        self.assertEqual([sample.stack[-1].category
                          for sample in self.export("--lang").threads[PID].samples],
                         ["JIT, baseline"] * 2 + ["JIT, optimised"] * 2)
        self.assertIn("no samples", self.lite("export", "-o", "b.json.gz", "--pid", 1,
                                              status=1).err)

    def test_unequal_periods_keep_their_proportions(self):
        recording = self.profile({("a",): 1, ("b",): 0})
        recording.sample(at(3), PID, CODE + 0x100, period=3000)
        recording.write(self.dir / "perf.data")
        self.assertEqual(self.export().weights(), {"a": .5, "b": 1.5})
        self.assertEqual(self.export("--value", "count").weights(), {"a": 1, "b": 1})

    def test_a_wait_is_a_marker_and_with_off_cpu_a_sample_too(self):
        self.two_threads()
        wait, = self.export().threads[PID].markers
        self.assertEqual((wait.name, wait.startTime, wait.endTime, names(wait.stack)),
                         ("Waiting", 4, 24, "main;work;[waiting]"))
        profile = self.export("--off-cpu")
        self.assertEqual(profile.threads[PID].weight_type, "tracing-ms")
        self.assertEqual(profile.weights(), {
            "main;work;[waiting]": 20, "main;work": 2, "main;work;Builtin:Add": 1,
            "main;work;add": 1, "main": 2})
        self.profile({("a",): 1})
        self.assertIn("does not say when its threads waited",
                      self.lite("export", "-o", "a.json.gz", "--off-cpu", status=1).err)

    def test_a_tracepoint_is_a_marker_with_its_fields_and_stack(self):
        layout = perfdata.USUAL | perfdata.IDENTIFIER | perfdata.RAW
        recording = self.two_threads(Event(layout, [3], type=2, config=1, name="demo:e1"))
        recording.features[1] = tracing_data(recording, "+")
        recording.sample(at(15), PID, FAST, [MAIN], tid=PID + 1, event=2,
                         raw=recording.pack("HHii", 1, 0, 35, 0))
        recording.write(self.dir / "perf.data")
        profile = self.export()
        marker, = profile.threads[PID + 1].markers
        self.assertEqual((marker.name, marker.startTime, profile.strings[marker.data["text"]],
                          names(marker.stack)), ("demo:e1", 5, "42", "main;work"))
        self.assertEqual(sum(profile.weights().values()), 6)
        self.assertEqual(self.export("-e", "demo:e1").weights(), {"main;work": 1})

    def test_samples_without_times_are_refused(self):
        recording = Recording([Event(perfdata.USUAL & ~perfdata.TIME)])
        recording.sample(0, PID, CODE)
        recording.write(self.dir / "perf.data")
        self.assertIn("have no times", self.lite("export", "-o", "a.json.gz", status=1).err)
        self.assertFalse((self.dir / "a.json.gz").exists())

    def test_the_same_bytes_from_any_threads_and_any_name_stays_text(self):
        draw, functions = random.Random(1), [*"abcdefg", '"],\\', "é</script>"]
        stacks = Counter(tuple(draw.choices(functions, k=draw.randrange(1, 9)))
                         for _ in range(20_000))
        self.profile(stacks)
        data, = {self.lite("export", "--format", "firefox",
                           env={"PERF_LITE_THREADS": threads}).stdout for threads in "15"}
        self.assertEqual(Profile(data).weights(),
                         {";".join(stack): count for stack, count in stacks.items()})


class Recorded(RecorderCase):
    def test_record_writes_a_timeline(self):
        self.lite("record", "-o", "a.json.gz", recorded(), "spin", 40)
        profile = Profile((self.dir / "a.json.gz").read_bytes())
        folded = self.lite("export", "--value", "count").out.splitlines()
        self.assertEqual(sum(len(thread.samples) for thread in profile.threads.values()),
                         sum(int(line.split()[-1]) for line in folded))
