# SPDX-License-Identifier: GPL-2.0-only
"""record -p on a JVM that was started without the agent, and without frame pointers."""
import os
import re
import shutil
import signal
import subprocess
from pathlib import Path

from lib.java import INTERPRETED_CALLERS, NEWEST_JAVA, HotCase, classes


def remove_folders(pid):
    for dump in list(Path("/tmp").glob(f"perf-lite-jvm.*/jit-{pid}.dump")):
        shutil.rmtree(dump.parent)


class AttachCase(HotCase):
    def setUp(self):
        super().setUp()
        self.need_no_emulator()
        self.need_recording()

    def start(self, *words, wrapper=()):
        """Starts a JVM, and returns once its main method runs."""
        jvm = subprocess.Popen([*wrapper, *self.command(*words)], cwd=self.dir, env=self.env,
                               stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        self.addCleanup(Path(f"/tmp/.java_pid{jvm.pid}").unlink, missing_ok=True)
        self.addCleanup(remove_folders, jvm.pid)
        self.addCleanup(jvm.stdout.close)
        self.addCleanup(jvm.wait)
        self.addCleanup(jvm.kill)
        self.assertEqual(jvm.stdout.readline(), "started\n")
        return jvm

    def record_for_a_while(self, pid):
        """Until the JVM has had 20 ticks of CPU time, however busy the machine is."""
        script = ('ticks() { cut -d " " -f 14 "/proc/$0/stat"; }; end=$(($(ticks) + 20)); '
                  'while [ "$(ticks)" -lt $end ]; do sleep 0.1; done')
        self.lite("record", "-q", "-p", pid, "sh", "-c", script, pid)

    def assert_unharmed(self, jvm):
        """It still runs, ends as SIGTERM ends a JVM, and has printed nothing of its own."""
        jvm.terminate()
        said = re.findall(r"^(?!WARNING: .*(?:[Aa]gent|serviceability)).+", jvm.communicate()[0],
                          re.M)
        self.assertEqual((jvm.returncode, said), (128 + signal.SIGTERM, []))


class Attaching(AttachCase):
    def test_twice_and_the_agent_lets_go(self):
        jvm = self.start(*INTERPRETED_CALLERS, "Hot", "60000")
        for _ in range(2):
            self.record_for_a_while(jvm.pid)
            self.assert_hot_stacks()
        maps = Path(f"/proc/{jvm.pid}/maps").read_text()
        self.assertNotIn(".dump", maps)
        self.assertEqual(len(set(re.findall(r"/tmp/perf-lite-jvm\.\w+", maps))), 1)
        self.assert_unharmed(jvm)


class AttachingToNewestJava(Attaching):
    java = NEWEST_JAVA


class Obstacles(AttachCase):
    def test_a_jvm_that_forbids_it_is_left_alone(self):
        jvm = self.start("-XX:+DisableAttachMechanism", "Hot", "60000")
        self.assertIn("it runs with -XX:+DisableAttachMechanism",
                      self.lite("record", "-p", jvm.pid, "sleep", "0.05").err)
        self.assert_unharmed(jvm)

    def test_one_visit_for_threads_in_any_order(self):
        jvm, other = (self.start("-XX:+DisableAttachMechanism", "Hot", "60000") for _ in range(2))
        first, second = sorted(map(int, os.listdir(f"/proc/{jvm.pid}/task")))[:2]
        done = self.lite("record", "-t", f"{first},{other.pid},{second}", "true")
        self.assertEqual(done.err.count("it runs with -XX:+DisableAttachMechanism"), 2)

    def test_a_jvm_that_would_die_of_the_signal(self):
        jvm = self.start("-Xrs", *INTERPRETED_CALLERS, "Hot", "60000")
        self.record_for_a_while(jvm.pid)
        self.assert_hot_stacks()
        self.assertIsNone(jvm.poll())

    def assert_attaches_in_container(self, *entering):
        unshare = [self.need("unshare"), "-mpf", "--mount-proc", "--kill-child"]
        if os.geteuid() or self.call(*unshare, "true", status=None).returncode:
            self.skipTest("only root can make such a container")
        shutil.copy(classes() / "Hot.class", self.dir)
        script = (f'mount -t tmpfs none /tmp && cp Hot.class /tmp && mkdir "{classes()}" && '
                  f'cp /tmp/Hot.class "{classes()}" && cd /tmp && '
                  'exec setpriv --reuid 4321 --regid 4321 --clear-groups --pdeathsig keep "$@"')
        outer = self.start(*INTERPRETED_CALLERS, "Hot", "60000",
                           wrapper=[*unshare, *entering, "sh", "-c", script, "sh"])
        pid = Path(f"/proc/{outer.pid}/task/{outer.pid}/children").read_text().strip()
        self.record_for_a_while(pid)
        self.assert_hot_stacks()
        self.assertNotIn(".dump", Path(f"/proc/{pid}/maps").read_text())

    def test_in_a_container_as_another_user(self):
        self.assert_attaches_in_container()

    def test_in_a_container_that_is_a_chroot(self):
        (self.dir / "root").mkdir()
        self.assert_attaches_in_container(
            "sh", "-c", 'mount --rbind / root && exec chroot root env -C "$PWD" "$@"', "sh")
