# SPDX-License-Identifier: GPL-2.0-only
"""Keeps the man pages, the completion and the table of flags in step with the option tables."""
import re
import shlex

from lib.harness import BUILD, PLAIN, TOP, Case

DOCUMENTATION = TOP / "Documentation"
FLAG = r"(?<![\w-])(?:--[\w-]+|-\w)"
USAGE_STATUS = 129


def options_in(help_text):
    """Each option's letter, or "", by its name. perf's -h has the same form as ours."""
    return {name: letter
            for letter, name in re.findall(r"(?m)^    (?:(-\w), |    )(--[\w-]+)", help_text)}


def flags_of(options):
    return sorted(filter(None, [*options, *options.values()]))


class ManualCase(Case):
    def commands(self):
        commands = re.findall(r"(?m)^   ([a-z0-9-]+) ", self.lite("help").out)
        self.assertIn("inject", commands)
        return commands

    def commands_with_options(self):
        return [name for name in self.commands() if name not in ("help", "version")]

    def options(self, command):
        return options_in(self.lite(command, "-h").out)


class Pages(ManualCase):
    def page(self, name):
        """As man shows it, with a paragraph to a line."""
        self.need("asciidoctor")
        done = self.call(self.need("man"), "--warnings", "-l", BUILD / "man" / name,
                         env={"MANWIDTH": "2000", "LC_ALL": "C.UTF-8"})
        self.assertEqual(done.err, "")
        return done.out

    def documented(self, page):
        """The flags that head an entry. --no-NAME stands for --NAME."""
        heads = re.findall(r"(?m)^ {7}(-\S+(?: <\S*)?(?:, -\S+(?: <\S*)?)*)\n {11}", page)
        return sorted({flag.replace("--no-", "--") for flag in re.findall(FLAG, " ".join(heads))})

    def test_each_page_has_its_commands_options(self):
        for command in self.commands_with_options():
            with self.subTest(command):
                options = self.options(command)
                self.assertEqual(self.lite(command, "--list-opts").out.split(), list(options))
                page = self.page(f"perf-lite-{command}.1")
                if command == "jitinj":
                    page = self.page("perf-lite-inject.1")
                self.assertEqual(self.documented(page), sorted(
                    flag.replace("--no-", "--") for flag in flags_of(options)))

    def test_the_first_page_has_every_command_option_and_variable(self):
        page = self.page("perf-lite.1")
        section = page.split("\nCOMMANDS\n")[1].split("\nOPTIONS\n")[0]
        self.assertEqual(re.findall(r"(?m)^ {7}(\S+)$", section), self.commands())
        self.assertEqual([flag for flag in self.documented(page) if flag.startswith("--")],
                         sorted(re.findall(FLAG, self.lite("help").out.splitlines()[1]
                                           .replace("--no-", "--"))))
        sources = "".join(path.read_text() for path in TOP.glob("util/**/*.c"))
        variables = set(re.findall(r'\bgetenv\("(\w+)"\)', sources)) - {"HOME", "TERM"}
        self.assertIn("PAGER", variables)
        self.assertEqual([name for name in variables if name not in page], [])

    def test_the_pages_convert_without_a_warning(self):
        done = self.call("make", "-s", "-C", TOP, f"O={self.dir}", "man",
                         f"ASCIIDOCTOR={self.need('asciidoctor')}")
        self.assertEqual(done.err, "")

    def test_references_lead_somewhere(self):
        for path in [*TOP.glob("*.md"), *DOCUMENTATION.glob("*.md"), *DOCUMENTATION.glob("*.txt")]:
            text = path.read_text()
            targets = [DOCUMENTATION / f"{page}.txt"
                       for page in re.findall(r"(perf-lite[a-z0-9-]*)\(1\)", text)]
            if path.suffix == ".md":
                targets += [path.parent / link for link in re.findall(r"\]\(([^#):]+)[#)]", text)]
            else:
                targets += [DOCUMENTATION / guide for guide in re.findall(r"[a-z-]+\.md\b", text)]
            self.assertEqual([str(target) for target in targets if not target.exists()], [], path)


class Completion(ManualCase):
    def complete(self, *words):
        """What bash offers for the last word. It passes "=" as a word of its own."""
        script = f""". "$0"; COMP_WORDS=({shlex.join(words)}); COMP_CWORD={len(words) - 1}
            _perf_lite {shlex.join([words[0], words[-1], words[-2]])}
            printf '%s\\n' "${{COMPREPLY[@]}}" """
        done = self.call("bash", "-c", script, TOP / "scripts/completion.bash",
                         env={"PATH": f"{PLAIN.parent}:{self.env['PATH']}"})
        self.assertEqual(done.err, "")
        return sorted(filter(None, done.out.splitlines()))

    def test_commands_and_options(self):
        for before in ([], ["help"], ["--no-pager"], ["--buildid-dir", "x"],
                       ["--buildid-dir", "=", "x"]):
            self.assertEqual(self.complete("perf-lite", *before, ""), self.commands())
        self.assertEqual(self.complete("perf-lite", "--no"), ["--no-pager"])
        for command in self.commands_with_options():
            self.assertEqual(self.complete("perf-lite", command, "--"),
                             sorted(self.options(command)))
        self.assertEqual(self.complete("perf-jitinj", "--jit-d"), ["--jit-dir", "--jit-dump"])

    def test_values(self):
        (self.dir / "my data").touch()
        (self.dir / "my folder").mkdir()
        for words, expected in ((["inject", "-i"], ["my data", "my folder"]),
                                (["inject", "--input", "="], ["my data", "my folder"]),
                                (["inject", "--jit-dir"], ["my folder"]),
                                (["inject", "--jit-line-bias"], []),
                                (["jitdump", "--check"], ["my data", "my folder"])):
            self.assertEqual(self.complete("perf-lite", *words, "my"), expected, words)


class FlagTable(ManualCase):
    def table(self):
        """By command: the options in both, those only in perf, and those only in perf-lite."""
        sections = (DOCUMENTATION / "perf-flags.md").read_text().split("\n## ")[1:]
        return {section.split()[0]: [
            {name: letter for letter, name in re.findall(r"`(?:(-\w) )?(--[\w-]+)`", row)}
            for row in re.findall(r"(?m)^\| (?:In both|Only in \S+) \|(.*)", section)]
            for section in sections}

    def test_it_has_our_options_and_the_rest_are_refused_by_name(self):
        for command, (both, theirs, ours) in self.table().items():
            with self.subTest(command):
                self.assertEqual(self.options(command), both | ours)
                for flag in flags_of(theirs):
                    self.assertIn(f"perf's option '{flag}' is not in",
                                  self.call(PLAIN, command, flag, status=USAGE_STATUS).err)

    def test_it_has_perfs_options(self):
        perf, table = self.perf_6_12(), self.table()
        shared = set(self.call(perf, "--list-cmds").out.split()) & set(self.commands_with_options())
        self.assertEqual(sorted(table), sorted(shared - {"archive", "jitinj"}))
        for command, (both, theirs, ours) in table.items():
            with self.subTest(command):
                words = [command, "report"] if command in ("c2c", "mem") else [command]
                done = self.call(perf, *words, "-h", status=None)
                options = options_in(done.out + done.err)
                # Some of perf's options depend on how it was built.
                self.assertLessEqual(both.items() - {("--tui", "")}, options.items())
                self.assertEqual(options.items() - (both | theirs).items(), set())
                self.assertEqual(set(flags_of(ours)) & set(flags_of(options)), set())
