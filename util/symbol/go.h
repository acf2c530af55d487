/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The table of functions and lines that Go's runtime keeps for its own tracebacks, from Go 1.16
 * on. Stripping a program cannot remove it.
 */
#ifndef PL_SYMBOL_GO_H
#define PL_SYMBOL_GO_H

#include "util/symbol/image.h"
#include "util/symbol/symtab.h"

/* All zeroes is an empty one. */
struct pl_go_table {
	struct pl_buffer bytes;
	size_t start;		/* of the table in ->bytes; the offsets below count from it */
	u8 field_size;		/* of an address in the list of functions */
	u8 quantum;		/* the least size of an instruction */
	u64 nr_functions, text;
	u64 names, units, files, programs, functions;
};

/* These two return 0 or -ENOMEM. A file that is not Go's leaves the table empty. */
int pl_go_read(struct pl_go_table *table, const struct pl_image *image);
/* The names point into the table. */
int pl_go_add_symbols(const struct pl_go_table *table, struct pl_symtab *symtab);

/* Sets the file and the line of @address, if the table has them. */
bool pl_go_line(const struct pl_go_table *table, u64 address, struct pl_source_frame *frame);
/* Whether the function at @address has no frame there, so that frame pointers miss its caller. */
bool pl_go_is_frameless(const struct pl_go_table *table, u64 address);

static inline void pl_go_free(struct pl_go_table *table)
{
	pl_buffer_free(&table->bytes);
}

#endif
