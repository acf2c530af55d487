# SPDX-License-Identifier: GPL-2.0-only
"""Arm SPE in report -D, script and report, against perf 6.12."""
import random
import re
import struct

from lib import perfdata, spe
from lib.harness import PLAIN
from lib.spe import Op
from lib.tracing import BASE, KERNEL, PID, SpeCase

ALL_FIELDS = "comm,pid,tid,cpu,time,period,event,addr,data_src,weight,ip,sym,symoff,dso"
# The words that perf 6.12 does not have yet.
NEWER_WORDS = re.compile(r" (TXN|L2D-ACCESS|L2D-MISS|HITM|LFB|SNOOPED|STREAMING-SVE|SMCU)\b|"
                         r"(?<=^OTHER)( ASE)?( FP)?|(?<=^(LD|ST)) GCS( COMM)?")


def packet_lines(text):
    """As (offset and bytes, meaning)."""
    dumps = "".join(re.findall(r"(?m)^\. \.\.\. ARM SPE.*\n((?:\.  .*\n)*)", text))
    return [(line[:62], line[62:]) for line in dumps.splitlines()]


def every_packet():
    draw = random.Random(2)
    packets = [spe.END, spe.timestamp(0), spe.timestamp(2**64 - 1), bytes(40)]
    for index in range(32):
        for extended in (False, True):
            packets += [spe.address(index, draw.getrandbits(64), extended) for _ in range(4)]
            packets += [spe.counter(index, value, extended) for value in (0, 77, 65535)]
    for index in range(4):
        packets += [spe.context(draw.getrandbits(32), index)]
        packets += [spe.operation(index, payload) for payload in range(256)]
        packets += [spe.END * before + bytes([0x20 | index, 0]) + spe.END * 16
                    for before in range(16)]
    for size in (1, 2, 4, 8):
        packets += [spe.events(1 << bit, size) for bit in range(8 * size)]
        packets += [spe.events(256**size - 1, size), spe.source(256**size - 1, size),
                    spe.source(9, size)]
    return b"".join(packets)


class Packets(SpeCase):
    has_expected_outputs = True

    def assert_same_packets(self, *buffers, pipe=False):
        recording = spe.Recording()
        for data in buffers:
            recording.trace(data)
        path = self.save(recording, pipe=pipe)
        source = {"input": path.read_bytes()} if pipe else {}
        command = ["report", "-D", "-i", "-" if pipe else path]
        ours = packet_lines(self.lite(*command, **source).out)
        # perf 6.12 takes an SME operation for some other one.
        sme = {place for place, meaning in ours if meaning.startswith("SME-OTHER")}

        def text(lines):
            return "".join(place + (meaning[:5] if place in sme else meaning) + "\n"
                           for place, meaning in lines)

        self.assert_as_perf_6_12(
            command, text((place, NEWER_WORDS.sub("", meaning.replace("SME-OTHER", "OTHER")))
                          for place, meaning in ours),
            lambda perf: text(packet_lines(self.perf(perf, *command, **source).out)))
        return [meaning for _, meaning in ours]

    def test_every_packet_and_index(self):
        for pipe in (False, True):
            meanings = self.assert_same_packets(every_packet(), pipe=pipe)
            self.assertGreater(len(meanings), 1700)

    def test_noise_and_cut_packets(self):
        draw = random.Random(3)
        cut = [spe.END * (8 - size) + spe.timestamp(2**64 - 1)[:size] for size in range(1, 9)]
        self.assertIn("Bad packet!", self.assert_same_packets(draw.randbytes(100_000), *cut))

    def test_buffers_of_real_hardware(self):
        self.has_expected_outputs = False
        files = self.outside_files("PERF_LITE_SPE_BUFFERS")
        self.assertIn("LD GP-REG", self.assert_same_packets(*(path.read_bytes() for path in files)))

    def test_the_newer_bits_have_names(self):
        packets = {
            spe.events(0x3f90000): "EV TXN L2D-ACCESS L2D-MISS HITM LFB SNOOPED STREAMING-SVE SMCU",
            spe.operation(spe.OTHER, 6): "OTHER ASE FP INSN-OTHER",
            spe.operation(spe.OTHER, 0x88): "SME-OTHER ETS 128",
            spe.operation(spe.MEMORY, 0x41): "ST GCS",
            spe.operation(spe.BRANCH, 0x08): "B CR-BL",
            spe.operation(spe.BRANCH, 0x12): "B IND CR-RET"}
        out = self.lite("spe", "-D", "--raw", "-", input=b"".join(packets)).out
        self.assertEqual([meaning for _, meaning in packet_lines(out)], list(packets.values()))

    def test_a_whole_dump_is_perfs(self):
        recording, _ = self.busy({"f": (BASE, 4096)}, count=30, program="/no/such/app")
        self.save(recording)
        self.assert_as_perf_6_12(["report", "-D"], self.lite("report", "-D").out,
                                 lambda perf: self.perf(perf, "report", "-D").out)

    def test_the_second_description_is_listed(self):
        self.save(spe.Recording([spe.NEOVERSE_V2, spe.AMPERE_ONE], version=2))
        self.assertEqual(re.findall(r"MIDR +:(\w+)", self.lite("report", "-D").out),
                         ["0x410fd4f0", "0xc00fac40"])


class Samples(SpeCase):
    has_expected_outputs = True

    def setUp(self):
        super().setUp()
        self.functions = self.build_program()

    def assert_same(self, *command, at_least=100):
        ours = self.lite(*command)
        self.assert_as_perf_6_12(command, ours.out, lambda perf: self.perf(perf, *command).out)
        self.assertGreaterEqual(ours.out.count("\n"), at_least)
        return ours

    def test_script_under_each_itrace(self):
        self.save(self.busy(self.functions)[0])
        self.assertEqual(self.assert_same("script").err, "")
        for itrace in ("", "=f", "=m", "=t", "=b", "=a", "=M", "=i1i", "=i7i", "=fmtbaMi3i"):
            self.assert_same("script", "--itrace" + itrace, "--ns", "-F", ALL_FIELDS, at_least=2)
        self.assertEqual(self.lite("script", "--no-itrace").out, "")

    def test_script_with_filters_and_side_band(self):
        self.save(self.busy(self.functions)[0])
        self.assert_same("script", "--tid", PID + 1)
        self.assert_same("script", "--dsos", "app")
        self.assert_same("script", "-C", "0", "--time", "0.0002,0.0007")
        self.assert_same("script", "--show-mmap-events", "--show-task-events")

    def test_report(self):
        def tables(done):
            """Rows that tie may come in any order."""
            return "".join(f"{row}\n" for table in done.out.split("\n\n\n")[:-1] for row in sorted(
                " ".join(line.split()) for line in table.splitlines() if "Tip" not in line))

        self.save(self.busy(self.functions)[0])
        for options in (["--no-children"], ["--itrace=i1i", "-n"],
                        ["--itrace=Mi5i", "-s", "cpu,sym"]):
            words = ["report", "--stdio", *options]
            self.assert_as_perf_6_12(words, tables(self.lite(*words)),
                                     lambda perf: tables(self.perf(perf, *words)))

    def test_a_core_that_perf_does_not_know(self):
        self.save(self.busy(self.functions, cores=[spe.UNKNOWN_CORE] * 2)[0])
        self.assert_same("script", "--itrace=M", "-F", "ip,addr,data_src")

    def test_per_thread_buffers(self):
        self.save(self.busy(self.functions, per_cpu=False, context=False)[0])
        self.assert_same("script", "-F", "comm,pid,tid,time,event,ip,sym")

    def test_without_timestamps(self):
        self.save(self.busy(self.functions, per_cpu=False, timed=False, stamped=False,
                            context=False)[0])
        self.assertEqual(self.assert_same("script").err, "")

    def test_the_thread_comes_from_switch_records(self):
        recording, tasks = self.start(), [(PID, PID), (PID, PID + 1), (0, 0)]
        for turn in range(30):
            recording.switch(spe.nanoseconds(990 + 250 * turn), 0, tasks[(turn - 1) % 3],
                             tasks[turn % 3])
        recording.trace(spe.encode(Op(self.functions["f1"][0], ticks=1000 + 25 * i)
                                   for i in range(300)))
        self.save(recording)
        out = self.assert_same("script", "--itrace=i1i", "-F", "comm,pid,tid,time,ip,sym").out
        self.assertEqual([line.split()[1] for line in out.splitlines()],
                         ["%d/%d" % tasks[i // 10 % 3] for i in range(300)])

    def test_ordinary_samples_take_their_turn(self):
        layout = perfdata.IP | perfdata.TID | perfdata.TIME | perfdata.CPU | perfdata.IDENTIFIER
        recording, _ = self.busy(self.functions, more_events=[perfdata.Event(layout, [300], None)])
        later = recording.records[5:]
        del recording.records[5:]
        for i in range(50):
            recording.sample(spe.nanoseconds(1010 + 400 * i), PID, self.functions["f2"][0], event=2)
        recording.records += later
        self.save(recording)
        self.assertEqual(self.assert_same("script").out.count("cpu-clock"), 50)
        self.assertIn("50  of event 'cpu-clock'", self.lite("report").out)

    def test_kernel_addresses_and_tags(self):
        recording = self.start()
        recording.mmap(0, -1, KERNEL, 1 << 24, "[kernel.kallsyms]_text", KERNEL,
                       misc=perfdata.KERNEL)
        (self.dir / "kallsyms").write_text(
            f"{KERNEL:x} T _text\n{KERNEL + 0x100:x} T copy\n{KERNEL + 0x200:x} T _etext\n")
        recording.trace(b"".join(
            spe.code_address(spe.PC, KERNEL + 0x104, level) + spe.context(PID) +
            spe.operation(spe.MEMORY, 0) + spe.events(spe.L1D_ACCESS) +
            spe.address(spe.VIRTUAL, data) +
            spe.timestamp(1000 * level + i) for level in (1, 2)
            for i, data in enumerate([0x00ff000012345678, 0xf3ff000012345678, 0x0b00ffff12345678])))
        self.save(recording)
        out = self.assert_same("script", "--itrace=M", "--kallsyms", "kallsyms",
                               "-F", "addr,ip,sym", at_least=6).out
        self.assertEqual([line.split() for line in out.splitlines()[1:3]],
                         [[data, "ffff800008000104", "copy"]
                          for data in ("ffff000012345678", "ffff12345678")])

    def test_branch_stacks_for_bolt(self):
        self.save_ops([
            Op(0x4000, spe.BRANCH, 1, target=0x4100, previous=0x3f00, total=12),
            Op(0x4104, spe.MEMORY),
            Op(0x4108, spe.BRANCH, 0x08, spe.RETIRED | spe.MISPREDICTED, target=0x5000, total=30),
            Op(0x5008, spe.BRANCH, 1, spe.RETIRED | spe.NOT_TAKEN, target=0x500c, previous=0x5000),
            Op(0x5010, spe.BRANCH, 0x12, target=0x410c)])
        out = self.lite("script", "-F", "pid,brstack", "--itrace=bl").out
        self.assertEqual([line.split() for line in out.splitlines()], [
            [str(PID), "0x4000/0x4100/P/-/-/12/COND/-", "0x0/0x3f00/-/-/-/0//-"],
            [str(PID), "0x4108/0x5000/M/-/-/30/CALL/-"],
            [str(PID), "0x5008/0x500c/PN/-/-/10/COND/-", "0x0/0x5000/-/-/-/0//-"],
            [str(PID), "0x5010/0x410c/P/-/-/10/RET/-"]])

    def test_every_form_of_a_recording_gives_the_same(self):
        self.save(self.busy(self.functions)[0])
        command = ["script", "--itrace=Mbi3i", "-F", ALL_FIELDS]
        expected = self.lite(*command).out
        self.assertIn("f0+0x", expected)
        for options in ({"order": ">"}, {"version": 2},
                        {"version": 2, "nr_params": 3, "order": ">"}):
            recording, _ = self.busy(self.functions, **options)
            self.save(recording)
            self.assertEqual(self.lite(*command).out, expected, options)
            self.assertEqual(self.lite(*command, "-i", "-", input=recording.as_pipe()).out,
                             expected)

    def test_damage_costs_only_its_record(self):
        """perf loses no more, but makes samples of what is left of the damaged ones."""
        workload, draw = spe.Workload(list(self.functions.values())), random.Random(4)
        ops = [workload.op(tid=PID, ticks=1000 + 25 * i) for i in range(400)]
        records, hurt = [op.encode() for op in ops], {0, 399, *range(7, 390, 13)}
        for i in hurt - {0, 399}:
            packets = ops[i].packets()
            packets.insert(draw.randrange(1, len(packets)), b"\xff")
            records[i] = b"".join(packets)
        recording = self.start()
        recording.trace(b"".join(records)[14:-40])
        self.save(recording)
        command = ["script", "--itrace=i1i", "-F", "time,ip,sym,addr,weight"]
        ours = self.lite(*command)
        whole = {f"{spe.nanoseconds(op.ticks) / 1e9:.6f}:"
                 for i, op in enumerate(ops) if i not in hurt}
        self.assert_as_perf_6_12(command, ours.out, lambda perf: "".join(
            line for line in self.perf(perf, *command).out.splitlines(keepends=True)
            if line.split()[0] in whole))
        self.assertEqual(ours.out.count("\n"), 400 - len(hurt))
        self.assertIn(f"left out {len(hurt)} incomplete or damaged SPE records", ours.err)

    def test_the_kernels_flags_are_reported(self):
        recording = self.start()
        for i, flags in enumerate([spe.TRUNCATED, spe.COLLISION, spe.TRUNCATED | spe.PARTIAL, 0]):
            recording.trace(Op(self.functions["f0"][0], tid=PID, ticks=1000 + i).encode(),
                            time=10**6 + i, flags=flags)
        self.save(recording)
        for command in ("script", "report", "spe"):
            self.assertRegex(self.lite(command).err, r"(?s)2 stretches [^\n]* truncated.*"
                             r"1 stretch [^\n]* partial.*1 stretch [^\n]* collisions")

    def test_a_damaged_description_is_located(self):
        recording = spe.Recording(version=2)
        recording.records[1] = recording.records[1].replace(struct.pack("<2Q", spe.PMU_TYPE, 2),
                                                            struct.pack("<2Q", spe.PMU_TYPE, 2**63))
        recording.trace(Op(BASE).encode())
        self.save(recording)
        for command in (["script"], ["spe"], ["report", "-D"]):
            self.assertRegex(self.lite(*command, status=1).err, "perf.data: offset 0x.*fewer CPUs")

    def test_a_wrong_itrace_is_refused(self):
        self.save_ops([Op(BASE)])
        for itrace, cause in (("i100us", "no period in time"), ("K", "'K' is no kind"),
                              ("l0", "from 1")):
            self.assertIn(cause, self.lite("script", "--itrace=" + itrace, status=129).err)

    def test_any_number_of_threads_gives_the_same(self):
        spe.write_large(self.dir / "perf.data", 20_000, self.dir / "app", 3, 5000)
        for command in (["script"], ["report"], ["spe"], ["spe", "-s", "instruction"],
                        ["spe", "--csv"]):
            one, five = (self.lite(*command, env={"PERF_LITE_THREADS": nr}) for nr in "15")
            self.assertTrue(one.out == five.out, command)
            self.assertNotIn("damaged", five.err)
        self.assertEqual(five.out.count("\n"), 20_001)

    def test_memory_does_not_follow_the_records(self):
        if not PLAIN.exists():
            self.skipTest("the plain program is not built")
        spe.write_large(self.dir / "perf.data", 1_500_000, self.dir / "app", 2, 4096)
        for command in (["script", "--itrace=m"], ["report"], ["spe"]):
            self.assertLess(self.peak_memory(*command, env={"PERF_LITE_THREADS": "2"}), 30, command)
