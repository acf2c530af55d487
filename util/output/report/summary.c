// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/text.h"
#include "util/hist/locations.h"
#include "util/output/report/summary.h"

#define NR_HOTTEST		5
#define MAX_NAMESAKES		8
#define MAX_FUNCTION_WIDTH	64

static void start_line(struct pl_buffer *text, u64 period, u64 whole)
{
	pl_printf(text, "# %8.2f%%  ", pl_percent(period, whole));
}

static void put_tier(struct pl_buffer *text, const char **before, const char *name, u64 period,
		     u64 whole)
{
	if (!period)
		return;
	pl_printf(text, "%s%.2f%% %s", *before, pl_percent(period, whole), name);
	*before = ", ";
}

static void put_tiers(struct pl_buffer *text, const struct pl_time_split *split, u64 whole)
{
	const char *before = ": ";

	/* Most runtimes have one tier, and do not name it. */
	if (split->tiers[PL_TIER_UNKNOWN] == pl_time_in_functions(split))
		return;
	for (int tier = PL_TIER_UNKNOWN + 1; tier < PL_NR_TIERS; tier++)
		put_tier(text, &before, pl_tier_name(tier), split->tiers[tier], whole);
	put_tier(text, &before, "native", split->native, whole);
	put_tier(text, &before, "of no known tier", split->tiers[PL_TIER_UNKNOWN], whole);
}

void pl_report_put_time_split(struct pl_buffer *text, const struct pl_profile_event *event)
{
	static const enum pl_activity order[] = {
		PL_ACTIVITY_COLLECTING,
		PL_ACTIVITY_COMPILING,
		PL_ACTIVITY_OTHER,
		PL_ACTIVITY_KERNEL,
	};
	const struct pl_time_split *split = &event->split;
	u64 whole = event->total.period;

	pl_puts(text, "# Where the time went:\n");
	start_line(text, pl_time_in_functions(split), whole);
	pl_puts(text, "functions");
	put_tiers(text, split, whole);
	pl_putc(text, '\n');
	for (size_t i = 0; i < ARRAY_SIZE(order); i++) {
		u64 within = order[i] == PL_ACTIVITY_OTHER ? 0 : split->for_functions[order[i]];

		if (!split->elsewhere[order[i]] && !within)
			continue;
		start_line(text, split->elsewhere[order[i]], whole);
		pl_puts(text, pl_activity_name(order[i]));
		if (within)
			pl_printf(text, ", besides %.2f%% that is charged to functions",
				  pl_percent(within, whole));
		pl_putc(text, '\n');
	}
	pl_puts(text, "#\n");
}

static size_t find_hottest(const struct pl_hists *hists, u32 event, const struct pl_row **hottest)
{
	size_t nr = 0;

	for (size_t i = 0; i < hists->shown.nr; i++) {
		const struct pl_row *row = pl_shown_row(hists, i);
		size_t at = nr;

		if (!row->self.count || pl_row_event(hists, row) != event ||
		    !hists->classes.firsts.at[row->key.class]->origin)
			continue;
		for (; at && hottest[at - 1]->self.period < row->self.period; at--)
			hottest[at] = hottest[at - 1];
		hottest[at] = row;
		nr = min(nr + 1, NR_HOTTEST);
	}
	return nr;
}

static void put_cell(struct pl_buffer *text, const struct pl_hists *hists, const struct pl_row *row,
		     int key)
{
	struct pl_cell cell = pl_row_cell(hists, row, key);

	hists->profile->options.sort.keys[key]->put(text, &cell);
}

void pl_report_put_hottest(struct pl_buffer *text, const struct pl_hists *hists, u32 event)
{
	int function = pl_sort_order_find(&hists->profile->options.sort, "function");
	int source = pl_sort_order_find(&hists->profile->options.sort, "source");
	const struct pl_row *hottest[NR_HOTTEST + 1];
	size_t nr = find_hottest(hists, event, hottest), width = 0;

	if (!nr || function < 0 || source < 0)
		return;
	for (size_t i = 0; i < nr; i++) {
		size_t start = text->size;

		put_cell(text, hists, hottest[i], function);
		width = max(width, min(text->size - start, MAX_FUNCTION_WIDTH));
		text->size = start;
	}
	pl_puts(text, "# Hottest functions, by their own time:\n");
	for (size_t i = 0; i < nr; i++) {
		size_t start;

		start_line(text, hottest[i]->self.period, pl_row_whole(hists, hottest[i]));
		start = text->size;
		put_cell(text, hists, hottest[i], function);
		pl_pad(text, start, -(int)width);
		pl_puts(text, "  ");
		put_cell(text, hists, hottest[i], source);
		pl_putc(text, '\n');
	}
	pl_puts(text, "#\n");
}

void pl_report_put_subject(struct pl_buffer *text, const struct pl_report_part *part, u32 event)
{
	const struct pl_neighbours *neighbours = &part->neighbours;
	size_t nr = neighbours->meant.nr;

	pl_printf(text, "# The %s of this function, which is on the stack in %.2f%%:\n", part->name,
		  pl_percent(neighbours->weights[event].period,
			     neighbours->profile.events.at[event].total.period));
	for (size_t i = 0; i < min(nr, MAX_NAMESAKES); i++) {
		const struct pl_frame_symbol *symbol = neighbours->meant.at[i]->symbol;
		const struct pl_location location = { .file = symbol->file, .line = symbol->line };

		pl_puts(text, "#   ");
		pl_puts_safe(text, symbol->name);
		pl_puts(text, symbol->host ? " (inlined)" : "");
		pl_puts(text, symbol->file ? "  " : "");
		pl_put_location(text, location, false);
		pl_putc(text, '\n');
	}
	if (nr > MAX_NAMESAKES)
		pl_printf(text, "#   and %zu more of that name\n", nr - MAX_NAMESAKES);
	pl_puts(text, "#\n");
}
