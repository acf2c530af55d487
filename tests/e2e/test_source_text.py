# SPDX-License-Identifier: GPL-2.0-only
"""annotate finds the source of a line table whose file names have lost their start."""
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
