/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Makes unwind tables for HotSpot's code, so that stack dumps unwind without frame pointers.
 *
 * A compiled method has a frame of fixed size, which ends with its caller's frame pointer and the
 * return address. Only in the prologue and the epilogues is the frame incomplete, and those consist
 * of a few known instructions. An interpreted frame varies in size but always has a frame pointer.
 */
#ifndef PL_JVMTI_UNWIND_H
#define PL_JVMTI_UNWIND_H

#include "util/libjitdump/jitdump.h"
#include "util/libjitdump/rules.h"

enum code_kind {
	CODE_FRAMED,
	CODE_FRAMELESS,
	CODE_ADAPTERS,		/* move arguments between compiled and interpreted code */
	CODE_INTERPRETER,
};

/*
 * Builds the tables in the empty @tables and points @function at them. If the code is not
 * understood, the function gets none. @frame_size is 0 if the JVM states none.
 */
void unwind_describe(struct jitdump_function *function, struct jitdump_out *tables,
		     enum code_kind kind, uint32_t frame_size);

/* How one architecture writes the rules for each kind of code. */
struct unwind_ops {
	/* Returns false if the code is not understood. */
	bool (*framed)(struct jitdump_rules *rules, struct jitdump_in code, uint32_t frame_size);
	void (*adapters)(struct jitdump_rules *rules, struct jitdump_in code);
	/* These two describe the interpreter's @code from @at to its end. */
	void (*bytecodes)(struct jitdump_rules *rules, struct jitdump_in code, size_t at);
	void (*method_entry)(struct jitdump_rules *rules, struct jitdump_in code, size_t at);
};

extern const struct unwind_ops unwind_x86_64, unwind_arm64;

/* A prologue starts this early, after checks of the receiver, the class and the stack's size. */
#define MAX_PROLOGUE_START 256

/* An interpreted frame has its caller's stack pointer this many slots below the frame address. */
#define SENDER_SP_SLOTS 3

#endif
