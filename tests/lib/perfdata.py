# SPDX-License-Identifier: GPL-2.0-only
"""Writes and takes apart perf.data, sharing no code with perf-lite."""
import struct
import subprocess
from collections import namedtuple

(IP, TID, TIME, ADDR, READ, CALLCHAIN, ID, CPU, PERIOD, STREAM_ID, RAW, BRANCH_STACK, REGS_USER,
 STACK_USER, WEIGHT, DATA_SRC, IDENTIFIER) = (1 << bit for bit in range(17))
USUAL = IP | TID | TIME | CALLCHAIN | PERIOD
MMAP, LOST, COMM, EXIT, FORK, SAMPLE, MMAP2 = 1, 2, 3, 4, 7, 9, 10
HEADER_ATTR, TRACING_DATA, BUILD_ID, ROUND, AUXTRACE_INFO, AUXTRACE = 64, 66, 67, 68, 70, 71
TIME_CONV, FEATURE, COMPRESSED, COMPRESSED2 = 79, 80, 81, 83
KERNEL, USER = 1, 2
CONTEXT_KERNEL, CONTEXT_USER = 2**64 - 128, 2**64 - 512
MONOTONIC = 1


def padded(text, size=8):
    data = text if isinstance(text, bytes) else text.encode()
    return data + b"\0" * (size - len(data) % size)


class Event:
    def __init__(self, sample_type=USUAL, ids=(), clockid=MONOTONIC, size=128, type=1, config=0,
                 name="cpu-clock", sample_id_all=True, period=1000, read_format=0, branch_type=0,
                 regs_user=0, stack_user=0, flag_bits=()):
        self.__dict__.update(locals())

    def attr(self, order):
        bits = [8, 9, 13, 23, 24, *self.flag_bits]
        bits += [18] * self.sample_id_all + [25] * (self.clockid is not None)
        flags = sum(1 << (bit if order == "<" else 63 - bit) for bit in bits)
        attr = struct.pack(order + "IIQQQQQIIQQQQIi", self.type, self.size, self.config,
                           self.period, self.sample_type, self.read_format, flags, 0, 0, 0, 0,
                           self.branch_type, self.regs_user, self.stack_user, self.clockid or 0)
        return attr.ljust(self.size, b"\0")[:self.size]


class Recording:
    """Records are added in file order. Times are in nanoseconds."""

    def __init__(self, events=None, order="<", arch="x86_64"):
        self.events = events or [Event()]
        self.order = order
        self.records = []
        self.features = {3: self.string("host"), 4: self.string("6.1.0"), 6: self.string(arch),
                         7: self.pack("II", 2, 2)}
        self.features[12] = self.pack("II", len(self.events), self.events[0].size) + b"".join(
            event.attr(order) + self.pack("I", len(event.ids)) + self.string(event.name) +
            self.words(event.ids) for event in self.events)

    def pack(self, layout, *values):
        return struct.pack(self.order + layout, *values)

    def words(self, values):
        return self.pack(f"{len(values)}Q", *values)

    def string(self, text):
        return self.pack("I", len(padded(text, 64))) + padded(text, 64)

    def encode(self, kind, body=b"", misc=0, payload=b""):
        return self.pack("IHH", kind, misc, 8 + len(body)) + body + payload

    def add(self, *arguments, **options):
        self.records.append(self.encode(*arguments, **options))

    def fields(self, event, fields):
        return b"".join(data for bit, data in fields if event.sample_type & bit)

    def side_band(self, kind, body, time, pid, tid=None, misc=0, cpu=0, event=0):
        event = self.events[event]
        id = self.words([event.ids[0] if event.ids else 0])
        if event.sample_id_all:
            body += self.fields(event, [
                (TID, self.pack("ii", pid, tid or pid)), (TIME, self.words([time])), (ID, id),
                (STREAM_ID, id), (CPU, self.pack("II", cpu, 0)), (IDENTIFIER, id)])
        self.add(kind, body, misc)

    def comm(self, time, pid, name, tid=None, exec=True):
        self.side_band(COMM, self.pack("ii", pid, tid or pid) + padded(name), time, pid, tid,
                       misc=exec << 13)

    def mmap(self, time, pid, start, size, name="//anon", pgoff=0, prot=5, flags=2, ino=0,
             misc=USER):
        self.side_band(MMAP2, self.pack("iiQQQIIQQII", pid, pid, start, size, pgoff, 0, 0, ino, 0,
                                        prot, flags) + padded(str(name)), time, pid, misc=misc)

    def fork(self, time, pid, parent, tid=None):
        self.side_band(FORK, self.pack("iiiiQ", pid, parent, tid or pid, parent, time), time,
                       parent)

    def exit(self, time, pid, parent=1, tid=None):
        self.side_band(EXIT, self.pack("iiiiQ", pid, parent, tid or pid, parent, time), time, pid,
                       tid)

    def sample(self, time, pid, ip, callers=(), tid=None, event=0, cpu=0, period=1000, misc=USER,
               addr=0, chain=None, raw=b"\0" * 4, branches=(), regs=(), stack=b"", weight=0,
               data_src=0, last_fields=()):
        """last_fields: the words of all that follows the data source."""
        event = self.events[event]
        id = self.words([event.ids[0] if event.ids else 0])
        chain = [CONTEXT_USER, ip, *callers] if chain is None else chain
        size = self.words([len(stack)])
        self.add(SAMPLE, self.fields(event, [
            (IDENTIFIER, id), (IP, self.words([ip])), (TID, self.pack("ii", pid, tid or pid)),
            (TIME, self.words([time])), (ADDR, self.words([addr])), (ID, id), (STREAM_ID, id),
            (CPU, self.pack("II", cpu, 0)), (PERIOD, self.words([period])),
            (CALLCHAIN, self.words([len(chain), *chain])),
            (RAW, self.pack("I", len(raw)) + raw),
            (BRANCH_STACK, self.words([len(branches)]) +
             b"".join(self.words([*branch, 0][:3]) for branch in branches)),
            (REGS_USER, self.words([2 if regs else 0, *regs])),
            (STACK_USER, size + stack + size if stack else size),
            (WEIGHT, self.words([weight])), (DATA_SRC, self.words([data_src]))]) +
            self.words(last_fields), misc)

    def round(self):
        self.add(ROUND)

    def auxtrace(self, trace, idx=0, tid=-1, cpu=0, offset=0, reference=0):
        self.add(AUXTRACE, self.pack("QQQIiiI", len(trace), offset, reference, idx, tid, cpu, 0),
                 payload=trace)

    def compress(self, kind=COMPRESSED, piece=100):
        """Packs all records into one zstd stream, cut into pieces of that size."""
        packed = subprocess.run(["zstd", "-c"], input=b"".join(self.records), check=True,
                                stdout=subprocess.PIPE).stdout
        self.records = []
        self.features[27] = self.pack("5I", 0, 1, 1, 4, 1 << 20)
        for at in range(0, len(packed), piece):
            part = packed[at:at + piece]
            self.add(kind, part if kind == COMPRESSED else
                     self.words([len(part)]) + part + b"\0" * (-len(part) % 8))

    def as_pipe(self):
        head = [self.encode(HEADER_ATTR, event.attr(self.order) + self.words(event.ids))
                for event in self.events]
        head += [self.encode(FEATURE, self.words([id]) + data)
                 for id, data in sorted(self.features.items()) + [(32, b"")]]
        return self.words([0x32454c4946524550, 16]) + b"".join(head + self.records)

    def as_file(self):
        ids, attrs = b"", b""
        for event in self.events:
            attrs += event.attr(self.order) + self.words([104 + len(ids), 8 * len(event.ids)])
            ids += self.words(event.ids)
        start = at = 104 + len(ids) + len(attrs)
        features, index = dict(self.features), []
        for record in self.records:
            if record[:4] == self.pack("I", AUXTRACE):
                index += [at, 48]
            at += len(record)
        if index:
            features[18] = self.words([len(index) // 2, *index])
        bitmap = sum(1 << id for id in features)
        front = self.words([0x32454c4946524550, 104, self.events[0].size + 16, 104 + len(ids),
                            len(attrs), start, at - start, 0, 0,
                            *(bitmap >> 64 * i & 2**64 - 1 for i in range(4))])
        at += 16 * len(features)
        table = b""
        for _, data in sorted(features.items()):
            table += self.words([at, len(data)])
            at += len(data)
        return b"".join([front, ids, attrs, *self.records, table,
                         *(data for _, data in sorted(features.items()))])

    def write(self, path, pipe=False):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(self.as_pipe() if pipe else self.as_file())
        return path


Record = namedtuple("Record", "offset type misc data")


class Parsed:
    """.attrs as (bytes, ids), .features by number, and .records without a pipe's header ones."""

    def __init__(self, data):
        self.data = data if isinstance(data, bytes) else data.read_bytes()
        self.order = "<" if self.data[:8] == b"PERFILE2" else ">"
        self.attrs, self.features, self.records = [], {}, []
        self.is_pipe = self.get("Q", 8) == (16,)
        if self.is_pipe:
            self.read_records(16, len(self.data))
            return
        entry, attrs, attrs_size, start, size = self.get("5Q", 16)
        for at in range(attrs, attrs + attrs_size, entry):
            self.attrs.append((self.data[at:at + entry - 16], self.section(at + entry - 16)))
        self.read_records(start, start + size)
        bitmap = self.get("4Q", 72)
        present = [id for id in range(256) if bitmap[id // 64] >> id % 64 & 1]
        self.features = {id: self.section(start + size + 16 * i) for i, id in enumerate(present)}

    def get(self, layout, at):
        return struct.unpack_from(self.order + layout, self.data, at)

    def section(self, at):
        start, size = self.get("QQ", at)
        return self.data[start:start + size]

    def read_records(self, at, end):
        while at < end:
            kind, misc, size = self.get("IHH", at)
            size += misc << 16 if 32768 <= kind < 65536 else 0      # simpleperf's sizes
            assert size >= 8
            # simpleperf puts its tracing data inside the record.
            if kind == AUXTRACE or (kind == TRACING_DATA and size <= 16):
                size += self.get("Q" if kind == AUXTRACE else "I", at + 8)[0]
            data = self.data[at:at + size]
            if self.is_pipe and kind == HEADER_ATTR:
                attr_size = self.get("I", at + 12)[0]
                self.attrs.append((data[8:8 + attr_size], data[8 + attr_size:]))
            elif self.is_pipe and kind == FEATURE:
                if data[16:]:
                    self.features[self.get("Q", at + 8)[0]] = data[16:]
            elif not (self.is_pipe and HEADER_ATTR < kind <= BUILD_ID):
                self.records.append(Record(at, kind, misc, data))
            at += size
        assert at == end

    def mappings(self):
        """(pid, start, size, pgoff, name) of each MMAP2."""
        return [(self.get("i", record.offset + 8)[0], *self.get("3Q", record.offset + 16),
                 record.data[72:].split(b"\0")[0].decode())
                for record in self.records if record.type == MMAP2]
