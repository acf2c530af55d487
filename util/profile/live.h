/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A session on a recording that is still being written. It holds one batch of records at a time,
 * with the timeline of that batch's epoch. Feeding the session gives the batch's samples.
 */
#ifndef PL_PROFILE_LIVE_H
#define PL_PROFILE_LIVE_H

#include "util/profile/session.h"

/* Call it in place of pl_session_load(), if ->rec has a stream. It waits for the first batch. */
int pl_session_load_live(struct pl_session *session, const struct pl_session_options *options,
			 struct pl_diag *diag);
/* Call it before pl_session_free(), with the diag that the session was loaded with. */
void pl_session_end_live(struct pl_session *session, struct pl_diag *diag);

/*
 * Warns of what went wrong in the last batch, and waits for the next. Returns 1, 0 at the end or
 * for a session that is not live, or an error. Free every resolver first, as frames do not last.
 */
int pl_session_advance(struct pl_session *session, struct pl_diag *diag);

#endif
