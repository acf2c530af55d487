/* SPDX-License-Identifier: GPL-2.0-only */
/* What perf's --parent, --ignore-callees and --hide-unresolved do to a sample's chain. */
#ifndef PL_HIST_CHAIN_RULES_H
#define PL_HIST_CHAIN_RULES_H

#include "util/profile/resolver.h"

/* All zeroes does nothing. */
struct pl_chain_rules {
	const struct pl_patterns *parents, *ignore_callees;	/* or NULL */
	bool takes_outermost_parent;
	bool excludes_other;	/* hide the samples that have no parent */
	bool hides_unresolved;
};

/* What one worker knows of each frame, by its id. All zeroes is a fresh one. */
struct pl_chain_marks {
	u8 *at;
	size_t nr, capacity;
};

static inline bool pl_chain_rules_need_chain(const struct pl_chain_rules *rules)
{
	return rules->parents || rules->ignore_callees;
}

/*
 * Changes the resolver's chain and leaf, and sets *@parent to a function's name or NULL. Returns 1
 * if the sample is shown, 0 if not, or -ENOMEM.
 */
int pl_chain_rules_apply(const struct pl_chain_rules *rules, struct pl_chain_marks *marks,
			 struct pl_resolver *resolver, const char **parent);

#endif
