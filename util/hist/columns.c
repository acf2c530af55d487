// SPDX-License-Identifier: GPL-2.0-only
#include <strings.h>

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

#define LEVEL_COLUMN(key, text, level) \
	{ .name = key, .title = text, .is_share = true, .detail = PL_DETAIL_##level }
#define WEIGHT_COLUMN(key, text, weight) \
	{ .name = key, .title = text, .is_average = true, .detail = PL_DETAIL_##weight }

/* A title is as wide as its column. An abbreviation means the first that starts with it. */
static const struct pl_column columns[] = {
	{ .name = "overhead", .title = "Overhead", .is_share = true, .value = own_period },
	LEVEL_COLUMN("overhead_sys", "     sys", KERNEL),
	LEVEL_COLUMN("overhead_us", "     usr", USER),
	LEVEL_COLUMN("overhead_guest_sys", "guest sys", GUEST_KERNEL),
	LEVEL_COLUMN("overhead_guest_us", "guest usr", GUEST_USER),
	{
		.name = "overhead_children",
		.title = "Children",
		.is_share = true,
		.needs_children = true,
		.value = total_period,
	},
	{ .name = "overhead_self", .title = "    Self", .is_share = true, .value = own_period },
	{ .name = "sample", .title = "     Samples", .value = own_count },
	{ .name = "period", .title = "      Period", .value = own_period },
	WEIGHT_COLUMN("weight1", " Weight1", WEIGHT1),
	WEIGHT_COLUMN("weight2", " Weight2", WEIGHT2),
	WEIGHT_COLUMN("weight3", " Weight3", WEIGHT3),
	WEIGHT_COLUMN("ins_lat", " Weight2", WEIGHT2),
	WEIGHT_COLUMN("retire_lat", " Weight3", WEIGHT3),
	WEIGHT_COLUMN("p_stage_cyc", " Weight3", WEIGHT3),
};

const struct pl_column *pl_column_find_start(const char *text, size_t size)
{
	for (size_t i = 0; i < ARRAY_SIZE(columns); i++) {
		if (!strncasecmp(columns[i].name, text, size))
			return &columns[i];
	}
	return NULL;
}

const struct pl_column *pl_column_find(const char *name)
{
	return pl_column_find_start(name, strlen(name) + 1);
}

u64 pl_column_sum(const struct pl_column *column, const struct pl_hists *hists,
		  const struct pl_row *row)
{
	if (column->value)
		return column->value(row);
	return hists->details[pl_row_number(hists, row)].sums[column->detail];
}

double pl_column_value(const struct pl_column *column, const struct pl_hists *hists,
		       const struct pl_row *row)
{
	u64 sum = row ? pl_column_sum(column, hists, row) : 0;

	if (sum && column->is_average)
		return (double)sum / (double)row->self.count;
	return (double)sum;
}
