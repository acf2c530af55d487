/* SPDX-License-Identifier: GPL-2.0-only */
/* The regular expressions of --focus, --ignore and --hide. All zeroes is an empty list. */
#ifndef PL_PROFILE_PATTERNS_H
#define PL_PROFILE_PATTERNS_H

#include <regex.h>

#include "util/base/diag.h"
#include "util/base/vec.h"

struct pl_patterns {
	struct pl_pattern {
		const char *text;	/* as the user gave it */
		regex_t *compiled;
	} *at;
	size_t nr, capacity;
};

/* POSIX's extended syntax, with pprof's \d and a leading (?i). @text must outlive the list. */
int pl_patterns_add(struct pl_patterns *patterns, const char *text, struct pl_diag *diag);
void pl_patterns_free(struct pl_patterns *patterns);

/* Whether any of them matches some part of @text. Any thread may call it. */
bool pl_patterns_match(const struct pl_patterns *patterns, const char *text);

#endif
