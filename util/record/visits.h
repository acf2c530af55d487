/* SPDX-License-Identifier: GPL-2.0-only */
/* Turning names on in the running processes that we attach to, where their runtime allows it. */
#ifndef PL_RECORD_VISITS_H
#define PL_RECORD_VISITS_H

#include "util/record/options.h"
#include "util/runtime/runtime.h"

struct pl_runtime_visit {
	const struct pl_runtime *runtime;
	struct pl_visit *visit;
};

struct pl_visits {
	PL_VEC(struct pl_runtime_visit) list;
};

/*
 * Visits each process once, if @threads are from pl_list_threads(). A failure is only a warning:
 * 0 or -ENOMEM.
 */
int pl_visits_start(struct pl_visits *visits, const struct pl_id_list *threads,
		    struct pl_diag *diag);
void pl_visits_end(struct pl_visits *visits, bool keep_dumps);

#endif
