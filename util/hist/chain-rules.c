// SPDX-License-Identifier: GPL-2.0-only
#include "util/hist/chain-rules.h"

enum {
	IS_KNOWN	= 1 << 0,
	IS_PARENT	= 1 << 1,
	ENDS_CHAIN	= 1 << 2,
};

static bool matches(const struct pl_patterns *patterns, const struct pl_frame *frame)
{
	return patterns && frame->symbol && pl_patterns_match(patterns, frame->symbol->name);
}

/* Patterns are slow to match, so each frame is judged once. Returns its marks or -ENOMEM. */
static int marks_of(const struct pl_chain_rules *rules, struct pl_chain_marks *marks,
		    const struct pl_resolver *resolver, const struct pl_link *link)
{
	const struct pl_frame *frame;

	if (link->id < marks->nr && marks->at[link->id])
		return marks->at[link->id];
	if (pl_vec_reserve(marks, link->id + 1ULL))
		return -ENOMEM;
	while (marks->nr <= link->id)
		marks->at[marks->nr++] = 0;
	frame = pl_link_frame(resolver, link);
	marks->at[link->id] = IS_KNOWN | (matches(rules->parents, frame) ? IS_PARENT : 0) |
			      (matches(rules->ignore_callees, frame) ? ENDS_CHAIN : 0);
	return marks->at[link->id];
}

int pl_chain_rules_apply(const struct pl_chain_rules *rules, struct pl_chain_marks *marks,
			 struct pl_resolver *resolver, const char **parent)
{
	struct pl_link *links = resolver->chain.at, found = {};
	size_t nr_kept = 0;

	for (size_t i = 0; i < resolver->chain.nr; i++) {
		int mark = marks_of(rules, marks, resolver, &links[i]);

		if (mark < 0)
			return mark;
		if ((mark & IS_PARENT) && (!found.flags || rules->takes_outermost_parent))
			found = links[i];
		if (mark & ENDS_CHAIN) {
			resolver->leaf = links[i];
			nr_kept = 0;
		}
		if (!rules->hides_unresolved || (links[i].flags & PL_LINK_NAMED))
			links[nr_kept++] = links[i];
	}
	resolver->chain.nr = nr_kept;
	*parent = found.flags ? pl_link_frame(resolver, &found)->symbol->name : NULL;
	return *parent || !rules->excludes_other;
}
