/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Unwind tables for one function, placed as perf places them. Little-endian only. */
#ifndef PL_LIBJITDUMP_EH_FRAME_H
#define PL_LIBJITDUMP_EH_FRAME_H

#include "util/libjitdump/bytes.h"

#define EH_FRAME_HEADER_SIZE 20

/* One function's unwind rules, in a form that holds at any address. */
struct jitdump_frame {
	uint8_t version;
	struct jitdump_in factors;	/* of code and data, then the return address's column */
	struct jitdump_in initial;	/* instructions */
	struct jitdump_in instructions;
};

/* Fills the empty @out with .eh_frame and .eh_frame_hdr for code of @code_size bytes. */
void jitdump__put_tables(struct jitdump_out *out, const struct jitdump_frame *frame,
			 uint64_t code_size);

struct jitdump_fde {
	uint64_t start;
	struct jitdump_frame frame;
};

/*
 * Fills @fdes with a struct jitdump_fde for each function in the .eh_frame that
 * was copied from @address, by rising start. They point into @eh_frame.
 */
int jitdump__index_eh_frame(struct jitdump_out *fdes, struct jitdump_in eh_frame, uint64_t address);
const struct jitdump_frame *jitdump__find_frame(const struct jitdump_out *fdes, uint64_t start);

#endif
