/* SPDX-License-Identifier: GPL-2.0-only */
/* The steps of attaching dumps and maps, for this folder alone. */
#ifndef PL_ATTACH_INTERNAL_H
#define PL_ATTACH_INTERNAL_H

#include "util/attach/attach.h"

struct pl_attachment {
	const struct pl_timeline *timeline;
	PL_VEC(struct pl_jit_source *) sources;	/* those in use, by number */
	PL_VEC(struct pl_jit_owner) owners;
	u32 nr_announced, nr_missing;
};

/* Fills ->sources and ->owners, and sets each source's kind of clock. */
int pl_locate_sources(struct pl_attachment *attachment, const struct pl_jit_options *options,
		      struct pl_diag *diag);

/* Which clock @source has, given a time (or 0) at which its process announced it. */
enum pl_jit_clock_kind pl_jit_clock_kind(const struct pl_timeline *timeline,
					 const struct pl_jit_source *source, u64 announced);
/* Sets the offsets of the clocks that must be estimated, and warns of them. */
int pl_relate_clocks(struct pl_attachment *attachment, struct pl_diag *diag);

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

static inline u64 pl_distance(u64 a, u64 b)
{
	return max(a, b) - min(a, b);
}

#endif
