// SPDX-License-Identifier: GPL-2.0-only
#include <dwarf.h>

#include "util/symbol/dwarf/functions.h"

/* A function whose scopes are listed. */
struct listed {
	u64 die;
	size_t first_scope;
};

struct pl_dwarf_functions {
	const struct pl_dwarf_unit *unit;
	enum { NOT_SEARCHED, SEARCHED_QUICKLY, SEARCHED_FULLY } search;
	struct pl_dwarf_ranges by_address;	/* their owners are offsets of entries */
	struct pl_table listed;
	PL_VEC(struct pl_dwarf_scope) scopes;	/* each is followed by those within it */
	struct pl_dwarf_ranges scope_ranges;
};

struct pl_dwarf_functions *pl_dwarf_functions_new(const struct pl_dwarf_unit *unit,
						  const struct pl_layout *code)
{
	struct pl_dwarf_functions *functions = malloc(sizeof(*functions));
	struct pl_dwarf_status *status = unit->file->status;

	status->out_of_memory |= !functions;
	if (functions)
		*functions = (struct pl_dwarf_functions){
			.unit = unit,
			.by_address = { .code = code, .status = status },
			.listed = PL_TABLE(struct listed, die),
			.scope_ranges = { .status = status },
		};
	return functions;
}

void pl_dwarf_functions_free(struct pl_dwarf_functions *functions)
{
	if (!functions)
		return;
	pl_vec_free(&functions->by_address.list);
	pl_table_free(&functions->listed);
	pl_vec_free(&functions->scopes);
	pl_vec_free(&functions->scope_ranges.list);
	free(functions);
}

/*
 * Most of a C++ unit is the members of its types. The quick search steps over those and over the
 * insides of functions, where the compiler says how far they reach. It misses only functions that
 * are defined there, such as lambdas, so the full search follows only if an address is not found.
 */
static void search(struct pl_dwarf_functions *functions)
{
	const struct pl_dwarf_unit *unit = functions->unit;
	struct pl_die_reader reader = pl_die_reader_at(unit, unit->root_offset);
	bool is_quick = functions->search == NOT_SEARCHED, has_skipped = false;
	struct pl_die die;

	functions->by_address.list.nr = 0;
	while (pl_die_next(&reader, &die)) {
		if (die.tag == DW_TAG_subprogram)
			pl_dwarf_add_die_ranges(&functions->by_address, unit, &die, die.offset);
		if (is_quick && die.has_children && die.tag != DW_TAG_namespace &&
		    die.offset != unit->root_offset)
			has_skipped |= pl_die_skip_children(&reader, &die);
	}
	pl_dwarf_sort_ranges(&functions->by_address);
	functions->search = has_skipped ? SEARCHED_QUICKLY : SEARCHED_FULLY;
}

static bool add_scope(struct pl_dwarf_functions *functions, const struct pl_die *die)
{
	struct pl_dwarf_ranges *ranges = &functions->scope_ranges;
	struct pl_dwarf_scope scope = {
		.die = die->offset,
		.call_file = UINT32_MAX,
		.call_line = pl_die_number(die, PL_AT_CALL_LINE),
		.first_range = ranges->list.nr,
		.past = functions->scopes.nr + 1,
	};

	if (pl_die_value(die, PL_AT_CALL_FILE))
		scope.call_file = pl_die_number(die, PL_AT_CALL_FILE);
	pl_dwarf_add_die_ranges(ranges, functions->unit, die, 0);
	scope.nr_ranges = ranges->list.nr - scope.first_range;
	return pl_dwarf_allocated(ranges->status, pl_vec_push(&functions->scopes, scope));
}

/* Appends the scope of the function whose entry is at @offset, and all that it holds. */
static void list_scopes(struct pl_dwarf_functions *functions, u64 offset)
{
	struct pl_die_reader reader = pl_die_reader_at(functions->unit, offset);
	size_t depth = 0, nr_open = 0;
	struct {
		size_t scope, depth;
	} open[PL_MAX_SCOPE_DEPTH];
	struct pl_die die;

	while (pl_die_next(&reader, &die)) {
		/* A nested function is a scope too, but one whose addresses lie elsewhere. */
		if ((die.tag == DW_TAG_subprogram || die.tag == DW_TAG_inlined_subroutine) &&
		    nr_open < ARRAY_SIZE(open) && add_scope(functions, &die)) {
			open[nr_open].scope = functions->scopes.nr - 1;
			open[nr_open++].depth = depth;
		}
		if (die.has_children)
			depth++;
		else if (!die.tag && depth)
			depth--;
		while (nr_open && open[nr_open - 1].depth >= depth)
			functions->scopes.at[open[--nr_open].scope].past = functions->scopes.nr;
		if (!depth)
			break;
	}
}

static bool covers(const struct pl_dwarf_functions *functions, const struct pl_dwarf_scope *scope,
		   u64 address)
{
	for (u32 i = 0; i < scope->nr_ranges; i++) {
		const struct pl_dwarf_range *range =
			&functions->scope_ranges.list.at[scope->first_range + i];

		if (address >= range->start && address < range->end)
			return true;
	}
	return false;
}

/* Returns the number of the function's scope, or the number of all scopes if there is none. */
static size_t find_function(struct pl_dwarf_functions *functions, u64 address)
{
	const struct pl_dwarf_range *range = pl_dwarf_find_range(&functions->by_address, address);
	size_t first = functions->scopes.nr;
	struct listed *listed;

	while (!range && functions->search != SEARCHED_FULLY) {
		search(functions);
		range = pl_dwarf_find_range(&functions->by_address, address);
	}
	if (!range)
		return first;
	listed = pl_table_find(&functions->listed, &range->owner);
	if (listed)
		return listed->first_scope;
	list_scopes(functions, range->owner);
	listed = pl_table_add(&functions->listed, &range->owner);
	functions->by_address.status->out_of_memory |= !listed;
	if (listed)
		listed->first_scope = first;
	return first;
}

size_t pl_dwarf_find_scopes(struct pl_dwarf_functions *functions, u64 address,
			    struct pl_dwarf_scope *chain[PL_MAX_SCOPE_DEPTH])
{
	size_t at = find_function(functions, address), nr = 0;

	if (at == functions->scopes.nr)
		return 0;
	chain[nr++] = &functions->scopes.at[at++];
	while (nr < PL_MAX_SCOPE_DEPTH && at < chain[nr - 1]->past) {
		struct pl_dwarf_scope *scope = &functions->scopes.at[at];

		if (covers(functions, scope, address)) {
			chain[nr++] = scope;
			at++;
		} else {
			at = scope->past;
		}
	}
	return nr;
}
