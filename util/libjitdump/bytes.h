/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * The library's byte writer and reader. After a failure, each ignores all further calls, so a
 * caller need only check once, at the end.
 */
#ifndef PL_LIBJITDUMP_BYTES_H
#define PL_LIBJITDUMP_BYTES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* The kernel takes a little more than this in one write(). It also fits a record's size field. */
#define JITDUMP_MAX_WRITE 0x7ff00000u

/* A struct of zeroes is an empty buffer. */
struct jitdump_out {
	uint8_t *data;
	size_t size, capacity;
	bool borrowed;		/* @data is not on the heap */
	int err;
};

#define JITDUMP_SCOPED_OUT(name, initial_size)						\
	uint8_t name##_storage[initial_size];						\
	struct jitdump_out name __attribute__((__cleanup__(jitdump__out_free))) =	\
		{ .data = name##_storage, .capacity = (initial_size), .borrowed = true }

void jitdump__out_free(struct jitdump_out *out);
bool jitdump__out_grow(struct jitdump_out *out, uint64_t more);

/* Appends @size bytes for the caller to fill, and returns them. Returns NULL on failure. */
static inline void *out_extend(struct jitdump_out *out, uint64_t size)
{
	if (out->err || (size >= out->capacity - out->size && !jitdump__out_grow(out, size)))
		return NULL;
	out->size += size;
	return out->data + out->size - size;
}

static inline void out_bytes(struct jitdump_out *out, const void *bytes, size_t size)
{
	void *room = out_extend(out, size);

	if (room && size)
		memcpy(room, bytes, size);
}

static inline void store_le(uint8_t *to, uint64_t value, size_t size)
{
	for (size_t i = 0; i < size; i++)
		to[i] = value >> 8 * i;
}

static inline void out_le(struct jitdump_out *out, uint64_t value, size_t size)
{
	uint8_t *room = out_extend(out, size);

	if (room)
		store_le(room, value, size);
}

static inline void out_patch_le(struct jitdump_out *out, size_t at, uint64_t value, size_t size)
{
	if (!out->err)
		store_le(out->data + at, value, size);
}

/* Appends a part of this process's memory. A wrong @address gives -EFAULT, and no crash. */
void jitdump__out_memory(struct jitdump_out *out, uint64_t address, uint64_t size);

struct jitdump_in {
	const uint8_t *data;
	size_t size;		/* what is left */
	bool failed;
};

static inline struct jitdump_in in_of(const void *data, size_t size)
{
	return (struct jitdump_in){ .data = data, .size = size };
}

static inline struct jitdump_in out_contents(const struct jitdump_out *out)
{
	return in_of(out->data, out->size);
}

/* Steps over @size bytes and returns them as a reader of their own. */
static inline struct jitdump_in in_take(struct jitdump_in *in, uint64_t size)
{
	struct jitdump_in part = { .data = in->data, .size = size, .failed = in->failed };

	if (size > in->size) {
		*in = (struct jitdump_in){ .data = in->data, .failed = true };
		return *in;
	}
	in->data += size;
	in->size -= size;
	return part;
}

static inline uint64_t in_le(struct jitdump_in *in, size_t size)
{
	struct jitdump_in part = in_take(in, size);
	uint64_t value = 0;

	while (part.size)
		value = value << 8 | part.data[--part.size];
	return value;
}

#endif
