// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/parallel.h"
#include "util/base/text.h"
#include "util/hist/nodes.h"

#define SLICE_SIZE 512

struct node {
	struct node_key {
		const void *name;
		u64 address;
	} key;
};

struct worker {
	struct pl_namer namer;
	struct pl_buffer text;
};

struct line_finding {
	struct pl_hists *hists;
	const struct pl_used_frames *used;
	PL_PER_WORKER(struct worker) workers;
};

static int find_line(struct pl_hists *hists, struct worker *worker, const struct pl_frame *frame,
		     struct pl_diag *diag)
{
	bool is_whole = hists->profile->options.key_options.full_source_path;
	struct pl_source_frame source;
	int ret = pl_frame_source(&worker->namer, frame, &source, 1, diag);

	if (ret < 0)
		return ret;
	if (ret && source.file) {
		pl_puts_safe(&worker->text, is_whole ? source.file : pl_basename(source.file));
		pl_printf(&worker->text, ":%u", source.line);
	} else if (hists->plan.node_kind == PL_NODE_ADDRESS) {
		pl_printf(&worker->text, "+%" PRIu64, frame->offset);
	} else {
		pl_puts(&worker->text, "??:0");
	}
	hists->line_of_frame[frame->id] = pl_frames_take_string(worker->namer.frames,
								&worker->text);
	return hists->line_of_frame[frame->id] ? 0 : -ENOMEM;
}

static int find_some_lines(void *context, unsigned int number, struct pl_slice slice,
			   struct pl_diag *diag)
{
	struct line_finding *finding = context;
	struct worker *worker = pl_per_worker(&finding->workers, number);
	const struct pl_profile *profile = finding->hists->profile;
	int err = 0;

	worker->namer.frames = &profile->session->frames;
	for (size_t i = slice.first; !err && i < slice.end; i++) {
		const struct pl_frame *frame = pl_profile_frame(profile, finding->used->ids.at[i]);

		if (frame->symbol)
			err = find_line(finding->hists, worker, frame, diag);
	}
	return err;
}

static int find_lines(struct pl_hists *hists, const struct pl_used_frames *used,
		      struct pl_diag *diag)
{
	const struct pl_loop loop = {
		.nr = used->ids.nr,
		.step = SLICE_SIZE,
		.run = find_some_lines,
	};
	struct line_finding finding = { .hists = hists, .used = used };
	int err;

	hists->line_of_frame = calloc(pl_profile_nr_ids(hists->profile) + 1, sizeof(char *));
	if (!hists->line_of_frame || pl_per_worker_alloc(&finding.workers))
		return -ENOMEM;
	err = pl_loop_run(&loop, &finding, diag);
	pl_for_each_worker(worker, &finding.workers) {
		pl_namer_free(&worker->namer);
		pl_buffer_free(&worker->text);
	}
	pl_per_worker_free(&finding.workers);
	return err;
}

static struct node_key node_key_of(const struct pl_hists *hists, const struct pl_frame *frame)
{
	struct node_key key;

	memset(&key, 0, sizeof(key));
	if (!frame->symbol) {
		key.name = frame->object;
		key.address = frame->ip;
	} else if (hists->plan.node_kind == PL_NODE_ADDRESS) {
		key.name = frame->symbol;
		key.address = frame->offset;
	} else {
		/* An inlined function goes by its name alone, wherever it was inlined. */
		key.name = frame->outer ? (const void *)frame->symbol->name : frame->symbol;
		if (hists->plan.node_kind == PL_NODE_LINE)
			key.address = (uintptr_t)hists->line_of_frame[frame->id];
	}
	return key;
}

int pl_hists_find_nodes(struct pl_hists *hists, const struct pl_used_frames *used,
			struct pl_diag *diag)
{
	struct pl_table nodes __cleanup(pl_table_free) = PL_TABLE(struct node, key);
	int err = hists->plan.node_kind == PL_NODE_FUNCTION ? 0 : find_lines(hists, used, diag);

	if (err)
		return err;
	hists->node_of_frame = calloc(pl_profile_nr_ids(hists->profile) + 1, sizeof(u32));
	if (!hists->node_of_frame)
		return -ENOMEM;
	pl_vec_for_each(id, &used->ids) {
		struct node_key key = node_key_of(hists, pl_profile_frame(hists->profile, *id));
		struct node *node = pl_table_add(&nodes, &key);

		if (!node)
			return -ENOMEM;
		hists->node_of_frame[*id] = pl_table_number(&nodes, node);
	}
	hists->nr_nodes = nodes.nr;
	return 0;
}
