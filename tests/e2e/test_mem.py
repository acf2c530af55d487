# SPDX-License-Identifier: GPL-2.0-only
"""mem report and c2c report, and the views of spe that share their model."""
import re

from lib import memory, perfdata
from lib.harness import Case
from lib.memory import (HEAP, HIT, HITM, L1, L2, L3, LOAD, MISS, PEER, PID, SNOOP_NONE, STORE,
                        Samples, level)

IN_L1, SNOOPED = LOAD | HIT | L1 | SNOOP_NONE, LOAD | HIT | L3 | HITM
KERNEL = 0xffffffff81000000
# What only one of the two programs prints, or perf prints wrongly; the man pages list these.
NOT_COMPARED = re.compile(r"(?ms)^# (To display|\(Tip|\(Cannot|\.\.\.)[^\n]*|,ipc_null|"
                          r"IPC   \[IPC Coverage\]|-      -\s*$|^=+\n +Shared Cache Line Data S.*")


def words_of(text):
    lines = NOT_COMPARED.sub("", text).replace("-nan%", "0.0%").splitlines()
    return "".join(" ".join(line.split()) + "\n" for line in lines if line.strip("# "))


class MemoryCase(Case):
    def setUp(self):
        super().setUp()
        self.need("cc")
        self.program = memory.Program(self.dir)
        self.at = self.program.at

    def save(self, recording, **options):
        recording.write(self.dir / "perf.data", **options)

    def rows(self, *command):
        lines = self.lite(*command).out.splitlines()
        return [re.split(r"  +", line.strip()) for line in lines if line.strip()[:1] not in "#"]

    def assert_as_perf(self, command, *commands):
        for options in commands:
            words = [command, "report", "--stdio", *options.split()]
            with self.subTest(words):
                self.assert_as_perf_6_12(words, words_of(self.lite(*words).out),
                                         lambda perf: words_of(self.perf(perf, *words).out))


class AsPerf(MemoryCase):
    has_expected_outputs = True

    def test_mem_report(self):
        self.save(memory.busy(Samples(), self.program, 600))
        self.assert_as_perf("mem", "", "-s mem", "-s symbol_daddr,sym", "-s dso_daddr,snoop,tlb",
                            "-s symbol_iaddr,locked,blocked", "-s weight,ins_lat,p_stage_cyc",
                            "-p --data-page-size", "-x,", "-t store",
                            "-s mem,cpu --percent-limit 2")

    def test_c2c_report(self):
        self.save(memory.busy(Samples(), self.program, 1500))
        self.assert_as_perf("c2c", "", "-N", "-NN -c pid,iaddr", "-c pid", "-c iaddr,dso", "-d lcl",
                            "-d rmt", "--double-cl", "--stats", "--no-source")

    def test_ibs(self):
        recording = self.program.load(Samples(["ibs_op//"]))
        for number, (word, latency) in enumerate(memory.IBS):
            for i in range(number + 1):
                recording.access(self.at[f"f{number % 8}"],
                                 HEAP + 8 * (number % 8) if word & 6 else 0,
                                 word, latency, i % 4, others=(latency + 9, 0))
        self.save(recording)
        self.assert_as_perf("mem", "")
        self.assert_as_perf("c2c", "-N")
        self.assertEqual(re.findall(r"(\S+) [\d.]+%(?:,|$)",
                                    self.lite("spe", "-q", "-s", "dso").out),
                         ["L1", "fill-buffer", "L2", "L3-hitm", "peer-hitm", "DRAM", "remote-hitm"])

    def test_call_graphs(self):
        recording, at = self.program.load(Samples(more=perfdata.CALLCHAIN)), self.at
        for i in range(13):
            for ip, address, word, caller in [
                    ("f0", at["counters"], SNOOPED, "f1" if i % 3 else "f2"),
                    ("f3", at["counters"] + 8, STORE | HIT | L1, "f4"),
                    ("f5", HEAP, SNOOPED if i < 3 else IN_L1, "f4" if i % 4 else "f6")]:
                recording.access(at[ip], address, word, 100, i % 2,
                                 callers=[at[caller] + 8, at["main"] + 4])
        self.save(recording)
        self.assert_as_perf("c2c", "", "-NN -g --call-graph -c pid,iaddr", "-g folded,count",
                            "-g flat", "--call-graph none")
        self.assert_as_perf("mem", "-s mem,sym")
        self.assertNotIn("f2", self.lite("c2c", "report", "-g", "flat,20").out)

    def test_spe(self):
        self.save(memory.false_sharing(self.program))
        self.assert_as_perf("mem", "", "-s mem,snoop")
        self.assert_as_perf("c2c", "", "-NN -c tid,iaddr")


class RealSamples(Case):
    def test_pebs(self):
        path, = (path for path in self.outside_files("PERF_LITE_RECORDINGS")
                 if path.name == "perf.data.weight_struct")
        for command in ("mem report --stdio", "mem report --stdio -s dcacheline",
                        "c2c report --stdio"):
            words = [*command.split(), "-f", "-i", path]
            self.assert_same_lines(words_of(self.lite(*words).out),
                                   words_of(self.perf(self.perf_6_12(), *words).out))
        total = self.lite("spe", "-f", "-i", path).out.splitlines()[4]
        self.assertRegex(total, r"# +100.00% +14 +14 .* 123.2 +249 .*"
                                r"L1 28.6%, fill-buffer 35.7%, L2 7.1%, L3 28.6%$")

    def test_the_variables_of_a_running_program(self):
        self.need_recording()
        (self.dir / "touch.c").write_text("""
            static volatile char pages[64][4096] __attribute__((aligned(4096)));
            int main(void) { for (int i = 0; i < 64; i++) pages[i][8] = 1; return 0; }""")
        self.call(self.need("cc"), "-o", "touch", "touch.c")
        self.perf("perf", "record", "-d", "-c", "1", "-e", "page-faults:u", "-o", "perf.data",
                  "./touch")
        out = self.lite("mem", "report", "-s", "symbol_daddr", "-S", "main").out
        self.assertEqual(re.findall(r"pages\+(\w+)", out), [hex(4096 * i + 8) for i in range(64)])


class Mem(MemoryCase):
    def keys(self, keys, *options):
        return [row[1:] for row in self.rows("mem", "report", "-s", keys, *options)]

    def test_variables_need_no_mappings_of_data(self):
        for with_data in (True, False):
            recording = self.program.load(Samples(), with_data=with_data)
            for latency, address in [(40, self.at["counters"] + 8),
                                     (30, self.at["zeroes"] + 0x7fff),
                                     (20, self.at["zeroes"] + 0x8000), (10, HEAP)]:
                recording.access(self.at["f0"], address, IN_L1, latency)
            self.save(recording)
            self.assertEqual([name for _, name in self.keys("symbol_daddr")], [
                "[.] counters+0x8", "[.] zeroes+0x7fff", f"[.] {self.at['zeroes'] + 0x8000:#018x}",
                f"[.] {HEAP:#018x}"])

    def test_an_address_is_named_by_its_own_process_and_time(self):
        recording = self.program.load(Samples())
        recording.comm(1, PID + 9, "other")
        recording.access(self.at["f0"], self.at["counters"], IN_L1, 30)
        recording.access(self.at["f0"], self.at["counters"], IN_L1, 10, pid=PID + 9)
        recording.mmap(recording.time + 1, PID, memory.BASE, 1 << 20, prot=3)
        recording.access(self.at["f0"], self.at["counters"], IN_L1, 10)
        self.save(recording)
        self.assertEqual(self.keys("symbol_daddr"),
                         [["1", "[.] counters+0x0"], ["2", f"[.] {self.at['counters']:#018x}"]])

    def test_the_kernels_variables(self):
        symbols = [(0, "T _text"), (0x100, "T schedule"), (0x1000, "T _etext"),
                   (0x2000, "D jiffies"), (0x2040, "b lock"), (0x3000, "B _end")]
        (self.dir / "kallsyms").write_text("".join(f"{KERNEL + offset:x} {name}\n"
                                                   for offset, name in symbols))
        recording = self.program.load(Samples())
        recording.mmap(1, -1, KERNEL, 0x3000, "[kernel.kallsyms]_text", KERNEL,
                       misc=perfdata.KERNEL)
        for latency, address in [(40, KERNEL + 0x2000), (30, KERNEL + 0x2044),
                                 (20, 0xffff888000001000), (10, self.at["table"])]:
            recording.access(KERNEL + 0x100, address, IN_L1, latency, misc=perfdata.KERNEL)
        self.save(recording)
        self.assertEqual([name for _, name in self.keys("symbol_daddr", "--kallsyms", "kallsyms")],
                         [
            "[k] jiffies+0x0", "[k] lock+0x4", "[k] 0xffff888000001000", "[k] table+0x0"])

    def test_levels_and_snoops_that_only_the_newer_bits_tell_apart(self):
        recording = self.program.load(Samples(["ibs_op//"]))
        for latency, word in [(40, LOAD | HIT | level(13)), (30, LOAD | HIT | level(9)),
                              (20, LOAD | HIT | level(11) | PEER), (10, LOAD | HIT | level(11))]:
            recording.access(self.at["f0"], HEAP, word, latency)
        self.save(recording)
        self.assertEqual([row[1:] for row in self.keys("mem,snoop")], [
            ["RAM hit", "N/A"], ["CXL hit", "N/A"], ["Any cache hit", "Peer"],
            ["Any cache hit", "N/A"]])

    def test_it_is_report_in_mem_mode(self):
        self.save(memory.busy(Samples(), self.program, 200))
        self.assertEqual(self.lite("mem", "-f", "rep", "-C", "1", "--pid", PID, "-s", "+cpu").out,
                         self.lite("report", "-n", "-C1", "-s", "+cpu", "--mem-mode").out)
        self.assertIn("Memory access", self.lite("report", "-s", "+cpu", "--mem-mode").out)
        self.assertIn("# Event count", self.lite("report", "-s", "mem").out)

    def test_raw_samples(self):
        recording = self.program.load(Samples())
        recording.access(self.at["f1"], HEAP + 8, IN_L1, 7, cpu=1)
        recording.access(0x1234, 0, STORE)
        self.save(recording)
        named = [PID, PID + 1, hex(self.at["f1"]), hex(HEAP + 8), 7, hex(IN_L1),
                 f"{self.program.path}:f1"]
        self.assertEqual(self.lite("mem", "report", "-D").out.splitlines(), [
            "# PID, TID, IP, ADDR, LOCAL WEIGHT, DSRC, SYMBOL", " ".join(map(str, named)),
            f"{PID} {PID} 0x1234 0x0 0 0x4 ???:???"])
        named[4:4] = [f"{8:#018x}", "2M"]
        self.assertEqual(self.lite("mem", "report", "-DUp", "-x,", "--data-page-size").out
                         .splitlines()[1:], [",".join(map(str, named))])

    def test_what_is_missing_comes_with_the_line_that_records_it(self):
        self.save(perfdata.Recording())
        for command in ("mem report", "mem report -D", "c2c report", "spe", "report --mem-mode",
                        "report -s symbol_daddr", "report -s snoop", "report -s local_weight"):
            self.assertIn("record with perf mem record -- COMMAND",
                          self.lite(*command.split(), status=1).err)
        self.save(memory.false_sharing(self.program))
        self.assertIn("perf c2c record -g", self.lite("c2c", "report", "-g").err)
        self.assertIn("perf mem record --phys-data", self.lite("mem", "report", "-p", status=1).err)

    def test_wrong_command_lines(self):
        for command, status, cause in [
                ("mem", 129, "the word 'report'"), ("c2c", 129, "the word 'report'"),
                ("mem record -e x ls", 1, "run 'perf mem record'"),
                ("c2c record -a ls", 1, "run 'perf c2c record'"),
                ("mem report -T", 129, "perf's option '-T'"), ("mem report --nope", 129, "--nope"),
                ("mem report -t fetch", 129, "no kind of operation"),
                ("c2c report -d all", 129, "no kind of snoop"), ("c2c report -c x", 129,
                                                                 "no field")]:
            self.assertIn(cause, self.lite(*command.split(), status=status).err)


class C2c(MemoryCase):
    def lines(self, *options):
        """The address and the snoops of each line."""
        table = self.lite("c2c", "report", *options).out.split("Line Table")[1].split("Pareto")[0]
        return [(int(address, 16), int(snoops))
                for address, snoops in re.findall(r"(?m)^ +\d+ +(0x\w+) .*?% +(\d+)", table)]

    def test_only_shared_memory_is_one_line_for_two_processes(self):
        recording = Samples()
        for pid, start in ((PID, 0x10000), (PID + 9, 0x20000)):
            self.program.load(recording, pid)
            recording.mmap(4, pid, start, 0x1000, "/dev/shm/ring", prot=3, flags=1, ino=5)
        for pid, address in [(PID, 0x10048), (PID + 9, 0x20050), (PID, HEAP), (PID + 9, HEAP)]:
            recording.access(self.at["f0"], address, SNOOPED, 100, pid=pid)
        self.save(recording)
        self.assertEqual(self.lines(), [(0x10040, 2), (HEAP, 1), (HEAP, 1)])

    def test_a_kernel_that_is_mapped_from_0_takes_no_user_data(self):
        for with_data in (True, False):
            recording = Samples()
            recording.mmap(1, -1, 0, KERNEL + 0x3000, "[kernel.kallsyms]_text", KERNEL,
                           misc=perfdata.KERNEL)
            for pid in (PID, PID + 9):
                self.program.load(recording, pid, with_data)
                recording.access(self.at["f0"], self.at["counters"], SNOOPED, 100, pid=pid)
            self.save(recording)
            self.assertIn("counters+0x0", self.lite("mem", "report", "-s", "symbol_daddr").out)
            self.assertEqual(self.lines(), [(self.at["counters"], 1)] * 2)

    def test_several_passes_count_a_lost_caller_once(self):
        recording = self.program.load(Samples(more=perfdata.CALLCHAIN))
        recording.mmap(4, PID, 0x10000, 0x1000, "/absent.so")
        for cpu in range(4):
            recording.access(self.at["f0"], HEAP, SNOOPED, 100, cpu, callers=[0x10010])
        self.save(recording)
        for options in ["--focus", "f0"], ["-g"]:
            self.assertIn("4 of 4 samples lack a name", self.lite("c2c", "report", *options).err)

    def test_rare_lines_and_hitms_in_l2(self):
        recording = self.program.load(Samples())
        for address, word in [(HEAP, LOAD | HIT | L2 | HITM)] * 1001 + [
                (HEAP + 64, SNOOPED), (HEAP + 128, LOAD | MISS | L1)]:
            recording.access(self.at["f0"], address, word, 100)
        self.save(recording)
        self.assertEqual(self.lines(), [(HEAP, 1001)])
        self.assertEqual(self.lines("--show-all"), [(HEAP, 1001), (HEAP + 64, 1), (HEAP + 128, 0)])

    def test_a_huge_name_does_not_widen_every_row(self):
        recording = self.program.load(Samples())
        recording.comm(5, PID, "c" * 60000, PID + 1, exec=False)
        for cpu in range(4):
            recording.access(self.at["f0"], HEAP + 8 * cpu, SNOOPED, 100, cpu)
        recording.access(self.at["f1"], HEAP, STORE | HIT | L1)
        self.save(recording)
        for command in "c2c report --coalesce tid", "spe -s dcacheline --order latency":
            lines = self.lite(*command.split()).out.splitlines()
            self.assertEqual([line.count("c" * 60000) for line in lines if len(line) > 5000], [1])

    def test_the_variables_at_the_offsets(self):
        self.save(memory.false_sharing(self.program, with_data=False))
        self.assertEqual(self.lite("c2c", "report").out.splitlines()[-2:],
                         ["#     0    0x08  counters+0x8", "#     0    0x10  counters+0x10"])

    def test_any_form_of_the_file_and_any_number_of_threads(self):
        outputs = set()
        for order, pipe, threads in (("<", False, "1"), (">", False, "5"), ("<", True, "3")):
            self.save(memory.busy(Samples(order=order), self.program, 6000), pipe=pipe)
            outputs.add(tuple(self.lite(*command.split(), env={"PERF_LITE_THREADS": threads}).out
                              for command in ("c2c report -N", "mem report",
                                              "spe -s dcacheline,cpu --order latency")))
        self.assertEqual(len(outputs), 1)


class Spe(MemoryCase):
    def names(self, *options):
        """Each row's records, and its names."""
        lines = self.lite("spe", "-q", *options).out.splitlines()
        return [(int(words[1]), *re.split(r"  +", words[11])[:-1])
                for words in (line.split(None, 11) for line in lines)]

    def test_false_sharing_comes_first_by_latency(self):
        for with_data in (True, False):
            self.save(memory.false_sharing(self.program, with_data))
            lines = self.lite("spe", "-s", "dcacheline", "--order", "latency").out.splitlines()
            self.assertRegex(lines[7], rf"^ +72.88% +60 .* {self.at['counters']:#x} counters\+0x8 ")
            self.assertEqual([line.removeprefix("#" + 9 * " ") for line in lines[8:12]], [
                "Offset    Loads   Stores Mean-lat  Data           CPUs  Thread       Code",
                f"  0x08        0       20     90.0  counters+0x8   1     {PID + 1}:app  f1+0x0",
                f"  0x10       30        0    200.0  counters+0x10  2     {PID + 2}:app  f2+0x0",
                f"  0x10        0       10     80.0  counters+0x10  2     {PID + 2}:app  f3+0x0"])
            self.assertEqual([line[0] for line in lines[12:]], [" "] * 4)

    def test_the_order_of_records_points_to_that_of_latency(self):
        self.save(memory.false_sharing(self.program))
        self.assertEqual(self.names("-s", "dcacheline")[-1],
                         (60, hex(self.at["counters"]), str(PID)))
        self.assertIn("--order latency", self.lite("spe", "-s", "dcacheline").err)
        self.assertEqual(self.lite("spe", "-s", "dcacheline", "--data", "table").err, "")

    def test_several_keys(self):
        self.save(memory.false_sharing(self.program))
        self.assertEqual(self.names("-s", "variable,symbol,cpu", "--order", "latency"), [
            (30, "counters", "f2", "002", "app"), (800, "table", "f0", "000", "app"),
            (20, "counters", "f1", "001", "app"), (10, "counters", "f3", "002", "app")])
        self.assertEqual(self.names("-s", "mem,snoop", "-t", "load"),
                         [(800, "L1 hit", "None"), (30, "L2 hit", "Peer")])

    def test_a_reused_tid_has_one_name_whichever_comes_first(self):
        for names in ["aa", "zz"], ["zz", "aa"]:
            recording = self.program.load(Samples(), threads=1)
            for name in names:
                recording.comm(recording.time + 1, PID, name, PID + 1, exec=False)
                recording.access(self.at["f0"], HEAP, IN_L1, cpu=1)
            # The last thread with this tid has no name that could stand for all.
            recording.fork(recording.time + 1, PID + 1, 77)
            self.save(recording)
            self.assertIn(f"{PID + 1}:aa", self.lite("spe", "-s", "tid").out)

    def test_filters_by_operation_and_data(self):
        self.save(memory.false_sharing(self.program))
        first = self.at["counters"]
        for options, functions in [
                ("-t store", "f1 f3"), ("-t load,branch", "f0 f2"), ("--data counters", "f2 f1 f3"),
                (f"--data {first + 8:#x}", "f1"), (f"--data {first:#x}-{first + 15:#x},table",
                                                   "f0 f1"),
                ("--data counters -t load", "f2"), ("-t other", "")]:
            self.assertEqual([row[1] for row in self.names(*options.split())], functions.split())
            listed = self.lite("spe", "--csv", *options.split()).out
            self.assertEqual(set(re.findall(r'"(f\d)"', listed)), set(functions.split()))
        self.assertIn("no operation passes", self.lite("spe", "--data", "counter").err)
        for options, cause in [("--data 12", "neither an address"), ("--data 0x9-0x1", "neither"),
                               ("--order speed", "no order"), ("--raw a --data x", "no names")]:
            self.assertIn(cause, self.lite("spe", *options.split(), status=129).err)

    def test_samples_count_as_records_do(self):
        recording = self.program.load(Samples())
        for word, latency in [(IN_L1, 4), (IN_L1 | memory.TLB_MISS, 36), (SNOOPED, 80),
                              (LOAD | HIT | memory.RAM, 280), (STORE | MISS | L1, 0)]:
            recording.access(self.at["f0"], HEAP, word, latency)
        self.save(recording)
        self.assertEqual(self.lite("spe", "-q").out.split(), (
            "100.00% 5 4 1 0 60.0% 20.0% 20.0% - 100.0 280 f0 app "
            "L1 50.0%, L3-hitm 25.0%, DRAM 25.0%").split())
        self.assertEqual(self.names("-s", "variable"), [(5, "[anon]")])
        self.assertIn("mem report -D", self.lite("spe", "--csv", status=1).err)

    def test_an_injected_operation_counts_once(self):
        self.save(memory.false_sharing(self.program))
        self.lite("inject", "--itrace", "--strip", "-i", "perf.data", "-o", "plain.data")
        self.assertEqual(self.names("-i", "plain.data"), self.names())
        self.assertIn("only 'memory' counts", self.lite("spe", "-i", "plain.data").err)
        traced, plain = (self.lite("c2c", "report", "-i", path).out.split("Line Table")[1]
                         for path in ("perf.data", "plain.data"))
        self.assertEqual(plain, traced)

    def test_annotate_counts_alike(self):
        self.need("objdump")
        self.save(memory.false_sharing(self.program))
        row, = re.findall(r"(?m)^ +100.00 +(\d+) +([\d.]+) +(\d+) ",
                          self.lite("annotate", "f2").out)
        self.assertEqual(row, ("30", "200.0", "30"))
        self.assertEqual(self.lite("spe", "-q", "-S", "f2").out.split()[1:10:4],
                         ["30", "100.0%", "200.0"])
