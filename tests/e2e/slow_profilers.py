# SPDX-License-Identifier: GPL-2.0-only
"""--lang beside each runtime's own profiler, on real programs. It prints the figures."""
import json
import sys
from collections import Counter
from pathlib import Path

from lib.harness import CACHE, Case

LIBRARY_WORK = """
import ast, difflib, pathlib
for path in sorted(pathlib.Path(ast.__file__).parent.glob("[a-m]*.py")):
    text = path.read_text()
    again = ast.unparse(ast.parse(text))
    list(difflib.unified_diff(text.split(), again.split()))
"""


class ProfilerCase(Case):
    def setUp(self):
        super().setUp()
        self.need_recording()

    def our_rows(self, *words):
        self.lite("record", "-q", *words, timeout=600)
        report = json.loads(self.lite("report", "--lang", "--no-children", "--json").out)
        return report["events"][0]["rows"]

    def assert_alike(self, ours, theirs):
        """@ours is a list, from the hottest function down, and @theirs a Counter."""
        hottest = [function for function, _ in theirs.most_common(10)]
        found = sum(function in ours[:20] for function in hottest)
        print(f"# {self.id()}: {found} of its ten hottest are in our top twenty", file=sys.stderr)
        self.assertGreaterEqual(found, 8, (hottest, ours[:20]))


class Node(ProfilerCase):
    def compare(self, script, *arguments):
        """A function is known by its file's name and its line.

        node's profiler follows frame pointers, and so skips a function that called a builtin with
        no frame. Our default does not, so the comparison is of frame pointers on both sides."""
        # Only Debian's own node knows where Debian keeps modules.
        self.env["NODE_PATH"] = "/usr/share/nodejs"
        command = [Path(self.need(script)).resolve(), *arguments]
        ours = [Path(row["source"]).name
                for row in self.our_rows("-F", "4000", "--call-graph", "fp", "node", *command)]
        self.call("node", "--cpu-prof", "--cpu-prof-interval=250", "--cpu-prof-name=theirs.json",
                  *command, timeout=600)
        theirs = Counter()
        for node in json.loads((self.dir / "theirs.json").read_text())["nodes"]:
            frame = node["callFrame"]
            if frame["url"] and frame["lineNumber"] >= 0:
                theirs[f"{Path(frame['url']).name}:{frame['lineNumber'] + 1}"] += node["hitCount"]
        self.assert_alike(ours, theirs)

    def typescript(self, name):
        return Path(self.need("tsc")).resolve().parents[1] / "lib" / name

    def test_tsc_checking_types(self):
        self.compare("tsc", "--noEmit", "--lib", "es2020,dom", self.typescript("typescript.d.ts"),
                     self.typescript("protocol.d.ts"))

    def test_tsc_translating_itself(self):
        self.compare("tsc", "--allowJs", "--outDir", "out", self.typescript("tsc.js"))

    def test_terser(self):
        self.compare("terser", self.typescript("tsc.js"), "--mangle", "-o", "out.js")


class Python(ProfilerCase):
    def test_ast_and_difflib(self):
        """py-spy leaves a method's class out, so a function is known by its last name and file."""
        python, spy = self.need(CACHE / "python/bin/python"), self.need("py-spy")
        (self.dir / "work.py").write_text(LIBRARY_WORK)
        ours = [(row["function"].split(".")[-1], Path(row["source"]).name)
                for row in self.our_rows(python, "work.py")]
        self.call(spy, "record", "--rate", "500", "--nolineno", "--format", "raw", "-o", "theirs",
                  "--", python, "work.py", timeout=600, status=None)
        theirs = Counter()
        for line in (self.dir / "theirs").read_text().splitlines():
            stack, _, count = line.rpartition(" ")
            name, _, file = stack.split(";")[-1].removesuffix(")").partition(" (")
            theirs[name, Path(file).name] += int(count)
        self.assert_alike(ours, theirs)
