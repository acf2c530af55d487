# SPDX-License-Identifier: GPL-2.0-only
"""script on generated recordings: its layout beside perf's, JIT code, and what it refuses."""
import itertools
import platform
import re
import shutil
import signal
import subprocess
from pathlib import Path

from lib import perfdata
from lib.harness import FIXED_LAYOUT, UNDER_TEST
from lib.injecting import CODE, PID, at
from lib.profiled import KERNEL_BASE, ProfileCase

DEFERRED, CONTEXT_DEFERRED = 22, 2**64 - 640
NAMESPACES, KSYMBOL, BPF_EVENT, CGROUP, TEXT_POKE = 16, 17, 18, 19, 20
THREAD_MAP, CPU_MAP, STAT_CONFIG, STAT, STAT_ROUND = 73, 74, 75, 76, 77
HEADER_STAT, HEADER_CLOCK_DATA = 19, 29


class LikePerf(ProfileCase):
    has_expected_outputs = True

    def test_fields(self):
        self.story(100, perfdata.BRANCH_STACK)
        self.assert_like_perf(
            "script", "", "--ns", "-G", "--max-stack 2", "-F +pid,-dso", "-F sw:pid,event",
            "-F period,event,time,cpu,tid,pid,comm", "-F ip", "-F ip,dso", "-G -F ip,sym,symoff",
            "-F ip,sym,srcline", "-G -F ip,srcline --full-source-path",
            "-G -F +addr,+data_src,+weight", "-F brstack", "-F brstacksym", "-G -F ip,dso,brstack")

    def test_offsets_and_code(self):
        self.story(100, perfdata.BRANCH_STACK)
        self.assert_like_perf("script", "-F +dsoff", "-G -F +flags,+misc,+ipc", "-G -F +srccode",
                              "-G -F ip,brstack,dsoff")
        self.assertEqual(re.findall(r"0x\w+", self.lite("script", "-F", "brstackoff").out),
                         re.findall(r"\+(0x\w+)", self.lite("script", "-F", "brstack,dsoff").out))

    def test_relative_times_and_switches(self):
        self.story(100)
        self.assert_like_perf(
            "script -G", "--reltime", "--deltatime --ns --show-task-events",
            "--reltime --time 0.01,0.02", "--switch-on task-clock --switch-off cpu-clock",
            "--switch-on task-clock --show-on-off-events")
        events = self.lite("script", "-F", "event").out.split()
        self.assertEqual(self.lite("script", "-F", "event", "--switch-off=task-clock").out.split(),
                         events[:events.index("task-clock:")])

    def test_narrow_columns_and_chains_that_stop(self):
        self.story(50)
        self.assert_like_perf("script", "-L -a", "--stop-bt two_3,kernel_1")
        self.assertEqual(self.lite("script", "-F", " tid, time ").out,
                         self.lite("script", "-F", "tid,time").out)

    def test_a_file_for_each_event(self):
        def files(done):
            dumps = sorted(self.dir.glob("perf.data.*.dump"))
            # perf measures its files before it has written all of them.
            text = re.sub(r"\S+ MB", "", done.out)
            text += "".join(f"{path.name}\n{path.read_text()}" for path in dumps)
            for path in dumps:
                path.unlink()
            return text

        self.story(2000)
        words = ["script", "--kallsyms", "kallsyms", "--per-event-dump", "--deltatime", "-F-dso"]
        self.assert_as_perf_6_12(words, files(self.lite(*words)),
                                 lambda perf: files(self.perf(perf, *words)))
        recording = perfdata.Recording([
            perfdata.Event(perfdata.USUAL | perfdata.ID, [id], name="../cpu/x/") for id in (1, 2)])
        for event in 0, 1:
            recording.sample(at(event), PID, CODE + event, event=event)
        recording.write(self.dir / "perf.data")
        self.assertRegex(files(self.lite("script", "--per-event-dump", "-G", "-F", "ip")),
                         r"\(2 samples\) ]\nperf.data..._cpu_x_.dump\n +7f0+\n +7f0+1\n$")

    def test_instructions_between_branches(self):
        if platform.machine() != "x86_64":
            self.skipTest("perf reads only the instructions of the machine that it runs on")
        (self.dir / "loop.s").write_text(
            ".text\n.type outer, @function\nouter: push %rbp\ncall inner\nadd $1, %rax\n"
            "jne outer\npop %rbp\nret\nnop\n.size outer, .-outer\n"
            ".type inner, @function\ninner: xor %eax, %eax\nret\n.size inner, .-inner\n")
        self.call(self.need("gcc"), "-g", "-shared", *FIXED_LAYOUT, "loop.s", "-o", "loop.so")
        (self.dir / "kallsyms").write_text("")
        recording = perfdata.Recording([perfdata.Event(
            perfdata.USUAL | perfdata.BRANCH_STACK, branch_type=8)])
        recording.comm(at(0), PID, "loop")
        recording.mmap(at(0), PID, CODE, 1 << 20, self.dir / "loop.so")
        outer = CODE + 0x1000
        # Newest first: the loop's jump, the return and the call. The flags hold the cycles.
        branches = [(outer + 10, outer, 3 << 4 | 1), (outer + 17, outer + 6, 2 << 4 | 2),
                    (outer + 1, outer + 15, 7 << 4 | 2)]
        for ip, stack in [(outer + 1, branches), (outer + 10, branches), (outer + 12, branches),
                          (outer + 12, branches[1:]), (outer, branches[1:]), (outer, []),
                          (outer + 6, [(0x1234, 0x1240), *branches[1:], (0x1200, 0x1210)])]:
            recording.sample(at(1), PID, ip, branches=stack)
        recording.write(self.dir / "perf.data")
        self.assert_like_perf("script -G", "-F ip,sym,brstackinsn", "-F ip,sym,brstackinsnlen",
                              "-F ip,sym,brstackinsn --max-blocks 1",
                              "-F ip,sym,brstackinsn,srcline,srccode")

    def test_raw_dumps(self):
        """No path is in the scratch folder, since its name would show in the hex."""
        recording, _ = self.start(marker=False)
        (self.dir / "kallsyms").write_text("")
        recording.mmap(at(1), PID, 0x1000, 0x1000, "/absent")
        recording.fork(at(2), PID, PID, tid=11)
        for time, tid in (4, 11), (3, PID):
            recording.sample(at(time), PID, 0x1010, [0x1020], tid=tid)
            recording.round()
        recording.write(self.dir / "perf.data")
        self.assert_like_perf("script", "-D", "-D -G --tid 11", "--dump-unsorted-raw-trace -G")

    def test_registers_pages_and_rarer_records(self):
        """The sample types are the physical address, the cgroup and the two page sizes."""
        fields = perfdata.USUAL | perfdata.REGS_USER | 1 << 19 | 7 << 21
        recording = perfdata.Recording([perfdata.Event(fields, regs_user=0x1c0)])
        (self.dir / "kallsyms").write_text("")
        recording.comm(at(0), 10, "server")
        recording.side_band(NAMESPACES, recording.pack("ii", 10, 10) +
                            recording.words([7, *range(14)]), at(1), 10)
        recording.side_band(CGROUP, recording.words([5]) + perfdata.padded("/a/b"), at(2), 10)
        recording.side_band(KSYMBOL, recording.pack("QIHH", KERNEL_BASE, 64, 1, 0) +
                            perfdata.padded("bpf_prog_1"), at(3), 10)
        recording.side_band(BPF_EVENT, recording.pack("HHIQ", 2, 0, 7, 0), at(4), 10)
        recording.side_band(TEXT_POKE, recording.pack("QHH", 64, 2, 2) + b"abcd", at(5), 10)
        for time, cgroup, size in (8, 5, 4096), (7, 6, 2 << 20), (9, 5, 0):
            recording.sample(at(time), 10, CODE, regs=[1, 2, CODE] * bool(size),
                             last_fields=[0x1234, cgroup, size, 1 << 30])
            recording.round()
        recording.features[HEADER_CLOCK_DATA] = recording.pack("IIQQ", 1, 1, 17 * 10**17, at(8))
        recording.write(self.dir / "perf.data")
        self.assert_like_perf(
            "script -G", "-F +uregs,+tod --ns", "-F +misc --show-task-events",
            "-F +phys_addr,+data_page_size,+code_page_size,+cgroup",
            *(f"--show-{kind}-events"
              for kind in ("namespace", "cgroup", "bpf", "text-poke", "round")))

    def test_bpf_output(self):
        recording = perfdata.Recording([perfdata.Event(
            perfdata.USUAL & ~perfdata.CALLCHAIN | perfdata.RAW, config=10, name="bpf-output")])
        (self.dir / "kallsyms").write_text("")
        for raw in b"some text\0\0\0", b"\1\2a\0", b"a\0b\0", b"full":
            recording.sample(at(1), 10, CODE, raw=raw)
        recording.write(self.dir / "perf.data")
        self.assert_like_perf("script", "")

    def test_counts_of_perf_stat(self):
        recording = perfdata.Recording([
            perfdata.Event(perfdata.IDENTIFIER, ids=[id], config=id, name=name, sample_id_all=False)
            for id, name in ((1, "task-clock"), (2, "faults"))])
        (self.dir / "kallsyms").write_text("")
        recording.features[HEADER_STAT] = b""
        recording.add(THREAD_MAP, recording.words([2, 10, 0, 0, 11, 0, 0]))
        recording.add(CPU_MAP, recording.pack("4H", 0, 2, 0, 1))
        recording.add(STAT_CONFIG, recording.words([3, 0, 1, 1, 100, 2, 1]))
        for step in 1, 2, 3:
            for cpu, id, thread in itertools.product((0, 1), (1, 2), (0, 1)):
                value = step * step * (100 * id + 10 * thread + cpu)
                recording.add(STAT, recording.pack("QII3Q", id, cpu, thread, value, step, step))
            recording.add(STAT_ROUND, recording.words([0, step * 10**8]))
        recording.write(self.dir / "perf.data")
        self.assert_like_perf("script", "")

    def test_other_records_and_the_header(self):
        self.story(50)
        self.assert_like_perf("script", "--header -G", *(
            f"--show-{kind}-events" for kind in ("mmap", "task", "switch", "lost")))

    def test_filters(self):
        self.story(200)
        self.assert_like_perf(
            "script", "--comms worker,child", "--pid 20", "--tid 10,20", "--cpu 1",
            "--dsos libone.so,[kernel.kallsyms]", "--symbols two_3,kernel_1",
            "--time 100.02,100.05", "--time 100.15,", "--time 10%/2", "--time 0%-10%,50%-60%")

    def test_public_recordings(self):
        """Without names: perf takes this machine's kernel and vDSO for theirs."""
        perf, compared = self.perf_6_12(), 0
        for path in self.outside_files("PERF_LITE_RECORDINGS"):
            for word, fields in (("branch", "tid,time,brstack"), ("weight", "addr,data_src,weight"),
                                 ("tracepoints", "tid,time,event,trace"),
                                 ("callgraph-", "pid,time,period,event,ip,dso")):
                if word in path.name and "simpleperf" not in path.name:
                    words = ["script", "-f", "-F", fields, "-i", path]
                    self.assertTrue(self.lite(*words).out == self.perf(perf, *words).out, path)
                    compared += 1
        if not compared:
            self.skipTest("no recording there has branches, weights, tracepoints or chains")


class Forms(ProfileCase):
    def test_any_number_of_threads(self):
        self.story(12000)
        self.assert_same_on_any_threads("script", "--kallsyms", "kallsyms", "--show-task-events",
                                        "--deltatime", "-F", "+data_src,+srcline,+srccode")
        times = [int(time.strip(":").replace(".", "")) for time in
                 self.lite("script", "--ns", "-F", "time").out.split()]
        for option, bases in [("--reltime", times[:1] * len(times)),
                              ("--deltatime", times[:1] + times)]:
            self.assertEqual(self.lite("script", "--ns", "-F", "time", option).out.split(),
                             [f"{(time - base) / 1e9:.9f}:" for time, base in zip(times, bases)])

    def test_warnings_outlive_a_reader_that_leaves(self):
        recording, _ = self.start(marker=False)
        recording.side_band(perfdata.LOST, recording.words([0, 5]), at(0), PID)
        for time in range(1, 5000):
            recording.sample(at(time), PID, CODE)
        recording.write(self.dir / "perf.data")
        self.assertRegex(self.call("sh", "-c", '"$@" script 2>&1', "", *UNDER_TEST).out,
                         r"\Aperf-lite: warning: .* lost 5")
        with subprocess.Popen([*UNDER_TEST, "script"], cwd=self.dir, env=self.env, text=True,
                              stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
            process.stdout.readline()
            process.stdout.close()
            self.assertRegex(process.stderr.read(), r"lost 5 .*\n.*JIT")
        self.assertEqual(process.returncode, -signal.SIGPIPE)

    def test_quiet_keeps_the_header(self):
        self.story(10)
        self.assertIn("# header version", self.lite("script", "--header-only", "-q").out)

    def test_either_byte_order_and_a_pipe(self):
        self.story(50)
        expected = self.lite("script").out
        self.assertEqual(self.lite("script", input=self.lite("inject").stdout).out, expected)
        self.story(50, order=">")
        self.assertEqual(self.lite("script").out, expected)

    def test_a_cut_recording_is_printed_up_to_the_cut(self):
        self.story(100)
        whole = self.lite("script", "-F", "time").out.split()
        done = self.lite("script", "-F", "time", input=self.lite("inject").stdout[:-3000], status=1)
        self.assertRegex(done.err, "offset 0x.*ends inside this record")
        self.assertEqual(done.out.split()[:50], whole[:50])

    def test_a_pager_on_a_terminal(self):
        self.story(50)
        plain = self.lite("script", "-F", "tid").out
        self.assertEqual(self.on_terminal("script", "-F", "tid"), plain)
        self.assertEqual(self.on_terminal("script", "-F", "tid", PERF_PAGER="tr 0 o"),
                         plain.replace("0", "o"))

    def test_xed(self):
        """A stand-in shows the arguments and the text that xed gets."""
        self.need_no_emulator()
        self.story(50)
        self.assertIn("install Intel's XED",
                      self.lite("script", "--xed", env={"PATH": str(self.dir)}, status=1).err)
        env = {"PATH": f"{self.dir}:{self.env['PATH']}"}
        (self.dir / "xed").write_text('#!/bin/sh\necho "$*"; cat; exit ${STATUS:-0}\n')
        (self.dir / "xed").chmod(0o755)
        self.assertEqual(self.lite("script", "-F", "insn", "--xed", env=env).out,
                         "-F insn: -A -64\n" + self.lite("script", "-F", "insn").out)
        self.assertIn("xed failed",
                      self.lite("script", "--xed", env={**env, "STATUS": "2"}, status=1).err)

    def test_mangled_names_in_the_kernel(self):
        self.story(50)
        kallsyms = self.dir / "kallsyms"
        kallsyms.write_text(kallsyms.read_text().replace("kernel_1", "_RNvCs1_4ring4push"))
        words = ["script", "--kallsyms", "kallsyms"]
        self.assertIn(" _RNvCs1_4ring4push+", self.lite(*words).out)
        self.assertIn(" ring::push+", self.lite(*words, "--demangle-kernel").out)

    def test_refusals(self):
        recording, _ = self.start(marker=False)
        recording.sample(at(1), PID, CODE)
        recording.write(self.dir / "perf.data")
        for options, status, cause in [
                ("--reltime --deltatime", 129, "give one"), ("--call-trace", 129, "perf's option"),
                ("-F metric", 129, "perf's field 'metric'"), ("-F +tod", 1, "record with -k"),
                ("-F +uregs", 1, "--user-regs"), ("-F +cgroup", 1, "--all-cgroups"),
                ("-F srccode", 1, "needs ip"), ("--switch-on x", 1, "no event 'x'"),
                ("--reltime --time 0,1", 1, "leave out --reltime"),
                ("-F nonsense", 129, "unknown field 'nonsense'"), ("-F ip,+sym", 129, "mixed"),
                ("--pid x", 129, "'x' is not a list"), ("--max-stack -1", 129, "max-stack"),
                ("-F addr", 1, "record with -d"), ("--cpu 0", 1, "record with --sample-cpu"),
                ("--time 2,1", 1, "cannot read '2,1'"), ("-S file://absent", 129, "absent"),
                ("--kallsyms absent", 1, "absent: cannot open"),
                ("--vmlinux absent", 1, "absent: cannot open")]:
            done = self.lite("script", *options.split(), status=status)
            self.assertIn(cause, done.err)
            self.assertEqual(done.out, "")


class Jit(ProfileCase):
    def frames(self, *options, fields="sym,symoff"):
        done = self.lite("script", "-F", f"ip,{fields}", *options)
        return [re.findall(r"^\t *\w+ (.*)", sample, re.M)
                for sample in done.out.split("\n\n")[:-1]]

    def write_run(self, folder):
        recording, dump = self.start(marker=folder / f"jit-{PID}.dump")
        dump.load(at(1), CODE, "old", code=b"\x90" * 0x100,
                  lines=[(CODE, 3, "/src/app.js"), (CODE + 0x20, 4, "/src/app.js")])
        dump.load(at(1), CODE + 0x1000, "caller", code=b"\x91" * 0x100)
        dump.load(at(3), CODE, "new", code=b"\x92" * 0x100)
        for time in 2, 4:
            recording.sample(at(time), PID, CODE + 0x24, [CODE + 0x1010])
        dump.write(folder)
        return recording.write(folder / "perf.data")

    EXPECTED = [["old+0x24", "caller+0x10"], ["new+0x24", "caller+0x10"]]

    def test_straight_from_the_dump(self):
        self.write_run(self.dir)
        before = sorted(self.dir.rglob("*"))
        self.assertEqual(self.frames(), self.EXPECTED)
        self.assertEqual(self.frames(fields="dso")[0], [f"(/jitted-{PID}/vm-jit.so)"] * 2)
        done = self.lite("script", "-G", "-F", "ip,srcline")
        self.assertEqual((done.out.split()[1], done.err), ("app.js:4", ""))
        self.assertEqual(sorted(self.dir.rglob("*")), before)

    def test_instructions_from_the_dump(self):
        for arch, machine, first in ("x86_64", 62, "48 01 d8"), ("aarch64", 183, "48 01 d8 c3"):
            recording, dump = self.start(recording=perfdata.Recording(arch=arch), machine=machine)
            dump.load(at(1), CODE, "add", code=bytes.fromhex("4801d8c3e801"))
            for offset in 0, 4:
                recording.sample(at(2), PID, CODE + offset)
            recording.write(self.dir / "perf.data")
            dump.write(self.dir)
            self.assertEqual(self.lite("script", "-F", "insnlen,insn").out.splitlines(),
                             [f" ilen: {len(first.split())} insn: {first}", " ilen: 0"])

    def test_x86_instructions_have_the_lengths_that_objdump_gives(self):
        library = Path(self.call(self.need("gcc"), "-print-file-name=libm.so.6").out.strip())
        listing = self.call(self.need("objdump"), "-dw", "--insn-width=15", "-j", ".text", library)
        if "x86-64" not in listing.out[:200]:
            self.skipTest("this machine's libraries are not for x86-64")
        # One of each shape: objdump shows a wait and the instruction after it as one.
        shapes = {(code[:11], len(code)): (int(address, 16), code) for address, code in
                  re.findall(r"(?m)^ +(\w+):\t(?!9b)([\w ]*\w) *\t(?!.*bad)", listing.out)}
        recording, _ = self.start(marker=False)
        recording.mmap(at(1), PID, CODE, 1 << 24, library.resolve())
        for address, _ in shapes.values():
            recording.sample(at(2), PID, CODE + address)
        recording.write(self.dir / "perf.data")
        self.assertGreater(len(shapes), 1000)
        self.assert_same_lines(self.lite("script", "-F", "insn").out,
                               "".join(f" insn: {code}\n" for _, code in shapes.values()))

    def test_a_dump_elsewhere(self):
        shutil.move(self.write_run(self.dir / "run"), self.dir)
        (self.dir / "run").rename(self.dir / "kept")
        self.assertRegex(self.lite("script").err, "found no usable jit-(.|\n)*2 of .* unnamed")
        self.assertEqual(self.frames("--jit-dir", "kept"), self.EXPECTED)
        self.assertEqual(self.frames("--jit-dump", f"kept/jit-{PID}.dump"), self.EXPECTED)

    def check_injected_and_moved(self, inject):
        data = self.write_run(self.dir / "run")
        inject("inject", "-j", "-i", data, "-o", "run/out.data")
        (self.dir / f"run/jit-{PID}.dump").unlink()
        self.assertEqual(self.frames("-i", "run/out.data"), self.EXPECTED)
        (self.dir / "run").rename(self.dir / "moved")
        self.assertEqual(self.frames("-i", "moved/out.data"), self.EXPECTED)
        self.assertEqual(self.lite("script", "-i", "moved/out.data").err, "")

    def test_injected_by_us_and_moved(self):
        self.check_injected_and_moved(
            lambda *words: self.lite("--buildid-dir", "/dev/null", *words))

    def test_injected_by_perf_and_moved(self):
        self.check_injected_and_moved(lambda *words: self.perf(self.need("perf"), *words))

    def test_deferred_chains(self):
        recording, dump = self.start()
        (self.dir / "kallsyms").write_text(f"{KERNEL_BASE:x} T call\n{KERNEL_BASE + 64:x} T end\n")
        dump.load(at(1), CODE, "leaf")
        dump.load(at(1), CODE + 0x100, "root")
        for time, cookie in (2, 7), (3, 7), (5, 8):
            recording.sample(at(time), PID, KERNEL_BASE, misc=perfdata.KERNEL, chain=[
                perfdata.CONTEXT_KERNEL, KERNEL_BASE, CONTEXT_DEFERRED, cookie])
        recording.side_band(DEFERRED, recording.words([7, 2, CODE, CODE + 0x100]), at(4), PID)
        recording.write(self.dir / "perf.data")
        dump.write(self.dir)
        self.assertEqual(self.frames("--kallsyms", "kallsyms", fields="sym"),
                         [["call", "leaf", "root"]] * 2 + [["call"]])
        self.assertIn("deferred call chain of 1 sample never came", self.lite("script").err)

    def test_warnings_and_control_characters(self):
        recording, dump = self.start()
        dump.load(at(1), CODE, "a\x1b[2J\nb")
        recording.sample(at(2), PID, CODE)
        recording.sample(at(3), PID, CODE + 0x8000)
        recording.side_band(perfdata.LOST, recording.words([0, 5]), at(4), PID)
        recording.write(self.dir / "perf.data")
        dump.write(self.dir)
        for command in "script", "report":
            done = self.lite(command)
            self.assertRegex(done.out, r" a\\\w+\[2J\\\w+b")
            self.assertRegex(done.err, "lost 5 (.|\n)*1 of .* unnamed JIT")
