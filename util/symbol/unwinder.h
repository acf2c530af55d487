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

struct pl_unwinder;

/* Where the tables for an address are. With neither kind, the frame pointer is followed. */
struct pl_unwind_code {
	struct pl_dso *dso;
	u64 place;
	/* A JIT function's, tried before the dso's. The bytes must outlive the unwinder. */
	struct pl_bytes eh_frame;
	u64 eh_frame_address;
};

/* Fills in the zeroed @code and returns 1; or 0 if no code lies at @address; or an error. */
typedef int (*pl_find_code_fn)(void *context, u64 address, struct pl_unwind_code *code);

/* NULL without memory. @swap is the recording's. */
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

#endif
