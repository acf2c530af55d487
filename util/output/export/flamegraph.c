// SPDX-License-Identifier: GPL-2.0-only
/* Lays out the boxes: one for each node of the tree of names, as far as a page has room. */
#include "util/hist/used-frames.h"
#include "util/output/export/flamegraph.h"

/* This many take about 6 MB of the page. */
#define MAX_BOXES 360000

struct layout {
	struct pl_flamegraph *graph;
	/* For each depth, the thin frames so far of the caller that is being laid out. */
	PL_VEC(struct pl_change) thin;
};

static void add_change(struct pl_change *sum, struct pl_change more)
{
	pl_weight_add(&sum->old, more.old);
	pl_weight_add(&sum->new, more.new);
}

static struct pl_change weigh(const struct pl_paths *paths, u32 first, u32 end)
{
	struct pl_change weight = { .new = pl_tree_weight(&paths->tree, first, end) };

	if (paths->old_event)
		weight.old = pl_path_old_weight(paths, first, end);
	return weight;
}

static u64 larger_value(const struct pl_flamegraph *graph, struct pl_change weight)
{
	u64 old = pl_export_value(graph->options, weight.old);
	u64 new = pl_export_value(graph->options, weight.new);

	return max(old, new);
}

/* Adds a box for each sum of thin frames at @depth or beyond, since their callers are complete. */
static int close_callers(struct layout *layout, size_t depth)
{
	struct pl_flamegraph *graph = layout->graph;

	while (layout->thin.nr > depth) {
		struct pl_change sum = layout->thin.at[--layout->thin.nr];
		struct pl_box box = {
			.label = graph->paths.labels.nr,
			.depth = layout->thin.nr,
			.self = sum,
			.total = sum,
		};

		if ((sum.old.count || sum.new.count) && pl_vec_push(&graph->boxes, box))
			return -ENOMEM;
	}
	return 0;
}

/* Adds the boxes that start at *@position, and moves that past the stacks which it is done with. */
static int add_boxes(struct layout *layout, u32 *position)
{
	struct pl_flamegraph *graph = layout->graph;
	const struct pl_paths *paths = &graph->paths;
	u32 first = (*position)++, last = paths->tree.stacks[first]->depth;

	pl_tree_prefetch(&paths->tree, first);
	if (close_callers(layout, paths->tree.shared[first] + 1ULL))
		return -ENOMEM;
	for (u32 depth = paths->tree.shared[first]; depth <= last; depth++) {
		struct pl_box box = {
			.depth = depth,
			.first = first,
			.end = pl_tree_run_end(&paths->tree, first, depth),
		};

		box.total = weigh(paths, first, box.end);
		if (larger_value(graph, box.total) < graph->least_value) {
			add_change(&layout->thin.at[depth], box.total);
			*position = box.end;
			return 0;
		}
		box.label = pl_path_label(paths, first, depth);
		if (depth == last)
			box.self = weigh(paths, first, pl_path_end(paths, first));
		if (pl_vec_push(&graph->boxes, box) ||
		    pl_vec_push(&layout->thin, (struct pl_change){}))
			return -ENOMEM;
	}
	return 0;
}

/* It gives up as soon as there are too many boxes. */
static int try_layout(struct pl_flamegraph *graph)
{
	struct layout layout = { .graph = graph };
	int err = pl_vec_push(&layout.thin, (struct pl_change){});
	u32 position = 0;

	graph->boxes.nr = 0;
	while (!err && position < graph->paths.tree.nr && graph->boxes.nr <= MAX_BOXES)
		err = add_boxes(&layout, &position);
	err = err ?: close_callers(&layout, 0);
	pl_vec_free(&layout.thin);
	return err;
}

static int lay_out(struct pl_flamegraph *graph)
{
	struct pl_weight total = graph->total.new;
	double usual_sample = (double)(pl_export_value(graph->options, total) ?: 1) /
			      (double)total.count;
	int err = try_layout(graph);

	while (!err && graph->boxes.nr > MAX_BOXES) {
		graph->least_value = 1.5 * (graph->least_value ?: usual_sample);
		err = try_layout(graph);
	}
	return err;
}

/* With this, the page knows each function's own weight exactly, whatever was summed. */
static void weigh_thin_leaves(struct pl_flamegraph *graph)
{
	const struct pl_paths *paths = &graph->paths;
	const struct pl_box *box = graph->boxes.at, *end = box + graph->boxes.nr;

	for (u32 position = 0, next; position < paths->tree.nr; position = next) {
		u32 depth = paths->tree.stacks[position]->depth;
		u32 leaf = pl_path_label(paths, position, depth);

		pl_tree_prefetch(&paths->tree, position);
		next = pl_path_end(paths, position);
		while (box < end && (!box->end || box->first < position ||
				     (box->first == position && box->depth < depth)))
			box++;
		if (box == end || box->first != position)
			add_change(&graph->labels.at[leaf].thin_self, weigh(paths, position, next));
	}
}

/* With --lang, one label stands for all of a function's code. It keeps a kind that all share. */
static int merge_kinds(struct pl_flamegraph *graph)
{
	PL_SCOPED_USED_FRAMES(used);

	if (pl_used_frames_list(&used, graph->profile, graph->paths.event->counts_as))
		return -ENOMEM;
	pl_vec_for_each(id, &used.ids) {
		const struct pl_frame *frame = pl_profile_frame(graph->profile, *id);
		struct pl_flame_label *label = &graph->labels.at[graph->paths.label_of_frame[*id]];

		if (label->kind != pl_code_kind_of(frame))
			label->kind = frame->object->kind == PL_OBJECT_JIT ? PL_CODE_JIT :
									     PL_CODE_NATIVE;
	}
	return 0;
}

static int list_labels(struct pl_flamegraph *graph)
{
	if (pl_vec_reserve(&graph->labels, graph->paths.labels.nr + 1))
		return -ENOMEM;
	pl_vec_for_each(label, &graph->paths.labels)
		graph->labels.at[graph->labels.nr++] = (struct pl_flame_label){
			.text = label->text,
			.frame = label->frame,
			.kind = pl_code_kind_of(label->frame),
		};
	if (graph->least_value) {
		graph->labels.at[graph->labels.nr++] = (struct pl_flame_label){
			.text = "[thin frames]",
			.kind = PL_CODE_THIN,
		};
		weigh_thin_leaves(graph);
	}
	return pl_profile_is_in_lang(graph->profile) ? merge_kinds(graph) : 0;
}

int pl_write_flamegraph(const struct pl_profile *profile, const struct pl_export_options *options,
			struct pl_outfile *out, struct pl_diag *diag)
{
	const struct pl_paths_style style = { .by_object = true, .old = options->old };
	struct pl_flamegraph graph = { .profile = profile, .options = options };
	int err = pl_paths_build(&graph.paths, profile, &style, diag);

	if (!err)
		graph.total = weigh(&graph.paths, 0, graph.paths.tree.nr);
	err = err ?: lay_out(&graph);
	err = err ?: list_labels(&graph);
	err = err ?: pl_flamegraph_find_lines(&graph, diag);
	err = err ?: pl_flamegraph_write_page(&graph, out, diag);
	pl_paths_free(&graph.paths);
	pl_vec_free(&graph.labels);
	pl_vec_free(&graph.boxes);
	pl_pool_free(&graph.lines);
	return err;
}
