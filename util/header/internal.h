/* SPDX-License-Identifier: GPL-2.0-only */
/* What this folder's files share: above all, the start of a recording in both forms. */
#ifndef PL_HEADER_INTERNAL_H
#define PL_HEADER_INTERNAL_H

#include "util/header/header.h"

#define PERF_MAGIC		0x32454c4946524550ULL	/* "PERFILE2" in little-endian order */
#define LEGACY_MAGIC		"PERFFILE"		/* the same bytes in either order */
#define PIPE_HEADER_SIZE	16
#define FILE_HEADER_SIZE	104
#define FILE_HEADER_SIZE_OLD	72	/* without features */
#define EXTENT_SIZE		16
#define EVENT_TYPE_SIZE		72

struct file_header {
	u64 magic, size;
	u64 attr_size;		/* of an attr and the extent of its ids */
	struct pl_extent attrs, data, event_types;
	u64 features[HEADER_FEAT_BITS / 64];
};

static inline void code_extent(struct pl_codec *codec, struct pl_extent *extent)
{
	pl_code(codec, extent->offset);
	pl_code(codec, extent->size);
}

static inline void code_file_header(struct pl_codec *codec, struct file_header *header)
{
	pl_code(codec, header->magic);
	pl_code(codec, header->size);
	if (header->size == PIPE_HEADER_SIZE)
		return;
	pl_code(codec, header->attr_size);
	code_extent(codec, &header->attrs);
	code_extent(codec, &header->data);
	code_extent(codec, &header->event_types);
	if (header->size == FILE_HEADER_SIZE_OLD)
		return;
	for (size_t i = 0; i < ARRAY_SIZE(header->features); i++)
		pl_code(codec, header->features[i]);
}

/* hiperf writes its command line as one string, with no count before it. */
static inline bool is_bare_command_line(struct pl_cursor feature)
{
	u32 length = pl_get32(&feature);

	return length > 4 && length == pl_cursor_left(&feature);
}

struct pl_feature_codec;

void pl_code_tracing_data(struct pl_feature_codec *codec);
void pl_put_bpf_programs(const struct pl_header *header, struct pl_buffer *out);

#endif
