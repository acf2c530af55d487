/* SPDX-License-Identifier: GPL-2.0-only */
/* What any view of a recording may ask of its files and dumps. */
#ifndef PL_INJECT_NEEDS_H
#define PL_INJECT_NEEDS_H

#include "util/profile/session.h"

struct pl_needs {
	/* By the number of a source, then of its function: whether its code is needed. */
	PL_VEC(bool *) is_sampled;
};

/* Names every address that the samples hold, which fills the session's tally. */
int pl_name_samples(struct pl_session *session, struct pl_diag *diag);

/*
 * This does so too. The session's dsos must keep their questions, and afterwards those are the
 * places that are needed of each.
 */
int pl_needs_find(struct pl_needs *needs, struct pl_session *session, struct pl_diag *diag);
void pl_needs_free(struct pl_needs *needs);

#endif
