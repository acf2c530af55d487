// SPDX-License-Identifier: GPL-2.0-only
/*
 * Each block is deflated by itself, and flushed so that it ends on a whole byte. Laid end to end,
 * such blocks are one deflate stream. RFC 1952 gives the header and the trailer around it.
 */
#define ZLIB_CONST
#include <libdeflate.h>
#include <zlib.h>

#include "util/base/gzip.h"
#include "util/base/workers.h"

#define MEMORY_LEVEL	8
#define OUTPUT_STEP	(64 * 1024)

struct block {
	struct pl_buffer plain, packed;
	u32 crc;
	bool is_last;
};

struct stream {
	struct pl_outfile *out;
	pl_produce_fn produce;
	void *context;
	bool is_produced;
	u32 crc, size;		/* of all that is written, as the trailer has them */
	PL_PER_WORKER(struct block) blocks;
};

static int claim_block(void *context, unsigned int worker, struct pl_diag *diag)
{
	struct stream *stream = context;
	struct block *block = pl_per_worker(&stream->blocks, worker);
	int ret;

	if (stream->is_produced)
		return 0;
	block->plain.size = 0;
	ret = stream->produce(stream->context, &block->plain, diag);
	if (ret < 0)
		return ret;
	block->is_last = !ret;
	stream->is_produced = !ret;
	return block->plain.failed ? -ENOMEM : 1;
}

static int pack_block(void *context, unsigned int worker, struct pl_diag *diag)
{
	struct stream *stream = context;
	struct block *block = pl_per_worker(&stream->blocks, worker);
	z_stream zlib = { .next_in = block->plain.data, .avail_in = block->plain.size };

	block->crc = libdeflate_crc32(0, block->plain.data, block->plain.size);
	if (deflateInit2(&zlib, Z_BEST_SPEED, Z_DEFLATED, -MAX_WBITS, MEMORY_LEVEL,
			 Z_DEFAULT_STRATEGY))
		return -ENOMEM;
	while (!zlib.avail_out) {
		zlib.next_out = pl_buffer_room(&block->packed, OUTPUT_STEP);
		if (!zlib.next_out)
			break;
		zlib.avail_out = OUTPUT_STEP;
		deflate(&zlib, block->is_last ? Z_FINISH : Z_SYNC_FLUSH);
		block->packed.size += OUTPUT_STEP - zlib.avail_out;
	}
	deflateEnd(&zlib);
	return pl_buffer_status(&block->packed);
}

static int write_block(void *context, unsigned int worker, struct pl_diag *diag)
{
	struct stream *stream = context;
	struct block *block = pl_per_worker(&stream->blocks, worker);

	stream->crc = crc32_combine(stream->crc, block->crc, block->plain.size);
	stream->size += block->plain.size;
	if (block->is_last) {
		block->packed.swap = pl_needs_swap(false);
		pl_put32(&block->packed, stream->crc);
		pl_put32(&block->packed, stream->size);
	}
	return pl_outfile_flush(stream->out, &block->packed, diag);
}

int pl_gzip_write(struct pl_outfile *out, pl_produce_fn produce, void *context,
		  struct pl_diag *diag)
{
	/* The magic, deflate, no flags and no date, the fastest level, and Unix. */
	static const u8 header[] = { 0x1f, 0x8b, Z_DEFLATED, 0, 0, 0, 0, 0, 4, 3 };
	static const struct pl_work work = {
		.claim = claim_block,
		.run = pack_block,
		.commit = write_block,
	};
	struct stream stream = { .out = out, .produce = produce, .context = context };
	int err = pl_per_worker_alloc(&stream.blocks);

	err = err ?: pl_outfile_write(out, header, sizeof(header), diag);
	err = err ?: pl_work_run(&work, &stream, diag);
	pl_for_each_worker(block, &stream.blocks) {
		pl_buffer_free(&block->plain);
		pl_buffer_free(&block->packed);
	}
	pl_per_worker_free(&stream.blocks);
	return err;
}
