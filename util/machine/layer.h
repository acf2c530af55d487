/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Who held an address at a time. A layer is a set of regions: ranges of addresses, each of which
 * hides what it covers from its moment on. Once sealed, a layer never changes, and any thread may
 * ask it. It takes O(n) memory, and O(log² n) time for a question, however often addresses are
 * reused.
 */
#ifndef PL_MACHINE_LAYER_H
#define PL_MACHINE_LAYER_H

#include "util/base/vec.h"

/* Ties in time fall back on the order in the file. */
struct pl_moment {
	u64 time, offset;
};

#define PL_END_OF_TIME ((struct pl_moment){ .time = UINT64_MAX, .offset = UINT64_MAX })

static inline bool pl_moment_after(struct pl_moment a, struct pl_moment b)
{
	return a.time > b.time || (a.time == b.time && a.offset > b.offset);
}

/* Addresses [start, end) and times [from, until) over which an answer stays the same. */
struct pl_span {
	u64 start, end, from, until;
};

#define PL_WHOLE_SPAN ((struct pl_span){ .end = UINT64_MAX, .until = UINT64_MAX })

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

struct pl_region {
	u64 start, end;
	struct pl_moment moment;
	const void *value;
};

/* All zeroes is an empty layer. */
struct pl_layer {
	PL_VEC(struct pl_region) regions;	/* sealing sorts them by moment */
	struct pl_layer_index *index;		/* NULL until it is sealed, or if it is empty */
};

/* Regions may be added in any order. Of those with one moment, the last one added wins. */
static inline int pl_layer_add(struct pl_layer *layer, u64 start, u64 end,
			       struct pl_moment moment, const void *value)
{
	struct pl_region region = { .start = start, .end = end, .moment = moment, .value = value };

	return start < end ? pl_vec_push(&layer->regions, region) : 0;
}

int pl_layer_seal(struct pl_layer *layer);
void pl_layer_free(struct pl_layer *layer);

/* The region that shows at @addr, or NULL. Either way, narrows @span to where that holds. */
const struct pl_region *pl_layer_find(const struct pl_layer *layer, u64 addr,
				      struct pl_moment moment, struct pl_span *span);
/* The first region that ever covered @addr, or NULL. Narrows @span's addresses only. */
const struct pl_region *pl_layer_first(const struct pl_layer *layer, u64 addr,
				       struct pl_span *span);
/* How many regions have come by @moment. */
size_t pl_layer_nr_until(const struct pl_layer *layer, struct pl_moment moment);

#endif
