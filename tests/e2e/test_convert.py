# SPDX-License-Identifier: GPL-2.0-only
"""data convert --to-json."""
import json
import os
import re

from e2e.test_dump import tracing_data
from lib import perfdata
from lib.injecting import CODE, PID, at
from lib.profiled import ProfileCase

CONVERT = ["data", "convert", "--to-json"]
VERSION, CPUID, CMDLINE = 5, 9, 11


class Json(ProfileCase):
    has_expected_outputs = True

    def samples(self, *options):
        return json.loads(self.lite(*CONVERT, "-", *options).stdout)["samples"]

    def assert_as_perf(self, recording):
        """perf needs every string of the header."""
        recording.features.update({
            VERSION: recording.string("6.12"), CPUID: recording.string("x"),
            CMDLINE: recording.pack("I", 2) + recording.string("perf") + recording.string('"a\\')})
        os.utime(recording.write(self.dir / "perf.data"), (2 * 10**9, 2 * 10**9))

        def ask(perf):
            self.perf(perf, *CONVERT, "theirs.json")
            return (self.dir / "theirs.json").read_text()

        self.assertIn(" samples to ours.json", self.lite(*CONVERT, "ours.json").err)
        self.assert_as_perf_6_12(CONVERT, (self.dir / "ours.json").read_text(), ask)

    def test_chains_as_perf_writes_them(self):
        fields = perfdata.USUAL | perfdata.ID | perfdata.CPU
        recording = perfdata.Recording([
            perfdata.Event(fields, ids=[1]),
            perfdata.Event(fields & ~perfdata.CALLCHAIN, ids=[2], config=1, name="task-clock")])
        one = self.library("one", CODE)
        recording.comm(at(0), PID, "server")
        # The padding keeps the sizes in the header the same in any folder.
        recording.mmap(at(0), PID, CODE, 1 << 20, f"/.{self.dir}/libone.so".ljust(300, "\0"))
        recording.sample(at(3), PID, one[0], [one[1], 0x1234], cpu=1)
        recording.sample(at(2), PID, one[2], event=1, tid=PID + 1)
        recording.sample(at(4), PID, one[3], chain=[])
        self.assert_as_perf(recording)

    def test_the_fields_of_a_tracepoint(self):
        recording = perfdata.Recording([
            perfdata.Event(perfdata.USUAL | perfdata.ID | perfdata.RAW, [id], type=2, config=id,
                           name=f"demo:e{id}") for id in (1, 2)])
        recording.features[1] = tracing_data(recording, "+-")
        for event in 0, 1:
            recording.sample(at(event), PID, CODE, event=event,
                             raw=recording.pack("HHii", event + 1, 0, -5, 7))
        recording.write(self.dir / "perf.data")
        self.assertEqual([sample["n"] for sample in self.samples()], ["-5", "-5"])

    def test_public_recordings(self):
        """Without names: perf takes this machine's kernel and vDSO for theirs."""
        def comparable(name):
            result = json.loads((self.dir / name).read_text())
            for sample in result["samples"]:
                sample["callchain"] = [frame["ip"] for frame in sample["callchain"]]
            return result

        perf = self.perf_6_12()
        paths = [path for path in self.outside_files("PERF_LITE_RECORDINGS")
                 if re.search("linuxtracepoints|hybrid|group_desc|sleep.data", path.name)]
        for path in paths or self.skipTest("none of the recordings for this test is there"):
            self.lite(*CONVERT, "ours.json", "-f", "-i", path)
            self.perf(perf, *CONVERT, "theirs.json", "-f", "-i", path)
            self.assertEqual(comparable("ours.json"), comparable("theirs.json"), path)

    def test_jit_code_and_odd_names(self):
        recording, dump = self.start()
        dump.load(at(1), CODE, b'caf\xc3\xa9 "\\\x1b\xff')
        recording.sample(at(2), PID, CODE + 1)
        recording.write(self.dir / "perf.data")
        dump.write(self.dir)
        self.assertEqual(self.samples()[0]["callchain"], [
            {"ip": f"{CODE + 1:#x}", "symbol": 'café "\\\\x1b\\xff', "dso": "vm-jit.so"}])

    def test_filters_and_any_number_of_threads(self):
        self.story(4000)
        self.assert_same_on_any_threads(*CONVERT, "-")
        everything = self.samples()
        self.assertEqual(len(everything), 4000)
        self.assertEqual(self.samples("--time", "103,", "--tid", "11"), [
            sample for sample in everything
            if sample["tid"] == 11 and sample["timestamp"] >= at(3000)])
        self.assertEqual(self.samples("--tid", "5"), [])
        self.assertEqual(self.samples("--focus", "two_1"), [
            sample for sample in everything
            if "two_1" in (frame.get("symbol") for frame in sample["callchain"])])

    def test_no_file_is_lost(self):
        self.story(50)
        (self.dir / "old.json").write_text("old")
        self.assertIn("--force", self.lite(*CONVERT, "old.json", status=1).err)
        self.assertIn("perf.data", self.lite(*CONVERT, "perf.data", "-f", status=1).err)
        (self.dir / "cut.data").write_bytes((self.dir / "perf.data").read_bytes()[:-1000])
        self.lite(*CONVERT, "old.json", "-f", "-i", "cut.data", status=1)
        self.assertEqual((self.dir / "old.json").read_text(), "old")
        self.lite(*CONVERT, "old.json", "-f")
        self.assertEqual(len(json.loads((self.dir / "old.json").read_text())["samples"]), 50)

    def test_refusals(self):
        for words, cause in [("data", "'convert'"), ("data convert", "--to-json"),
                             ("data convert --to-ctf x", "perf's option '--to-ctf'")]:
            self.assertIn(cause, self.lite(*words.split(), status=129).err)
