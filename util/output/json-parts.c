// SPDX-License-Identifier: GPL-2.0-only
#include "util/output/json-parts.h"

/* It changes only if a member goes or changes its meaning. New ones may come at any time. */
#define JSON_VERSION	1

void pl_json_open_document(struct pl_json *json, const struct pl_warning_list *warnings)
{
	pl_json_open(json, NULL, '{', false);
	pl_json_integer(json, "version", JSON_VERSION);
	pl_json_open(json, "warnings", '[', false);
	pl_vec_for_each(warning, warnings) {
		pl_json_open(json, NULL, '{', true);
		pl_json_string(json, "id", pl_warning_id(warning->id));
		pl_json_string(json, "text", warning->text);
		pl_json_close(json, '}');
	}
	pl_json_close(json, ']');
}

int pl_json_close_document(struct pl_json *json, int err, struct pl_outfile *out,
			   struct pl_diag *diag)
{
	pl_json_close(json, ']');
	pl_json_close(json, '}');
	err = err ?: pl_outfile_flush(out, &json->text, diag);
	pl_buffer_free(&json->text);
	return err;
}

void pl_json_open_event(struct pl_json *json, const struct pl_profile_event *event,
			const struct pl_sort_order *sort)
{
	pl_json_open(json, NULL, '{', true);
	pl_json_string(json, "name", event->name);
	pl_json_string(json, "unit", pl_event_counts_time(event->event) ? "nanoseconds" : "count");
	pl_json_open(json, "keys", '[', false);
	for (size_t i = 0; i < sort->nr; i++) {
		/* The keys for a tracepoint's fields all have one name. */
		if (pl_sort_order_find(sort, sort->keys[i]->name) == (int)i)
			pl_json_string(json, NULL, sort->keys[i]->name);
	}
	pl_json_close(json, ']');
}

void pl_json_weight(struct pl_json *json, const char *name, struct pl_weight weight, u64 whole)
{
	pl_json_open(json, name, '{', false);
	pl_json_integer(json, "samples", weight.count);
	pl_json_integer(json, "period", weight.period);
	pl_json_number(json, "percent", pl_percent(weight.period, whole));
	pl_json_close(json, '}');
}

void pl_json_cell(struct pl_json *json, const struct pl_sort_key *key, const char *text)
{
	if (key->flags & PL_KEY_LEVEL)
		text += min(strlen("[.] "), strlen(text));
	else if (key->of_sample)
		text += strspn(text, " ");
	pl_json_string(json, key->name, text);
}
