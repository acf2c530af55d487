// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/parallel.h"
#include "util/hist/fields.h"
#include "util/hist/peers.h"
#include "util/hist/row-order.h"

/* Of rows with equal children, a caller goes above its callee. */
static int compare_depths(const struct pl_hists *hists, const struct pl_row *a,
			  const struct pl_row *b)
{
	const struct pl_hists_plan *plan = &hists->plan;

	if (!plan->children || !plan->graphs || a->max_depth == b->max_depth)
		return 0;
	return (a->max_depth > b->max_depth) == plan->callers_first ? -1 : 1;
}

static int compare_weights(const struct pl_hists *hists, const struct pl_row *a,
			   const struct pl_row *b)
{
	if (a->total.period != b->total.period)
		return cmp_int(b->total.period, a->total.period);
	return compare_depths(hists, a, b) ?: cmp_int(b->self.period, a->self.period);
}

/* Most keys are equal in rows of equal weight, and equal values are quick to see. */
static inline int compare_key(const struct pl_hists *hists, const struct pl_row *a,
			      const struct pl_row *b, size_t index)
{
	const struct pl_sort_key *key = hists->profile->options.sort.keys[index];
	const struct pl_value *of_a = pl_stack_values(hists->contexts.firsts.at[a->key.context]);
	const struct pl_value *of_b = pl_stack_values(hists->contexts.firsts.at[b->key.context]);
	size_t place = hists->value_of_key[index];
	struct pl_cell x, y;

	if (key->of_sample ? !memcmp(&of_a[place], &of_b[place], sizeof(*of_a)) :
			     a->key.class == b->key.class)
		return 0;
	x = pl_row_cell(hists, a, index);
	y = pl_row_cell(hists, b, index);
	return key->compare(&x, &y);
}

static int compare_keys(const struct pl_hists *hists, const struct pl_row *a,
			const struct pl_row *b)
{
	int order = 0;

	for (size_t i = 0; !order && i < hists->profile->options.sort.nr; i++)
		order = compare_key(hists, a, b, i);
	return order;
}

static int compare_in_event(const struct pl_hists *hists, const struct pl_column *column,
			    const struct pl_row *a, const struct pl_row *b, u32 event)
{
	double of_a = pl_column_value(column, hists, pl_row_peer(hists, a, event));
	double of_b = pl_column_value(column, hists, pl_row_peer(hists, b, event));

	return cmp_int(of_b, of_a);
}

/* In a group, the other members break ties. */
static int compare_numbers(const struct pl_hists *hists, const struct pl_column *column,
			   const struct pl_row *a, const struct pl_row *b)
{
	const struct pl_profile_events *events = &hists->profile->events;
	u32 leader = pl_row_leader(hists, a), member = leader + hists->plan.ordering_member;
	int order = 0;

	if (column->needs_children && !hists->plan.children)
		return 0;
	if (member < events->nr && events->at[member].leader == leader)
		order = compare_in_event(hists, column, a, b, member);
	for (member = leader; member < events->nr && events->at[member].leader == leader; member++)
		order = order ?: compare_in_event(hists, column, a, b, member);
	if (!order && column->needs_children)
		order = compare_depths(hists, a, b);
	return order;
}

static int compare_fields(const struct pl_hists *hists, const struct pl_row *a,
			  const struct pl_row *b)
{
	int order = 0;

	pl_vec_for_each(field, hists->plan.order) {
		/* The upper levels of a hierarchy have only some of the keys. */
		if (field->numbers)
			order = compare_numbers(hists, field->numbers, a, b);
		else if (field->key < hists->profile->options.sort.nr)
			order = compare_key(hists, a, b, field->key);
		if (order)
			break;
	}
	return order;
}

static int compare_rows(u32 left, u32 right, const void *context)
{
	const struct pl_hists *hists = context;
	const struct pl_row *a = pl_table_at(&hists->all, left);
	const struct pl_row *b = pl_table_at(&hists->all, right);
	int order = cmp_int(pl_row_leader(hists, a), pl_row_leader(hists, b));

	if (hists->plan.order) {
		order = order ?: compare_fields(hists, a, b);
	} else {
		order = order ?: compare_weights(hists, a, b);
		order = order ?: compare_keys(hists, a, b);
	}
	return order ?: cmp_int(a->arrival, b->arrival);
}

/* As in perf, a line of a group's table is held against the limit by the leader's share. */
static bool is_shown(const struct pl_hists *hists, const struct pl_row *row)
{
	if (!hists->next_peer || pl_row_event(hists, row) == pl_row_leader(hists, row))
		return pl_row_is_shown(hists, row);
	return hists->plan.min_percent <= 0 && pl_row_first_peer(hists, row) == row;
}

/* Rows that the limit hides are left out first, so they cost nothing to sort. */
int pl_hists_sort_rows(struct pl_hists *hists)
{
	for (u32 number = 0; number < hists->all.nr; number++) {
		if (is_shown(hists, pl_table_at(&hists->all, number)) &&
		    pl_vec_push(&hists->shown, number))
			return -ENOMEM;
	}
	return pl_sort_numbers(hists->shown.at, hists->shown.nr, compare_rows, hists);
}

