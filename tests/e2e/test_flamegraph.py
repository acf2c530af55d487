# SPDX-License-Identifier: GPL-2.0-only
"""The flame graph as a file, and as Chromium shows it to someone with a mouse and keys."""
import atexit
import itertools
import json
import os
import re
import shutil
import tempfile
from collections import Counter
from functools import cache
from xml.etree import ElementTree

from lib import perfdata
from lib.browser import CTRL, SHIFT, Browser
from lib.injecting import CODE, PID, at
from lib.views import SVG, ViewCase, by_leaf, read_flamegraph

# From the left: JS:*f has 50%, JS:^f 20%, and parse 30%, of which a third is lex's.
STACKS = {("main", "JS:*f a.js:1"): 5, ("main", "JS:^f a.js:1"): 2, ("main", "parse"): 2,
          ("main", "parse", "lex"): 1}
HOSTILE = ["<script>window.broken = 1</script>", "]]></script><script>window.broken = 1//",
           '"><img src="http://localhost:9/" onerror="window.broken = 1">', "&amp; \\\" '",
           "</metadata>"]
# alloc has two callers and two callees, and calls itself.
SHARED = {("main", "a", "alloc"): 2, ("main", "a", "alloc", "zero"): 3,
          ("main", "b", "alloc", "alloc", "lock"): 1, ("main", "b", "zero"): 4}
# slow doubles, fast halves, same only scatters, and gone is a fifth of the old profile.
OLD = {("main", "fast"): 200, ("main", "same"): 100, ("main", "slow"): 100, ("main", "gone"): 100}
NEW = {("main", "fast"): 100, ("main", "same"): 100 + 4, ("main", "slow"): 200, ("main", "z"): 46}
# 5,000 stacks of 80 frames, which part at their first two, are more than a page has room for.
CROWD = {("main", "hot", "leaf"): 5000, **{
    ("main", f"a{a}", f"b{b}", *["deep"] * 76, "leaf" if b < 10 else "other"): 1
    for a in range(100) for b in range(50)}}
ROW, MARGIN = 19, 12


class Flamegraph(ViewCase):
    def two_profiles(self):
        self.profile(OLD)
        self.lite("inject", "-j", "-i", "perf.data", "-o", "old.data")
        self.profile(NEW)
        return "--diff", "old.data"


class Still(Flamegraph):
    def test_without_scripts_there_is_a_picture_with_a_legend(self):
        self.profile({**STACKS, ("main", HOSTILE[0]): 10})
        self.lite("export", "-o", "a.svg", "--title", HOSTILE[1])
        page = ElementTree.parse(self.dir / "a.svg")
        self.assertEqual(page.find(SVG + "title").text, HOSTILE[1])
        self.assertEqual(len(list(page.iter(SVG + "script"))), 1)
        boxes = {box[0].text: box for box in page.iter(SVG + "rect") if len(box)}
        whole, parse, lex = (boxes[title] for title in (
            "vm (100.00%)", "parse (15.00%)", "lex (5.00%)"))
        self.assertAlmostEqual(float(parse.get("width")) / float(whole.get("width")), .15, 2)
        self.assertAlmostEqual(*(float(box.get("x")) + float(box.get("width"))
                                 for box in (parse, lex)), delta=.2)
        self.assertLess(int(lex.get("y")), int(parse.get("y")))
        self.assertLessEqual({HOSTILE[0], "JIT, optimised", "JIT, baseline"},
                             {text.text for text in page.iter(SVG + "text")})

    def test_a_java_method_loses_its_packages_first(self):
        name = "com.sun.tools.javac.comp.Attr.visitSelect(java.lang.Object, int) [C2]"
        for share, caption in ((50, name), (20, "…javac.comp.Attr.visitSelect(ja…"),
                               (12, "…Attr.visitSelect(…"), (9, "…visitSelect(…")):
            self.profile({("main", name): share, ("main", "rest"): 100 - share})
            self.lite("export", "-o", "a.svg")
            self.assertIn(caption, [text.text for text in
                                    ElementTree.parse(self.dir / "a.svg").iter(SVG + "text")])

    def test_thin_frames_are_summed_and_no_sample_is_lost(self):
        self.profile(CROWD)
        self.lite("export", "-o", "a.svg")
        self.assertLess((self.dir / "a.svg").stat().st_size, 3_000_000)
        self.assertEqual(read_flamegraph(self.dir / "a.svg", by_count=True), {
            ("vm", "main", "hot", "leaf"): 5000,
            **{("vm", "main", f"a{a}", "[thin frames]"): 50 for a in range(100)}})
        page = ElementTree.parse(self.dir / "a.svg")
        self.assertIn("frames below 0.015% are summed", next(page.iter(SVG + "text")).text)

    def test_a_comparison_is_coloured_by_change(self):
        self.lite("export", "-o", "a.svg", *self.two_profiles())
        page = ElementTree.parse(self.dir / "a.svg")
        fills = {box[0].text.split()[0]: box.get("fill")
                 for box in page.iter(SVG + "rect") if len(box)}
        self.assertEqual([fills.get(name) for name in ("slow", "fast", "same", "z", "gone")],
                         ["#f26d5f", "#5aa2f0", "#dde1e6", "#f26d5f", None])
        self.assertIn("-10.00% in all; 20.00% of the old profile is in stacks that are gone",
                      [text.text for text in page.iter(SVG + "text")])
        self.assertEqual(by_leaf(read_flamegraph(self.dir / "a.svg", by_count=True)),
                         by_leaf(Counter(NEW)))

    def test_with_lang_a_function_keeps_its_tier_if_it_has_only_one(self):
        self.profile({("JS:~f a.js:1:1",): 1, ("JS:*f a.js:1:1",): 1, ("JS:^g a.js:5:1",): 1,
                      ("Builtin:Call",): 1})
        self.lite("export", "-o", "a.svg", "--lang")
        profile = json.loads(ElementTree.parse(self.dir / "a.svg").find(SVG + "metadata").text)
        kinds = {name: profile["kinds"][kind][0] for name, _, kind, _ in profile["labels"]}
        self.assertEqual([kinds.pop(name) for name in ("vm", "f", "g")] + list(kinds.values()),
                         ["Thread", "JIT", "JIT, baseline", "Other"])

    def test_with_lang_namesakes_stay_apart(self):
        self.profile({("JS:* a.js:1:1",): 1, ("JS:~ a.js:1:1",): 1, ("JS:* a.js:9:3",): 1})
        self.lite("export", "-o", "a.svg", "--lang")
        profile = json.loads(ElementTree.parse(self.dir / "a.svg").find(SVG + "metadata").text)
        self.assertEqual([profile["modules"][module] for name, module, *_ in profile["labels"]
                          if name.startswith("(anonymous)")], ["a.js:1:1", "a.js:9:3"])


@cache
def shared_browser(program):
    """Starting one takes longer than a test does."""
    folder = tempfile.mkdtemp(prefix="lite-test.")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    browser = Browser(program, f"{folder}/browser", dict(os.environ, HOME=folder, TMPDIR=folder))
    atexit.register(browser.close)
    return browser


class InChromium(Flamegraph):
    def setUp(self):
        super().setUp()
        self.browser = shared_browser(shutil.which("google-chrome") or self.need("chromium"))

    def show(self, *options, fragment=""):
        self.lite("export", "-o", "a.svg", *options)
        self.browser.resize(1200, 700)
        self.browser.open((self.dir / "a.svg").as_uri() + fragment)
        self.addCleanup(self.assert_no_errors_and_no_requests)
        self.settle()

    def assert_no_errors_and_no_requests(self):
        self.assertEqual(self.browser.seen("Runtime.exceptionThrown"), [])
        urls = [sent["request"]["url"] for sent in self.browser.seen("Network.requestWillBeSent")]
        self.assertEqual([url for url in urls if not url.startswith("blob:")],
                         [(self.dir / "a.svg").as_uri()])

    def settle(self):
        self.assertEqual(self.browser.seen("Runtime.exceptionThrown"), [])
        self.browser.wait_until("followedHash === location.hash && !frame && !patternWorker")

    def text(self, id):
        return self.browser.evaluate(f"document.getElementById('{id}').innerText")

    def bounds(self, selector):
        return self.browser.evaluate(
            f"document.querySelector('{selector}').getBoundingClientRect().toJSON()")

    def words(self, id):
        return " ".join(self.text(id).split())

    def point(self, across, row):
        """Row 0 is the root, such as "all". Rows count upwards, so callers have negative ones."""
        canvas, root = self.bounds("#canvas"), self.browser.evaluate("rowTop(state.trees[0], 0)")
        return (MARGIN + across * (canvas["width"] - 2 * MARGIN),
                canvas["top"] + root - (row - .5) * ROW)

    def name_at(self, across, row):
        self.browser.move(*self.point(across, row))
        self.settle()
        return self.text("tip-name") if self.bounds("#tip")["width"] else None

    def colour_at(self, across, row):
        x, y = self.point(across, row)
        y -= self.bounds("#canvas")["top"] + 7     # above the caption
        return tuple(self.browser.evaluate("[...document.getElementById('canvas').getContext('2d')"
                                           f".getImageData({x}, {y}, 1, 1).data]"))

    def click(self, across, row):
        self.browser.click(*self.point(across, row))
        self.settle()

    def click_on(self, selector):
        bounds = self.bounds(selector)
        self.browser.click(bounds["left"] + 5, bounds["top"] + 5)
        self.settle()

    def press(self, key, modifiers=0):
        self.browser.press(key, modifiers)
        self.settle()

    def search(self, text):
        self.press("f", CTRL)
        self.browser.type(text)
        self.settle()
        return self.text("matched")

    def zoomed(self):
        return self.browser.evaluate("pathOf(state.focus)")

    def test_hover_gives_counts_dso_and_line(self):
        self.profile(STACKS)
        self.show()
        self.assertEqual([self.name_at(.8, row) for row in range(6)],
                         ["all", "vm", "main", "parse", None, None])
        self.name_at(.8, 3)
        self.assertEqual(self.text("tip").split(), (
            "parse JIT · vm-jit.so Heaviest line: file3.js:2 Total 30.00% 3 samples 0.00 ms "
            "Self 20.00% 2 samples 0.00 ms").split())

    def test_java_has_its_tiers_and_loses_its_packages_first(self):
        method = "java.util.Arrays.fill(java.lang.Object[], int)"
        names = [f"{method} [interpreted]", f"{method} [C1]", f"{method} [C2]", "itable stub"]
        self.profile({("main", name): 1 for name in names})
        self.show()
        label = "labels.find(({name}) => name === '%s')"
        self.assertEqual([self.browser.evaluate(f"profile.kinds[{label % name}.kind][0]")
                          for name in names],
                         ["JIT, interpreted", "JIT, baseline", "JIT, optimised", "JIT"])
        self.assertEqual(self.browser.evaluate(f"shorterJavaNames('{names[2]}')"), [
            "java.util.Arrays.fill(Object[], int) [C2]", "…util.Arrays.fill(Object[], int) [C2]",
            "…Arrays.fill(Object[], int) [C2]", "Arrays.fill(Object[], int)", "Arrays.fill",
            "…fill"])

    def test_zoom_in_and_out(self):
        self.profile(STACKS)
        self.show()
        whole = self.colour_at(.1, 3), self.colour_at(.8, 3)
        for leave in (lambda: self.press("Escape"), lambda: self.click_on("#reset"),
                      lambda: self.click(.5, 0)):
            self.click(.8, 3)
            self.assertEqual(self.colour_at(.1, 3), whole[1])
            self.assertEqual([self.name_at(.01, 3), self.name_at(.65, 4), self.name_at(.68, 4)],
                             ["parse", None, "lex"])
            self.assertIn("33.33% of the zoom", self.text("tip"))
            leave()
            self.assertEqual(self.name_at(.01, 3), "JS:*f a.js:1")
            self.assertEqual(self.colour_at(.1, 3), whole[0])

    def test_search_marks_frames_and_gives_their_share(self):
        self.profile(STACKS)
        self.show()
        before = self.colour_at(.1, 3), self.colour_at(.8, 3)
        # A stack with two matches counts once.
        for text, total, own in (("e", 30, 30), ("JS:*f", 50, 50), ("js:", 70, 70),
                                 ("pars", 30, 20)):
            self.assertEqual(self.search(text),
                             f"Whole profile: total {total}.00%, self {own}.00%", text)
        self.assertNotEqual(self.colour_at(.1, 3), before[0])
        self.assertEqual(self.colour_at(.8, 3), before[1])
        self.press("Enter")
        self.assertEqual(self.text("matched"), "Whole profile: total 30.00%, self 20.00% · "
                                               "Zoom: total 100.00%, self 66.67%")
        self.press("Escape")
        self.press("Escape")
        self.assertEqual((self.text("matched"), self.colour_at(.1, 3)), ("", before[0]))

    def test_a_search_is_the_text_as_typed_unless_a_pattern_is_chosen(self):
        self.profile(STACKS)
        self.show()
        for text in "[vdso]", "JS:+", "parse|lex", "(", "LEX", "all":
            self.assertEqual(self.search(text), "No match", text)
        self.click_on("#pattern")
        self.assertEqual(self.browser.evaluate("byId('pattern').ariaPressed"), "true")
        self.assertEqual(self.search("^(parse|l.x)$"), "Whole profile: total 30.00%, self 30.00%")
        self.assertEqual(self.search("("), "Invalid pattern: Unterminated group")

    def test_a_pattern_that_backtracks_for_ever_is_refused(self):
        self.profile({("main", "a::" * 60 + "f"): 1, ("main", "v8::Marking"): 1})
        self.show(fragment="#pattern=1")
        self.assertIn("takes too long", self.search("(.*::)*Marking$"))
        self.assertIn("total 50.00%", self.search("::Marking$"))

    def test_a_frame_shows_its_heaviest_line(self):
        recording, dump = self.start()
        dump.load(at(1), CODE, "A.fib(int)", lines=[(CODE + 0x20, 7, "A.java"),
                                                    (CODE + 0x80, 9, "A.java")])
        # The outer call's heaviest stack has no line, and the next has line 7; but 9 weighs most.
        for offset, callers, count in ((0x10, [], 5), (0x30, [], 3), (0x90, [], 2), (0xa0, [], 2),
                                       (0x10, [CODE + 0x90], 1)):
            for _ in range(count):
                recording.sample(at(2), PID, CODE + offset, callers)
        dump.write(self.dir)
        recording.write(self.dir / "perf.data")
        self.show()
        for row in 2, 3:
            self.assertEqual(self.name_at(.99, row), "A.fib(int)")
            self.assertRegex(self.text("tip-line"), "^Heaviest line.*: A.java:9$")

    def test_the_legend_says_what_its_shares_are_of(self):
        self.profile(STACKS)
        self.show()
        self.assertRegex(self.words("legend"), "^Self, whole profile: JIT 30.00%")
        self.click_on("#legend button")
        self.assertEqual(self.text("matched"), "Whole profile: total 100.00%, self 30.00%")
        self.click(.8, 3)
        self.assertRegex(self.words("legend"), "^Self, zoom: JIT 100.00%")
        self.assertEqual(self.text("matched"), "Whole profile: total 100.00%, self 30.00% · "
                                               "Zoom: total 100.00%, self 100.00%")

    def test_keys_alone_reach_a_frame_and_copy_its_whole_name(self):
        long = "lex" + "_and_more" * 100
        self.profile({**STACKS, ("main", "parse", long): 2})
        self.show()
        self.assertNotEqual(self.browser.clipboard(), long)
        visited = []
        for key in "Up Up Up Up Right Right Right Down Up Right Right Up".split():
            self.press(f"Arrow{key}")
            visited.append(self.text("tip-name").split()[0][:5])
        self.assertEqual(visited, "all vm main JS:*f JS:^f parse parse main JS:*f JS:^f parse "
                                  "lex_a".split())
        self.assertIn("Total 16.67% 2 samples", self.words("tip"))
        self.press("c", CTRL)
        self.browser.wait_until("byId('copy').textContent !== 'Copy name'")
        self.assertEqual(self.browser.clipboard(), long)
        self.press("Enter")
        self.assertEqual(self.zoomed(), ["vm", "main", "parse", long])

    def test_matches_are_numbered_and_esc_undoes_one_zoom(self):
        self.profile(SHARED)
        self.show()
        self.search("zero")
        for modifiers, position, caller in ((0, "1 of 2", "b"), (0, "2 of 2", "alloc"),
                                            (0, "1 of 2", "b"), (SHIFT, "2 of 2", "alloc")):
            self.press("Enter", modifiers)
            self.assertEqual((self.text("position"), self.zoomed()[-2]), (position, caller))
        self.press("Escape")
        self.press("Escape")
        self.click(.1, 3)
        self.click(.9, 5)
        for path in ["vm", "main", "a"], []:
            self.press("Escape")
            self.assertEqual(self.zoomed(), path)

    def test_a_link_holds_in_the_next_export(self):
        self.profile(STACKS)
        self.show()
        self.click(.8, 3)
        self.search("lex")
        self.click_on("#flip")
        fragment = self.browser.evaluate("location.hash")
        self.assertEqual(fragment, "#path=vm&path=main&path=parse&search=lex&flip=1")
        self.profile({("main", "added", "parse"): 10, **STACKS})
        self.show(fragment=fragment)
        self.assertEqual(self.zoomed(), ["vm", "main", "parse"])
        self.assertEqual(self.name_at(.9, -4), "lex")
        self.assertIn("Zoom: total 33.33%", self.text("matched"))
        self.profile({("main", "added"): 1})
        self.show(fragment=fragment)
        self.assertEqual(self.zoomed(), ["vm", "main"])
        self.assertIn("no “parse”", self.text("notice"))

    def test_a_resize_keeps_the_view_and_the_tooltip_fits_400_pixels(self):
        self.profile({tuple(f"f{i}_{'long' * 30}" for i in range(100)): 1})
        self.show()
        self.click(.5, 3)
        self.browser.evaluate("byId('scroller').scrollTop -= 30 * ROW")
        self.browser.wait_until("sheet.offset > 20 * ROW")

        def lowest():
            self.browser.move(100, self.bounds("#canvas")["bottom"] - 5)
            self.settle()
            return self.text("tip-name")

        name = lowest()
        for width, height in (900, 900), (400, 600):
            self.browser.resize(width, height)
            self.browser.wait_until(f"innerWidth === {width} && "
                                    "sheet.height === byId('scroller').clientHeight")
            self.assertEqual(lowest(), name)
        for selector in "#tip", "#tip tr > :last-child", "#pattern", "#copy":
            bounds = self.bounds(selector)
            self.assertTrue(0 <= bounds["left"] < bounds["right"] <= 400, selector)
            self.assertTrue(0 <= bounds["top"] < bounds["bottom"] <= 600, selector)

    def test_one_function_with_its_callers_and_callees(self):
        self.profile(SHARED)
        self.show()
        self.assertEqual(self.name_at(.3, 4), "alloc")
        self.press("f")
        self.assertEqual(self.name_at(.5, 0), "alloc")
        self.assertIn("Total 60.00% 6 samples", self.words("tip"))
        self.assertEqual([self.name_at(across, 1) for across in (.45, .6, .7)],
                         ["zero", "alloc", None])
        self.assertEqual([self.name_at(.8, -row) for row in range(1, 5)], ["a", "main", "vm", None])
        self.assertEqual(self.name_at(.9, -1), "b")
        self.assertIn("1 sample 0.00 ms 16.67% of the function", self.words("tip"))
        self.click(.9, -1)
        self.show(fragment=self.browser.evaluate("location.hash"))
        self.assertEqual([self.name_at(.1, row) for row in (1, 0, -1)], ["zero", "alloc", "b"])

    def test_bottom_up_starts_where_the_samples_stop(self):
        self.profile(SHARED)
        self.show()
        self.click_on("#bottom-up")
        self.assertEqual([self.name_at(across, -1) for across in (.65, .75, .95)],
                         ["zero", "alloc", "lock"])
        self.assertEqual([self.name_at(.5, -row) for row in range(7)],
                         ["all", "zero", "alloc", "a", "main", "vm", None])
        self.name_at(.75, -1)
        self.assertRegex(self.words("tip"), "Total, all calls 60.00% .* Self, all calls 20.00%")
        self.press("Escape")
        self.assertEqual(self.name_at(.5, 2), "main")

    def test_thin_frames_are_announced_and_own_time_stays_exact(self):
        self.profile(CROWD)
        self.show()
        self.assertIn("frames below 0.015% are summed as [thin frames], where 50.00% of the stacks",
                      self.text("summary"))
        self.assertEqual(self.search("leaf"), "Whole profile: total at least 60.00%, self 60.00%")
        self.click_on("#bottom-up")
        self.assertEqual([self.name_at(*at) for at in ((.59, -1), (.61, -1), (.4, -2), (.55, -2))],
                         ["leaf", "other", "hot", "[thin frames]"])

    def test_a_comparison_gives_both_figures_and_shows_what_is_gone(self):
        self.show("--value", "count", *self.two_profiles())
        self.assertIn("20.00% of that is in stacks that are gone", self.text("summary"))
        for across, colour, figures in (
                (.1, (0x5a, 0xa2, 0xf0), "200 samples before 100 samples now -50.00% Self"),
                (.3, (0xdd, 0xe1, 0xe6), "100 samples before 104 samples now +4.00%, within noise"),
                (.7, (0xf2, 0x6d, 0x5f), "100 samples before 200 samples now +100.00% Self"),
                (.95, (0xf2, 0x6d, 0x5f), "0 samples before 46 samples now new")):
            self.assertEqual(self.colour_at(across, 3)[:3], colour)
            self.name_at(across, 3)
            self.assertIn(figures, self.words("tip"))
        self.click_on("#old")
        self.assertEqual(self.name_at(.5, 3), "gone")
        self.assertIn("100 samples before 0 samples now gone", self.words("tip"))

    def test_kinds_and_tiers_have_their_own_colours(self):
        names = ("JS:*f", "JS:+f", "JS:^f", "JS:~f", "stub")
        recording = self.profile({(name,): 1 for name in names})
        kernel = 0xffffffff81000000
        recording.sample(at(3), PID, kernel, misc=perfdata.KERNEL,
                         chain=[perfdata.CONTEXT_KERNEL, kernel])
        (self.dir / "a.c").write_text("int main(void) { return 0; }")
        self.call(self.need("gcc"), "-pie", "-fPIE", "a.c", "-o", "a")
        main = re.search(r"(\w+) T main", self.call("nm", "a").out)[1]
        recording.mmap(at(3), PID, 2 * CODE, 1 << 20, self.dir / "a")
        for _ in range(2):
            recording.sample(at(4), PID, 2 * CODE + int(main, 16))
        recording.write(self.dir / "perf.data")
        self.show()
        self.assertEqual(self.words("legend"), "Self, whole profile: "
                         "Kernel 12.50% Native 25.00% JIT 12.50% JIT, interpreted 12.50% "
                         "JIT, baseline 12.50% JIT, mid-tier 12.50% JIT, optimised 12.50%")
        colours = {self.colour_at((i + .5) / 8, 2)[:3] for i in range(8)}
        self.assertEqual(len(colours), 7)
        for one, other in itertools.combinations(colours, 2):
            self.assertGreater(sum(abs(a - b) for a, b in zip(one, other)), 30)

    def test_names_that_look_like_markup_stay_text(self):
        self.profile({tuple(HOSTILE): 1}, comm="<script>")
        self.show("--title", HOSTILE[0])
        self.assertEqual([self.name_at(.5, row) for row in range(1, 7)], ["<script>", *HOSTILE])
        self.assertEqual(self.text("title"), HOSTILE[0])
        self.assertIn("total 100.00%", self.search("<script>window"))
        self.assertEqual(self.browser.evaluate(
            "[window.broken ?? 0, document.querySelectorAll('script, img').length]"), [0, 1])

    def test_the_work_of_drawing_follows_the_pixels_and_not_100000_stacks(self):
        self.profile(dict.fromkeys(itertools.product(
            *([f"{level}{i}" for i in range(10)] for level in "abcde")), 1))
        self.show()
        self.assertIn("100,000 samples", self.text("summary"))
        painted = self.browser.evaluate("""{
            const context = document.getElementById('canvas').getContext('2d');
            let calls = 0;
            context.fillRect = () => calls++;
            draw();
            delete context.fillRect;
            calls;
        }""")
        self.assertIn(painted, range(1000, 5000))
        self.assertIn("total 10.00%", self.search("e7"))
        for row in range(2, 6):
            self.click(.35, row)
        self.assertEqual([self.name_at(.75, row) for row in range(2, 7)],
                         ["a3", "b3", "c3", "d3", "e7"])
