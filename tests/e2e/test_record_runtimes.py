# SPDX-License-Identifier: GPL-2.0-only
"""Each real runtime under perf-lite record: it turns itself on, and leaves nothing behind."""
import os
import re
import signal
from pathlib import Path

from lib.harness import CACHE, UNDER_TEST, remove_leavings
from lib.recorder import WORKLOADS, RecorderCase, recorded, wait_for_size, weight

PYTHON = CACHE / "python/bin/python"
RUBY = CACHE / "ruby/bin/ruby"
DAEMON = "exec 3<&0; (read x <&3; test -f ${RUBYOPT#*-r}; echo $?) &"
PYTHON_LIBRARY = """
import ast, time
def main():
    tree = ast.parse(open(ast.__file__).read())
    while time.process_time() < 0.5:
        ast.unparse(tree)
main()
"""
PYTHON_RECURSION = """
def work(n): return sum(i for i in range(n))
def bottom(): work(12000000)
def down(depth):
    work(10000)
    down(depth - 1) if depth else bottom()
def main(): down(300)
main()
"""


class RuntimeCase(RecorderCase):
    def files(self):
        return {str(path.relative_to(self.dir)) for path in self.dir.rglob("*")}

    def pids(self):
        text = self.lite("script", "-G", "-F", "pid", "--show-task-events").out
        return set(re.findall(r"(?m)^ *(\d+)", text))

    def left_in_tmp(self):
        pids = self.pids()
        self.addCleanup(remove_leavings, pids)
        return [name for name in os.listdir("/tmp") if re.match("perf|jit", name) and
                pids & set(re.findall(r"\d+", name)[:1]) and
                os.path.getmtime(f"/tmp/{name}") > os.path.getmtime(self.home) - 1]

    def profile(self, *command, output="", **options):
        """Starts the runtime through a script. The result can only come from perf.data."""
        self.need(str(command[0]))
        before = self.files()
        done = self.record_user("-F", 499, "sh", "-c", '"$@"; exit $?', "sh", *command,
                                **options)
        self.assertRegex(done.out, rf"\A{output}\Z")
        self.assertRegex(done.err, r"\A(perf-lite: .*\n)+\Z")
        self.assertEqual(self.files() - before, {"perf.data"})
        self.assertEqual(self.left_in_tmp(), [])
        return self.folded()


class Runtimes(RuntimeCase):
    def test_node_under_npm(self):
        (self.dir / "package.json").write_text(
            f'{{"scripts": {{"test": "node {WORKLOADS}/w.js 400"}}}}')
        quiet = {"npm_config_cache": "/dev/null", "npm_config_update_notifier": "false"}
        stacks = self.profile("npm", "--silent", "--logs-max=0", "test", env=quiet)
        self.assert_most(stacks, r"(JS|Compile):\S*(fib|loop) .*w\.js", 0.2)
        self.assert_most(stacks, ";node::Start", 0.98, among=r"w\.js")

    def test_deno(self):
        stacks = self.profile(CACHE / "deno/bin/deno", "run", "-A", WORKLOADS / "w.js", 250,
                              env={"DENO_DIR": "/dev/null/none", "DENO_NO_UPDATE_CHECK": "1"})
        self.assert_most(stacks, r";__libc_start_main.*JS:\S*(fib|loop) ", 0.3)

    def test_bun(self):
        stacks = self.profile(CACHE / "bun/bin/bun", WORKLOADS / "w.js", 250)
        self.assert_most(stacks, r"JSC-\w+: (fib|loop)", 0.3)

    def test_cpython(self):
        stacks = self.profile(PYTHON, "-B", "-c", PYTHON_LIBRARY)
        self.assert_most(stacks, "py::unparse:", 0.5)
        self.assert_most(stacks, ";_start;.*;py::main:", 0.98, among="py::_Unparser")

    def test_deep_recursion_in_python(self):
        stacks = self.profile(PYTHON, "-B", "-c", PYTHON_RECURSION)
        self.assert_most(stacks, ";_start;.*;py::main:", 0.5, among="py::bottom")
        self.assertEqual({stack.count("py::down:") for stack in stacks
                          if "py::main" in stack and "py::bottom" in stack}, {301})

    def test_dotnet(self):
        self.call(self.need("mcs"), "-out:W.exe", WORKLOADS / "W.cs")
        (self.dir / "W.runtimeconfig.json").write_text(
            '{"runtimeOptions": {"framework": {"name": "Microsoft.NETCore.App", "version": '
            '"8.0.0"}, "configProperties": {"System.Globalization.Invariant": true}}}')
        stacks = self.profile(CACHE / "dotnet/lib/dotnet/dotnet", "W.exe", output=r"\d+\n")
        self.assert_most(stacks, "coreclr_execute_assembly.*W::Main.*W::(Fib|Loop)", 0.6)

    def test_erlang(self):
        self.call(self.need("erlc"), WORKLOADS / "w.erl")
        self.assert_most(self.profile("erl", "+S", 1, "-noshell", "-s", "w", "main"), "w:fib/1",
                         0.4)

    def test_julia(self):
        program = "f(n) = n < 2 ? n : f(n - 1) + f(n - 2); f(38)"
        stacks = self.profile(CACHE / "julia/bin/julia", "--startup-file=no", "-e", program)
        self.assert_most(stacks, ";main;.*;julia_f_", 0.15)

    def test_php(self):
        program = "function f($n) { return $n < 2 ? $n : f($n - 1) + f($n - 2); } f(34);"
        (self.dir / "f.php").write_text("<?php " + program)
        stacks = self.profile("php", "-dopcache.enable_cli=1", "-dopcache.jit_buffer_size=16M",
                              "-dopcache.file_update_protection=0", "-dopcache.jit=tracing",
                              "f.php")
        self.assert_most(stacks, r"TRACE-\d+\$f\$", 0.4)

    def test_ruby(self):
        program = ("def f(n) = n < 2 ? n : f(n - 1) + f(n - 2); f(34); "
                   "p ARGV, RubyVM::YJIT.enabled?, $stdin.read, ENV.keys.grep(/PERF_LITE_ST/)")
        stacks = self.profile(RUBY, "--yjit", "--disable-gems", "-e", program, "", "a b",
                              input=b"in", output=re.escape('["", "a b"]\ntrue\n"in"\n[]\n'))
        self.assert_most(stacks, r";ruby_run_node;.*\[JIT\] f@", 0.3)

    def test_ruby_keeps_its_interpreter_and_its_errors(self):
        self.assertEqual(self.lite("record", self.need(str(RUBY)), "--disable-gems", "-e",
                                   "p RubyVM::YJIT.enabled?").out, "false\n")
        self.assertEqual(self.lite("record", "-q", RUBY, "--yjit", "--disable-gems", "-e",
                                   "abort 'wrong'", status=1).err, "wrong\n")

    def test_ruby_runs_no_file_twice(self):
        (self.dir / "bundler").mkdir()
        (self.dir / "bundler/setup.rb").write_text("")
        (self.dir / "seed.rb").write_text("warn 'seeded'")
        ruby = [self.need(str(RUBY)), "--yjit", "--disable-gems"]
        is_named = "p File.read('/proc/self/cmdline').include?('yjit-' + 'perf')"
        for words, in_variable, expected in [("-r./seed", "", "false"), ("-wr ./seed", "", "false"),
                                             ("-r./bundler/setup", "-r./seed", "true")]:
            done = self.record_user("-q", *ruby, *words.split(), "-e", is_named,
                                    env={"RUBYOPT": in_variable})
            self.assertEqual((done.err.count("seeded"), done.out.strip()), (1, expected))

    def test_qemu(self):
        self.need("ld.lld")
        self.call(self.need("clang"), "--target=aarch64-linux-gnu", "-DGUEST", "-O1", "-g",
                  "-nostdlib", "-static", "-fuse-ld=lld", WORKLOADS / "w.c", "-o", "guest")
        stacks = self.profile(CACHE / "qemu/bin/qemu-execve-aarch64", "./guest")
        self.assert_most(stacks, "guest-0x|fib|loop", 0.15)

    def test_a_runtime_that_is_too_old(self):
        old = self.dir / "python3.9"
        old.write_bytes(Path("/bin/sh").read_bytes())
        old.chmod(0o755)
        done = self.record_user(old, "-c", "i=0; while [ $i -lt 30000 ]; do i=$((i+1)); done")
        self.assertIn("python3.9 is too old to name the functions that it runs", done.err)


class Settings(RuntimeCase):
    def test_the_users_values_stay(self):
        given = {"NODE_OPTIONS": "--no-warnings", "PYTHONPERFSUPPORT": "0"}
        done = self.record_user("-v", "printenv", *given, env=given)
        self.assertRegex(done.out, r"\A--no-warnings --perf-prof .*\n0\n\Z")
        self.assertIn("for node: NODE_OPTIONS=--no-warnings --perf-prof", done.err)

    def test_files_stay_for_a_child_that_outlives_the_command(self):
        for options in [], ["--no-inherit"]:
            recorder = self.start(*UNDER_TEST, "record", *options, "sh", "-c", DAEMON)
            self.assertEqual(recorder.wait(60), 0)
            recorder.stdin.close()
            self.assertEqual(self.read_line(recorder), "0")

    def test_and_after_the_recording_has_failed(self):
        """The header fits the limit on file size, and the first records do not."""
        script = f"until [ -e failed ]; do {recorded()} spin 20; done; {DAEMON}"
        recorder = self.start("prlimit", "--fsize=2000", *UNDER_TEST, "record", "sh", "-c", script)
        next(line for line in recorder.stderr if b"recording has failed" in line)
        (self.dir / "failed").touch()
        self.assertEqual(recorder.wait(60), 1)
        recorder.stdin.close()
        self.assertEqual(self.read_line(recorder), "0")
        self.assertIn(b"sh ran on unrecorded, so the dumps", recorder.stderr.read())


class Leftovers(RuntimeCase):
    def setUp(self):
        super().setUp()
        self.node = [self.need("node"), WORKLOADS / "w.js", 100]

    def kinds(self):
        names = [*os.listdir(self.dir), *self.left_in_tmp()]
        return sorted(re.sub(r"0x\w+|\d{2,}", "N", name) for name in names
                      if name not in ("home", "perf.data", "run"))

    def test_keep_dumps(self):
        self.record_user("--keep-dumps", *self.node)
        self.assertEqual(self.kinds(), ["isolate-N-N-v8.log", "jit-N.dump", "perf-N.map"])

    def test_a_pipe_carries_no_names_so_the_dumps_stay(self):
        done = self.record_user("-o", "-", *self.node)
        (self.dir / "perf.data").write_bytes(done.stdout)
        self.assertEqual(self.kinds(), ["jit-N.dump", "perf-N.map"])
        self.assertIn("kept 2 ", done.err)

    def test_no_other_file_is_removed(self):
        (self.dir / "jit-77.dump").write_text("earlier")
        (self.dir / "run").write_text(f"""
            touch jit-$$.dump isolate-0x1-$$-v8.log
            node --prof -e 1
            node --perf-prof {self.node[1]} 500""")
        self.record_user("sh", "run")
        self.assertEqual(self.kinds(), ["isolate-N-N-v8.log"] * 3 + ["jit-N.dump"] * 3)

    def test_a_log_that_the_user_asked_for_stays(self):
        runs = [[flag, "-e", 1] for flag in ("--log", "--log-function-events", "--log_ic",
                                             "--log-source-code", "--log_deopt")]
        (self.dir / "run").write_text("v8.setFlagsFromString('--log-function-events')\n"
                                      "eval('(() => 1)()')")
        runs.append(["-e", "eval(fs.readFileSync('run', 'utf8'))"])
        for number, words in enumerate(runs, 1):
            self.record_user("-o", "run.data", self.node[0], *words)
            self.assertEqual(len(list(self.dir.glob("isolate-*"))), number, words)

    def test_children_that_are_not_sampled(self):
        self.record_user("--no-inherit", "--switch-events", "sh", "-c", '"$@"; :', "-", *self.node)
        self.assertEqual((self.kinds(), os.listdir(self.temporary)), ([], []))
        shown = self.lite("script", "-G", "-F", "comm", "--show-switch-events").out
        self.assertIn("SWITCH", shown)
        self.assertNotIn("node", shown)

    def test_ctrl_c_loses_no_names(self):
        recorder = self.start(*UNDER_TEST, "record", *self.node[:2], 60000)
        wait_for_size(self.dir / "perf.data", 150000)
        os.killpg(recorder.pid, signal.SIGINT)
        self.assertEqual(recorder.wait(60), -signal.SIGINT)
        self.assertEqual(self.kinds(), [])
        self.assertGreater(weight(self.folded(), r"(JS|Compile):\S*fib "), 10)
