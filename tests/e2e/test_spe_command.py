# SPDX-License-Identifier: GPL-2.0-only
"""perf-lite spe: its table, its CSV and bare buffers."""
import math
import random
import re

from lib import perfdata, spe
from lib.spe import Op
from lib.tracing import BASE, KERNEL, PID, SpeCase


def load(pc, source=None, **fields):
    return Op(pc, spe.MEMORY, source=source, **fields)


class Table(SpeCase):
    def setUp(self):
        super().setUp()
        self.functions = self.build_program()
        self.f0, self.f1 = self.functions["f0"][0], self.functions["f1"][0]

    def table(self, *options):
        """Each row as its 11 numbers, and its other cells."""
        lines = self.lite("spe", "-q", *options).out.splitlines()
        return [(words[:11], re.split(r"  +", words[11]))
                for words in (line.split(None, 11) for line in lines)]

    def names(self, *options):
        return [(int(numbers[1]), *cells[:-1]) for numbers, cells in self.table(*options)]

    def test_the_whole_text(self):
        missed = spe.L1D_ACCESS | spe.L1D_REFILL
        self.save_ops([
            load(self.f0, 0, total=4), load(self.f0, 14, events=missed | spe.LLC_REFILL, total=300),
            load(self.f0 + 4, 0, total=4),
            Op(self.f0, spe.MEMORY, 1, missed | spe.TLB_REFILL, total=None),
            Op(self.f1, spe.BRANCH, events=spe.MISPREDICTED, total=20),
            Op(self.f1, spe.BRANCH, total=3)])
        done = self.lite("spe")
        self.assertEqual(done.out.splitlines(), [
            "# SPE records: 6",
            "# Misses are per load or store, mispredicts per branch; latencies are in cycles.", "#",
            "# Overhead Records Loads Stores Branches L1-miss LLC-miss TLB-miss Mispred Mean-lat"
            " P99-lat  Symbol  Shared Object  Loads served from",
            "#  100.00%       6     3      1        2   50.0%    25.0%    25.0%   50.0%     66.2"
            "     300  (all)                  L1 66.7%, DRAM 33.3%", "#",
            "    66.67%       4     3      1        0   50.0%    25.0%    25.0%       -    102.7"
            "     300  f0      app            L1 66.7%, DRAM 33.3%",
            "    33.33%       2     0      0        2       -        -        -   50.0%     11.5"
            "      20  f1      app            -"])
        self.assertEqual(done.err, "")

    def test_sums_follow_the_generator(self):
        recording, ops = self.busy(self.functions, count=800)
        self.save(recording)
        table = self.table()
        self.assertEqual(sorted(cells[0] for _, cells in table), sorted(self.functions))
        for numbers, (name, _, _) in table:
            start, size = self.functions[name]
            own = [op for op in ops if start <= op.pc < start + size]
            memory, branches = ([op for op in own if op.kind == kind]
                                for kind in (spe.MEMORY, spe.BRANCH))
            stores = sum(op.subclass & 1 for op in memory)
            rates = [100 * sum(bool(op.events & bit) for op in among) / len(among)
                     for bit, among in [(spe.L1D_REFILL, memory), (spe.LLC_REFILL, memory),
                                        (spe.TLB_REFILL, memory), (spe.MISPREDICTED, branches)]]
            latencies = sorted(op.total for op in own)
            expected = [100 * len(own) / len(ops), len(own), len(memory) - stores, stores,
                        len(branches), *rates, sum(latencies) / len(own)]
            for shown, exact in zip(numbers, expected):
                self.assertAlmostEqual(float(shown.rstrip("%")), exact, delta=.051, msg=name)
            tail = latencies[math.ceil(len(own) * 99 / 100) - 1]
            self.assertTrue(tail <= int(numbers[10]) <= tail + tail // 64, (name, tail, numbers))

    def test_the_tail_leaves_out_one_in_a_hundred(self):
        self.save_ops([Op(self.f0, total=total) for total in [*range(1, 100), 65535]] +
                      [Op(self.f1, total=total) for total in (0, 65535)])
        self.assertEqual([numbers[10] for numbers, _ in self.table()], ["99", "65535"])

    def test_each_sort_key(self):
        self.save_ops([load(self.f0, virtual=0x1000), load(self.f0, virtual=0x0a0000000000103f),
                       load(self.f0 + 4, virtual=0x1040), Op(self.f1), Op(self.f1),
                       load(0x9000, virtual=0x1000, tid=77), load(0x9004, virtual=KERNEL)])
        self.assertEqual(self.names(),
                         [(3, "f0", "app"), (2, "[unknown]", "[unknown]"), (2, "f1", "app")])
        self.assertEqual(self.names("-s", "dso"), [(5, "app"), (2, "[unknown]")])
        self.assertEqual(self.names("-s", "srcline"),
                         [(3, "app.c:1", "app"), (2, "??:0", "[unknown]"), (2, "app.c:2", "app")])
        self.assertEqual(self.names("-s", "srcline", "--full-source-path")[0][1],
                         f"{self.dir}/app.c:1")
        self.assertEqual([name[:2] for name in self.names("--sort", "instruction")], [
            (2, f"{self.f0 - BASE:#x} f0+0x0"), (2, f"{self.f1 - BASE:#x} f1+0x0"),
            (1, f"{self.f0 + 4 - BASE:#x} f0+0x4"), (1, "0x9000"), (1, "0x9004")])
        self.assertEqual(self.names("-s", "dcacheline"), [
            (2, "0x1000", str(PID)), (1, "0x1000", "-"), (1, "0x1040", str(PID)),
            (1, hex(KERNEL), "-")])
        self.assertIn("# SPE records: 5 of 7\n", self.lite("spe", "-s", "dcacheline").out)

    def test_filters_and_the_limit(self):
        self.save_ops([Op(self.f0), Op(self.f0), Op(self.f0, tid=PID + 1), Op(self.f1)])
        self.assertEqual(self.names("--tid", PID + 1), [(1, "f0", "app")])
        self.assertEqual(self.names("-S", "f1"), [(1, "f1", "app")])
        self.assertEqual(self.names("--time", "0.000038,"), [(1, "f0", "app"), (1, "f1", "app")])
        self.assertEqual(self.names("--percent-limit", "26"), [(3, "f0", "app")])
        self.assertEqual(self.column("symbol", "--tid", PID), ["f0", "f0", "f1"])

    def test_sources_go_by_each_cpus_core(self):
        cores = [spe.NEOVERSE_V2, spe.AMPERE_ONE, spe.HISILICON, spe.UNKNOWN_CORE]
        recording = self.start(cores=cores, version=2)
        for cpu in range(4):
            recording.trace(spe.encode(load(self.f0, source, tid=PID, ticks=1000 + 10 * cpu + i)
                                       for i, source in enumerate([0, 8, 40, None])), cpu)
        self.save(recording)
        self.assertEqual(self.column("data_source"), [
            "L1", "L2", "", "", "local-chip", "L1", "", "", "peer-core", "DRAM", "", "",
            "", "", "", ""])
        self.assertEqual(self.column("data_source_id"), ["0", "8", "40", ""] * 4)
        self.assertEqual(self.table("-C", "3")[0][1][2],
                         "unknown 25.0%, #0 25.0%, #8 25.0%, #40 25.0%")

    def test_wrong_inputs_and_options(self):
        perfdata.Recording().write(self.dir / "perf.data")
        self.assertIn("holds no Arm SPE trace", self.lite("spe", status=1).err)
        self.assertIn("give it with -i", self.lite("spe", "--raw", "perf.data", status=1).err)
        self.assertIn("missing", self.lite("spe", "--raw", "missing", status=1).err)
        for options, cause in [
                ("-s speed", "is no key"), ("--csv -s dso", "for the table"), ("-D", "report -D"),
                ("--midr 1", "is for --raw"), ("--raw a -i b", "both name"),
                ("--raw a -s dso", "no names"),
                ("--raw a --pid 1", "need a recording"), ("--raw a -D --csv", "different outputs")]:
            self.assertIn(cause, self.lite("spe", *options.split(), status=129).err)


class Csv(SpeCase):
    def test_every_cell(self):
        f3 = self.build_program()["f3"][0]
        self.save_ops([
            Op(f3, spe.MEMORY, 4, spe.RETIRED | spe.L1D_REFILL | 1 << 30, 90, 7, 2,
               virtual=0x0b00ffff00001008, physical=0x80001008, source=11),
            Op(KERNEL, spe.BRANCH, 1, 0, None, None, target=KERNEL + 8, previous=0x4000)])
        self.assertEqual(self.lite("spe", "--csv").out.splitlines(), [
            "time,cpu,pid,tid,comm,pc,el,ns,symbol,dso,srcline,operation,subclass,events,"
            "total_latency,issue_latency,translation_latency,virtual_address,tag,physical_address,"
            "branch_target,previous_target,data_source,data_source_id,counter,other_packets",
            f'0.000036000,0,{PID},{PID},"app",{f3:016x},0,1,"f3","app","app.c:4",load,LD SIMD-FP,'
            "RETIRED L1D-REFILL BIT30,90,7,2,0000ffff00001008,11,0000000080001008,,,"
            "system-cache,11,1000,",
            f'0.000037000,0,{PID},{PID},"app",{KERNEL:x},1,1,,,,branch,B COND,,,,,,,,'
            f"{KERNEL + 8:x},0000000000004000,,,1025,"])

    def test_what_is_not_known_is_empty(self):
        recording = self.start()
        recording.trace(spe.encode([Op(BASE)]))
        self.save(recording)
        row, = self.rows()
        self.assertEqual([row[name] for name in ("time", "pid", "tid", "comm", "counter")],
                         [""] * 5)
        self.assertRegex(self.err, "(?s)1 SPE record without a time.*the thread of 1 SPE record")

    def named(self, names):
        """A recording with a thread of each name."""
        recording = self.start()
        for i, name in enumerate(names):
            recording.comm(10, PID, name, PID + 10 + i, exec=False)
        recording.trace(spe.encode(Op(BASE, tid=PID + 10 + i, ticks=1000 + i)
                                   for i in range(len(names))))
        self.save(recording)

    def test_names_stay_text(self):
        names = {"=1+1": "'=1+1", "+a": "'+a", "-[A b]": "'-[A b]", "@SUM(A1)": "'@SUM(A1)",
                 " =1": "' =1", "'a": "''a", "a;=1": "a;'=1", 'a,"b"': 'a,"b"', "a-b;c": "a-b;c",
                 "\t=1\r\n\x1b": r"\x09=1\x0d\x0a\x1b", "größe": "größe"}
        self.named(names)
        self.assertEqual(self.column("comm"), list(names.values()))

    def test_sqlite_loads_it(self):
        self.named(['a,"b"', "plain", "plain"])
        (self.dir / "spe.csv").write_text(self.lite("spe", "--csv").out)
        done = self.call(self.need("sqlite3"), ":memory:", ".import --csv spe.csv spe",
                         "SELECT comm, sum(total_latency) FROM spe GROUP BY comm")
        self.assertEqual((done.out, done.err), ('a,"b"|10\nplain|20\n', ""))


class Raw(SpeCase):
    def test_unknown_indexes_and_alignment(self):
        record = (spe.code_address(spe.PC, 0x4000, nonsecure=False, extended=True) +
                  b"\x23\0\xff\xff\xff\xff" +
                  spe.address(6, 0xabc) + spe.counter(21, 99) + spe.operation(3, 5) +
                  spe.events(2, 1) + spe.END)
        row, = self.raw_rows(record)
        self.assertEqual([row[name] for name in ("pc", "ns", "subclass", "other_packets")],
                         ["0000000000004000", "0", "OP-TYPE 0x5 (3)",
                          "address6=0xabc counter21=99"])
        self.assertEqual(self.err, "")

    def test_sources_need_the_midr(self):
        data = load(BASE, 14).encode()
        self.assertEqual(self.raw_rows(data)[0]["data_source"], "")
        self.assertEqual(self.raw_rows(data, "--midr", hex(spe.NEOVERSE_N1))[0]["data_source"],
                         "DRAM")
        self.assertRegex(self.lite("spe", "--raw", "-", input=data).out,
                         f"{BASE:#x}  #14 100.0%\n$")

    def test_records_of_any_length_across_pieces(self):
        workload, draw = spe.Workload([(BASE, 1 << 20), (KERNEL, 1 << 20)]), random.Random(5)
        for stamped in (True, False):
            ops = [workload.op(ticks=draw.getrandbits(50) if stamped else None)
                   for _ in range(12_000)]
            data = b"".join(op.encode(draw.choice([0, 0, 64, 200]), draw.random() < .2)
                            for op in ops)
            self.assertEqual([int(row["pc"], 16) for row in self.raw_rows(data)],
                             [op.pc for op in ops])
            self.assertEqual(self.err, "")

    def test_noise_and_nothing(self):
        self.assertEqual(self.raw_rows(b""), [])
        self.assertLess(len(self.raw_rows(random.Random(6).randbytes(400_000))), 3)
        self.assertIn("damaged SPE records", self.err)

    def test_buffers_of_real_hardware(self):
        files = {path.name: path for path in self.outside_files("PERF_LITE_SPE_BUFFERS")}
        rows = self.rows("--raw", files["hiperf-192.bin"])
        self.assertEqual([(row["pc"], row["operation"], row["total_latency"]) for row in rows], [
            ("ffffffc08420e068", "load", "8"), ("00000059f2b9270c", "store", "10"),
            ("00000059f4f95468", "branch", "3"), ("ffffffc084202bb4", "branch", "3")])
        self.assertEqual(self.err, "")
        # The end of one record, then one whose PC packet has lost its header.
        damaged = files["hiperf-starts-mid-record.bin"].read_bytes()
        self.assertEqual(self.raw_rows(damaged + files["hiperf-192.bin"].read_bytes()), rows)
        self.assertIn("left out 2 incomplete or damaged SPE records", self.err)
