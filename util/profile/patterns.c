// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>

#include "util/base/text.h"
#include "util/profile/patterns.h"

#define ANY_CASE	"(?i)"
/* The C library writes each repeat out, so a short pattern could otherwise fill the memory. */
#define MAX_REPEATS	1000
#define MAX_LENGTH	16384

/* In a bracket expression, POSIX takes a backslash as itself. */
static const char *class_of(char letter)
{
	static const char *const classes[] = {
		['d'] = "0-9",
		['s'] = "[:space:]",
		['w'] = "[:alnum:]_",
	};

	return (u8)letter < ARRAY_SIZE(classes) ? classes[(u8)letter] : NULL;
}

/* Copies the bracket expression at @text, and returns what follows it. */
static const char *put_brackets(struct pl_buffer *out, const char *text)
{
	const char *first = text + 1 + (text[1] == '^');

	pl_put_bytes(out, text, first - text);
	for (text = first; *text && (*text != ']' || text == first);) {
		const char *end = pl_starts_with(text, "[:") ? strstr(text, ":]") : NULL;

		if (end) {
			pl_put_bytes(out, text, end + 2 - text);
			text = end + 2;
		} else if (*text == '\\' && class_of(text[1])) {
			pl_puts(out, class_of(text[1]));
			text += 2;
		} else {
			pl_putc(out, *text++);
		}
	}
	return text;
}

static int put_escape(struct pl_buffer *out, const char *whole, char letter, struct pl_diag *diag)
{
	if (letter == 'd' || letter == 'D')
		pl_puts(out, letter == 'd' ? "[0-9]" : "[^0-9]");
	else if (isalnum((u8)letter) && !strchr("bBsSwW", letter))
		return pl_fail_usage(diag,
				     "the pattern '%s' has \\%c, which is not known; the escapes are \\b, \\d, \\s, \\w and their capitals",
				     whole, letter);
	else if (strchr("<>`'", letter))
		pl_putc(out, letter);	/* escaped, the C library would take it for an anchor */
	else
		pl_printf(out, "\\%c", letter);
	return 0;
}

static unsigned long most_repeats(const char *bounds)
{
	char *end;
	unsigned long most = strtoul(bounds, &end, 10);

	if (*end == ',')
		most = max(most, strtoul(end + 1, NULL, 10));
	return min(max(most, 1), MAX_REPEATS + 1);
}

static int translate(struct pl_buffer *out, const char *whole, const char *text,
		     struct pl_diag *diag)
{
	unsigned long repeats = 1;
	int err = 0;

	while (!err && *text && repeats <= MAX_REPEATS) {
		if (*text == '[') {
			text = put_brackets(out, text);
		} else if (*text == '\\' && text[1]) {
			err = put_escape(out, whole, text[1], diag);
			text += 2;
		} else if (pl_starts_with(text, "(?:")) {
			pl_putc(out, '(');
			text += strlen("(?:");
		} else {
			if (*text == '{')
				repeats *= most_repeats(text + 1);
			pl_putc(out, *text++);
		}
	}
	if (!err && repeats > MAX_REPEATS)
		return pl_fail_usage(diag,
				     "the counts in the pattern '%s' multiply to more than %d; use * or + for some",
				     whole, MAX_REPEATS);
	return err;
}

int pl_patterns_add(struct pl_patterns *patterns, const char *text, struct pl_diag *diag)
{
	bool any_case = pl_starts_with(text, ANY_CASE);
	regex_t *compiled __autofree = malloc(sizeof(*compiled));
	PL_SCOPED_BUFFER(posix);
	char reason[128];
	int err;

	if (!*text)
		return pl_fail_usage(diag, "the pattern is empty, and would match everything");
	if (strlen(text) > MAX_LENGTH)
		return pl_fail_usage(diag, "the pattern is longer than the limit of %d bytes",
				     MAX_LENGTH);
	err = translate(&posix, text, any_case ? text + strlen(ANY_CASE) : text, diag);
	if (err)
		return err;
	pl_buffer_string(&posix);
	if (!compiled || posix.failed || pl_vec_reserve(patterns, patterns->nr + 1))
		return -ENOMEM;
	err = regcomp(compiled, pl_buffer_string(&posix),
		      REG_EXTENDED | REG_NOSUB | (any_case ? REG_ICASE : 0));
	if (err == REG_ESPACE)
		return -ENOMEM;
	if (err) {
		regerror(err, compiled, reason, sizeof(reason));
		return pl_fail_usage(diag,
				     "the pattern '%s' is not a valid regular expression (%s); put \\ before a character that is meant as itself",
				     text, reason);
	}
	patterns->at[patterns->nr++] = (struct pl_pattern){ .text = text, .compiled = compiled };
	compiled = NULL;
	return 0;
}

void pl_patterns_free(struct pl_patterns *patterns)
{
	pl_vec_for_each(pattern, patterns) {
		regfree(pattern->compiled);
		free(pattern->compiled);
	}
	pl_vec_free(patterns);
}

bool pl_patterns_match(const struct pl_patterns *patterns, const char *text)
{
	pl_vec_for_each(pattern, patterns) {
		if (!regexec(pattern->compiled, text, 0, NULL, 0))
			return true;
	}
	return false;
}
