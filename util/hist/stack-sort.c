// SPDX-License-Identifier: GPL-2.0-only
/*
 * To compare two stacks is to read the trunk that they share, again and again. So comparisons only
 * deal the stacks out to buckets. A bucket is then sorted one depth at a time: its stacks are split
 * into those below, at and above some label, and only those at it go on to their next frame.
 */
#include "util/base/parallel.h"
#include "util/base/vec.h"
#include "util/hist/stack-sort.h"

#define FRAMES_AT_ONCE	4
#define LOOK_AHEAD	8
/* A stack that has ended sorts before those that go on. */
#define HAS_ENDED	0

struct item {
	const struct pl_stack *stack;
	u32 number;
	u32 key;	/* at first its root, and then the label at its group's depth plus one */
};

/* Items that agree on the frames before @depth. Their keys are those of the frame before it. */
struct group {
	u32 first, nr, depth;
};

struct bucket {
	const struct pl_stack_tree *tree;
	struct item *items, *spare;
	PL_VEC(struct group) groups;	/* that are yet to be sorted */
};

static u32 label_at(const struct pl_stack_tree *tree, const struct pl_stack *stack, u32 depth)
{
	u32 frame = pl_tree_frame(tree, stack, depth);

	return tree->plan.labels ? tree->plan.labels[frame] : frame;
}

/* Stacks share long trunks, so this passes over equal ids several at a time. */
static inline u32 skip_equal_frames(const struct pl_stack_tree *tree, const struct pl_stack *a,
				    const struct pl_stack *b, u32 most)
{
	const u32 *left = a->chain, *right = b->chain;
	ptrdiff_t step = FRAMES_AT_ONCE;
	u32 depth = 0;

	if (most < FRAMES_AT_ONCE)
		return 0;
	if (tree->plan.callers_first) {
		left += a->depth - FRAMES_AT_ONCE;
		right += b->depth - FRAMES_AT_ONCE;
		step = -FRAMES_AT_ONCE;
	}
	while (depth + FRAMES_AT_ONCE <= most &&
	       !memcmp(left, right, FRAMES_AT_ONCE * sizeof(u32))) {
		depth += FRAMES_AT_ONCE;
		left += step;
		right += step;
	}
	return depth;
}

u32 pl_count_shared_frames(const struct pl_stack_tree *tree, const struct pl_stack *a,
			   const struct pl_stack *b)
{
	u32 most = min(a->depth, b->depth), depth = skip_equal_frames(tree, a, b, most);

	while (depth < most && label_at(tree, a, depth) == label_at(tree, b, depth))
		depth++;
	return depth;
}

static int compare_stacks(u32 left, u32 right, const void *context)
{
	const struct pl_stack_tree *tree = context;
	const struct pl_stack *a = tree->plan.stacks->at[left], *b = tree->plan.stacks->at[right];
	u32 depth;

	if (tree->plan.roots[left] != tree->plan.roots[right])
		return cmp_int(tree->plan.roots[left], tree->plan.roots[right]);
	depth = pl_count_shared_frames(tree, a, b);
	if (depth < a->depth && depth < b->depth)
		return label_at(tree, a, depth) < label_at(tree, b, depth) ? -1 : 1;
	return cmp_int(a->depth, b->depth) ?: cmp_int(left, right);
}

static inline int add_group(struct bucket *bucket, u32 first, u32 nr, u32 depth)
{
	struct group group = { .first = first, .nr = nr, .depth = depth };

	return nr > 1 ? pl_vec_push(&bucket->groups, group) : 0;
}

/* Goes on to the first frame at which the items differ. Returns false if they never do. */
static bool find_next_keys(const struct bucket *bucket, struct group *group)
{
	struct item *items = bucket->items + group->first;
	u32 differences;

	do {
		differences = 0;
		for (u32 i = 0; i < group->nr; i++) {
			items[i].key = HAS_ENDED;
			if (group->depth < items[i].stack->depth)
				items[i].key =
					label_at(bucket->tree, items[i].stack, group->depth) + 1;
			differences |= items[i].key ^ items[0].key;
		}
		group->depth++;
	} while (!differences && items[0].key != HAS_ENDED);
	return differences;
}

/* It keeps the order within each of the three parts, so equal stacks stay in theirs. */
static int split_group(struct bucket *bucket, struct group group)
{
	struct item *items = bucket->items + group.first;
	u32 pivot = items[group.nr / 2].key, nr_below = 0, nr_above = 0;
	u32 next[3];
	int err;

	for (u32 i = 0; i < group.nr; i++) {
		nr_below += items[i].key < pivot;
		nr_above += items[i].key > pivot;
	}
	next[0] = 0;
	next[1] = nr_below;
	next[2] = group.nr - nr_above;
	for (u32 i = 0; i < group.nr; i++)
		bucket->spare[next[(items[i].key >= pivot) + (items[i].key > pivot)]++] = items[i];
	memcpy(items, bucket->spare, group.nr * sizeof(*items));

	err = add_group(bucket, group.first, nr_below, group.depth);
	err = err ?: add_group(bucket, group.first + group.nr - nr_above, nr_above, group.depth);
	group.first += nr_below;
	group.nr -= nr_below + nr_above;
	if (err || group.nr < 2 || (group.depth && pivot == HAS_ENDED))
		return err;
	if (!find_next_keys(bucket, &group))
		return 0;
	return add_group(bucket, group.first, group.nr, group.depth);
}

static int sort_bucket(u32 *numbers, size_t nr, const void *context)
{
	struct item *items __autofree = reallocarray(NULL, 2 * nr + 1, sizeof(*items));
	const struct pl_stack_tree *tree = context;
	struct bucket bucket = { .tree = tree, .items = items };
	int err;

	if (!items)
		return -ENOMEM;
	bucket.spare = items + nr;
	for (size_t i = 0; i < nr; i++) {
		__builtin_prefetch(&tree->plan.stacks->at[numbers[min(i + LOOK_AHEAD, nr - 1)]]);
		items[i] = (struct item){
			.stack = tree->plan.stacks->at[numbers[i]],
			.number = numbers[i],
			.key = tree->plan.roots[numbers[i]],
		};
		pl_stack_prefetch(items[i].stack);
	}
	err = add_group(&bucket, 0, nr, 0);
	while (!err && bucket.groups.nr)
		err = split_group(&bucket, bucket.groups.at[--bucket.groups.nr]);
	for (size_t i = 0; i < nr; i++)
		numbers[i] = items[i].number;
	pl_vec_free(&bucket.groups);
	return err;
}

int pl_sort_stacks(struct pl_stack_tree *tree)
{
	return pl_sort_in_buckets(tree->numbers, tree->nr, compare_stacks, sort_bucket, tree);
}
