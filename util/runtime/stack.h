/* SPDX-License-Identifier: GPL-2.0-only */
/* A stack that the recorder has just unwound, for a runtime to correct. */
#ifndef PL_RUNTIME_STACK_H
#define PL_RUNTIME_STACK_H

#include "util/machine/timeline.h"
#include "util/symbol/frame.h"

struct pl_runtime_frame {
	u64 address;	/* in a caller, one less than the return address */
	u64 sp, fp;	/* as they were there; ->fp is 0 if it is unknown */
	/* It is a part of the interpreter, and looks the same whichever function that runs. */
	bool is_plumbing;
};

struct pl_runtime_stack {
	PL_VEC(struct pl_runtime_frame) frames;	/* innermost first; there is at least one */
	struct pl_stack_dump dump;
	bool leaf_has_rules;	/* else its caller was found through the frame pointer */
	/* Only dumps that have unwind tables have their functions in this timeline. */
	const struct pl_timeline *timeline;
	const struct pl_process *process;
	struct pl_moment moment;
};

#endif
