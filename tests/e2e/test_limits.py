# SPDX-License-Identifier: GPL-2.0-only
"""What Documentation/limits.md promises, on either side of each limit."""
import subprocess

from lib import embedded
from lib import perfdata as pd
from lib import spe
from lib.injecting import CODE, MARKER, PID
from lib.jitdump import Dump
from lib.tour import DUMP, TourCase

MAX_EVENTS, MAX_FRAMES, MAX_ANCESTORS, MAX_U32 = 65536, 8185, 1000, 2**32 - 1


class LimitCase(TourCase):
    def start(self, name="work", **options):
        recording, dump = pd.Recording(**options), Dump(PID)
        recording.comm(1, PID, "vm")
        recording.mmap(2, PID, MARKER, 4096, self.dir / DUMP)
        recording.mmap(3, PID, CODE, 1 << 20)
        dump.load(4, CODE, name)
        dump.write(self.dir)
        return recording

    def run_on(self, recording, command, pipe=False, **options):
        recording.write(self.dir / "perf.data", pipe)
        return self.run_capped(command, **options)

    def assert_refused(self, recording, command, cause, **options):
        done = self.run_on(recording, command, status=1, seconds=4, megabytes=64, **options)
        self.assertRegex(done.err, rf"error: \S+: offset \w+: .*{cause}.*; ")


class Limits(LimitCase):
    def test_events(self):
        recording = pd.Recording()
        del recording.features[12]
        attr = recording.events[0].attr("<")
        recording.records = [recording.encode(pd.HEADER_ATTR, attr)] * (MAX_EVENTS - 1)
        self.assertEqual(self.run_on(recording, "evlist", pipe=True).out.count("\n"), MAX_EVENTS)
        recording.add(pd.HEADER_ATTR, attr)
        self.assert_refused(recording, "script", "limit of 65536", pipe=True)

        whole = pd.Recording().as_file()
        claim = recording.words([(MAX_EVENTS + 1) * (len(attr) + 16)])
        recording.as_file = lambda: whole[:32] + claim + whole[40:]
        self.assert_refused(recording, "script", "limit of 65536")

    def test_cpu_numbers_cost_nothing(self):
        recording = self.start(events=[pd.Event(pd.USUAL | pd.CPU)])
        recording.features[7] = recording.pack("II", MAX_U32, MAX_U32)
        recording.sample(5, PID, CODE, cpu=2**31 - 1)
        for command in "script", "report -s cpu":
            self.assertIn(str(2**31 - 1), self.run_on(recording, command, megabytes=64).out)

    def test_more_cpus_than_are_described(self):
        recording = self.start()
        recording.features[7] = recording.pack("II", MAX_U32, MAX_U32)
        recording.features[13] = recording.pack("6I", *[0] * 6)
        self.assert_refused(recording, "report --header-only -I", "CPU_TOPOLOGY")

        recording = spe.Recording(version=2)
        info = recording.records[1]
        recording.records[1] = info[:40] + recording.words([2**60]) + info[48:]
        recording.trace(spe.encode([spe.Workload([(CODE, 64)]).op()]))
        self.assert_refused(recording, "spe", "fewer CPUs than it claims")

    def test_the_deepest_stack(self):
        recording = self.start()
        recording.sample(5, PID, CODE, chain=[pd.CONTEXT_USER] + [CODE + 8] * (MAX_FRAMES - 1))
        for command in "script", "export --format folded":
            done = self.run_on(recording, f"{command} --max-stack {MAX_FRAMES}")
            self.assertEqual(done.out.count("work"), MAX_FRAMES - 1)
        for command in "report", "export --format flamegraph", "inject -j -o result":
            self.run_on(recording, command)

        sample = recording.records.pop()
        recording.records.append(sample[:40] + recording.words([2**40]) + sample[48:])
        self.assert_refused(recording, "script", "no room for its callchain")

    def test_long_names(self):
        recording = self.start("n" * (1 << 20))
        recording.comm(5, PID, "c" * 65000, exec=False)
        recording.sample(6, PID, CODE)
        text = self.run_on(recording, "script").out
        self.assertTrue("n" * (1 << 20) in text and "c" * 65000 in text)

        (self.dir / "perf-1.map").write_text(f"1000 10 {'n' * (2 << 20)}\n")
        self.assert_refused(recording, "script --jit-dump perf-1.map", "limit of 1 MiB")

    def test_unpacked_size(self):
        recording = pd.Recording()
        recording.round()
        packed = subprocess.run([self.need("zstd"), "-c"], input=recording.records.pop() * 2**20,
                                check=True, stdout=subprocess.PIPE).stdout
        recording.add(pd.COMPRESSED, packed)
        self.assertRegex(self.run_on(recording, "report --stats").out, f"ROUND events: *{2**20}")
        recording.records *= 1000
        self.assert_refused(recording, "script", "limit of 2000 times")

    def test_nested_forks(self):
        recording = self.start()
        for i in range(MAX_ANCESTORS + 1):
            recording.fork(10 + 2 * i, PID + i + 1, PID + i)
            recording.sample(11 + 2 * i, PID + i + 1, CODE)
        done = self.run_on(recording, "script")
        self.assertEqual(done.out.count("work"), MAX_ANCESTORS)
        self.assertIn("forks nest deeper than the limit of 1000", done.err)


class Growth(LimitCase):
    """Inputs on which work that grows with the square of their size runs past the cap."""

    def test_a_long_line_of_execs(self):
        recording = pd.Recording()
        for i in range(60000):
            recording.comm(1 + 2 * i, PID, "again")
            recording.sample(2 + 2 * i, PID, CODE)
        self.assertIn("Samples: 60K", self.run_on(recording, "report").out)

    def test_paths_of_many_parts(self):
        recording = pd.Recording()
        for i in range(50):
            recording.mmap(1, PID, CODE + 4096 * i, 4096, f"{'/a' * 30000}/jitted-{i}/{DUMP}")
            recording.sample(2, PID, CODE + 4096 * i)
        self.assertEqual(self.run_on(recording, "script -F ip").out.count(f"{CODE:x}"[:6]), 50)

    def test_long_cies_that_take_turns(self):
        recording, dump = self.start(), Dump(PID)
        dump.batch_tables(4, range(CODE, CODE + 5000), 1, paddings=(500_000, 500_008))
        dump.load(4, CODE, "work", size=5000)
        dump.write(self.dir)
        recording.sample(5, PID, CODE)
        self.assertIn("an unwind table cannot be read",
                      self.run_on(recording, "inject -j -i perf.data -o out.data").err)

    def test_an_embedded_list_that_is_longer_than_its_bytes_allow(self):
        recording, length = self.start(), 8 << 20
        recording.sample(5, PID, CODE)
        recording.features[embedded.FEATURE] = embedded.feature((
            embedded.JIT_SOURCE, embedded.strings("a") + bytes(11) + embedded.sized(bytes(length))))
        self.assertIn("embedded names is damaged", self.run_on(recording, "report").err)

    def test_events_that_take_turns_to_print_a_frame_with_other_fields(self):
        layout = pd.USUAL | pd.IDENTIFIER
        recording = self.start("n" * 2000, events=[
            pd.Event(layout, [1]), pd.Event(layout, [2], type=0, name="cycles")])
        for i in range(60000):
            recording.sample(5 + i, PID, CODE, event=i % 2)
            if i % 100 == 0:
                recording.round()
        self.run_on(recording, "script -F sw:ip,sym -F hw:ip,sym,dso", megabytes=64,
                    stdout=subprocess.DEVNULL)

    def test_many_functions_of_a_gigabyte(self):
        recording = pd.Recording()
        recording.mmap(1, PID, CODE, 1 << 30)
        recording.sample(2, PID, CODE + (1 << 29))
        (self.dir / f"perf-{PID}.map").write_text(f"{CODE:x} {1 << 30:x} vast\n" * 600_000)
        done = self.run_on(recording, "inject -j -i perf.data -o out.data", seconds=3)
        self.assertIn("1 named", done.err)
