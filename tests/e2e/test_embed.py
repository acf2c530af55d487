# SPDX-License-Identifier: GPL-2.0-only
"""A recording that carries its names gives the same views with no other file at hand."""
import os
import random
import shutil
import struct
import subprocess

from lib import embedded, memory, perfdata
from lib.harness import TOP
from lib.injecting import CODE, MARKER, PID, UNKNOWN, at
from lib.jitdump import Dump
from lib.perfdata import Event, Parsed, Recording
from lib.profiled import KERNEL_BASE, ProfileCase

VIEWS = ["script -F +srcline", "script --no-demangle", "report -s dso,sym,srcline,source",
         "report -g folded --merge-tiers", "export --format folded", "export --format pprof -o -",
         "report --lang"]
LIBRARY = 0x7f20_0000_0000


class EmbedCase(ProfileCase):
    def views(self, *more, options=()):
        return {view: self.lite(*view.split(), *options).stdout for view in [*VIEWS, *more]}

    def embed(self, *options):
        """Replaces perf.data with a copy that has the names."""
        done = self.lite("inject", "--embed", "-i", "perf.data", "-o", "whole.data", *options)
        os.replace(self.dir / "whole.data", self.dir / "perf.data")
        return done

    def hide(self, *patterns):
        for pattern in patterns:
            paths = list(self.dir.glob(pattern))
            self.assertTrue(paths, pattern)
            for path in paths:
                path.unlink()

    def assert_same_views(self, expected):
        for view, output in expected.items():
            done = self.lite(*view.split())
            self.assert_same_lines(done.out, output.decode(errors="replace"))
            self.assertNotRegex(done.err, "missing|--symfs|--jit-dir|kallsyms", view)

    def names(self, *options):
        lines = self.lite("script", "-G", "-F", "ip,sym", *options).out.splitlines()
        return [line.split(None, 1)[1] for line in lines]


class Native(EmbedCase):
    def test_libraries_the_kernel_and_branches(self):
        self.story(samples=100, more_fields=perfdata.BRANCH_STACK)
        before = self.views("script -F ip,sym,brstacksym", options=["--kallsyms", "kallsyms"])
        self.assertRegex(before[VIEWS[0]].decode(), r"kernel_1(.|\n)* one\.c:1")
        self.embed("--kallsyms", "kallsyms")
        self.hide("*.so", "kallsyms")
        self.assert_same_views(before)

        # Embedding again, with the files gone, keeps the names.
        self.embed()
        self.assert_same_views(before)

    def test_the_records_stay_and_perf_reads_them(self):
        self.story(samples=50)
        records = [record.data for record in Parsed(self.dir / "perf.data").records]
        before = [self.perf(perf, "script").out for perf in self.perfs()]
        self.embed()
        self.assertEqual([record.data for record in Parsed(self.dir / "perf.data").records],
                         records)
        self.assertEqual([self.perf(perf, "script").out for perf in self.perfs()], before)
        self.assertEqual(self.lite("report", "--header-only").err, "")

    def test_a_library_that_is_rebuilt_afterwards_names_nothing(self):
        self.story(samples=50)
        before = self.views()
        self.embed()
        self.library("other", 0)
        os.replace(self.dir / "libother.so", self.dir / "libone.so")
        for view, output in before.items():
            self.assertEqual(self.lite(*view.split()).stdout, output, view)

    def test_what_was_missing_is_told_and_can_be_given_later(self):
        self.story(samples=50)
        before = self.names()
        os.rename(self.dir / "libone.so", self.dir / "away")
        self.assertIn("libone.so", self.embed().err)
        self.hide("libtwo.so")
        self.assertIn("libone.so", self.lite("report").err)
        os.rename(self.dir / "away", self.dir / "libone.so")
        self.assertEqual(self.names(), before)

    def test_stack_dumps_of_a_cxx_program_are_unwound(self):
        self.need_recording()
        self.call(self.need("g++"), "-O2", "-g", TOP / "tests/workloads/native.cpp", "-o", "app")
        self.perf("perf", "record", "-q", "-N", "-e", "cpu-clock:u", "-F", "299", "--call-graph",
                  "dwarf", "-o", "perf.data", "./app")
        before = self.views()
        self.assertRegex(before["export --format folded"].decode(), "_start;.*;main;")
        self.embed()
        self.hide("app")
        self.assert_same_views(before)
        # Nor are the libraries needed.
        self.assertEqual(self.views(options=["--symfs", "home"]), before)

    def test_variables(self):
        self.need("cc")
        program = memory.Program(self.dir)
        memory.false_sharing(program).write(self.dir / "perf.data")
        before = {view: self.lite(*view.split()).stdout
                  for view in ("mem report -s sym,symbol_daddr", "c2c report --stdio")}
        self.assertIn(b"counters+0x8", before["mem report -s sym,symbol_daddr"])
        self.embed()
        program.path.unlink()
        self.assert_same_views(before)

    def test_a_pipe_cannot_carry_them(self):
        self.story(samples=50)
        self.assertIn("-o", self.lite("inject", "--embed", "-i", "perf.data", status=1).err)


class Jit(EmbedCase):
    def scene(self, order="<", **event):
        recording, dump = self.start(recording=Recording([Event(**event)], order))
        library = self.library("helper", LIBRARY)
        recording.mmap(at(0.5), PID, LIBRARY, 1 << 20, self.dir / "libhelper.so")
        near = self.library("near", CODE + (1 << 28))
        recording.mmap(at(0.5), PID, CODE + (1 << 28), 1 << 20, self.dir / "libnear.so")
        dice = random.Random(1)
        for i in range(200):
            dump.load(at(1), CODE + 0x1000 * (i + 4), f"cold{i}", code=dice.randbytes(0x1000))
        calls = (b"\xe8" + struct.pack("<i", 0x4000 - 5) +
                 b"\x48\xb8" + struct.pack("<Q", library[2] - 1) + b"\xff\xd0" +
                 b"\x0f\x85" + struct.pack("<i", near[1] - 1 - CODE - 23) + b"\xc3")
        dump.frame_pointer_tables(at(1), len(calls))
        dump.inlines(at(1), CODE, [(0, 0), (5, 1)],
                     [(-1, "caller", "a.js", 3), (0, "callee", "b.js", 4)])
        first = dump.load(at(1), CODE, "caller", code=calls,
                          lines=[(CODE, 3, "a.js"), (CODE + 5, 4, "b.js")])
        dump.move(at(5), CODE, CODE + 0x100, first, len(calls))
        dump.load(at(7), CODE, "_ZN4next4userEv")
        recording.fork(at(3), PID + 1, PID)
        (self.dir / f"perf-{PID}.map").write_text(f"{CODE + 0x800:x} 10 stale\n"
                                                  f"{CODE + 0x800:x} 10 mapped\n")
        for time, pid, offset in [(2, PID, 0), (2, PID, 5), (6, PID, 0), (6, PID, 0x105),
                                  (8, PID, 1), (8, PID + 1, 1), (9, PID, 0x801)]:
            recording.sample(at(time), pid, CODE + offset, [library[0]])
        recording.write(self.dir / "perf.data")
        return dump.write(self.dir).stat().st_size

    def injected(self):
        self.inject()
        packs = {pack.name: pack.read_bytes() for pack in self.packs()}
        names = self.stacks("perf")
        shutil.rmtree(self.packs()[0].parent)
        return packs, names

    def test_views_annotate_and_inject(self):
        self.need("objdump")
        for options in {}, {"order": ">"}, {"clockid": None}:
            with self.subTest(**options):
                dump_size = self.scene(**options)
                # There is no big-endian x86 for objdump to disassemble.
                annotate = [] if "order" in options else ["annotate caller"]
                before, injected = self.views(*annotate), self.injected()
                self.assertIn(b"caller;callee (inlined)", before["export --format folded"])
                for view in annotate:
                    self.assertRegex(before[view].decode(), r"(?s)<cold0>.*<helper_2>.*<near_1>")
                warnings, size = self.lite("report").err, (self.dir / "perf.data").stat().st_size
                self.embed()
                self.assertLess((self.dir / "perf.data").stat().st_size - size, dump_size / 100)
                self.hide("*.dump", "*.map", "*.so")
                self.assert_same_views(before)
                self.assertEqual(self.lite("report").err, warnings)
                self.library("helper", LIBRARY)
                self.assertEqual(self.injected(), injected)

    def test_the_unwind_table_of_a_batch_is_carried_once(self):
        recording, dump = self.start()
        for start in CODE, CODE + 0x10000:
            addresses = range(start, start + 0x1000, 0x10)
            dump.batch_tables(at(1), addresses, 0x10)
            for address in addresses:
                dump.load(at(1), address, f"f{address:x}", size=0x10)
            for address in addresses[1:]:
                recording.sample(at(2), PID, address)
        recording.write(self.dir / "perf.data")
        dump_size = dump.write(self.dir).stat().st_size
        injected = self.injected()
        self.embed()
        self.assertLess(sum(embedded.section_sizes((self.dir / "perf.data").read_bytes())),
                        dump_size)
        self.hide("*.dump")
        self.assertEqual(self.injected(), injected)

    def test_with_j_the_packs_are_not_needed_either(self):
        self.scene()
        self.embed("-j")
        before = self.names()
        self.assertIn("caller", before)
        self.hide("*.dump", "*.map", "jitted-*/*.so")
        self.assertEqual(self.names(), before)

    def test_the_dump_of_a_process_that_still_ran_may_have_grown(self):
        with subprocess.Popen(["sleep", "60"]) as running:
            try:
                recording, dump = Recording(), Dump(running.pid)
                recording.comm(at(0), running.pid, "sleep")
                recording.mmap(at(0.2), running.pid, MARKER, 0x1000,
                               self.dir / f"jit-{running.pid}.dump")
                recording.mmap(at(0.3), running.pid, CODE, 0x1000)
                recording.sample(at(2), running.pid, CODE)
                recording.sample(at(4), running.pid, CODE + 0x100)
                recording.write(self.dir / "perf.data")
                dump.load(at(1), CODE, "written")
                dump.write(self.dir)
                self.embed()
            finally:
                running.kill()
        dump.load(at(3), CODE + 0x100, "buffered")
        dump.write(self.dir)
        self.assertEqual(self.names(), ["written", "buffered"])
        self.hide("*.dump")
        self.assertEqual(self.names(), ["written", UNKNOWN])

    def test_a_dump_that_is_given_comes_first(self):
        self.scene()
        self.embed()
        other = Dump(PID)
        other.load(at(1), CODE, "other")
        path = other.write(self.dir)
        self.assertEqual(self.names()[0], "caller")
        self.assertEqual(self.names("--jit-dump", path)[0], "other")


class MaxUnnamed(EmbedCase):
    def test_lost_names_count_also_in_callers_and_nothing_is_written(self):
        recording, dump = self.start()
        dump.load(at(1), CODE, "known")
        dump.write(self.dir)
        recording.mmap(at(0.5), PID, LIBRARY, 0x1000, "/no/such/lib.so")
        for ip, callers in [(CODE + 0x800, []), (CODE, [CODE + 0x800]), (LIBRARY, [CODE + 8]),
                            *[(CODE, [])] * 7]:
            recording.sample(at(2), PID, ip, callers)
        recording.write(self.dir / "perf.data")
        for mode, percent in ("-j", 20), ("--embed", 30):
            words = ["inject", mode, "-o", "out.data", "--max-unnamed"]
            done = self.lite(*words, percent - 1, status=1)
            self.assertRegex(done.err, f"(?s)lists no function there.*{percent}.00% of the samples")
            self.assertEqual(list(self.dir.glob("out.data")), [])
            self.lite(*words, percent, input=recording.as_pipe())
            (self.dir / "out.data").unlink()
        self.lite("inject", "--max-unnamed", "5", "-o", "out.data", status=129)


class Formats(EmbedCase):
    def recording(self, id, feature):
        """Samples in a library, in the kernel and in JIT code, and one just past the library's."""
        recording = Recording(arch="aarch64")
        recording.comm(at(0), PID, "vm")
        recording.mmap(at(0.1), PID, LIBRARY, 0x1000, "/no/such/lib.so", pgoff=0x3000)
        recording.mmap(at(0.2), PID, MARKER, 0x1000, "/no/such/jit-5.dump")
        recording.mmap(at(0.3), PID, CODE, 0x1000)
        recording.sample(at(2), PID, LIBRARY + 0x100)
        recording.sample(at(3), PID, KERNEL_BASE + 8, misc=perfdata.KERNEL)
        recording.sample(at(4), PID, CODE + 8)
        recording.sample(at(5), PID, LIBRARY + 0x120)
        recording.features[id] = feature
        recording.write(self.dir / "perf.data")

    def sections(self):
        return [embedded.file("/no/such/lib.so", 0x3100, 0x20, "f", 0x3100, [("f", "/f.c", 7)]),
                embedded.file("[kernel.kallsyms]", KERNEL_BASE, 0x20, "k", KERNEL_BASE + 8, [], 1),
                (99, b"from a later release"),
                embedded.jit_source("/no/such/jit-5.dump", 5, [(CODE, 32, at(1), "j", "j.js", 9)]),
                embedded.jit_owners((0, PID, "/no/such/jit-5.dump"))]

    def test_version_1_as_it_is_documented(self):
        self.recording(embedded.FEATURE, embedded.feature(*self.sections()))
        self.assertEqual(self.names(), ["f", "k", "j", UNKNOWN])
        self.assertEqual(self.names("--no-demangle")[0], "raw_f")
        self.assertRegex(self.lite("script", "-G", "-F", "ip,srcline").out, r"f.c:7(.|\n)*j.js:9")

    def test_damage_and_later_versions_are_told_once(self):
        whole = embedded.feature(*self.sections())
        for feature, message in ((embedded.feature(*self.sections(), version=2), "newer"),
                                 (whole[:-3], "damaged"), (whole[:20], "damaged")):
            self.recording(embedded.FEATURE, feature)
            told = [line for line in self.warnings(self.lite("report")) if "embedded" in line]
            self.assertEqual(len(told), 1, told)
            self.assertRegex(told[0], f"perf.data: offset 0x.* {message}")

    def inlined(self, **options):
        function = (CODE, 16, at(1), "j", "j.js", 9)
        self.recording(embedded.FEATURE, embedded.feature(
            embedded.jit_source("/no/such/jit-5.dump", 5, [function], **options),
            embedded.jit_owners((0, PID, "/no/such/jit-5.dump"))))

    def test_inlined_calls_nest_as_deep_as_in_a_dump(self):
        self.inlined(depth=256)
        self.inject()
        self.inlined(depth=257)
        self.assertIn("the recording carries is damaged", self.inject(status=1).err)

    def test_sites_come_before_what_was_inferred(self):
        for depth in 2, 64:
            self.inlined(depth=depth)
            before = self.views()
            self.inlined(depth=depth, inferred="guessed")
            self.assertEqual(self.views(), before)

    def test_simpleperf_and_hiperf(self):
        library = ("/no/such/lib.so", 2, 0x13000, [(0x13100, 0x20, "_ZN1a1fEv")], 0x3000)
        kernel = ("[kernel.kallsyms]", 0, 0, [(KERNEL_BASE, 0x20, "k")], 0)
        thumb = (*library[:3], [(0x13101, 0x20, "a::f")], 0x3000)
        unsized = (*kernel[:3], [(KERNEL_BASE, 0, "k")], 0)
        for id, feature in [
                (embedded.SIMPLEPERF,
                 embedded.simpleperf_file(*library) + embedded.simpleperf_file(*kernel[:4])),
                (embedded.SIMPLEPERF,
                 embedded.simpleperf_file(*kernel[:4]) + embedded.simpleperf_file(*library[:4])),
                (embedded.SIMPLEPERF2,
                 embedded.simpleperf_message(*library) + embedded.simpleperf_message(*kernel)),
                (embedded.HIPERF, embedded.hiperf_files(thumb, unsized))]:
            self.recording(id, feature)
            self.assertEqual(self.names(), ["a::f", "k", UNKNOWN, UNKNOWN])
            self.recording(id, feature[:-1])
            self.assertRegex(self.lite("report").err, "perf embedded are damaged")

    def test_public_files_of_simpleperf_and_hiperf(self):
        files = {path.name: path for path in self.outside_files("PERF_LITE_RECORDINGS")}
        for name, function in (("simpleperf-callchain-record.data", "soinfo::gnu_lookup"),
                               ("simpleperf-tracepoint.data", "__schedule"),
                               ("hiperf-fp.data", "pthread_mutex_lock")):
            self.assertIn(function, self.names("-i", files[name]))
