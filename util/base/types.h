/* SPDX-License-Identifier: GPL-2.0-only */
/* The kernel's vocabulary, for a tree that cannot count on the kernel's headers. */
#ifndef PL_BASE_TYPES_H
#define PL_BASE_TYPES_H

#include <errno.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef uint64_t u64;
typedef int8_t s8;
typedef int16_t s16;
typedef int32_t s32;
typedef int64_t s64;

/* Bytes that somebody else owns. */
struct pl_bytes {
	const u8 *data;
	size_t size;
};

/* The kselftest harness has these two as well. */
#ifndef ARRAY_SIZE
#define ARRAY_SIZE(array)	(sizeof(array) / sizeof((array)[0]))
#endif
#ifndef __printf
#define __printf(fmt, args)	__attribute__((__format__(printf, fmt, args)))
#endif

#ifndef __always_inline
#define __always_inline		inline __attribute__((__always_inline__))
#endif

#define NSEC_PER_SEC		UINT64_C(1000000000)

#define BIT_ULL(nr)		(1ULL << (nr))
#define roundup(x, to)		(((x) + (to) - 1) / (to) * (to))
#define likely(x)		__builtin_expect(!!(x), 1)
#define unlikely(x)		__builtin_expect(!!(x), 0)
#define fallthrough		__attribute__((__fallthrough__))
#define __cleanup(fn)		__attribute__((__cleanup__(fn)))

#define ___PASTE(a, b)		a##b
#define __PASTE(a, b)		___PASTE(a, b)
#define __UNIQUE_ID(prefix)	__PASTE(__PASTE(__UNIQUE_ID_, prefix), __COUNTER__)

/* As in the kernel, min() and max() evaluate each argument once. */
#define __min(a, b, first, second) ({						\
	typeof(1 ? (a) : (b)) first = (a), second = (b);			\
										\
	first < second ? first : second;					\
})
#define __max(a, b, first, second) ({						\
	typeof(1 ? (a) : (b)) first = (a), second = (b);			\
										\
	first > second ? first : second;					\
})
#define min(a, b)		__min(a, b, __UNIQUE_ID(a_), __UNIQUE_ID(b_))
#define max(a, b)		__max(a, b, __UNIQUE_ID(a_), __UNIQUE_ID(b_))
#define cmp_int(a, b)		(((a) > (b)) - ((a) < (b)))

/* `char *name __autofree = NULL;` is freed when it leaves its scope. */
#define __autofree		__cleanup(pl_free_pointer)

static inline void pl_free_pointer(void *pointer)
{
	free(*(void **)pointer);
}

static inline bool pl_starts_with(const char *text, const char *prefix)
{
	return !strncmp(text, prefix, strlen(prefix));
}

static inline bool pl_ends_with(const char *text, const char *suffix)
{
	size_t length = strlen(text), tail = strlen(suffix);

	return length >= tail && !strcmp(text + length - tail, suffix);
}

static inline u64 pl_add_saturating(u64 a, u64 b)
{
	return a + min(b, UINT64_MAX - a);
}

static inline u64 pl_sub_saturating(u64 a, u64 b)
{
	return a - min(a, b);
}

#endif
