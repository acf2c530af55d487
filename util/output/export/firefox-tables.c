// SPDX-License-Identifier: GPL-2.0-only
/* Turns our frames into the Firefox Profiler's functions, frames and stacks. */
#include "util/base/text.h"
#include "util/output/export/firefox-tables.h"
#include "util/profile/lang.h"

/* The number of a stack that does not directly follow its caller in the table. */
struct branch {
	struct pl_ff_stack key;
	u32 number;
};

/* Names are slow to take apart, so that is done once for each function. */
struct known_function {
	struct known_key {
		const struct pl_object *object;
		const struct pl_frame_symbol *symbol;
		const char *inlined;
	} key;
	u32 number;	/* plus one */
};

void pl_ff_tables_init(struct pl_ff_tables *tables, struct pl_frames *frames, bool finds_inlines)
{
	*tables = (struct pl_ff_tables){
		.libraries = PL_TABLE(struct pl_ff_library, key),
		.sources = PL_TABLE(struct pl_ff_source, name),
		.symbols = PL_TABLE(struct pl_ff_symbol, key),
		.functions = PL_TABLE(struct pl_ff_function, key),
		.frames = PL_TABLE(struct pl_ff_frame, key),
		.branches = PL_TABLE(struct branch, key),
		.known_functions = PL_TABLE(struct known_function, key),
		.finds_inlines = finds_inlines,
		.namer.frames = frames,
	};
}

void pl_ff_tables_free(struct pl_ff_tables *tables)
{
	pl_pool_free(&tables->strings);
	pl_table_free(&tables->libraries);
	pl_table_free(&tables->sources);
	pl_table_free(&tables->symbols);
	pl_table_free(&tables->functions);
	pl_table_free(&tables->frames);
	pl_vec_free(&tables->stacks);
	pl_table_free(&tables->branches);
	pl_table_free(&tables->known_functions);
	pl_namer_free(&tables->namer);
	pl_source_name_free(&tables->parsed);
	pl_buffer_free(&tables->text);
	pl_vec_free(&tables->runs);
	pl_vec_free(&tables->run_frames);
}

int pl_ff_add_string(struct pl_ff_tables *tables, const char *text, u32 *number)
{
	long ret = pl_pool_add(&tables->strings, text, strlen(text));

	*number = ret;
	return min(ret, 0);
}

static int add_row(struct pl_table *table, const void *key, u32 *number)
{
	const void *row = pl_table_add(table, key);

	if (!row)
		return -ENOMEM;
	*number = pl_table_number(table, row);
	return 0;
}

/* A NULL @file gives PL_FF_NONE. */
static int add_source(struct pl_ff_tables *tables, const char *file, u32 *number)
{
	u32 name;

	*number = PL_FF_NONE;
	if (!file)
		return 0;
	return pl_ff_add_string(tables, file, &name) ?: add_row(&tables->sources, &name, number);
}

static int add_library(struct pl_ff_tables *tables, const struct pl_object *object, u32 *number)
{
	struct pl_ff_library_key key;
	int err = pl_ff_add_string(tables, object->name, &key.name);

	err = err ?: pl_ff_add_string(tables, object->path, &key.path);
	return err ?: add_row(&tables->libraries, &key, number);
}

/*
 * If JIT code is a function of the program, *@symbol becomes that function as its source has it,
 * so that all its tiers share a row of the call tree. Returns 1 if so, else 0 or -ENOMEM.
 */
static int find_source_function(struct pl_ff_tables *tables, const struct pl_frame *frame,
				const struct pl_frame_symbol **symbol)
{
	struct pl_frame named = *frame;
	struct pl_meaning meaning;

	if (frame->object->kind != PL_OBJECT_JIT || !*symbol)
		return 0;
	if (frame->origin)
		return 1;
	named.symbol = *symbol;
	if (pl_find_meaning(tables->namer.frames, &named, &tables->parsed, &meaning))
		return -ENOMEM;
	if (meaning.role != PL_ROLE_FUNCTION)
		return 0;
	*symbol = meaning.function;
	return 1;
}

/* @symbol is the frame's own, or that of a function which was inlined at its address. */
static int add_function(struct pl_ff_tables *tables, const struct pl_frame *frame,
			const struct pl_frame_symbol *symbol, u32 *number)
{
	int is_js = find_source_function(tables, frame, &symbol), err = min(is_js, 0);
	struct pl_ff_function_key key = {
		.library = PL_FF_NONE,
		.line = symbol && symbol->line ? symbol->line : PL_FF_NONE,
		.column = symbol && symbol->line && symbol->column ? symbol->column : PL_FF_NONE,
		.is_js = is_js,
		.is_mark = pl_frame_is_mark(frame),
	};
	size_t nr_known = tables->functions.nr;

	tables->text.size = 0;
	if (symbol && *symbol->name)
		pl_puts(&tables->text, symbol->name);
	else
		pl_put_frame_name(&tables->text, frame);
	err = err ?: pl_ff_add_string(tables, pl_buffer_string(&tables->text), &key.name);
	err = err ?: pl_buffer_status(&tables->text);
	err = err ?: add_source(tables, symbol ? symbol->file : NULL, &key.named_source);
	if (!err && !is_js && frame->object->kind != PL_OBJECT_UNKNOWN)
		err = add_library(tables, frame->object, &key.library);
	err = err ?: add_row(&tables->functions, &key, number);
	if (!err && *number == nr_known) {
		struct pl_ff_function *function = pl_table_at(&tables->functions, *number);

		function->source = key.named_source;
	}
	return err;
}

/* That of @frame itself or, unless it is NULL, the one called @inlined at its address. */
static int find_function(struct pl_ff_tables *tables, const struct pl_frame *frame,
			 const char *inlined, u32 *number)
{
	const struct known_key key = {
		.object = frame->object,
		.symbol = inlined ? NULL : frame->symbol,
		.inlined = inlined,
	};
	const struct pl_frame_symbol symbol = { .name = inlined };
	struct known_function *known = pl_table_add(&tables->known_functions, &key);

	if (!known)
		return -ENOMEM;
	if (known->number)
		*number = known->number - 1;
	else if (add_function(tables, frame, inlined ? &symbol : frame->symbol, number))
		return -ENOMEM;
	known->number = *number + 1;
	return 0;
}

/* A frame's line is shown in its function's file, so a line of another file is left out. */
static int set_line(struct pl_ff_tables *tables, struct pl_ff_frame_key *key,
		    const struct pl_source_frame *position)
{
	struct pl_ff_function *function = pl_table_at(&tables->functions, key->function);
	const struct pl_ff_source *source;
	const char *file;

	if (!position->file || !position->line)
		return 0;
	if (function->source == PL_FF_NONE && add_source(tables, position->file, &function->source))
		return -ENOMEM;
	source = pl_table_at(&tables->sources, function->source);
	file = (const char *)tables->strings.items.at[source->name].data;
	if (!strcmp(pl_basename(file), pl_basename(position->file)))
		key->line = position->line;
	return 0;
}

static int add_host(struct pl_ff_tables *tables, const struct pl_frame *frame, u32 *number)
{
	struct pl_ff_symbol_key key;
	int err = pl_ff_add_string(tables, pl_frame_host(frame)->symbol->name, &key.name);

	err = err ?: add_library(tables, frame->object, &key.library);
	return err ?: add_row(&tables->symbols, &key, number);
}

/* Adds the function that lies @depth levels of inlining inside @frame to the last run. */
static int add_frame(struct pl_ff_tables *tables, const struct pl_frame *frame, u32 depth,
		     const struct pl_source_frame *position)
{
	const char *name = position->function ?: "??", *inlined = depth ? name : NULL;
	struct pl_ff_frame_key key = {
		.category = pl_code_kind_of(frame),
		.line = PL_FF_NONE,
		.inline_depth = depth + pl_frame_host(frame)->level - frame->level,
		.symbol = PL_FF_NONE,
	};
	int err = find_function(tables, frame, inlined, &key.function);
	u32 number;

	if (depth && key.category == PL_CODE_NATIVE)
		key.category = PL_CODE_INLINED;
	if (!err && key.inline_depth)
		err = add_host(tables, frame, &key.symbol);
	err = err ?: set_line(tables, &key, position);
	err = err ?: add_row(&tables->frames, &key, &number);
	return err ?: pl_vec_push(&tables->run_frames, number);
}

static int add_run(struct pl_ff_tables *tables, u32 point, struct pl_diag *diag)
{
	const struct pl_frame *frame = pl_frame_by_id(tables->namer.frames, point / 2);
	struct pl_source_frame positions[PL_MAX_INLINE_DEPTH];
	u32 first = tables->run_frames.nr;
	int nr = 0, err = 0;

	if (frame->symbol)
		nr = pl_frame_positions(&tables->namer, frame, point % 2, positions, diag);
	if (nr < 0)
		return nr;
	if (!nr)
		positions[nr++] = (struct pl_source_frame){};
	/* The line of an inlined function must not be shown as one of its host's. */
	if (!tables->finds_inlines) {
		positions[0] = positions[nr - 1];
		nr = 1;
	}
	for (int depth = 0; !err && depth < nr; depth++)
		err = add_frame(tables, frame, depth, &positions[nr - 1 - depth]);
	err = err ?: pl_vec_reserve(&tables->runs, point + 1ULL);
	if (err)
		return err;
	while (tables->runs.nr <= point)
		tables->runs.at[tables->runs.nr++] = (struct pl_ff_run){};
	tables->runs.at[point] = (struct pl_ff_run){ .first = first, .nr = nr };
	return 0;
}

/* The new part of a sample's stack is added in one piece, so most stacks need no hashing. */
static inline int push_frame(struct pl_ff_tables *tables, u32 frame, u32 *stack)
{
	const struct pl_ff_stack wanted = { .caller = *stack, .frame = frame };
	u32 next = *stack == PL_FF_NONE ? 0 : *stack + 1;
	struct branch *branch;

	*stack = next;
	if (next == tables->stacks.nr)
		return pl_vec_push(&tables->stacks, wanted);
	if (!memcmp(&tables->stacks.at[next], &wanted, sizeof(wanted)))
		return 0;
	branch = pl_table_add(&tables->branches, &wanted);
	if (!branch)
		return -ENOMEM;
	if (!branch->number) {
		branch->number = tables->stacks.nr;
		if (pl_vec_push(&tables->stacks, wanted))
			return -ENOMEM;
	}
	*stack = branch->number;
	return 0;
}

int pl_ff_push_point(struct pl_ff_tables *tables, u32 point, u32 *stack, struct pl_diag *diag)
{
	int err = 0;

	if (unlikely(point >= tables->runs.nr || !tables->runs.at[point].nr))
		err = add_run(tables, point, diag);
	for (u32 i = 0; !err && i < tables->runs.at[point].nr; i++)
		err = push_frame(tables, tables->run_frames.at[tables->runs.at[point].first + i],
				 stack);
	return err;
}

int pl_ff_push_waiting(struct pl_ff_tables *tables, u32 *stack)
{
	const struct pl_frame *mark = pl_label_frame(tables->namer.frames, "[waiting]");
	struct pl_ff_frame_key key = {
		.category = PL_FF_WAITING,
		.line = PL_FF_NONE,
		.symbol = PL_FF_NONE,
	};
	int err = mark ? find_function(tables, mark, NULL, &key.function) : -ENOMEM;
	u32 frame;

	err = err ?: add_row(&tables->frames, &key, &frame);
	return err ?: push_frame(tables, frame, stack);
}
