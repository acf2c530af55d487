// SPDX-License-Identifier: GPL-2.0-only
#include <dwarf.h>

#include "util/elf/eh-frame.h"
#include "util/libjitdump/wire.h"

#define ENTRY_ALIGN	8
#define TERMINATOR_SIZE	4
#define HEADER_SIZE	12
#define PC_BEGIN_AT	8	/* in a description, after its length and its CIE's distance */

struct cie {
	u8 encoding;
	bool has_data;
};

/* The value alone: what it is relative to is the caller's business. */
static u64 get_encoded(struct pl_cursor *in, u8 encoding, bool is_64bit)
{
	u64 value;

	switch (encoding & 0x0f) {
	case DW_EH_PE_absptr:
		return pl_get(in, is_64bit ? 8 : 4);
	case DW_EH_PE_uleb128:
		return pl_get_uleb(in);
	case DW_EH_PE_sleb128:
		return pl_get_sleb(in);
	case DW_EH_PE_udata2:
		return pl_get16(in);
	case DW_EH_PE_udata4:
		return pl_get32(in);
	case DW_EH_PE_sdata2:
		value = pl_get16(in);
		return (s16)value;
	case DW_EH_PE_sdata4:
		value = pl_get32(in);
		return (s32)value;
	case DW_EH_PE_udata8:
	case DW_EH_PE_sdata8:
		return pl_get64(in);
	default:
		pl_cursor_fail(in);
		return 0;
	}
}

/* Steps over one entry; the result covers what follows its length, with the same ->start. */
static struct pl_cursor take_entry(struct pl_cursor *in)
{
	u32 size = pl_get32(in);
	struct pl_cursor entry = *in;

	if (pl_get_bytes(in, size))
		entry.end = in->pos;
	else
		pl_cursor_fail(&entry);
	return entry;
}

static bool read_augmentation(struct pl_cursor *in, const char *letters, bool is_64bit,
			      struct cie *cie, struct pl_fde *fde)
{
	u64 size = pl_get_uleb(in);
	const u8 *bytes = pl_get_bytes(in, size);
	struct pl_cursor data = pl_cursor_over(bytes, bytes ? size : 0, in->swap);
	size_t nr_marks = 0;

	for (; *letters; letters++) {
		if (*letters == 'R')
			cie->encoding = pl_get8(&data);
		else if (*letters == 'L')
			pl_get_bytes(&data, 1);
		else if (*letters == 'P')
			get_encoded(&data, pl_get8(&data), is_64bit);
		else if (strchr("SBG", *letters) && nr_marks < sizeof(fde->marks) - 1)
			fde->marks[nr_marks++] = *letters;
		else
			return false;
	}
	return !data.failed;
}

static bool read_cie(const struct pl_eh_frame_reader *reader, size_t offset, struct cie *cie,
		     struct pl_fde *fde)
{
	struct pl_cursor all = reader->in, in;
	const char *letters;
	u8 version;

	all.pos = all.start + offset;
	in = take_entry(&all);
	if (pl_get32(&in))
		return false;
	version = pl_get8(&in);
	letters = pl_get_string(&in);
	fde->code_align = pl_get_uleb(&in);
	fde->data_align = pl_get_sleb(&in);
	fde->return_register = version == 1 ? pl_get8(&in) : pl_get_uleb(&in);
	*cie = (struct cie){ DW_EH_PE_absptr, *letters == 'z' };
	if (cie->has_data ? !read_augmentation(&in, letters + 1, reader->is_64bit, cie, fde) : *letters)
		return false;
	fde->initial_instructions = (struct pl_bytes){ in.pos, pl_cursor_left(&in) };
	return !in.failed && (version == 1 || version == 3) && fde->return_register < 256;
}

static int read_fde(const struct pl_eh_frame_reader *reader, struct pl_cursor *in, u32 cie_distance,
		    struct pl_fde *fde)
{
	size_t at = pl_cursor_offset(in);
	struct cie cie;

	*fde = (struct pl_fde){};
	if (cie_distance > at - 4 || !read_cie(reader, at - 4 - cie_distance, &cie, fde))
		return -EINVAL;
	fde->start = get_encoded(in, cie.encoding, reader->is_64bit);
	fde->size = get_encoded(in, cie.encoding, reader->is_64bit);
	if ((cie.encoding & 0xf0) == DW_EH_PE_pcrel)
		fde->start += ALIGN(reader->size, JITDUMP_UNWIND_ALIGN) + at;
	else if ((cie.encoding & 0xf0) == DW_EH_PE_absptr)
		fde->start -= reader->addr;
	else
		return -EINVAL;
	if (!reader->is_64bit)
		fde->start = (u32)fde->start;
	if (cie.has_data)
		pl_get_bytes(in, pl_get_uleb(in));
	fde->instructions = (struct pl_bytes){ in->pos, pl_cursor_left(in) };

	/* Some runtimes get the distance back to the code wrong; a table's last entry is its own. */
	if (fde->start >= reader->size || fde->size >= reader->size) {
		struct pl_cursor rest = reader->in;

		if (!pl_get32(&rest))
			fde->start = 0;
	}
	if (in->failed || fde->start >= reader->size)
		return -EINVAL;
	fde->size = min(fde->size, reader->size - fde->start);
	return 1;
}

int pl_eh_frame_next(struct pl_eh_frame_reader *reader, struct pl_fde *fde)
{
	while (pl_cursor_left(&reader->in) >= TERMINATOR_SIZE) {
		struct pl_cursor entry = take_entry(&reader->in);
		u32 cie_distance;

		if (!entry.failed && !pl_cursor_left(&entry))
			break;
		cie_distance = pl_get32(&entry);
		if (entry.failed)
			return -EINVAL;
		if (cie_distance)
			return read_fde(reader, &entry, cie_distance, fde);
	}
	return 0;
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
	return pl_buffer_status(out) ?:
	       pl_vec_push(&table->index, (struct pl_keyed){ offset + fde->start, start });
}

size_t pl_eh_frame_header_size(const struct pl_eh_frame *table)
{
	return ALIGN(HEADER_SIZE + 8 * table->index.nr, ENTRY_ALIGN);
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
