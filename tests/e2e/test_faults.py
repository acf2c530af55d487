# SPDX-License-Identifier: GPL-2.0-only
"""Full disks, signals, shrinking inputs, closed pipes and rivals. See test_damage for memory."""
import itertools
import os
import resource
import shlex
import shutil
import signal
import subprocess

from lib.harness import PLAIN, TOP, UNDER_TEST
from lib.perfdata import Parsed
from lib.tour import COMMANDS, DUMP, OUTPUT, PRINTERS, WRITERS, TourCase


def size_limit(size):
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


class FaultCase(TourCase):
    def after_an_earlier_run(self, command):
        """Leaves an output from other inputs in place. Sets .before, and .whole for this run."""
        self.furnish(3)
        self.outcome([PLAIN], command)
        self.furnish()
        shutil.rmtree(self.home / ".debug", ignore_errors=True)
        shutil.copytree(self.dir / "out", self.dir / "home/earlier")
        self.before = self.files()
        self.call(PLAIN, *command.split())
        self.whole = self.files()
        self.assertNotEqual(self.whole[OUTPUT], self.before[OUTPUT])
        self.sizes = [(self.dir / path).stat().st_size for path in self.whole
                      if self.whole[path] != self.before.get(path)]
        self.rewind()

    def rewind(self):
        shutil.rmtree(self.dir / "out")
        shutil.rmtree(self.home / ".debug", ignore_errors=True)
        shutil.copytree(self.dir / "home/earlier", self.dir / "out")

    def assert_nothing_partial(self, drafts=False):
        """Each file is as it was, or as it should become. Returns whether the output is new."""
        now = self.files()
        self.assertLessEqual(set(self.before), set(now))
        for path, digest in now.items():
            if not (drafts and "/.perf-lite." in path):
                self.assertIn(digest, (self.before.get(path), self.whole.get(path)), path)
        is_new = now[OUTPUT] == self.whole[OUTPUT]
        if is_new:
            self.assertLessEqual({path for path in self.whole if path.startswith("out/")}, set(now))
        return is_new


class FullDisk(FaultCase):
    def test_files(self):
        for command in WRITERS:
            self.after_an_earlier_run(command)
            for limit in {0, min(self.sizes) - 1, max(self.sizes) // 2, max(self.sizes) - 1}:
                with self.subTest(command=command, limit=limit):
                    done = self.lite(*command.split(), status=1, preexec_fn=size_limit(limit))
                    self.assertRegex(done.err, r"error: .*out/.*: File too large; make room")
                    self.assertFalse(self.assert_nothing_partial())

    def test_a_small_file_system(self):
        mount = "mount -t tmpfs -o size=$0 none out"
        self.furnish(400)
        if self.call("unshare", "-rm", "sh", "-c", mount, 4096, status=None).returncode:
            self.skipTest("no file system can be mounted here")
        script = f'{mount} && echo old >{OUTPUT} && ! "$@" && cat {OUTPUT} && ls -A out'
        for size in 4096, 8192, 32768:
            done = self.call("unshare", "-rm", "sh", "-c", script, size, *UNDER_TEST, "inject",
                             "-j", "-o", OUTPUT)
            self.assertIn("No space left on device; make room", done.err)
            self.assertRegex(done.out, r"^old\n(jitted-\w+\n)?result\n$")

    def test_standard_output(self):
        self.furnish()
        for command in [*PRINTERS, "help", "report -h"]:
            with self.subTest(command=command), open(self.home / "text", "ab") as text:
                text.truncate(1 << 20)
                done = self.lite(*command.split(), status=1, stdout=text,
                                 preexec_fn=size_limit((1 << 20) + 10))
                self.assertIn("<stdout>: cannot write: File too large", done.err)

    def test_temporary_files(self):
        self.furnish()
        done = self.lite("script", input=(self.dir / "perf.data").read_bytes(), status=1,
                         preexec_fn=size_limit(1000))
        self.assertIn("$TMPDIR: cannot write: File too large", done.err)


class ClosedPipe(FaultCase):
    def test_printers_stop_without_fuss_and_inject_fails(self):
        self.furnish()
        reader, writer = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, writer)
        for command in PRINTERS:
            with self.subTest(command=command):
                self.lite(*command.split(), stdout=writer, status=-signal.SIGPIPE)
                # Python ignores SIGPIPE, and so does a child that inherits that.
                done = self.lite(*command.split(), stdout=writer, restore_signals=False,
                                 status=None)
                self.assertEqual(bool(done.returncode), "cannot write: Broken pipe" in done.err)
                self.assertTrue(done.returncode or not command.startswith("inject"))


class Interrupted(FaultCase):
    """Something happens before each of the program's reads or changes in turn."""

    def setUp(self):
        super().setUp()
        if "PERF_LITE_UNDER_TEST" in os.environ:
            self.skipTest("a library can be preloaded only into the plain program")
        self.call("cc", "-D_GNU_SOURCE", "-shared", "-fPIC", "-o", "interrupt.so",
                  TOP / "tests/workloads/interrupt.c", "-ldl")

    def each_point(self, command, action, changes=True):
        env = dict(self.env, LD_PRELOAD=str(self.dir / "interrupt.so"), PERF_LITE_THREADS="1",
                   INTERRUPT_WITH=f"echo '<interrupted>' >&2; {action} </dev/null",
                   **{"INTERRUPT_CHANGES": "1"} if changes else {})
        for point in itertools.count(1):
            done = subprocess.run([PLAIN, *command.split()], cwd=self.dir, capture_output=True,
                                  env=dict(env, INTERRUPT_AT=str(point)), timeout=120,
                                  stdin=subprocess.DEVNULL,
                                  preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
            done.err = done.stderr.decode().replace("<interrupted>\n", "")
            if b"<interrupted>" not in done.stderr:
                self.assertGreater(point, 1, "it was never interrupted")
                return
            yield done

    def test_signals(self):
        for command, number in [*((command, signal.SIGKILL) for command in WRITERS),
                                (WRITERS[1], signal.SIGINT)]:
            with self.subTest(command=command, signal=number):
                self.after_an_earlier_run(command)
                for done in self.each_point(command, f"kill -{int(number)} $PPID"):
                    self.assertEqual(done.returncode, -number)
                    self.assert_nothing_partial(drafts=True)
                    self.rewind()

    def check_shrinking(self, command, name):
        whole, before = (self.dir / name).read_bytes(), (self.dir / name).stat()
        self.empty_out()
        usual = 0, self.call(PLAIN, *command.split()).stdout, self.files("out").get(OUTPUT)
        self.empty_out()
        for done in self.each_point(command, f"truncate -s 500 {name}", changes=False):
            (self.dir / name).write_bytes(whole)
            # Some outputs give the date of the file.
            os.utime(self.dir / name, ns=(before.st_atime_ns, before.st_mtime_ns))
            result = self.files("out").get(OUTPUT)
            self.empty_out()
            if (done.returncode, done.stdout, result) != usual:
                self.assertIn((done.returncode, bool(result)), [(0, bool(usual[2])), (1, False)])
                self.assertRegex(done.err, rf"{name}(:| is cut short at) offset .*; ")

    def test_a_recording_that_shrinks(self):
        self.furnish()
        for command in COMMANDS:
            if DUMP not in command:
                with self.subTest(command=command):
                    self.check_shrinking(command, "spe.data" if "spe" in command else "perf.data")

    def test_a_dump_that_shrinks(self):
        self.furnish()
        for command in WRITERS[1], "script -F +srcline", "annotate", f"jitdump -v {DUMP}":
            with self.subTest(command=command):
                self.check_shrinking(command, DUMP)

    def test_a_second_inject_into_the_same_folder(self):
        self.furnish()
        for ours, theirs in [(WRITERS[1], WRITERS[1]), (WRITERS[1], WRITERS[3]),
                             (WRITERS[1], "inject -j --jit-all -o out/other")]:
            alone = [self.outcome([PLAIN], command)[1] for command in (ours, theirs)]
            self.empty_out()
            with self.subTest(rival=theirs):
                for done in self.each_point(ours, f"{shlex.quote(str(PLAIN))} {theirs}"):
                    self.assertEqual(done.returncode, 0, done.err)
                    self.assertNotRegex(done.err, "error|build-id cache")
                    self.assertIn(self.files("out"), (alone[0] | alone[1], alone[1] | alone[0]))
                    for mapping in Parsed(self.dir / OUTPUT).mappings():
                        self.assertTrue("/jitted-" not in mapping[4] or os.path.exists(mapping[4]))
                    self.empty_out()
