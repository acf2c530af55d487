// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/text.h"
#include "util/output/flush.h"
#include "util/output/json-parts.h"
#include "util/output/report/json.h"

struct printer {
	const struct pl_report *report;
	struct pl_json json;
	struct pl_buffer cell;
	struct pl_outfile *out;
};

static void put_time_split(struct pl_json *json, const struct pl_time_split *split)
{
	static const char *const activities[] = {
		[PL_ACTIVITY_OTHER]		= "other",
		[PL_ACTIVITY_COLLECTING]	= "garbage_collection",
		[PL_ACTIVITY_COMPILING]		= "compiling",
		[PL_ACTIVITY_KERNEL]		= "kernel",
	};

	pl_json_open(json, "time_split", '{', true);
	pl_json_integer(json, "functions", pl_time_in_functions(split));
	for (int activity = 0; activity < PL_NR_ACTIVITIES; activity++)
		pl_json_integer(json, activities[activity], split->elsewhere[activity]);
	pl_json_open(json, "tiers", '{', false);
	for (int tier = 0; tier < PL_NR_TIERS; tier++)
		pl_json_integer(json, pl_tier_name(tier), split->tiers[tier]);
	pl_json_integer(json, "native", split->native);
	pl_json_close(json, '}');
	pl_json_open(json, "within_functions", '{', false);
	for (int activity = 0; activity < PL_NR_ACTIVITIES; activity++)
		pl_json_integer(json, activities[activity], split->for_functions[activity]);
	pl_json_close(json, '}');
	pl_json_close(json, '}');
}

static void put_key(struct printer *printer, const struct pl_hists *hists, const struct pl_row *row,
		    size_t index)
{
	const struct pl_sort_key *key = hists->profile->options.sort.keys[index];
	struct pl_cell cell = pl_row_cell(hists, row, index);

	printer->cell.size = 0;
	key->put(&printer->cell, &cell);
	if (key->headings)
		pl_json_string(&printer->json, pl_sort_key_title(key, pl_row_event(hists, row)),
			       pl_buffer_string(&printer->cell));
	else
		pl_json_cell(&printer->json, key, pl_buffer_string(&printer->cell));
}

/* A tracepoint may call a field anything, so those have an object of their own. */
static void put_keys(struct printer *printer, const struct pl_hists *hists,
		     const struct pl_row *row)
{
	const struct pl_sort_order *sort = &hists->profile->options.sort;
	bool has_fields = false;

	for (size_t i = 0; i < sort->nr; i++) {
		has_fields = has_fields || sort->keys[i]->headings;
		if (!sort->keys[i]->headings)
			put_key(printer, hists, row, i);
	}
	if (!has_fields)
		return;
	pl_json_open(&printer->json, "trace_fields", '{', false);
	for (size_t i = 0; i < sort->nr; i++) {
		if (sort->keys[i]->headings &&
		    pl_sort_key_title(sort->keys[i], pl_row_event(hists, row)))
			put_key(printer, hists, row, i);
	}
	pl_json_close(&printer->json, '}');
}

static void put_details(struct printer *printer, const struct pl_hists *hists,
			const struct pl_row *row)
{
	pl_vec_for_each(field, &printer->report->fields.shown) {
		const struct pl_column *column = field->numbers;

		if (!column || column->value)
			continue;
		pl_json_number(&printer->json, column->name,
			       column->is_average ? pl_column_value(column, hists, row) :
						    pl_percent(pl_column_sum(column, hists, row),
							       pl_row_whole(hists, row)));
	}
}

static void put_row(struct printer *printer, const struct pl_hists *hists, const struct pl_row *row)
{
	struct pl_json *json = &printer->json;

	pl_json_open(json, NULL, '{', true);
	put_keys(printer, hists, row);
	put_details(printer, hists, row);
	json->text.failed |= printer->cell.failed;
	pl_json_weight(json, "self", row->self, pl_row_whole(hists, row));
	if (hists->plan.children)
		pl_json_weight(json, "children", row->total, pl_row_whole(hists, row));
	pl_json_close(json, '}');
}

static int print_rows(struct printer *printer, const struct pl_report_part *part, u32 event,
		      struct pl_diag *diag)
{
	const struct pl_hists *hists = &part->hists;
	size_t next = pl_bisect(i, hists->shown.nr,
				pl_row_event(hists, pl_shown_row(hists, i)) >= event);
	int err = 0;

	pl_json_open(&printer->json, part->name, '[', true);
	for (; !err && next < hists->shown.nr; next++) {
		if (pl_row_event(hists, pl_shown_row(hists, next)) != event)
			break;
		put_row(printer, hists, pl_shown_row(hists, next));
		err = pl_flush_if_full(printer->out, &printer->json.text, diag);
	}
	pl_json_close(&printer->json, ']');
	return err;
}

static int print_event(struct printer *printer, const struct pl_profile_event *event,
		       struct pl_diag *diag)
{
	const struct pl_report *report = printer->report;
	const struct pl_weight *of_function = report->parts[0].neighbours.weights;
	struct pl_json *json = &printer->json;
	int err = 0;

	pl_json_open_event(json, event, &report->profile.options.sort);
	pl_json_integer(json, "samples", event->total.count);
	pl_json_integer(json, "period", event->total.period);
	if (pl_profile_is_in_lang(&report->profile))
		put_time_split(json, &event->split);
	if (of_function)
		pl_json_weight(json, "function", of_function[event->counts_as],
			       event->total.period);
	for (size_t i = 0; !err && i < report->nr_parts; i++)
		err = print_rows(printer, &report->parts[i], event->counts_as, diag);
	pl_json_close(json, '}');
	return err;
}

int pl_report_print_json(const struct pl_report *report, const struct pl_warning_list *warnings,
			 struct pl_outfile *out, struct pl_diag *diag)
{
	const struct pl_session *session = report->profile.session;
	struct printer printer = { .report = report, .out = out };
	int err = 0;

	pl_json_open_document(&printer.json, warnings);
	pl_json_string(&printer.json, "file", session->rec.file.path);
	pl_json_integer(&printer.json, "lost_samples", session->timeline.lost_samples);
	pl_json_number(&printer.json, "unnamed_percent", pl_tally_unnamed_percent(&session->tally));
	pl_json_open(&printer.json, "events", '[', true);
	pl_vec_for_each(event, &report->profile.events) {
		if (!err && event->total.count)
			err = print_event(&printer, event, diag);
	}
	pl_buffer_free(&printer.cell);
	return pl_json_close_document(&printer.json, err, out, diag);
}
