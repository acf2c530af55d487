/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The samples, added up by event, stack and the sort keys that look at a sample. Reports, exports
 * and annotation are all views of a profile. It is the same with any number of threads, and its
 * size follows the distinct stacks. It points into the session.
 */
#ifndef PL_HIST_PROFILE_H
#define PL_HIST_PROFILE_H

#include "util/hist/chain-rules.h"
#include "util/hist/events.h"
#include "util/hist/sort-keys.h"

struct pl_histories;

/* What a profile makes of the samples' branch stacks. */
enum pl_branch_use {
	PL_BRANCHES_UNUSED,
	PL_BRANCHES_COUNTED,		/* each branch counts as a sample whose period is 1 */
	PL_BRANCHES_NEWEST_FIRST,	/* these two put them in the place of the chain */
	PL_BRANCHES_OLDEST_FIRST,
};

struct pl_profile_options {
	/* Stacks hold the values of the keys of samples. Those of frames are left to the views. */
	struct pl_sort_order sort;
	struct pl_key_options key_options;
	unsigned int sharing;	/* enum pl_sharing; the keys may take some of it back */
	bool chains;		/* without this, every stack is empty but for its ->leaf */
	bool from_leaf;		/* make each chain start at the sample's own frame */
	bool keeps_leaf;	/* even so, ->leaf is not a function that was inlined there */
	bool any_frame;		/* leave --dsos and --symbols to the view */
	bool by_latency;	/* a sample's weight, but at least 1, stands for its period */
	unsigned int details;	/* the set of enum pl_detail that rows will be asked for */
	/* Only functions with this in their names get rows; or NULL. */
	const char *symbol_part;
	const int *socket;	/* the samples of other sockets are hidden; or NULL */
	enum pl_branch_use branches;
	struct pl_chain_rules rules;
	struct pl_event_choice events;
};

struct pl_profile {
	struct pl_session *session;
	struct pl_profile_options options;
	struct pl_sort_order keys;	/* whose values the stacks have */
	size_t details_at;		/* the place of the value that details.h describes */
	struct pl_stacks stacks;	/* in the order in which the recording first has them */
	struct pl_profile_events events;
	struct pl_stack_table *table;	/* which holds the stacks */
	/* The count of each kind; NULL unless branches are counted. */
	u64 *branch_kinds;
	struct pl_histories *histories;	/* NULL unless branches take the place of chains */
};

#define PL_SCOPED_PROFILE(name) struct pl_profile name __cleanup(pl_profile_free) = {}

int pl_profile_build(struct pl_profile *profile, struct pl_session *session,
		     const struct pl_profile_options *options, struct pl_diag *diag);
/* An empty profile with the options and totals of @model, for a view to fill. */
int pl_profile_start_like(struct pl_profile *profile, const struct pl_profile *model);
void pl_profile_free(struct pl_profile *profile);

/* Whether the filters let @frame have a row. */
bool pl_profile_takes_frame(const struct pl_profile *profile, const struct pl_frame *frame);
/* Makes 100% what the filters let through. Returns 0 or -ENOMEM. */
int pl_profile_make_relative(struct pl_profile *profile);

/* Fails if the profile is empty. */
int pl_profile_check_samples(const struct pl_profile *profile, struct pl_diag *diag);
/* For a view of one event: the first that has stacks, with a note if others have samples too. */
int pl_profile_first_event(const struct pl_profile *profile, const struct pl_profile_event **event,
			   struct pl_diag *diag);

static inline const struct pl_frame *pl_profile_frame(const struct pl_profile *profile, u32 id)
{
	return pl_frame_by_id(&profile->session->frames, id);
}

static inline bool pl_profile_is_in_lang(const struct pl_profile *profile)
{
	return profile->session->options.filter->narrowing.lang;
}

/* Every frame id of the profile is below this number. */
static inline u32 pl_profile_nr_ids(const struct pl_profile *profile)
{
	return pl_frames_count(&profile->session->frames);
}

#endif
