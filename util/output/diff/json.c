// SPDX-License-Identifier: GPL-2.0-only
#include "util/output/diff/json.h"
#include "util/output/diff/verdict.h"
#include "util/output/flush.h"
#include "util/output/json-parts.h"

static void put_change(struct pl_json *json, const struct pl_diff_event *event,
		       const struct pl_diff_row *row)
{
	pl_json_weight(json, "old", row->change.old, event->total.change.old.period);
	pl_json_weight(json, "new", row->change.new, event->total.change.new.period);
	if (row->change.old.period)
		pl_json_number(json, "change_percent",
			       100 * pl_change_amount(row->change) /
				       (double)row->change.old.period);
	else
		pl_json_string(json, "change_percent", NULL);
	pl_json_number(json, "p_value", row->p_value);
	pl_json_bool(json, "significant", row->is_significant);
	pl_json_string(json, "verdict", pl_diff_verdict(row));
}

static int print_event(struct pl_json *json, const struct pl_diff *diff,
		       const struct pl_diff_event *event, struct pl_outfile *out,
		       struct pl_diag *diag)
{
	const struct pl_sort_order *sort = &diff->profiles[PL_NEW]->options.sort;
	int err = 0;

	pl_json_open_event(json, event->sides[PL_NEW], sort);
	pl_json_open(json, "total", '{', true);
	put_change(json, event, &event->total);
	pl_json_close(json, '}');
	pl_json_open(json, "rows", '[', true);
	for (size_t i = 0; !err && i < event->nr_shown; i++) {
		pl_json_open(json, NULL, '{', true);
		for (size_t key = 0; key < sort->nr; key++)
			pl_json_cell(json, sort->keys[key], event->rows.at[i].cells[key]);
		put_change(json, event, &event->rows.at[i]);
		pl_json_close(json, '}');
		err = pl_flush_if_full(out, &json->text, diag);
	}
	pl_json_close(json, ']');
	pl_json_close(json, '}');
	return err;
}

int pl_diff_print_json(const struct pl_diff *diff, const struct pl_warning_list *warnings,
		       struct pl_outfile *out, struct pl_diag *diag)
{
	struct pl_json json = {};
	int err = 0;

	pl_json_open_document(&json, warnings);
	pl_json_string(&json, "old", diff->profiles[PL_OLD]->session->rec.file.path);
	pl_json_string(&json, "new", diff->profiles[PL_NEW]->session->rec.file.path);
	pl_json_open(&json, "events", '[', true);
	pl_vec_for_each(event, &diff->events)
		err = err ?: print_event(&json, diff, event, out, diag);
	return pl_json_close_document(&json, err, out, diag);
}
