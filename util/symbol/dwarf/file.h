/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The DWARF sections of one ELF file, read as they are needed.
 *
 * A section has room for all its bytes, but only the pages that were asked for are read into it.
 * A compressed one is unpacked whole when it is first touched, unless chunks.h applies. Bytes never
 * move, so pointers to them are good until the file is freed. No descriptor stays open.
 *
 * Nothing here or in the readers above returns an error. What cannot be read looks absent, and
 * the reason is left in a status that all the files of a program share.
 */
#ifndef PL_SYMBOL_DWARF_FILE_H
#define PL_SYMBOL_DWARF_FILE_H

#include "util/base/cursor.h"
#include "util/base/table.h"
#include "util/symbol/image.h"

#define PL_DWARF_PAGE 4096

enum pl_dwarf_section_id {
	PL_DEBUG_INFO,
	PL_DEBUG_ABBREV,
	PL_DEBUG_ADDR,
	PL_DEBUG_ARANGES,
	PL_DEBUG_CU_INDEX,
	PL_DEBUG_LINE,
	PL_DEBUG_LINE_STR,
	PL_DEBUG_RANGES,
	PL_DEBUG_RNGLISTS,
	PL_DEBUG_STR,
	PL_DEBUG_STR_OFFSETS,
	PL_NR_DEBUG_SECTIONS
};

struct pl_dwarf_status {
	bool out_of_memory;
	char *problem;		/* a clause for a warning, with its cure; or NULL */
};

struct pl_dwarf_chunk;

struct pl_dwarf_section {
	struct pl_stored stored;
	u8 *bytes;		/* NULL until the section is touched */
	u8 *has_page;		/* a flag for each page; NULL if all of them are there */
	int state;		/* 0 until the section is touched; then 1, -EINVAL or -ENOMEM */
	PL_VEC(struct pl_dwarf_chunk) chunks;
};

struct pl_dwarf_unit;

struct pl_dwarf_file {
	struct pl_dwarf_status *status;
	char *path;
	struct stat stat;
	bool swap;
	struct pl_dwarf_section sections[PL_NR_DEBUG_SECTIONS];
	u64 budget;				/* see pl_dwarf_spend() */

	/* These belong to unit.c. */
	struct pl_dwarf_file *shared;		/* what dwz moved out of this file; or NULL */
	struct pl_table units;			/* those that were opened, by offset */
	struct pl_table abbrevs;		/* the tables that those use, by offset */
	PL_VEC(u64) unit_offsets;		/* of all units up to ->listed_end */
	u64 listed_end;
};

/* Notes the first problem of a program. */
void pl_dwarf_complain(struct pl_dwarf_status *status, const char *fmt, ...) __printf(2, 3);

/* Returns whether @err is 0, and else notes that memory ran out. */
static inline bool pl_dwarf_allocated(struct pl_dwarf_status *status, int err)
{
	status->out_of_memory |= err != 0;
	return !err;
}

/* Returns NULL without memory. */
struct pl_dwarf_file *pl_dwarf_file_new(const struct pl_image *image,
					struct pl_dwarf_status *status);
/* The file's units must be freed first. */
void pl_dwarf_file_free(struct pl_dwarf_file *file);

/*
 * Any number of entries can refer to one list of ranges or abbreviations, so the size of a file
 * does not bound the work of reading those. Each range and each attribute of an abbreviation is
 * therefore a step, paid from one budget. Returns false, and complains, once that is spent.
 */
bool pl_dwarf_spend(struct pl_dwarf_file *file, u64 steps);

/* Unpacks the compressed sections that a lookup of functions needs, on two threads. */
void pl_dwarf_unpack_ahead(struct pl_dwarf_file *file, bool with_lines);

/* Makes reading @chunk quick. Unlike all else here, it may run while another thread uses @file. */
void pl_dwarf_prepare(struct pl_dwarf_file *file, struct pl_dwarf_chunk *chunk);

static inline u64 pl_dwarf_pages(u64 size)
{
	return roundup(size, PL_DWARF_PAGE) / PL_DWARF_PAGE;
}

static inline u64 pl_dwarf_size(const struct pl_dwarf_file *file, enum pl_dwarf_section_id id)
{
	return file->sections[id].stored.size;
}

/* A cursor over @size bytes from @offset, or over as many of them as the section has. */
struct pl_cursor pl_dwarf_view(struct pl_dwarf_file *file, enum pl_dwarf_section_id id, u64 offset,
			       u64 size);
/* Returns NULL if there is no such string. */
const char *pl_dwarf_string(struct pl_dwarf_file *file, enum pl_dwarf_section_id id, u64 offset);

#endif
