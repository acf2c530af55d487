// SPDX-License-Identifier: GPL-2.0-only
/* Lays out the boxes. Paths are sorted, so those that share a box follow each other. */
#include "util/base/text.h"
#include "util/output/export/flamegraph.h"
#include "util/output/export/steps.h"

#define LINE_NOT_SOUGHT UINT32_MAX

/* A box that later paths may still widen. */
struct open_box {
	size_t number;
	const struct pl_profile_entry *heaviest;
};

struct layout {
	struct pl_flamegraph *graph;
	PL_VEC(struct open_box) open;	/* by depth */
	struct pl_namer namer;
	struct pl_buffer text;
	u32 *lines;	/* for each frame: where it was stopped, then where it made a call */
};

static int find_line(struct layout *layout, const struct pl_frame *frame, bool is_call, u32 *line,
		     struct pl_diag *diag)
{
	struct pl_source_frame source;
	long ret = pl_step_source(&layout->namer, frame, is_call, &source, 1, diag);

	*line = 0;
	if (ret <= 0 || !source.file)
		return min(ret, 0);
	layout->text.size = 0;
	pl_puts_safe(&layout->text, source.file);
	pl_printf(&layout->text, ":%u", source.line);
	ret = pl_buffer_status(&layout->text) ?:
	      pl_pool_add(&layout->graph->lines, layout->text.data, layout->text.size);
	*line = ret + 1;
	return min(ret, 0);
}

static int set_line(struct layout *layout, struct pl_box *box, const struct pl_stack *stack,
		    struct pl_diag *diag)
{
	const struct pl_profile *profile = layout->graph->profile;
	struct pl_steps steps = pl_steps_of(profile, stack);
	u32 index = steps.nr - box->depth, frame = pl_step(&steps, index);
	bool is_call = pl_step_is_call(profile, &steps, index);
	u32 *line = &layout->lines[2 * (size_t)frame + is_call];
	int err = 0;

	if (*line == LINE_NOT_SOUGHT)
		err = find_line(layout, profile->frames.at[frame], is_call, line, diag);
	box->line = *line;
	return err;
}

static int close_boxes(struct layout *layout, size_t depth, struct pl_diag *diag)
{
	struct pl_flamegraph *graph = layout->graph;
	int err = 0;

	while (!err && layout->open.nr > depth) {
		struct open_box *open = &layout->open.at[--layout->open.nr];
		struct pl_box *box = &graph->boxes.at[open->number];

		box->width = pl_export_value(graph->options, graph->total) - box->start;
		if (!box->depth)
			break;
		if (open->heaviest->weight.period > open[-1].heaviest->weight.period)
			open[-1].heaviest = open->heaviest;
		err = set_line(layout, box, open->heaviest->stack, diag);
	}
	return err;
}

static int add_path(struct layout *layout, const struct pl_path *path, struct pl_diag *diag)
{
	struct pl_flamegraph *graph = layout->graph;
	u64 start = pl_export_value(graph->options, graph->total);
	u32 depth = 0;
	int err;

	while (depth < layout->open.nr && depth < path->nr &&
	       graph->boxes.at[layout->open.at[depth].number].label == path->labels[depth])
		depth++;
	for (err = close_boxes(layout, depth, diag); !err && depth < path->nr; depth++) {
		struct pl_box box = { path->labels[depth], depth, .start = start };

		if (depth + 1 == path->nr)
			box.self = path->weight;
		err = pl_vec_push(&layout->open,
				  (struct open_box){ graph->boxes.nr, path->heaviest }) ?:
		      pl_vec_push(&graph->boxes, box);
	}
	pl_weight_add(&graph->total, path->weight);
	return err;
}

static int lay_out(struct pl_flamegraph *graph, struct pl_diag *diag)
{
	size_t size = 2 * (graph->profile->frames.nr + 1) * sizeof(u32);
	u32 *lines __autofree = malloc(size);
	struct layout layout = { graph, .namer = { &graph->profile->session->frames },
				 .lines = lines };
	int err = 0;

	if (!lines)
		return -ENOMEM;
	memset(lines, 0xff, size);
	for (size_t i = 0; !err && i < graph->paths.sorted.nr; i++)
		err = add_path(&layout, &graph->paths.sorted.at[i], diag);
	err = err ?: close_boxes(&layout, 0, diag);
	pl_vec_free(&layout.open);
	pl_namer_free(&layout.namer);
	pl_buffer_free(&layout.text);
	return err;
}

int pl_write_flamegraph(const struct pl_profile *profile, const struct pl_export_options *options,
			struct pl_outfile *out, struct pl_diag *diag)
{
	struct pl_flamegraph graph = { profile, options };
	int err = pl_paths_build(&graph.paths, profile, PL_PATHS_BY_MODULE, diag) ?:
		  lay_out(&graph, diag) ?: pl_flamegraph_write_page(&graph, out, diag);

	pl_paths_free(&graph.paths);
	pl_vec_free(&graph.boxes);
	pl_pool_free(&graph.lines);
	return err;
}
