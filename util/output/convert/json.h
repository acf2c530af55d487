/* SPDX-License-Identifier: GPL-2.0-only */
/* The header and every sample as JSON, in the layout of perf data convert. */
#ifndef PL_OUTPUT_CONVERT_JSON_H
#define PL_OUTPUT_CONVERT_JSON_H

#include "util/base/outfile.h"
#include "util/profile/session.h"

struct pl_converted {
	u64 nr_samples, nr_bytes;
};

int pl_convert_to_json(struct pl_session *session, struct pl_outfile *out,
		       struct pl_converted *converted, struct pl_diag *diag);

#endif
