/* SPDX-License-Identifier: GPL-2.0-only */
/* Source lines and inlined functions from DWARF. Each unit is indexed when it is first hit. */
#ifndef PL_SYMBOL_SOURCE_H
#define PL_SYMBOL_SOURCE_H

#include "util/symbol/dso.h"
#include "util/symbol/image.h"

struct pl_source;

/*
 * Takes over the images; @shared, dwz's file, may be NULL. Returns 0 or
 * -ENOMEM, and leaves *@result NULL if there is no DWARF.
 */
int pl_source_open(struct pl_source **result, struct pl_image *image, struct pl_image *shared,
		   bool demangle);
void pl_source_free(struct pl_source *source);

/* As pl_dso_source(); @max is at least 1. */
int pl_source_find(struct pl_source *source, u64 address, struct pl_source_frame *frames,
		   size_t max);

#endif
