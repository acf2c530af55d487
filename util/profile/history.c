// SPDX-License-Identifier: GPL-2.0-only
#include "util/profile/history.h"

/* In branches. No CPU keeps enough of them to show a longer loop twice. */
#define MAX_LOOP_LENGTH 64

static bool are_same(const struct pl_history_step *a, const struct pl_history_step *b, size_t nr)
{
	for (size_t i = 0; i < nr; i++) {
		if (a[i].from != b[i].from || a[i].to != b[i].to)
			return false;
	}
	return true;
}

/* How many of the steps from @next on repeat the last of the first @nr_kept; or 0. */
static size_t length_of_repeat(const struct pl_history *history, size_t nr_kept, size_t next)
{
	size_t most = min(nr_kept, history->nr - next);

	most = min(most, MAX_LOOP_LENGTH);
	for (size_t length = 1; length <= most; length++) {
		if (are_same(&history->at[nr_kept - length], &history->at[next], length))
			return length;
	}
	return 0;
}

static void fold_loops(struct pl_history *history)
{
	size_t nr_kept = 0, next = 0;

	while (next < history->nr) {
		size_t length = length_of_repeat(history, nr_kept, next);
		struct pl_history_step *head = &history->at[nr_kept - length];

		if (!length) {
			history->at[nr_kept++] = history->at[next++];
			continue;
		}
		head->rounds++;
		for (; length; length--)
			head->loop_cycles += history->at[next++].flags.cycles;
	}
	history->nr = nr_kept;
}

int pl_resolve_history(struct pl_branch_reader *reader, bool oldest_first,
		       struct pl_history *history, struct pl_diag *diag)
{
	struct pl_resolver *resolver = reader->resolver;
	const struct pl_branch_stack *stack = &resolver->sampled->sample->branches;
	size_t nr = min(pl_nr_branches(resolver->sampled), resolver->session->options.max_stack);

	if (pl_vec_reserve(history, nr) || pl_vec_reserve(&resolver->chain, 2 * nr))
		return -ENOMEM;
	for (history->nr = 0; history->nr < nr; history->nr++) {
		u32 index = oldest_first ? nr - 1 - history->nr : history->nr;

		history->at[history->nr] = (struct pl_history_step){
			.from = pl_word(&stack->entries, 3 * index),
			.to = pl_word(&stack->entries, 3 * index + 1),
			.flags = pl_branch_flags(stack, index),
		};
	}
	fold_loops(history);
	resolver->chain.nr = 2 * history->nr;
	for (size_t i = 0; i < history->nr; i++) {
		size_t target = oldest_first ? resolver->chain.nr - 1 - 2 * i : 2 * i;
		size_t source = oldest_first ? target - 1 : target + 1;
		struct pl_link *links = resolver->chain.at;
		int err = pl_branch_find_end(reader, history->at[i].from, &links[source], diag);

		err = err ?: pl_branch_find_end(reader, history->at[i].to, &links[target], diag);
		if (err)
			return err;
	}
	return 0;
}
