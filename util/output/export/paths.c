// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>

#include "util/base/text.h"
#include "util/hist/events.h"
#include "util/output/export/paths.h"
#include "util/output/export/steps.h"

struct builder {
	struct pl_paths *paths;
	const struct pl_profile *profile;
	enum pl_path_style style;
	u32 *labels;		/* for each frame, its label's number plus one */
	const char *comm;	/* of the last stack, and its label */
	u32 comm_label;
	struct pl_buffer text;
	PL_VEC(u32) sequence;
};

/*
 * Readers split a line at semicolons, skip one that starts with '#', trim it,
 * and take a number before the count for a second count.
 */
static void make_foldable(struct pl_buffer *text, bool is_thread)
{
	size_t end = text->size;

	if (!end)
		return;
	for (size_t i = 0; i < end; i++)
		text->data[i] = text->data[i] == ';' ? ':' : text->data[i];
	if (is_thread && strchr("# ", text->data[0]))
		text->data[0] = '_';
	while (end > 1 && (isdigit(text->data[end - 1]) || text->data[end - 1] == '.'))
		end--;
	if (text->data[end - 1] == ' ')
		text->data[end - 1] = '_';
}

/* Takes the text out of the builder. */
static long add_label(struct builder *builder, const struct pl_frame *frame)
{
	struct pl_paths *paths = builder->paths;
	struct pl_label_key key = {};
	struct pl_label *label;

	if (builder->text.failed)
		return -ENOMEM;
	if (builder->style == PL_PATHS_FOLDED)
		make_foldable(&builder->text, !frame);
	else if (frame)
		key.object = frame->object;
	key.text = pl_pool_string(&paths->texts, builder->text.data, builder->text.size);
	builder->text.size = 0;
	label = key.text ? pl_table_add(&paths->labels, &key) : NULL;
	if (!label)
		return -ENOMEM;
	label->frame = label->frame ?: frame;
	return pl_table_number(&paths->labels, label);
}

static int label_stack(struct builder *builder, const struct pl_stack *stack)
{
	struct pl_steps steps = pl_steps_of(builder->profile, stack);
	long label;

	if (pl_vec_reserve(&builder->sequence, steps.nr + (size_t)1))
		return -ENOMEM;
	if (stack->comm != builder->comm) {
		pl_puts_safe(&builder->text, *stack->comm ? stack->comm : "[unknown]");
		label = add_label(builder, NULL);
		if (label < 0)
			return label;
		builder->comm = stack->comm;
		builder->comm_label = label;
	}
	builder->sequence.nr = steps.nr + 1;
	builder->sequence.at[0] = builder->comm_label;
	for (u32 i = 0; i < steps.nr; i++) {
		u32 number = pl_step(&steps, i);

		if (unlikely(!builder->labels[number])) {
			pl_put_step_name(&builder->text, builder->profile->frames.at[number]);
			label = add_label(builder, builder->profile->frames.at[number]);
			if (label < 0)
				return label;
			builder->labels[number] = label + 1;
		}
		builder->sequence.at[steps.nr - i] = builder->labels[number] - 1;
	}
	return 0;
}

static int add_entry(struct builder *builder, const struct pl_profile_entry *entry)
{
	struct pl_paths *paths = builder->paths;
	long number = label_stack(builder, entry->stack) ?:
		      pl_pool_add(&paths->sequences, builder->sequence.at,
				  builder->sequence.nr * sizeof(u32));
	struct pl_path *path;

	if (number < 0)
		return number;
	if ((size_t)number == paths->sorted.nr)
		return pl_vec_push(&paths->sorted, (struct pl_path){
			(const u32 *)paths->sequences.items.at[number].data, builder->sequence.nr,
			entry->weight, entry,
		});
	path = &paths->sorted.at[number];
	pl_weight_add(&path->weight, entry->weight);
	if (entry->weight.period > path->heaviest->weight.period)
		path->heaviest = entry;
	return 0;
}

static int compare_labels(const void *left, const void *right)
{
	const struct pl_label *a = *(struct pl_label *const *)left;
	const struct pl_label *b = *(struct pl_label *const *)right;

	return strcmp(a->key.text, b->key.text) ?: cmp_int(a, b);
}

static int compare_paths(const void *left, const void *right, void *paths)
{
	const struct pl_path *a = left, *b = right;

	for (u32 i = 0; i < min(a->nr, b->nr); i++) {
		if (a->labels[i] != b->labels[i])
			return cmp_int(pl_paths_label(paths, a->labels[i])->rank,
				       pl_paths_label(paths, b->labels[i])->rank);
	}
	return cmp_int(a->nr, b->nr);
}

static int sort_paths(struct pl_paths *paths)
{
	PL_SCOPED_VEC(struct pl_label *, order);

	pl_table_for_each(struct pl_label, label, &paths->labels) {
		if (pl_vec_push(&order, label))
			return -ENOMEM;
	}
	pl_vec_sort(&order, compare_labels);
	for (size_t i = 0; i < order.nr; i++)
		order.at[i]->rank = i;
	if (paths->sorted.nr)
		qsort_r(paths->sorted.at, paths->sorted.nr, sizeof(struct pl_path), compare_paths,
			paths);
	return 0;
}

int pl_paths_build(struct pl_paths *paths, const struct pl_profile *profile,
		   enum pl_path_style style, struct pl_diag *diag)
{
	u32 *labels __autofree = calloc(profile->frames.nr + 1, sizeof(*labels));
	struct builder builder = { paths, profile, style, labels };
	int err;

	*paths = (struct pl_paths){ .labels = PL_TABLE(struct pl_label, key) };
	err = labels ? pl_event_choose(profile, &paths->event, diag) : -ENOMEM;
	for (size_t i = 0; !err && i < profile->entries.nr; i++) {
		if (profile->entries.at[i].stack->event == paths->event->index)
			err = add_entry(&builder, &profile->entries.at[i]);
	}
	pl_buffer_free(&builder.text);
	pl_vec_free(&builder.sequence);
	return err ?: sort_paths(paths);
}

void pl_paths_free(struct pl_paths *paths)
{
	pl_table_free(&paths->labels);
	pl_vec_free(&paths->sorted);
	pl_pool_free(&paths->texts);
	pl_pool_free(&paths->sequences);
}
