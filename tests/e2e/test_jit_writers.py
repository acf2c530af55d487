# SPDX-License-Identifier: GPL-2.0-only
"""Dumps and maps with the habits of particular runtimes, and with the damage that they suffer."""
import re
from collections import Counter

from lib.injecting import CODE, PID, UNKNOWN, InjectCase, at
from lib.jitdump import DEBUG_INFO, LOAD
from lib.perfdata import KERNEL, REGS_USER, STACK_USER, USUAL, Event, Recording
from lib.views import read_folded


class WriterCase(InjectCase):
    def show(self, recording, dump, addresses, fields="ip,sym"):
        """Returns the last field of a sample at each address, and the warnings."""
        for address in addresses:
            recording.sample(at(50), PID, address)
        recording.write(self.dir / "perf.data")
        if dump:
            dump.write(self.dir)
        done = self.lite("script", "-G", "-F", fields, "--full-source-path")
        return re.findall(r"(?m)^ +[0-9a-f]{12}\s+(.*)", done.out), done.err


class Dumps(WriterCase):
    def test_dotnet_leaves_the_code_out_of_a_block_of_stubs(self):
        recording, dump = self.start()
        names = ["stub ReportStubBlock<MethodCallThunk>", "stub ReportStubBlock<JumpStub>"]
        for number, size in enumerate((0x4000, 0x18)):
            address = CODE + 0x10000 * number
            dump.add(LOAD, at(1), dump.pack("II4Q", PID, PID, address, address, size, number) +
                     names[number].encode() + b"\0")
        self.assertEqual(self.show(recording, dump, [CODE + 0x3fff, CODE + 0x10004]), (names, ""))
        self.inject("--strict")
        self.assert_names(names)

    def test_a_batch_has_all_its_line_tables_before_its_loads(self):
        recording, dump = self.start()
        addresses = [CODE + 0x100 * number for number in range(20)]
        for line, address in enumerate(addresses, 1):
            dump.add(DEBUG_INFO, at(1), dump.pack("3QII", address, 1, address, line, 0) + b"m.c\0")
        for address in addresses:
            dump.load(at(1), address, "f")
        self.assertEqual(self.show(recording, dump, addresses, "ip,srcline"),
                         ([f"m.c:{line}" for line in range(1, 21)], ""))

    def test_a_line_table_that_states_the_wrong_size(self):
        """node 26 errs by the difference of two file names, and pads by the size that it states."""
        for error, padding in (-6, 0), (-6, 6), (-12, 3), (5, 0), (21, 7), (60, 1):
            recording, dump = self.start()
            body = dump.pack("3QII", CODE, 1, CODE, 7, 0) + b"/srv/a.js\0" + bytes(padding)
            dump.parts.append(dump.pack("IIQ", DEBUG_INFO, 16 + len(body) + error, at(1)) + body)
            dump.frame_pointer_tables(at(1), 0x100)
            dump.load(at(1), CODE, "first")
            dump.load(at(2), CODE + 0x100, "second", lines=[(CODE + 0x100, 9, "/srv/b.js")])
            self.assertEqual(self.show(recording, dump, [CODE, CODE + 0x100], "ip,srcline"),
                             (["/srv/a.js:7", "/srv/b.js:9"], ""), error)
            self.assertIn("states the wrong size",
                          self.lite("jitdump", "--check", f"jit-{PID}.dump", status=1).out)

    def test_zeroes_cost_only_the_records_that_they_cover(self):
        recording, dump = self.start()
        for number in range(5):
            dump.load(at(1), CODE + 0x100 * number, f"f{number}")
        dump.parts[2] = bytes(len(dump.parts[2]))
        names, warnings = self.show(recording, dump, [CODE + 0x100 * n for n in range(5)])
        self.assertEqual(names, ["f0", UNKNOWN, "f2", "f3", "f4"])
        self.assertIn("filled with zeroes", warnings)


class Maps(WriterCase):
    WHOLE = f"{CODE:x} 10 first\n{CODE + 16:x} 10 second\n"

    def show_map(self, text):
        (self.dir / f"perf-{PID}.map").write_text(text)
        return self.show(self.start(marker=False)[0], None, [CODE, CODE + 16])

    def test_zeroes_at_the_end_are_no_fault(self):
        self.assertEqual(self.show_map(self.WHOLE + "\0" * 5000), (["first", "second"], ""))

    def test_a_cut_name_is_used_with_a_warning(self):
        for tail in "", "\0" * 100:
            names, warnings = self.show_map(self.WHOLE[:-4] + tail)
            self.assertEqual(names, ["first", "sec"])
            self.assertIn("the last name may be cut short", warnings)

    def test_a_line_that_is_cut_before_its_name_is_skipped(self):
        names, warnings = self.show_map(self.WHOLE[:-9])
        self.assertEqual(names, ["first", UNKNOWN])
        self.assertIn("a line is not whole", warnings)

    def test_lines_after_zeroes_are_used(self):
        names, warnings = self.show_map(self.WHOLE.replace("\n", "\n" + "\0" * 64, 1))
        self.assertEqual(names, ["first", "second"])
        self.assertIn("filled with zeroes", warnings)


class V8(WriterCase):
    """outer() in app.js has inlined mix() from lib.js, and both use lines 2 and 3."""
    OUTER = [(2, 3), (3, 9), (4, 3)]
    MIX = [(2, 16), (3, 15), (3, 44)]
    OPTIMISED = [(1, 15), (2, 3), (3, 15), (3, 44), (3, 9), (77, 7)]
    RIGHT = ["/app.js:1", "/app.js:2", "/lib.js:3", "/lib.js:3", "/app.js:3"]
    INFERRED = ["outer", "outer", "mix", "mix", "outer", "outer"]

    def load(self, dump, number, name, positions, files):
        address = CODE + 0x100 * number
        dump.load(at(1), address, name, lines=[
            (address + 16 * row, *position, file)
            for row, (position, file) in enumerate(zip(positions, files))])

    def lines(self, files, names=("JS:^outer /app.js:1:15", "JS:^mix /lib.js:1:27",
                                  "JS:*outer /app.js:1:15"), others=()):
        recording, dump = self.start()
        self.load(dump, 0, names[2], self.OPTIMISED, files)
        self.load(dump, 1, names[0], self.OUTER, ["/app.js"] * 3)
        self.load(dump, 2, names[1], self.MIX, ["/lib.js"] * 3)
        for number, (name, positions, file) in enumerate(others, 3):
            self.load(dump, number, name, positions, [file] * 3)
        lines, _ = self.show(recording, dump, [CODE + 16 * row for row in range(6)], "ip,srcline")
        return [line if line.startswith("/") else None for line in lines]

    def assert_inferred(self, *names):
        """Under --lang, the innermost function of each sample that lines() has recorded."""
        out = self.lite("script", "--lang", "-G", "-F", "ip,sym").out
        self.assertEqual(out.split()[1::2], list(names))

    def test_node_20_gives_every_row_the_outer_file(self):
        self.assertEqual(self.lines(["/app.js"] * 6), [*self.RIGHT, None])
        self.assert_inferred(*self.INFERRED)

    def test_node_18_has_no_columns_in_its_names(self):
        names = ("Function:^outer /app.js:1", "Function:^mix /lib.js:1",
                 "LazyCompile:*outer /app.js:1")
        self.assertEqual(self.lines(["/app.js"] * 6, names), [*self.RIGHT, None])
        self.assert_inferred(*self.INFERRED)

    def test_node_26_gives_each_row_the_file_of_the_one_before(self):
        files = ["/app.js", "/app.js", "/app.js", "/lib.js", "/lib.js", "/app.js"]
        names = "JS:^outer /app.js:1:15", "JS:^mix /lib.js:1:27", "JS:o+'outer /app.js:1:15"
        self.assertEqual(self.lines(files, names), [*self.RIGHT, None])
        self.assert_inferred(*self.INFERRED)

    def test_a_position_that_two_functions_may_own_has_no_line(self):
        twin = "JS:^twin /twin.js:1:27", self.MIX, "/twin.js"
        self.assertEqual(self.lines(["/app.js"] * 6, others=[twin]),
                         ["/app.js:1", "/app.js:2", None, None, "/app.js:3", None])
        self.assert_inferred(*["outer"] * 6)

    def test_one_position_in_common_loses_to_several(self):
        other = "JS:^other /other.js:1:1", [(2, 1), (3, 15), (9, 9)], "/other.js"
        self.assertEqual(self.lines(["/app.js"] * 6, others=[other]), [*self.RIGHT, None])
        self.assert_inferred(*self.INFERRED)


class Node(InjectCase):
    def test_a_hot_function_from_another_file_gets_its_samples(self):
        self.need_recording()
        (self.dir / "lib.js").write_text("""exports.mix = function mix(x) {
            for (let i = 0; i < 8; i++)
                x = (Math.imul(x, 1103515245) + 12345) ^ (x >>> 7);
            return x;
        };""")
        (self.dir / "app.js").write_text("""const {mix} = require("./lib.js");
        function outer(x) {
            for (let i = 0; i < 100000; i++)
                x = mix(x);
            return x;
        }
        for (let i = 0; i < 300; i++) outer(i);""")
        self.perf("perf", "record", "-o", "perf.data", "-k", "mono", "-F", "999",
                  self.need("node"), "--perf-prof", "app.js")

        def count(*options):
            out = self.lite("script", "--lang", "-F", "ip,sym", *options).out
            return Counter(line.split(None, 1)[1] for line in out.splitlines())

        compiled, inferred = count("--no-inline"), count()
        self.assertGreater(compiled["outer"], 3 * compiled["mix"])
        self.assertGreater(inferred["mix"], 3 * inferred["outer"])


class Counts(WriterCase):
    def test_a_bad_table_counts_once_however_often_it_is_read(self):
        """With stack dumps, a function that has moved is packed at both addresses."""
        recording, dump = self.start(recording=Recording([Event(USUAL | REGS_USER | STACK_USER)]))
        dump.frame_pointer_tables(at(1), 0x100)
        dump.inlines(at(1), CODE, [(0, 7)], [(-1, "f", "a.js", 3)])
        dump.move(at(3), CODE, CODE + 0x100, dump.load(at(1), CODE, "f"))
        recording.sample(at(2), PID, CODE)
        self.show(recording, dump, [CODE + 0x100])
        self.assertIn("its inlined functions are not shown; ", self.inject().err)


class Kernel(WriterCase):
    def test_its_mappings_are_never_packs(self):
        recording, dump = self.start()
        recording.mmap(at(1), -1, 2**64 - 0x10000, 0x1000, "/x/jitted-1-1.so", misc=KERNEL)
        dump.load(at(1), CODE, "f")
        self.assertEqual(self.show(recording, dump, [CODE]), (["f"], ""))
        self.assertEqual(self.warnings(self.inject()), [])


class Orc(InjectCase):
    def test_each_function_has_its_lines_and_is_unwound(self):
        """LLVM writes one unwind table for a batch, then all its line tables, then its loads."""
        self.need_recording()
        (self.dir / "m.c").write_text("".join(
            f"__attribute__((noinline)) void f{line}(void) "
            f"{{ for (volatile long i = 0; i < 2000000{line}; i++); }}\n" for line in range(1, 5)) +
            "int main(void) { f1(); f2(); f3(); f4(); return 0; }\n")
        self.call(self.need("clang"), "-O1", "-gdwarf-4", "-fPIC", "-fomit-frame-pointer",
                  "-fasynchronous-unwind-tables", "-c", "m.c")
        self.perf("perf", "record", "-o", "perf.data", "-k", "mono", "-F", "499",
                  "--call-graph", "dwarf,1024", self.need("llvm-jitlink-19"), "--perf-support",
                  "m.o", env={"JITDUMPDIR": str(self.dir)})
        self.inject()
        for path in "perf.data", "out.data":
            out = self.lite("script", "-i", path, "-G", "-F", "ip,sym,srcline").out
            self.assertEqual(set(re.findall(r" f(\d)\n +m\.c:([1-9])", out)),
                             {(line, line) for line in "1234"})
            stacks = read_folded(self.lite("export", "-i", path, "--format", "folded").out)
            self.assertEqual({stack[-2] for stack in stacks if re.fullmatch(r"f\d", stack[-1])},
                             {"main"})
        for perf in self.perfs():
            callers = Counter(stack[1][:4] for stack in self.stacks(perf)
                              if len(stack) > 1 and re.match(r"f\d\+", stack[0]))
            self.assertEqual(list(callers), ["main"], perf)
