# SPDX-License-Identifier: GPL-2.0-only
"""inject -j on real runtimes, held against stock perf's own."""
import re
import subprocess
import time

from lib.harness import TOP
from lib.injecting import UNKNOWN
from lib.profiled import ProfileCase


class Live(ProfileCase):
    def inject_both(self, case, *options):
        source = self.record(case, *options)
        done = self.inject(source=source)
        self.perf("perf", "inject", "-j", "-i", source, "-o", "theirs.data")
        self.assert_valid_packs(self.packs())
        return done

    def compare(self, case, hot):
        done = self.inject_both(case)
        self.assertRegex(done.err, r"JIT samples: [1-9]\d* named")
        theirs = self.stacks("perf", "theirs.data")
        self.assertTrue(any(re.search(hot, stack[0]) for stack in theirs if stack))
        for perf in self.perfs():
            # Only the installed perf can be sure to name native code as it did for theirs.
            is_jit = self.jit_frames(perf)
            ours = self.stacks(perf)
            self.assertEqual(list(map(len, ours)), list(map(len, theirs)))
            differing = {(mine, other)
                         for stacks in zip(ours, theirs, is_jit)
                         for mine, other, jit in zip(*stacks)
                         if mine != other and other != UNKNOWN and (jit or perf == self.perfs()[0])}
            self.assertEqual(differing, set(), perf)
        self.assert_jit_profile_like_perf(f"{case}/perf.data", "theirs.data", hot)

    def jit_frames(self, perf):
        out = self.perf("perf", "script", "-i", "theirs.data", "-F", "tid,ip,dso",
                        "--no-inline").out
        return [["/jitted-" in line for line in sample.strip("\n").splitlines()[1:]]
                for sample in out.split("\n\n") if sample.strip()]

    def hot_line(self, perf, path, symbol):
        out = self.perf(perf, "report", "-i", path, "--stdio", "--no-children", "-g", "none", "-q",
                        "--sort", "sym,srcline", "--no-inline").out
        return next(line.split()[-1] for line in out.splitlines() if f"] {symbol} " in line)


class Runtimes(Live):
    def test_node(self):
        self.compare("node", "fib")

    def test_node_reusing_addresses(self):
        self.compare("node-reuse", r"gen\d+")

    def test_openjdk(self):
        self.compare("java", "LW;fib")

    def test_llvm(self):
        self.compare("lli", "fib")

    def test_erlang(self):
        self.compare("erlang", "w:fib")

    def test_php(self):
        self.compare("php", r"JIT|TRACE")

    def test_dotnet(self):
        self.compare("dotnet", "W::Fib")

    def test_julia(self):
        self.compare("julia", "julia_fib")

    def test_qemu(self):
        self.compare("qemu", "guest|fib")

    def test_ruby_has_only_a_map(self):
        source = self.record("ruby")
        expected = self.stacks("perf", source)
        done = self.inject(source=source)
        self.assertRegex(done.err, r"0 dumps and 1 perf map(.|\n)*named \(\d+ from a map\)")
        self.assert_valid_packs(self.packs())
        # Its lines overlap, and perf does not let the later one win: compare only the names.
        self.assertEqual(*([[frame.split("+0x")[0] for frame in stack] for stack in stacks]
                           for stacks in (self.stacks("perf"), expected)))
        self.assertIn("jitted-", self.perf("perf", "report", "-i", "out.data", "-v", "--stdio").out)

    def test_php_shares_code_across_a_fork(self):
        self.assertIn(" 0 unnamed", self.inject(source=self.record("php-fork")).err)
        for perf in self.perfs():
            out = self.perf(perf, "script", "-i", "out.data", "-G", "-F", "pid,ip,sym").out
            for function in ("lp", "late"):
                pids = set(re.findall(rf"^ *(\d+) .*\${function}\$", out, re.M))
                self.assertEqual(len(pids), 2, function)


class Unwinding(Live):
    def compare_unwinding(self, case, function, *options):
        self.inject_both(case, *options)
        for perf in self.perfs():
            self.perf(perf, "inject", "-j", "-i", f"{case}/perf.data", "-o", "theirs.data")
            ours, theirs = (sum(any(function in frame for frame in stack) and
                                any(frame.startswith("__libc_start") for frame in stack)
                                for stack in self.stacks(perf, path))
                            for path in ("out.data", "theirs.data"))
            self.assertGreaterEqual(ours, max(theirs, 20), perf)

    def test_cpython(self):
        self.compare_unwinding("python", "py::fib", "-k", "mono", "-F", "99", "--call-graph",
                               "dwarf,32768")

    def test_node(self):
        self.compare_unwinding("node", "fib", "-k", "mono", "-F", "99", "--call-graph", "dwarf")


class Lines(Live):
    def annotation(self, perf, name):
        out = self.perf(perf, "annotate", "-i", "out.data", "--stdio", name).out
        self.assertRegex(out, r"[1-9]\d*\.\d\d +: +[0-9a-f]+:\s+\w+")
        return out

    def test_llvm_hot_line_is_the_native_one(self):
        self.inject(source=self.record("lli"))
        self.call("clang-14", "-O1", "-gdwarf-4", "w.ll", "-o", "native", cwd=self.dir / "lli")
        self.perf("perf", "record", "-q", "-o", "native.data", "lli/native")
        for perf in self.perfs():
            self.assertEqual(self.hot_line(perf, "out.data", "loop"),
                             self.hot_line(perf, "native.data", "loop"))
            self.assertIn("imul", self.annotation(perf, "loop"))

    def test_node_lines_and_annotation(self):
        self.inject(source=self.record("node"))
        for perf in self.perfs():
            out = self.perf(perf, "report", "-i", "out.data", "--stdio", "--no-children", "-g",
                            "none", "-q", "--dsos", "node-jit.so", "--sort", "srcline").out
            self.assertRegex(out.strip().splitlines()[0], r"w\.js:([2-9]|10)\b")
        # Not with 6.12, which can crash on jumps out of a mapping, after its own inject too.
        name = re.search(r"(JS|LazyCompile):\*fib.*", "\n".join(self.symbols(self.packs()[0])))[0]
        self.assertIn("return fib(n - 1) + fib(n - 2);", self.annotation("perf", name))


class Recordings(Live):
    def record_node(self, *options):
        self.need_recording()
        self.call("perf", "record", "-N", "-q", "-g", "-o", "perf.data", *options, "--",
                  self.need("node"), "--perf-prof", TOP / "tests/workloads/w.js", "300")

    def assert_fib_is_named(self, done):
        self.assertRegex(done.err, r" [1-9]\d* named")
        for perf in self.perfs():
            self.assertTrue(any("fib" in stack[0] for stack in self.stacks(perf) if stack))

    def test_compressed(self):
        self.record_node("-k", "mono", "-z")
        self.assert_fib_is_named(self.inject())

    def test_directory(self):
        self.record_node("-k", "mono", "--threads")
        self.assert_fib_is_named(self.inject())

    def test_two_events_with_different_sample_types(self):
        self.record_node("-k", "mono", "-e", "cpu-clock", "-e", "task-clock/call-graph=no/")
        self.assert_fib_is_named(self.inject())

    def test_pipe(self):
        self.need_recording()
        script = 'exec "$0" --perf-prof "$1" 300 >/dev/null'
        piped = self.call("perf", "record", "-N", "-q", "-g", "-k", "mono", "-o", "-", "--", "sh",
                          "-c", script, self.need("node"), TOP / "tests/workloads/w.js").stdout
        done = self.inject(source="-", target="-", input=piped)
        (self.dir / "out.data").write_bytes(done.stdout)
        self.assert_fib_is_named(done)

    def test_without_the_monotonic_clock(self):
        done = self.inject(source=self.record("node-reuse", "-F", "999", "-g"))
        self.assertEqual(len(self.warnings(done)), 1, done.err)
        self.assertIn("-k mono", done.err)
        # The workload runs gen0, gen1 and so on in turn, often at the same addresses.
        turns = [int(match[1]) for stack in self.stacks("perf")
                 for match in [re.search(r"gen(\d+)", stack[0])] if match]
        in_doubt = int((re.search(r"(\d+) in doubt", done.err) or [0, 0])[1])
        self.assertGreater(len(set(turns)), 40)
        self.assertLessEqual(sum(b < a for a, b in zip(turns, turns[1:])), in_doubt)
        self.assertLess(in_doubt, len(turns) / 2)

    def test_attaching(self):
        self.need_recording()
        node = subprocess.Popen([self.need("node"), "--perf-prof", "--always-sparkplug",
                                 TOP / "tests/workloads/many.js", "3000", "60"], cwd=self.dir)
        self.addCleanup(node.wait)
        self.addCleanup(node.kill)
        dump = self.dir / f"jit-{node.pid}.dump"
        while node.poll() is None and (not dump.exists() or dump.stat().st_size < 6 << 20):
            time.sleep(0.05)
        self.call("perf", "record", "-N", "-q", "-g", "-k", "mono", "-o", "perf.data", "-p",
                  node.pid, "sleep", "1")
        self.assertRegex(self.inject().err, r" [1-9]\d* named")
        self.assertTrue(any("work" in stack[0] for stack in self.stacks("perf") if stack))

    def test_containers_that_each_wrote_jit_1_dump(self):
        self.need_recording()
        unshare = "unshare --map-root-user --pid --fork --mount"
        if self.call("sh", "-c", f"{unshare} true", status=None).returncode:
            self.skipTest("namespaces cannot be made here")
        (self.dir / "app").mkdir()
        commands = ""
        for name in ("one", "two"):
            (self.dir / name).mkdir()
            (self.dir / f"{name}.js").write_text(
                f"function {name}(n) {{ return n < 2 ? n : {name}(n - 1) + {name}(n - 2); }}\n"
                f"for (const end = Date.now() + 300; Date.now() < end;) {name}(20);")
            commands += (f"{unshare} sh -c 'mount --bind {name} app && cd app && "
                         f"exec {self.need('node')} --perf-prof ../{name}.js' & ")
        self.call("perf", "record", "-N", "-q", "-k", "mono", "-o", "perf.data", "--", "sh", "-c",
                  commands + "wait")
        done = self.inject("--jit-dir", "one", "--jit-dir", "two")
        self.assertEqual(self.warnings(done), [])
        out = self.perf("perf", "script", "-i", "out.data", "-F", "pid,ip,sym").out
        pairs = set(re.findall(r"^ *(\d+) .*(?:JS|LazyCompile):.(one|two) ", out, re.M))
        self.assertEqual(sorted(name for _, name in pairs), ["one", "two"])
        self.assertEqual(len(dict(pairs)), 2)

    def test_build_ids_and_archive(self):
        self.record_node("-k", "mono")
        self.inject()
        pack, = self.packs()
        id = re.search(r"Build ID: (\w+)", self.call("eu-readelf", "-n", pack).out)[1]
        cached = [path for path in (self.home / ".debug").rglob("*") if path.is_file()]
        self.assertEqual(cached, [self.home / f".debug{pack}" / id / "elf"])
        for perf in self.perfs():
            self.assertIn(f"{id} {pack}", self.call(perf, "buildid-list", "-i", "out.data").out)
        self.call("perf", "archive", "out.data", status=None)
        self.assertIn(f"{id}/elf", self.call("tar", "tf", "out.data.tar.bz2").out)
        pack.unlink()
        self.assertIn("fib", self.call("perf", "script", "-i", "out.data").out)
