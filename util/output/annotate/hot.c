// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>

#include "util/base/text.h"
#include "util/output/annotate/hot.h"
#include "util/output/percent.h"
#include "util/runtime/tiers.h"

#define MAX_SUGGESTIONS 5

/* Only the functions that are most like the symbol are shown. */
enum likeness { UNLIKE, HOLDS_IT, HAS_THE_WORD, SAME };

static struct pl_hot_key key_of(const struct pl_frame *frame)
{
	if (frame->function)
		return (struct pl_hot_key){ frame->function->source, frame->function->load };
	return (struct pl_hot_key){
		frame->dso ? (const void *)frame->dso : frame->symbol,
		frame->place - frame->offset,
	};
}

int pl_hot_spot(struct pl_annotation *annotation, const struct pl_frame *frame,
		struct pl_hot_spot **spot)
{
	struct pl_hot_key key = key_of(frame);
	struct pl_hot_function *function = pl_table_find(&annotation->functions, &key);

	*spot = NULL;
	if (!frame->symbol || !function || !function->is_chosen)
		return 0;
	*spot = pl_table_add(&function->spots, &frame->offset);
	return *spot ? 0 : -ENOMEM;
}

static int add_up_functions(struct pl_annotation *annotation)
{
	const struct pl_profile *profile = annotation->profile;

	pl_vec_for_each(entry, &profile->entries) {
		const struct pl_frame *frame = profile->frames.at[entry->stack->leaf];
		struct pl_hot_key key = key_of(frame);
		struct pl_hot_function *function;

		if (entry->stack->event != annotation->event->index || !frame->symbol)
			continue;
		function = pl_table_add(&annotation->functions, &key);
		if (!function)
			return -ENOMEM;
		function->frame = function->frame ?: frame;
		pl_weight_add(&function->weight, entry->weight);
	}
	return 0;
}

/* What report shows as one row ranks as one. */
static int add_up_symbols(struct pl_annotation *annotation)
{
	struct row {
		const struct pl_frame_symbol *symbol;
		u64 period;
	} *row;
	struct pl_table rows __cleanup(pl_table_free) = PL_TABLE(struct row, symbol);

	pl_table_for_each(struct pl_hot_function, function, &annotation->functions) {
		row = pl_table_add(&rows, &function->frame->symbol);
		if (!row)
			return -ENOMEM;
		row->period += function->weight.period;
		function->symbol_number = pl_table_number(&rows, row);
	}
	pl_table_for_each(struct pl_hot_function, function, &annotation->functions) {
		row = pl_table_at(&rows, function->symbol_number);
		function->symbol_period = row->period;
	}
	return 0;
}

static bool is_in_words(char c)
{
	return isalnum((u8)c) || c == '_' || (c & 0x80);
}

/* "fib" in "JS:*fib a.js:2:13", "int A.fib(int)" or "a:fib/1", but not in "JS:*f /fib/fib.js". */
static bool has_word(const char *name, const char *word)
{
	for (const char *at = strstr(name, word); at && *word; at = strstr(at + 1, word)) {
		const char *end = at + strlen(word);
		bool is_in_path = *end == '.' || (*end == '/' && !isdigit((u8)end[1]));

		if ((at == name || !is_in_words(at[-1])) && !is_in_words(*end) && !is_in_path)
			return true;
	}
	return false;
}

static int find_likeness(struct pl_annotation *annotation, const char *symbol)
{
	PL_SCOPED_BUFFER(plain);
	int best = UNLIKE;

	pl_table_for_each(struct pl_hot_function, function, &annotation->functions) {
		const char *name = function->frame->symbol->name;

		plain.size = 0;
		pl_put_without_tier(&plain, name);
		if (!strcmp(name, symbol) || !strcmp(pl_buffer_string(&plain), symbol))
			function->likeness = SAME;
		else if (has_word(name, symbol) || has_word(pl_buffer_string(&plain), symbol))
			function->likeness = HAS_THE_WORD;
		else if (strcasestr(name, symbol))
			function->likeness = HOLDS_IT;
		best = max(best, function->likeness);
	}
	return pl_buffer_status(&plain) ?: best;
}

static int hottest_first(const void *left, const void *right)
{
	const struct pl_hot_function *a = *(struct pl_hot_function *const *)left;
	const struct pl_hot_function *b = *(struct pl_hot_function *const *)right;

	return cmp_int(b->symbol_period, a->symbol_period) ?:
	       cmp_int(a->symbol_number, b->symbol_number) ?:
	       cmp_int(b->weight.period, a->weight.period) ?: cmp_int(a, b);
}

static int refuse_symbol(const struct pl_annotation *annotation, int likeness, struct pl_diag *diag)
{
	size_t nr = likeness == UNLIKE ? 0 : min(annotation->chosen.nr, MAX_SUGGESTIONS);
	PL_SCOPED_BUFFER(others);

	for (size_t i = 0; i < nr; i++)
		pl_printf(&others, "%s'%.200s'", i ? ", " : "these have: ",
			  annotation->chosen.at[i]->frame->symbol->name);
	return pl_fail_refused(diag, "%s: no function called '%s' has samples of %s; %s",
			       annotation->profile->session->rec.file.path,
			       annotation->options->symbol, annotation->event->name,
			       nr ? pl_buffer_string(&others) : "'perf-lite report' lists those that have");
}

static double share_of(const struct pl_annotation *annotation, size_t number)
{
	return pl_percent(annotation->chosen.at[number]->symbol_period,
			  annotation->profile->totals[annotation->event->index].period);
}

static int apply_limits(struct pl_annotation *annotation, struct pl_diag *diag)
{
	const struct pl_annotate_options *options = annotation->options;
	size_t all = annotation->chosen.nr;
	size_t nr = pl_bisect(i, all, share_of(annotation, i) < options->min_percent);

	if (!nr)
		return pl_fail_refused(diag,
				       "%s: the hottest function has %.2f%%; lower --percent-limit",
				       annotation->profile->session->rec.file.path,
				       share_of(annotation, 0));
	if (options->max_functions) {
		nr = min(nr, options->max_functions);
	} else if (!options->symbol && options->min_percent < 0 &&
		   nr > PL_ANNOTATE_DEFAULT_FUNCTIONS) {
		nr = PL_ANNOTATE_DEFAULT_FUNCTIONS;
		pl_note(diag,
			"showing the hottest %zu of %zu functions; --max-functions or --percent-limit shows more",
			nr, all);
	}
	annotation->chosen.nr = nr;
	return 0;
}

static int add_up_spots(struct pl_annotation *annotation)
{
	const struct pl_profile *profile = annotation->profile;

	pl_vec_for_each(function, &annotation->chosen) {
		(*function)->is_chosen = true;
		(*function)->spots = PL_TABLE(struct pl_hot_spot, offset);
	}
	pl_vec_for_each(entry, &profile->entries) {
		struct pl_hot_spot *spot;

		if (entry->stack->event != annotation->event->index)
			continue;
		if (pl_hot_spot(annotation, profile->frames.at[entry->stack->leaf], &spot))
			return -ENOMEM;
		if (spot)
			pl_weight_add(&spot->weight, entry->weight);
	}
	return 0;
}

int pl_hot_choose(struct pl_annotation *annotation, struct pl_diag *diag)
{
	const char *symbol = annotation->options->symbol;
	int likeness;

	annotation->functions = PL_TABLE(struct pl_hot_function, key);
	if (add_up_functions(annotation) || add_up_symbols(annotation))
		return -ENOMEM;
	likeness = symbol ? find_likeness(annotation, symbol) : UNLIKE;
	if (likeness < 0)
		return likeness;
	pl_table_for_each(struct pl_hot_function, function, &annotation->functions) {
		if (function->likeness == likeness && pl_vec_push(&annotation->chosen, function))
			return -ENOMEM;
	}
	if (!annotation->chosen.nr)
		return pl_fail_refused(diag,
				       "%s: no sample of %s lies in a known function; install debug symbols, or give --symfs or --jit-dir",
				       annotation->profile->session->rec.file.path,
				       annotation->event->name);
	pl_vec_sort(&annotation->chosen, hottest_first);
	if (symbol && likeness < HAS_THE_WORD)
		return refuse_symbol(annotation, likeness, diag);
	return apply_limits(annotation, diag) ?: add_up_spots(annotation);
}
