# SPDX-License-Identifier: GPL-2.0-only
"""libjitdump as its users meet it: installed, recorded live, and beside LLVM."""
import ctypes
import platform
import re
from pathlib import Path

from lib.harness import BUILD, TOP, UNDER_TEST, Case
from lib.jitdump import EM_AARCH64, EM_X86_64

EXAMPLE = TOP / "Documentation/examples/tiny-jit.c"
LINK = ["-I", TOP / "util/libjitdump", BUILD / "libjitdump.a", "-pthread"]
LLVM = Path("/usr/lib/llvm-19")

THREE_CALLS = """
#include <jitdump.h>

int main(void)
{
    struct jitdump_function function = { "f", "\\xc3", 1 };
    struct jitdump *dump;

    return jitdump_open(&dump, NULL, 0) || jitdump_load(dump, &function, NULL) ||
           jitdump_close(dump);
}
"""


class LibraryCase(Case):
    def assert_sound(self, nr_dumps=1):
        dumps = list(self.dir.glob("jit-*.dump"))
        self.assertEqual(len(dumps), nr_dumps)
        self.assertEqual(self.lite("jitdump", "--check", "-v", *dumps).out, "")


class Installed(LibraryCase):
    def test_from_c_and_cxx_shared_and_static(self):
        root = self.dir / "root"
        libdir = root / "opt/x/lib64"
        make = ["make", "-s", "-C", TOP, f"O={self.dir}/build", "CFLAGS=-O0", "PKG_CONFIG=false",
                f"DESTDIR={root}", "prefix=/opt/x", "libdir=/opt/x/lib64"]
        self.call(*make, "install-libjitdump")
        flags = self.call("pkg-config", "--cflags", "--libs", "--static", "libjitdump", env={
            "PKG_CONFIG_LIBDIR": f"{libdir}/pkgconfig", "PKG_CONFIG_SYSROOT_DIR": str(root)}).out
        for compiler in (["cc", "-xc", "-std=c99"], ["cc", "-xc", "-static"],
                         [self.need("g++"), "-xc++", "-std=c++11"]):
            self.call(*compiler, "-Wall", "-pedantic", "-Werror", "-", *flags.split(),
                      input=THREE_CALLS.encode())
            self.call("./a.out", env={"LD_LIBRARY_PATH": str(libdir)})
        self.assert_sound(3)

        header = (root / "opt/x/include/jitdump.h").read_text()
        declared = re.findall(r"^\w+ (jitdump_\w+)\(", header, re.M)
        exported = self.call("nm", "-D", "--defined-only", libdir / "libjitdump.so").out
        later = {"jitdump_load_inlined": "1.1", "jitdump_load_many": "1.1"}
        self.assertCountEqual(re.findall(r" [^A] (\S+)", exported),
                              [f"{name}@@LIBJITDUMP_{later.get(name, '1.0')}" for name in declared])
        dynamic = self.call("readelf", "-d", libdir / "libjitdump.so").out
        self.assertIn("soname: [libjitdump.so.1]", dynamic)
        for needed in re.findall(r"Shared library: \[(.*)\]", dynamic):
            self.assertRegex(needed, r"^(libc\.|libpthread\.|ld-)")
        archive = self.call("nm", "-g", "--defined-only", libdir / "libjitdump.a").out
        self.assertEqual(re.findall(r" [A-Z] (?!jitdump_|__)(\S+)", archive), [])

        self.call(*make, "uninstall-libjitdump")
        self.assertEqual([path for path in root.rglob("*") if not path.is_dir()], [])

    def test_a_full_disk(self):
        (self.dir / "small").mkdir()
        mount = ["unshare", "-rm", "sh", "-c", 'mount -t tmpfs -o size=16k none small && eval "$0"']
        if self.call(self.need("unshare"), *mount[1:], "true", status=None).returncode:
            self.skipTest("this user cannot mount a small file system")
        self.call("cc", "-xc", "-", "-xnone", *LINK, input=b"""
            #include <errno.h>
            #include <jitdump.h>
            int main(void)
            {
                static char code[1000];
                struct jitdump_function function = { "f", code, sizeof(code) };
                struct jitdump *dump;
                int err = jitdump_open(&dump, "small", 0);

                while (!err)
                    err = jitdump_load(dump, &function, NULL);
                return err != -ENOSPC;
            }""")
        self.call(*mount, "./a.out && cp small/* .")
        self.assert_sound()
        self.assertGreater(next(self.dir.glob("jit-*.dump")).stat().st_size, 15000)


class Function(ctypes.Structure):
    _fields_ = [("name", ctypes.c_char_p), ("code", ctypes.c_char_p), ("size", ctypes.c_size_t),
                ("rest", ctypes.c_uint64 * 8)]


class FramePointer(Case):
    """The assembler makes the code and readelf reads the tables, on any host."""

    def rules(self, target, machine, assembly):
        assemble = [self.need("clang"), f"--target={target}", "-c", "-xassembler", "-", "-o", "a.o"]
        self.call(*assemble, input=assembly.encode())
        self.call(self.need("llvm-objcopy"), "-Obinary", "a.o", "code")
        code = (self.dir / "code").read_bytes()
        tables = ctypes.create_string_buffer(512)
        size = ctypes.CDLL(BUILD / "libjitdump.so").jitdump_frame_pointer_unwind(
            ctypes.byref(Function(b"f", code, len(code))), machine, tables, ctypes.c_size_t(512))
        self.assertGreater(size, 0)
        (self.dir / "frames").write_bytes(tables.raw[:size - 20])
        self.call(*assemble, input=b'.section .eh_frame, "a"\n.incbin "frames"\n')
        text = self.call("readelf", "-wF", "a.o").out
        start, end = (int(word, 16) for word in re.search(r"pc=(\w+)\.\.(\w+)", text).groups())
        self.assertEqual(start, 2**64 + len(code) // -8 * 8)
        self.assertEqual((end - start) % 2**64, len(code))
        return [" ".join([str(int(at, 16) - start), *rest.split()])
                for at, rest in re.findall(r"^(f\w{15}) (.*)", text, re.M)]

    def test_x86_64(self):
        self.assertEqual(self.rules("x86_64-linux-gnu", EM_X86_64, """
            endbr64; push %rbp; mov %rsp, %rbp; pop %rbp; ret; .fill 300, 1, 0x90; leave; ret"""), [
            "0 rsp+8 u c-8", "5 rsp+16 c-16 c-8", "8 rbp+16 c-16 c-8", "9 rsp+8 s c-8",
            "10 rbp+16 c-16 c-8", "311 rsp+8 s c-8"])

    def test_arm64(self):
        self.assertEqual(self.rules("aarch64-linux-gnu", EM_AARCH64, """
            hint 34; stp x29, x30, [sp, -160]!; mov x29, sp; ldp x29, x30, [sp], 160; br x1
            nop; ldp x29, x30, [sp], 160; ret"""), [
            "0 sp+0 u u", "8 sp+160 c-160 c-152", "12 x29+160 c-160 c-152", "16 sp+0 s s",
            "20 x29+160 c-160 c-152", "28 sp+0 s s"])


class Live(LibraryCase):
    def setUp(self):
        super().setUp()
        if platform.machine() not in ("x86_64", "aarch64"):
            self.skipTest("the JITs run on x86-64 and arm64")

    def record_program(self, *command):
        self.need_recording()
        self.perf("perf", "record", "-N", "-q", "-k", "mono", "-e", "cpu-clock:u", "-F", "999",
                  "--call-graph", "dwarf,4096", "-o", "perf.data", "--", *command)
        self.assert_sound()

    def stacks(self, tool, names):
        """The stacks of the samples in these functions, up to main."""
        text = self.call(*tool, "script", "-i", "jit.data", "-F", "ip,sym").out
        stacks = (re.findall(r"^\s*\w+ (\w+)", sample, re.M) for sample in text.split("\n\n"))
        return {";".join(stack).partition(";main")[0] + ";main" * ("main" in stack)
                for stack in stacks if stack and stack[0] in names}

    def places(self, tool, names):
        """(function, page, line) of the samples in these functions."""
        text = self.call(*tool, "script", "-i", "jit.data", "-G", "-F", "ip,sym,srcline").out
        return {(name, int(address, 16) >> 12, line)
                for address, name, line in re.findall(r"(\w+) (\w+)\n +(\S+)", text)
                if name in names}

    def stock_perfs(self):
        return [[perf, "--buildid-dir", "/dev/null"] for perf in self.perfs()]

    def inject(self, tool):
        self.call(*tool, "inject", "-j", "-i", "perf.data", "-o", "jit.data")

    def reads_own_lines(self, tool):
        """A perf with LLVM's symboliser finds no lines in the files that perf makes."""
        return "libLLVM" not in self.call("ldd", tool[0], status=None).out

    def test_the_example(self):
        self.call("cc", "-O2", "-g", "-Wall", "-Wextra", "-Werror", EXAMPLE, *LINK)
        self.record_program("./a.out")
        names = ("outer", "inner", "inner_optimized")
        source = [line.strip() for line in EXAMPLE.read_text().splitlines()]
        first = {name: source.index(f"static const struct statement {name}[] = {{") + 2
                 for name in names}

        def check(tool, has_lines=True):
            self.assertEqual(self.stacks(tool, names), {
                "outer;run;main", "inner;outer;run;main", "inner_optimized;outer;run;main"})
            places = self.places(tool, names)
            base = min(page for _, page, _ in places)
            self.assertEqual({(name, page - base) for name, page, _ in places},
                             {("outer", 0), ("inner", 1), ("inner", 2), ("inner_optimized", 2)})
            if has_lines:
                # The loops are sure to be sampled; a call or a return only may be.
                offsets = {(name, int(line.removeprefix("tiny-jit.c:")) - first[name])
                           for name, _, line in places}
                self.assertEqual(
                    offsets - {("outer", 1), ("outer", 2), ("inner", 2), ("inner_optimized", 1)},
                    {("outer", 0), ("inner", 0), ("inner", 1), ("inner_optimized", 0)})

        for perf in self.stock_perfs():
            with self.subTest(f"injected by {perf[0]}"):
                self.inject(perf)
                check(perf, self.reads_own_lines(perf))
        self.inject(UNDER_TEST)
        for tool in [UNDER_TEST, *self.stock_perfs()]:
            with self.subTest(f"injected by perf-lite, read by {tool[0]}"):
                check(tool)

    def test_batches_beside_llvm(self):
        if not (LLVM / "include/llvm/ExecutionEngine").exists():
            self.skipTest("llvm-19-dev is not installed")
        self.call(self.need("g++"), "-std=c++17", "-fno-rtti", "-isystem", LLVM / "include",
                  TOP / "tests/workloads/orc.cpp", *LINK, "-L", LLVM / "lib", "-lLLVM", timeout=300)
        self.call("./a.out", "wire")

        source = TOP / "tests/workloads/orc-object.c"
        self.call("cc", "-c", "-O1", "-g", "-fPIC", "-fomit-frame-pointer", "-fno-stack-protector",
                  source, "-o", "object.o")
        self.record_program("./a.out", "object.o")
        loop = next(number for number, line in enumerate(source.read_text().splitlines(), 1)
                    if "for (counters" in line)
        for tool in [*filter(self.reads_own_lines, self.stock_perfs()), UNDER_TEST]:
            with self.subTest(str(tool[0])):
                self.inject(tool)
                lines = {int(line.removeprefix("orc-object.c:"))
                         for _, _, line in self.places(tool, ["leaf"])}
                self.assertEqual(lines - {loop - 3, loop + 2}, {loop})
        self.assertEqual(self.stacks(UNDER_TEST, ["leaf"]), {"leaf;entry;run_object;main"})
