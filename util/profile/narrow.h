/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Narrowing rewrites the frames of one sample, for --focus, --ignore, --hide and --lang. Every view
 * sees the result, and so needs to know nothing of these options. Each frame is judged only once,
 * so a sample costs one lookup in an array for each of its frames.
 */
#ifndef PL_PROFILE_NARROW_H
#define PL_PROFILE_NARROW_H

#include "util/profile/lang.h"
#include "util/profile/link.h"
#include "util/profile/patterns.h"

/* All zeroes changes nothing. */
struct pl_narrowing {
	struct pl_patterns focus, ignore, hide;
	bool lang;
};

static inline bool pl_narrows(const struct pl_narrowing *narrowing)
{
	return narrowing->lang || narrowing->focus.nr || narrowing->ignore.nr || narrowing->hide.nr;
}

/* What narrowing needs to know of a sample's thread. */
struct pl_thread_kind {
	u8 own_code;	/* enum pl_own_code */
	u8 activity;	/* enum pl_activity, as its name suggests */
};

/* What a sample was doing. It is only found for --lang. */
struct pl_doing {
	bool in_function;	/* it is charged to a function of the program */
	bool is_native;		/* that is native code */
	u8 activity;		/* enum pl_activity; in a function, what was done for it */
	u8 tier;		/* enum pl_tier of that function */
};

struct pl_narrower;

/* Each thread needs its own. @narrowing must outlive it. Returns NULL without memory. */
struct pl_narrower *pl_narrower_new(struct pl_frames *frames, const struct pl_narrowing *narrowing);
void pl_narrower_free(struct pl_narrower *narrower);

/* @process may be NULL. Returns 0 or -ENOMEM. */
int pl_find_thread_kind(struct pl_narrower *narrower, const struct pl_process *process,
			const char *comm, struct pl_thread_kind *kind);

/*
 * Rewrites the @nr @links, which start at the sample's own frame, so @nr is at least 1. They need
 * room for one more. Returns how many there are now, 0 if the sample is left out, or -ENOMEM.
 */
long pl_narrow(struct pl_narrower *narrower, struct pl_link *links, size_t nr,
	       struct pl_thread_kind thread, struct pl_doing *doing);

enum { PL_MATCHED_FOCUS = 1 << 0, PL_MATCHED_IGNORE = 1 << 1, PL_MATCHED_HIDE = 1 << 2 };

/* Which of the three lists have matched a frame so far. */
unsigned int pl_narrower_matches(const struct pl_narrower *narrower);

/* Such as "garbage collection". In brackets, it names the samples that have no function. */
const char *pl_activity_name(enum pl_activity activity);

#endif
