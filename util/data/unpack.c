// SPDX-License-Identifier: GPL-2.0-only
#include <zstd.h>

#include "util/data/unpack.h"

#define BLOCK_SIZE (256 * 1024)

struct pl_unpacker {
	bool swap;
	pl_unpacked_fn take;
	void *context;
	ZSTD_DStream *zstd;
	struct pl_buffer unpacked; /* the start of a record that the next compressed one ends */
	u64 allowance;
};

struct pl_unpacker *pl_unpacker_new(bool swap, pl_unpacked_fn take, void *context)
{
	struct pl_unpacker *unpacker = malloc(sizeof(*unpacker));

	if (!unpacker)
		return NULL;
	*unpacker = (struct pl_unpacker){
		.swap = swap,
		.take = take,
		.context = context,
		.zstd = ZSTD_createDStream(),
		.allowance = PL_UNPACK_SLACK,
	};
	if (unpacker->zstd)
		return unpacker;
	free(unpacker);
	return NULL;
}

void pl_unpacker_free(struct pl_unpacker *unpacker)
{
	if (!unpacker)
		return;
	ZSTD_freeDStream(unpacker->zstd);
	pl_buffer_free(&unpacker->unpacked);
	free(unpacker);
}

void pl_unpacker_reset(struct pl_unpacker *unpacker)
{
	ZSTD_DCtx_reset(unpacker->zstd, ZSTD_reset_session_only);
	unpacker->unpacked.size = 0;
}

/* Passes on the whole records in ->unpacked. */
static int pass_on(struct pl_unpacker *unpacker, const char *path, u64 offset,
		   struct pl_diag *diag)
{
	struct pl_buffer *unpacked = &unpacker->unpacked;
	int err = 0;
	size_t at;

	for (at = 0; unpacked->size - at >= PL_RECORD_HEADER_SIZE;) {
		struct pl_record record = pl_record_at(unpacked->data + at, 0, unpacker->swap);

		if (!record.type || record.size < PL_RECORD_HEADER_SIZE ||
		    pl_record_is_compressed(record.type) ||
		    (record.size <= unpacked->size - at &&
		     pl_record_payload_size(&record, unpacker->swap))) {
			err = pl_fail_damage_at(diag, path, offset,
						"this compressed record holds an impossible one, of type %u and size %u; record again",
						record.type, record.size);
			break;
		}
		if (record.size > unpacked->size - at)
			break;
		at += record.size;
	}
	err = unpacker->take(unpacker->context, unpacked->data, at) ?: err;
	memmove(unpacked->data, unpacked->data + at, unpacked->size - at);
	unpacked->size -= at;
	return err;
}

int pl_unpack(struct pl_unpacker *unpacker, const char *path, const struct pl_record *record,
	      struct pl_diag *diag)
{
	struct pl_body body;
	ZSTD_outBuffer out;
	ZSTD_inBuffer in;
	int err;

	if (pl_body_decode(record, NULL, unpacker->swap, &body))
		return pl_fail_damage_at(diag, path, record->offset,
					 "this compressed record is shorter than it says; record again");
	in = (ZSTD_inBuffer){ .src = body.compressed.data.data, .size = body.compressed.data.size };
	unpacker->allowance += (u64)PL_MAX_UNPACK_RATIO * record->size;
	do {
		size_t result;

		out = (ZSTD_outBuffer){
			.dst = pl_buffer_room(&unpacker->unpacked, BLOCK_SIZE),
			.size = BLOCK_SIZE,
		};
		if (!out.dst)
			return -ENOMEM;
		result = ZSTD_decompressStream(unpacker->zstd, &out, &in);
		if (ZSTD_isError(result))
			return pl_fail_damage_at(diag, path, record->offset,
						 "zstd cannot decode this record (%s); copy the file again, or record again",
						 ZSTD_getErrorName(result));
		if (out.pos > unpacker->allowance)
			return pl_fail_limit_at(diag, path, record->offset,
						"the data unpacks to more than the limit of %d times its size; record without -z",
						PL_MAX_UNPACK_RATIO);
		unpacker->allowance -= out.pos;
		unpacker->unpacked.size += out.pos;
		err = pass_on(unpacker, path, record->offset, diag);
	} while (!err && (in.pos < in.size || out.pos == out.size));
	return err;
}

int pl_unpacker_check_end(const struct pl_unpacker *unpacker, const char *path, u64 offset,
			  struct pl_diag *diag)
{
	if (!unpacker->unpacked.size)
		return 0;
	return pl_fail_damage_at(diag, path, offset,
				 "the compressed data ends inside a record; copy the file again, or record again");
}
