// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/text.h"
#include "util/jitdump/v8.h"

/* One position in common may be chance, unless the function has hardly any more than that. */
#define FEW_POSITIONS	4
/* Without columns, functions on one line can share a name. So many are not told apart. */
#define MAX_NAMESAKES	16

/* A position of the table in question, and whose it is. */
struct claim {
	u64 position;
	bool is_own;
	u32 first, nr;				/* its holders, among the inquiry's */
	const struct pl_v8_witness *owner;
	const char *name, *file;		/* the owner's */
};

struct inquiry {
	struct pl_v8_index *index;
	struct pl_jit_lines *lines;
	struct pl_diag *diag;
	const char *text;
	struct pl_v8_name name;
	u64 start;
	const char *own_file;
	bool has_baseline;
	struct pl_table claims;
	PL_VEC(struct pl_v8_witness *) holders;
};

static struct claim *claim_of(const struct inquiry *inquiry, const struct pl_jit_line *row)
{
	u64 position = pl_v8_position(row->line, row->discrim);

	return pl_table_find(&inquiry->claims, &position);
}

/* The first row of a table is the function's own, so its file can be trusted. */
static const char *keep_first_file(struct inquiry *inquiry, const struct pl_jit_lines *lines)
{
	const char *file = lines->rows.nr ? lines->rows.at[0].file : "";

	return pl_pool_string(&inquiry->lines->strings, file, strlen(file));
}

static int mark_own_table(struct inquiry *inquiry, const struct pl_v8_witness *baseline)
{
	const struct pl_jit_reader *reader;
	int err = pl_v8_read(inquiry->index, baseline, &reader, inquiry->diag);

	if (err || !reader->lines.rows.nr)
		return err;
	pl_vec_for_each(row, &reader->lines.rows) {
		struct claim *claim = claim_of(inquiry, row);

		if (claim)
			claim->is_own = true;
	}
	inquiry->has_baseline = true;
	inquiry->own_file = keep_first_file(inquiry, &reader->lines);
	return inquiry->own_file ? 0 : -ENOMEM;
}

static int list_claims(struct inquiry *inquiry, struct pl_v8_witness *const *baselines, int nr)
{
	int err = 0;

	pl_vec_for_each(row, &inquiry->lines->rows) {
		u64 position = pl_v8_position(row->line, row->discrim);
		struct claim *claim;

		if (!row->line || !row->discrim)
			continue;
		claim = pl_table_add(&inquiry->claims, &position);
		if (!claim)
			return -ENOMEM;
		claim->is_own = position == inquiry->start;
	}
	for (int i = 0; !err && i < nr; i++)
		err = mark_own_table(inquiry, baselines[i]);
	return err;
}

/* Each holder's score becomes the number of the positions in question that it has. */
static int find_holders(struct inquiry *inquiry)
{
	pl_table_for_each(struct claim, claim, &inquiry->claims) {
		int nr;

		if (claim->is_own)
			continue;
		claim->first = inquiry->holders.nr;
		if (pl_vec_reserve(&inquiry->holders, claim->first + PL_V8_MAX_HOLDERS))
			return -ENOMEM;
		nr = pl_v8_find_holders(inquiry->index, claim->position,
					inquiry->holders.at + claim->first, inquiry->diag);
		if (nr < 0)
			return nr;
		claim->nr = nr;
		inquiry->holders.nr += nr;
	}
	pl_vec_for_each(holder, &inquiry->holders)
		(*holder)->score = 0;
	pl_vec_for_each(holder, &inquiry->holders)
		(*holder)->score++;
	return 0;
}

/* How strongly @witness claims a position that it holds. 0 means that it proves nothing. */
static u64 strength(const struct inquiry *inquiry, const struct pl_v8_witness *witness)
{
	if (witness->identity == inquiry->name.identity)
		return 0;
	/*
	 * An optimised table also holds what was inlined into it, which may be the very function
	 * in question. It counts only if it is the smaller one, and the smallest is the innermost.
	 */
	if (witness->is_optimised) {
		if (witness->score < 2 || witness->nr_positions >= inquiry->claims.nr ||
		    witness->score * 2U < witness->nr_positions)
			return 0;
		return BIT_ULL(32) - witness->nr_positions;
	}
	if (witness->score >= 2)
		return BIT_ULL(32) + witness->score;
	return inquiry->has_baseline &&
	       (witness->script == inquiry->name.script || witness->nr_positions <= FEW_POSITIONS);
}

/* A tie leaves the position without an owner, though it is not the function's own. */
static void find_owner(const struct inquiry *inquiry, struct claim *claim)
{
	u64 best = 0;

	for (u32 i = 0; i < claim->nr; i++) {
		const struct pl_v8_witness *witness = inquiry->holders.at[claim->first + i];
		u64 next = strength(inquiry, witness);

		if (next > best)
			claim->owner = witness;
		else if (next == best && claim->owner &&
			 claim->owner->identity != witness->identity)
			claim->owner = NULL;
		best = max(best, next);
	}
	/* Without a baseline table, what nothing else accounts for may well be the function's. */
	if (!best && !inquiry->has_baseline && claim->position >= inquiry->start)
		claim->is_own = true;
}

/* An inlined function is named with the tier of the code that it is part of. */
static int name_owner(struct inquiry *inquiry, struct claim *claim)
{
	const struct pl_jit_reader *reader;
	struct pl_v8_name name;
	PL_SCOPED_BUFFER(text);
	int err = pl_v8_read(inquiry->index, claim->owner, &reader, inquiry->diag);

	if (err)
		return err;
	pl_v8_parse_string(reader->name, &name);
	pl_put_bytes(&text, inquiry->text, inquiry->name.prefix_size);
	pl_puts(&text, reader->name + name.prefix_size);
	if (!text.failed)
		claim->name = pl_pool_string(&inquiry->lines->strings, text.data, text.size);
	claim->file = keep_first_file(inquiry, &reader->lines);
	return claim->name && claim->file ? 0 : -ENOMEM;
}

/* Each owner is read once, for the first claim that it has. */
static int name_owners(struct inquiry *inquiry)
{
	struct named {
		const struct pl_v8_witness *owner;
		struct claim *first;
	} *named;
	struct pl_table owners __cleanup(pl_table_free) = PL_TABLE(struct named, owner);
	int err = 0;

	pl_table_for_each(struct claim, claim, &inquiry->claims) {
		if (err || !claim->owner)
			continue;
		named = pl_table_add(&owners, &claim->owner);
		if (!named)
			return -ENOMEM;
		if (!named->first) {
			named->first = claim;
			err = name_owner(inquiry, claim);
		}
		claim->name = named->first->name;
		claim->file = named->first->file;
	}
	return err;
}

/* It makes no claims where nothing was inlined, or where nothing can be told. */
static int settle_claims(struct inquiry *inquiry)
{
	struct pl_v8_witness *baselines[MAX_NAMESAKES];
	int nr = pl_v8_find_baselines(inquiry->index, &inquiry->name, baselines, MAX_NAMESAKES);
	int err;

	if (nr < 0 || nr == MAX_NAMESAKES ||
	    (nr && pl_v8_holds_all(inquiry->index, baselines[0], inquiry->lines, inquiry->start)))
		return min(nr, 0);
	err = list_claims(inquiry, baselines, nr);
	err = err ?: find_holders(inquiry);
	pl_table_for_each(struct claim, claim, &inquiry->claims) {
		if (!err && !claim->is_own)
			find_owner(inquiry, claim);
	}
	return err ?: name_owners(inquiry);
}

static void apply_claim(const struct inquiry *inquiry, struct pl_jit_line *row)
{
	const struct claim *claim = claim_of(inquiry, row);

	if (!claim)
		return;
	row->file = claim->file ?: inquiry->own_file;
	row->inlined = claim->name;
	if (!claim->is_own && !claim->owner)
		row->line = 0;
}

int pl_v8_find_inlined(struct pl_v8_index *index, const char *name, struct pl_jit_lines *lines,
		       struct pl_diag *diag)
{
	const struct pl_jit_line *first = lines->rows.at;
	struct inquiry inquiry = {
		.index = index,
		.lines = lines,
		.diag = diag,
		.text = name,
		.own_file = first->file,
		.claims = PL_TABLE(struct claim, position),
	};
	int err;

	if (!pl_v8_parse_string(name, &inquiry.name) || !inquiry.name.is_optimised)
		return 0;
	inquiry.start = pl_v8_position(inquiry.name.line, inquiry.name.column);
	/* The code begins with a check of the stack, which is placed at the function's start. */
	if (!inquiry.name.column && first->line == inquiry.name.line)
		inquiry.start = pl_v8_position(first->line, first->discrim);

	pl_v8_index_lock(index);
	err = settle_claims(&inquiry);
	pl_v8_index_unlock(index);
	pl_vec_for_each(row, &lines->rows) {
		if (!err)
			apply_claim(&inquiry, row);
	}
	pl_table_free(&inquiry.claims);
	pl_vec_free(&inquiry.holders);
	return err;
}
