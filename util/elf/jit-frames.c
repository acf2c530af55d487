// SPDX-License-Identifier: GPL-2.0-only
#include "util/elf/jit-frames.h"

/* An .eh_frame that describes all the functions of a batch, as LLVM's ORC writes it. */
struct batch {
	struct batch_key {
		const struct pl_jit_source *source;
		u64 offset;		/* of its record */
	} key;
	struct pl_buffer bytes;
	struct pl_frame_table table;
	PL_VEC(struct pl_keyed) index;	/* where each description's code starts, and its offset */
	bool is_damaged;
};

static int copy_own(const struct pl_jit_reader *reader, const struct pl_function *function,
		    bool is_64bit, struct pl_eh_frame *table, u64 offset)
{
	struct pl_eh_frame_reader own = {
		.in = pl_cursor_over(reader->eh_frame.data, reader->eh_frame.size,
				     function->source->swap),
		.addr = reader->load_addr,
		.size = function->size,
		.is_64bit = is_64bit,
	};
	struct pl_fde fde;
	int ret;

	while ((ret = pl_eh_frame_next(&own, &fde)) > 0) {
		if (pl_eh_frame_add(table, &fde, offset))
			return -ENOMEM;
	}
	return !!ret;
}

/* Takes the table out of @reader. */
static int index_batch(struct batch *batch, struct pl_jit_reader *reader, bool is_64bit)
{
	struct pl_fde fde;
	u64 at = 0;
	int ret;

	batch->bytes = reader->eh_frame;
	reader->eh_frame = (struct pl_buffer){};
	batch->table = (struct pl_frame_table){
		.bytes = pl_buffer_bytes(&batch->bytes),
		.address = reader->eh_frame_addr,
		.swap = batch->key.source->swap,
		.is_64bit = is_64bit,
	};
	while ((ret = pl_fde_next(&batch->table, &at, &fde))) {
		struct pl_keyed entry = { .key = fde.start, .value = fde.offset };

		batch->is_damaged |= ret < 0;
		if (ret > 0 && pl_vec_push(&batch->index, entry))
			return -ENOMEM;
	}
	return pl_sort_keyed(batch->index.at, batch->index.nr);
}

static int copy_from_batch(const struct batch *batch, u64 addr, u64 size, struct pl_eh_frame *table,
			   u64 offset)
{
	const struct pl_keyed *index = batch->index.at;
	size_t first = pl_bisect(i, batch->index.nr, index[i].key >= addr), next;

	for (next = first; next < batch->index.nr && index[next].key - addr < size; next++) {
		u64 at = index[next].value;
		struct pl_fde fde;

		if (pl_fde_next(&batch->table, &at, &fde) <= 0)
			return 1;
		fde.start -= addr;
		fde.size = min(fde.size, size - fde.start);
		if (pl_eh_frame_add(table, &fde, offset))
			return -ENOMEM;
	}
	return next == first && batch->is_damaged;
}

int pl_jit_frames_copy(struct pl_jit_frames *frames, const struct pl_function *function,
		       bool is_64bit, struct pl_eh_frame *table, u64 offset, struct pl_diag *diag)
{
	struct batch_key key = {
		.source = function->source,
		.offset = function->load - function->unwinding,
	};
	struct pl_jit_reader *reader = &frames->reader;
	struct batch *batch;
	int err;

	if (!frames->batches.entry_size)
		frames->batches = PL_TABLE(struct batch, key);
	batch = pl_table_find(&frames->batches, &key);
	err = pl_jit_reader_read(reader, function, batch ? 0 : PL_JIT_EH_FRAME, diag);
	if (err || !function->unwinding)
		return err;
	if (!batch && !reader->eh_frame_addr)
		return copy_own(reader, function, is_64bit, table, offset);
	if (!batch) {
		batch = pl_table_add(&frames->batches, &key);
		err = batch ? index_batch(batch, reader, is_64bit) : -ENOMEM;
	}
	return err ?: copy_from_batch(batch, reader->load_addr, function->size, table, offset);
}

void pl_jit_frames_free(struct pl_jit_frames *frames)
{
	pl_table_for_each(struct batch, batch, &frames->batches) {
		pl_buffer_free(&batch->bytes);
		pl_vec_free(&batch->index);
	}
	pl_table_free(&frames->batches);
	pl_jit_reader_free(&frames->reader);
}
