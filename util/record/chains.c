// SPDX-License-Identifier: GPL-2.0-only
#include "util/attach/epochs.h"
#include "util/profile/unwind.h"
#include "util/record/chains.h"
#include "util/runtime/runtime.h"

/* A record holds 8,191 words, and the kernel's frames and a tracepoint's data need room too. */
#define MAX_FRAMES 6000
/* The most frames that an interpreter needs from one trampoline to the next. */
#define MAX_PLUMBING 8

struct pl_chain_maker {
	struct pl_epochs *epochs;
	struct pl_map_dsos *dsos;
	struct pl_sample_unwinder *unwinder;
	struct pl_joiner *joiner;
	u64 nr_noted;
	struct pl_diag unused;
	struct pl_chain_counts counts;

	/* Of the sample at hand. */
	struct pl_runtime_stack stack;
	const struct pl_runtime *runtime;	/* of its process; or NULL */
	struct pl_claims claims;
	PL_VEC(u64) chain;
	u64 addresses[MAX_FRAMES];
};

struct pl_chain_maker *pl_chain_maker_new(const struct pl_recording *rec)
{
	static const struct pl_jit_options jit_options = { .has_line_bias = true };
	static const struct pl_map_dsos_options dso_options = { .only_user_code = true };
	struct pl_chain_maker *maker = calloc(1, sizeof(*maker));

	if (!maker)
		return NULL;
	maker->epochs = pl_epochs_new(rec, &jit_options, PL_EPOCHS_UNWINDING);
	maker->dsos = pl_map_dsos_new(rec, &dso_options);
	maker->joiner = pl_joiner_new(pl_arch_find(rec->header.env.arch)->frame_abi);
	if (maker->epochs && maker->dsos && maker->joiner)
		return maker;
	pl_chain_maker_free(maker);
	return NULL;
}

void pl_chain_maker_free(struct pl_chain_maker *maker)
{
	if (!maker)
		return;
	pl_sample_unwinder_free(maker->unwinder);
	pl_joiner_free(maker->joiner);
	pl_map_dsos_free(maker->dsos);
	pl_epochs_free(maker->epochs);
	pl_vec_free(&maker->stack.frames);
	pl_vec_free(&maker->claims);
	pl_vec_free(&maker->chain);
	free(maker);
}

int pl_chain_maker_note(struct pl_chain_maker *maker, const struct pl_record *record)
{
	struct pl_record numbered = *record;

	numbered.offset = ++maker->nr_noted;
	return pl_epochs_note(maker->epochs, &numbered);
}

void pl_chain_maker_end_thread(struct pl_chain_maker *maker, s32 tid)
{
	pl_joiner_forget_thread(maker->joiner, tid);
}

int pl_chain_maker_advance(struct pl_chain_maker *maker, u64 first_time, struct pl_diag *diag)
{
	const struct pl_timeline *timeline = pl_epochs_timeline(maker->epochs);
	/* What is wrong with a dump is for the commands that read the recording to say. */
	struct pl_diag silent = {};
	int status = pl_epochs_advance(maker->epochs, first_time, &silent);

	pl_joiner_start_batch(maker->joiner);
	if (status < 0)
		diag->error = silent.error;
	if (status <= 0)
		return status;
	maker->stack.process = NULL;
	maker->runtime = NULL;
	if (maker->unwinder)
		pl_sample_unwinder_forget_timeline(maker->unwinder);
	else
		maker->unwinder = pl_sample_unwinder_new(timeline, maker->dsos);
	return maker->unwinder ? pl_map_dsos_attach(maker->dsos, timeline) : -ENOMEM;
}

/* Fills ->stack, and returns how it ended or an error. */
static int unwind(struct pl_chain_maker *maker, const struct pl_event *event,
		  const struct pl_sample *sample, bool is_in_user_mode)
{
	const struct pl_timeline *timeline = pl_epochs_timeline(maker->epochs);
	struct pl_moment moment = { .time = sample->id.time, .offset = UINT64_MAX };
	struct pl_runtime_stack *stack = &maker->stack;
	const struct pl_unwind_details *details;
	const struct pl_process *process;
	int nr = pl_sample_unwind(maker->unwinder, event, sample, moment, maker->addresses,
				  MAX_FRAMES, &maker->unused);

	stack->frames.nr = 0;
	if (nr == -ENOMEM || pl_vec_reserve(&stack->frames, (size_t)max(nr, 0)))
		return -ENOMEM;
	/* A dump that was deleted under us costs this stack, and not the recording. */
	if (nr <= 0)
		return nr ? PL_STACK_NO_RULE : PL_STACK_COMPLETE;
	process = pl_timeline_process(timeline, sample->id.pid, moment, NULL);
	/* During an exec, the registers are still those of a program that is gone. */
	if (nr == 1 && !is_in_user_mode && process &&
	    !pl_process_mapping(process, maker->addresses[0], moment, NULL))
		return PL_STACK_COMPLETE;
	details = pl_sample_unwind_details(maker->unwinder);
	for (int i = 0; i < nr; i++) {
		stack->frames.at[stack->frames.nr++] = (struct pl_runtime_frame){
			.address = maker->addresses[i],
			.sp = details->frames[i].sp,
			.fp = details->frames[i].fp,
		};
	}
	stack->dump = details->stack;
	stack->timeline = timeline;
	if (process != stack->process)
		maker->runtime = pl_runtime_of_process(process);
	stack->process = process;
	stack->leaf_has_rules = details->leaf_has_rules;
	stack->moment = moment;
	return details->end;
}

static void mark_plumbing(struct pl_runtime_stack *stack)
{
	unsigned int distance = MAX_PLUMBING;

	for (size_t i = stack->frames.nr; i--;) {
		struct pl_runtime_frame *frame = &stack->frames.at[i];
		const struct pl_mapping *mapping =
			pl_process_mapping(stack->process, frame->address, stack->moment, NULL);
		bool is_trampoline = mapping && mapping->kind == PL_MAPPING_ANON;

		frame->is_plumbing = !is_trampoline && distance < MAX_PLUMBING;
		distance = is_trampoline ? 0 : distance + 1;
	}
}

/* Returns whether ->stack is whole, or an error. */
static int complete(struct pl_chain_maker *maker, s32 tid, enum pl_stack_end end)
{
	struct pl_runtime_stack *stack = &maker->stack;
	struct pl_chain_counts *counts = &maker->counts;
	bool is_whole;

	maker->claims.nr = 0;
	if (end == PL_STACK_DUMP_ENDED &&
	    pl_joiner_join(maker->joiner, tid, stack, MAX_FRAMES, &maker->claims))
		return -ENOMEM;
	is_whole = end == PL_STACK_COMPLETE || maker->claims.nr;
	if (is_whole && maker->runtime && maker->runtime->has_trampolines)
		mark_plumbing(stack);
	if (is_whole && stack->frames.nr && pl_joiner_remember(maker->joiner, tid, stack))
		return -ENOMEM;
	if (stack->frames.nr && maker->runtime && maker->runtime->mend_stack &&
	    maker->runtime->mend_stack(stack))
		return -ENOMEM;
	counts->stacks++;
	if (is_whole)
		counts->joined += !!maker->claims.nr;
	else if (end == PL_STACK_NO_RULE)
		counts->no_rule++;
	else
		counts->too_deep++;
	return is_whole;
}

/* Callers are stored by their return addresses, as the kernel stores them. */
static int append_user_frames(struct pl_chain_maker *maker, bool is_whole)
{
	const struct pl_runtime_stack *stack = &maker->stack;
	size_t nr = stack->frames.nr;
	u64 *next;

	if (!nr && is_whole)
		return 0;
	if (pl_vec_reserve(&maker->chain, maker->chain.nr + nr + 2))
		return -ENOMEM;
	next = &maker->chain.at[maker->chain.nr];
	*next++ = PERF_CONTEXT_USER;
	for (size_t i = 0; i < nr; i++)
		*next++ = stack->frames.at[i].address + !!i;
	if (!is_whole)
		*next++ = PL_CHAIN_TRUNCATED;
	maker->chain.nr = next - maker->chain.at;
	return 0;
}

int pl_chain_maker_unwind(struct pl_chain_maker *maker, const struct pl_event *event,
			  struct pl_sample *sample, bool is_in_user_mode)
{
	int end = unwind(maker, event, sample, is_in_user_mode), err = 0;
	int is_whole = end < 0 ? end : complete(maker, sample->id.tid, end);

	if (is_whole < 0)
		return is_whole;
	/* An interpreter's frame now has an address that names its method. */
	if (is_in_user_mode && maker->stack.frames.nr && maker->runtime &&
	    maker->runtime->interpreter)
		sample->ip = maker->stack.frames.at[0].address;

	maker->chain.nr = 0;
	for (u32 i = 0; !err && i < sample->callchain.nr; i++)
		err = pl_vec_push(&maker->chain, pl_word(&sample->callchain, i));
	err = err ?: append_user_frames(maker, is_whole);
	sample->callchain = (struct pl_words){
		.data = (const u8 *)maker->chain.at,
		.nr = maker->chain.nr,
	};
	return err;
}

const struct pl_claims *pl_chain_maker_claims(const struct pl_chain_maker *maker)
{
	return &maker->claims;
}

bool pl_chain_maker_upholds(struct pl_chain_maker *maker, const u32 *claims, size_t nr)
{
	if (pl_joiner_upholds(maker->joiner, claims, nr))
		return true;
	maker->counts.joined--;
	maker->counts.too_deep++;
	return false;
}

const struct pl_chain_counts *pl_chain_maker_counts(const struct pl_chain_maker *maker)
{
	return &maker->counts;
}
