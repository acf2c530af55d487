// SPDX-License-Identifier: GPL-2.0-only
#include <dwarf.h>

#include "util/symbol/dwarf/form.h"

static u64 get_three_bytes(struct pl_cursor *in)
{
	u64 first = pl_get16(in), last = pl_get8(in);

	return in->swap == PL_HOST_BIG_ENDIAN ? last << 16 | first : first << 8 | last;
}

static u64 skip_block(struct pl_cursor *in, u64 size)
{
	pl_get_bytes(in, size);
	return 0;
}

static u64 get_number(struct pl_cursor *in, u64 form, const struct pl_dwarf_format *format)
{
	switch (form) {
	case DW_FORM_flag_present:
	case DW_FORM_implicit_const:
		return 0;
	case DW_FORM_data1:
	case DW_FORM_flag:
	case DW_FORM_ref1:
	case DW_FORM_strx1:
	case DW_FORM_addrx1:
		return pl_get8(in);
	case DW_FORM_data2:
	case DW_FORM_ref2:
	case DW_FORM_strx2:
	case DW_FORM_addrx2:
		return pl_get16(in);
	case DW_FORM_strx3:
	case DW_FORM_addrx3:
		return get_three_bytes(in);
	case DW_FORM_data4:
	case DW_FORM_ref4:
	case DW_FORM_ref_sup4:
	case DW_FORM_strx4:
	case DW_FORM_addrx4:
		return pl_get32(in);
	case DW_FORM_data8:
	case DW_FORM_ref8:
	case DW_FORM_ref_sig8:
	case DW_FORM_ref_sup8:
		return pl_get64(in);
	case DW_FORM_addr:
		return pl_get(in, format->address_size);
	case DW_FORM_ref_addr:
		if (format->version == 2)
			return pl_get(in, format->address_size);
		fallthrough;
	case DW_FORM_sec_offset:
	case DW_FORM_strp:
	case DW_FORM_strp_sup:
	case DW_FORM_line_strp:
	case DW_FORM_GNU_ref_alt:
	case DW_FORM_GNU_strp_alt:
		return pl_get(in, format->offset_size);
	case DW_FORM_sdata:
		return pl_get_sleb(in);
	case DW_FORM_udata:
	case DW_FORM_ref_udata:
	case DW_FORM_strx:
	case DW_FORM_addrx:
	case DW_FORM_loclistx:
	case DW_FORM_rnglistx:
	case DW_FORM_GNU_addr_index:
	case DW_FORM_GNU_str_index:
		return pl_dwarf_get_uleb(in);
	case DW_FORM_block1:
		return skip_block(in, pl_get8(in));
	case DW_FORM_block2:
		return skip_block(in, pl_get16(in));
	case DW_FORM_block4:
		return skip_block(in, pl_get32(in));
	case DW_FORM_block:
	case DW_FORM_exprloc:
		return skip_block(in, pl_dwarf_get_uleb(in));
	case DW_FORM_data16:
		return skip_block(in, 16);
	default:
		pl_cursor_fail(in);
		return 0;
	}
}

struct pl_dwarf_value pl_dwarf_get_value(struct pl_cursor *in, u64 form,
					 const struct pl_dwarf_format *format)
{
	if (form == DW_FORM_indirect)
		form = pl_get_uleb(in);
	if (form == DW_FORM_string)
		return (struct pl_dwarf_value){ .form = form, .text = pl_get_string(in) };
	return (struct pl_dwarf_value){ .form = form, .number = get_number(in, form, format) };
}

u64 pl_dwarf_get_length(struct pl_cursor *in, u8 *offset_size)
{
	u32 length = pl_get32(in);

	*offset_size = length == UINT32_MAX ? 8 : 4;
	return length == UINT32_MAX ? pl_get64(in) : length;
}
