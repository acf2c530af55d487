/* SPDX-License-Identifier: GPL-2.0-only */
/* What the JSON of report and that of diff have in common. */
#ifndef PL_OUTPUT_JSON_PARTS_H
#define PL_OUTPUT_JSON_PARTS_H

#include "util/base/json.h"
#include "util/base/outfile.h"
#include "util/base/warnings.h"
#include "util/hist/profile.h"

/* Opens the outermost object, with the version and the warnings. */
void pl_json_open_document(struct pl_json *json, const struct pl_warning_list *warnings);
/* Closes the array of events and that object. Unless there is an @err, it writes the rest. */
int pl_json_close_document(struct pl_json *json, int err, struct pl_outfile *out,
			   struct pl_diag *diag);

/* Opens an event's object, with its name, its unit and the keys of its rows. */
void pl_json_open_event(struct pl_json *json, const struct pl_profile_event *event,
			const struct pl_sort_order *sort);
/* @whole is the period that is 100%. */
void pl_json_weight(struct pl_json *json, const char *name, struct pl_weight weight, u64 whole);
/* Adds the @text that a table would show for @key, without padding or a privilege level. */
void pl_json_cell(struct pl_json *json, const struct pl_sort_key *key, const char *text);

#endif
