// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <errno.h>
#include <stdlib.h>
#include <sys/uio.h>
#include <unistd.h>

#include "util/libjitdump/bytes.h"

void jitdump__out_free(struct jitdump_out *out)
{
	if (!out->borrowed)
		free(out->data);
}

bool jitdump__out_grow(struct jitdump_out *out, uint64_t more)
{
	size_t capacity;
	uint8_t *data;

	if (more > JITDUMP_MAX_WRITE - out->size) {
		out->err = -E2BIG;
		return false;
	}
	capacity = out->size + more + out->size / 2 + 64;
	if (capacity > JITDUMP_MAX_WRITE)
		capacity = JITDUMP_MAX_WRITE;
	data = realloc(out->borrowed ? NULL : out->data, capacity);
	if (!data) {
		out->err = -ENOMEM;
		return false;
	}
	if (out->borrowed)
		memcpy(data, out->data, out->size);
	out->data = data;
	out->capacity = capacity;
	out->borrowed = false;
	return true;
}

void jitdump__out_memory(struct jitdump_out *out, uint64_t address, uint64_t size)
{
	struct iovec from = { .iov_base = (void *)(uintptr_t)address, .iov_len = size };
	struct iovec to = { .iov_base = out_extend(out, size), .iov_len = size };
	ssize_t copied;

	if (!to.iov_base || !size)
		return;
	copied = address > UINTPTR_MAX ? 0 : process_vm_readv(gettid(), &to, 1, &from, 1, 0);
	if (copied != (ssize_t)size)
		out->err = copied < 0 ? -errno : -EFAULT;
}
