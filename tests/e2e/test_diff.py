# SPDX-License-Identifier: GPL-2.0-only
"""diff, and export --diff."""
import os
import random
import re

from lib.injecting import CODE, PID
from lib.perfdata import ID, USUAL, WEIGHT, Event, Recording
from lib.stacks import UNNAMED_JIT, Native, StackCase

WORK = {"parse": 1000, "check": 1500, "emit": 700, "lex": 60}


class DiffCase(StackCase):
    def pair(self, old, new, **options):
        """Each side maps a function to its samples."""
        self.write([([name], count) for name, count in old.items()], "perf.data.old")
        self.write([([name], count) for name, count in reversed(new.items())], pid=PID + 9,
                   **options)

    def rows(self, *options):
        return self.json("diff", *options)["events"][0]["rows"]

    def counts(self, *options):
        return sorted((row["old"]["samples"], row["new"]["samples"]) for row in self.rows(*options))


class Matching(DiffCase):
    def assert_matched(self, pairs):
        """Each pair has a number of samples of its own, so that a wrong match shows."""
        self.pair(*({pair[side]: number for number, pair in enumerate(pairs, 1) if pair[side]}
                    for side in (0, 1)))
        expected = sorted((number * bool(old), number * bool(new))
                          for number, (old, new) in enumerate(pairs, 1))
        self.assertEqual(self.counts(), expected)
        self.assertEqual(self.counts("--lang"), expected)

    def test_tiers_lines_folders_and_numbers_do_not_count(self):
        self.assert_matched([
            ("JS:^parse /home/a/app/src/p.js:7:15", "JS:*parse /ci/b/src/p.js:8:15"),
            ("JS:*init /home/a/app/src/index.js:1:1", "JS:*init /ci/b/src/index.js:3:1"),
            ("JS:*init /home/a/app/lib/index.js:3:1", "JS:*init /ci/b/lib/index.js:1:1"),
            ("JS:*moved /home/a/app/src/p.js:90:1", "JS:*moved /ci/b/src/q.js:2:1"),
            ("py::T.walk:/home/a/t.py", "py::T.walk:/ci/t.py"),
            ("a.B.lambda$main$0(int) [C1]", "a.B.lambda$main$3(int) [C2]"),
            ("a.B$$Lambda$7/0x000000080001000.run() [C1]", "a.B$$Lambda/0x00007f0c000.run() [C2]"),
            ("void [A] C+<>c::<Main>b__0_1()[Tier0]", "void [A] C+<>c::<Main>b__2_0()[Tier1]"),
            ("julia_solve_12", "julia_solve_907"),
            ("JS:*gone /home/a/app/src/p.js:50:1", None), (None, "JS:*added /ci/b/src/p.js:51:1")])

    def test_anonymous_functions_move_with_their_neighbours(self):
        def shifted(name, line, shift, column=5):
            return (f"JS:*{name} /a/x.js:{line}:{column}",
                    f"JS:^{name} /b/x.js:{line + shift}:{column}")

        self.assert_matched([
            shifted("", 2, 0), shifted("top", 3, 0), shifted("", 4, 0), shifted("", 10, 1),
            shifted("", 11, 1), shifted("middle", 12, 1), shifted("", 13, 1),
            shifted("", 13, 1, 40),
            shifted("end", 500, 200), shifted("", 501, 200), (None, "JS:* /b/x.js:900:5")])

    def test_anonymous_functions_alone_after_an_added_comment(self):
        self.assert_matched([(f"JS:* /x.js:{line}:3", f"JS:* /x.js:{line + 1}:3")
                             for line in (1, 2, 3, 9)])

    def test_files_of_one_name_in_nested_folders(self):
        self.assert_matched([(f"JS:* /ci/base/{file}:4:1", f"JS:* /ci/pr/{file}:4:1") for file in
                             ("index.js", "util/index.js", "util/shell/index.js")])

    def test_native_clones(self):
        self.assert_matched([(Native("f.constprop.0"), Native("f.constprop.3")),
                             (Native("g"), Native("g"))])

    def test_rows_by_source_do_not_go_by_their_first_function(self):
        self.pair({"a": 3, "b": 4, "py::f:/x/t.py": 1, "py::g:/x/t.py": 8},
                  {"a": 5, "b": 6, "py::f:/x/u.py": 2, "py::g:/x/t.py": 9})
        self.assertEqual({row["source"]: (row["old"]["samples"], row["new"]["samples"])
                          for row in self.rows("-s", "source")},
                         {"": (7, 11), "x/u.py": (1, 2), "x/t.py": (8, 9)})

    def test_rows_by_weight_do_not_go_by_their_sum(self):
        for name, weights in ("perf.data.old", [10, 10, 20]), ("perf.data", [10, 10, 10, 20, 20]):
            recording = Recording([Event(USUAL | WEIGHT)])
            for weight in weights:
                recording.sample(1, PID, CODE, weight=weight)
            recording.write(self.dir / name)
        self.assertEqual(self.counts("-s", "weight"), [(1, 2), (2, 3)])
        self.assertIn("perf.data.old: the samples have no data sources for the key 'mem'",
                      self.lite("diff", "-s", "mem", status=1).err)


class Events(DiffCase):
    def events(self, old, new):
        """The Nth event of each side has N samples."""
        excluded = {"u": [5, 6], "k": [4, 6]}
        for path, names in ("perf.data.old", old), ("perf.data", new):
            recording = Recording([
                Event(USUAL | ID, [number], type=0, name=name, flag_bits=excluded.get(name[-1], []))
                for number, name in enumerate(names.split(), 1)])
            for number in range(len(recording.events)):
                for _ in range(number + 1):
                    recording.sample(1, PID, CODE, event=number)
            recording.write(self.dir / path)

    def test_the_best_pairs_come_first_and_each_event_is_used_once(self):
        for old, new, pairs, warning in [
                ("cycles:u", "cycles:k cycles:u", [(1, 2)], "samples of cycles:k are left out"),
                ("cycles", "cycles:P cycles", [(1, 2)], "samples of cycles:P are left out"),
                ("cycles:k cycles:u", "cycles:pu cycles:k", [(2, 1), (1, 2)], None),
                ("cycles", "cycles:k cycles:u", [(1, 2)], "cycles:u counts only user code")]:
            with self.subTest(old=old, new=new):
                self.events(old, new)
                result = self.json("diff")
                self.assertEqual([(event["total"]["old"]["samples"],
                                   event["total"]["new"]["samples"])
                                  for event in result["events"]], pairs)
                self.assertIn(warning or "", str(result["warnings"]))
                self.assertEqual("event-not-compared" in str(result["warnings"]), bool(warning))

    def test_privilege_levels(self):
        for words in ["diff"], ["export", "--diff", "perf.data.old"]:
            self.events("cycles:u", "cycles:k")
            self.assertIn("cannot be compared", self.lite(*words, status=1).err)
            self.events("cycles", "cycles:u")
            self.assertIn("cycles counts user code and the kernel, but", self.lite(*words).err)


class Significance(DiffCase):
    def test_a_slower_function_comes_first_and_alone(self):
        self.pair(WORK, {**WORK, "emit": 910, "check": 1530})
        rows = self.rows()
        self.assertEqual([(row["symbol"], row["verdict"]) for row in rows[:2]],
                         [("emit", "slower"), ("check", "noise")])
        self.assertEqual(sum(row["significant"] for row in rows), 1)
        self.assertRegex(self.lite("diff").out,
                         r"\n +21.47% +\+4.53% +700ms +910ms +\+30.0% +slower +vm-jit.so .* emit\n")
        self.assertEqual(self.rows("perf.data", "perf.data.old")[0]["verdict"], "faster")

    def test_a_machine_that_is_a_little_slower_is_noise_and_a_much_slower_program_is_not(self):
        work = {name: 3 * count for name, count in WORK.items()}
        for factor, expected in ((1.12, False), (1.5, True)):
            self.pair(work, {name: int(count * factor) for name, count in work.items()})
            event = self.json("diff")["events"][0]
            self.assertEqual(event["total"]["significant"], expected)
            self.assertEqual(any(row["significant"] for row in event["rows"]), expected)

    def test_chance_alone_is_rarely_significant(self):
        dice, names = random.Random(1), [f"f{number}" for number in range(80)]
        for run in range(7):
            drawn = dice.choices(names, [1 / rank for rank in range(1, 81)], k=2000)
            self.write([([name], drawn.count(name)) for name in names], f"{run}.data")
        alarms = [(old, new) for new in range(7) for old in range(new)
                  if any(row["significant"] for row in self.rows(f"{old}.data", f"{new}.data"))]
        self.assertEqual(alarms, [])

    def test_fail_over(self):
        self.pair(WORK, {**WORK, "emit": 910, "tiny": 25})
        self.assertRegex(self.lite("diff", "--fail-over", "10", status=1).err,
                         r"emit went from 700ms to 910ms \(\+30.0%\)")
        self.lite("diff", "--fail-over", "31%")
        self.lite("diff", "--fail-over", "0", "perf.data", "perf.data.old")
        self.lite("diff", "--fail-over", "-1", status=129)

    def test_the_limits_hold_without_a_reader(self):
        self.pair(WORK, {**WORK, "emit": 910, UNNAMED_JIT: 100})
        reader, writer = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, writer)
        for words in ("diff --fail-over 10", "diff --max-unnamed 0", "report --max-unnamed 0",
                      "diff --max-unnamed 0 perf.data perf.data.old", "script --max-unnamed 0"):
            for has_sigpipe in True, False:
                with self.subTest(words, has_sigpipe=has_sigpipe):
                    done = self.lite(*words.split(), status=1,
                                     stdout=writer, restore_signals=has_sigpipe)
                    self.assertIn(words.split()[1], done.err)

    def test_a_row_that_is_not_shown_is_still_judged(self):
        self.pair(WORK, {**WORK, "added": 200})
        result = self.lite("diff", "--baseline-only", "--fail-over", "10", status=1)
        self.assertIn("added went from 0 to 200ms", result.err)
        self.assertIn("1 row is slower", result.out)
        self.assertNotIn("added", result.out)


class Options(DiffCase):
    def test_perfs_figures(self):
        """Its first two columns, row for row. Both sides use one library, as perf needs."""
        names = [Native(name) for name in WORK]
        self.write([([name], WORK[name] // 10) for name in names])
        (self.dir / "perf.data").rename(self.dir / "perf.data.old")
        self.write([([name], count) for name, count in zip(names, (40, 190, 120, 11))])
        perf = self.perf_6_12()
        for words in (["-o", "1"], ["-c", "delta"], ["-c", "ratio"], ["-c", "wdiff:2,3"],
                      ["-o", "0"], ["-b", "-c", "delta-abs", "-s", "comm,symbol"]):
            with self.subTest(words):
                runs = self.lite("diff", *words), self.perf(perf, "diff", *words)
                ours, theirs = ([(*line.split()[:2], line.split()[-1])
                                 for line in re.findall(r"(?m)^ .*\S", done.out)] for done in runs)
                self.assertEqual(len(ours), len(WORK))
                self.assertEqual(ours, theirs)

    def test_filters_and_columns(self):
        self.pair({"a": 30, "b": 10}, {"a": 10, "c": 30})
        self.assertEqual([row["symbol"] for row in self.rows("-b")], ["a", "b"])
        self.assertEqual(self.counts("-S", "a"), [(30, 10)])
        self.assertEqual(self.counts("-s", "dso"), [(40, 40)])
        self.assertEqual(self.counts("--time", "+0s,+4ms"), [(0, 5), (5, 0)])
        self.assertIn("75.00%|30000000|-50.00%|10000000|30.0ms|10.0ms|-66.7%|faster|[.] a",
                      self.lite("diff", "-pq", "-s", "sym", "-t", "|").out.splitlines())

    def test_what_cannot_be_compared(self):
        self.pair(WORK, WORK, events=[Event(config=2, name="page-faults")])
        for words in (["diff"], ["export", "--diff", "perf.data.old"]):
            self.assertRegex(self.lite(*words, status=1).err,
                             "samples of cpu-clock.* of page-faults.*the same -e")
        self.assertIn("absent.data", self.lite("diff", "absent.data", "perf.data", status=1).err)
        data = (self.dir / "perf.data.old").read_bytes()
        (self.dir / "cut.data").write_bytes(data[:len(data) // 2])
        for files in (["cut.data", "perf.data.old"], ["perf.data.old", "cut.data"]):
            self.assertEqual(self.lite("diff", *files, status=1).out, "")


class Export(DiffCase):
    def test_folded_has_both_weights(self):
        self.write([(["JS:~main /a/x.js:1:1", "JS:^f /a/x.js:5:1"], 3),
                    (["JS:~old /a/x.js:9:1"], 2)], "old.data")
        self.write([(["JS:*main /b/x.js:2:1", "JS:*f /b/x.js:6:1"], 7),
                    (["JS:*main /b/x.js:2:1"], 1)])
        out = self.lite("export", "--diff", "old.data", "--value", "count").out
        self.assertEqual(re.sub(r" /\S+:1\b", "", out).splitlines(),
                         ["vm;JS:main 0 1", "vm;JS:main;JS:f 3 7", "vm;JS:old 2 0"])
        self.assertIn("-diff_base", self.lite("export", "--diff", "old.data", "-o", "a.pb.gz",
                                              status=129).err)
