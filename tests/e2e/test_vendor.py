# SPDX-License-Identifier: GPL-2.0-only
"""scripts/vendor, and building in the kernel tree that it leaves."""
import json
import re

from lib.building import BuildCase, files_under
from lib.harness import TOP

SELFTESTS = "tools/testing/selftests"
HOOKED = ["tools/Makefile", f"{SELFTESTS}/Makefile"]
HOOKED_FOR_BUILTIN = [f"tools/perf/{name}" for name in (
    "MANIFEST", "Makefile.perf", "builtin.h", "command-list.txt", "perf.c")]


class TreeCase(BuildCase):
    def setUp(self):
        super().setUp()
        self.tree = self.copy_kernel(*HOOKED, *HOOKED_FOR_BUILTIN, "tools/build", "tools/scripts",
                                     f"{SELFTESTS}/*kselftest*", f"{SELFTESTS}/lib.mk",
                                     "scripts/subarch.include",
                                     "tools/perf/util/generate-cmdlist.sh")
        self.pristine = files_under(self.tree)
        self.source = self.copy_project("source")
        self.copy = self.tree / "tools/perf-lite"

    def vendor(self, *options, source=None, **call_options):
        return self.call((source or self.source) / "scripts/vendor", *options, self.tree,
                         **call_options)

    def changed_kernel_files(self):
        now = files_under(self.tree)
        return sorted(name for name in self.pristine if now.get(name) != self.pristine[name])

    def assert_refuses(self, cause, *options):
        before = files_under(self.tree)
        self.assertIn(cause, self.vendor(*options, status=1).err)
        self.assertTrue(files_under(self.tree) == before)


def append(path, text):
    path.write_text(path.read_text() + text)


class Script(TreeCase):
    def test_copy_record_and_undo(self):
        self.vendor()
        copied = files_under(self.copy)
        record = json.loads(copied.pop("VENDORED")[0].partition(b"\n")[2])
        self.assertIn(b"make tools/perf-lite", copied.pop("README.md")[0])
        self.assertTrue(copied.items() <= files_under(self.source).items())
        self.assertEqual(self.lite("version").out, f"perf-lite version {record['version']}\n")
        self.assertEqual(self.changed_kernel_files(), HOOKED)
        self.vendor("--undo")
        self.assertTrue(files_under(self.tree) == self.pristine)
        self.assertFalse(self.copy.exists())
        self.assert_refuses("nothing to undo", "--undo")

    def test_only_what_builds_tests_and_documents_it_is_copied(self):
        for name in "extra/Makefile.include", "util/new/Build", "util/new/table.css":
            (self.source / name).parent.mkdir(exist_ok=True)
            (self.source / name).touch()
        self.vendor()
        copied = files_under(self.copy)
        self.assertLessEqual({"extra/Makefile.include", "util/new/table.css", "tests/unit/base.c",
                              "Documentation/perf-lite.txt"}, set(copied))
        self.assertEqual([name for name, (data, executable) in copied.items()
                          if b"\0" in data or (executable and b"sudo" in data) or
                          re.match("scripts/(package|bench)|tests/(e2e|fuzz)", name)], [])

    def test_the_copy_can_add_the_builtin_and_remove_itself(self):
        self.vendor()
        self.vendor("--builtin", source=self.copy)
        self.assertEqual(self.changed_kernel_files(), sorted(HOOKED + HOOKED_FOR_BUILTIN))
        self.vendor("--undo", source=self.copy)
        self.assertEqual(self.changed_kernel_files(), [])

    def test_a_copy_by_the_last_release_is_updated(self):
        self.vendor("--builtin", source=self.release().parent)
        self.vendor()
        updated = files_under(self.tree)
        self.vendor("--undo")
        self.assertTrue(files_under(self.tree) == self.pristine)
        self.vendor("--builtin")
        self.assertTrue(files_under(self.tree) == updated)

    def test_an_update_touches_only_what_changed(self):
        (self.source / "util/old.c").write_text("old")
        self.vendor()
        (self.copy / "util/theirs.c").write_text("theirs")
        times = {path: path.stat().st_mtime_ns for path in self.tree.rglob("*") if path.is_file()}
        (self.source / "util/old.c").rename(self.source / "util/new.c")
        append(self.source / "Build", "# newer\n")
        self.vendor()
        touched = [str(path.relative_to(self.copy)) for path in self.tree.rglob("*")
                   if path.is_file() and path.stat().st_mtime_ns != times.get(path)]
        self.assertEqual(sorted(touched), ["Build", "VENDORED", "util/new.c"])
        self.assertFalse((self.copy / "util/old.c").exists())
        self.assertIn("stays", self.vendor("--undo").out)
        self.assertEqual(list(files_under(self.copy)), ["util/theirs.c"])

    def test_local_changes_are_kept_unless_forced(self):
        self.vendor()
        clean = files_under(self.tree)
        append(self.copy / "Build", "# local\n")
        self.assert_refuses("tools/perf-lite/Build: changed")
        self.assert_refuses("tools/perf-lite/Build: changed", "--undo")
        (self.copy / "builtin.h").unlink()
        self.assert_refuses("tools/perf-lite/builtin.h: deleted")
        self.vendor("--force")
        self.assertTrue(files_under(self.tree) == clean)
        (self.source / "util/new.c").write_text("ours")
        (self.copy / "util/new.c").write_text("theirs")
        self.assert_refuses("tools/perf-lite/util/new.c: in the way")

    def test_the_kernels_own_edits_survive(self):
        self.vendor()
        makefile = self.tree / "tools/Makefile"
        append(makefile, "# theirs\n")
        self.vendor()
        hooked = makefile.read_text()
        makefile.write_text(hooked.replace("perf-lite: FORCE", "perf-lite: perf FORCE"))
        self.assert_refuses("tools/Makefile: the lines for perf-lite were changed")
        makefile.write_text(hooked)
        self.vendor("--undo")
        self.assertEqual(makefile.read_bytes(), self.pristine["tools/Makefile"][0] + b"# theirs\n")

    def test_the_builtin_stays_until_it_is_turned_off(self):
        for options in (["--builtin"], []):
            self.vendor(*options)
            self.assertEqual(self.changed_kernel_files(), sorted(HOOKED + HOOKED_FOR_BUILTIN))
        self.assertEqual((self.tree / "tools/perf/perf.c").read_text().count("cmd_jitinj"), 1)
        for options in (["--builtin-only"], []):
            self.vendor(*options)
            self.assertEqual(self.changed_kernel_files(), HOOKED_FOR_BUILTIN)
            self.assertFalse((self.copy / "builtin-report.c").exists())
        self.vendor("--no-builtin")
        self.assertEqual(self.changed_kernel_files(), HOOKED)

    def test_perf_lists_the_builtin_and_packs_its_source(self):
        self.vendor("--builtin")
        perf = self.tree / "tools/perf"
        self.assertRegex(self.call("sh", "util/generate-cmdlist.sh", cwd=perf).out,
                         r'\{"jitinj", "[^"]{20,79}"\},')
        self.assertIn("--jit-dir", (perf / "Documentation/perf-jitinj.txt").read_text())
        self.assertIn("tools/perf-lite", (perf / "MANIFEST").read_text().split())

    def test_a_clone_in_place_is_only_hooked_in(self):
        self.source.rename(self.copy)
        append(self.copy / "Build", "# local\n")
        clone = files_under(self.copy)
        self.vendor(source=self.copy)
        self.assertEqual(self.changed_kernel_files(), HOOKED)
        self.vendor("--undo", source=self.copy)
        self.assertEqual(self.changed_kernel_files(), [])
        self.assertTrue(files_under(self.copy) == clone)

    def test_a_tree_that_it_cannot_edit_is_left_alone(self):
        (self.tree / "tools/perf/builtin.h").write_text("\n")
        self.assert_refuses("by hand, then run again:\nint cmd_jitinj(", "--builtin")
        self.vendor()
        (self.copy / "VENDORED").write_text("<<<<<<< HEAD\n")
        self.assert_refuses("VENDORED is damaged")
        (self.tree / "tools/build/Makefile.build").unlink()
        self.assert_refuses("name the top of a kernel tree")


class Building(TreeCase):
    def test_the_kernels_makefiles_build_test_install_and_clean_it(self):
        self.vendor()
        vendored = files_under(self.tree)
        out = self.folder("out")

        done = self.make(self.tree / SELFTESTS, "TARGETS=perf-lite", "FORCE_TARGETS=1", f"O={out}",
                         "USERCFLAGS=-O0 -g1", "run_tests")
        self.assertNotIn("warning:", done.err)
        self.assertRegex(done.out, r"(?m)^K?TAP version")
        self.assertEqual(re.findall(r"(?m)^(ok|not ok) \d+ selftests: perf-lite: (.*)", done.out),
                         [("ok", path.stem) for path in sorted(TOP.glob("tests/unit/*.c"))])

        # With the same folder and flags, the rest reuses the selftests' objects.
        objects = out / "kselftest/perf-lite/build"
        settings = [f"O={objects}", "CFLAGS=-O2 -g -O0 -g1"]
        self.assertTrue((objects / "util/base/.vec.o.cmd").exists(), "tools/build was not used")
        done = self.make(self.copy, *settings, f"prefix={self.dir}/usr", "install", "builtin")
        self.assertNotIn("warning:", done.err)
        self.assert_injects(self.dir / "usr/bin/perf-lite", "inject", "-j")
        self.assertEqual(self.global_names(objects / "jitinj.o"), ["cmd_jitinj"])
        self.assertTrue(files_under(self.tree) == vendored, "O= left files in the source tree")

        (objects / "theirs.o").touch()
        self.make(self.copy, *settings, "clean")
        self.assertEqual(list(files_under(objects)), ["theirs.o"])

    def test_the_rules_in_the_tools_makefile(self):
        self.vendor()
        out = self.folder("out")
        (self.copy / "Makefile").write_text(
            "include scripts/kernel/engine.mk\n.DEFAULT_GOAL := all\n"
            "all install clean:\n\t@echo $@ in $(OUTPUT)\n")
        for rule, goal in (("", "all"), ("_install", "install"), ("_clean", "clean")):
            self.assertIn(f"{goal} in {out}/perf-lite/\n",
                          self.make(self.tree / "tools", f"O={out}", "perf-lite" + rule).out)
        self.assertRegex(self.make(self.tree / "tools", "help").out, r"  perf +- .*\n  perf-lite ")
        # The other tools are not in this tree, so make only lists its rules.
        rules = self.make(self.tree / "tools", "-qp", "help", status=1).out
        for goal, rule in ("all", ""), ("install", "_install"), ("clean", "_clean"):
            self.assertIn(f"perf-lite{rule}", re.search(rf"(?m)^{goal}:.*", rules)[0].split())

    def test_the_builtin_alone_has_all_that_it_needs(self):
        self.vendor("--builtin-only")
        settings = [f"O={self.folder('out')}", "CFLAGS=-O0 -ffunction-sections -fdata-sections"]
        self.assertEqual(self.make(self.copy, *settings).err, "")
        libraries = self.make(self.copy, *settings, "-s", "print-PL_LIBS").out.split()
        self.call("gcc", "-o", "jitinj", "-xc", "-", "-xnone", "out/jitinj.o", *libraries,
                  input=b"""
            int cmd_jitinj(int argc, const char **argv);
            int main(int argc, const char **argv) { return cmd_jitinj(argc, argv); }""")
        self.assert_injects(self.dir / "jitinj")
