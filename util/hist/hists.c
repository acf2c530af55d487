// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/parallel.h"
#include "util/hist/row-sums.h"

struct node {
	struct node_key {
		const void *name;
		u64 address;
	} key;
};

static struct node_key node_key_of(const struct pl_frame *frame)
{
	struct node_key key;

	memset(&key, 0, sizeof(key));
	if (!frame->symbol) {
		key.name = frame->object;
		key.address = frame->ip;
	} else if (frame->outer) {
		/* An inlined function goes by its name alone, wherever it was inlined. */
		key.name = frame->symbol->name;
	} else {
		key.name = frame->symbol;
	}
	return key;
}

static int find_nodes(struct pl_hists *hists, const struct pl_used_frames *used)
{
	struct pl_table nodes __cleanup(pl_table_free) = PL_TABLE(struct node, key);

	hists->node_of_frame = calloc(pl_profile_nr_ids(hists->profile) + 1, sizeof(u32));
	if (!hists->node_of_frame)
		return -ENOMEM;
	pl_vec_for_each(id, &used->ids) {
		struct node_key key = node_key_of(pl_profile_frame(hists->profile, *id));
		struct node *node = pl_table_add(&nodes, &key);

		if (!node)
			return -ENOMEM;
		hists->node_of_frame[*id] = pl_table_number(&nodes, node);
	}
	hists->nr_nodes = nodes.nr;
	return 0;
}

struct pl_cell pl_row_cell(const struct pl_hists *hists, const struct pl_row *row, size_t index)
{
	const struct pl_stack *first = hists->contexts.firsts.at[row->key.context];
	const struct pl_value *of_sample = pl_stack_values(first);
	const struct pl_value *of_frame = pl_class_values(&hists->classes, row->key.class);
	const struct pl_sort_key *key = hists->profile->options.sort.keys[index];
	const struct pl_frame *frame = hists->classes.firsts.at[row->key.class];
	const char *comm = NULL;

	/* If no key looks at frames, all rows have one class, whose frame is not the row's own. */
	if (!hists->classes.keys.nr)
		frame = pl_profile_frame(hists->profile, first->leaf);
	if (hists->comm_key >= 0)
		comm = of_sample[hists->value_of_key[hists->comm_key]].pointer;
	return (struct pl_cell){
		.value = (key->of_sample ? of_sample : of_frame)[hists->value_of_key[index]],
		.frame = frame,
		.thread_name = first->thread_name,
		.comm = comm,
		.nr_samples = row->self.count,
	};
}

static int compare_weights(const struct pl_hists *hists, const struct pl_row *a,
			   const struct pl_row *b)
{
	const struct pl_hists_plan *plan = &hists->plan;

	if (a->total.period != b->total.period)
		return cmp_int(b->total.period, a->total.period);
	/* Of equals, a caller goes above its callee. */
	if (plan->children && plan->graphs && a->max_depth != b->max_depth)
		return (a->max_depth > b->max_depth) == plan->callers_first ? -1 : 1;
	return cmp_int(b->self.period, a->self.period);
}

/* Most keys are equal in rows of equal weight, and equal values are quick to see. */
static int compare_keys(const struct pl_hists *hists, const struct pl_row *a,
			const struct pl_row *b)
{
	const struct pl_sort_order *sort = &hists->profile->options.sort;
	const struct pl_value *of_a = pl_stack_values(hists->contexts.firsts.at[a->key.context]);
	const struct pl_value *of_b = pl_stack_values(hists->contexts.firsts.at[b->key.context]);
	int order = 0;

	for (size_t i = 0; !order && i < sort->nr; i++) {
		size_t place = hists->value_of_key[i];
		struct pl_cell x, y;

		if (sort->keys[i]->of_sample ? !memcmp(&of_a[place], &of_b[place], sizeof(*of_a)) :
					       a->key.class == b->key.class)
			continue;
		x = pl_row_cell(hists, a, i);
		y = pl_row_cell(hists, b, i);
		order = sort->keys[i]->compare(&x, &y);
	}
	return order;
}

static int compare_rows(u32 left, u32 right, const void *context)
{
	const struct pl_hists *hists = context;
	const struct pl_row *a = pl_table_at(&hists->all, left);
	const struct pl_row *b = pl_table_at(&hists->all, right);
	int order = cmp_int(pl_row_event(hists, a), pl_row_event(hists, b));

	order = order ?: compare_weights(hists, a, b);
	order = order ?: compare_keys(hists, a, b);
	return order ?: cmp_int(a->arrival, b->arrival);
}

/* Rows that the limit hides are left out first, so they cost nothing to sort. */
static int sort_rows(struct pl_hists *hists)
{
	for (u32 number = 0; number < hists->all.nr; number++) {
		if (pl_row_is_shown(hists, pl_table_at(&hists->all, number)) &&
		    pl_vec_push(&hists->shown, number))
			return -ENOMEM;
	}
	return pl_sort_numbers(hists->shown.at, hists->shown.nr, compare_rows, hists);
}

static void place_values(struct pl_hists *hists)
{
	const struct pl_sort_order *sort = &hists->profile->options.sort;
	u8 nr_of_sample = 0, nr_of_frame = 0;

	for (size_t i = 0; i < sort->nr; i++)
		hists->value_of_key[i] = sort->keys[i]->of_sample ? nr_of_sample++ : nr_of_frame++;
	hists->comm_key = pl_sort_order_find(sort, "comm");
}

static int build_tree(struct pl_hists *hists)
{
	const struct pl_tree_plan plan = {
		.stacks = &hists->profile->stacks,
		.roots = hists->contexts.of_stack,
		.callers_first = hists->plan.callers_first,
		/* Without children, a stack counts for one row only, so sharing saves nothing. */
		.unshared = !hists->plan.children,
	};

	return pl_stack_tree_build(&hists->tree, &plan);
}

int pl_hists_build(struct pl_hists *hists, const struct pl_profile *profile,
		  const struct pl_hists_plan *plan, struct pl_diag *diag)
{
	PL_SCOPED_USED_FRAMES(used);
	int err;

	*hists = (struct pl_hists){
		.profile = profile,
		.plan = *plan,
		.all = PL_TABLE(struct pl_row, key),
	};
	place_values(hists);
	err = pl_used_frames_list(&used, profile, PL_NO_EVENT);
	err = err ?: pl_classes_find(&hists->classes, profile, &used, plan->children, diag);
	err = err ?: pl_contexts_find(&hists->contexts, profile);
	err = err ?: build_tree(hists);
	err = err ?: pl_hists_add_up(hists);
	if (!err && plan->graphs)
		err = pl_hists_find_runs(hists);
	if (!err && hists->runs)
		err = find_nodes(hists, &used);
	return err ?: sort_rows(hists);
}

void pl_hists_free(struct pl_hists *hists)
{
	pl_contexts_free(&hists->contexts);
	pl_classes_free(&hists->classes);
	pl_stack_tree_free(&hists->tree);
	pl_table_free(&hists->all);
	pl_vec_free(&hists->shown);
	free(hists->node_of_frame);
	free(hists->runs);
	*hists = (struct pl_hists){};
}
