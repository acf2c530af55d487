# SPDX-License-Identifier: GPL-2.0-only
"""report's fields, hierarchy, groups, rarer keys and filters, on generated recordings."""
import json

from lib import perfdata
from lib.injecting import CODE, PID, at
from lib.profiled import ProfileCase

READ, CGROUP = 8, 19
SAMPLE_CGROUP = 1 << 21
FLAT = "report --stdio --no-children -g none"
FORMAT = ("name: {name}\nID: {id}\nformat:\n"
          "\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n\n"
          "\tfield:int {number};\toffset:4;\tsize:4;\tsigned:1;\n"
          "\tfield:char comm[8];\toffset:8;\tsize:8;\tsigned:0;\n"
          "\tfield:__data_loc char[] path;\toffset:16;\tsize:4;\tsigned:0;\n\n"
          'print fmt: "{number}=%s", __print_symbolic(REC->{number}, {{ 255, "ALL" }})\n')


class LikePerf(ProfileCase):
    has_expected_outputs = True

    def test_fields(self):
        self.story(200)
        self.assert_like_perf(
            FLAT, "-F comm,dso,sym", "-F sample,period,overhead,sym -s period", "-F +period",
            "-F overhead,comm -s dso", "-F dso,overhead -t ;", "-s sample,period,dso",
            "-s comm,overhead,dso", "--show-cpu-utilization -s comm", "-w 10,4,0,7",
            "-F overhead_children,overhead_us,comm", "-F overhead,weight1,comm")
        self.assert_like_perf("report --stdio -g none", "-F overhead,overhead_children,sym")

    def test_keys(self):
        self.story(200)
        self.assert_like_perf(
            FLAT, "-s time,overhead,comm", "-s time --time-quantum 50ms --ns", "-s srcfile",
            "-q -s symoff", "-F overhead,dso,symbol_size", "-s addr")

    def test_hierarchy(self):
        self.story(200)
        self.assert_like_perf(
            "report --stdio -H", "-g none", "-g none -n -s {comm,dso},sym",
            "-g none --percent-limit 6", "-g none -t ; -s pid,dso", "-g none --group")

    def test_groups(self):
        self.story(200)
        self.assert_like_perf(FLAT + " --group", "", "-n -s sym", "--group-sort-idx 1 -s dso",
                              "--percent-limit 3", "-t ; -s comm")
        self.assert_like_perf("report --stdio --group", "-s dso")

    def test_filters(self):
        self.story(200)
        self.assert_like_perf(
            FLAT, "--percentage relative --comms worker", "--percentage relative -d libone.so",
            "-s comm -p two_[12]", "-s comm -p two_[12] -x")
        self.assert_like_perf("report --stdio --no-children", "--ignore-callees two_ -s sym",
                              "--percentage relative -S two_3,one_3 -s sym")

    def test_call_graphs(self):
        self.story(200)
        self.assert_like_perf(
            "report --stdio -s dso", "-g fractal", "--no-children -g fractal,15,callee",
            "--no-children -g fractal,10,caller,count", "--no-children -g graph,2,callee,address",
            "--no-children -g graph,2,callee,srcline -d libone.so,libtwo.so")


class Own(ProfileCase):
    def rows(self, *options):
        out = self.lite("report", "-q", "-g", "none", "-t", "|", *options).out
        return [tuple(cell.strip().removeprefix("[.] ") for cell in line.split("|"))
                for line in out.splitlines() if line]

    def jit_run(self, *stacks):
        """Each stack is a count and names, innermost first. None is an address without a name."""
        recording, dump = self.start()
        addresses = {None: 0x10}
        for count, *names in stacks:
            for name in set(names) - set(addresses):
                addresses[name] = CODE + 0x100 * len(addresses)
                dump.load(at(1), addresses[name], name)
            for _ in range(count):
                recording.sample(at(2), PID, addresses[names[0]], map(addresses.get, names[1:]))
        recording.write(self.dir / "perf.data")
        dump.write(self.dir)

    def test_unresolved_samples_and_callers_are_left_out(self):
        self.jit_run((3, "f", None, "main"), (1, "main"), (4, None, "main"))
        self.assertEqual(self.rows("-U", "-s", "sym"),
                         [("100.00%", "25.00%", "main"), ("75.00%", "75.00%", "f")])

    def test_symbol_filter(self):
        self.jit_run((1, "parse_a"), (3, "parse_b"), (4, "main"))
        for options in ["--symbol-filter", "rse_"], ["rse_"]:
            self.assertEqual(self.rows("-F", "overhead,sym", *options),
                             [("37.50%", "parse_b"), ("12.50%", "parse_a")])
        self.assertEqual(self.rows("-F", "overhead", "--percentage", "relative", "rse_"),
                         [("100.00%",)])

    def test_ignored_callees_leave_the_callers_whole(self):
        self.jit_run((3, "leaf", "sort", "cmp", "sort", "main"), (1, "main"))
        self.assertEqual(self.rows("--ignore-callees", "^sort$", "-s", "sym"),
                         [("100.00%", "25.00%", "main"), ("75.00%", "75.00%", "sort")])

    def test_a_hierarchy_has_graphs_on_its_last_level(self):
        self.jit_run((3, "f", "main"), (1, "main"))
        out = self.lite("report", "-q", "-H", "-s", "comm,sym").out
        self.assertEqual(out.split(), ["100.00%", "vm", "75.00%", "[.]", "f", "|", "---main", "f",
                                       "25.00%", "[.]", "main", "|", "---main"])

    def test_json_and_lang(self):
        self.jit_run((3, "JS:*f a.js:1", "JS:~g a.js:5"), (1, "JS:~g a.js:5"))
        event, = json.loads(self.lite("report", "--json", "--lang", "--no-children", "-F",
                                      "function,overhead_us").out)["events"]
        self.assertEqual([(row["function"], row["overhead_us"]) for row in event["rows"]],
                         [("f", 75), ("g", 25)])
        self.assertEqual(self.rows("--lang", "-H", "-s", "comm,function"),
                         [("100.00%", "vm"), ("75.00%", "f"), ("25.00%", "g")])

    def test_cgroups(self):
        recording = perfdata.Recording([perfdata.Event(perfdata.USUAL | SAMPLE_CGROUP)])
        recording.side_band(CGROUP, recording.words([7]) + perfdata.padded("/web\x1b"), at(0), PID)
        for cgroup in 7, 7, 7, 9, 9, 0:
            recording.sample(at(1), PID, CODE, last_fields=[cgroup])
        recording.write(self.dir / "perf.data")
        self.assertEqual(self.rows("-F", "sample,cgroup"),
                         [("3", "/web\\x1b"), ("2", "unknown"), ("1", "N/A")])

    def test_threads(self):
        recording = perfdata.Recording()
        recording.sample(at(1), 10, CODE)
        for time, tid, value in (3, 12, 5), (2, 1111, 1234567890), (4, 12, 6):
            recording.side_band(READ, recording.pack("iiQ", 10, tid, value), at(time), 10, tid)
        recording.write(self.dir / "perf.data")
        self.assertEqual(self.lite("report", "-T").out.splitlines()[-3:], [
            "# PID   TID   cpu-clock", "   10  1111  1234567890", "   10    12          11"])
        self.assertEqual(self.lite("report", "-T", "--pretty", "raw").out.splitlines()[-1],
                         "   10    12  cpu-clock    0          11")

    def tracepoints(self):
        events = [("open", "flags"), ("close", "fd")]
        recording = perfdata.Recording([
            perfdata.Event(perfdata.USUAL | perfdata.ID | perfdata.RAW, ids=[id], type=2, config=id,
                           name=f"demo:{name}") for id, (name, _) in enumerate(events, 1)])
        formats = [FORMAT.format(name=name, id=id, number=number).encode()
                   for id, (name, number) in enumerate(events, 1)]
        recording.features[1] = (
            b"\x17\x08Dtracing0.5\0\0\x08" + recording.pack("I", 4096) + b"header_page\0" +
            bytes(8) + b"header_event\0" + bytes(8) + recording.pack("II", 0, 1) + b"demo\0" +
            recording.pack("I", 2) +
            b"".join(recording.words([len(text)]) + text for text in formats) + bytes(8))
        # What follows a string's end does not count. The last path lies outside its sample.
        for event, number, comm, offset in [(0, 255, b"a b\0x", 20), (0, 255, b"a b\0y", 20),
                                            (0, 16, b"c", 20), (1, 3, b"c", 900)]:
            recording.sample(at(1), PID, CODE, event=event, raw=recording.pack(
                "HHi8sHH8s", event + 1, 0, number, comm, offset, 5, b"/etc"))
        recording.write(self.dir / "perf.data")

    def test_fields_of_tracepoints(self):
        self.tracepoints()
        for fields, rows in {
                "flags": [("2", "ALL"), ("1", "0x10"), ("1",)],
                "flags/raw,fd": [("2", "255"), ("1", "16"), ("1", "0x3")],
                "close.comm": [("3",), ("1", "c")],
                "%1.comm": [("2", "a b"), ("1", "c"), ("1",)],
                "trace_fields": [("2", "ALL", "a b", "/etc"), ("1", "0x10", "c", "/etc"),
                                 ("1", "0x3", "c", "N/A")]}.items():
            self.assertEqual(self.rows("-F", f"sample,{fields}"), rows)
        self.assertEqual(self.rows("-s", "flags", "-F", "sample,flags"),
                         self.rows("-s", "flags", "-F", "sample"))
        events = json.loads(self.lite("report", "--json", "--raw-trace").out)["events"]
        self.assertEqual(events[0]["rows"][0]["trace_fields"],
                         {"flags": "255", "comm": "a b", "path": "/etc"})
        self.assertIn("more than one event",
                      self.lite("report", "-s", "demo.comm", status=129).err)

    def test_what_a_recording_lacks(self):
        recording = perfdata.Recording([perfdata.Event(perfdata.IP | perfdata.TID)])
        recording.sample(0, PID, CODE)
        recording.write(self.dir / "perf.data")
        for options, cure in [("-s time", "record -T"), ("-s cgroup", "record --all-cgroups"),
                              ("-p main", "record -g"), ("-T", "record -s"),
                              ("-F weight1", "record -W"), ("-s trace_fields", "record -e"),
                              ("--socket-filter 0", "record --sample-cpu"),
                              ("--ignore-callees f", "record with -g")]:
            self.assertIn(cure, self.lite("report", *options.split(), status=1).err)

    def test_refusals(self):
        self.jit_run((1, "f"))
        for options, cause in [("-H -F sym", "--fields"), ("-H --json", "--json"),
                               ("--group --json", "--json"), ("-g address --lang", "--lang"),
                               ("-F nothing", "'nothing'"), ("-F +", "no key"), ("-w 1x", "'1x'"),
                               ("-H -s sample", "needs a key"), ("--time-quantum 0", "'0'"),
                               ("--percentage half", "'half'"), ("-p (", "(")]:
            done = self.lite("report", *options.split(), status=129)
            self.assertIn(cause, done.err)
            self.assertEqual(done.out, "")

    def test_any_number_of_threads(self):
        self.story(6000)
        self.assert_same_on_any_threads("report", "-H", "--group", "-p", "two", "-g",
                                        "fractal,5,address", "-s", "time,comm,symoff")
