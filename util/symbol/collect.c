// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/text.h"
#include "util/symbol/collect.h"
#include "util/symbol/internal.h"

/* By all that the recording alone says about them, but for the build id. */
static int compare_files(const struct pl_dso *a, const struct pl_dso *b)
{
	int order = strcmp(a->file.path, b->file.path);

	order = order ?: cmp_int(a->kind, b->kind);
	order = order ?: cmp_int(a->file.is_data, b->file.is_data);
	if (!order && a->kind == PL_DSO_MODULE)
		return cmp_int(a->file.start, b->file.start);
	return order ?: memcmp(&a->file.inode, &b->file.inode, sizeof(a->file.inode));
}

static int compare_dsos(const void *left, const void *right)
{
	const struct pl_dso *a = *(struct pl_dso *const *)left, *b = *(struct pl_dso *const *)right;
	int order = compare_files(a, b);

	order = order ?: cmp_int(a->file.was_overwritten, b->file.was_overwritten);
	return order ?: memcmp(&a->file.id, &b->file.id, sizeof(a->file.id));
}

/* Whether they are one file, before and after it was overwritten. */
static bool are_twins(const struct pl_dso *a, const struct pl_dso *b)
{
	return !compare_files(a, b) && a->file.was_overwritten != b->file.was_overwritten;
}

int pl_dsos_list(struct pl_dsos *dsos, struct pl_dso_list *list)
{
	struct pl_dso **all = dsos->all.at;
	size_t nr = dsos->all.nr;

	pl_vec_sort(&dsos->all, compare_dsos);
	for (size_t i = 0; i < nr; i++) {
		/* Only this machine can tell which mapping is of which twin. Both stay out. */
		if ((i && are_twins(all[i - 1], all[i])) ||
		    (i + 1 < nr && are_twins(all[i], all[i + 1])))
			continue;
		if (pl_vec_push(list, all[i]))
			return -ENOMEM;
	}
	return 0;
}

struct collector {
	struct pl_dso *dso;
	struct pl_answers answers;
	struct pl_table symbols;	/* of struct known_symbol */
	struct pl_pool names;
	bool knows_any;
};

struct known_symbol {
	struct symbol_key {
		u64 start;
		const char *name;
	} key;
	struct pl_symbol symbol;
	u32 number;			/* in the answers, plus one */
};

/* A caller is shown at the byte before its return address, and a function at its start. */
static int ask_around(struct pl_dso *dso)
{
	struct pl_table *questions = &dso->memory.questions;

	for (size_t i = 0, nr = questions->nr; i < nr; i++) {
		struct pl_question question = *(struct pl_question *)pl_table_at(questions, i);

		for (u64 back = 0; (question.topics & PL_ASKED_NAME) && back < 2; back++) {
			struct pl_symbol symbol;
			int found = pl_dso_symbol(dso, question.place - back, &symbol);

			if (found > 0)
				found = pl_dso_symbol(dso, symbol.start, &symbol);
			if (found < 0)
				return found;
		}
	}
	return 0;
}

static int collect_symbol(struct collector *collector, struct pl_stored_place *place)
{
	struct known_symbol *known;
	struct pl_symbol symbol;
	struct symbol_key key;
	int found = pl_dso_symbol(collector->dso, place->place, &symbol);

	if (found <= 0)
		return found;
	key = (struct symbol_key){ .start = symbol.start, .name = symbol.name };
	known = pl_table_add(&collector->symbols, &key);
	if (!known)
		return -ENOMEM;
	/* The sole size is 0 in an answer for a place that lies behind a label. */
	symbol.sole_size = max(symbol.sole_size, known->symbol.sole_size);
	known->symbol = symbol;
	place->symbol = pl_table_number(&collector->symbols, known) + 1;
	return 0;
}

static int collect_lines(struct collector *collector, struct pl_stored_place *place)
{
	struct pl_source_frame frames[PL_MAX_INLINE_DEPTH];
	int nr = pl_dso_source(collector->dso, place->place, frames, ARRAY_SIZE(frames));

	for (int i = 0; i < nr; i++) {
		struct pl_stored_line line = {
			.function.readable = frames[i].function,
			.function.raw = frames[i].linkage_name,
			.file = frames[i].file,
			.line = frames[i].line,
		};

		if (pl_vec_push(&collector->answers.lines, line))
			return -ENOMEM;
		place->nr_lines++;
	}
	return min(nr, 0);
}

static int collect_rules(struct collector *collector, struct pl_stored_place *place)
{
	struct pl_frame_rules rules;
	int found = pl_dso_frame_rules(collector->dso, place->place, &rules);

	if (found <= 0 || rules.return_address >= PL_MAX_FRAME_REGISTERS)
		return min(found, 0);
	place->return_address = rules.return_address;
	place->is_signal = rules.is_signal;
	for (u32 number = 0; number <= PL_MAX_FRAME_REGISTERS; number++) {
		struct pl_stored_rule entry = { .number = number, .rule = rules.cfa };

		if (number)
			entry.rule = rules.registers[number - 1];
		if (number && entry.rule.kind == PL_RULE_SAME)
			continue;
		if (pl_vec_push(&collector->answers.rules, entry))
			return -ENOMEM;
		place->nr_rules++;
	}
	return 0;
}

static int collect_place(struct collector *collector, const struct pl_question *question)
{
	struct pl_stored_place place = { .place = question->place };
	int err = pl_dso_address(collector->dso, place.place, &place.address);

	place.has_address = err > 0;
	if (!place.has_address)
		place.address = place.place;
	err = min(err, 0);
	err = err ?: collect_symbol(collector, &place);
	if (!err && (question->topics & PL_ASKED_NAME))
		err = collect_lines(collector, &place);
	if (!err && (question->topics & PL_ASKED_RULES))
		err = collect_rules(collector, &place);
	collector->knows_any |= place.has_address || place.symbol;
	return err ?: pl_vec_push(&collector->answers.places, place);
}

/* The name as --no-demangle shows it. Returns NULL without memory. */
static const char *raw_name(struct collector *collector, const struct pl_symbol *symbol)
{
	const char *linkage_name = symbol->linkage_name;
	PL_SCOPED_BUFFER(name);

	if (!pl_ends_with(symbol->name, "@plt") || pl_ends_with(linkage_name, "@plt"))
		return linkage_name;
	pl_printf(&name, "%s@plt", linkage_name);
	return name.failed ? NULL : pl_pool_string(&collector->names, name.data, name.size);
}

static int add_symbol(struct collector *collector, struct pl_stored_symbols *symbols,
		      const struct pl_symbol *symbol)
{
	struct pl_stored_symbol stored = {
		.start = symbol->start,
		.size = symbol->size,
		.sole_size = symbol->sole_size,
		.name = { .readable = symbol->name, .raw = raw_name(collector, symbol) },
		.linkage_name = symbol->linkage_name,
	};

	return stored.name.raw ? pl_vec_push(symbols, stored) : -ENOMEM;
}

static int collect_variable(struct collector *collector, u64 address)
{
	struct pl_symbol symbol;
	int found = pl_dso_variable(collector->dso, address, &symbol);

	if (found <= 0 || symbol.start != address)
		return min(found, 0);
	return add_symbol(collector, &collector->answers.variables, &symbol);
}

static int collect_extent(struct collector *collector, u64 offset)
{
	struct pl_stored_extent extent = { .offset = offset };
	int found = pl_dso_extent(collector->dso, offset, &extent.address, &extent.end);

	collector->knows_any |= found > 0;
	return found > 0 ? pl_vec_push(&collector->answers.extents, extent) : found;
}

static int collect_answer(struct collector *collector, const struct pl_question *question)
{
	int err = 0;

	if (question->topics & (PL_ASKED_NAME | PL_ASKED_RULES))
		err = collect_place(collector, question);
	if (!err && (question->topics & PL_ASKED_VARIABLE))
		err = collect_variable(collector, question->place);
	if (!err && (question->topics & PL_ASKED_EXTENT))
		err = collect_extent(collector, question->place);
	return err;
}

/* Lists the symbols by their start, and gives the places their final numbers. */
static int list_symbols(struct collector *collector)
{
	size_t nr = collector->symbols.nr;
	struct pl_keyed *order __autofree = calloc(nr + 1, sizeof(*order));
	struct known_symbol *all = (void *)collector->symbols.entries.data;
	struct pl_answers *answers = &collector->answers;

	if (!order)
		return -ENOMEM;
	for (size_t i = 0; i < nr; i++)
		order[i] = (struct pl_keyed){ .key = all[i].key.start, .value = i };
	if (pl_sort_keyed(order, nr))
		return -ENOMEM;
	for (size_t i = 0; i < nr; i++) {
		if (add_symbol(collector, &answers->symbols, &all[order[i].value].symbol))
			return -ENOMEM;
		all[order[i].value].number = answers->symbols.nr;
	}
	pl_vec_for_each(place, &answers->places) {
		if (place->symbol)
			place->symbol = all[place->symbol - 1].number;
	}
	return 0;
}

static int compare_questions(const void *left, const void *right)
{
	const struct pl_question *a = left, *b = right;

	return cmp_int(a->place, b->place);
}

static void describe_dso(struct pl_answers *answers, const struct pl_dso *dso)
{
	const struct pl_build_id *id = dso->binary ? pl_binary_id(dso->binary) : &dso->file.id;

	answers->kind = dso->kind;
	answers->is_data = dso->file.is_data;
	answers->path = dso->file.path;
	answers->inode = dso->file.inode;
	answers->module_start = dso->kind == PL_DSO_MODULE ? dso->file.start : 0;
	answers->id = (struct pl_bytes){ .data = id->bytes, .size = id->size };
}

int pl_dso_collect(struct pl_dso *dso, struct pl_buffer *out)
{
	struct collector collector = { .dso = dso, .symbols = PL_TABLE(struct known_symbol, key) };
	struct pl_answers *answers = &collector.answers;
	PL_SCOPED_VEC(struct pl_question, questions);
	int err = ask_around(dso);

	pl_table_for_each(struct pl_question, question, &dso->memory.questions)
		err = err ?: pl_vec_push(&questions, *question);
	pl_vec_sort(&questions, compare_questions);
	pl_vec_for_each(question, &questions)
		err = err ?: collect_answer(&collector, question);
	err = err ?: list_symbols(&collector);
	describe_dso(answers, dso);
	if (!err && collector.knows_any)
		err = pl_answers_code(answers, out);
	pl_answers_free(answers);
	pl_table_free(&collector.symbols);
	pl_pool_free(&collector.names);
	return err;
}
