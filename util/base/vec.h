/* SPDX-License-Identifier: GPL-2.0-only */
/* Growing arrays; all zeroes is an empty one. Growth moves the elements. */
#ifndef PL_BASE_VEC_H
#define PL_BASE_VEC_H

#include "util/base/types.h"

#define PL_VEC(type) struct { typeof(type) *at; size_t nr, capacity; }

/* A local vector that is freed when it leaves its scope. */
#define PL_SCOPED_VEC(type, name) PL_VEC(type) name __cleanup(pl_free_pointer) = {}

int __pl_vec_grow(void *at, size_t *capacity, size_t wanted, size_t size);

/* Makes room for @wanted elements in all: 0 or -ENOMEM. */
#define pl_vec_reserve(vec, wanted)						\
	((wanted) <= (vec)->capacity ? 0 :					\
	 __pl_vec_grow(&(vec)->at, &(vec)->capacity, wanted, sizeof((vec)->at[0])))

/* Appends a value: 0 or -ENOMEM. */
#define pl_vec_push(vec, ...)							\
	(pl_vec_reserve(vec, (vec)->nr + 1) ? -ENOMEM :				\
	 ((vec)->at[(vec)->nr] = (__VA_ARGS__), (vec)->nr++, 0))

#define pl_vec_last(vec)	(&(vec)->at[(vec)->nr - 1])

#define pl_vec_for_each(item, vec)						\
	for (typeof((vec)->at[0]) (*item) = (vec)->at;				\
	     item && item < (vec)->at + (vec)->nr; item++)

#define pl_vec_sort(vec, compare)						\
	((vec)->nr ? qsort((vec)->at, (vec)->nr, sizeof((vec)->at[0]), compare) : (void)0)

#define pl_vec_free(vec)	(free((vec)->at), (void)memset(vec, 0, sizeof(*(vec))))

/*
 * The first index below @nr at which @is_past, an expression in @index,
 * holds; or @nr. It must be false up to some point and true from there.
 */
#define pl_bisect(index, nr, is_past) ({					\
	size_t __low = 0, __high = (nr);					\
										\
	while (__low < __high) {						\
		size_t index = __low + (__high - __low) / 2;			\
										\
		if (is_past)							\
			__high = index;						\
		else								\
			__low = index + 1;					\
	}									\
	__low;									\
})

struct pl_keyed {
	u64 key, value;
};

/* A stable sort by key, in linear time: 0 or -ENOMEM. */
int pl_sort_keyed(struct pl_keyed *items, size_t nr);

#endif
