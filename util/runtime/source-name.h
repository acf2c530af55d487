/* SPDX-License-Identifier: GPL-2.0-only */
/* From the name that a runtime gives its code to the function's name in the program's source. */
#ifndef PL_RUNTIME_SOURCE_NAME_H
#define PL_RUNTIME_SOURCE_NAME_H

#include "util/runtime/tiers.h"

#define PL_ANONYMOUS_NAME "(anonymous)"

/* All zeroes is a fresh one. It can take one name after another. */
struct pl_source_name {
	struct pl_buffer function, file;	/* the file is empty if the name has none */
	/*
	 * Where the function starts, or 0. Without a line, the column only tells namesakes apart.
	 */
	u32 line, column;
	enum pl_tier tier;
};

#define PL_SCOPED_SOURCE_NAME(name) struct pl_source_name name __cleanup(pl_source_name_free) = {}

void pl_source_name_free(struct pl_source_name *source);

/*
 * Returns 1 if @name has the form that some runtime gives the program's functions. Otherwise it
 * takes all of @name as the function, and returns 0. The only error is -ENOMEM.
 */
int pl_parse_source_name(struct pl_source_name *source, const char *name);

/*
 * Calls @is_wanted with each name that a person may use for @function, until it returns true. For
 * "a.B.run(int)" these are that, "a.B.run", "B.run" and "run". Returns 1, 0 or -ENOMEM.
 */
int pl_try_short_names(const char *function, bool (*is_wanted)(const char *, const void *),
		       const void *context);

/*
 * Appends @function without the numbers that compilers give to lambdas and clones, since those
 * change whenever one is added.
 */
void pl_put_unnumbered_name(struct pl_buffer *out, const char *function);

#endif
