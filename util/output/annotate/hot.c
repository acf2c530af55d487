// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>

#include "util/base/text.h"
#include "util/output/annotate/code.h"
#include "util/output/annotate/hot.h"
#include "util/output/percent.h"
#include "util/runtime/tiers.h"

#define MAX_SUGGESTIONS 5

/* Only the functions that are most like the symbol are shown. */
enum likeness { UNLIKE, HOLDS_IT, HAS_THE_WORD, SAME };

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

static enum likeness likeness_of(const char *name, const char *symbol, struct pl_buffer *plain)
{
	plain->size = 0;
	pl_put_without_tier(plain, name);
	if (!strcmp(name, symbol) || !strcmp(pl_buffer_string(plain), symbol))
		return SAME;
	if (has_word(name, symbol) || has_word(pl_buffer_string(plain), symbol))
		return HAS_THE_WORD;
	return strcasestr(name, symbol) ? HOLDS_IT : UNLIKE;
}

/* Without a @symbol, it chooses all. Returns the likeness of the chosen ones, or -ENOMEM. */
static int choose_likest(struct pl_hot_functions *functions, const char *symbol)
{
	enum likeness best = UNLIKE;
	PL_SCOPED_BUFFER(plain);

	pl_table_for_each(struct pl_hot_function, function, &functions->all) {
		const struct pl_frame_symbol *candidate = function->frame->symbol;
		enum likeness likeness = UNLIKE;

		if (symbol && candidate->alias && !strcmp(candidate->alias, symbol))
			likeness = SAME;
		else if (symbol)
			likeness = likeness_of(candidate->name, symbol, &plain);
		if (likeness > best)
			functions->chosen.nr = 0;
		best = max(best, likeness);
		if (likeness == best && pl_vec_push(&functions->chosen, function))
			return -ENOMEM;
	}
	return plain.failed ? -ENOMEM : (int)best;
}

static int refuse_symbol(const struct pl_annotation *annotation, int likeness, struct pl_diag *diag)
{
	size_t nr = likeness == UNLIKE ? 0 : min(annotation->functions.chosen.nr, MAX_SUGGESTIONS);
	PL_SCOPED_BUFFER(others);

	for (size_t i = 0; i < nr; i++)
		pl_printf(&others, "%s'%.200s'", i ? ", " : "these have: ",
			  annotation->functions.chosen.at[i]->frame->symbol->name);
	return pl_fail_refused(diag, "%s: no function called '%s' has samples of %s; %s",
			       annotation->profile->session->rec.file.path,
			       annotation->options->symbol, annotation->event->name,
			       nr ? pl_buffer_string(&others) : "'perf-lite report' lists those that have");
}

static double share_of(const struct pl_annotation *annotation, size_t number)
{
	return pl_percent(annotation->functions.chosen.at[number]->row_period,
			  annotation->event->total.period);
}

/*
 * Keeps the hottest @most functions that have code. One without code takes only a few lines, which
 * say why, so those have as many places of their own. Returns how many have code, or -ENOMEM.
 */
static long keep_hottest(struct pl_hot_functions *functions, size_t most)
{
	size_t nr_with_code = 0, nr = 0;
	PL_SCOPED_BUFFER(obstacle);

	for (size_t i = 0; i < functions->chosen.nr && nr_with_code < most; i++) {
		struct pl_hot_function *function = functions->chosen.at[i];

		obstacle.size = 0;
		if (pl_code_put_obstacle(&obstacle, function->frame))
			return -ENOMEM;
		if (obstacle.size && nr - nr_with_code == most)
			continue;
		nr_with_code += !obstacle.size;
		functions->chosen.at[nr++] = function;
	}
	functions->chosen.nr = nr;
	return nr_with_code;
}

static int apply_limits(struct pl_annotation *annotation, struct pl_diag *diag)
{
	const struct pl_annotate_options *options = annotation->options;
	struct pl_hot_functions *functions = &annotation->functions;
	size_t all = functions->chosen.nr;
	size_t nr = pl_bisect(i, all, share_of(annotation, i) < options->min_percent);
	bool by_default = !options->max_functions && !options->symbol && options->min_percent < 0;
	long nr_with_code;

	if (!nr)
		return pl_fail_refused(diag,
				       "%s: the hottest function has %.2f%%; lower --percent-limit",
				       annotation->profile->session->rec.file.path,
				       share_of(annotation, 0));
	functions->chosen.nr = nr;
	if (!options->max_functions && !by_default)
		return 0;
	nr_with_code = keep_hottest(functions,
				    options->max_functions ?: PL_ANNOTATE_DEFAULT_FUNCTIONS);
	nr = functions->chosen.nr;
	if (by_default && nr_with_code > 0 && nr < all)
		pl_note(diag,
			"showing the hottest %ld of %zu functions%s; --max-functions or --percent-limit shows more",
			nr_with_code, all,
			nr > (size_t)nr_with_code ? ", besides some without code" : "");
	return min(nr_with_code, 0);
}

int pl_hot_choose(struct pl_annotation *annotation, struct pl_diag *diag)
{
	const char *symbol = annotation->options->symbol;
	int likeness;

	if (pl_hot_functions_add_up(&annotation->functions, annotation->profile,
				    annotation->event) ||
	    pl_function_group_offer(&annotation->group, &annotation->functions))
		return -ENOMEM;
	likeness = choose_likest(&annotation->functions, symbol);
	if (likeness < 0)
		return likeness;
	if (!annotation->functions.chosen.nr)
		return pl_fail_refused(diag,
				       "%s: no sample of %s lies in a known function; install debug symbols, or give --symfs or --jit-dir",
				       annotation->profile->session->rec.file.path,
				       annotation->event->name);
	pl_hot_functions_sort(&annotation->functions);
	if (symbol && likeness < HAS_THE_WORD)
		return refuse_symbol(annotation, likeness, diag);
	return apply_limits(annotation, diag) ?: pl_hot_spots_add_up(&annotation->functions);
}
