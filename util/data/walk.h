/* SPDX-License-Identifier: GPL-2.0-only */
/* The records of a stretch of a file, one after another. */
#ifndef PL_DATA_WALK_H
#define PL_DATA_WALK_H

#include "util/base/file.h"
#include "util/sample/record.h"

/* Not a record: text that lies between the records of a pipe, as after 2>&1. */
#define PL_RECORD_TEXT UINT32_MAX

struct pl_walk {
	struct pl_window window;	/* its limit is the end of the stretch */
	u64 offset;			/* of the next record */
	bool swap;
	bool finds_text;		/* set it to get PL_RECORD_TEXT, and not damage */
	bool cut;			/* the last error was a record that the end cuts short */
};

#define PL_SCOPED_WALK(name) struct pl_walk name __cleanup(pl_walk_free) = {}

/* Starts, or starts anew, keeping the memory. */
static inline void pl_walk_start(struct pl_walk *walk, const struct pl_file *file, u64 start,
				 u64 end, bool swap)
{
	walk->window.file = file;
	walk->window.limit = end;
	walk->window.bytes.size = 0;
	walk->offset = start;
	walk->swap = swap;
	walk->cut = false;
}

/*
 * How many of these bytes, which lie where a record should start, are text instead; at most 1 KiB
 * at a time. @is_all says that no more will follow them.
 */
size_t pl_stray_text_size(const u8 *data, size_t size, bool swap, bool is_all);
/* Fails if no record can have this type and size. */
int pl_record_check(const struct pl_record *record, const char *path, struct pl_diag *diag);
/* The data ends inside the record at @offset: as damage, or where that was to be expected. */
int pl_fail_cut_record(const char *path, u64 offset, struct pl_diag *diag);
void pl_warn_of_cut_record(const char *path, u64 offset, struct pl_diag *diag);

int __pl_walk_next(struct pl_walk *walk, struct pl_record *record, struct pl_diag *diag);

/* 1 with a record, valid until the next call; 0 at the end; -EBADMSG for damage. */
static inline int pl_walk_next(struct pl_walk *walk, struct pl_record *record,
			       struct pl_diag *diag)
{
	const struct pl_window *window = &walk->window;
	u64 at = walk->offset - window->start;

	if (likely(at < window->bytes.size && at + PL_RECORD_HEADER_SIZE <= window->bytes.size)) {
		*record = pl_record_at(window->bytes.data + at, walk->offset, walk->swap);
		if (likely(record->type && record->type < PERF_RECORD_USER_TYPE_START &&
			   record->size >= PL_RECORD_HEADER_SIZE &&
			   at + record->size <= window->bytes.size)) {
			walk->offset += record->size;
			return 1;
		}
	}
	return __pl_walk_next(walk, record, diag);
}

static inline void pl_walk_free(struct pl_walk *walk)
{
	pl_window_free(&walk->window);
}

#endif
