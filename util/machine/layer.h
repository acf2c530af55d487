/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Who held an address at a time. Strokes are painted over the address space,
 * each hiding what it covers. Once sealed, a layer never changes, and any
 * thread may ask it. It takes O(n) memory, and O(log² n) time for a question,
 * however often addresses are reused.
 */
#ifndef PL_MACHINE_LAYER_H
#define PL_MACHINE_LAYER_H

#include "util/base/vec.h"

/* Ties in time fall back on the order in the file. */
struct pl_moment {
	u64 time, offset;
};

#define PL_END_OF_TIME ((struct pl_moment){ UINT64_MAX, UINT64_MAX })

static inline bool pl_moment_after(struct pl_moment a, struct pl_moment b)
{
	return a.time > b.time || (a.time == b.time && a.offset > b.offset);
}

/* Addresses [start, end) and times [from, until) over which an answer stays the same. */
struct pl_span {
	u64 start, end, from, until;
};

#define PL_WHOLE_SPAN ((struct pl_span){ 0, UINT64_MAX, 0, UINT64_MAX })

static inline bool pl_span_holds(const struct pl_span *span, u64 addr, u64 time)
{
	return addr - span->start < span->end - span->start && time >= span->from &&
	       time < span->until;
}

static inline void pl_span_narrow(struct pl_span *span, const struct pl_span *to)
{
	span->start = max(span->start, to->start);
	span->end = min(span->end, to->end);
	span->from = max(span->from, to->from);
	span->until = min(span->until, to->until);
}

struct pl_stroke {
	u64 start, end;
	struct pl_moment moment;
	const void *value;
};

/* All zeroes is an empty layer. */
struct pl_layer {
	PL_VEC(struct pl_stroke) strokes;
	/* private */
	size_t nr_edges;
	u64 *edges; /* every start and end, sorted; cell i lies between edges i and i + 1 */
	u32 *first;		/* the first stroke over each cell */
	u32 *nodes;		/* where each node's pieces start */
	struct pl_piece *pieces;
	u64 levels;		/* of the tree, that hold any piece */
};

/* In any order; of those at one moment, the last wins. */
static inline int pl_layer_paint(struct pl_layer *layer, u64 start, u64 end,
				 struct pl_moment moment, const void *value)
{
	struct pl_stroke stroke = { start, end, moment, value };

	return start < end ? pl_vec_push(&layer->strokes, stroke) : 0;
}

int pl_layer_seal(struct pl_layer *layer);
void pl_layer_free(struct pl_layer *layer);

/* The stroke that shows at @addr, or NULL. Either way, narrows @span to where that holds. */
const struct pl_stroke *pl_layer_find(const struct pl_layer *layer, u64 addr,
				      struct pl_moment moment, struct pl_span *span);
/* The first stroke ever painted over @addr, or NULL. Narrows @span's addresses only. */
const struct pl_stroke *pl_layer_first(const struct pl_layer *layer, u64 addr,
				       struct pl_span *span);

#endif
