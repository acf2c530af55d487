// SPDX-License-Identifier: GPL-2.0-only
#include <sys/uio.h>

#include "util/base/hash.h"
#include "util/record/join.h"

#define NR_BUCKETS		1024
#define CONTESTED_BITS		23
#define BITS_FOR_A_CLAIM	3
/* The most of a thread's stack that is read, which is all of it under the usual limit. */
#define MAX_READ		(8 << 20)
/* A signature may fill the bits of a return address above these. */
#define ADDRESS_MASK		(BIT_ULL(48) - 1)

/* A whole stack, innermost frame first. */
struct whole_stack {
	struct pl_runtime_frame *at;
	size_t nr, capacity;
};

struct thread {
	struct thread *next;
	s32 tid;
	/* A shallow stack says little about a deep one, so the last deep one is kept as well. */
	struct whole_stack last, last_deep;
};

struct pl_joiner {
	const struct pl_frame_abi *abi;
	struct thread *buckets[NR_BUCKETS];
	/* The memory that was last read in this batch, and whose it is; 0 for none. */
	s32 read_tid;
	struct pl_stack_dump memory;
	struct pl_buffer storage;
	/* A Bloom filter of the frames that were reached in two ways. An error costs a join. */
	u64 contested[BIT_ULL(CONTESTED_BITS) / 64];
};

struct pl_joiner *pl_joiner_new(const struct pl_frame_abi *abi)
{
	struct pl_joiner *joiner = calloc(1, sizeof(*joiner));

	if (joiner)
		joiner->abi = abi;
	return joiner;
}

static void unlink_thread(struct thread **link)
{
	struct thread *thread = *link;

	*link = thread->next;
	pl_vec_free(&thread->last);
	pl_vec_free(&thread->last_deep);
	free(thread);
}

void pl_joiner_free(struct pl_joiner *joiner)
{
	if (!joiner)
		return;
	for (size_t i = 0; i < NR_BUCKETS; i++) {
		while (joiner->buckets[i])
			unlink_thread(&joiner->buckets[i]);
	}
	pl_buffer_free(&joiner->storage);
	free(joiner);
}

void pl_joiner_start_batch(struct pl_joiner *joiner)
{
	joiner->read_tid = 0;
}

static struct thread **link_to(struct pl_joiner *joiner, s32 tid)
{
	struct thread **link = &joiner->buckets[(u32)tid % NR_BUCKETS];

	while (*link && (*link)->tid != tid)
		link = &(*link)->next;
	return link;
}

void pl_joiner_forget_thread(struct pl_joiner *joiner, s32 tid)
{
	struct thread **link = link_to(joiner, tid);

	if (*link)
		unlink_thread(link);
}

static bool is_same_frame(const struct pl_runtime_frame *a, const struct pl_runtime_frame *b)
{
	return a->sp == b->sp && a->address == b->address;
}

static u32 claim_of(s32 tid, const struct pl_runtime_frame *frame)
{
	return pl_hash_word(pl_hash_word(tid, frame->sp), frame->address) >> 32;
}

static u64 bit_of(u32 claim, unsigned int number)
{
	return pl_hash_word(pl_hash_word(number, claim), 0) >> (64 - CONTESTED_BITS);
}

static void contest(struct pl_joiner *joiner, s32 tid, const struct pl_runtime_frame *frame)
{
	for (unsigned int i = 0; i < BITS_FOR_A_CLAIM; i++) {
		u64 bit = bit_of(claim_of(tid, frame), i);

		joiner->contested[bit / 64] |= BIT_ULL(bit % 64);
	}
}

static bool is_contested(const struct pl_joiner *joiner, u32 claim)
{
	for (unsigned int i = 0; i < BITS_FOR_A_CLAIM; i++) {
		u64 bit = bit_of(claim, i);

		if (!(joiner->contested[bit / 64] & BIT_ULL(bit % 64)))
			return false;
	}
	return true;
}

bool pl_joiner_upholds(const struct pl_joiner *joiner, const u32 *claims, size_t nr)
{
	for (size_t i = 0; i < nr; i++) {
		if (is_contested(joiner, claims[i]))
			return false;
	}
	return true;
}

/* Walks both stacks from the root, and marks the first frame at which they meet again. */
static void compare(struct pl_joiner *joiner, s32 tid, const struct whole_stack *old,
		    const struct pl_runtime_stack *new)
{
	size_t i = old->nr, j = new->frames.nr;
	bool have_parted = false;

	while (i && j) {
		const struct pl_runtime_frame *a = &old->at[i - 1], *b = &new->frames.at[j - 1];

		if (a->is_plumbing || b->is_plumbing) {
			i -= a->is_plumbing;
			j -= b->is_plumbing;
			continue;
		}
		if (have_parted && is_same_frame(a, b)) {
			contest(joiner, tid, a);
			return;
		}
		have_parted |= !is_same_frame(a, b);
		i -= a->sp >= b->sp;
		j -= b->sp >= a->sp;
	}
}

static int copy_stack(struct whole_stack *to, const struct pl_runtime_stack *from)
{
	if (pl_vec_reserve(to, from->frames.nr))
		return -ENOMEM;
	memcpy(to->at, from->frames.at, from->frames.nr * sizeof(*to->at));
	to->nr = from->frames.nr;
	return 0;
}

static u64 height_of(const struct pl_runtime_frame *frames, size_t nr)
{
	return nr ? frames[nr - 1].sp - frames[0].sp : 0;
}

int pl_joiner_remember(struct pl_joiner *joiner, s32 tid, const struct pl_runtime_stack *stack)
{
	struct thread **link = link_to(joiner, tid), *thread;

	if (!*link)
		*link = calloc(1, sizeof(**link));
	thread = *link;
	if (!thread)
		return -ENOMEM;
	thread->tid = tid;
	compare(joiner, tid, &thread->last, stack);
	compare(joiner, tid, &thread->last_deep, stack);
	if (height_of(stack->frames.at, stack->frames.nr) >=
	    height_of(thread->last_deep.at, thread->last_deep.nr) / 2 &&
	    copy_stack(&thread->last_deep, stack))
		return -ENOMEM;
	return copy_stack(&thread->last, stack);
}

/* Makes ->memory hold the thread's bytes from @start to @end, as far as they can be read. */
static int read_memory(struct pl_joiner *joiner, s32 tid, u64 start, u64 end)
{
	struct iovec theirs = { .iov_base = (void *)(uintptr_t)start, .iov_len = end - start };
	struct iovec ours = { .iov_len = theirs.iov_len };
	struct pl_stack_dump *memory = &joiner->memory;
	ssize_t size;

	if (joiner->read_tid == tid && start >= memory->address &&
	    end <= memory->address + memory->bytes.size)
		return 0;
	ours.iov_base = pl_buffer_room(&joiner->storage, ours.iov_len);
	if (!ours.iov_base)
		return -ENOMEM;
	size = process_vm_readv(tid, &ours, 1, &theirs, 1, 0);
	*memory = (struct pl_stack_dump){
		.bytes = { .data = ours.iov_base, .size = max(size, 0) },
		.address = start,
	};
	joiner->read_tid = tid;
	return 0;
}

/* The return address that memory now has where @frame had its own; or 0. */
static u64 return_address_now(struct pl_joiner *joiner, const struct pl_runtime_frame *frame)
{
	const struct pl_runtime_frame *callee = frame - 1;
	u64 slot = frame->sp - sizeof(u64), value;

	/* Elsewhere the return address follows the saved frame pointer, if the callee has one. */
	if (!joiner->abi->record_ends_frame) {
		if (callee->fp < callee->sp || callee->fp >= frame->sp)
			return 0;
		slot = callee->fp + sizeof(u64);
	}
	return pl_stack_dump_read(&joiner->memory, slot, sizeof(u64), &value) ?
	       value & ADDRESS_MASK : 0;
}

static bool is_code(const struct pl_runtime_stack *stack, u64 address)
{
	const struct pl_mapping *mapping = pl_process_mapping(stack->process, address,
							      stack->moment, NULL);

	return mapping && mapping->is_executable;
}

/* Whether the callers of frame number @common can be trusted for @stack: 1, 0 or -ENOMEM. */
static int confirm(struct pl_joiner *joiner, s32 tid, const struct pl_runtime_stack *stack,
		   const struct whole_stack *earlier, size_t common)
{
	u64 start = earlier->at[common - 1].sp, end = earlier->at[earlier->nr - 1].sp;

	for (size_t i = common; i < earlier->nr; i++) {
		if (is_contested(joiner, claim_of(tid, &earlier->at[i])))
			return 0;
	}
	if (end - start > MAX_READ)
		return 0;
	if (read_memory(joiner, tid, start, end))
		return -ENOMEM;
	for (size_t i = common; i < earlier->nr; i++) {
		const struct pl_runtime_frame *frame = &earlier->at[i];
		u64 found = return_address_now(joiner, frame);

		if (found == ((frame->address + 1) & ADDRESS_MASK))
			continue;
		/*
		 * The frames inside this one are there, and have another caller now. If that is no
		 * code, the thread has only returned since, and left them behind.
		 */
		if (i > common && !frame->is_plumbing && is_code(stack, found))
			contest(joiner, tid, frame - 1);
		return 0;
	}
	return 1;
}

/*
 * Finds the outermost frame of @stack in @earlier, and then goes inwards on both to a frame that is
 * no plumbing. Returns its number in @earlier, or 0. @stack has *@nr_kept frames up to there.
 */
static size_t find_common(const struct pl_runtime_stack *stack, const struct whole_stack *earlier,
			  size_t *nr_kept)
{
	const struct pl_runtime_frame *frames = stack->frames.at;
	size_t nr = stack->frames.nr;
	size_t common = pl_bisect(i, earlier->nr, earlier->at[i].sp >= frames[nr - 1].sp);

	if (common == earlier->nr)
		return 0;
	for (; common && nr && is_same_frame(&earlier->at[common], &frames[nr - 1]); common--) {
		*nr_kept = nr--;
		if (!earlier->at[common].is_plumbing)
			return common;
	}
	return 0;
}

static int join_to(struct pl_joiner *joiner, s32 tid, struct pl_runtime_stack *stack, size_t max,
		   const struct whole_stack *earlier, struct pl_claims *claims)
{
	size_t nr_kept, common = find_common(stack, earlier, &nr_kept);
	int status;

	if (!common || common + 1 == earlier->nr || nr_kept + (earlier->nr - common - 1) > max)
		return 0;
	status = confirm(joiner, tid, stack, earlier, common);
	if (status <= 0)
		return status;
	stack->frames.nr = nr_kept;
	for (size_t i = common + 1; i < earlier->nr; i++) {
		if (pl_vec_push(&stack->frames, earlier->at[i]) ||
		    pl_vec_push(claims, claim_of(tid, &earlier->at[i - 1])))
			return -ENOMEM;
	}
	return 0;
}

int pl_joiner_join(struct pl_joiner *joiner, s32 tid, struct pl_runtime_stack *stack, size_t max,
		   struct pl_claims *claims)
{
	const struct thread *thread = *link_to(joiner, tid);
	int err;

	if (!thread)
		return 0;
	err = join_to(joiner, tid, stack, max, &thread->last, claims);
	if (err || claims->nr)
		return err;
	return join_to(joiner, tid, stack, max, &thread->last_deep, claims);
}
