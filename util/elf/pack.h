/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A pack: many JIT functions in one ELF file, with their symbols, code, lines
 * and unwind tables. Addresses equal file offsets. The headers and the unwind
 * tables come first (the head), then the text.
 */
#ifndef PL_ELF_PACK_H
#define PL_ELF_PACK_H

#include "util/base/outfile.h"
#include "util/elf/debug-lines.h"
#include "util/elf/eh-frame.h"
#include "util/jitdump/source.h"
#include "util/sample/record.h"

/* Unwind tables hold 32-bit distances, so a pack that has reached this takes no more. */
#define PL_PACK_FULL (512U << 20)

struct pl_elf_target {
	u16 machine;
	bool is_64bit, swap;
};

struct pl_pack_symbol {
	u64 offset;		/* in its section */
	u32 size, name;
	bool has_code;		/* a perf map's function takes addresses, but no bytes */
};

struct pl_pack {
	struct pl_elf_target target;
	struct pl_build_id build_id;	/* covers names and tables as well as code */
	/* private */
	struct pl_buffer text, strings;
	u64 text_addr, codeless_size;
	PL_VEC(struct pl_pack_symbol) symbols;
	struct pl_debug_lines debug;
	struct pl_eh_frame eh_frame;
};

void pl_pack_init(struct pl_pack *pack, struct pl_elf_target target);
void pl_pack_free(struct pl_pack *pack);

static inline bool pl_pack_is_full(const struct pl_pack *pack)
{
	return pack->text.size + pack->codeless_size >= PL_PACK_FULL;
}

#define PL_PACK_NEXT UINT64_MAX

/*
 * Adds @function, which @reader has just read, at @offset in the text (past
 * all before it) or at PL_PACK_NEXT. Returns its number, or -ENOMEM. An unwind
 * table that makes no sense is left out, with a finding in @reader.
 */
long pl_pack_add(struct pl_pack *pack, const struct pl_function *function,
		 struct pl_jit_reader *reader, u64 offset);

u64 pl_pack_head_size(const struct pl_pack *pack);
/* Puts the text at @text_addr, which is at least the head's size, and sets the build id. */
int pl_pack_finish(struct pl_pack *pack, u64 text_addr);

/* Of a finished pack. */
u64 pl_pack_function_offset(const struct pl_pack *pack, size_t number);
int pl_pack_write(struct pl_pack *pack, struct pl_outfile *out, struct pl_diag *diag);

/* Private to this folder. */
u64 pl_pack_tables_addr(const struct pl_pack *pack);
u64 pl_pack_codeless_addr(const struct pl_pack *pack);

#endif
