# SPDX-License-Identifier: GPL-2.0-only
"""Keeps the manual's page of warnings, the list of their ids and the code in step."""
import re
import unittest

from lib.harness import TOP


class Warnings(unittest.TestCase):
    def setUp(self):
        text = (TOP / "util/base/warnings.h").read_text()
        self.rows = re.findall(r'(?m)^\s*row\((\w+),\s*"([^"]*)"', text)
        self.assertEqual(len(self.rows), len(re.findall(r"(?m)^\s*row\(", text)))
        self.assertIn(("RECORDS_LOST", "records-lost"), self.rows)

    def test_the_page_explains_each_id_and_no_other(self):
        page = (TOP / "Documentation/diagnostics.md").read_text()
        tables = re.findall(r"(?m)^\| Id \|.*\n\|---.*\n((?:\|.*\n)+)", page)
        rows = [[cell.strip() for cell in re.split(r"(?<!\\)\|", line)[1:-1]]
                for table in tables for line in table.splitlines()]
        self.assertEqual([row for row in rows if len(row) != 4 or not all(row)], [])
        self.assertEqual({row[0] for row in rows}, {f"`{id}`" for _, id in self.rows})

    def test_no_two_warnings_have_one_id(self):
        self.assertCountEqual([id for _, id in self.rows], {id for _, id in self.rows})

    def test_the_code_gives_each_warning(self):
        sources = [*TOP.glob("*.c"), *TOP.glob("util/**/*.c"), *TOP.glob("arch/**/*.c")]
        used = {name for path in sources for name in re.findall(r"PL_WARN_(\w+)", path.read_text())}
        self.assertEqual([name for name, _ in self.rows if name not in used], [])
