/* SPDX-License-Identifier: GPL-2.0-only */
/* The codec, with the strings and lists that features are made of. Private to this folder. */
#ifndef PL_HEADER_FEATURE_CODEC_H
#define PL_HEADER_FEATURE_CODEC_H

#include "util/header/header.h"

struct pl_feature_codec {
	struct pl_codec wire;
	struct pl_env *env;
	struct pl_feature *feature;	/* owns the decoded lists; NULL when encoding */
	bool no_memory;
};

static inline bool is_encoding(const struct pl_feature_codec *codec)
{
	return codec->wire.out;
}

/* A pipe pads a feature to 8 bytes, so fewer than that are not a further part. */
static inline bool has_more(const struct pl_feature_codec *codec)
{
	return pl_cursor_left(&codec->wire.in) >= 8;
}

#define code_field(codec, field) pl_code(&(codec)->wire, field)

/* Codes a count of @width bytes, and returns it. @nr counts only when encoding. */
u64 pl_code_count(struct pl_feature_codec *codec, u64 nr, size_t width);
/* Bytes that follow their own count. */
void pl_code_blob(struct pl_feature_codec *codec, struct pl_bytes *bytes, size_t width);
/* perf's strings have a length and padding; those of the tracing data only their NUL. */
void pl_code_string(struct pl_feature_codec *codec, const char **text);
void pl_code_bare_string(struct pl_feature_codec *codec, const char **text);

/* Returns zeroed room that lasts as long as the feature's bytes. NULL ends the decoding. */
void *pl_feature_alloc(struct pl_feature_codec *codec, size_t nr, size_t size);

/*
 * Passes each entry of a PL_LIST to @code_entry(). Decoding reads @count entries, and keeps those
 * that were whole. An entry takes 4 bytes or more, which bounds the room for a false count.
 */
#define code_entries(codec, list, count, code_entry)						\
	do {											\
		u64 __count = (count);								\
												\
		if (is_encoding(codec)) {							\
			pl_vec_for_each(__entry, list)						\
				code_entry(codec, __entry);					\
			break;									\
		}										\
		__count = min(__count, (u64)pl_cursor_left(&(codec)->wire.in) / 4 + 1);	\
		(list)->at = pl_feature_alloc(codec, __count, sizeof(*(list)->at));		\
		for ((list)->nr = 0; (list)->at && (list)->nr < __count; (list)->nr++) {	\
			code_entry(codec, &(list)->at[(list)->nr]);				\
			if ((codec)->wire.in.failed)						\
				break;								\
		}										\
	} while (0)

/* A list that follows its own count of 4 bytes. */
#define code_list(codec, list, code_entry) \
	code_entries(codec, list, pl_code_count(codec, (list)->nr, 4), code_entry)

#endif
