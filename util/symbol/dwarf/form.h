/* SPDX-License-Identifier: GPL-2.0-only */
/* The values of attributes, in each of the forms that DWARF 2 to 5 and its GNU dialect have. */
#ifndef PL_SYMBOL_DWARF_FORM_H
#define PL_SYMBOL_DWARF_FORM_H

#include "util/base/cursor.h"

/* What a unit or a line table says about the sizes of its values. */
struct pl_dwarf_format {
	u16 version;
	u8 address_size, offset_size;
};

/* A value as it is written. It may be an offset or an index that is yet to be looked up. */
struct pl_dwarf_value {
	u16 form;		/* 0 if the attribute is absent */
	union {
		u64 number;
		const char *text;	/* of DW_FORM_string */
	};
};

/* Most numbers fit in one byte, and reading them is most of the work. */
static inline u64 pl_dwarf_get_uleb(struct pl_cursor *in)
{
	if (likely(in->pos < in->end && *in->pos < 0x80))
		return *in->pos++;
	return pl_get_uleb(in);
}

/* Steps over a block, and fails @in on a form that is unknown. */
struct pl_dwarf_value pl_dwarf_get_value(struct pl_cursor *in, u64 form,
					 const struct pl_dwarf_format *format);

/*
 * Units and tables begin with their length, whose form also tells the size of their offsets.
 * Returns that length, and 0 if it cannot be read.
 */
u64 pl_dwarf_get_length(struct pl_cursor *in, u8 *offset_size);

#endif
