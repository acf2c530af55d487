/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A codec for formats of our own. As with struct pl_codec, a layout is one function that both
 * encodes and decodes. Here numbers are LEB128, so they have no byte order and no fixed width, and
 * each distinct string is written once.
 *
 * Failure is sticky. After it, a decoder yields zeroes and empty lists, so that a layout runs to
 * its end and its caller asks pl_compact_finish() once.
 */
#ifndef PL_BASE_COMPACT_H
#define PL_BASE_COMPACT_H

#include "util/base/cursor.h"
#include "util/base/table.h"

struct pl_compact {
	struct pl_cursor in;
	struct pl_buffer *out;		/* NULL when decoding */
	struct pl_pool written;		/* the strings so far, when encoding */
	PL_VEC(const char *) read;	/* and when decoding */
	bool is_starved;
};

/* What it decodes points into @bytes. */
static inline struct pl_compact pl_compact_decoder(struct pl_bytes bytes)
{
	return (struct pl_compact){ .in = pl_cursor_over(bytes.data, bytes.size, false) };
}

static inline struct pl_compact pl_compact_encoder(struct pl_buffer *out)
{
	return (struct pl_compact){ .in = pl_cursor_over(NULL, 0, false), .out = out };
}

/* Frees the codec. Returns 0, -ENOMEM, or -EBADMSG with no message. */
int pl_compact_finish(struct pl_compact *codec);

/* When decoding, fails unless @holds. */
static inline void pl_compact_check(struct pl_compact *codec, bool holds)
{
	if (!holds && !codec->out)
		pl_cursor_fail(&codec->in);
}

u64 __pl_compact_number(struct pl_compact *codec, u64 value);
u64 __pl_compact_delta(struct pl_compact *codec, u64 value, u64 base);
size_t __pl_compact_length(struct pl_compact *codec, size_t nr, void *at, size_t *capacity,
			   size_t size);

/* A field that is never negative. */
#define pl_compact_number(codec, field)		((field) = __pl_compact_number(codec, field))
/* A field as its signed difference from @base. */
#define pl_compact_delta(codec, field, base)	((field) = __pl_compact_delta(codec, field, base))
/*
 * The length of a PL_VEC. A decoder fills it with so many zeroed elements, to be coded next. It
 * refuses a length that the bytes left cannot back, so an element must never take more than
 * PL_COMPACT_MAX_GROWTH times the size of its shortest encoding.
 */
#define PL_COMPACT_MAX_GROWTH 10
#define pl_compact_length(codec, vec)							\
	((vec)->nr = __pl_compact_length(codec, (vec)->nr, &(vec)->at, &(vec)->capacity,	\
					 sizeof((vec)->at[0])))

/* *@text may be NULL. A decoder gives one pointer for each string that was written. */
void pl_compact_optional(struct pl_compact *codec, const char **text);
/* *@text is never NULL, even after a failure. */
void pl_compact_string(struct pl_compact *codec, const char **text);
void pl_compact_bytes(struct pl_compact *codec, struct pl_bytes *bytes);

#endif
