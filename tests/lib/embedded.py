# SPDX-License-Identifier: GPL-2.0-only
"""Writers for the names that a recording can carry: ours, as Documentation/embedded-names.md has
version 1, and those of simpleperf and hiperf."""
import struct

FEATURE, SIMPLEPERF, SIMPLEPERF2, HIPERF = 250, 128, 132, 192
FILE, JIT_SOURCE, JIT_OWNERS = 1, 2, 3


def n(*values):
    out = bytearray()
    for value in values:
        while value > 127:
            out.append(value & 127 | 128)
            value >>= 7
        out.append(value)
    return bytes(out)


def d(value):
    out, value = bytearray(), (value + 2**63) % 2**64 - 2**63
    while not -64 <= value < 64:
        out.append(value & 127 | 128)
        value >>= 7
    return bytes(out) + bytes([value & 127])


def sized(data):
    return n(len(data)) + data


def strings(*texts):
    return b"".join(b"\0" if text is None else b"\1" + text.encode() + b"\0" for text in texts)


def listed(elements):
    return n(len(elements)) + b"".join(elements)


def feature(*sections, version=1):
    """Each section is a type and its bytes."""
    return b"PLNAMES\0" + n(version) + b"".join(
        n(kind, 0, len(data)) + sized(data) for kind, data in sections)


def section_sizes(data):
    """The unpacked size of each section, in a recording that ends with the feature."""
    at = data.rindex(b"PLNAMES\0") + 9
    while at < len(data):
        numbers = []
        for _ in range(4):
            end = next(i for i in range(at, len(data)) if data[i] < 128) + 1
            numbers.append(sum((byte & 127) << 7 * i for i, byte in enumerate(data[at:end])))
            at = end
        yield numbers[2]
        at += numbers[3]


def file(path, start, size, name, place, lines, kind=0):
    """One symbol, and one place in it whose frame has a frame pointer. lines: (function, file,
    line) each."""
    rules = [n(0, 4, 6) + d(16) + n(0), n(7, 2, 0) + d(-16) + n(0), n(17, 2, 0) + d(-8) + n(0)]
    return FILE, b"".join([
        n(kind, 0), strings(path), n(0, 0, 0, 0, 0), sized(b""),
        listed([d(start) + n(size, size) + strings(name, "raw_" + name, "raw_" + name)]),
        listed([strings(function, function, file) + n(line) for function, file, line in lines]),
        listed(rules),
        listed([d(place) + n(1) + d(0) + d(1) + n(len(lines), len(rules), 16, 0)]),
        listed([]), listed([])])


def jit_source(path, pid, functions, is_map=False, depth=2, inferred=None):
    """functions: (address, size, time, name, file, line) each. Its second half is inlined, in a
    chain of depth sites. The row for that half names inferred as inlined by V8."""
    contents, entries, end, last_time, last_pid, last_offset = b"", [], 0, 0, 0, 0
    for index, (address, size, time, name, file, line) in enumerate(functions):
        entries.append(d(address - end) + n(size) + d(time - last_time) + d(pid - last_pid) + n(0) +
                       d(len(contents) - last_offset) + n(size + 60, 0, 3))
        end, last_time, last_pid, last_offset = address + size, time, pid, len(contents)
        contents += b"".join([
            strings(name), n(index, address), sized(b"\x90" * size),
            listed([d(0) + d(line) + n(1) + strings(file, None),
                    d(size // 2) + d(1) + n(1, 3) + strings(inferred)]),
            listed([d(-1) + strings(name, file) + n(line, 1),
                    *[d(-1) + strings("inner", file) + n(line + 1, 1)] * (depth - 1)]),
            listed([d(0) + n(0), d(size // 2) + n(depth - 1)])])
    return JIT_SOURCE, b"".join([strings(path), n(is_map, 0, 62, pid, 3 * is_map), d(0),
                                 n(0, 0, 0, 0), sized(contents), listed(entries)])


def jit_owners(*owners):
    """Each is the number of a source, a pid and the name of the marker."""
    return JIT_OWNERS, listed([n(source, pid, 0) + strings(marker) + n(0)
                               for source, pid, marker in owners])


def simpleperf_file(path, kind, address, symbols, offset=None):
    """symbols: (address, size, name) each, here and below."""
    data = path.encode() + struct.pack("<xIQI", kind, address, len(symbols)) + b"".join(
        struct.pack("<QI", start, size) + name.encode() + b"\0" for start, size, name in symbols)
    data += b"" if offset is None else struct.pack("<Q", offset)
    return struct.pack("<I", len(data)) + data


def simpleperf_message(path, kind, address, symbols, offset):
    def message(*fields):
        return b"".join(n(number << 3 | 2) + sized(value) if isinstance(value, bytes) else
                        n(number << 3, value) * bool(value) for number, value in fields)

    data = message((1, path.encode()), (2, kind), (3, address),
                   *[(4, message((1, start), (2, size), (3, name.encode())))
                     for start, size, name in symbols], *[(6, message((1, offset)))] * (kind == 2))
    return struct.pack("<I", len(data)) + data


def hiperf_files(*files):
    """Each has the arguments of simpleperf_message()."""
    def text(string):
        return struct.pack("<I", len(string) + 1) + string.encode() + b"\0"

    return struct.pack("<I", len(files)) + b"".join(
        text(path) + struct.pack("<IQQ", kind, address, offset) + text("") +
        struct.pack("<I", len(symbols)) +
        b"".join(struct.pack("<QI", start, size) + text(name) for start, size, name in symbols)
        for path, kind, address, symbols, offset in files)
