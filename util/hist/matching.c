// SPDX-License-Identifier: GPL-2.0-only
/* Lists the functions of both recordings, by what stays the same, for pairing.c to pair. */
#include "util/base/text.h"
#include "util/hist/pairing.h"

struct known_symbol {
	const void *symbol;	/* or, for code without a name, its object */
	u32 candidate;		/* plus one */
};

struct lister {
	struct pl_matching *matching;
	struct pl_table candidates;
	struct pl_source_name source;
	struct pl_buffer text;
};

const char *pl_steady_object_name(const struct pl_frame *frame)
{
	if (frame->object->kind == PL_OBJECT_JIT && pl_starts_with(frame->object->name, "[JIT]"))
		return "[JIT]";
	return frame->object->name;
}

static const char *keep_text(struct lister *lister, const char *text)
{
	return pl_pool_string(&lister->matching->texts, text, strlen(text));
}

/* Leaves the name in the lister's ->text, and returns the file; or NULL without memory. */
static const char *describe(struct lister *lister, const struct pl_frame *frame,
			    struct pl_candidate_key *key)
{
	const struct pl_frame_symbol *symbol = frame->symbol;
	const char *object = pl_steady_object_name(frame);
	struct pl_source_name *source = &lister->source;

	if (!symbol) {
		pl_printf(&lister->text, *object == '[' ? "%s" : "[%s]", object);
		return object;
	}
	if (frame->object->kind != PL_OBJECT_JIT) {
		pl_put_unnumbered_name(&lister->text, symbol->name);
		return object;
	}
	if (frame->origin) {
		pl_put_unnumbered_name(&lister->text, symbol->name);
		key->line = symbol->line;
		key->column = symbol->column;
		return symbol->file ?: "";
	}
	if (pl_parse_source_name(source, symbol->name) < 0)
		return NULL;
	pl_put_unnumbered_name(&lister->text, pl_buffer_string(&source->function));
	key->line = source->line;
	key->column = source->column;
	return pl_buffer_string(&source->file);
}

static struct pl_candidate *add_candidate(struct lister *lister, const struct pl_frame *frame,
					  enum pl_side side)
{
	struct pl_candidate_key key = { .side = side };
	const char *file = describe(lister, frame, &key);
	struct pl_candidate *candidate;

	key.name = keep_text(lister, pl_buffer_string(&lister->text));
	key.file = file ? keep_text(lister, file) : NULL;
	lister->text.size = 0;
	if (!key.name || !key.file || lister->text.failed)
		return NULL;
	candidate = pl_table_add(&lister->candidates, &key);
	if (!candidate)
		return NULL;
	if (!candidate->frame)
		candidate->frame = frame;
	else if (!frame->symbol || !candidate->frame->symbol ||
		 strcmp(candidate->frame->symbol->name, frame->symbol->name))
		candidate->has_several_names = true;
	return candidate;
}

/* At first, ->of_frame holds the numbers of the candidates. */
static int list_side(struct lister *lister, const struct pl_profile *profile,
		     const struct pl_used_frames *used, enum pl_side side)
{
	struct pl_table symbols __cleanup(pl_table_free) = PL_TABLE(struct known_symbol, symbol);
	u32 *of_frame = calloc(pl_profile_nr_ids(profile) + 1, sizeof(*of_frame));

	lister->matching->of_frame[side] = of_frame;
	if (!of_frame)
		return -ENOMEM;
	pl_vec_for_each(id, &used->ids) {
		const struct pl_frame *frame = pl_profile_frame(profile, *id);
		const void *symbol = frame->symbol ?: (const void *)frame->object;
		struct known_symbol *known = pl_table_add(&symbols, &symbol);

		if (!known)
			return -ENOMEM;
		if (!known->candidate) {
			const struct pl_candidate *candidate = add_candidate(lister, frame, side);

			if (!candidate)
				return -ENOMEM;
			known->candidate = pl_table_number(&lister->candidates, candidate) + 1;
		}
		of_frame[*id] = known->candidate - 1;
	}
	return 0;
}

static int add_function(struct pl_matching *matching, struct pl_candidate *candidate)
{
	const struct pl_frame *frame = candidate->frame;
	struct pl_match match = {
		.name = candidate->key.name,
		.object = pl_steady_object_name(frame),
		.frame = frame,
		.side = candidate->key.side,
	};

	if (frame->symbol && !candidate->has_several_names)
		match.name = frame->symbol->name;
	candidate->function = matching->functions.nr;
	if (candidate->partner)
		candidate->partner->function = candidate->function;
	return pl_vec_push(&matching->functions, match);
}

static int number_functions(struct lister *lister, const struct pl_used_frames *used)
{
	struct pl_matching *matching = lister->matching;

	pl_table_for_each(struct pl_candidate, candidate, &lister->candidates) {
		if ((candidate->key.side == PL_NEW || !candidate->partner) &&
		    add_function(matching, candidate))
			return -ENOMEM;
	}
	for (int side = 0; side < PL_NR_SIDES; side++) {
		pl_vec_for_each(id, &used[side].ids) {
			u32 *number = &matching->of_frame[side][*id];
			const struct pl_candidate *candidate;

			candidate = pl_table_at(&lister->candidates, *number);
			*number = candidate->function;
		}
	}
	return 0;
}

int pl_match_functions(struct pl_matching *matching, const struct pl_profile *old,
		       const struct pl_profile *new)
{
	struct lister lister = {
		.matching = matching,
		.candidates = PL_TABLE(struct pl_candidate, key),
	};
	struct pl_used_frames used[PL_NR_SIDES] = {};
	int err = pl_used_frames_list(&used[PL_OLD], old, PL_NO_EVENT);

	err = err ?: pl_used_frames_list(&used[PL_NEW], new, PL_NO_EVENT);
	err = err ?: list_side(&lister, old, &used[PL_OLD], PL_OLD);
	err = err ?: list_side(&lister, new, &used[PL_NEW], PL_NEW);
	err = err ?: pl_pair_candidates(&lister.candidates);
	err = err ?: number_functions(&lister, used);
	pl_used_frames_free(&used[PL_OLD]);
	pl_used_frames_free(&used[PL_NEW]);
	pl_table_free(&lister.candidates);
	pl_source_name_free(&lister.source);
	pl_buffer_free(&lister.text);
	return err;
}

void pl_matching_free(struct pl_matching *matching)
{
	pl_vec_free(&matching->functions);
	free(matching->of_frame[PL_OLD]);
	free(matching->of_frame[PL_NEW]);
	pl_pool_free(&matching->texts);
	*matching = (struct pl_matching){};
}
