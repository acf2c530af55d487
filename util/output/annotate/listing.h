/* SPDX-License-Identifier: GPL-2.0-only */
/* The text for one function. */
#ifndef PL_OUTPUT_ANNOTATE_LISTING_H
#define PL_OUTPUT_ANNOTATE_LISTING_H

#include "util/output/annotate/hot.h"
#include "util/output/annotate/source-text.h"

/* One for each thread; it must not move. */
struct pl_lister {
	const struct pl_annotation *annotation;
	struct pl_buffer text;
	/* private */
	struct pl_namer namer;
	struct pl_jit_reader reader;
	struct pl_source_texts *sources;
	struct pl_buffer raw;
};

void pl_lister_init(struct pl_lister *lister, const struct pl_annotation *annotation);
/* Appends to ->text. */
int pl_lister_put(struct pl_lister *lister, const struct pl_hot_function *function,
		  struct pl_diag *diag);
void pl_lister_free(struct pl_lister *lister);

#endif
