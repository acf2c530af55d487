# SPDX-License-Identifier: GPL-2.0-only
"""Branch stacks of a walk through a real library: python3 -m lib.branches FOLDER SAMPLES"""
import itertools
import random
import re
import struct
import subprocess
import sys
from pathlib import Path

from lib import perfdata as pd

PID, BASE, SIZE = 3_900_002, 0x7f00_0000_0000, 64
ANY_BRANCH, HEADER_BRANCH_STACK = 8, 15
MISPREDICTED, PREDICTED, IN_TX, ABORT = 1, 2, 4, 8
CONDITIONAL, CALL, RETURN = 1, 4, 6
FIELDS = pd.IP | pd.TID | pd.TIME | pd.PERIOD | pd.BRANCH_STACK


def flags(cycles, bits=PREDICTED, kind=0):
    return bits | cycles << 4 | kind << 20


def library(folder, functions):
    """Returns their addresses. Each eight bytes of a function are one line of walk.c."""
    (folder / "walk.s").write_text('.file 1 "walk.c"\n.text\n' + "".join(
        f".type f{i}, %function\nf{i}:\n" +
        "".join(f".loc 1 {10 * i + line + 1}\nnop\n.balign 8\n" for line in range(SIZE // 8)) +
        f".size f{i}, {SIZE}\n" for i in range(functions)))
    subprocess.run(["gcc", "-g", "-shared", "-nostdlib", "-Wl,-z,separate-code",
                    "-Wl,-Ttext=0x1000", "-Wl,-z,max-page-size=4096", "walk.s", "-o", "walk.so"],
                   cwd=folder, check=True)
    symbols = subprocess.run(["nm", "-n", folder / "walk.so"], capture_output=True, text=True,
                             check=True).stdout
    return [BASE + int(address, 16) for address in re.findall(r"(\w+) t f\d+", symbols)]


def start(folder, more_fields=0, order="<", branch_type=ANY_BRANCH):
    recording = pd.Recording([pd.Event(FIELDS | more_fields, type=0, name="cycles:u",
                                       branch_type=branch_type)], order)
    recording.features[HEADER_BRANCH_STACK] = b""
    recording.comm(1, PID, "walk")
    recording.mmap(2, PID, BASE, 1 << 20, folder / "walk.so")
    return recording


def walk(dice, functions):
    """Yields taken branches. A function may jump within itself, and then goes to one of two."""
    followers = {function: (dice.choice(functions), functions[i - 1])
                 for i, function in enumerate(functions)}
    here = functions[0]
    while True:
        if dice.random() < 0.9:
            yield here + 16, here + 32, flags(dice.randint(1, 4), kind=CONDITIONAL)
        is_usual = dice.random() < 0.95
        there = followers[here][is_usual]
        yield here + 56, there, flags(dice.randint(5, 12),
                                      PREDICTED if is_usual else MISPREDICTED, CALL)
        here = there


def main(folder, samples, depth=8):
    dice, functions = random.Random(1), library(folder, 500)
    recording, steps = start(folder), walk(dice, functions)
    bodies = []
    for _ in range(min(samples, 50_000)):
        stack = list(itertools.islice(steps, depth))[::-1]
        bodies.append((stack[0][1] + 8, recording.words([1000, depth, *itertools.chain(*stack)])))
    for time, (ip, body) in enumerate(dice.choices(bodies, k=samples), 10):
        recording.add(pd.SAMPLE, struct.pack("<QiiQ", ip, PID, PID, time) + body, pd.USER)
        if time % 1000 == 0:
            recording.round()
    recording.write(folder / "perf.data")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), int(sys.argv[2]))
