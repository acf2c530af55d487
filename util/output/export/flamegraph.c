// SPDX-License-Identifier: GPL-2.0-only
/* Lays out the boxes: one for each node of the tree of names. */
#include "util/base/text.h"
#include "util/output/export/flamegraph.h"

struct layout {
	struct pl_flamegraph *graph;
	struct pl_namer namer;
	struct pl_buffer text;
	/* For each frame, where it was stopped and then where it made a call: a line plus one. */
	u32 *lines;
};

static int find_line(struct layout *layout, const struct pl_frame *frame, bool is_call, u32 *line,
		     struct pl_diag *diag)
{
	struct pl_source_frame source;
	long ret;

	if (is_call)
		ret = pl_frame_call_source(&layout->namer, frame, &source, 1, diag);
	else
		ret = pl_frame_source(&layout->namer, frame, &source, 1, diag);
	*line = 1;
	if (ret <= 0 || !source.file)
		return min(ret, 0);
	layout->text.size = 0;
	pl_puts_safe(&layout->text, source.file);
	pl_printf(&layout->text, ":%u", source.line);
	if (layout->text.failed)
		return -ENOMEM;
	ret = pl_pool_add(&layout->graph->lines, layout->text.data, layout->text.size);
	*line += ret + 1;
	return min(ret, 0);
}

static int set_line(struct layout *layout, struct pl_box *box, const struct pl_stack *stack,
		    struct pl_diag *diag)
{
	const struct pl_profile *profile = layout->graph->profile;
	u32 index = stack->depth - box->depth;
	const struct pl_frame *frame = pl_profile_frame(profile, stack->chain[index]);
	bool is_call = index > frame->level &&
		       pl_profile_frame(profile, stack->chain[index - frame->level - 1])->cpumode ==
		       frame->cpumode;
	u32 *line = &layout->lines[2 * (size_t)frame->id + is_call];
	int err = *line ? 0 : find_line(layout, frame, is_call, line, diag);

	box->line = *line - 1;
	return err;
}

static const struct pl_stack *heaviest_stack(const struct pl_stack_tree *tree, u32 first, u32 end)
{
	u32 heaviest = first;

	for (u32 position = first + 1; position < end; position++) {
		if (pl_tree_weight(tree, position, position + 1).period >
		    pl_tree_weight(tree, heaviest, heaviest + 1).period)
			heaviest = position;
	}
	return tree->stacks[heaviest];
}

static int add_boxes(struct layout *layout, u32 position, struct pl_diag *diag)
{
	struct pl_flamegraph *graph = layout->graph;
	const struct pl_stack_tree *tree = &graph->paths.tree;
	u32 last = tree->stacks[position]->depth;
	int err = 0;

	for (u32 depth = tree->shared[position]; !err && depth <= last; depth++) {
		u32 end = pl_tree_run_end(tree, position, depth);
		struct pl_box box = {
			.label = pl_path_label(&graph->paths, position, depth),
			.depth = depth,
			.start = pl_export_value(graph->options, tree->sums[position]),
			.width = pl_export_value(graph->options, pl_tree_weight(tree, position, end)),
		};

		if (depth == last)
			box.self = pl_tree_weight(tree, position, pl_path_end(&graph->paths, position));
		if (depth)
			err = set_line(layout, &box, heaviest_stack(tree, position, end), diag);
		err = err ?: pl_vec_push(&graph->boxes, box);
	}
	return err;
}

static int lay_out(struct pl_flamegraph *graph, struct pl_diag *diag)
{
	u32 *lines __autofree = calloc(pl_profile_nr_ids(graph->profile), 2 * sizeof(u32));
	const struct pl_stack_tree *tree = &graph->paths.tree;
	struct layout layout = {
		.graph = graph,
		.namer.frames = &graph->profile->session->frames,
		.lines = lines,
	};
	int err = lines ? 0 : -ENOMEM;

	graph->total = pl_tree_weight(tree, 0, tree->nr);
	for (u32 position = 0; !err && position < tree->nr; position++)
		err = add_boxes(&layout, position, diag);
	pl_namer_free(&layout.namer);
	pl_buffer_free(&layout.text);
	return err;
}

int pl_write_flamegraph(const struct pl_profile *profile, const struct pl_export_options *options,
			struct pl_outfile *out, struct pl_diag *diag)
{
	static const struct pl_paths_style style = { .by_object = true };
	struct pl_flamegraph graph = { .profile = profile, .options = options };
	int err = pl_paths_build(&graph.paths, profile, &style, diag);

	err = err ?: lay_out(&graph, diag);
	err = err ?: pl_flamegraph_write_page(&graph, out, diag);
	pl_paths_free(&graph.paths);
	pl_vec_free(&graph.boxes);
	pl_pool_free(&graph.lines);
	return err;
}
