// SPDX-License-Identifier: GPL-2.0-only
/*
 * The surest pairs are made first:
 *
 * 1. A name that one file has once on each side.
 * 2. Namesakes, such as anonymous functions, whose lines moved as far as those of the nearest pair
 *    from step 1 did, or not at all.
 * 3. Namesakes that start in the same column, a few lines apart.
 * 4. A name that is left only once on each side, in whichever file.
 */
#include "util/base/file.h"
#include "util/hist/pairing.h"

#define MAX_DRIFT	50	/* lines, in step 3 */
#define MAX_TRIED	64	/* namesakes, in step 3; minified code has thousands on a line */
#define MAX_ROUNDS	32	/* of pairing files; each settles at least one level of folders */

struct known_file {
	struct file_key {
		const char *path;
		u64 side;
	} key;
	const struct known_file *likest;	/* on the other side */
	size_t likeness;
};

struct candidates {
	struct pl_candidate **at;
	size_t nr, capacity;
};

/* Namesakes on each side, by line. */
struct group {
	struct candidates old, new;
};

/* How many bytes two paths share at their ends. */
static size_t shared_tail(const char *a, const char *b)
{
	size_t x = strlen(a), y = strlen(b), nr = 0;

	while (nr < min(x, y) && a[x - 1 - nr] == b[y - 1 - nr])
		nr++;
	return nr;
}

static int compare_backwards(const void *left, const void *right)
{
	const struct file_key *a = &(*(struct known_file *const *)left)->key;
	const struct file_key *b = &(*(struct known_file *const *)right)->key;
	size_t nr = shared_tail(a->path, b->path), x = strlen(a->path), y = strlen(b->path);

	if (nr < min(x, y))
		return cmp_int((u8)a->path[x - 1 - nr], (u8)b->path[y - 1 - nr]);
	return cmp_int(x, y) ?: cmp_int(a->side, b->side);
}

static void offer_file(struct known_file *file, const struct known_file *other)
{
	size_t likeness = shared_tail(file->key.path, other->key.path);

	/* A path is likest to itself, even beside a longer one that ends in it. */
	likeness += file->key.path == other->key.path;
	if (likeness <= file->likeness)
		return;
	file->likest = other;
	file->likeness = likeness;
}

static bool has_pair(const struct known_file *file)
{
	return file->likest && file->likest->likest == file;
}

/* Sorted from their ends, the path that is likest to another lies next to it. */
static void pair_adjacent_files(struct known_file **sorted, size_t nr)
{
	for (size_t i = 0; i < nr; i++) {
		sorted[i]->likest = NULL;
		sorted[i]->likeness = 0;
	}
	for (size_t i = 1; i < nr; i++) {
		struct known_file *a = sorted[i - 1], *b = sorted[i];

		if (a->key.side == b->key.side ||
		    strcmp(pl_basename(a->key.path), pl_basename(b->key.path)))
			continue;
		offer_file(a, b);
		offer_file(b, a);
	}
}

/*
 * The two of util/index.js sort between base/index.js and pr/index.js. So the pairs are taken out,
 * and those that then lie next to each other have their turn.
 */
static int pair_files(struct pl_table *files)
{
	PL_SCOPED_VEC(struct known_file *, sorted);

	pl_table_for_each(struct known_file, file, files) {
		if (pl_vec_push(&sorted, file))
			return -ENOMEM;
	}
	pl_vec_sort(&sorted, compare_backwards);
	for (int round = 0; round < MAX_ROUNDS; round++) {
		size_t nr_left = 0;

		pair_adjacent_files(sorted.at, sorted.nr);
		for (size_t i = 0; i < sorted.nr; i++) {
			if (!has_pair(sorted.at[i]))
				sorted.at[nr_left++] = sorted.at[i];
		}
		if (nr_left == sorted.nr)
			break;
		sorted.nr = nr_left;
	}
	return 0;
}

static int share_files(const struct candidates *all)
{
	struct pl_table files __cleanup(pl_table_free) = PL_TABLE(struct known_file, key);

	pl_vec_for_each(each, all) {
		const struct file_key key = {
			.path = (*each)->key.file,
			.side = (*each)->key.side,
		};

		if (!pl_table_add(&files, &key))
			return -ENOMEM;
	}
	if (pair_files(&files))
		return -ENOMEM;
	pl_vec_for_each(each, all) {
		const struct file_key key = {
			.path = (*each)->key.file,
			.side = (*each)->key.side,
		};
		const struct known_file *file = pl_table_find(&files, &key);

		(*each)->shared_file = key.path;
		if (key.side == PL_OLD && has_pair(file))
			(*each)->shared_file = file->likest->key.path;
	}
	return 0;
}

static int compare_places(const struct pl_candidate *a, const struct pl_candidate *b)
{
	return cmp_int(a->key.line, b->key.line) ?: cmp_int(a->key.column, b->key.column);
}

static int by_file_and_place(const void *left, const void *right)
{
	const struct pl_candidate *a = *(void *const *)left, *b = *(void *const *)right;
	int order = strcmp(a->shared_file, b->shared_file);

	order = order ?: compare_places(a, b);
	return order ?: cmp_int(a, b);
}

static int by_name(const void *left, const void *right)
{
	const struct pl_candidate *a = *(void *const *)left, *b = *(void *const *)right;
	int order = strcmp(a->key.name, b->key.name);

	order = order ?: strcmp(a->shared_file, b->shared_file);
	order = order ?: cmp_int(a->key.side, b->key.side);
	return order ?: by_file_and_place(left, right);
}

/* Takes the next namesakes in one file from @all, which is sorted by name. */
static bool next_group(const struct candidates *all, size_t *next, struct group *group)
{
	const struct pl_candidate *first;

	if (*next == all->nr)
		return false;
	first = all->at[*next];
	*group = (struct group){ .old.at = all->at + *next };
	for (; *next < all->nr; ++*next) {
		const struct pl_candidate *candidate = all->at[*next];

		if (candidate->key.name != first->key.name ||
		    candidate->shared_file != first->shared_file)
			break;
		group->old.nr += candidate->key.side == PL_OLD;
		group->new.nr += candidate->key.side == PL_NEW;
	}
	group->new.at = group->old.at + group->old.nr;
	return true;
}

static void pair(struct pl_candidate *a, struct pl_candidate *b)
{
	a->partner = b;
	b->partner = a;
}

static bool is_anonymous(const struct pl_candidate *candidate)
{
	return !strcmp(candidate->key.name, PL_ANONYMOUS_NAME);
}

static int pair_sole_names(const struct candidates *all, struct candidates *anchors)
{
	struct group group;

	for (size_t next = 0; next_group(all, &next, &group);) {
		if (group.old.nr != 1 || group.new.nr != 1 || is_anonymous(group.old.at[0]))
			continue;
		pair(group.old.at[0], group.new.at[0]);
		if (group.old.at[0]->key.line && pl_vec_push(anchors, group.old.at[0]))
			return -ENOMEM;
	}
	pl_vec_sort(anchors, by_file_and_place);
	return 0;
}

static size_t first_at(const struct candidates *list, u32 line, u32 column)
{
	const struct pl_candidate place = { .key = { .line = line, .column = column } };

	return pl_bisect(i, list->nr, compare_places(list->at[i], &place) >= 0);
}

static void try_line(struct pl_candidate *old, const struct candidates *new, u32 line)
{
	size_t at = first_at(new, line, old->key.column);

	if (!old->partner && at < new->nr && !new->at[at]->partner &&
	    new->at[at]->key.line == line && new->at[at]->key.column == old->key.column)
		pair(old, new->at[at]);
}

static void follow_anchors(struct pl_candidate *old, const struct candidates *new,
			   const struct candidates *anchors)
{
	size_t after = pl_bisect(i, anchors->nr, by_file_and_place(&anchors->at[i], &old) > 0);

	for (size_t i = after ? after - 1 : 0; i <= after && i < anchors->nr; i++) {
		const struct pl_candidate *anchor = anchors->at[i];

		if (anchor->shared_file == old->shared_file)
			try_line(old, new,
				 old->key.line + anchor->partner->key.line - anchor->key.line);
	}
}

static struct pl_candidate *find_nearest(const struct pl_candidate *candidate,
					 const struct candidates *others)
{
	size_t middle = first_at(others, candidate->key.line, candidate->key.column);
	size_t end = min(middle + MAX_TRIED / 2, others->nr);
	struct pl_candidate *nearest = NULL;
	s64 least = MAX_DRIFT + 1;

	for (size_t i = pl_sub_saturating(middle, MAX_TRIED / 2); i < end; i++) {
		struct pl_candidate *other = others->at[i];
		s64 drift = llabs((s64)other->key.line - candidate->key.line);

		if (!other->partner && other->key.column == candidate->key.column &&
		    drift < least) {
			nearest = other;
			least = drift;
		}
	}
	return nearest;
}

/* If both sides have as many, in the same columns, then they have only moved. */
static void pair_in_order(const struct group *group)
{
	if (group->old.nr != group->new.nr)
		return;
	for (size_t i = 0; i < group->old.nr; i++) {
		const struct pl_candidate *old = group->old.at[i], *new = group->new.at[i];

		if (old->key.column != new->key.column || (old->partner && old->partner != new) ||
		    (new->partner && new->partner != old) ||
		    llabs((s64)old->key.line - new->key.line) > MAX_DRIFT)
			return;
	}
	for (size_t i = 0; i < group->old.nr; i++)
		pair(group->old.at[i], group->new.at[i]);
}

static void pair_namesakes(const struct group *group, const struct candidates *anchors)
{
	pl_vec_for_each(old, &group->old)
		follow_anchors(*old, &group->new, anchors);
	pair_in_order(group);
	pl_vec_for_each(old, &group->old)
		try_line(*old, &group->new, (*old)->key.line);
	pl_vec_for_each(old, &group->old) {
		struct pl_candidate *new = (*old)->partner ? NULL : find_nearest(*old, &group->new);

		if (new && find_nearest(new, &group->old) == *old)
			pair(*old, new);
	}
}

/* Returns the end of the candidates that have the name of the one at @first. */
static size_t pair_leftover(const struct candidates *all, size_t first)
{
	struct pl_candidate *left[PL_NR_SIDES] = {};
	size_t end, nr[PL_NR_SIDES] = {};

	for (end = first; end < all->nr && all->at[end]->key.name == all->at[first]->key.name;
	     end++) {
		struct pl_candidate *candidate = all->at[end];

		if (candidate->partner)
			continue;
		left[candidate->key.side] = candidate;
		nr[candidate->key.side]++;
	}
	if (nr[PL_OLD] == 1 && nr[PL_NEW] == 1 && !is_anonymous(all->at[first]))
		pair(left[PL_OLD], left[PL_NEW]);
	return end;
}

static int pair_all(struct candidates *all, struct candidates *anchors)
{
	struct group group;

	if (share_files(all))
		return -ENOMEM;
	pl_vec_sort(all, by_name);
	if (pair_sole_names(all, anchors))
		return -ENOMEM;
	for (size_t next = 0; next_group(all, &next, &group);)
		pair_namesakes(&group, anchors);
	for (size_t next = 0; next < all->nr;)
		next = pair_leftover(all, next);
	return 0;
}

int pl_pair_candidates(struct pl_table *candidates)
{
	struct candidates all = {}, anchors = {};
	int err = 0;

	pl_table_for_each(struct pl_candidate, candidate, candidates)
		err = err ?: pl_vec_push(&all, candidate);
	err = err ?: pair_all(&all, &anchors);
	pl_vec_free(&all);
	pl_vec_free(&anchors);
	return err;
}
