# SPDX-License-Identifier: GPL-2.0-only
"""Builds a kernel's perf with jitinj linked in. It takes minutes: 'make check-builtin' runs it."""
from lib.building import BuildCase, files_under
from lib.harness import TOP

# What takes long to build, and has nothing to do with us.
LEFT_OUT = ["NO_JEVENTS=1", "NO_JVMTI=1", "NO_LIBBPF=1", "NO_LIBLLVM=1", "NO_LIBPERL=1",
            "NO_LIBPYTHON=1", "NO_SLANG=1"]


class Builtin(BuildCase):
    def test_perf_with_jitinj_linked_in(self):
        tree = self.copy_kernel("Makefile", "arch/x86", "arch/arm64", "include", "lib", "scripts",
                                "tools")
        self.call(TOP / "scripts/vendor", "--builtin", tree)
        vendored = files_under(tree / "tools/perf-lite")
        out = self.folder("out")
        done = self.make(tree / "tools/perf", f"O={out}", "WERROR=0", *LEFT_OUT, timeout=3600)
        self.assertNotRegex(done.err, r"(perf-lite|jitinj).*warning:")
        self.assertTrue(files_under(tree / "tools/perf-lite") == vendored)
        self.assertEqual(self.global_names(out / "jitinj/jitinj.o"), ["cmd_jitinj"])

        perf = out / "perf"
        self.assertEqual([name for name in self.global_names(perf) if name.startswith("pl_")], [])
        self.assertIn("jitinj", self.call(perf, "--list-cmds").out.split())
        self.assert_injects(perf, "jitinj", env={"PATH": "/nonexistent"})
        self.assertIn("cannot open", self.call(perf, "jitinj", "-i", "none", status=1).err)

        self.assertRegex(self.as_user(perf, "report", "--stdio", "-i", "perf.jit.data").out,
                         r"100\.00% .* hot\n")
        self.as_user(perf, "inject", "-j", "-i", "perf.data", "-o", "stock.data")
        self.assertEqual(self.stacks(perf, "job/stock.data", "-f"), [["hot+0x4"]])
