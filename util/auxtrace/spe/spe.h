/* SPDX-License-Identifier: GPL-2.0-only */
/* Arm SPE as a kind of trace, and what SPE's own views need beyond the common operations. */
#ifndef PL_AUXTRACE_SPE_SPE_H
#define PL_AUXTRACE_SPE_SPE_H

#include "arch/arm64/spe/source.h"
#include "util/auxtrace/auxtrace.h"

extern const struct pl_trace_ops pl_spe_ops;

struct pl_spe_op {
	struct pl_traced_op base;
	struct pl_spe_record record;
	const u8 *packets;		/* the record's bytes, if it has PL_SPE_HAS_UNKNOWN */
	const struct pl_spe_core *core;	/* or NULL */
	u8 position;			/* the low bits of the place of ->packets in the trace */
};

/* @op must come from a trace whose operations are pl_spe_ops. */
static inline const struct pl_spe_op *pl_spe_op(const struct pl_traced_op *op)
{
	return (const struct pl_spe_op *)op;
}

/* Opens a file that is one buffer and nothing else. Free *@base even if this fails. */
int pl_spe_open_raw(struct pl_trace **base, const struct pl_file *file, u64 midr,
		    struct pl_diag *diag);

#endif
