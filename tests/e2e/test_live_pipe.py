# SPDX-License-Identifier: GPL-2.0-only
"""script on a pipe that is still being written."""
import os
import re
import resource
import select
import signal
import subprocess

from lib import perfdata
from lib.harness import PLAIN, UNDER_TEST, remove_leavings
from lib.injecting import CODE, PID, at
from lib.profiled import ProfileCase

PATIENCE = 30
DEFERRED, CONTEXT_DEFERRED = 22, 2**64 - 640
KSYMBOL, BPF = 17, 0xffff_ffff_c000_0000


class LiveCase(ProfileCase):
    def follow(self, *options):
        """Starts script on a pipe."""
        self.reader = subprocess.Popen(
            [*UNDER_TEST, "script", *options], cwd=self.dir, env=self.env, bufsize=0,
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
        self.addCleanup(self.reader.__exit__, None, None, None)
        self.addCleanup(self.reader.kill)
        self.sent, self.out = 0, ""

    def send(self, recording, until):
        """Ends a round and sends what is new. With the pipe still open, the text must come."""
        recording.round()
        self.send_bytes(recording.as_pipe(), until)

    def send_bytes(self, data, until):
        self.reader.stdin.write(data[self.sent:])
        self.sent, start = len(data), len(self.out)
        while until not in self.out[start:]:
            self.assertTrue(select.select([self.reader.stdout], [], [], PATIENCE)[0], self.out)
            text = os.read(self.reader.stdout.fileno(), 1 << 16).decode()
            self.assertTrue(text, text or self.reader.stderr.read())
            self.out += text

    def finish(self, rest=b"", status=0):
        out, err = self.reader.communicate(rest, timeout=PATIENCE)
        self.out += out.decode()
        self.err = err.decode()
        self.assertEqual(self.reader.returncode, status, self.err)


class Rounds(LiveCase):
    def test_each_round_is_printed_while_the_dump_grows(self):
        recording, dump = self.start()
        dump.write(self.dir)
        self.follow()
        for step, name in enumerate(["first", "second"]):
            dump.load(at(10 * step + 1), CODE, name)
            with open(self.dir / f"jit-{PID}.dump", "ab") as file:
                file.write(dump.parts[-1])
            recording.sample(at(10 * step + 3), PID, CODE + 2)
            recording.sample(at(10 * step + 2), PID, CODE + 1)
            self.send(recording, f"{name}+0x2")
        recording.fork(at(500), PID + 1, PID)
        recording.exit(at(501), PID)
        for time in 502, 1000, 2000:
            recording.sample(at(time), PID + 1, CODE + time % 256)
            self.send(recording, f"second+{time % 256:#x}")
        self.finish()
        self.assertEqual(self.err, "")
        self.assertEqual(self.out, self.lite("script", input=recording.as_pipe()).out)

    def test_a_dump_and_a_map_that_are_deleted_while_they_grow(self):
        recording, dump = self.start()
        self.follow()
        with open(dump.write(self.dir), "ab", buffering=0) as dump_file, \
                open(self.dir / f"perf-{PID}.map", "ab", buffering=0) as map_file:
            for step in 1, 2, 3:
                address = CODE + 0x1000 * step
                dump.load(at(10 * step), address, f"dumped{step}")
                dump_file.write(dump.parts[-1])
                map_file.write(f"{address + 0x800:x} 10 mapped{step}\n".encode())
                for earlier in range(CODE + 0x1000, address + 1, 0x1000):
                    recording.sample(at(10 * step + 1), PID, earlier)
                    recording.sample(at(10 * step + 1), PID, earlier + 0x800)
                recording.mmap(at(10 * step), PID, CODE + (step << 20), 4096)
                self.send(recording, f"{address + 0x800:x}")
                if step == 1:
                    os.unlink(dump_file.name)
                    os.unlink(map_file.name)
            self.finish()
        self.assertEqual(re.findall(r" (?:dumped|mapped)(\d)", self.out), list("111122112233"))
        self.assertEqual(self.err, "")

    def test_a_map_that_is_written_afresh(self):
        recording, _ = self.start(marker=False)
        path = self.dir / f"perf-{PID}.map"
        self.follow()
        for step, name in enumerate(["first", "equal", "less"], 1):
            path.write_text(f"{CODE:x} 10 {name}\n")
            os.utime(path, (step, step))
            recording.sample(at(step), PID, CODE + step)
            self.send(recording, f"+{step:#x}")
        self.finish()
        self.assertEqual(re.findall(r"(\w+)\+0x", self.out), ["first", "equal", "less"])

    def test_narrowing_holds_from_one_timeline_to_the_next(self):
        recording, dump = self.start()
        options = ["--lang", "--ignore", "idle", "--hide", "glue"]
        self.follow(*options)
        for step in 1, 2, 3:
            # The frames come in another order each time, and so get other numbers.
            names = ["work", "idle", "glue", "work", "idle"][step - 1:step + 2]
            for place, name in enumerate(names):
                dump.load(at(10 * step), CODE + 0x100 * place, f"JS:*{name}{step} /app.js:1:1")
                recording.sample(at(10 * step + 1), PID, CODE + 0x100 * place,
                                 [CODE + 0x100 * names.index("work") + 8])
            dump.write(self.dir)
            self.send(recording, f"work{step}")
        self.finish()
        self.assertNotRegex(self.out, "idle|glue")
        self.assertEqual(self.out, self.lite("script", *options, input=recording.as_pipe()).out)

    def test_a_file_that_is_built_while_the_stream_runs(self):
        recording, _ = self.start(marker=False)
        self.follow()
        recording.sample(at(1), PID, CODE)
        self.send(recording, "unknown")
        address = self.library("one", CODE << 1)[0]
        recording.mmap(at(2), PID, CODE << 1, 1 << 20, self.dir / "libone.so")
        recording.sample(at(3), PID, address)
        self.send(recording, "libone.so")
        self.finish()
        self.assertIn(" one_0+", self.out)

    def test_a_file_that_changes_between_two_of_its_tables(self):
        def build(callee):
            self.call(self.need("gcc"), "-shared", "-fPIC", "-Wl,--build-id=none", "-o", "lib",
                      "-xc", "-",
                      input=f"void {callee}(void); void first(void) {{ {callee}(); }}".encode())

        for change in (lambda: build("mango")), (self.dir / "lib").unlink:
            build("apple")
            listing = self.call(self.need("objdump"), "-dF", "lib").out
            recording, _ = self.start(marker=False)
            recording.mmap(at(1), PID, CODE << 1, 1 << 20, self.dir / "lib")
            self.follow()
            for time, name in (2, "first"), (3, "apple@plt"):
                offset = re.search(rf"<{name}> \(File Offset: (\w+)\):", listing)[1]
                recording.sample(at(time), PID, (CODE << 1) + int(offset, 16))
                self.send(recording, "/lib)")
                if name == "first":
                    change()
            self.finish()
            self.assertNotIn("mango", self.out)
            self.assertIn("/lib changed or went away", self.err)

    def test_the_same_text_as_from_a_file(self):
        """The stream pauses inside records, with and without compression, in either byte order."""
        options = ["--kallsyms", "kallsyms", "--deltatime", "--show-task-events", "-F",
                   "+data_src,+srcline,+srccode"]
        for order, is_packed in ("<", False), (">", True):
            self.story(200, order=order)
            expected = self.lite("script", *options).out
            parsed = perfdata.Parsed(self.lite("inject").stdout)
            data = parsed.data
            ends = [record.offset + 8 for record in parsed.records if record.type == perfdata.ROUND]
            if is_packed:
                packed = perfdata.Recording(order=order)
                packed.records = [data[ends[1]:]]
                packed.compress()
                data = data[:ends[1]] + b"".join(packed.records)
            self.follow(*options)
            self.send_bytes(data[:ends[1] + 13], "task-clock")
            self.finish(data[self.sent:])
            self.assert_same_lines(self.out, expected)

    def test_counters_and_deferred_chains_reach_across_rounds(self):
        event = perfdata.Event(perfdata.USUAL & ~perfdata.PERIOD | perfdata.READ, ids=[1],
                               read_format=4)
        recording = perfdata.Recording([event])
        self.follow("-F", "period,ip")
        for time, total in (1, 100), (2, 130):
            recording.add(perfdata.SAMPLE, recording.pack(
                "QiiQQQ", CODE, PID, PID, at(time), total, 1) +
                recording.words([2, CONTEXT_DEFERRED, time]), perfdata.USER)
            recording.side_band(DEFERRED, recording.words([time, 1, CODE + time]), at(time), PID)
            self.send(recording, f"{CODE + time:x}")
        self.finish()
        self.assertEqual(self.out.split(), ["100", f"{CODE + 1:x}", "30", f"{CODE + 2:x}"])

    def test_a_warning_comes_once_and_the_losses_add_up(self):
        recording, _ = self.start(marker=False)
        self.follow()
        for time in 1, 2:
            recording.side_band(perfdata.LOST, recording.words([0, 5]), at(time), PID)
            recording.mmap(at(time), PID, CODE + (time << 20), 4096)
            recording.sample(at(time), PID, CODE + time)
            self.send(recording, f"{CODE + time:x}")
        self.finish()
        self.assertEqual(re.findall(r"lost (\d+)", self.err), ["5", "10"])
        self.assertEqual(self.err.count("JIT"), 1, self.err)

    def test_each_missing_dump_has_its_warning_up_to_a_limit(self):
        recording, _ = self.start(marker=False)
        self.follow()
        for step in range(1, 25):
            self.start(PID + step, recording=recording, time=at(1000 * step))
            recording.sample(at(1000 * step + 1), PID + step, CODE + step)
            self.send(recording, f"{CODE + step:x}")
        self.finish()
        for step in 1, 2:
            self.assertIn(f"jit-{PID + step}.dump", self.err)
        self.assertNotIn(f"jit-{PID + 24}.dump", self.err)
        self.assertIn("further warnings of the kind", self.err)


class Ends(LiveCase):
    def begin(self):
        self.recording, _ = self.start(marker=False)
        self.follow("-G", "-F", "ip")
        self.recording.sample(at(1), PID, 0xa1)
        self.send(self.recording, "a1")
        for time in 2, 3:
            self.recording.sample(at(time), PID, 0xa0 + time)
        return self.recording.as_pipe()[self.sent:]

    def test_damage(self):
        self.finish(self.begin()[:-8], status=1)
        self.assertEqual(self.out.split(), ["a1", "a2"])
        self.assertIn(f"offset {self.sent + len(self.recording.records[-2]):#x}: the data ends",
                      self.err)

    def test_ctrl_c(self):
        self.need_no_emulator()
        rest = self.begin()
        self.reader.send_signal(signal.SIGINT)
        self.finish(rest[:-8])
        self.assertEqual(self.out.split(), ["a1", "a2"])
        self.assertIn("cut short", self.err)

    def test_the_recorders_messages(self):
        self.finish(self.begin() + b"[ perf record: Woken up 1 times to write data ]\n")
        self.assertEqual(self.out.split(), ["a1", "a2", "a3"])
        self.assertIn("2>&1", self.err)


class Bounds(LiveCase):
    def stream(self, nr_rounds):
        """Each round has 100 short processes, and a megabyte of samples."""
        recording = perfdata.Recording([perfdata.Event(perfdata.USUAL | perfdata.RAW)])
        recording.comm(at(0), 1, "make")
        for pid in range(100, 100 * (nr_rounds + 1)):
            recording.fork(at(pid * 10), pid, 1)
            recording.comm(at(pid * 10 + 1), pid, "cc")
            for library in range(8):
                recording.mmap(at(pid * 10 + 2), pid, CODE + (library << 20), 4096, "/absent.so")
            recording.sample(at(pid * 10 + 3), pid, CODE, raw=bytes(10004))
            recording.exit(at(pid * 10 + 4), pid)
            if pid % 100 == 99:
                recording.round()
        return recording.as_pipe()

    def bpf_stream(self, nr_rounds):
        """One BPF program stays, and each round loads and unloads 500 others."""
        def ksymbol(time, address, name, is_unload=False):
            body = recording.pack("QIHH", address, 16, 1, is_unload) + perfdata.padded(name)
            recording.side_band(KSYMBOL, body, at(time), 1)

        recording = perfdata.Recording([perfdata.Event(perfdata.USUAL | perfdata.RAW)])
        ksymbol(0, BPF, "bpf_prog_stays")
        for number in range(1, 500 * nr_rounds + 1):
            for is_unload in False, True:
                ksymbol(number, BPF + 16 * number, "bpf_prog_goes", is_unload)
            if number % 25 == 0:
                recording.sample(at(number), 1, BPF, misc=perfdata.KERNEL, raw=bytes(50004))
            if number % 500 == 0:
                recording.round()
        return recording.as_pipe()

    def test_unloaded_bpf_programs_are_forgotten(self):
        streams = [self.bpf_stream(nr_rounds) for nr_rounds in (30, 90)]
        short, long = (self.peak_memory("script", input=stream) for stream in streams)
        self.assertLess(long, short + 3)
        out = self.lite("script", "-G", "-F", "ip,sym", input=streams[0]).out
        self.assertEqual(set(out.split()[1::2]), {"bpf_prog_stays"})

    def test_memory_and_disk_do_not_follow_the_length_of_the_stream(self):
        def limit_files():
            resource.setrlimit(resource.RLIMIT_FSIZE, (20 << 20, 20 << 20))

        short, long = (self.peak_memory("script", input=self.stream(nr_rounds),
                                        preexec_fn=limit_files) for nr_rounds in (40, 160))
        self.assertLess(long, short + 3)


class Recorders(LiveCase):
    PROGRAM = """
        function spin() { let sum = 0; for (let i = 0; i < 1e6; i++) sum += i; return sum; }
        (function work() { spin(); require('fs').existsSync('stop') || setImmediate(work); })();
    """

    def check(self, *recorder):
        """The program runs until its hot function has been printed."""
        self.need_recording()
        self.need_no_emulator()
        (self.dir / "app.js").write_text(self.PROGRAM)
        self.addCleanup((self.dir / "stop").touch)
        source = subprocess.Popen([*map(str, recorder), "app.js"], cwd=self.dir, env=self.env,
                                  stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        self.addCleanup(source.__exit__, None, None, None)
        self.addCleanup(source.terminate)
        with subprocess.Popen([*UNDER_TEST, "script", "-F", "pid,ip,sym"], cwd=self.dir, text=True,
                              env=self.env, stdin=source.stdout, stdout=subprocess.PIPE,
                              stderr=subprocess.DEVNULL) as reader:
            source.stdout.close()
            self.addCleanup(remove_leavings, {reader.stdout.readline().strip()})
            for number, line in enumerate(reader.stdout):
                if "spin" in line or number > 10**6:
                    break
            self.assertIsNone(source.poll())
            (self.dir / "stop").touch()
            reader.stdout.read()
        self.assertIn("spin", line)
        self.assertEqual((source.wait(), reader.returncode), (0, 0))

    def test_ours(self):
        self.check(PLAIN, "record", "-o", "-", "--", self.need("node"))

    def test_perf(self):
        self.check(self.need("perf"), "record", "-g", "-k", "mono", "--no-buffering", "-o", "-",
                   "--", self.need("node"), "--perf-basic-prof")
