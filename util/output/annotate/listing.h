/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * One function's instructions, each with its source line, its target and its samples. The text
 * layouts and the browser all show a listing. Its text is raw.
 */
#ifndef PL_OUTPUT_ANNOTATE_LISTING_H
#define PL_OUTPUT_ANNOTATE_LISTING_H

#include "util/output/annotate/annotate.h"
#include "util/output/annotate/mnemonics.h"
#include "util/output/annotate/targets.h"

/* How many instructions stay on each side of one with samples, unless the user says. */
#define PL_DEFAULT_FOLD_CONTEXT 3

struct pl_listed {
	u64 offset;		/* in the function */
	const char *text;	/* objdump's, with our name for the target */
	const char *file;	/* NULL if the source line is not known */
	u32 line;
	enum pl_flow flow;
	struct pl_target target;
	bool is_jumped_to;
	bool is_folded;		/* from pl_listing_fold() */

	/* Whoever shows the listing adds these. */
	struct pl_weight self;
	struct pl_weight calls;	/* the samples in what it calls */
	struct pl_mem_counts spe;
	bool has_other_events;	/* that are shown beside ->self have samples here */
};

struct pl_listing {
	const struct pl_frame *frame;	/* one in the function */
	const char *name;		/* with its tier, even if tiers are merged */
	const char *obstacle;		/* why it has no instructions, and the cure; or NULL */
	u64 address;
	u64 code_index;			/* if its code is from a dump */
	PL_VEC(struct pl_listed) instructions;	/* by offset */
	struct pl_pool texts;
};

#define PL_SCOPED_LISTING(name) struct pl_listing name __cleanup(pl_listing_unload) = {}

/* Makes listings, and keeps the source files that it has read. Each thread needs its own. */
struct pl_lister;

/* Returns NULL without memory. */
struct pl_lister *pl_lister_new(struct pl_session *session,
				const struct pl_annotate_options *options);
void pl_lister_free(struct pl_lister *lister);

/* Disassembles the function that @frame lies in. Unload the listing even after a failure. */
int pl_listing_load(struct pl_listing *listing, struct pl_lister *lister,
		    const struct pl_frame *frame, struct pl_diag *diag);
/*
 * For a function of --lang, whose samples may lie in any number of compilations. The listing gets a
 * stand-in for an instruction at each of its spots, with only a source line and the samples.
 */
int pl_listing_load_spots(struct pl_listing *listing, struct pl_lister *lister,
			  const struct pl_hot_function *function, struct pl_diag *diag);
void pl_listing_unload(struct pl_listing *listing);

/*
 * Sets the file and the line of @listed, which lies in the function of @code. That may be another
 * compilation than the listing's. Its level says which of the functions inlined there is meant.
 */
int pl_listing_find_source(struct pl_listing *listing, struct pl_lister *lister,
			   const struct pl_frame *code, struct pl_listed *listed,
			   struct pl_diag *diag);

/* The instruction that holds the byte at @offset. The listing must have instructions. */
struct pl_listed *pl_listing_at(const struct pl_listing *listing, u64 offset);

/* Folds the instructions that are more than @context away from any that has samples. */
void pl_listing_fold(struct pl_listing *listing, size_t context);
/* How many instructions in a row are folded, from the one at @index on. */
size_t pl_listing_count_folded(const struct pl_listing *listing, size_t index);

/* Returns 1 if that line of a source file of the listing can be read, 0 if not, or -ENOMEM. */
int pl_has_source_line(struct pl_lister *lister, const struct pl_listing *listing, const char *file,
		       u32 line);
/*
 * Appends a line of one of the listing's source files, safe to print and cut if it is very long.
 * It appends nothing if the file or the line is missing. Returns 0 or -ENOMEM.
 */
int pl_put_source_line(struct pl_buffer *out, struct pl_lister *lister,
		       const struct pl_listing *listing, const char *file, u32 line, bool indented);

/* Appends raw @text, safe to print and with its tabs as spaces. */
void pl_put_expanded(struct pl_buffer *out, const void *text, size_t size);

static inline bool pl_listed_is_hot(const struct pl_listed *listed)
{
	return listed->self.count || listed->calls.count || listed->spe.of[PL_COUNT_OPS] ||
	       listed->has_other_events;
}

/* Whether both are from one source line, or both from none. */
static inline bool pl_listed_share_line(const struct pl_listed *a, const struct pl_listed *b)
{
	return a->line == b->line && a->file == b->file;
}

#endif
