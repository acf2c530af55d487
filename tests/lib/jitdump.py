# SPDX-License-Identifier: GPL-2.0-only
"""Writes jitdump files, sharing no code with perf-lite."""
import struct

LOAD, MOVE, DEBUG_INFO, CLOSE, UNWINDING = range(5)
INLINES = 827346260
EM_386, EM_S390, EM_X86_64, EM_AARCH64 = 3, 22, 62, 183


def as_bytes(text):
    return text if isinstance(text, bytes) else text.encode()


class Dump:
    def __init__(self, pid, order="<", machine=EM_X86_64, version=1, flags=0, header_size=40,
                 time=0):
        self.pid, self.order, self.index = pid, order, 0
        self.parts = [self.pack("6I2Q", 0x4a695444, version, header_size, machine, 0, pid, time,
                                flags).ljust(header_size, b"\xaa")]

    def pack(self, layout, *values):
        return struct.pack(self.order + layout, *values)

    def add(self, kind, time, body=b""):
        self.parts.append(self.pack("IIQ", kind, 16 + len(body), time) + body)

    def load(self, time, address, name, size=0x100, code=None, pid=None, index=None, lines=None):
        """lines: (address, line, [column,] file) each. Returns the code index."""
        code = b"\x90" * size if code is None else code
        self.index = self.index + 1 if index is None else index
        if lines is not None:
            self.add(DEBUG_INFO, time, self.pack("QQ", address, len(lines)) + b"".join(
                self.pack("QII", at, line, sum(column)) + as_bytes(file) + b"\0"
                for at, line, *column, file in lines))
        self.add(LOAD, time, self.pack("II4Q", pid or self.pid, pid or self.pid, address, address,
                                       len(code), self.index) + as_bytes(name) + b"\0" + code)
        return self.index

    def inlines(self, time, address, ranges, positions):
        """For the next load. ranges: (offset, position); positions: (caller, name, file, line)."""
        strings = sorted({text for position in positions for text in position[1:3] if text})
        self.add(INLINES, time, b"".join([
            self.pack("4Q", address, len(ranges), len(positions), len(strings)),
            *(self.pack("II", *entry) for entry in ranges),
            *(self.pack("iIi4I", caller, strings.index(name), strings.index(file) if file else -1,
                        0, 0, line, 0) for caller, name, file, line in positions),
            *(as_bytes(text) + b"\0" for text in strings)]))

    def move(self, time, old, new, index, size=0x100):
        self.add(MOVE, time, self.pack("II5Q", self.pid, self.pid, new, old, new, size, index))

    def unwinding(self, time, eh_frame, header=b"\x01\x1b\x03\x3b" + bytes(16)):
        size = len(eh_frame) + len(header)
        self.add(UNWINDING, time, self.pack("3Q", size, len(header), size) + eh_frame + header)

    def frame_pointer_tables(self, time, size):
        """x86-64 unwind tables for the next load: after its first 4 bytes, rbp is the frame."""
        cie = self.pack("I", 0) + b"\x01zR\0\x01\x78\x10\x01\x1b\x0c\x07\x08\x90\x01\0\0"
        start = -(size + -size % 8) - (4 + len(cie)) - 8
        fde = self.pack("IiI", len(cie) + 8, start, size) + b"\0\x44\x0c\x06\x10\x86\x02\0"
        self.unwinding(time, b"".join(self.pack("I", len(entry)) + entry
                                      for entry in (cie, fde, b"")))

    def batch_tables(self, time, addresses, size, paddings=(0,)):
        """One table for the next loads, as LLVM's ORC writes it. The functions take turns among
        the CIEs, of which there is one for each padding."""
        table, cies = bytearray(), []
        for padding in paddings:
            cies.append(len(table))
            table += self.pack("II", 12 + padding, 0) + b"\x01\0\x01\x78\x10\x0c\x07\x08"
            table += bytes(padding)
        for number, address in enumerate(addresses):
            table += self.pack("IIQQ", 20, len(table) + 4 - cies[number % len(cies)], address, size)
        body = b"\x01\x04\xff\xff" + self.pack("Q", 0x10000) + table + bytes(4)
        self.add(UNWINDING, time, self.pack("3Q", len(body), 12, 0) + body)

    def close(self, time):
        self.add(CLOSE, time)

    def bytes(self):
        return b"".join(self.parts)

    def write(self, folder, name=None):
        folder.mkdir(parents=True, exist_ok=True)
        path = folder / (name or f"jit-{self.pid}.dump")
        path.write_bytes(self.bytes())
        return path
