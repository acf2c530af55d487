# SPDX-License-Identifier: GPL-2.0-only
"""annotate: JIT and native code, the names of targets, SPE's columns, and perf's percentages."""
import os
import platform
import re
import shutil
import signal
import struct
from collections import namedtuple

from lib import perfdata, spe
from lib.injecting import CODE, PID, at
from lib.jitdump import EM_S390
from lib.perfdata import Recording
from lib.views import ViewCase

Listing = namedtuple("Listing", "name samples rows text")
Row = namedtuple("Row", "figures address instruction")
NOP, RET = b"\x90", b"\xc3"
OTHER = CODE + 0x1000


def call(source, target):
    return b"\xe8" + struct.pack("<i", target - source - 5)


def read_listings(out):
    """Of perf-lite or perf."""
    listings = []
    for text in re.split(r"^.*\|\tSource code & Disassembly of ", out, flags=re.M)[1:]:
        rows = [Row(figures.split(), int(address, 16), " ".join(instruction.split()))
                for figures, address, instruction in
                re.findall(r"^ *(\d[-\d. ]*) : +([0-9a-f]+): +(.*)$", text, re.M)]
        name = re.search(r"^ +: (?:\d+ +)?\w+ <(.*)>:$", text, re.M)
        listings.append(Listing(name and name[1], int(re.search(r"\((\d+) samples", text)[1]),
                                rows, text))
    return listings


def hot_offsets(listing):
    return {row.address - listing.rows[0].address: row.figures[0]
            for row in listing.rows if float(row.figures[0])}


class Annotate(ViewCase):
    def setUp(self):
        super().setUp()
        self.need("objdump")

    def annotate(self, *options, **call_options):
        return read_listings(self.lite("annotate", *options, **call_options).out)

    def save(self, recording, dump):
        dump.write(self.dir)
        recording.write(self.dir / "perf.data")

    def one_function(self, code=NOP * 3 + RET, name="f", lines=None, **options):
        """Its first byte has a quarter of the period, in two of its three samples."""
        recording, dump = self.start(**options)
        dump.load(at(1), CODE, name, code=code, lines=lines)
        for offset, period in ((0, 500), (0, 500), (2, 3000)):
            recording.sample(at(5), PID, CODE + offset, period=period)
        self.save(recording, dump)
        return recording, dump

    def script(self, body):
        path = self.dir / "my objdump; false"
        path.write_text(f"#!/bin/sh\n{body}\n")
        path.chmod(0o755)
        return path


class Figures(Annotate):
    def test_shares_samples_and_periods(self):
        recording, dump = self.one_function()
        recording.sample(at(6), PID, 0x1234, period=4000)
        self.save(recording, dump)
        for options, first, third in (
                ([], "25.00", "75.00"), (["-n"], "2", "1"),
                (["--show-total-period"], "1000", "3000"),
                (["--percent-type", "local-hits"], "66.67", "33.33"),
                (["--percent-type", "global-period"], "12.50", "37.50"),
                (["--percent-type", "global-hits"], "50.00", "25.00")):
            listing, = self.annotate(*options)
            self.assertEqual(hot_offsets(listing), {0: first, 2: third}, options)
        self.assertEqual([row.address for row in listing.rows], list(range(CODE, CODE + 4)))
        self.assertIn(f"50.00% of the event, 4 bytes, code index 1 in jit-{PID}.dump", listing.text)
        self.assertIn("\033[31m   75.00\033[m", self.lite("annotate", "--stdio-color").out)

    def test_no_sample_is_lost_within_an_instruction_or_among_zeroes(self):
        self.one_function(call(CODE, CODE) + RET)
        self.assertEqual(hot_offsets(self.annotate()[0]), {0: "100.00"})
        self.one_function(bytes(64))
        self.assertEqual(hot_offsets(self.annotate()[0]), {0: "25.00", 2: "75.00"})

    def test_a_group_has_a_column_for_each_event(self):
        names = ("cycles", "faults", "misses")
        recording, dump = self.start(recording=Recording([
            perfdata.Event(perfdata.USUAL | perfdata.IDENTIFIER, [id], name=name)
            for id, name in enumerate(names, 1)]))
        dump.load(at(1), CODE, "f", code=NOP * 11 + RET)
        dump.load(at(1), OTHER, "only_faults", code=RET)
        for event, ip, period in ((0, CODE, 1), (0, CODE + 1, 3), (1, CODE + 11, 5), (1, OTHER, 15),
                                  (2, CODE, 7)):
            recording.sample(at(5), PID, ip, event=event, period=period)

        def figures(*options):
            return [(listing.name, {row.address - listing.rows[0].address: " ".join(row.figures)
                                    for row in listing.rows if any(map(float, row.figures))})
                    for listing in self.annotate("--group", *options)]

        # Without groups in the recording, all its events count as one.
        self.save(recording, dump)
        self.assertEqual(figures("f", "--show-total-period"),
                         [("f", {0: "1 0 7", 1: "3 0 0", 11: "0 5 0"})])
        group_desc = 17
        recording.features[group_desc] = (recording.pack("I", 1) + recording.string("pair") +
                                          recording.pack("II", 0, 2))
        self.save(recording, dump)
        both = [("f", {0: "25.00 0.00", 1: "75.00 0.00", 11: "0.00 100.00"}),
                ("only_faults", {0: "0.00 100.00"})]
        self.assertEqual(figures(), both)
        self.assertEqual(figures("--fold=0"), both)
        self.assertEqual(figures("-e", "faults"), both[::-1])
        self.assertEqual(figures("-e", "misses"), [("f", {0: "100.00"})])
        self.assertEqual(figures("f", "--percent-type", "global-period")[0][1][11], "0.00 25.00")
        self.assertIn("for pair { cycles, faults } (2 ", self.lite("annotate", "--group").out)
        self.assertRegex(self.lite("annotate", "--group", "--stdio2").out,
                         r"(?s)Samples: 4 +of events 'pair { cycles, faults }'.*\n  25.00    0.00 ")

    def test_spe_latency_and_misses(self):
        self.need_no_emulator()
        shutil.which("aarch64-linux-gnu-objdump") or self.need("llvm-objdump")
        load, branch = dict(pc=CODE, kind=spe.MEMORY), dict(pc=CODE + 8, kind=spe.BRANCH)
        # ldr x0, [x0]; nop; cbnz x0, back; ret
        self.spe_profile(struct.pack("<4I", 0xf9400000, 0xd503201f, 0xb5ffffc0, 0xd65f03c0), [
            spe.Op(**load, total=300, events=spe.L1D_REFILL | spe.LLC_REFILL | spe.TLB_REFILL),
            spe.Op(**load, total=21, events=spe.L1D_REFILL), spe.Op(**load, total=None),
            spe.Op(**branch, total=3, events=spe.MISPREDICTED), spe.Op(CODE + 12, total=None)])
        listing, = self.annotate()
        self.assertEqual([" ".join(row.figures) for row in listing.rows], [
            "60.00 3 160.5 2 1 1 0", "0.00", "20.00 1 3.0 0 0 0 1", "20.00 1 - 0 0 0 0"])
        self.assertEqual(listing.rows[0].instruction, "ldr x0, [x0]")
        self.assertRegex(listing.rows[2].instruction, f"cbnz x0, (0x)?{CODE:x} <kernel>")
        self.assertEqual(hot_offsets(self.annotate("-e", "branch-miss")[0]), {8: "100.00"})
        first = self.annotate("--time", f",0.{spe.nanoseconds(1000):09}")[0]
        self.assertEqual(first.rows[0].figures, "100.00 1 300.0 1 1 1 0".split())


class Choosing(Annotate):
    def names(self, *options):
        return [listing.name for listing in self.annotate(*options)]

    def test_the_hottest(self):
        self.profile({(f"f{i}",): i for i in range(1, 13)})
        hottest = [f"f{i}" for i in range(12, 0, -1)]
        done = self.lite("annotate")
        self.assertEqual([listing.name for listing in read_listings(done.out)], hottest[:10])
        self.assertIn("the hottest 10 of 12 functions", done.err)
        self.assertEqual(self.lite("annotate", env={"PERF_LITE_THREADS": "1"}).out, done.out)
        self.assertEqual(self.names("--percent-limit", 2), hottest[:11])
        self.assertEqual(self.names("--max-functions", 2), hottest[:2])
        self.assertIn("has 15.38%", self.lite("annotate", "--percent-limit", 20, status=1).err)

    def test_functions_without_code_do_not_use_up_the_places(self):
        recording, dump = self.start()
        (self.dir / f"perf-{PID}.map").write_text(
            "".join(f"{OTHER + 16 * i:x} 10 mapped{i}\n" for i in range(12)))
        for i in range(12):
            dump.load(at(1), CODE + 16 * i, f"f{i}", code=NOP * 16)
            recording.sample(at(5), PID, CODE + 16 * i, period=100 - i)
            recording.sample(at(5), PID, OTHER + 16 * i, period=200 - i)
        self.save(recording, dump)
        self.assertEqual(self.names(),
                         [f"{kind}{i}" for kind in ("mapped", "f") for i in range(10)])
        self.assertIn("the hottest 10 of 24 functions, besides some without code",
                      self.lite("annotate").err)
        self.assertEqual(self.names("--max-functions", 1), ["mapped0", "f0"])

    def test_by_name(self):
        fast, slow, other = "JS:*fib a.js:2", "JS:^fib a.js:2", "JS:*main /fib/fib.js:9"
        self.profile({(fast,): 3, (slow,): 2, (other,): 4, ("sum",): 1, ("int A.sum(int)",): 1,
                      ("lists:map/2",): 1})
        for symbol, names in ((slow, [slow]), ("JS:fib a.js:2", [fast, slow]), ("sum", ["sum"]),
                              ("fib", [fast, slow]), ("A.sum", ["int A.sum(int)"]),
                              ("map", ["lists:map/2"])):
            self.assertEqual(self.names(symbol), names)
        self.assertEqual(self.names("-s", "main"), [other])
        self.assertEqual(self.names("--merge-tiers", "--percent-limit", 20), [fast, slow, other])
        self.assertIn(f"these have: '{other}'", self.lite("annotate", "MAI", status=1).err)
        for symbol in "x", "":
            self.assertIn(f"no function called '{symbol}'",
                          self.lite("annotate", symbol, status=1).err)

    def test_compilations_at_one_address_stay_apart_and_a_moved_one_stays_whole(self):
        recording, dump = self.one_function()
        index = dump.load(at(6), CODE, "f", code=call(CODE, CODE) + RET)
        recording.sample(at(7), PID, CODE)
        dump.move(at(8), CODE, OTHER, index, 6)
        recording.sample(at(9), PID, OTHER + 5)
        self.save(recording, dump)
        for options in ([], ["--merge-tiers"]):
            first, second = self.annotate("f", *options)
            self.assertEqual((first.rows[0].instruction, first.samples), ("nop", 3))
            self.assertEqual(second.rows[0].instruction, f"call {CODE:x} <f>")
            self.assertEqual(hot_offsets(second), {0: "50.00", 5: "50.00"})


class Code(Annotate):
    def test_targets_have_the_names_that_they_had_then(self):
        late, nowhere = OTHER + 0x100, OTHER + 0x800
        recording, dump = self.start()
        dump.load(at(0.1), OTHER, "earlier")
        dump.load(at(0.2), CODE, "replaced")
        dump.load(at(0.3), OTHER, "operator<(a>b)\033")
        dump.load(at(1), CODE, "f", code=(
            call(CODE, OTHER) + call(CODE + 5, late + 4) + call(CODE + 10, nowhere) +
            b"\x48\xb8" + struct.pack("<Q", OTHER) + b"\xeb\xea"))
        dump.load(at(2), late, "announced after")
        dump.load(at(6), OTHER, "later")
        for time, ip in ((5, CODE), (5, OTHER), (5, late)):
            recording.sample(at(time), PID, ip)
        self.save(recording, dump)
        self.inject()
        expected = [f"call {OTHER:x} <operator<(a>b)\\x1b>",
                    f"call {late + 4:x} <announced after+0x4>", f"call {nowhere:x}",
                    f"movabs ${OTHER:#x},%rax <operator<(a>b)\\x1b>", f"jmp {CODE + 5:x} <+0x5>"]
        for source in ("perf.data", "out.data"):
            self.assertEqual([row.instruction for row in self.annotate("f", "-i", source)[0].rows],
                             expected, source)
        self.assertIn("movabs rax,", self.annotate("f", "-M", "intel")[0].rows[3].instruction)
        rows = self.annotate("f", "--objdump", self.need("llvm-objdump"))[0].rows
        self.assertEqual(rows[0].instruction, f"callq {OTHER:#x} <operator<(a>b)\\x1b>")

    def test_source_lines(self):
        os.mkfifo(self.dir / "fifo.js")
        self.one_function(NOP * 6, lines=[
            (CODE, 1, f"file://{self.dir}/a.js"), (CODE + 1, 3, "a.js"), (CODE + 2, 9, "a.js"),
            (CODE + 3, 1, "fifo.js"), (CODE + 4, 0, "a.js"), (CODE + 5, 2, "/src/b.js")])
        (self.dir / "root/src").mkdir(parents=True)
        (self.dir / "root/src/b.js").write_text("\n" + "x" * 199 + "é" * 10**6)

        def lines(*options):
            return re.findall(r"^ +: (\S+:\d+.*)$", self.lite("annotate", *options).out, re.M)

        for start, end in (("", "\n"), ("\ufeff", "\r\n"), ("", "\r")):
            (self.dir / "a.js").write_text(start + end.join(["one", "", "\tthree\t\033[2J "]))
            self.assertEqual(lines("--symfs", "root", "--jit-dir", "."), [
                "a.js:1  one", "a.js:3  three   \\x1b[2J", "a.js:9", "fifo.js:1", "??:0",
                f"b.js:2  {'x' * 199}..."])
        self.assertEqual(lines("-P")[-1], "/src/b.js:2")
        self.assertEqual(lines("--no-source"), [])

    def test_sources_that_have_moved(self):
        (self.dir / "here/src").mkdir(parents=True)
        (self.dir / "here/src/a.js").write_text("moved")
        self.one_function(lines=[(CODE, 1, "/build/1234/src/a.js")])
        for prefix, strip in (("here", 2), ("here/", 2), ("here/src", 3), ("here/src", 9)):
            self.assertIn(": here/src/a.js:1  moved\n", self.lite(
                "annotate", "-P", "--prefix", prefix, "--prefix-strip", strip, "--addr2line",
                "/none").out)
        self.assertIn(": here/build/1234/src/a.js:1\n",
                      self.lite("annotate", "-P", "--prefix", "here").out)
        self.assertIn("needs --prefix", self.lite("annotate", "--prefix-strip", 1, status=129).err)

    def test_a_big_endian_dump_of_another_architecture(self):
        self.need_no_emulator()
        self.need("llvm-objdump")
        self.one_function(b"\x18\x12\x07\xfe", recording=Recording(order=">", arch="s390x"),
                          machine=EM_S390)
        self.assertEqual([row.instruction.replace(" ", "") for row in self.annotate()[0].rows],
                         ["lr%r1,%r2", "br%r14"])

    def test_a_perf_map_has_no_code(self):
        recording, dump = self.one_function()
        (self.dir / f"perf-{PID}.map").write_text(f"{OTHER:x} 10 mapped\n")
        recording.sample(at(6), PID, OTHER)
        self.save(recording, dump)
        self.inject()
        for source in ("perf.data", "out.data"):
            self.assertRegex(self.lite("annotate", "mapped", "-i", source, status=1).err,
                             "no code for 'mapped': .*perf map.* names but no code; .* jitdump")
            dumped, mapped = self.annotate("-i", source)
            self.assertEqual((len(dumped.rows), mapped.rows), (4, []))
            self.assertRegex(mapped.text, "No code: .*perf map")

    def test_a_missing_file_is_named(self):
        recording = Recording()
        recording.mmap(at(1), PID, CODE, 4096, "/no/such/program")
        recording.sample(at(2), PID, CODE)
        recording.write(self.dir / "perf.data")
        self.assertRegex(self.lite("annotate", status=1).err,
                         "(?s)/no/such/program.*no sample of cpu-clock lies in a known function")

    def test_the_kernel_needs_its_image(self):
        kernel = 0xffffffff81000000
        (self.dir / "kallsyms").write_text(f"{kernel:x} T start\n{kernel + 64:x} T end\n")
        recording = Recording()
        recording.sample(at(1), PID, kernel, misc=perfdata.KERNEL, chain=[])
        recording.write(self.dir / "perf.data")
        self.assertIn("--vmlinux", self.lite("annotate", "--kallsyms", "kallsyms", status=1).err)
        (self.dir / "k.s").write_text(".globl start\n.type start, %function\n"
                                      "start: nop\nret\n.size start, . - start\n")
        self.call(self.need("gcc"), "-nostdlib", "-static", f"-Wl,-Ttext={kernel:#x},-e,start",
                  "k.s", "-o", "vmlinux")
        self.assertEqual(self.annotate("-k", "vmlinux")[0].rows[0], (["100.00"], kernel, "nop"))

    def test_each_section_of_a_module_has_its_own_code(self):
        base = 0xffffffffc0000000
        (self.dir / "m.s").write_text("".join(
            f'.section {section}, "ax"\n.balign 16\n.type {name}, %function\n'
            f"{name}: {body}\n.size {name}, . - {name}\n" for section, name, body in (
                (".text", "probe", ".rept 4\nnop\n.endr"),
                (".init.text", "start", ".rept 64\nnop\n.endr"), (".text.cold", "rare", "ret"))))
        self.call(self.need("gcc"), "-c", "m.s", "-o", "m.ko")
        recording = Recording()
        recording.mmap(0, -1, base, 4096, "/m.ko", misc=perfdata.KERNEL)
        for address in base, base, base + 16:
            recording.sample(at(1), PID, address, misc=perfdata.KERNEL, chain=[])
        recording.write(self.dir / "perf.data")
        self.assertEqual([(listing.name, [row.instruction for row in listing.rows])
                          for listing in self.annotate("--symfs", self.dir)],
                         [("probe", ["nop"] * 4), ("rare", ["ret"])])


class Short(Annotate):
    def long_function(self, periods):
        """200 instructions, with ten on each source line. The periods go by instruction."""
        recording, dump = self.start()
        dump.load(at(1), CODE, "f", code=NOP * 200,
                  lines=[(CODE + 10 * i, 1 + i, "/src/a.js") for i in range(20)])
        for offset, period in periods.items():
            recording.sample(at(5), PID, CODE + offset, period=period)
        self.save(recording, dump)

    def summary(self, *options):
        text = self.lite("annotate", "-l", *options).out
        return re.findall(r"^ +([\d.]+) (\S+:\d+)$", text, re.M)

    def test_the_summary_has_all_of_a_lines_samples(self):
        self.long_function({**{i: 4 for i in range(10)}, 25: 500, 26: 155, 100: 300, 150: 5})
        self.assertEqual(self.summary(),
                         [("65.50", "a.js:3"), ("30.00", "a.js:11"), ("4.00", "a.js:1")])
        self.assertEqual(self.summary("-P", "--no-source", "--percent-type", "local-hits")[0],
                         ("71.43", "/src/a.js:1"))
        self.one_function()
        self.assertEqual(self.summary(), [("100.00", "??:0")])

    def test_folding_keeps_each_sample_and_counts_the_rest(self):
        self.long_function({1: 1, 50: 1, 59: 1, 100: 1})
        for option, shown, folds in (
                ("--fold", [*range(5), *range(47, 63), *range(97, 104)], [42, 34, 96]),
                ("--fold=0", [0, 1, 50, 59, 100], [48, 8, 40, 99]),
                ("--fold=1000", list(range(200)), [])):
            listing, = self.annotate(option)
            self.assertEqual([row.address - CODE for row in listing.rows], shown)
            self.assertEqual(re.findall(r"\.\.\. (\d+) instructions without", listing.text),
                             list(map(str, folds)))
            self.assertEqual(hot_offsets(listing), dict.fromkeys((1, 50, 59, 100), "25.00"))
        self.assertRegex(self.lite("annotate", "--fold", "--stdio2", "f").out,
                         r"42 instructions without samples\n +a.js:5\n +2f: +nop\n")
        self.lite("annotate", "--fold=x", status=129)

    def test_the_brief_layout_of_arm64(self):
        self.need_no_emulator()
        shutil.which("aarch64-linux-gnu-objdump") or self.need("llvm-objdump")
        # cbz x0, +8; bl itself; b.ne -4; ret
        self.spe_profile(struct.pack("<4I", 0xb4000040, 0x97ffffff, 0x54ffffe1, 0xd65f03c0),
                         [spe.Op(CODE)])
        lines = self.lite("annotate", "--stdio2").out.splitlines()[3:]
        self.assertEqual([" ".join(line[61:].split()) for line in lines],
                         ["↓ cbz x0, 8", "4: → bl kernel", "8: ↑ b.ne 4", "← ret"])

    def test_the_branches_of_32_bit_arm(self):
        jumps = [f"{word}\t{CODE:x} <f>" for word in "bls bhi bcc bcs bmi bpl ble.n bvs.w".split()]
        texts = [*jumps, "bx\tr3", "bx\tlr"]
        self.one_function(NOP * len(texts))
        (self.dir / "text").write_text("".join(f" {CODE + i:x}:\t{text}\n"
                                               for i, text in enumerate(texts)))
        out = self.lite("annotate", "--stdio2", "--objdump", self.script("cat text")).out
        self.assertEqual(re.findall(r"(\S) b\w", out)[-9:], [*"↑" * 8, "←"])


class Objdump(Annotate):
    def test_it_runs_without_a_shell_and_without_debuginfod(self):
        self.one_function(name="$(touch x)")
        program = self.script('env >env; exec objdump "$@"')
        listing, = self.annotate("--objdump", program, env={"DEBUGINFOD_URLS": "file:///none"})
        self.assertEqual(len(listing.rows), 4)
        self.assertNotIn("DEBUGINFOD_URLS", (self.dir / "env").read_text())
        self.assertFalse((self.dir / "x").exists())

    def test_its_failures_are_explained(self):
        self.need_no_emulator()
        self.one_function()
        for body, message in (("echo 'no such machine' >&2; exit 1", "no such machine"),
                              ("kill -KILL $$", "Killed"), ("echo hello", "no instructions"),
                              ('objdump "$@"; exit 3', "it failed")):
            done = self.lite("annotate", "--objdump", self.script(body), status=1)
            self.assertRegex(done.err, f"cannot disassemble 'f': .*{message}.*; install binutils")
            self.assertEqual(done.out, "")
        self.assertIn("cannot run ./none: No such file",
                      self.lite("annotate", "--objdump", "./none", status=1).err)


class BesidePerf(Annotate):
    def assert_as_perf(self, listings, data):
        """perf shows the same compilations, with the same share at each offset."""
        def figures(listings):
            return sorted((listing.samples, sorted(hot_offsets(listing).items()))
                          for listing in listings)

        self.assertTrue(listings)
        for name in {listing.name for listing in listings}:
            theirs = self.call("sh", "-c", 'perf --buildid-dir /dev/null annotate "$@"; exit $?',
                               "sh", "--stdio", "-i", data, "-s", name, status=None)
            if theirs.returncode == 128 + signal.SIGSEGV:
                self.skipTest("perf crashed, as 6.12 may when a call leaves its mapping")
            self.assertEqual(figures(listing for listing in listings if listing.name == name),
                             figures(read_listings(theirs.out)), name)

    def test_node_as_on_the_injected_file(self):
        self.need_recording()
        data = self.record("node")
        self.inject(source=data)
        listings = self.annotate("-i", data, "fib") + self.annotate("-i", data, "loop")
        self.assert_as_perf(listings, "out.data")
        self.assertIn("w.js:4  return fib(n - 1) + fib(n - 2);", listings[0].text)
        self.assertRegex(listings[0].text, r"<Builtins?[:_]\w+>")

    def test_a_native_program(self):
        if platform.machine() not in ("x86_64", "aarch64"):
            self.skipTest("the test knows the calls of x86-64 and arm64 only")
        self.need_recording()
        (self.dir / "a.c").write_text(
            "#include <time.h>\nvolatile int sink;\nint main(void) {\n"
            "while (clock() < CLOCKS_PER_SEC / 5)\n"
            "for (int i = 0; i < 1000000; i++) sink += i / (sink | 1);\n}\n")
        self.call(self.need("gcc"), "-g", "-O1", "a.c", "-o", "a")
        self.perf("perf", "record", "-N", "-e", "cpu-clock", "-o", "perf.data", "./a")
        listings = self.annotate("main")
        self.assert_as_perf(listings, "perf.data")
        self.assertIn("a.c:4  while (clock() < CLOCKS_PER_SEC / 5)", listings[0].text)
        self.assertRegex(listings[0].text, r"(call|bl) +\w+ <clock@plt>")

    def test_the_summary_and_the_brief_layout_of_perf_6_12(self):
        if platform.machine() != "x86_64":
            self.skipTest("the test's program is for x86-64")
        (self.dir / "a.s").write_text(
            '.file 1 "a.c"\n.comm sink, 4\n.type helper, @function\n'
            "helper: .loc 1 1\nret\n.size helper, . - helper\n.type work, @function\n"
            "work: .loc 1 3\npush %rbx\njmp 2f\n1: .loc 1 4\nmov sink(%rip), %ecx\ncall helper\n"
            ".rept 9\ninc %ebx\n.endr\n2: .loc 1 5\ndec %eax\njne 1b\nret\n"
            ".size work, . - work\n")
        self.call(self.need("gcc"), "-shared", "-nostdlib", "-Wl,-Bsymbolic,-Ttext=0x1000", "a.s",
                  "-o", "a.so")
        recording = Recording()
        recording.comm(at(0), PID, "a")
        recording.mmap(at(1), PID, CODE, 1 << 20, self.dir / "a.so")
        for offset in 1, 4, 4, 4, 10, 10, 33, 35:
            recording.sample(at(2), PID, CODE + 0x1000 + offset)
        recording.write(self.dir / "perf.data")

        def comparable(done):
            """perf adds a size to some mnemonics, pads lines, and calls a fixed period a rate."""
            text = re.sub(r"\b(push|mov|call|inc|dec|ret|jmp|jne)[lq]?\b *", r"\1 ", done.out)
            return re.sub(r"(?m) +$| 1000 Hz,", "", text)

        for options in [], ["-n"], ["--show-total-period"], ["-l"]:
            words = ["annotate", "--stdio2", "--no-source", *options, "work"]
            self.assert_same_lines(comparable(self.lite(*words)),
                                   comparable(self.perf(self.perf_6_12(), *words)))
