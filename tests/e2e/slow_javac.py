# SPDX-License-Identifier: GPL-2.0-only
"""How right the stacks of javac are, as it compiles Apache BCEL. It prints the figures."""
import re
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

from lib.java import NEWEST_JAVA, JavaCase, javac_arguments, share

MAIN = "com.sun.tools.javac.Main.main("
METHOD = re.compile(r"([\w$./]+\.[\w$<>]+)\((.*?)\)")


def reaches_main(stack):
    return any(name.startswith(MAIN) for name in stack)


def method_of(name):
    """Flight Recorder gives parameters without packages, and has other names for lambdas."""
    method, parameters = METHOD.match(name).groups()
    return re.sub(r"(\$\$Lambda).*\.", r"\1.", method), re.sub(r"[\w$]+\.", "", parameters)


class Javac(JavaCase):
    thread = "javac"

    def setUp(self):
        super().setUp()
        self.need_recording()
        self.need(NEWEST_JAVA)
        self.tools = Path(self.java).resolve().parent
        self.arguments = javac_arguments(self.dir, "java.xml/com/sun/org/apache/bcel/")

    def tell(self, figure):
        print(f"# {self.tools}: {figure}", file=sys.stderr)

    def assert_whole_and_named(self, stacks, least):
        frames = Counter()
        for stack, count in stacks.items():
            frames["named"] += count * sum(bool(METHOD.match(name)) for name in stack)
            frames["nameless"] += count * stack.count("Interpreter")
        whole, nameless = share(stacks, reaches_main), frames["nameless"] / frames.total()
        self.tell(f"{whole:.1%} of {stacks.total()} stacks reach main, and {nameless:.2%} of "
                  "Java frames are nameless")
        self.assertGreater(whole, least)
        self.assertLess(nameless, 0.01)

    def test_beside_flight_recorder(self):
        self.lite("record", "-q", "--keep-dumps", "--", self.tools / "javac",
                  "-J-XX:+UnlockDiagnosticVMOptions", "-J-XX:+DebugNonSafepoints",
                  "-J-XX:StartFlightRecording:filename=flight.jfr,settings=none,"
                  "+jdk.ExecutionSample#enabled=true,+jdk.ExecutionSample#period=1ms",
                  *self.arguments, timeout=600)
        dump = self.lite("jitdump", next(self.dir.rglob("jit-*.dump"))).out
        start = re.search(rf"(\S+) load .* {re.escape(MAIN)}", dump)[1]
        stacks = self.stacks("--time", f"{start},")
        self.assert_whole_and_named(stacks, 0.98)

        ours = Counter()
        for stack, count in stacks.items():
            for name in [name for name in stack if METHOD.match(name)][-1:]:
                ours[method_of(name)] += count
        printed = self.call(self.tools / "jfr", "print", "--events", "jdk.ExecutionSample",
                            "--stack-depth", "1", "flight.jfr").out
        theirs = Counter(map(method_of, re.findall(
            r'sampledThread = "main".*\n.*\n *stackTrace = \[\n *(\S+\(.*)', printed)))
        ranks = {method: rank for rank, (method, _) in enumerate(ours.most_common(), 1)}
        found = [ranks.get(method, len(ranks)) for method, _ in theirs.most_common(10)]
        self.tell(f"the ten hottest methods in Flight Recorder's {theirs.total()} samples have "
                  f"the ranks {found}")
        # The profile is flat, so the last of the ten have under 20 samples, and come by chance.
        self.assertGreaterEqual(sum(rank <= 20 for rank in found), 6, theirs.most_common(10))

    def test_attached_with_no_flags(self):
        with subprocess.Popen([self.tools / "javac", *self.arguments], cwd=self.dir, env=self.env,
                              stderr=subprocess.DEVNULL) as javac:
            time.sleep(1.5)
            self.lite("record", "-q", "-p", javac.pid, timeout=600)
        self.assertEqual(javac.returncode, 0)
        self.assert_whole_and_named(self.stacks(), 0.9)


class JavacOnNewestJava(Javac):
    java = NEWEST_JAVA
