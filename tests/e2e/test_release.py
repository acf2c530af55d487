# SPDX-License-Identifier: GPL-2.0-only
"""The promises to users of the last release: its commands give the same, and its files still open.

Messages may be reworded, so standard error is not compared. A command leaves these lists only when
the release's output was wrong; its own tests then hold the right value."""
import gzip
import re

from lib import generate
from lib.harness import PLAIN
from lib.profiled import ProfileCase
from lib.tour import DUMP, TourCase

ON_SAMPLES = [
    "script", "script --show-mmap-events --show-task-events -F +srcline", "report --stdio",
    "report --stdio --no-children -s comm,dso,sym,srcline -g folded",
    "report --stdio --no-children -g callee -n", "report -D", "report --stats",
    "report --header-only -I", "evlist -v", "buildid-list -H", "export --format folded",
    "export --format pprof", "inject -o -"]
ON_SPE = ["spe", "spe --csv", "spe -s dcacheline", "script", "script --itrace=bl -F +brstack",
          "report --stdio", "report -D"]
ON_A_DUMP = ["jitdump -v", "jitdump --stats", "jitdump --perf-map", "jitdump --check"]
NAMES = ["script", "-F", "tid,time,ip,sym,symoff,srcline", "--ns"]


class ReleaseCase(TourCase, ProfileCase):
    def setUp(self):
        super().setUp()
        self.old = self.release()

    def assert_as_released(self, commands, *arguments):
        for command in commands:
            with self.subTest(command=command, arguments=arguments):
                was, now = (self.call(program, *command.split(), *arguments).stdout
                            for program in (self.old, PLAIN))
                if "pprof" in command:
                    was, now = gzip.decompress(was), gzip.decompress(now)
                # As in perf, the tip at the end of a report may be any.
                was, now = (re.sub(rb"(?m)^# \(Tip: .*", b"", text) for text in (was, now))
                self.assert_same_lines(now, was)


class Output(ReleaseCase):
    def test_jit_code_and_spe(self):
        self.furnish(200)
        self.assert_as_released([*ON_SAMPLES, "annotate --stdio"])
        self.assert_as_released(ON_SPE, "-i", "spe.data")
        self.assert_as_released(ON_A_DUMP, DUMP)

    def test_native_code_and_two_events(self):
        self.story(200)
        self.assert_as_released([command for command in ON_SAMPLES
                                 if command.startswith(("script", "report --stdio", "export"))],
                                "--kallsyms", "kallsyms")

    def test_the_benchmarks_systems(self):
        for shape, *arguments in (("service", 300), ("forked-workers", 20, 300),
                                  ("short-processes", self.old, 20, 300), ("shared-dump", 5, 300),
                                  ("many-paths", self.old, 5, 50), ("no-rounds", 3000),
                                  ("long-line-tables", 100), ("stack-dumps", 5)):
            (self.dir / shape).mkdir()
            generate.SHAPES[shape](self.dir / shape, *arguments)
            self.assert_as_released(["script", "report --stdio", "export --format folded"],
                                    "-i", f"{shape}/perf.data")


class StoredFiles(ReleaseCase):
    def remove_dumps(self):
        for path in [*self.dir.glob("jit-*.dump"), *self.dir.glob("perf-*.map")]:
            path.unlink()

    def assert_opens_whole(self, source, *options, function=r"work\d"):
        """What the release injected must give the same frames today, with the dumps gone."""
        self.call(self.old, "inject", "-j", "-i", source, "-o", "out/stored.data", *options)
        self.remove_dumps()
        expected = self.call(self.old, *NAMES, "-i", "out/stored.data").out
        self.assertRegex(expected, function)
        self.assert_same_lines(self.lite(*NAMES, "-i", "out/stored.data").out, expected)
        self.assert_as_released(["report --stdio -s sym,srcline"], "-i", "out/stored.data")

        self.lite("inject", "-j", "-i", "out/stored.data", "-o", "out/again.data")
        self.assert_same_lines(self.lite(*NAMES, "-i", "out/again.data").out, expected)

    def test_one_pack_for_all_functions(self):
        self.furnish(200)
        self.assert_opens_whole("perf.data")
        self.assert_as_released(["annotate --stdio"], "-i", "out/stored.data")

    def test_a_file_for_each_function(self):
        self.furnish(200)
        self.assert_opens_whole("perf.data", "--jit-split")

    def test_big_endian(self):
        self.furnish(order=">")
        self.assert_opens_whole("perf.data")

    def test_spe(self):
        self.furnish(200)
        self.assert_opens_whole("spe.data")

    def test_packs_with_unwind_tables(self):
        generate.stack_dumps(self.dir, 3)
        self.empty_out()
        self.assert_opens_whole("perf.data", function=r"work1_0.*\n.*\n.*work2_0")

    def test_packs_that_are_left_only_in_the_build_id_cache(self):
        self.furnish(200)
        self.call(self.old, "inject", "-j", "-o", "out/stored.data")
        expected = self.call(self.old, *NAMES, "-i", "out/stored.data").out
        self.remove_dumps()
        for path in self.packs("out"):
            path.unlink()
        self.assertRegex(expected, r"work\d")
        self.assert_same_lines(self.lite(*NAMES, "-i", "out/stored.data").out, expected)
