# SPDX-License-Identifier: GPL-2.0-only
"""The tier marks of each runtime, as --merge-tiers takes them off."""
from lib.injecting import CODE, PID, InjectCase, at


class Tiers(InjectCase):
    def merged(self, *names):
        """One sample falls in each name. Returns the number of samples by merged name."""
        recording, dump = self.start()
        for number, name in enumerate(names):
            dump.load(at(1), CODE + 0x100 * number, name)
            recording.sample(at(2), PID, CODE + 0x100 * number)
        recording.write(self.dir / "perf.data")
        dump.write(self.dir)
        out = self.lite("report", "-q", "-n", "--no-children", "-g", "none", "-s", "sym", "-t", "|",
                        "--merge-tiers").out
        rows = (line.split("|") for line in out.splitlines() if line)
        return {name.strip().removeprefix("[.] "): int(count) for _, count, name in rows}

    def test_v8_marks_with_on_stack_replacement_and_primes(self):
        marks = [osr + tier + prime for osr in ("", "o") for tier in "~^+*" for prime in ("", "'")]
        self.assertEqual(self.merged(*(f"JS:{mark}f a.js:1:2" for mark in marks)),
                         {"JS:f a.js:1:2": 16})

    def test_a_v8_function_may_begin_with_o(self):
        self.assertEqual(self.merged("JS:open a.js:1", "JS:*open a.js:1", "JS:o*open a.js:1",
                                     "JS:*pen a.js:1"), {"JS:open a.js:1": 3, "JS:pen a.js:1": 1})

    def test_the_tags_of_node_18(self):
        self.assertEqual(self.merged("LazyCompile:*f a.js:1", "Function:^f a.js:1",
                                     "InterpretedFunction:f a.js:1", "Script:~ a.js:1",
                                     "Script:^ a.js:1"), {"JS:f a.js:1": 3, "Script: a.js:1": 2})

    def test_javascriptcore(self):
        self.assertEqual(
            self.merged("JSC-Baseline: f#AbCdEf", "JSC-DFG: f#AbCdEf", "JSC-FTL: f#AbCdEf",
                        "JSC-WasmBBQ: g", "JSC-WasmOMG: g", "JSC-InlineCache: f#AbCdEf"),
            {"JSC: f#AbCdEf": 3, "JSC-Wasm: g": 2, "JSC-InlineCache: f#AbCdEf": 1})
