// SPDX-License-Identifier: GPL-2.0-only
#include "util/jitdump/carry.h"
#include "util/jitdump/internal.h"
#include "util/jitdump/stored.h"

#define ALL_PARTS (PL_JIT_CODE | PL_JIT_LINES | PL_JIT_EH_FRAME)

/* The contents of one load, which its moves share. */
struct load {
	u64 key;		/* the functions' ->load in their source */
	u64 stored_at;		/* plus one; 0 until they are stored */
	bool is_sampled;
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

static int store_function(struct pl_jit_source *copy, const struct pl_function *function,
			  struct load *load, struct pl_jit_reader *reader,
			  struct pl_buffer *contents, struct pl_diag *diag)
{
	struct pl_compact codec = pl_compact_encoder(contents);
	struct pl_function stored = *function;
	int err = 0;

	if (!load->stored_at) {
		load->stored_at = contents->size + 1;
		err = pl_jit_reader_read(reader, function, load->is_sampled ? ALL_PARTS : 0, diag);
		err = err ?: pl_jit_code_contents(&codec, reader, function, ALL_PARTS);
	}
	stored.load = load->stored_at - 1;
	if (!load->is_sampled) {
		stored.load_size = 0;
		stored.debug_info = 0;
		stored.unwinding = 0;
		stored.inlines = 0;
	}
	return err ?: pl_vec_push(&copy->functions, stored);
}

int pl_jit_source_store(const struct pl_jit_source *source, const bool *is_sampled,
			struct pl_buffer *out, struct pl_diag *diag)
{
	struct pl_compact codec = pl_compact_encoder(out);
	struct pl_table loads = PL_TABLE(struct load, key);
	int err = list_loads(&loads, source, is_sampled);
	struct pl_jit_source copy = *source;
	const char *path = source->path;
	PL_SCOPED_JIT_READER(reader);
	PL_SCOPED_BUFFER(contents);

	memset(&copy.functions, 0, sizeof(copy.functions));
	pl_vec_for_each(function, &source->functions) {
		struct load *load = pl_table_find(&loads, &function->load);

		err = err ?: store_function(&copy, function, load, &reader, &contents, diag);
	}
	copy.stored_contents = pl_buffer_bytes(&contents);
	if (!err)
		pl_jit_code_source(&codec, &copy, &path);
	pl_vec_free(&copy.functions);
	pl_table_free(&loads);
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
