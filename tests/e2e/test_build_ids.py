# SPDX-License-Identifier: GPL-2.0-only
"""inject's build-id modes and -s, and archive."""
import functools
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from lib import memory, perfdata
from lib.injecting import CODE, PID, UNKNOWN, at
from lib.perfdata import Event, Parsed, Recording
from lib.profiled import ProfileCase

MODES = ["-b", "--buildid-all", "-B", "--mmap2-buildid-all"]
BASES = {"leaf": 0x7f00_0000_0000, "caller": 0x7f10_0000_0000, "idle": 0x7f20_0000_0000}
NAMES = ["leaf_1", "caller_2"]


@functools.cache
def built(name):
    """A library, its build id and the offsets of its four functions."""
    id = name.encode().hex().ljust(40, "1")
    with tempfile.NamedTemporaryFile() as library:
        subprocess.run(["gcc", "-shared", "-nostdlib", f"-Wl,--build-id=0x{id}", "-xc", "-", "-o",
                        library.name], check=True, text=True,
                       input="".join(f"int {name}_{i}(void) {{ return {i}; }}" for i in range(4)))
        listing = subprocess.check_output(["nm", library.name], text=True)
        return Path(library.name).read_bytes(), id, [
            int(address, 16) for address in re.findall(rf"(\w+) T {name}_", listing)]


class LibraryCase(ProfileCase):
    def map_libraries(self, recording):
        """Samples fall in libleaf, libcaller is only in their call chain, and libidle is unused."""
        self.need("gcc")
        self.ids, self.at = {}, {}
        for name, base in BASES.items():
            data, self.ids[f"lib{name}.so"], offsets = built(name)
            (self.dir / f"lib{name}.so").write_bytes(data)
            self.at[name] = [base + offset + 1 for offset in offsets]
            recording.mmap(at(0.5), PID, base, 1 << 20, self.dir / f"lib{name}.so")
        recording.sample(at(2), PID, self.at["leaf"][1], [self.at["caller"][2]])
        return recording

    def write(self, order="<", pipe=False):
        recording = Recording(order=order)
        recording.comm(at(0), PID, "app")
        self.map_libraries(recording).write(self.dir / "perf.data", pipe)

    def copy(self, *options, **settings):
        return self.lite("inject", "-i", "perf.data", "-o", "out.data", *options, **settings)

    def ids_of(self, *names):
        return {f"lib{name}.so": self.ids[f"lib{name}.so"] for name in names}

    def listed(self, path="out.data"):
        """The ids in the header."""
        if 2 not in Parsed(self.dir / path).features:
            return {}
        rows = map(str.split, self.lite("buildid-list", "-i", path).out.splitlines())
        return {os.path.basename(name): id for id, name in rows}

    def mapped(self, path="out.data"):
        """The id in each library's mapping, or None."""
        return {match[0].decode(): record.data[44:44 + record.data[40]].hex()
                if Parsed(self.dir / path).get("H", record.offset + 4)[0] & 1 << 14 else None
                for record in Parsed(self.dir / path).records
                for match in [re.search(rb"lib[a-z]+\.so", record.data)] if match}

    def names(self, path="out.data", perf=None):
        words = ["script", "-F", "ip,sym", "-i", path]
        done = self.call(perf, *words) if perf else self.lite(*words)
        return [line.split(None, 1)[1] for line in done.out.splitlines() if line.strip()]


class BuildIds(LibraryCase):
    def test_each_mode_in_each_form(self):
        for order, pipe in ("<", False), ("<", True), (">", False):
            self.write(order, pipe)
            hit, every = self.ids_of("leaf", "caller"), self.ids_of(*BASES)
            for mode, listed, mapped in [("-b", hit, dict.fromkeys(every)),
                                         ("--buildid-all", every, dict.fromkeys(every)),
                                         ("-B", {}, hit), ("--mmap2-buildid-all", {}, every)]:
                with self.subTest(mode, order=order, pipe=pipe):
                    self.assertEqual(self.copy(mode).err, "")
                    self.assertEqual((self.listed(), self.mapped()), (listed, mapped))
                    self.assertEqual(self.names(), NAMES)
                    again = self.lite("inject", mode, "-i", "out.data", "-o", "again.data")
                    self.assertEqual((self.dir / "again.data").read_bytes(),
                                     (self.dir / "out.data").read_bytes(), again.err)

    def test_perf_finds_the_same_files_and_reads_ours_from_a_pipe(self):
        perf = self.perf_6_12()
        self.write()
        for mode in MODES:
            with self.subTest(mode):
                self.copy(mode)
                self.perf(perf, "inject", mode, "-i", "perf.data", "-o", "theirs.data")
                self.assertEqual(self.listed(), self.listed("theirs.data"))
                # With -B, perf leaves an id empty unless the input had it already.
                form = sorted if mode == "-B" else dict
                self.assertEqual(form(self.mapped()), form(self.mapped("theirs.data")))
                piped = self.lite("inject", mode, "-i", "perf.data").stdout
                self.assertIn("caller_2", self.perf(perf, "script", "-i", "-", input=piped).out)

    def test_the_ids_keep_another_build_from_naming_anything(self):
        self.write()
        for mode in MODES:
            self.lite("inject", mode, "-i", "perf.data", "-o", f"{mode}.data".lstrip("-"))
        shutil.copy(self.dir / "libidle.so", self.dir / "libleaf.so")
        for mode in MODES:
            self.assertEqual(self.names(f"{mode}.data".lstrip("-")), [UNKNOWN, "caller_2"])

    def test_a_missing_file_is_told_and_its_id_can_be_given(self):
        self.write()
        (self.dir / "libleaf.so").unlink()
        self.assertRegex(self.copy("-b").err, "no build id .*libleaf.so is missing")
        self.assertEqual(self.listed(), self.ids_of("caller"))
        known = f"{'ab' * 20} {self.dir}/libleaf.so, 0123 /elsewhere"
        self.assertEqual(self.copy("-b", "--known-build-ids", known).err, "")
        self.assertEqual(self.listed()["libleaf.so"], "ab" * 20)
        self.assertIn("'xyz /a'", self.copy("-b", "--known-build-ids", "xyz /a", status=129).err)

    def test_with_jit_code_and_embedded_names(self):
        recording, dump = self.start()
        dump.load(at(1), CODE, "compiled")
        dump.write(self.dir)
        self.map_libraries(recording).sample(at(3), PID, CODE + 1, [self.at["caller"][2]])
        recording.write(self.dir / "perf.data")
        expected = [*NAMES, "compiled", "caller_2"]
        self.copy("-B")
        self.assertEqual(self.names(), expected)
        self.copy("-B", "-b", "-j")
        self.assertEqual(self.mapped(), self.ids_of("leaf", "caller"))
        self.assertLessEqual(self.ids_of("leaf", "caller").items(), self.listed().items())
        for perf in self.perfs():
            self.assertEqual(self.names(perf=perf), expected)

        self.lite("inject", "--embed", "-i", "perf.data", "-o", "whole.data")
        for path in [*self.dir.glob("*.so"), *self.dir.glob("*.dump")]:
            path.unlink()
        self.lite("inject", "-B", "-i", "whole.data", "-o", "out.data")
        self.assertEqual((self.mapped(), self.names()), (self.ids_of("leaf", "caller"), expected))

    def test_with_a_trace(self):
        self.need("cc")
        program = memory.Program(self.dir)
        recording = memory.false_sharing(program)
        self.map_libraries(Recording())
        recording.mmap(1, memory.PID, BASES["idle"], 1 << 20, self.dir / "libidle.so")
        recording.write(self.dir / "perf.data")
        # As in perf, a trace that stays one is taken to hit every file.
        self.copy("-B")
        self.assertEqual(self.mapped(), self.ids_of("idle"))
        self.copy("-B", "--itrace=i1i")
        self.assertEqual(self.mapped(), {})
        self.assertEqual(set(self.names()), {"f0", "f1", "f2", "f3"})

    def test_a_real_program_with_stack_dumps(self):
        self.need_recording()
        self.perf("perf", "record", "-q", "-B", "-N", "-e", "cpu-clock:u", "--call-graph", "dwarf",
                  "-o", "perf.data", "sh", "-c", "i=0; while [ $i -lt 20000 ]; do i=$((i+1)); done")
        before = self.names("perf.data")
        self.copy("-B", "-b")
        self.assertEqual(self.names(), before)
        self.assertIn("libc.so.6", self.listed())


class SchedStat(ProfileCase):
    SWITCH, SLEEP, EXIT, CLOCK = range(4)

    def write(self, order="<"):
        fields = perfdata.USUAL | perfdata.IDENTIFIER | perfdata.RAW
        names = ["sched_switch", "sched_stat_sleep", "sched_process_exit"]
        events = [Event(fields, [id], type=2, config=id, name=f"sched:{name}")
                  for id, name in enumerate(names, 1)] + [Event(fields, [4])]
        recording = Recording(events, order)
        formats = [f"name: {name}\nID: {id}\nformat:\n"
                   "\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n\n"
                   "\tfield:int pid;\toffset:8;\tsize:4;\tsigned:1;\n\n"
                   'print fmt: "pid=%d", REC->pid\n'.encode() for id, name in enumerate(names, 1)]
        page = b"\tfield: u64 timestamp;\toffset:0;\tsize:8;\tsigned:0;\n"
        recording.features[1] = b"".join([
            b"\x17\x08Dtracing0.5\0", bytes([order == ">", 8]), recording.pack("I", 4096),
            b"header_page\0", recording.words([len(page)]), page, b"header_event\0", bytes(8),
            recording.pack("II", 0, 1),
            b"sched\0", recording.pack("I", len(formats)),
            *(recording.words([len(text)]) + text for text in formats), bytes(8)])
        # One CPU has the switches, and the other the wake-ups, so the file is not in time order.
        for time, event, tid, about, ip, period in [
                (1, self.SWITCH, 5, 5, 0xa0, 1), (2, self.SWITCH, 6, 6, 0xb0, 1),
                (5, self.SWITCH, 5, 5, 0xa1, 1), (8, self.EXIT, 5, 5, 0, 1),
                (3, self.SLEEP, 7, 5, 0xc0, 2000), (4, self.CLOCK, 7, 7, 0xc1, 10),
                (6, self.SLEEP, 7, 6, 0xc0, 4000), (7, self.SLEEP, 7, 5, 0xc0, 1500),
                (9, self.SLEEP, 7, 5, 0xc0, 99), (10, self.SLEEP, 7, 8, 0xc0, 99)]:
            recording.sample(at(time), tid, ip, event=event, period=period,
                             raw=recording.pack("H6xi", event + 1, about))
        recording.write(self.dir / "perf.data")

    def samples(self, path):
        out = self.lite("script", "-G", "-F", "tid,time,period,event,ip", "-i", path).out
        return [line.split() for line in out.splitlines()]

    def test_a_sleep_gets_the_stack_of_its_switch(self):
        for order in "><":
            self.write(order)
            self.lite("inject", "-s", "-i", "perf.data", "-o", "out.data")
            self.assertEqual([[tid, *rest] for tid, _, *rest in self.samples("out.data")], [
                ["5", "2000", "sched:sched_switch:", "a0"], ["7", "10", "cpu-clock:", "c1"],
                ["6", "4000", "sched:sched_switch:", "b0"],
                ["5", "1500", "sched:sched_switch:", "a1"]])

    def test_as_perf(self):
        perf = self.perf_6_12()
        self.write()
        self.lite("inject", "-s", "-b", "-i", "perf.data", "-o", "out.data")
        self.perf(perf, "inject", "-s", "-i", "perf.data", "-o", "theirs.data")
        self.assertEqual(self.samples("out.data"), self.samples("theirs.data"))

    def test_other_events_are_refused_with_the_line_to_record(self):
        recording = Recording()
        recording.sample(at(1), PID, CODE)
        recording.write(self.dir / "perf.data")
        done = self.lite("inject", "-s", "-i", "perf.data", "-o", "out.data", status=1)
        self.assertIn("perf record -g -e sched:sched_switch", done.err)
        self.assertFalse((self.dir / "out.data").exists())


class Archive(LibraryCase):
    def setUp(self):
        super().setUp()
        self.need("bzip2")
        self.write()
        self.copy("--buildid-all")

    def leave(self):
        """As on another machine."""
        for path in self.dir.glob("lib*.so"):
            path.unlink()
        self.assertEqual(self.names(), [UNKNOWN, UNKNOWN])

    def test_both_tools_read_what_is_unpacked(self):
        (self.dir / "tmp").mkdir()
        self.lite("archive", "out.data", env={"TMPDIR": str(self.dir / "tmp")})
        self.assertEqual(list((self.dir / "tmp").iterdir()), [])
        members = self.call("tar", "-tf", "out.data.tar.bz2").out
        self.assertEqual(re.findall(r"(lib\w+\.so)/(\w+)/elf", members),
                         sorted(self.ids_of("leaf", "caller").items()))
        self.leave()
        for _ in range(2):
            self.lite("archive", "--unpack", "out.data.tar.bz2")
        self.assertEqual(self.names(), NAMES)
        for perf in self.perfs():
            self.assertEqual(self.names(perf=perf), NAMES)

    def test_with_the_recording(self):
        self.lite("archive", "--all", "out.data")
        self.leave()
        self.assertIn("out.data", self.lite("archive", "--unpack", status=1).err)
        for path in self.dir / "out.data", self.dir / "perf.symbols.tar.bz2":
            path.unlink()
        self.lite("archive", "--unpack")
        self.assertEqual(self.names(), NAMES)

    def test_what_it_lacks_is_told(self):
        self.assertIn("inject -b", self.lite("archive", status=1).err)
        (self.dir / "libleaf.so").unlink()
        self.assertRegex(self.lite("archive", "out.data").err, "lacks .*libleaf.so is missing")
        self.leave()
        self.assertIn("nothing to archive", self.lite("archive", "out.data", status=1).err)

    def test_a_path_cannot_lead_out_of_the_archive(self):
        recording = Recording()
        recording.mmap(at(1), PID, BASES["leaf"], 1 << 20, f"/../../..{self.dir}/libleaf.so")
        recording.sample(at(2), PID, self.at["leaf"][1])
        recording.write(self.dir / "perf.data")
        self.copy("-b")
        (self.dir / "a/b").mkdir(parents=True)
        self.lite("archive", "out.data", env={"TMPDIR": str(self.dir / "a/b")})
        self.assertEqual(list((self.dir / "a").rglob("*")), [self.dir / "a/b"])
        self.assertIn(self.ids["libleaf.so"] + "/elf",
                      self.call("tar", "-tf", "out.data.tar.bz2").out)
