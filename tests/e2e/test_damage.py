# SPDX-License-Identifier: GPL-2.0-only
"""A short, seeded pass of the fuzz targets. tests/fuzz/run.c says what a command must keep to."""
import os
import re

from fuzz import seeds
from lib.harness import BUILD, Case
from lib.injecting import CODE, PID
from lib.perfdata import Recording

HERE = "-i perf.data --symfs . --kallsyms kallsyms"
INJECT = "inject -j -i perf.data --symfs . -o out/result"
NR_DAMAGED = {"binary": 2000, "inflate": 1000,
              "recording": 150, "sample": 20000, "feature": 10000, "jitdump": 400,
              "inlines": 5000,
              "live": 150, "perf-map": 2000, "unwind": 5000, "spe": 150, "batch": 1000,
              "inject": 150, "embedded": 5000, "events": 1000}


class Replay(Case):
    def setUp(self):
        super().setUp()
        if "PERF_LITE_UNDER_TEST" in os.environ:
            self.skipTest("the fuzz targets are built only under ASan")

    def replay(self, target, mode, inputs, commands=()):
        """Returns how many inputs and commands there were, and how many of those failed."""
        paths = [self.dir / f"{target}-{number}" for number in range(len(inputs))]
        for path, data in zip(paths, inputs):
            path.write_bytes(data)
        # No input here can back a large allocation. zstd's window is the largest, at 128 MiB.
        limits = ":max_allocation_size_mb=130:quarantine_size_mb=8"
        done = self.call(BUILD / "sanitized/replay", target, mode, *paths, timeout=800, env={
            "PERF_LITE_FUZZ_COMMANDS": "\n".join(commands), "TMPDIR": str(self.dir),
            "ASAN_OPTIONS": self.env["ASAN_OPTIONS"] + limits})
        return [int(number) for number in re.findall(r"\d+", done.out)]

    def test_damaged_seeds(self):
        for target, inputs in seeds.seeds().items():
            with self.subTest(target=target):
                nr_inputs, nr_commands, nr_refused = self.replay(target, NR_DAMAGED[target], inputs)
                self.assertEqual(nr_inputs, NR_DAMAGED[target])
                self.assertTrue(0 < nr_refused < nr_commands or not nr_commands)

    def test_a_recording_and_a_dump_cut_at_every_byte(self):
        recording, dump = seeds.jit_recording().as_file(), seeds.jit_dump().bytes()
        nr_inputs, _, nr_refused = self.replay(
            "given", "cut", [recording + seeds.SEPARATOR + dump], [INJECT])
        self.assertGreaterEqual(nr_inputs, len(recording) + len(dump))
        self.assertGreaterEqual(nr_refused, len(recording))

    def test_a_pipe_cut_at_every_byte(self):
        data = seeds.jit_recording().as_pipe()
        self.assertEqual(self.replay("given", "cut", [data], ["report -D -i perf.data"])[0],
                         len(data))

    def test_no_count_is_believed(self):
        plain = [make().as_file() for make in (seeds.every_record, seeds.every_sample_field,
                                               seeds.every_feature)]
        for inputs, command in [(plain, "report -D --header -I -i perf.data"),
                                ([next(seeds.scenes())], INJECT),
                                (list(seeds.spe_scenes())[1:2], f"spe {HERE}")]:
            with self.subTest(command=command):
                self.assertGreater(self.replay("given", "inflate", inputs, [command])[2], 10)

    def test_each_allocation_fails_in_turn(self):
        scene, traced = next(seeds.scenes()), next(seeds.spe_scenes())
        for data, command in [
                (scene, INJECT), (scene, f"script -F +srcline {HERE}"), (scene, f"report {HERE}"),
                (scene, f"export --format flamegraph -o out/result {HERE}"),
                (scene, f"export --format pprof -o out/result {HERE}"),
                (scene, "jitdump --check -v jit-77.dump"), (traced, f"spe {HERE}"),
                (scene, f"inject --embed -b -B -o out/result {HERE}"),
                (list(seeds.scenes())[-1], f"script -F +srcline {HERE}"),
                (scene, f"data convert --to-json - {HERE}"), (scene, "report --mmaps -i perf.data"),
                (scene, f"script -D --deltatime -F +insn,+srccode {HERE}"),
                (scene, f"annotate --objdump true {HERE}")]:
            with self.subTest(command=command):
                self.assertGreater(self.replay("given", "starve", [data], [command])[2], 10)

    def test_each_allocation_of_the_memory_views_fails_in_turn(self):
        traced = next(seeds.spe_scenes())
        for command in ("mem report", "c2c report --show-all", "spe -s dcacheline --order latency"):
            with self.subTest(command=command):
                self.assertGreater(self.replay("given", "starve", [traced],
                                               [f"{command} {HERE}"])[2], 10)


class Findings(Case):
    def test_an_export_of_a_damaged_recording_replaces_nothing(self):
        recording = Recording()
        recording.sample(1, PID, CODE)
        (self.dir / "perf.data").write_bytes(recording.as_file()[:-1])
        (self.dir / "old.svg").write_text("old")
        self.assertIn("copy the file again", self.lite("export", "-o", "old.svg", status=1).err)
        self.assertEqual((self.dir / "old.svg").read_text(), "old")
