// SPDX-License-Identifier: GPL-2.0-only
/*
 * The page cache takes whole, aligned blocks several times faster than it takes
 * a copy from another file that is shifted by a few bytes. So workers fill such
 * blocks, and write them in turn while they are still in the CPU's cache.
 */
#include <fcntl.h>

#include "util/base/workers.h"
#include "util/data/splice.h"

#define OUTPUT_BLOCK	(512 * 1024UL)
/* Shorter pieces of the file share a read, and are copied once more. */
#define OWN_READ	(32 * 1024UL)

struct block {
	u64 start;
	struct pl_buffer bytes;
	struct pl_window window;
};

struct run {
	const struct pl_splice *splice;
	struct pl_outfile *out;
	struct pl_diag *diag;
	u64 claimed;
	PL_PER_WORKER(struct block) blocks;
};

static int append(struct pl_splice *splice, const u8 *data, u64 offset, u64 size)
{
	struct pl_splice_piece piece = {
		.end = splice->size + size,
		.data = data,
		.offset = offset,
	};

	splice->size = piece.end;
	return size ? pl_vec_push(&splice->pieces, piece) : 0;
}

int pl_splice_memory(struct pl_splice *splice, const u8 *data, size_t size)
{
	return append(splice, data, 0, size);
}

int pl_splice_file(struct pl_splice *splice, u64 start, u64 end)
{
	return append(splice, NULL, start, end - start);
}

static int claim_block(void *context, unsigned int worker, struct pl_diag *diag)
{
	struct run *run = context;

	if (run->claimed >= run->splice->size)
		return 0;
	pl_progress(run->diag, "writing", run->claimed, run->splice->size);
	pl_per_worker(&run->blocks, worker)->start = run->claimed;
	run->claimed += OUTPUT_BLOCK;
	return 1;
}

static int put_from_file(struct block *block, u64 offset, size_t size, struct pl_diag *diag)
{
	const u8 *data;
	int err;

	if (size >= OWN_READ)
		return pl_file_read_into(block->window.file, &block->bytes, size, offset, diag);
	err = pl_window_get(&block->window, offset, size, &data, diag);
	if (!err)
		pl_put_bytes(&block->bytes, data, size);
	return err;
}

static int fill_block(void *context, unsigned int worker, struct pl_diag *diag)
{
	struct run *run = context;
	const struct pl_splice *splice = run->splice;
	const struct pl_splice_piece *pieces = splice->pieces.at;
	struct block *block = pl_per_worker(&run->blocks, worker);
	u64 at = block->start, end = min(at + OUTPUT_BLOCK, splice->size);
	size_t next = pl_bisect(i, splice->pieces.nr, pieces[i].end > at);
	int err = pl_buffer_room(&block->bytes, end - at) ? 0 : -ENOMEM;

	block->window.file = splice->file;
	block->window.limit = splice->file->size;
	for (; !err && at < end; at = pieces[next++].end) {
		u64 skipped = at - (next ? pieces[next - 1].end : 0);
		size_t size = min(pieces[next].end, end) - at;

		if (pieces[next].data)
			pl_put_bytes(&block->bytes, pieces[next].data + skipped, size);
		else
			err = put_from_file(block, pieces[next].offset + skipped, size, diag);
	}
	return err;
}

static int write_block(void *context, unsigned int worker, struct pl_diag *diag)
{
	struct run *run = context;

	return pl_outfile_flush(run->out, &pl_per_worker(&run->blocks, worker)->bytes, diag);
}

int pl_splice_write(const struct pl_splice *splice, struct pl_outfile *out, struct pl_diag *diag)
{
	const struct pl_work work = {
		.claim = claim_block,
		.run = fill_block,
		.commit = write_block,
	};
	struct run run = { .splice = splice, .out = out, .diag = diag };
	int err;

	/* Only for speed: if it fails, the writes say why, or succeed. */
	if (!out->direct)
		fallocate(out->fd, FALLOC_FL_KEEP_SIZE, 0, splice->size);
	err = pl_per_worker_alloc(&run.blocks);
	err = err ?: pl_work_run(&work, &run, diag);
	pl_for_each_worker(block, &run.blocks) {
		pl_buffer_free(&block->bytes);
		pl_window_free(&block->window);
	}
	pl_per_worker_free(&run.blocks);
	return err;
}
