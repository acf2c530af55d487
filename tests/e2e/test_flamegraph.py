# SPDX-License-Identifier: GPL-2.0-only
"""The flame graph as a file, and as Chromium shows it to someone with a mouse and keys."""
import itertools
import re
import shutil
from xml.etree import ElementTree

from lib import perfdata
from lib.browser import Browser
from lib.injecting import CODE, PID, at
from lib.views import SVG, ViewCase

# From the left: JS:*f has 50%, JS:^f 20%, and parse 30%, of which a third is lex's.
STACKS = {("main", "JS:*f a.js:1"): 5, ("main", "JS:^f a.js:1"): 2, ("main", "parse"): 2,
          ("main", "parse", "lex"): 1}
HOSTILE = ["<script>window.broken = 1</script>", "]]></script><script>window.broken = 1//",
           '"><img src="http://localhost:9/" onerror="window.broken = 1">', "&amp; \\\" '",
           "</metadata>"]
ROW, MARGIN = 19, 12


class Still(ViewCase):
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


class InChromium(ViewCase):
    def show(self, *options):
        program = shutil.which("google-chrome") or self.need("chromium")
        self.browser = Browser(program, self.dir / "browser", dict(self.env, TMPDIR=str(self.dir)))
        self.addCleanup(self.browser.close)
        self.lite("export", "-o", "a.svg", *options)
        self.browser.open((self.dir / "a.svg").as_uri())
        self.addCleanup(self.assert_no_errors_and_no_requests)
        self.settle()

    def assert_no_errors_and_no_requests(self):
        self.assertEqual(self.browser.seen("Runtime.exceptionThrown"), [])
        self.assertEqual([sent["request"]["url"]
                          for sent in self.browser.seen("Network.requestWillBeSent")],
                         [(self.dir / "a.svg").as_uri()])

    def settle(self):
        self.browser.wait_until("state.focus === Number(location.hash.slice(1)) && !frame")

    def text(self, id):
        return self.browser.evaluate(f"document.getElementById('{id}').innerText")

    def bounds(self, selector):
        return self.browser.evaluate(
            f"document.querySelector('{selector}').getBoundingClientRect().toJSON()")

    def point(self, across, row):
        """Row 0 is "all", and row 1 has the threads."""
        canvas = self.bounds("#canvas")
        return (MARGIN + across * (canvas["width"] - 2 * MARGIN),
                canvas["bottom"] - MARGIN - (row + .5) * ROW)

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

    def press(self, key):
        self.browser.press(key)
        self.settle()

    def search(self, text):
        self.click(.5, 20)
        self.press("/")
        self.browser.type(text)
        self.settle()
        return self.text("matched")

    def test_hover_gives_counts_dso_and_line(self):
        self.profile(STACKS)
        self.show()
        self.assertEqual([self.name_at(.8, row) for row in range(6)],
                         ["all", "vm", "main", "parse", None, None])
        self.name_at(.8, 3)
        self.assertEqual(self.text("tip").split(), (
            "parse JIT · vm-jit.so file3.js:2 Total 30.00% 3 samples 0.00 ms "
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
        # A stack with two matches counts once; text that is in a name is no pattern.
        for text, share in (("parse|lex", "Matched 30.00%"), ("JS:*f", "Matched 50.00%"),
                            ("js:", "Matched 70.00%"), ("LEX", "No match"), ("(", "No match"),
                            ("all", "No match"), ("^l.x$", "Matched 10.00%"),
                            ("pars", "Matched 30.00%")):
            self.assertEqual(self.search(text), share, text)
        self.assertNotEqual(self.colour_at(.1, 3), before[0])
        self.assertEqual(self.colour_at(.8, 3), before[1])
        self.press("Enter")
        self.assertEqual(self.text("matched"), "Matched 30.00%, 100.00% of the zoom")
        self.press("Escape")
        self.press("Escape")
        self.assertEqual((self.text("matched"), self.colour_at(.1, 3)), ("", before[0]))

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
        self.assertEqual(" ".join(self.text("legend").split()),
                         "Kernel 12.50% Native 25.00% JIT 12.50% JIT, interpreted 12.50% "
                         "JIT, baseline 12.50% JIT, mid-tier 12.50% JIT, optimised 12.50%")
        colours = {self.colour_at((i + .5) / 8, 2)[:3] for i in range(8)}
        self.assertEqual(len(colours), 7)
        for one, other in itertools.combinations(colours, 2):
            self.assertGreater(sum(abs(a - b) for a, b in zip(one, other)), 30)
        self.click_on("#legend > :nth-child(2)")
        self.assertEqual(self.text("matched"), "Matched 25.00%")

    def test_names_that_look_like_markup_stay_text(self):
        self.profile({tuple(HOSTILE): 1}, comm="<script>")
        self.show("--title", HOSTILE[0])
        self.assertEqual([self.name_at(.5, row) for row in range(1, 7)], ["<script>", *HOSTILE])
        self.assertEqual(self.text("title"), HOSTILE[0])
        self.assertEqual(self.search("<script>window"), "Matched 100.00%")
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
        self.assertEqual(self.search("e7"), "Matched 10.00%")
        for row in range(2, 6):
            self.click(.35, row)
        self.assertEqual([self.name_at(.75, row) for row in range(2, 7)],
                         ["a3", "b3", "c3", "d3", "e7"])
