# SPDX-License-Identifier: GPL-2.0-only
"""What perf 6.12 prints for generated recordings, kept in tests/expected for machines without it.

A test has one file, with a section for each output. So that the files stay small, a section holds
the output's first lines and a digest of the whole.
"""
import hashlib
import re
from pathlib import Path

FOLDER = Path(__file__).resolve().parents[1] / "expected"
HEAD = "# SPDX-License-Identifier: GPL-2.0-only\n# Written from perf 6.12; see testing.md.\n"
SHOWN_LINES = 16
# These depend on when the recording was written, and on the length of its folder's path.
VARYING = re.compile(r"(?m)^# (captured on|data size|feat offset) .*\n")


def abridged(text, folder):
    lines = VARYING.sub("", text.replace(str(folder), "DIR")).split("\n")
    digest = hashlib.sha1("\n".join(lines).encode()).hexdigest()
    shown = [line for line in lines if line.strip("# ")][:SHOWN_LINES]
    return ("".join(f"| {line[:160]}".rstrip() + "\n" for line in shown) +
            f"{len(lines)} lines, SHA-1 {digest}\n")


def read(test):
    """The test's sections, by their titles."""
    path = FOLDER / f"{test}.txt"
    parts = re.split(r"(?m)^\n\$ (.*)\n", path.read_text() if path.exists() else "")
    return dict(zip(parts[1::2], parts[2::2]))


def write(test, sections):
    FOLDER.mkdir(exist_ok=True)
    (FOLDER / f"{test}.txt").write_text(
        HEAD + "".join(f"\n$ {title}\n{text}" for title, text in sections.items()))
