# SPDX-License-Identifier: GPL-2.0-only
"""Recordings in awkward forms, and how they reach us: nothing is lost or misread in silence."""
import gzip
import random
import resource
import signal
import subprocess
import time

from lib import perfdata
from lib.harness import PLAIN, UNDER_TEST, Case
from lib.perfdata import Event, Recording

PID, CODE = 4242, 0x10000
BRANCH_COUNTERS, GROUP_DESC, DIR_FORMAT, ARCH = 1 << 19, 17, 24, 6
MESSAGES = b"[ perf record: Woken up 1 times to write data ]\n[ perf record: Captured ]\n"


def with_samples(nr, **options):
    recording = Recording(**options)
    recording.comm(1, PID, "app")
    for number in range(nr):
        recording.sample(1000 + number, PID, CODE + number)
    return recording


class ReadingCase(Case):
    def addresses(self, *arguments, **options):
        self.done = self.lite("script", "-G", "-F", "ip", *arguments, **options)
        return [int(word, 16) - CODE for word in self.done.out.split()]


class Folders(ReadingCase):
    def folder(self, parts):
        """Writes a --threads folder. Each part is a list of (time, address)."""
        recording = with_samples(0)
        recording.features[DIR_FORMAT] = recording.words([1])
        recording.write(self.dir / "perf.data/data")
        for number, samples in parts.items():
            recording.records = []
            for moment, address in samples:
                recording.sample(moment, PID, CODE + address)
            (self.dir / f"perf.data/data.{number}").write_bytes(b"".join(recording.records))

    def test_a_gap_is_named_and_the_other_parts_are_used(self):
        self.folder({number: [(10 + number, number)] for number in (1, 2, 5, 10)})
        (self.dir / "perf.data/data.2.bak").write_text("not a part")
        self.assertEqual(self.addresses(), [1, 2, 5, 10])
        self.assertIn("data.0,3-4,6-9: missing", self.done.err)

    def test_a_whole_folder_has_no_warning(self):
        self.folder({number: [(10 + number, number)] for number in range(12)})
        self.assertEqual(self.addresses(), list(range(12)))
        self.assertNotIn("missing", self.done.err)

    def test_a_long_round_is_sorted_with_or_without_a_temporary_folder(self):
        """More samples than two runs of the sorter hold, with many equal times."""
        times = random.Random(1).choices(range(10, 50000), k=280000)
        recording = Recording([Event(perfdata.IP | perfdata.TIME)])
        recording.records = [recording.pack("IHHQQ", perfdata.SAMPLE, 2, 24, CODE + number, moment)
                             for number, moment in enumerate(times)]
        recording.write(self.dir / "perf.data")
        expected = sorted(range(len(times)), key=times.__getitem__)
        self.assertTrue(self.addresses() == expected)
        self.assertTrue(self.addresses(env={"TMPDIR": "/nonexistent"}) == expected)

    def test_memory_does_not_follow_the_length_of_a_round(self):
        recording, peaks = with_samples(1), []
        sample = recording.records[-1]
        for nr in (300000, 1200000):
            recording.records[1:] = [sample * nr]
            recording.write(self.dir / "perf.data")
            peaks.append(self.peak_memory("script", "-G", "-F", "tid"))
        self.assertLess(peaks[1], peaks[0] + 4)


class Pipes(ReadingCase):
    def test_messages_between_the_records(self):
        for order in "<>":
            for place, text in ((11, MESSAGES), (5, MESSAGES), (0, b"ok\n"),
                                (3, "é\n".encode() * 900)):
                with self.subTest(order=order, place=place):
                    recording = with_samples(10, order=order)
                    recording.records.insert(place, text)
                    path = recording.write(self.dir / "perf.data", pipe=True)
                    for source in ({}, {"input": path.read_bytes()}):
                        self.assertEqual(self.addresses(**source), list(range(10)))
                        self.assertEqual(self.done.err.count("2>&1"), 1)
                    self.assertEqual(self.addresses(input=self.lite("inject").stdout),
                                     list(range(10)))
                    self.assertNotIn("2>&1", self.done.err)

    def test_messages_before_the_magic(self):
        done = self.lite("script", input=b"Warning:\n" + with_samples(1).as_pipe(), status=1)
        self.assertIn("2>&1", done.err)

    def interrupted(self, *command):
        """Starts a command, and interrupts it once it has begun to read a pipe."""
        self.need_no_emulator()
        process = subprocess.Popen([*UNDER_TEST, *command], cwd=self.dir, env=self.env,
                                   stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                                   stderr=subprocess.PIPE, bufsize=0,
                                   preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        # The write returns only when the reader has emptied the pipe or made it larger.
        process.stdin.write(with_samples(2000).as_pipe())
        process.send_signal(signal.SIGINT)
        return process

    def test_ctrl_c_keeps_what_the_recorder_still_writes(self):
        last = with_samples(2002).records
        for command in (["script", "-G", "-F", "ip"], ["inject"]):
            process = self.interrupted(*command)
            out, err = process.communicate(last[-2] + last[-1][:20], timeout=20)
            self.assertEqual(process.returncode, 0, err)
            self.assertIn(b"cut short", err)
            self.assertEqual(len(self.addresses(input=out) if command == ["inject"] else
                                 out.split()), 2001)

    def test_ctrl_c_does_not_wait_for_a_writer_that_goes_on(self):
        process = self.interrupted("report", "--stats")
        self.assertEqual(process.wait(timeout=20), 0)
        self.assertRegex(process.stdout.read(), rb"SAMPLE events: +2000")
        self.assertIn(b"had not finished", process.stderr.read())

    def test_a_second_ctrl_c_ends_the_run(self):
        process = self.interrupted("report", "--stats")
        while process.poll() is None:
            time.sleep(0.05)
            process.send_signal(signal.SIGINT)
        self.assertEqual(process.returncode, -signal.SIGINT)

    def test_the_architecture_is_inferred_or_said_to_be_unknown(self):
        for mask, library, name in ((0xff0fff, "/lib/a.so", "AX"), (2**33 - 1, "/lib/a.so", "x0"),
                                    (1, "/lib/aarch64-linux-gnu/libc.so.6", "x0"),
                                    (1, "/lib64/ld-linux-x86-64.so.2", "AX"),
                                    (1, "/lib/a.so", "unknown")):
            recording = Recording([Event(perfdata.USUAL | perfdata.REGS_USER, regs_user=mask)])
            del recording.features[ARCH]
            recording.mmap(1, PID, CODE, 4096, library)
            recording.sample(2, PID, CODE, regs=[7] * bin(mask).count("1"))
            done = self.lite("report", "-D", input=recording.as_pipe())
            self.assertRegex(done.out, rf"\.\.\.\. {name} +0x0+7\n")
            self.assertEqual("architecture" in done.err, name == "unknown")


class Layouts(ReadingCase):
    def test_branch_counters_belong_to_the_whole_group(self):
        layout = perfdata.IP | perfdata.IDENTIFIER | perfdata.BRANCH_STACK | perfdata.WEIGHT
        recording = Recording([Event(layout, [id], type=4, branch_type=kind)
                               for id, kind in ((1, 8), (2, BRANCH_COUNTERS), (3, 8))])
        recording.features[GROUP_DESC] = (recording.pack("I", 1) + recording.string("g") +
                                          recording.pack("II", 0, 2))
        recording.add(perfdata.SAMPLE, recording.words([1, CODE, 1, 2, 3, 0, 7, 123]))
        recording.add(perfdata.SAMPLE, recording.words([3, CODE, 1, 2, 3, 0, 456]))
        for pipe in (False, True):
            recording.write(self.dir / "perf.data", pipe)
            self.assertEqual(self.lite("script", "-F", "weight").out.split(), ["123", "456"])

    def test_off_cpu_samples_weigh_their_nanoseconds(self):
        """Newer perfs put the sleeper, its time and its chain into the raw data of another task."""
        event = Event(perfdata.USUAL & ~perfdata.CALLCHAIN | perfdata.RAW, config=10,
                      name="offcpu-time")
        recording = Recording([event])
        recording.comm(1, 7, "sleeper")
        words = recording.words([750_000_000, 2, perfdata.CONTEXT_USER, 0xabc, 0])
        recording.sample(2, 8, 0, period=1, raw=recording.pack("ii", 7, 7) + words + bytes(4))
        recording.write(self.dir / "perf.data")
        self.assertEqual(self.lite("script", "-F", "comm,period,ip").out.split(),
                         ["sleeper", "750000000", "abc"])
        profile = self.lite("export", "--format", "pprof", "-o", "-").stdout
        self.assertIn(b"nanoseconds", gzip.decompress(profile))

    def test_the_format_before_linux_3_2(self):
        for order in "<>":
            recording = with_samples(3, order=order, events=[Event(size=64, clockid=None)])
            name = perfdata.padded("[kernel.kallsyms]", 64)
            recording.features[2] = recording.encode(0, bytes(range(24)) + name, perfdata.KERNEL)
            for data in (recording.as_pipe(), recording.as_file()):
                (self.dir / "perf.data").write_bytes(b"PERFFILE" + data[8:])
                self.assertEqual(self.addresses(), [0, 1, 2])
                self.assertEqual(self.addresses(input=self.lite("inject").stdout), [0, 1, 2])
            self.assertEqual(self.lite("buildid-list").out,
                             bytes(range(20)).hex() + " [kernel.kallsyms]\n")
            self.assertIn("header version : 0", self.lite("report", "--header-only").out)

    def test_perf_reads_that_format_alike(self):
        data = with_samples(3, events=[Event(size=64, clockid=None)]).as_file()
        (self.dir / "perf.data").write_bytes(b"PERFFILE" + data[8:])
        self.assertEqual(self.lite("script").out, self.perf(self.perf_6_12(), "script").out)


class Outputs(Case):
    def test_a_link_is_followed_even_if_its_target_is_missing(self):
        with_samples(1).write(self.dir / "perf.data")
        (self.dir / "sub").mkdir()
        links = {"link": "sub/next", "sub/next": "target", "loop": "loop", "astray": "no/folder"}
        for name, target in links.items():
            (self.dir / name).symlink_to(target)
        for name, status in ("link", 0), ("loop", 1), ("astray", 1):
            self.lite("export", "--format", "folded", "-o", name, status=status)
            self.assertTrue((self.dir / name).is_symlink())
        self.assertRegex((self.dir / "sub/target").read_text(), "^app;")

    def test_an_open_descriptor_is_written_where_it_stands(self):
        with_samples(1).write(self.dir / "perf.data")
        (self.dir / "link").symlink_to("/dev/stdout")
        for name in ("/dev/stdout", "/dev/fd/1", "/proc/self/fd/1", "link"):
            for mode in "wa":
                (self.dir / "log").unlink(missing_ok=True)
                with open(self.dir / "log", mode + "b", buffering=0) as log:
                    log.write(b"earlier\n")
                    self.lite("export", "--format", "folded", "-o", name, stdout=log)
                    log.write(b"later\n")
                self.assertRegex((self.dir / "log").read_text(), r"^earlier\napp;.* 1000\nlater\n$")


class Tracepoints(Case):
    def test_formats_are_not_trusted_when_their_trial_cannot_start(self):
        self.need_no_emulator()
        recording = with_samples(1, events=[Event(type=2, config=7)])
        recording.features[1] = (b"\x17\x08Dtracing0.5\0\0\x08" + recording.pack("I", 4096) +
                                 b"header_page\0" + bytes(8) + b"header_event\0" + bytes(8) +
                                 recording.pack("IQ", 1, 14) + b"name: a\nID: 7\n" + bytes(12))
        recording.write(self.dir / "perf.data")
        # The three standard descriptors and the recording's leave one, and a pipe takes two.
        done = self.call(PLAIN, "evlist", "--trace-fields",
                         status=1,
                         preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (5, 5)))
        self.assertIn("cannot start the process that checks the input", done.err)
