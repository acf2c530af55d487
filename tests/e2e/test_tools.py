# SPDX-License-Identifier: GPL-2.0-only
"""The tests' own tools: our linter, the runner's rule on skips, and the expected outputs."""
import contextlib
import io
import runpy
import sys
import unittest

from lib import expected
from lib.harness import TOP, Case


class Dialect(Case):
    def findings(self, files):
        for name, text in files.items():
            (self.dir / name).parent.mkdir(parents=True, exist_ok=True)
            (self.dir / name).write_text(text + "\n")
        done = self.call(sys.executable, TOP / "scripts/check-dialect", *files, status=None)
        self.assertEqual(done.returncode, int(bool(done.err)))
        self.assertNotIn("Traceback", done.err)
        return done.err

    def test_statements(self):
        refused = ["return a() ?: b() ?: c();", "x = a ?: b ? c : d;", "x = a ? b : (c ? d : e);",
                   "x = a ? f(b ? c : d) : e;", "x = (a ?: b) ? c : d;",
                   "p = (struct s){ a, f(b, c), d };", "struct s v = { a, b, c };",
                   "/* private */", "int nr_strokes;", "int a[PL_MAX_WORKERS];",
                   '#include "arch/arm64/spe/record.h"']
        allowed = ["err = err ?: step(a ? b : c);", 'f(a ? "?" : b, c ?: d); /* ? ? */',
                   "x = (a ? 1 : 0) | (b ? 2 : 0);", "p = (struct s){ .a = a, .b = b, .c = c };",
                   "p = (struct s){ a, f(b, c) };", "int detour;"]
        lines = self.findings({"a.c": "\n".join(refused + allowed)}).splitlines()
        self.assertEqual([int(line.split(":")[1]) for line in lines],
                         list(range(1, len(refused) + 1)))

    def test_headers_and_circles(self):
        files = {"util/x/a.c": "int a(void)\n{\n\treturn b();\n}", "util/x/a.h": "int a(void);",
                 "util/x/b.c": "int b(void)\n{\n\treturn 0;\n}"}
        self.assertIn("b() is declared in neither", self.findings(files))
        files["util/x/b.h"] = "int b(void);"
        self.assertEqual(self.findings(files), "")
        files["util/x/b.c"] = files["util/x/b.c"].replace("0", "a()")
        self.assertIn("a.c -> b() in b.c -> a() in a.c", self.findings(files))


class Runner(Case):
    def test_a_skip_that_is_not_listed_fails(self):
        (self.dir / "skips").write_text("# A comment.\n\ntest_a: .* # SKIP no moon\n")
        tally = runpy.run_path(str(TOP / "tests/run"))["Tally"](self.dir / "skips")
        with contextlib.redirect_stdout(io.StringIO()) as out:
            for description in "test_a: x # SKIP no moon", "test_b: y # SKIP no moon", "test_b: z":
                tally.add(True, description, [])
        self.assertEqual(tally.counts, {"passed": 1, "failed": 1, "skipped": 1})
        self.assertIn("not ok 2 test_b: y", out.getvalue())

    def test_each_expected_output_has_its_test(self):
        loader, names = unittest.TestLoader(), [path.stem for path in expected.FOLDER.iterdir()]
        self.assertTrue(names)
        loader.loadTestsFromNames(f"e2e.{name}" for name in names)
        self.assertEqual(loader.errors, [])
