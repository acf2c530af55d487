# SPDX-License-Identifier: GPL-2.0-only
"""perf-lite record on programs whose true profile is known."""
import os
import re
import resource
import shlex
import signal
import time
from pathlib import Path

from lib.harness import CACHE, UNDER_TEST
from lib.recorder import RecorderCase, recorded, wait_for_size, weight

HOT = r";main;spin;outer;inlined_caller \(inlined\);hot;burn \(inlined\)"
WHOLE = r"^recorded;_start;.*" + HOT


class Stacks(RecorderCase):
    def test_whole_stacks_without_frame_pointers_or_perf(self):
        done = self.lite("record", "--", recorded(), "spin", 150, env={"PATH": "/nowhere"})
        stacks = self.folded()
        self.assert_most(stacks, WHOLE, 0.9)
        self.assertRegex(done.err, rf"perf-lite: wrote {weight(stacks, '')} samples to perf.data")
        self.assertEqual((self.dir / "perf.data").stat().st_mode & 0o777, 0o600)
        self.assertLess((self.dir / "perf.data").stat().st_size, 150 * 65528 / 50)
        self.assertEqual(weight(self.folded("--no-inline"), "inlined"), 0)
        self.assertEqual(list(self.temporary.iterdir()), [])

    def test_a_terminal_is_shown_the_hottest_function(self):
        controller, terminal = os.openpty()
        self.addCleanup(os.close, controller)
        self.addCleanup(os.close, terminal)
        self.call("sh", "-c", '"$@" 2>&1', "-", *UNDER_TEST, "record", recorded(), "spin", 80,
                  stdout=terminal)
        os.write(terminal, b"\0")
        text = b""
        while not text.endswith(b"\0"):
            text += os.read(controller, 4096)
        self.assertRegex(text.decode(), r"by their own time:\s+# +\d+\.\d\d%  burn +\S+\.c:\d+")
        self.assertNotIn("Hottest", self.lite("record", recorded(), "spin", 20).err)

    def test_a_program_without_a_build_id(self):
        self.call(self.need("objcopy"), "-R", ".note.gnu.build-id", recorded(), "recorded")
        self.record_user("./recorded", "spin", 80)
        self.assert_most(self.folded(), WHOLE, 0.8)

    def test_a_program_that_is_deleted_or_built_again(self):
        script = ("cp $0 recorded; sleep 1 | ./recorded serve 80; rm recorded; "
                  "cp /bin/true recorded; ./recorded")
        self.record_user("sh", "-c", script, recorded())
        self.assert_most(self.folded(), ";in_thread;spin;outer;", 0.9, among="^worker")

    def test_threads_and_children(self):
        self.record_user(recorded(), "family", 60)
        stacks = self.folded()
        for part in ("^worker;.*;in_thread;spin;", ";main;family;.*under_first", ";under_second"):
            self.assert_most(stacks, part, 0.2)
        self.record_user("--no-inherit", recorded(), "family", 60)
        self.assert_most(self.folded(), ";under_second", 0.8)

    def test_a_deep_stack_is_joined(self):
        done = self.record_user("-v", recorded(), "sink", 700, 200)
        self.assertRegex(done.err, r"[1-9]\d+ joined to earlier ones")
        stacks = self.folded()
        joined = r"^recorded;_start;.*;main;sink;(descend;){201}under_first"
        self.assert_most(stacks, joined, 0.5, among="under_first")
        self.assertEqual(weight(stacks, joined), weight(stacks, ";_start;.*under_first"))

    def test_a_stack_that_cannot_be_joined_is_marked_and_counted(self):
        done = self.record_user(recorded(), "plunge", 80, 200)
        stacks = self.folded()
        self.assert_most(stacks, r"^recorded;\[truncated\];descend;.*under_first", 0.8)
        self.assertEqual(weight(stacks, "main.*under_first"), 0)
        counted = f"{weight(stacks, 'truncated')} of {weight(stacks, '')} stacks"
        self.assertRegex(done.err, counted + r" start at \[truncated\]: \d+ are deeper than")
        for view in (["report"], ["script"], ["export", "--format", "flamegraph"]):
            shown = self.lite(*view)
            self.assertIn("[truncated]", shown.out)
            self.assertIn(counted + " are cut short", shown.err)

    def test_no_stack_is_joined_to_the_wrong_caller(self):
        for microseconds in (300, 5000):
            self.record_user(recorded(), "alternate", 300, microseconds)
            stacks = self.folded()
            self.assert_most(stacks, "under_second", 0.1)
            self.assertEqual(weight(stacks, ";first;.*under_second|;second;.*under_first"), 0)

    def test_other_methods(self):
        self.record_user("--call-graph", "dwarf,4096", recorded(), "plunge", 50, 10)
        self.assert_most(self.folded(), r"\[truncated\];(descend;){3,4}under_first", 0.7)
        self.record_user("--call-graph", "fp,20", recorded(), "spin", 30)
        self.assertRegex(self.lite("evlist", "-v").out, "CALLCHAIN.*sample_max_stack: 20")
        self.record_user("--call-graph", "no", recorded(), "spin", 50)
        self.assert_most(self.folded(), "^recorded;hot$", 0.7)


class Options(RecorderCase):
    def attrs(self, *options, **more):
        self.lite("record", *options, "true", **more)
        return self.lite("evlist", "-v").out

    def test_what_the_kernel_is_asked_for(self):
        self.assertRegex(self.attrs(), r"cycles|cpu-clock.*sample_freq }: 999,.*clockid: 1")
        self.assertRegex(self.attrs("-e", "cs:u", "-F", "77", "-k", "raw", "--sample-cpu",
                                    "--switch-events"),
                         r"sample_freq }: 77,.*\|CPU.*context_switch: 1.*clockid: 4")
        self.assertRegex(self.attrs("-e", "{task-clock,faults/period=7/}:u", "-c", "500000"),
                         r"task-clock.*: 500000,.*exclude_kernel.*\n.*: 7,.*exclude_kernel")

    def test_data_addresses(self):
        done = self.lite("record", "-e", "page-faults:u", "-c", 1, "-d", "--call-graph", "no",
                         recorded(), "pages", 0, 50)
        start, page = int(done.out, 16), resource.getpagesize()
        touched = [int(line.split()[0], 16) for line in
                   self.lite("script", "-F", "addr,ip,sym", "-S", "touch_pages").out.splitlines()]
        self.assertEqual([address for address in touched if start <= address < start + 50 * page],
                         list(range(start, start + 50 * page, page)))

    def test_an_event_from_sysfs(self):
        """This PMU is the kernel's software one under another name, where 2 is a page fault."""
        pmu = "bus/event_source/devices/soft/"
        for name, text in {"devices/system/cpu/online":
                           Path("/sys/devices/system/cpu/online").read_text(),
                           pmu + "type": "1\n", pmu + "format/what": "config:1-3\n",
                           pmu + "events/miss": "what=1\n"}.items():
            (self.dir / name).parent.mkdir(parents=True, exist_ok=True)
            (self.dir / name).write_text(text)
        for event in ("soft/what=1,period=1/u", "soft/miss,period=1/u"):
            self.lite("record", "-e", event, "--call-graph", "no", recorded(), "pages", 0, 500,
                      env={"SYSFS_PATH": str(self.dir)})
            self.assertIn(weight(self.folded(), "touch_pages"), range(500, 510))

    def test_delay(self):
        script = f"{recorded()} plunge 20 1; sleep 1; {recorded()} spin 50"
        done = self.lite("record", "-D", 1000, "sh", "-c", script)
        self.assertRegex(done.err, r"sh used a CPU for only 0\.\d+ of its .* record with --off-cpu")
        stacks = self.folded()
        self.assert_most(stacks, WHOLE, 0.7)
        self.assertEqual(weight(stacks, "plunge"), 0)

    def test_an_export_as_the_output(self):
        (self.dir / "out").mkdir()
        self.lite("record", "-o", "out/flame.svg", recorded(), "spin", 40)
        self.assertEqual(sorted(os.listdir(self.dir / "out")), ["flame.svg", "perf.data"])
        self.assertEqual((self.dir / "out/flame.svg").read_text(),
                         self.lite("export", "--format", "flamegraph", "-i", "out/perf.data").out)

    def test_a_pipe_as_the_output(self):
        done = self.record_user("-o", "-", "sh", "-c", f"echo said; {recorded()} spin 50")
        self.assertIn("said\n", done.err)
        (self.dir / "piped").write_bytes(done.stdout)
        self.assert_most(self.folded("-i", "piped"), WHOLE, 0.7)
        for perf in self.perfs():
            self.assertIn(" outer", self.perf(perf, "script", "-i", "-", input=done.stdout).out)

    def test_standard_output_by_another_name(self):
        done = self.record_user("-o", "/dev/stdout", "echo", "what it said")
        self.assertNotIn(b"what it said\n", done.stdout)
        self.assertIn("what it said\n", done.err)
        with open(os.devnull, "w") as nowhere:
            self.assertEqual(self.record_user("-qo", os.devnull, "echo", stdout=nowhere).err, "")

    def test_refusals(self):
        for words, status, message in [
            ([], 129, "give a command"),
            (["-F", "9", "-c", "9", "true"], 129, "either -F or -c"),
            (["-e", "cyclez", "true"], 129, "event 'cyclez': this machine has no such event"),
            (["-e", "cs:x/", "true"], 129, "terms go between two slashes"),
            (["-p", "2147483647"], 1, "there is no process 2147483647"),
            (["-o", "no/perf.data", "touch", "ran"], 1, "no/perf.data"),
            (["-e", "arm_spe/jitter=1/", "--keep-dumps", "touch", "ran", "a b"], 1,
             "perf record -e arm_spe/jitter=1/ touch ran 'a b'"),
        ]:
            self.assertIn(message, self.lite("record", *words, status=status).err)
        self.assertEqual(os.listdir(self.dir), ["home"])

    def test_the_whole_system_is_left_to_perf(self):
        self.assertIn("perf record -k mono -g -a -- sleep 1",
                      self.lite("record", "-a", "--", "sleep", 1, status=1).err)


class Scheduling(RecorderCase):
    def test_a_chosen_policy_stays(self):
        done = self.call(self.need("chrt"), "--batch", 0, *UNDER_TEST, "record", "sh", "-c",
                         "sleep 0.2; cut -d ' ' -f 41 /proc/$PPID/task/*/stat")
        self.assertEqual(set(done.out.split()), {str(os.SCHED_BATCH)})


class OtherReaders(RecorderCase):
    def test_stock_perf(self):
        for options in ([], ["-z", "-e", "cpu-clock,faults", "--switch-events"]):
            self.lite("record", *options, recorded(), "family", 30)
            fields = ["script", "--no-inline", "-F", "tid,time,event,ip,sym", "--ns"]
            ours = re.findall(r"\d+\.\d{9}:| hot$| outer$", self.lite(*fields).out, re.M)
            self.assertIn(" outer", ours)
            for perf in self.perfs():
                done = self.perf(perf, *fields)
                self.assertEqual(re.findall(r"\d+\.\d{9}:| hot$| outer$", done.out, re.M), ours)
                self.assertIn("under_first", self.perf(perf, "report", "--stdio").out)

    def test_samply(self):
        samply = self.need(str(CACHE / "samply/bin/samply"))
        self.record_user(recorded(), "spin", 50)
        self.call(samply, "import", "-s", "-n", "-o", "profile.json", "perf.data")
        lengths = re.findall(r'"samples":\{"length":(\d+)', (self.dir / "profile.json").read_text())
        self.assertEqual(sum(map(int, lengths)), weight(self.folded(), ""))

    def test_hotspot(self):
        found = [*Path("/usr/lib").glob("*/libexec/hotspot-perfparser")]
        parser = found[0] if found else self.skipTest("hotspot is not installed")
        self.record_user(recorded(), "spin", 50)
        done = self.call(parser, "--input", "perf.data", "--print-stats")
        self.assertIn(f"samples: {weight(self.folded(), '')}\n", done.out)
        self.assertIn(b"outer", self.call(parser, "--input", "perf.data").stdout)


class OrdinaryUser(RecorderCase):
    def test_whole_stacks_of_user_code(self):
        self.as_ordinary_user("record", recorded(), "spin", 80)
        self.assertRegex(self.lite("evlist", "-f").out, r"[:/]u\n")
        self.assert_most(self.folded("-f"), WHOLE, 0.8)

    def test_little_memory_may_be_locked(self):
        self.as_ordinary_user("record", recorded(), "spin", 80,
                              before=["sh", "-c", 'ulimit -l 0 && exec "$@"', "sh"])
        self.assert_most(self.folded("-f"), WHOLE, 0.8)

    def test_a_refusal_names_the_setting(self):
        done = self.as_ordinary_user("record", "-e", "cpu-clock:k", "touch", "ran", status=1)
        self.assertIn("sysctl kernel.perf_event_paranoid=1", done.err)
        self.assertEqual(os.listdir(self.dir), ["home"])

    def test_waits_are_given_by_thread(self):
        done = self.as_ordinary_user("record", "--off-cpu", recorded(), "waits", 30)
        self.assertIn("without stacks", done.err)
        self.assertIn("kernel.perf_event_paranoid", self.lite("report", "-f", "--off-cpu").err)
        (stack, waited), = self.folded("-f", "--off-cpu", value="period").items()
        self.assertRegex(stack, r"^recorded;\[thread \d+\]$")
        self.assertGreater(waited, 0.12e9)


class Waits(RecorderCase):
    def assert_waits(self):
        """A busy machine makes each wait longer, so only their least length is certain."""
        counts, times = self.folded("--off-cpu"), self.folded("--off-cpu", value="period")
        self.assertEqual(weight(counts, ";main;waits;long_waits;"), 4)
        self.assertIn(weight(counts, ";main;waits;short_waits;"), range(30, 41))
        self.assertGreater(weight(times, "long_waits"), 0.19e9)
        self.assertEqual(weight(times, "schedule"), 0)

    def test_our_recording(self):
        self.need_root()
        self.lite("record", "--off-cpu", recorded(), "waits", 50)
        self.assert_waits()
        self.assertRegex(self.lite("report", "--off-cpu").out,
                         r"(?s)event 'offcpu-time'.*\[\.\] long_waits")

    def test_the_tracepoint(self):
        self.need_root()
        private = ["unshare", "-m", "sh", "-c", "test -d /sys/kernel/tracing/events || "
                   'mount -t tracefs nodev /sys/kernel/tracing && exec "$@"', "sh"]
        if self.call(*private, "true", status=None).returncode:
            self.skipTest("tracefs cannot be mounted")
        words = ["-e", "sched:sched_switch", "--switch-events", recorded(), "waits", 50]
        self.call(*private, self.perfs()[0], "record", "-N", "-o", "perf.data", "--call-graph",
                  "dwarf", *words)
        self.assert_waits()
        self.call(*private, *UNDER_TEST, "record", *words)
        self.assert_waits()
        self.assertIn("prev_comm=recorded", self.lite("script").out)
        for perf in self.perfs():
            self.assertRegex(self.perf(perf, "script").out, "sched_switch: (prev_comm=)?recorded")


class Attaching(RecorderCase):
    def setUp(self):
        super().setUp()
        self.server = self.start(recorded(), "serve", 60000)
        self.assertEqual(self.read_line(self.server), "ready")

    def test_a_process_for_a_while(self):
        self.record_user("-p", self.server.pid, "--off-cpu", "--", recorded(), "plunge", 150)
        self.assertIsNone(self.server.poll())
        self.assert_most(self.folded(), "^worker;.*;in_thread;spin;outer;", 0.9)
        asleep = self.folded("--off-cpu", value="period")
        self.assertGreater(asleep[f"recorded;[thread {self.server.pid}]"], 0.15e9)

    def test_a_thread_until_it_ends(self):
        tid = max(map(int, os.listdir(f"/proc/{self.server.pid}/task")),
                  key=lambda tid: tid != self.server.pid)
        recorder = self.start(*UNDER_TEST, "record", "-t", tid)
        wait_for_size(self.dir / "perf.data", 15000)
        self.server.stdin.close()
        self.assertEqual(recorder.wait(60), 0)
        self.assert_most(self.folded(), "^worker;.*;hot;", 0.8)

    def test_ctrl_c_leaves_the_process_running(self):
        recorder = self.start(*UNDER_TEST, "record", "-p", self.server.pid)
        wait_for_size(self.dir / "perf.data", 15000)
        os.killpg(recorder.pid, signal.SIGINT)
        self.assertEqual(recorder.wait(60), 0)
        self.assertIsNone(self.server.poll())
        self.assertNotIn("killed", self.lite("report").err)


class TheProgram(RecorderCase):
    def test_its_streams_and_status(self):
        done = self.record_user("-q", "sh", "-c", "cat; echo wrong >&2; exit 42", status=42,
                                input=b"given\0\xff")
        self.assertEqual((done.stdout, done.stderr), (b"given\0\xff", b"wrong\n"))
        self.record_user("sh", "-c", "kill -USR1 $$", status=-signal.SIGUSR1)

    def test_it_inherits_what_it_would_unprofiled(self):
        script = ("grep -E '^Sig(Blk|Ign)' /proc/self/status; ls /proc/self/fd; "
                  "cat /proc/self/limits; nice; umask; env | grep -v ^_= | sort")
        outer = ["sh", "-c", "trap '' HUP; ulimit -Sn 200; exec \"$@\" 7</dev/null", "sh"]
        self.assertEqual(self.call(*outer, *UNDER_TEST, "record", "--no-jit", "sh", "-c",
                                   script).out, self.call(*outer, "sh", "-c", script).out)

    def test_each_signal_comes_once(self):
        recorder = self.start(*UNDER_TEST, "record", recorded(), "signals", 30)
        self.assertEqual(self.read_line(recorder), "ready")
        for send, number in [(os.killpg, signal.SIGINT), (os.kill, signal.SIGUSR1),
                             (os.kill, signal.SIGINT), (os.killpg, signal.SIGHUP),
                             (os.kill, signal.SIGTERM)]:
            send(recorder.pid, number)
            self.assertEqual(self.read_line(recorder), str(int(number)))
            time.sleep(0.1)
        self.assertEqual(recorder.wait(60), 0)


class Faults(RecorderCase):
    def test_ctrl_c_ends_with_a_whole_file(self):
        recorder = self.start(*UNDER_TEST, "record", recorded(), "spin", 60000)
        wait_for_size(self.dir / "perf.data", 15000)
        os.killpg(recorder.pid, signal.SIGINT)
        self.assertEqual(recorder.wait(60), -signal.SIGINT)
        self.assertNotIn("killed", self.lite("report").err)
        self.assert_most(self.folded(), WHOLE, 0.8)
        for perf in self.perfs():
            self.assertIn("outer", self.perf(perf, "report", "--stdio").out)

    def test_an_export_can_be_interrupted(self):
        """Nobody reads the export, so it would never end."""
        os.mkfifo(self.dir / "flame.svg")
        recorder = self.start(*UNDER_TEST, "record", "-o", "flame.svg", recorded(), "spin", 30)
        next(line for line in recorder.stderr if b"wrote" in line)
        recorder.terminate()
        self.assertEqual(recorder.wait(20), -signal.SIGTERM)
        self.assertNotIn("killed", self.lite("report").err)

    def test_after_sigkill_the_file_is_readable_and_the_program_runs_on(self):
        recorder = self.start(*UNDER_TEST, "record", "sh", "-c",
                              f"{recorded()} serve 60000; echo ended")
        self.assertEqual(self.read_line(recorder), "ready")
        wait_for_size(self.dir / "perf.data", 15000)
        recorder.kill()
        recorder.wait()
        recorder.stdin.close()
        self.assertEqual(self.read_line(recorder), "ended")
        self.assert_most(self.folded(), ";in_thread;spin;", 0.6)

    def test_a_full_disk(self):
        (self.dir / "small").mkdir()
        mount = "mount -t tmpfs -o size=32k none small"
        if self.call(self.need("unshare"), "-rm", "sh", "-c", mount, status=None).returncode:
            self.skipTest("a small file system cannot be mounted")
        record = shlex.join(map(str, [*UNDER_TEST, "record", "-o", "small/perf.data", "sh", "-c",
                                      f"{recorded()} spin 600; echo ended"]))
        done = self.call("unshare", "-rm", "sh", "-c",
                         f"{mount} && {record}; echo $?; cp small/perf.data .")
        self.assertEqual(done.out, "ended\n1\n")
        self.assertIn("No space left on device", done.err)
        self.assert_most(self.folded(), WHOLE, 0.7)

    def test_an_earlier_recording_is_kept(self):
        (self.dir / "perf.data").write_text("first")
        (self.dir / "perf.data.old").write_text("older")
        (self.dir / "plain").write_text("")
        self.assertIn("command not found", self.record_user("no-such-program", status=127).err)
        self.assertIn("Permission denied", self.record_user("./plain", status=126).err)
        self.assertEqual({path.name: path.read_text() for path in self.dir.glob("*perf*")},
                         {"perf.data": "first", "perf.data.old": "older"})
        self.record_user("true")
        self.assertEqual((self.dir / "perf.data.old").read_text(), "first")
        self.record_user("-o", "new", "no-such-program", status=127)
        self.assertEqual(sorted(os.listdir(self.dir)),
                         ["home", "perf.data", "perf.data.old", "plain"])

    def test_no_command_runs_for_a_recording_that_cannot_begin(self):
        (self.dir / "perf.data").write_text("first")
        (self.dir / "perf.data.old").mkdir()
        self.assertIn("is a folder", self.record_user("touch", "ran", status=1).err)
        self.assertIn("No space", self.record_user("-o", "/dev/full", "touch", "ran", status=1).err)
        self.assertEqual(sorted(os.listdir(self.dir)), ["home", "perf.data", "perf.data.old"])
        self.assertEqual((self.dir / "perf.data").read_text(), "first")

    def test_lost_samples_are_counted(self):
        """The recorder is stopped while 5,000 samples come, and its buffers hold far fewer."""
        script = f"kill -STOP $PPID; {recorded()} pages 0 5000; kill -CONT $PPID"
        done = self.lite("record", "-e", "page-faults:u", "-c", 1, "-m", 4, "--call-graph", "no",
                         "sh", "-c", script)
        lost, kept = map(int, re.search(r"(\d+) samples or other records were lost, beside the "
                                        r"(\d+) samples", done.err).groups())
        self.assertGreater(lost, 3000)
        self.assertIn(lost + kept, range(5000, 5600))
        self.assertIn(f"{lost} ", self.lite("report").err)
