// SPDX-License-Identifier: GPL-2.0-only
#include "util/output/annotate/source-sums.h"

struct known_file {
	const char *path;
};

static bool is_hotter(const struct pl_listed *a, const struct pl_listed *b)
{
	if (a->self.period != b->self.period)
		return a->self.period > b->self.period;
	return a->calls.period > b->calls.period;
}

static int add_to_last(struct pl_source_sums *sums, const struct pl_listed *listed)
{
	struct pl_source_sum fresh = {
		.file = listed->file,
		.line = listed->line,
		.hottest = listed,
	};
	struct pl_source_sum *sum;

	if (!sums->nr || !pl_listed_share_line(pl_vec_last(sums)->hottest, listed)) {
		if (pl_vec_push(sums, fresh))
			return -ENOMEM;
	}
	sum = pl_vec_last(sums);
	pl_weight_add(&sum->self, listed->self);
	pl_weight_add(&sum->calls, listed->calls);
	if (is_hotter(listed, sum->hottest))
		sum->hottest = listed;
	return 0;
}

int pl_source_sums_add_up(struct pl_source_sums *sums, const struct pl_listing *listing)
{
	struct pl_table files __cleanup(pl_table_free) = PL_TABLE(struct known_file, path);
	const struct pl_listed *all = listing->instructions.at;
	size_t nr = listing->instructions.nr;
	struct pl_keyed *order __autofree = calloc(nr + 1, sizeof(*order));
	int err;

	for (size_t i = 0; order && i < nr; i++) {
		const struct known_file *file = pl_table_add(&files, &all[i].file);

		if (!file)
			return -ENOMEM;
		order[i].key = (u64)pl_table_number(&files, file) << 32 | all[i].line;
		order[i].value = i;
		if (!all[i].file)
			order[i].key = UINT64_MAX;
	}
	err = order ? pl_sort_keyed(order, nr) : -ENOMEM;
	for (size_t i = 0; !err && i < nr; i++)
		err = add_to_last(sums, &all[order[i].value]);
	return err;
}
