# SPDX-License-Identifier: GPL-2.0-only
"""The kernel's own makefiles on a vendored copy. It takes minutes: 'make check-builtin' runs it."""
import re
from pathlib import Path

from lib.building import BuildCase, files_under
from lib.harness import TOP

# What takes long to build, and has nothing to do with us.
LEFT_OUT = ["NO_JEVENTS=1", "NO_JVMTI=1", "NO_LIBBPF=1", "NO_LIBLLVM=1", "NO_LIBPERL=1",
            "NO_LIBPYTHON=1", "NO_SLANG=1"]


class Builtin(BuildCase):
    def unpack_kernel(self):
        """The whole tree, as the top-level makefile needs every Kconfig file."""
        archives = sorted(Path("/usr/src").glob("linux-source-*.tar.*"), key=lambda path: [
            int(number) for number in re.findall(r"\d+", path.name)])
        if not archives:
            self.skipTest("the distribution's kernel source is not installed")
        tree = self.folder("linux")
        self.call("tar", "-xf", archives[-1], "-C", tree, "--strip-components=1",
                  "--exclude=*/drivers/*.[ch]", "--exclude=*/boot/dts", timeout=900)
        return tree

    def test_the_top_level_makefile(self):
        tree, out = self.unpack_kernel(), self.folder("out")
        self.call(TOP / "scripts/vendor", tree)
        vendored = files_under(tree / "tools")
        self.make(tree, f"O={out}", "tinyconfig")
        self.assertNotIn("warning:", self.make(tree, f"O={out}", "tools/perf-lite").err)
        self.make(tree, f"O={out}", f"prefix={self.dir}/usr", "tools/perf-lite_install")
        self.assert_injects(self.dir / "usr/bin/perf-lite", "inject", "-j")
        self.make(tree, f"O={out}", "tools/perf-lite_clean")
        self.assertEqual(list(files_under(out / "tools/perf-lite")), [])
        self.assertTrue(files_under(tree / "tools") == vendored)

    def test_perf_from_its_tarball_with_jitinj_linked_in(self):
        kernel = self.unpack_kernel()
        self.call(TOP / "scripts/vendor", "--builtin-only", kernel)
        # perf's tarball is cut from git. Debian's tree is set to ignore every file, hence -f.
        parts = [path.relative_to(kernel) for pattern in
                 (kernel / "tools/perf/MANIFEST").read_text().split()
                 for path in kernel.glob(pattern)]
        for step in (["init"], ["add", "-f", *parts], ["commit", "-m", "All"]):
            self.call("git", "-c", "user.name=test", "-c", "user.email=test@localhost", *step,
                      cwd=kernel)
        self.make(kernel, "perf-tar-src-pkg")
        tree = self.folder("perf")
        self.call("tar", "-xf", *kernel.glob("perf-*.tar"), "-C", tree, "--strip-components=1")
        vendored = files_under(tree / "tools/perf-lite")
        out = self.folder("out")
        done = self.make(tree / "tools/perf", f"O={out}", "WERROR=0", *LEFT_OUT, timeout=3600)
        self.assertNotRegex(done.err, r"(perf-lite|jitinj).*warning:")
        self.assertTrue(files_under(tree / "tools/perf-lite") == vendored)
        self.assertEqual(self.global_names(out / "jitinj/jitinj.o"), ["cmd_jitinj"])

        perf = out / "perf"
        self.assertEqual([name for name in self.global_names(perf) if name.startswith("pl_")], [])
        self.assertIn("jitinj", self.call(perf, "--list-cmds").out.split())
        self.assertRegex(self.call(perf, "--help", status=None).out, r"\n +jitinj +\w")
        self.assert_injects(perf, "jitinj", env={"PATH": "/nonexistent"})
        self.assertIn("cannot open", self.call(perf, "jitinj", "-i", "none", status=1).err)

        self.assertRegex(self.as_user(perf, "report", "--stdio", "-i", "perf.jit.data").out,
                         r"100\.00% .* hot\n")
        self.as_user(perf, "inject", "-j", "-i", "perf.data", "-o", "stock.data")
        self.assertEqual(self.stacks(perf, "job/stock.data", "-f"), [["hot+0x4"]])
