# SPDX-License-Identifier: GPL-2.0-only
"""What the options of all commands share: negations and abbreviations."""
import re

from lib.harness import PLAIN
from lib.profiled import ProfileCase

COMMANDS = ["annotate", "buildid-list", "evlist", "inject", "report", "script"]


class Options(ProfileCase):
    def names(self, *command):
        done = self.call(*command, "-h", status=None)
        return re.findall(r"(?m)^ {4}(?:-\w, | {4})(--[\w-]+)", done.out + done.err)

    def meaning(self, command, flag):
        """The complaint about a missing value, or about one too many, has the option's name."""
        for words in [f"{flag}=1", "--frob"], ["--input=absent"] * (command != "jitdump") + [flag]:
            done = self.call(PLAIN, command, *words, status=None)
            self.assertNotIn("ambiguous", done.err)
            found = re.search(r"option '(\S+)' (takes no|needs a) value", done.err)
            if found:
                return found[1]
        return None

    def assert_abbreviations(self, program, command, spared=()):
        ours, theirs = self.names(PLAIN, command), self.names(program, command)
        for name in set(ours) & set(theirs):
            prefixes = (name[:size] for size in range(3, len(name)))
            shortest = next((prefix for prefix in prefixes
                             if sum(other.startswith(prefix) for other in theirs) == 1), None)
            # Only a prefix of several of our options is in doubt.
            if not shortest or shortest in ours or sum(n.startswith(shortest) for n in ours) == 1:
                continue
            if sum(other.startswith(shortest) for other in spared) != 1:
                with self.subTest(command=command, flag=shortest):
                    self.assertEqual(self.meaning(command, shortest), self.meaning(command, name))

    def test_the_abbreviations_of_the_last_release(self):
        for command in *COMMANDS, "export", "jitdump", "spe":
            self.assert_abbreviations(self.release(), command)
        self.assertEqual(self.meaning("script", "--de"), "--demangle")

    def test_perfs_abbreviations(self):
        for command in COMMANDS:
            self.assert_abbreviations(self.perf_6_12(), command,
                                      self.names(self.release(), command))
        self.assertEqual(self.meaning("inject", "--ji"), "--jit")

    def test_a_negation_restores_the_default(self):
        self.story(50)
        for command, undone in [("script", "-F tid --pid 20 --no-fields --no-pid"),
                                ("script", "--max-stack 1 --ns --no-max-st --no-ns"),
                                ("report", "-s comm --comms child --no-sort --no-comms")]:
            self.assertEqual(self.lite(command, *undone.split()).out, self.lite(command).out)
        self.assertEqual(self.lite("script", "--pid", "20", "--no-pid", "--pid", "10").out,
                         self.lite("script", "--pid", "10").out)

    def test_every_negation(self):
        """None crashes, and that of an option that needs a value leaves the default."""
        self.story(10)
        lines = {"c2c": "c2c report", "data": "data convert", "mem": "mem report"}
        for name in re.findall(r"(?m)^   ([a-z][\w-]+) ", self.lite("help").out):
            command = lines.get(name, name).split()
            operands = {"diff": ["perf.data"] * 2, "jitdump": ["absent"]}.get(name, [])
            plain = self.lite(*command, *operands, status=None)
            usage = self.lite(*command, "-h").out
            for option, value in re.findall(r"(?m)^ {4}(?:-\w, | {4})--([\w-]+)( <)?", usage):
                flag = f"--no-{option}".replace("no-no-", "")
                with self.subTest(command=name, flag=flag):
                    done = self.lite(*command, flag, *operands, status=None)
                    if value:
                        self.assertEqual((done.returncode, done.stdout, done.err),
                                         (plain.returncode, plain.stdout, plain.err))
