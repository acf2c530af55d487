/* SPDX-License-Identifier: GPL-2.0-only */
/* A unit of .debug_info, and its entries (DIEs), with the few attributes that a profile needs. */
#ifndef PL_SYMBOL_DWARF_UNIT_H
#define PL_SYMBOL_DWARF_UNIT_H

#include "util/symbol/dwarf/file.h"
#include "util/symbol/dwarf/form.h"

enum pl_attribute {
	PL_AT_IGNORED,
	PL_AT_SIBLING,
	PL_AT_LOW_PC,
	PL_AT_HIGH_PC,
	PL_AT_RANGES,
	PL_AT_NAME,
	PL_AT_LINKAGE_NAME,
	PL_AT_ORIGIN,		/* the abstract origin, or the specification */
	PL_AT_CALL_FILE,
	PL_AT_CALL_LINE,
	/* The rest are those of a unit's root. */
	PL_AT_STMT_LIST,
	PL_AT_COMP_DIR,
	PL_AT_DWO_NAME,
	PL_AT_DWO_ID,
	PL_AT_ADDR_BASE,
	PL_AT_STR_OFFSETS_BASE,
	PL_AT_RNGLISTS_BASE,
	PL_AT_RANGES_BASE,
	PL_NR_ATTRIBUTES
};

struct pl_die {
	u64 offset;		/* in the section */
	u32 tag;		/* 0 for the entry that ends a list of children */
	bool has_children;
	u32 present;		/* a bit for each attribute */
	struct pl_dwarf_value values[PL_NR_ATTRIBUTES];
};

/* By code. */
struct pl_dwarf_abbrevs {
	struct pl_dwarf_abbrev *at;
	size_t nr, capacity;
};

/* Where a unit's parts of other sections begin. */
struct pl_dwarf_bases {
	u64 abbrev, addr, str_offsets, rnglists;
};

struct pl_dwarf_unit {
	struct pl_dwarf_file *file;
	struct pl_dwarf_format format;
	u64 offset, root_offset, end;	/* in .debug_info */
	u64 dwo_id;
	struct pl_dwarf_bases bases;
	struct pl_die root;
	/* Of a unit in a .dwo or .dwp file: the unit that stands for it in the program. */
	const struct pl_dwarf_unit *skeleton;
	struct pl_dwarf_abbrevs abbrevs;	/* they belong to the file */
};

/* The unit at @offset, which lives as long as @file; NULL if it is damaged or holds a type. */
struct pl_dwarf_unit *pl_dwarf_unit_at(struct pl_dwarf_file *file, u64 offset);
/* The same for a split unit, whose parts of the other sections begin at @bases. */
struct pl_dwarf_unit *pl_dwarf_split_unit_at(struct pl_dwarf_file *file, u64 offset,
					     const struct pl_dwarf_bases *bases,
					     const struct pl_dwarf_unit *skeleton);
/* The offset after the unit at @offset, or the section's size if there is none. */
u64 pl_dwarf_next_unit(struct pl_dwarf_file *file, u64 offset);
/* Frees the units of @file, and then the file. */
void pl_dwarf_free_units(struct pl_dwarf_file *file);

/* Reads a unit's entries in the order in which they are stored. */
struct pl_die_reader {
	const struct pl_dwarf_unit *unit;
	u64 start;		/* where ->in begins in the section */
	struct pl_cursor in;
};

struct pl_die_reader pl_die_reader_at(const struct pl_dwarf_unit *unit, u64 offset);
/* Returns false at the unit's end, or at damage. */
bool pl_die_next(struct pl_die_reader *reader, struct pl_die *die);
/* Steps over the children of @die, which was just read. Returns false if that is not possible. */
bool pl_die_skip_children(struct pl_die_reader *reader, const struct pl_die *die);

static inline const struct pl_dwarf_value *pl_die_value(const struct pl_die *die,
							enum pl_attribute attribute)
{
	return die->present & BIT_ULL(attribute) ? &die->values[attribute] : NULL;
}

/* Returns 0 if @die lacks the attribute. */
static inline u64 pl_die_number(const struct pl_die *die, enum pl_attribute attribute)
{
	const struct pl_dwarf_value *value = pl_die_value(die, attribute);

	return value ? value->number : 0;
}

/* Returns NULL if @die lacks the attribute. */
const char *pl_die_string(const struct pl_dwarf_unit *unit, const struct pl_die *die,
			  enum pl_attribute attribute);
/* The mangled name of the function whose entry is at @offset, else its plain one; or NULL. */
const char *pl_die_function_name(const struct pl_dwarf_unit *unit, u64 offset);

#endif
