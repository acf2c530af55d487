// SPDX-License-Identifier: GPL-2.0-only
#include <dwarf.h>

#include "util/symbol/dwarf/ranges.h"

#define MAX_ENTRY_SIZE	24

/* The state of a walk over one entry's list. */
struct walk {
	struct pl_dwarf_ranges *ranges;
	const struct pl_dwarf_unit *unit;
	u64 owner;
	u64 base;
	bool base_is_discarded;
};

static bool is_kept(const struct pl_dwarf_ranges *ranges, u64 address)
{
	return !ranges->code || pl_layout_is_code(ranges->code, address);
}

void pl_dwarf_add_range(struct pl_dwarf_ranges *ranges, u64 start, u64 end, u64 owner)
{
	struct pl_dwarf_range range = { .start = start, .end = end, .owner = owner };

	if (start < end && is_kept(ranges, start))
		pl_dwarf_allocated(ranges->status, pl_vec_push(&ranges->list, range));
}

/* A split unit leaves all that the linker must fill in to its skeleton. */
static const struct pl_dwarf_unit *linked_unit(const struct pl_dwarf_unit *unit)
{
	return unit->skeleton ?: unit;
}

static u64 indexed_address(const struct pl_dwarf_unit *unit, u64 index)
{
	const struct pl_dwarf_unit *linked = linked_unit(unit);
	u8 size = linked->format.address_size;
	struct pl_cursor in = pl_dwarf_view(linked->file, PL_DEBUG_ADDR,
					    linked->bases.addr + index * size, size);

	return pl_get(&in, size);
}

static bool is_address_index(u16 form)
{
	return form == DW_FORM_addrx || form == DW_FORM_GNU_addr_index ||
	       (form >= DW_FORM_addrx1 && form <= DW_FORM_addrx4);
}

static u64 address_of(const struct pl_dwarf_unit *unit, const struct pl_dwarf_value *value)
{
	if (!value)
		return 0;
	return is_address_index(value->form) ? indexed_address(unit, value->number) : value->number;
}

static void add_from_base(struct walk *walk, u64 start, u64 end)
{
	if (!walk->base_is_discarded)
		pl_dwarf_add_range(walk->ranges, walk->base + start, walk->base + end, walk->owner);
}

/* Before DWARF 5, a list has pairs of addresses. */
static bool read_pair(struct walk *walk, struct pl_cursor *in)
{
	u8 size = walk->unit->format.address_size;
	u64 start = pl_get(in, size), end = pl_get(in, size);

	if (start == (size == 8 ? UINT64_MAX : UINT32_MAX))
		walk->base = end;
	else
		add_from_base(walk, start, end);
	return start || end;
}

static bool read_entry(struct walk *walk, struct pl_cursor *in)
{
	u8 size = walk->unit->format.address_size, kind = pl_get8(in);
	u64 first, end;

	if (kind == DW_RLE_end_of_list || kind > DW_RLE_start_length)
		return false;
	if (kind == DW_RLE_offset_pair) {
		first = pl_dwarf_get_uleb(in);
		add_from_base(walk, first, pl_dwarf_get_uleb(in));
		return true;
	}
	if (kind >= DW_RLE_base_address)
		first = pl_get(in, size);
	else
		first = indexed_address(walk->unit, pl_get_uleb(in));

	if (kind == DW_RLE_base_address || kind == DW_RLE_base_addressx) {
		walk->base = first;
		walk->base_is_discarded = !is_kept(walk->ranges, first);
		return true;
	}
	if (kind == DW_RLE_start_end)
		end = pl_get(in, size);
	else if (kind == DW_RLE_startx_endx)
		end = indexed_address(walk->unit, pl_get_uleb(in));
	else
		end = first + pl_get_uleb(in);
	pl_dwarf_add_range(walk->ranges, first, end, walk->owner);
	return true;
}

static u64 list_offset(const struct pl_dwarf_unit *unit, const struct pl_dwarf_value *value)
{
	u8 size = unit->format.offset_size;
	struct pl_cursor in;

	if (unit->skeleton && unit->format.version < 5)
		return value->number + pl_die_number(&unit->skeleton->root, PL_AT_RANGES_BASE);
	if (value->form != DW_FORM_rnglistx)
		return value->number;
	in = pl_dwarf_view(unit->file, PL_DEBUG_RNGLISTS,
			   unit->bases.rnglists + value->number * size, size);
	return unit->bases.rnglists + pl_get(&in, size);
}

static void add_list(struct walk *walk, const struct pl_dwarf_value *value)
{
	const struct pl_dwarf_unit *unit = walk->unit, *linked = linked_unit(unit);
	bool has_pairs = unit->format.version < 5, goes_on = true;
	struct pl_dwarf_file *file = has_pairs ? linked->file : unit->file;
	enum pl_dwarf_section_id section = has_pairs ? PL_DEBUG_RANGES : PL_DEBUG_RNGLISTS;
	u64 offset = list_offset(unit, value);

	walk->base = address_of(linked, pl_die_value(&linked->root, PL_AT_LOW_PC));
	while (goes_on && pl_dwarf_spend(file, 1)) {
		struct pl_cursor in = pl_dwarf_view(file, section, offset, MAX_ENTRY_SIZE);

		goes_on = has_pairs ? read_pair(walk, &in) : read_entry(walk, &in);
		goes_on &= !in.failed;
		offset += pl_cursor_offset(&in);
	}
}

void pl_dwarf_add_die_ranges(struct pl_dwarf_ranges *ranges, const struct pl_dwarf_unit *unit,
			     const struct pl_die *die, u64 owner)
{
	const struct pl_dwarf_value *low = pl_die_value(die, PL_AT_LOW_PC);
	const struct pl_dwarf_value *high = pl_die_value(die, PL_AT_HIGH_PC);
	const struct pl_dwarf_value *list = pl_die_value(die, PL_AT_RANGES);

	if (low && high) {
		u64 start = address_of(unit, low), end = address_of(unit, high);

		/* In any form but an address's, the end is a length. */
		if (high->form != DW_FORM_addr && !is_address_index(high->form))
			end += start;
		pl_dwarf_add_range(ranges, start, end, owner);
	} else if (list) {
		add_list(&(struct walk){ .ranges = ranges, .unit = unit, .owner = owner }, list);
	}
}

static void add_arange_set(struct pl_dwarf_ranges *ranges, struct pl_cursor *in, u8 offset_size)
{
	u16 version = pl_get16(in);
	u64 unit = pl_get(in, offset_size);
	u8 size = pl_get8(in), segment_size = pl_get8(in);
	size_t header_size = pl_cursor_offset(in) + (offset_size == 8 ? 12 : 4);

	if (version != 2 || (size != 4 && size != 8) || segment_size)
		return;
	pl_get_bytes(in, -header_size % (2 * size));
	/* A pair of zeroes should end the set, but discarded code leaves such pairs too. */
	while (pl_cursor_left(in)) {
		u64 start = pl_get(in, size), length = pl_get(in, size);

		pl_dwarf_add_range(ranges, start, start + length, unit);
	}
}

void pl_dwarf_add_aranges(struct pl_dwarf_ranges *ranges, struct pl_dwarf_file *file)
{
	struct pl_cursor all = pl_dwarf_view(file, PL_DEBUG_ARANGES, 0, UINT64_MAX);

	while (pl_cursor_left(&all)) {
		u8 offset_size;
		u64 length = pl_dwarf_get_length(&all, &offset_size);
		const u8 *bytes = pl_get_bytes(&all, length);
		struct pl_cursor set = pl_cursor_over(bytes, bytes ? length : 0, all.swap);

		add_arange_set(ranges, &set, offset_size);
	}
}

static int compare_ranges(const void *left, const void *right)
{
	const struct pl_dwarf_range *a = left, *b = right;

	if (a->start != b->start)
		return cmp_int(a->start, b->start);
	return cmp_int(a->end, b->end) ?: cmp_int(b->owner, a->owner);
}

void pl_dwarf_sort_ranges(struct pl_dwarf_ranges *ranges)
{
	pl_vec_sort(&ranges->list, compare_ranges);
}

const struct pl_dwarf_range *pl_dwarf_find_range(const struct pl_dwarf_ranges *ranges, u64 address)
{
	const struct pl_dwarf_range *all = ranges->list.at;
	size_t past = pl_bisect(i, ranges->list.nr, all[i].start > address);

	return past && address < all[past - 1].end ? &all[past - 1] : NULL;
}
