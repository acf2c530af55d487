/* SPDX-License-Identifier: GPL-2.0-only */
/* What the files that write a pack share. */
#ifndef PL_ELF_INTERNAL_H
#define PL_ELF_INTERNAL_H

#include "util/elf/pack.h"

/* A section that holds addresses in the text, whose own address is known only at the end. */
struct pl_debug_draft {
	struct pl_buffer bytes;
	PL_VEC(size_t) addresses;	/* where they stand; they count from the text's start */
};

/* A pack's DWARF 4: one unit over all of its text. */
struct pl_debug {
	size_t address_size;
	struct pl_pool files;		/* numbered from 0 here, and from 1 in DWARF */
	struct pl_debug_draft program;	/* for .debug_line */
	struct pl_buffer origins;	/* for .debug_info: an entry for each name */
	struct pl_debug_draft entries;	/* and then those with addresses */
	struct pl_table names;		/* the origin of each */
	u64 end;			/* of their code; an alias lies past the text */
	bool has_inlines;
	struct pl_pool name_pool;
	struct pl_buffer info, abbrev, aranges, line, str;
};

struct pl_pack_symbol {
	u64 offset;		/* in its section */
	u32 size, name;
	bool has_code;		/* a perf map's function takes addresses, but no bytes */
};

struct pl_pack {
	struct pl_elf_target target;
	struct pl_build_id build_id;
	struct pl_buffer text, strings;
	u64 text_addr, codeless_size;
	PL_VEC(struct pl_pack_symbol) symbols, aliases;
	struct pl_debug debug;
	struct pl_eh_frame eh_frame;
};

#define PL_DWARF_VERSION	4
#define PL_PACK_FUNCTION_ALIGN	16
#define PL_PACK_NR_SEGMENTS	4
#define PL_PACK_NOTE_SIZE	(3 * 4 + sizeof("GNU") + PL_BUILD_ID_SIZE)

/* The ELF header and the program headers come first, then the note, then the unwind tables. */
u64 pl_pack_note_addr(const struct pl_pack *pack);
u64 pl_pack_tables_addr(const struct pl_pack *pack);
u64 pl_pack_codeless_addr(const struct pl_pack *pack);

/* Appends an address that counts from the start of the text. */
int pl_debug_put_address(const struct pl_debug *debug, struct pl_debug_draft *draft, u64 offset);
/* Appends @draft to @out with its addresses made final, and frees it. */
void pl_debug_put_draft(const struct pl_debug *debug, struct pl_buffer *out,
			struct pl_debug_draft *draft, u64 text_addr);
void pl_debug_begin_unit(struct pl_buffer *out, u16 version);
int pl_debug_end_unit(struct pl_buffer *out);
/* Returns the number that DWARF knows @file by, or -ENOMEM. */
long pl_debug_file(struct pl_debug *debug, const char *file);
/* Adds the settled table of a function of @size bytes at @offset in the text. */
int pl_debug_add_lines(struct pl_debug *debug, const struct pl_jit_lines *lines, u64 offset,
		       u64 size, u32 column);
int pl_debug_write_lines(struct pl_debug *debug, u64 text_addr);

void pl_debug_init(struct pl_debug *debug, struct pl_elf_target target);
/* Adds the lines and the inlined functions that @reader holds. @turn is as for pl_pack_add(). */
int pl_debug_add(struct pl_debug *debug, const struct pl_jit_reader *reader, u64 offset, u64 size,
		 u32 turn);
/* Fills the sections, or leaves them empty if there is nothing to say. */
int pl_debug_finish(struct pl_debug *debug, u64 text_addr, u64 text_size);
void pl_debug_free(struct pl_debug *debug);

#endif
