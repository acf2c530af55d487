// SPDX-License-Identifier: GPL-2.0-only
/*
 * A sample counts for the row of its own address and, with children, once for each row that its
 * chain passes through. Its own row's call graph has its whole chain. Any other row's has the chain
 * from the first frame of that row on.
 *
 * So a walk goes down the tree, and *opens* a row at the first node of its class on the path. When
 * the walk leaves that node, all the stacks below it count for the row in one step. A frame that
 * many stacks share is thus visited only once.
 */
#include "util/base/parallel.h"
#include "util/hist/row-sums.h"

#define MIN_SLICE_SIZE	4096
#define NO_ROW		UINT32_MAX

/* What a worker knows of a class. */
struct class_state {
	u32 depth;	/* of the node that has its row open, plus one; or 0 */
	u32 first;	/* the first stack below that node that is not in a run yet */
	u32 context;	/* for which ->row is known, plus one; or 0 */
	u32 row;
};

/* A node on the path from the root to the stack at hand. */
struct open_node {
	u32 class;	/* whose row it opened; or PL_NO_CLASS */
	/* Of the stacks below it so far: the greatest depth, and the least number. */
	u32 max_depth, earliest;
};

struct row_run {
	u32 row;
	struct pl_run run;
};

struct worker {
	struct class_state *classes;
	PL_VEC(struct open_node) path;
	u32 context;
	PL_VEC(struct pl_row) sums;	/* of the slice; one row may be here several times */
	PL_VEC(struct row_run) runs;
};

struct walk {
	struct pl_hists *hists;
	bool finds_runs;
	PL_PER_WORKER(struct worker) workers;
};

/* The worker's sum for @class in the context at hand; NULL without memory. */
static inline struct pl_row *sum_of(struct worker *worker, u32 class)
{
	struct class_state *state = &worker->classes[class];

	if (unlikely(state->context != worker->context + 1)) {
		struct pl_row empty = {
			.key = { .context = worker->context, .class = class },
			.arrival = UINT64_MAX,
		};

		if (pl_vec_push(&worker->sums, empty))
			return NULL;
		state->context = worker->context + 1;
		state->row = worker->sums.nr - 1;
	}
	return &worker->sums.at[state->row];
}

/* A group's table has the graphs of its leader. */
static bool has_graph(const struct pl_hists *hists, const struct pl_row *row)
{
	if (pl_row_event(hists, row) != pl_row_leader(hists, row))
		return false;
	return row->total.period >= pl_row_threshold(hists, row) && pl_row_is_shown(hists, row);
}

/* Keeps @run if the row of @class has a call graph. */
static inline int add_run(const struct walk *walk, struct worker *worker, u32 class,
			  struct pl_run run)
{
	struct class_state *state = &worker->classes[class];

	if (unlikely(state->context != worker->context + 1)) {
		struct pl_row_key key = { .context = worker->context, .class = class };
		const struct pl_row *row = pl_table_find(&walk->hists->all, &key);

		state->context = worker->context + 1;
		state->row = has_graph(walk->hists, row) ? pl_table_number(&walk->hists->all, row) :
							   NO_ROW;
	}
	if (state->row == NO_ROW || run.first == run.end)
		return 0;
	return pl_vec_push(&worker->runs, (struct row_run){ .row = state->row, .run = run });
}

/* A stack meets its own row first, and then those of its chain. */
static u64 arrival_of(u32 stack_number, u32 step)
{
	return (u64)stack_number << 32 | step;
}

static inline int close_row(const struct walk *walk, struct worker *worker,
			    const struct open_node *node, u32 end)
{
	struct class_state *state = &worker->classes[node->class];
	struct pl_run run = { .first = state->first, .end = end, .depth = state->depth - 1 };
	struct pl_row *sum;

	state->depth = 0;
	if (walk->finds_runs)
		return add_run(walk, worker, node->class, run);
	sum = sum_of(worker, node->class);
	if (!sum)
		return -ENOMEM;
	pl_weight_add(&sum->total, pl_tree_weight(&walk->hists->tree, run.first, end));
	sum->max_depth = max(sum->max_depth, node->max_depth - run.depth);
	sum->arrival = min(sum->arrival, arrival_of(node->earliest, run.depth + 1));
	return 0;
}

/* Leaves the nodes below @depth. The last stack below them is the one before @end. */
static inline int leave_nodes(const struct walk *walk, struct worker *worker, u32 depth, u32 end)
{
	struct open_node below = { .earliest = UINT32_MAX };
	struct open_node *path = worker->path.at;

	for (size_t at = worker->path.nr; at; at--) {
		struct open_node *node = &path[at - 1];

		node->max_depth = max(node->max_depth, below.max_depth);
		node->earliest = min(node->earliest, below.earliest);
		if (at == depth)
			break;
		if (node->class != PL_NO_CLASS && close_row(walk, worker, node, end))
			return -ENOMEM;
		below = *node;
	}
	worker->path.nr = depth;
	return 0;
}

static inline int enter_nodes(const struct walk *walk, struct worker *worker, u32 position)
{
	const struct pl_stack_tree *tree = &walk->hists->tree;
	const struct pl_stack *stack = tree->stacks[position];
	const u32 *class_of = walk->hists->classes.of_frame;
	struct open_node *last;

	if (!stack->depth)
		return 0;
	if (pl_vec_reserve(&worker->path, stack->depth))
		return -ENOMEM;
	for (u32 depth = worker->path.nr; depth < stack->depth; depth++) {
		u32 class = class_of[pl_tree_frame(tree, stack, depth)];

		if (class != PL_NO_CLASS && worker->classes[class].depth)
			class = PL_NO_CLASS;
		worker->path.at[depth] = (struct open_node){
			.class = class,
			.earliest = UINT32_MAX,
		};
		if (class == PL_NO_CLASS)
			continue;
		worker->classes[class].depth = depth + 1;
		worker->classes[class].first = position;
	}
	worker->path.nr = stack->depth;
	last = pl_vec_last(&worker->path);
	last->max_depth = stack->depth;
	last->earliest = min(last->earliest, tree->numbers[position]);
	return 0;
}

/* The stack has a run of its own, so it is cut out of the one that its row may have open. */
static int add_own_run(const struct walk *walk, struct worker *worker, u32 class, u32 position)
{
	struct class_state *state = &worker->classes[class];
	struct pl_run own = { .first = position, .end = position + 1 };
	struct pl_run before = {
		.first = state->first,
		.end = position,
		.depth = state->depth - 1,
	};

	if (state->depth && add_run(walk, worker, class, before))
		return -ENOMEM;
	state->first = position + 1;
	return add_run(walk, worker, class, own);
}

static inline int count_own(const struct walk *walk, struct worker *worker, u32 position)
{
	const struct pl_stack_tree *tree = &walk->hists->tree;
	const struct pl_stack *stack = tree->stacks[position];
	u32 class = walk->hists->classes.of_frame[stack->leaf];
	struct pl_row *sum;

	if (class == PL_NO_CLASS)
		return 0;
	if (walk->finds_runs)
		return add_own_run(walk, worker, class, position);
	sum = sum_of(worker, class);
	if (!sum)
		return -ENOMEM;
	pl_weight_add(&sum->self, stack->weight);
	/* If the row is open, it will count this stack when it closes. */
	if (!worker->classes[class].depth)
		pl_weight_add(&sum->total, stack->weight);
	sum->max_depth = max(sum->max_depth, stack->depth);
	sum->arrival = min(sum->arrival, arrival_of(tree->numbers[position], 0));
	return 0;
}

static int walk_slice(void *context, unsigned int number, struct pl_slice slice,
		      struct pl_diag *diag)
{
	const struct walk *walk = context;
	struct worker *worker = pl_per_worker(&walk->workers, number);
	const struct pl_stack_tree *tree = &walk->hists->tree;
	int err = 0;

	if (!worker->classes)
		worker->classes = calloc(walk->hists->classes.firsts.nr + 1,
					 sizeof(*worker->classes));
	if (!worker->classes)
		return -ENOMEM;
	for (u32 position = slice.first; !err && position < slice.end; position++) {
		u32 shared = position == slice.first ? 0 : pl_tree_shared_frames(tree, position);

		pl_tree_prefetch(tree, position);
		err = leave_nodes(walk, worker, shared, position);
		worker->context = pl_tree_root(tree, position);
		if (!err && walk->hists->plan.children)
			err = enter_nodes(walk, worker, position);
		err = err ?: count_own(walk, worker, position);
	}
	return err ?: leave_nodes(walk, worker, 0, slice.end);
}

static int merge_sums(void *context, unsigned int number, struct pl_slice slice,
		      struct pl_diag *diag)
{
	struct walk *walk = context;
	struct worker *worker = pl_per_worker(&walk->workers, number);
	struct pl_table *all = &walk->hists->all;

	pl_vec_for_each(sum, &worker->sums) {
		size_t known = all->nr;
		struct pl_row *row = pl_table_add(all, &sum->key);

		if (!row)
			return -ENOMEM;
		pl_weight_add(&row->self, sum->self);
		pl_weight_add(&row->total, sum->total);
		row->max_depth = max(row->max_depth, sum->max_depth);
		row->arrival = all->nr > known ? sum->arrival : min(row->arrival, sum->arrival);
		worker->classes[sum->key.class].context = 0;
	}
	worker->sums.nr = 0;
	return 0;
}

/* Gives each row the runs that the workers found for it, side by side. */
static int gather_runs(struct walk *walk)
{
	struct pl_hists *hists = walk->hists;
	struct pl_row *all = pl_table_at(&hists->all, 0);
	size_t nr = 0;

	pl_for_each_worker(worker, &walk->workers) {
		pl_vec_for_each(found, &worker->runs)
			all[found->row].nr_runs++;
		nr += worker->runs.nr;
	}
	hists->runs = calloc(nr + 1, sizeof(*hists->runs));
	if (!hists->runs)
		return -ENOMEM;
	pl_table_for_each(struct pl_row, row, &hists->all) {
		nr -= row->nr_runs;
		row->runs = hists->runs + nr;
		row->nr_runs = 0;
	}
	pl_for_each_worker(worker, &walk->workers) {
		pl_vec_for_each(found, &worker->runs) {
			struct pl_row *row = &all[found->row];

			hists->runs[row->runs - hists->runs + row->nr_runs++] = found->run;
		}
	}
	return 0;
}

static int walk_tree(struct pl_hists *hists, bool finds_runs)
{
	struct walk walk = { .hists = hists, .finds_runs = finds_runs };
	const struct pl_loop loop = {
		.nr = hists->tree.nr,
		.step = min(pl_loop_step(hists->tree.nr, MIN_SLICE_SIZE), 16 * MIN_SLICE_SIZE),
		.run = walk_slice,
		.commit = finds_runs ? NULL : merge_sums,
	};
	int err = pl_per_worker_alloc(&walk.workers);

	err = err ?: pl_loop_run(&loop, &walk, NULL);
	if (!err && finds_runs)
		err = gather_runs(&walk);
	pl_for_each_worker(worker, &walk.workers) {
		free(worker->classes);
		pl_vec_free(&worker->path);
		pl_vec_free(&worker->sums);
		pl_vec_free(&worker->runs);
	}
	pl_per_worker_free(&walk.workers);
	return err;
}

int pl_hists_add_up(struct pl_hists *hists)
{
	return walk_tree(hists, false);
}

int pl_hists_find_runs(struct pl_hists *hists)
{
	pl_table_for_each(struct pl_row, row, &hists->all) {
		if (has_graph(hists, row))
			return walk_tree(hists, true);
	}
	return 0;
}
