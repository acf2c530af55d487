// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/buffer.h"

void pl_buffer_free(struct pl_buffer *buffer)
{
	free(buffer->data);
	*buffer = (struct pl_buffer){ .swap = buffer->swap };
}

bool pl_buffer_grow(struct pl_buffer *buffer, size_t more)
{
	size_t capacity = buffer->size + max(more, buffer->size) + 64;
	u8 *data = more < SIZE_MAX / 4 ? realloc(buffer->data, capacity) : NULL;

	if (!data) {
		buffer->failed = true;
		return false;
	}
	buffer->data = data;
	buffer->capacity = capacity;
	return true;
}

void pl_put_uleb(struct pl_buffer *buffer, u64 value)
{
	for (; value >= 0x80; value >>= 7)
		pl_put8(buffer, value | 0x80);
	pl_put8(buffer, value);
}

void pl_put_sleb(struct pl_buffer *buffer, s64 value)
{
	for (; value < -0x40 || value >= 0x40; value >>= 7)
		pl_put8(buffer, value | 0x80);
	pl_put8(buffer, value & 0x7f);
}
