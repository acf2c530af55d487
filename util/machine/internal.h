/* SPDX-License-Identifier: GPL-2.0-only */
/* The inside of the index of JIT code, for this folder alone. */
#ifndef PL_MACHINE_INTERNAL_H
#define PL_MACHINE_INTERNAL_H

#include "util/machine/code.h"

struct pl_process_code {
	struct pl_layer loads, map_names;	/* its own functions, from dumps and from maps */
	/*
	 * Processes that were forked before perf attached look unrelated, yet announce one dump.
	 * Its functions lie in one layer that they have in common. Each sees that layer as it was
	 * until its own first load, which shows that it had been forked by then.
	 */
	const struct pl_layer *common;		/* or NULL */
	u64 common_until;
	u64 lateness;				/* of its own dump; see struct pl_jit_owner */
	/* These three count what it inherits too. */
	const struct pl_jit_source *dump;
	bool has_loads, has_map;
};

struct pl_code {
	const struct pl_timeline *timeline;
	struct pl_table shared;			/* the layers of shared memory */
	PL_VEC(struct pl_layer *) common;
	struct pl_process_code processes[];	/* by index */
};

static inline const struct pl_process_code *pl_code_of(const struct pl_code *code,
						       const struct pl_process *process)
{
	return &code->processes[process->index];
}

/* The functions that @process shares with its family through @mapping; or NULL. */
const struct pl_layer *pl_code_shared(const struct pl_code *code, const struct pl_process *process,
				      const struct pl_mapping *mapping);

/* Warns if @owner's dump has loads by a pid that the recording lacks. */
void pl_code_warn_of_foreign_pids(const struct pl_code *code, const struct pl_jit_owner *owner,
				  struct pl_diag *diag);

#endif
