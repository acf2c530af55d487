// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/text.h"
#include "util/base/warnings.h"
#include "util/hist/diff.h"
#include "util/hist/key-parts.h"

#define MIN_REGRESSION_PERCENT 1.0

/* The identity of a row. It ends after as many cells as there are keys. */
struct row_key {
	u64 function;	/* its number in the matching plus one, if a key looks at functions */
	const char *cells[PL_MAX_SORT_KEYS];
};

struct builder {
	struct pl_diff *diff;
	const struct pl_sort_order *sort;
	bool by_function;
	struct pl_hists hists[PL_NR_SIDES];
	struct pl_matching matching;
	struct pl_buffer text;
};

static bool count_alike(const struct pl_profile_event *a, const struct pl_profile_event *b)
{
	const struct pl_attr *x = &a->event->attr, *y = &b->event->attr;

	if (!strcmp(a->name, b->name))
		return true;
	if (pl_event_counts_cpu_time(a->event) && pl_event_counts_cpu_time(b->event))
		return true;
	/* Only these numbers mean the same on every machine and after every boot. */
	return x->type == y->type && (u32)x->config == (u32)y->config &&
	       (x->type == PERF_TYPE_HARDWARE || x->type == PERF_TYPE_HW_CACHE);
}

static const struct pl_profile_event *find_alike(const struct pl_profile *profile,
						 const struct pl_profile_event *wanted)
{
	const struct pl_profile_event *found = NULL;

	pl_vec_for_each(event, &profile->events) {
		if (event->total.count && !strcmp(event->name, wanted->name))
			return event;
		if (!found && event->total.count && count_alike(event, wanted))
			found = event;
	}
	return found;
}

static const char *list_events(struct pl_buffer *out, const struct pl_profile *profile)
{
	pl_vec_for_each(event, &profile->events) {
		if (event->total.count)
			pl_printf(out, "%s%s", out->size ? ", " : "", event->name);
	}
	return out->size ? pl_buffer_string(out) : "no event";
}

static int refuse_events(const struct pl_profile *old, const struct pl_profile *new,
			 struct pl_diag *diag)
{
	PL_SCOPED_BUFFER(old_events);
	PL_SCOPED_BUFFER(new_events);

	return pl_fail_refused(diag,
			       "%s has samples of %s and %s of %s, and different events cannot be compared; record both with the same -e",
			       old->session->rec.file.path, list_events(&old_events, old),
			       new->session->rec.file.path, list_events(&new_events, new));
}

int pl_find_same_event(const struct pl_profile *old, const struct pl_profile *new,
		       const struct pl_profile_event *event, const struct pl_profile_event **same,
		       struct pl_diag *diag)
{
	*same = find_alike(old, event);
	return *same ? 0 : refuse_events(old, new, diag);
}

static void warn_of_lone_events(const struct pl_profile *profile, const struct pl_profile *other,
				struct pl_diag *diag)
{
	pl_vec_for_each(event, &profile->events) {
		if (event->total.count && !find_alike(other, event))
			pl_warn(diag, PL_WARN_EVENT_NOT_COMPARED,
				"%s: the samples of %s are left out, since %s has none to compare them with",
				profile->session->rec.file.path, event->name,
				other->session->rec.file.path);
	}
}

static int pair_events(struct pl_diff *diff, struct pl_diag *diag)
{
	const struct pl_profile *old = diff->profiles[PL_OLD], *new = diff->profiles[PL_NEW];

	pl_vec_for_each(event, &new->events) {
		struct pl_diff_event pair = {};

		pair.sides[PL_NEW] = event;
		pair.sides[PL_OLD] = event->total.count ? find_alike(old, event) : NULL;
		if (pair.sides[PL_OLD] && pl_vec_push(&diff->events, pair))
			return -ENOMEM;
	}
	if (!diff->events.nr)
		return refuse_events(old, new, diag);
	warn_of_lone_events(old, new, diag);
	warn_of_lone_events(new, old, diag);
	return 0;
}

/* The keys that name a function show it as the matching does, so both sides read the same. */
static void put_cell(struct builder *builder, const struct pl_sort_key *key,
		     const struct pl_cell *cell, const struct pl_match *match)
{
	const struct pl_hists *hists = &builder->hists[match->side];
	struct pl_buffer *text = &builder->text;

	if (key->flags & PL_KEY_LEVEL)
		pl_put_level_mark(text, pl_frame_level(match->frame));
	if (key->flags & PL_KEY_OBJECT)
		pl_puts_safe(text, builder->by_function ? match->object :
							  pl_steady_object_name(cell->frame));
	else if (key->flags & PL_KEY_LOCATIONS)
		pl_put_location(text, pl_location_of(&hists->classes.locations, match->frame),
				hists->profile->options.key_options.full_source_path);
	else if (key->flags & PL_KEY_FUNCTION)
		pl_puts_safe(text, match->name);
	else
		key->put(text, cell);
}

static int find_key(struct builder *builder, enum pl_side side, const struct pl_row *row,
		    struct row_key *key)
{
	const struct pl_hists *hists = &builder->hists[side];
	const struct pl_frame *frame = hists->classes.firsts.at[row->key.class];
	u32 function = builder->matching.of_frame[side][frame->id];

	key->function = builder->by_function ? function + 1 : 0;
	for (size_t i = 0; i < builder->sort->nr; i++) {
		struct pl_cell cell = pl_row_cell(hists, row, i);
		const char *text;

		builder->text.size = 0;
		put_cell(builder, builder->sort->keys[i], &cell,
			 &builder->matching.functions.at[function]);
		text = pl_buffer_string(&builder->text);
		key->cells[i] = pl_pool_string(&builder->diff->texts, text, strlen(text));
		if (!key->cells[i] || builder->text.failed)
			return -ENOMEM;
	}
	return 0;
}

static int add_row(struct builder *builder, struct pl_diff_event *event, const struct row_key *key)
{
	struct pl_pool *texts = &builder->diff->texts;
	long number = pl_pool_add(texts, key->cells, builder->sort->nr * sizeof(key->cells[0]));
	struct pl_diff_row row = {};

	if (number < 0)
		return number;
	row.cells = (const void *)texts->items.at[number].data;
	return pl_vec_push(&event->rows, row);
}

static int add_side(struct builder *builder, struct pl_diff_event *event, enum pl_side side,
		    struct pl_table *known)
{
	const struct pl_hists *hists = &builder->hists[side];

	for (size_t i = 0; i < hists->shown.nr; i++) {
		const struct pl_row *row = pl_shown_row(hists, i);
		struct pl_change *change;
		struct row_key key;
		const void *entry;

		if (pl_row_event(hists, row) != event->sides[side]->counts_as)
			continue;
		entry = find_key(builder, side, row, &key) ? NULL : pl_table_add(known, &key);
		if (!entry || (known->nr > event->rows.nr && add_row(builder, event, &key)))
			return -ENOMEM;
		change = &event->rows.at[pl_table_number(known, entry)].change;
		pl_weight_add(side == PL_OLD ? &change->old : &change->new, row->self);
	}
	return 0;
}

static void test_rows(struct pl_diff_event *event)
{
	struct pl_diff_row *total = &event->total;
	size_t nr_tested = 0;

	total->change.old = event->sides[PL_OLD]->total;
	total->change.new = event->sides[PL_NEW]->total;
	total->p_value = pl_change_p_value(total->change, total->change);
	total->is_significant = pl_is_significant(total->p_value, 1);
	pl_vec_for_each(row, &event->rows)
		nr_tested += pl_change_is_testable(row->change);
	pl_vec_for_each(row, &event->rows) {
		row->p_value = pl_change_p_value(row->change, total->change);
		row->is_significant = pl_is_significant(row->p_value, nr_tested);
	}
}

static int add_rows(struct builder *builder, struct pl_diff_event *event)
{
	size_t key_size = offsetof(struct row_key, cells) + builder->sort->nr * sizeof(char *);
	struct pl_table known __cleanup(pl_table_free) = {
		.key_size = key_size,
		.entry_size = key_size,
	};
	int err = add_side(builder, event, PL_NEW, &known);

	err = err ?: add_side(builder, event, PL_OLD, &known);
	if (!err)
		test_rows(event);
	return err;
}

int pl_diff_build(struct pl_diff *diff, const struct pl_profile *old, const struct pl_profile *new,
		  struct pl_diag *diag)
{
	const struct pl_hists_plan flat = {};
	struct builder builder = {
		.diff = diff,
		.sort = &new->options.sort,
		.by_function = pl_sort_order_flags(&new->options.sort) & PL_KEY_FUNCTION,
	};
	int err;

	diff->profiles[PL_OLD] = old;
	diff->profiles[PL_NEW] = new;
	err = pair_events(diff, diag);
	err = err ?: pl_hists_build(&builder.hists[PL_OLD], old, &flat, diag);
	err = err ?: pl_hists_build(&builder.hists[PL_NEW], new, &flat, diag);
	err = err ?: pl_match_functions(&builder.matching, old, new);
	pl_vec_for_each(event, &diff->events)
		err = err ?: add_rows(&builder, event);
	pl_hists_free(&builder.hists[PL_OLD]);
	pl_hists_free(&builder.hists[PL_NEW]);
	pl_matching_free(&builder.matching);
	pl_buffer_free(&builder.text);
	return err;
}

void pl_diff_free(struct pl_diff *diff)
{
	pl_vec_for_each(event, &diff->events)
		pl_vec_free(&event->rows);
	pl_vec_free(&diff->events);
	pl_pool_free(&diff->texts);
}

bool pl_diff_is_regression(const struct pl_diff_event *event, const struct pl_diff_row *row,
			   double percent)
{
	double growth = 100 * pl_change_amount(row->change);

	return row->is_significant && growth > percent * (double)row->change.old.period &&
	       growth >= MIN_REGRESSION_PERCENT * (double)event->total.change.old.period;
}
