// SPDX-License-Identifier: GPL-2.0-only
#include "util/jitdump/carry.h"
#include "util/jitdump/internal.h"
#include "util/jitdump/stored.h"

#define CONTENTS (PL_JIT_CODE | PL_JIT_LINES)

/* The contents of one load, which its moves share. */
struct load {
	u64 key;		/* the functions' ->load in their source */
	u64 stored_at;		/* plus one; 0 until they are stored */
	u32 unwinding;		/* how far before them their unwind table is stored; or 0 */
	bool is_sampled;
};

/* An unwind table, which the loads of a batch share. */
struct eh_frame {
	u64 key;		/* its offset in the source */
	u64 stored_at;
};

struct storing {
	struct pl_table loads, eh_frames;
	struct pl_jit_reader reader;
	struct pl_buffer contents;
};

static int list_loads(struct pl_table *loads, const struct pl_jit_source *source,
		      const bool *is_sampled)
{
	for (size_t i = 0; i < source->functions.nr; i++) {
		struct load *load = pl_table_add(loads, &source->functions.at[i].load);

		if (!load)
			return -ENOMEM;
		load->is_sampled |= is_sampled[i];
	}
	return 0;
}

static int store_load(struct storing *self, const struct pl_function *function, struct load *load,
		      struct pl_diag *diag)
{
	struct pl_compact codec = pl_compact_encoder(&self->contents);
	unsigned int parts = load->is_sampled ? CONTENTS : 0;
	size_t nr_eh_frames = self->eh_frames.nr;
	struct eh_frame *eh_frame = NULL;
	int err;

	if (load->is_sampled && function->unwinding) {
		u64 offset = function->load - function->unwinding;

		eh_frame = pl_table_add(&self->eh_frames, &offset);
		if (!eh_frame)
			return -ENOMEM;
		if (self->eh_frames.nr > nr_eh_frames) {
			eh_frame->stored_at = self->contents.size;
			parts |= PL_JIT_EH_FRAME;
		}
	}
	err = pl_jit_reader_read(&self->reader, function, parts, diag);
	if (!err && (parts & PL_JIT_EH_FRAME))
		err = pl_jit_code_eh_frame(&codec, &self->reader);
	load->stored_at = self->contents.size + 1;
	load->unwinding = eh_frame ? self->contents.size - eh_frame->stored_at : 0;
	codec = pl_compact_encoder(&self->contents);
	return err ?: pl_jit_code_contents(&codec, &self->reader, function, CONTENTS);
}

static int store_function(struct storing *self, struct pl_jit_source *copy,
			  const struct pl_function *function, struct pl_diag *diag)
{
	struct load *load = pl_table_find(&self->loads, &function->load);
	int err = load->stored_at ? 0 : store_load(self, function, load, diag);
	struct pl_function stored = *function;

	stored.load = load->stored_at - 1;
	stored.unwinding = load->unwinding;
	if (!load->is_sampled) {
		stored.load_size = 0;
		stored.debug_info = 0;
		stored.inlines = 0;
	}
	return err ?: pl_vec_push(&copy->functions, stored);
}

int pl_jit_source_store(const struct pl_jit_source *source, const bool *is_sampled,
			struct pl_buffer *out, struct pl_diag *diag)
{
	struct storing self = {
		.loads = PL_TABLE(struct load, key),
		.eh_frames = PL_TABLE(struct eh_frame, key),
	};
	int err = list_loads(&self.loads, source, is_sampled);
	struct pl_compact codec = pl_compact_encoder(out);
	struct pl_jit_source copy = *source;
	const char *path = source->path;

	memset(&copy.functions, 0, sizeof(copy.functions));
	pl_vec_for_each(function, &source->functions)
		err = err ?: store_function(&self, &copy, function, diag);
	copy.stored_contents = pl_buffer_bytes(&self.contents);
	if (!err)
		pl_jit_code_source(&codec, &copy, &path);
	pl_vec_free(&copy.functions);
	pl_table_free(&self.loads);
	pl_table_free(&self.eh_frames);
	pl_jit_reader_free(&self.reader);
	pl_buffer_free(&self.contents);
	/* A recording may have hundreds of dumps, and nothing asks about this one again. */
	pl_jit_cache_forget(source->cache);
	return pl_compact_finish(&codec) ?: err;
}

/* A map's functions are read through the numbers of their names, as if from the map itself. */
static int number_name(struct pl_function *function)
{
	struct pl_compact codec = pl_jit_stored_contents(function);
	const char *name;
	long number;

	pl_compact_string(&codec, &name);
	number = pl_compact_finish(&codec);
	number = number ?: pl_pool_add(&function->source->names, name, strlen(name));
	function->load = number;
	function->debug_info = 0;
	function->unwinding = 0;
	function->inlines = 0;
	return min(number, 0L);
}

static int fill_source(struct pl_jit_source *source)
{
	struct pl_compact codec = pl_compact_decoder(pl_buffer_bytes(&source->stored));
	struct pl_finding *findings = source->findings.of;
	const char *path = NULL;
	int err;

	pl_jit_code_source(&codec, source, &path);
	err = pl_compact_finish(&codec);
	source->path = strdup(path);
	source->cache = pl_jit_cache_new();
	if (!source->path || !source->cache)
		return -ENOMEM;
	findings[PL_FINDING_CUT].count = !!findings[PL_FINDING_CUT].offset;
	findings[PL_FINDING_DAMAGED].count = !!findings[PL_FINDING_DAMAGED].offset;
	source->first_time = UINT64_MAX;
	pl_vec_for_each(function, &source->functions) {
		function->source = source;
		source->first_time = min(source->first_time, function->time);
		source->last_time = max(source->last_time, function->time);
		if (source->is_map)
			err = err ?: number_name(function);
	}
	return err;
}

int pl_jit_source_restore(struct pl_jit_source **result, struct pl_buffer *stored)
{
	struct pl_jit_source *source = calloc(1, sizeof(*source));
	int err;

	if (!source)
		return -ENOMEM;
	source->stored = *stored;
	*stored = (struct pl_buffer){};
	err = fill_source(source);
	if (err)
		pl_jit_source_free(source);
	*result = err ? NULL : source;
	return err;
}
