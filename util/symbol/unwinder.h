/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Turns a sample's user registers and stack dump into a call chain, for 64-bit
 * x86 and Arm on any host. It follows unwind tables where there are some, and
 * frame pointers where there are none. One unwinder serves one thread, and
 * remembers the rules of each address that it has met.
 */
#ifndef PL_SYMBOL_UNWINDER_H
#define PL_SYMBOL_UNWINDER_H

#include "arch/arch.h"
#include "util/sample/sample.h"
#include "util/symbol/dso.h"
#include "util/symbol/frame.h"

struct pl_unwinder;

/* Where the tables for an address are. With neither kind, the frame pointer is followed. */
struct pl_unwind_code {
	struct pl_dso *dso;
	u64 place;
	/* A JIT function's, tried before the dso's. The bytes must outlive the unwinder. */
	struct pl_bytes eh_frame;
	u64 eh_frame_address;
	/* Its frame may be one word, which need not be the frame pointer. */
	bool may_be_trampoline;
};

enum pl_stack_end {
	PL_STACK_COMPLETE,	/* the outermost frame was reached */
	PL_STACK_DUMP_ENDED,	/* the callers lie above the dump; a larger one would have them */
	PL_STACK_TOO_DEEP,	/* there are more callers than were asked for */
	PL_STACK_NO_RULE,	/* neither unwind tables nor a frame pointer led to a caller */
};

/* Two registers of a frame, as they were at its address. */
struct pl_frame_pointers {
	u64 sp;		/* on arm64, only a lower bound if the callee had no unwind tables */
	u64 fp;		/* 0 if it is unknown */
};

/* What unwinding found besides the addresses. */
struct pl_unwind_details {
	enum pl_stack_end end;
	bool leaf_has_rules;
	const struct pl_frame_pointers *frames;	/* one for each address */
	struct pl_stack_dump stack;		/* the part of the dump that the kernel filled */
};

/* Fills in the zeroed @code and returns 1; or 0 if no code lies at @address; or an error. */
typedef int (*pl_find_code_fn)(void *context, u64 address, struct pl_unwind_code *code);

/* Returns NULL without memory. @swap tells whether the recording has the other byte order. */
struct pl_unwinder *pl_unwinder_new(const struct pl_frame_abi *abi, bool swap,
				    pl_find_code_fn find_code, void *context);
void pl_unwinder_free(struct pl_unwinder *unwinder);

/*
 * Stores the user ip and then its callers, at most @max, and returns their
 * number or an error. As in perf, a caller's address is its return address
 * less one, which lies within the call. @attr must ask for registers and stack.
 */
int pl_unwind(struct pl_unwinder *unwinder, const struct pl_attr *attr,
	      const struct pl_sample *sample, u64 *addresses, size_t max);
/* The details of the last pl_unwind(). They are valid until the next. */
const struct pl_unwind_details *pl_unwind_details(const struct pl_unwinder *unwinder);

#endif
