// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/parallel.h"
#include "util/base/text.h"
#include "util/hist/contexts.h"
#include "util/hist/diff.h"
#include "util/hist/paths.h"
#include "util/hist/used-frames.h"

struct known_label {
	struct label_key {
		const char *text;
		const void *scope;
	} key;
	const struct pl_frame *frame;
	u32 rank;
};

/* The frames and stacks of the old profile are numbered after those of the new one. */
struct side {
	const struct pl_profile *profile;
	const struct pl_profile_event *event;
	u32 first_id;
	size_t first_stack;
};

struct builder {
	struct pl_paths *paths;
	const struct pl_paths_style *style;
	struct side sides[PL_NR_SIDES];
	struct pl_matching matching;
	struct pl_table labels;
	struct pl_buffer text;
};

/* Takes the text out of the builder. @frame and @scope are NULL for a root. */
static int add_label(struct builder *builder, const struct pl_frame *frame, const void *scope,
		     u32 *number)
{
	struct label_key key = {};
	struct known_label *label;

	if (builder->style->mend)
		builder->style->mend(&builder->text, !frame);
	if (builder->text.failed)
		return -ENOMEM;
	if (builder->style->by_object)
		key.scope = scope;
	key.text = pl_pool_string(&builder->paths->texts, builder->text.data, builder->text.size);
	builder->text.size = 0;
	label = key.text ? pl_table_add(&builder->labels, &key) : NULL;
	if (!label)
		return -ENOMEM;
	label->frame = label->frame ?: frame;
	*number = pl_table_number(&builder->labels, label);
	return 0;
}

/* With --lang a label is a bare name, and all anonymous functions would be taken for one. */
static void put_place_if_anonymous(struct pl_buffer *text, const struct pl_frame *frame)
{
	const struct pl_frame_symbol *symbol = frame->symbol;

	if (!symbol || !symbol->file || strcmp(symbol->name, PL_ANONYMOUS_NAME))
		return;
	pl_putc(text, ' ');
	pl_puts_safe(text, pl_basename(symbol->file));
	pl_printf(text, ":%u", symbol->line);
}

static int label_frame(struct builder *builder, enum pl_side side, u32 id)
{
	const struct pl_frame *frame = pl_profile_frame(builder->sides[side].profile, id);
	u32 *number = &builder->paths->label_of_frame[builder->sides[side].first_id + id];
	const struct pl_match *match;
	const char *object;

	if (!builder->style->old) {
		pl_put_frame_name(&builder->text, frame);
		put_place_if_anonymous(&builder->text, frame);
		/* With --lang, a name such as "(anonymous)" no longer says where it is. */
		if (frame->symbol && frame->symbol->file)
			return add_label(builder, frame, frame->symbol, number);
		return add_label(builder, frame, frame->object->name, number);
	}
	/* A JIT inlines differently in each run, so here an inlined function is not marked. */
	match = &builder->matching.functions.at[builder->matching.of_frame[side][id]];
	pl_puts_safe(&builder->text, match->name);
	put_place_if_anonymous(&builder->text, match->frame);
	/* Each recording has its own copy of an object's name. */
	object = pl_pool_string(&builder->paths->texts, match->object, strlen(match->object));
	return object ? add_label(builder, frame, object, number) : -ENOMEM;
}

/* Gives "node", "node-12" for a process, or "node-12/13" for a thread. */
static void put_root(struct pl_buffer *text, const struct pl_profile *profile,
		     const struct pl_stack *stack)
{
	const struct pl_value *values = pl_stack_values(stack);
	const char *comm = values[0].pointer;
	char before = '-';

	pl_puts_safe(text, *comm ? comm : "[unknown]");
	for (size_t i = 0; i < profile->keys.nr; i++) {
		if (!(profile->keys.keys[i]->flags & PL_KEY_TASK_ID))
			continue;
		pl_printf(text, "%c%d", before, (int)values[i].number);
		before = '/';
	}
}

static int label_stacks(struct builder *builder, const struct side *side)
{
	struct pl_contexts contexts __cleanup(pl_contexts_free) = {};
	u32 *labels __autofree = NULL;

	if (pl_contexts_find(&contexts, side->profile))
		return -ENOMEM;
	labels = calloc(contexts.firsts.nr + 1, sizeof(*labels));
	if (!labels)
		return -ENOMEM;
	for (size_t i = 0; i < contexts.firsts.nr; i++) {
		labels[i] = PL_NO_ROOT;
		if (contexts.firsts.at[i]->event != side->event->counts_as)
			continue;
		put_root(&builder->text, side->profile, contexts.firsts.at[i]);
		if (add_label(builder, NULL, NULL, &labels[i]))
			return -ENOMEM;
	}
	for (size_t i = 0; i < side->profile->stacks.nr; i++)
		builder->paths->label_of_stack[side->first_stack + i] =
			labels[contexts.of_stack[i]];
	return 0;
}

static int label_side(struct builder *builder, enum pl_side number)
{
	const struct side *side = &builder->sides[number];
	PL_SCOPED_USED_FRAMES(used);
	int err = label_stacks(builder, side);

	err = err ?: pl_used_frames_list(&used, side->profile, side->event->counts_as);
	pl_vec_for_each(id, &used.ids)
		err = err ?: label_frame(builder, number, *id);
	return err;
}

static int compare_labels(u32 left, u32 right, const void *labels)
{
	const struct known_label *a = pl_table_at(labels, left), *b = pl_table_at(labels, right);

	return strcmp(a->key.text, b->key.text) ?: cmp_int(left, right);
}

static int rank_labels(struct builder *builder)
{
	size_t nr = builder->labels.nr;
	u32 *order __autofree = calloc(nr + 1, sizeof(*order));

	if (!order || pl_vec_reserve(&builder->paths->labels, nr))
		return -ENOMEM;
	for (u32 i = 0; i < nr; i++)
		order[i] = i;
	if (pl_sort_numbers(order, nr, compare_labels, &builder->labels))
		return -ENOMEM;
	for (u32 rank = 0; rank < nr; rank++) {
		struct known_label *label = pl_table_at(&builder->labels, order[rank]);

		label->rank = rank;
		builder->paths->labels.at[rank].text = label->key.text;
		builder->paths->labels.at[rank].size = strlen(label->key.text);
		builder->paths->labels.at[rank].frame = label->frame;
	}
	builder->paths->labels.nr = nr;
	return 0;
}

static u32 rank_of(const struct builder *builder, u32 number)
{
	const struct known_label *label;

	if (number == PL_NO_ROOT)
		return number;
	label = pl_table_at(&builder->labels, number);
	return label->rank;
}

static int find_labels(struct builder *builder)
{
	const struct side *last = &builder->sides[builder->style->old ? PL_OLD : PL_NEW];
	size_t nr_stacks = last->first_stack + last->profile->stacks.nr;
	size_t nr_ids = (size_t)last->first_id + pl_profile_nr_ids(last->profile);
	struct pl_paths *paths = builder->paths;
	int err;

	paths->label_of_frame = calloc(nr_ids, sizeof(u32));
	paths->label_of_stack = calloc(nr_stacks, sizeof(u32));
	if (!paths->label_of_frame || !paths->label_of_stack)
		return -ENOMEM;
	err = label_side(builder, PL_NEW);
	if (!err && builder->style->old)
		err = label_side(builder, PL_OLD);
	err = err ?: rank_labels(builder);
	if (err)
		return err;
	for (size_t id = 0; id < nr_ids; id++)
		paths->label_of_frame[id] = rank_of(builder, paths->label_of_frame[id]);
	for (size_t i = 0; i < nr_stacks; i++)
		paths->label_of_stack[i] = rank_of(builder, paths->label_of_stack[i]);
	return 0;
}

static int join_stacks(struct pl_paths *paths, const struct pl_stacks *new, const struct side *old)
{
	size_t size = 0;
	u8 *room;

	pl_vec_for_each(stack, &old->profile->stacks)
		size += pl_stack_size((*stack)->depth, 0);
	room = pl_buffer_extend(&paths->old_stacks, size);
	if (!room || pl_vec_reserve(&paths->both, new->nr + old->profile->stacks.nr))
		return -ENOMEM;
	pl_vec_for_each(stack, new)
		paths->both.at[paths->both.nr++] = *stack;
	pl_vec_for_each(stack, &old->profile->stacks) {
		struct pl_stack *copy = memcpy(room, *stack, pl_stack_size((*stack)->depth, 0));

		copy->weight = (struct pl_weight){};
		for (u32 depth = 0; depth < copy->depth; depth++)
			copy->chain[depth] += old->first_id;
		paths->both.at[paths->both.nr++] = copy;
		room += pl_stack_size(copy->depth, 0);
	}
	return 0;
}

static int add_old_side(struct builder *builder, struct pl_diag *diag)
{
	const struct pl_profile *new = builder->sides[PL_NEW].profile;
	struct side *old = &builder->sides[PL_OLD];
	struct pl_paths *paths = builder->paths;
	int err;

	old->profile = builder->style->old;
	old->first_id = pl_profile_nr_ids(new);
	old->first_stack = new->stacks.nr;
	err = pl_find_same_event(old->profile, new, paths->event, &paths->old_event, diag);
	old->event = paths->old_event;
	err = err ?: pl_match_functions(&builder->matching, old->profile, new);
	return err ?: join_stacks(paths, &new->stacks, old);
}

static int add_up_old_side(struct pl_paths *paths, const struct side *old)
{
	struct pl_weight *sums = calloc(paths->tree.nr + 1, sizeof(*sums));

	if (!sums)
		return -ENOMEM;
	for (u32 position = 0; position < paths->tree.nr; position++) {
		size_t number = paths->tree.numbers[position];

		sums[position + 1] = sums[position];
		if (number >= old->first_stack)
			pl_weight_add(&sums[position + 1],
				      old->profile->stacks.at[number - old->first_stack]->weight);
	}
	paths->old_sums = sums;
	return 0;
}

int pl_paths_build(struct pl_paths *paths, const struct pl_profile *profile,
		   const struct pl_paths_style *style, struct pl_diag *diag)
{
	struct builder builder = {
		.paths = paths,
		.style = style,
		.labels = PL_TABLE(struct known_label, key),
	};
	struct pl_tree_plan plan = {
		.stacks = style->old ? &paths->both : &profile->stacks,
		.callers_first = true,
	};
	int err = pl_profile_first_event(profile, &paths->event, diag);

	builder.sides[PL_NEW] = (struct side){ .profile = profile, .event = paths->event };
	if (!err && style->old)
		err = add_old_side(&builder, diag);
	err = err ?: find_labels(&builder);
	pl_matching_free(&builder.matching);
	pl_table_free(&builder.labels);
	pl_buffer_free(&builder.text);
	plan.roots = paths->label_of_stack;
	plan.labels = paths->label_of_frame;
	err = err ?: pl_stack_tree_build(&paths->tree, &plan);
	if (!err && style->old)
		err = add_up_old_side(paths, &builder.sides[PL_OLD]);
	return err;
}

void pl_paths_free(struct pl_paths *paths)
{
	pl_vec_free(&paths->labels);
	pl_stack_tree_free(&paths->tree);
	free(paths->label_of_frame);
	free(paths->label_of_stack);
	pl_pool_free(&paths->texts);
	free(paths->old_sums);
	pl_vec_free(&paths->both);
	pl_buffer_free(&paths->old_stacks);
	*paths = (struct pl_paths){};
}
