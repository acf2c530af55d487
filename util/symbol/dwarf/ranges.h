/* SPDX-License-Identifier: GPL-2.0-only */
/* The addresses that a unit, a function or an inlined call covers. */
#ifndef PL_SYMBOL_DWARF_RANGES_H
#define PL_SYMBOL_DWARF_RANGES_H

#include "util/symbol/dwarf/unit.h"
#include "util/symbol/layout.h"

/* What ->owner means is up to the holder of the list. */
struct pl_dwarf_range {
	u64 start, end, owner;
};

/*
 * A linker keeps the DWARF of the code that it discards, and moves it to address 0, 1 or -1,
 * from where it can reach over real code. A range therefore counts only if it starts in code.
 */
struct pl_dwarf_ranges {
	const struct pl_layout *code;		/* NULL lets every range count */
	struct pl_dwarf_status *status;
	PL_VEC(struct pl_dwarf_range) list;
};

void pl_dwarf_add_range(struct pl_dwarf_ranges *ranges, u64 start, u64 end, u64 owner);
void pl_dwarf_add_die_ranges(struct pl_dwarf_ranges *ranges, const struct pl_dwarf_unit *unit,
			     const struct pl_die *die, u64 owner);
/* Adds all of .debug_aranges, with the offsets of the units as owners. */
void pl_dwarf_add_aranges(struct pl_dwarf_ranges *ranges, struct pl_dwarf_file *file);

void pl_dwarf_sort_ranges(struct pl_dwarf_ranges *ranges);
/* Of equal ranges, which folded code has, this finds that of the least owner. NULL if none. */
const struct pl_dwarf_range *pl_dwarf_find_range(const struct pl_dwarf_ranges *ranges, u64 address);

#endif
