// SPDX-License-Identifier: GPL-2.0-only
#include "util/cli/values.h"
#include "util/output/percent.h"
#include "util/profile/filter.h"

int pl_parse_names(void *value, const char *text, bool negated, struct pl_diag *diag)
{
	return pl_names_parse(value, text, diag);
}

int pl_parse_ranges(void *value, const char *text, bool negated, struct pl_diag *diag)
{
	return pl_ranges_parse(value, text, diag);
}

int pl_parse_pattern(void *value, const char *text, bool negated, struct pl_diag *diag)
{
	return pl_patterns_add(value, text, diag);
}

int pl_parse_count(void *value, const char *text, bool negated, struct pl_diag *diag)
{
	s64 count;
	int err = pl_parse_integer(text, 0, INT32_MAX, &count, diag);

	*(u32 *)value = count;
	return err;
}

int pl_parse_percent(void *value, const char *text, bool negated, struct pl_diag *diag)
{
	return pl_percent_parse(value, text, strlen(text), diag);
}

int pl_parse_separator(void *value, const char *text, bool negated, struct pl_diag *diag)
{
	if (!*text || *text == '.')
		return pl_fail_usage(diag,
				     "the separator can be neither empty nor '.', which replaces it in names");
	*(const char **)value = text;
	return 0;
}
