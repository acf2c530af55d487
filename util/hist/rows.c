// SPDX-License-Identifier: GPL-2.0-only
#include "util/hist/hists.h"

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

const struct pl_row *pl_row_of_stack(const struct pl_hists *hists, size_t number)
{
	struct pl_row_key key = {
		.context = hists->contexts.of_stack[number],
		.class = hists->classes.of_frame[hists->profile->stacks.at[number]->leaf],
	};

	return key.class == PL_NO_CLASS ? NULL : pl_table_find(&hists->all, &key);
}
