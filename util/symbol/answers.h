/* SPDX-License-Identifier: GPL-2.0-only */
/* The answers that a recording holds for one dso, as they lie in memory. For this folder alone. */
#ifndef PL_SYMBOL_ANSWERS_H
#define PL_SYMBOL_ANSWERS_H

#include "util/symbol/cfi.h"
#include "util/symbol/stored.h"

/* A name as it is shown, and as --no-demangle shows it. */
struct pl_stored_name {
	const char *readable;	/* NULL if the recording has only the other */
	const char *raw;
};

struct pl_stored_symbol {
	u64 start, size, sole_size;
	struct pl_stored_name name;
	const char *linkage_name;
};

/* By start. */
struct pl_stored_symbols {
	struct pl_stored_symbol *at;
	size_t nr, capacity;
};

struct pl_stored_line {
	struct pl_stored_name function;		/* both NULL if unknown */
	const char *file;
	u32 line;
};

struct pl_stored_rule {
	u32 number;	/* 0 for the canonical frame address; else the register's, plus one */
	struct pl_frame_rule rule;
};

/* All that is known of one place. */
struct pl_stored_place {
	u64 place, address;
	bool has_address;
	u32 symbol;			/* its number, plus one; or 0 */
	u32 first_line, nr_lines;	/* the inlined functions, innermost first */
	u32 first_rule, nr_rules;	/* for unwinding; no rule means PL_RULE_SAME */
	u32 return_address;
	bool is_signal;
};

/* An answer of pl_dso_extent(). */
struct pl_stored_extent {
	u64 offset, address, end;
};

struct pl_answers {
	/* Which dso they are of. Of another tool's, only the kind and the path are known. */
	bool is_foreign;
	u32 kind;			/* enum pl_dso_kind */
	bool is_data;
	const char *path;
	struct pl_inode inode;
	u64 module_start;
	struct pl_bytes id;		/* of the file that gave the answers */

	u64 bias;			/* another tool's symbols lie at the place plus this */
	struct pl_stored_symbols symbols, variables;
	PL_VEC(struct pl_stored_line) lines;
	PL_VEC(struct pl_stored_rule) rules;
	PL_VEC(struct pl_stored_place) places;		/* by place */
	PL_VEC(struct pl_stored_extent) extents;	/* by offset */
	struct pl_buffer bytes;				/* that all this points into; or empty */
};

struct pl_stored_dsos {
	PL_VEC(struct pl_answers) all;	/* by path, once it is read */
};

void pl_answers_free(struct pl_answers *answers);
/* Encodes @answers into @out or, if that is NULL, decodes ->bytes. As pl_compact_finish(). */
int pl_answers_code(struct pl_answers *answers, struct pl_buffer *out);

#endif
