/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Frames as the program's own language has them, for --lang.
 *
 * A *source frame* is a copy of a frame whose symbol is the function in the source: one for all
 * its tiers, inlined or not, and for all processes. Its ->origin is the frame that it was made of.
 */
#ifndef PL_PROFILE_LANG_H
#define PL_PROFILE_LANG_H

#include "util/profile/frames.h"
#include "util/runtime/language.h"

/* Which of a process's code is the program's own. */
enum pl_own_code {
	PL_OWN_NATIVE,		/* it has no JIT code, so its functions are the native ones */
	PL_OWN_JIT,
	PL_OWN_QUALIFIED,	/* JIT code whose name has a class in it */
};

enum pl_role {
	PL_ROLE_KERNEL,
	PL_ROLE_NATIVE,
	PL_ROLE_STUB,		/* JIT code that is the runtime's own */
	PL_ROLE_UNQUALIFIED,	/* JIT code that is the program's, unless stubs can have any name */
	PL_ROLE_FUNCTION,
	PL_ROLE_INTERPRETER,	/* it stands for a function, and does not say for which */
	PL_ROLE_UNNAMED_JIT,
	PL_ROLE_MARK,		/* no code, but a remark such as "[truncated]" */
};

/* What all frames of one symbol have in common. */
struct pl_meaning {
	const struct pl_frame_symbol *function;	/* in the source; NULL if it has no name */
	u8 role;	/* enum pl_role */
	u8 activity;	/* enum pl_activity */
	u8 tier;	/* enum pl_tier */
};

/* @process may be NULL. */
enum pl_own_code pl_own_code_of(const struct pl_process *process);

/* @scratch is left with the frame's parsed name, if it is JIT code. Returns 0 or -ENOMEM. */
int pl_find_meaning(struct pl_frames *frames, const struct pl_frame *frame,
		    struct pl_source_name *scratch, struct pl_meaning *meaning);

/*
 * The source frame of @frame, whose symbol is @function. With @is_call it lies a byte back, within
 * the call, so that it has the call's line. Both functions return NULL without memory.
 */
const struct pl_frame *pl_source_frame_of(struct pl_frames *frames, const struct pl_frame *frame,
					  const struct pl_frame_symbol *function, bool is_call);
/* A frame that only has a name, such as "[compiling]". */
const struct pl_frame *pl_label_frame(struct pl_frames *frames, const char *label);

/*
 * As pl_try_short_names(), for the frame's function. For JIT code these are the short forms of its
 * name in the source, such as "parse" for "JS:*parse /srv/app.js:7:15".
 */
int pl_try_frame_names(const struct pl_frame *frame, bool (*is_wanted)(const char *, const void *),
		       const void *context);

#endif
