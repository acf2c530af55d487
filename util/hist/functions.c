// SPDX-License-Identifier: GPL-2.0-only
#include "util/hist/functions.h"

struct pl_hot_key pl_hot_key_of(const struct pl_frame *frame)
{
	struct pl_hot_key key = {};

	if (frame->origin) {
		key.scope = frame->symbol;
	} else if (frame->function) {
		key.scope = frame->function->source;
		key.start = frame->function->load;
	} else {
		key.scope = frame->dso ? (const void *)frame->dso : frame->symbol;
		key.start = frame->place - frame->offset;
	}
	return key;
}

/* A label such as "[compiling]" has a symbol too. */
static bool is_function(const struct pl_frame *frame)
{
	return frame->symbol && frame->object->kind != PL_OBJECT_UNKNOWN;
}

/* What report shows as one row ranks as one. */
static int add_up_rows(struct pl_hot_functions *functions)
{
	struct row {
		const struct pl_frame_symbol *symbol;
		u64 period;
	} *row;
	struct pl_table rows __cleanup(pl_table_free) = PL_TABLE(struct row, symbol);

	pl_table_for_each(struct pl_hot_function, function, &functions->all) {
		row = pl_table_add(&rows, &function->frame->symbol);
		if (!row)
			return -ENOMEM;
		row->period += function->weight.period;
		function->row_number = pl_table_number(&rows, row);
	}
	pl_table_for_each(struct pl_hot_function, function, &functions->all) {
		row = pl_table_at(&rows, function->row_number);
		function->row_period = row->period;
	}
	return 0;
}

int pl_hot_functions_add_up(struct pl_hot_functions *functions, const struct pl_profile *profile,
			    const struct pl_profile_event *event)
{
	functions->profile = profile;
	functions->event = event;
	functions->all = PL_TABLE(struct pl_hot_function, key);
	pl_vec_for_each(stack, &profile->stacks) {
		/* After --hide, a sample's own frame may be that of an inlined function. */
		const struct pl_frame *frame = pl_frame_host(pl_profile_frame(profile,
									      (*stack)->leaf));
		struct pl_hot_key key = pl_hot_key_of(frame);
		struct pl_hot_function *function;

		if ((*stack)->event != event->counts_as || !is_function(frame))
			continue;
		function = pl_table_add(&functions->all, &key);
		if (!function)
			return -ENOMEM;
		function->frame = function->frame ?: frame;
		pl_weight_add(&function->weight, (*stack)->weight);
	}
	return add_up_rows(functions);
}

int pl_hot_spot(struct pl_hot_functions *functions, const struct pl_frame *frame,
		struct pl_hot_spot **spot)
{
	struct pl_hot_key key = pl_hot_key_of(frame);
	struct pl_hot_function *function = pl_table_find(&functions->all, &key);
	u64 offset = frame->origin ? frame->id : frame->offset;

	*spot = NULL;
	if (!frame->symbol || !function || !function->is_chosen)
		return 0;
	*spot = pl_table_add(&function->spots, &offset);
	if (!*spot)
		return -ENOMEM;
	(*spot)->frame = frame;
	return 0;
}

int pl_hot_spots_add_up(struct pl_hot_functions *functions)
{
	const struct pl_profile *profile = functions->profile;

	pl_vec_for_each(function, &functions->chosen) {
		(*function)->is_chosen = true;
		(*function)->spots = PL_TABLE(struct pl_hot_spot, offset);
	}
	pl_vec_for_each(stack, &profile->stacks) {
		struct pl_hot_spot *spot;

		if ((*stack)->event != functions->event->counts_as)
			continue;
		if (pl_hot_spot(functions, pl_profile_frame(profile, (*stack)->leaf), &spot))
			return -ENOMEM;
		if (spot)
			pl_weight_add(&spot->weight, (*stack)->weight);
	}
	return 0;
}

static int hottest_first(const void *left, const void *right)
{
	const struct pl_hot_function *a = *(struct pl_hot_function *const *)left;
	const struct pl_hot_function *b = *(struct pl_hot_function *const *)right;
	int order = cmp_int(b->row_period, a->row_period);

	order = order ?: cmp_int(a->row_number, b->row_number);
	order = order ?: cmp_int(b->weight.period, a->weight.period);
	return order ?: cmp_int(a, b);
}

void pl_hot_functions_sort(struct pl_hot_functions *functions)
{
	pl_vec_sort(&functions->chosen, hottest_first);
}

void pl_hot_functions_free(struct pl_hot_functions *functions)
{
	pl_vec_for_each(function, &functions->chosen)
		pl_table_free(&(*function)->spots);
	pl_vec_free(&functions->chosen);
	pl_table_free(&functions->all);
}
