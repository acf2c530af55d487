# SPDX-License-Identifier: GPL-2.0-only
"""--focus, --ignore, --hide, neighbours, short names, offsets in time, and filters that miss."""
import os
import random
import re

from lib.harness import UNDER_TEST
from lib.injecting import PID
from lib.stacks import LIBRARY, UNNAMED_JIT, Native, StackCase
from lib.views import ViewCase

USAGE_STATUS = 129
STACKS = [(["main", "parse", "lex"], 10), (["main", "parse"], 20), (["main", "check", "lex"], 30),
          (["main", "check", "walk", "check", "emit"], 25), (["idle"], 15)]


class Patterns(StackCase):
    def test_focus_ignore_and_hide(self):
        self.write(STACKS)
        self.assertEqual(self.folded("--focus", "^pars"), {"main;parse;lex": 10, "main;parse": 20})
        self.assertEqual(self.folded("--focus", "lex|idle", "--ignore", "check"),
                         {"main;parse;lex": 10, "idle": 15})
        self.assertEqual(self.folded("--hide", "lex", "--hide", "(?i)CHECK|Idle"),
                         {"main;parse": 30, "main": 30, "main;walk;emit": 25, "[hidden]": 15})
        self.assertEqual(self.folded("--focus", "lex", "--hide", "lex"),
                         {"main;parse": 10, "main;check": 30})

    def test_they_see_the_frames_that_max_stack_cuts(self):
        self.write(STACKS)
        self.assertEqual(self.folded("--max-stack", "1", "--focus", "main", "--ignore", "check"),
                         {"lex": 10, "parse": 20})

    def test_escaped_angle_brackets_are_themselves(self):
        self.write([(["sum<int>"], 1), (["sum"], 2)])
        self.assertEqual(self.folded("--focus", r"sum\<int\>"), {"sum<int>": 1})

    def test_shares_stay_those_of_the_whole(self):
        self.write(STACKS)
        self.assertRegex(self.lite("report", "--focus", "parse").out, r"30.00% +0.00% .* main")
        self.assertEqual(self.lite("script", "--focus", "parse", "-F", "tid").out.split(),
                         [str(PID)] * 30)

    def test_a_pattern_sees_the_name_in_the_source_the_library_and_the_runtime(self):
        self.write([(["JS:*f /a.js:1:1", Native("memcpy")], 1), (["JS:*f2 /a.js:5:1"], 2)])
        self.assertEqual(self.folded("--lang", "--focus", "^f$"), {"f": 1})
        self.assertEqual(self.folded("--lang", "--focus", r"^f\d$"), {"f2": 2})
        self.assertEqual(self.folded("--lang", "--focus", "memcpy"), {"f": 1})
        self.assertEqual(self.folded("--focus", "libvm", "--hide", "libvm"), {"JS:*f /a.js:1:1": 1})

    def test_bad_patterns(self):
        self.write(STACKS)
        for pattern, cause in (("a(", "not a valid"), ("[z", "not a valid"), ("", "empty"),
                               (r"(a)\1", r"has \1"), ("(a{999}){999}", "multiply")):
            with self.subTest(pattern):
                error = self.lite("report", "--focus", pattern, status=USAGE_STATUS).err
                self.assertIn(cause, error)
                self.assertIn("--focus", error)


class AgainstPprof(StackCase, ViewCase):
    def test_random_stacks(self):
        dice = random.Random(1)
        self.write([([f"fn{dice.randrange(12)}x" for _ in range(dice.randrange(1, 6))] + ["leaf"],
                     dice.randrange(1, 4)) for _ in range(60)])
        self.lite("export", "--value", "count", "-o", "all.pb.gz")
        for words in (["--focus=fn[12]x"], ["--ignore=fn1"], ["--hide=leaf", "--focus=fn3x"],
                      ["--hide=leaf", "--focus=fn[0-5]x", "--ignore=fn7x"]):
            with self.subTest(words):
                top = self.pprof("-top", "-nodefraction=0", *words, "all.pb.gz")
                theirs = {name: (int(own), int(total)) for own, total, name in
                          re.findall(r"(?m)^ *(\d+) +\S+% +\S+% +(\d+) +\S+% +(\w+)", top)}
                rows = self.json("report", *words)["events"][0]["rows"]
                self.assertGreater(len(theirs), 5)
                ours = {row["symbol"]: (row["self"]["samples"], row["children"]["samples"])
                        for row in rows}
                self.assertEqual(ours, theirs)


class Neighbours(StackCase):
    def neighbours(self, *options):
        event = self.json("report", *options)["events"][0]
        return {kind: {row.get("symbol") or row["function"]: row["self"]["samples"]
                       for row in event[kind]} for kind in ("callers", "callees") if kind in event}

    def test_callers_and_callees(self):
        self.write(STACKS)
        self.assertEqual(self.neighbours("--callers", "lex"),
                         {"callers": {"check": 30, "parse": 10}})
        self.assertEqual(self.neighbours("--callees", "parse"),
                         {"callees": {"[self]": 20, "lex": 10}})
        self.assertEqual(self.neighbours("--callers", "idle"), {"callers": {"[no caller]": 15}})

    def test_with_recursion_a_sample_counts_once_for_each_neighbour(self):
        self.write([*STACKS, (["main", "check", "check", "walk", "check", "walk", "check"], 100)])
        self.assertEqual(self.neighbours("--callers", "check", "--callees", "check"), {
            "callers": {"main": 155, "walk": 125},
            "callees": {"walk": 125, "[self]": 100, "lex": 30, "emit": 25}})
        self.assertRegex(self.lite("report", "--callers", "check").out,
                         r"callers of this function, which is on the stack in 77.50%:\n# +check\n")

    def test_an_exact_name_wins_over_a_short_one(self):
        self.write([(["a", Native("read")], 1), (["b", Native("File::read")], 2),
                    (["c", Native("File::write")], 4)])
        self.assertEqual(self.neighbours("--callers", "read"), {"callers": {"a": 1}})
        self.assertEqual(self.neighbours("--callers", "write"), {"callers": {"c": 4}})

    def test_an_unknown_function(self):
        self.write(STACKS)
        self.assertIn("did you mean 'parse'?",
                      self.lite("report", "--callers", "prase", status=1).err)


class ShortNames(StackCase):
    def test_a_short_name_is_enough(self):
        names = {"check": ["JS:*check /a.js:1:1", "JS:^check /a.js:1:1"],
                 "walk": ["py::Tree.walk:/a.py"], "Tree.walk": ["py::Tree.walk:/a.py"],
                 "fill": ["java.util.Arrays.fill(int[]) [C2]"], "foldl": ["$lists:foldl/3"],
                 "<lambda>": ["py::f.<locals>.<lambda>:/a.py"],
                 "Cart.<init>": ["shop.Cart.<init>(int) [C2]"],
                 "Arrays.fill": ["java.util.Arrays.fill(int[]) [C2]"]}
        everything = sorted({name for full in names.values() for name in full})
        self.write([(["main", name], 1) for name in [*everything, "JS:*checkAll /a.js:9:1"]])
        for short, full in names.items():
            with self.subTest(short):
                self.assertEqual(self.own_samples("-S", short, key="symbol"),
                                 dict.fromkeys(full, 1))
                self.assertEqual(list(self.folded("--lang", "-S", short).values()), [len(full)])
                text = self.lite("report", "-S", short).out
                self.assertEqual([name for name in full if name not in text], [])
                annotation = self.lite("annotate", "--stdio", short).out
                self.assertEqual([name for name in everything if name in annotation], sorted(full))


class TimeAndThreads(StackCase):
    def test_offsets_from_the_first_sample(self):
        self.write([(["first"], 1000), (["second"], 1000), (["third"], 1000)])
        for span, expected in (("+1s,+1999ms", {"second": 1000}), ("+2.5s,", {"third": 500}),
                               (",+9000us", {"first": 10}), ("+0s,+0s +2999ms,", None),
                               ("50%/2", {"second": 500, "third": 1000})):
            with self.subTest(span):
                self.assertEqual(self.folded("--time", span), expected or {"first": 1, "third": 1})
        self.assertIn("cannot read", self.lite("report", "--time", "+2s,+1s", status=1).err)

    def test_spaces_in_lists_do_not_count(self):
        self.write([(["a"], 1000), (["b"], 1000, PID + 1), (["c"], 1000)], threads={PID + 1: "t"})
        for option, value in (("--time", "101, 102"), ("--time", "10%/2, 10%/4"), ("-S", "a, b"),
                              ("--tid", f" 1 - 2, {PID + 1} "), ("--comms", "x, t"),
                              ("--sort", "comm, dso"), ("-g", "flat, 50")):
            with self.subTest((option, value)):
                spaced, plain = (self.lite("report", "-q", option, text).out
                                 for text in (value, value.replace(" ", "")))
                self.assertEqual(spaced, plain)
                self.assertNotEqual(plain, self.lite("report", "-q").out)

    def test_an_empty_span_says_what_the_recording_covers(self):
        self.write([(["f"], 1501)])
        covers = "covers 100.002000 to 101.502000, which is +0s to +1.500000s"
        self.assertIn(covers, self.lite("report", "--time", "+2s,+4s").err)
        self.assertIn(covers, self.lite("export", "--time", "5,6", status=1).err)

    def test_processes_and_threads_as_roots(self):
        self.write([(["f"], 1), (["f"], 2, PID + 1), (["f"], 4, PID + 2)],
                   threads={PID + 1: "pool", PID + 2: "pool"})
        for roots, expected in (("comm", ["pool;f 6", "vm;f 1"]), ("process", [f"vm-{PID};f 7"]),
                                ("thread", [f"pool-{PID}/{PID + 1};f 2",
                                            f"pool-{PID}/{PID + 2};f 4",
                                            f"vm-{PID}/{PID};f 1"])):
            out = self.lite("export", "--value", "count", "--roots", roots).out
            self.assertEqual(out.splitlines(), expected)
        self.assertEqual(self.own_samples("-s", "tgid", key="tgid"), {f"{PID}:vm": 7})


class Unmatched(StackCase):
    def test_each_filter_says_so_and_what_is_near(self):
        self.write([(["main", "JS:*checkSourceFile /a.js:1:1"], 2), (["main", Native("copy")], 1)],
                   comm="server")
        for words, message in (
                (["-S", "checksourcefil"], "did you mean 'checkSourceFile'?"),
                (["-S", "zzzzzz"], "no sample is in 'zzzzzz'; perf-lite report lists"),
                (["--dsos", "libvm"], "did you mean 'libvm.so'?"),
                (["--comms", "sever"], "did you mean 'server'?"),
                (["--tid", "7"], "no sample is from a thread"),
                (["--focus", "cpoy"], "--focus 'cpoy' matches no function; did you mean 'copy'?"),
                (["--hide", "mian"], "--hide 'mian' matches no function; did you mean 'main'?"),
                (["--ignore", "main"], ": --ignore leaves no sample"),
                (["--ignore", "main", "--focus", "copy"], "--focus and --ignore leave no sample")):
            for command in ("report", "script"):
                with self.subTest((command, words)):
                    error = self.lite(command, *words).err
                    self.assertIn(message, error)
                    self.assertEqual(error.count("warning:"), 1)
        self.assertEqual(self.lite("report", "-S", "main", "--hide", "copy").err, "")


class Warnings(StackCase):
    def half_unnamed(self):
        self.write([([f"function{number}"], 1) for number in range(2000)] + [([UNNAMED_JIT], 2000)])

    def test_they_come_before_the_report(self):
        self.half_unnamed()
        with open(self.dir / "both", "w") as both:
            self.call("sh", "-c", '"$@" report 2>&1', "-", *UNDER_TEST, stdout=both)
        self.assertRegex((self.dir / "both").read_text(), "^perf-lite: warning: ")

    def test_on_a_terminal_they_go_through_the_pager(self):
        self.half_unnamed()
        controller, terminal = os.openpty()
        self.addCleanup(os.close, controller)
        self.addCleanup(os.close, terminal)
        self.call("sh", "-c", '"$@" report --stdio 2>&1', "-", *UNDER_TEST, stdout=terminal,
                  env={"PERF_PAGER": "cat >paged"})
        self.assertRegex((self.dir / "paged").read_text(), "^perf-lite: warning: ")

    def test_json_has_them_by_id(self):
        self.half_unnamed()
        report = self.json("report")
        self.assertEqual([warning["id"] for warning in report["warnings"]], ["jit-unnamed"])
        self.assertEqual(report["unnamed_percent"], 50)

    def test_max_unnamed_fails_each_command(self):
        self.half_unnamed()
        for words in (["report"], ["script"], ["export"], ["annotate", "function1"],
                      ["diff", "perf.data", "perf.data"]):
            with self.subTest(words):
                self.lite(*words, "--max-unnamed", "50")
                self.assertIn("50.00% of the samples",
                              self.lite(*words, "--max-unnamed", "49", status=1).err)

    def test_max_unnamed_counts_callers_and_with_lang_no_native_code(self):
        self.write([([UNNAMED_JIT, "f"], 1), (["f", LIBRARY + 8], 2), (["f", Native("g")], 7)])
        self.assertEqual(self.json("report")["unnamed_percent"], 30)
        self.assertEqual(self.json("report", "--lang")["unnamed_percent"], 10)

    def test_json_keeps_odd_names_as_text(self):
        self.write([(['a"b\\c\x1b[m\u00e9'], 1)])
        self.assertEqual(self.own_samples(key="symbol"), {'a"b\\c\\x1b[m\u00e9': 1})
