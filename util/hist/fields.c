// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/text.h"
#include "util/hist/fields.h"

#define DELIMITERS ", {}"

struct chooser {
	struct pl_fields *fields;
	const struct pl_field_choice *choice;
	struct pl_session *session;
	bool is_in_braces, has_key_in_braces;
	struct pl_diag *diag;
};

static int add_field(struct pl_field_list *list, struct pl_field field)
{
	pl_vec_for_each(known, list) {
		if (known->numbers == field.numbers && known->key == field.key)
			return 0;
	}
	return pl_vec_push(list, field);
}

static int add_fields(struct pl_field_list *list, const struct pl_field_list *more)
{
	pl_vec_for_each(field, more) {
		if (add_field(list, *field))
			return -ENOMEM;
	}
	return 0;
}

static int add_column(struct pl_field_list *list, const char *name, bool is_wanted)
{
	struct pl_field field = { .numbers = pl_column_find(name) };

	return is_wanted ? add_field(list, field) : 0;
}

static int add_key(struct chooser *chooser, struct pl_field_list *list,
		   const struct pl_sort_key *key)
{
	struct pl_fields *fields = chooser->fields;
	size_t nr_known = fields->keys.nr;
	int place = pl_sort_order_take(&fields->keys, key, chooser->diag);

	if (place < 0)
		return place;
	if (fields->keys.nr > nr_known) {
		fields->shares_level[place] = chooser->has_key_in_braces;
		chooser->has_key_in_braces = chooser->is_in_braces;
	}
	return add_field(list, (struct pl_field){ .key = place });
}

static int add_trace_keys(struct chooser *chooser, struct pl_field_list *list, const char *text,
			  size_t size)
{
	struct pl_trace_keys *made = &chooser->fields->trace_keys;
	char *word __autofree = strndup(text, size);
	struct pl_sort_order keys = {};
	int err;

	if (!word)
		return -ENOMEM;
	err = pl_trace_keys_find(made, chooser->session, word, chooser->choice->raw_trace, &keys,
				 chooser->diag);
	if (!err && !keys.nr)
		return pl_sort_key_refuse(text, size, chooser->diag);
	for (size_t i = 0; !err && i < keys.nr; i++)
		err = add_key(chooser, list, keys.keys[i]);
	return err;
}

/* An abbreviation means a key in --sort, but a column in --fields. */
static int add_word(struct chooser *chooser, struct pl_field_list *list, const char *text,
		    size_t size)
{
	const struct pl_column *column = pl_column_find_start(text, size);
	const struct pl_sort_key *key = pl_sort_key_find(text, size);

	if (column && (!key || list == &chooser->fields->shown))
		return add_field(list, (struct pl_field){ .numbers = column });
	return key ? add_key(chooser, list, key) : add_trace_keys(chooser, list, text, size);
}

static int add_words(struct chooser *chooser, struct pl_field_list *list, const char *text)
{
	int err = 0;

	if (!text[strspn(text, DELIMITERS)])
		return pl_fail_usage(chooser->diag, "no key is named");
	for (size_t size; !err && *text; text += size ?: 1) {
		size = strcspn(text, DELIMITERS);
		if (size) {
			err = add_word(chooser, list, text, size);
		} else if (*text == '{' || *text == '}') {
			chooser->is_in_braces = *text == '{';
			chooser->has_key_in_braces = false;
		}
	}
	return err;
}

static bool replaces_default(const char *text)
{
	return text && *text != '+';
}

static int choose_order(struct chooser *chooser)
{
	const struct pl_field_choice *choice = chooser->choice;
	struct pl_field_list *order = &chooser->fields->order;
	const char *sort = choice->sort ?: "";
	int err = 0;

	if (!replaces_default(choice->fields)) {
		err = add_column(order, "overhead_children",
				 choice->children && !strstr(sort, "overhead_children"));
		err = err ?: add_column(order, "overhead", !strstr(sort, "overhead"));
	}
	if (*sort == '+' || (!choice->sort && !replaces_default(choice->fields)))
		err = err ?: add_words(chooser, order, choice->default_keys);
	if (choice->sort)
		err = err ?: add_words(chooser, order, sort + (*sort == '+'));
	if (choice->has_parent)
		err = err ?: add_words(chooser, order, "parent");
	return err;
}

static int choose_shown(struct chooser *chooser)
{
	const struct pl_field_choice *choice = chooser->choice;
	struct pl_field_list *shown = &chooser->fields->shown;
	int err;

	if (replaces_default(choice->fields))
		return add_words(chooser, shown, choice->fields);
	err = add_column(shown, "overhead_children", choice->children);
	err = err ?: add_column(shown, "overhead", true);
	err = err ?: add_column(shown, "overhead_sys", choice->show_levels);
	err = err ?: add_column(shown, "overhead_us", choice->show_levels);
	err = err ?: add_column(shown, "sample", choice->show_samples);
	err = err ?: add_column(shown, "period", choice->show_period);
	return err || !choice->fields ? err : add_words(chooser, shown, choice->fields + 1);
}

/* Beside Children, perf calls the overhead Self. */
static void rename_overhead(struct pl_field_list *list)
{
	pl_vec_for_each(field, list) {
		if (field->numbers == pl_column_find("overhead"))
			field->numbers = pl_column_find("overhead_self");
	}
}

static bool has_usual_order(const struct pl_field_list *order, bool children)
{
	const struct pl_field *field = order->at, *end = field + order->nr;

	if (children && (field == end || field++->numbers != pl_column_find("overhead_children")))
		return false;
	if (field == end || field++->numbers != pl_column_find("overhead"))
		return false;
	/* No two rows have equal keys, so what follows the last key does not count. */
	while (field < end && !field->numbers)
		field++;
	while (field < end && field->numbers)
		field++;
	return field == end && (order->nr == 1U + children || !order->at[1 + children].numbers);
}

static int check_details(const struct pl_fields *fields, const struct pl_session *session,
			 struct pl_diag *diag)
{
	if (!(fields->details & PL_DETAILS_OF_WEIGHTS) ||
	    (pl_session_sample_types(session) & (PERF_SAMPLE_WEIGHT | PERF_SAMPLE_WEIGHT_STRUCT)))
		return 0;
	return pl_fail_refused(diag,
			       "%s: the samples have no weights to show; record with perf record -W -- COMMAND",
			       session->rec.file.path);
}

int pl_fields_choose(struct pl_fields *fields, const struct pl_field_choice *choice,
		     struct pl_session *session, struct pl_diag *diag)
{
	struct chooser chooser = {
		.fields = fields,
		.choice = choice,
		.session = session,
		.diag = diag,
	};
	int err = choose_order(&chooser);

	err = err ?: choose_shown(&chooser);
	err = err ?: add_fields(&fields->shown, &fields->order);
	err = err ?: add_fields(&fields->order, &fields->shown);
	if (err)
		return err;
	fields->has_usual_order = has_usual_order(&fields->order, choice->children);
	if (choice->children && !replaces_default(choice->fields))
		rename_overhead(&fields->shown);
	pl_vec_for_each(field, &fields->shown) {
		if (field->numbers && !field->numbers->value)
			fields->details |= 1U << field->numbers->detail;
	}
	return check_details(fields, session, diag);
}

void pl_fields_free(struct pl_fields *fields)
{
	pl_vec_free(&fields->shown);
	pl_vec_free(&fields->order);
	pl_trace_keys_free(&fields->trace_keys);
}

bool pl_fields_name_branch_key(const char *text)
{
	text += *text == '+';
	for (size_t size; *text; text += size ?: 1) {
		const struct pl_sort_key *key;

		size = strcspn(text, DELIMITERS);
		key = pl_sort_key_find(text, size);
		if (key && (key->flags & PL_KEY_BRANCH))
			return true;
	}
	return false;
}

bool pl_fields_are_plain_keys(const char *sort)
{
	sort += *sort == '+';
	if (pl_starts_with(sort, "overhead,"))
		sort += strlen("overhead,");
	for (size_t size; *sort; sort += size ?: 1) {
		const struct pl_sort_key *key;

		size = strcspn(sort, DELIMITERS);
		key = pl_sort_key_find(sort, size);
		if (size && (!key || (key->flags & PL_KEY_PARENT)))
			return false;
	}
	return true;
}
