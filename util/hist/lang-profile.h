/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What --lang would have made of a profile that was loaded without it. Each stack keeps its number,
 * even if it now equals another, so whatever chooses stacks of the one profile holds for both.
 */
#ifndef PL_HIST_LANG_PROFILE_H
#define PL_HIST_LANG_PROFILE_H

#include "util/hist/profile.h"

struct pl_lang_profile {
	struct pl_profile profile;	/* it borrows the other one's events */
	struct pl_doing *doings;	/* by a stack's number */
	PL_VEC(u8 *) blocks;		/* which hold the stacks */
};

/*
 * The chains of @loaded must start at the leaf, and it must have each key of @sort that looks at
 * samples. @kinds go by a stack's number. Returns 0 or -ENOMEM; free the result in any case.
 */
int pl_lang_profile_derive(struct pl_lang_profile *lang, const struct pl_profile *loaded,
			   const struct pl_sort_order *sort, const struct pl_thread_kind *kinds);
void pl_lang_profile_free(struct pl_lang_profile *lang);

#endif
