# SPDX-License-Identifier: GPL-2.0-only
"""Chooses the files that scripts/vendor puts into a kernel tree.

Sources are found by the layout and by their includes, so a new folder needs no line here."""
from __future__ import annotations

import re
import subprocess
from fnmatch import fnmatch
from pathlib import Path, PurePosixPath

TOP = Path(__file__).resolve().parents[1]

# Of these folders, only what matches KEPT is copied. Every other folder is the product's source.
SIFTED = ("Documentation/", "scripts/", "tests/")
KEPT = ["Documentation/*.txt", "Documentation/*.md", "Documentation/Makefile.include",
        "Documentation/examples/*.c", "scripts/completion.bash", "scripts/kernel/*.mk",
        "scripts/sources", "scripts/vendor", "scripts/vendored_files.py",
        "tests/Makefile.include", "tests/lib/*.[ch]", "tests/unit/*"]
# These serve the project's own development, and need what is left behind.
LEFT_OUT = [".checkpatch.conf", ".clang-tidy", "Documentation/benchmarks.md",
            "Documentation/building.md", "Documentation/testing.md"]

BUILTIN = "builtin-jitinj.c"
BUILTIN_SUPPORT = [".gitignore", "COPYING", "LICENSES/*", "Makefile", "scripts/kernel/engine.mk",
                   "scripts/kernel/perf.mk"]
BUILD_ENTRY = re.compile(r"^perf-lite-\S+ \+= (\S+)\n", re.MULTILINE)

# Each file's contents, by its path from the top of the copy.
Contents = dict[str, bytes]


def sources() -> list[str]:
    return subprocess.run([TOP / "scripts/sources"], check=True, capture_output=True,
                          text=True).stdout.splitlines()


def matches(name: str, patterns: list[str]) -> bool:
    return any(fnmatch(name, pattern) for pattern in patterns)


def folder_of(name: str) -> PurePosixPath:
    return PurePosixPath(name).parent


def text_of(name: str) -> str:
    return (TOP / name).read_text(encoding="utf-8")


def contents(names: list[str], readme: str) -> Contents:
    # A vendored copy has only the README that was chosen for it.
    if not (TOP / readme).exists():
        readme = "README.md"
    return {**{name: (TOP / name).read_bytes() for name in names},
            "README.md": (TOP / readme).read_bytes()}


def whole_program() -> Contents:
    """What builds, tests and documents perf-lite in a kernel tree."""
    return contents([name for name in sources() if name not in LEFT_OUT and
                     (matches(name, KEPT) or not name.startswith(SIFTED))],
                    "scripts/kernel/README.md")


def needed_by_builtin(names: list[str]) -> set[str]:
    """The C files and headers that the builtin may reach.

    'scripts/lint dialect' sees to it that x.c implements x.h, unless it includes an internal.h or
    has no header. Such a file may implement any header of its folder, or of the one above."""
    built = [str(folder_of(name) / entry).removesuffix(".o") + ".c"
             for name in names if name.endswith("/Build")
             for entry in BUILD_ENTRY.findall(text_of(name)) if entry.endswith(".o")]
    includes = {name: re.findall(r'^#\s*include\s+"(.*)"', text_of(name), re.MULTILINE)
                for name in names if name.endswith((".c", ".h"))}

    def may_implement(source: str, header: str) -> bool:
        own, folder = source.removesuffix(".c") + ".h", folder_of(source)
        if own in includes and f"{folder}/internal.h" not in includes[source]:
            return header == own
        return folder_of(header) == folder or (folder_of(header) == folder.parent and
                                               header in includes[source] and own not in includes)

    needed, queue = {BUILTIN}, [BUILTIN]
    for name in queue:
        reached = includes[name] + [source for source in built
                                    if name.endswith(".h") and may_implement(source, name)]
        queue += sorted(set(reached) - needed)
        needed.update(reached)
    return needed


def pruned_build_file(name: str, needed: set[str]) -> bytes:
    def if_needed(entry: re.Match[str]) -> str:
        path = str(folder_of(name) / entry[1])
        pattern = f"{path}/*.c" if entry[1].endswith("/") else path.removesuffix(".o") + ".c"
        return entry[0] if any(fnmatch(source, pattern) for source in needed) else ""

    return BUILD_ENTRY.sub(if_needed, text_of(name)).encode()


def builtin_alone() -> Contents:
    """What perf needs to link 'perf jitinj', with Build files that name nothing else."""
    names = sources()
    needed = needed_by_builtin(names)
    folders = {folder for name in needed if name.endswith(".c")
               for folder in PurePosixPath(name).parents}
    makefiles = [name for name in names if folder_of(name) in folders]
    files = contents([*needed, *(name for name in names if matches(name, BUILTIN_SUPPORT)),
                      *(name for name in makefiles if name.endswith("/Makefile.include"))],
                     "scripts/kernel/README.builtin.md")
    return files | {name: pruned_build_file(name, needed)
                    for name in makefiles if PurePosixPath(name).name == "Build"}


def builtin_manual() -> bytes:
    """inject's page, whole and under jitinj's name. 'perf --help' takes its summary from there."""
    own, shared = (text_of(f"Documentation/perf-lite-{name}.txt") for name in ("jitinj", "inject"))
    summary = re.findall(r"^perf-lite-jitinj - (.*)", own, re.MULTILINE)[0]
    body = re.sub(r"^include::(.*)\[\]\n", lambda line: text_of(f"Documentation/{line[1]}"),
                  shared.partition("\nDESCRIPTION\n-----------\n")[2], flags=re.MULTILINE)
    return ("// SPDX-License-Identifier: GPL-2.0-only\nperf-jitinj(1)\n==============\n\n"
            f"NAME\n----\nperf-jitinj - {summary}\n\n"
            "SYNOPSIS\n--------\n[verse]\n'perf jitinj' [<options>]\n\nDESCRIPTION\n-----------\n"
            "This is perf-lite's 'inject' command, with -j always on.\n\n" +
            body.replace("perf-lite inject -j", "perf jitinj")).encode()
