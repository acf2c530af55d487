# SPDX-License-Identifier: GPL-2.0-only
"""inject -j on generated recordings: formats, packs and the output's promises."""
import os
import pty
import random
import re
import resource
import struct
import tempfile

from lib import perfdata
from lib.harness import PLAIN, UNDER_TEST
from lib.injecting import CODE, PID, UNKNOWN, InjectCase, at
from lib.jitdump import EM_386, EM_AARCH64, EM_S390, Dump
from lib.perfdata import USUAL, Event, Parsed, Recording


class Simple(InjectCase):
    def simple(self, **options):
        recording, dump = self.start(**options)
        for i, name in enumerate(("leaf", "caller", "idle")):
            dump.load(at(1), CODE + 0x100 * i, name)
        recording.round()
        recording.sample(at(2), PID, CODE + 4, [CODE + 0x110])
        recording.round()
        recording.sample(at(3), PID, CODE + 0xff)
        return recording, dump

    def assert_simple(self, path="out.data"):
        for perf in self.perfs():
            self.assertEqual(self.stacks(perf, path), [["leaf+0x4", "caller+0x10"], ["leaf+0xff"]])


class Forms(Simple):
    def test_only_sampled_functions_are_added(self):
        done = self.run_case(*self.simple())
        self.assert_simple()
        pack, = self.packs()
        self.assertEqual(self.symbols(pack), ["caller", "leaf"])
        self.assertEqual(done.err.splitlines(), [
            f"perf-lite: 1 dump: 3 functions loaded, 2 kept in {pack}",
            "perf-lite: 2 JIT samples: 2 named (2 from a dump), 0 unnamed"])
        before, after = Parsed(self.dir / "perf.data"), Parsed(self.dir / "out.data")
        self.assertEqual([record.data for record in after.records if b"jitted-" not in record.data],
                         [record.data for record in before.records])
        self.assertEqual(len(after.records), len(before.records) + 3)  # with their anchor
        self.assertEqual(after.attrs, before.attrs)
        del after.features[2]
        self.assertEqual(after.features, before.features)

    def test_either_form_to_the_other_in_both_byte_orders(self):
        for order in "<>":
            recording, dump = self.simple(order=order)
            dump.write(self.dir)
            for data in (recording.as_file(), recording.as_pipe()):
                self.inject(source="-", input=data)
                self.assert_simple()
                piped = self.inject(source="-", target="-", input=data).stdout
                self.assertEqual(Parsed(piped).order, order)
                self.assertTrue(Parsed(piped).is_pipe)
                (self.dir / "pipe.data").write_bytes(piped)
                self.assert_simple("pipe.data")

    def test_compressed_input(self):
        self.need("zstd")
        for kind in (perfdata.COMPRESSED, perfdata.COMPRESSED2):
            recording, dump = self.simple()
            recording.compress(kind, piece=37)
            self.run_case(recording, dump)
            self.assert_simple()

    def test_every_attr_size(self):
        for size in (64, 72, 80, 96, 104, 112, 120, 128, 136, 144, 176, 200):
            event = Event(size=size, clockid=1 if size >= 96 else None)
            self.run_case(*self.simple(recording=Recording([event])))
            self.assertEqual(Parsed(self.dir / "out.data").attrs, [(event.attr("<"), b"")])
            self.assertEqual(len(self.pack_mappings()), 2)
            if size <= 128:
                self.assert_simple()

    def test_events_with_different_sample_types(self):
        both = perfdata.IDENTIFIER | USUAL
        recording, dump = self.start(recording=Recording([
            Event(both | perfdata.CPU | perfdata.STREAM_ID, ids=[7, 8]),
            Event(both | perfdata.ADDR, ids=[9], config=1, name="task-clock")]))
        dump.load(at(1), CODE, "a")
        dump.load(at(1), CODE + 0x100, "b")
        recording.sample(at(2), PID, CODE, event=1)
        recording.sample(at(3), PID, CODE + 0x100, event=0)
        self.run_case(recording, dump)
        self.assert_names(["a", "b"])

    def test_branch_stacks_and_stack_dumps_touch_functions(self):
        kinds = perfdata.BRANCH_STACK | perfdata.REGS_USER | perfdata.STACK_USER
        recording, dump = self.start(recording=Recording([
            Event(USUAL | kinds, regs_user=1 << 8, stack_user=16)]))
        names = ["ip", "from", "to", "register", "stack", "untouched"]
        for i, name in enumerate(names):
            dump.load(at(1), CODE + 0x100 * i, name)
        recording.sample(at(2), PID, CODE, branches=[(CODE + 0x100, CODE + 0x200)],
                         regs=[CODE + 0x301], stack=struct.pack("<QQ", 1, CODE + 0x500 - 1))
        self.run_case(recording, dump)
        self.assertEqual(self.symbols(self.packs()[0]), sorted(names[:-1]))

    def test_rounds_stay_valid_when_cpus_interleave(self):
        recording, dump = self.start()
        for i in range(40):
            dump.load(at(10 * i + 1), CODE + 0x100 * (i % 3), f"f{i}")
        for i in range(0, 40, 2):
            for cpu in (1, 0):
                for turn in (i, i + 1):
                    recording.sample(at(10 * turn + 2 + cpu), PID, CODE + 0x100 * (turn % 3))
            recording.round()
        self.run_case(recording, dump)
        self.assert_names([f"f{i // 2}" for i in range(80)])

    def test_an_aux_trace_keeps_every_function_and_a_true_index(self):
        recording, dump = self.simple()
        recording.auxtrace(b"opaque trace...!")
        self.run_case(recording, dump)
        self.assertEqual(self.symbols(self.packs()[0]), ["caller", "idle", "leaf"])
        self.assertEqual(len(self.pack_mappings()), 3)
        out = Parsed(self.dir / "out.data")
        offset, = (record.offset for record in out.records if record.type == perfdata.AUXTRACE)
        self.assertEqual(out.features[18], struct.pack("<3Q", 1, offset, 48))


class Dumps(Simple):
    def test_the_pack_follows_the_dump_not_the_host(self):
        for order, machine, elf_class in (("<", EM_386, 1), (">", EM_S390, 2),
                                          ("<", EM_AARCH64, 2), (">", 20, 1)):
            recording, _ = self.start(code=0x10000)
            dump = Dump(PID, order=order, machine=machine, header_size=64)
            dump.add(99, at(1), b"unknown")
            dump.frame_pointer_tables(at(1), 0x100)
            dump.load(at(1), 0x10000, "f", lines=[(0x10000, 7, "f.c")])
            recording.sample(at(2), PID, 0x10001)
            self.run_case(recording, dump, "--jit-out", f"m{machine}", "--strict")
            pack, = self.packs(f"m{machine}")
            head = pack.read_bytes()
            self.assertEqual((head[4], head[5], struct.unpack_from(order + "H", head, 18)[0]),
                             (elf_class, 1 + (order == ">"), machine))
            self.assert_valid_packs([pack])
            self.assert_names(["f"])
            where = hex(self.pack_mappings()[0][3])
            self.assertRegex(self.call("eu-addr2line", "-e", pack, where).out, r"f\.c:7\b")

    def test_tsc_times_go_through_time_conv(self):
        recording, dump = self.start(recording=Recording([Event(clockid=None)]), flags=1)
        recording.add(perfdata.TIME_CONV, struct.pack("<3Q", 31, 1 << 29, 5000))
        dump.load(4 * (at(1) - 5000), CODE, "first")
        dump.load(4 * (at(3) - 5000), CODE, "second")
        recording.sample(at(3) - 1, PID, CODE)
        recording.sample(at(3), PID, CODE)
        self.run_case(recording, dump, "--strict")
        self.assert_names(["first", "second"])

    def test_unwind_tables_cover_their_functions(self):
        recording, dump = self.start()
        for i, size in enumerate((0x33, 0x100)):
            dump.frame_pointer_tables(at(1), size)
            dump.load(at(1), CODE + 0x1000 * i, f"f{i}", size)
            recording.sample(at(2), PID, CODE + 0x1000 * i)
        self.run_case(recording, dump)
        frames = self.call(self.need("readelf"), "--debug-dump=frames", self.packs()[0]).out
        self.assertEqual([(int(start, 16), int(end, 16)) for start, end in
                          re.findall(r"pc=(\w+)\.\.(\w+)", frames)],
                         [(start, start + size) for _, _, size, start, _ in self.pack_mappings()])
        self.assertEqual(frames.count("DW_CFA_def_cfa: r6 (rbp) ofs 16"), 2)

    def test_perf_unwinds_through_reused_and_remapped_code(self):
        event = Event(USUAL | perfdata.REGS_USER | perfdata.STACK_USER, regs_user=7 << 6,
                      stack_user=64, flag_bits=[22])
        recording, dump = self.start(recording=Recording([event]))
        stack = 0x7ffd_0000_0000
        dump.load(at(1), CODE + 0x8000, "outer")
        for turn in range(3):
            # No frame yet: only the table knows that the return address is on top.
            dump.frame_pointer_tables(at(10 * turn + 1), 0x100)
            dump.load(at(10 * turn + 1), CODE + 0x1000, f"inner{turn}")
            for step in (2, 4):
                recording.sample(at(10 * turn + step), PID, CODE + 0x1002, chain=[],
                                 regs=[0, stack, CODE + 0x1002],
                                 stack=struct.pack("<8Q", CODE + 0x8011, *[0] * 7))
                recording.mmap(at(10 * turn + step + 1), PID, CODE - 0x10000, 1 << 20)
        self.run_case(recording, dump)
        self.assert_valid_packs(self.packs())
        for perf in self.perfs():
            self.assertEqual([stack[:2] for stack in self.stacks(perf)],
                             [[f"inner{i // 2}+0x2", "outer+0x10"] for i in range(6)], perf)


class Output(Simple):
    def test_jit_all(self):
        self.run_case(*self.simple(), "--jit-all")
        self.assert_simple()
        self.assertEqual(self.symbols(self.packs()[0]), ["caller", "idle", "leaf"])
        self.assertEqual(len(self.pack_mappings()), 3)

    def test_jit_split_keeps_repeated_indexes_apart(self):
        recording, dump = self.simple()
        dump.load(at(1), CODE + 0x1000, "again", index=1)
        self.run_case(recording, dump, "--jit-split", "--jit-all", "--jit-out", "new/dir")
        self.assert_simple()
        files = {path.name: self.symbols(path) for path in (self.dir / "new/dir").iterdir()}
        for index, name in enumerate(("leaf", "caller", "idle"), 1):
            self.assertEqual(files.pop(f"jitted-{PID}-{index}.so"), [name])
        self.assertEqual(list(files.values()), [["again"]])
        self.assert_valid_packs(list((self.dir / "new/dir").iterdir()))

    def test_the_same_bytes_on_any_number_of_threads_and_on_a_second_inject(self):
        recording, dump = self.start()
        for i in range(3000):
            dump.load(at(i), CODE + 0x100 * (i % 700), f"f{i}", 0x80 + i % 300)
            for j in range(8):
                recording.sample(at(i + 0.9 - j / 10), PID, CODE + 0x100 * (i * j % 700) + j)
        self.run_case(recording, dump)
        first = (self.dir / "out.data").read_bytes(), self.packs()[0].read_bytes()
        for threads in ("1", "5"):
            self.inject(env={"PERF_LITE_THREADS": threads})
            pack, = self.packs()
            self.assertTrue(first == ((self.dir / "out.data").read_bytes(), pack.read_bytes()))
        self.assertIn("by an earlier inject", self.inject(source="out.data", target="2.data").err)
        self.assertTrue((self.dir / "2.data").read_bytes() == first[0])
        (self.dir / f"jit-{PID}.dump").unlink()
        self.inject(source="out.data", target="3.data")
        self.assertTrue((self.dir / "3.data").read_bytes() == first[0])

    def test_a_file_that_perf_injected_is_left_alone(self):
        recording, dump = self.simple()
        self.run_case(recording, dump)
        self.perf(self.perfs()[0], "inject", "-j", "-i", "perf.data", "-o", "theirs.data")
        self.inject(source="theirs.data")
        self.assertEqual((self.dir / "out.data").read_bytes(),
                         (self.dir / "theirs.data").read_bytes())

    def test_the_output_has_the_inputs_permissions(self):
        self.run_case(*self.simple())
        for mode in (0o600, 0o644):
            (self.dir / "perf.data").chmod(mode)
            self.inject(umask=0o077)
            for path in (self.dir / "out.data", self.packs()[0]):
                self.assertEqual(path.stat().st_mode & 0o777, mode)

    def test_no_input_can_be_the_output(self):
        self.run_case(*self.simple())
        (self.dir / "link").symlink_to("perf.data")
        for target in ("perf.data", "link", f"jit-{PID}.dump"):
            before = (self.dir / target).read_bytes()
            self.assertIn("one of the inputs", self.inject(target=target, status=1).err)
            self.assertEqual((self.dir / target).read_bytes(), before)

    def test_a_failed_write_leaves_the_old_output(self):
        recording, dump = self.simple()
        for _ in range(2000):
            recording.sample(at(4), PID, CODE)
        (self.dir / "out.data").write_text("old")
        done = self.run_case(recording, dump, status=1, preexec_fn=lambda: resource.setrlimit(
            resource.RLIMIT_FSIZE, (50_000, 50_000)))
        self.assertRegex(done.err, "out.data: cannot write: File too large; make room")
        self.assertEqual((self.dir / "out.data").read_text(), "old")
        self.assertEqual(list(self.dir.glob(".*")), [])

    def test_names_cannot_steer_where_we_write(self):
        recording, dump = self.simple()
        recording.comm(at(0.5), PID, "../../\033x")
        recording.mmap(at(0.6), PID, 0x1000, 4096, self.dir / f"jit-{PID}.dump")
        self.assertNotIn("\033", self.run_case(recording, dump).err)
        self.assertEqual([pack.name for pack in self.packs()], ["_._..__x-jit.so"])

    def test_a_folder_that_perf_would_take_for_a_map(self):
        folder = tempfile.TemporaryDirectory(prefix="perf-", dir="/tmp")
        self.addCleanup(folder.cleanup)
        self.run_case(*self.simple(), "--jit-out", folder.name)
        self.assert_simple()

    def test_a_folder_that_perf_would_unwind_from_the_wrong_base(self):
        folder = tempfile.TemporaryDirectory(prefix="jitted-", dir="/tmp")
        self.addCleanup(folder.cleanup)
        event = Event(USUAL | perfdata.REGS_USER | perfdata.STACK_USER)
        recording, dump = self.start(recording=Recording([event]))
        dump.frame_pointer_tables(at(1), 0x100)
        dump.load(at(1), CODE + 0x8000, "f")
        recording.sample(at(2), PID, CODE + 0x8000)
        self.run_case(recording, dump, "--jit-out", folder.name)
        self.assertEqual({mapping[4][:14] for mapping in self.pack_mappings()}, {"/tmp/./jitted-"})
        self.assert_names(["f"])

    def test_jit_options_without_jit_are_a_wrong_command_line(self):
        self.assertIn("without -j", self.lite("inject", "--jit-all", status=129).err)

    def test_jit_all_twice_changes_nothing(self):
        recording, dump = self.simple()
        dump.move(at(5), CODE, CODE + 0x1000, 1)
        dump.move(at(6), CODE + 0x1000, CODE, 1)
        recording.sample(at(7), PID, CODE)
        self.run_case(recording, dump, "--jit-all")
        self.inject("--jit-all", source="out.data", target="again.data")
        self.assertEqual((self.dir / "again.data").read_bytes(),
                         (self.dir / "out.data").read_bytes())

    def test_strict_counts_what_a_plain_copy_or_a_pipe_loses(self):
        recording, dump = self.simple()
        recording.features[11] = bytes(70000)
        self.run_case(recording, dump, "--strict")
        for options in ([], ["-j"]):
            done = self.lite("inject", "--strict", "-i", "perf.data", *options, status=1)
            self.assertIn("feature 11", done.err)

    def test_the_build_id_cache(self):
        recording, dump = self.simple()
        self.run_case(recording, dump, "--buildid-dir", "/dev/null")
        self.assertEqual(list(self.home.iterdir()), [])
        self.lite("--buildid-dir", "cache", "jitinj", "-o", "out.data")
        entry, = (self.dir / "cache/.build-id").glob("*/*")
        self.assertEqual((entry / "elf").read_bytes(), self.packs()[0].read_bytes())

    def test_quiet(self):
        self.assertEqual(self.run_case(*self.simple(), "-q").err, "")

    def test_a_recording_without_jit_code_is_copied(self):
        recording = Recording()
        recording.sample(at(1), PID, CODE)
        recording.write(self.dir / "perf.data")
        self.assertIn("0 dumps", self.inject().err)
        self.assertEqual((self.dir / "out.data").read_bytes(), recording.as_file())
        self.assert_names([UNKNOWN])

    def test_memory_does_not_follow_samples(self):
        recording, dump = self.simple()
        dump.write(self.dir)
        recording.sample(at(4), PID, CODE, [CODE + 0x110] * 20)
        recording.records[-1] *= 300_000
        recording.write(self.dir / "perf.data")
        self.assertLess(self.peak_memory("inject", "-j", "-o", "/dev/null"), 25)


class Copying(InjectCase):
    def test_unknown_records_and_features_pass_through_both_forms(self):
        for order in "<>":
            recording, _ = self.start(recording=Recording([Event(size=176, ids=[1, 2])], order))
            recording.add(200, b"12345678", misc=77)
            recording.add(40, bytes(range(24)))
            recording.auxtrace(b"trace..." * 3)
            recording.round()
            recording.features.update({130: b"odd size", 35: b"x" * 11, 15: b""})
            before = Parsed(recording.as_file())
            piped = self.lite("inject", input=before.data).stdout
            self.lite("inject", "-o", "back.data", input=piped)
            self.assertEqual((self.dir / "back.data").read_bytes(), before.data)

    def test_outside_recordings_survive_the_pipe_form(self):
        perf = self.perf_6_12()
        for path in self.outside_files("PERF_LITE_RECORDINGS"):
            with self.subTest(path.name):
                self.lite("inject", "-f", "-i", path, "-o", "copy.data")
                piped = self.lite("inject", "-i", "copy.data").stdout
                (self.dir / "pipe.data").write_bytes(piped)
                self.lite("inject", "-o", "back.data", input=piped)
                copy, back = Parsed(self.dir / "copy.data"), Parsed(self.dir / "back.data")
                # simpleperf's record of tracing data becomes a feature on the way.
                self.assertTrue([r.data for r in back.records] ==
                                [r.data for r in copy.records if r.type != perfdata.TRACING_DATA])
                self.assertEqual([ids for _, ids in back.attrs], [ids for _, ids in copy.attrs])
                counts = [re.findall(r"SAMPLE events: +(\d+)", self.perf(
                    perf, "report", "-f", "-D", "-i", name, status=None).out)[:1]
                    for name in (path, "copy.data", "pipe.data", "back.data")]
                if counts[0]:
                    self.assertEqual(counts[1:], counts[:1] * 3)

    def test_damage_fails_and_writes_nothing(self):
        recording, _ = self.start()
        recording.records.append(bytes(16))
        recording.write(self.dir / "perf.data")
        offset = Parsed(self.start()[0].as_file()).records[-1]
        done = self.lite("inject", "-o", "out.data", status=1)
        self.assertIn(f"perf.data: offset {offset.offset + len(offset.data):#x}: ", done.err)
        self.assertFalse((self.dir / "out.data").exists())

    def test_a_large_recording_is_read_alike_on_any_number_of_threads(self):
        """Records of all sizes straddle the blocks that are read ahead and written."""
        rng = random.Random(1)
        recording, dump = self.start(recording=Recording([Event(USUAL | perfdata.RAW)]))
        for i in range(2000):
            dump.load(at(1), CODE + 0x100 * i, f"f{i}" + "_" * rng.randrange(3000))
            size = rng.choice([4, 4, 4, 60, 1004, 30004])
            recording.sample(at(2 + i), PID, CODE + 0x100 * i, raw=rng.randbytes(size))
        self.run_case(recording, dump, env={"PERF_LITE_THREADS": "1"})
        self.inject(target="four.data", env={"PERF_LITE_THREADS": "4"})
        after = Parsed(self.dir / "four.data")
        self.assertTrue(after.data == (self.dir / "out.data").read_bytes())
        self.assertTrue([record.data for record in after.records if b"jitted-" not in record.data]
                        == recording.records)
        self.assertEqual(len(self.pack_mappings()), 2000)

        before = Parsed(self.dir / "perf.data")
        for record in rng.sample(before.records[3:], 4):
            damaged = before.data[:record.offset] + bytes(8) + before.data[record.offset + 8:]
            done = self.inject(source="-", input=damaged, status=1, env={"PERF_LITE_THREADS": "4"})
            self.assertIn(f"offset {record.offset:#x}: no record can have type 0", done.err)

    def test_a_terminal_is_refused(self):
        self.start()[0].write(self.dir / "perf.data")
        ends = pty.openpty()
        for end in ends:
            self.addCleanup(os.close, end)
        self.assertIn("name a file with -o", self.lite("inject", stdout=ends[1], status=1).err)

    def test_another_users_file_needs_force(self):
        if os.geteuid():
            self.skipTest("only root can give a file away")
        os.chown(self.start()[0].write(self.dir / "perf.data"), 12345, -1)
        self.assertIn("use -f", self.lite("inject", status=1).err)
        self.lite("inject", "-f")


class CommandLine(Simple):
    def test_help_and_version(self):
        self.assertRegex(self.lite("--version").out, r"^perf-lite version \d+\.\d+")
        commands = re.findall(r"^   (\S+)", self.lite("help").out, re.M)
        self.assertIn("jitinj", commands)
        for command in set(commands) - {"help", "version"}:
            self.assertIn(f"Usage: perf-lite {command} ", self.lite(command, "-h").out)
        self.assertEqual(self.lite("help", "inject").out, self.lite("inject", "--help").out)
        self.assertIn("unknown command 'frob'", self.lite("frob", status=1).err)

    def test_options_are_taken_as_perf_takes_them(self):
        self.run_case(*self.simple())
        expected = (self.dir / "out.data").read_bytes()
        for words in ("inject -qjiperf.data -ox", "inject --jit --input=perf.data --out x",
                      "jitinj --jit-all --no-jit-all -o x --"):
            self.lite(*words.split())
            self.assertEqual((self.dir / "x").read_bytes(), expected)
            (self.dir / "x").unlink()

    def test_wrong_options_are_named(self):
        for word, message in (("--guest-data", "perf's option '--guest-data'"),
                              ("--strip", "--itrace makes"),
                              ("--frob", "unknown option '--frob'"), ("--jit-d", "ambiguous"),
                              ("-o", "needs a value"), ("--jit=1", "takes no value"),
                              ("--jit-line-bias=x", "not a whole number"), ("x", "unexpected")):
            self.assertIn(message, self.lite("inject", word, status=129).err)

    def test_a_link_named_perf_jitinj_runs_that_command(self):
        if len(UNDER_TEST) > 1:
            self.skipTest("the program runs under an emulator")
        self.run_case(*self.simple())
        (self.dir / "perf-jitinj").symlink_to(PLAIN)
        self.assertIn("2 named", self.call("./perf-jitinj", "-o", "x").err)
