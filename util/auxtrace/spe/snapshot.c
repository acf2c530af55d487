// SPDX-License-Identifier: GPL-2.0-only
#include "util/auxtrace/spe/snapshot.h"

/* The driver takes two pages at least, and always a power of two. */
#define MIN_RING	8192
/* perf pads a buffer with zeroes to a multiple of this, and counts them in its size. */
#define PADDING		8
/* How much of a supposed overlap is compared. */
#define COMPARED	((u64)16 * 1024)

static u64 power_of_two_above(u64 size)
{
	u64 power = 1;

	while (power < size && power < BIT_ULL(62))
		power *= 2;
	return power;
}

static int compare_in_file_order(const void *left, const void *right)
{
	const struct pl_spe_mark *a = left, *b = right;

	return cmp_int(a->owner, b->owner) ?: cmp_int(a->offset, b->offset);
}

/* No record states it. If it comes out too small, the driver never finished a lap. */
static u64 ring_size(const struct pl_spe_trace *trace)
{
	u64 size = MIN_RING;

	pl_vec_for_each(handover, &trace->handovers)
		size = max(size, handover->key);
	pl_vec_for_each(buffer, &trace->buffers)
		size = max(size, buffer->size);
	return power_of_two_above(size);
}

/* The first position from @floor on that lies at @place in the ring. */
static u64 next_at(u64 floor, u64 place, u64 ring)
{
	return floor + (place - floor) % ring;
}

void pl_spe_unroll_ring(struct pl_spe_trace *trace)
{
	const struct pl_spe_mark *all = trace->handovers.at;
	u64 ring = ring_size(trace);

	/* The count starts at one lap, so that a snapshot cannot begin below zero. */
	pl_vec_sort(&trace->handovers, compare_in_file_order);
	pl_vec_for_each(handover, &trace->handovers) {
		bool is_first = handover == all || handover[-1].owner != handover->owner;
		u64 reached = is_first ? ring : handover[-1].key;

		handover->key = next_at(reached + handover->size, handover->key, ring);
	}
	/* A snapshot ends at the last handover that perf wrote before it, or soon after. */
	pl_vec_for_each(buffer, &trace->buffers) {
		s32 owner = pl_spe_buffer_owner(buffer);
		size_t next = pl_bisect(i, trace->handovers.nr, all[i].owner > owner ||
					(all[i].owner == owner && all[i].offset > buffer->offset));
		u64 reached = next && all[next - 1].owner == owner ? all[next - 1].key : ring + 1;

		buffer->position = next_at(reached, buffer->position + buffer->size, ring) -
				   buffer->size;
	}
}

/*
 * The positions say how long an overlap would be, but not whether whole laps lie between the two
 * buffers: the handovers that count the laps can be lost. So the bytes decide.
 */
static int measure_overlap(const struct pl_file *file, const struct pl_spe_buffer *old,
			   const struct pl_spe_buffer *new, u64 *overlap, struct pl_diag *diag)
{
	u64 old_end = old->position + old->size, size, nr_equal = 0;
	u64 added = (new->position + new->size - old_end) % power_of_two_above(new->size);
	u8 old_bytes[COMPARED], new_bytes[COMPARED];
	int err;

	*overlap = 0;
	if (added >= new->size)
		return 0;
	size = min(min(new->size - added, old->size), COMPARED);
	err = pl_file_read(file, old_bytes, size, old->offset + old->size - size, diag);
	err = err ?: pl_file_read(file, new_bytes, size, new->offset + new->size - added - size,
				  diag);
	if (err)
		return err;
	while (nr_equal < size && old_bytes[nr_equal] == new_bytes[nr_equal])
		nr_equal++;
	for (u64 i = nr_equal; i < size; i++) {
		if (old_bytes[i] || size - nr_equal >= PADDING)
			return 0;
	}
	if (nr_equal >= PADDING)
		*overlap = new->size - added - (size - nr_equal);
	return 0;
}

/* Lost handovers can only make the positions of two buffers seem closer than they are. */
static bool may_overlap(const struct pl_spe_buffer *old, const struct pl_spe_buffer *new)
{
	return new->position + PADDING <= old->position + old->size;
}

int pl_spe_drop_overlaps(struct pl_spe_trace *trace, struct pl_diag *diag)
{
	struct latest {
		u32 queue;
		struct pl_spe_buffer buffer;
	};
	struct pl_table queues = PL_TABLE(struct latest, queue);
	size_t nr = 0;
	int err = 0;

	for (size_t i = 0; !err && i < trace->buffers.nr; i++) {
		struct pl_spe_buffer buffer = trace->buffers.at[i];
		struct latest *latest = pl_table_add(&queues, &buffer.queue);
		u64 overlap = 0;

		if (!latest) {
			err = -ENOMEM;
			break;
		}
		if (latest->buffer.size && may_overlap(&latest->buffer, &buffer))
			err = measure_overlap(trace->base.file, &latest->buffer, &buffer, &overlap,
					      diag);
		latest->buffer = buffer;
		buffer.offset += overlap;
		buffer.position += overlap;
		buffer.size -= overlap;
		if (buffer.size)
			trace->buffers.at[nr++] = buffer;
	}
	trace->buffers.nr = nr;
	pl_table_free(&queues);
	return err;
}
