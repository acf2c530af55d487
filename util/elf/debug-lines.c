// SPDX-License-Identifier: GPL-2.0-only
#include <dwarf.h>

#include "util/elf/debug-lines.h"

#define DWARF_VERSION	4
#define LINE_BASE	(-5)
#define LINE_RANGE	14
#define OPCODE_BASE	13

/* The registers of DWARF's line machine, inside a sequence. */
struct state {
	bool is_open;
	u64 addr;
	s64 line;
	long file;
};

void pl_debug_lines_init(struct pl_debug_lines *debug, bool is_64bit, bool swap)
{
	*debug = (struct pl_debug_lines){
		.info.swap = swap,
		.aranges.swap = swap,
		.line.swap = swap,
		.program.swap = swap,
		.address_size = is_64bit ? 8 : 4,
	};
}

static void put_extended(struct pl_buffer *out, u8 opcode, size_t operand_size)
{
	pl_put8(out, 0);
	pl_put_uleb(out, 1 + operand_size);
	pl_put8(out, opcode);
}

static int open_sequence(struct pl_debug_lines *debug, struct state *state, u64 addr)
{
	size_t at;

	*state = (struct state){ true, addr, 1, 1 };
	put_extended(&debug->program, DW_LNE_set_address, debug->address_size);
	at = debug->program.size;
	pl_put(&debug->program, addr, debug->address_size);
	return pl_vec_push(&debug->addresses, at);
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
	*state = (struct state){ true, addr, line, file };
}

int pl_debug_lines_add(struct pl_debug_lines *debug, const struct pl_jit_lines *lines, u64 offset,
		       u64 size)
{
	const char *name = NULL;
	struct state state = {};
	long file = 0;

	pl_vec_for_each(row, &lines->rows) {
		if (!row->line) {
			close_sequence(&debug->program, &state, offset + row->addr);
			continue;
		}
		if (row->file != name) {
			/* An empty name would end the list of files. */
			const char *text = *row->file ? row->file : "??";

			name = row->file;
			file = pl_pool_add(&debug->files, text, strlen(text));
		}
		if (file < 0 ||
		    (!state.is_open && open_sequence(debug, &state, offset + row->addr)))
			return -ENOMEM;
		put_row(&debug->program, &state, offset + row->addr, row->line, file + 1);
	}
	close_sequence(&debug->program, &state, offset + size);
	return pl_buffer_status(&debug->program);
}

static void begin_unit(struct pl_buffer *out, u16 version)
{
	pl_put32(out, 0);
	pl_put16(out, version);
}

static int end_unit(struct pl_buffer *out)
{
	pl_patch(out, 0, out->size - 4, 4);
	return pl_buffer_status(out);
}

static int write_line(struct pl_debug_lines *debug, u64 text_addr)
{
	static const u8 parameters[] = {
		1, 1, 1,	/* instruction length, operations in each, default is_stmt */
		(u8)LINE_BASE, LINE_RANGE, OPCODE_BASE,
		0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1,	/* operands of the standard opcodes */
		0,		/* no directories */
	};
	struct pl_buffer *out = &debug->line, *program = &debug->program;
	size_t header;

	begin_unit(out, DWARF_VERSION);
	pl_put32(out, 0);
	header = out->size;
	pl_put_bytes(out, parameters, sizeof(parameters));
	pl_vec_for_each(file, &debug->files.items) {
		pl_put_bytes(out, file->data, file->size);
		pl_put32(out, 0);	/* its NUL, directory, time and size */
	}
	pl_put8(out, 0);
	pl_patch(out, header - 4, out->size - header, 4);

	pl_vec_for_each(at, &debug->addresses) {
		u64 offset = pl_load(program->data + *at, debug->address_size, program->swap);

		pl_patch(program, *at, text_addr + offset, debug->address_size);
	}
	pl_put_bytes(out, program->data, program->size);
	pl_buffer_free(program);
	return end_unit(out);
}

/* LLVM finds no lines in a unit without an address range. */
static int write_info(struct pl_debug_lines *debug, u64 text_addr, u64 text_size)
{
	static const u8 abbrev[] = {
		1, DW_TAG_compile_unit, DW_CHILDREN_no,
		DW_AT_name, DW_FORM_string,
		DW_AT_stmt_list, DW_FORM_sec_offset,
		DW_AT_low_pc, DW_FORM_addr,
		DW_AT_high_pc, DW_FORM_addr,
		0, 0, 0,
	};
	struct pl_buffer *out = &debug->info;

	pl_put_bytes(&debug->abbrev, abbrev, sizeof(abbrev));
	begin_unit(out, DWARF_VERSION);
	pl_put32(out, 0);
	pl_put8(out, debug->address_size);
	pl_put_uleb(out, abbrev[0]);
	pl_put_string(out, "jit");
	pl_put32(out, 0);
	pl_put(out, text_addr, debug->address_size);
	pl_put(out, text_addr + text_size, debug->address_size);
	return pl_buffer_status(&debug->abbrev) ?: end_unit(out);
}

/* Nor libdw, without this index. */
static int write_aranges(struct pl_debug_lines *debug, u64 text_addr, u64 text_size)
{
	struct pl_buffer *out = &debug->aranges;

	begin_unit(out, 2);
	pl_put32(out, 0);
	pl_put8(out, debug->address_size);
	pl_put8(out, 0);
	pl_put_align(out, 2 * debug->address_size);
	pl_put(out, text_addr, debug->address_size);
	pl_put(out, text_size, debug->address_size);
	pl_put_fill(out, 0, 2 * debug->address_size);
	return end_unit(out);
}

int pl_debug_lines_finish(struct pl_debug_lines *debug, u64 text_addr, u64 text_size)
{
	if (!debug->program.size)
		return 0;
	return write_line(debug, text_addr) ?: write_info(debug, text_addr, text_size) ?:
	       write_aranges(debug, text_addr, text_size);
}

void pl_debug_lines_free(struct pl_debug_lines *debug)
{
	pl_buffer_free(&debug->info);
	pl_buffer_free(&debug->abbrev);
	pl_buffer_free(&debug->aranges);
	pl_buffer_free(&debug->line);
	pl_buffer_free(&debug->program);
	pl_pool_free(&debug->files);
	pl_vec_free(&debug->addresses);
}
