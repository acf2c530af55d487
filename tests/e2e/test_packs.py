# SPDX-License-Identifier: GPL-2.0-only
"""The layout of packs: what hotspot makes of it and the room that it takes; and lost packs."""
import random
import re
import shutil
import struct
from pathlib import Path

from lib import perfdata
from lib.injecting import CODE, PID, InjectCase, at
from lib.perfdata import USUAL, Event, Recording

STACK = 0x7ffd_0000_0000
# The kinds of item in the stream of hotspot 1.3's parser.
LOCATION, SYMBOL, STRING, SAMPLE = 3, 4, 5, 13


def hotspot_names(stream):
    """Each sample's innermost name. An item has a size, a kind, and big-endian fields."""
    strings, symbols, parents, names, offset = {}, {}, {}, [], 16
    while offset < len(stream):
        size, = struct.unpack_from("<I", stream, offset)
        item = stream[offset + 4:offset + 4 + size]
        offset += 4 + size
        if item[0] in (LOCATION, SYMBOL, STRING):
            key, value = struct.unpack_from(">ii", item, 1)
        if item[0] == LOCATION:
            parents[key], = struct.unpack(">i", item[-4:])
        elif item[0] == SYMBOL:
            symbols[key] = value
        elif item[0] == STRING:
            strings[key] = item[9:9 + max(value, 0)].decode()
        elif item[0] == SAMPLE:
            frame, = struct.unpack_from(">i", item, 25)
            while frame not in symbols and parents.get(frame, -1) >= 0:
                frame = parents[frame]
            names.append(strings.get(symbols.get(frame)) or None)
    return names


class PackCase(InjectCase):
    def start_with_stack_dumps(self):
        event = Event(USUAL | perfdata.REGS_USER | perfdata.STACK_USER, regs_user=7 << 6,
                      stack_user=64, flag_bits=[22])
        return self.start(recording=Recording([event]))

    def dump_stack(self, recording, time, ip, caller=0, pid=PID):
        """Within a function's first four bytes, its caller's address is on top of the stack."""
        recording.sample(time, pid, ip, chain=[], regs=[0, STACK, ip],
                         stack=struct.pack("<8Q", caller, *[0] * 7))


class Hotspot(PackCase):
    def setUp(self):
        super().setUp()
        self.parser = next(Path("/usr/lib").glob("*/libexec/hotspot-perfparser"), None)
        if not self.parser:
            self.skipTest("hotspot is not installed")

    def assert_hotspot_names(self, expected, most_unnamed=0):
        self.call(self.parser, "--input", "out.data", "--output", "parsed")
        names = hotspot_names((self.dir / "parsed").read_bytes())
        self.assertEqual([name or right for name, right in zip(names, expected)], expected)
        self.assertLessEqual(names.count(None), most_unnamed)
        self.assert_names(expected)

    def history(self, seed, recording, dump, with_tables=False):
        """Functions come and go among other mappings. Returns the name of each sample."""
        dice, live, names = random.Random(seed), {}, []
        for step in range(1, 200):
            if not live or dice.random() < 0.25:
                address = CODE + 0x1000 + 0x100 * dice.randrange(12) * dice.choice([1, 1, 64])
                live[address] = f"f{step}"
                if with_tables and step % 3:
                    dump.frame_pointer_tables(at(step), 0x100)
                dump.load(at(step), address, live[address])
            elif dice.random() < 0.1:
                recording.mmap(at(step), PID, 0x40_0000 + (step << 20), 4096, "/bin/sh")
            elif dice.random() < 0.1:
                recording.mmap(at(step), PID, CODE, 1 << 20)
            else:
                address = dice.choice(list(live))
                names.append(live[address])
                if with_tables:
                    self.dump_stack(recording, at(step), address + 2)
                else:
                    recording.sample(at(step), PID, address + dice.randrange(0x100))
        return names

    def test_functions_that_take_turns_at_their_addresses(self):
        for seed in range(4):
            recording, dump = self.start()
            names = self.history(seed, recording, dump)
            self.run_case(recording, dump)
            self.assert_hotspot_names(names)

    def test_the_same_with_stack_dumps(self):
        for seed in range(4):
            recording, dump = self.start_with_stack_dumps()
            names = self.history(seed, recording, dump, with_tables=True)
            self.run_case(recording, dump)
            # Such packs must overlap where addresses are reused, and hotspot then drops a few.
            self.assert_hotspot_names(names, most_unnamed=len(names) // 20)

    def test_moved_code_a_perf_map_and_a_child(self):
        recording, dump = self.start()
        index = dump.load(at(1), CODE, "moved")
        dump.load(at(1), CODE + 0x1000, "still")
        dump.move(at(5), CODE, CODE + 0x2000, index)
        (self.dir / f"perf-{PID}.map").write_text(f"{CODE + 0x3000:x} 100 mapped\n")
        recording.fork(at(1.5), PID + 1, PID)
        for time, pid, offset in [(2, PID, 0), (3, PID, 0x1000), (4, PID, 0x3000), (6, PID, 0x2000),
                                  (7, PID + 1, 0x1000), (8, PID + 1, 0), (9, PID, 0x1000)]:
            recording.sample(at(time), pid, CODE + offset + 8)
        self.run_case(recording, dump)
        self.assert_hotspot_names(["moved", "still", "mapped", "moved", "still", "moved", "still"])


class StackDumps(PackCase):
    def assert_small_and_unwound(self, addresses):
        recording, dump = self.start_with_stack_dumps()
        recording.mmap(at(0.5), PID, CODE, 1 << 30)
        dump.load(at(1), CODE + 0x100, "caller")
        for number, address in enumerate(addresses):
            dump.frame_pointer_tables(at(2 + number), 0x40)
            dump.load(at(2 + number), address, f"f{number}", 0x40)
            self.dump_stack(recording, at(2.5 + number), address + 2, CODE + 0x111)
        self.run_case(recording, dump, "--strict")
        self.assert_valid_packs(self.packs()[:3])
        for pack in self.packs():
            self.assertIsNone(re.search(b"\0{8192}", pack.read_bytes()), pack)
        expected = [[f"f{number}+0x2", "caller+0x10"] for number in range(len(addresses))]
        for perf in self.perfs():
            self.assertEqual([stack[:2] for stack in self.stacks(perf)], expected, perf)

    def test_functions_far_apart(self):
        self.assert_small_and_unwound([CODE + (number << 17) for number in range(1, 60)])

    def test_one_address_again_and_again(self):
        self.assert_small_and_unwound([CODE + 0x10000] * 60)

    def test_functions_side_by_side_share_a_pack(self):
        self.assert_small_and_unwound([CODE + 0x10000 + 0x40 * number for number in range(60)])
        self.assertEqual(len(self.packs()), 2)


class Lost(PackCase):
    NAMES = ["first", "second", "third"]

    def setUp(self):
        super().setUp()
        recording, dump = self.start()
        for number, name in enumerate(self.NAMES):
            dump.load(at(2 * number + 1), CODE + 0x100 * (number % 2), name)
            recording.sample(at(2 * number + 2), PID, CODE + 0x100 * (number % 2) + 8)
        self.run_case(recording, dump, "--buildid-dir", "/dev/null")
        self.pack, = self.packs()

    def inject_again(self, *options, **call_options):
        return self.inject("--buildid-dir", "/dev/null", *options, source="out.data",
                           target="again.data", **call_options)

    def test_the_dump_names_the_code_again(self):
        whole = self.pack.read_bytes()
        for damaged in None, b"", whole[:len(whole) // 2], whole[:256].ljust(len(whole), b"\0"):
            self.pack.unlink(missing_ok=True)
            if damaged is not None:
                self.pack.write_bytes(damaged)
            done = self.inject_again("--jit-out", "new")
            self.assertRegex(done.err, rf"{self.pack}: .* is missing or damaged")
            self.assertIn("3 named (3 from a dump), 0 unnamed", done.err)
            self.assert_names(self.NAMES, "again.data")
        self.assertEqual(self.warnings(self.inject("--strict", source="again.data")), [])

    def test_without_the_dump_nothing_is_called_named(self):
        shutil.rmtree(self.pack.parent)
        (self.dir / f"jit-{PID}.dump").unlink()
        self.assertIn("0 named, 3 unnamed", self.inject_again(status=1).err)
        self.assertNotIn("3 named", self.lite("report", "-v", "-i", "out.data").err)

    def test_a_pack_in_the_build_id_cache_is_not_lost(self):
        self.inject()
        shutil.rmtree(self.pack.parent)
        done = self.inject("--strict", source="out.data", target="again.data")
        self.assertIn("3 named (3 by an earlier inject)", done.err)
