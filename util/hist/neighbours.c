// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/parallel.h"
#include "util/base/text.h"
#include "util/hist/neighbours.h"
#include "util/hist/stack-table.h"
#include "util/hist/used-frames.h"
#include "util/profile/unmatched.h"

#define SLICE_SIZE	4096
#define LOOK_AHEAD	8

struct worker {
	struct pl_stack_batch *batch;
	struct pl_weight *weights;
	PL_VEC(u32) found;	/* in the stack at hand */
};

struct search {
	struct pl_neighbours *neighbours;
	const struct pl_profile *profile;
	enum pl_direction direction;
	u8 *is_meant;	/* by id */
	u32 end_id;	/* stands for the neighbour of a function at the end of its stack */
	PL_PER_WORKER(struct worker) workers;
};

struct known_symbol {
	const struct pl_frame_symbol *symbol;
	bool is_meant;
};

static bool is_equal(const char *name, const void *wanted)
{
	return !strcmp(name, wanted);
}

static int has_name(const struct pl_frame *frame, const char *name, bool may_be_short)
{
	if (!frame->symbol)
		return 0;
	if (!strcmp(frame->symbol->name, name))
		return 1;
	return may_be_short ? pl_try_frame_names(frame, is_equal, name) : 0;
}

static int mark_frames(struct search *search, const struct pl_used_frames *used, const char *name,
		       bool may_be_short)
{
	struct pl_table symbols __cleanup(pl_table_free) = PL_TABLE(struct known_symbol, symbol);

	pl_vec_for_each(id, &used->ids) {
		const struct pl_frame *frame = pl_profile_frame(search->profile, *id);
		size_t nr_known = symbols.nr;
		struct known_symbol *known = pl_table_add(&symbols, &frame->symbol);
		int ret = 0;

		if (!known)
			return -ENOMEM;
		if (symbols.nr > nr_known)
			ret = has_name(frame, name, may_be_short);
		if (ret < 0 || (ret && pl_vec_push(&search->neighbours->meant, frame)))
			return -ENOMEM;
		known->is_meant |= ret;
		search->is_meant[*id] = known->is_meant;
	}
	return 0;
}

static int find_function(struct search *search, const char *name, struct pl_diag *diag)
{
	struct pl_session *session = search->profile->session;
	PL_SCOPED_USED_FRAMES(used);
	PL_SCOPED_BUFFER(near);
	int err = pl_used_frames_list(&used, search->profile, PL_NO_EVENT);

	err = err ?: mark_frames(search, &used, name, false);
	if (!err && !search->neighbours->meant.nr)
		err = mark_frames(search, &used, name, true);
	if (err || search->neighbours->meant.nr)
		return err;
	pl_put_near_functions(&near, &session->frames, name);
	return pl_fail_refused(diag, "%s: no sample has a function named '%s' on its stack; %s",
			       session->rec.file.path, name, pl_buffer_string(&near));
}

static bool is_found(const struct search *search, const struct worker *worker, u32 id)
{
	pl_vec_for_each(other, &worker->found) {
		const struct pl_frame_symbol *symbol =
			pl_profile_frame(search->profile, id)->symbol;

		if (*other == id ||
		    (symbol && pl_profile_frame(search->profile, *other)->symbol == symbol))
			return true;
	}
	return false;
}

static int list_neighbours(const struct search *search, struct worker *worker,
			   const struct pl_stack *stack)
{
	worker->found.nr = 0;
	for (u32 at = 0; at < stack->depth; at++) {
		u32 next, id = search->end_id;

		if (likely(!search->is_meant[stack->chain[at]]))
			continue;
		next = search->direction == PL_CALLERS ? at + 1 : at - 1;
		if (next < stack->depth)
			id = stack->chain[next];
		if (!search->is_meant[id] && !is_found(search, worker, id) &&
		    pl_vec_push(&worker->found, id))
			return -ENOMEM;
	}
	return 0;
}

static int add_neighbour(const struct search *search, struct worker *worker,
			 const struct pl_stack *from, u32 id)
{
	struct pl_stack *stack = pl_stack_batch_start(worker->batch, 0);

	if (!stack)
		return -ENOMEM;
	stack->weight = from->weight;
	stack->thread_name = from->thread_name;
	stack->event = from->event;
	stack->leaf = id;
	memcpy(pl_stack_values(stack), pl_stack_values(from),
	       search->profile->keys.nr * sizeof(struct pl_value));
	return pl_stack_batch_keep(worker->batch, stack);
}

static int search_slice(void *context, unsigned int number, struct pl_slice slice,
			struct pl_diag *diag)
{
	struct search *search = context;
	struct worker *worker = pl_per_worker(&search->workers, number);
	const struct pl_stack **stacks = search->profile->stacks.at;
	int err = 0;

	if (!worker->batch) {
		worker->batch = pl_stack_batch_new(search->neighbours->profile.table);
		worker->weights = calloc(search->profile->events.nr, sizeof(*worker->weights));
	}
	if (!worker->batch || !worker->weights)
		return -ENOMEM;
	for (size_t i = slice.first; !err && i < slice.end; i++) {
		pl_stack_prefetch(stacks[min(i + LOOK_AHEAD, slice.end - 1)]);
		err = list_neighbours(search, worker, stacks[i]);
		if (worker->found.nr)
			pl_weight_add(&worker->weights[stacks[i]->event], stacks[i]->weight);
		pl_vec_for_each(id, &worker->found)
			err = err ?: add_neighbour(search, worker, stacks[i], *id);
	}
	return err ?: pl_stack_batch_flush(worker->batch, slice.first / SLICE_SIZE + 1);
}

static int search_stacks(struct search *search)
{
	const struct pl_loop loop = {
		.nr = search->profile->stacks.nr,
		.step = SLICE_SIZE,
		.run = search_slice,
	};
	int err = pl_per_worker_alloc(&search->workers);

	err = err ?: pl_loop_run(&loop, search, NULL);
	pl_for_each_worker(worker, &search->workers) {
		for (size_t i = 0; worker->weights && i < search->profile->events.nr; i++)
			pl_weight_add(&search->neighbours->weights[i], worker->weights[i]);
		pl_stack_batch_free(worker->batch);
		pl_vec_free(&worker->found);
		free(worker->weights);
	}
	pl_per_worker_free(&search->workers);
	return err;
}

int pl_neighbours_find(struct pl_neighbours *neighbours, const struct pl_profile *profile,
		       const char *name, enum pl_direction direction, struct pl_diag *diag)
{
	const char *label = direction == PL_CALLERS ? "[no caller]" : "[self]";
	const struct pl_frame *end = pl_label_frame(&profile->session->frames, label);
	u8 *is_meant __autofree = calloc(pl_profile_nr_ids(profile) + 1, 1);
	struct search search = {
		.neighbours = neighbours,
		.profile = profile,
		.direction = direction,
		.is_meant = is_meant,
	};
	int err;

	*neighbours = (struct pl_neighbours){};
	neighbours->weights = calloc(profile->events.nr + 1, sizeof(*neighbours->weights));
	if (!end || !is_meant || !neighbours->weights)
		return -ENOMEM;
	search.end_id = end->id;
	err = pl_profile_start_like(&neighbours->profile, profile);
	err = err ?: find_function(&search, name, diag);
	err = err ?: search_stacks(&search);
	return err ?: pl_stack_table_list(neighbours->profile.table, &neighbours->profile.stacks);
}

void pl_neighbours_free(struct pl_neighbours *neighbours)
{
	pl_profile_free(&neighbours->profile);
	pl_vec_free(&neighbours->meant);
	free(neighbours->weights);
	neighbours->weights = NULL;
}
