# SPDX-License-Identifier: GPL-2.0-only
"""perf's own shell tests, run from the kernel's source with perf-lite behind the name perf.

They only grep, and would pass on little. So the wrapper keeps each report for a closer look."""
import re
import shlex
import shutil
from pathlib import Path

from lib.harness import TOP, UNDER_TEST, Case

# "perf test" gives the workload. It would spin for a second in each of some thirty runs, and is
# stopped once it has had an eighth of that on a CPU.
WRAPPER = """#!/bin/sh
case "$*" in
"test -w noploop")
    {perf} "$@" 60 &
    while sleep 0.05 && read -r _ _ _ _ _ _ _ _ _ _ _ _ _ ticks _ </proc/$!/stat; do
        [ "$ticks" -lt 12 ] || break
    done
    kill -ALRM $! && wait ;;
test*) exec {perf} "$@" ;;
record*) exec {recorder} "$@" ;;
report*)
    kept=$({mktemp} {kept}/XXXXXX)
    echo "$*" >"$kept"
    {lite} "$@" >>"$kept" || echo "$*" >>{kept}/../failed
    exec tail -n +2 "$kept" ;;
*) {lite} "$@" || echo "$*" >>{kept}/../failed ;;
esac
"""


class ShellTests(Case):
    def run_script(self, name, recorder):
        """Returns what the script printed, and each report as its command line and its text."""
        self.need_recording()
        self.need_no_emulator()
        perf, kept, mktemp = self.perf_6_12(), self.dir / "reports", shutil.which("mktemp")
        kernel = Path(self.call(TOP / "scripts/kernel-source").out.strip())
        kept.mkdir()
        (self.dir / "bin").mkdir()
        for program, text in [
                ("perf", WRAPPER.format(perf=perf, kept=kept, mktemp=mktemp,
                                        lite=shlex.join(map(str, UNDER_TEST)),
                                        recorder=shlex.join(map(str, recorder)))),
                # The scripts name /tmp, and one of them leaves its files there.
                ("mktemp", f"#!/bin/sh\nexec {mktemp} {self.dir}/data.XXXXXX\n")]:
            (self.dir / "bin" / program).write_text(text)
            (self.dir / "bin" / program).chmod(0o755)
        done = self.call("bash", kernel / "tools/perf/tests/shell" / name, timeout=600,
                         status=None, env={"PATH": f"{self.dir}/bin:{self.env['PATH']}"})
        self.assertEqual(done.returncode, 0, done.out + done.err[-2000:])
        self.assertFalse((self.dir / "failed").exists(), done.err[-3000:])
        return done.out, [path.read_text().split("\n", 1) for path in kept.iterdir()]

    def test_pipes(self):
        out, reports = self.run_script("pipe_test.sh", UNDER_TEST)
        self.assertEqual((out.count("[Success]"), len(reports)), (5, 27))
        for command, text in reports:
            if "--task" in command:
                self.assertRegex(text, r"(?m)^ +(\d+) +\1 +-?\d+ \| *perf$")
            else:
                shares = re.search(r"(?m)^ +([\d.]+)% .*perf +\[\.\] noploop$", text)
                self.assertGreater(float(shares[1]) if shares else 0, 25, text[:2000])

    def check_compression(self, recorder):
        out, reports = self.run_script("record+zstd_comp_decomp.sh", recorder)
        self.assertRegex(out, r"# compressed : Zstd,(.|\n)*COMPRESSED events: +[1-9]")
        tables = [text for command, text in reports if "comm,dso,sym" in command]
        self.assertEqual(len(tables), 2)
        for text in tables:
            self.assertRegex(text, r"(?m)^ *dd +\S+ +\[[.k]\] ")

    def test_our_compressed_recording(self):
        self.check_compression(UNDER_TEST)

    def test_perfs_compressed_recording(self):
        self.check_compression([self.perf_6_12()])
