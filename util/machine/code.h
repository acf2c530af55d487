/* SPDX-License-Identifier: GPL-2.0-only */
/* Adding JIT code to the timeline. Private to this folder. */
#ifndef PL_MACHINE_CODE_H
#define PL_MACHINE_CODE_H

#include "util/machine/timeline.h"

/* Fills ->sources and ->owners, and sets each source's kind of clock. */
int pl_timeline_locate_sources(struct pl_timeline *timeline, const struct pl_jit_options *options,
			       struct pl_diag *diag);

/* Paints the owners' functions, and then, with @endings, what ends them. */
int pl_timeline_paint_code(struct pl_timeline *timeline, bool endings);
void pl_timeline_erase_code(struct pl_timeline *timeline);

/* The code that @process shares with its family through @mapping; or NULL. */
const struct pl_layer *pl_shared_code(const struct pl_timeline *timeline,
				      const struct pl_process *process,
				      const struct pl_mapping *mapping);

/* The first function that @process, its ancestors or the memory that they share had at @addr. */
const struct pl_function *pl_timeline_first_function(const struct pl_timeline *timeline,
						     const struct pl_process *process, u64 addr,
						     struct pl_moment moment);

/* Which clock @source has, given a time (or 0) at which its process announced it. */
enum pl_jit_clock_kind pl_jit_clock_kind(const struct pl_timeline *timeline,
					 const struct pl_jit_source *source, u64 announced);
/* Sets the offsets of the clocks that must be estimated, and warns of them. */
int pl_timeline_relate_clocks(struct pl_timeline *timeline, struct pl_diag *diag);

/* How well a dump or a map suits a process. */
struct pl_fit {
	const char *objection;	/* why it must be from another run; or NULL */
	bool is_same_file;	/* as the one that the marker mapped */
	bool has_its_addresses;
	u64 distance;		/* in time, from the marker to the first function */
};

struct pl_fit pl_jit_fit(const struct pl_timeline *timeline, const struct pl_jit_owner *owner);

/* When the owner announced its dump, if the recording saw that happen; else 0. */
static inline u64 pl_jit_announced(const struct pl_timeline *timeline,
				   const struct pl_jit_owner *owner)
{
	return timeline->is_timed && owner->marker ? owner->marker->moment.time : 0;
}

static inline bool pl_jit_clock_is_exact(const struct pl_jit_source *source)
{
	return source->clock.kind == PL_CLOCK_SAME || source->clock.kind == PL_CLOCK_COUNTER;
}

static inline u64 pl_distance(u64 a, u64 b)
{
	return max(a, b) - min(a, b);
}

#endif
