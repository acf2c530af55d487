/* SPDX-License-Identifier: GPL-2.0-only */
/* A session's hardware trace: as the samples that perf makes of it, or operation by operation. */
#ifndef PL_PROFILE_TRACE_SOURCE_H
#define PL_PROFILE_TRACE_SOURCE_H

#include "util/auxtrace/auxtrace.h"
#include "util/profile/resolver.h"

/* If the recording has a trace, adds the events that @itrace asks for, and their source. */
int pl_session_add_trace(struct pl_session *session, const struct pl_itrace *itrace,
			 struct pl_diag *diag);
/* Returns NULL if the session has no trace. */
struct pl_trace *pl_session_trace(const struct pl_session *session);

/* An operation in the shape of a sample. It must last while a resolver has it at hand. */
struct pl_op_sample {
	struct pl_sample sample;
	struct pl_sampled sampled;
};

/* Names @op's thread and instruction: 1 if the session's filter takes it, 0 if not, or an error. */
int pl_resolve_op(struct pl_resolver *resolver, const struct pl_traced_op *op,
		  struct pl_op_sample *as_sample, const struct pl_frame **frame,
		  struct pl_diag *diag);

#endif
