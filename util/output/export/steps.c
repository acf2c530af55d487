// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/text.h"
#include "util/output/export/steps.h"

struct pl_steps pl_steps_of(const struct pl_profile *profile, const struct pl_stack *stack)
{
	struct pl_steps steps = { stack->chain, stack->depth, stack->leaf };
	const struct pl_frame *leaf = profile->frames.at[stack->leaf];
	const struct pl_frame *first = stack->depth ? profile->frames.at[stack->chain[0]] : NULL;
	u32 skipped = 0;

	if (first && first->ip == leaf->ip && first->object == leaf->object)
		return steps;
	/* A precise event's chain starts a little after its address, as a rule in one function. */
	while (first && first->outer && skipped + 1 < stack->depth)
		first = profile->frames.at[stack->chain[++skipped]];
	if (first && first->symbol == leaf->symbol && first->object == leaf->object) {
		steps.chain += skipped + 1;
		steps.nr -= skipped + 1;
	}
	steps.adds_leaf = true;
	steps.nr++;
	return steps;
}

int pl_step_source(struct pl_namer *namer, const struct pl_frame *frame, bool is_call,
		   struct pl_source_frame *source, size_t max, struct pl_diag *diag)
{
	struct pl_frame before = *frame;

	/* Expanded frames come from unwinding, which has already stepped back. */
	if (is_call && frame->offset && !frame->expanded) {
		before.place--;
		before.offset--;
	}
	return pl_frame_source(namer, &before, source, max, diag);
}

void pl_put_step_name(struct pl_buffer *out, const struct pl_frame *frame)
{
	const char *object = frame->object->name;

	if (frame->symbol && *frame->symbol->name) {
		pl_puts_safe(out, frame->symbol->name);
		if (frame->outer)
			pl_puts(out, " (inlined)");
	} else if (*object == '[') {
		pl_puts_safe(out, object);
	} else {
		pl_putc(out, '[');
		pl_puts_safe(out, object);
		pl_putc(out, ']');
	}
}
