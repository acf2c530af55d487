# SPDX-License-Identifier: GPL-2.0-only
"""No JIT sample is lost or misnamed in silence."""
import os
import random
import resource
import shutil

from lib import perfdata
from lib.injecting import CODE, MARKER, PID, SECOND, START, UNKNOWN, InjectCase, at
from lib.jitdump import Dump
from lib.perfdata import Event, Parsed, Recording

ELSEWHERE = f"/no/such/place/jit-{PID}.dump"


class Finding(InjectCase):
    def one_function(self, **options):
        recording, dump = self.start(**options)
        dump.load(at(1), CODE, "f")
        recording.sample(at(2), PID, CODE)
        recording.exit(at(3), PID)
        recording.write(self.dir / "perf.data")
        return dump

    def test_a_moved_dump_is_found_with_or_without_its_marker(self):
        for marker in (ELSEWHERE, False):
            dump = self.one_function(marker=marker)
            for folder, name, options in (
                    (".", None, []), ("a/b", None, ["--jit-dir", "home", "--jit-dir", "a"]),
                    ("root/no/such/place" if marker else "root/tmp", None, ["--symfs", "root"]),
                    ("c", "renamed", ["--jit-dump", "c/renamed"])):
                path = dump.write(self.dir / folder, name)
                self.inject("--strict", *options)
                self.assert_names(["f"])
                path.unlink()

    def test_a_copied_folder_keeps_its_subfolders(self):
        self.one_function(marker=f"/home/me/app/.debug/jit/x/jit-{PID}.dump").write(
            self.dir / ".debug/jit/x")
        self.inject("--strict")
        self.assert_names(["f"])

    def test_a_missing_dump_fails_and_lists_the_places_tried(self):
        self.one_function(marker=ELSEWHERE)
        (self.dir / "extra").mkdir()
        done = self.inject("--jit-dir", "extra", "--symfs", "root", status=1)
        for place in (ELSEWHERE, f"./jit-{PID}.dump", f"extra/jit-{PID}.dump", "root" + ELSEWHERE):
            self.assertIn(place, done.err)
        self.assertIn("1 with no dump", done.err)
        self.assertEqual(sorted(os.listdir(self.dir)), ["extra", "home", "perf.data"])

    def test_a_dump_from_another_run_is_noticed(self):
        right = self.one_function()
        for time, address in ((at(-5000), CODE), (at(5000), CODE), (at(1), CODE + (1 << 30))):
            wrong = Dump(PID)
            wrong.load(time, address, "wrong")
            wrong.write(self.dir)
            self.assertEqual(self.inject(status=1).err.count("from another run"), 1)
            right.write(self.dir / "saved")
            self.inject("--jit-dir", "saved", "--strict")
            self.assert_names(["f"])

    def test_a_fifo_or_a_foreign_file_under_the_dumps_name(self):
        self.one_function()
        path = self.dir / f"jit-{PID}.dump"
        os.mkfifo(path)
        self.assertIn("not a regular file", self.inject(status=1, timeout=20).err)
        path.unlink()
        path.write_text("something else")
        self.assertIn("not a jitdump", self.inject(status=1).err)
        self.assertIn("not a jitdump", self.inject("--jit-dump", path, status=1).err)

    def containers(self, count, spacing):
        recording = Recording()
        for i in range(count):
            self.start(PID + i, CODE + spacing * i, recording, "/app/jit-1.dump", at(i), ino=i + 1)
            dump = Dump(1)
            dump.load(at(i + 0.1), CODE + spacing * i, f"f{i}")
            dump.write(self.dir / f"pods/{i}")
        for i in range(count):
            recording.sample(at(count + i), PID + i, CODE + spacing * i)
        recording.write(self.dir / "perf.data")

    def test_each_container_gets_its_own_jit_1_dump(self):
        for spacing in (1 << 30, 0):
            self.containers(4, spacing)
            self.inject("--jit-dir", "pods", "--strict")
            self.assert_names(["f0", "f1", "f2", "f3"])
            self.inject(*(f"--jit-dump=pods/{i}/jit-1.dump" for i in (2, 0, 3, 1)), "--strict")
            self.assert_names(["f0", "f1", "f2", "f3"])

    def test_one_unusable_dump_among_several_is_a_warning(self):
        for spacing in (1 << 30, 0):
            self.containers(3, spacing)
            shutil.rmtree(self.dir / "pods/1")
            done = self.inject("--jit-dir", "pods")
            warning, = self.warnings(done)
            self.assertIn(f"process {PID + 1} ", warning)
            self.assertIn("1 unnamed (1 with no dump)", done.err)
            self.assert_names(["f0", UNKNOWN, "f2"])
            self.inject("--jit-dir", "pods", "--strict", target="strict.data", status=1)
            self.assertFalse((self.dir / "strict.data").exists())

    def test_hundreds_of_processes_with_few_open_files(self):
        recording = Recording()
        for i in range(300):
            _, dump = self.start(PID + i, recording=recording)
            dump.load(at(1), CODE, f"f{i}")
            dump.write(self.dir)
            recording.sample(at(2 + i), PID + i, CODE)
        recording.write(self.dir / "perf.data")
        self.inject("--strict", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE,
                                                                      (32, 32)))
        self.assert_names([f"f{i}" for i in range(300)])

    def test_the_inputs_folder_is_not_written_to(self):
        self.one_function().write(self.dir)
        (self.dir / "in").mkdir()
        for name in ("perf.data", f"jit-{PID}.dump"):
            (self.dir / name).rename(self.dir / "in" / name)
        (self.dir / "in").chmod(0o555)
        self.addCleanup((self.dir / "in").chmod, 0o755)
        self.inject(source="in/perf.data")
        self.assertEqual(len(os.listdir(self.dir / "in")), 2)
        self.assert_names(["f"])

    def test_attaching_after_hours_of_compiling(self):
        recording, dump = self.start(time=0)
        recording.records.clear()
        recording.comm(0, PID, "vm", exec=False)
        recording.mmap(0, PID, MARKER, 4096, self.dir / f"jit-{PID}.dump")
        recording.mmap(0, PID, CODE, 1 << 20)
        for hour in range(5):
            dump.load(hour * 3600 * SECOND + 1, CODE, f"hour{hour}")
            dump.load(hour * 3600 * SECOND + 1, 0x1000_0000 * (hour + 1), "long unmapped")
        recording.sample(5 * 3600 * SECOND, PID, CODE)
        self.run_case(recording, dump, "--strict")
        self.assert_names(["hour4"])


class Clocks(InjectCase):
    def test_another_clock_is_related_by_the_evidence(self):
        for clockid, shift in ((None, -40 * SECOND), (None, 7 * SECOND), (0, -99 * SECOND)):
            recording, dump = self.start(recording=Recording([Event(clockid=clockid)]))
            dump.load(at(0.1) + shift, CODE + 0x1000, "once")
            recording.sample(at(1), PID, CODE + 0x1000)
            for turn in range(1, 4):
                dump.load(at(100 * turn) + shift, CODE, f"turn{turn}")
                recording.sample(at(100 * turn + 50), PID, CODE)
            recording.sample(at(300.4), PID, CODE)
            done = self.run_case(recording, dump)
            warning, = self.warnings(done)
            self.assertIn("-k mono", warning)
            self.assertIn("4 named (4 from a dump), 1 in doubt", done.err)
            self.assert_names(["once", "turn1", "turn2", "turn3", "turn3"])
            self.inject("--strict", status=1)

    def on_another_clock(self):
        """A late exit draws the estimate about half a second late."""
        recording, dump = self.start(recording=Recording([Event(clockid=None)]))
        recording.exit(at(1500), PID)
        return recording, dump

    def test_another_clock_loses_nothing_at_a_fork(self):
        recording, dump = self.on_another_clock()
        dump.load(at(10), CODE, "inherited")
        recording.fork(at(11), PID + 1, PID)
        recording.sample(at(400), PID + 1, CODE)
        dump.load(at(900), CODE, "child's", pid=PID + 1)
        recording.sample(at(1400), PID + 1, CODE)
        self.assertIn("2 named", self.run_case(recording, dump).err)
        self.assert_names(["inherited", "child's"])

    def test_another_clock_gives_a_childs_first_load_to_the_child(self):
        recording, dump = self.start(recording=Recording([Event(clockid=None)]))
        dump.load(at(100), CODE, "parent's")
        recording.sample(at(101), PID, CODE)
        recording.fork(at(200), PID + 1, PID)
        dump.load(at(201), CODE, "child's", pid=PID + 1)
        recording.sample(at(500), PID, CODE)
        recording.sample(at(501), PID + 1, CODE)
        self.run_case(recording, dump)
        self.assert_names(["parent's", "parent's", "child's"])

    def test_another_clock_loses_nothing_at_a_move(self):
        recording, dump = self.on_another_clock()
        index = dump.load(at(300), CODE, "f")
        recording.sample(at(399), PID, CODE)
        dump.move(at(400), CODE, CODE + 0x1000, index)
        recording.sample(at(500), PID, CODE + 0x1000)
        self.run_case(recording, dump)
        self.assert_names(["f", "f"])

    def test_a_second_inject_does_not_estimate_again(self):
        recording, dump = self.on_another_clock()
        for turn in range(3):
            dump.load(at(100 * turn + 1), CODE, f"turn{turn}")
            recording.sample(at(100 * turn + 2), PID, CODE)
        for options in ([], ["--jit-all"]):
            self.run_case(recording, dump, *options)
            self.inject(*options, source="out.data", target="again.data")
            self.assertEqual((self.dir / "again.data").read_bytes(),
                             (self.dir / "out.data").read_bytes())
            self.assert_names(["turn0", "turn1", "turn2"], "again.data")

    def test_a_dump_that_names_nothing_is_not_called_missing(self):
        recording, dump = self.start()
        dump.load(at(5000), CODE, "f")
        recording.sample(at(1), PID, CODE)
        done = self.run_case(recording, dump, status=1)
        self.assertIn("record without -k", done.err)
        self.assertNotIn("--jit-dir", done.err)

    def test_the_cure_for_a_clock_fits_the_recording(self):
        for clockid, cure in ((perfdata.MONOTONIC, "without -k"), (None, "with -k mono")):
            recording, dump = self.start(recording=Recording([Event(clockid=clockid)]), flags=1)
            dump.load(3 * at(1), CODE, "f")
            recording.sample(at(2), PID, CODE)
            warning, = self.warnings(self.run_case(recording, dump))
            self.assertRegex(warning, f"TSC counts.*record {cure}$")

        recording, dump = self.start(ino=dump.write(self.dir).stat().st_ino)
        dump.load(at(5000), CODE, "in a time namespace")
        recording.sample(at(2), PID, CODE)
        recording.exit(at(3), PID)
        self.assertIn("or on another clock", self.run_case(recording, dump, status=1).err)

    def test_samples_without_times(self):
        event = Event(perfdata.IP | perfdata.TID | perfdata.CALLCHAIN)
        recording, dump = self.start(recording=Recording([event]))
        for name, address in (("once", CODE), ("old", CODE + 0x100), ("new", CODE + 0x100)):
            dump.load(at(1), address, name)
        recording.sample(0, PID, CODE)
        recording.sample(0, PID, CODE + 0x100)
        done = self.run_case(recording, dump)
        self.assertEqual(len(self.warnings(done)), 1)
        self.assertIn("1 named (1 from a dump), 1 in doubt", done.err)
        self.assert_names(["once", "new"])


class Lifetimes(InjectCase):
    def test_one_address_reused_100000_times(self):
        recording, dump = self.start()
        for turn in range(100_000):
            dump.load(at(turn + 1), CODE, f"f{turn}", 16)
            recording.mmap(at(turn + 1.1), PID, CODE, 1 << 20)
            if turn % 500 == 0:
                recording.sample(at(turn + 1.5), PID, CODE + 3)
        self.run_case(recording, dump)
        self.assert_names([f"f{turn}" for turn in range(0, 100_000, 500)])

    def test_moved_code(self):
        recording, dump = self.start()
        index = dump.load(at(1), CODE, "moving")
        dump.move(at(3), CODE, CODE + 0x1000, index)
        dump.move(at(6), CODE + 0x1000, CODE + 0x1080, index)
        for time, offset in ((2, 8), (4, 0x1008), (5, 8), (7, 0x1088), (8, 0x1008)):
            recording.sample(at(time), PID, CODE + offset)
        self.assertIn("2 outside every function", self.run_case(recording, dump).err)
        self.assertEqual(self.symbols(self.packs()[0]), ["moving"])
        for perf in self.perfs():
            self.assertEqual(sum(self.stacks(perf), []),
                             ["moving+0x8", "moving+0x8", UNKNOWN, "moving+0x8", UNKNOWN])

    def test_random_histories_against_a_plain_model(self):
        for seed in range(6):
            rng = random.Random(seed)
            recording, dump = self.start()
            memory, expected = {PID: {}}, []
            for step in range(1, 500):
                pid, action = rng.choice(list(memory)), rng.random()
                start = rng.randrange(64)
                cells = range(start, start + rng.randint(1, 12))
                where = CODE + 16 * start, 16 * len(cells)
                if action < 0.2:
                    dump.load(at(step), where[0], f"f{step}", where[1], pid=pid)
                    memory[pid].update({cell: (f"f{step}", start) for cell in cells})
                elif action < 0.3:
                    recording.mmap(at(step), pid, *where, rng.choice(["//anon", "/memfd:x"]))
                elif action < 0.33:
                    recording.mmap(at(step), pid, *where, f"/no/such/lib{step}.so")
                    memory[pid].update(dict.fromkeys(cells))
                elif action < 0.34:
                    recording.fork(at(step), PID + step, pid)
                    memory[PID + step] = dict(memory[pid])
                else:
                    recording.sample(at(step), pid, CODE + 16 * start + 1)
                    name, first = memory[pid].get(start) or (None, 0)
                    expected.append([f"{name}+{16 * (start - first) + 1:#x}" if name else UNKNOWN])
                if step % 50 == 0:
                    recording.round()
            for options in ([], ["--jit-all"]):
                self.run_case(recording, dump, *options)
                for perf in self.perfs():
                    self.assertEqual(self.stacks(perf), expected, (seed, options, perf))

    def test_names_survive_anonymous_mappings_with_one_mapping_each(self):
        recording, dump = self.start()
        dump.load(at(1), CODE, "f")
        for step, name in enumerate(("//anon", "/memfd:doublemapper (deleted)", "//anon"), 1):
            recording.sample(at(10 * step), PID, CODE)
            recording.mmap(at(10 * step + 1), PID, CODE, (1 << 20) + 4096 * step, name)
        recording.sample(at(50), PID, CODE)
        self.run_case(recording, dump, "--strict")
        self.assert_names(["f"] * 4)
        self.assertEqual(len(self.pack_mappings()), 1)
        self.assertIn((CODE + (1 << 20) + 8192, 4096),
                      [mapping[1:3] for mapping in Parsed(self.dir / "out.data").mappings()])

    def test_a_file_an_exec_or_a_reused_pid_ends_them(self):
        for ending in ("file", "exec", "pid"):
            recording, dump = self.start()
            dump.load(at(1), CODE, "f")
            recording.sample(at(2), PID, CODE)
            if ending == "file":
                recording.mmap(at(3), PID, CODE, 4096, "/no/such/lib.so")
            elif ending == "exec":
                recording.comm(at(3), PID, "other")
            else:
                recording.exit(at(3), PID)
                recording.fork(at(3.5), PID, 1)
            recording.mmap(at(4), PID, CODE, 4096)
            recording.sample(at(5), PID, CODE)
            self.assertIn("1 named", self.run_case(recording, dump).err)
            self.assert_names(["f", UNKNOWN])

    def test_a_child_inherits_only_what_was_loaded_before(self):
        recording, dump = self.start()
        dump.load(at(1), CODE, "before")
        recording.fork(at(2), PID + 1, PID)
        dump.load(at(3), CODE, "after")
        recording.sample(at(4), PID + 1, CODE)
        recording.sample(at(5), PID, CODE)
        self.run_case(recording, dump, "--strict")
        self.assert_names(["before", "after"])

    def test_shared_memory_is_seen_by_both_sides(self):
        recording, dump = self.start()
        recording.mmap(at(1), PID, CODE, 1 << 20, "/dev/zero (deleted)", flags=1, ino=5)
        recording.fork(at(2), PID + 1, PID)
        dump.load(at(3), CODE, "parents")
        dump.load(at(3), CODE + 0x100, "childs", pid=PID + 1)
        recording.sample(at(4), PID + 1, CODE)
        recording.sample(at(5), PID, CODE + 0x100)
        self.run_case(recording, dump, "--strict")
        self.assert_names(["parents", "childs"])

    def test_a_load_by_a_child_under_another_pid_is_reported(self):
        recording, dump = self.start()
        recording.fork(at(2), PID + 1, PID)
        dump.load(at(3), CODE, "childs", pid=2)
        recording.sample(at(4), PID, CODE)
        warning, = self.warnings(self.run_case(recording, dump))
        self.assertIn("offset 0x28: code was loaded by pid 2,", warning)

    def test_a_map_names_code_in_a_shared_memory_file(self):
        recording, dump = self.start()
        recording.mmap(at(1), PID, CODE, 1 << 20, "/dev/shm/code", flags=1, ino=5)
        (self.dir / f"perf-{PID}.map").write_text(f"{CODE:x} 100 mapped\n")
        recording.sample(at(4), PID, CODE)
        self.run_case(recording, dump, "--strict")
        self.assert_names(["mapped"])

    def test_attaching_to_both_sides_of_a_fork(self):
        dump = Dump(PID)
        dump.load(at(-9), CODE, "inherited")
        dump.load(at(-5), CODE + 0x100, "parent's")
        dump.load(at(-4), CODE + 0x100, "child's", pid=PID + 1)
        path = dump.write(self.dir)
        for flags, parent in ((2, "parent's"), (1, "child's")):     # private, then shared
            recording = Recording()
            for pid in (PID, PID + 1):
                recording.comm(0, pid, "vm", exec=False)
                recording.mmap(0, pid, MARKER, 4096, path, ino=path.stat().st_ino)
                recording.mmap(0, pid, CODE, 1 << 20, flags=flags)
            recording.sample(at(1), PID, CODE + 0x100)
            recording.sample(at(2), PID + 1, CODE + 0x100)
            recording.sample(at(3), PID + 1, CODE)
            self.run_case(recording, dump, "--strict")
            self.assert_names([parent, "child's", "inherited"])

    def test_threads_that_outlive_their_leader(self):
        recording, dump = self.start()
        recording.fork(at(1), PID, PID, tid=PID + 1)
        recording.exit(at(2), PID)
        dump.load(at(3), CODE, "f")
        recording.sample(at(4), PID, CODE, tid=PID + 1)
        recording.exit(at(5), PID, tid=PID + 1)
        self.run_case(recording, dump, "--strict")
        self.assert_names(["f"])

    def test_identical_code_keeps_each_name(self):
        ids = set()
        for names in (["a", "b"], ["a", "c"]):
            recording, dump = self.start()
            for i, name in enumerate(names):
                dump.load(at(1), CODE + 0x100 * i, name)
                recording.sample(at(2 + i), PID, CODE + 0x100 * i)
            for options in ([], ["--jit-split"]):
                self.run_case(recording, dump, *options)
                self.assert_names(names)
            ids.update(pack.parent.name for pack in self.packs())
        self.assertEqual(len(ids), 2)


class Maps(InjectCase):
    def test_the_dump_wins_and_the_map_fills_its_gaps(self):
        recording, dump = self.start()
        dump.load(at(1), CODE + 0x100, "dumped")
        (self.dir / f"perf-{PID}.map").write_text(f"{CODE:x} 1000 mapped\n")
        for i, offset in enumerate((0x100, 0x80, 0x100, 0x280, 0x100)):
            recording.sample(at(2 + i), PID, CODE + offset)
        self.assertIn("(3 from a dump, 2 from a map)", self.run_case(recording, dump).err)
        pack, = self.packs()
        self.assert_valid_packs([pack])
        for perf in self.perfs():
            self.assertEqual(sum(self.stacks(perf), []), [
                "dumped+0x0", "mapped+0x80", "dumped+0x0", "mapped+0x280", "dumped+0x0"])

    def test_maps_as_people_write_them(self):
        recording, _ = self.start(marker=False)
        for i in range(3):
            recording.sample(at(2 + i), PID, CODE + 0xa00 * i)
        recording.write(self.dir / "perf.data")
        clean = (f"{CODE:x} 1f stale\n{CODE + 0xa00:x} 1f two words\n"
                 f"{CODE + 0x1400:x} 1f same\n{CODE:x} 1f same\n")
        (self.dir / "maps").mkdir()
        for text in (clean, clean.replace("\n", "\r\n"), clean.replace("\n", "\n\n  \n"),
                     clean.replace("7f", "0x7f").replace(" 1f", " 0x1f"), "\ufeff" + clean,
                     clean.replace("7f", "0X7F").replace(" 1f ", "\t1F\t").replace("a00", "A00"),
                     clean.replace("two words", "two\nwords")):
            (self.dir / f"maps/perf-{PID}.map").write_bytes(text.encode())
            warning, = self.warnings(self.inject("--jit-dir", "maps"))
            self.assertRegex(warning, "1 of 3 samples .* overlap")
            self.assert_names(["same", "two words", "same"])

    def test_bad_lines_and_foreign_maps_are_reported(self):
        recording, _ = self.start(marker=False)
        recording.sample(at(2), PID, CODE)
        recording.write(self.dir / "perf.data")
        path = self.dir / f"perf-{PID}.map"
        path.write_text(f"{CODE:x} 10 f\n{CODE + 16:x} 1")
        self.assertIn("offset 0x12 (18): a line is not", self.inject().err)
        path.write_text("10000000 10 f\n")
        self.assertIn("from another run", self.inject().err)
        self.assert_names([UNKNOWN])
        path.write_text(f"{CODE:x} 10 f\n", encoding="utf-16")
        self.assertIn("UTF-8", self.inject().err)


class Oddities(InjectCase):
    def test_a_dump_cut_at_every_byte_of_its_last_record(self):
        recording, dump = self.start()
        dump.load(at(1), CODE, "whole", 16)
        whole = len(dump.bytes())
        dump.load(at(3), CODE + 0x100, "cut", 16)
        recording.sample(at(2), PID, CODE)
        recording.sample(at(4), PID, CODE + 0x100)
        recording.write(self.dir / "perf.data")
        for size in range(whole + 1, len(dump.bytes()), 5):
            (self.dir / f"jit-{PID}.dump").write_bytes(dump.bytes()[:size])
            done = self.inject()
            warning, = self.warnings(done)
            self.assertIn(f"offset {whole:#x} ", warning)
            self.assertIn("1 named (1 from a dump), 1 unnamed (1 past a cut dump)", done.err)
        self.assert_names(["whole", UNKNOWN])
        self.inject("--strict", status=1)

    def test_sloppy_dumps_are_read_with_one_warning_a_kind(self):
        for options, word in (({"version": 2}, "version"), ({"flags": 0xdead_beef}, "flags"),
                              ({"flags": 1}, "TSC"), ({}, None)):
            recording = Recording()
            for pid in (PID, PID + 1):
                _, dump = self.start(pid, recording=recording, **options)
                dump.load(at(1), CODE, "a", index=5)
                dump.load(at(1), CODE, "empty", 0)
                dump.close(at(2))
                dump.load(at(3), CODE, "b", index=5)
                dump.write(self.dir)
                recording.sample(at(2), pid, CODE)
                recording.sample(at(4), pid, CODE)
            done = self.run_case(recording, dump)
            self.assertEqual([word in line for line in self.warnings(done)], [True] * bool(word))
            self.assert_names(["a", "a", "b", "b"])
            strict = self.warnings(self.inject("--strict", status=1))
            self.assertEqual(len(strict), 3 + bool(word), strict)

    def test_the_summary_gives_each_unnamed_sample_its_reason(self):
        recording, dump = self.start()
        self.start(PID + 1, recording=recording, marker=False)
        dump.load(at(5), CODE, "f")
        recording.mmap(START + 3, PID, 0x400000, 4096, "/no/such/program")
        for time, pid, address in ((1, PID, CODE), (6, PID, CODE), (7, PID, CODE + 0x100),
                                   (8, PID + 1, CODE), (9, PID, 0x400000)):
            recording.sample(at(time), pid, address)
        self.assertIn("4 JIT samples: 1 named (1 from a dump), 3 unnamed (1 with no dump, "
                      "1 before their load, 1 outside every function)",
                      self.run_case(recording, dump).err)


class Lines(InjectCase):
    RANGES = [(0, 0x0f, "a.js:3"), (0x10, 0x5f, "a.js:9"), (0x60, 0x7f, "dir/b.js:1")]
    TABLE = [(0, 3, "a.js"), (0x10, 9, "a.js"), (0x60, 1, "dir/b.js")]

    def check(self, table, ranges, *options, name="f"):
        """Both edges of each range, by three readers. None is no line."""
        recording, dump = self.start()
        dump.load(at(1), CODE + 0x1000, name, 0x80,
                  lines=[(CODE + 0x1000 + offset, *rest) for offset, *rest in table])
        recording.sample(at(2), PID, CODE + 0x1000)
        done = self.run_case(recording, dump, *options)
        (_, _, _, start, pack), = self.pack_mappings()
        self.assert_valid_packs([pack])
        addresses = [hex(start + edge) for *edges, _ in ranges for edge in edges]
        for reader in (["addr2line", "-e"], ["eu-addr2line", "--relative", "-e"],
                       ["llvm-symbolizer", "--output-style=GNU", "--functions=none", "-e"]):
            out = self.call(self.need(reader[0]), *reader[1:], pack, *addresses).out
            self.assertEqual([None if line.startswith("??") else line for line in out.splitlines()],
                             [place for _, _, place in ranges for _ in "ab"], reader)
        return done

    def test_exact(self):
        self.check(self.TABLE, self.RANGES, "--strict")

    def test_0x40_too_high(self):
        self.check([(offset + 0x40, *rest) for offset, *rest in self.TABLE], self.RANGES)
        self.check([(0x40, 3, "a.js"), (0x50, 4, "a.js")],
                   [(0, 0xf, "a.js:3"), (0x10, 0x7f, "a.js:4")])

    def test_exact_but_starting_well_past_the_entry(self):
        self.check([(0x57, 3, "A.java")], [(0, 0x56, None), (0x57, 0x7f, "A.java:3")])

    def test_the_bias_can_be_given(self):
        self.check([(0x40, 3, "a.js")], [(0, 0x3f, None), (0x40, 0x7f, "a.js:3")],
                   "--jit-line-bias", "0")
        self.check([(offset + 8, *rest) for offset, *rest in self.TABLE], self.RANGES,
                   "--jit-line-bias=0x8")

    def test_starting_before_the_code_and_ending_with_a_terminator(self):
        self.check([(-0x30, 1, "a.js"), (-8, 3, "a.js"), *self.TABLE[1:], (0x80, 0, "")],
                   self.RANGES)
        self.check([(0, 3, "a.js"), (0x10, 0, ""), (0x20, 4, "a.js"), (0x30, 0, "")],
                   [(0, 0xf, "a.js:3"), (0x10, 0x1f, None), (0x20, 0x2f, "a.js:4"),
                    (0x30, 0x7f, None)])
        self.check([(0x80, 0, "")], [(0, 0x7f, None)])

    def test_same_file_marks_and_unsorted_entries(self):
        self.check([(0x10, 9, "a.js"), (0, 3, b"\xff"), self.TABLE[2]], self.RANGES)

    def test_nodes_garbage_file_names(self):
        garbage = b"\x9be\x02\0\0\0\0\0\xef\xb4\x89W\x1c;qx"
        for path in ("/srv/my app/lib/server.js", "/srv/index.js"):
            spoiled = garbage[:len(path)] + path.encode()[16:]
            self.check([(0x40, 3, spoiled), (0x50, 9, spoiled), (0xa0, 10, spoiled)],
                       [(0, 0xf, f"{path}:3"), (0x10, 0x5f, f"{path}:9"),
                        (0x60, 0x7f, f"{path}:10")], name=f"JS:^get x {path}:2:14")
