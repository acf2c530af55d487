# SPDX-License-Identifier: GPL-2.0-only
"""What the tests of perf-lite record share."""
import atexit
import os
import re
import select
import shutil
import subprocess
import tempfile
import time
from collections import Counter
from functools import cache
from pathlib import Path

from lib.harness import TOP, UNDER_TEST, Case

WORKLOADS = TOP / "tests/workloads"
NOBODY = 65534
PARANOID = Path("/proc/sys/kernel/perf_event_paranoid")


@cache
def shared_folder():
    """Any user may read it."""
    folder = Path(tempfile.mkdtemp(prefix="lite-test.")).resolve()
    folder.chmod(0o755)
    atexit.register(shutil.rmtree, folder)
    return folder


@cache
def recorded():
    """The program of recorded.c, without frame pointers."""
    program = shared_folder() / "recorded"
    subprocess.run(["cc", "-O2", "-g", "-fomit-frame-pointer", "-pthread", "-o", program,
                    WORKLOADS / "recorded.c"], check=True)
    return program


@cache
def program_for_all():
    return shutil.copy(UNDER_TEST[0], shared_folder())


@cache
def refusal():
    """Why this user may not record here; or nothing."""
    done = subprocess.run([*UNDER_TEST, "record", "--no-jit", "-o", "-", "true"],
                          capture_output=True)
    text = done.stderr.decode()
    return text.strip() if "perf_event_paranoid" in text else ""


def weight(stacks, pattern):
    """The sum of the folded stacks that match."""
    return sum(number for stack, number in stacks.items() if re.search(pattern, stack))


def wait_for_size(path, size):
    deadline = time.monotonic() + 60
    while time.monotonic() < deadline and not (path.exists() and path.stat().st_size > size):
        time.sleep(0.02)


class RecorderCase(Case):
    def setUp(self):
        super().setUp()
        self.need_no_emulator()
        if refusal():
            self.skipTest(refusal())
        self.temporary = self.home / "tmp"
        self.temporary.mkdir()
        self.env["TMPDIR"] = str(self.temporary)

    def need_root(self):
        if os.getuid():
            self.skipTest("this needs root")

    def as_ordinary_user(self, *arguments, before=(), **options):
        """Runs perf-lite as a user who may not sample the kernel."""
        if PARANOID.read_text().strip() != "2":
            self.skipTest("kernel.perf_event_paranoid is not 2")
        if os.getuid():
            return self.call(*before, *UNDER_TEST, *arguments, **options)
        for folder in (self.dir, self.home, self.temporary):
            os.chown(folder, NOBODY, NOBODY)
        return self.call(*before, program_for_all(), *arguments, user=NOBODY, group=NOBODY,
                         extra_groups=[], **options)

    def record_user(self, *arguments, **options):
        """Reading the kernel's symbols would take most of a short test's time."""
        return self.lite("record", "-e", "cpu-clock:u", *arguments, **options)

    def folded(self, *options, value="count"):
        text = self.lite("export", "--format", "folded", "--value", value, *options).out
        stacks = Counter()
        for line in text.splitlines():
            stack, _, number = line.rpartition(" ")
            stacks[stack] += int(number)
        return stacks

    def assert_most(self, stacks, pattern, share, among=""):
        whole = weight(stacks, among)
        self.assertGreater(whole, 10, stacks)
        self.assertGreaterEqual(weight(stacks, pattern), share * whole, stacks.most_common(5))

    def start(self, *command, **options):
        """A process in a group of its own, with pipes, that does not outlast the test."""
        process = subprocess.Popen([str(word) for word in command], cwd=self.dir, env=self.env,
                                   stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0,
                                   stderr=subprocess.PIPE, start_new_session=True, **options)
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(lambda: process.poll() is None and os.killpg(process.pid, 9))
        return process

    def read_line(self, process):
        self.assertTrue(select.select([process.stdout], [], [], 60)[0], "no line came")
        return process.stdout.readline().decode().strip()
