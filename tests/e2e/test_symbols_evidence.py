# SPDX-License-Identifier: GPL-2.0-only
"""A file names samples only if it is the one that ran, by all that the recording says of it."""
import os
import platform
import shutil
import subprocess
import time

from lib import perfdata
from lib.symbols import BASE, FLAT, Symbols

SECOND = 10**9
HAS_BUILD_ID = 1 << 14


class Evidence(Symbols):
    def setUp(self):
        super().setUp()
        self.path = self.build(code="int first(void) { return 1; }")
        self.later = self.build("later", code="int later(void) { return 2; }")
        self.offset = self.address(self.path, "first")
        self.data = perfdata.Recording([perfdata.Event(FLAT)])

    def load(self, time, pid, by_id=False, name=None):
        """Maps the file that is now at the path, and takes a sample in it."""
        status = self.path.stat()
        if by_id:
            which = self.data.pack("B3x", 20) + bytes.fromhex(self.build_id(self.path))
        else:
            which = self.data.pack("IIQQ", os.major(status.st_dev), os.minor(status.st_dev),
                                   status.st_ino, 0)
        self.data.side_band(
            perfdata.MMAP2, self.data.pack("iiQQQ", pid, pid, BASE, 1 << 20, 0) + which +
            self.data.pack("II", 5, 2) + perfdata.padded(str(name or self.path)), time, pid,
            misc=perfdata.USER | (HAS_BUILD_ID if by_id else 0))
        self.data.sample(time + 1, pid, BASE + self.offset)

    def finish(self, with_ids=False):
        """As perf does, this reads the id from whatever file has the path at the end."""
        if with_ids:
            self.add_build_id(self.data, self.path, self.build_id(self.path), perfdata.USER)
        return self.data.write(self.dir / "perf.data")

    def test_a_program_that_was_rebuilt_after_a_recording_without_ids(self):
        self.load(1, 1)
        self.finish()
        done = self.script()
        self.assertEqual((done.names, done.err), (["first"], ""))
        self.later.rename(self.path)
        done = self.script()
        self.assertEqual(done.names, ["[unknown]"])
        self.assertIn(f"{self.path} is another file than was loaded", done.err)
        self.assertEqual(self.script("--symfs", "/").names, ["later"])

    def test_a_program_that_was_overwritten_in_place(self):
        self.load(1, 1)
        finished = self.finish().stat().st_mtime_ns
        shutil.copyfile(self.later, self.path)
        os.utime(self.path, ns=(finished + SECOND, finished + SECOND))
        done = self.script()
        self.assertEqual(done.names, ["[unknown]"])
        self.assertIn(f"{self.path} was changed after it was loaded", done.err)

    def test_a_matching_id_outweighs_the_inode_and_the_times(self):
        self.load(1, 1)
        finished = self.finish(with_ids=True).stat().st_mtime_ns
        shutil.copy(self.path, self.later).rename(self.path)
        os.utime(self.path, ns=(finished + SECOND, finished + SECOND))
        self.assertEqual(self.script().names, ["first"])

    def test_a_library_that_was_replaced_and_loaded_again(self):
        self.load(1, 1)
        self.later.rename(self.path)
        self.load(10, 1)
        self.finish(with_ids=True)
        self.assertEqual(self.script().names, ["[unknown]", "later"])

    def test_a_library_that_was_overwritten_and_loaded_again(self):
        (self.dir / "perf.data").touch()
        self.load(SECOND, 1)
        time.sleep(.02)
        shutil.copyfile(self.later, self.path)
        self.load(60 * SECOND, 1)
        self.finish(with_ids=True)
        self.assertEqual(self.script().names, ["[unknown]", "later"])

    def test_mappings_with_their_own_ids_find_each_build(self):
        self.load(1, 1, by_id=True)
        old = self.build_id(self.path)
        cached = self.home / ".debug/.build-id" / old[:2] / old[2:] / "elf"
        cached.parent.mkdir(parents=True)
        self.path.rename(cached)
        self.later.rename(self.path)
        self.load(10, 1, by_id=True)
        self.finish()
        self.assertEqual(self.script().names, ["first", "later"])

    def test_a_process_that_still_runs_leads_to_its_deleted_program(self):
        self.need_no_emulator()
        self.call("gcc", "-o", self.path, "-xc", "-", input=b"#include <stdio.h>\n"
                  b"int main(void) { return getchar(); }")
        self.offset = self.offset_of(self.path, self.address(self.path, "main"))
        self.data.features[4] = self.data.string(platform.release())
        self.data.features[6] = self.data.string(platform.machine())
        with subprocess.Popen([self.path], stdin=subprocess.PIPE) as child:
            self.load(1, child.pid, name=f"{self.path} (deleted)")
            self.later.rename(self.path)
            self.finish()
            self.assertEqual(self.script().names, ["main"])
        done = self.script()
        self.assertEqual(done.names, ["[unknown]"])
        self.assertIn("was deleted or replaced while it ran", done.err)
