/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Encodes a function's records. The writer adds times and ids later, under its lock. */
#ifndef PL_LIBJITDUMP_RECORDS_H
#define PL_LIBJITDUMP_RECORDS_H

#include "util/libjitdump/bytes.h"
#include "util/libjitdump/jitdump.h"

static inline uint64_t function_address(const struct jitdump_function *function)
{
	return function->address ?: (uintptr_t)function->code;
}

/* Returns whether the name, the address range and the lines are sound. */
bool jitdump__function_is_valid(const struct jitdump_function *function);

/*
 * Returns entry @i of the line table as it is written, for @i up to and including nr_lines.
 * perf ends a table at its last entry, so we write one more at the end of the code.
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

#endif
