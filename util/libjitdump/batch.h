/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* A batch is kept in LLVM's wire form, which is checked on the way in. */
#ifndef PL_LIBJITDUMP_BATCH_H
#define PL_LIBJITDUMP_BATCH_H

#include "util/libjitdump/bytes.h"
#include "util/libjitdump/jitdump.h"

struct jitdump_batch {
	uint64_t nr_loads, nr_tables;
	struct jitdump_out loads, tables, unwinding;
};

struct jitdump_batch_line {
	uint64_t address;
	uint32_t line, discriminator;
	struct jitdump_in file;
};

struct jitdump_batch_function {
	uint64_t address, size;
	struct jitdump_in name;
	uint64_t nr_lines;
	struct jitdump_in lines;	/* for jitdump__batch_next_line() */
};

/* Lists the batch's functions in order, each with its line table. The caller frees the list. */
int jitdump__batch_functions(const struct jitdump_batch *batch,
			     struct jitdump_batch_function **functions);
struct jitdump_batch_line jitdump__batch_next_line(struct jitdump_in *lines);
/* Returns zeroes if the batch has no unwind tables. */
struct jitdump_batch_unwind jitdump__batch_unwind(const struct jitdump_batch *batch);

#endif
