// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/text.h"
#include "util/output/dump/hex.h"

#define ROW_BYTES	16
#define ROW_LABEL	".  0000: "
#define ROW_DIGITS	(sizeof(ROW_LABEL) - 1)
#define ROW_CHARACTERS	(ROW_DIGITS + 3UL * ROW_BYTES + 2)
#define ROW_SIZE	(ROW_CHARACTERS + ROW_BYTES + 1)

#define WORD_LABEL	"..... 00: "
#define WORD_DIGITS	(sizeof(WORD_LABEL) - 1)
#define WORD_LINE_SIZE	(WORD_DIGITS + 16 + 1)

#define CELLS(high)								\
	" " high "0", " " high "1", " " high "2", " " high "3", " " high "4",	\
	" " high "5", " " high "6", " " high "7", " " high "8", " " high "9",	\
	" " high "a", " " high "b", " " high "c", " " high "d", " " high "e", " " high "f"

/* Four bytes each, so that one store puts a cell; the next overwrites its NUL. */
static const char cells[256][4] = {
	CELLS("0"), CELLS("1"), CELLS("2"), CELLS("3"), CELLS("4"), CELLS("5"), CELLS("6"),
	CELLS("7"), CELLS("8"), CELLS("9"), CELLS("a"), CELLS("b"), CELLS("c"), CELLS("d"),
	CELLS("e"), CELLS("f"),
};

typedef s8 __attribute__((__vector_size__(ROW_BYTES))) row_vector;

static inline void fill_digits(u8 *to, u8 byte)
{
	memcpy(to, cells[byte] + 1, 2);
}

static inline void fill_row(u8 *row, u16 offset, const u8 *data)
{
	row_vector bytes, printable;

	memcpy(row, ROW_LABEL, ROW_DIGITS);
	fill_digits(row + 3, offset >> 8);
	fill_digits(row + 5, offset);
#pragma GCC unroll 16
	for (size_t i = 0; i < ROW_BYTES; i++)
		memcpy(row + ROW_DIGITS + 3 * i, cells[data[i]], 4);
	memset(row + ROW_CHARACTERS - 2, ' ', 2);
	memcpy(&bytes, data, ROW_BYTES);
	printable = (bytes >= ' ') & (bytes <= '~');
	bytes = (bytes & printable) | (~printable & '.');
	memcpy(row + ROW_CHARACTERS, &bytes, ROW_BYTES);
	row[ROW_SIZE - 1] = '\n';
}

void pl_put_hex_rows(struct pl_buffer *out, const u8 *data, u16 size)
{
	u8 *row = pl_buffer_extend(out, roundup(size, ROW_BYTES) / ROW_BYTES * ROW_SIZE);
	size_t rest = size % ROW_BYTES, whole = size - rest;
	u8 last[ROW_BYTES];

	if (!row)
		return;
	for (size_t at = 0; at < whole; at += ROW_BYTES, row += ROW_SIZE)
		fill_row(row, at, data + at);
	if (!rest)
		return;
	memset(last, ' ', sizeof(last));
	memcpy(last, data + whole, rest);
	fill_row(row, whole, last);
	memset(row + ROW_DIGITS + 3 * rest, ' ', 3 * (ROW_BYTES - rest));
}

static inline void fill_word(u8 *to, u64 word)
{
#pragma GCC unroll 8
	for (size_t i = 0; i < 8; i++)
		fill_digits(to + 2 * i, word >> (56 - 8 * i));
	to[16] = '\n';
}

void pl_put_numbered_word(struct pl_buffer *out, u64 number, u64 word)
{
	u8 *digits;

	pl_puts(out, "..... ");
	pl_put_dec(out, number, 2, ' ');
	pl_puts(out, ": ");
	digits = pl_buffer_extend(out, WORD_LINE_SIZE - WORD_DIGITS);
	if (digits)
		fill_word(digits, word);
}

void pl_put_numbered_words(struct pl_buffer *out, const struct pl_words *words, u32 nr)
{
	u32 nr_narrow = min(nr, 100);
	u8 *line = pl_buffer_extend(out, nr_narrow * WORD_LINE_SIZE);

	for (u32 i = 0; line && i < nr_narrow; i++, line += WORD_LINE_SIZE) {
		memcpy(line, WORD_LABEL, WORD_DIGITS);
		line[6] = i < 10 ? ' ' : '0' + i / 10;
		line[7] = '0' + i % 10;
		fill_word(line + WORD_DIGITS, pl_word(words, i));
	}
	for (u32 i = nr_narrow; i < nr; i++)
		pl_put_numbered_word(out, i, pl_word(words, i));
}
