// SPDX-License-Identifier: GPL-2.0-only
#include "util/jitdump/stored.h"

enum {
	HAS_LINES	= 1 << 0,
	HAS_INLINES	= 1 << 1,
};

/* A decoder leaves @buffer as it is unless @is_wanted. */
static void code_buffer(struct pl_compact *codec, struct pl_buffer *buffer, bool is_wanted)
{
	struct pl_bytes bytes = pl_buffer_bytes(buffer);

	pl_compact_bytes(codec, &bytes);
	if (!codec->out && is_wanted && bytes.size)
		pl_put_bytes(buffer, bytes.data, bytes.size);
}

static void code_lines(struct pl_compact *codec, struct pl_jit_lines *lines, u32 code_size)
{
	struct pl_jit_line last = {};

	pl_compact_length(codec, &lines->rows);
	pl_vec_for_each(row, &lines->rows) {
		pl_compact_delta(codec, row->addr, last.addr);
		pl_compact_delta(codec, row->line, last.line);
		pl_compact_number(codec, row->discrim);
		pl_compact_string(codec, &row->file);
		pl_compact_optional(codec, &row->inlined);
		pl_compact_check(codec, row->addr < code_size &&
				 (row == lines->rows.at || row->addr > last.addr));
		last = *row;
	}
}

static void code_inlines(struct pl_compact *codec, struct pl_jit_inlines *inlines, u32 code_size)
{
	u64 last = 0;

	pl_compact_length(codec, &inlines->sites);
	pl_vec_for_each(site, &inlines->sites) {
		pl_compact_delta(codec, site->caller, site - inlines->sites.at);
		pl_compact_string(codec, &site->function);
		pl_compact_optional(codec, &site->file);
		pl_compact_number(codec, site->line);
		pl_compact_number(codec, site->column);
	}
	pl_compact_check(codec, codec->out || pl_jit_inlines_have_valid_callers(inlines));

	pl_compact_length(codec, &inlines->ranges);
	pl_vec_for_each(range, &inlines->ranges) {
		pl_compact_delta(codec, range->key, last);
		pl_compact_number(codec, range->value);
		pl_compact_check(codec, range->key < code_size && range->value < inlines->sites.nr);
		pl_compact_check(codec, range == inlines->ranges.at || range->key > last);
		last = range->key;
	}
}

int pl_jit_code_contents(struct pl_compact *codec, struct pl_jit_reader *reader,
			 const struct pl_function *function, unsigned int parts)
{
	pl_compact_string(codec, &reader->name);
	pl_compact_number(codec, reader->code_index);
	pl_compact_number(codec, reader->load_addr);
	if (parts) {
		code_buffer(codec, &reader->code, parts & PL_JIT_CODE);
		pl_compact_check(codec, !reader->code.size || reader->code.size == function->size);
	}
	if (parts & PL_JIT_LINES) {
		code_lines(codec, &reader->lines, function->size);
		code_inlines(codec, &reader->inlines, function->size);
	}
	codec->is_starved |= reader->code.failed;
	return pl_compact_finish(codec);
}

int pl_jit_code_eh_frame(struct pl_compact *codec, struct pl_jit_reader *reader)
{
	code_buffer(codec, &reader->eh_frame, true);
	pl_compact_number(codec, reader->eh_frame_addr);
	codec->is_starved |= reader->eh_frame.failed;
	return pl_compact_finish(codec);
}

static void code_function(struct pl_compact *codec, struct pl_function *function,
			  const struct pl_function *last)
{
	unsigned int has = 0;

	has |= function->debug_info ? HAS_LINES : 0;
	has |= function->inlines ? HAS_INLINES : 0;
	pl_compact_delta(codec, function->addr, last->addr + last->size);
	pl_compact_number(codec, function->size);
	pl_compact_delta(codec, function->time, last->time);
	pl_compact_delta(codec, function->pid, last->pid);
	pl_compact_number(codec, function->moved_from);
	pl_compact_delta(codec, function->load, last->load);
	pl_compact_number(codec, function->load_size);
	pl_compact_number(codec, function->unwinding);
	pl_compact_number(codec, has);
	function->debug_info = !!(has & HAS_LINES);
	function->inlines = !!(has & HAS_INLINES);
	pl_compact_check(codec, function->size && function->size <= PL_MAX_JIT_RECORD_SIZE &&
			 max(function->addr, function->moved_from) <= UINT64_MAX - function->size);
}

void pl_jit_code_source(struct pl_compact *codec, struct pl_jit_source *source, const char **path)
{
	/* A map is text, and must be stored alike on every machine. */
	bool is_big_endian = !source->is_map && pl_is_big_endian(source->swap);
	struct pl_function last = {};

	pl_compact_string(codec, path);
	pl_compact_number(codec, source->is_map);
	pl_compact_number(codec, is_big_endian);
	source->swap = !source->is_map && is_big_endian != pl_is_big_endian(false);
	pl_compact_number(codec, source->header.elf_mach);
	pl_compact_number(codec, source->header.pid);
	pl_compact_number(codec, source->clock.kind);
	pl_compact_check(codec, source->clock.kind <= PL_CLOCK_NONE);
	pl_compact_delta(codec, source->clock.offset, 0);
	pl_compact_number(codec, source->clock.early);
	pl_compact_number(codec, source->clock.late);
	pl_compact_number(codec, source->findings.of[PL_FINDING_CUT].offset);
	pl_compact_number(codec, source->findings.of[PL_FINDING_DAMAGED].offset);
	pl_compact_bytes(codec, &source->stored_contents);
	pl_compact_length(codec, &source->functions);
	pl_vec_for_each(function, &source->functions) {
		code_function(codec, function, &last);
		pl_compact_check(codec, function->load < source->stored_contents.size &&
				 function->unwinding <= function->load);
		last = *function;
	}
}

static struct pl_compact decoder_at(const struct pl_jit_source *source, u64 offset)
{
	struct pl_bytes bytes = source->stored_contents;

	bytes.data += offset;
	bytes.size -= offset;
	return pl_compact_decoder(bytes);
}

struct pl_compact pl_jit_stored_contents(const struct pl_function *function)
{
	return decoder_at(function->source, function->load);
}

/* A reader promises one pointer for each file name, across all the functions that it reads. */
static int share_file_names(struct pl_jit_lines *lines)
{
	const char *last = NULL, *shared = NULL;

	pl_vec_for_each(row, &lines->rows) {
		if (row->file != last) {
			last = row->file;
			shared = pl_pool_string(&lines->strings, last, strlen(last));
		}
		if (!shared)
			return -ENOMEM;
		row->file = shared;
	}
	return 0;
}

int pl_jit_read_stored(struct pl_jit_reader *reader, const struct pl_function *function,
		       unsigned int parts, struct pl_diag *diag)
{
	struct pl_compact codec = pl_jit_stored_contents(function);
	int err = pl_jit_code_contents(&codec, reader, function, parts);

	if (!err && (parts & PL_JIT_EH_FRAME) && function->unwinding) {
		codec = decoder_at(function->source, function->load - function->unwinding);
		err = pl_jit_code_eh_frame(&codec, reader);
	}
	if (err == -EBADMSG)
		return pl_fail_damage(diag,
				      "the copy of %s that the recording carries is damaged; copy the recording again",
				      function->source->path);
	return err ?: share_file_names(&reader->lines);
}
