# SPDX-License-Identifier: GPL-2.0-only
"""Names and source lines of native code, and the search for the files that hold them."""
import os
import random
import re
import resource
import shutil
from pathlib import Path

from lib import perfdata
from lib.harness import PLAIN, TOP, Case

BASE = 0x7f0000000000
KERNEL_BASE = 0xffffffff81000000
MODULE_BASE = 0xffffffffc0000000
SOURCE = TOP / "tests/workloads/native.cpp"
FLAT = perfdata.IP | perfdata.TID | perfdata.TIME
# As in perf, only unwound chains show inlined frames. This one has just the ip to go by.
UNWOUND = perfdata.Event(perfdata.USUAL | perfdata.REGS_USER | perfdata.STACK_USER,
                         regs_user=1 << 8)


class Symbols(Case):
    def build(self, name="program", *flags, code="int first(void) { return 1; }"):
        """A small library. Returns its path."""
        path = self.dir / name
        path.parent.mkdir(parents=True, exist_ok=True)
        self.call(self.need("gcc"), "-g", "-shared", "-Wl,--build-id", "-o", path, *flags, "-xc",
                  "-", input=code.encode())
        return path

    def build_id(self, path):
        return re.search(r"Build ID: (\w+)", self.call("readelf", "-n", path).out)[1]

    def address(self, path, name):
        return int(re.search(rf"(\w+) . {name}\n", self.call("nm", path).out)[1], 16)

    def code_offsets(self, path):
        return [offset for start, size in re.findall(
            r"PROGBITS +\w+ (\w+) (\w+) \w+ +AX", self.call("readelf", "-SW", path).out)
            for offset in range(int(start, 16), int(start, 16) + int(size, 16))]

    def add_build_id(self, recording, name, build_id, misc):
        body = recording.pack("i", -1) + bytes.fromhex(build_id).ljust(24, b"\0")
        recording.features[2] = recording.features.get(2, b"") + recording.encode(
            0, body + perfdata.padded(str(name)), misc)

    def recording(self, path, offsets, build_id=None, event=None, name="perf.data"):
        recording = perfdata.Recording([event or perfdata.Event(FLAT)])
        recording.mmap(1, 1, BASE, 1 << 30, path)
        for time, offset in enumerate(offsets, 2):
            recording.sample(time, 1, BASE + offset, chain=[], regs=[BASE + offset])
        if build_id:
            self.add_build_id(recording, path, build_id, perfdata.USER)
        return recording.write(self.dir / name)

    def script(self, *options, fields="ip,sym", **more):
        done = self.lite("script", "-F", fields, *options, **more)
        done.names = re.findall(r"^\s*[0-9a-f]+ (.*?)\s*$", done.out, re.M)
        return done

    def assert_like(self, perf, *options):
        fields = "ip,sym,symoff"
        theirs = self.perf(perf, "script", "-F", fields, *options).out
        self.assertIn("+0x", theirs)
        self.assertEqual(self.script(*options, fields=fields).out.split("\n"), theirs.split("\n"))


class Names(Symbols):
    def test_every_kind_of_stub_and_symbol_as_in_perf(self):
        for flags in ([], ["-s", "-rdynamic"], ["-no-pie"],
                      ["-fcf-protection", "-Wl,-z,ibtplt,-z,now"]):
            with self.subTest(flags=flags):
                self.call(self.need("g++"), "-O2", *flags, SOURCE, "-o", "native")
                self.recording(self.dir / "native", self.code_offsets(self.dir / "native")[::3])
                self.assert_like(self.perf_6_12(), "--no-demangle")

    def test_the_c_library_as_in_perf(self):
        libc = Path(self.call("gcc", "-print-file-name=libc.so.6").out.strip()).resolve()
        offsets = self.code_offsets(libc)
        self.recording(libc, offsets[:2000:8] + random.Random(1).sample(offsets, 2000))
        self.assert_like(self.perf_6_12())

    def test_demangling_as_in_the_installed_perf(self):
        names = ["_ZN1a1bIiEEvT_", "_ZNSt6vectorIiSaIiEE9push_backERKi.cold", "_ZN1aC2Ev",
                 "_ZN4core3ptr13drop_in_place17h0123456789abcdefE", "LW;fib(I)I",
                 "La/B;<init>([La/C;J[[D)V", "La/B$1;$get([La/C;)La/D;", "Lazy(x)"]
        path = self.build(code="".join(
            f'asm(".text; .type \\"{name}\\", %function; \\"{name}\\": nop");' for name in names))
        start = self.address(path, names[0])
        # Older perfs take whatever starts with /tmp/perf- for a perf map.
        self.recording(f"/.{path}", range(start, start + len(names)))
        perf = self.need("perf")
        if "a::b<int>\n" not in self.perf(perf, "script", "-F", "ip,sym").out:
            self.skipTest("the installed perf does not demangle with libiberty")
        self.assert_like(perf)
        self.assertEqual(self.script("--no-demangle").names, names)

    def test_other_architectures_and_byte_orders(self):
        code = b"int other(void); int first(void) { return other() + 1; }"
        for target in ("aarch64", "aarch64_be", "armv7a", "i686"):
            with self.subTest(target=target):
                self.call(self.need("clang"), f"--target={target}-linux-gnu", "-g", "-fPIC",
                          f"--ld-path={self.need('ld.lld')}", "-shared", "-nostdlib", "-o", "lib",
                          "-xc", "-", input=code)
                offsets = self.code_offsets(self.dir / "lib")
                self.recording(self.dir / "lib", [offsets[4], offsets[-8]])
                self.assertEqual(self.script().names, ["first", "other@plt"])
                self.assertIn("<stdin>:1", self.script(fields="ip,srcline").out)


class Search(Symbols):
    def setUp(self):
        super().setUp()
        self.path = self.build(code="static int first(void) { return 1; }")
        self.hex_id = self.build_id(self.path)
        self.offset = self.address(self.path, "first")
        self.recording(self.path, [self.offset] * 3, self.hex_id)

    def assert_named(self, *options, **more):
        done = self.script(*options, **more)
        self.assertEqual((done.names, done.err), (["first"] * 3, ""))

    def move(self, source, target):
        target.parent.mkdir(parents=True, exist_ok=True)
        return source.rename(target)

    def by_id(self, root, suffix):
        return root / ".build-id" / self.hex_id[:2] / (self.hex_id[2:] + suffix)

    def split(self):
        self.call("objcopy", "--only-keep-debug", self.path, "program.debug")
        self.call("objcopy", "-S", "--add-gnu-debuglink=program.debug", self.path)
        return self.dir / "program.debug"

    def test_another_build_is_refused_once(self):
        self.build(code="static int wrong(void) { return 2; }")
        done = self.script()
        self.assertEqual(done.names, ["[unknown]"] * 3)
        self.assertEqual(done.err.count(self.hex_id), 1, done.err)

    def test_what_is_no_elf_file(self):
        for make in (lambda: None, lambda: os.mkfifo(self.path), self.path.touch):
            self.path.unlink(missing_ok=True)
            make()
            done = self.script(timeout=20)
            self.assertEqual(done.names, ["[unknown]"] * 3)
            self.assertEqual(done.err.count(f"{self.path}: missing"), 1, done.err)

    def test_the_cache(self):
        cached = self.move(self.path, self.by_id(self.home / ".debug", "/elf"))
        self.build(code="static int wrong(void) { return 2; }")
        self.assert_named()
        self.move(cached, self.by_id(self.dir / "cache", ""))
        self.assert_named(env={"PERF_BUILDID_DIR": str(self.dir / "cache")})

    def test_symfs_and_debug_files_by_id(self):
        root = self.dir / "root"
        self.move(self.split(), self.by_id(root / "usr/lib/debug", ".debug"))
        self.move(self.path, root / self.path.relative_to("/"))
        self.assert_named("--symfs", root)

    def test_debug_links(self):
        debug = self.split()
        self.assert_named()
        self.move(debug, self.dir / ".debug" / debug.name)
        self.assert_named()

    def test_a_debug_link_without_an_id_goes_by_its_checksum(self):
        self.build("program", "-Wl,--build-id=none", code="static int first(void) { return 1; }")
        self.recording(self.path, [self.address(self.path, "first")] * 3)
        debug = self.split()
        self.assert_named()
        debug.write_bytes(debug.read_bytes() + b"\0")
        self.assertNotIn("first", self.script().names)

    def test_injected_files_that_moved_with_the_recording(self):
        for name in ("jitted-1-2.so", "jitted-abc/node-jit.so", ".debug/jit/java/jitted-1-3.so"):
            self.path = self.move(self.path, self.dir / "moved" / name)
            data = self.recording(f"{self.dir}/gone/{name}", [self.offset] * 3, self.hex_id,
                                  name="moved/perf.data")
            self.assert_named("-i", data)

    def test_more_files_than_may_be_open(self):
        recording = perfdata.Recording([perfdata.Event(FLAT)])
        for i in range(1, 201):
            os.link(self.path, self.dir / f"lib{i}")
            recording.mmap(i, 1, i << 20, 1 << 20, self.dir / f"lib{i}")
            recording.sample(i, 1, (i << 20) + self.offset)
        recording.write(self.dir / "perf.data")
        done = self.script(fields="ip,sym,srcline", preexec_fn=lambda: resource.setrlimit(
            resource.RLIMIT_NOFILE, (40, 40)))
        self.assertEqual((done.out.count("first"), done.out.count("<stdin>:1")), (200, 200))

    def test_damaged_files(self):
        whole, dice = self.path.read_bytes(), random.Random(1)
        recording = perfdata.Recording([UNWOUND])
        for i in range(1, 501):
            data = bytearray(whole)
            for _ in range(20):
                data[dice.choice([dice.randrange(1500), -dice.randrange(4000)])] = dice.choice(
                    [0, 255, dice.randrange(256)])
            (self.dir / f"lib{i}").write_bytes(data)
            recording.mmap(i, 1, i << 20, 1 << 20, self.dir / f"lib{i}")
            recording.sample(i, 1, 0, chain=[], regs=[(i << 20) + self.offset])
        recording.write(self.dir / "perf.data")
        done = self.script("--inline", fields="tid,ip,sym,srcline")
        self.assertGreater(done.out.count("first"), 100)
        self.assertLess(done.err.count("\n"), 20)


class Lines(Symbols):
    def frames(self, path):
        """For each address of the functions with inlined code: the file:line of each frame."""
        start, size = (int(word, 16) for word in re.search(
            r"(\w+) (\w+) . _ZN4work4spinEm", self.call("nm", "-S", path).out).groups())
        addresses = range(start, start + size)
        listing = self.call(self.need("addr2line"), "-ais", "-e", path, *map(hex, addresses)).out
        return addresses, re.findall(r"native.cpp:\d+", listing)

    def assert_lines(self, path, addresses, expected):
        self.recording(path, addresses, event=UNWOUND)
        done = self.script("--inline", fields="tid,ip,sym,srcline")
        self.assertEqual(re.findall(r"native.cpp:\d+", done.out), expected)
        self.assertRegex(done.out, r"(?s)inner.*outer.*spin")

    def test_inlined_frames_as_in_addr2line(self):
        for flags in (["-gdwarf-4"], ["-gdwarf-5", "-gz"], ["-g", "-flto"]):
            with self.subTest(flags=flags):
                self.call(self.need("g++"), "-O2", "-pie", *flags, SOURCE, "-o", "native")
                addresses, expected = self.frames(self.dir / "native")
                self.assert_lines(self.dir / "native", addresses, expected)

    def test_dwarf_shared_by_dwz(self):
        self.call(self.need("g++"), "-O2", "-pie", "-g", SOURCE, "-o", "native")
        addresses, expected = self.frames(self.dir / "native")
        shutil.copy(self.dir / "native", self.dir / "twin")
        self.call(self.need("dwz"), "-m", "shared", "native", "twin")
        self.assert_lines(self.dir / "native", addresses, expected)
        (self.dir / "shared").unlink()
        os.mkfifo(self.dir / "shared")
        done = self.script("--inline", fields="tid,ip,sym,srcline", timeout=20)
        self.assertIn("no source lines without shared", done.err)
        self.call("strip", "-g", "--keep-section=.gnu_debugaltlink", "native")
        self.assertIn(".gnu_debugaltlink", self.call("readelf", "-SW", "native").out)
        self.assertNotIn("no source lines", self.script(fields="tid,ip,sym,srcline").err)

    def test_dwarf_too_large_for_memory_is_no_missing_dwarf(self):
        path = self.build("program", "-gz", code="""int first(void) { return 1; }
            asm(".pushsection .debug_macinfo; .zero 48 << 20; .popsection");""")
        self.recording(path, [self.address(path, "first")])
        self.assertIn("<stdin>:1", self.script(fields="ip,srcline").out)
        done = self.call(PLAIN, "script", "-F", "ip,srcline", env={"PERF_LITE_THREADS": "1"},
                         status=1, preexec_fn=lambda: resource.setrlimit(
                             resource.RLIMIT_DATA, (40 << 20, 40 << 20)))
        self.assertIn("out of memory", done.err)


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

    def test_a_module_file(self):
        self.call(self.need("gcc"), "-r", "-nostdlib", "-Wl,--build-id", "-o", "a.ko", "-xc", "-",
                  input=b'__attribute__((section(".init.text"))) void init(void) {}'
                        b'__attribute__((section(".text.cold"), aligned(256))) void rare(void) {}'
                        b"void probe(void) {}")
        self.kernel_recording([MODULE_BASE + 1, MODULE_BASE + 257], module=self.dir / "a.ko",
                              module_id=self.build_id("a.ko"))
        self.assertEqual(self.script().names, ["probe", "rare"])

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
