// SPDX-License-Identifier: GPL-2.0-only
#include <zstd.h>

#include "util/base/compact.h"
#include "util/header/embedded.h"

#define MAGIC		"PLNAMES"
#define VERSION		1

/* No section unpacks to more than this many times its size, so memory follows the file's size. */
#define MAX_RATIO	64

enum { METHOD_STORED, METHOD_ZSTD };

struct section {
	u64 type, method, size;
	struct pl_bytes packed;
};

static void code_section(struct pl_compact *codec, struct section *section)
{
	pl_compact_number(codec, section->type);
	pl_compact_number(codec, section->method);
	pl_compact_number(codec, section->size);
	pl_compact_bytes(codec, &section->packed);
}

void pl_embedded_start(struct pl_buffer *feature)
{
	feature->size = 0;
	pl_put_string(feature, MAGIC);
	pl_put_uleb(feature, VERSION);
}

int pl_embedded_check_size(u64 size, struct pl_diag *diag)
{
	if (size > PL_MAX_SECTION_SIZE)
		return pl_fail_limit(diag,
				     "the names to embed are past the limit of 1 GiB; record for a shorter time, or fewer processes");
	return 0;
}

static int compress(struct pl_buffer *packed, struct pl_bytes contents)
{
	size_t size = ZSTD_compressBound(contents.size);
	ZSTD_CCtx *zstd = pl_buffer_room(packed, size) ? ZSTD_createCCtx() : NULL;

	if (!zstd)
		return -ENOMEM;
	/* The user waits for this at the end of a recording, so it is the fastest usual level. */
	ZSTD_CCtx_setParameter(zstd, ZSTD_c_compressionLevel, 1);
	ZSTD_CCtx_setParameter(zstd, ZSTD_c_checksumFlag, 1);
	size = ZSTD_compress2(zstd, packed->data, size, contents.data, contents.size);
	ZSTD_freeCCtx(zstd);
	if (ZSTD_isError(size))
		return -ENOMEM;
	packed->size = size;
	return 0;
}

int pl_embedded_add(struct pl_buffer *out, enum pl_section_type type, struct pl_bytes contents,
		    struct pl_diag *diag)
{
	struct section section = { .type = type, .size = contents.size, .packed = contents };
	struct pl_compact codec = pl_compact_encoder(out);
	int err = pl_embedded_check_size(contents.size, diag);
	PL_SCOPED_BUFFER(packed);

	err = err ?: compress(&packed, contents);
	if (err)
		return err;
	if (contents.size / MAX_RATIO < packed.size) {
		section.method = METHOD_ZSTD;
		section.packed = pl_buffer_bytes(&packed);
	}
	code_section(&codec, &section);
	return pl_compact_finish(&codec);
}

static int unpack(const struct section *section, struct pl_buffer *contents)
{
	ZSTD_DCtx *zstd;
	size_t size;

	if (section->method == METHOD_STORED && section->size == section->packed.size) {
		pl_put_bytes(contents, section->packed.data, section->packed.size);
		return pl_buffer_status(contents);
	}
	if (section->method != METHOD_ZSTD || section->size > PL_MAX_SECTION_SIZE ||
	    section->size / MAX_RATIO >= section->packed.size)
		return -EBADMSG;
	zstd = pl_buffer_extend(contents, section->size) ? ZSTD_createDCtx() : NULL;
	if (!zstd)
		return -ENOMEM;
	size = ZSTD_decompressDCtx(zstd, contents->data, contents->size, section->packed.data,
				   section->packed.size);
	ZSTD_freeDCtx(zstd);
	return size == section->size ? 0 : -EBADMSG;
}

/* Leaves @codec at the first section. Returns 0 if another tool has used the feature's number. */
static u64 read_version(struct pl_compact *codec, const struct pl_header *header)
{
	*codec = pl_compact_decoder(pl_buffer_bytes(&header->features[PL_HEADER_EMBEDDED].data));
	return strcmp(pl_get_string(&codec->in), MAGIC) ? 0 : pl_get_uleb(&codec->in);
}

/* *@offset becomes the section's, in the feature. */
static bool next_section(struct pl_compact *codec, struct section *section, u64 *offset)
{
	if (!pl_cursor_left(&codec->in))
		return false;
	*offset = pl_cursor_offset(&codec->in);
	*section = (struct section){};
	code_section(codec, section);
	return !codec->in.failed;
}

static int fail_damaged(const struct pl_header *header, const char *path, u64 offset,
			struct pl_diag *diag)
{
	return pl_fail_damage_at(diag, path, header->features[PL_HEADER_EMBEDDED].offset + offset,
				 "a section of the embedded names is damaged, so its names are not used; copy the file again");
}

int pl_embedded_check(const struct pl_header *header, const char *path, struct pl_diag *diag)
{
	struct section section;
	struct pl_compact codec;
	u64 version = read_version(&codec, header), offset = 0;

	if (version > VERSION)
		return pl_fail_limit_at(diag, path, header->features[PL_HEADER_EMBEDDED].offset,
					"the embedded names have format version %" PRIu64 ", and this perf-lite reads only up to %d; use a newer one",
					version, VERSION);
	while (version && next_section(&codec, &section, &offset))
		;
	return version && codec.in.failed ? fail_damaged(header, path, offset, diag) : 0;
}

int pl_embedded_read(const struct pl_header *header, const char *path, enum pl_section_type type,
		     pl_section_fn take, void *context, struct pl_diag *diag)
{
	struct section section;
	struct pl_compact codec;
	u64 offset = 0;
	int err = 0;

	if (read_version(&codec, header) != VERSION)
		return 0;
	while (!err && next_section(&codec, &section, &offset)) {
		PL_SCOPED_BUFFER(contents);

		if (section.type != type)
			continue;
		err = unpack(&section, &contents);
		err = err ?: take(context, &contents);
	}
	return err == -EBADMSG ? fail_damaged(header, path, offset, diag) : err;
}
