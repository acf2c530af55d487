# SPDX-License-Identifier: GPL-2.0-only
"""Source lines and inlined functions, from DWARF as compilers and linkers write it."""
import os
import re
import resource
import shutil

from lib.harness import FIXED_LAYOUT, PLAIN
from lib.symbols import SOURCE, UNWOUND, Symbols

INLINED = """extern volatile long sink;
static inline __attribute__((always_inline)) void inner(long n) { sink += n * n; }
void leaf(long n) { inner(n); }
"""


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
        for flags in (["-gdwarf-2"], ["-gdwarf-4"], ["-g", "-flto"], ["-gdwarf-5", "-gz"]):
            with self.subTest(flags=flags):
                self.call(self.need("g++"), "-O2", "-pie", *flags, SOURCE, "-o", "native")
                addresses, expected = self.frames(self.dir / "native")
                self.assert_lines(self.dir / "native", addresses, expected)
        # addr2line cannot read this one, but its code is that of the last.
        self.call("g++", "-O2", "-pie", "-g", "-gdwarf64", "-gz=zlib-gnu", SOURCE, "-o", "native")
        self.assert_lines(self.dir / "native", addresses, expected)

    def test_zstd_sections_and_dwarf_5_supplements(self):
        self.call(self.need("g++"), "-O2", "-pie", "-gdwarf-5", SOURCE, "-o", "native")
        addresses, expected = self.frames(self.dir / "native")
        for name in ("twin", "other"):
            shutil.copy(self.dir / "native", self.dir / name)
        self.call(self.need("dwz"), "-5", "-m", "shared", "twin", "other")
        self.assertIn(".debug_sup", self.call("readelf", "-SW", "twin").out)
        self.assert_lines(self.dir / "twin", addresses, expected)
        if "zstd" not in self.call("objcopy", "--help").out:
            self.skipTest("objcopy cannot compress with zstd")
        self.call("objcopy", "--compress-debug-sections=zstd", "native")
        self.assert_lines(self.dir / "native", addresses, expected)

    def test_only_the_units_that_are_hit_stay_unpacked(self):
        def unit(name, padding):
            """A unit of zeroes, and then a real one of several pages."""
            (self.dir / f"{name}.c").write_text(
                INLINED.replace("leaf", name).replace("inner", f"in_{name}") +
                f"struct {{ int {', '.join(f'm{i}' for i in range(1000))}; }} big_{name};"
                f'asm(".pushsection .debug_info; .long {padding}; .zero {padding}; .popsection");')
            return f"{name}.c"

        names = {"one": 0x100, "two": 66 << 20, "three": 1 << 20, "four": 40 << 20}
        self.call(self.need("gcc"), "-O2", "-g", "-shared", "-fPIC", "-o", "lib",
                  "-Wl,--compress-debug-sections=zlib,--build-id=none",
                  *map(unit, names, names.values()))
        hit = ["four", "two", "one", "three"]
        self.recording(self.dir / "lib", [self.offset_of("lib", self.address("lib", name)) + 1
                                          for name in hit], event=UNWOUND)
        for threads in "14":
            done = self.script(fields="ip,sym", env={"PERF_LITE_THREADS": threads})
            self.assertEqual(re.findall(r"in_(\w+)", done.out), hit)
        self.assertLess(self.peak_memory("script", env={"PERF_LITE_THREADS": "1"}), 95)

        _, offset, size = self.section("lib", ".debug_info")
        with open(self.dir / "lib", "r+b") as file:
            file.seek(offset + size - 4)
            file.write(b"oops")
        self.assertIn("the section .debug_info of", self.script(fields="ip,sym").err)

    def test_a_debug_file_with_the_name_of_its_program(self):
        path = self.build()
        (self.dir / ".debug").mkdir()
        self.call("objcopy", "--only-keep-debug", path, ".debug/program")
        self.call("strip", "-g", path)
        self.call("objcopy", "--add-gnu-debuglink=.debug/program", path)
        self.recording(path, [self.offset_of(path, self.address(path, "first"))])
        self.assertIn("<stdin>:1", self.script(fields="ip,srcline").out)

    def test_split_dwarf(self):
        for compiler, version, packer in (("gcc", 4, "dwp"), ("gcc", 5, None),
                                          ("clang", 5, "llvm-dwp")):
            with self.subTest(compiler=compiler, version=version):
                (self.dir / "a.c").write_text(INLINED)
                self.call(self.need(compiler), "-O2", f"-gdwarf-{version}", "-gsplit-dwarf",
                          "-fPIC", "-c", "a.c")
                self.call(compiler, "-shared", "a.o", "-o", "lib")
                offset = self.offset_of("lib", self.address("lib", "leaf"))
                self.recording(self.dir / "lib", range(offset, offset + 8), event=UNWOUND)
                frames = r"inner\s+a.c:2 \(inlined\)\s+\w+ leaf\s+a.c:3"
                self.assertRegex(self.script(fields="ip,sym,srcline").out, frames)
                if packer:
                    self.call(self.need(packer), "a.dwo", "-o", "lib.dwp")
                (self.dir / "a.dwo").unlink()
                if packer:
                    self.assertRegex(self.script(fields="ip,sym,srcline").out, frames)
                    (self.dir / "lib.dwp").unlink()
                done = self.script(fields="ip,sym,srcline")
                self.assertRegex(done.out, r"leaf\s+a.c:2")
                self.assertIn("its split DWARF is missing", done.err)

    def test_code_that_the_linker_discarded_has_no_lines(self):
        """Its DWARF stays, at address 0, and reaches over the code that was kept."""
        rows = "".join(f"sink = {i};\n" for i in range(1500))
        code = ("static volatile int sink;\nint kept(void) { return sink; }\n"
                f"__attribute__((visibility(\"hidden\"))) void dropped(void) {{\n{rows}}}\n"
                'asm(".section .text.bare, \\"axR\\"; .type bare, %function; bare: nop; nop");')
        for flags in (["-gdwarf-4"], ["-gdwarf-5"], ["-fuse-ld=lld"]):
            with self.subTest(flags=flags):
                self.need("ld.lld")
                path = self.build("lib", "-ffunction-sections", "-Wl,--gc-sections", *flags,
                                  code=code)
                self.assertNotIn("dropped", self.call("nm", path).out)
                self.recording(path, [self.offset_of(path, self.address(path, name)) + 1
                                      for name in ("kept", "bare")], event=UNWOUND)
                done = self.script(fields="ip,sym,srcline")
                self.assertEqual(re.findall(r"kept|bare|dropped|<stdin>:\d+", done.out),
                                 ["kept", "<stdin>:2", "bare"])

    def test_dwarf_shared_by_dwz(self):
        self.call(self.need("g++"), "-O2", "-pie", "-g", SOURCE, "-o", "native")
        addresses, expected = self.frames(self.dir / "native")
        shutil.copy(self.dir / "native", self.dir / "twin")
        self.call(self.need("dwz"), "-m", "shared", "native", "twin")
        self.assert_lines(self.dir / "native", addresses, expected)
        (self.dir / "shared").unlink()
        os.mkfifo(self.dir / "shared")
        done = self.script("--inline", fields="tid,ip,sym,srcline", timeout=20)
        self.assertIn("is in shared, which is missing", done.err)
        self.call("strip", "-g", "--keep-section=.gnu_debugaltlink", "native")
        self.assertIn(".gnu_debugaltlink", self.call("readelf", "-SW", "native").out)
        self.assertNotIn("DWARF", self.script(fields="tid,ip,sym,srcline").err)

    def test_dwarf_too_large_for_memory_is_no_missing_dwarf(self):
        path = self.build("program", "-gz", code=r"""int first(void) { return 1; }
            asm(".pushsection .debug_line_str, \"MS\", %progbits, 1;"
                ".fill 48 << 20, 1, 65; .byte 0; .popsection");""")
        self.recording(path, [self.address(path, "first")])
        self.assertIn("<stdin>:1", self.script(fields="ip,srcline").out)
        done = self.call(PLAIN, "script", "-F", "ip,srcline", env={"PERF_LITE_THREADS": "1"},
                         status=1, preexec_fn=lambda: resource.setrlimit(
                             resource.RLIMIT_DATA, (40 << 20, 40 << 20)))
        self.assertIn("out of memory", done.err)


class SharedLists(Symbols):
    """DWARF in which many units refer to one long list."""

    def look_up(self, abbreviations, ranges, unit, nr_units):
        """Each unit is the assembler text of what follows its version."""
        (self.dir / "a.s").write_text(f"""
            .text; first: .skip 16
            .section .debug_abbrev; {abbreviations}; .byte 0
            .section .debug_ranges; {ranges}; .quad 0, 0
            .section .debug_info; .set number, 0
            .rept {nr_units}; .long 2f - 1f; 1: .short 4; {unit}; 2:
            .set number, number + 1; .endr
            """)
        self.call(self.need("gcc"), "-shared", *FIXED_LAYOUT, "-o", "lib", "a.s")
        self.recording(self.dir / "lib", [self.offset_of("lib", 0x1008)])
        return self.call(PLAIN, "script", "-F", "ip,srcline", env={"PERF_LITE_THREADS": "1"},
                         preexec_fn=lambda: resource.setrlimit(
                             resource.RLIMIT_DATA, (128 << 20, 128 << 20))).err

    def test_ranges(self):
        with_ranges = ".byte 1, 0x11, 0, 0x55, 0x17, 0, 0"
        self.assertIn("past the limit", self.look_up(
            with_ranges, ".rept 20000; .quad 0x1000, 0x1001; .endr",
            ".long 0; .byte 8, 1; .long 0", 1000))

    def test_abbreviations(self):
        table = ".rept 20000; .byte 1, 0x11, 0, 0, 0; .endr"
        self.assertEqual(self.look_up(table, "", ".long 0; .byte 8, 1", 2000), "")
        self.assertIn("past the limit",
                      self.look_up(table, "", ".long 5 * number; .byte 8, 1", 2000))
