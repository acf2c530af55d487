/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The keys of --sort. A key takes a value from each sample, or from each frame. Samples with equal
 * values share a row. All that a key does is one struct pl_sort_key. Those of sort-keys.c and
 * mem-keys.c serve every command; more-keys.c, branch-keys.c and trace-keys.c have the ones that
 * only report takes, and mem-row-keys.c those for tables of operations.
 */
#ifndef PL_HIST_SORT_KEYS_H
#define PL_HIST_SORT_KEYS_H

#include "util/hist/stack.h"
#include "util/profile/resolver.h"

#define PL_MAX_SORT_KEYS 32

struct pl_branch_reader;
struct pl_cgroups;
struct pl_sort_key;
struct pl_tracepoints;

/* The options that change what keys say. */
struct pl_key_options {
	bool full_source_path;
	bool is_aligned;	/* the columns line up, and no separator parts them */
	bool raw_trace;		/* a tracepoint's text is its fields, without its print format */
	/* These are for the keys in more-keys.c. */
	bool nanoseconds;
	u64 time_quantum;
	const struct pl_cgroups *cgroups;
};

/* What a key may use to find its value. Each worker has one. */
struct pl_key_reader {
	const struct pl_key_options *options;
	struct pl_namer *namer;
	struct pl_buffer text;		/* for scratch; leave it empty */
	/* These are set for the keys of samples. The resolver has the sample and its leaf. */
	struct pl_resolver *resolver;
	struct pl_tracepoints *tracepoints;
	const struct pl_sort_key *key;	/* that is being read */
	struct pl_branch_reader *branches;	/* it has the branch at hand */
	const char *parent;		/* see chain-rules.h */
	/*
	 * For a key whose text is slow to make: the values so far, and by their numbers the texts.
	 */
	struct pl_pool known_values;
	PL_VEC(const char *) known_texts;
	const struct pl_table *locations;	/* for the keys of frames; see locations.h */
	/* For the keys of frames: show this frame's address as an offset in its file. */
	bool by_offset;
};

/* A key's value in one row. */
struct pl_cell {
	struct pl_value value;
	const struct pl_frame *frame;	/* the first of the row's frames */
	const char *thread_name;	/* the last name of the first of its threads */
	const char *comm;		/* NULL unless the rows go by that too */
	u64 nr_samples;			/* of the row itself */
};

enum pl_key_flags {
	PL_KEY_RAGGED		= 1 << 0,	/* as the last column, it is not padded */
	PL_KEY_BY_OFFSET	= 1 << 1,	/* it tells a function's addresses apart */
	PL_KEY_BY_ADDRESS	= 1 << 2,	/* it needs frames that no processes share */
	PL_KEY_TRACEPOINTS	= 1 << 3,	/* it needs the reader's ->tracepoints */
	PL_KEY_LOCATIONS	= 1 << 4,	/* it needs the reader's ->locations */
	PL_KEY_FUNCTION		= 1 << 5,	/* each of its values lies in one function */
	PL_KEY_PARENT		= 1 << 6,	/* it needs the reader's ->parent */
	PL_KEY_RIGHT		= 1 << 7,	/* its cells align right */
	PL_KEY_BRANCH		= 1 << 8,	/* it needs the reader's ->branches */
	PL_KEY_TARGET		= 1 << 9,	/* it looks at where the branch went */
	PL_KEY_LEVEL		= 1 << 10,	/* its text starts with a level, as in "[.] " */
	PL_KEY_OBJECT		= 1 << 11,	/* it is the name of the frame's shared object */
	PL_KEY_TASK_ID		= 1 << 12,	/* its value's ->number is a pid or a tid */
};

struct pl_key_heading {
	const char *title;	/* NULL if the event has no such column */
	size_t width;		/* at least */
};

struct pl_sort_key {
	const char *name, *title;
	/* Optional. By the event's index, for a key that shows something else in each event. */
	const struct pl_key_heading *headings;
	unsigned int flags;
	u64 needs;	/* the PERF_SAMPLE_* field without which it has nothing to show; or 0 */
	/* A key has one of these two. The value starts as zeroes. They return 0 or an error. */
	int (*of_sample)(struct pl_key_reader *reader, struct pl_value *value,
			 struct pl_diag *diag);
	int (*of_frame)(struct pl_key_reader *reader, const struct pl_frame *frame,
			struct pl_value *value, struct pl_diag *diag);
	/* Orders rows of equal weight. */
	int (*compare)(const struct pl_cell *a, const struct pl_cell *b);
	/* Appends text that is safe to print. */
	void (*put)(struct pl_buffer *out, const struct pl_cell *cell);
	/* Optional. The room that perf gives the cell, where that is not the size of its text. */
	size_t (*width)(const struct pl_cell *cell, const struct pl_key_options *options,
			const struct pl_filter *filter);
	/* Optional. The filter that chooses among its values. */
	const struct pl_names *(*filter)(const struct pl_filter *filter);
};

/* The title of @key's column in the table of @event; NULL if that has no such column. */
static inline const char *pl_sort_key_title(const struct pl_sort_key *key, u32 event)
{
	return key->headings ? key->headings[event].title : key->title;
}

struct pl_sort_order {
	const struct pl_sort_key *keys[PL_MAX_SORT_KEYS];
	size_t nr;
};

/*
 * Appends the keys in @text, which commas or spaces part. As in perf, any start of a name will do.
 * A key that @order has already is passed over. Those that only report has are refused.
 */
int pl_sort_order_add(struct pl_sort_order *order, const char *text, struct pl_diag *diag);
/* The first key whose name starts with the @size bytes at @text; or NULL. */
const struct pl_sort_key *pl_sort_key_find(const char *text, size_t size);
/* Fails with a list of all that report takes. */
int pl_sort_key_refuse(const char *text, size_t size, struct pl_diag *diag);
/* Appends @key unless @order has it. Returns its place, or an error. */
int pl_sort_order_take(struct pl_sort_order *order, const struct pl_sort_key *key,
		       struct pl_diag *diag);
/* The place of the key with exactly this name; or -1. */
int pl_sort_order_find(const struct pl_sort_order *order, const char *name);
/* The union of the keys' flags. */
unsigned int pl_sort_order_flags(const struct pl_sort_order *order);
/*
 * Fails if the samples lack what a key shows, and says how to record it. The PERF_SAMPLE_* fields
 * in @excused may be missing.
 */
int pl_sort_order_check(const struct pl_sort_order *order, const struct pl_session *session,
			u64 excused, struct pl_diag *diag);
/* The keys that look at the sample, or those that look at the frame, in their order. */
struct pl_sort_order pl_sample_keys(const struct pl_sort_order *order);
struct pl_sort_order pl_frame_keys(const struct pl_sort_order *order);

#endif
