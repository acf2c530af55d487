// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/parallel.h"
#include "util/hist/sites.h"

#define SLICE_SIZE	16384
#define LOOK_AHEAD	8

struct search {
	struct pl_table *sites;
	const struct pl_selection *selection;
	const u8 *is_wanted;	/* by a frame's id */
	PL_PER_WORKER(struct pl_table) found;	/* in the slice at hand */
};

static int add_site(struct pl_table *sites, struct pl_site_key key, struct pl_weight weight)
{
	struct pl_site *site = pl_table_add(sites, &key);

	if (!site)
		return -ENOMEM;
	pl_weight_add(&site->weight, weight);
	return 0;
}

/* Its ->frame is NULL if the stack does not pass through the function. */
static struct pl_site_key site_of(const struct search *search, const struct pl_stack *stack)
{
	const struct pl_profile *profile = search->selection->view->hists.profile;
	const u8 *is_wanted = search->is_wanted;
	struct pl_site_key key = {};
	u32 at = 0;

	if (is_wanted[stack->leaf])
		return (struct pl_site_key){ .frame = pl_profile_frame(profile, stack->leaf) };
	while (at < stack->depth && !is_wanted[stack->chain[at]])
		at++;
	if (at == stack->depth)
		return key;
	key.frame = pl_profile_frame(profile, stack->chain[at]);
	key.callee = pl_frame_host(pl_profile_frame(profile,
						    at ? stack->chain[at - 1] : stack->leaf));
	return key;
}

static int find_sites(void *context, unsigned int worker, struct pl_slice slice,
		      struct pl_diag *diag)
{
	const struct search *search = context;
	const struct pl_stack **stacks = search->selection->view->hists.profile->stacks.at;
	struct pl_table *found = pl_per_worker(&search->found, worker);

	pl_table_free(found);
	*found = PL_TABLE(struct pl_site, key);
	for (size_t i = slice.first; i < slice.end; i++) {
		struct pl_site_key key;

		if (!search->selection->is_selected[i])
			continue;
		pl_stack_prefetch(stacks[min(i + LOOK_AHEAD, slice.end - 1)]);
		key = site_of(search, stacks[i]);
		if (key.frame && add_site(found, key, stacks[i]->weight))
			return -ENOMEM;
	}
	return 0;
}

static int merge_sites(void *context, unsigned int worker, struct pl_slice slice,
		       struct pl_diag *diag)
{
	const struct search *search = context;

	pl_table_for_each(struct pl_site, site, pl_per_worker(&search->found, worker)) {
		if (add_site(search->sites, site->key, site->weight))
			return -ENOMEM;
	}
	return 0;
}

int pl_sites_add_up(struct pl_table *sites, const struct pl_selection *selection,
		    pl_frame_test_fn test, const void *context)
{
	u32 nr_ids = pl_profile_nr_ids(&selection->views->loaded);
	u8 *is_wanted __autofree = malloc(nr_ids + 1);
	struct search search = { .sites = sites, .selection = selection, .is_wanted = is_wanted };
	const struct pl_loop loop = {
		.nr = selection->views->loaded.stacks.nr,
		.step = SLICE_SIZE,
		.run = find_sites,
		.commit = merge_sites,
	};
	int err;

	*sites = PL_TABLE(struct pl_site, key);
	if (!is_wanted || pl_per_worker_alloc(&search.found))
		return -ENOMEM;
	for (u32 id = 0; id < nr_ids; id++)
		is_wanted[id] = test(pl_profile_frame(&selection->views->loaded, id), context);
	err = pl_loop_run(&loop, &search, NULL);
	pl_for_each_worker(found, &search.found)
		pl_table_free(found);
	pl_per_worker_free(&search.found);
	return err;
}
