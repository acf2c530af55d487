# SPDX-License-Identifier: GPL-2.0-only
"""The text of source lines: files whose names have lost their start, and which lines are shown."""
import re

from lib.injecting import CODE, PID, InjectCase, at

GARBAGE = bytes.fromhex("8921ce5a050000003bc5b20565598d45")


class Tails(InjectCase):
    def setUp(self):
        super().setUp()
        self.need("objdump")
        for name in ("app/src/main.js", "app/src/util.js", "app/lib/util.js", "app/util.js"):
            (self.dir / name).parent.mkdir(parents=True, exist_ok=True)
            (self.dir / name).write_text(f"\nin {name}\n")
        self.main = self.dir / "app/src/main.js"

    def sources(self, name, *files):
        """Each file has the line of one instruction."""
        recording, dump = self.start()
        dump.load(at(1), CODE, name, len(files),
                  lines=[(CODE + i, 2, file) for i, file in enumerate(files)])
        recording.sample(at(2), PID, CODE)
        recording.write(self.dir / "perf.data")
        dump.write(self.dir)
        return re.findall(r"(?m)\.js:2(?: +in (.*))?$", self.lite("annotate").out)

    def test_node_18_has_no_column_in_its_names(self):
        self.assertEqual(self.sources(f"LazyCompile:*f {self.main}:1",
                                      GARBAGE + bytes(self.main)[16:], b"\xff"),
                         ["app/src/main.js"])
        self.assertIn(f" {self.main}:2", self.lite("jitdump", "-v", f"jit-{PID}.dump").out)

    def test_the_functions_own_path_completes_a_tail(self):
        for prefix in "", "file://":
            self.assertEqual(self.sources(f"JS:*f {prefix}{self.main}:1:9", "/main.js",
                                          "pp/lib/util.js", "rc/util.js", "/lib/util.js"),
                             ["app/src/main.js", "app/lib/util.js", "app/src/util.js",
                              "app/lib/util.js"])

    def test_a_tail_that_fits_two_files_or_none_gives_no_text(self):
        self.assertEqual(self.sources(f"JS:*f {self.main}:1:9", "util.js", "gone.js"), ["", ""])


class Lines(InjectCase):
    def write(self, text, *places):
        """Each place is a line and a file, and has one sample."""
        (self.dir / "a.js").write_text(text)
        recording, dump = self.start()
        dump.load(at(1), CODE, "JS:*f a.js:1:1",
                  lines=[(CODE + i, *place) for i, place in enumerate(places)])
        for i in range(len(places)):
            recording.sample(at(2), PID, CODE + i)
        recording.write(self.dir / "perf.data")
        dump.write(self.dir)

    def shown(self):
        return re.findall(r"(?m) : +(\d+)  (.*)$", self.lite("annotate", "--lang").out)

    def test_an_empty_line_is_not_missing_but_one_past_the_end_is(self):
        self.write("one\n\nthree\n", (2, "a.js"), (4, "a.js"))
        self.assertEqual(self.shown(), [("1", "one"), ("2", ""), ("3", "three"),
                                        ("4", "a.js was not found, or lacks this line")])

    def test_context_follows_the_last_line_as_far_as_the_file_goes(self):
        for line, first, last in (6, 2, 10), (10, 6, 12):
            self.write("code\n" * 12, (line, "a.js"))
            self.assertEqual(self.shown(), [(str(i), "code") for i in range(first, last + 1)])

    def test_the_name_of_a_missing_file_cannot_steer_the_terminal(self):
        self.write("", (1, "\033[2J.js"))
        self.assertEqual(self.shown(), [("1", r"\x1b[2J.js was not found, or lacks this line")])

    def test_script_cuts_a_long_line(self):
        self.write(f"{'x' * 199}{'é' * 1000}\n{'y' * 200}\n", (1, "a.js"), (2, "a.js"))
        self.assertEqual(re.findall(r"\|\d +(.*)", self.lite("script", "-G", "-F", "+srccode").out),
                         ["x" * 199 + "...", "y" * 200])
