// SPDX-License-Identifier: GPL-2.0-only
#include "util/hist/peers.h"

struct line {
	struct pl_row_key key;
	u32 row;	/* any one on it */
};

/* Gives equal numbers to the contexts that differ only in their member of a group. */
static int join_contexts(const struct pl_hists *hists, u32 *numbers)
{
	const struct pl_profile *profile = hists->profile;
	struct pl_pool known __cleanup(pl_pool_free) = {};
	PL_SCOPED_BUFFER(key);

	pl_vec_for_each(first, &hists->contexts.firsts) {
		u32 leader = profile->events.at[(*first)->event].leader;
		long number;

		key.size = 0;
		pl_put_bytes(&key, &leader, sizeof(leader));
		pl_put_bytes(&key, pl_stack_values(*first),
			     profile->keys.nr * sizeof(struct pl_value));
		number = key.failed ? -ENOMEM : pl_pool_add(&known, key.data, key.size);
		if (number < 0)
			return number;
		*numbers++ = number;
	}
	return 0;
}

int pl_hists_find_peers(struct pl_hists *hists)
{
	struct pl_table lines __cleanup(pl_table_free) = PL_TABLE(struct line, key);
	u32 *joined __autofree = calloc(hists->contexts.firsts.nr + 1, sizeof(*joined));

	hists->next_peer = calloc(hists->all.nr + 1, sizeof(*hists->next_peer));
	if (!joined || !hists->next_peer || join_contexts(hists, joined))
		return -ENOMEM;
	for (u32 number = 0; number < hists->all.nr; number++) {
		const struct pl_row *row = pl_table_at(&hists->all, number);
		struct pl_row_key key = {
			.context = joined[row->key.context],
			.class = row->key.class,
		};
		size_t nr_known = lines.nr;
		struct line *line = pl_table_add(&lines, &key);

		if (!line)
			return -ENOMEM;
		if (lines.nr > nr_known)
			line->row = number;
		hists->next_peer[number] = hists->next_peer[line->row];
		hists->next_peer[line->row] = number;
	}
	return 0;
}

static const struct pl_row *next_peer(const struct pl_hists *hists, const struct pl_row *row)
{
	if (!hists->next_peer)
		return row;
	return pl_table_at(&hists->all, hists->next_peer[pl_row_number(hists, row)]);
}

const struct pl_row *pl_row_peer(const struct pl_hists *hists, const struct pl_row *row, u32 event)
{
	const struct pl_row *peer = row;

	while (pl_row_event(hists, peer) != event) {
		peer = next_peer(hists, peer);
		if (peer == row)
			return NULL;
	}
	return peer;
}

const struct pl_row *pl_row_first_peer(const struct pl_hists *hists, const struct pl_row *row)
{
	const struct pl_row *first = row, *peer;

	for (peer = next_peer(hists, row); peer != row; peer = next_peer(hists, peer)) {
		if (pl_row_event(hists, peer) < pl_row_event(hists, first))
			first = peer;
	}
	return first;
}
