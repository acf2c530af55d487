/* SPDX-License-Identifier: GPL-2.0-only */
/* What was inlined where in a function's code, from the inline record before its load. */
#ifndef PL_JITDUMP_INLINES_H
#define PL_JITDUMP_INLINES_H

#include "util/jitdump/lines.h"

/* A record with a longer chain of inlined calls is taken for damaged. */
#define PL_MAX_JIT_INLINE_DEPTH 256

/* A line of a function, as it was reached through one chain of inlined calls. */
struct pl_jit_site {
	s32 caller;		/* the site of the call, or -1 in the function that was compiled */
	const char *function;
	const char *file;	/* NULL if unknown */
	u32 line, column;	/* from 1; 0 if unknown */
};

/* All zeroes is an empty one. */
struct pl_jit_inlines {
	PL_VEC(struct pl_keyed) ranges;	/* from the offset in ->key on, the site in ->value holds */
	PL_VEC(struct pl_jit_site) sites;
};

/* Whether every caller is a site, and no chain has more than PL_MAX_JIT_INLINE_DEPTH sites. */
bool pl_jit_inlines_have_valid_callers(const struct pl_jit_inlines *inlines);

/*
 * Replaces @inlines with the record's contents, whose strings go into @strings. Afterwards every
 * number of a site is valid, and every chain of callers ends. A record of which that cannot be
 * said leaves @inlines empty, and a finding.
 */
int pl_jit_inlines_parse(struct pl_jit_inlines *inlines, const struct pl_jit_record *record,
			 struct pl_bytes body, bool swap, struct pl_pool *strings,
			 struct pl_findings *findings);

/*
 * Leaves one range an offset, in order, all inside the @size bytes of code. If the ranges have
 * lines, those replace the settled table in @lines, so that a line always suits its function.
 */
int pl_jit_inlines_settle(struct pl_jit_inlines *inlines, u64 size, struct pl_jit_lines *lines);

/* The innermost site at @offset, once the ranges are settled; or NULL. */
const struct pl_jit_site *pl_jit_inlines_find(const struct pl_jit_inlines *inlines, u64 offset);

/* The site from which @site's function was called; NULL if it was not inlined. */
static inline const struct pl_jit_site *pl_jit_site_caller(const struct pl_jit_inlines *inlines,
							   const struct pl_jit_site *site)
{
	return site->caller < 0 ? NULL : &inlines->sites.at[site->caller];
}

static inline void pl_jit_inlines_clear(struct pl_jit_inlines *inlines)
{
	inlines->ranges.nr = 0;
	inlines->sites.nr = 0;
}

void pl_jit_inlines_free(struct pl_jit_inlines *inlines);

#endif
