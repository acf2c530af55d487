# SPDX-License-Identifier: GPL-2.0-only
"""Recordings from strangers: their paths, their names and their owners."""
import csv
import io
import os
import re
import xml.dom.minidom

from lib.harness import PLAIN
from lib.injecting import CODE, MARKER, PID
from lib.jitdump import Dump
from lib.perfdata import Recording
from lib.tour import COMMANDS, DUMP, MAP, OUTPUT, TourCase, is_binary

TERABYTE = 1 << 40
# These open all the kinds of file that a recording can name.
OPENERS = [f"inject -j -o {OUTPUT}", "script -F +srcline", "annotate", "buildid-list -H"]


def make_sparse(path, start=b""):
    path.write_bytes(start)
    os.truncate(path, TERABYTE)


class Tour(TourCase):
    def test_no_command_is_left_out(self):
        commands = set(re.findall(r"^   (\S+)", self.lite("help").out, re.M))
        self.assertEqual(commands - {command.split()[0] for command in COMMANDS},
                         {"help", "version", "record",      # These read no input.
                          "archive"})   # It needs real binaries, so test_build_ids tries it.


class Paths(TourCase):
    def check_each_file(self, replace, complaint):
        """The dump, the map, the program and a source file, in turn."""
        self.furnish()
        (self.dir / "program").write_bytes(PLAIN.read_bytes()[:4096])
        (self.dir / "a.js").write_text("text\n")
        for name in DUMP, MAP, "program", "a.js":
            path = self.dir / name
            usual = path.read_bytes()
            path.unlink()
            replace(path, usual)
            with self.subTest(name=name):
                said = "".join(self.run_capped(command, status=None).err for command in OPENERS)
                self.assertNotIn("out of memory", said)
                if name in (DUMP, MAP):
                    self.assertIn(f"{name}: {complaint}", said)
            path.unlink()
            path.write_bytes(usual)

    def test_a_fifo(self):
        self.check_each_file(lambda path, _: os.mkfifo(path), "not a regular file")

    def test_a_device(self):
        ends = os.openpty()
        for end in ends:
            self.addCleanup(os.close, end)
        self.check_each_file(lambda path, _: path.symlink_to(os.ttyname(ends[1])),
                             "not a regular file")

    def test_a_huge_sparse_file(self):
        self.check_each_file(make_sparse, "a sparse file, past the limit")

    def test_fifos_that_a_program_names(self):
        (self.dir / "p.c").write_text("int main(void) { return 0; }")
        (self.dir / "shared").write_text(f"{self.dir}/shared.debug\0{'i' * 20}")
        self.call("sh", "-ec", """
            cc -g -gsplit-dwarf -c p.c && cc -o split p.o && cc -g -o sharing p.c
            objcopy --only-keep-debug sharing linked.debug
            objcopy -g --add-gnu-debuglink=linked.debug sharing linked
            objcopy --add-section .gnu_debugaltlink=shared sharing
            rm p.dwo linked.debug && mkfifo p.dwo split.dwp linked.debug shared.debug""")
        for program in "split", "linked", "sharing":
            main = re.search(r"(\w+) T main", self.call("nm", program).out)[1]
            recording = Recording()
            recording.mmap(1, PID, CODE, 1 << 20, self.dir / program)
            recording.sample(2, PID, CODE + int(main, 16) % (1 << 20))
            recording.write(self.dir / "perf.data")
            for command in "script -F +srcline", "annotate":
                self.assertIn("main", self.lite(*command.split()).out)

    def test_a_dump_whose_functions_lie_in_holes(self):
        size, recording, dump = 1 << 29, Recording(), Dump(PID)
        recording.mmap(1, PID, MARKER, 4096, self.dir / DUMP)
        with open(self.dir / DUMP, "wb") as file:
            file.write(dump.bytes())
            for i in range(100):
                address = CODE + i * size
                file.write(dump.pack("IIQII4Q", 0, 58 + size, 2, PID, PID, address, address, size,
                                     i) + b"f\0")
                file.truncate(file.seek(size, os.SEEK_CUR))
                recording.sample(3, PID, address)
        recording.write(self.dir / "perf.data")
        self.assertIn("a sparse file", self.run_capped("inject -j -o result", status=1).err)

    def test_a_few_holes_do_no_harm(self):
        self.furnish()
        usual = self.lite("script").out
        for name in "perf.data", DUMP:
            os.truncate(self.dir / name, 16 << 20)
        self.assertEqual(self.lite("script").out, usual)

    def test_the_files_of_a_folder(self):
        recording = Recording()
        recording.features[24] = recording.words([1])
        for name in "data", "data.0":
            for make, complaint in (os.mkfifo, "not a regular"), (make_sparse, "a sparse"):
                self.empty_out()
                recording.write(self.dir / "out/data")
                (self.dir / "out" / name).unlink(missing_ok=True)
                make(self.dir / "out" / name)
                self.assertIn(f"{name}: {complaint} file",
                              self.run_capped("script -i out", status=1).err)


class Names(TourCase):
    def test_no_control_character_is_printed(self):
        self.furnish(name=lambda usual: f"\x1b]0;\x07\x9b\x7f\x08{usual}")
        (self.dir / "\x1b]0;\x07\x9b\x7f\x08a.js").write_text("\x1b[2Jsource\n" * 30)
        shown = ""
        for command in COMMANDS:
            with self.subTest(command=command):
                done = self.lite(*command.split())
                text = done.err + ("" if is_binary(command) else done.out)
                self.assertNotRegex(text, "[\0-\x08\x0b-\x1f\x7f-\x9f]")
                shown += text
        for usual in "work1", "mapped", "a.js", "vm", "program", "host", "cpu-clock":
            self.assertIn(r"\x7f\x08" + usual, shown)
        self.assertIn(r"\x1b[2Jsource", shown)

    def test_nothing_is_written_elsewhere(self):
        for prefix in "../", "../../", f"{self.dir}/", "$(touch x);`touch x`", "-o":
            self.furnish(name=lambda usual: prefix + usual)
            before = self.files()
            for command in COMMANDS[:7] + ["annotate"]:
                with self.subTest(prefix=prefix, command=command):
                    self.empty_out()
                    self.lite(*command.split())
                    for path in self.files().items() - before.items():
                        self.assertRegex(path[0], r"^(out/|home/\.debug/.*/out/)"
                                         r"(result|jitted-\w+/[\w.-]+\.so|jitted-[\d-]+\.so)(/|$)"
                                         r"|^home/\.debug/\.build-id/")
            self.empty_out()

    def test_a_planted_link_is_not_written_through(self):
        self.furnish()
        victim = self.dir / "victim"
        for command in f"inject -j -o {OUTPUT}", f"inject -j --jit-split -o {OUTPUT}":
            packs = self.outcome([PLAIN], command)[1].keys() - {OUTPUT}
            victim.write_text("mine")
            for pack in packs:
                (self.dir / pack).unlink()
                (self.dir / pack).symlink_to(victim)
            self.lite(*command.split())
            self.assertEqual((bool(packs), victim.read_bytes()), (True, b"mine"))

    def test_no_cell_is_a_formula(self):
        for start in "=", "+", "-", "@", " =", '"=', "\t=", "x;=", "x,=", 'x",=':
            self.furnish(name=lambda usual: start + usual)
            text = self.lite("spe", "-i", "spe.data", "--csv").out
            self.assertIn("work1", text)
            for delimiter in ",;":
                for row in csv.reader(io.StringIO(text), delimiter=delimiter):
                    for cell in row:
                        self.assertNotRegex(cell, r"^\s*[=+@-]", (start, delimiter))

    def test_no_name_is_markup(self):
        def elements():
            page = xml.dom.minidom.parseString(self.lite("export", "--format", "flamegraph").stdout)
            return {(node.tagName, name) for node in page.getElementsByTagName("*")
                    for name in ["", *node.attributes.keys()]}

        self.furnish()
        usual = elements()
        for markup in "<a href='x'/>", '" onload="x', "]]><b/>", "&x;", "</script><b/>":
            self.furnish(name=lambda usual: markup + usual)
            self.assertEqual(elements(), usual)


class Owners(TourCase):
    def test_another_users_recording_needs_force(self):
        if os.geteuid():
            self.skipTest("only root can give a file away")
        self.furnish()
        for name in "perf.data", "spe.data":
            os.chown(self.dir / name, 12345, -1)
        for command in COMMANDS:
            if DUMP not in command:
                with self.subTest(command=command):
                    self.assertIn("not owned by current user or root; use -f",
                                  self.lite(*command.split(), status=1).err)
                    self.lite(*command.split(), "-f")

    def test_an_export_follows_the_umask(self):
        self.furnish()
        for umask in 0o022, 0o077:
            self.lite("export", "--format", "folded", "-o", OUTPUT, umask=umask)
            self.assertEqual((self.dir / OUTPUT).stat().st_mode & 0o777, 0o666 & ~umask)
