/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The functions of one unit, and the calls that were inlined into them. The unit is searched for
 * functions when it is first hit, and a function for its inlined calls when that is first hit.
 */
#ifndef PL_SYMBOL_DWARF_FUNCTIONS_H
#define PL_SYMBOL_DWARF_FUNCTIONS_H

#include "util/symbol/dwarf/ranges.h"

#define PL_MAX_SCOPE_DEPTH 256

/* A function that was compiled, or an inlined call. */
struct pl_dwarf_scope {
	u64 die;			/* the offset of its entry */
	const char *name, *linkage_name;	/* NULL; the caller may keep the names here */
	u32 call_file, call_line;	/* of an inlined call */
	u32 first_range, nr_ranges;
	u32 past;			/* the number of the first scope after those within it */
};

struct pl_dwarf_functions;

/* Returns NULL without memory. */
struct pl_dwarf_functions *pl_dwarf_functions_new(const struct pl_dwarf_unit *unit,
						  const struct pl_layout *code);
void pl_dwarf_functions_free(struct pl_dwarf_functions *functions);

/*
 * Stores the function at @address, and then the calls that were inlined there, outermost first.
 * Returns their number. The pointers are good until the next call.
 */
size_t pl_dwarf_find_scopes(struct pl_dwarf_functions *functions, u64 address,
			    struct pl_dwarf_scope *chain[PL_MAX_SCOPE_DEPTH]);

#endif
