# SPDX-License-Identifier: GPL-2.0-only
"""Names of native code, and the search for the files that hold them."""
import os
import random
import re
import resource
from pathlib import Path

from lib import perfdata
from lib.symbols import BASE, FLAT, SOURCE, UNWOUND, Symbols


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
                 "La/B;<init>(La/C;J[[D)V", "La/B$1;$get(La/C;)La/D;", "Lazy(x)",
                 "camlStdlib__List__map_462", "camlA__$2b$2b_7", "caml_apply2"]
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

    def test_overloads(self):
        self.call(self.need("g++"), "-shared", "-o", "lib", "-xc++", "-", input=b"""struct A {};
            int f(int) { return 1; } int f(int, char) { return 2; }
            int operator<(A, A) { return 3; } int operator>(A, A) { return 4; }""")
        self.recording(self.dir / "lib", [self.address("lib", name) for name in
                                          ("_Z1fi", "_Z1fic", "_Z1fic", "_Zlt1AS_", "_Zgt1AS_")])

        def rows(*options):
            out = self.lite("report", "-q", "-s", "sym", *options).out
            return re.findall(r"([\d.]+)% .*\[\.\] (.*?) *$", out, re.M)

        self.assertEqual(rows()[:2], [("40.00", "f"), ("20.00", "f")])
        self.assertEqual(rows("-v")[:2], [("40.00", "f(int, char)"), ("20.00", "f(int)")])
        for options, names in ((["-S", "f"], ["f"] * 3), (["-S", "f(int)"], ["f"]),
                               (["-S", "f(int, char),operator>"], ["f", "f", "operator>"]),
                               (["-S", "operator<,operator>"], ["operator<", "operator>"]),
                               (["-S", "f", "-v"], ["f(int)", "f(int, char)", "f(int, char)"])):
            self.assertEqual(self.script(*options).names, names)
        for symbol, samples in (("f", ["2", "1"]), ("f(int)", ["1"]), ("f(int, char)", ["2"])):
            self.assertEqual(re.findall(r"\((\d+) samples", self.lite("annotate", symbol).out),
                             samples)

    def test_mini_debug_info(self):
        path = self.build(code="static void first(void) {} void second(void) {}")
        self.recording(path, [self.address(path, name) for name in ("first", "second")])
        # As on Fedora, it holds only the symbols that the file does not export.
        self.call("objcopy", "--only-keep-debug", path, "mini")
        self.call("objcopy", "-S", "--keep-symbol=first", "mini")
        self.call(self.need("xz"), "mini")
        self.call("objcopy", "-S", "--add-section", ".gnu_debugdata=mini.xz", path)
        self.assertEqual(self.script().names, ["first", "second"])

    def test_stripped_go(self):
        (self.dir / "w.go").write_text(
            "package main\n//go:noinline\nfunc hot(n int) int { return n * 3 }\n"
            "func main() { println(hot(1)) }\n")
        self.call(self.need("go"), "build", "-o", "whole", "w.go",
                  env={"GOCACHE": str(self.dir / "go"), "GOFLAGS": "-buildvcs=false"})
        offsets = [self.offset_of("whole", self.address("whole", name)) + 1
                   for name in ("main.hot", "main.main", "runtime.mallocgc")]
        self.call("strip", "-o", "stripped", "whole")
        self.recording(self.dir / "whole", offsets)
        from_dwarf = self.script(fields="ip,sym,symoff,srcline").out
        self.assertRegex(from_dwarf, r"main.hot\+0x1\s+w.go:3")
        self.recording(self.dir / "stripped", offsets)
        self.assertEqual(self.script(fields="ip,sym,symoff,srcline").out, from_dwarf)

    def test_text_that_moved_to_anonymous_memory(self):
        path = self.build()
        offset, huge = self.address(path, "first"), 2 << 20
        library = self.dir / "library.so"
        os.link(path, library)
        recording = perfdata.Recording([perfdata.Event(FLAT)])
        # A program's text is replaced, and a library's is replaced by huge pages.
        for pid, name, size in ((1, path, 0x2000), (2, library, huge), (3, library, 0x2000)):
            recording.mmap(1, pid, BASE, 2 * huge, name)
            recording.mmap(2, pid, BASE, size)
        # The move came before the recording, and left a hole in the text.
        recording.mmap(0, 4, BASE, 0x1000, path)
        recording.mmap(0, 4, BASE + 0x1000, 0x1000)
        recording.mmap(0, 4, BASE + 0x2000, 0x1000, path, pgoff=0x2000)
        for pid in (1, 2, 3, 4):
            recording.sample(10 + pid, pid, BASE + offset)
        recording.write(self.dir / "perf.data")
        # The third may be a JIT that took the addresses of a library after dlclose().
        self.assertEqual(self.script().names, ["first", "first", "[unknown]", "first"])


class Stubs(Symbols):
    """Each function calls one other through a stub, so the code tells what each stub is for."""

    NAMES = ("zebra", "apple", "taken", "mango")
    CODE = "".join(f"int {name}(void); int calls_{name}(void) {{ return {name}() + 1; }}"
                   for name in NAMES) + "void *address(void) { return taken; }"

    def link(self, target, linker, *flags):
        """Returns the offset of each name's stub."""
        self.call(self.need("clang"), f"--target={target}-linux-gnu", "-O1", "-fPIC", "-shared",
                  "-nostdlib", f"--ld-path={self.need(linker)}", *flags, "-o", "lib", "-xc", "-",
                  input=self.CODE.encode())
        listing = self.call(self.need("llvm-objdump"), "-d", "--no-show-raw-insn", "lib").out
        calls = [re.findall(r"\t(?:call[lq]?|bl)\t0x(\w+)",
                            listing.split(f"<calls_{name}>:")[1].split("\n\n")[0])
                 for name in self.NAMES]
        # An i386 function first makes a call to learn its own address.
        return [self.offset_of("lib", int(targets[-1], 16)) for targets in calls]

    def test_names(self):
        branch_targets = "-fcf-protection"
        for case in (("x86_64", "ld.bfd"), ("x86_64", "ld.gold"), ("x86_64", "ld.lld"),
                     ("x86_64", "ld.lld", branch_targets),
                     ("x86_64", "ld.lld", "-Wl,-z,retpolineplt"),
                     ("x86_64", "ld.mold"), ("x86_64", "ld.mold", "-Wl,-z,now"),
                     ("i386", "ld.bfd"), ("i386", "ld.bfd", branch_targets), ("i386", "ld.lld"),
                     ("i386", "ld.mold"), ("aarch64", "ld.lld", "-mbranch-protection=standard"),
                     ("aarch64", "ld.mold")):
            with self.subTest(case=case):
                stubs = self.link(*case)
                self.recording(self.dir / "lib", [at + more for at in stubs for more in (0, 5)])
                self.assertEqual(self.script().names,
                                 [f"{name}@plt" for name in self.NAMES for _ in range(2)])

    def test_callers_without_unwind_tables(self):
        registers = 1 << 6 | 1 << 7 | 1 << 8        # bp, sp and ip
        event = perfdata.Event(UNWOUND.sample_type, regs_user=registers, stack_user=16)
        for linker in ("ld.lld", "ld.mold"):
            with self.subTest(linker=linker):
                stub = BASE + self.link("x86_64", linker)[0]
                caller = BASE + self.offset_of("lib", self.address("lib", "calls_zebra")) + 6
                recording = perfdata.Recording([event])
                recording.mmap(1, 1, BASE, 1 << 20, self.dir / "lib")
                recording.sample(2, 1, stub, chain=[], regs=[0, 0x7000, stub],
                                 stack=recording.words([caller, 0]))
                recording.write(self.dir / "perf.data")
                self.assertEqual(self.script().names, ["zebra@plt", "calls_zebra"])


class Unnamed(Symbols):
    """What the warnings say of samples that have no name."""

    def setUp(self):
        super().setUp()
        self.good = self.build()
        self.stripped = self.build("stripped", "-s", code="static int first(void) { return 1; }")
        self.offset = self.address(self.good, "first")

    def warnings(self, counts, *options, caller=None, **mapping):
        """Of 1,000 samples, counts has those in each other file, or in none."""
        recording = perfdata.Recording()
        files = {self.good: 1000 - sum(counts.values()), **counts}
        at = {path: BASE + (i << 20) + self.offset for i, path in enumerate(files)}
        for path in filter(None, files):
            recording.mmap(1, 1, at[path] - self.offset, 1 << 20, path,
                           **({} if path == self.good else mapping))
        for path, count in files.items():
            for _ in range(count):
                recording.sample(2, 1, at[path], [at[caller]] if caller else [])
        recording.write(self.dir / "perf.data")
        return self.lite("report", *options).err.splitlines()

    def test_silence_below_one_percent(self):
        few = {self.stripped: 3, "/gone": 3, None: 3}
        self.assertEqual(self.warnings(few), [])
        self.assertEqual(len(self.warnings(few, "-v")), 3)

    def test_each_file_has_its_own_cause(self):
        lines = self.warnings({self.stripped: 30, "/gone": 50, None: 20, "/a.dll": 10, "/few": 1})
        for line, expected in zip(lines, (
                r"50 of 1000 .* /gone is missing.*--symfs",
                rf"30 of 1000 .* {self.stripped} is stripped.*debug symbols",
                r"20 of 1000 .* no mapping", r"10 of 1000 .*DOTNET_PerfMapEnabled")):
            self.assertRegex(line, expected)
        self.assertEqual(len(lines), 4)

    def test_many_files(self):
        lines = self.warnings({f"/gone{i}": 5 for i in range(100)})
        self.assertEqual(len(lines), 6)
        self.assertIn("475 more samples", lines[-1])

    def test_callers_count_only_if_their_file_is_unusable(self):
        self.assertEqual(self.warnings({self.stripped: 0}, caller=self.stripped), [])
        line, = self.warnings({"/gone": 1}, caller="/gone")
        self.assertRegex(line, "1000 of 1000 .* /gone is missing")

    def test_a_data_file_is_no_cause(self):
        cache = self.dir / "ld.so.cache"
        cache.write_text("glibc-ld.so.cache1.1")
        self.assertEqual(self.warnings({cache: 50}, caller=cache, prot=1), [])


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
        for make, cause in ((lambda: None, "is missing"), (self.path.touch, "is not an ELF file"),
                            (lambda: os.mkfifo(self.path), "is not an ELF file")):
            self.path.unlink(missing_ok=True)
            make()
            done = self.script(timeout=20)
            self.assertEqual(done.names, ["[unknown]"] * 3)
            self.assertEqual(done.err.count(f"{self.path} {cause}"), 1, done.err)

    def test_the_cache(self):
        cached = self.move(self.path, self.by_id(self.home / ".debug", "/elf"))
        self.build(code="static int wrong(void) { return 2; }")
        self.assert_named()
        self.move(cached, self.by_id(self.dir / "cache", ""))
        self.assert_named(env={"PERF_BUILDID_DIR": str(self.dir / "cache")})

    def test_an_empty_setting_leaves_the_cache_in_its_usual_place(self):
        self.move(self.path, self.by_id(self.home / ".debug", "/elf"))
        self.assert_named(env={"PERF_BUILDID_DIR": ""})
        for env in ({"PERF_BUILDID_DIR": "/dev/null"}, {"PERF_BUILDID_DIR": "", "HOME": ""}):
            self.assertEqual(self.script(env=env, cwd=self.dir).names, ["[unknown]"] * 3)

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

    def test_one_file_under_many_paths_is_loaded_once(self):
        path = self.build("large", code="int first(void) { return 1; } int %s;" % ("x" * (1 << 20)))
        offset, peaks = self.address(path, "first"), []
        for count in (1, 100):
            recording = perfdata.Recording([perfdata.Event(FLAT)])
            for i in range(1, count + 1):
                os.link(path, self.dir / f"{count}-{i}")
                recording.mmap(i, i, BASE, 1 << 30, self.dir / f"{count}-{i}")
                recording.sample(i, i, BASE + offset)
            recording.write(self.dir / "perf.data")
            self.assertEqual(self.script().names, ["first"] * count)
            peaks.append(self.peak_memory("report"))
        self.assertLess(peaks[1], 2 * peaks[0])

    def test_files_that_differ_only_in_their_names_are_not_one(self):
        recording = perfdata.Recording([perfdata.Event(FLAT)])
        for pid, name in enumerate(("one", "two"), 1):
            path = self.build(name, "-g0", "-Wl,--build-id=0x" + "33" * 20,
                              code=f"static void {name}(void) {{}}")
            recording.mmap(pid, pid, BASE, 1 << 20, path)
            recording.sample(pid, pid, BASE + self.address(path, name))
        recording.write(self.dir / "perf.data")
        self.assertEqual(self.script().names, ["one", "two"])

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
