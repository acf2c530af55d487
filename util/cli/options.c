// SPDX-License-Identifier: GPL-2.0-only
#include "util/cli/first-flags.h"
#include "util/cli/options.h"
#include "util/cli/perf-flags.h"

#define HELP_COLUMN 26

/* One use of an option on the command line. */
struct use {
	const struct pl_option *option;		/* NULL once a negation has undone it */
	const char *text;
	bool negated;
};

/* A table with its groups laid out flat. */
struct parser {
	const struct pl_command_line *line;
	const struct pl_perf_flag *perf_flags;
	PL_VEC(struct pl_option) options;
	PL_VEC(struct use) uses;
	u8 *settings;
	const char **next, **end;
	/* Set by an option that asks about the command instead of running it. */
	void (*answer)(const struct parser *parser);
	struct pl_diag diag;
};

static const struct pl_perf_flag *find_perf_letter(const struct parser *parser, char letter)
{
	for (const struct pl_perf_flag *flag = parser->perf_flags; letter && flag->name; flag++) {
		if (flag->letter == letter)
			return flag;
	}
	return NULL;
}

static int flatten(struct parser *parser, const struct pl_option *option, size_t base)
{
	int err = 0;

	for (; !err && option->kind != PL_OPTION_END; option++) {
		const struct pl_perf_flag *theirs = find_perf_letter(parser, option->letter);
		struct pl_option copy = *option;

		/* A shared table's letter may mean something else to this command of perf's. */
		if (theirs && strcmp(theirs->name, option->name) != 0)
			copy.letter = 0;
		copy.offset += base;
		err = option->group ? flatten(parser, option->group, copy.offset) :
				      pl_vec_push(&parser->options, copy);
	}
	return err;
}

static void print_help(const struct parser *parser)
{
	const struct pl_command_line *line = parser->line;

	printf("\n Usage: perf-lite %s [<options>]%s%s\n\n", line->name, line->operands ? " " : "",
	       line->operands ?: "");
	pl_vec_for_each(option, &parser->options) {
		bool is_required = option->argument == PL_ARGUMENT_REQUIRED;
		int width = option->letter ? printf("    -%c, --%s", option->letter, option->name) :
					     printf("        --%s", option->name);

		if (option->value_name)
			width += printf(is_required ? " <%s>" : "[=<%s>]", option->value_name);
		if (width > HELP_COLUMN - 2)
			printf("\n%*s%s\n", HELP_COLUMN, "", option->help);
		else
			printf("%*s%s\n", HELP_COLUMN - width, "", option->help);
	}
	putchar('\n');
}

static void list_options(const struct parser *parser)
{
	pl_vec_for_each(option, &parser->options)
		printf("--%s ", option->name);
	putchar('\n');
}

static void list_no_commands(const struct parser *parser)
{
	putchar('\n');
}

static int refuse_unknown(struct parser *parser, const char *flag, int length)
{
	return pl_fail_usage(&parser->diag, "unknown option '%.*s'; see 'perf-lite %s -h'", length,
			     flag, parser->line->name);
}

static int refer_to_perf(struct parser *parser, const char *dashes, const char *name)
{
	return pl_fail_usage(&parser->diag,
			     "perf's option '%s%s' is not in perf-lite %s; use perf for it", dashes,
			     name, parser->line->name);
}

static int store(struct parser *parser, const struct use *use)
{
	const struct pl_option *option = use->option;
	void *value = parser->settings + option->offset;
	struct pl_string_list *list = value;
	int err = 0;

	if (option->kind == PL_OPTION_FLAG)
		*(bool *)value = !use->negated;
	else if (option->kind == PL_OPTION_COUNT)
		*(int *)value = use->negated ? 0 : *(int *)value + 1;
	else if (option->kind == PL_OPTION_STRING)
		*(const char **)value = use->text;
	else if (option->kind == PL_OPTION_CALLBACK)
		err = option->parse(value, use->text, use->negated, &parser->diag);
	else
		err = pl_vec_push(list, use->text);
	if (err == -EINVAL)
		return pl_fail_usage(&parser->diag, "option '--%s': %s", option->name,
				     parser->diag.error.text);
	return err;
}

/* Whether it has no meaning without a value, so that a negation restores the default. */
static bool needs_text(const struct pl_option *option)
{
	return option->value_name && option->argument == PL_ARGUMENT_REQUIRED &&
	       !option->takes_negation;
}

static void undo(struct parser *parser, const struct pl_option *option)
{
	pl_vec_for_each(use, &parser->uses) {
		if (use->option == option)
			use->option = NULL;
	}
}

static int apply(struct parser *parser, const struct pl_option *option, const char *text,
		 bool negated)
{
	bool has_next = parser->next < parser->end;

	if (!option->value_name || negated) {
		if (text)
			return pl_fail_usage(&parser->diag, "option '--%s' takes no value",
					     option->name);
	} else if (!text && option->argument == PL_ARGUMENT_REQUIRED) {
		if (!has_next)
			return pl_fail_usage(&parser->diag, "option '--%s' needs a value: <%s>",
					     option->name, option->value_name);
		text = *parser->next++;
	} else if (!text && option->argument == PL_ARGUMENT_OPTIONAL) {
		if (has_next && **parser->next != '-')
			text = *parser->next++;
	}
	if (negated && needs_text(option)) {
		undo(parser, option);
		return 0;
	}
	return pl_vec_push(&parser->uses,
			   (struct use){ .option = option, .text = text, .negated = negated });
}

static int parse_letters(struct parser *parser, const char *letters)
{
	for (; *letters; letters++) {
		const struct pl_option *found = NULL;
		char flag[] = { '-', *letters, 0 };
		int err;

		pl_vec_for_each(option, &parser->options) {
			if (option->letter == *letters)
				found = option;
		}
		if (!found && *letters == 'h') {
			parser->answer = print_help;
			return 0;
		}
		if (!found && find_perf_letter(parser, *letters))
			return refer_to_perf(parser, "", flag);
		if (!found)
			return refuse_unknown(parser, flag, 2);
		if (found->value_name)
			return apply(parser, found, letters[1] ? letters + 1 : NULL, false);
		err = apply(parser, found, NULL, false);
		if (err)
			return err;
	}
	return 0;
}

/* The ways in which a word can name an option, from the loosest to the closest. */
enum likeness {
	UNLIKE,
	NEGATED_PREFIX,
	PREFIX,
	NEGATED,
	SAME,
};

static bool is_prefix(const char *word, size_t length, const char *name)
{
	return length && !strncmp(word, name, length);
}

/* "--no-x" negates "x", and "--x" negates "no-x". */
static enum likeness compare(const char *word, size_t length, const char *name)
{
	if (is_prefix(word, length, name))
		return name[length] ? PREFIX : SAME;
	if (pl_starts_with(name, "no-")) {
		name += strlen("no-");
	} else if (pl_starts_with(word, "no-")) {
		word += strlen("no-");
		length -= strlen("no-");
	}
	if (is_prefix(word, length, name))
		return name[length] ? NEGATED_PREFIX : NEGATED;
	return UNLIKE;
}

/* The closest names so far: how close, how many, and the place of the last one. */
struct match {
	enum likeness likeness;
	size_t nr, index;
};

static void consider(struct match *match, enum likeness likeness, size_t index)
{
	if (likeness > match->likeness)
		*match = (struct match){ .likeness = likeness };
	if (likeness == match->likeness) {
		match->nr++;
		match->index = index;
	}
}

static bool is_negation(const struct match *match)
{
	return match->likeness == NEGATED || match->likeness == NEGATED_PREFIX;
}

/* An abbreviation of one of our options means that one, even if perf has others that start so. */
static bool means_perf_flag(const struct match *ours, const struct match *theirs)
{
	return theirs->likeness > ours->likeness &&
	       (!ours->likeness || theirs->likeness >= NEGATED);
}

/* Narrows an ambiguous match to our option of this name, if there is one. */
static void settle(const struct parser *parser, struct match *ours, const char *name)
{
	for (size_t i = 0; i < parser->options.nr; i++) {
		if (!strcmp(parser->options.at[i].name, name)) {
			ours->nr = 1;
			ours->index = i;
		}
	}
}

static void settle_by_first_flags(const struct parser *parser, struct match *ours,
				  const char *word, size_t length)
{
	const char *const *names = pl_first_flags(parser->line->name);
	struct match first = {};

	for (size_t i = 0; names[i]; i++)
		consider(&first, compare(word, length, names[i]), i);
	if (first.nr == 1 && first.likeness == ours->likeness)
		settle(parser, ours, names[first.index]);
}

static int parse_name(struct parser *parser, const char *word)
{
	const char *name = word + 2;
	size_t length = strcspn(name, "=");
	struct match ours = {}, theirs = {};

	for (size_t i = 0; i < parser->options.nr; i++)
		consider(&ours, compare(name, length, parser->options.at[i].name), i);
	for (size_t i = 0; parser->perf_flags[i].name; i++)
		consider(&theirs, compare(name, length, parser->perf_flags[i].name), i);
	if (means_perf_flag(&ours, &theirs)) {
		if (theirs.nr == 1)
			return refer_to_perf(parser, "--", parser->perf_flags[theirs.index].name);
		return pl_fail_usage(&parser->diag,
				     "perf's options that start with '--%.*s' are not in perf-lite %s; use perf for them",
				     (int)length, name, parser->line->name);
	}
	if (!ours.likeness)
		return refuse_unknown(parser, word, length + 2);
	if (ours.nr > 1)
		settle_by_first_flags(parser, &ours, name, length);
	if (ours.nr > 1 && theirs.nr == 1 && theirs.likeness == ours.likeness)
		settle(parser, &ours, parser->perf_flags[theirs.index].name);
	if (ours.nr > 1)
		return pl_fail_usage(&parser->diag, "option '--%.*s' is ambiguous; spell it out",
				     (int)length, name);
	return apply(parser, &parser->options.at[ours.index],
		     name[length] ? name + length + 1 : NULL, is_negation(&ours));
}

static int parse_word(struct parser *parser, const char *word)
{
	const char *name = word + 2;

	/* perf's shell completion asks each builtin for the two lists. */
	if (!strcmp(name, "help"))
		parser->answer = print_help;
	else if (!strcmp(name, "list-opts"))
		parser->answer = list_options;
	else if (!strcmp(name, "list-cmds"))
		parser->answer = list_no_commands;
	return parser->answer ? 0 : parse_name(parser, word);
}

/* Whether @word, which starts with a dash, is an option of neither perf's command nor ours. */
static bool is_unknown(const struct parser *parser, const char *word)
{
	size_t length = strcspn(word + 2, "=");
	bool is_name = word[1] == '-';

	if (!strcmp(word, "-h") || !strcmp(word, "--help") || pl_starts_with(word, "--list-"))
		return false;
	pl_vec_for_each(option, &parser->options) {
		if (is_name && compare(word + 2, length, option->name))
			return false;
		if (option->letter == word[1])
			return false;
	}
	for (const struct pl_perf_flag *flag = parser->perf_flags; is_name && flag->name; flag++) {
		if (compare(word + 2, length, flag->name))
			return false;
	}
	return !find_perf_letter(parser, word[1]);
}

int pl_parse_options(const struct pl_command_line *line, void *settings, int argc,
		     const char **argv, int *status)
{
	struct parser parser = {
		.line = line,
		.perf_flags = pl_perf_flags(line->name),
		.settings = settings,
		.next = argv + 1,
		.end = argv + argc,
		.diag.stream = stderr,
	};
	int nr_operands = 0, err = flatten(&parser, line->options, 0);
	bool options_ended = false;

	while (!err && !parser.answer && parser.next < parser.end) {
		const char *word = *parser.next++;

		if (options_ended || word[0] != '-' || !word[1] ||
		    (line->keeps_unknown && is_unknown(&parser, word)))
			argv[nr_operands++] = word;
		else if (!strcmp(word, "--"))
			options_ended = true;
		else
			err = word[1] == '-' ? parse_word(&parser, word) :
					       parse_letters(&parser, word + 1);
		options_ended |= nr_operands && line->operand_ends_options;
	}
	pl_vec_for_each(use, &parser.uses) {
		if (!err && !parser.answer && use->option)
			err = store(&parser, use);
	}
	if (parser.answer)
		parser.answer(&parser);
	else if (!err && nr_operands > line->max_operands)
		err = pl_fail_usage(&parser.diag,
				    "unexpected argument '%s'; see 'perf-lite %s -h'",
				    argv[line->max_operands], line->name);
	pl_vec_free(&parser.options);
	pl_vec_free(&parser.uses);
	/* Even a file that an option names and that cannot be read is the command line's fault. */
	parser.diag.error.kind = PL_ERROR_USAGE;
	*status = pl_diag_finish(&parser.diag, err);
	return err || parser.answer ? -1 : nr_operands;
}

int pl_parse_integer(const char *text, s64 least, s64 most, s64 *value, struct pl_diag *diag)
{
	char *end;

	errno = 0;
	*value = strtoll(text, &end, 0);
	if (errno || end == text || end[strspn(end, " \t")] ||
	    *value < least || *value > most)
		return pl_fail_usage(diag,
				     "'%s' is not a whole number from %" PRId64 " to %" PRId64,
				     text, least, most);
	return 0;
}
