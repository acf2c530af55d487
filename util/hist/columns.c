// SPDX-License-Identifier: GPL-2.0-only
#include "util/hist/columns.h"

static u64 own_period(const struct pl_row *row)
{
	return row->self.period;
}

static u64 own_count(const struct pl_row *row)
{
	return row->self.count;
}

static u64 total_period(const struct pl_row *row)
{
	return row->total.period;
}

/* A title is as wide as its column. */
static const struct pl_column columns[] = {
	{ .name = "overhead", .title = "Overhead", .is_share = true, .value = own_period },
	{ .name = "overhead_self", .title = "    Self", .is_share = true, .value = own_period },
	{
		.name = "overhead_children",
		.title = "Children",
		.is_share = true,
		.value = total_period,
	},
	{ .name = "sample", .title = "     Samples", .value = own_count },
	{ .name = "period", .title = "      Period", .value = own_period },
};

const struct pl_column *pl_column_find(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(columns); i++) {
		if (!strcmp(columns[i].name, name))
			return &columns[i];
	}
	return NULL;
}
