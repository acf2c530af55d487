# SPDX-License-Identifier: GPL-2.0-only
"""As test_alike, on other people's files and on live recordings."""
from e2e import test_alike
from lib.tour import OUTPUT

ON_A_RECORDING = ["report -D --header -I", "script", "report", "spe --csv",
                  "export --format pprof", f"inject -j -o {OUTPUT}"]


class Real(test_alike.AlikeCase):
    def check(self, paths, commands):
        for path in paths:
            (self.dir / "input").unlink(missing_ok=True)
            (self.dir / "input").symlink_to(path)
            with self.subTest(path=path):
                self.assert_alike(commands, status=None)

    def test_recordings(self):
        self.check(self.outside_files("PERF_LITE_RECORDINGS"),
                   [f"{command} -f -i input" for command in ON_A_RECORDING])

    def test_dumps(self):
        self.check(self.outside_files("PERF_LITE_JITDUMPS"),
                   ["jitdump -v input", "jitdump --check -v input"])

    def test_spe_buffers(self):
        self.check(self.outside_files("PERF_LITE_SPE_BUFFERS"),
                   [f"spe --raw input {view}" for view in ("", "-D", "--csv")])

    def test_node_with_stack_dumps(self):
        # -B and --symfs keep out the running kernel, which an emulator does not share.
        self.check([self.record("node", "-B", "-k", "mono", "-F", "199", "--call-graph", "dwarf")],
                   [f"{command} -i node/perf.data --symfs /" for command in ON_A_RECORDING[1:]])
