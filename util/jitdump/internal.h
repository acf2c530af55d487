/* SPDX-License-Identifier: GPL-2.0-only */
/* What the files of this folder share, and nobody else needs. */
#ifndef PL_JITDUMP_INTERNAL_H
#define PL_JITDUMP_INTERNAL_H

#include <pthread.h>

#include "util/jitdump/source.h"

/* What the lookups have learnt about a dump so far. */
struct pl_jit_cache {
	pthread_mutex_t lock;	/* also guards the source's ->findings */
	struct pl_table tables;	/* each function's parsed tables, by the offset of its load */
	struct pl_table faulty;	/* the loads whose tables' findings the source has counted */
	struct pl_pool strings;
	struct pl_v8_index *v8;	/* NULL unless V8 wrote the dump; it has a lock of its own */
	struct pl_jit_indexer *indexer;	/* NULL unless the dump is followed as it grows */
};

struct pl_jit_cache *pl_jit_cache_new(void);
void pl_jit_cache_free(struct pl_jit_cache *cache);
/* Drops what more functions could make untrue. No other thread may be using the source. */
void pl_jit_cache_forget(struct pl_jit_cache *cache);

/* Room for so many is made at once, as growing would copy them all. Few take under 512 bytes. */
static inline size_t pl_jit_expected_functions(const struct pl_jit_source *source)
{
	return min(source->stat.st_size / 512, 1 << 17);
}

/* These two fill ->functions and ->findings. */
int pl_jit_source_index_dump(struct pl_jit_source *source, struct pl_diag *diag);
int pl_jit_source_index_map(struct pl_jit_source *source, const struct pl_file *file,
			    struct pl_diag *diag);
/* Frees what pl_jit_source_index_more() would need. */
void pl_jit_source_stop_indexing(struct pl_jit_source *source);

/*
 * The first steps of pl_jit_reader_read(). They add what is wrong with the tables to @findings.
 * One leaves the line table as it was written, and the other also settles it.
 */
int pl_jit_read_raw(struct pl_jit_reader *reader, const struct pl_function *function,
		    unsigned int parts, struct pl_findings *findings, struct pl_diag *diag);
int pl_jit_read_settled(struct pl_jit_reader *reader, const struct pl_function *function,
			unsigned int parts, struct pl_findings *findings, struct pl_diag *diag);

/* The load that @reader has just read, as its tables describe it. */
static inline struct pl_jit_code pl_jit_reader_code(const struct pl_jit_reader *reader,
						    const struct pl_function *function)
{
	return (struct pl_jit_code){
		.addr = reader->load_addr,
		.size = function->size,
		.name = reader->name,
	};
}

#endif
