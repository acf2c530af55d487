/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * An index of the JIT functions that each process of a timeline loaded. The timeline has one of
 * its own. Another can be built beside it, to try out dumps whose clocks are not known yet.
 */
#ifndef PL_MACHINE_CODE_H
#define PL_MACHINE_CODE_H

#include "util/machine/timeline.h"

enum pl_code_lifetime {
	PL_CODE_STAYS,	/* a function lasts until another takes its place */
	PL_CODE_ENDS,	/* it also ends when a file is mapped over it */
};

/* Returns 0 or -ENOMEM. Either way, the caller frees *@result. */
int pl_code_build(struct pl_code **result, const struct pl_timeline *timeline,
		  const struct pl_jit_owner *owners, size_t nr_owners,
		  enum pl_code_lifetime lifetime);
void pl_code_free(struct pl_code *code);

/*
 * The first function that @process, its ancestors or the memory that they share ever had at
 * @addr. NULL if there is none, or if a file is mapped there at @moment.
 */
const struct pl_function *pl_code_first_function(const struct pl_code *code,
						 const struct pl_process *process, u64 addr,
						 struct pl_moment moment);

#endif
