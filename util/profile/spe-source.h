/* SPDX-License-Identifier: GPL-2.0-only */
/* A session's Arm SPE trace: as the samples that perf makes of it, or record by record. */
#ifndef PL_PROFILE_SPE_SOURCE_H
#define PL_PROFILE_SPE_SOURCE_H

#include "arch/arm64/spe/synth.h"
#include "util/auxtrace/spe/trace.h"
#include "util/profile/resolver.h"

/* If the recording has such a trace, adds the events that @itrace asks for, and their source. */
int pl_session_add_spe(struct pl_session *session, const struct pl_itrace *itrace,
		       struct pl_diag *diag);
/* NULL if it has none. */
struct pl_spe_trace *pl_session_spe(const struct pl_session *session);

/* Where an operation stands in for a sample, for as long as a resolver has it at hand. */
struct pl_spe_subject {
	struct pl_sample sample;
	struct pl_sampled sampled;
};

/* Names @op's thread and instruction: 1 if the session's filter takes it, 0 if not, or an error. */
int pl_resolve_op(struct pl_resolver *resolver, const struct pl_spe_op *op,
		  struct pl_spe_subject *subject, const struct pl_frame **frame,
		  struct pl_diag *diag);

#endif
