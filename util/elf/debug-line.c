// SPDX-License-Identifier: GPL-2.0-only
/* A pack's .debug_line, with a sequence for each run of lines. */
#include <dwarf.h>

#include "util/elf/internal.h"

#define LINE_BASE	(-5)
#define LINE_RANGE	14
#define OPCODE_BASE	13

/* The registers of DWARF's line machine, inside a sequence. */
struct state {
	bool is_open;
	u64 addr;
	s64 line;
	long file;
	const char *name;	/* of that file */
};

int pl_debug_put_address(const struct pl_debug *debug, struct pl_debug_draft *draft, u64 offset)
{
	size_t at = draft->bytes.size;

	pl_put(&draft->bytes, offset, debug->address_size);
	return pl_buffer_status(&draft->bytes) ?: pl_vec_push(&draft->addresses, at);
}

void pl_debug_put_draft(const struct pl_debug *debug, struct pl_buffer *out,
			struct pl_debug_draft *draft, u64 text_addr)
{
	struct pl_buffer *bytes = &draft->bytes;

	pl_vec_for_each(at, &draft->addresses) {
		u64 offset = pl_load(bytes->data + *at, debug->address_size, bytes->swap);

		pl_patch(bytes, *at, text_addr + offset, debug->address_size);
	}
	pl_put_bytes(out, bytes->data, bytes->size);
	pl_buffer_free(bytes);
	pl_vec_free(&draft->addresses);
}

long pl_debug_file(struct pl_debug *debug, const char *file)
{
	/* An empty name would end the list of files. */
	const char *text = *file ? file : "??";
	long number = pl_pool_add(&debug->files, text, strlen(text));

	return number < 0 ? number : number + 1;
}

static void put_extended(struct pl_buffer *out, u8 opcode, size_t operand_size)
{
	pl_put8(out, 0);
	pl_put_uleb(out, 1 + operand_size);
	pl_put8(out, opcode);
}

static int open_sequence(struct pl_debug *debug, struct state *state, u64 addr, u32 column)
{
	*state = (struct state){ .is_open = true, .addr = addr, .line = 1, .file = 1 };
	if (column) {
		pl_put8(&debug->program.bytes, DW_LNS_set_column);
		pl_put_uleb(&debug->program.bytes, column);
	}
	put_extended(&debug->program.bytes, DW_LNE_set_address, debug->address_size);
	return pl_debug_put_address(debug, &debug->program, addr);
}

static void close_sequence(struct pl_buffer *out, struct state *state, u64 addr)
{
	if (!state->is_open)
		return;
	pl_put8(out, DW_LNS_advance_pc);
	pl_put_uleb(out, addr - state->addr);
	put_extended(out, DW_LNE_end_sequence, 0);
	state->is_open = false;
}

static void put_row(struct pl_buffer *out, struct state *state, u64 addr, s64 line, long file)
{
	u64 step = addr - state->addr;
	s64 lines = line - state->line;

	if (file != state->file) {
		pl_put8(out, DW_LNS_set_file);
		pl_put_uleb(out, file);
	}
	if (lines < LINE_BASE || lines >= LINE_BASE + LINE_RANGE) {
		pl_put8(out, DW_LNS_advance_line);
		pl_put_sleb(out, lines);
		lines = 0;
	}
	if (step >= (256 - OPCODE_BASE) / LINE_RANGE) {
		pl_put8(out, DW_LNS_advance_pc);
		pl_put_uleb(out, step);
		step = 0;
	}
	pl_put8(out, OPCODE_BASE + (lines - LINE_BASE) + LINE_RANGE * step);
	*state = (struct state){ .is_open = true, .addr = addr, .line = line, .file = file };
}

/* Code without a line gets no row, unless it must have one to carry a @column. */
static int add_row(struct pl_debug *debug, struct state *state, u64 addr, u32 line,
		   const char *name, u32 column)
{
	long file = state->file;

	if (!line && !column) {
		close_sequence(&debug->program.bytes, state, addr);
		return 0;
	}
	if (!state->is_open || name != state->name)
		file = pl_debug_file(debug, name);
	if (file < 0 || (!state->is_open && open_sequence(debug, state, addr, column)))
		return -ENOMEM;
	put_row(&debug->program.bytes, state, addr, line, file);
	state->name = name;
	return 0;
}

int pl_debug_add_lines(struct pl_debug *debug, const struct pl_jit_lines *lines, u64 offset,
		       u64 size, u32 column)
{
	struct state state = {};
	int err = 0;

	if (!lines->rows.nr || lines->rows.at[0].addr)
		err = add_row(debug, &state, offset, 0, "", column);
	pl_vec_for_each(row, &lines->rows)
		err = err ?: add_row(debug, &state, offset + row->addr, row->line,
				     row->line ? row->file : "", column);
	close_sequence(&debug->program.bytes, &state, offset + size);
	return err ?: pl_buffer_status(&debug->program.bytes);
}

void pl_debug_begin_unit(struct pl_buffer *out, u16 version)
{
	pl_put32(out, 0);
	pl_put16(out, version);
}

int pl_debug_end_unit(struct pl_buffer *out)
{
	pl_patch(out, 0, out->size - 4, 4);
	return pl_buffer_status(out);
}

int pl_debug_write_lines(struct pl_debug *debug, u64 text_addr)
{
	static const u8 parameters[] = {
		1, 1, 1,	/* instruction length, operations in each, default is_stmt */
		(u8)LINE_BASE, LINE_RANGE, OPCODE_BASE,
		0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1,	/* operands of the standard opcodes */
		0,		/* no directories */
	};
	struct pl_buffer *out = &debug->line;
	size_t header;

	pl_debug_begin_unit(out, PL_DWARF_VERSION);
	pl_put32(out, 0);
	header = out->size;
	pl_put_bytes(out, parameters, sizeof(parameters));
	pl_vec_for_each(file, &debug->files.items) {
		pl_put_bytes(out, file->data, file->size);
		pl_put32(out, 0);	/* its NUL, directory, time and size */
	}
	pl_put8(out, 0);
	pl_patch(out, header - 4, out->size - header, 4);

	pl_debug_put_draft(debug, out, &debug->program, text_addr);
	return pl_debug_end_unit(out);
}
