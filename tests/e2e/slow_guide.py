# SPDX-License-Identifier: GPL-2.0-only
"""Every command of the guide, as a user would type it."""
import os
import re
import shutil

from lib.harness import PLAIN, TOP, Case


class Guide(Case):
    def test_every_command(self):
        self.need("node")
        if self.call(PLAIN, "record", "-q", "true", status=None).returncode:
            self.skipTest("this user may not record")
        shutil.copy(TOP / "tests/workloads/w.js", self.dir / "app.js")
        blocks = re.findall(r"(?s)```sh\n(.*?)```", (TOP / "Documentation/guide.md").read_text())
        self.assertGreater(len(blocks), 5)
        path = {"PATH": f"{PLAIN.parent}:{os.environ['PATH']}"}
        for block in blocks:
            with self.subTest(block):
                done = self.call("sh", "-ec", block + "wait", env=path)
                if "perf-lite report --lang\n" in block:
                    self.assertRegex(done.out, r"by their own time:\n(#.*\n)*#.* fib +\S+app.js:2")
        for name in ("change.svg", "flame.svg", "profile.json.gz", "profile.pb.gz"):
            self.assertGreater((self.dir / name).stat().st_size, 0)
