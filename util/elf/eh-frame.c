// SPDX-License-Identifier: GPL-2.0-only
#include <dwarf.h>

#include "util/elf/eh-frame.h"
#include "util/libjitdump/wire.h"

#define ENTRY_ALIGN	8
#define TERMINATOR_SIZE	4
#define HEADER_SIZE	12
#define PC_BEGIN_AT	8	/* in a description, after its length and its CIE's distance */

int pl_eh_frame_next(struct pl_eh_frame_reader *reader, struct pl_fde *fde)
{
	struct pl_cursor *in = &reader->in, rest;
	struct pl_frame_table table = {
		.bytes = { .data = in->start, .size = in->end - in->start },
		.address = reader->addr + roundup(reader->size, JITDUMP_UNWIND_ALIGN),
		.swap = in->swap,
		.is_64bit = reader->is_64bit,
	};
	u64 offset = pl_cursor_offset(in);
	int found = pl_fde_next(&table, &offset, fde);

	in->pos = in->start + offset;
	if (found <= 0)
		return found;
	fde->start -= reader->addr;
	if (!reader->is_64bit)
		fde->start = (u32)fde->start;

	/* Some runtimes misstate the distance back to the code; the last entry is its own. */
	rest = *in;
	if ((fde->start >= reader->size || fde->size >= reader->size) && !pl_get32(&rest))
		fde->start = 0;
	if (fde->start >= reader->size)
		return -EINVAL;
	fde->size = min(fde->size, reader->size - fde->start);
	return 1;
}

static size_t begin_entry(struct pl_buffer *out, u32 id)
{
	size_t start = out->size;

	pl_put32(out, 0);
	pl_put32(out, id);
	return start;
}

/* The padding is DW_CFA_nop. */
static void end_entry(struct pl_buffer *out, size_t start, struct pl_bytes instructions)
{
	pl_put_bytes(out, instructions.data, instructions.size);
	pl_put_align(out, ENTRY_ALIGN);
	pl_patch(out, start, out->size - start - 4, 4);
}

static void put_cie(struct pl_eh_frame *table, const struct pl_fde *fde)
{
	struct pl_buffer *out = &table->frames;
	size_t start = begin_entry(out, 0);

	pl_put8(out, 1);
	pl_put_bytes(out, "zR", 2);
	pl_put_string(out, fde->marks);
	pl_put_uleb(out, fde->code_align);
	pl_put_sleb(out, fde->data_align);
	pl_put8(out, fde->return_register);
	pl_put_uleb(out, 1);
	pl_put8(out, DW_EH_PE_pcrel | DW_EH_PE_sdata4);
	end_entry(out, start, fde->initial_instructions);

	if (!out->failed && out->size - start == table->cie_size &&
	    !memcmp(out->data + start, out->data + table->cie, table->cie_size)) {
		out->size = start;
	} else {
		table->cie = start;
		table->cie_size = out->size - start;
	}
}

int pl_eh_frame_add(struct pl_eh_frame *table, const struct pl_fde *fde, u64 offset)
{
	struct pl_buffer *out = &table->frames;
	size_t start;

	put_cie(table, fde);
	start = begin_entry(out, out->size + 4 - table->cie);
	pl_put32(out, 0);
	pl_put32(out, fde->size);
	pl_put_uleb(out, 0);
	end_entry(out, start, fde->instructions);
	if (out->failed)
		return -ENOMEM;
	return pl_vec_push(&table->index,
			   (struct pl_keyed){ .key = offset + fde->start, .value = start });
}

size_t pl_eh_frame_header_size(const struct pl_eh_frame *table)
{
	return roundup(HEADER_SIZE + 8 * table->index.nr, ENTRY_ALIGN);
}

size_t pl_eh_frame_size(const struct pl_eh_frame *table)
{
	return table->frames.size + TERMINATOR_SIZE;
}

int pl_eh_frame_finish(struct pl_eh_frame *table, u64 header_addr, u64 text_addr)
{
	u64 frames_addr = header_addr + pl_eh_frame_header_size(table);
	struct pl_buffer *header = &table->header;

	if (pl_sort_keyed(table->index.at, table->index.nr))
		return -ENOMEM;
	pl_put32(&table->frames, 0);
	header->swap = table->frames.swap;
	pl_put8(header, 1);
	pl_put8(header, DW_EH_PE_pcrel | DW_EH_PE_sdata4);
	pl_put8(header, DW_EH_PE_udata4);
	pl_put8(header, DW_EH_PE_datarel | DW_EH_PE_sdata4);
	pl_put32(header, frames_addr - (header_addr + header->size));
	pl_put32(header, table->index.nr);
	pl_vec_for_each(entry, &table->index) {
		u64 code = text_addr + entry->key, fde = frames_addr + entry->value;

		pl_patch(&table->frames, entry->value + PC_BEGIN_AT, code - (fde + PC_BEGIN_AT), 4);
		pl_put32(header, code - header_addr);
		pl_put32(header, fde - header_addr);
	}
	pl_put_align(header, ENTRY_ALIGN);
	return pl_buffer_status(&table->frames) ?: pl_buffer_status(header);
}

void pl_eh_frame_free(struct pl_eh_frame *table)
{
	pl_buffer_free(&table->frames);
	pl_buffer_free(&table->header);
	pl_vec_free(&table->index);
}
