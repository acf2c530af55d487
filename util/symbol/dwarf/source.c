// SPDX-License-Identifier: GPL-2.0-only
#include "util/symbol/demangle.h"
#include "util/symbol/dwarf/chunks.h"
#include "util/symbol/dwarf/functions.h"
#include "util/symbol/dwarf/line-table.h"
#include "util/symbol/dwarf/source.h"
#include "util/symbol/dwarf/split.h"
#include "util/symbol/lock.h"

/* From this size on, running all line tables is quicker than unpacking .debug_info. */
#define COSTLY_INFO_SIZE (1 << 20)

/* What was read of a unit that a lookup hit. */
struct hit_unit {
	u64 offset;
	const struct pl_dwarf_unit *unit;	/* the split one, once that is found; or NULL */
	bool has_sought_lines, has_sought_functions;
	struct pl_line_table *lines;		/* or NULL */
	struct pl_dwarf_functions *functions;	/* or NULL */
};

struct known_lines {
	u64 offset;
	struct pl_line_table *table;
};

struct pl_source {
	pthread_mutex_t lock;
	struct pl_dwarf_status status;
	struct pl_dwarf_file *file;
	const struct pl_layout *code;
	bool demangle;
	struct pl_split_files split;
	struct pl_pool names;

	enum { NO_UNITS, ANNOUNCED_UNITS, ALL_UNITS } units_indexed;
	struct pl_dwarf_ranges units;		/* their owners are offsets in .debug_info */
	struct pl_dwarf_ranges other_units;	/* those that .debug_aranges leaves out */
	struct pl_table hit_units;

	enum { LINES_UNDECIDED, LINES_BY_UNIT, LINES_BY_TABLE } line_lookup;
	struct pl_dwarf_ranges tables;		/* their owners are offsets in .debug_line */
	struct pl_table known_lines;
};

struct pl_source *pl_source_new(const struct pl_source_options *options)
{
	struct pl_source *source = malloc(sizeof(*source));

	if (!source)
		return NULL;
	*source = (struct pl_source){
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.code = options->code,
		.demangle = options->demangle,
		.split = { .root = options->root, .program = options->program },
		.units = { .code = options->code, .status = &source->status },
		.hit_units = PL_TABLE(struct hit_unit, offset),
		.known_lines = PL_TABLE(struct known_lines, offset),
	};
	source->other_units = source->units;
	source->tables = source->units;
	source->file = pl_dwarf_file_new(options->image, &source->status);
	if (source->file && options->shared)
		source->file->shared = pl_dwarf_file_new(options->shared, &source->status);
	if (!source->status.out_of_memory)
		return source;
	pl_source_free(source);
	return NULL;
}

void pl_source_free(struct pl_source *source)
{
	if (!source)
		return;
	pl_table_for_each(struct hit_unit, hit, &source->hit_units) {
		pl_line_table_free(hit->lines);
		pl_dwarf_functions_free(hit->functions);
	}
	pl_table_for_each(struct known_lines, known, &source->known_lines)
		pl_line_table_free(known->table);
	pl_table_free(&source->hit_units);
	pl_table_free(&source->known_lines);
	pl_vec_free(&source->units.list);
	pl_vec_free(&source->other_units.list);
	pl_vec_free(&source->tables.list);
	pl_split_free(&source->split);
	if (source->file)
		pl_dwarf_free_units(source->file->shared);
	pl_dwarf_free_units(source->file);
	pl_pool_free(&source->names);
	pthread_mutex_destroy(&source->lock);
	free(source->status.problem);
	free(source);
}

const char *pl_source_problem(const struct pl_source *source)
{
	return source->status.problem;
}

/* Compilers may leave a unit out of .debug_aranges. Its root then tells its addresses. */
static void index_other_units(struct pl_source *source)
{
	struct pl_table announced = { .key_size = sizeof(u64), .entry_size = sizeof(u64) };
	struct pl_dwarf_ranges *others = &source->other_units;
	struct pl_dwarf_file *file = source->file;
	u64 size = pl_dwarf_size(file, PL_DEBUG_INFO);

	pl_vec_for_each(range, &source->units.list)
		source->status.out_of_memory |= !pl_table_add(&announced, &range->owner);
	for (u64 at = 0; at < size; at = pl_dwarf_next_unit(file, at)) {
		const struct pl_dwarf_unit *unit;

		unit = pl_table_find(&announced, &at) ? NULL : pl_dwarf_unit_at(file, at);
		if (unit)
			pl_dwarf_add_die_ranges(others, unit, &unit->root, at);
	}
	pl_table_free(&announced);
	/* The files of "perf inject" have one unit, which states no addresses. */
	if (!source->units.list.nr && !others->list.nr && pl_dwarf_next_unit(file, 0) == size) {
		source->code = NULL;
		others->code = NULL;
		pl_dwarf_add_range(others, 0, UINT64_MAX, 0);
	}
	pl_dwarf_sort_ranges(others);
}

static const struct pl_dwarf_range *find_unit_range(struct pl_source *source, u64 address)
{
	const struct pl_dwarf_range *range;

	if (source->units_indexed == NO_UNITS) {
		pl_dwarf_add_aranges(&source->units, source->file);
		pl_dwarf_sort_ranges(&source->units);
		source->units_indexed = ANNOUNCED_UNITS;
	}
	range = pl_dwarf_find_range(&source->units, address);
	if (range)
		return range;
	if (source->units_indexed == ANNOUNCED_UNITS)
		index_other_units(source);
	source->units_indexed = ALL_UNITS;
	return pl_dwarf_find_range(&source->other_units, address);
}

static struct hit_unit *find_unit(struct pl_source *source, u64 address)
{
	const struct pl_dwarf_range *range = find_unit_range(source, address);
	struct hit_unit *hit = range ? pl_table_find(&source->hit_units, &range->owner) : NULL;

	if (hit || !range)
		return hit;
	hit = pl_table_add(&source->hit_units, &range->owner);
	source->status.out_of_memory |= !hit;
	if (hit)
		hit->unit = pl_dwarf_unit_at(source->file, range->owner);
	return hit;
}

static struct pl_line_table *lines_of(struct pl_source *source, struct hit_unit *hit)
{
	const struct pl_dwarf_unit *unit = hit->unit;

	if (hit->has_sought_lines || !unit)
		return hit->lines;
	hit->has_sought_lines = true;
	unit = unit->skeleton ?: unit;
	if (pl_die_value(&unit->root, PL_AT_STMT_LIST))
		hit->lines = pl_line_table_new(source->file,
					       pl_die_number(&unit->root, PL_AT_STMT_LIST),
					       source->code,
					       pl_die_string(unit, &unit->root, PL_AT_COMP_DIR));
	return hit->lines;
}

static struct pl_dwarf_functions *functions_of(struct pl_source *source, struct hit_unit *hit)
{
	if (hit->has_sought_functions || !hit->unit)
		return hit->functions;
	hit->has_sought_functions = true;
	if (pl_die_value(&hit->unit->root, PL_AT_DWO_NAME))
		hit->unit = pl_split_find(&source->split, hit->unit) ?: hit->unit;
	hit->functions = pl_dwarf_functions_new(hit->unit, source->code);
	return hit->functions;
}

static const char *name_of(struct pl_source *source, const struct hit_unit *hit,
			   struct pl_dwarf_scope *scope)
{
	PL_SCOPED_BUFFER(readable);

	if (scope->name)
		return scope->name;
	scope->linkage_name = pl_die_function_name(hit->unit, scope->die);
	scope->name = scope->linkage_name;
	if (scope->name && source->demangle && pl_demangle(&readable, scope->name)) {
		scope->name = pl_pool_string(&source->names, readable.data, readable.size);
		source->status.out_of_memory |= readable.failed || !scope->name;
	}
	return scope->name;
}

static struct pl_source_frame line_in(struct pl_line_table *table, u64 address)
{
	struct pl_source_frame frame = {};
	u32 file;

	if (table && pl_line_table_find(table, address, &file, &frame.line))
		frame.file = pl_line_table_path(table, file);
	return frame;
}

static struct pl_source_frame call_site(struct pl_line_table *table,
					const struct pl_dwarf_scope *callee)
{
	const char *file = table ? pl_line_table_path(table, callee->call_file) : NULL;

	return (struct pl_source_frame){ .file = file, .line = file ? callee->call_line : 0 };
}

static size_t find_frames(struct pl_source *source, u64 address, bool with_lines,
			  struct pl_source_frame *frames, size_t max)
{
	struct hit_unit *hit = find_unit(source, address);
	struct pl_dwarf_scope *chain[PL_MAX_SCOPE_DEPTH];
	struct pl_line_table *lines;
	size_t depth = 0, nr;

	if (!hit)
		return 0;
	lines = with_lines ? lines_of(source, hit) : NULL;
	frames[0] = line_in(lines, address);
	if (functions_of(source, hit))
		depth = pl_dwarf_find_scopes(hit->functions, address, chain);
	if (!depth)
		return !!frames[0].file;
	for (nr = 0; nr < min(depth, max); nr++) {
		if (nr)
			frames[nr] = call_site(lines, chain[depth - nr]);
		frames[nr].function = name_of(source, hit, chain[depth - nr - 1]);
		frames[nr].linkage_name = chain[depth - nr - 1]->linkage_name;
	}
	return nr;
}

static struct pl_dwarf_chunk *find_unread_chunk(struct pl_source *source, u64 address,
						bool with_lines)
{
	PL_SCOPED_LOCK(&source->lock);
	const struct pl_dwarf_range *range;

	pl_dwarf_unpack_ahead(source->file, with_lines);
	range = find_unit_range(source, address);
	if (!range)
		return NULL;
	return pl_dwarf_unread_chunk(&source->file->sections[PL_DEBUG_INFO], range->owner);
}

/* Unpacking a unit takes longer than reading it, so other threads go on meanwhile. */
static void prepare_unit(struct pl_source *source, u64 address, bool with_lines)
{
	struct pl_dwarf_chunk *chunk = find_unread_chunk(source, address, with_lines);

	if (chunk)
		pl_dwarf_prepare(source->file, chunk);
}

int pl_source_find(struct pl_source *source, u64 address, bool with_lines,
		   struct pl_source_frame *frames, size_t max)
{
	int nr;

	prepare_unit(source, address, with_lines);
	pthread_mutex_lock(&source->lock);
	nr = find_frames(source, address, with_lines, frames, max);
	if (source->status.out_of_memory)
		nr = -ENOMEM;
	pthread_mutex_unlock(&source->lock);
	return nr;
}

static void choose_line_lookup(struct pl_source *source)
{
	const struct pl_stored *info = &source->file->sections[PL_DEBUG_INFO].stored;

	source->line_lookup = LINES_BY_UNIT;
	if (info->packing == PL_PACKED_NOT || info->size < COSTLY_INFO_SIZE ||
	    !pl_dwarf_add_line_ranges(&source->tables, source->file))
		return;
	pl_dwarf_sort_ranges(&source->tables);
	source->line_lookup = LINES_BY_TABLE;
}

static struct pl_line_table *find_line_table(struct pl_source *source, u64 address)
{
	const struct pl_dwarf_range *range;
	struct known_lines *known;

	if (source->line_lookup == LINES_UNDECIDED)
		choose_line_lookup(source);
	if (source->line_lookup == LINES_BY_UNIT) {
		struct hit_unit *hit = find_unit(source, address);

		return hit ? lines_of(source, hit) : NULL;
	}
	range = pl_dwarf_find_range(&source->tables, address);
	if (!range)
		return NULL;
	known = pl_table_add(&source->known_lines, &range->owner);
	source->status.out_of_memory |= !known;
	if (known && !known->table)
		known->table = pl_line_table_new(source->file, range->owner, source->code, NULL);
	return known ? known->table : NULL;
}

int pl_source_find_line(struct pl_source *source, u64 address, struct pl_source_frame *frame)
{
	PL_SCOPED_LOCK(&source->lock);

	*frame = line_in(find_line_table(source, address), address);
	return source->status.out_of_memory ? -ENOMEM : !!frame->file;
}
