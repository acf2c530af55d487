// SPDX-License-Identifier: GPL-2.0-only
#include <dwarf.h>

#include "util/symbol/dwarf/unit.h"

#define MAX_HEADER_SIZE		40
#define USUAL_DIE_SIZE		512
#define USUAL_ABBREVS_SIZE	4096
/* An entry of a few bytes must not cost more than this many steps. */
#define MAX_ATTRIBUTES		256
#define MAX_ORIGINS		16

struct pl_dwarf_abbrev {
	const u8 *attributes;	/* pairs of a name and a form, in .debug_abbrev */
	u32 code;
	u16 size;		/* of the pairs */
	u8 tag;			/* a vendor's tag is cut to 0xff, since none matters */
	bool has_children;
};

struct known_abbrevs {
	u64 offset;
	struct pl_dwarf_abbrevs list;
};

struct known_unit {
	u64 offset;
	struct pl_dwarf_unit *unit;	/* NULL if it cannot be used */
};

static enum pl_attribute attribute_of(u64 name)
{
	static const u8 standard[] = {
		[DW_AT_sibling]		= PL_AT_SIBLING,
		[DW_AT_low_pc]		= PL_AT_LOW_PC,
		[DW_AT_high_pc]		= PL_AT_HIGH_PC,
		[DW_AT_ranges]		= PL_AT_RANGES,
		[DW_AT_name]		= PL_AT_NAME,
		[DW_AT_linkage_name]	= PL_AT_LINKAGE_NAME,
		[DW_AT_abstract_origin]	= PL_AT_ORIGIN,
		[DW_AT_specification]	= PL_AT_ORIGIN,
		[DW_AT_call_file]	= PL_AT_CALL_FILE,
		[DW_AT_call_line]	= PL_AT_CALL_LINE,
		[DW_AT_stmt_list]	= PL_AT_STMT_LIST,
		[DW_AT_comp_dir]	= PL_AT_COMP_DIR,
		[DW_AT_dwo_name]	= PL_AT_DWO_NAME,
		[DW_AT_addr_base]	= PL_AT_ADDR_BASE,
		[DW_AT_str_offsets_base] = PL_AT_STR_OFFSETS_BASE,
		[DW_AT_rnglists_base]	= PL_AT_RNGLISTS_BASE,
	};

	if (name < ARRAY_SIZE(standard))
		return standard[name];
	switch (name) {
	case DW_AT_MIPS_linkage_name:
		return PL_AT_LINKAGE_NAME;
	case DW_AT_GNU_dwo_name:
		return PL_AT_DWO_NAME;
	case DW_AT_GNU_dwo_id:
		return PL_AT_DWO_ID;
	case DW_AT_GNU_addr_base:
		return PL_AT_ADDR_BASE;
	case DW_AT_GNU_ranges_base:
		return PL_AT_RANGES_BASE;
	default:
		return PL_AT_IGNORED;
	}
}

static int compare_codes(const void *left, const void *right)
{
	const struct pl_dwarf_abbrev *a = left, *b = right;

	return cmp_int(a->code, b->code);
}

static bool skip_attributes(struct pl_cursor *in)
{
	for (int i = 0; i < MAX_ATTRIBUTES; i++) {
		u64 name = pl_dwarf_get_uleb(in), form = pl_dwarf_get_uleb(in);

		if (!name && !form)
			return !in->failed;
		if (form == DW_FORM_implicit_const)
			pl_get_sleb(in);
	}
	return false;
}

/* Returns false if the table may go on past the end of @in. */
static bool parse_abbrevs(struct pl_dwarf_file *file, struct pl_dwarf_abbrevs *list,
			  struct pl_cursor in)
{
	bool is_sorted = true;
	u32 code;

	list->nr = 0;
	while ((code = pl_dwarf_get_uleb(&in))) {
		struct pl_dwarf_abbrev abbrev = { .code = code };
		u64 tag = pl_dwarf_get_uleb(&in);

		abbrev.tag = min(tag, 0xffU);
		abbrev.has_children = pl_get8(&in);
		abbrev.attributes = in.pos;
		if (!skip_attributes(&in))
			return false;
		abbrev.size = in.pos - abbrev.attributes;
		is_sorted &= !list->nr || pl_vec_last(list)->code < code;
		if (!pl_dwarf_spend(file, abbrev.size / 2) ||
		    !pl_dwarf_allocated(file->status, pl_vec_push(list, abbrev)))
			return true;
	}
	if (!is_sorted)
		pl_vec_sort(list, compare_codes);
	return !in.failed;
}

/* The table does not state its size, so ever larger views are tried. */
static void read_abbrevs(struct pl_dwarf_file *file, struct known_abbrevs *known)
{
	for (u64 size = USUAL_ABBREVS_SIZE;; size *= 4) {
		struct pl_cursor in = pl_dwarf_view(file, PL_DEBUG_ABBREV, known->offset, size);

		if (parse_abbrevs(file, &known->list, in) || pl_cursor_left(&in) < size)
			return;
	}
}

/* Many units may use one table, as after dwz. Returns an empty one without memory. */
static struct pl_dwarf_abbrevs abbrevs_at(struct pl_dwarf_file *file, u64 offset)
{
	struct known_abbrevs *known;

	if (!file->abbrevs.key_size)
		file->abbrevs = PL_TABLE(struct known_abbrevs, offset);
	known = pl_table_find(&file->abbrevs, &offset);
	if (known)
		return known->list;
	known = pl_table_add(&file->abbrevs, &offset);
	if (!known) {
		file->status->out_of_memory = true;
		return (struct pl_dwarf_abbrevs){};
	}
	read_abbrevs(file, known);
	return known->list;
}

static const struct pl_dwarf_abbrev *find_abbrev(const struct pl_dwarf_unit *unit, u64 code)
{
	const struct pl_dwarf_abbrev *all = unit->abbrevs.at;
	size_t at = code - 1;

	/* Compilers count from 1, without gaps. */
	if (at >= unit->abbrevs.nr || all[at].code != code)
		at = pl_bisect(i, unit->abbrevs.nr, all[i].code >= code);
	return at < unit->abbrevs.nr && all[at].code == code ? &all[at] : NULL;
}

static struct pl_die_reader reader_over(const struct pl_dwarf_unit *unit, u64 offset, u64 size)
{
	return (struct pl_die_reader){
		.unit = unit,
		.start = offset,
		.in = pl_dwarf_view(unit->file, PL_DEBUG_INFO, offset,
				    min(size, pl_sub_saturating(unit->end, offset))),
	};
}

struct pl_die_reader pl_die_reader_at(const struct pl_dwarf_unit *unit, u64 offset)
{
	return reader_over(unit, offset, UINT64_MAX);
}

bool pl_die_next(struct pl_die_reader *reader, struct pl_die *die)
{
	const struct pl_dwarf_abbrev *abbrev;
	struct pl_cursor *in = &reader->in;
	struct pl_cursor pairs;
	u64 code;

	die->offset = reader->start + pl_cursor_offset(in);
	die->tag = 0;
	die->has_children = false;
	die->present = 0;
	code = pl_dwarf_get_uleb(in);
	if (!code)
		return !in->failed;
	abbrev = find_abbrev(reader->unit, code);
	if (!abbrev)
		return false;
	die->tag = abbrev->tag;
	die->has_children = abbrev->has_children;

	pairs = pl_cursor_over(abbrev->attributes, abbrev->size, false);
	for (u64 name; (name = pl_dwarf_get_uleb(&pairs));) {
		enum pl_attribute attribute = attribute_of(name);
		u64 form = pl_dwarf_get_uleb(&pairs);

		die->values[attribute] = pl_dwarf_get_value(in, form, &reader->unit->format);
		if (form == DW_FORM_implicit_const)
			die->values[attribute].number = pl_get_sleb(&pairs);
		die->present |= BIT_ULL(attribute);
	}
	return !in->failed;
}

static bool is_within_unit(u16 form)
{
	return form == DW_FORM_ref1 || form == DW_FORM_ref2 || form == DW_FORM_ref4 ||
	       form == DW_FORM_ref8 || form == DW_FORM_ref_udata;
}

bool pl_die_skip_children(struct pl_die_reader *reader, const struct pl_die *die)
{
	const struct pl_dwarf_value *sibling = pl_die_value(die, PL_AT_SIBLING);
	u64 now = reader->start + pl_cursor_offset(&reader->in);

	if (!sibling || !is_within_unit(sibling->form))
		return false;
	return pl_get_bytes(&reader->in, reader->unit->offset + sibling->number - now);
}

/* One entry alone does not need the rest of its unit to be read from the file. */
static bool read_die_at(const struct pl_dwarf_unit *unit, u64 offset, struct pl_die *die)
{
	struct pl_die_reader reader = reader_over(unit, offset, USUAL_DIE_SIZE);

	if (pl_die_next(&reader, die))
		return true;
	reader = pl_die_reader_at(unit, offset);
	return pl_die_next(&reader, die);
}

static bool read_header(struct pl_dwarf_unit *unit)
{
	struct pl_cursor in = pl_dwarf_view(unit->file, PL_DEBUG_INFO, unit->offset,
					    MAX_HEADER_SIZE);
	struct pl_dwarf_format *format = &unit->format;
	u64 length = pl_dwarf_get_length(&in, &format->offset_size);
	u8 type = DW_UT_compile;

	unit->end = pl_add_saturating(unit->offset + pl_cursor_offset(&in), length);
	format->version = pl_get16(&in);
	if (format->version >= 5) {
		type = pl_get8(&in);
		format->address_size = pl_get8(&in);
	}
	unit->bases.abbrev += pl_get(&in, format->offset_size);
	if (format->version < 5)
		format->address_size = pl_get8(&in);
	if (type == DW_UT_skeleton || type == DW_UT_split_compile)
		unit->dwo_id = pl_get64(&in);
	unit->root_offset = unit->offset + pl_cursor_offset(&in);
	return !in.failed && format->version >= 2 && format->version <= 5 &&
	       (format->address_size == 4 || format->address_size == 8) &&
	       type != DW_UT_type && type != DW_UT_split_type;
}

static bool read_unit(struct pl_dwarf_unit *unit)
{
	struct pl_dwarf_bases *bases = &unit->bases;
	const struct pl_die *root = &unit->root;

	if (!read_header(unit))
		return false;
	unit->abbrevs = abbrevs_at(unit->file, bases->abbrev);
	if (!read_die_at(unit, unit->root_offset, &unit->root))
		return false;
	if (unit->format.version < 5)
		unit->dwo_id = pl_die_number(root, PL_AT_DWO_ID);
	if (!unit->skeleton) {
		bases->addr = pl_die_number(root, PL_AT_ADDR_BASE);
		bases->str_offsets = pl_die_number(root, PL_AT_STR_OFFSETS_BASE);
		bases->rnglists = pl_die_number(root, PL_AT_RNGLISTS_BASE);
	} else if (unit->format.version >= 5) {
		/* A split unit states no bases. Its tables begin right after their headers. */
		bases->str_offsets += unit->format.offset_size == 8 ? 16 : 8;
		bases->rnglists += unit->format.offset_size == 8 ? 20 : 12;
	}
	return true;
}

struct pl_dwarf_unit *pl_dwarf_split_unit_at(struct pl_dwarf_file *file, u64 offset,
					     const struct pl_dwarf_bases *bases,
					     const struct pl_dwarf_unit *skeleton)
{
	struct pl_dwarf_unit *unit;
	struct known_unit *known;

	if (!file->units.key_size)
		file->units = PL_TABLE(struct known_unit, offset);
	known = pl_table_find(&file->units, &offset);
	if (known)
		return known->unit;
	known = pl_table_add(&file->units, &offset);
	unit = known ? malloc(sizeof(*unit)) : NULL;
	if (!unit) {
		file->status->out_of_memory = true;
		return NULL;
	}
	*unit = (struct pl_dwarf_unit){
		.file = file,
		.offset = offset,
		.bases = *bases,
		.skeleton = skeleton,
	};
	if (read_unit(unit))
		known->unit = unit;
	else
		free(unit);
	return known->unit;
}

struct pl_dwarf_unit *pl_dwarf_unit_at(struct pl_dwarf_file *file, u64 offset)
{
	return pl_dwarf_split_unit_at(file, offset, &(struct pl_dwarf_bases){}, NULL);
}

u64 pl_dwarf_next_unit(struct pl_dwarf_file *file, u64 offset)
{
	struct pl_cursor in = pl_dwarf_view(file, PL_DEBUG_INFO, offset, 12);
	u64 size = pl_dwarf_size(file, PL_DEBUG_INFO);
	u8 offset_size;
	u64 length = pl_dwarf_get_length(&in, &offset_size);

	return length && length < size ? min(offset + pl_cursor_offset(&in) + length, size) : size;
}

void pl_dwarf_free_units(struct pl_dwarf_file *file)
{
	if (!file)
		return;
	pl_table_for_each(struct known_unit, known, &file->units)
		free(known->unit);
	pl_table_for_each(struct known_abbrevs, known, &file->abbrevs)
		pl_vec_free(&known->list);
	pl_table_free(&file->units);
	pl_table_free(&file->abbrevs);
	pl_vec_free(&file->unit_offsets);
	pl_dwarf_file_free(file);
}

static const struct pl_dwarf_unit *unit_holding(struct pl_dwarf_file *file, u64 offset)
{
	size_t past;

	if (!file || offset >= pl_dwarf_size(file, PL_DEBUG_INFO))
		return NULL;
	while (file->listed_end <= offset) {
		if (!pl_dwarf_allocated(file->status,
					pl_vec_push(&file->unit_offsets, file->listed_end)))
			return NULL;
		file->listed_end = pl_dwarf_next_unit(file, file->listed_end);
	}
	past = pl_bisect(i, file->unit_offsets.nr, file->unit_offsets.at[i] > offset);
	return pl_dwarf_unit_at(file, file->unit_offsets.at[past - 1]);
}

const char *pl_die_string(const struct pl_dwarf_unit *unit, const struct pl_die *die,
			  enum pl_attribute attribute)
{
	const struct pl_dwarf_value *value = pl_die_value(die, attribute);
	struct pl_dwarf_file *file = unit->file;
	u8 size = unit->format.offset_size;
	struct pl_cursor in;
	u64 offset;

	switch (value ? value->form : 0) {
	case DW_FORM_string:
		return value->text;
	case DW_FORM_strp:
		return pl_dwarf_string(file, PL_DEBUG_STR, value->number);
	case DW_FORM_line_strp:
		return pl_dwarf_string(file, PL_DEBUG_LINE_STR, value->number);
	case DW_FORM_strp_sup:
	case DW_FORM_GNU_strp_alt:
		return file->shared ? pl_dwarf_string(file->shared, PL_DEBUG_STR, value->number) :
				      NULL;
	case DW_FORM_strx:
	case DW_FORM_strx1 ... DW_FORM_strx4:
	case DW_FORM_GNU_str_index:
		in = pl_dwarf_view(file, PL_DEBUG_STR_OFFSETS,
				   unit->bases.str_offsets + value->number * size, size);
		offset = pl_get(&in, size);
		return in.failed ? NULL : pl_dwarf_string(file, PL_DEBUG_STR, offset);
	default:
		return NULL;
	}
}

/* Returns the unit of the entry that @reference leads to, and sets that entry's *@offset. */
static const struct pl_dwarf_unit *follow(const struct pl_dwarf_unit *unit,
					  const struct pl_dwarf_value *reference, u64 *offset)
{
	*offset = reference->number;
	if (is_within_unit(reference->form)) {
		*offset += unit->offset;
		return unit;
	}
	if (reference->form == DW_FORM_ref_addr)
		return unit_holding(unit->file, *offset);
	if (reference->form == DW_FORM_GNU_ref_alt || reference->form == DW_FORM_ref_sup4 ||
	    reference->form == DW_FORM_ref_sup8)
		return unit_holding(unit->file->shared, *offset);
	return NULL;
}

const char *pl_die_function_name(const struct pl_dwarf_unit *unit, u64 offset)
{
	const char *plain = NULL;
	struct pl_die die;

	for (int i = 0; unit && i < MAX_ORIGINS && read_die_at(unit, offset, &die); i++) {
		const struct pl_dwarf_value *origin = pl_die_value(&die, PL_AT_ORIGIN);
		const char *mangled = pl_die_string(unit, &die, PL_AT_LINKAGE_NAME);

		if (mangled)
			return mangled;
		if (!plain)
			plain = pl_die_string(unit, &die, PL_AT_NAME);
		unit = origin ? follow(unit, origin, &offset) : NULL;
	}
	return plain;
}
