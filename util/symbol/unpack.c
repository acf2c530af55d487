// SPDX-License-Identifier: GPL-2.0-only
#include <libdeflate.h>
#include <lzma.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "util/symbol/unpack.h"

#define STEP_SIZE	(1 << 20)
#define MAX_XZ_MEMORY	(256 << 20)
/* The formats allow 258 bytes from two bits, and a block of 128 KiB from four bytes. */
#define MAX_ZLIB_RATIO	1032
#define MAX_ZSTD_RATIO	32768

typedef enum libdeflate_result (*inflate_fn)(struct libdeflate_decompressor *state, const void *in,
					     size_t in_size, void *out, size_t out_size,
					     size_t *actual_size);

static int inflate_all(inflate_fn inflate, struct pl_bytes in, u8 *out, size_t size)
{
	struct libdeflate_decompressor *state = libdeflate_alloc_decompressor();
	enum libdeflate_result result;

	if (!state)
		return -ENOMEM;
	result = inflate(state, in.data, in.size, out, size, NULL);
	libdeflate_free_decompressor(state);
	return result == LIBDEFLATE_SUCCESS;
}

static int zstd_failure(size_t result)
{
	return ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation ? -ENOMEM : 0;
}

bool pl_unpack_is_possible(enum pl_packing_kind packing, u64 stored_size, u64 size)
{
	return size / (packing == PL_PACKED_ZSTD ? MAX_ZSTD_RATIO : MAX_ZLIB_RATIO) <= stored_size;
}

/*
 * A section can have hundreds of megabytes, so it is unpacked in place, as the kernel unpacks
 * itself: the packed bytes lie at the end of the room, and the output grows towards them. A
 * compressor stores a block that it cannot shrink, so a margin of a few blocks keeps the output
 * behind the input. Any other stream overwrites itself and counts as damaged.
 */
u64 pl_unpack_room(const struct pl_stored *stored)
{
	if (stored->packing == PL_PACKED_NOT)
		return stored->size;
	return max(stored->size, stored->stored_size) + stored->size / 1024 +
	       min(2 * stored->size + 64, 512U << 10);
}

int pl_unpack_stored(const struct pl_file *file, const struct pl_stored *stored, u8 *room)
{
	u8 *tail = room + pl_unpack_room(stored) - stored->stored_size;
	struct pl_bytes in = { .data = tail, .size = stored->stored_size };
	struct pl_diag unheard = {};
	size_t size;

	if (pl_file_read(file, tail, stored->stored_size, stored->offset, &unheard))
		return 0;
	if (stored->packing == PL_PACKED_ZLIB)
		return inflate_all(libdeflate_zlib_decompress, in, room, stored->size);
	if (stored->packing != PL_PACKED_ZSTD)
		return stored->packing == PL_PACKED_NOT;
	size = ZSTD_decompress(room, stored->size, in.data, in.size);
	return ZSTD_isError(size) ? zstd_failure(size) : size == stored->size;
}

static int unpack_gzip(struct pl_bytes packed, size_t limit, struct pl_buffer *out)
{
	u32 size = pl_load32(packed.data + packed.size - 4, pl_needs_swap(false));

	if (size > limit || !pl_unpack_is_possible(PL_PACKED_ZLIB, packed.size, size))
		return 0;
	if (!pl_buffer_extend(out, size))
		return -ENOMEM;
	return inflate_all(libdeflate_gzip_decompress, packed, out->data, size);
}

static int unpack_xz(struct pl_bytes packed, size_t limit, struct pl_buffer *out)
{
	lzma_stream stream = { .next_in = packed.data, .avail_in = packed.size };
	lzma_ret result = lzma_stream_decoder(&stream, MAX_XZ_MEMORY, 0);

	while (result == LZMA_OK && out->size <= limit) {
		stream.next_out = pl_buffer_room(out, STEP_SIZE);
		stream.avail_out = STEP_SIZE;
		result = stream.next_out ? lzma_code(&stream, LZMA_FINISH) : LZMA_MEM_ERROR;
		out->size = stream.total_out;
	}
	lzma_end(&stream);
	return result == LZMA_MEM_ERROR ? -ENOMEM : result == LZMA_STREAM_END;
}

static int unpack_zstd(struct pl_bytes packed, size_t limit, struct pl_buffer *out)
{
	ZSTD_inBuffer in = { .src = packed.data, .size = packed.size };
	ZSTD_DCtx *state = ZSTD_createDCtx();
	int found = -ENOMEM;

	while (state && pl_buffer_room(out, STEP_SIZE)) {
		ZSTD_outBuffer step = { .dst = out->data + out->size, .size = STEP_SIZE };
		size_t wanted = ZSTD_decompressStream(state, &step, &in);

		out->size += step.pos;
		if (ZSTD_isError(wanted)) {
			found = zstd_failure(wanted);
			break;
		}
		if (!wanted || step.pos < step.size || out->size > limit) {
			found = !wanted;
			break;
		}
	}
	ZSTD_freeDCtx(state);
	return found;
}

int pl_unpack_file(struct pl_bytes packed, size_t limit, struct pl_buffer *out)
{
	static const struct {
		const char *magic;
		int (*unpack)(struct pl_bytes packed, size_t limit, struct pl_buffer *out);
	} formats[] = {
		{ "\x1f\x8b", unpack_gzip },
		{ "\xfd\x37zXZ", unpack_xz },
		{ "\x28\xb5\x2f\xfd", unpack_zstd },
	};

	for (size_t i = 0; packed.size >= 8 && i < ARRAY_SIZE(formats); i++) {
		if (!memcmp(packed.data, formats[i].magic, strlen(formats[i].magic)))
			return formats[i].unpack(packed, limit, out);
	}
	return 0;
}
