/* SPDX-License-Identifier: GPL-2.0-only */
/* Says which of the user's filters matched nothing, and what the recording has instead. */
#ifndef PL_PROFILE_UNMATCHED_H
#define PL_PROFILE_UNMATCHED_H

#include "util/profile/session.h"

/* These two look at what the samples met, so call them once those have been resolved. */
void pl_warn_of_unmatched(const struct pl_session *session, struct pl_diag *diag);
/* Appends the functions whose names resemble @wanted, as a question; or else where to look. */
void pl_put_near_functions(struct pl_buffer *out, const struct pl_frames *frames,
			   const char *wanted);

#endif
