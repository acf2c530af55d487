// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/sweep.h"
#include "util/base/workers.h"

/* A worker walks the block that it read, while that is still in its cache. */
#define SWEEP_BLOCK	(512 * 1024UL)
/* Holds the rest of the block's last record, as a rule. */
#define SWEEP_OVERLAP	(16 * 1024UL)
/* Below this, starting threads costs more than they save. */
#define SWEEP_LEAST	(4 * SWEEP_BLOCK)

struct block {
	u64 start;
	struct pl_buffer bytes;
};

struct sweep {
	struct pl_window *window;
	const struct pl_file *file;
	u64 next, limit;
	pl_step_fn step;
	void *context;
	PL_PER_WORKER(struct block) blocks;
};

static int claim_block(void *context, unsigned int worker, struct pl_diag *diag)
{
	struct sweep *sweep = context;

	if (sweep->limit - sweep->next < SWEEP_BLOCK + SWEEP_OVERLAP)
		return 0;
	pl_per_worker(&sweep->blocks, worker)->start = sweep->next;
	sweep->next += SWEEP_BLOCK;
	return 1;
}

static int read_block(void *context, unsigned int worker, struct pl_diag *diag)
{
	struct sweep *sweep = context;
	struct block *block = pl_per_worker(&sweep->blocks, worker);

	block->bytes.size = 0;
	return pl_file_read_into(sweep->file, &block->bytes, SWEEP_BLOCK + SWEEP_OVERLAP,
				 block->start, diag);
}

static int walk_block(void *context, unsigned int worker, struct pl_diag *diag)
{
	struct sweep *sweep = context;
	struct block *block = pl_per_worker(&sweep->blocks, worker);
	struct pl_window *window = sweep->window;
	struct pl_buffer own = window->bytes;
	bool go_on;

	if (!block->bytes.size)
		return 0;
	window->start = block->start;
	window->bytes = block->bytes;
	go_on = sweep->step(sweep->context, block->start + SWEEP_BLOCK);
	block->bytes = window->bytes;
	window->bytes = own;
	window->bytes.size = 0;
	return go_on ? 0 : -ECANCELED;
}

void pl_window_sweep(struct pl_window *window, u64 start, pl_step_fn step, void *context)
{
	const struct pl_work work = {
		.claim = claim_block,
		.run = read_block,
		.commit = walk_block,
	};
	struct sweep sweep = {
		.window = window,
		.file = window->file,
		.next = start,
		.limit = window->limit,
		.step = step,
		.context = context,
	};
	/* The caller's own walk will meet any error again. */
	struct pl_diag unused = {};

	if (window->limit < start + SWEEP_LEAST || pl_per_worker_alloc(&sweep.blocks))
		return;
	pl_work_run(&work, &sweep, &unused);
	pl_for_each_worker(block, &sweep.blocks)
		pl_buffer_free(&block->bytes);
	pl_per_worker_free(&sweep.blocks);
}
