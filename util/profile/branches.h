/* SPDX-License-Identifier: GPL-2.0-only */
/* The taken branches that a sample's branch stack holds, with a frame at each end. */
#ifndef PL_PROFILE_BRANCHES_H
#define PL_PROFILE_BRANCHES_H

#include "util/profile/frame-cache.h"

/* A record's type is the kind of that number. A newer type is the kind 16 above its number. */
enum {
	PL_KIND_CONDITIONAL = 1,
	PL_KIND_NEWER_TYPES = 16,
	PL_KIND_FORWARD = 32,	/* this and the next are for conditional branches */
	PL_KIND_BACKWARD,
	PL_KIND_CROSSES_4K,
	PL_KIND_CROSSES_2M,
	PL_NR_BRANCH_KINDS
};

/* The set of a branch's kinds, with a bit for each. It is empty if the record has no type. */
u64 pl_branch_kinds(u64 from, u64 to, const struct pl_branch_flags *flags);

/* All zeroes is a fresh one. It serves one resolver. */
struct pl_branch_reader {
	struct pl_resolver *resolver;
	struct pl_space user, kernel;

	/* The branch at hand. */
	struct pl_link from, to;
	struct pl_branch_flags flags;

	PL_VEC(const char *) lines;	/* by frame id; NULL until one is asked for */
};

static inline u32 pl_nr_branches(const struct pl_sampled *sampled)
{
	if (!(sampled->event->attr.sample_type & PERF_SAMPLE_BRANCH_STACK))
		return 0;
	return sampled->sample->branches.entries.nr / 3;
}

/* Fails, with the command that would record them, if @option has no branch stacks to show. */
int pl_branches_check(const struct pl_session *session, const char *option, struct pl_diag *diag);

/* Turns to the @resolver's sample at hand. */
void pl_branch_reader_start(struct pl_branch_reader *reader, struct pl_resolver *resolver);
/* Finds the frame at an @address that one of its branches has. */
int pl_branch_find_end(struct pl_branch_reader *reader, u64 address, struct pl_link *end,
		       struct pl_diag *diag);
/* Makes one of its branches the branch at hand. The newest has the @index 0. */
int pl_branch_read(struct pl_branch_reader *reader, u32 index, struct pl_diag *diag);
/* The one copy of the text that pl_put_frame_line() gives for @end. @flags must not vary. */
int pl_branch_line(struct pl_branch_reader *reader, const struct pl_link *end, unsigned int flags,
		   const char **line, struct pl_diag *diag);
void pl_branch_reader_free(struct pl_branch_reader *reader);

#endif
