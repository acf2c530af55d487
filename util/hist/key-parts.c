// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/text.h"
#include "util/hist/key-parts.h"
#include "util/sample/data-src.h"

int pl_compare_numbers(const struct pl_cell *a, const struct pl_cell *b)
{
	return cmp_int(a->value.number, b->value.number);
}

int pl_compare_signed(const struct pl_cell *a, const struct pl_cell *b)
{
	return cmp_int((s64)a->value.number, (s64)b->value.number);
}

int pl_largest_first(const struct pl_cell *a, const struct pl_cell *b)
{
	return cmp_int(b->value.number, a->value.number);
}

void pl_put_page_size_cell(struct pl_buffer *out, const struct pl_cell *cell)
{
	pl_put_page_size(out, cell->value.number);
}

int pl_compare_texts(const struct pl_cell *a, const struct pl_cell *b)
{
	return strcmp(a->value.pointer, b->value.pointer);
}

void pl_put_raw_cell(struct pl_buffer *out, const struct pl_cell *cell)
{
	pl_puts_safe(out, cell->value.pointer);
}

void pl_put_safe_cell(struct pl_buffer *out, const struct pl_cell *cell)
{
	pl_puts(out, cell->value.pointer);
}

void pl_put_level_mark(struct pl_buffer *out, char letter)
{
	const char mark[] = { '[', letter, ']', ' ' };

	pl_put_bytes(out, mark, sizeof(mark));
}

void pl_put_unnamed(struct pl_buffer *out, u64 address)
{
	if (address)
		pl_puts(out, "0x");
	pl_put_hex(out, address, PL_ADDRESS_DIGITS, '0');
}
