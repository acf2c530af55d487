/* SPDX-License-Identifier: GPL-2.0-only */
/* Text appended to a pl_buffer. The number printers are much faster than printf. */
#ifndef PL_BASE_TEXT_H
#define PL_BASE_TEXT_H

#include <stdarg.h>

#include "util/base/buffer.h"

static inline void pl_putc(struct pl_buffer *out, char c)
{
	pl_put8(out, c);
}

static inline void pl_puts(struct pl_buffer *out, const char *text)
{
	pl_put_bytes(out, text, strlen(text));
}

void pl_printf(struct pl_buffer *out, const char *fmt, ...) __printf(2, 3);
void pl_vprintf(struct pl_buffer *out, const char *fmt, va_list args) __printf(2, 0);

/* As "%*llu" and "%*llx", filled on the left with @fill. */
void pl_put_dec(struct pl_buffer *out, u64 value, unsigned int width, char fill);
void pl_put_hex(struct pl_buffer *out, u64 value, unsigned int width, char fill);
/* As "%*lld"; a negative width aligns left. */
void pl_put_int(struct pl_buffer *out, s64 value, int width);

/* Pads what was written since offset @start, as "%*s" would: a negative width aligns left. */
void pl_pad(struct pl_buffer *out, size_t start, int width);

/* The length of the longest start of @text that has at most @most bytes, in whole characters. */
size_t pl_utf8_fit(const void *text, size_t size, size_t most);
/* Cuts what was written since offset @start to at most @most bytes, in whole characters. */
void pl_cut(struct pl_buffer *out, size_t start, size_t most);
/*
 * In what was written since offset @start, the first byte of @separator becomes a dot, as in perf,
 * so that a cell stays one field. @separator may be NULL.
 */
void pl_hide_separator(struct pl_buffer *out, size_t start, const char *separator);

/*
 * Text from an input, up to @size bytes or its NUL. Control characters and
 * broken UTF-8 come out as \xNN, so that nothing can steer a terminal or
 * break a line.
 */
void pl_put_safe(struct pl_buffer *out, const void *text, size_t size);

static inline void pl_puts_safe(struct pl_buffer *out, const char *text)
{
	pl_put_safe(out, text, strlen(text));
}

/* The buffer as a C string, valid until the next write; "" if it failed. */
const char *pl_buffer_string(struct pl_buffer *buffer);

/* As asprintf(), but returns the string or NULL. */
char *pl_format(const char *fmt, ...) __printf(1, 2);

#endif
