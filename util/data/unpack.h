/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Takes the records out of compressed ones. All of a file's compressed records are one zstd
 * stream, so a record may start in one of them and end in the next.
 */
#ifndef PL_DATA_UNPACK_H
#define PL_DATA_UNPACK_H

#include "util/base/diag.h"
#include "util/sample/record.h"

/* A compressed recording may unpack to this many times its size, plus PL_UNPACK_SLACK. */
#define PL_MAX_UNPACK_RATIO	2000
#define PL_UNPACK_SLACK		(64 << 20)

struct pl_unpacker;

/* Takes a run of whole records, none of which has a payload. Returns 0 or an error. */
typedef int (*pl_unpacked_fn)(void *context, const u8 *records, size_t size);

/* NULL without memory. */
struct pl_unpacker *pl_unpacker_new(bool swap, pl_unpacked_fn take, void *context);
void pl_unpacker_free(struct pl_unpacker *unpacker);
/* Forgets the stream so far, for the next file. */
void pl_unpacker_reset(struct pl_unpacker *unpacker);

/* @path is that of the file in which @record lies, for messages. */
int pl_unpack(struct pl_unpacker *unpacker, const char *path, const struct pl_record *record,
	      struct pl_diag *diag);
/* Fails if the stream, which ends at @offset, stops inside a record. */
int pl_unpacker_check_end(const struct pl_unpacker *unpacker, const char *path, u64 offset,
			  struct pl_diag *diag);

#endif
