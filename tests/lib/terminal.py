# SPDX-License-Identifier: GPL-2.0-only
"""For tests of the browser: perf-lite in a tmux server of the test's own."""
import re
import shlex
import time

from lib.harness import UNDER_TEST

PATIENCE = 30
# The shell outlives the program, to say how it ended and what it left of the terminal.
SHELL = """trap : INT; ulimit -c 0; stty -g >stty.before; {before}
sh -c 'echo $$ >pid; exec "$@"' sh {command}
status=$?; stty -g >stty.after; echo "ended with $status"; exec cat"""


class Terminal:
    def __init__(self, case, *arguments, size=(80, 24), before="", **env):
        self.case = case
        socket = case.dir / f"tmux{len(list(case.dir.glob('tmux*')))}"
        self.tmux = [case.need("tmux"), "-u", "-f", "/dev/null", "-S", socket]
        settings = {"TERM": "screen", "LC_ALL": "C.UTF-8", "NO_COLOR": "", "PERF_PAGER": "", **env}
        command = ["env", *(f"{name}={value}" for name, value in settings.items()),
                   *UNDER_TEST, *arguments]
        self.run("new-session", "-d", "-x", size[0], "-y", size[1], "sh", "-c",
                 SHELL.format(before=before, command=shlex.join(map(str, command))))
        case.addCleanup(self.run, "kill-server")

    def run(self, *words):
        return self.case.call(*self.tmux, *words, env={"TMUX": "", "LC_ALL": "C.UTF-8"}).out

    def screen(self, *options):
        return self.run("capture-pane", "-p", *options)

    def until(self, read, expected):
        """Waits until read(screen) gives what is expected."""
        deadline = time.monotonic() + PATIENCE
        while read(screen := self.screen()) != expected and time.monotonic() < deadline:
            time.sleep(0.01)
        self.case.assertEqual(read(screen), expected, "\n" + screen)
        return self

    def shows(self, *patterns):
        return self.until(lambda screen: [pattern for pattern in patterns
                                          if not re.search(pattern, screen, re.M)], [])

    def press(self, *keys):
        """tmux's names of keys, or else text. Escape must be the last, or it would mean Alt."""
        self.run("send-keys", *keys)
        return self

    def cursor_line(self):
        """The line, between the first and the last, that is in reverse video."""
        lines = self.screen("-e").splitlines()[1:-1]
        return next((re.sub("\033\\[[0-9;]*m", "", line) for line in lines
                     if re.search("\033\\[([0-9]+;)*7m", line)), "")

    def is_at(self, pattern):
        return self.until(lambda _: bool(re.search(pattern, self.cursor_line())), True)

    def resize(self, width, height):
        self.run("resize-window", "-x", width, "-y", height)
        return self

    def pid(self):
        return int((self.case.dir / "pid").read_text())

    def ends_with(self, status):
        """It has ended so, and has left the terminal as it found it."""
        self.shows("ended with").shows(f"ended with {status}$")
        self.case.assertEqual(*((self.case.dir / f"stty.{when}").read_text()
                                for when in ("before", "after")))
        self.case.assertEqual(self.run("display", "-p", "#{alternate_on} #{cursor_flag} "
                                       "#{keypad_cursor_flag}"), "0 1 0\n")
        return self

    def quit(self, nr_screens=1):
        return self.press(*"q" * nr_screens).ends_with(0)
