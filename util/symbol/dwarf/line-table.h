/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * One unit's table in .debug_line. The table is a program that emits rows of an address, a file
 * and a line. It is run once, and its state is kept at every few dozen rows. A lookup runs it
 * again from the nearest of those, so the rows themselves take no memory.
 */
#ifndef PL_SYMBOL_DWARF_LINE_TABLE_H
#define PL_SYMBOL_DWARF_LINE_TABLE_H

#include "util/symbol/dwarf/ranges.h"

struct pl_line_table;

/*
 * @code tells which rows the linker discarded, and @folder is the unit's own; either may be NULL.
 * Returns NULL if the table is damaged.
 */
struct pl_line_table *pl_line_table_new(struct pl_dwarf_file *file, u64 offset,
					const struct pl_layout *code, const char *folder);
void pl_line_table_free(struct pl_line_table *table);

/* Finds the row that covers @address. */
bool pl_line_table_find(struct pl_line_table *table, u64 address, u32 *file, u32 *line);
/* The full path of a file, which lives as long as the table does; or NULL. */
const char *pl_line_table_path(struct pl_line_table *table, u64 file);

/*
 * Adds what each table of @file covers, with its offset as the owner. Returns false unless all
 * tables are of DWARF 5, since older ones need their unit to tell their folder.
 */
bool pl_dwarf_add_line_ranges(struct pl_dwarf_ranges *ranges, struct pl_dwarf_file *file);

#endif
