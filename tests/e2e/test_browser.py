# SPDX-License-Identifier: GPL-2.0-only
"""report's browser, in tmux. Its sums are compared with those of the text report."""
import os
import random
import re
import signal
import struct
import unicodedata

from lib import generate, perfdata
from lib.harness import UNDER_TEST
from lib.injecting import CODE, PID, at
from lib.profiled import ProfileCase
from lib.terminal import Terminal
from lib.views import ViewCase

NOP, RET = b"\x90", b"\xc3"
CALLS = {("main", "parse", "lex"): 40, ("main", "parse"): 10, ("main", "check", "lex"): 20,
         ("main", "check", "infer", "unify", "infer", "unify"): 25, ("main",): 5}


def body(screen):
    """The lines between the columns' titles and the footer."""
    lines = screen.splitlines()
    first = next((i for i, line in enumerate(lines) if re.match("  (Children|Overhead)", line)), 99)
    return [line for line in lines[first + 1:-2] if line and not re.match(r" \d+ warning", line)]


def rows(screen):
    return [" ".join(line[2:].split()) for line in body(screen)]


def tree(screen):
    """With each row cut down to its mark and its name."""
    return [line if line.startswith("  ") and "[.]" not in line else line[:2] + line.split()[-1]
            for line in body(screen)]


class BrowserCase(ViewCase, ProfileCase):
    def need_utf8(self):
        if "qemu-s390x" in str(UNDER_TEST[0]):
            self.skipTest("a big-endian program cannot load this machine's locales")

    def browse(self, *options, **settings):
        return Terminal(self, "report", *options, **settings).shows(r"\? keys")

    def text_rows(self, *options, event=0):
        out = self.lite("report", "-g", "none", *options).out.split("# Samples: ")[1 + event]
        return [" ".join(line.split()) for line in out.splitlines()[1:] if line[:1] == " "]


class Sums(BrowserCase):
    def setUp(self):
        super().setUp()
        self.story(200)
        self.symbols_option = "--kallsyms", "kallsyms"

    def start_browser(self, *options):
        self.terminal = self.browse(*self.symbols_option, *options, size=(100, 50))
        return self.terminal

    def assert_as_text(self, *options, event=0):
        expected = self.text_rows(*self.symbols_option, *options, event=event)
        self.assertGreater(len(expected), 1)
        self.terminal.until(lambda screen: sorted(rows(screen)), sorted(expected))
        shares = [float(row.split("%")[0]) for row in rows(self.terminal.screen())]
        self.assertEqual(shares, sorted(shares, reverse=True))

    def test_events_children_and_language_switch_without_the_file(self):
        terminal = self.start_browser("-n")
        (self.dir / "copy.data").write_bytes((self.dir / "perf.data").read_bytes())
        os.truncate(self.dir / "perf.data", 0)
        copy = "-n", "-i", "copy.data"
        self.assert_as_text(*copy)
        terminal.press("Tab").shows("samples of task-clock")
        self.assert_as_text(*copy, event=1)
        terminal.press("c")
        self.assert_as_text(*copy, "--no-children", event=1)
        terminal.press("BTab", "l")
        self.assert_as_text(*copy, "--no-children", "--lang")
        terminal.press("c")
        self.assert_as_text(*copy, "--lang")
        terminal.press("l")
        self.assert_as_text(*copy)
        terminal.quit()

    def test_zooms_are_the_filters_of_the_text(self):
        keys = "-s", "dso,symbol"
        terminal = self.start_browser(*keys)
        terminal.press("F", "t").shows("threads of this line", r"% +worker \(11\)")
        first = re.search(r"% +\w+ \((\d+)\)", terminal.screen())[1]
        terminal.press("Enter").shows(rf"Zoom: thread \w+ \({first}\)")
        self.assert_as_text(*keys, "--tid", first)
        terminal.press("/", "two_1", "Enter", "f").shows(r"\) > function two_1")
        self.assert_as_text(*keys, "--tid", first, "--focus", "two_1")
        terminal.press("t")
        self.assert_as_text(*keys, "--focus", "two_1")
        terminal.press("Escape")
        self.assert_as_text(*keys)
        for key, dso in ("d", "libtwo.so"), ("k", "[kernel.kallsyms]"):
            terminal.press(key).shows(re.escape(f"Zoom: dso {dso}"))
            terminal.until(rows, [row for row in self.text_rows(*self.symbols_option, *keys)
                                  if dso in row])
        terminal.press("c", "F")
        terminal.until(lambda screen: round(sum(float(row.split("%")[0]) for row in rows(screen))),
                       100)
        terminal.press("Left", "Left").shows("This is the whole recording").quit()

    def test_options_and_filters_hold(self):
        options = "--no-children", "-s", "tid,srcline", "--comms", "worker", "--percent-limit", "2"
        self.start_browser(*options).shows("Limit: 2%")
        self.assert_as_text(*options)
        self.terminal.press("L", "x", "Enter").shows("'x' is not a percentage")
        self.terminal.press("L", "Enter")
        self.assert_as_text(*options[:-2])
        self.terminal.quit()

    def test_a_zoom_into_a_callee_that_a_filter_hides(self):
        keys = "-s", "symbol", "-d", "libone.so"
        terminal = self.start_browser(*keys).press("F", "Enter", "Down")
        terminal.is_at(r"% two_\d").press("f").shows(r"Zoom: function two_\d")
        callee = re.search(r"Zoom: function (\w+)", terminal.screen())[1]
        self.assert_as_text(*keys, "--focus", callee)
        terminal.press("Escape", "Enter", "Down", "d").shows("Zoom: dso libtwo.so")
        self.assert_as_text(*keys, "--focus", "two_")
        terminal.quit()

    def test_keys_that_need_functions_or_dsos_say_so(self):
        for keys in "srcfile", "srcline", "source", "comm":
            terminal = self.start_browser("-s", keys)
            terminal.press("a").shows("These rows are not functions")
            terminal.press("f").shows("needs symbol among").press("k").shows("needs dso among")
            terminal.quit()

    def test_no_run_of_keys_breaks_it(self):
        keys = [*"+e-ECagclit/dkfTFLmw?HSsz<>nNpo[]1x", "Enter", "Enter", "Tab", "BTab", "Left",
                "Right", "Up", "Down", "Down", "NPage", "PPage", "Home", "End", "BSpace"]
        dice = random.Random(1)
        terminal = self.browse(*self.symbols_option, size=(50, 17))
        for _ in range(12):
            terminal.press(*dice.choices(keys, k=40), "C-u", "Enter", "x", *["Left"] * 4)
        terminal.quit(20)


class Trees(BrowserCase):
    def test_folding_from_callers_and_from_callees(self):
        self.need_utf8()
        self.profile(CALLS)
        terminal = self.browse(size=(80, 40))
        others = ["  lex", "+ parse", "+ check", "+ unify", "+ infer"]
        terminal.until(tree, ["+ main", *others])
        terminal.press("Enter").until(
            tree, ["- main", "  +  50.00% parse", "  +  45.00% check", *others])
        terminal.press("Down", "Down", "e").until(tree, [
            "- main", "  +  50.00% parse", "  -  45.00% check", "    -  25.00% infer",
            "              unify", "              infer", "              unify",
            "    ·  20.00% lex", *others])
        terminal.press("Down", "Down", "Down", "-").is_at(r"\+  25.00% infer")
        terminal.press("C").is_at(r"^\+.* main").press("Down", "Enter").shows("No sample is in a")
        terminal.press("g").shows("tree: callers").until(lambda screen: tree(screen)[:4], [
            "  main", "- lex", "  +  40.00% parse", "  +  20.00% check"])
        terminal.press("c", "E").until(tree, [
            "- lex", "  -  40.00% parse", "            main", "  -  20.00% check",
            "            main", "- unify", "  -  25.00% infer", "            unify",
            "            infer", "            check", "            main", "- parse",
            "  ·  10.00% main", "  main"])
        terminal.press("End").is_at("5.00%.* main").press("Up").is_at("10.00% main")
        terminal.quit()

    def test_light_branches_are_summed_and_deep_ones_stay_in_view(self):
        deep = tuple(f"deep{i}" for i in range(60))
        self.profile({("main", "heavy"): 1000, **{("main", f"light{i}"): 1 for i in range(3)},
                      **{("top", *deep[:i], "side"): 10 for i in range(61)}})
        terminal = self.browse()
        terminal.press("/", "main", "Enter", "Enter").shows(r"\+ +0.19% in 3 lighter ones")
        terminal.press("End", "Enter").shows("light0", "light2").is_at("light0")
        terminal.press("/", "TOP", "Enter", "e", *["Down"] * 58).is_at(r"% deep57\b").quit()

    def test_max_stack_cuts_what_lang_leaves(self):
        self.profile({("JS:*main a.js:1:1", "JS:*f a.js:5:1", "Builtin:ArrayMap"): 3})
        options = "--lang", "--max-stack", "2"
        terminal = self.browse(*options).until(rows, self.text_rows(*options)).shows("main")
        terminal.press("l").shows("--lang stays on").quit()

    def test_searching(self):
        self.profile(CALLS)
        terminal = self.browse()
        terminal.press("/", "i").until(tree, ["+ main", "+ unify", "+ infer"])
        terminal.press("nx").shows("No row is left")
        terminal.press("BSpace", "Enter", "Down").shows("Search: in$", " 2/2").is_at("infer")
        terminal.press("Escape").shows(" 6/6").is_at("infer")
        terminal.press("/", "zz", "Enter", *"+e-ECgatdfH", "Down", "End").shows("No row is left")
        terminal.quit()


class Time(BrowserCase):
    def test_the_strip_shows_phases_and_a_span_chooses_one(self):
        self.need_utf8()
        recording, dump = self.start()
        dump.load(at(0.1), CODE, "early")
        dump.load(at(0.1), CODE + 0x100, "late")
        for time in [*range(0, 4000, 10), *range(6002, 8000, 5), 8000]:
            recording.sample(at(1 + time), PID, CODE + 0x100 * (time > 5000), period=1)
        dump.write(self.dir)
        recording.write(self.dir / "perf.data")
        # The strip has 80 columns, so each is a tenth of a second.
        terminal = self.browse(size=(87, 24))
        terminal.shows("^ All  [▃▄▅]{40} {20}[▇█]{20}$", "^ Line {61}[▇█]{20}$",
                       "0s .* 8.00s$")
        terminal.press("T").shows("Zoom: 0s to 1.00s", "^ {6}▔{10}$")
        terminal.until(rows, ["100.00% 100.00% vm vm-jit.so [.] early"])
        terminal.press(*["Up"] * 20, *["Right"] * 35, "Enter").shows("3.50s to 6.50s", "q quit")
        terminal.until(lambda screen: [row.split()[-1] + row[:2] for row in rows(screen)],
                       ["late67", "early32"])
        terminal.press("T", "End").shows("5.00s to 8.00s").press("Escape").shows("3.50s to 6.50s")
        terminal.press("Escape").until(lambda screen: "Zoom" in screen, False).quit()


class Annotation(BrowserCase):
    def setUp(self):
        super().setUp()
        self.need("objdump")
        (self.dir / "a.js").write_text("".join(f"  line {i} of a.js\n" for i in range(1, 40)))
        recording, dump = self.start()
        leaf, again = CODE + 0x1000, CODE + 0x2000
        # 100 nops, a call through a register, a jump back, a direct call and a return.
        code = (NOP * 100 + b"\xff\xd0" + b"\xeb\x9d" +
                b"\xe8" + struct.pack("<i", leaf - CODE - 109) + RET)
        dump.load(at(1), CODE, "JS:*outer a.js:1:1", code=code, lines=[
            (CODE, 2, "a.js"), (CODE + 60, 3, "a.js"), (CODE + 100, 30, "a.js")])
        dump.load(at(1), leaf, "JS:*leaf a.js:35:1", code=NOP + RET, lines=[(leaf, 36, "a.js")])
        dump.load(at(1), again, "JS:^outer a.js:1:1", code=RET)
        for address, callers, count in ((CODE + 70, [], 6), (CODE + 5, [], 3), (CODE + 71, [], 1),
                                        (leaf + 1, [CODE + 102], 4), (again, [], 2)):
            for _ in range(count):
                recording.sample(at(5), PID, address, callers)
        dump.write(self.dir)
        recording.write(self.dir / "perf.data")

    def test_hot_spots_calls_and_jumps(self):
        self.need_utf8()
        self.inject()
        for source in "perf.data", "out.data":
            terminal = self.browse("-i", source).press("a")
            terminal.is_at(r"60.00 +46: +nop").shows(r"a.js:3  line 3 of", r"calls 25.00% \(4\)")
            terminal.press("Tab").is_at(r"30.00 +5: +nop").shows("Hot spot 2 of 4")
            terminal.press("BTab", "BTab").is_at(r"100.00 +64: → call +\*%rax +→ JS:\*leaf")
            terminal.press("Enter").shows(r"^ JS:\*leaf").is_at(r"100.00 +1: ← ret")
            terminal.press("Left", "Down").is_at("↑ jmp +5").press("Enter").is_at(" 5: ")
            terminal.press("Left", "Down").is_at(r"→ call +JS:\*leaf").press("Enter")
            terminal.shows("line 36 of").quit(3)

    def test_the_source_alone_folds_and_figures(self):
        terminal = self.browse().press("a", "S").is_at(r"70.00 +3  line 3 of")
        terminal.shows(r"30.00 +2  line 2 of", r"^ +7  line 7 .*\n +\.\.\.\n +26 ",
                       r"100.00 +30  line 30")
        terminal.press("z").is_at("60.00 +46:").shows("22 instructions without samples")
        terminal.press("t", "t").is_at(" 6 +46:").press("t", "p", "o")
        terminal.is_at(f"37.50 +{CODE + 70:x}:").press("/", "LINE 30", "Enter").is_at("a.js:30")
        terminal.quit(2)

    def test_each_compilation_of_a_function_in_the_source(self):
        self.need_utf8()
        terminal = self.browse("--lang").is_at("outer +a.js:1").press("a")
        terminal.shows(r"^ JS:\*outer", "compilation 1 of 2").is_at("60.00 +46:")
        terminal.press(">").shows(r"^ JS:\^outer").is_at("100.00 +0: ← ret")
        terminal.press("S").shows("all 2 compilations").is_at("16.67 +.instructions that have no")
        terminal.press("H").is_at("58.33 +3  line 3 of").quit(2)

    def test_a_compilation_without_code_is_skipped(self):
        recording, dump = self.start()
        dump.load(at(1), CODE, "JS:*outer a.js:1:1", code=RET)
        dump.load(at(1), CODE + 0x100, "JS:^outer a.js:1:1", code=RET)
        (self.dir / f"perf-{PID}.map").write_text(f"{CODE + 0x200:x} 10 JS:~outer a.js:1:1\n")
        for offset, count in (0x200, 3), (0, 2), (0x100, 1):
            for _ in range(count):
                recording.sample(at(5), PID, CODE + offset)
        dump.write(self.dir)
        recording.write(self.dir / "perf.data")
        terminal = self.browse("--lang").press("a").shows(r"^ JS:\*outer", "Skipped JS:~outer")
        terminal.press("<").shows(r"^ JS:\^outer").press(">").shows(r"^ JS:\*outer").quit(2)

    def test_a_missing_source_file_leaves_its_hot_lines(self):
        (self.dir / "a.js").unlink()
        terminal = self.browse().press("a", "S").is_at("70.00 +3  a.js was not found")
        terminal.shows(r"30.00 +2  .*\n.* 3  .*\n +100.00 +30  ").quit(2)

    def test_a_missing_objdump_is_explained(self):
        self.need_no_emulator()
        terminal = self.browse(PATH="/nowhere").press("a").shows("No code", "cannot run objdump")
        terminal.press("Escape").until(lambda screen: "No code" in screen, False).quit()


class Screens(BrowserCase):
    def test_names_cannot_steer_the_terminal_and_wide_ones_fit(self):
        self.need_utf8()
        wide = "計算" * 40 + "e\u0301nd"
        self.profile({("\033]2;title\007\033[2J\u202e\x9b\n",): 3, (wide,): 2, ("x" + wide,): 1},
                     comm="\033[31m")
        terminal = self.browse().shows(r"\[\.\] \\x1b\]2;title\\x07")
        self.assertNotEqual(terminal.run("display", "-p", "#{pane_title}"), "title\n")
        for width in 80, 61, 130:
            terminal.resize(width, 20).until(lambda screen: [
                sum(1 + (unicodedata.east_asian_width(c) == "W") for c in line) >= width - 1
                for line in body(screen) if re.search("計算?…$", line)], [True, True])
            self.assertNotIn("\u202e", terminal.screen())
        terminal.press("Down").shows("^ 2 samples: .*計算.*….*e\u0301nd in vm-jit.so")
        terminal.press(*["Right"] * 9).shows(r"\] +[計算]+e\u0301nd")
        for size in (3, 2), (1, 1), (20, 5):
            terminal.resize(*size).press("E", "?", "Down", "x", "T", "Up", "Enter", "/", "Enter")
        terminal.resize(80, 24).shows(r"\? keys").quit()

    def test_a_long_name_keeps_the_part_that_tells_it_from_others(self):
        self.need_utf8()
        self.profile({("void " + "org.example." * 9 + "Class.method(int, long, float)",): 3,
                      ("a::(anonymous namespace)::" * 4 + "Type::run",): 2,
                      ("JS:*Module.load " + "/folder" * 20 + "/a.js:1:1",): 1})
        self.browse().shows(r"\[\.\] ….*\.Class\.method\(?…$", r"\[\.\] ….*::Type::run$",
                            r"\[\.\] JS:\*Module\.load /folder.*…$").quit()

    def test_colour_and_plain_terminals(self):
        self.profile({("é",): 1, ("f",): 2})
        for settings in {}, {"NO_COLOR": "1"}, {"TERM": "vt100"}:
            terminal = self.browse(**settings)
            self.assertEqual(bool(re.search("\033\\[(\\d+;)*3[0-7]m", terminal.screen("-e"))),
                             not settings, settings)
            terminal.press("q").shows("ended with 0")
        terminal = self.browse(LC_ALL="C").press("?").shows("Keys", "Zoom into a span of time")
        self.assertTrue(terminal.screen().isascii())
        terminal.press("x").shows(r"\[\.\] \?").quit()

    def test_warnings_stay_in_view_and_outlast_it(self):
        recording = self.profile(CALLS)
        recording.side_band(perfdata.LOST, recording.words([1, 7]), at(3), PID)
        recording.write(self.dir / "perf.data")
        warning = self.warnings(self.lite("report"))[0].removeprefix("perf-lite: warning: ")
        start = re.escape(warning[:40])
        terminal = self.browse().shows(rf"^ 1 warning \(w\): {start}")
        terminal.press("a").shows("Self", rf"\(w\): {start}")
        terminal.press("w").shows("Warnings", re.escape(warning.split()[-1]))
        terminal.press("x").quit(2)
        self.assertEqual(terminal.screen("-J").count(warning), 1)

    def test_damage_is_shown_and_fails_at_the_end(self):
        self.profile(CALLS)
        data = bytearray((self.dir / "perf.data").read_bytes())
        start, size = struct.unpack_from("<QQ", data, 40)
        data[start + size // 2:start + size] = bytes(size - size // 2)
        (self.dir / "perf.data").write_bytes(data)
        terminal = self.browse().shows(r"\(w\): perf.data: offset", "main")
        terminal.press("q").ends_with(1).shows("error: perf.data: offset")


class Ending(BrowserCase):
    def test_signals_restore_the_terminal(self):
        self.need_no_emulator()
        self.profile(CALLS)
        for number in signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT, signal.SIGABRT:
            terminal = self.browse()
            os.kill(terminal.pid(), number)
            terminal.ends_with(128 + number)
        self.browse().press("?", "C-c").ends_with(128 + signal.SIGINT)

    def test_it_ends_when_the_terminal_goes_though_it_ignores_the_signal(self):
        self.profile(CALLS)
        terminal = self.browse(before="trap '' HUP").press("a", "/").shows("Search")
        pid = terminal.pid()
        terminal.run("new-window", "cat", ";", "kill-window", "-t", "0")
        terminal.until(lambda _: os.path.exists(f"/proc/{pid}"), False)

    def test_loading_can_be_cancelled(self):
        generate.jit(self.dir, samples=20_000)
        # The key is typed ahead, so that it is there as soon as the loading starts.
        terminal = Terminal(self, "report", before="read go").press("Enter", "q")
        terminal.ends_with(128 + signal.SIGINT)

    def test_text_is_printed_where_the_browser_cannot_serve(self):
        self.profile({("f",): 1})
        for options, settings in ((["--stdio"], {}), (["-t", ","], {}), (["--header"], {}),
                                  (["--callers", "f"], {}), ([], {"TERM": "dumb"}),
                                  ([], {"TERM": "no-such-terminal"})):
            Terminal(self, "report", *options, **settings).ends_with(0).shows("Tip: ")
        self.assertIn("needs a terminal", self.lite("report", "--tui", status=1).err)
        Terminal(self, "report", "--tid", "1").ends_with(0).shows("warning: ")
        Terminal(self, "report", "--time", "x").ends_with(1).shows("error: option '--time'")
