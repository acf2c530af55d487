/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A layout is written down once, as a function that passes each field to
 * pl_code() in wire order. With a decoder that function fills the fields;
 * with an encoder it appends them and changes none.
 */
#ifndef PL_BASE_CODEC_H
#define PL_BASE_CODEC_H

#include "util/base/buffer.h"
#include "util/base/cursor.h"

struct pl_codec {
	struct pl_cursor in;
	struct pl_buffer *out;	/* NULL when decoding */
	const char *bad_field;	/* the first that did not fit */
};

static inline struct pl_codec pl_decoder(const void *data, size_t size, bool swap)
{
	return (struct pl_codec){ .in = pl_cursor_over(data, size, swap) };
}

static inline struct pl_codec pl_encoder(struct pl_buffer *out)
{
	return (struct pl_codec){ .in = pl_cursor_over(NULL, 0, out->swap), .out = out };
}

static inline void pl_codec_fail(struct pl_codec *codec, const char *field)
{
	pl_cursor_fail(&codec->in);
	if (!codec->bad_field)
		codec->bad_field = field;
}

/* The failed field as a user would call it: "ip" for "sample->ip". */
static inline const char *pl_codec_field(const struct pl_codec *codec)
{
	const char *arrow = strrchr(codec->bad_field, '>');

	return arrow ? arrow + 1 : codec->bad_field;
}

static inline const u8 *pl_codec_take(struct pl_codec *codec, u64 size, const char *field)
{
	const u8 *bytes = pl_get_bytes(&codec->in, size);

	if (unlikely(!bytes))
		pl_codec_fail(codec, field);
	return bytes;
}

static inline void __pl_code(struct pl_codec *codec, void *value, size_t size, const char *field)
{
	const u8 *bytes;

	if (codec->out) {
		pl_put(codec->out, pl_load(value, size, false), size);
		return;
	}
	bytes = pl_codec_take(codec, size, field);
	pl_store(value, bytes ? pl_load(bytes, size, codec->in.swap) : 0, size, false);
}

static inline void __pl_code_array(struct pl_codec *codec, void *array, size_t size,
				   const char *field)
{
	const u8 *bytes;

	if (codec->out) {
		pl_put_bytes(codec->out, array, size);
		return;
	}
	bytes = pl_codec_take(codec, size, field);
	if (bytes)
		memcpy(array, bytes, size);
	else
		memset(array, 0, size);
}

static inline void __pl_code_bytes(struct pl_codec *codec, struct pl_bytes *bytes, u64 size,
				   const char *field)
{
	if (codec->out) {
		pl_put_bytes(codec->out, bytes->data, bytes->size);
		return;
	}
	bytes->data = pl_codec_take(codec, size, field);
	bytes->size = bytes->data ? size : 0;
}

static inline void __pl_code_words(struct pl_codec *codec, struct pl_words *words, u64 nr,
				   u32 width, const char *field)
{
	if (codec->out) {
		for (u32 i = 0; i < words->nr; i++)
			pl_put64(codec->out, pl_word(words, i));
		return;
	}
	nr = nr > UINT32_MAX ? UINT32_MAX : nr * width;
	words->data = pl_codec_take(codec, nr < UINT32_MAX ? nr * 8 : UINT64_MAX, field);
	words->nr = words->data ? nr : 0;
	words->swap = codec->in.swap;
}

/* An integer of the field's own width. */
#define pl_code(codec, field) \
	__pl_code(codec, &(field), sizeof(field), #field)
/* A fixed array of bytes, copied. */
#define pl_code_array(codec, field) \
	__pl_code_array(codec, field, sizeof(field), #field)
/* A struct pl_bytes that points into the input; @size counts only when decoding. */
#define pl_code_bytes(codec, field, size) \
	__pl_code_bytes(codec, &(field), size, #field)
/* A struct pl_bytes with all that is left. */
#define pl_code_rest(codec, field) \
	__pl_code_bytes(codec, &(field), pl_cursor_left(&(codec)->in), #field)
/* A struct pl_words of @nr entries, each @width words long. */
#define pl_code_words(codec, field, nr, width) \
	__pl_code_words(codec, &(field), nr, width, #field)

#endif
