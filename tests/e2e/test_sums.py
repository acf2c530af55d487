# SPDX-License-Identifier: GPL-2.0-only
"""What every view's sums stand on: joined events, callers' names, shared frames and workers."""
import gzip
import random
import resource
from collections import Counter

from lib import perfdata
from lib.harness import PLAIN
from lib.injecting import CODE, PID, at
from lib.perfdata import Event, Recording
from lib.stacks import LIBRARY, Native, StackCase
from lib.views import ViewCase


class HybridCores(StackCase, ViewCase):
    def setUp(self):
        super().setUp()
        layout = perfdata.IP | perfdata.TID | perfdata.TIME | perfdata.ID | perfdata.PERIOD
        events = [Event(layout, [number], type=0, config=pmu << 32 | config, name=name)
                  for number, (pmu, config, name) in enumerate([
                      (10, 0, "cpu_atom/cycles/P"), (4, 0, "cpu_core/cycles/P"),
                      (10, 1, "cpu_atom/instructions/"), (4, 1, "cpu_core/instructions/")], 1)]
        recording, dump = self.start(recording=Recording(events))
        for number, name in enumerate(["start", "work"]):
            dump.load(at(1), CODE + 0x100 * number, name)
        for event, samples in enumerate([1, 9, 20, 40]):
            for _ in range(samples):
                recording.sample(at(2), PID, CODE + 0x100 * (event % 2), event=event)
        recording.write(self.dir / "perf.data")
        dump.write(self.dir)

    def test_an_export_takes_both_kinds_of_core_as_one_event(self):
        self.assertEqual(self.folded(), {"start": 1, "work": 9})
        self.assertEqual(self.folded("-e", "instructions"), {"start": 20, "work": 40})
        self.assertEqual(self.folded("-e", "cpu_core/cycles/"), {"work": 9})

    def test_so_does_annotate_and_report_keeps_perfs_tables(self):
        self.assertRegex(self.lite("annotate", "--stdio").out, "(?s)work.*start")
        self.assertEqual(len(self.json("report")["events"]), 4)


class Frames(StackCase, ViewCase):
    def test_a_call_that_ends_its_function_is_not_taken_for_the_next_one(self):
        first, second = Native("dies"), Native("neighbour")
        past_first = LIBRARY + 0x1100
        self.write([([first, second], 1), ([past_first, second], 2), ([past_first], 4)])
        self.assertEqual(self.folded(), {"dies;neighbour": 3, "neighbour": 4})
        self.assertIn("dies+0x100", self.lite("script").out)

    def test_an_address_without_a_name_has_one_row(self):
        self.write([([LIBRARY + 8, Native("f")], 1), ([LIBRARY + 8], 2)])
        rows = self.json("report")["events"][0]["rows"]
        self.assertEqual([(row["symbol"], row["self"]["samples"], row["children"]["samples"])
                          for row in rows], [("0x0000000000000008", 2, 3), ("f", 1, 1)])

    def test_each_address_of_a_function_keeps_its_offset_when_the_code_is_replaced(self):
        recording, dump = self.start()
        expected = []
        for time, name, start in ((1, "old", CODE), (5, "new", CODE + 8)):
            dump.load(at(time), start, name)
            for offset in (20, 12, 21, 70, 12, 255):
                recording.sample(at(time + 1), PID, start + offset)
                expected.append(f"{name}+{offset:#x}")
        recording.write(self.dir / "perf.data")
        dump.write(self.dir)
        self.assertEqual(self.lite("script", "-F", "ip,sym,symoff").out.split()[1::2], expected)

    def test_pprof_has_the_program_first_though_only_its_library_has_samples(self):
        recording, dump = self.start(marker=False)
        recording.mmap(at(0.1), PID, 0x400000, 0x1000, "/usr/bin/program")
        recording.mmap(at(0.2), PID, LIBRARY, 0x2000, self.library(self.dir, ["f"]))
        recording.sample(at(2), PID, LIBRARY + 0x1008)
        recording.write(self.dir / "perf.data")
        self.lite("export", "-o", "a.pb.gz")
        self.assertIn("File: program\n", self.pprof("-top", "a.pb.gz"))


class Workers(StackCase):
    def random_stacks(self, samples):
        dice = random.Random(1)
        stacks = Counter(tuple(dice.choices("abcdefg", k=dice.randrange(1, 9)))
                         for _ in range(samples))
        self.write(list(stacks.items()))
        return stacks

    def test_enough_stacks_for_all_cores_to_sort_and_compress(self):
        stacks = self.random_stacks(20_000)
        self.assertGreater(len(stacks), 2 * 4096)
        lines = self.lite("export", "--value", "count").out.splitlines()
        self.assertEqual(lines,
                         [f"vm;{';'.join(stack)} {stacks[stack]}" for stack in sorted(stacks)])
        rows = self.json("report")["events"][0]["rows"]
        self.assertEqual({row["symbol"]: row["children"]["samples"] for row in rows},
                         {name: sum(count for stack, count in stacks.items() if name in stack)
                          for name in "abcdefg"})
        one, many = (self.lite("export", "--format", "pprof", env={"PERF_LITE_THREADS": threads})
                     for threads in ("1", "40"))
        self.assertEqual(gzip.decompress(one.stdout), gzip.decompress(many.stdout))

    def test_a_job_that_fits_a_limit_on_addresses_fits_it_on_any_number_of_cores(self):
        self.need_no_emulator()
        self.random_stacks(5000)
        limit = 100 << 20
        done = self.call(PLAIN, "report", env={"PERF_LITE_THREADS": "16"},
                         preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (limit, limit)))
        self.assertEqual(done.out, self.lite("report").out)
