// SPDX-License-Identifier: GPL-2.0-only
#include "util/attach/epochs.h"
#include "util/profile/unwind.h"
#include "util/record/chains.h"
#include "util/runtime/runtime.h"
#include "util/runtime/stack.h"

/* A record holds 8,191 words, and the kernel's frames and a tracepoint's data need room too. */
#define MAX_FRAMES 6000

struct pl_chain_maker {
	struct pl_epochs *epochs;
	struct pl_map_dsos *dsos;
	struct pl_sample_unwinder *unwinder;
	u64 nr_noted;
	struct pl_chain_counts counts;

	/* Of the sample at hand. */
	struct pl_runtime_stack stack;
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
	if (maker->epochs && maker->dsos)
		return maker;
	pl_chain_maker_free(maker);
	return NULL;
}

void pl_chain_maker_free(struct pl_chain_maker *maker)
{
	if (!maker)
		return;
	pl_sample_unwinder_free(maker->unwinder);
	pl_map_dsos_free(maker->dsos);
	pl_epochs_free(maker->epochs);
	pl_vec_free(&maker->stack.frames);
	pl_vec_free(&maker->chain);
	free(maker);
}

int pl_chain_maker_note(struct pl_chain_maker *maker, const struct pl_record *record)
{
	struct pl_record numbered = *record;

	numbered.offset = ++maker->nr_noted;
	return pl_epochs_note(maker->epochs, &numbered);
}

int pl_chain_maker_advance(struct pl_chain_maker *maker, u64 first_time, struct pl_diag *diag)
{
	const struct pl_timeline *timeline = pl_epochs_timeline(maker->epochs);
	/* What is wrong with a dump is for the commands that read the recording to say. */
	struct pl_diag silent = {};
	int status = pl_epochs_advance(maker->epochs, first_time, &silent);

	if (status <= 0) {
		diag->error = status ? silent.error : diag->error;
		return status;
	}
	pl_sample_unwinder_free(maker->unwinder);
	maker->unwinder = pl_sample_unwinder_new(timeline, maker->dsos);
	return maker->unwinder ? pl_map_dsos_attach(maker->dsos, timeline) : -ENOMEM;
}

/* Fills ->stack, and returns how it ended or an error. */
static int unwind(struct pl_chain_maker *maker, const struct pl_event *event,
		  const struct pl_sample *sample)
{
	const struct pl_timeline *timeline = pl_epochs_timeline(maker->epochs);
	struct pl_moment moment = { .time = sample->id.time, .offset = UINT64_MAX };
	struct pl_runtime_stack *stack = &maker->stack;
	const struct pl_unwind_details *details;
	struct pl_diag unused = {};
	int nr = pl_sample_unwind(maker->unwinder, event, sample, moment, maker->addresses,
				  MAX_FRAMES, &unused);

	stack->frames.nr = 0;
	if (nr == -ENOMEM || pl_vec_reserve(&stack->frames, (size_t)max(nr, 0)))
		return -ENOMEM;
	/* A dump that was deleted under us costs this stack, and not the recording. */
	if (nr <= 0)
		return nr ? PL_STACK_NO_RULE : PL_STACK_COMPLETE;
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
	stack->process = pl_timeline_process(timeline, sample->id.pid, moment, NULL);
	stack->moment = moment;
	return details->end;
}

/* Callers are stored by their return addresses, as the kernel stores them. */
static int append_user_frames(struct pl_chain_maker *maker, bool is_whole)
{
	const struct pl_runtime_stack *stack = &maker->stack;
	size_t nr = min(stack->frames.nr, MAX_FRAMES);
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
			  struct pl_sample *sample, struct pl_diag *diag)
{
	int end = unwind(maker, event, sample), err = 0;

	if (end < 0)
		return end;
	maker->counts.stacks++;
	if (end == PL_STACK_NO_RULE)
		maker->counts.no_rule++;
	else if (end != PL_STACK_COMPLETE)
		maker->counts.too_deep++;

	maker->chain.nr = 0;
	for (u32 i = 0; !err && i < sample->callchain.nr; i++)
		err = pl_vec_push(&maker->chain, pl_word(&sample->callchain, i));
	err = err ?: append_user_frames(maker, end == PL_STACK_COMPLETE);
	sample->callchain = (struct pl_words){
		.data = (const u8 *)maker->chain.at,
		.nr = maker->chain.nr,
	};
	return err;
}

const struct pl_chain_counts *pl_chain_maker_counts(const struct pl_chain_maker *maker)
{
	return &maker->counts;
}
