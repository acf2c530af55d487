// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/parallel.h"
#include "util/hist/used-frames.h"

#define SLICE_SIZE	4096
#define LOOK_AHEAD	8

enum { SEEN = 1, SEEN_AS_LEAF = 2 };

/* A worker's slices come in order, so it reports each frame only the first time that it sees it. */
struct worker {
	u8 *seen;
	PL_VEC(u32) news;
};

struct listing {
	struct pl_used_frames *used;
	const struct pl_profile *profile;
	u32 event;
	u8 *is_listed;
	PL_PER_WORKER(struct worker) workers;
};

static inline int see(struct worker *worker, u8 *seen, u32 id, u8 how)
{
	if (likely((seen[id] & how) == how))
		return 0;
	seen[id] |= how;
	return pl_vec_push(&worker->news, id);
}

static int find_news(void *context, unsigned int number, struct pl_slice slice,
		     struct pl_diag *diag)
{
	struct listing *listing = context;
	struct worker *worker = pl_per_worker(&listing->workers, number);
	const struct pl_stack **stacks = listing->profile->stacks.at;
	int err = 0;
	u8 *seen;

	if (!worker->seen)
		worker->seen = calloc(pl_profile_nr_ids(listing->profile), 1);
	seen = worker->seen;
	if (!seen)
		return -ENOMEM;
	for (size_t i = slice.first; !err && i < slice.end; i++) {
		const struct pl_stack *stack = stacks[i];

		pl_stack_prefetch(stacks[min(i + LOOK_AHEAD, slice.end - 1)]);
		if (listing->event != PL_NO_EVENT && stack->event != listing->event)
			continue;
		err = see(worker, seen, stack->leaf, SEEN | SEEN_AS_LEAF);
		for (u32 at = 0, depth = stack->depth; !err && at < depth; at++)
			err = see(worker, seen, stack->chain[at], SEEN);
	}
	return err;
}

static int list_news(void *context, unsigned int number, struct pl_slice slice,
		     struct pl_diag *diag)
{
	struct listing *listing = context;
	struct worker *worker = pl_per_worker(&listing->workers, number);

	pl_vec_for_each(id, &worker->news) {
		if (worker->seen[*id] & SEEN_AS_LEAF)
			listing->used->is_leaf[*id] = true;
		if (!listing->is_listed[*id] && pl_vec_push(&listing->used->ids, *id))
			return -ENOMEM;
		listing->is_listed[*id] = true;
	}
	worker->news.nr = 0;
	return 0;
}

int pl_used_frames_list(struct pl_used_frames *used, const struct pl_profile *profile, u32 event)
{
	u8 *is_listed __autofree = calloc(pl_profile_nr_ids(profile) + 1, 1);
	struct listing listing = {
		.used = used,
		.profile = profile,
		.event = event,
		.is_listed = is_listed,
	};
	const struct pl_loop loop = {
		.nr = profile->stacks.nr,
		.step = SLICE_SIZE,
		.run = find_news,
		.commit = list_news,
	};
	int err;

	used->is_leaf = calloc(pl_profile_nr_ids(profile) + 1, 1);
	if (!is_listed || !used->is_leaf || pl_per_worker_alloc(&listing.workers))
		return -ENOMEM;
	err = pl_loop_run(&loop, &listing, NULL);
	pl_for_each_worker(worker, &listing.workers) {
		free(worker->seen);
		pl_vec_free(&worker->news);
	}
	pl_per_worker_free(&listing.workers);
	return err;
}

void pl_used_frames_free(struct pl_used_frames *used)
{
	pl_vec_free(&used->ids);
	free(used->is_leaf);
	used->is_leaf = NULL;
}
