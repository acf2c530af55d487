// SPDX-License-Identifier: GPL-2.0-only
/* Reading a function's name, code and tables from its dump, and from nothing else. */
#include "util/base/text.h"
#include "util/jitdump/internal.h"
#include "util/jitdump/stored.h"

/* A function this close behind the last one suggests that its neighbours will be wanted too. */
#define NEAR		2048
#define NEIGHBOURS	16384
/* Where the code is not wanted, this much of a load is read at first. It holds most names. */
#define LOAD_HEAD	512
/* A table that lies farther than this before its load is read on its own. */
#define FAR		65536

struct pl_jit_reader_state {
	const struct pl_jit_source *source;	/* whose dump is open */
	struct pl_jitdump dump;
	u64 end;				/* of what was wanted of the last function */
	u64 limit;				/* where reading ahead stops for this one */
	struct pl_buffer name;
};

static int fail_changed(const struct pl_function *function, struct pl_diag *diag)
{
	return pl_fail_damage_at(diag, function->source->path, function->load,
				 "the dump changed while it was read; run again on a copy");
}

static int open_dump(struct pl_jit_reader *reader, const struct pl_function *function,
		     struct pl_diag *diag)
{
	const struct pl_jit_source *source = function->source;
	const char *path = *source->held_path ? source->held_path : source->path;
	struct pl_jit_reader_state *state;
	int err;

	reader->state = reader->state ?: calloc(1, sizeof(*reader->state));
	state = reader->state;
	if (!state)
		return -ENOMEM;
	if (state->source == source)
		return 0;
	state->source = NULL;
	pl_jitdump_close(&state->dump);
	err = pl_jitdump_open(&state->dump, path, diag);
	if (err)
		return err;
	if (memcmp(&state->dump.header, &source->header, sizeof(source->header)))
		return fail_changed(function, diag);
	state->source = source;
	return 0;
}

/* Lets one read take in all the records that are wanted, which as a rule lie side by side. */
static int read_ahead(struct pl_jit_reader_state *state, const struct pl_function *function,
		      unsigned int parts, struct pl_diag *diag)
{
	u32 before = 0, size = function->load_size;
	const u8 *unused;
	u64 start;

	if (parts & PL_JIT_LINES)
		before = max(function->debug_info, function->inlines);
	if (parts & PL_JIT_EH_FRAME)
		before = max(before, function->unwinding);
	if (!(parts & PL_JIT_CODE))
		size = min(size, LOAD_HEAD);
	start = function->load - (before < FAR ? before : 0);

	state->limit = function->load + size + (start - state->end < NEAR ? NEIGHBOURS : 0);
	state->end = function->load + function->load_size;
	state->dump.window.limit = min(state->limit, state->dump.file.size);
	if (function->load + size > state->dump.file.size)
		return fail_changed(function, diag);
	return pl_window_get(&state->dump.window, start, function->load + size - start, &unused,
			     diag);
}

/* Reads the fixed part of the record that starts @distance before the function's load. */
static int seek_record(struct pl_jit_reader_state *state, const struct pl_function *function,
		       u32 distance, u32 id, struct pl_jit_record *record, struct pl_diag *diag)
{
	u64 offset = function->load - distance;
	u64 limit = distance < FAR ? state->limit : offset + LOAD_HEAD;
	int err = pl_jitdump_seek(&state->dump, offset, limit, record, diag);

	if (!err && record->prefix.id != id)
		return fail_changed(function, diag);
	return err;
}

static int read_load(struct pl_jit_reader *reader, const struct pl_function *function,
		     bool with_code, struct pl_diag *diag)
{
	struct pl_jit_reader_state *state = reader->state;
	struct pl_bytes name, code = {};
	struct pl_jit_record record;
	int err = seek_record(state, function, 0, JITDUMP_LOAD, &record, diag);

	if (err)
		return err;
	if (record.load.code_size != function->size)
		return fail_changed(function, diag);
	if (with_code) {
		struct pl_bytes body;

		err = pl_jitdump_body(&state->dump, &record, &body, diag);
		if (!err)
			pl_jit_load_parts(&record.load, body, &name, &code);
	} else {
		err = pl_jitdump_name(&state->dump, &record, &name, diag);
	}
	if (err)
		return err;

	state->name.size = 0;
	pl_put_bytes(&state->name, name.data, name.size);
	reader->name = pl_buffer_string(&state->name);
	reader->code_index = record.load.code_index;
	reader->load_addr = record.load.code_addr;
	if (code.size)
		pl_put_bytes(&reader->code, code.data, code.size);
	return state->name.failed || reader->code.failed ? -ENOMEM : 0;
}

static int read_table(struct pl_jit_reader_state *state, const struct pl_function *function,
		      u32 distance, u32 id, struct pl_jit_record *record, struct pl_bytes *body,
		      struct pl_diag *diag)
{
	int err = seek_record(state, function, distance, id, record, diag);

	return err ?: pl_jitdump_body(&state->dump, record, body, diag);
}

static int read_lines(struct pl_jit_reader *reader, const struct pl_function *function,
		      struct pl_findings *findings, struct pl_diag *diag)
{
	struct pl_jit_code code = pl_jit_reader_code(reader, function);
	struct pl_jit_record record;
	struct pl_bytes body;
	int err = read_table(reader->state, function, function->debug_info, JITDUMP_DEBUG_INFO,
			     &record, &body, diag);

	return err ?: pl_jit_lines_parse(&reader->lines, &record, body, function->source->swap,
					 &code, findings);
}

static int read_inlines(struct pl_jit_reader *reader, const struct pl_function *function,
			struct pl_findings *findings, struct pl_diag *diag)
{
	struct pl_jit_record record;
	struct pl_bytes body;
	int err = read_table(reader->state, function, function->inlines, JITDUMP_INLINES, &record,
			     &body, diag);

	return err ?: pl_jit_inlines_parse(&reader->inlines, &record, body, function->source->swap,
					   &reader->lines.strings, findings);
}

static int read_eh_frame(struct pl_jit_reader *reader, const struct pl_function *function,
			 struct pl_diag *diag)
{
	struct pl_jit_unwinding unwinding;
	struct pl_jit_record record;
	struct pl_bytes body;
	int err = read_table(reader->state, function, function->unwinding, JITDUMP_UNWINDING,
			     &record, &body, diag);

	if (err)
		return err;
	unwinding = pl_jit_unwinding_parts(&record.unwinding, body, function->source->swap);
	reader->eh_frame_addr = unwinding.address;
	pl_put_bytes(&reader->eh_frame, unwinding.eh_frame.data, unwinding.eh_frame.size);
	return pl_buffer_status(&reader->eh_frame);
}

int pl_jit_read_raw(struct pl_jit_reader *reader, const struct pl_function *function,
		    unsigned int parts, struct pl_findings *findings, struct pl_diag *diag)
{
	const struct pl_jit_source *source = function->source;
	int err;

	reader->code.size = 0;
	reader->eh_frame.size = 0;
	reader->eh_frame_addr = 0;
	reader->lines.rows.nr = 0;
	pl_jit_inlines_clear(&reader->inlines);
	if (source->is_map) {
		reader->name = (const char *)source->names.items.at[function->load].data;
		reader->code_index = function - source->functions.at;
		return 0;
	}
	if (pl_jit_source_is_stored(source))
		return pl_jit_read_stored(reader, function, parts, diag);

	err = open_dump(reader, function, diag);
	err = err ?: read_ahead(reader->state, function, parts, diag);
	err = err ?: read_load(reader, function, parts & PL_JIT_CODE, diag);
	if (!err && (parts & PL_JIT_LINES) && function->debug_info)
		err = read_lines(reader, function, findings, diag);
	if (!err && (parts & PL_JIT_LINES) && function->inlines)
		err = read_inlines(reader, function, findings, diag);
	if (!err && (parts & PL_JIT_EH_FRAME) && function->unwinding)
		err = read_eh_frame(reader, function, diag);
	return err;
}

int pl_jit_read_settled(struct pl_jit_reader *reader, const struct pl_function *function,
			unsigned int parts, struct pl_findings *findings, struct pl_diag *diag)
{
	const struct pl_jit_source *source = function->source;
	struct pl_bias_votes votes = {};
	struct pl_jit_code code;
	int err = pl_jit_read_raw(reader, function, parts, findings, diag);

	if (err || !(parts & PL_JIT_LINES) || pl_jit_source_is_stored(source))
		return err;
	code = pl_jit_reader_code(reader, function);
	/* Two engines in one process may differ, so what a table itself proves comes first. */
	if (!source->line_bias_forced)
		pl_jit_lines_vote(&reader->lines, &code, &votes);
	err = pl_jit_lines_settle(&reader->lines, &code, pl_bias_proven(&votes, source->line_bias));
	return err ?: pl_jit_inlines_settle(&reader->inlines, function->size, &reader->lines);
}

void pl_jit_reader_free(struct pl_jit_reader *reader)
{
	if (reader->state) {
		pl_jitdump_close(&reader->state->dump);
		pl_buffer_free(&reader->state->name);
		free(reader->state);
	}
	pl_jit_lines_free(&reader->lines);
	pl_jit_inlines_free(&reader->inlines);
	pl_buffer_free(&reader->code);
	pl_buffer_free(&reader->eh_frame);
	*reader = (struct pl_jit_reader){};
}
