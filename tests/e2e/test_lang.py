# SPDX-License-Identifier: GPL-2.0-only
"""--lang: a program in its own language, in every view."""
import re

from lib.injecting import CODE, PID, InjectCase, at
from lib.stacks import IN_KERNEL, UNNAMED_JIT, Native, StackCase

START = Native("start_thread")
MAIN, PARSE = "JS:~main /srv/app/cli.js:1:14", "JS:*parse /srv/app/parse.js:7:15"
SCAVENGE = Native("v8::internal::Heap::Scavenge")
TURBOFAN = Native("v8::internal::compiler::PipelineImpl::OptimizeGraph")
MIXED = [
    ([START, MAIN, PARSE], 30),
    ([START, MAIN, "Builtin:ArrayMap", "JS:^parse /srv/app/parse.js:7:15", "Builtin:LoadIC"], 20),
    ([START, MAIN, "BytecodeHandler:Add"], 10),
    ([START, MAIN, PARSE, SCAVENGE, Native("memcpy")], 5),
    ([START, MAIN, PARSE, IN_KERNEL], 3),
    ([START, SCAVENGE, Native("memcpy")], 12),
    ([START, SCAVENGE, IN_KERNEL], 1),
    ([START, TURBOFAN, Native("malloc")], 9),
    ([START, Native("uv_run")], 6),
    ([START, IN_KERNEL], 4),
]
OWN = {"parse": 58, "main": 10, "[garbage collection]": 13, "[compiling]": 9,
       "[other runtime work]": 6, "[kernel]": 4}


class Charging(StackCase):
    def test_each_sample_goes_to_its_innermost_function_or_its_activity(self):
        self.write(MIXED)
        self.assertEqual(self.own_samples("--lang"), OWN)

    def test_every_view_has_the_same_stacks(self):
        self.write(MIXED)
        expected = {"main;parse" if name == "parse" else name: count for name, count in OWN.items()}
        self.assertEqual(self.folded("--lang"), expected)
        printed = [";".join(reversed(re.findall(r"(?m)^\t *\w+ (.*)$", sample))) for sample in
                   self.lite("script", "--lang", "-F", "ip,sym").out.strip("\n").split("\n\n")]
        self.assertEqual({stack: printed.count(stack) for stack in printed}, expected)
        leaves = self.lite("script", "--lang", "-G", "-F", "ip,sym").out.splitlines()
        self.assertEqual(sum(line.endswith(" parse") for line in leaves), OWN["parse"])

    def test_max_stack_counts_the_frames_that_stay(self):
        self.write(MIXED)
        self.assertEqual(self.folded("--lang", "--max-stack", "1"), OWN)

    def test_the_time_is_split_by_activity_and_tier(self):
        self.write(MIXED)
        out = self.lite("report", "--lang").out
        for line in ("68.00%  functions: 10.00% interpreted, 20.00% baseline, 38.00% optimised",
                     "13.00%  garbage collection, besides 5.00% that is charged to functions",
                     "9.00%  compiling", "6.00%  other runtime work",
                     "4.00%  kernel, besides 3.00% that is charged to functions",
                     "58.00%  parse  app/parse.js:7"):
            self.assertRegex(out, rf"(?m)^# +{re.escape(line)}$")
        self.assertRegex(out, r"(?m)^ +68.00% +10.00% +main +app/cli.js:1$")

    def test_a_name_that_is_missing_is_not_replaced_by_its_callers(self):
        self.write([([MAIN, UNNAMED_JIT], 2), ([MAIN, UNNAMED_JIT, PARSE], 3),
                    ([MAIN, Native("Builtins_InterpreterEntryTrampoline"), Native("memcpy")], 4)])
        self.assertEqual(self.folded("--lang"), {
            "main;[unnamed JIT code]": 2, "main;[unnamed JIT code];parse": 3,
            "main;[unnamed interpreted function]": 4})

    def test_a_native_program_keeps_its_own_functions(self):
        main, work = Native("main"), Native("gc_mark")
        self.write([([main, work], 5), ([main, work, IN_KERNEL], 2), ([IN_KERNEL], 1)])
        self.assertEqual(self.folded("--lang"), {"main;gc_mark": 7, "[kernel]": 1})

    def test_the_stubs_and_threads_of_the_jvm(self):
        run = "app.Main.run(int[], java.lang.String)"
        self.write([(["call_stub", f"{run} [C1]", "jbyte_arraycopy"], 3), ([f"{run} [C2]"], 4),
                    ([f"{run} [interpreted]", "I2C/C2I adapters(0xb)"], 1),
                    ([f"{run} [C2]", "Interpreter"], 2),
                    ([START], 5, PID + 1), ([START], 6, PID + 2)],
                   comm="java", threads={PID + 1: "GC Thread#0", PID + 2: "C2 CompilerThre"})
        self.assertEqual(self.own_samples("--lang"), {
            run: 8, "[unnamed interpreted function]": 2, "[garbage collection]": 5,
            "[compiling]": 6})

    def test_the_same_on_any_number_of_threads(self):
        self.write([(frames, 60 * samples) for frames, samples in MIXED])
        one, many = (self.lite("report", "--lang", env={"PERF_LITE_THREADS": threads}).out
                     for threads in ("1", "7"))
        self.assertEqual(one, many)

    def test_only_a_recording_with_jit_code_points_to_the_option(self):
        self.write(MIXED)
        self.write([([START], 1)], "native.data")
        self.assertIn("--lang", self.lite("report").out)
        self.assertNotIn("--lang", self.lite("report", "-i", "native.data").out)


class Names(StackCase):
    def test_the_names_of_each_runtime(self):
        names = {
            "JS:*get size /my files/a b.js:3:9": ("get size", "my files/a b.js:3"),
            "JS:*get httpVersion /srv/a.js:5:2": ("get httpVersion", "srv/a.js:5"),
            "JS:*get a https://b.example/c.js:1:2": ("get a", "https://b.example/c.js:1"),
            "JSC-FTL: createAsyncThunk#AbCdEf": ("createAsyncThunk", ""),
            "JSC-DFG: readOSRelease#AbCdEf": ("readOSRelease", ""),
            "RegExpParser.parse(int) [C2]": ("RegExpParser.parse(int)", ""),
            "JS:o*'run file:///srv/a.mjs:2:1": ("run", "srv/a.mjs:2"),
            "JS:~ /srv/a.js:9:4": ("(anonymous)", "srv/a.js:9"),
            "LazyCompile:*old node:internal/url:12": ("old", "node:internal/url:12"),
            "JS:^f [eval]:1:11": ("f", "[eval]:1"),
            "JSC-DFG: parse#AbCdEf": ("parse", ""),
            "py::Tree.walk:/usr/lib/python3/ast.py": ("Tree.walk", "python3/ast.py"),
            "py::<module>:<frozen os>": ("<module>", "<frozen os>"),
            "a.B$$Lambda$12/0x0000000800c03000.run() [C1]": ("a.B$$Lambda.run()", ""),
            "void a.B.f(int, long)": ("a.B.f(int, long)", ""),
            "instance class [System.Runtime]System.String [App] Shop.Cart::Name(int32)[Tier1]":
                ("Shop.Cart.Name(int32)", ""),
            "[JIT] block in each@/srv/a.rb:4": ("block in each", "srv/a.rb:4"),
            "TRACE-3$Cart::total$9": ("Cart::total", ""),
            "JIT$render": ("render", ""),
            "$lists:foldl/3": ("lists:foldl/3", ""),
            "julia_solve_all_123": ("solve_all", ""),
            "query_7": ("query_7", ""),
        }
        self.write([([name], len(names) - number) for number, name in enumerate(names)])
        rows = self.json("report", "--lang", "--no-children")["events"][0]["rows"]
        self.assertEqual([(row["function"], row["source"]) for row in rows], list(names.values()))

    def test_the_stubs_of_each_runtime_are_left_out(self):
        stubs = ["Builtin:Call", "Stub:CEntry", "RegExp:a+", "JSC-InlineCache: f#AbCdEf",
                 "RegExp.> src: 'a+' flags: ''", "JSC-DFGThunk: link", "JSC-FTLOSRExit: exit 3",
                 "stub<3> AllocateTemporaryEntryPoints<PRECODE_STUB>", "JIT$$assign_cv",
                 "void [System.Private.CoreLib] dynamicClass::IL_STUB_PInvoke(int32)[Optimized]",
                 "$global::apply_fun_shared", "jfptr_solve_124", "[JIT] side exit"]
        self.write([(["outer", stub], 1) for stub in stubs])
        self.assertEqual(self.folded("--lang"), {"outer": len(stubs)})

    def test_anonymous_functions_stay_apart_in_a_tree(self):
        self.write([(["JS:* /a/x.js:1:1", "f"], 3), (["JS:* /a/x.js:2:1", "f"], 2)])
        self.assertEqual(self.folded("--lang"),
                         {"(anonymous) x.js:1;f": 3, "(anonymous) x.js:2;f": 2})

    def test_namesakes_stay_apart(self):
        self.write([(["JS:*f /a.js:1:1"], 3), (["JS:*f /a.js:1:30"], 2), (["JS:*f /b.js:1:1"], 1)])
        self.assertEqual(len(self.json("report", "--lang")["events"][0]["rows"]), 3)


class Inlined(InjectCase, StackCase):
    def test_an_inlined_method_is_one_with_its_compiled_self_and_has_its_lines(self):
        recording, dump = self.start()
        dump.load(at(1), CODE + 0x100, "a.B.hot() [C1]",
                  lines=[(CODE + 0x100, 21, "B.java"), (CODE + 0x120, 20, "B.java")])
        dump.inlines(at(1), CODE, [(0, 0), (0x10, 2), (0x20, 3)],
                     [(-1, "a.B.main()", "B.java", 5), (-1, "a.B.main()", "B.java", 6),
                      (1, "a.B.hot()", "B.java", 22), (-1, "a.B.main()", "B.java", 7)])
        dump.load(at(1), CODE, "a.B.main() [C2]")
        recording.sample(at(2), PID, CODE + 0x14)
        recording.sample(at(3), PID, CODE + 0x104, [CODE + 0x10])
        recording.write(self.dir / "perf.data")
        dump.write(self.dir)
        self.assertEqual(self.folded("--lang"), {"a.B.main();a.B.hot()": 2})
        event = self.json("report", "--lang")["events"][0]
        self.assertEqual({row["function"]: row["source"] for row in event["rows"]},
                         {"a.B.hot()": "B.java:20", "a.B.main()": "B.java:5"})
        self.assertEqual(event["time_split"]["tiers"]["optimised"], 1000)
        lines = re.findall(r"B.java:(\d+)", self.lite("script", "--lang", "-F", "+srcline").out)
        self.assertEqual(lines, ["22", "6", "21", "5"])


class Annotation(InjectCase):
    def setUp(self):
        super().setUp()
        (self.dir / "B.java").write_text("".join(f"line {i}\n" for i in range(1, 30)))
        recording, dump = self.start()
        dump.load(at(1), CODE + 0x100, "a.B.hot() [C1]", lines=[(CODE + 0x100, 21, "B.java")])
        dump.inlines(at(1), CODE, [(0, 0), (0x10, 2), (0x20, 3)],
                     [(-1, "a.B.main()", "B.java", 5), (-1, "a.B.main()", "B.java", 6),
                      (1, "a.B.hot()", "B.java", 22), (-1, "a.B.main()", "B.java", 7)])
        dump.load(at(1), CODE, "a.B.main() [C2]")
        dump.load(at(1), CODE + 0x200, "py::work:/srv/w.py")
        dump.load(at(1), CODE + 0x300, "Builtin:LoadIC")
        for offsets in ([0x14], [0x14], [0x104], [0x304, 0x18], [0x24], [0x304, 0x10], [0x204],
                        [0x304]):
            recording.sample(at(2), PID, CODE + offsets[0], [CODE + i for i in offsets[1:]])
        recording.write(self.dir / "perf.data")
        dump.write(self.dir)

    def test_a_function_has_its_own_lines_from_all_code_that_it_ran_in(self):
        out = self.lite("annotate", "--lang", "--objdump", "./none").out
        hot, main, work = re.split(r"(?m)^.*\tSource code of ", out)[1:]
        for text, start, lines in (
                (hot, "a.B.hot() for cpu-clock (4 samples", [("25.00", "21"), ("75.00", "22")]),
                (main, "a.B.main() for cpu-clock (2 samples", [("50.00", "5"), ("50.00", "7")]),
                (work, "work for cpu-clock (1 samples", [])):
            self.assertTrue(text.startswith(start), text)
            self.assertEqual(re.findall(r"(?m)^ +([\d.]+) : +(\d+)  line \2$", text), lines)
        self.assertRegex(main, r"(?m)^ +: +6  line 6$")
        self.assertIn("No lines", work)
        self.assertIn("leave out --stdio2",
                      self.lite("annotate", "--lang", "--stdio2", status=129).err)

    def test_without_it_narrowing_leaves_code_its_own_name(self):
        self.need("objdump")
        out = self.lite("annotate", "--hide", "LoadIC").out
        self.assertEqual(re.findall(r"(?s)\((\d+) samples.*? <(.*?)>:", out),
                         [("5", "a.B.main() [C2]"), ("1", "a.B.hot() [C1]"),
                          ("1", "py::work:/srv/w.py")])
