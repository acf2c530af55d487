/* SPDX-License-Identifier: GPL-2.0-only */
/* The words of --time: seconds, offsets from the first sample, or slices of the recording. */
#ifndef PL_PROFILE_TIME_FILTER_H
#define PL_PROFILE_TIME_FILTER_H

#include "util/profile/session.h"

/* Sets the session's ->sample_times to those of the first and the last. It may read them all. */
int pl_session_find_times(struct pl_session *session, struct pl_diag *diag);

/* Fills the ->times of the session's filter, and refuses a filter on what the samples lack. */
int pl_session_bind_filter(struct pl_session *session, struct pl_diag *diag);
/* Fills those ->times again, with plain seconds counting from @origin. --time must be given. */
int pl_session_read_times(struct pl_session *session, u64 origin, struct pl_diag *diag);

/* Returns @all, less what --time cuts off at either end. */
struct pl_range pl_session_clip_times(const struct pl_session *session, struct pl_range all);

/* Whether @text, which may be NULL, needs the times of the first and the last sample. */
static inline bool pl_time_is_relative(const char *text)
{
	return text && strpbrk(text, "+%");
}

#endif
