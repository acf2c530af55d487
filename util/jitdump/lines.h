/* SPDX-License-Identifier: GPL-2.0-only */
/* A function's line table, from the debug record before its load. */
#ifndef PL_JITDUMP_LINES_H
#define PL_JITDUMP_LINES_H

#include "util/base/table.h"
#include "util/jitdump/reader.h"

/* perf's own ELF files once had their code here, so some runtimes add it to line addresses. */
#define PL_JIT_LINE_BIAS 0x40

struct pl_jit_line {
	u64 addr;		/* as written; after pl_jit_lines_settle(), from the code's start */
	u32 line;		/* 0: no source line from here on */
	u32 discrim;
	const char *file;	/* in the table's pool, so equal names are equal pointers */
	const char *inlined;	/* the function that V8 inlined here, if that was inferred */
};

/* All zeroes is an empty one. Its strings stay valid until it is freed. */
struct pl_jit_lines {
	PL_VEC(struct pl_jit_line) rows;
	struct pl_pool strings;
};

/* The load that a table describes. */
struct pl_jit_code {
	u64 addr, size;
	const char *name;
};

/* Replaces the rows with the record's entries, in its order and with file names mended. */
int pl_jit_lines_parse(struct pl_jit_lines *lines, const struct pl_jit_record *record,
		       struct pl_bytes body, bool swap, const struct pl_jit_code *code,
		       struct pl_findings *findings);

/* What tables say about the bias. The producer's name says nothing: it may stop adding it. */
struct pl_bias_votes {
	u32 exact;	/* an address is below the bias */
	u32 biased;	/* one is past the code, unless biased */
	u32 likely;	/* the first is just the bias, and the last does not mark the end */
	u32 silent;
};

void pl_jit_lines_vote(const struct pl_jit_lines *lines, const struct pl_jit_code *code,
		       struct pl_bias_votes *votes);
/* 0 or PL_JIT_LINE_BIAS; @otherwise if the votes prove nothing. */
s64 pl_bias_proven(const struct pl_bias_votes *votes, s64 otherwise);
/* The best guess for a whole dump. */
s64 pl_bias_elected(const struct pl_bias_votes *votes);

/* Leaves one row an address, in order, all inside the code; each holds up to the next. */
int pl_jit_lines_settle(struct pl_jit_lines *lines, const struct pl_jit_code *code, s64 bias);

/* In a settled table; NULL if the byte at @offset has no line. */
const struct pl_jit_line *pl_jit_lines_find(const struct pl_jit_lines *lines, u64 offset);
void pl_jit_lines_free(struct pl_jit_lines *lines);

#endif
