# SPDX-License-Identifier: GPL-2.0-only
"""perf-lite jitdump: the listing, --stats, --perf-map and --check."""
import random
import re
import struct

from lib.harness import Case
from lib.jitdump import DEBUG_INFO, LOAD, MOVE, UNWINDING, Dump

PID = 77


def sound(order="<"):
    dump = Dump(PID, order)
    dump.frame_pointer_tables(1_000_000_005, 0x20)
    index = dump.load(1_000_000_005, 0x1000, "first one", 0x20,
                      lines=[(0x1000, 3, "a.js"), (0x1010, 4, b"\xff"), (0x1020, 4, "a.js")])
    dump.move(2_000_000_000, 0x1000, 0x2000, index, 0x20)
    dump.load(3_000_000_000, 0x1000, "two\n\x1b[2J", 0x10)
    dump.close(4_000_000_000)
    return dump


def words(text):
    return [" ".join(line.split()) for line in text.splitlines() if not line.startswith("#")]


class Views(Case):
    def test_listing(self):
        for order, name in ("<", "little"), (">", "big"):
            path = sound(order).write(self.dir)
            done = self.lite("jitdump", "-v", path)
            self.assertEqual(done.err, "")
            self.assertRegex(done.out, rf"(?s)version +: 1\n.*: {name}-endian\n.*: 62\n.*: 77\n")
            self.assertEqual(words(done.out), [
                "0x28 1.000000005 unwinding 1000 72 first one",
                "0x98 1.000000005 debug_info 1000 3 first one",
                "1000 a.js:3", "1010 a.js:4", "1020 a.js:4",
                "0xf4 1.000000005 load 1000 32 first one",
                "0x156 2.000000000 move 2000 32 first one (from 1000)",
                r"0x196 3.000000000 load 1000 16 two\x0a\x1b[2J",
                "0x1e7 4.000000000 close"])
        self.assertNotIn("a.js", self.lite("jitdump", path).out)

    def test_an_inline_record(self):
        dump = Dump(PID)
        with_inlines([(0, 0), (8, 1)], [(-1, "f", "a.js", 3), (0, "g", None, 9)])(dump)
        path = dump.write(self.dir)
        self.assertEqual(words(self.lite("jitdump", "-v", path).out)[:3], [
            "0x28 0.000000020 inlines 1000 2 f",
            "1000 f (a.js:3)", "1008 g (??:9) in f (a.js:3)"])
        self.assertIn("inlines 1 129", words(self.lite("jitdump", "--stats", path).out))
        self.assertEqual(self.lite("jitdump", "--check", path).out, "")

    def test_stats(self):
        self.assertEqual(words(self.lite("jitdump", "--stats", sound().write(self.dir)).out), [
            "functions: 2", "code bytes: 48", "file bytes: 503", "reused addresses: 1", "",
            "record count bytes", "load 2 179", "move 1 64", "debug_info 1 92", "close 1 16",
            "unwinding 1 112", "unknown 0 0"])

    def test_perf_map(self):
        done = self.lite("jitdump", "--perf-map", sound().write(self.dir))
        self.assertEqual(done.out,
                         "1000 20 first one\n2000 20 first one\n1000 10 two\\x0a\\x1b[2J\n")
        self.assertIn("memory is reused by 1 function,", done.err)

    def test_a_cut_dump_is_shown_with_a_warning(self):
        path = self.dir / "cut.dump"
        path.write_bytes(sound().bytes()[:0x1a0])
        for mode in [], ["--stats"], ["--perf-map"]:
            done = self.lite("jitdump", *mode, path)
            self.assertRegex(done.err, "offset 0x196: the dump is cut short")
            self.assertRegex(done.out, r"first one|functions: +1\n")

    def test_refusals(self):
        path = sound().write(self.dir)
        (self.dir / "perf-1.map").write_text("1000 20 a line of a perf map, and not a jitdump\n")
        for mode in [], ["--stats"], ["--perf-map"], ["--check"]:
            self.assertIn("not a jitdump", self.lite("jitdump", *mode, "perf-1.map", status=1).err)
        for arguments in [], [path, path], ["--stats", "--check", path]:
            self.assertIn("error", self.lite("jitdump", *arguments, status=129).err)
        with open("/dev/full", "wb") as full:
            self.assertIn("cannot write", self.lite("jitdump", path, stdout=full, status=1).err)

    def test_random_damage(self):
        generator = random.Random(8)
        paths = [self.dir / f"{number}.dump" for number in range(300)]
        for path in paths:
            data = bytearray(sound().bytes())
            for _ in range(3):
                data[generator.randrange(4, len(data))] = generator.choice([0, 1, 2, 4, 0x80, 0xff])
            path.write_bytes(data)
        self.lite("jitdump", "--check", *paths, status=1)
        for path in paths[:15]:
            done = self.lite("jitdump", "-v", path, status=None)
            self.assertEqual(done.returncode, int(f"error: {path}: " in done.err), done.err)


def load_body(dump, name=b"f\0", code=b"\x90" * 16, tail=b"", tid=PID):
    return dump.pack("II4Q", PID, tid, 0x1000, 0x1000, len(code), 9) + name + code + tail


def with_lines(*lines):
    return lambda dump: dump.load(20, 0x1000, "f", 0x80, lines=lines)


def with_unwinding(data, header_size, mapped=0):
    def write(dump):
        dump.add(UNWINDING, 20, dump.pack("3Q", len(data), header_size, mapped) + data)
        dump.load(20, 0x1000, "f")
    return write


def with_inlines(ranges, positions=((-1, "f", "a.js", 1),), address=0x1000):
    def write(dump):
        dump.inlines(20, address, ranges, positions)
        dump.load(20, 0x1000, "f", 0x80)
    return write


def stray_table(dump):
    dump.add(DEBUG_INFO, 20, dump.pack("QQQII", 0x500, 1, 0x500, 1, 0) + b"a\0")


# Each follows a sound load of 0x100 bytes at 0x500, with index 1 and time 10.
FAULTS = [
    ("an id that the specification lacks", lambda dump: dump.add(9, 20, b"data")),
    ("has time 0", lambda dump: dump.load(0, 0x1000, "f")),
    ("the time of day", lambda dump: dump.load(1_700_000_000 * 10**9, 0x1000, "f")),
    ("older than", lambda dump: dump.load(9, 0x1000, "f")),
    ("pid is not the header's", lambda dump: dump.load(20, 0x1000, "f", pid=PID + 1)),
    ("no thread can have", lambda dump: dump.add(LOAD, 20, load_body(dump, tid=0xf00dcafe))),
    ("lacks its NUL", lambda dump: dump.add(LOAD, 20, load_body(dump, name=b"f"))),
    ("is empty", lambda dump: dump.load(20, 0x1000, "")),
    ("spare bytes", lambda dump: dump.add(LOAD, 20, load_body(dump, tail=bytes(6)))),
    ("empty code", lambda dump: dump.load(20, 0x1000, "f", 0)),
    ("one code_index", lambda dump: dump.load(20, 0x1000, "f", index=1)),
    ("contradict its size", lambda dump: dump.add(MOVE, 20, bytes(8))),
    ("never loaded", lambda dump: dump.move(20, 0x900, 0x1000, 5)),
    ("does not match a load", lambda dump: dump.move(20, 0x500, 0x1000, 5)),
    ("does not match a load", lambda dump: dump.move(20, 0x900, 0x1000, 1)),
    ("does not match a load", lambda dump: dump.move(20, 0x500, 0x1000, 1, 0x80)),
    ("not the last before its own load", stray_table),
    ("not the last before its own load",
     lambda dump: (stray_table(dump), dump.load(20, 0x1000, "f"))),
    ("not the last before its own load",
     lambda dump: (stray_table(dump), dump.load(20, 0x500, "f", lines=[(0x500, 1, "a")]))),
    ("0x40 too high", with_lines((0x1040, 1, "a"), (0x10b0, 2, "a"))),
    ("outside its function", with_lines((0x1000, 1, "a"), (0x1081, 2, "a"))),
    ("go backwards", with_lines((0x1010, 1, "a"), (0x1000, 2, "a"))),
    ("without a file name", with_lines((0x1000, 1, ""))),
    ("an inline record is not the last", with_inlines([(0, 0)], address=0x900)),
    ("starts past the end", with_inlines([(0x81, 0)])),
    ("ranges go backwards", with_inlines([(8, 0), (0, 0)])),
    ("an entry that it lacks", with_inlines([(0, 1)])),
    ("nests calls", with_inlines([(0, 0)], [(1, "f", "a.js", 1), (0, "g", "a.js", 2)])),
    ("no load of its own", lambda dump: dump.frame_pointer_tables(20, 16)),
    ("no .eh_frame_hdr", with_unwinding(bytes(4), 0)),
    ("does not end in .eh_frame_hdr", with_unwinding(b"\x01\x1b\x03\x3b" + bytes(4), 4)),
    ("cannot be read", with_unwinding(struct.pack("<I", 99) + b"\x01\x1b\x03\x3b", 4)),
    ("mapped_size exceeds", with_unwinding(bytes(4) + b"\x01\x1b\x03\x3b", 4, 16)),
]


class Check(Case):
    def assert_only(self, path, offset, cause):
        report = self.lite("jitdump", "--check", path, status=1).out
        self.assertRegex(report, rf"\A{re.escape(str(path))}: offset {offset:#x}: "
                                 rf".*{re.escape(cause)}.*; .+\n\Z")

    def test_a_sound_dump_passes_in_silence(self):
        for order in "<>":
            done = self.lite("jitdump", "--check", "-v", sound(order).write(self.dir))
            self.assertEqual(done.out + done.err, "")

    def test_a_first_line_that_happens_to_start_at_0x40_is_no_bias(self):
        dump = Dump(PID)
        with_lines((0x1040, 1, "a"), (0x1080, 1, "a"))(dump)
        self.lite("jitdump", "--check", dump.write(self.dir))

    def test_each_fault_alone(self):
        for cause, write in FAULTS:
            with self.subTest(cause):
                dump = Dump(PID)
                dump.load(10, 0x500, "sound")
                offset = len(dump.bytes())
                write(dump)
                self.assert_only(dump.write(self.dir), offset, cause)

    def test_each_fault_of_the_header(self):
        for offset, cause, options in [
                (4, "version", {"version": 2}), (8, "longer", {"header_size": 48}),
                (12, "no architecture", {"machine": 0}), (24, "another clock", {"time": 11}),
                (32, "flags", {"flags": 6})]:
            dump = Dump(PID, **options)
            dump.load(10, 0x500, "sound")
            self.assert_only(dump.write(self.dir), offset, cause)
        self.assert_only(Dump(PID).write(self.dir, "jit-78.dump"), 20, "file's name")

    def test_advice_does_not_fail(self):
        dump = Dump(PID)
        with_lines((0x1000, 1, "a"))(dump)
        self.assertEqual(self.lite("jitdump", "--check", dump.write(self.dir)).out, "")
        self.assertIn("advice: a line table stops before the end",
                      self.lite("jitdump", "--check", "-v", dump.write(self.dir)).out)

    def test_every_file_is_checked(self):
        dump = sound()
        dump.load(5_000_000_000, 0x3000, "late")
        dump.load(6_000_000_000, 0x4000, "later")
        done = self.lite("jitdump", "--check", "missing", dump.write(self.dir, "bad"),
                         sound().write(self.dir), status=1)
        self.assertIn("missing", done.err)
        self.assertRegex(done.out,
                         r"\A\S+/bad: offset 0x1f7: .*close record.*\(first of 2\);.*\n\Z")

    def check_runtime(self, case):
        dumps = list(self.record(case).parent.rglob("jit-*.dump"))
        return self.lite("jitdump", "--check", *dumps, status=1).out

    def test_llvm(self):
        self.assertIn("0x40 too high", self.check_runtime("lli"))

    def test_garbage_file_names_as_node_writes_them(self):
        path = b"/home/user/project/main.js"
        garbage = bytes.fromhex("a0c3f105000000000000000000000000") + path[16:]
        dump = Dump(PID)
        dump.load(10, 0x1000, b"JS:*f " + path + b":3:9",
                  lines=[(0x1000, 3, garbage), (0x1010, 4, garbage)])
        self.assert_only(dump.write(self.dir), 40, "start with garbage")
        self.assertIn("1010 /home/user/project/main.js:4",
                      words(self.lite("jitdump", "-v", dump.write(self.dir)).out))

    def test_outside_dumps(self):
        known = {"jit-dotnet-partial.dump": "offset 0x328ca0: the dump is cut short",
                 "jit-simple-julia.dump": "offset 0x28: line addresses are 0x40 too high"}
        for path in self.outside_files("PERF_LITE_JITDUMPS"):
            loads = self.lite("jitdump", path).out.count(" load   ")
            self.assertEqual(len(self.lite("jitdump", "--perf-map", path).out.splitlines()), loads)
            if path.name in known:
                self.assertIn(known[path.name], self.lite("jitdump", "--check", path, status=1).out)
