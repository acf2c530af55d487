// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/compact.h"

/* What stands for a string. A number from STRING_OLD on refers to one that came earlier. */
enum { STRING_NONE, STRING_NEW, STRING_OLD };

int pl_compact_finish(struct pl_compact *codec)
{
	pl_pool_free(&codec->written);
	pl_vec_free(&codec->read);
	if (codec->is_starved || (codec->out && codec->out->failed))
		return -ENOMEM;
	return codec->in.failed ? -EBADMSG : 0;
}

static void starve(struct pl_compact *codec)
{
	codec->is_starved = true;
	pl_cursor_fail(&codec->in);
}

u64 __pl_compact_number(struct pl_compact *codec, u64 value)
{
	if (!codec->out)
		return pl_get_uleb(&codec->in);
	pl_put_uleb(codec->out, value);
	return value;
}

u64 __pl_compact_delta(struct pl_compact *codec, u64 value, u64 base)
{
	if (!codec->out)
		return base + pl_get_sleb(&codec->in);
	pl_put_sleb(codec->out, value - base);
	return value;
}

size_t __pl_compact_length(struct pl_compact *codec, size_t nr, void *at, size_t *capacity,
			   size_t size)
{
	u64 length = __pl_compact_number(codec, nr);

	if (codec->out)
		return nr;
	pl_compact_check(codec, length <= (u64)pl_cursor_left(&codec->in) * PL_COMPACT_MAX_GROWTH /
					  size);
	if (codec->in.failed || !length)
		return 0;
	if (length > *capacity && __pl_vec_grow(at, capacity, length, size)) {
		starve(codec);
		return 0;
	}
	memset(*(void **)at, 0, length * size);
	return length;
}

static void put_optional(struct pl_compact *codec, const char *text)
{
	size_t nr = codec->written.items.nr;
	long number;

	if (!text) {
		pl_put_uleb(codec->out, STRING_NONE);
		return;
	}
	number = pl_pool_add(&codec->written, text, strlen(text));
	if (number < 0) {
		starve(codec);
	} else if ((size_t)number < nr) {
		pl_put_uleb(codec->out, STRING_OLD + number);
	} else {
		pl_put_uleb(codec->out, STRING_NEW);
		pl_put_string(codec->out, text);
	}
}

static const char *get_optional(struct pl_compact *codec)
{
	u64 number = pl_get_uleb(&codec->in);
	const char *text;

	if (number == STRING_NONE)
		return NULL;
	if (number >= STRING_OLD) {
		pl_compact_check(codec, number - STRING_OLD < codec->read.nr);
		return codec->in.failed ? NULL : codec->read.at[number - STRING_OLD];
	}
	text = pl_get_string(&codec->in);
	if (pl_vec_push(&codec->read, text))
		starve(codec);
	return text;
}

void pl_compact_optional(struct pl_compact *codec, const char **text)
{
	if (codec->out)
		put_optional(codec, *text);
	else
		*text = get_optional(codec);
}

void pl_compact_string(struct pl_compact *codec, const char **text)
{
	pl_compact_optional(codec, text);
	pl_compact_check(codec, *text);
	*text = *text ?: "";
}

void pl_compact_bytes(struct pl_compact *codec, struct pl_bytes *bytes)
{
	u64 size = __pl_compact_number(codec, bytes->size);

	if (codec->out) {
		pl_put_bytes(codec->out, bytes->data, size);
		return;
	}
	bytes->data = pl_get_bytes(&codec->in, size);
	bytes->size = bytes->data ? size : 0;
}
