/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A *field* is a column of numbers or a sort key. --sort lists the fields that order the rows, and
 * --fields those that are shown. As in perf, each list then goes on with the rest of the other.
 */
#ifndef PL_HIST_FIELDS_H
#define PL_HIST_FIELDS_H

#include "util/hist/columns.h"
#include "util/hist/trace-keys.h"

struct pl_field {
	const struct pl_column *numbers;	/* or NULL */
	size_t key;				/* else its place among the keys */
};

struct pl_field_list {
	struct pl_field *at;
	size_t nr, capacity;
};

struct pl_field_choice {
	/* As the user wrote them; or NULL. A text that starts with '+' adds to the default. */
	const char *sort, *fields;
	const char *default_keys;
	bool children, has_parent, raw_trace;
	bool show_levels, show_samples, show_period;
};

struct pl_fields {
	struct pl_sort_order keys;
	struct pl_field_list shown, order;
	bool has_usual_order;	/* the heaviest row comes first, and keys break ties */
	unsigned int details;	/* the set of enum pl_detail that the columns show */
	/* For each key, whether it is in braces with the one before, and so on its level of -H. */
	bool shares_level[PL_MAX_SORT_KEYS];
	struct pl_trace_keys trace_keys;
};

/* Also fails if the samples lack what a column of numbers shows. Free @fields in any case. */
int pl_fields_choose(struct pl_fields *fields, const struct pl_field_choice *choice,
		     struct pl_session *session, struct pl_diag *diag);
void pl_fields_free(struct pl_fields *fields);

/*
 * Whether @sort, after any leading "overhead", has only keys from the fixed tables. A column of
 * numbers, a tracepoint's field and "parent" make it false.
 */
bool pl_fields_are_plain_keys(const char *sort);
/* Whether the @text of --sort or --fields has a key that looks at branches. */
bool pl_fields_name_branch_key(const char *text);

#endif
