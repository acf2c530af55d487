# SPDX-License-Identifier: GPL-2.0-only
"""What the end-to-end tests stand on: a scratch folder, perf-lite, stock perfs, live recordings."""
import os
import re
import shlex
import shutil
import subprocess
import tempfile
import unittest
from functools import cache
from itertools import zip_longest
from pathlib import Path

from lib import expected

TOP = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("PERF_LITE_BUILD", TOP / "build"))
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "perf-lite"
REFERENCE = CACHE / "reference/perf"
# The plain program is for tests of memory use, which the sanitizers would spoil.
PLAIN = Path(os.environ.get("PERF_LITE", TOP / "perf-lite"))
# PERF_LITE_UNDER_TEST replaces the sanitized program, such as by "qemu-s390x PROGRAM".
UNDER_TEST = shlex.split(os.environ.get("PERF_LITE_UNDER_TEST", "")) or [
    BUILD / "sanitized/perf-lite"]
# With these, small functions get the same addresses from any compiler.
FIXED_LAYOUT = ["-nostdlib", "-falign-functions=256", "-Wl,--section-start=.text=0x1000"]
SKIP_STATUS = 4
SANITIZER_STATUS = 97


def remove_leavings(pids):
    """What runtimes, and perf's inject after them, put in /tmp whatever they are told."""
    for name in os.listdir("/tmp"):
        match = re.fullmatch(r"(?:perf|perfinfo|jit|jitted)-(\d+)(?:\.map|\.dump|-\d+\.so)", name)
        if match and match[1] in pids:
            Path("/tmp", name).unlink(missing_ok=True)


@cache
def reference_version():
    """Such as "6.12"; or None if scripts/reference-perf has not built a perf."""
    if not REFERENCE.exists():
        return None
    return re.search(r"\d+\.\d+", subprocess.check_output([REFERENCE, "--version"], text=True))[0]


class Case(unittest.TestCase):
    maxDiff = 3000
    # Set where the inputs are the same on every machine, so that tests/expected can stand in.
    has_expected_outputs = False

    def setUp(self):
        self.dir = Path(tempfile.mkdtemp(prefix="lite-test.")).resolve()
        self.addCleanup(shutil.rmtree, self.dir, ignore_errors=True)
        self.home = self.dir / "home"
        self.home.mkdir()
        self.compared = {}
        self.env = dict(os.environ, HOME=str(self.home), XDG_CACHE_HOME=str(CACHE.parent),
                        DEBUGINFOD_URLS="", PERF_CONFIG="/dev/null", LC_ALL="C", TZ="UTC",
                        ASAN_OPTIONS=f"exitcode={SANITIZER_STATUS}",
                        UBSAN_OPTIONS=f"exitcode={SANITIZER_STATUS}")
        for name in ("PERF_BUILDID_DIR", "JITDUMPDIR", "MAKEFLAGS"):
            self.env.pop(name, None)

    def call(self, *command, status=0, input=None, env=None, cwd=None, timeout=120, **options):
        """Runs a program in the scratch folder. The result has .out and .err as text too.

        status=None accepts any ordinary exit."""
        if input is None:
            options.setdefault("stdin", subprocess.DEVNULL)
        options.setdefault("stdout", subprocess.PIPE)
        done = subprocess.run([str(word) for word in command], cwd=cwd or self.dir, input=input,
                              env={**self.env, **(env or {})}, stderr=subprocess.PIPE,
                              timeout=timeout, **options)
        done.out = (done.stdout or b"").decode(errors="replace")
        done.err = done.stderr.decode(errors="replace")
        if status is not None or done.returncode < 0 or done.returncode == SANITIZER_STATUS:
            self.assertEqual(done.returncode, status, f"{done.args}\n{done.err[-3000:]}")
        return done

    def lite(self, *arguments, **options):
        return self.call(*UNDER_TEST, *arguments, **options)

    def assert_same_lines(self, ours, theirs):
        """Shows only the first line that differs, as a diff of long outputs takes minutes."""
        pairs = zip_longest(ours.splitlines(keepends=True), theirs.splitlines(keepends=True))
        for number, (our_line, their_line) in enumerate(pairs, 1):
            self.assertEqual(our_line, their_line, f"line {number}")

    def need(self, program):
        return shutil.which(program) or self.skipTest(f"{program} is not installed")

    def need_no_emulator(self):
        """For tests of this machine's kernel, or of how programs are found and started."""
        if "qemu-" in str(UNDER_TEST[0]):
            self.skipTest("the program runs under an emulator")

    def perf_6_12(self):
        """The perf built from the kernel source, whose output we match."""
        if reference_version() != "6.12":
            self.skipTest(
                f"this needs perf 6.12, and the kernel source here gives perf {reference_version()}"
                if reference_version() else "perf is not built; scripts/reference-perf builds it")
        return REFERENCE

    def assert_as_perf_6_12(self, words, ours, ask):
        """Our text is what ask(perf) returns or, without perf 6.12, what tests/expected holds.

        The words title the output there. With $PERF_LITE_ACCEPT set, perf's is written there."""
        if reference_version() == "6.12" or not self.has_expected_outputs:
            theirs = ask(self.perf_6_12())
            self.assertTrue(theirs)
            self.assert_same_lines(ours, theirs)
        if not self.has_expected_outputs:
            return
        test = self.id().removeprefix("e2e.")
        title = " ".join(map(str, words)).replace(str(self.dir), "DIR").strip()
        while title in self.compared:
            title += "'"
        self.compared[title] = expected.abridged(ours, self.dir)
        if os.environ.get("PERF_LITE_ACCEPT") and self.perf_6_12():
            expected.write(test, self.compared)
        self.assertEqual(self.compared[title], expected.read(test).get(title, ""),
                         f"tests/expected/{test}.txt differs at '{title}'. If the test changed, "
                         "run it with PERF_LITE_ACCEPT=1")

    def release(self):
        """The program of the last release, whose output and files we keep to."""
        done = self.call(TOP / "scripts/reference-release", status=None, timeout=600)
        if done.returncode == SKIP_STATUS:
            self.skipTest(done.err.strip())
        self.assertEqual(done.returncode, 0, done.err)
        return Path(done.out.strip(), "perf-lite")

    def perfs(self):
        """The installed perf and the one built from the kernel source, if they are there."""
        found = [path for path in (shutil.which("perf"), REFERENCE)
                 if path and os.path.exists(path) and
                 self.call(path, "--version", status=None).returncode == 0]
        return found or self.skipTest("perf is not installed")

    def perf(self, perf, *arguments, **options):
        """Runs a stock perf with its build-id cache off."""
        return self.call(perf, "--buildid-dir", "/dev/null", *arguments, **options)

    def need_recording(self):
        if self.call("bash", "-c", '. "$0" && can_record -g', TOP / "scripts/lib.sh",
                     status=None).returncode:
            self.skipTest("perf is missing, or recording call chains is not permitted")

    def record(self, case, *options, folder=None):
        """Records one of scripts/record's runtimes, and returns the path of its perf.data."""
        folder = self.dir / (folder or case)
        done = self.call(TOP / "scripts/record", case, folder, *options, status=None)
        if done.returncode == SKIP_STATUS:
            self.skipTest(done.err.strip())
        self.assertEqual(done.returncode, 0, done.err)
        tasks = self.perf("perf", "script", "-i", folder / "perf.data", "-G", "-F", "pid").out
        self.addCleanup(remove_leavings, set(re.findall(r"\d+", tasks)))
        return folder / "perf.data"

    def outside_files(self, variable):
        """Other people's files, from the folder that the variable names."""
        folder = os.environ.get(variable) or self.skipTest(f"${variable} names no folder")
        files = sorted(path for path in Path(folder).rglob("*") if path.is_file())
        self.assertTrue(files, f"{folder} is empty")
        return files

    def peak_memory(self, *arguments, status=0, **options):
        """The plain program's peak resident size, in MB."""
        self.call(self.need("/usr/bin/time"), "-f", "%M", "-o", self.dir / "peak", PLAIN,
                  *arguments, status=status, **{"stdout": subprocess.DEVNULL, **options})
        return int((self.dir / "peak").read_text().split()[-1]) / 1024
