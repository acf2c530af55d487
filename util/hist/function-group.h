/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Several events by function and address, to be shown side by side. One of them ranks the
 * functions, and the others follow its choice.
 */
#ifndef PL_HIST_FUNCTION_GROUP_H
#define PL_HIST_FUNCTION_GROUP_H

#include "util/hist/functions.h"

/* All zeroes is an empty one. */
struct pl_function_group {
	PL_VEC(struct pl_hot_functions) members;	/* in the recording's order */
	struct pl_buffer name;				/* as perf describes the group */
};

/*
 * Finds the event called @name, or else the first with samples, and adds up each event of its
 * group. If the recording has no groups, all events that have samples count as one. @profile must
 * have been built of all events.
 */
int pl_function_group_add_up(struct pl_function_group *group, const struct pl_profile *profile,
			     const char *name, const struct pl_profile_event **event,
			     struct pl_diag *diag);
/* These return 0 or -ENOMEM. The first lets @ranking choose from the members' functions too. */
int pl_function_group_offer(const struct pl_function_group *group,
			    struct pl_hot_functions *ranking);
/* Adds up the members' spots in the functions that @ranking chose. */
int pl_function_group_follow(struct pl_function_group *group,
			     const struct pl_hot_functions *ranking);
void pl_function_group_free(struct pl_function_group *group);

/* The same code as @function, in @member; or NULL if that event has no samples there. */
static inline struct pl_hot_function *pl_member_function(const struct pl_hot_functions *member,
							 const struct pl_hot_function *function)
{
	return pl_table_find(&member->all, &function->key);
}

#endif
