/* SPDX-License-Identifier: GPL-2.0-only */
/* Collecting the answers that a recording is to carry, from dsos that have kept their questions. */
#ifndef PL_SYMBOL_COLLECT_H
#define PL_SYMBOL_COLLECT_H

#include "util/symbol/dso.h"

struct pl_dso_list {
	struct pl_dso **at;
	size_t nr, capacity;
};

/* The dsos that can be stored, in an order that depends only on what they are: 0 or -ENOMEM. */
int pl_dsos_list(struct pl_dsos *dsos, struct pl_dso_list *list);

/*
 * Appends the contents of a PL_SECTION_DSO with the answers to all that @dso was asked, or nothing
 * if it has none. No other thread may use @dso meanwhile. Returns 0 or -ENOMEM.
 */
int pl_dso_collect(struct pl_dso *dso, struct pl_buffer *out);

#endif
