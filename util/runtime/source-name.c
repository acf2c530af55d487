// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>

#include "util/base/text.h"
#include "util/runtime/internal.h"

#define DIGITS "0123456789"

void pl_source_name_free(struct pl_source_name *source)
{
	pl_buffer_free(&source->function);
	pl_buffer_free(&source->file);
}

bool pl_take_last_number(struct pl_tiered_name *name, char before, u32 *number)
{
	size_t start = name->length;

	while (start && isdigit((u8)name->text[start - 1]))
		start--;
	if (!start || start == name->length || name->text[start - 1] != before)
		return false;
	*number = strtoul(name->text + start, NULL, 10);
	name->length = start - 1;
	return true;
}

bool pl_take_prefix(struct pl_tiered_name *name, const char *prefix)
{
	size_t length = strlen(prefix);

	if (length > name->length || memcmp(name->text, prefix, length))
		return false;
	name->text += length;
	name->length -= length;
	return true;
}

int pl_parse_source_name(struct pl_source_name *source, const char *name)
{
	struct pl_tiered_name parts = pl_split_tier(name);
	bool is_known = false;

	source->function.size = 0;
	source->file.size = 0;
	source->line = 0;
	source->column = 0;
	source->tier = parts.tier;
	pl_for_each_runtime(runtime) {
		const struct pl_language *language = runtime->language;

		is_known = language && language->parse_name && language->parse_name(source, parts);
		if (is_known)
			break;
	}
	if (!is_known)
		pl_put_without_tier(&source->function, name);
	if (!source->function.size)
		pl_puts(&source->function, PL_ANONYMOUS_NAME);
	/* The callers take both as strings, which may need room for the NUL. */
	pl_buffer_string(&source->function);
	pl_buffer_string(&source->file);
	return source->function.failed || source->file.failed ? -ENOMEM : is_known;
}

/* The length of @name without a last part in the brackets @open and @close. */
static size_t without_brackets(const char *name, size_t length, char open, char close)
{
	size_t depth = 0;

	if (!length || name[length - 1] != close)
		return length;
	for (size_t at = length - 1; at; at--) {
		depth += name[at] == close;
		depth -= name[at] == open;
		/* After a dot, as in "Cart.<init>", the brackets are a name of their own. */
		if (!depth)
			return name[at - 1] == '.' ? length : at;
	}
	return length;
}

int pl_try_short_names(const char *function, bool (*is_wanted)(const char *, const void *),
		       const void *context)
{
	struct pl_tiered_name parts = { .text = function, .length = strlen(function) };
	char *bare __autofree = NULL;
	u32 arity;

	if (is_wanted(function, context))
		return 1;
	parts.length = without_brackets(function, parts.length, '(', ')');
	parts.length = without_brackets(function, parts.length, '<', '>');
	pl_take_last_number(&parts, '/', &arity);
	bare = strndup(function, parts.length);
	if (!bare)
		return -ENOMEM;
	for (const char *tail = bare; *tail; tail += strspn(tail, ".:")) {
		if (is_wanted(tail, context))
			return 1;
		tail += strcspn(tail, ".:");
	}
	return 0;
}

/* A made-up name starts with ->lead, and its number comes after the next ->mark. */
static const struct numbering {
	const char *lead, *mark;
} numberings[] = {
	{ .lead = "lambda$", .mark = "$" },		/* javac */
	{ .lead = "$anonfun$", .mark = "$" },		/* Scala */
	{ .lead = "$lambda$", .mark = "" },		/* Kotlin */
	{ .lead = ">b__", .mark = "" },			/* C# */
	{ .lead = ">d__", .mark = "" },
	{ .lead = "<>c__DisplayClass", .mark = "" },
	{ .lead = "-fun-", .mark = "" },		/* Erlang */
	{ .lead = "{lambda(", .mark = "#" },		/* GCC */
	{ .lead = "{closure#", .mark = "" },		/* Rust */
	{ .lead = "::$_", .mark = "" },			/* Clang */
	{ .lead = ".llvm.", .mark = "" },
	{ .lead = ".lto_priv.", .mark = "" },
	{ .lead = ".constprop.", .mark = "" },
	{ .lead = ".isra.", .mark = "" },
	{ .lead = ".part.", .mark = "" },
};

/* If a made-up name starts at @text, returns where its number does; or else NULL. */
static const char *find_number(const char *text)
{
	for (size_t i = 0; i < ARRAY_SIZE(numberings); i++) {
		const struct numbering *numbering = &numberings[i];
		const char *mark;

		if (*text != *numbering->lead || !pl_starts_with(text, numbering->lead))
			continue;
		mark = strstr(text + strlen(numbering->lead), numbering->mark);
		if (mark && isdigit((u8)mark[strlen(numbering->mark)]))
			return mark + strlen(numbering->mark);
	}
	return NULL;
}

void pl_put_unnumbered_name(struct pl_buffer *out, const char *function)
{
	while (*function) {
		const char *number = find_number(function);

		if (!number) {
			pl_putc(out, *function++);
			continue;
		}
		pl_put_bytes(out, function, number - function);
		pl_putc(out, '*');
		function = number + strspn(number, DIGITS "_");
	}
}
