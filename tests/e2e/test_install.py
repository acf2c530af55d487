# SPDX-License-Identifier: GPL-2.0-only
"""Installing from a tarball, a package and a clone, and running beside stock perf."""
import os
import re
import shutil

from lib.building import BuildCase, files_under
from lib.harness import TOP


class Install(BuildCase):
    def assert_complete(self, prefix, libdir="lib", packed=""):
        commands = re.findall(r"(?m)^   ([a-z0-9-]+) ", self.lite("help").out)
        pages = ["perf-lite", "perf-jitinj",
                 *(f"perf-lite-{name}" for name in commands if name not in ("help", "version"))]
        wanted = ["bin/perf-lite", "bin/perf-jitinj", "include/jitdump.h", f"{libdir}/libjitdump.a",
                  f"{libdir}/libjitdump.so", f"{libdir}/pkgconfig/libjitdump.pc",
                  "share/bash-completion/completions/perf-lite", "share/doc/perf-lite/vendoring.md",
                  f"share/man/man3/libjitdump.3{packed}",
                  *(f"share/man/man1/{page}.1{packed}" for page in pages)]
        if shutil.which("javac"):
            wanted.append("lib/perf-lite/libperf-lite-jvmti.so")
        self.assertEqual([name for name in wanted if not (prefix / name).is_file()], [])
        private = [path for path in prefix.rglob("*") if not path.stat().st_mode & 0o004]
        self.assertEqual(private, [])

    def assert_true_dependencies(self, package, program):
        depends = self.call("dpkg-deb", "-f", package, "Depends").out
        needed = re.findall(r"NEEDED.*\[(.*)\]", self.call("readelf", "-d", program).out)
        owners = self.call("dpkg", "-S", *(f"*/{library}" for library in needed)).out
        names = {entry.split()[0] for entry in depends.split(",")}
        for library in needed:
            providers = re.findall(rf"(?m)^([^:]+):.*/{re.escape(library)}$", owners)
            self.assertTrue(names & set(providers), f"{library} is not among {depends}")
        self.assertLessEqual(names, set(re.findall(r"(?m)^[^:]+", owners)))

    def assert_plugs_into_perf(self, prefix):
        env = {"PATH": f"{prefix}/bin:{os.environ['PATH']}", "MANPATH": f"{prefix}/share/man"}
        for perf in self.perfs():
            # A copy, as the original may be in a folder that only its owner can enter.
            perf = shutil.copy(perf, self.dir / "perf")
            self.assert_injects(perf, "jitinj", env=env)
            self.assertRegex(self.as_user(perf, "lite", "report", env=env).out,
                             r"100\.00% .* hot\n")
            for command, title in (("jitinj", "perf-lite-jitinj - "), ("lite", "perf-lite - ")):
                self.assertIn(title, self.as_user(perf, command, "--help", env=env).out)

    def test_a_tarball_built_by_clang_and_its_package(self):
        for program in ("asciidoctor", "clang", "dpkg-shlibdeps"):
            self.need(program)
        self.make(TOP, f"O={self.dir}/dist", "dist")
        tarball, = (self.dir / "dist").iterdir()
        self.call("tar", "-xf", tarball)
        source = self.dir / tarball.name.removesuffix(".tar.gz")
        unpacked = files_under(source)
        out, stage = self.dir / "out", self.dir / "stage area"
        settings = [f"O={out}", "CC=clang", "CFLAGS=-O0 -DMINE", "WERROR=1"]
        places = [f"DESTDIR={stage}", "prefix=/opt/lite"]

        log = self.make(source, *settings, *places, "V=1", "install", umask=0o077).out
        compiles = re.findall(r"(?m)^.* -c .*\.c$", log)
        self.assertGreater(len(compiles), 100)
        self.assertEqual([line for line in compiles if not re.match("clang .*-DMINE", line)], [])
        self.assertEqual(self.make(source, *settings, "-s", "deb", umask=0o077).out, "")
        self.assertTrue(files_under(source) == unpacked, "O= left files in the source")
        package, = out.glob("*.deb")
        package = shutil.copy(package, self.dir)
        self.make(source, *settings, "clean")
        self.assertEqual(list(files_under(out)), [])

        stage.chmod(0o755)
        self.assert_complete(stage / "opt/lite")
        self.assertIn("prefix=/opt/lite\n",
                      (stage / "opt/lite/lib/pkgconfig/libjitdump.pc").read_text())
        self.assert_injects(stage / "opt/lite/bin/perf-lite", "inject", "-j")
        self.make(source, *settings, *places, "uninstall")
        self.assertEqual(list(files_under(stage)), [])

        shutil.rmtree(source)
        usr = self.dir / "root/usr"
        self.call("dpkg-deb", "-x", package, usr.parent)
        triple = self.call("dpkg-architecture", "-q", "DEB_HOST_MULTIARCH").out.strip()
        self.assert_complete(usr, f"lib/{triple}", ".gz")
        self.assert_true_dependencies(package, usr / "bin/perf-lite")
        self.assert_injects(usr / "bin/perf-lite", "inject", "-j")

    def test_a_clone_built_by_prefixed_tools_beside_stock_perf(self):
        for program in ("asciidoctor", "git", "man"):
            self.need(program)
        origin, clone = self.copy_project("origin"), self.dir / "my clone"
        for step in (["init"], ["add", "."], ["commit", "-m", "All"]):
            self.call("git", "-c", "user.name=test", "-c", "user.email=test@localhost", *step,
                      cwd=origin)
        self.call("git", "clone", origin.as_uri(), clone)

        # The tools work by their prefixed names, and fail by their plain ones.
        tools, broken = self.folder("tools"), self.folder("broken")
        for tool in ("gcc", "ld", "ar", "pkg-config"):
            (tools / f"cross-{tool}").write_text(f"#!/bin/sh\nPATH='{os.environ['PATH']}'\n"
                                                 f"exec {tool} \"$@\"\n")
            (tools / f"cross-{tool}").chmod(0o755)
            (broken / tool).symlink_to(shutil.which("false"))
        env = {"PATH": f"{broken}:{os.environ['PATH']}", "CFLAGS": "-O0"}
        settings = [f"CROSS_COMPILE={tools}/cross-", "prefix=~/usr", "NO_NCURSES=1"]

        done = self.make(clone, *settings, "-s", env=env)
        self.assertEqual(done.out + done.err, "")
        self.assertNotRegex(self.make(clone, *settings, "install", env=env).out, " (CC|LINK|GEN) ")
        self.assertEqual(self.call("git", "status", "--porcelain", cwd=clone).out, "")
        (clone / "util/output/export/flamegraph.css").touch()
        (clone / "util/inject/buildid-cache.h").touch()
        rebuilt = re.findall(r"CC +(.*)", self.make(clone, *settings, env=env).out)
        self.assertLessEqual({"util/output/export/flamegraph-page.o", "util/inject/inject.o"},
                             set(rebuilt))
        self.assertNotIn("util/base/vec.o", rebuilt)
        self.make(clone, "clean")
        self.assertEqual(self.call("git", "status", "--porcelain", "--ignored", cwd=clone).out, "")

        shutil.rmtree(clone)
        self.home.chmod(0o755)
        self.assert_complete(self.home / "usr")
        self.assert_plugs_into_perf(self.home / "usr")
        program = self.home / "usr/bin/perf-lite"
        self.assertNotIn("curses", self.call("readelf", "-d", program).out)
        done = self.call(program, "report", "--tui", "-f", "-i", "job/perf.data", status=1)
        self.assertIn("NO_NCURSES=1", done.err)

    def test_what_is_missing_is_named(self):
        out = f"O={self.dir}/out"
        done = self.make(TOP, out, "libraries", status=2,
                         env={"PKG_CONFIG_LIBDIR": str(self.dir), "PKG_CONFIG_PATH": ""})
        self.assertIn("libdw is missing: install libdw-dev (Debian, Ubuntu)", done.err)
        self.assertIn("ncursesw is missing: install libncurses-dev", done.err)
        self.assertIn("install asciidoctor",
                      self.make(TOP, out, "ASCIIDOCTOR=absent", "man", status=2).err)
        self.assertIn("path has a space", self.make(TOP, out + " two", "libraries", status=2).err)
