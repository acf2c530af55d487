// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/text.h"
#include "util/output/diff/verdict.h"

const char *pl_diff_verdict(const struct pl_diff_row *row)
{
	if (!row->is_significant)
		return "noise";
	return pl_change_amount(row->change) > 0 ? "slower" : "faster";
}

void pl_put_amount(struct pl_buffer *out, u64 period, bool is_time)
{
	static const char *const times[] = { "ns", "us", "ms", "s", NULL };
	static const char *const counts[] = { "", "K", "M", "G", "T", NULL };
	const char *const *unit = is_time ? times : counts;
	double value = (double)period;
	int decimals = 0;

	for (; value >= 999.5 && unit[1]; unit++)
		value /= 1000;
	if (period >= 1000)
		decimals = (value < 99.95) + (value < 9.995);
	pl_printf(out, "%.*f%s", decimals, value, period ? *unit : "");
}

void pl_put_growth(struct pl_buffer *out, struct pl_change change)
{
	if (!change.new.count)
		pl_puts(out, "gone");
	else if (!change.old.period)
		pl_puts(out, "new");
	else
		pl_printf(out, "%+.1f%%",
			  100 * pl_change_amount(change) / (double)change.old.period);
}

void pl_put_summary_of_diff(struct pl_buffer *out, const struct pl_diff_event *event)
{
	size_t nr_slower = 0, nr_faster = 0;

	pl_vec_for_each(row, &event->rows) {
		nr_slower += row->is_significant && pl_change_amount(row->change) > 0;
		nr_faster += row->is_significant && pl_change_amount(row->change) < 0;
	}
	pl_puts(out, "Total: ");
	pl_put_growth(out, event->total.change);
	if (event->total.is_significant)
		pl_printf(out, ", which is %s. ", pl_diff_verdict(&event->total));
	else
		pl_puts(out, ", which may be noise. ");
	if (nr_slower || nr_faster)
		pl_printf(out, "Beyond noise, %zu row%s slower and %zu faster.", nr_slower,
			  nr_slower == 1 ? " is" : "s are", nr_faster);
	else
		pl_puts(out, "No row changed beyond noise.");
}

static const struct pl_diff_row *find_worst(const struct pl_diff_event *event, double percent)
{
	const struct pl_diff_row *worst = NULL;

	pl_vec_for_each(row, &event->rows) {
		if (pl_diff_is_regression(event, row, percent) &&
		    (!worst || pl_change_amount(row->change) > pl_change_amount(worst->change)))
			worst = row;
	}
	if (!worst && pl_diff_is_regression(event, &event->total, percent))
		return &event->total;
	return worst;
}

int pl_diff_check(const struct pl_diff *diff, double percent, struct pl_diag *diag)
{
	const struct pl_profile *new = diff->profiles[PL_NEW];
	PL_SCOPED_BUFFER(text);

	pl_vec_for_each(event, &diff->events) {
		const struct pl_diff_row *worst = find_worst(event, percent);
		bool is_time = pl_event_counts_time(event->sides[PL_NEW]->event);

		if (!worst)
			continue;
		pl_puts(&text, worst->cells ? "" : "the whole program ");
		for (size_t i = 0; worst->cells && i < new->options.sort.nr; i++)
			pl_printf(&text, "%s%s", worst->cells[i], *worst->cells[i] ? " " : "");
		pl_puts(&text, "went from ");
		pl_put_amount(&text, worst->change.old.period, is_time);
		pl_puts(&text, " to ");
		pl_put_amount(&text, worst->change.new.period, is_time);
		pl_puts(&text, " (");
		pl_put_growth(&text, worst->change);
		return pl_fail_refused(diag,
				       "%s: %s) of %s, which is a significant regression of more than the %g%% that --fail-over allows",
				       new->session->rec.file.path, pl_buffer_string(&text),
				       event->sides[PL_NEW]->name, percent);
	}
	return 0;
}
