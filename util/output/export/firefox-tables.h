/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The Firefox Profiler's tables, which all threads share. Rows refer to each other by number. They
 * are added in the order of the samples, so the file is the same on any number of cores.
 */
#ifndef PL_OUTPUT_EXPORT_FIREFOX_TABLES_H
#define PL_OUTPUT_EXPORT_FIREFOX_TABLES_H

#include "util/output/export/code-kind.h"
#include "util/runtime/source-name.h"

/* It stands for no row, and for an unknown line. */
#define PL_FF_NONE UINT32_MAX

/* The categories are the kinds of code, and these. */
enum { PL_FF_WAITING = PL_NR_CODE_KINDS, PL_FF_TRACEPOINT, PL_FF_NR_CATEGORIES };

/* Each field of these rows is a u32, and a name is a number in ->strings. */
struct pl_ff_library {
	struct pl_ff_library_key {
		u32 name, path;
	} key;
};

struct pl_ff_source {
	u32 name;
};

/* A compiled function that others were inlined into. */
struct pl_ff_symbol {
	struct pl_ff_symbol_key {
		u32 name, library;
	} key;
};

struct pl_ff_function {
	struct pl_ff_function_key {
		u32 name, library;
		u32 named_source, line, column;		/* where its name says that it starts */
		u32 is_js, is_mark;
	} key;
	u32 source;	/* that one, or else the file of the first line that was found in it */
};

struct pl_ff_frame {
	struct pl_ff_frame_key {
		u32 function, category, line;
		u32 inline_depth, symbol;
	} key;
};

struct pl_ff_stack {
	u32 caller;	/* a stack */
	u32 frame;
};

/* The rows for one of our frames, outermost first: @nr numbers from @first in ->run_frames. */
struct pl_ff_run {
	u32 first, nr;
};

struct pl_ff_tables {
	struct pl_pool strings;
	struct pl_table libraries, sources, symbols, functions, frames;
	PL_VEC(struct pl_ff_stack) stacks;

	/* The rest only serves to fill those. */
	bool finds_inlines;
	struct pl_table branches, known_functions;
	struct pl_namer namer;
	struct pl_source_name parsed;
	struct pl_buffer text;
	PL_VEC(struct pl_ff_run) runs;	/* by point */
	PL_VEC(u32) run_frames;
};

/* A point is one of our frames, and whether it was making a call, which changes its line. */
static inline u32 pl_ff_point(u32 frame_id, bool is_call)
{
	return 2 * frame_id + is_call;
}

void pl_ff_tables_init(struct pl_ff_tables *tables, struct pl_frames *frames, bool finds_inlines);
void pl_ff_tables_free(struct pl_ff_tables *tables);
int pl_ff_add_string(struct pl_ff_tables *tables, const char *text, u32 *number);
/* Each of these moves *@stack, which may be PL_FF_NONE, to the stack that has one more callee. */
int pl_ff_push_point(struct pl_ff_tables *tables, u32 point, u32 *stack, struct pl_diag *diag);
int pl_ff_push_waiting(struct pl_ff_tables *tables, u32 *stack);

#endif
