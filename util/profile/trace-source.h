/* SPDX-License-Identifier: GPL-2.0-only */
/* A session's hardware trace, as the samples that perf makes of it. */
#ifndef PL_PROFILE_TRACE_SOURCE_H
#define PL_PROFILE_TRACE_SOURCE_H

#include "util/auxtrace/auxtrace.h"
#include "util/profile/resolver.h"

/* If the recording has a trace, adds the events that @itrace asks for, and their source. */
int pl_session_add_trace(struct pl_session *session, const struct pl_itrace *itrace,
			 struct pl_diag *diag);
/* Returns NULL if the session has no trace. */
struct pl_trace *pl_session_trace(const struct pl_session *session);

#endif
