// SPDX-License-Identifier: GPL-2.0-only
#include "util/symbol/demangle.h"
#include "util/symbol/internal.h"

/* Android's dynamic linker has this before the name of each of its symbols. */
#define LINKER_PREFIX "__dl_"

struct readable {
	const char *raw, *name;
};

static struct pl_build_id id_of(const struct pl_answers *answers)
{
	return pl_build_id_from(answers->id.data ?: (const u8 *)"", answers->id.size);
}

static bool are_answers_of(const struct pl_answers *answers, const struct pl_dso *dso)
{
	struct pl_build_id id = id_of(answers);

	if (answers->kind != dso->kind || answers->is_data != dso->file.is_data)
		return false;
	if (answers->is_foreign)
		return true;
	if (dso->kind == PL_DSO_MODULE && answers->module_start != dso->file.start)
		return false;
	if (id.size && dso->file.id.size)
		return pl_build_id_equal(&id, &dso->file.id);
	return !memcmp(&answers->inode, &dso->file.inode, sizeof(answers->inode));
}

int pl_dso_remember(struct pl_dso *dso)
{
	const struct pl_dsos_options *options = &dso->dsos->options;
	struct pl_dso_memory *memory = &dso->memory;
	const struct pl_answers *all;
	const char *path = dso->file.path;
	size_t at, nr;

	*memory = (struct pl_dso_memory){
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.questions = PL_TABLE(struct pl_question, place),
		.readable = PL_TABLE(struct readable, raw),
	};
	if (!options->stored)
		return 0;
	if (dso->kind != PL_DSO_USER && (options->kallsyms || options->vmlinux))
		return 0;
	all = options->stored->all.at;
	nr = options->stored->all.nr;
	at = pl_bisect(i, nr, strcmp(all[i].path, path) >= 0);
	for (; at < nr && !strcmp(all[at].path, path); at++) {
		if (are_answers_of(&all[at], dso) && pl_vec_push(&memory->answers, &all[at]))
			return -ENOMEM;
	}
	/* What the recording lacks may come from a file only if that is the same build. */
	if (memory->answers.nr && !dso->file.id.size)
		dso->file.id = id_of(memory->answers.at[0]);
	return 0;
}

void pl_dso_memory_free(struct pl_dso_memory *memory)
{
	pl_vec_free(&memory->answers);
	pthread_mutex_destroy(&memory->lock);
	pl_table_free(&memory->questions);
	pl_table_free(&memory->readable);
	pl_pool_free(&memory->names);
}

int pl_dso_note_question(struct pl_dso *dso, u64 place, enum pl_topic topic)
{
	struct pl_question *question;

	if (!dso->dsos->options.keeps_questions)
		return 0;
	pthread_mutex_lock(&dso->memory.lock);
	question = pl_table_add(&dso->memory.questions, &place);
	if (question)
		question->topics |= topic;
	pthread_mutex_unlock(&dso->memory.lock);
	return question ? 0 : -ENOMEM;
}

static const struct pl_stored_place *find_place(const struct pl_answers *answers, u64 place)
{
	size_t at = pl_bisect(i, answers->places.nr, answers->places.at[i].place >= place);

	if (at == answers->places.nr || answers->places.at[at].place != place)
		return NULL;
	return &answers->places.at[at];
}

static const struct pl_stored_symbol *find_symbol(const struct pl_stored_symbols *symbols,
						  u64 place)
{
	const struct pl_stored_symbol *all = symbols->at;
	size_t past = pl_bisect(i, symbols->nr, all[i].start > place);

	if (!past || place - all[past - 1].start >= all[past - 1].sole_size)
		return NULL;
	return &all[past - 1];
}

/* Other tools store mangled names. Returns NULL without memory. */
static const char *demangle(struct pl_dso_memory *memory, const char *raw)
{
	PL_SCOPED_LOCK(&memory->lock);
	struct readable *known = pl_table_add(&memory->readable, &raw);
	size_t prefix = pl_starts_with(raw, LINKER_PREFIX) ? strlen(LINKER_PREFIX) : 0;
	PL_SCOPED_BUFFER(name);

	if (!known)
		return NULL;
	if (known->name)
		return known->name;
	if (!pl_demangle(&name, raw + prefix))
		known->name = raw;
	else if (!name.failed)
		known->name = pl_pool_string(&memory->names, name.data, name.size);
	return known->name;
}

static int give_symbol(struct pl_dso *dso, const struct pl_stored_symbol *stored, u64 bias,
		       struct pl_symbol *symbol)
{
	*symbol = (struct pl_symbol){
		.name = stored->name.raw,
		.linkage_name = stored->linkage_name,
		.start = stored->start - bias,
		.size = stored->size,
		.sole_size = stored->sole_size,
	};
	if (!dso->dsos->options.no_demangle)
		symbol->name = stored->name.readable ?: demangle(&dso->memory, stored->name.raw);
	return symbol->name ? 1 : -ENOMEM;
}

int pl_recall_symbol(struct pl_dso *dso, u64 place, struct pl_symbol *symbol)
{
	pl_vec_for_each(entry, &dso->memory.answers) {
		const struct pl_answers *answers = *entry;
		const struct pl_stored_place *known = find_place(answers, place);
		const struct pl_stored_symbol *found = NULL;

		if (!known)
			found = find_symbol(&answers->symbols, place + answers->bias);
		else if (known->symbol)
			found = &answers->symbols.at[known->symbol - 1];
		if (found)
			return give_symbol(dso, found, answers->bias, symbol);
	}
	return 0;
}

int pl_recall_variable(struct pl_dso *dso, u64 address, struct pl_symbol *symbol)
{
	pl_vec_for_each(answers, &dso->memory.answers) {
		const struct pl_stored_symbol *found = find_symbol(&(*answers)->variables, address);

		if (found)
			return give_symbol(dso, found, 0, symbol);
	}
	return 0;
}

bool pl_recalls_place(const struct pl_dso *dso, u64 place)
{
	pl_vec_for_each(answers, &dso->memory.answers) {
		if (find_place(*answers, place))
			return true;
	}
	return false;
}

int pl_recall_address(const struct pl_dso *dso, u64 place, u64 *address)
{
	pl_vec_for_each(answers, &dso->memory.answers) {
		const struct pl_stored_place *known = find_place(*answers, place);

		if (known && known->has_address) {
			*address = known->address;
			return 1;
		}
	}
	return 0;
}

int pl_recall_extent(const struct pl_dso *dso, u64 offset, u64 *address, u64 *end)
{
	pl_vec_for_each(answers, &dso->memory.answers) {
		const struct pl_stored_extent *all = (*answers)->extents.at;
		size_t at = pl_bisect(i, (*answers)->extents.nr, all[i].offset >= offset);

		if (at < (*answers)->extents.nr && all[at].offset == offset) {
			*address = all[at].address;
			*end = all[at].end;
			return 1;
		}
	}
	return 0;
}

static void give_lines(const struct pl_dso *dso, const struct pl_stored_line *lines, size_t nr,
		       struct pl_source_frame *frames)
{
	for (size_t i = 0; i < nr; i++) {
		frames[i] = (struct pl_source_frame){
			.function = lines[i].function.readable,
			.linkage_name = lines[i].function.raw,
			.file = lines[i].file,
			.line = lines[i].line,
		};
		if (dso->dsos->options.no_demangle)
			frames[i].function = lines[i].function.raw;
	}
}

int pl_recall_source(const struct pl_dso *dso, u64 place, struct pl_source_frame *frames,
		     size_t max)
{
	pl_vec_for_each(answers, &dso->memory.answers) {
		const struct pl_stored_place *known = find_place(*answers, place);
		size_t nr = known ? min(max, known->nr_lines) : 0;

		if (nr) {
			give_lines(dso, &(*answers)->lines.at[known->first_line], nr, frames);
			return nr;
		}
	}
	return 0;
}

static void give_rules(const struct pl_answers *answers, const struct pl_stored_place *known,
		       struct pl_frame_rules *rules)
{
	*rules = (struct pl_frame_rules){
		.return_address = known->return_address,
		.is_signal = known->is_signal,
	};
	for (u32 i = 0; i < known->nr_rules; i++) {
		const struct pl_stored_rule *entry = &answers->rules.at[known->first_rule + i];

		if (entry->number)
			rules->registers[entry->number - 1] = entry->rule;
		else
			rules->cfa = entry->rule;
	}
}

int pl_recall_rules(const struct pl_dso *dso, u64 place, struct pl_frame_rules *rules)
{
	pl_vec_for_each(answers, &dso->memory.answers) {
		const struct pl_stored_place *known = find_place(*answers, place);

		if (known && known->nr_rules) {
			give_rules(*answers, known, rules);
			return 1;
		}
	}
	return 0;
}
