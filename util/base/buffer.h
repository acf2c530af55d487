/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A growing byte writer; all zeroes is an empty one. Failure to grow is
 * sticky, so a writer asks pl_buffer_status() once, at its end.
 */
#ifndef PL_BASE_BUFFER_H
#define PL_BASE_BUFFER_H

#include "util/base/endian.h"

struct pl_buffer {
	u8 *data;
	size_t size, capacity;
	bool swap;
	bool failed;
};

#define PL_SCOPED_BUFFER(name) struct pl_buffer name __cleanup(pl_buffer_free) = {}

void pl_buffer_free(struct pl_buffer *buffer);
bool pl_buffer_grow(struct pl_buffer *buffer, size_t more);

static inline int pl_buffer_status(const struct pl_buffer *buffer)
{
	return buffer->failed ? -ENOMEM : 0;
}

static inline struct pl_bytes pl_buffer_bytes(const struct pl_buffer *buffer)
{
	return (struct pl_bytes){ buffer->data, buffer->size };
}

/* Room for @size bytes at the end, not yet counted in ->size; or NULL. */
static inline u8 *pl_buffer_room(struct pl_buffer *buffer, size_t size)
{
	if (unlikely(size >= buffer->capacity - buffer->size) && !pl_buffer_grow(buffer, size))
		return NULL;
	return buffer->data + buffer->size;
}

/* Appends @size bytes for the caller to fill; or NULL. */
static inline u8 *pl_buffer_extend(struct pl_buffer *buffer, size_t size)
{
	u8 *room = pl_buffer_room(buffer, size);

	if (room)
		buffer->size += size;
	return room;
}

static inline void pl_put_bytes(struct pl_buffer *buffer, const void *bytes, size_t size)
{
	u8 *room = pl_buffer_extend(buffer, size);

	if (room && size)
		memcpy(room, bytes, size);
}

static inline void pl_put_fill(struct pl_buffer *buffer, int byte, size_t size)
{
	u8 *room = pl_buffer_extend(buffer, size);

	if (room)
		memset(room, byte, size);
}

static inline void pl_put(struct pl_buffer *buffer, u64 value, size_t size)
{
	u8 *room = pl_buffer_extend(buffer, size);

	if (room)
		pl_store(room, value, size, buffer->swap);
}

#define pl_put8(buffer, value)	pl_put(buffer, value, 1)
#define pl_put16(buffer, value)	pl_put(buffer, value, 2)
#define pl_put32(buffer, value)	pl_put(buffer, value, 4)
#define pl_put64(buffer, value)	pl_put(buffer, value, 8)

/* Overwrites an integer that was put earlier, such as a length. */
static inline void pl_patch(struct pl_buffer *buffer, size_t offset, u64 value, size_t size)
{
	if (!buffer->failed)
		pl_store(buffer->data + offset, value, size, buffer->swap);
}

static inline void pl_put_align(struct pl_buffer *buffer, size_t alignment)
{
	pl_put_fill(buffer, 0, roundup(buffer->size, alignment) - buffer->size);
}

/* A string with its NUL. */
static inline void pl_put_string(struct pl_buffer *buffer, const char *string)
{
	pl_put_bytes(buffer, string, strlen(string) + 1);
}

void pl_put_uleb(struct pl_buffer *buffer, u64 value);
void pl_put_sleb(struct pl_buffer *buffer, s64 value);

#endif
