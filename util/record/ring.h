/* SPDX-License-Identifier: GPL-2.0-only */
/* A ring buffer that the kernel writes one CPU's records into. */
#ifndef PL_RECORD_RING_H
#define PL_RECORD_RING_H

#include "util/sample/record.h"

struct pl_ring {
	int fd, cpu;
	struct perf_event_mmap_page *control;	/* NULL while it is not mapped */
	u8 *data;
	size_t size;				/* a power of two */
	u64 tail;				/* all before this has been read */
	u64 seen;				/* where the head was at the last visit */
};

/* Returns 0 or a negative errno, and leaves no message. */
int pl_ring_map(struct pl_ring *ring, size_t size);
void pl_ring_unmap(struct pl_ring *ring);

/* The position up to which the kernel has written. */
u64 pl_ring_head(const struct pl_ring *ring);
/* The record at the tail. If it wraps around, it is copied to @scratch, which has room for any. */
struct pl_record pl_ring_peek(const struct pl_ring *ring, u8 *scratch);
/* Moves the tail past @size bytes, which the kernel may then write over. */
void pl_ring_consume(struct pl_ring *ring, size_t size);

#endif
