/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Options as perf takes them: --name=value and --name value, -xVALUE, -abc,
 * --no-name, unique prefixes of names, and "--". Spaces around a number do not count.
 * A prefix is unique enough if it was so in the first release, or else if it is so in perf.
 */
#ifndef PL_CLI_OPTIONS_H
#define PL_CLI_OPTIONS_H

#include "util/base/diag.h"
#include "util/base/vec.h"

struct pl_string_list {
	const char **at;
	size_t nr, capacity;
};

enum pl_option_kind {
	PL_OPTION_END,
	PL_OPTION_FLAG,		/* bool */
	PL_OPTION_COUNT,	/* int, one more each time */
	PL_OPTION_STRING,	/* const char * */
	PL_OPTION_LIST,		/* struct pl_string_list, one more each time */
	PL_OPTION_CALLBACK,
	PL_OPTION_GROUP,	/* another table, whose offsets start at ours */
};

enum pl_option_argument {
	PL_ARGUMENT_REQUIRED,
	PL_ARGUMENT_ATTACHED,	/* optional: only as --name=value or -xVALUE */
	PL_ARGUMENT_OPTIONAL,	/* also the next word, unless that starts with '-' */
};

struct pl_option {
	enum pl_option_kind kind;
	char letter;
	const char *name;
	size_t offset;		/* of the value, in the command's settings */
	const char *value_name;	/* NULL if it takes no argument */
	const char *help;
	enum pl_option_argument argument;
	/* @text is NULL without an argument. Returns 0, or an error with the cause in @diag. */
	int (*parse)(void *value, const char *text, bool negated, struct pl_diag *diag);
	/* Though it needs a value, ->parse() hears of --no-NAME. Else that restores the default. */
	bool takes_negation;
	const struct pl_option *group;
};

/* The file that has a table defines PL_SETTINGS as the type that its options fill. */
#define PL_OPTION(kind_, letter_, name_, field, value_name_, help_, ...)		\
	{ .kind = kind_, .letter = letter_, .name = name_, .value_name = value_name_,	\
	  .offset = offsetof(PL_SETTINGS, field), .help = help_, __VA_ARGS__ }

#define OPT_FLAG(letter, name, field, help) \
	PL_OPTION(PL_OPTION_FLAG, letter, name, field, NULL, help)
#define OPT_COUNT(letter, name, field, help) \
	PL_OPTION(PL_OPTION_COUNT, letter, name, field, NULL, help)
#define OPT_STRING(letter, name, field, value_name, help) \
	PL_OPTION(PL_OPTION_STRING, letter, name, field, value_name, help)
#define OPT_LIST(letter, name, field, value_name, help) \
	PL_OPTION(PL_OPTION_LIST, letter, name, field, value_name, help)
#define OPT_CALLBACK(letter, name, field, value_name, help, fn, ...) \
	PL_OPTION(PL_OPTION_CALLBACK, letter, name, field, value_name, help, .parse = fn, \
		  __VA_ARGS__)
#define OPT_GROUP(field, table) \
	PL_OPTION(PL_OPTION_GROUP, 0, NULL, field, NULL, NULL, .group = table)
#define OPT_END() {}

struct pl_command_line {
	const char *name;		/* "inject"; it also chooses the list in perf-flags.c */
	const char *operands;		/* for the usage line: "[SYMBOL]" */
	int max_operands;
	bool operand_ends_options;	/* as the operands are another command line */
	bool keeps_unknown;		/* unknown options are operands, for another command */
	const struct pl_option *options;
};

/*
 * Fills @settings, and moves the operands to the front of @argv. Returns their
 * number; or -1 when the command should end with *@status, after help or a
 * message.
 */
int pl_parse_options(const struct pl_command_line *line, void *settings, int argc,
		     const char **argv, int *status);

/* For a callback: a whole number, in any base that C knows, from @least to @most. */
int pl_parse_integer(const char *text, s64 least, s64 most, s64 *value, struct pl_diag *diag);

#endif
