# SPDX-License-Identifier: GPL-2.0-only
"""report -D, --stats and --header, evlist and buildid-list, against stock perf."""
import platform
import random
import re
import struct

from lib import perfdata as pd
from lib.harness import UNDER_TEST, Case
from lib.perfdata import Event, Recording, padded

(TRANSACTION, REGS_INTR, PHYS_ADDR, AUX, CGROUP, DATA_PAGE_SIZE, CODE_PAGE_SIZE,
 WEIGHT_STRUCT) = (1 << bit for bit in range(17, 25))
COMMANDS = [("report", "-D"), ("report", "--stats"), ("report", "--header-only", "-I"),
            ("evlist", "-v"), ("buildid-list",)]

# The differences that Documentation/raw-dump.md lists, as edits to both sides.
DIFFERENCES = [(re.compile(pattern, re.M), replacement) for pattern, replacement in [
    (r"(PERF_RECORD_BPF_EVENT)( type.*\n)?", r"\1"),
    (r"^# (bpf_prog_info|\tsub_prog|btf info).*\n", ""),
    (r"\(null\) |BPF_PROG_INFO |BPF_BTF ", ""),
    (r"(type(?: =|:) (?:[46-9]|\d\d+)) \(\w+\)", r"\1"),
    (r"(\(tracepoint\), size\W+\d+, config\W+\w+) \([^)]*\)", r"\1"),
    (r"/tmp/perf-vdso\.so-\w+", "[vdso]"),
    (r"^( \.{6} dso: )\S*/(vmlinux\S*|kcore)$", r"\1[kernel.kallsyms]"),
    (r"(AUXTRACE_INFO type: [^4]\n)(?:(?:[ \t].*)?\n)*", r"\1\n"),
    (r"^\.\n\. \.\.\. Intel Processor Trace.*\n(?:\.  \w{8}:.*\n)*", ""),
]]


def comparable(text):
    for pattern, replacement in DIFFERENCES:
        text = pattern.sub(replacement, text)
    return text


def decoded(text):
    """The dump without what depends on a record's bytes or place."""
    text = re.sub(r"(?m)^(\.( .*)?|\w+@.*|#.*)?\n", "", text.split("\nAggregated stats")[0])
    text = re.sub(r"(?m)^.*PERF_RECORD_(ATTR|FEATURE)\n", "", text)
    return re.sub(r"\w+ \[0x\w+\]: PERF_RECORD", "PERF_RECORD", text)


def bit_fields(order, *fields):
    word = at = 0
    for value, width in fields:
        word |= value << (at if order == "<" else 64 - at - width)
        at += width
    return word


def every_record(order="<"):
    rec = Recording([Event(pd.USUAL | pd.CPU | pd.ID, ids=[7], read_format=0x17)], order=order)
    pack, words = rec.pack, rec.words
    for kind, body in [
            (69, words([1, 7, 0, 2**64 - 1, 40])),
            (73, words([2, 40]) + padded("first", 16) + words([41]) + padded("second", 16)),
            (74, pack("8H", 0, 4, 0, 1, 2, 5, 0, 0)),
            (74, pack("HHH4xQ6x", 1, 1, 8, 0xf0d)),
            (74, pack("HBxHH", 2, 1, 2, 9)),
            (75, words([3, 0, 1, 1, 250, 2, 1])),
            (76, pack("QII3Q", 7, 1, 0, 11, 12, 13)),
            (77, words([1, 99])),
            (78, words([0, 7]) + padded("ms")),
            (78, words([1, 7]) + pack("d", 0.25)),
            (78, words([2, 7]) + padded("renamed")),
            (79, words([31, 5, 6, 7, 255]) + b"\1\1" + bytes(6)),
            (82, b"")]:
        rec.add(kind, body)
    rec.comm(10, 40, "first")
    rec.mmap(20, 40, 0x1000, 0x1000, "/no/such/file", ino=3)
    rec.mmap(21, 40, 0x5000, 0x1000)
    rec.fork(30, 41, 40)
    for time, (kind, misc, body) in enumerate([
            (pd.MMAP, 2 | 1 << 13, pack("ii3Q", 40, 40, 0x9000, 0x1000, 0) + padded("/data")),
            (pd.MMAP2, 2 | 1 << 14, pack("ii3QB3x20sII", 40, 40, 0xa000, 0x1000, 0, 20,
                                         bytes(range(20)), 5, 1) + padded("/with/id")),
            (pd.LOST, 0, words([7, 3])), (5, 0, words([1, 7, 7])), (6, 0, words([2, 7, 7])),
            (8, 0, pack("ii5Q", 40, 40, 1, 2, 3, 7, 4)), (11, 0, words([0, 64, 5])),
            (12, 0, pack("ii", 40, 41)), (13, 0, words([6])), (13, 1 << 15, words([2])),
            (14, 0, b""), (14, 3 << 13, b""), (15, 1 << 13, pack("ii", 1, 2)),
            (16, 0, pack("ii15Q", 40, 40, 7, *range(14))),
            (17, 0, pack("QIHH", 0xffffffffa0000000, 64, 1, 0) + padded("bpf_prog_0_name")),
            (19, 0, words([9]) + padded("/slice")),
            (20, 0, pack("QHH", 0x77, 18, 2) + bytes(range(20))), (21, 0, words([0x21]))], 40):
        rec.side_band(kind, body, time, 40, misc=misc)
    for time, pid, ip in [(90, 40, 0x1010), (70, 41, 0x5010), (80, 42, 0x10), (85, 0, 0)]:
        rec.sample(time, pid, ip, range(1, 110 if pid == 40 else 3), cpu=1)
        rec.round() if pid == 42 else None
    for cpumode in (0, 3, 4, 5):
        rec.sample(95 + cpumode, 40, 0x1010, misc=cpumode)
    rec.sample(101, 40, 0xffffffffa0000010, misc=pd.KERNEL)
    rec.exit(110, 40)
    return rec


def every_sample_field(order="<", branch_type=8 | 1 << 17, arch="x86_64", weight=pd.WEIGHT):
    sample_type = (1 << 24) - 1 - pd.WEIGHT | weight
    rec = Recording([Event(sample_type, ids=[id], read_format=0x1f, branch_type=branch_type,
                           regs_user=0x3_00ff_01ff, stack_user=16, name=f"event{id}")
                     for id in (1, 2)], order=order, arch=arch)
    rec.features[28] = rec.pack("I", 2) + b"".join(map(rec.string, [
        "branch_counter_nr", "4", "branch_counter_width", "2"]))
    for time, counts in enumerate([(5, 5), (9, 5), (12, 6)], 1):
        flags = [bit_fields(order, (1, 1), (0, 1), (1, 1), (0, 1), (300, 16), (4, 4), (3, 2)),
                 bit_fields(order, (0, 1), (1, 1), (0, 1), (1, 1), (0, 16), (15, 4), (0, 2),
                            (1, 4))]
        rec.add(pd.SAMPLE, b"".join([
            rec.pack("QQiiQQQQIIQ", 1, 0x1234, 8, 9, time, 0xadd, 1, 1, 1, 0, 50),
            rec.words([2, 100, 90, counts[0], 1, 0, counts[1], 2, 3]),
            rec.words([4, pd.CONTEXT_KERNEL, 0xffff0000, pd.CONTEXT_USER, 0x1234]),
            rec.pack("I4s", 4, b"raw!"),
            rec.words([2, 0, 0x10, 0x20, flags[0], 0x30, 0x40, flags[1]]),
            rec.words([5, 6] if branch_type & 1 << 19 else []),
            rec.words([2, *range(19)]), rec.words([16, 0, 0, 8]),
            rec.words([0x3_0002_0000_0001, 0x268100142, 6, 1, 0xf000, 77, 4096, 0, 8, 0])]),
            pd.USER)
    return rec


def every_feature(order="<"):
    events = [Event(pd.USUAL | pd.ID, ids=[id, id + 9], name=f"event{id}") for id in (1, 2, 3)]
    rec = Recording(events, order=order)
    pack, words = rec.pack, rec.words

    def strings(*texts):
        return b"".join(map(rec.string, texts))

    def listed(*texts):
        return pack("I", len(texts)) + strings(*texts)

    rec.features.update({
        2: rec.encode(0, pack("i20sB3x", -1, bytes(range(20)), 16) + padded("/z", 64),
                      2 | 1 << 15) +
        rec.encode(0, pack("i24s", -1, b"k" * 20) + padded("[kernel.kallsyms]", 64), 1),
        5: strings("6.12"), 8: strings("A processor"), 9: strings("Maker,1,2"), 10: words([4096]),
        11: listed("perf", "it's"),
        13: listed("0-1") + listed("0", "1") + pack("4I", 0, 0, 1, 0) + listed("0-1") +
        pack("2I", 0, 0),
        14: pack("IIQQ", 1, 0, 100, 50) + strings("0-1"), 15: b"",
        16: pack("II", 2, 1) + strings("software") + pack("I", 9) + strings("ibs_op"),
        17: pack("I", 1) + strings("pair") + pack("II", 1, 2), 19: b"",
        20: pack("6I", 1, 1, 2, 64, 8, 4) + strings("Unified", "512K", "0-1"),
        21: words([1_500_000_000, 2_000_001_000]),
        22: words([1, 1 << 27, 1, 0, 70, 70, 0x8000_0000_0000_000d, 3]), 23: words([1]),
        27: pack("5I", 0, 1, 3, 7, 4096), 28: pack("I", 1) + strings("max_precise", "0"),
        29: pack("IIQQ", 1, 4, 1_700_000_000_123_456_789, 5_000_000_001),
        30: pack("I", 1) + strings("cpu_atom", "1"),
        31: pack("II", 1, 2) + strings("a", "1", "b", "2", "cpu_atom")})
    rec.sample(1, 1, 1)
    return rec


def tracing_data(rec, operators, first_id=1):
    formats = [f"name: e{id}\nID: {id}\nformat:\n"
               "\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n\n"
               "\tfield:int n;\toffset:4;\tsize:4;\tsigned:1;\n\n"
               f'print fmt: "%d", 7 {operator} REC->n\n'.encode()
               for id, operator in enumerate(operators, first_id)]
    return (b"\x17\x08Dtracing0.5\0\0\x08" + rec.pack("I", 4096) + b"header_page\0" + bytes(8) +
            b"header_event\0" + bytes(8) + rec.pack("II", 0, 1) + b"demo\0" +
            rec.pack("I", len(formats)) +
            b"".join(rec.words([len(text)]) + text for text in formats) + bytes(8))


class DumpCase(Case):
    def both(self, path, *command, perf=None):
        theirs = self.perf(perf or self.perf_6_12(), *command, "-f", "-i", path)
        return self.lite(*command, "-f", "-i", path).out, theirs.out

    def assert_same_text(self, ours, theirs):
        """Shows the first difference only: a whole diff of dumps takes minutes."""
        self.assertTrue(theirs)
        ours, theirs = ours.split("\n"), theirs.split("\n")
        at = next((i for i, pair in enumerate(zip(ours, theirs)) if pair[0] != pair[1]),
                  min(len(ours), len(theirs)))
        self.assertEqual(ours[max(at - 3, 0):at + 3], theirs[max(at - 3, 0):at + 3])

    def assert_as_perf(self, path, *command, form=comparable):
        words = [*command, "-f", "-i", path]
        with self.subTest(command=command):
            self.assert_as_perf_6_12(words, form(self.lite(*words).out),
                                     lambda perf: form(self.perf(perf, *words).out))

    def dump(self, rec, *options, pipe=False, **settings):
        path = rec.write(self.dir / "perf.data", pipe)
        return self.lite("report", "-D", *options, "-i", path, **settings).out


class MadeUp(DumpCase):
    has_expected_outputs = True

    def test_every_record(self):
        for pipe in (False, True):
            path = every_record().write(self.dir / "records.data", pipe)
            self.assert_as_perf(path, "report", "-D")
            self.assert_as_perf(path, "report", "--stats")

    def test_every_sample_field(self):
        for options in [{}, {"arch": "aarch64"}, {"arch": "armv7l"}, {"weight": WEIGHT_STRUCT},
                        {"branch_type": 8 | 1 << 17 | 1 << 19}, {"branch_type": 1 << 11 | 1 << 17}]:
            with self.subTest(**options):
                path = every_sample_field(**options).write(self.dir / "fields.data")
                self.assert_as_perf(path, "report", "-D")
        self.assert_as_perf(path, "report", "--stats")

    def test_every_feature_in_both_byte_orders(self):
        for order in "<>":
            rec = every_feature(order)
            for event in rec.events:
                event.clockid = None
            path = rec.write(self.dir / "features.data")
            for command in [("report", "--header-only"), ("report", "--header-only", "-I"),
                            ("evlist",), ("evlist", "-F"), ("evlist", "-g"), ("evlist", "-v"),
                            ("evlist", "--trace-fields"), ("buildid-list",)]:
                # perf forgets to swap the clock's id.
                self.assert_as_perf(path, *command, form=lambda text: comparable(
                    text.replace("clockid = 16777216", "clockid = 1") if order == ">" else text))

    def test_features_in_a_pipe(self):
        rec = every_feature()
        for id in (2, 15, 19, 20, 30):
            del rec.features[id]
        self.assert_as_perf(rec.write(self.dir / "pipe.data", True), "report", "--header-only",
                            "-I")

    def test_names_made_from_attrs(self):
        kinds = [(0, 1), (0, 99), (0, 8 << 32), (1, 4), (3, 0x10002), (3, 0x100), (3, 9), (4, 0x1c),
                 (5, 0), (99, 0)]
        rec = Recording([Event(pd.USUAL | pd.ID, ids=[100 * i + j + 1], type=type, config=config,
                               flag_bits=bits)
                         for i, (type, config) in enumerate(kinds)
                         for j, bits in enumerate([(), (20,), (5, 6), (5, 16, 20), (4, 19)])])
        del rec.features[12]
        rec.round()
        self.assert_as_perf(rec.write(self.dir / "attrs.data"), "evlist", "-v")

    def test_file_order(self):
        path = every_record().write(self.dir / "records.data")
        self.assert_as_perf(path, "report", "-D", "--disable-order", form=str)
        ours = self.lite("report", "-D", "--disable-order", "-i", path).out
        self.assertEqual(re.findall(r"(?m)^1 (\d+) .*_SAMPLE", ours), ["90", "70", "80", "85"])

    def test_events_with_and_without_times(self):
        rec = Recording([Event(pd.USUAL | pd.IDENTIFIER, [1]),
                         Event(pd.IP | pd.CPU | pd.IDENTIFIER, [2], name="timeless")])
        for time, event in [(30, 0), (0, 1), (20, 0), (0, 1)]:
            rec.sample(time, 5, 0x10, event=event)
        self.assert_as_perf(rec.write(self.dir / "mixed.data"), "report", "-D")

    def test_all_forms_give_one_dump(self):
        self.need("zstd")
        for make in (every_record, every_sample_field):
            expected = decoded(self.dump(make()))
            for order in "<>":
                for packing in (None, pd.COMPRESSED, pd.COMPRESSED2):
                    for pipe in (False, True):
                        with self.subTest(make.__name__, order=order, packing=packing, pipe=pipe):
                            rec = make(order)
                            rec.compress(packing) if packing else None
                            self.assert_same_text(decoded(self.dump(rec, pipe=pipe)), expected)

    def test_perf_confirms_the_big_endian_samples(self):
        self.assert_as_perf(every_sample_field(">").write(self.dir / "be.data"), "report", "-D",
                            form=decoded)

    def test_old_attrs_without_ids_or_sample_ids(self):
        for size in (64, 72):
            rec = Recording([Event(size=size, sample_id_all=False, clockid=None)])
            rec.features = {}
            rec.comm(0, 5, "old")
            rec.mmap(0, 5, 0x1000, 0x1000, "/no/such/file")
            rec.mmap(0, 5, 0x2000, 0x1000, "/memfd:code (deleted)")
            rec.side_band(13, rec.words([6]), 0, 5)
            rec.sample(20, 5, 0x1010)
            rec.sample(10, 5, 0x2010)
            self.assert_as_perf(rec.write(self.dir / "old.data"), "report", "-D")

    def test_event_types_name_old_tracepoints(self):
        rec = Recording([Event(type=2, config=61, size=72)])
        rec.features = {}
        rec.add(65, rec.words([61]) + padded("sched:sched_switch"))
        self.assertIn("sched:sched_switch\n", self.lite("evlist", input=rec.as_pipe()).out)

    def test_simpleperf_gives_ids_and_tracing_data_in_records(self):
        rec = Recording([Event(pd.USUAL | pd.ID, [1]), Event(pd.USUAL | pd.ID, type=2, config=5)])
        del rec.features[12]
        data = tracing_data(rec, "+", first_id=5) + bytes(1 << 16)
        size = 12 + len(data)
        rec.records.append(rec.pack("IHHI", 32777, size >> 16, size & 0xffff, len(data)) + data)
        rec.add(32774, rec.words([1, 1, 77]))
        rec.add(pd.SAMPLE, rec.words([0x10, 0, 9, 77, 1, 0]), pd.USER)
        self.assertRegex(self.dump(rec), r"demo:e5 stats:\n +SAMPLE events: +1\n")

    def test_newer_and_foreign_records(self):
        rec = Recording([Event(size=176)])
        rec.features.update({33: rec.pack("II", 183, 0), 34: rec.pack("I", 64), 200: b"other"})
        rec.side_band(22, rec.words([0xc0, 1, 0xabc]), 5, 1)
        rec.add(84, b"prog".ljust(512, b"\0") + rec.words([1]) + b"key".ljust(64, b"\0") +
                b"value".ljust(256, b"\0"))
        rec.add(86, rec.pack("QIHH", 9, 1, 17, 2) + bytes(16))
        rec.add(2**31 - 1, bytes(8), misc=2)
        for size in (0x10010, 0x20000):
            rec.records.append(rec.pack("IHH", 32769, size >> 16, size & 0xffff) + bytes(size - 8))
        rec.sample(6, 1, 0x10)
        text = self.dump(rec, "--header")
        for line in ["CALLCHAIN_DEFERRED cookie: 0xc0\n... FP chain: nr:1\n"
                     ".....  0: 0000000000000abc\n", "# e_machine : 183\n",
                     "BPF_METADATA prog prog\n  entry 0: key = value\n", "# cacheline size: 64\n",
                     "SCHEDSTAT_DOMAIN time: 9 cpu: 1 version: 17 domain: 2\n",
                     "UNKNOWN events:          3", "SAMPLE events:          1\n"]:
            self.assertIn(line, text)

    def test_bpf_programs_as_a_perf_with_libbpf_prints_them(self):
        rec = Recording()
        names = b"\0main\0helper\0"
        types = struct.pack("<3I3I3I", 0, 13 << 24, 0, 1, 12 << 24, 1, 6, 12 << 24, 1)
        btf = struct.pack("<HBB5I", 0xeb9f, 1, 0, 24, 0, len(types), len(types),
                          len(names)) + types + names
        rec.features[26] = rec.pack("III", 1, 5, len(btf)) + btf
        rec.features[25] = rec.pack("I", 3)
        for id, count, btf_id in [(1, 1, 0), (2, 2, 5), (3, 2, 0)]:
            data = rec.pack("2Q2I4I", 0xf000, 0xf100, 10, 20, 0, 2, 4, 3) + bytes(range(16))
            info = rec.pack("II56x16s24xIIQQIIQI32xIQ", 1, id, b"plain", count, count, 0, 16,
                            btf_id, 8, 24, count, count, 40)
            rec.features[25] += rec.pack("IIQ", len(info), len(data), 0x138) + info + data
        rec.side_band(18, rec.pack("HHI8x", 2, 0, 3), 1, 1)
        rec.sample(2, 1, 1)
        path = rec.write(self.dir / "bpf.data")
        for perf in self.perfs():
            ours, theirs = (re.findall(r"(?m)^# (?:bpf|btf|\tsub).*|BPF_EVENT type.*", text)
                            for text in self.both(path, "report", "-D", "--header", perf=perf))
            if theirs:
                return self.assertEqual(ours, theirs)
        self.skipTest("no perf here has libbpf")

    def test_names_cannot_steer_a_terminal(self):
        rec = Recording([Event(name="ev\x1b[2J")])
        rec.features[3] = rec.string("host\x1b]0;")
        rec.comm(1, 5, "a\x1b[31m\nb")
        rec.mmap(2, 5, 0x1000, 0x1000, "/lib\x07")
        rec.sample(3, 5, 0x1000)
        text = self.dump(rec, "--header") + self.lite("evlist").out + self.lite("buildid-list").out
        self.assertNotRegex(text, "[\x1b\x07]")
        self.assertIn(r"thread: a\x1b[31m\x0ab:5", text)

    def test_threads_do_not_change_the_text_and_head_ends_it(self):
        rec = Recording()
        for i in range(6000):
            rec.sample(1 + i ^ 5, 7, i, range(20))
            rec.round() if i % 1000 == 999 else None
        self.assert_same_text(self.dump(rec, env={"PERF_LITE_THREADS": "1"}),
                              self.dump(rec, env={"PERF_LITE_THREADS": "5"}))
        for start in ("", "trap '' PIPE;"):
            done = self.call("bash", "-c", start + '"$@" | head -n 1', "-", *UNDER_TEST, "report",
                             "-D")
            self.assertEqual((done.out.count("\n"), done.err), (1, ""))


class Damaged(DumpCase):
    def setUp(self):
        super().setUp()
        self.rec = Recording()
        for time in range(1, 6):
            self.rec.sample(time, 7, 0x10)
        self.whole = bytearray(self.rec.as_file())
        self.offsets = [record.offset for record in pd.Parsed(bytes(self.whole)).records]

    def run_on(self, data, *command, status=1):
        (self.dir / "perf.data").write_bytes(data)
        return self.lite(*(command or ("report", "-D")), status=status)

    def test_killed_recording_yields_its_whole_records(self):
        self.whole[48:56] = bytes(8)
        done = self.run_on(self.whole[:self.offsets[4] + 20], status=0)
        self.assertEqual(done.out.count("PERF_RECORD_SAMPLE"), 4)
        self.assertIn("the data size is 0", done.err)

    def test_killed_directory_keeps_its_other_files(self):
        self.whole[48:56] = bytes(8)
        (self.dir / "perf.data").mkdir()
        (self.dir / "perf.data/data").write_bytes(self.whole[:self.offsets[1]])
        (self.dir / "perf.data/data.0").write_bytes(self.rec.records[1] + self.rec.records[2][:9])
        (self.dir / "perf.data/data.1").write_bytes(self.rec.records[3])
        self.assertRegex(self.lite("report", "--stats").out, r"TOTAL events: +3\n")

    def test_file_without_records_is_not_taken_for_killed(self):
        done = self.run_on(Recording().as_file(), "report", "-D", "--header", status=0)
        self.assertRegex(done.out, r"(?s)# arch : x86_64.*TOTAL events: +0\n")
        self.assertEqual(done.err, "")

    def test_what_precedes_the_damage_is_printed(self):
        at = self.offsets[3]
        for name, data in [
                ("cut", self.whole[:at + 20]),
                ("no size", self.whole[:at + 6] + bytes(2) + self.whole[at + 8:]),
                ("long chain", self.whole[:at + 40] + b"\xff" * 8 + self.whole[at + 48:])]:
            with self.subTest(name):
                done = self.run_on(data)
                self.assertEqual(done.out.count("PERF_RECORD_SAMPLE"), 3)
                self.assertIn(f"perf.data: offset {at:#x}: ", done.err)
                done = self.run_on(data, "report", "--stats")
                self.assertRegex(done.out, r"TOTAL events: +3\n")

    def test_damaged_feature_spares_the_rest(self):
        self.rec.features[3] = self.rec.pack("I", 999) + b"host"
        data = self.rec.as_file()
        done = self.run_on(data, "report", "-D", "--header")
        self.assertIn("# arch : x86_64\n", done.out)
        self.assertEqual(done.out.count("PERF_RECORD_SAMPLE"), 5)
        self.assertIn(f"offset {data.index(b'host'):#x}: the HOSTNAME feature is damaged", done.err)

    def test_format_that_crashes_libtraceevent_is_left_out(self):
        if "aarch64" in platform.machine() + str(UNDER_TEST[0]):
            self.skipTest("a division by zero does not trap on arm64")
        rec = Recording([Event(pd.USUAL | pd.ID, [id], type=2, config=id, name=f"demo:e{id}")
                         for id in (1, 2, 3)])
        rec.features[1] = tracing_data(rec, "+%-")
        done = self.run_on(rec.as_file(), "evlist", "--trace-fields", status=0)
        self.assertEqual(done.out.splitlines(), [
            "demo:e1: trace_fields: n", "demo:e2: (no trace field)", "demo:e3: trace_fields: n"])
        self.assertIn("no usable format for tracepoint 2", done.err)

    def test_other_files_are_called_by_their_names(self):
        for data, name in [(b"", "an empty file"), (b"DTiJ" + bytes(36), "a jitdump"),
                           (b"\x1f\x8b" + bytes(20), "gzip"), (b"text\n", "not a perf.data")]:
            self.assertIn(name, self.run_on(data).err)

    def test_mutations_end_in_a_result_or_a_message(self):
        chance = random.Random(1)
        files = [make(order).as_file() for order in "<>"
                 for make in (every_record, every_sample_field, every_feature)]
        files.append(every_record().as_pipe())
        for round in range(105):
            data = bytearray(files[round % len(files)])
            for _ in range(4):
                data[chance.randrange(8, len(data))] = chance.choice([0, 1, 0x7f, 0xff])
            with self.subTest(round=round):
                done = self.run_on(data, "report", "-D", "--header", "-I", status=None)
                if done.returncode:
                    self.assertRegex(done.err, r"perf\.data: offset \w+: .*; ")
                else:
                    self.assertIn("TOTAL events", done.out)


class Live(DumpCase):
    WORK = ["sh", "-c", "i=0; while [ $i -lt 30000 ]; do i=$((i + 1)); done; sleep 0.01"]

    def live(self, *options, command=("record",), name="live.data"):
        self.need_recording()
        path = self.dir / name
        done = self.perf(self.perf_6_12(), *command, *options, "-o", path, *self.WORK, status=None)
        if done.returncode:
            self.skipTest(f"perf cannot record {options} here: {done.err.strip()[:80]}")
        return path

    def test_group_with_counter_values(self):
        path = self.live("-e", "{cpu-clock,page-faults}:Su", "--no-inherit", "-g", "-d")
        for command in COMMANDS + [("evlist", "-g"), ("buildid-list", "-H")]:
            self.assert_as_perf(path, *command)

    def test_registers_stacks_and_side_band(self):
        path = self.live("-e", "cpu-clock:u", "--call-graph", "dwarf,256", "-I", "--switch-events",
                         "-s", "--buildid-mmap", "--code-page-size", "-z")
        for command in COMMANDS:
            self.assert_as_perf(path, *command)

    def test_counts_of_perf_stat(self):
        path = self.live("-e", "task-clock", command=("stat", "record"))
        self.assert_as_perf(path, "report", "--stats")
        self.assert_as_perf(path, "report", "--header-only", "-I")

    def test_tracepoints_in_a_file_and_a_pipe(self):
        path = self.live("-e", "sched:sched_switch,sched:sched_process_exec")
        for command in COMMANDS[:4] + [("evlist", "--trace-fields")]:
            self.assert_as_perf(path, *command)
        pipe = self.dir / "pipe.data"
        with open(pipe, "wb") as out:
            self.perf(self.perf_6_12(), "record", "-e", "sched:sched_switch", "-o", "-", *self.WORK,
                      stdout=out)
        self.assert_as_perf(pipe, "report", "-D")
        self.assertIn("sched:sched_switch: trace_fields: prev_comm,prev_pid",
                      self.lite("evlist", "--trace-fields", input=pipe.read_bytes()).out)

    def test_directory_form(self):
        for name, options in [("plain", ()), ("packed", ("-z",))]:
            path = self.live("-e", "cpu-clock:u", "--threads", *options, name=name)
            for command in COMMANDS[:4]:
                self.assert_as_perf(path, *command)
            self.lite("inject", "-i", path, "-o", "flat.data")
            self.assert_same_text(*(self.perf(self.perf_6_12(), "script", "-i", input).out
                                    for input in ("flat.data", path)))

    def test_build_id_of_a_program_and_of_the_kernel(self):
        self.need_no_emulator()
        self.assert_as_perf(self.need("sh"), "buildid-list")
        theirs = self.perf(self.perf_6_12(), "buildid-list", "-k", status=None)
        self.assertEqual(self.lite("buildid-list", "-k", status=theirs.returncode).out, theirs.out)


class Outside(DumpCase):
    def test_every_file_is_read_to_its_end_and_as_perf_reads_it(self):
        perf = self.perf_6_12()
        for path in self.outside_files("PERF_LITE_RECORDINGS"):
            with self.subTest(path.name):
                ours = self.lite("report", "-D", "-f", "-i", path).out
                self.assertIn("TOTAL events", ours)
                header = self.lite("report", "--header-only", "-I", "-f", "-i", path).out
                theirs = self.call(perf, "--buildid-dir", "/dev/null", "report", "-D", "-f", "-i",
                                   path, status=None).out
                if "TOTAL events" not in theirs:
                    continue
                if "# cmdline : hiperf " in header:
                    # perf reads neither its features nor its kernel mapping.
                    ours, theirs = (re.sub(r"(?m)dso: [<[].*|^\S+ stats:", "", text)
                                    for text in (ours, theirs))
                else:
                    self.assert_header_as_perf(path, header)
                self.assert_same_text(comparable(ours), comparable(theirs))

    def assert_header_as_perf(self, path, ours):
        theirs = self.perf(self.perf_6_12(), "report", "--header-only", "-I", "-f", "-i", path).out
        if "Socket ID information is not available" in theirs:
            ours, theirs = (re.sub(r"(?m)^# .*Socket ID.*\n", "", text) for text in (ours, theirs))
        self.assert_same_text(comparable(ours), comparable(theirs))
        if "# data offset    : 0\n" not in ours:
            for command in [("evlist", "-v"), ("buildid-list",)]:
                self.assertEqual(*map(comparable, self.both(path, *command)))
