// SPDX-License-Identifier: GPL-2.0-only
/* Opening a source, and reading its functions' contents. */
#include "util/base/text.h"
#include "util/jitdump/internal.h"

#define BIAS_VOTERS 128

static int is_map(const struct pl_file *file, bool *result, struct pl_diag *diag)
{
	u8 start[4] = {};
	int err = pl_file_read(file, start, min(file->size, sizeof(start)), 0, diag);

	*result = !pl_is_jitdump(start) && !pl_ends_with(file->path, ".dump");
	return err;
}

int pl_jit_source_open(struct pl_jit_source **result, const char *path, struct pl_diag *diag)
{
	struct pl_jit_source *source = calloc(1, sizeof(*source));
	PL_SCOPED_FILE(file);
	int err = -ENOMEM;

	if (source) {
		source->path = strdup(path);
		source->cache = pl_jit_cache_new();
	}
	if (source && source->path && source->cache)
		err = pl_file_open(&file, path, diag) ?: is_map(&file, &source->is_map, diag);
	if (!err) {
		source->stat = file.stat;
		err = source->is_map ? pl_jit_source_index_map(source, &file, diag) :
				       pl_jit_source_index_dump(source, diag);
	}
	if (err)
		pl_jit_source_free(source);
	*result = err ? NULL : source;
	return err;
}

void pl_jit_source_free(struct pl_jit_source *source)
{
	if (!source)
		return;
	pl_vec_free(&source->functions);
	pl_pool_free(&source->names);
	pl_jit_cache_free(source->cache);
	free(source->path);
	free(source);
}

/* After a function this close behind the last, its neighbours are likely to be wanted too. */
#define NEAR		2048
#define NEIGHBOURS	16384

static int fail_changed(const struct pl_function *function, struct pl_diag *diag)
{
	return pl_fail_damage_at(diag, function->source->path, function->load,
				 "the dump changed while it was read; run again on a copy");
}

/* Reads the record @distance before the function's load. One read takes in all up to its end. */
static int read_record(struct pl_jit_reader *reader, const struct pl_function *function,
		       u32 distance, u32 id, struct pl_jit_record *record, struct pl_bytes *body,
		       struct pl_diag *diag)
{
	u64 start = function->load - distance, end = function->load + function->load_size;
	u64 limit = end + (start - reader->last_end < NEAR ? NEIGHBOURS : 0);
	int err = pl_jitdump_seek(&reader->dump, start, limit, record, diag);

	reader->last_end = end;
	if (!err && record->prefix.id != id)
		return fail_changed(function, diag);
	return err ?: pl_jitdump_body(&reader->dump, record, body, diag);
}

static int switch_source(struct pl_jit_reader *reader, const struct pl_function *function,
			 struct pl_diag *diag)
{
	const struct pl_jit_source *source = function->source;
	int err;

	if (reader->source == source)
		return 0;
	reader->source = NULL;
	pl_jitdump_close(&reader->dump);
	err = pl_jitdump_open(&reader->dump, source->path, diag);
	if (!err && memcmp(&reader->dump.header, &source->header, sizeof(source->header)))
		return fail_changed(function, diag);
	if (!err)
		reader->source = source;
	return err;
}

/* Leaves the line table as written, and what it describes in @code. */
static int read_parts(struct pl_jit_reader *reader, const struct pl_function *function,
		      unsigned int parts, struct pl_jit_code *code, struct pl_diag *diag)
{
	bool has_lines = (parts & PL_JIT_LINES) && function->debug_info;
	struct pl_jit_record debug_info, record;
	struct pl_bytes body, name, bytes;
	int err = switch_source(reader, function, diag);

	if (!err && has_lines) {
		err = read_record(reader, function, function->debug_info, JITDUMP_DEBUG_INFO,
				  &debug_info, &body, diag);
		reader->debug_info.size = 0;
		if (!err)
			pl_put_bytes(&reader->debug_info, body.data, body.size);
	}
	if (!err && (parts & PL_JIT_EH_FRAME) && function->unwinding) {
		err = read_record(reader, function, function->unwinding, JITDUMP_UNWINDING, &record,
				  &body, diag);
		if (!err)
			pl_put_bytes(&reader->eh_frame, body.data,
				     record.unwinding.unwinding_size -
				     record.unwinding.eh_frame_hdr_size);
	}
	err = err ?: read_record(reader, function, 0, JITDUMP_LOAD, &record, &body, diag);
	if (err)
		return err;
	if (record.load.code_size != function->size)
		return fail_changed(function, diag);

	pl_jit_load_parts(&record.load, body, &name, &bytes);
	reader->name_storage.size = 0;
	pl_put_bytes(&reader->name_storage, name.data, name.size);
	reader->name = pl_buffer_string(&reader->name_storage);
	reader->code_index = record.load.code_index;
	reader->load_addr = record.load.code_addr;
	if (parts & PL_JIT_CODE)
		pl_put_bytes(&reader->code, bytes.data, bytes.size);
	if (reader->name_storage.failed || reader->code.failed || reader->eh_frame.failed ||
	    reader->debug_info.failed)
		return -ENOMEM;

	*code = (struct pl_jit_code){ record.load.code_addr, function->size, reader->name };
	return has_lines ? pl_jit_lines_parse(&reader->lines, &debug_info,
					      pl_buffer_bytes(&reader->debug_info),
					      reader->dump.swap, code, &reader->findings) : 0;
}

int pl_jit_reader_parse(struct pl_jit_reader *reader, const struct pl_function *function,
			unsigned int parts, struct pl_diag *diag)
{
	const struct pl_jit_source *source = function->source;
	struct pl_bias_votes votes = {};
	struct pl_jit_code code;
	int err;

	reader->findings = (struct pl_findings){};
	reader->code.size = 0;
	reader->eh_frame.size = 0;
	reader->lines.rows.nr = 0;
	if (source->is_map) {
		reader->name = (const char *)source->names.items.at[function->load].data;
		reader->code_index = function - source->functions.at;
		return 0;
	}
	err = read_parts(reader, function, parts, &code, diag);
	if (err)
		return err;
	/* Two engines in one process may differ, so a table's own proof comes first. */
	if (!source->line_bias_forced)
		pl_jit_lines_vote(&reader->lines, &code, &votes);
	return pl_jit_lines_settle(&reader->lines, &code,
				   pl_bias_proven(&votes, source->line_bias));
}

int pl_jit_reader_read(struct pl_jit_reader *reader, const struct pl_function *function,
		       unsigned int parts, struct pl_diag *diag)
{
	struct pl_jit_source *source = function->source;
	int err = pl_jit_reader_parse(reader, function, parts, diag);

	if (parts & PL_JIT_LINES) {
		pthread_mutex_lock(&source->cache->lock);
		pl_findings_merge(&source->findings, &reader->findings);
		pthread_mutex_unlock(&source->cache->lock);
	}
	return err;
}

void pl_jit_reader_free(struct pl_jit_reader *reader)
{
	pl_jitdump_close(&reader->dump);
	pl_jit_lines_free(&reader->lines);
	pl_buffer_free(&reader->code);
	pl_buffer_free(&reader->eh_frame);
	pl_buffer_free(&reader->name_storage);
	pl_buffer_free(&reader->debug_info);
	reader->source = NULL;
}

int pl_jit_source_detect_bias(struct pl_jit_source *source, struct pl_diag *diag)
{
	size_t nr_tables = 0, seen = 0;
	struct pl_bias_votes votes = {};
	PL_SCOPED_JIT_READER(reader);
	u64 first_table = 0;

	pl_vec_for_each(function, &source->functions)
		nr_tables += !!function->debug_info;
	pl_vec_for_each(function, &source->functions) {
		struct pl_jit_code code;
		int err;

		if (!function->debug_info || seen++ % (nr_tables / BIAS_VOTERS + 1))
			continue;
		first_table = first_table ?: function->load - function->debug_info;
		err = read_parts(&reader, function, PL_JIT_LINES, &code, diag);
		if (err)
			return err;
		pl_jit_lines_vote(&reader.lines, &code, &votes);
	}
	source->line_bias = pl_bias_elected(&votes);
	if (source->line_bias)
		pl_findings_add(&source->findings, PL_FINDING_LINE_BIAS, first_table);
	return 0;
}
