// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/hash.h"
#include "util/base/text.h"
#include "util/jitdump/internal.h"
#include "util/jitdump/v8.h"

/*
 * V8 inlines only small functions, so a position is sought in those that start at most this many
 * lines before it. Their tables are read a band of lines at a time, and no others are.
 */
#define REACH		256
#define BAND_SHIFT	4
/* One position in common may be chance, unless the function has hardly any more than that. */
#define FEW_POSITIONS	4
/* A position that more functions have than this tells nothing, and takes long to weigh. */
#define MAX_HOLDERS	256
/* Without columns, functions on one line can share a name. More than this are not told apart. */
#define MAX_NAMESAKES	16

/* "JS:*name /path/file.js:12:34". Node 18 leaves the column out, and it is then 0. */
struct parsed_name {
	size_t prefix_size;	/* up to the name in the source */
	bool is_optimised;
	u64 start;		/* a position */
};

/* One compilation of a JavaScript function, which has a line table. */
struct compilation {
	u64 identity;		/* a hash of its name without the tier */
	u64 start;
	u32 number;		/* in the source */
	bool is_optimised;
};

/* The table by which a function's positions are known: its baseline code's, if it has such code. */
struct witness {
	struct compilation of;
	bool is_read;
	u32 nr_positions;
	const char *name, *file;	/* without the tier; in the index's pool */
	u32 score;			/* how many of the positions in question it has */
};

/* A list of the witnesses that have a position. */
struct holders {
	u64 position;
	u32 first, nr;			/* ->first is a link's number, plus one */
};

struct link {
	u32 witness, next;
};

struct pl_v8_index {
	PL_VEC(struct compilation) compilations;	/* by identity, once the lookups begin */

	pthread_mutex_t lock;				/* guards the rest */
	bool is_sorted;
	PL_VEC(struct witness) witnesses;		/* by start, once a lookup needs them */
	struct pl_table read_bands, holders;
	PL_VEC(struct link) links;
	struct pl_pool strings;
	struct pl_jit_reader reader;
};

/* A position of the table in question, and whose it is. */
struct claim {
	u64 position;
	bool is_own;
	const struct witness *owner;
};

struct inquiry {
	struct pl_v8_index *index;
	const struct pl_jit_source *source;
	struct pl_diag *diag;
	u64 identity, start;
	const char *own_file;	/* from the function's baseline table; NULL if it has none */
	const char *first_file;	/* that of its first row, which is its own */
	struct pl_table claims;
};

/* Positions compare as they are ordered in the text. */
static u64 make_position(u32 line, u32 column)
{
	return (u64)line << 32 | column;
}

static u32 column_of(u64 position)
{
	return (u32)position;
}

static u32 line_of(u64 position)
{
	return position >> 32;
}

/* Takes ":NUMBER" off the end of @text. */
static bool take_last_number(struct pl_bytes *text, u32 *value)
{
	size_t size = text->size;
	u32 unit = 1;

	for (*value = 0; size && (u8)(text->data[size - 1] - '0') < 10; unit *= 10)
		*value += (text->data[--size] - '0') * unit;
	if (size == text->size || !size || text->data[size - 1] != ':')
		return false;
	text->size = size - 1;
	return true;
}

static size_t kind_size(struct pl_bytes name)
{
	static const char *const kinds[] = {
		"JS:", "LazyCompile:", "Function:", "Script:", "Eval:",
	};

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		size_t size = strlen(kinds[i]);

		if (name.size > size && name.data[0] == (u8)kinds[i][0] &&
		    !memcmp(name.data, kinds[i], size))
			return size;
	}
	return 0;
}

static bool parse_name(struct pl_bytes name, struct parsed_name *parsed)
{
	size_t at = kind_size(name);
	u32 line, column;
	u8 mark;

	if (!at || !take_last_number(&name, &column))
		return false;
	if (!take_last_number(&name, &line)) {
		line = column;
		column = 0;
	}
	if (at + 2 > name.size)
		return false;
	/* An "o" before the mark stands for on-stack replacement, and a quote may follow it. */
	at += name.data[at] == 'o';
	mark = name.data[at++];
	at += at < name.size && name.data[at] == '\'';
	*parsed = (struct parsed_name){
		.prefix_size = at,
		.is_optimised = mark != '^',
		.start = make_position(line, column),
	};
	return mark == '^' || mark == '+' || mark == '*';
}

static u64 identity_of(struct pl_bytes name, const struct parsed_name *parsed)
{
	return pl_hash(name.data + parsed->prefix_size, name.size - parsed->prefix_size, 0);
}

static struct pl_bytes bytes_of(const char *text)
{
	return (struct pl_bytes){ .data = (const u8 *)text, .size = strlen(text) };
}

int pl_v8_index_add(struct pl_v8_index **index, size_t number, struct pl_bytes name)
{
	struct compilation compilation = { .number = number };
	struct parsed_name parsed;

	if (!parse_name(name, &parsed))
		return 0;
	if (!*index) {
		*index = malloc(sizeof(**index));
		if (!*index)
			return -ENOMEM;
		**index = (struct pl_v8_index){
			.lock = PTHREAD_MUTEX_INITIALIZER,
			.read_bands = { .key_size = sizeof(u32), .entry_size = sizeof(u32) },
			.holders = PL_TABLE(struct holders, position),
		};
	}
	compilation.identity = identity_of(name, &parsed);
	compilation.start = parsed.start;
	compilation.is_optimised = parsed.is_optimised;
	return pl_vec_push(&(*index)->compilations, compilation);
}

void pl_v8_index_free(struct pl_v8_index *index)
{
	if (!index)
		return;
	pl_vec_free(&index->compilations);
	pl_vec_free(&index->witnesses);
	pl_vec_free(&index->links);
	pl_table_free(&index->read_bands);
	pl_table_free(&index->holders);
	pl_pool_free(&index->strings);
	pl_jit_reader_free(&index->reader);
	free(index);
}

/*
 * Leaves one compilation of each function, in order of identity: the first baseline one, if any. A
 * name without a column may stand for several functions, so it keeps all its baseline ones.
 */
static int choose_compilations(struct pl_v8_index *index)
{
	size_t nr = index->compilations.nr, kept = 0;
	struct pl_keyed *order __autofree = calloc(nr, sizeof(*order));
	struct compilation *all = index->compilations.at, *chosen;

	if (!order)
		return -ENOMEM;
	for (size_t i = 0; i < nr; i++)
		order[i] = (struct pl_keyed){ .key = all[i].identity, .value = i };
	chosen = pl_sort_keyed(order, nr) ? NULL : calloc(nr, sizeof(*chosen));
	if (!chosen)
		return -ENOMEM;
	for (size_t i = 0; i < nr; i++) {
		const struct compilation *next = &all[order[i].value];
		bool is_new = !kept || chosen[kept - 1].identity != next->identity;

		if (!is_new && !next->is_optimised && chosen[kept - 1].is_optimised)
			chosen[kept - 1] = *next;
		else if (is_new || (!next->is_optimised && !column_of(next->start)))
			chosen[kept++] = *next;
	}
	free(all);
	index->compilations.at = chosen;
	index->compilations.nr = kept;
	index->compilations.capacity = nr;
	index->is_sorted = true;
	return 0;
}

static int list_witnesses(struct pl_v8_index *index)
{
	const struct compilation *all = index->compilations.at;
	size_t nr = index->compilations.nr;
	struct pl_keyed *order __autofree = calloc(nr, sizeof(*order));

	if (!order || pl_vec_reserve(&index->witnesses, nr))
		return -ENOMEM;
	for (size_t i = 0; i < nr; i++)
		order[i] = (struct pl_keyed){ .key = all[i].start, .value = i };
	if (pl_sort_keyed(order, nr))
		return -ENOMEM;
	for (size_t i = 0; i < nr; i++)
		index->witnesses.at[i] = (struct witness){ .of = all[order[i].value] };
	index->witnesses.nr = nr;
	return 0;
}

/* Reads a table into the index's own reader, with the rows that settling would merge. */
static int read_table(struct inquiry *inquiry, const struct compilation *compilation)
{
	const struct pl_function *function = &inquiry->source->functions.at[compilation->number];
	struct pl_findings unused = {};

	return pl_jit_read_raw(&inquiry->index->reader, function, PL_JIT_LINES, &unused,
			       inquiry->diag);
}

/* The first row of a table is the function's own, so its file can be trusted. */
static const char *keep_first_file(struct pl_v8_index *index)
{
	const struct pl_jit_lines *lines = &index->reader.lines;
	const char *file = lines->rows.nr ? lines->rows.at[0].file : "";

	return pl_pool_string(&index->strings, file, strlen(file));
}

static void mark_own(struct inquiry *inquiry, u64 position)
{
	struct claim *claim = pl_table_find(&inquiry->claims, &position);

	if (claim)
		claim->is_own = true;
}

static int mark_own_table(struct inquiry *inquiry, const struct compilation *baseline)
{
	struct pl_v8_index *index = inquiry->index;
	int err = read_table(inquiry, baseline);

	if (err || !index->reader.lines.rows.nr)
		return err;
	pl_vec_for_each(row, &index->reader.lines.rows)
		mark_own(inquiry, make_position(row->line, row->discrim));
	inquiry->own_file = keep_first_file(index);
	return inquiry->own_file ? 0 : -ENOMEM;
}

static int mark_own_positions(struct inquiry *inquiry)
{
	const struct compilation *all = inquiry->index->compilations.at;
	size_t nr = inquiry->index->compilations.nr;
	size_t at = pl_bisect(i, nr, all[i].identity >= inquiry->identity);
	size_t end = pl_bisect(i, nr, all[i].identity > inquiry->identity);
	int err = 0;

	mark_own(inquiry, inquiry->start);
	if (end - at > MAX_NAMESAKES) {
		pl_table_for_each(struct claim, claim, &inquiry->claims)
			claim->is_own = true;
		return 0;
	}
	for (; !err && at < end && !all[at].is_optimised; at++)
		err = mark_own_table(inquiry, &all[at]);
	return err;
}

static int add_holder(struct pl_v8_index *index, struct witness *witness, u64 position)
{
	struct holders *holders = pl_table_add(&index->holders, &position);
	struct link link = { .witness = witness - index->witnesses.at };

	if (!holders)
		return -ENOMEM;
	link.next = holders->first;
	if (link.next && index->links.at[link.next - 1].witness == link.witness)
		return 0;
	if (pl_vec_push(&index->links, link))
		return -ENOMEM;
	holders->first = index->links.nr;
	holders->nr++;
	witness->nr_positions++;
	return 0;
}

static int read_witness(struct inquiry *inquiry, struct witness *witness)
{
	struct pl_v8_index *index = inquiry->index;
	struct parsed_name parsed;
	const char *name;
	int err = read_table(inquiry, &witness->of);

	if (err || !parse_name(bytes_of(index->reader.name), &parsed))
		return err;
	name = index->reader.name + parsed.prefix_size;
	witness->name = pl_pool_string(&index->strings, name, strlen(name));
	witness->file = keep_first_file(index);
	if (!witness->name || !witness->file)
		return -ENOMEM;

	err = add_holder(index, witness, parsed.start);
	pl_vec_for_each(row, &index->reader.lines.rows) {
		u64 position = make_position(row->line, row->discrim);

		if (!err && position >= parsed.start && row->line - line_of(parsed.start) <= REACH)
			err = add_holder(index, witness, position);
	}
	witness->is_read = !err;
	return err;
}

static int read_band(struct inquiry *inquiry, u32 band)
{
	struct pl_v8_index *index = inquiry->index;
	struct witness *all = index->witnesses.at;
	size_t at;

	if (pl_table_find(&index->read_bands, &band))
		return 0;
	at = pl_bisect(i, index->witnesses.nr, line_of(all[i].of.start) >> BAND_SHIFT >= band);
	for (; at < index->witnesses.nr && line_of(all[at].of.start) >> BAND_SHIFT == band; at++) {
		int err = all[at].is_read ? 0 : read_witness(inquiry, &all[at]);

		if (err)
			return err;
	}
	return pl_table_add(&index->read_bands, &band) ? 0 : -ENOMEM;
}

/* Reads every table that may hold @position. */
static int read_witnesses(struct inquiry *inquiry, u64 position)
{
	u32 line = line_of(position);
	int err = inquiry->index->witnesses.nr ? 0 : list_witnesses(inquiry->index);

	for (u32 band = pl_sub_saturating(line, REACH) >> BAND_SHIFT;
	     !err && band <= line >> BAND_SHIFT; band++)
		err = read_band(inquiry, band);
	return err;
}

static u32 first_link(const struct inquiry *inquiry, const struct claim *claim)
{
	const struct holders *holders;

	if (claim->is_own)
		return 0;
	holders = pl_table_find(&inquiry->index->holders, &claim->position);
	return holders && holders->nr <= MAX_HOLDERS ? holders->first : 0;
}

#define for_each_holder(witness, inquiry, claim)						\
	for (u32 __link = first_link(inquiry, claim);						\
	     __link && (witness = (inquiry)->index->witnesses.at +				\
				  (inquiry)->index->links.at[__link - 1].witness);		\
	     __link = (inquiry)->index->links.at[__link - 1].next)

/* How strongly @witness claims a position that it holds. 0 means that it proves nothing. */
static u64 strength(const struct inquiry *inquiry, const struct witness *witness)
{
	if (witness->of.identity == inquiry->identity)
		return 0;
	/*
	 * An optimised table also holds what was inlined into it, which may be the very function
	 * in question. It counts only if it is the smaller one, and the smallest is the innermost.
	 */
	if (witness->of.is_optimised) {
		if (witness->score < 2 || witness->nr_positions >= inquiry->claims.nr ||
		    witness->score * 2 < witness->nr_positions)
			return 0;
		return BIT_ULL(32) - witness->nr_positions;
	}
	if (witness->score >= 2)
		return BIT_ULL(32) + witness->score;
	return inquiry->own_file &&
	       (witness->file == inquiry->own_file || witness->nr_positions <= FEW_POSITIONS);
}

/* A tie leaves the position without an owner, though it is not the function's own. */
static void find_owner(const struct inquiry *inquiry, struct claim *claim)
{
	const struct witness *witness;
	u64 best = 0;

	for_each_holder(witness, inquiry, claim) {
		u64 next = strength(inquiry, witness);

		if (next > best)
			claim->owner = witness;
		else if (next == best && claim->owner && claim->owner->name != witness->name)
			claim->owner = NULL;
		best = max(best, next);
	}
	/* Without a baseline table, what nothing else accounts for may well be the function's. */
	if (!best && !inquiry->own_file && claim->position >= inquiry->start)
		claim->is_own = true;
}

static int settle_claims(struct inquiry *inquiry)
{
	struct witness *witness;
	int err = inquiry->index->is_sorted ? 0 : choose_compilations(inquiry->index);

	err = err ?: mark_own_positions(inquiry);
	pl_table_for_each(struct claim, claim, &inquiry->claims) {
		if (!err && !claim->is_own)
			err = read_witnesses(inquiry, claim->position);
	}
	if (err)
		return err;
	pl_table_for_each(struct claim, claim, &inquiry->claims) {
		for_each_holder(witness, inquiry, claim)
			witness->score = 0;
	}
	pl_table_for_each(struct claim, claim, &inquiry->claims) {
		for_each_holder(witness, inquiry, claim)
			witness->score++;
	}
	pl_table_for_each(struct claim, claim, &inquiry->claims)
		find_owner(inquiry, claim);
	return 0;
}

/* An inlined function is named with the tier of the code that it is part of. */
static int apply_claim(const struct inquiry *inquiry, struct pl_bytes tier,
		       struct pl_jit_lines *lines, struct pl_jit_line *row, struct pl_buffer *name)
{
	u64 position = make_position(row->line, row->discrim);
	const struct claim *claim = pl_table_find(&inquiry->claims, &position);
	const char *file = claim->owner ? claim->owner->file : inquiry->first_file;

	if (!claim->is_own && !claim->owner) {
		row->line = 0;
		return 0;
	}
	if (strcmp(file, row->file))
		row->file = pl_pool_string(&lines->strings, file, strlen(file));
	if (!claim->owner)
		return row->file ? 0 : -ENOMEM;
	name->size = 0;
	pl_put_bytes(name, tier.data, tier.size);
	pl_puts(name, claim->owner->name);
	if (!name->failed)
		row->inlined = pl_pool_string(&lines->strings, name->data, name->size);
	return row->file && row->inlined ? 0 : -ENOMEM;
}

int pl_v8_find_inlined(struct pl_v8_index *index, const struct pl_function *function,
		       const char *name, struct pl_jit_lines *lines, struct pl_diag *diag)
{
	struct inquiry inquiry = {
		.index = index,
		.source = function->source,
		.diag = diag,
		.claims = PL_TABLE(struct claim, position),
	};
	struct pl_bytes tier = bytes_of(name);
	struct parsed_name parsed;
	PL_SCOPED_BUFFER(text);
	int err = 0;

	if (!parse_name(tier, &parsed) || !parsed.is_optimised)
		return 0;
	inquiry.identity = identity_of(tier, &parsed);
	inquiry.start = parsed.start;
	inquiry.first_file = lines->rows.at[0].file;
	/* The code begins with a check of the stack, which is placed at the function's start. */
	if (!column_of(parsed.start) && lines->rows.at[0].line == line_of(parsed.start))
		inquiry.start = make_position(lines->rows.at[0].line, lines->rows.at[0].discrim);
	tier.size = parsed.prefix_size;

	/* V8 gives every row a column. A table without them is not V8's, and is left alone. */
	pl_vec_for_each(row, &lines->rows) {
		u64 position = make_position(row->line, row->discrim);

		if (row->line && row->discrim && !pl_table_add(&inquiry.claims, &position))
			err = -ENOMEM;
	}
	pthread_mutex_lock(&index->lock);
	err = err ?: settle_claims(&inquiry);
	pthread_mutex_unlock(&index->lock);
	inquiry.first_file = inquiry.own_file ?: inquiry.first_file;
	pl_vec_for_each(row, &lines->rows) {
		if (!err && row->line && row->discrim)
			err = apply_claim(&inquiry, tier, lines, row, &text);
	}
	pl_table_free(&inquiry.claims);
	return err;
}
