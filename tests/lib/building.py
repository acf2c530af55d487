# SPDX-License-Identifier: GPL-2.0-only
"""For tests that build perf-lite elsewhere: copies, kernel trees, and the main job to try it on."""
import os
import shutil
from pathlib import Path

from lib.harness import TOP
from lib.injecting import CODE, PID, InjectCase, at

NOBODY = 65534
# What an outer 'make check', or its user, may have put into the environment.
BUILD_VARIABLES = """AR CC CFLAGS CPPFLAGS CROSS_COMPILE DESTDIR KERNEL_SOURCE LD LDFLAGS LLVM
    MAKELEVEL MFLAGS NO_DEMANGLE NO_NCURSES O OUTPUT Q V WERROR prefix srctree subdir""".split()


def files_under(folder):
    """Each file's bytes and execute bit, and each link's target, by relative path."""
    return {str(path.relative_to(folder)): os.readlink(path) if path.is_symlink() else
            (path.read_bytes(), bool(path.stat().st_mode & 0o100))
            for path in folder.rglob("*") if path.is_symlink() or path.is_file()}


class BuildCase(InjectCase):
    def setUp(self):
        super().setUp()
        for name in BUILD_VARIABLES:
            self.env.pop(name, None)
        self.dir.chmod(0o755)

    def make(self, folder, *arguments, **options):
        return self.call("make", f"-j{len(os.sched_getaffinity(0))}", "-C", folder, *arguments,
                         **{"timeout": 800, **options})

    def folder(self, name):
        (self.dir / name).mkdir(parents=True)
        return self.dir / name

    def copy_project(self, name):
        for source in self.call(TOP / "scripts/sources").out.splitlines():
            (self.dir / name / source).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(TOP / source, self.dir / name / source)
        return self.dir / name

    def copy_kernel(self, *patterns):
        """A scratch kernel tree with these parts of the real one."""
        found = self.call(TOP / "scripts/kernel-source", status=None,
                          env={"KERNEL_SOURCE": os.environ.get("KERNEL_SOURCE", "")})
        if found.returncode:
            self.skipTest(found.err.strip())
        kernel, tree = Path(found.out.strip()), self.folder("linux")
        if (kernel / "tools/perf-lite").exists():
            self.skipTest("the kernel tree has perf-lite already; set KERNEL_SOURCE to a plain one")
        parts = [path.relative_to(kernel) for pattern in patterns for path in kernel.glob(pattern)]
        self.call("cp", "-a", "--parents", *parts, tree, cwd=kernel)
        return tree

    def as_user(self, *command, **options):
        """Runs a command in the job's folder, without root's rights."""
        if os.geteuid() == 0:
            options.update(user=NOBODY, group=NOBODY, extra_groups=[])
        options["env"] = {"HOME": str(self.dir / "job"), **options.get("env", {})}
        return self.call(*command, cwd=self.dir / "job", **options)

    def assert_injects(self, *command, **options):
        """The command, run by an ordinary user, names JIT code for stock perf."""
        shutil.rmtree(self.dir / "job", ignore_errors=True)
        job = self.folder("job")
        recording, dump = self.start(marker=job / f"jit-{PID}.dump")
        dump.load(at(1), CODE, "hot")
        recording.sample(at(2), PID, CODE + 4)
        recording.write(job / "perf.data")
        dump.write(job)
        if os.geteuid() == 0:
            self.call("chown", "-R", f"{NOBODY}:{NOBODY}", job)
        done = self.as_user(*command, "-i", "perf.data", "-o", "perf.jit.data", **options)
        self.assertIn("1 JIT sample: 1 named", done.err)
        for perf in self.perfs():
            self.assertEqual(self.stacks(perf, job / "perf.jit.data", "-f"), [["hot+0x4"]])

    def global_names(self, path):
        return self.call("nm", "-g", "--defined-only", "--format=just-symbols", path).out.split()
