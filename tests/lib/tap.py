# SPDX-License-Identifier: GPL-2.0-only
"""Runs unittest modules, classes or methods and prints TAP: python3 -m lib.tap e2e.test_inject"""
import sys
import unittest


def flatten(suite):
    for test in suite:
        yield from flatten(test) if isinstance(test, unittest.TestSuite) else [test]


def main(names):
    tests = list(flatten(unittest.defaultTestLoader.loadTestsFromNames(names)))
    failed = False
    print(f"1..{len(tests)}")
    for number, test in enumerate(tests, 1):
        result = unittest.TestResult()
        test.run(result)
        for case, trace in result.errors + result.failures:
            print("\n".join("# " + line[:400] for line in f"{case}\n{trace}".splitlines()[:80]))
        name = test.id().split(".", 2)[-1]
        skip = f" # SKIP {result.skipped[0][1]}" if result.skipped else ""
        print("ok" if result.wasSuccessful() else "not ok", number, name + skip, flush=True)
        failed |= not result.wasSuccessful()
    return int(failed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
