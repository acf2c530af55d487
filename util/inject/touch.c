// SPDX-License-Identifier: GPL-2.0-only
/* Finds the functions that samples touch. This runs for every word of every call chain. */
#include "arch/arch.h"
#include "util/data/pass.h"
#include "util/inject/touch.h"

/* A bitmap of hashed 64 KiB granules that hold any JIT code, small enough for the first cache. */
#define GRANULE_SHIFT	16
#define GRANULE_BITS	16
/* No real function is this long. Marking many such would take far longer than it saves. */
#define MAX_MARKED_SIZE	(16 << 20)
/* Each 64 bytes of code have a slot, which points to the answer that holds at their start. */
#define LINE_SHIFT	6
#define NR_SLOTS	65536
#define NR_MEMOS	16384
/* How many bytes around the address an answer is entered for. */
#define MEMO_REACH	2048
#define MAX_REMEMBERED	128
#define MAX_WAITING	32
/* Above this, an arm64 return address on the stack holds a signature. */
#define ARM64_ADDRESS_BITS 48

struct memo {
	struct pl_span span;	/* starts no earlier than the touch that was noted */
	u64 offset;		/* of that touch; else 0 */
	u32 process;		/* its index */
	enum pl_jit_status status;
};

/* The last call chain from its root, most of which the next is likely to repeat. */
struct last_chain {
	const struct pl_process *process;
	u32 nr;
	u64 words[MAX_REMEMBERED];	/* in the file's byte order */
	struct {
		u64 from, until;
	} known[MAX_REMEMBERED + 1];	/* when the first so many words would add nothing new */
};

/* A thread at a moment. */
struct touch {
	const struct pl_touches *touches;
	struct notes *notes;
	const struct pl_process *process;
	s32 tid;
	struct pl_moment moment;
	int err;
};

/* What one worker has touched, and what it remembers of the timeline's answers. */
struct notes {
	struct pl_table table;
	struct pl_jit_account account;
	/* The last sample's process. */
	s32 pid;
	const struct pl_process *process;
	struct pl_span process_span;
	struct last_chain last;
	/* Samples' own addresses miss the CPU's cache. They wait, to miss it together. */
	u32 nr_waiting;
	struct waiting {
		struct touch touch;
		u64 addr;
	} waiting[MAX_WAITING];
	/* Two small tables stay in the cache where one of whole answers would not. */
	u16 slots[NR_SLOTS];
	u32 nr_memos;
	struct memo memos[NR_MEMOS];
};

struct pl_touches {
	struct pl_uses *uses;
	PL_PER_WORKER(struct notes *) notes;	/* each is allocated when it is first needed */
	u64 pointer_mask;
	u64 granules[BIT_ULL(GRANULE_BITS) / 64];
};

static inline u32 hash_bits(u64 value, int bits)
{
	return value * 0x9e3779b97f4a7c15ULL >> (64 - bits);
}

static inline bool may_be_jit(const struct pl_touches *touches, u64 addr)
{
	u32 bit = hash_bits(addr >> GRANULE_SHIFT, GRANULE_BITS);

	return touches->granules[bit / 64] & BIT_ULL(bit % 64);
}

static void mark_function(struct pl_touches *touches, const struct pl_function *function)
{
	u64 last = (function->addr + function->size - 1) >> GRANULE_SHIFT;

	for (u64 granule = function->addr >> GRANULE_SHIFT; granule <= last; granule++) {
		u32 bit = hash_bits(granule, GRANULE_BITS);

		touches->granules[bit / 64] |= BIT_ULL(bit % 64);
	}
}

static void mark_granules(struct pl_touches *touches)
{
	pl_vec_for_each(source, &touches->uses->timeline->sources) {
		pl_vec_for_each(function, &(*source)->functions) {
			if (function->size > MAX_MARKED_SIZE) {
				memset(touches->granules, 0xff, sizeof(touches->granules));
				return;
			}
			mark_function(touches, function);
		}
	}
}

struct pl_touches *pl_touches_new(struct pl_uses *uses)
{
	const char *arch = pl_header_string(&uses->timeline->rec->header, HEADER_ARCH);
	struct pl_touches *touches = calloc(1, sizeof(*touches));

	if (!touches || pl_per_worker_alloc(&touches->notes)) {
		free(touches);
		return NULL;
	}
	touches->uses = uses;
	touches->pointer_mask = pl_arch_find(arch) == &pl_arch_arm64 ?
				BIT_ULL(ARM64_ADDRESS_BITS) - 1 : UINT64_MAX;
	mark_granules(touches);
	return touches;
}

static inline u16 *slot_of(const struct touch *touch, u64 line)
{
	return &touch->notes->slots[(line + hash_bits(touch->process->index, 16)) % NR_SLOTS];
}

static struct memo *new_memo(struct touch *touch, u64 addr, const struct pl_place *place)
{
	struct notes *notes = touch->notes;
	u64 first = max(place->span.start, pl_sub_saturating(addr, MEMO_REACH));
	u64 last = min(place->span.end - 1, pl_add_saturating(addr, MEMO_REACH));
	u16 number = notes->nr_memos++ % NR_MEMOS;
	u64 line = (first >> LINE_SHIFT) + !!(first % BIT_ULL(LINE_SHIFT));

	do
		*slot_of(touch, line) = number;
	while (++line <= last >> LINE_SHIFT);
	notes->memos[number] = (struct memo){
		.span = place->span,
		.process = touch->process->index,
		.status = place->status,
	};
	return &notes->memos[number];
}

static __attribute__((__noinline__)) const struct memo *look_up(struct touch *touch, u64 addr)
{
	struct pl_moment moment = touch->moment;
	struct pl_place place;
	struct memo *memo;
	struct pl_use use;

	pl_timeline_find(touch->touches->uses->timeline, touch->process, addr, moment, &place);
	memo = new_memo(touch, addr, &place);
	if (!place.function && !place.vacated)
		return memo;
	/* A touch that is no later than this one, in time or in the file, must still be noted. */
	memo->offset = moment.offset;
	memo->span.from = max(memo->span.from, pl_add_saturating(moment.time, 1));
	use = pl_use_of(touch->process, touch->tid, &place, moment);
	if (pl_use_note(&touch->notes->table, &use))
		touch->err = -ENOMEM;
	return memo;
}

static inline const struct memo *touch_address(struct touch *touch, u64 addr)
{
	/* Code that starts within a line is in the next line's slot. */
	for (int next = 0; next < 2; next++) {
		const struct memo *memo =
			&touch->notes->memos[*slot_of(touch, (addr >> LINE_SHIFT) + next)];

		if (likely(pl_span_holds(&memo->span, addr, touch->moment.time) &&
			   memo->process == touch->process->index &&
			   memo->offset <= touch->moment.offset))
			return memo;
	}
	return look_up(touch, addr);
}

static inline void touch_if_jit(struct touch *touch, u64 addr)
{
	if (may_be_jit(touch->touches, addr))
		touch_address(touch, addr);
}

static int count_waiting(struct notes *notes)
{
	struct waiting *end = notes->waiting + notes->nr_waiting;
	int err = 0;

	for (struct waiting *at = notes->waiting; at < end; at++) {
		const struct memo *memo =
			&notes->memos[*slot_of(&at->touch, at->addr >> LINE_SHIFT)];

		__builtin_prefetch(memo);
		__builtin_prefetch(&memo->status);
	}
	for (struct waiting *at = notes->waiting; at < end; at++) {
		struct pl_attachment *attachment = at->touch.touches->uses->attachment;
		enum pl_jit_status status = touch_address(&at->touch, at->addr)->status;

		notes->account.samples[status]++;
		if (unlikely(pl_jit_is_loss(status)) && attachment)
			pl_count_jit_loss(attachment, at->touch.process, status);
		err = err ?: at->touch.err;
	}
	notes->nr_waiting = 0;
	return err;
}

static inline void touch_and_count(struct touch *touch, u64 addr)
{
	struct notes *notes = touch->notes;

	__builtin_prefetch(slot_of(touch, addr >> LINE_SHIFT));
	notes->waiting[notes->nr_waiting++] = (struct waiting){ .touch = *touch, .addr = addr };
	if (notes->nr_waiting == MAX_WAITING)
		touch->err = count_waiting(notes);
}

/* Whether there is a process to look in. */
static inline bool start_touch(struct touch *touch, struct pl_touches *touches, unsigned int worker,
			       s32 pid, s32 tid, struct pl_moment moment)
{
	struct notes *notes = *pl_per_worker(&touches->notes, worker);

	*touch = (struct touch){ .touches = touches, .tid = tid, .moment = moment };
	if (unlikely(!notes)) {
		notes = calloc(1, sizeof(*notes));
		if (!notes) {
			touch->err = -ENOMEM;
			return false;
		}
		notes->table = PL_TABLE(struct pl_use, key);
		*pl_per_worker(&touches->notes, worker) = notes;
	}
	if (unlikely(notes->pid != pid ||
		     !pl_span_holds(&notes->process_span, 0, moment.time))) {
		notes->pid = pid;
		notes->process_span = PL_WHOLE_SPAN;
		notes->process = pl_timeline_process(touches->uses->timeline, pid, moment,
						     &notes->process_span);
	}
	touch->notes = notes;
	touch->process = notes->process;
	return touch->process;
}

int pl_touch_address(struct pl_touches *touches, unsigned int worker, s32 pid, s32 tid, u64 addr,
		     struct pl_moment moment, bool counts)
{
	struct touch touch;

	if (!start_touch(&touch, touches, worker, pid, tid, moment))
		return touch.err;
	if (counts)
		touch_and_count(&touch, addr);
	else
		touch_if_jit(&touch, addr);
	return touch.err;
}

/* Context markers and kernel addresses lie where no process has code, and need no care. */
static inline void touch_words(struct touch *touch, const struct pl_words *words)
{
	for (u32 i = 0; i < words->nr; i++)
		touch_if_jit(touch, pl_word(words, i));
}

static inline u64 differ(const struct last_chain *last, const struct pl_words *raw, size_t depth)
{
	return last->words[depth] ^ pl_word(raw, raw->nr - 1 - depth);
}

static inline void touch_callchain(struct touch *touch, struct pl_words chain)
{
	struct last_chain *last = &touch->notes->last;
	u32 nr = min(chain.nr, MAX_REMEMBERED), shared = min(nr, last->nr), depth = 0;
	const struct pl_words raw = { .data = chain.data, .nr = chain.nr };
	u64 time = touch->moment.time;

	while (depth + 4 <= shared &&
	       !(differ(last, &raw, depth) | differ(last, &raw, depth + 1) |
		 differ(last, &raw, depth + 2) | differ(last, &raw, depth + 3)))
		depth += 4;
	while (depth < shared && !differ(last, &raw, depth))
		depth++;
	if (last->process != touch->process || time < last->known[depth].from ||
	    time >= last->known[depth].until) {
		depth = 0;
		last->process = touch->process;
		last->known[0].until = UINT64_MAX;
	}
	for (; depth < nr; depth++) {
		u64 addr = pl_word(&chain, chain.nr - 1 - depth);
		u64 from = last->known[depth].from, until = last->known[depth].until;

		if (may_be_jit(touch->touches, addr)) {
			const struct memo *memo = touch_address(touch, addr);

			from = max(from, memo->span.from);
			until = min(until, memo->span.until);
		}
		last->words[depth] = pl_word(&raw, raw.nr - 1 - depth);
		last->known[depth + 1].from = from;
		last->known[depth + 1].until = until;
	}
	last->nr = nr;
	chain.nr -= nr;
	touch_words(touch, &chain);
}

/* An unwinder also looks just before a return address, in case the call ended its function. */
static void touch_return_address(struct touch *touch, u64 word)
{
	word &= touch->touches->pointer_mask;
	touch_if_jit(touch, word);
	touch_if_jit(touch, word - 1);
}

/* Without unwinding, any register or word of the stack may be a return address. */
static void touch_stack(struct touch *touch, const struct pl_sample *sample, bool swap)
{
	const struct pl_regs *regs = &sample->user_regs;
	size_t size = regs->abi & PERF_SAMPLE_REGS_ABI_32 ? 4 : 8;

	for (u32 i = 0; i < regs->values.nr; i++)
		touch_return_address(touch, pl_word(&regs->values, i));
	for (size_t at = 0; at + size <= sample->user_stack_used; at += size)
		touch_return_address(touch, pl_load(sample->user_stack.data + at, size, swap));
}

static int touch_deferred(struct pl_touches *touches, unsigned int worker,
			  const struct pl_record *record, struct pl_diag *diag)
{
	const struct pl_uses *uses = touches->uses;
	struct pl_body body;
	struct touch touch;
	int err = pl_recording_body(uses->timeline->rec, record, NULL, &body, diag);

	if (err)
		return err;
	if (start_touch(&touch, touches, worker, body.id.pid, body.id.tid,
			pl_timeline_moment(uses->timeline, body.id.time, record->offset)))
		touch_words(&touch, &body.deferred.ips);
	return touch.err;
}

static int touch_record(void *context, unsigned int worker, const struct pl_record *record,
			struct pl_diag *diag)
{
	const u64 stack_dump = PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
	unsigned int mode = record->misc & PERF_RECORD_MISC_CPUMODE_MASK;
	struct pl_touches *touches = context;
	const struct pl_uses *uses = touches->uses;
	const struct pl_recording *rec = uses->timeline->rec;
	const struct pl_event *event;
	struct pl_sample sample;
	struct pl_words chain;
	struct touch touch;
	u64 type;
	int err;

	if (record->type != PERF_RECORD_SAMPLE)
		return record->type == PERF_RECORD_CALLCHAIN_DEFERRED ?
		       touch_deferred(touches, worker, record, diag) : 0;
	err = pl_recording_sample(rec, record, &event, &sample, diag);
	if (err)
		return err;
	if (!start_touch(&touch, touches, worker, sample.id.pid, sample.id.tid,
			 pl_timeline_moment(uses->timeline, sample.id.time, record->offset)))
		return touch.err;

	type = event->attr.sample_type;
	chain = sample.callchain;
	if ((type & PERF_SAMPLE_IP) && (!mode || mode == PERF_RECORD_MISC_USER)) {
		touch_and_count(&touch, sample.ip);
		/* As a rule, the chain starts with its context and that address again. */
		if (chain.nr >= 2 && pl_word(&chain, 0) == PERF_CONTEXT_USER &&
		    pl_word(&chain, 1) == sample.ip) {
			chain.data += 2 * sizeof(u64);
			chain.nr -= 2;
		}
	}
	touch_callchain(&touch, chain);
	if (type & PERF_SAMPLE_ADDR)
		touch_if_jit(&touch, sample.addr);
	for (u32 i = 0; (type & PERF_SAMPLE_BRANCH_STACK) && i < sample.branches.nr; i++) {
		touch_if_jit(&touch, pl_word(&sample.branches.entries, 3 * i));
		touch_if_jit(&touch, pl_word(&sample.branches.entries, 3 * i + 1));
	}
	if ((type & stack_dump) == stack_dump)
		touch_stack(&touch, &sample, rec->header.swap);
	return touch.err;
}

int pl_touch_samples(struct pl_touches *touches, struct pl_diag *diag)
{
	const struct pl_pass pass = {
		.stage = "finding the sampled functions",
		.record = touch_record,
	};

	return pl_pass_in_file_order(touches->uses->timeline->rec, &pass, touches, diag);
}

int pl_touches_join(struct pl_touches *touches)
{
	struct pl_uses *uses = touches->uses;
	int err = 0;

	pl_for_each_worker(notes, &touches->notes) {
		if (!*notes)
			continue;
		err = err ?: count_waiting(*notes);
		pl_jit_account_add(&uses->account, &(*notes)->account);
		pl_table_for_each(struct pl_use, use, &(*notes)->table)
			err = err ?: pl_use_note(&uses->table, use);
	}
	return err;
}

void pl_touches_free(struct pl_touches *touches)
{
	if (!touches)
		return;
	pl_for_each_worker(notes, &touches->notes) {
		if (*notes)
			pl_table_free(&(*notes)->table);
		free(*notes);
	}
	pl_per_worker_free(&touches->notes);
	free(touches);
}
