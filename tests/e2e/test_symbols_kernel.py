# SPDX-License-Identifier: GPL-2.0-only
"""The kernel and its modules: which list or file names them, their lines and their code."""
import gzip
import lzma
import re
import shutil
import struct
from pathlib import Path

from lib import perfdata
from lib.symbols import FLAT, KERNEL_BASE, MODULE_BASE, SOURCE, Symbols


class Kernel(Symbols):
    KALLSYMS = (f"{KERNEL_BASE:x} T _text\r\n\n{KERNEL_BASE + 0x100:X} t schedule\n"
                f"{KERNEL_BASE + 0x180:x} r not_code\n{KERNEL_BASE + 0x200:x} T _etext\n"
                f"{MODULE_BASE + 0x40:x} t later\t[snd_hda]\n{MODULE_BASE:x} t probe\t[snd_hda]")

    def kernel_recording(self, addresses, slide=0, build_id="11" * 20, module="/lib/snd-hda.ko",
                         module_id=None):
        recording = perfdata.Recording([perfdata.Event(FLAT)])
        start = KERNEL_BASE + slide
        recording.mmap(0, -1, start, 1 << 20, "[kernel.kallsyms]_text", start, misc=perfdata.KERNEL)
        recording.mmap(0, -1, MODULE_BASE, 0x1000, module, misc=perfdata.KERNEL)
        for time, address in enumerate(addresses, 1):
            recording.sample(time, 1, address, misc=perfdata.KERNEL)
        self.add_build_id(recording, "[kernel.kallsyms]", build_id, perfdata.KERNEL)
        if module_id:
            self.add_build_id(recording, module, module_id, perfdata.KERNEL)
        recording.write(self.dir / "perf.data")

    def test_kallsyms_with_modules(self):
        (self.dir / "list").write_text(self.KALLSYMS)
        self.kernel_recording([KERNEL_BASE + 0x190, MODULE_BASE + 1, MODULE_BASE + 0x42])
        self.assertEqual(self.script("--kallsyms", "list", fields="ip,sym,symoff").names,
                         ["schedule+0x90", "probe+0x1", "later+0x2"])

    def test_the_cached_list_of_an_earlier_boot(self):
        cached = self.home / ".debug/[kernel.kallsyms]" / ("11" * 20) / "kallsyms"
        cached.parent.mkdir(parents=True)
        cached.write_text(self.KALLSYMS)
        self.kernel_recording([KERNEL_BASE + 0x200100, MODULE_BASE + 1], slide=0x200000)
        self.assertEqual(self.script().names, ["schedule", "[unknown]"])

    def test_another_kernel_and_hidden_addresses(self):
        (self.dir / "list").write_text("0000000000000000 T _text\n0000000000000000 t schedule\n")
        self.kernel_recording([KERNEL_BASE + 0x100] * 2)
        for options, cause in (([], "not the one"), (["--kallsyms=list"], "kptr_restrict")):
            done = self.script(*options)
            self.assertEqual((done.names, done.err.count(cause)), (["[unknown]"] * 2, 1))

    def test_vmlinux_is_relocated(self):
        path = self.build("image", "-nostdlib", f"-Wl,-Ttext={KERNEL_BASE:#x}",
                          code="void _text(void) {}\nvoid schedule(void) {}")
        self.kernel_recording([self.address(path, "schedule") + 0x400001], 0x400000,
                              self.build_id(path))
        done = self.script("--vmlinux", path, fields="ip,sym,symoff,srcline")
        self.assertRegex(done.out, r"schedule\+0x1\s+<stdin>:2")
        self.kernel_recording([self.address(path, "schedule")])
        done = self.script("--vmlinux", path)
        self.assertEqual(done.names, ["[unknown]"])
        self.assertIn(self.build_id(path), done.err)

    def test_kallsyms_names_what_lies_outside_of_vmlinux(self):
        path = self.build("image", "-nostdlib", f"-Wl,-Ttext={KERNEL_BASE:#x}",
                          code="void _text(void) {}\nvoid schedule(void) {}")
        program = MODULE_BASE + 0x10000
        cached = self.home / ".debug/[kernel.kallsyms]" / self.build_id(path) / "kallsyms"
        cached.parent.mkdir(parents=True)
        cached.write_text(f"{self.KALLSYMS}\n{program:x} t bpf_prog_1\t[bpf]\n")
        self.kernel_recording([self.address(path, "schedule"), program + 1],
                              build_id=self.build_id(path))
        self.assertEqual(self.script("--vmlinux", path).names, ["schedule", "bpf_prog_1"])

    def test_a_module_file(self):
        self.call(self.need("gcc"), "-r", "-nostdlib", "-Wl,--build-id", "-o", "a.ko", "-xc", "-",
                  input=b'__attribute__((section(".init.text"))) void init(void) {}'
                        b'__attribute__((section(".text.cold"), aligned(256))) void rare(void) {}'
                        b"void probe(void) {}")
        self.kernel_recording([MODULE_BASE + 1, MODULE_BASE + 257], module=self.dir / "a.ko",
                              module_id=self.build_id("a.ko"))
        self.assertEqual(self.script().names, ["probe", "rare"])

    def test_a_modules_lines_and_calls(self):
        self.call(self.need("gcc"), "-g", "-r", "-nostdlib", "-Wl,--build-id", "-o", "a.ko", "-xc",
                  "-", input=b'void printk(void); void helper(void) {}\n'
                             b'__attribute__((section(".text.cold"), aligned(256)))\n'
                             b'void rare(void) { printk(); helper(); }')
        whole, build_id = (self.dir / "a.ko").read_bytes(), self.build_id("a.ko")
        self.call(self.need("zstd"), "-q", "a.ko")
        (self.dir / "a.ko.xz").write_bytes(lzma.compress(whole))
        (self.dir / "a.ko.gz").write_bytes(gzip.compress(whole))
        for name in ("a.ko", "a.ko.xz", "a.ko.zst", "a.ko.gz"):
            with self.subTest(name=name):
                self.kernel_recording([MODULE_BASE + 1, MODULE_BASE + 257], module=self.dir / name,
                                      module_id=build_id)
                self.assertRegex(self.script(fields="ip,sym,srcline").out,
                                 r"helper\s+<stdin>:1\s+\w+ rare\s+<stdin>:3")
                calls = re.findall(r"\b(?:call|bl)\b.*<(.*)>", self.lite("annotate", "rare").out)
                self.assertEqual(calls, ["printk", "helper"])

    def test_why_a_module_has_no_names(self):
        (self.dir / "list").write_text(self.KALLSYMS)
        self.call(self.need("gcc"), "-r", "-nostdlib", "-Wl,--build-id", "-o", "a.ko", "-xc", "-",
                  input=b"void probe(void) {}")
        for name, build_id, cause in (("a.ko", self.build_id("a.ko"), "has no symbols for some"),
                                      ("a.ko", "22" * 20, "is another build"),
                                      ("a.ko", None, "has no recorded build id"),
                                      ("b.ko", "22" * 20, "is missing")):
            self.kernel_recording([MODULE_BASE + 0x800], module=self.dir / name, module_id=build_id)
            self.assertIn(f"{name} {cause}", self.script("--kallsyms", "list").err)

    def test_a_compressed_list(self):
        (self.dir / "list.gz").write_bytes(gzip.compress(self.KALLSYMS.encode()))
        self.kernel_recording([KERNEL_BASE + 0x100])
        self.assertEqual(self.script("--kallsyms", "list.gz").names, ["schedule"])

    def test_a_folder_from_record_with_kcore(self):
        self.kernel_recording([KERNEL_BASE + 0x100, MODULE_BASE + 1])
        copies = self.dir / "folder/kcore_dir"
        copies.mkdir(parents=True)
        (self.dir / "perf.data").rename(self.dir / "folder/data")
        (copies / "kallsyms").write_text(self.KALLSYMS)
        self.assertEqual(self.script("-i", "folder").names, ["schedule", "probe"])
        self.assertIn("--kcore", self.lite("annotate", "-i", "folder", "schedule", status=1).err)

        def call(source, target):
            return b"\xe8" + struct.pack("<i", target - source - 5)

        segments = ((KERNEL_BASE + 0x100, call(KERNEL_BASE + 0x100, KERNEL_BASE + 0x10)),
                    (MODULE_BASE, call(MODULE_BASE, KERNEL_BASE + 0x100)))
        (copies / "kcore").write_bytes(
            b"\x7fELF\2\1\1".ljust(16, b"\0") +
            struct.pack("<HHIQQQIHHHHHH", 4, 62, 1, 0, 64, 0, 0, 64, 56, 2, 0, 0, 0) +
            b"".join(struct.pack("<IIQQQQQQ", 1, 7, 176 + 256 * i, address, 0, 256, 256, 1)
                     for i, (address, _) in enumerate(segments)) +
            b"".join(code.ljust(256, b"\x90") for _, code in segments))
        self.assertRegex(self.lite("annotate", "-i", "folder", "schedule").out,
                         r"100.00 : +ffffffff81000100: +call.*<_text\+0x10>")
        self.assertRegex(self.lite("annotate", "-i", "folder", "probe").out,
                         r"100.00 : +ffffffffc0000000: +call.*<schedule>")

    def test_a_killed_recording_is_named_only_if_it_is_from_this_boot(self):
        listed = {name: int(address, 16) for address, _, name, *_ in
                  map(str.split, Path("/proc/kallsyms").read_text().splitlines())}
        if not listed.get("_text"):
            self.skipTest("/proc/kallsyms hides its addresses")
        for slide, module, name in ((0, None, "schedule"), (2 << 20, None, "[unknown]"),
                                    (0, "/lib/modules/4.4.0-other/a.ko", "[unknown]")):
            recording = perfdata.Recording([perfdata.Event(FLAT)])
            start = listed["_text"] + slide
            recording.mmap(0, -1, start, 1 << 26, "[kernel.kallsyms]_text", start,
                           misc=perfdata.KERNEL)
            if module:
                recording.mmap(0, -1, MODULE_BASE, 0x1000, module, misc=perfdata.KERNEL)
            recording.sample(1, 1, listed["schedule"] + slide, misc=perfdata.KERNEL)
            # perf writes the size of the records, and the features after them, when it ends.
            data = bytearray(recording.as_file())
            end = sum(struct.unpack_from("<QQ", data, 40))
            data[48:56] = bytes(8)
            (self.dir / "perf.data").write_bytes(data[:end])
            self.assertEqual(self.script().names, [name])

    def test_the_running_kernel_and_its_vdso(self):
        self.need_no_emulator()
        self.need_recording()
        self.call(self.need("g++"), "-O2", SOURCE, "-o", "native")
        self.call("perf", "record", "-q", "-o", "perf.data", "-F", "4999", "./native")
        command = ["script", "-F", "ip,sym,symoff,dso"]
        theirs = self.call(self.perf_6_12(), *command, "--no-demangle").out
        shutil.rmtree(self.home / ".debug")
        self.assertIn("[vdso]", theirs)
        self.assertEqual(self.lite(*command, "--no-demangle").out.split("\n"), theirs.split("\n"))
