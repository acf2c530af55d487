// SPDX-License-Identifier: GPL-2.0-only
#include "util/hist/hierarchy.h"
#include "util/hist/peers.h"

static int build_level(struct pl_level *level, const struct pl_profile *whole, size_t nr_keys,
		       const struct pl_hists_plan *whole_plan, struct pl_diag *diag)
{
	struct pl_hists_plan plan = *whole_plan;

	level->profile = *whole;
	level->profile.options.sort.nr = nr_keys;
	level->profile.keys = pl_sample_keys(&level->profile.options.sort);
	plan.graphs = plan.graphs && nr_keys == whole->options.sort.nr;
	return pl_hists_build(&level->hists, &level->profile, &plan, diag);
}

static int link_levels(struct pl_level *upper, struct pl_level *lower)
{
	const struct pl_hists *above = &upper->hists, *below = &lower->hists;
	u32 *parents __autofree = calloc(below->all.nr + 1, sizeof(*parents));

	upper->first_child = calloc(above->all.nr + 1, sizeof(*upper->first_child));
	lower->next_sibling = calloc(below->shown.nr + 1, sizeof(*lower->next_sibling));
	if (!parents || !upper->first_child || !lower->next_sibling)
		return -ENOMEM;
	for (size_t stack = 0; stack < below->profile->stacks.nr; stack++) {
		const struct pl_row *row = pl_row_of_stack(below, stack);
		const struct pl_row *parent = pl_row_of_stack(above, stack);

		if (row && parent)
			parents[pl_row_number(below, row)] =
				pl_row_number(above, pl_row_first_peer(above, parent));
	}
	for (size_t number = 0; number < above->all.nr; number++)
		upper->first_child[number] = PL_NO_POSITION;
	for (u32 position = below->shown.nr; position--;) {
		u32 *first = &upper->first_child[parents[below->shown.at[position]]];

		lower->next_sibling[position] = *first;
		*first = position;
	}
	return 0;
}

int pl_hierarchy_build(struct pl_hierarchy *hierarchy, const struct pl_profile *profile,
		       const struct pl_fields *fields, const struct pl_hists_plan *plan,
		       struct pl_diag *diag)
{
	size_t nr_keys = fields->keys.nr, end;
	int err = 0;

	hierarchy->levels = calloc(nr_keys, sizeof(*hierarchy->levels));
	if (!hierarchy->levels)
		return -ENOMEM;
	for (size_t first = 0; !err && first < nr_keys; first = end) {
		struct pl_level *level = &hierarchy->levels[hierarchy->nr++];

		end = first + 1;
		while (end < nr_keys && fields->shares_level[end])
			end++;
		level->first_key = first;
		err = build_level(level, profile, end, plan, diag);
		if (!err && first)
			err = link_levels(level - 1, level);
	}
	return err;
}

void pl_hierarchy_free(struct pl_hierarchy *hierarchy)
{
	for (size_t i = 0; i < hierarchy->nr; i++) {
		pl_hists_free(&hierarchy->levels[i].hists);
		free(hierarchy->levels[i].first_child);
		free(hierarchy->levels[i].next_sibling);
	}
	free(hierarchy->levels);
	*hierarchy = (struct pl_hierarchy){};
}
