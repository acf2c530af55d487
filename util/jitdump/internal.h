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
	struct pl_pool strings;
};

/* These two fill ->functions and ->findings. */
int pl_jit_source_index_dump(struct pl_jit_source *source, struct pl_diag *diag);
int pl_jit_source_index_map(struct pl_jit_source *source, const struct pl_file *file,
			    struct pl_diag *diag);

/* As pl_jit_reader_read(), but leaves what was wrong with the tables in the reader. */
int pl_jit_reader_parse(struct pl_jit_reader *reader, const struct pl_function *function,
			unsigned int parts, struct pl_diag *diag);

struct pl_jit_cache *pl_jit_cache_new(void);
void pl_jit_cache_free(struct pl_jit_cache *cache);

#endif
