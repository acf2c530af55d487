/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A pack: many JIT functions in one ELF file, with their symbols, code, lines, inlined functions
 * and unwind tables. Addresses equal file offsets. The headers and the unwind tables come first,
 * and are called its head. The text follows.
 */
#ifndef PL_ELF_PACK_H
#define PL_ELF_PACK_H

#include "util/base/outfile.h"
#include "util/elf/jit-frames.h"
#include "util/sample/record.h"

struct pl_elf_target {
	u16 machine;
	bool is_64bit, swap;
};

struct pl_pack;

/* NULL without memory. */
struct pl_pack *pl_pack_new(struct pl_elf_target target);
void pl_pack_free(struct pl_pack *pack);
bool pl_pack_is_full(const struct pl_pack *pack);

#define PL_PACK_NEXT UINT64_MAX

/*
 * Adds @function, which @reader has just read, at PL_PACK_NEXT or at an @offset in the text that
 * lies past all before it. A @turn other than 0 becomes its column in the source, which tells it
 * from others that had its addresses. Returns its number, or -ENOMEM.
 */
long pl_pack_add(struct pl_pack *pack, const struct pl_function *function,
		 const struct pl_jit_reader *reader, u64 offset, u32 turn);
/* Adds the unwind tables of the function with @number. Returns as pl_jit_frames_copy() does. */
int pl_pack_add_frames(struct pl_pack *pack, size_t number, struct pl_jit_frames *frames,
		       const struct pl_function *function, struct pl_diag *diag);
/*
 * Gives the function with @number a second symbol at @value, which lies past pl_pack_end(). It is
 * a thread-local one, which perf, binutils and LLVM do not take for code, but hotspot does. The
 * text must be placed.
 */
int pl_pack_add_alias(struct pl_pack *pack, size_t number, u64 value, u32 turn);

u64 pl_pack_head_size(const struct pl_pack *pack);
/* Puts the text at @text_addr, which is at least the head's size. No function can be added then. */
void pl_pack_place_text(struct pl_pack *pack, u64 text_addr);

/* These need the text to be placed. */
u64 pl_pack_function_offset(const struct pl_pack *pack, size_t number);
u64 pl_pack_end(const struct pl_pack *pack);
int pl_pack_finish(struct pl_pack *pack);

/* These need a finished pack. Its build id covers names and tables as well as code. */
const struct pl_build_id *pl_pack_build_id(const struct pl_pack *pack);
bool pl_pack_has_inlines(const struct pl_pack *pack);
int pl_pack_write(const struct pl_pack *pack, struct pl_outfile *file, struct pl_diag *diag);
/* Whether the file at @path is an earlier copy of @pack, as far as its build id tells. */
bool pl_pack_lies_at(const struct pl_pack *pack, const char *path);

#endif
