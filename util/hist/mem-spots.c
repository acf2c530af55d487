// SPDX-License-Identifier: GPL-2.0-only
#include "util/hist/mem-pass.h"
#include "util/hist/mem-spots.h"

struct at_frame {
	const struct pl_frame *frame;
	struct pl_mem_counts counts;
};

struct counting {
	PL_PER_WORKER(struct pl_table) tables;	/* of struct at_frame */
};

static int count_op(void *context, unsigned int worker, struct pl_mem_visit *visit,
		    struct pl_diag *diag)
{
	const struct counting *counting = context;
	const struct pl_frame *frame;
	struct at_frame *at;
	int err = pl_mem_resolve_leaf(visit, diag);

	if (err)
		return err;
	frame = pl_link_frame(visit->resolver, &visit->resolver->leaf);
	at = pl_table_add(pl_per_worker(&counting->tables, worker), &frame);
	if (!at)
		return -ENOMEM;
	pl_mem_counts_add(&at->counts, &visit->op);
	return 0;
}

static int add_to_spots(struct pl_hot_functions *functions, const struct pl_table *table)
{
	pl_table_for_each(struct at_frame, at, table) {
		struct pl_hot_spot *spot;

		if (pl_hot_spot(functions, at->frame, &spot))
			return -ENOMEM;
		if (spot)
			pl_mem_counts_merge(&spot->spe, &at->counts);
	}
	return 0;
}

int pl_hot_spots_add_trace(struct pl_hot_functions *functions, struct pl_trace *trace,
			   struct pl_diag *diag)
{
	static const struct pl_mem_pass pass = {
		.stage = "adding up latencies", .visit = count_op,
	};
	struct pl_mem_input input = { .session = functions->profile->session, .trace = trace };
	struct counting counting = {};
	int err = pl_per_worker_alloc(&counting.tables);

	pl_for_each_worker(table, &counting.tables)
		*table = PL_TABLE(struct at_frame, frame);
	err = err ?: pl_mem_run(&input, &pass, &counting, diag);
	pl_for_each_worker(table, &counting.tables) {
		err = err ?: add_to_spots(functions, table);
		pl_table_free(table);
	}
	pl_per_worker_free(&counting.tables);
	return err;
}
