// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>

#include "util/base/text.h"

void pl_vprintf(struct pl_buffer *out, const char *fmt, va_list args)
{
	size_t room = 256;

	while (pl_buffer_room(out, room)) {
		va_list copy;
		int length;

		va_copy(copy, args);
		length = vsnprintf((char *)out->data + out->size, room, fmt, copy);
		va_end(copy);
		if (length < 0) {
			out->failed = true;
			return;
		}
		if ((size_t)length < room) {
			out->size += length;
			return;
		}
		room = (size_t)length + 1;
	}
}

void pl_printf(struct pl_buffer *out, const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	pl_vprintf(out, fmt, args);
	va_end(args);
}

char *pl_format(const char *fmt, ...)
{
	PL_SCOPED_BUFFER(text);
	va_list args;

	/* If memory runs out halfway, glibc's vasprintf() returns a string without its end. */
	va_start(args, fmt);
	pl_vprintf(&text, fmt, args);
	va_end(args);
	return text.failed ? NULL : strndup((const char *)text.data, text.size);
}

#define PAIRS(d)	d "0" d "1" d "2" d "3" d "4" d "5" d "6" d "7" d "8" d "9"
/* Most numbers are padded to no more than this, which is one store. */
#define USUAL_WIDTH	16

/* Appends room for a number, with its padding. Returns the end of that room, or NULL. */
static inline u8 *make_field(struct pl_buffer *out, unsigned int digits, unsigned int width,
			     char fill)
{
	size_t size = max(digits, width);
	u8 *start = pl_buffer_room(out, size + USUAL_WIDTH);

	if (!start)
		return NULL;
	if (likely(width <= USUAL_WIDTH))
		memset(start, fill, USUAL_WIDTH);
	else
		memset(start, fill, width);
	out->size += size;
	return start + size;
}

void pl_put_dec(struct pl_buffer *out, u64 value, unsigned int width, char fill)
{
	static const char pairs[] = PAIRS("0") PAIRS("1") PAIRS("2") PAIRS("3") PAIRS("4")
				    PAIRS("5") PAIRS("6") PAIRS("7") PAIRS("8") PAIRS("9");
	unsigned int digits = 1;
	u8 *pos;

	for (u64 limit = 10; digits < 20 && value >= limit; limit *= 10)
		digits++;
	pos = make_field(out, digits, width, fill);
	if (!pos)
		return;
	/* Each division waits for the one before it, so one gives two digits. */
	for (; digits >= 2; digits -= 2, value /= 100) {
		pos -= 2;
		memcpy(pos, &pairs[value % 100 * 2], 2);
	}
	if (digits)
		pos[-1] = '0' + value;
}

void pl_put_hex(struct pl_buffer *out, u64 value, unsigned int width, char fill)
{
	unsigned int digits = (67 - __builtin_clzll(value | 1)) / 4;
	u8 *pos = make_field(out, digits, width, fill);

	for (; pos && digits; digits--, value /= 16)
		*--pos = "0123456789abcdef"[value % 16];
}

void pl_put_int(struct pl_buffer *out, s64 value, int width)
{
	size_t start = out->size;

	if (value >= 0 && width >= 0) {
		pl_put_dec(out, value, width, ' ');
		return;
	}
	if (value < 0)
		pl_putc(out, '-');
	pl_put_dec(out, value < 0 ? -(u64)value : (u64)value, 0, ' ');
	pl_pad(out, start, width);
}

void pl_pad(struct pl_buffer *out, size_t start, int width)
{
	size_t length = out->size - start, wanted = abs(width);

	if (length >= wanted)
		return;
	pl_put_fill(out, ' ', wanted - length);
	if (width > 0 && !out->failed) {
		memmove(out->data + out->size - length, out->data + start, length);
		memset(out->data + start, ' ', wanted - length);
	}
}

size_t pl_utf8_fit(const void *text, size_t size, size_t most)
{
	const u8 *bytes = text;

	if (size <= most)
		return size;
	while (most && (bytes[most] & 0xc0) == 0x80)
		most--;
	return most;
}

void pl_cut(struct pl_buffer *out, size_t start, size_t most)
{
	if (out->size - start > most)
		out->size = start + pl_utf8_fit(out->data + start, out->size - start, most);
}

void pl_hide_separator(struct pl_buffer *out, size_t start, const char *separator)
{
	for (size_t at = start; separator && at < out->size; at++) {
		if (out->data[at] == (u8)*separator)
			out->data[at] = '.';
	}
}

/* The length of the printable multi-byte character at @text, or 0. */
static size_t printable_utf8(const u8 *text, size_t left)
{
	static const u32 least[] = { [2] = 0xa0, [3] = 0x800, [4] = 0x10000 };
	size_t length = 2 + (text[0] >= 0xe0) + (text[0] >= 0xf0);
	u32 code = text[0] & (0x7f >> length);

	if (text[0] < 0xc2 || text[0] > 0xf4 || length > left)
		return 0;
	for (size_t i = 1; i < length; i++) {
		if ((text[i] & 0xc0) != 0x80)
			return 0;
		code = code << 6 | (text[i] & 0x3f);
	}
	if (code < least[length] || code > 0x10ffff || (code >= 0xd800 && code < 0xe000) ||
	    code == 0xfffe || code == 0xffff)
		return 0;
	return length;
}

void pl_put_safe(struct pl_buffer *out, const void *text, size_t size)
{
	const u8 *bytes = text;
	size_t at = 0;

	while (at < size && bytes[at]) {
		size_t run = 0;

		while (at + run < size && bytes[at + run] >= ' ' && bytes[at + run] < 0x7f)
			run++;
		if (!run)
			run = printable_utf8(bytes + at, size - at);
		if (run) {
			pl_put_bytes(out, bytes + at, run);
			at += run;
		} else {
			pl_puts(out, "\\x");
			pl_put_hex(out, bytes[at++], 2, '0');
		}
	}
}

const char *pl_buffer_string(struct pl_buffer *buffer)
{
	u8 *end = pl_buffer_room(buffer, 1);

	if (!end || buffer->failed)
		return "";
	*end = 0;
	return (const char *)buffer->data;
}
