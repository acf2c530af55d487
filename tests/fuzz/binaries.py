# SPDX-License-Identifier: GPL-2.0-only
"""Small ELF files as seeds, from the compilers that are installed."""
import lzma
import shutil
import struct
import subprocess
import tempfile
import zlib
from pathlib import Path

CODE = """int other(int);
static inline __attribute__((always_inline)) int inner(int n) { return other(n) * other(-n); }
__attribute__((cold)) int rare(int n) { return inner(n) + 1; }
int _ZN1a4leafEi(int n) { return n ? inner(n) : rare(n); }
"""
# Without padding to whole pages, a library has a few kilobytes.
LIBRARY = ["-shared", "-Wl,-z,max-page-size=16,-z,noseparate-code,-z,norelro"]
BUILDS = [["gcc", "-gdwarf-4", *LIBRARY], ["gcc", "-gdwarf-5", "-gz", *LIBRARY],
          ["gcc", "-gdwarf-5", "-gsplit-dwarf", *LIBRARY], ["gcc", "-g", "-r"],
          ["clang", "-gdwarf-5", "--target=aarch64_be-linux-gnu", "-fuse-ld=lld", *LIBRARY],
          ["clang", "-gdwarf-5", "--target=i386-linux-gnu", "-fuse-ld=lld", *LIBRARY]]


def go_table():
    """Go 1.20's table of one function of 16 bytes, at the start of the text."""
    names, units, files = b"main.f\0\0", bytes(4), b"a.go\0\0\0\0"
    programs = bytes([0, 2, 16, 0, 8, 16, 0, 0])        # the values 0 and 3, over 16 bytes
    functions = struct.pack("<3I", 0, 12, 16) + struct.pack("<9I", 0, 0, 0, 0, 1, 1, 4, 0, 0)
    parts = [names, units, files, programs, functions]
    offsets = [72 + sum(map(len, parts[:i])) for i in range(len(parts))]
    return struct.pack("<IHBB8Q", 0xfffffff1, 0, 1, 8, 1, 1, 0, *offsets) + b"".join(parts)


def binaries():
    go = (".text; .fill 16; .section .go.buildinfo; .byte 0; .section .gopclntab; .byte " +
          ",".join(map(str, go_table())) + "\n")
    builds = [(command, "c", CODE) for command in BUILDS]
    with tempfile.TemporaryDirectory() as folder:
        for command, language, source in [*builds, (["gcc", "-s", *LIBRARY], "assembler", go)]:
            if command[0] == "clang" and not (shutil.which("clang") and shutil.which("ld.lld")):
                continue
            subprocess.run([*command, "-O2", "-fPIC", "-nostdlib", "-o", "seed", "-x", language,
                            "-"], input=source.encode(), cwd=folder, check=True)
            seed = Path(folder, "seed").read_bytes()
            yield seed
        yield lzma.compress(seed)


def streams():
    """A stored block, one with the fixed codes and one with its own."""
    for level, strategy in ((0, 0), (6, zlib.Z_FIXED), (6, 0)):
        packer = zlib.compressobj(level, strategy=strategy)
        yield packer.compress(CODE.encode() + go_table()) + packer.flush()
