/* SPDX-License-Identifier: GPL-2.0-only */
/* For the tests of libjitdump: a scratch folder, and a strict walk over the dump in it. */
#ifndef PL_TESTS_LIB_WRITTEN_DUMP_H
#define PL_TESTS_LIB_WRITTEN_DUMP_H

#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <unistd.h>

#include "util/base/file.h"
#include "util/libjitdump/jitdump.h"
#include "util/libjitdump/wire.h"

struct scratch {
	char folder[64], path[96];
	struct pl_buffer bytes;
	/* A letter a record: Load, Move, Debug info, Close, Unwinding, Inlines; '!' for damage. */
	char *kinds;
	size_t *offsets, nr;
};

static inline const char *dump_path(struct scratch *scratch, pid_t pid)
{
	snprintf(scratch->path, sizeof(scratch->path), "%s/jit-%d.dump", scratch->folder, pid);
	return scratch->path;
}

static inline bool make_scratch(struct scratch *scratch)
{
	*scratch = (struct scratch){ .folder = "/tmp/perf-lite-test.XXXXXX" };
	return mkdtemp(scratch->folder);
}

static inline int remove_entry(const char *path, const struct stat *stat, int type, struct FTW *at)
{
	return remove(path);
}

static inline void remove_scratch(struct scratch *scratch)
{
	nftw(scratch->folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
	pl_buffer_free(&scratch->bytes);
	free(scratch->kinds);
	free(scratch->offsets);
}

static inline char record_letter(u32 id)
{
	static const char letters[] = {
		[JITDUMP_LOAD] = 'L', [JITDUMP_MOVE] = 'M', [JITDUMP_DEBUG_INFO] = 'D',
		[JITDUMP_CLOSE] = 'C', [JITDUMP_UNWINDING] = 'U',
	};

	if (id == JITDUMP_INLINES)
		return 'I';
	return id < sizeof(letters) ? letters[id] : 0;
}

/* Reads the dump of @pid and returns its kinds of record. */
static inline const char *read_dump(struct scratch *scratch, pid_t pid)
{
	struct jitdump_wire_prefix prefix;
	struct pl_diag diag = {};
	PL_SCOPED_FILE(file);

	scratch->bytes.size = 0;
	if (pl_file_open(&file, dump_path(scratch, pid), &diag) ||
	    pl_file_read_into(&file, &scratch->bytes, file.size, 0, &diag) ||
	    file.size < sizeof(struct jitdump_wire_header))
		return "!";
	free(scratch->kinds);
	free(scratch->offsets);
	scratch->kinds = calloc(file.size / sizeof(prefix) + 1, 1);
	scratch->offsets = calloc(file.size / sizeof(prefix) + 1, sizeof(size_t));
	scratch->nr = 0;
	for (size_t at = sizeof(struct jitdump_wire_header); at < file.size;
	     at += prefix.total_size) {
		if (file.size - at < sizeof(prefix))
			return "!";
		memcpy(&prefix, scratch->bytes.data + at, sizeof(prefix));
		if (!record_letter(prefix.id) || prefix.total_size < sizeof(prefix) ||
		    prefix.total_size > file.size - at)
			return "!";
		scratch->offsets[scratch->nr] = at;
		scratch->kinds[scratch->nr++] = record_letter(prefix.id);
	}
	return scratch->kinds;
}

/* A copy of record @i, as a struct jitdump_wire_@kind; and the bytes that follow that. */
#define RECORD(scratch, kind, i)							\
	(*(struct jitdump_wire_##kind *)memcpy(&(struct jitdump_wire_##kind){},		\
					       (scratch)->bytes.data + (scratch)->offsets[i],	\
					       sizeof(struct jitdump_wire_##kind)))
#define PAYLOAD(scratch, kind, i)							\
	((const char *)(scratch)->bytes.data + (scratch)->offsets[i] +			\
	 sizeof(struct jitdump_wire_##kind))

/* The line table in record @i, as "OFFSET=FILE:LINE.DISCRIMINATOR ...". */
static inline const char *table_text(const struct scratch *scratch, size_t i, char text[256])
{
	const char *at = PAYLOAD(scratch, debug_info, i);
	char *end = text;

	for (u64 left = RECORD(scratch, debug_info, i).nr_entry; left; left--) {
		struct jitdump_wire_line line;

		memcpy(&line, at, sizeof(line));
		at += sizeof(line);
		end += sprintf(end, "%" PRIu64 "=%s:%u.%u ",
			       line.addr - RECORD(scratch, debug_info, i).code_addr, at, line.line,
			       line.discrim);
		at += strlen(at) + 1;
	}
	return text;
}

#endif
