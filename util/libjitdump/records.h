/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* A function's records, encoded without the lock held and stamped under it. */
#ifndef PL_LIBJITDUMP_RECORDS_H
#define PL_LIBJITDUMP_RECORDS_H

#include "util/libjitdump/bytes.h"
#include "util/libjitdump/jitdump.h"

static inline uint64_t function_address(const struct jitdump_function *function)
{
	return function->address ?: (uintptr_t)function->code;
}

/* Whether the name, range and lines are sound. */
bool jitdump__function_is_valid(const struct jitdump_function *function);

/*
 * Entry @i of the table as it is written, for @i up to and including nr_lines.
 * perf ends the table at its last entry, so one more marks the end of the code.
 */
static inline struct jitdump_line written_line(const struct jitdump_function *function, size_t i)
{
	struct jitdump_line line = function->lines[i < function->nr_lines ? i : i - 1];

	if (i == function->nr_lines)
		line.offset = function->size;
	return line;
}

/* Puts everything but the bytes of the code, which must follow. */
void jitdump__put_function(struct jitdump_out *out, const struct jitdump_function *function,
			   bool unwind_is_mapped);

/* Stamps the functions in @out and appends them. Sets ->index and ->pid for the last. */
int jitdump__write_functions(struct jitdump *dump, struct jitdump_out *out,
			     struct jitdump_loaded *last);

#endif
