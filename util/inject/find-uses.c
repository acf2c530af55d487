// SPDX-License-Identifier: GPL-2.0-only
#include "util/inject/find-uses.h"
#include "util/inject/touch.h"

struct search {
	struct pl_touches *touches;
	const struct pl_trace *trace;
};

/* In a timed recording, the offset of an operation's moment is PL_BY_TIME. */
static int touch_op(void *context, unsigned int worker, const struct pl_traced_op *op,
		    struct pl_diag *diag)
{
	const struct search *search = context;
	u64 addresses[PL_TRACE_MAX_ADDRESSES];
	int err = 0;

	if (op->ip)
		err = pl_touch_address(search->touches, worker, op->pid, op->tid, op->ip,
				       op->moment, op->cpumode == PERF_RECORD_MISC_USER);
	search->trace->ops->addresses(op, addresses);
	for (size_t i = 0; !err && i < ARRAY_SIZE(addresses); i++) {
		if (addresses[i])
			err = pl_touch_address(search->touches, worker, op->pid, op->tid,
					       addresses[i], op->moment, false);
	}
	return err;
}

int pl_find_uses(struct pl_uses *uses, struct pl_trace *trace, struct pl_diag *diag)
{
	static const struct pl_trace_pass pass = {
		.base.stage = "finding the traced functions",
		.op = touch_op,
	};
	struct search search = { .touches = pl_touches_new(uses), .trace = trace };
	int err = search.touches ? 0 : -ENOMEM;

	err = err ?: pl_touch_samples(search.touches, diag);
	err = err ?: pl_trace_run(trace, &pass, &search, diag);
	err = err ?: pl_touches_join(search.touches);
	pl_touches_free(search.touches);
	return err;
}
