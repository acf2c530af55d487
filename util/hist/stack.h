/* SPDX-License-Identifier: GPL-2.0-only */
/* The unit of a profile: all the samples that a view has no reason to tell apart. */
#ifndef PL_HIST_STACK_H
#define PL_HIST_STACK_H

#include "util/hist/weight.h"

/* What a sort key says of a sample or a frame. Equal values have equal bytes. */
struct pl_value {
	union {
		const void *pointer;	/* to something that is stored only once */
		u64 bits;
	};
	u64 number;
};

/* Frames go by their ids. */
struct pl_stack {
	struct pl_weight weight;
	/* These two are those of its first sample. */
	u64 order;			/* grows through the recording */
	const char *thread_name;	/* the last name that the sample's thread had */

	/* All from here on tells stacks apart. */
	u32 event;	/* its index in the session */
	u32 leaf;	/* the frame of the sample's own address */
	u32 depth;
	u32 chain[];	/* innermost first; the values of the sort keys follow it */
};

static inline size_t pl_stack_size(size_t depth, size_t nr_values)
{
	return roundup(offsetof(struct pl_stack, chain) + depth * sizeof(u32), sizeof(u64)) +
	       nr_values * sizeof(struct pl_value);
}

/* One value for each of the profile's sort keys that look at the sample, in their order. */
static inline struct pl_value *pl_stack_values(const struct pl_stack *stack)
{
	return (struct pl_value *)((const u8 *)stack + pl_stack_size(stack->depth, 0));
}

/* Starts to fetch as much of @stack as a usual one takes. */
static __always_inline void pl_stack_prefetch(const struct pl_stack *stack)
{
	const u8 *bytes = (const u8 *)stack;

	__builtin_prefetch(bytes);
	__builtin_prefetch(bytes + 64);
	__builtin_prefetch(bytes + 128);
	__builtin_prefetch(bytes + 192);
}

struct pl_stacks {
	const struct pl_stack **at;
	size_t nr, capacity;
};

#endif
