/* SPDX-License-Identifier: GPL-2.0-only */
/* The steps of attaching dumps and maps, for this folder alone. */
#ifndef PL_ATTACH_INTERNAL_H
#define PL_ATTACH_INTERNAL_H

#include "util/attach/attach.h"

/* A dump or a map that a process should have had. */
struct pl_missing {
	const struct pl_process *process;
	const char *file;	/* its name, or what kind of file it is */
	const char *tried;	/* the places, and why each would not do */
	u64 nr_samples;
};

struct pl_attachment {
	const struct pl_timeline *timeline;
	PL_VEC(struct pl_jit_source *) sources;	/* those in use, by number */
	bool owns_sources;
	struct pl_stored_sources *stored;	/* those that the recording carries; or NULL */
	PL_VEC(struct pl_jit_owner) owners;
	u32 nr_announced, nr_missing;
	bool is_exhaustive;			/* as in the options */
	PL_VEC(struct pl_missing) missing;
	struct pl_pool texts;
	/* The samples that lost names, by the index of the process and by the cause. */
	u64 (*losses)[PL_NR_JIT_STATUSES];
};

/* Sets ->stored. If what the recording carries is damaged, this warns and takes none of it. */
int pl_read_stored_sources(struct pl_attachment *attachment, const struct pl_jit_options *options,
			   struct pl_diag *diag);
/* Whether the recording has all for the processes with @pid, so that no file need be sought. */
bool pl_stored_sources_suffice(const struct pl_attachment *attachment, s32 pid);
/* Whether it has a map, or else a dump, for @process. */
bool pl_has_stored_source(const struct pl_attachment *attachment, const struct pl_process *process,
			  bool is_map);
/* Adds those to ->sources and ->owners, for each process that found no such file. */
int pl_adopt_stored_sources(struct pl_attachment *attachment, struct pl_diag *diag);
void pl_stored_sources_free(struct pl_stored_sources *stored);

/* Fills ->sources and ->owners, and sets each source's kind of clock. */
int pl_locate_sources(struct pl_attachment *attachment, const struct pl_jit_options *options,
		      struct pl_diag *diag);

/* Warns of the files in ->missing, if their processes have enough samples to matter. */
int pl_warn_of_missing(struct pl_attachment *attachment, struct pl_diag *diag);

/* Says what to do about @dump, which is @process's and is cut short. */
void pl_put_cure_for_cut(struct pl_buffer *out, const struct pl_attachment *attachment,
			 const struct pl_process *process, const struct pl_jit_source *dump);

/* Whether the user should hear of a fault that bears on @count of @total samples. */
static inline bool pl_matters(u64 count, u64 total, const struct pl_diag *diag)
{
	return count && (diag->verbose || count * 100 >= total);
}

/* Which clock @source has, given a time (or 0) at which its process announced it. */
enum pl_jit_clock_kind pl_jit_clock_kind(const struct pl_timeline *timeline,
					 const struct pl_jit_source *source, u64 announced);
/* Why the times of @source are not exact, and the cure, for a warning. */
const char *pl_clock_fault(const struct pl_timeline *timeline, const struct pl_jit_source *source);
/* Sets the offsets of the clocks that must be estimated. */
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
