// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/text.h"
#include "util/base/warnings.h"
#include "util/hist/diff.h"
#include "util/hist/key-parts.h"

#define MIN_REGRESSION_PERCENT	1.0
#define IN_USER			BIT_ULL(PL_ATTR_EXCLUDE_USER)
#define IN_KERNEL		BIT_ULL(PL_ATTR_EXCLUDE_KERNEL)

/* The identity of a row. It ends after as many cells as there are keys. */
struct row_key {
	u64 function;	/* its number in the matching plus one, if a key looks at functions */
	const char *cells[PL_MAX_SORT_KEYS];
};

struct builder {
	struct pl_diff *diff;
	const struct pl_sort_order *sort;
	bool by_function;
	/* Copies that borrow all from the diff's profiles, but may have one more key. */
	struct pl_profile profiles[PL_NR_SIDES];
	struct pl_hists hists[PL_NR_SIDES];
	struct pl_matching matching;
	struct pl_buffer text;
};

/* How well the samples of two events compare. The later is the better. */
enum likeness { UNLIKE, BOTH_IN_KERNEL, BOTH_IN_USER, SAME_LEVELS, SAME_NAME };

static bool count_alike(const struct pl_event *a, const struct pl_event *b)
{
	const struct pl_attr *x = &a->attr, *y = &b->attr;

	if (pl_attr_has(x, PL_ATTR_EXCLUDE_HOST) != pl_attr_has(y, PL_ATTR_EXCLUDE_HOST))
		return false;
	if (pl_event_counts_cpu_time(a) && pl_event_counts_cpu_time(b))
		return true;
	/* Only these numbers mean the same on every machine and after every boot. */
	return x->type == y->type && (u32)x->config == (u32)y->config &&
	       (x->type == PERF_TYPE_HARDWARE || x->type == PERF_TYPE_HW_CACHE);
}

/* The privilege levels at which @event counts, as IN_USER and IN_KERNEL. */
static u64 levels_of(const struct pl_profile_event *event)
{
	return ~event->event->attr.flags & (IN_USER | IN_KERNEL);
}

static enum likeness likeness_of(const struct pl_profile_event *a, const struct pl_profile_event *b)
{
	u64 common = levels_of(a) & levels_of(b);

	if (!a->total.count || !b->total.count)
		return UNLIKE;
	if (!strcmp(a->name, b->name))
		return SAME_NAME;
	if (!count_alike(a->event, b->event))
		return UNLIKE;
	if (levels_of(a) == levels_of(b))
		return SAME_LEVELS;
	if (common & IN_USER)
		return BOTH_IN_USER;
	return common ? BOTH_IN_KERNEL : UNLIKE;
}

/* Returns the first event of @profile that is as @alike to @wanted, and not @is_taken; or NULL. */
static const struct pl_profile_event *find_alike(const struct pl_profile *profile,
						 const struct pl_profile_event *wanted,
						 enum likeness alike, const bool *is_taken)
{
	for (size_t i = 0; i < profile->events.nr; i++) {
		const struct pl_profile_event *event = &profile->events.at[i];

		if (!(is_taken && is_taken[i]) && likeness_of(event, wanted) == alike)
			return event;
	}
	return NULL;
}

static const char *describe_levels(const struct pl_profile_event *event)
{
	if (levels_of(event) == IN_USER)
		return "only user code";
	if (levels_of(event) == IN_KERNEL)
		return "only the kernel";
	return levels_of(event) ? "user code and the kernel" : "only the hypervisor";
}

static void warn_of_levels(const struct pl_profile *old, const struct pl_profile_event *of_old,
			   const struct pl_profile *new, const struct pl_profile_event *of_new,
			   struct pl_diag *diag)
{
	if (levels_of(of_old) != levels_of(of_new))
		pl_warn(diag, PL_WARN_EVENT_NOT_COMPARED,
			"%s: %s counts %s, but in %s, %s counts %s, so some samples have none to compare them with; record both with the same -e, and as the same user",
			old->session->rec.file.path, of_old->name, describe_levels(of_old),
			new->session->rec.file.path, of_new->name, describe_levels(of_new));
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
	*same = NULL;
	for (enum likeness alike = SAME_NAME; !*same && alike != UNLIKE; alike--)
		*same = find_alike(old, event, alike, NULL);
	if (!*same)
		return refuse_events(old, new, diag);
	warn_of_levels(old, *same, new, event, diag);
	return 0;
}

static void warn_of_lone_events(const struct pl_profile *profile, const bool *is_paired,
				const struct pl_profile *other, struct pl_diag *diag)
{
	for (size_t i = 0; i < profile->events.nr; i++) {
		if (profile->events.at[i].total.count && !is_paired[i])
			pl_warn(diag, PL_WARN_EVENT_NOT_COMPARED,
				"%s: the samples of %s are left out, since %s has none to compare them with",
				profile->session->rec.file.path, profile->events.at[i].name,
				other->session->rec.file.path);
	}
}

static int in_recorded_order(const void *left, const void *right)
{
	const struct pl_diff_event *a = left, *b = right;

	return cmp_int(a->sides[PL_NEW]->counts_as, b->sides[PL_NEW]->counts_as);
}

/* The best pairs are made first, and no event is in two. */
static int pair_events(struct pl_diff *diff, struct pl_diag *diag)
{
	const struct pl_profile *old = diff->profiles[PL_OLD], *new = diff->profiles[PL_NEW];
	bool *old_is_paired __autofree = calloc(old->events.nr + 1, sizeof(bool));
	bool *new_is_paired __autofree = calloc(new->events.nr + 1, sizeof(bool));

	if (!old_is_paired || !new_is_paired)
		return -ENOMEM;
	for (enum likeness alike = SAME_NAME; alike != UNLIKE; alike--) {
		for (size_t i = 0; i < new->events.nr; i++) {
			struct pl_diff_event pair = { .sides[PL_NEW] = &new->events.at[i] };

			if (new_is_paired[i])
				continue;
			pair.sides[PL_OLD] = find_alike(old, pair.sides[PL_NEW], alike,
							old_is_paired);
			if (!pair.sides[PL_OLD])
				continue;
			if (pl_vec_push(&diff->events, pair))
				return -ENOMEM;
			old_is_paired[pair.sides[PL_OLD] - old->events.at] = true;
			new_is_paired[i] = true;
		}
	}
	if (!diff->events.nr)
		return refuse_events(old, new, diag);
	pl_vec_sort(&diff->events, in_recorded_order);
	pl_vec_for_each(pair, &diff->events)
		warn_of_levels(old, pair->sides[PL_OLD], new, pair->sides[PL_NEW], diag);
	warn_of_lone_events(old, old_is_paired, new, diag);
	warn_of_lone_events(new, new_is_paired, old, diag);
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

		/* A key such as weight shows a sum, which would differ between the two runs. */
		cell.nr_samples = 1;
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

static int gather_side(struct builder *builder, enum pl_side side, struct pl_diag *diag)
{
	struct pl_profile *profile = &builder->profiles[side];
	const struct pl_hists_plan flat = {};
	int err;

	*profile = *builder->diff->profiles[side];
	err = pl_sort_order_check(builder->sort, profile->session, 0, diag);
	/* Functions may share a source, yet each is followed to its own place in the other run. */
	if (!err && !builder->by_function &&
	    (pl_sort_order_flags(builder->sort) & PL_KEY_LOCATIONS))
		err = pl_sort_order_add(&profile->options.sort, "function", diag);
	return err ?: pl_hists_build(&builder->hists[side], profile, &flat, diag);
}

int pl_diff_build(struct pl_diff *diff, const struct pl_profile *old, const struct pl_profile *new,
		  struct pl_diag *diag)
{
	struct builder builder = {
		.diff = diff,
		.sort = &new->options.sort,
		.by_function = pl_sort_order_flags(&new->options.sort) & PL_KEY_FUNCTION,
	};
	int err;

	diff->profiles[PL_OLD] = old;
	diff->profiles[PL_NEW] = new;
	err = pair_events(diff, diag);
	err = err ?: gather_side(&builder, PL_OLD, diag);
	err = err ?: gather_side(&builder, PL_NEW, diag);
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
