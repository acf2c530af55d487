// SPDX-License-Identifier: GPL-2.0-only
#include <sys/mman.h>
#include <unistd.h>

#include "util/record/ring.h"

int pl_ring_map(struct pl_ring *ring, size_t size)
{
	size_t page = sysconf(_SC_PAGESIZE);
	void *base = mmap(NULL, page + size, PROT_READ | PROT_WRITE, MAP_SHARED, ring->fd, 0);

	if (base == MAP_FAILED)
		return -errno;
	ring->control = base;
	ring->data = (u8 *)base + page;
	ring->size = size;
	return 0;
}

void pl_ring_unmap(struct pl_ring *ring)
{
	if (ring->control)
		munmap(ring->control, ring->data + ring->size - (u8 *)ring->control);
	ring->control = NULL;
}

u64 pl_ring_head(const struct pl_ring *ring)
{
	return __atomic_load_n(&ring->control->data_head, __ATOMIC_ACQUIRE);
}

struct pl_record pl_ring_peek(const struct pl_ring *ring, u8 *scratch)
{
	size_t at = ring->tail & (ring->size - 1), room = ring->size - at;
	/* Records are aligned to eight bytes, so a header never wraps. */
	struct pl_record record = pl_record_at(ring->data + at, ring->tail, false);

	if (record.size > room) {
		memcpy(scratch, record.data, room);
		memcpy(scratch + room, ring->data, record.size - room);
		record.data = scratch;
	}
	return record;
}

void pl_ring_consume(struct pl_ring *ring, size_t size)
{
	ring->tail += size;
	__atomic_store_n(&ring->control->data_tail, ring->tail, __ATOMIC_RELEASE);
}
