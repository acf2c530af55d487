// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/parallel.h"
#include "util/base/text.h"
#include "util/hist/contexts.h"
#include "util/hist/paths.h"
#include "util/hist/used-frames.h"

struct known_label {
	struct label_key {
		const char *text;
		const char *object_name;
	} key;
	const struct pl_frame *frame;
	u32 rank;
};

struct builder {
	struct pl_paths *paths;
	const struct pl_profile *profile;
	const struct pl_paths_style *style;
	struct pl_table labels;
	struct pl_buffer text;
};

/* Takes the text out of the builder. @frame is NULL for a root. */
static int add_label(struct builder *builder, const struct pl_frame *frame, u32 *number)
{
	struct label_key key = {};
	struct known_label *label;

	if (builder->style->mend)
		builder->style->mend(&builder->text, !frame);
	if (builder->text.failed)
		return -ENOMEM;
	if (frame && builder->style->by_object)
		key.object_name = frame->object->name;
	key.text = pl_pool_string(&builder->paths->texts, builder->text.data, builder->text.size);
	builder->text.size = 0;
	label = key.text ? pl_table_add(&builder->labels, &key) : NULL;
	if (!label)
		return -ENOMEM;
	label->frame = label->frame ?: frame;
	*number = pl_table_number(&builder->labels, label);
	return 0;
}

static int label_frames(struct builder *builder, const struct pl_used_frames *used)
{
	pl_vec_for_each(id, &used->ids) {
		const struct pl_frame *frame = pl_profile_frame(builder->profile, *id);

		pl_put_frame_name(&builder->text, frame);
		if (add_label(builder, frame, &builder->paths->label_of_frame[*id]))
			return -ENOMEM;
	}
	return 0;
}

static int label_contexts(struct builder *builder, const struct pl_contexts *contexts, u32 *labels)
{
	for (size_t i = 0; i < contexts->firsts.nr; i++) {
		const struct pl_stack *stack = contexts->firsts.at[i];
		const char *comm = pl_stack_values(stack)[0].pointer;

		labels[i] = PL_NO_ROOT;
		if (stack->event != builder->paths->event->counts_as)
			continue;
		pl_puts_safe(&builder->text, *comm ? comm : "[unknown]");
		if (add_label(builder, NULL, &labels[i]))
			return -ENOMEM;
	}
	return 0;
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

static int find_labels(struct builder *builder, const struct pl_contexts *contexts)
{
	u32 *label_of_context __autofree = calloc(contexts->firsts.nr, sizeof(u32));
	struct pl_paths *paths = builder->paths;
	PL_SCOPED_USED_FRAMES(used);

	paths->label_of_frame = calloc(pl_profile_nr_ids(builder->profile), sizeof(u32));
	paths->label_of_stack = calloc(builder->profile->stacks.nr, sizeof(u32));
	if (!label_of_context || !paths->label_of_frame || !paths->label_of_stack ||
	    pl_used_frames_list(&used, builder->profile, paths->event->counts_as) ||
	    label_contexts(builder, contexts, label_of_context) || label_frames(builder, &used) ||
	    rank_labels(builder))
		return -ENOMEM;
	pl_vec_for_each(id, &used.ids)
		paths->label_of_frame[*id] = rank_of(builder, paths->label_of_frame[*id]);
	for (size_t i = 0; i < builder->profile->stacks.nr; i++)
		paths->label_of_stack[i] = rank_of(builder, label_of_context[contexts->of_stack[i]]);
	return 0;
}

int pl_paths_build(struct pl_paths *paths, const struct pl_profile *profile,
		   const struct pl_paths_style *style, struct pl_diag *diag)
{
	struct builder builder = {
		.paths = paths,
		.profile = profile,
		.style = style,
		.labels = PL_TABLE(struct known_label, key),
	};
	struct pl_tree_plan plan = { .stacks = &profile->stacks, .callers_first = true };
	struct pl_contexts contexts = {};
	int err = pl_profile_first_event(profile, &paths->event, diag);

	err = err ?: pl_contexts_find(&contexts, profile);
	err = err ?: find_labels(&builder, &contexts);
	pl_contexts_free(&contexts);
	pl_table_free(&builder.labels);
	pl_buffer_free(&builder.text);
	plan.roots = paths->label_of_stack;
	plan.labels = paths->label_of_frame;
	return err ?: pl_stack_tree_build(&paths->tree, &plan);
}

void pl_paths_free(struct pl_paths *paths)
{
	pl_vec_free(&paths->labels);
	pl_stack_tree_free(&paths->tree);
	free(paths->label_of_frame);
	free(paths->label_of_stack);
	pl_pool_free(&paths->texts);
	*paths = (struct pl_paths){};
}
