// SPDX-License-Identifier: GPL-2.0-only
#include <dwarf.h>

#include "util/base/cursor.h"
#include "util/elf/fde.h"

#define MAX_AUGMENTATION 16
/* A CIE is read, and may be copied, for each description. This leaves room for every register. */
#define MAX_CIE_SIZE	 1024

/* The frame around a CIE or a description. */
struct entry {
	struct pl_cursor body;
	u64 next;
	bool is_cie;
	u64 cie_offset;
};

/* What a CIE says about the layout of its descriptions. */
struct cie {
	u8 encoding;
	bool has_data;
};

static u64 get_signed(struct pl_cursor *in, size_t size)
{
	unsigned int spare = 64 - 8 * size;

	return (s64)(pl_get(in, size) << spare) >> spare;
}

/* The value alone: what it is relative to is the caller's business. */
static u64 get_encoded(const struct pl_frame_table *table, struct pl_cursor *in, u8 encoding)
{
	u8 width = encoding & 7;
	size_t size = table->is_64bit ? 8 : 4;

	if (width != DW_EH_PE_absptr)
		size = 1 << (width - 1);
	if (width == DW_EH_PE_uleb128)
		return encoding & DW_EH_PE_signed ? (u64)pl_get_sleb(in) : pl_get_uleb(in);
	if (size > 8) {
		pl_cursor_fail(in);
		return 0;
	}
	return encoding & DW_EH_PE_signed ? get_signed(in, size) : pl_get(in, size);
}

static struct pl_cursor get_block(struct pl_cursor *in, u64 size)
{
	const u8 *bytes = pl_get_bytes(in, size);

	return pl_cursor_over(bytes, bytes ? size : 0, in->swap);
}

static struct pl_bytes rest_of(const struct pl_cursor *in)
{
	return (struct pl_bytes){ .data = in->pos, .size = pl_cursor_left(in) };
}

static int read_entry(const struct pl_frame_table *table, u64 offset, struct entry *entry)
{
	struct pl_cursor in = pl_cursor_over(table->bytes.data, table->bytes.size, table->swap);
	size_t id_size = 4;
	u64 length, id;

	pl_get_bytes(&in, offset);
	length = pl_get32(&in);
	if (!length)
		return 0;
	if (length == UINT32_MAX) {
		length = pl_get64(&in);
		id_size = table->is_debug_frame ? 8 : 4;
	}
	entry->body = get_block(&in, length);
	entry->next = pl_cursor_offset(&in);
	id = get_signed(&entry->body, id_size);
	entry->is_cie = id == (table->is_debug_frame ? UINT64_MAX : 0);
	entry->cie_offset = table->is_debug_frame ? id : entry->next - length - id;
	return entry->body.failed ? -EINVAL : 1;
}

static bool read_augmentation(const struct pl_frame_table *table, struct pl_cursor *in,
			      const char *letters, struct cie *cie, struct pl_fde *fde)
{
	struct pl_cursor data = get_block(in, pl_get_uleb(in));
	size_t nr_marks = 0;

	for (; *letters; letters++) {
		if (*letters == 'R')
			cie->encoding = pl_get8(&data);
		else if (*letters == 'L')
			pl_get_bytes(&data, 1);
		else if (*letters == 'P')
			get_encoded(table, &data, pl_get8(&data));
		else if (strchr("SBG", *letters) && nr_marks < sizeof(fde->marks) - 1)
			fde->marks[nr_marks++] = *letters;
		else
			return false;
	}
	return !data.failed;
}

static bool read_cie(const struct pl_frame_table *table, u64 offset, struct cie *cie,
		     struct pl_fde *fde)
{
	struct entry entry;
	struct pl_cursor *in = &entry.body;
	const char *letters;
	u8 version;

	if (read_entry(table, offset, &entry) <= 0 || !entry.is_cie ||
	    pl_cursor_left(in) > MAX_CIE_SIZE)
		return false;
	version = pl_get8(in);
	if (!memchr(in->pos, 0, min(pl_cursor_left(in), MAX_AUGMENTATION)))
		return false;
	letters = pl_get_string(in);
	if (version == 4)
		pl_get_bytes(in, 2);	/* the sizes of an address and of a segment */
	fde->code_align = pl_get_uleb(in);
	fde->data_align = pl_get_sleb(in);
	fde->return_register = version == 1 ? pl_get8(in) : pl_get_uleb(in);
	*cie = (struct cie){ .encoding = DW_EH_PE_absptr, .has_data = *letters == 'z' };
	if (cie->has_data ? !read_augmentation(table, in, letters + 1, cie, fde) : *letters)
		return false;
	fde->initial_instructions = rest_of(in);
	return !in->failed && (version == 1 || version == 3 || version == 4) &&
	       fde->return_register < 256;
}

static bool read_fde(const struct pl_frame_table *table, struct entry *entry, struct pl_fde *fde)
{
	struct pl_cursor *in = &entry->body;
	u64 here = table->address + (in->pos - table->bytes.data);
	struct cie cie;

	if (!read_cie(table, entry->cie_offset, &cie, fde))
		return false;
	fde->start = get_encoded(table, in, cie.encoding);
	fde->size = get_encoded(table, in, cie.encoding);
	if ((cie.encoding & 0xf0) == DW_EH_PE_pcrel)
		fde->start += here;
	else if ((cie.encoding & 0xf0) != DW_EH_PE_absptr)
		return false;
	if (cie.has_data)
		pl_get_bytes(in, pl_get_uleb(in));
	fde->instructions = rest_of(in);
	return !in->failed;
}

int pl_fde_next(const struct pl_frame_table *table, u64 *offset, struct pl_fde *fde)
{
	struct entry entry;

	do {
		int found = read_entry(table, *offset, &entry);

		*fde = (struct pl_fde){ .offset = *offset };
		*offset = found > 0 ? entry.next : table->bytes.size;
		if (found <= 0)
			return found;
	} while (entry.is_cie);
	return read_fde(table, &entry, fde) ? 1 : -EINVAL;
}
