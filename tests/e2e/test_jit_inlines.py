# SPDX-License-Identifier: GPL-2.0-only
"""The functions that a dump's inline records name, in every view."""
import re
import struct

from lib import perfdata
from lib.injecting import CODE, PID, at
from lib.perfdata import USUAL, Event, Recording
from lib.views import ViewCase, read_folded

OUTER, MAIN = CODE + 0x100, CODE + 0x200
# From byte 0x20, outer() holds middle(), and from 0x40 that holds a Java method. The last call of
# middle() ends at 0x80, where the code of outer() goes on.
RANGES = [(0, 0), (0x20, 2), (0x40, 4), (0x60, 5), (0x80, 6)]
POSITIONS = [(-1, "outer", "/o.js", 10), (-1, "outer", "/o.js", 11), (1, "middle", "/m.js", 20),
             (1, "middle", "/m.js", 21), (3, "La/B;inner(I)V", "/B.java", 30),
             (1, "middle", "/m.js", 22), (-1, "outer", "/o.js", 12)]
INNER = "a.B.inner(int)"


class InlineCase(ViewCase):
    data = "perf.data"

    def write(self, samples, event=None, order="<", **fields):
        """samples: each an address and its callers'."""
        recording, dump = self.start(recording=Recording(event and [event], order))
        dump.load(at(1), CODE, "leaf", lines=[(CODE, 1, "/l.js")])
        dump.inlines(at(1), OUTER, RANGES, POSITIONS)
        dump.frame_pointer_tables(at(1), 0x100)
        dump.load(at(1), OUTER, "outer")
        dump.load(at(1), MAIN, "main", lines=[(MAIN, 5, "/main.js")])
        for ip, *callers in samples:
            recording.sample(at(2), PID, ip, callers, **fields)
        dump.write(self.dir)
        recording.write(self.dir / "perf.data")

    def write_stack_dump(self):
        event = Event(USUAL | perfdata.REGS_USER | perfdata.STACK_USER, regs_user=7 << 6,
                      stack_user=64, flag_bits=[22])
        stack = 0x7ffd_0000_0000
        self.write([(OUTER + 0x44,)], event, chain=[], regs=[stack, stack, OUTER + 0x44],
                   stack=struct.pack("<8Q", stack + 16, OUTER + 0x80, 0, MAIN + 8, *[0] * 4))

    def view(self, *words):
        done = self.lite(*words, "-i", self.data)
        self.assertEqual(done.err, "")
        return done.out

    def folded(self, *options):
        out = self.view("export", "--format", "folded", "--value", "count", *options)
        return {";".join(stack[1:]): count for stack, count in read_folded(out).items()}


class Views(InlineCase):
    def test_a_recorded_chain(self):
        for order in "<>":
            self.write([(OUTER + offset, MAIN + 8) for offset in (0x1f, 0x20, 0x40, 0x5f, 0x80)],
                       order=order)
            self.assertEqual(self.folded(), {
                "main;outer": 2, "main;outer;middle (inlined)": 1,
                f"main;outer;middle (inlined);{INNER} (inlined)": 2})
        self.assertEqual(self.folded("--no-inline"), {"main;outer": 5})

    def test_a_return_address_belongs_to_the_call_before_it(self):
        self.write([(CODE, OUTER + 0x80, MAIN + 8), (CODE, OUTER + 0x20, MAIN + 8)])
        self.assertEqual(self.folded(),
                         {"main;outer;middle (inlined);leaf": 1, "main;outer;leaf": 1})

    def test_a_frame_at_the_first_byte_keeps_its_function(self):
        self.write([(MAIN + 8, OUTER)])
        self.assertEqual(self.folded(), {"outer;main": 1})

    def test_script_gives_each_its_line(self):
        self.write([(OUTER + 0x44, OUTER + 0x80)])
        lines = self.view("script", "-F", "ip,sym,symoff,srcline").strip().splitlines()
        self.assertEqual([line.split(None, line.startswith("\t"))[-1] for line in lines[1:]], [
            "B.java:30 (inlined)", "middle+0x44", "m.js:21 (inlined)", "outer+0x44", "o.js:11",
            "middle+0x80", "m.js:22 (inlined)", "outer+0x80", "o.js:11"])
        self.assertIn(f" {INNER}+0x44", lines[0])
        self.assertIn("La/B;inner(I)V", self.view("script", "--no-demangle"))

    def test_report_counts_them_as_it_does_native_ones(self):
        self.write([(OUTER + 0x44, MAIN + 8)] * 3 + [(OUTER + 4, MAIN + 8)])
        out = self.view("report", "-q", "-s", "symbol", "-g", "none", "-t", "\t")
        rows = [[cell.strip() for cell in line.split("\t")] for line in out.splitlines() if line]
        self.assertEqual({name[4:]: children for children, _, name in rows}, {
            "main": "100.00%", "outer": "100.00%", "middle (inlined)": "75.00%",
            f"{INNER} (inlined)": "75.00%"})
        self.assertRegex(self.view("report", "-q", "--no-children", "-s", "srcline", "-g", "none"),
                         r"\A\s*75.00%  B.java:30\s+25.00%  o.js:10")

    def test_a_stack_dump(self):
        self.write_stack_dump()
        self.assertEqual(self.folded(), {
            f"main;outer;middle (inlined);outer;middle (inlined);{INNER} (inlined)": 1})

    def test_samples_without_chains(self):
        self.write([(OUTER + 0x24,)], Event(USUAL & ~perfdata.CALLCHAIN))
        self.assertEqual(self.folded(), {"outer;middle (inlined)": 1})

    def test_pprof_has_them_as_lines_of_one_location(self):
        self.write([(OUTER + 0x44, OUTER + 0x80)])
        self.view("export", "--format", "pprof", "-o", "p.pb.gz")
        self.assertRegex(self.pprof("-raw", "p.pb.gz"),
                         r"inner\(int\) /B.java:30.*\n +middle /m.js:21.*\n +outer /o.js:11.*\n"
                         r".* middle /m.js:22.*\n +outer /o.js:11")

    def test_narrowed_for_pprof_each_has_its_own_line(self):
        def lines(*options):
            self.view("export", "-o", "p.pb.gz", *options)
            return re.findall(r"(inner|middle|outer)\S*(?: \(inlined\))? /(\S+?:\d+)",
                              self.pprof("-raw", "p.pb.gz"))

        self.write([(OUTER + 0x44,)])
        for narrowing in "--lang", "--focus=outer":
            self.assertEqual(lines(narrowing),
                             [("inner", "B.java:30"), ("middle", "m.js:21"), ("outer", "o.js:11")])
            self.assertEqual(lines(narrowing, "--no-inline"), [("outer", "o.js:11")])

    def test_annotate_shows_their_lines(self):
        self.write([(OUTER + 0x44,)])
        self.assertRegex(self.view("annotate", "--stdio", "outer"),
                         r"(?s)o.js:10.*m.js:20.*B.java:30.*m.js:22.*o.js:12")


class InPacks(Views):
    """All of the above once more, from the packs of inject -j alone."""
    data = "out.data"

    def write(self, *arguments, **options):
        super().write(*arguments, **options)
        self.inject("--strict")
        (self.dir / f"jit-{PID}.dump").unlink()

    def test_addr2line_follows_them(self):
        self.write([(OUTER, CODE + 8)])
        self.assert_valid_packs(self.packs())
        start = next(mapping[3] for mapping in self.pack_mappings() if mapping[1] == OUTER)
        for program in "addr2line", "eu-addr2line", "llvm-addr2line":
            out = self.call(self.need(program), "-f", "-i", "-e", self.packs()[0],
                            *(hex(start + offset) for offset in (0x44, 0x7f, 0x80))).out
            self.assertEqual([line.split()[0] for line in out.splitlines()], [
                "La/B;inner(I)V", "/B.java:30", "middle", "/m.js:21", "outer", "/o.js:11",
                "middle", "/m.js:22", "outer", "/o.js:11", "outer", "/o.js:12"], program)

    def test_stock_perf_follows_them(self):
        self.write_stack_dump()
        for perf in self.perfs():
            out = self.perf(perf, "script", "-i", "out.data", "-F", "ip,sym", "--inline").out
            self.assertEqual(re.findall(r"(?m)^\t *\w+ (.*)", out)[:5], [
                f"{INNER} (inlined)", "middle (inlined)", "outer", "middle (inlined)", "outer"])
