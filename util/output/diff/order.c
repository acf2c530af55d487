// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "util/base/parallel.h"
#include "util/output/diff/order.h"

struct sorting {
	const struct pl_diff_options *options;
	const struct pl_diff_event *event;
};

static bool parse_weights(struct pl_diff_options *options, const char *text)
{
	char *comma, *end;

	options->weights[PL_OLD] = strtoll(text, &comma, 10);
	if (comma == text || *comma != ',')
		return false;
	options->weights[PL_NEW] = strtoll(comma + 1, &end, 10);
	return end != comma + 1 && !*end;
}

int pl_compute_parse(struct pl_diff_options *options, const char *text, struct pl_diag *diag)
{
	if (!strcmp(text, "delta-abs"))
		options->compute = PL_DELTA_ABS;
	else if (!strcmp(text, "delta"))
		options->compute = PL_DELTA;
	else if (!strcmp(text, "ratio"))
		options->compute = PL_RATIO;
	else if (pl_starts_with(text, "wdiff:") && parse_weights(options, text + strlen("wdiff:")))
		options->compute = PL_WEIGHTED_DIFF;
	else
		return pl_fail_usage(diag, "'%s' is not delta, delta-abs, ratio or wdiff:OLD,NEW",
				     text);
	if (options->order == PL_BY_CHANGE)
		options->order = PL_BY_COMPUTED;
	return 0;
}

static double old_share(const struct pl_diff_event *event, const struct pl_diff_row *row)
{
	return pl_percent(row->change.old.period, event->total.change.old.period);
}

static double new_share(const struct pl_diff_event *event, const struct pl_diff_row *row)
{
	return pl_percent(row->change.new.period, event->total.change.new.period);
}

double pl_diff_computed(const struct pl_diff_options *options, const struct pl_diff_event *event,
			const struct pl_diff_row *row)
{
	double old = (double)row->change.old.period, new = (double)row->change.new.period;

	if (options->compute == PL_RATIO)
		return old > 0 ? new / old : 0;
	if (options->compute == PL_WEIGHTED_DIFF)
		return new * (double)options->weights[PL_NEW] -
		       old * (double)options->weights[PL_OLD];
	return new_share(event, row) - old_share(event, row);
}

static double rank_of(const struct sorting *sorting, const struct pl_diff_row *row)
{
	double computed = pl_diff_computed(sorting->options, sorting->event, row);

	if (sorting->options->order == PL_BY_CHANGE)
		return fabs(pl_change_amount(row->change));
	if (sorting->options->order == PL_BY_BASELINE)
		return (double)row->change.old.period;
	return sorting->options->compute == PL_DELTA_ABS ? fabs(computed) : computed;
}

static int compare_rows(u32 left, u32 right, const void *context)
{
	const struct sorting *sorting = context;
	const struct pl_diff_row *a = &sorting->event->rows.at[left];
	const struct pl_diff_row *b = &sorting->event->rows.at[right];
	double x = rank_of(sorting, a), y = rank_of(sorting, b);

	if (sorting->options->order == PL_BY_CHANGE && a->is_significant != b->is_significant)
		return a->is_significant ? -1 : 1;
	return cmp_int(y, x) ?: cmp_int(left, right);
}

static bool is_shown(const struct sorting *sorting, const struct pl_diff_row *row)
{
	if (sorting->options->baseline_only && !row->change.old.count)
		return false;
	return row->is_significant ||
	       fmax(old_share(sorting->event, row), new_share(sorting->event, row)) >=
	       sorting->options->min_percent;
}

static int order_rows(struct pl_diff_event *event, const struct pl_diff_options *options)
{
	const struct sorting sorting = { .options = options, .event = event };
	u32 *numbers __autofree = calloc(event->rows.nr + 1, sizeof(*numbers));
	struct pl_diff_row *before __autofree = calloc(event->rows.nr + 1, sizeof(*before));
	size_t nr = 0, first_hidden = event->rows.nr;

	if (!numbers || !before)
		return -ENOMEM;
	for (u32 i = 0; i < event->rows.nr; i++) {
		before[i] = event->rows.at[i];
		if (is_shown(&sorting, &before[i]))
			numbers[nr++] = i;
		else
			numbers[--first_hidden] = i;
	}
	if (pl_sort_numbers(numbers, nr, compare_rows, &sorting))
		return -ENOMEM;
	for (size_t i = 0; i < event->rows.nr; i++)
		event->rows.at[i] = before[numbers[i]];
	event->nr_shown = nr;
	return 0;
}

int pl_diff_order_rows(struct pl_diff *diff, const struct pl_diff_options *options)
{
	int err = 0;

	pl_vec_for_each(event, &diff->events)
		err = err ?: order_rows(event, options);
	return err;
}
