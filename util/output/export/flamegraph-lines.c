// SPDX-License-Identifier: GPL-2.0-only
/* Finds each box's heaviest source line, by adding up its stacks line by line. */
#include "util/base/text.h"
#include "util/output/export/flamegraph.h"

enum { NOT_LOOKED_UP, NO_LINE, FIRST_LINE };

struct tally {
	const struct pl_box *box;	/* that the weight belongs to */
	u64 weight;
	u32 in_graph;			/* as a box's ->line, once some box has it */
};

struct finder {
	struct pl_flamegraph *graph;
	struct pl_namer namer;
	struct pl_buffer text;
	struct pl_pool texts;		/* of all lines that were met */
	PL_VEC(struct tally) tallies;	/* one for each text */
	/* For each frame, where it was stopped and then where it made a call: see the enum. */
	u32 *lines;
	/* Neighbouring stacks mostly have the same frames, so the last ones are kept. */
	const struct pl_frame *frame, *callee;
};

static int look_up_line(struct finder *finder, bool is_call, u32 *line, struct pl_diag *diag)
{
	struct pl_source_frame source;
	long ret;

	if (is_call)
		ret = pl_frame_call_source(&finder->namer, finder->frame, &source, 1, diag);
	else
		ret = pl_frame_source(&finder->namer, finder->frame, &source, 1, diag);
	*line = NO_LINE;
	if (ret <= 0 || !source.file)
		return min(ret, 0);
	finder->text.size = 0;
	pl_puts_safe(&finder->text, source.file);
	pl_printf(&finder->text, ":%u", source.line);
	if (finder->text.failed)
		return -ENOMEM;
	ret = pl_pool_add(&finder->texts, finder->text.data, finder->text.size);
	if (ret < 0)
		return ret;
	*line = FIRST_LINE + ret;
	if ((size_t)ret < finder->tallies.nr)
		return 0;
	return pl_vec_push(&finder->tallies, (struct tally){});
}

static inline const struct pl_frame *fetch(const struct finder *finder,
					   const struct pl_frame **last, u32 id)
{
	if (!*last || (*last)->id != id)
		*last = pl_profile_frame(finder->graph->profile, id);
	return *last;
}

/* Returns the line of the frame at @index in @stack, as the enum has it; or an error. */
static inline long line_at(struct finder *finder, const struct pl_stack *stack, u32 index,
			   struct pl_diag *diag)
{
	const struct pl_frame *frame = fetch(finder, &finder->frame, stack->chain[index]);
	bool is_call = index > frame->level;
	u32 *line;
	int err;

	/* A frame below the kernel's was interrupted, and made no call. */
	if (is_call)
		is_call = fetch(finder, &finder->callee,
				stack->chain[index - frame->level - 1])->cpumode == frame->cpumode;
	line = &finder->lines[2 * (size_t)frame->id + is_call];
	err = *line == NOT_LOOKED_UP ? look_up_line(finder, is_call, line, diag) : 0;
	return err ?: (long)*line;
}

static int give_line(struct finder *finder, struct pl_box *box, size_t number)
{
	struct tally *tally = &finder->tallies.at[number];
	struct pl_bytes text = finder->texts.items.at[number];

	if (!tally->in_graph) {
		long ret = pl_pool_add(&finder->graph->lines, text.data, text.size);

		if (ret < 0)
			return ret;
		tally->in_graph = ret + 1;
	}
	box->line = tally->in_graph;
	return 0;
}

static int find_heaviest(struct finder *finder, struct pl_box *box, struct pl_diag *diag)
{
	const struct pl_stack_tree *tree = &finder->graph->paths.tree;
	long heaviest = NO_LINE;
	u64 most = 0;

	for (u32 position = box->first; position < box->end; position++) {
		const struct pl_stack *stack = tree->stacks[position];
		struct tally *tally;
		long line;

		/* The stacks of an older profile weigh nothing, and have frames of their own. */
		if (!stack->weight.count)
			continue;
		__builtin_prefetch(tree->stacks[min(position + 8, tree->nr - 1)]);
		line = line_at(finder, stack, stack->depth - box->depth, diag);
		if (line < 0)
			return line;
		if (line == NO_LINE)
			continue;
		tally = &finder->tallies.at[line - FIRST_LINE];
		if (tally->box != box)
			tally->weight = 0;
		tally->box = box;
		tally->weight += pl_export_value(finder->graph->options, stack->weight);
		if (heaviest == NO_LINE || tally->weight > most) {
			heaviest = line;
			most = tally->weight;
		}
	}
	return heaviest == NO_LINE ? 0 : give_line(finder, box, heaviest - FIRST_LINE);
}

/* Gives a flag for each label, or NULL without memory. It spares a walk over a box's stacks. */
static bool *find_labels_with_lines(const struct pl_flamegraph *graph)
{
	bool *has_lines = calloc(graph->labels.nr, sizeof(*has_lines));

	for (u32 id = 0; has_lines && id < pl_profile_nr_ids(graph->profile); id++) {
		const struct pl_frame *frame = pl_profile_frame(graph->profile, id);
		const struct pl_function *function = frame->function;

		if (function ? function->debug_info || function->inlines : !!frame->dso)
			has_lines[graph->paths.label_of_frame[id]] = true;
	}
	return has_lines;
}

int pl_flamegraph_find_lines(struct pl_flamegraph *graph, struct pl_diag *diag)
{
	u32 *lines __autofree = calloc(pl_profile_nr_ids(graph->profile), 2 * sizeof(u32));
	bool *has_lines __autofree = find_labels_with_lines(graph);
	struct finder finder = {
		.graph = graph,
		.namer.frames = &graph->profile->session->frames,
		.lines = lines,
	};
	int err = lines && has_lines ? 0 : -ENOMEM;

	pl_vec_for_each(box, &graph->boxes) {
		if (!err && box->depth && has_lines[box->label])
			err = find_heaviest(&finder, box, diag);
	}
	pl_namer_free(&finder.namer);
	pl_buffer_free(&finder.text);
	pl_pool_free(&finder.texts);
	pl_vec_free(&finder.tallies);
	return err;
}
