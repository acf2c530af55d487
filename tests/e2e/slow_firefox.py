# SPDX-License-Identifier: GPL-2.0-only
"""Our timelines in the Firefox Profiler's own loader.

It needs node 24 and profiler-cli on $PATH: npm install -g @firefox-devtools/profiler-cli."""
import json
import time

from lib.firefox import FirefoxCase
from lib.injecting import PID


class Loader(FirefoxCase):
    def load(self, *options):
        self.cli = self.need("profiler-cli")
        self.export(*options)
        self.addCleanup(self.call, self.cli, "stop", "--all")
        # On a busy machine this gives up before its daemon is ready, which goes on loading.
        self.call(self.cli, "load", "a.json.gz", status=None)
        for _ in range(100):
            if not self.call(self.cli, "profile", "info", status=None).returncode:
                return
            time.sleep(.2)
        self.fail("the profile was not loaded")

    def ask(self, *command):
        return json.loads(self.call(self.cli, *command, "--json").out)

    def functions(self):
        return {row["name"]: (row["selfSamples"], row["totalSamples"])
                for row in self.ask("thread", "functions")["functions"]}

    def test_threads_totals_and_markers(self):
        self.two_threads()
        self.load()
        threads = self.ask("thread", "list")["threads"]
        self.assertEqual([(thread["name"], thread["tid"], thread["markerCount"])
                          for thread in threads], [("vm", PID, 1), ("helper", PID + 1, 0)])
        self.call(self.cli, "thread", "select", threads[0]["threadHandle"])
        self.assertEqual(self.functions(), {"main": (0, 4), "work": (2, 4), "add": (1, 1),
                                            "Builtin:Add": (1, 1)})

    def test_waits_weigh_their_time(self):
        self.two_threads()
        self.load("--off-cpu", "--tid", PID)
        functions = self.functions()
        self.assertEqual((functions["[waiting]"], functions["main"]), ((20, 20), (0, 24)))

    def test_each_thread_of_a_real_program_has_all_its_samples(self):
        self.need("profiler-cli")
        path = self.record("node")
        self.load("-i", path, "--value", "count")
        tids = self.lite("script", "-i", path, "-F", "tid").out.split()
        threads = self.ask("thread", "list")["threads"]
        self.assertEqual({str(thread["tid"]) for thread in threads}, set(tids))
        for thread in threads:
            self.call(self.cli, "thread", "select", thread["threadHandle"])
            rows = self.ask("thread", "functions", "--limit", 10**6)["functions"]
            self.assertEqual(sum(row["selfSamples"] for row in rows),
                             tids.count(str(thread["tid"])))
