// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/sweep.h"
#include "util/base/workers.h"

/* A worker walks the block that it read, while that is still in its cache. */
#define SWEEP_BLOCK	(512 * 1024UL)
/* Holds the rest of the block's last record, as a rule. */
#define SWEEP_OVERLAP	(16 * 1024UL)
/* Below this, starting threads costs more than they save. */
#define SWEEP_LEAST	(4 * SWEEP_BLOCK)

struct sweep {
	struct pl_window *window;
	const struct pl_file *file;
	u64 next, limit;
	pl_step_fn step;
	void *context;
	struct block {
		u64 start;
		struct pl_buffer bytes;
	} blocks[PL_MAX_WORKERS];
};

static int claim_block(void *context, unsigned int worker, struct pl_diag *diag)
{
	struct sweep *sweep = context;

	if (sweep->limit - sweep->next < SWEEP_BLOCK + SWEEP_OVERLAP)
		return 0;
	sweep->blocks[worker].start = sweep->next;
	sweep->next += SWEEP_BLOCK;
	return 1;
}

static int read_block(void *context, unsigned int worker, struct pl_diag *diag)
{
	struct sweep *sweep = context;
	struct block *block = &sweep->blocks[worker];

	block->bytes.size = 0;
	return pl_file_read_into(sweep->file, &block->bytes, SWEEP_BLOCK + SWEEP_OVERLAP,
				 block->start, diag);
}

static int walk_block(void *context, unsigned int worker, struct pl_diag *diag)
{
	struct sweep *sweep = context;
	struct block *block = &sweep->blocks[worker];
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
	const struct pl_work work = { claim_block, read_block, walk_block };
	struct sweep sweep = { window, window->file, start, window->limit, step, context };
	/* The caller's own walk will meet any error again. */
	struct pl_diag unused = {};

	if (window->limit < start + SWEEP_LEAST)
		return;
	pl_work_run(&work, &sweep, &unused);
	for (size_t i = 0; i < ARRAY_SIZE(sweep.blocks); i++)
		pl_buffer_free(&sweep.blocks[i].bytes);
}
