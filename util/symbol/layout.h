/* SPDX-License-Identifier: GPL-2.0-only */
/* Which bytes of an ELF file are loaded at which addresses. */
#ifndef PL_SYMBOL_LAYOUT_H
#define PL_SYMBOL_LAYOUT_H

#include "util/symbol/image.h"

struct pl_load {
	u64 place, size;	/* where a recording has these bytes; see dso.h */
	u64 offset;		/* where the file has them */
	u64 address;		/* where symbols and DWARF have them */
	u32 section;		/* its number; 0 for a segment */
	bool is_code, is_plt;
};

/* All zeroes is an empty one. */
struct pl_layout {
	PL_VEC(struct pl_load) loads;	/* sections of code, then segments */
};

/* @is_jitted says that perf's inject wrote the file. Returns 0 or -ENOMEM. */
int pl_layout_read(struct pl_layout *layout, const struct pl_image *image, bool is_jitted);

/* These return NULL if nothing is loaded there. */
const struct pl_load *pl_layout_at_place(const struct pl_layout *layout, u64 place);
const struct pl_load *pl_layout_at_address(const struct pl_layout *layout, u64 address);

static inline bool pl_layout_is_code(const struct pl_layout *layout, u64 address)
{
	const struct pl_load *load = pl_layout_at_address(layout, address);

	return load && load->is_code;
}

static inline void pl_layout_free(struct pl_layout *layout)
{
	pl_vec_free(&layout->loads);
}

#endif
