# SPDX-License-Identifier: GPL-2.0-only
"""The program under test, on several threads, must do just what the plain one does on one.

scripts/thread-test and scripts/cross-test put other builds in its place."""
from lib.harness import PLAIN, UNDER_TEST
from lib.tour import COMMANDS, TourCase


class AlikeCase(TourCase):
    def assert_alike(self, commands, **options):
        for command in commands:
            with self.subTest(command=command):
                self.assertEqual(
                    self.outcome(UNDER_TEST, command, env={"PERF_LITE_THREADS": "4"}, **options),
                    self.outcome([PLAIN], command, env={"PERF_LITE_THREADS": "1"}, **options))


class Generated(AlikeCase):
    def test_inputs_large_enough_for_every_thread(self):
        self.furnish(17000, nr_idle=4000)
        self.assert_alike(COMMANDS)

    def test_big_endian_inputs(self):
        self.furnish(order=">")
        # No objdump reads the x86 code of a big-endian machine.
        self.assert_alike(command for command in COMMANDS if command != "annotate")
