// SPDX-License-Identifier: GPL-2.0-only
#include "util/header/feature-codec.h"

#define STRING_ALIGN 64

u64 pl_code_count(struct pl_feature_codec *codec, u64 nr, size_t width)
{
	if (!is_encoding(codec))
		return pl_get(&codec->wire.in, width);
	pl_put(codec->wire.out, nr, width);
	return nr;
}

void pl_code_blob(struct pl_feature_codec *codec, struct pl_bytes *bytes, size_t width)
{
	u64 size = pl_code_count(codec, bytes->size, width);

	pl_code_bytes(&codec->wire, *bytes, size);
}

void pl_code_string(struct pl_feature_codec *codec, const char **text)
{
	struct pl_bytes bytes = {};

	if (is_encoding(codec)) {
		size_t length = *text ? strlen(*text) : 0, size = roundup(length + 1, STRING_ALIGN);

		pl_put32(codec->wire.out, size);
		pl_put_bytes(codec->wire.out, *text, length);
		pl_put_fill(codec->wire.out, 0, size - length);
		return;
	}
	pl_code_blob(codec, &bytes, 4);
	if (bytes.size && !memchr(bytes.data, 0, bytes.size))
		pl_codec_fail(&codec->wire, "string");
	if (codec->wire.in.failed)
		*text = NULL;
	else
		*text = bytes.size ? (const char *)bytes.data : "";
}

void pl_code_bare_string(struct pl_feature_codec *codec, const char **text)
{
	if (is_encoding(codec))
		pl_put_string(codec->wire.out, *text ?: "");
	else
		*text = pl_get_string(&codec->wire.in);
}

void *pl_feature_alloc(struct pl_feature_codec *codec, size_t nr, size_t size)
{
	void *room;

	if (!nr)
		return NULL;
	room = calloc(nr, size);
	if (room && !pl_vec_push(&codec->feature->lists, room))
		return room;
	free(room);
	codec->no_memory = true;
	pl_cursor_fail(&codec->wire.in);
	return NULL;
}
