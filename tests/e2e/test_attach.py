# SPDX-License-Identifier: GPL-2.0-only
"""Whose code a dump or a map is, and what the user is told of the names that were lost."""
import re
import subprocess
import time

from lib.injecting import CODE, MARKER, PID, UNKNOWN, InjectCase, at
from lib.jitdump import Dump
from lib.perfdata import Recording

NATIVE = 0x5500_0000_0000


class AttachCase(InjectCase):
    def names(self):
        return self.lite("script", "-G", "-F", "ip,sym").out.split()[1::2]

    def told(self, recording, *options):
        """The warnings of a report that concern JIT code."""
        recording.write(self.dir / "perf.data")
        return [line for line in self.warnings(self.lite("report", *options))
                if re.search("JIT|dump", line)]

    def running(self, *command):
        """A process of ours that is called "sleep" and lasts as long as the test."""
        child = subprocess.Popen([*command, "sleep", "60"])
        self.addCleanup(child.wait)
        self.addCleanup(child.kill)
        return child.pid


class AttachedWorkers(AttachCase):
    def attach(self, pids, flags=2):
        recording = Recording()
        for pid in pids:
            recording.comm(0, pid, "vm", exec=False)
            recording.mmap(0, pid, MARKER, 4096, self.dir / f"jit-{PID}.dump", ino=7)
            recording.mmap(0, pid, CODE, 1 << 24, "/dev/zero (deleted)" if flags == 1 else "//anon",
                           flags=flags, ino=flags == 1)
        return recording

    def test_each_sees_what_it_inherited_and_what_it_loaded(self):
        dump = Dump(PID)
        dump.load(at(1), CODE, "inherited")
        dump.load(at(2), CODE + 0x100, "first", pid=PID + 1)
        dump.load(at(3), CODE + 0x100, "second", pid=PID + 2)
        dump.load(at(4), CODE + 0x200, "late", pid=PID + 2)
        dump.write(self.dir)
        for flags, expected in (
                (2, ["inherited", "first", UNKNOWN, "inherited", "second", "late"]),
                (1, ["inherited", "second", "late"] * 2)):
            recording = self.attach([PID, PID + 1, PID + 2], flags)
            for i in range(6):
                recording.sample(at(5 + i), PID + 1 + i // 3, CODE + 0x100 * (i % 3))
            recording.write(self.dir / "perf.data")
            self.assertEqual(self.names(), expected)

    def test_memory_does_not_follow_their_number(self):
        dump, peaks = Dump(PID), []
        for i in range(5000):
            dump.load(at(1), CODE + 16 * i, f"f{i}", size=16)
        dump.write(self.dir)
        for workers in (2, 200):
            recording = self.attach(range(PID, PID + workers))
            recording.sample(at(2), PID + 1, CODE + 16)
            recording.write(self.dir / "perf.data")
            self.assertEqual(self.names(), ["f1"])
            peaks.append(self.peak_memory("script"))
        self.assertLess(peaks[1], peaks[0] * 2)


class Names(AttachCase):
    def test_the_dump_of_javascriptcore_has_no_extension(self):
        name = f"jit-{PID + 7}-{PID}-aB3xyz"
        for marker in (self.dir / name, f"/no/such/place/{name}", False):
            recording, dump = self.start(marker=marker)
            dump.load(at(1), CODE, "f")
            dump.write(self.dir, name)
            recording.sample(at(2), PID, CODE)
            recording.write(self.dir / "perf.data")
            self.assertEqual(self.names(), ["f"])

    def test_the_files_of_late_2022_perf_have_their_code_elsewhere_than_they_are_mapped(self):
        """The symbol and the mapping say 0x40, and the code lies further on in the file."""
        self.call(self.need("gcc"), "-nostdlib", "-static", "-Wl,-Ttext=0x40,--build-id=none",
                  "-e", "compiled", "-xc", "-", "-o", "jitted-1-1.so",
                  input=b"int compiled(int n) { return n * n; }")
        self.assertNotRegex(self.call("readelf", "-SW", "jitted-1-1.so").out, r"\.text .* 000040 ")
        recording, _ = self.start(marker=False)
        recording.mmap(at(1), PID, CODE, 0x40, self.dir / "jitted-1-1.so", pgoff=0x40)
        recording.sample(at(2), PID, CODE + 2)
        recording.write(self.dir / "perf.data")
        self.assertEqual(self.names(), ["compiled"])


class Containers(AttachCase):
    def test_a_map_and_a_dump_are_found_through_a_process_that_still_runs(self):
        unshare = [self.need("unshare"), "--map-root-user", "--mount", "--pid", "--kill-child"]
        if self.call(*unshare, "mount", "-t", "tmpfs", "none", "/tmp", status=None).returncode:
            self.skipTest("this user may not make namespaces")
        dump = Dump(2)
        dump.load(at(1), CODE, "from_dump")
        dump.write(self.dir)
        outer = self.running(*unshare, "sh", "-c", f'''
            cd {self.dir} && mount -t tmpfs none /tmp && cp jit-2.dump /tmp && rm jit-2.dump &&
            echo {CODE:x} 100 from_map >/tmp/perf-1.map && exec "$@"''', "sh")
        for _ in range(200):
            found = self.call(self.need("pgrep"), "-P", outer, "-x", "sleep", status=None).out
            if found:
                break
            time.sleep(0.05)
        pid, recording = int(found), Recording()
        recording.comm(at(0), pid, "sleep")
        recording.mmap(at(0.1), pid, CODE, 4096)
        recording.fork(at(0.2), PID, pid)
        recording.comm(at(0.3), PID, "vm")
        recording.mmap(at(0.4), PID, MARKER, 4096, "/tmp/jit-2.dump")
        recording.mmap(at(0.5), PID, CODE, 4096)
        recording.sample(at(2), pid, CODE)
        recording.sample(at(3), PID, CODE)
        recording.exit(at(4), PID)
        recording.write(self.dir / "perf.data")
        self.assertEqual(self.names(), ["from_map", "from_dump"])

        # The pid now belongs to another program than the recorded one.
        recording.comm(at(5), pid, "other", exec=False)
        recording.write(self.dir / "perf.data")
        self.assertEqual(self.names(), [UNKNOWN, UNKNOWN])


class Losses(AttachCase):
    def cut(self, dump):
        dump.load(at(3), CODE + 0x8000, "cut")
        (self.dir / f"jit-{dump.pid}.dump").write_bytes(dump.bytes()[:-5])

    def test_stacks_count_and_not_only_leaves(self):
        recording, _ = self.start()
        recording.mmap(at(1), PID, NATIVE, 4096, "/no/such/libpython.so")
        for i in range(10):
            # The last caller is no code at all, and had no name to lose.
            recording.sample(at(2 + i), PID, NATIVE, [CODE + 4, CODE + 8] * (i < 7) + [0x1234])
        missing, lost = self.told(recording)
        self.assertIn(f"found no usable jit-{PID}.dump", missing)
        self.assertIn(f"process {PID} (vm): 7 of 10 samples have unnamed JIT frames", lost)

    def test_each_runtime_without_its_flag_gets_its_own_setting(self):
        recording = Recording()
        for pid, program in enumerate(["/bin/node", "/bin/node", "/lib/libcoreclr.so"], PID):
            recording.comm(at(0), pid, "app")
            recording.mmap(at(1), pid, NATIVE, 4096, "/no/such" + program)
            recording.mmap(at(1), pid, CODE, 4096)
            recording.sample(at(2), pid, CODE)
        node, dotnet = self.told(recording)
        self.assertRegex(node, rf"process {PID} \(app\) and 1 other: 2 of 3 .* node .*--perf-prof")
        self.assertRegex(dotnet, rf"process {PID + 2} .* 1 of 3 .* DOTNET_PerfMapEnabled=1")
        self.assertRegex(self.inject().err, rf"process {PID} .*--perf-prof")

    def test_less_than_a_hundredth_is_told_only_with_v(self):
        recording, dump = self.start()
        dump.load(at(1), CODE, "f")
        dump.write(self.dir)
        self.start(PID + 1, recording=recording)
        for i in range(198):
            recording.sample(at(2 + i), PID, CODE)
        recording.sample(at(300), PID + 1, CODE)
        self.assertEqual(self.told(recording), [])
        self.assertEqual(len(self.told(recording, "-v")), 2)
        recording.sample(at(301), PID + 1, CODE)
        self.assertEqual(len(self.told(recording)), 2)

    def test_a_cut_dump_of_a_running_process_matters_only_if_names_are_lost(self):
        pid = self.running()
        recording, dump = self.start(pid)
        recording.comm(at(0.5), pid, "sleep", exec=False)
        dump.load(at(1), CODE, "f")
        self.cut(dump)
        recording.sample(at(2), pid, CODE)
        self.assertEqual(self.told(recording), [])
        self.assertEqual(self.warnings(self.inject("--strict")), [])
        recording.sample(at(4), pid, CODE + 0x8000)
        for warnings in (self.told(recording), self.warnings(self.inject())):
            warning, = warnings
            self.assertRegex(warning, rf"1 of 2 .*jit-{pid}.dump is cut short.* still runs")
        recording.exit(at(5), pid)
        self.assertIn("let the process exit by itself", *self.told(recording))

    def test_dotnet_is_given_its_setting_and_no_advice_about_dlls(self):
        recording, dump = self.start()
        recording.mmap(at(0.5), PID, NATIVE, 4096, "/no/such/libcoreclr.so")
        recording.mmap(at(0.5), PID, NATIVE + 4096, 4096, "/no/such/System.Linq.dll")
        dump.load(at(1), CODE, "stub")
        self.cut(dump)
        for address in (CODE, CODE + 0x8000, NATIVE + 4096):
            recording.sample(at(4), PID, address)
        recording.write(self.dir / "perf.data")
        for done in (self.lite("report"), self.inject()):
            warning, = self.warnings(done)
            self.assertIn("DOTNET_PerfMapStubGranularity=2", warning)
        self.assertIn("2 of 3 samples", *self.told(recording))

    def test_an_inexact_clock_matters_only_where_addresses_were_reused(self):
        recording, dump = self.start()
        recording.events[0].clockid = None
        dump.load(at(1), CODE, "f")
        dump.write(self.dir)
        recording.sample(at(50), PID, CODE)
        self.assertEqual(self.told(recording), [])
        dump.load(at(50), CODE, "g")
        dump.write(self.dir)
        self.assertRegex(*self.told(recording), "1 of 1 sample .* in doubt.*-k mono")

    def test_overlapping_lines_of_a_map_are_guesses_unless_they_agree(self):
        recording, _ = self.start(marker=False)
        lines = [(0, "stale"), (0x40, "fresh"), (0x400, "a"), (0x400, "b"), (0x400, "a"),
                 *[(0x800, "same")] * 20]
        (self.dir / f"perf-{PID}.map").write_text(
            "".join(f"{CODE + offset:x} 100 {name}\n" for offset, name in lines))
        for i, offset in enumerate((0x3f, 0x40, 0xff, 0x100, 0x400, 0x800)):
            recording.sample(at(2 + i), PID, CODE + offset)
        self.assertRegex(*self.told(recording), f"3 of 6 .* in doubt.*perf-{PID}.map overlap")
        self.assertEqual(self.names(), ["stale", "fresh", "fresh", "fresh", "a", "same"])
        self.assertIn("3 named (3 from a map), 3 in doubt", self.inject().err)

    def test_a_map_that_serves_the_program_after_an_exec_is_not_missed_before_it(self):
        recording, _ = self.start(marker=False)
        recording.sample(at(1), PID, 0x1000)
        recording.comm(at(2), PID, "second")
        recording.mmap(at(3), PID, CODE << 1, 0x1000)
        recording.sample(at(4), PID, CODE << 1)
        (self.dir / f"perf-{PID}.map").write_text(f"{CODE << 1:x} 100 compiled\n")
        self.assertEqual([line for line in self.told(recording) if "usable" in line], [])
        self.assertEqual(self.names()[1], "compiled")
