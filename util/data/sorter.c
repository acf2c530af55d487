// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/file.h"
#include "util/data/sorter.h"

#define RUN_ENTRIES	(128 * 1024)
#define BLOCK_ENTRIES	256

/* A sorted run in the file, with its next entries in memory. */
struct run {
	u64 offset, end;	/* of what is not read yet */
	size_t next, nr;
	struct pl_keyed block[BLOCK_ENTRIES];
};

struct pl_sorter {
	PL_VEC(struct pl_keyed) entries;
	size_t nr_taken;		/* from the front of ->entries */
	bool is_releasing;
	u64 last_key;

	struct pl_file file;
	bool is_file_unusable;
	PL_VEC(struct run *) runs;	/* a heap, by next entry */
};

struct pl_sorter *pl_sorter_new(void)
{
	return calloc(1, sizeof(struct pl_sorter));
}

void pl_sorter_free(struct pl_sorter *sorter)
{
	if (!sorter)
		return;
	pl_vec_for_each(run, &sorter->runs)
		free(*run);
	pl_vec_free(&sorter->runs);
	pl_vec_free(&sorter->entries);
	pl_file_close(&sorter->file);
	free(sorter);
}

bool pl_sorter_is_empty(const struct pl_sorter *sorter)
{
	return sorter->entries.nr == sorter->nr_taken && !sorter->runs.nr;
}

static bool precedes(const struct pl_keyed *a, const struct pl_keyed *b)
{
	return a->key != b->key ? a->key < b->key : a->value < b->value;
}

static const struct pl_keyed *head_of(const struct run *run)
{
	return &run->block[run->next];
}

/* Puts @run into the heap, whose last place is free. */
static void sift_up(struct pl_sorter *sorter, struct run *run)
{
	struct run **runs = sorter->runs.at;
	size_t at = sorter->runs.nr - 1;

	for (; at && precedes(head_of(run), head_of(runs[(at - 1) / 2])); at = (at - 1) / 2)
		runs[at] = runs[(at - 1) / 2];
	runs[at] = run;
}

/* Puts @run into the heap, whose first place is free. */
static void sift_down(struct pl_sorter *sorter, struct run *run)
{
	struct run **runs = sorter->runs.at;
	size_t at = 0;

	for (size_t child = 1; child < sorter->runs.nr; child = 2 * at + 1) {
		if (child + 1 < sorter->runs.nr &&
		    precedes(head_of(runs[child + 1]), head_of(runs[child])))
			child++;
		if (!precedes(head_of(runs[child]), head_of(run)))
			break;
		runs[at] = runs[child];
		at = child;
	}
	runs[at] = run;
}

static int sort_entries(struct pl_sorter *sorter)
{
	struct pl_keyed *entries = sorter->entries.at;

	sorter->entries.nr -= sorter->nr_taken;
	if (sorter->nr_taken)
		memmove(entries, entries + sorter->nr_taken, sorter->entries.nr * sizeof(*entries));
	sorter->nr_taken = 0;
	return sorter->entries.nr ? pl_sort_keyed(entries, sorter->entries.nr) : 0;
}

static bool write_entries(struct pl_sorter *sorter)
{
	size_t size = sorter->entries.nr * sizeof(struct pl_keyed);
	struct pl_diag unheard = {};

	if (!sorter->file.path &&
	    pl_file_open_temporary(&sorter->file, "a temporary file in $TMPDIR", &unheard))
		return false;
	return !pl_file_append(&sorter->file, sorter->entries.at, size, &unheard);
}

static int spill(struct pl_sorter *sorter)
{
	u64 start = sorter->file.size;
	struct run *run;

	if (sort_entries(sorter))
		return -ENOMEM;
	sorter->is_file_unusable = !write_entries(sorter);
	if (sorter->is_file_unusable)
		return 0;
	run = malloc(sizeof(*run));
	if (!run || pl_vec_push(&sorter->runs, run)) {
		free(run);
		return -ENOMEM;
	}
	*run = (struct run){
		.offset = start + sizeof(run->block),
		.end = sorter->file.size,
		.nr = BLOCK_ENTRIES,
	};
	memcpy(run->block, sorter->entries.at, sizeof(run->block));
	sift_up(sorter, run);
	sorter->entries.nr = 0;
	return 0;
}

int pl_sorter_add(struct pl_sorter *sorter, struct pl_keyed entry)
{
	sorter->is_releasing = false;
	if (unlikely(sorter->entries.nr - sorter->nr_taken == RUN_ENTRIES) &&
	    !sorter->is_file_unusable && spill(sorter))
		return -ENOMEM;
	return pl_vec_push(&sorter->entries, entry);
}

int pl_sorter_release(struct pl_sorter *sorter, u64 last_key)
{
	int err = sort_entries(sorter);

	sorter->is_releasing = !err;
	sorter->last_key = last_key;
	return err;
}

static int advance_first_run(struct pl_sorter *sorter, struct pl_diag *diag)
{
	struct run *run = sorter->runs.at[0];
	size_t size = min(run->end - run->offset, (u64)sizeof(run->block));
	int err = 0;

	if (++run->next == run->nr) {
		err = pl_file_read(&sorter->file, run->block, size, run->offset, diag);
		run->offset += size;
		run->next = 0;
		run->nr = size / sizeof(run->block[0]);
	}
	if (err || !run->nr) {
		free(run);
		run = sorter->runs.at[--sorter->runs.nr];
	}
	if (sorter->runs.nr)
		sift_down(sorter, run);
	return err;
}

int pl_sorter_take(struct pl_sorter *sorter, u64 *value, struct pl_diag *diag)
{
	const struct pl_keyed *next = NULL;
	bool is_in_run;

	if (!sorter->is_releasing)
		return 0;
	if (sorter->nr_taken < sorter->entries.nr)
		next = &sorter->entries.at[sorter->nr_taken];
	is_in_run = sorter->runs.nr && (!next || precedes(head_of(sorter->runs.at[0]), next));
	if (is_in_run)
		next = head_of(sorter->runs.at[0]);
	if (!next || next->key > sorter->last_key)
		return 0;
	*value = next->value;
	if (is_in_run)
		return advance_first_run(sorter, diag) ?: 1;
	sorter->nr_taken++;
	return 1;
}
