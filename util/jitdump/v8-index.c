// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/hash.h"
#include "util/jitdump/internal.h"
#include "util/jitdump/v8-index.h"

/* V8 inlines no function of over 460 bytes of bytecode, so longer tables are of no interest. */
#define MAX_ROWS	256
#define USUAL_ROWS	8
/* What an optimised table has more lines than this past its function's start was inlined. */
#define MAX_LINES	256
#define MAX_CODE_SIZE	(1 << 20)
#define TABLE_ALIGNMENT	8

/* Chains of numbers that hash alike. A number is stored plus one, and 0 ends a chain. */
struct buckets {
	u32 *heads;
	u64 mask, seed;
};

struct holding {
	u32 witness, next;
};

struct pl_v8_index {
	const struct pl_jit_source *source;
	PL_VEC(struct pl_v8_witness) witnesses;
	PL_VEC(u64) positions;
	size_t nr_claimed;	/* the positions past these are those of the last table */
	u64 last_table;		/* its offset; 0 if it could not be noted */

	pthread_mutex_t lock;	/* guards the rest, which the first lookups make */
	size_t nr_early;	/* how many positions there were before that */
	struct buckets by_identity, by_position;
	struct holding *holdings;	/* one for each position */
	struct pl_jit_reader reader;
};

/* Takes ":NUMBER" off the end of @text. */
static bool take_last_number(struct pl_bytes *text, u32 *value)
{
	size_t size = text->size;
	u32 unit = 1, sum = 0;

	for (; size && (u8)(text->data[size - 1] - '0') < 10; unit *= 10)
		sum += (text->data[--size] - '0') * unit;
	if (size == text->size || !size || text->data[size - 1] != ':')
		return false;
	text->size = size - 1;
	*value = sum;
	return true;
}

static size_t kind_size(struct pl_bytes text)
{
	static const char *const older[] = { "LazyCompile:", "Function:", "Script:", "Eval:" };

	if (likely(text.size > strlen("JS:") && !memcmp(text.data, "JS:", strlen("JS:"))))
		return strlen("JS:");
	for (size_t i = 0; i < ARRAY_SIZE(older); i++) {
		size_t size = strlen(older[i]);

		if (text.size > size && !memcmp(text.data, older[i], size))
			return size;
	}
	return 0;
}

bool pl_v8_parse_name(struct pl_bytes text, struct pl_v8_name *name)
{
	size_t at = kind_size(text);
	const u8 *path;
	u64 script;
	u8 mark;

	*name = (struct pl_v8_name){};
	if (!at || !take_last_number(&text, &name->column))
		return false;
	if (!take_last_number(&text, &name->line)) {
		name->line = name->column;
		name->column = 0;
	}
	if (at + 3 > text.size)
		return false;
	/* An "o" before the mark stands for on-stack replacement, and a quote may follow it. */
	at += text.data[at] == 'o';
	mark = text.data[at++];
	at += text.data[at] == '\'';
	name->prefix_size = at;
	name->is_optimised = mark != '^';

	path = memrchr(text.data + at, ' ', text.size - at) ?: text.data + at;
	script = pl_hash(path, text.data + text.size - path, 0);
	name->script = script;
	name->identity = pl_hash(text.data + at, path - (text.data + at),
				 pl_hash_word(script, pl_v8_position(name->line, name->column)));
	return mark == '^' || mark == '+' || mark == '*';
}

static int make_index(struct pl_jit_source *source)
{
	size_t expected = pl_jit_expected_functions(source);
	struct pl_v8_index *index = malloc(sizeof(*index));

	if (!index)
		return -ENOMEM;
	*index = (struct pl_v8_index){ .source = source, .lock = PTHREAD_MUTEX_INITIALIZER };
	source->cache->v8 = index;
	if (pl_vec_reserve(&index->witnesses, expected))
		return -ENOMEM;
	return pl_vec_reserve(&index->positions, expected * USUAL_ROWS);
}

static void free_lookups(struct pl_v8_index *index)
{
	free(index->by_identity.heads);
	free(index->by_position.heads);
	free(index->holdings);
	index->by_identity.heads = NULL;
	index->by_position.heads = NULL;
	index->holdings = NULL;
	pl_jit_reader_free(&index->reader);
}

void pl_v8_index_reopen(struct pl_v8_index *index)
{
	if (index->by_identity.heads) {
		index->positions.nr = index->nr_early;
		pl_vec_for_each(witness, &index->witnesses) {
			witness->nr_positions = 0;
			if (witness->end <= index->nr_early)
				continue;
			witness->is_noted = false;
			witness->first = 0;
			witness->end = 0;
		}
	}
	free_lookups(index);
}

void pl_v8_index_free(struct pl_v8_index *index)
{
	if (!index)
		return;
	pl_vec_free(&index->witnesses);
	pl_vec_free(&index->positions);
	free_lookups(index);
	free(index);
}

#define entry_field(entry, field, swap) \
	pl_load((entry) + offsetof(struct jitdump_wire_line, field), \
		sizeof(((struct jitdump_wire_line *)NULL)->field), swap)

/* Returns false if the entries do not lie @stride bytes apart. There is room for all positions. */
static bool note_entries(struct pl_v8_index *index, const struct jitdump_wire_debug_info *table,
			 const u8 *entry, size_t stride, bool swap)
{
	u64 *positions = index->positions.at + index->nr_claimed, last = 0;
	size_t nr = 0;

	for (u64 i = 0; i < table->nr_entry; i++, entry += stride) {
		u64 position = pl_v8_position(entry_field(entry, line, swap),
					      entry_field(entry, discrim, swap));

		if (entry_field(entry, addr, swap) - table->code_addr > MAX_CODE_SIZE ||
		    entry[stride - 1])
			return false;
		positions[nr] = position;
		nr += position != last;
		last = position;
	}
	index->positions.nr = index->nr_claimed + nr;
	return true;
}

/* Baseline code is from one file, so its entries are of one size, whatever their names hold. */
int pl_v8_note_table(struct pl_jit_source *source, const struct pl_jit_record *record,
		     struct pl_bytes body)
{
	u64 nr = record->debug_info.nr_entry;
	bool swap = source->swap;
	struct pl_v8_index *index;

	if (!nr || body.size <= sizeof(struct jitdump_wire_line) ||
	    !entry_field(body.data, discrim, swap))
		return 0;
	if (!source->cache->v8 && make_index(source))
		return -ENOMEM;
	index = source->cache->v8;
	index->positions.nr = index->nr_claimed;
	index->last_table = record->offset;
	if (nr > MAX_ROWS)
		return 0;
	if (pl_vec_reserve(&index->positions, index->nr_claimed + nr))
		return -ENOMEM;
	for (size_t stride = (u32)body.size / (u32)nr; stride > sizeof(struct jitdump_wire_line) &&
	     body.size - stride * nr < TABLE_ALIGNMENT; stride--) {
		if (note_entries(index, &record->debug_info, body.data, stride, swap))
			return 0;
	}
	index->last_table = 0;
	return 0;
}

int pl_v8_note_load(struct pl_jit_source *source, struct pl_bytes text)
{
	struct pl_v8_index *index = source->cache->v8;
	const struct pl_function *function = pl_vec_last(&source->functions);
	struct pl_v8_witness witness;
	struct pl_v8_name name;

	/* V8 gives every row a column. Without any, there is no index and nothing to infer. */
	if (!index || !pl_v8_parse_name(text, &name))
		return 0;
	witness = (struct pl_v8_witness){
		.identity = name.identity,
		.script = name.script,
		.number = source->functions.nr - 1,
		.is_optimised = name.is_optimised,
		.has_column = name.column,
	};
	if (!name.is_optimised && index->last_table == function->load - function->debug_info) {
		/* Inlined code may check the stack at its start, which no baseline row has. */
		if (name.column && index->positions.nr > index->nr_claimed &&
		    pl_vec_push(&index->positions, pl_v8_position(name.line, name.column)))
			return -ENOMEM;
		witness.is_noted = true;
		witness.first = index->nr_claimed;
		witness.end = index->positions.nr;
		index->nr_claimed = index->positions.nr;
	}
	return pl_vec_push(&index->witnesses, witness);
}

void pl_v8_index_lock(struct pl_v8_index *index)
{
	pthread_mutex_lock(&index->lock);
}

void pl_v8_index_unlock(struct pl_v8_index *index)
{
	pthread_mutex_unlock(&index->lock);
}

int pl_v8_read(struct pl_v8_index *index, const struct pl_v8_witness *witness,
	       const struct pl_jit_reader **reader, struct pl_diag *diag)
{
	struct pl_findings unused = {};

	*reader = &index->reader;
	return pl_jit_read_raw(&index->reader, &index->source->functions.at[witness->number],
			       PL_JIT_LINES, &unused, diag);
}

static int make_buckets(struct buckets *buckets, size_t nr)
{
	u64 size = 16;

	while (size < nr / 2)
		size *= 2;
	buckets->heads = calloc(size, sizeof(*buckets->heads));
	buckets->mask = size - 1;
	buckets->seed = pl_hash_seed();
	return buckets->heads ? 0 : -ENOMEM;
}

static u32 *head_of(const struct buckets *buckets, u64 key)
{
	return &buckets->heads[pl_hash_word(pl_hash_word(buckets->seed, key), 0) & buckets->mask];
}

static struct pl_v8_witness *next_namesake(const struct pl_v8_index *index, u32 next, u64 identity)
{
	while (next && index->witnesses.at[next - 1].identity != identity)
		next = index->witnesses.at[next - 1].next;
	return next ? &index->witnesses.at[next - 1] : NULL;
}

static struct pl_v8_witness *first_namesake(const struct pl_v8_index *index, u64 identity)
{
	return next_namesake(index, *head_of(&index->by_identity, identity), identity);
}

/* One compilation speaks for a function: the first baseline one, if any. The rest get no say. */
static void enter_identity(struct pl_v8_index *index, struct pl_v8_witness *witness)
{
	u32 *head = head_of(&index->by_identity, witness->identity);

	if (next_namesake(index, *head, witness->identity) &&
	    (witness->is_optimised || witness->has_column)) {
		witness->is_noted = true;
		witness->end = witness->first;
		return;
	}
	witness->next = *head;
	*head = witness - index->witnesses.at + 1;
}

static int index_identities(struct pl_v8_index *index)
{
	if (index->by_identity.heads)
		return 0;
	index->nr_early = index->positions.nr;
	if (make_buckets(&index->by_identity, 2 * index->witnesses.nr))
		return -ENOMEM;
	pl_vec_for_each(witness, &index->witnesses) {
		if (!witness->is_optimised)
			enter_identity(index, witness);
	}
	pl_vec_for_each(witness, &index->witnesses) {
		if (witness->is_optimised)
			enter_identity(index, witness);
	}
	return 0;
}

int pl_v8_find_baselines(struct pl_v8_index *index, const struct pl_v8_name *name,
			 struct pl_v8_witness **found, size_t max)
{
	struct pl_v8_witness *witness;
	size_t nr = 0;

	if (index_identities(index))
		return -ENOMEM;
	witness = first_namesake(index, name->identity);
	while (witness && !witness->is_optimised && nr < max) {
		found[nr++] = witness;
		witness = next_namesake(index, witness->next, name->identity);
	}
	return nr;
}

bool pl_v8_holds_all(const struct pl_v8_index *index, const struct pl_v8_witness *witness,
		     const struct pl_jit_lines *lines, u64 start)
{
	if (witness->end - witness->first > MAX_ROWS)
		return false;
	pl_vec_for_each(row, &lines->rows) {
		u64 position = pl_v8_position(row->line, row->discrim);
		u32 at = witness->first;

		while (at < witness->end && index->positions.at[at] != position)
			at++;
		if (at == witness->end && position != start)
			return false;
	}
	return true;
}

static int note_late(struct pl_v8_index *index, struct pl_v8_witness *witness, struct pl_diag *diag)
{
	const struct pl_jit_reader *reader;
	struct pl_v8_name name;
	int err = pl_v8_read(index, witness, &reader, diag);

	if (err || !pl_v8_parse_string(reader->name, &name))
		return err;
	witness->first = index->positions.nr;
	pl_vec_for_each(row, &reader->lines.rows) {
		u64 position = pl_v8_position(row->line, row->discrim);

		if (position >= pl_v8_position(name.line, name.column) &&
		    row->line - name.line <= MAX_LINES && pl_vec_push(&index->positions, position))
			return -ENOMEM;
	}
	witness->end = index->positions.nr;
	witness->is_noted = true;
	return 0;
}

/* A position that the witness has twice is entered, and counted, once. */
static void enter_positions(struct pl_v8_index *index, struct pl_v8_witness *witness)
{
	u32 number = witness - index->witnesses.at;
	const u64 *positions = index->positions.at;
	struct holding *holdings = index->holdings;

	for (u32 i = witness->first; i < witness->end; i++) {
		u32 *head = head_of(&index->by_position, positions[i]), at = *head;

		while (at > witness->first && at <= i && positions[at - 1] != positions[i])
			at = holdings[at - 1].next;
		if (at > witness->first && at <= i)
			continue;
		witness->nr_positions++;
		holdings[i] = (struct holding){ .witness = number, .next = *head };
		*head = i + 1;
	}
}

static int index_positions(struct pl_v8_index *index, struct pl_diag *diag)
{
	int err = index_identities(index);

	pl_vec_for_each(witness, &index->witnesses) {
		if (!err && !witness->is_noted)
			err = note_late(index, witness, diag);
	}
	if (err)
		return err;
	free(index->holdings);
	index->holdings = reallocarray(NULL, index->positions.nr + 1, sizeof(*index->holdings));
	if (!index->holdings || make_buckets(&index->by_position, index->positions.nr))
		return -ENOMEM;
	pl_vec_for_each(witness, &index->witnesses)
		enter_positions(index, witness);
	return 0;
}

int pl_v8_find_holders(struct pl_v8_index *index, u64 position,
		       struct pl_v8_witness *found[PL_V8_MAX_HOLDERS], struct pl_diag *diag)
{
	int nr = index->by_position.heads ? 0 : index_positions(index, diag);
	u32 at;

	if (nr)
		return nr;
	at = *head_of(&index->by_position, position);
	for (; at; at = index->holdings[at - 1].next) {
		if (index->positions.at[at - 1] != position)
			continue;
		if (nr == PL_V8_MAX_HOLDERS)
			return 0;
		found[nr++] = &index->witnesses.at[index->holdings[at - 1].witness];
	}
	return nr;
}
