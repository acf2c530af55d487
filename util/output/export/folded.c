// SPDX-License-Identifier: GPL-2.0-only
/*
 * Folded stacks have one line for each stack: "thread;outermost;...;innermost weight". In a
 * comparison, the old weight comes before the new one.
 */
#include <ctype.h>

#include "util/base/parallel.h"
#include "util/base/text.h"
#include "util/hist/paths.h"
#include "util/output/export/internal.h"

/* The text of this many stacks of a usual size stays in the CPU's cache until it is written. */
#define STACKS_AT_ONCE 256

struct worker {
	struct pl_buffer text;
	PL_VEC(size_t) ends;	/* of each label of the last line, from that line's start */
};

struct writer {
	struct pl_paths paths;
	const struct pl_export_options *options;
	struct pl_outfile *out;
	PL_PER_WORKER(struct worker) workers;
};

/*
 * Readers split a line at semicolons, skip one that starts with '#', trim it, and take a number
 * before the count for a second count.
 */
static void make_foldable(struct pl_buffer *text, bool is_root)
{
	size_t end = text->size;

	if (!end)
		return;
	for (size_t i = 0; i < end; i++)
		text->data[i] = text->data[i] == ';' ? ':' : text->data[i];
	if (is_root && strchr("# ", text->data[0]))
		text->data[0] = '_';
	while (end > 1 && (isdigit(text->data[end - 1]) || text->data[end - 1] == '.'))
		end--;
	if (text->data[end - 1] == ' ')
		text->data[end - 1] = '_';
}

/* The first @nr_shared labels are copied from the line that starts at @last_line. */
static int put_labels(struct worker *worker, const struct pl_paths *paths, u32 position,
		      u32 nr_shared, size_t last_line)
{
	u32 nr = paths->tree.stacks[position]->depth + 1;
	size_t copied = nr_shared ? worker->ends.at[nr_shared - 1] : 0;
	struct pl_buffer *text = &worker->text;
	size_t start = text->size;

	if (pl_vec_reserve(&worker->ends, nr) || !pl_buffer_extend(text, copied))
		return -ENOMEM;
	memcpy(text->data + start, text->data + last_line, copied);
	for (u32 depth = nr_shared; depth < nr; depth++) {
		const struct pl_label *label =
			&paths->labels.at[pl_path_label(paths, position, depth)];

		if (depth)
			pl_putc(text, ';');
		pl_put_bytes(text, label->text, label->size);
		worker->ends.at[depth] = text->size - start;
	}
	return pl_buffer_status(text);
}

static void put_weights(const struct writer *writer, struct pl_buffer *text, u32 position)
{
	const struct pl_paths *paths = &writer->paths;
	u32 end = pl_path_end(paths, position);
	struct pl_weight weight;

	if (paths->old_event) {
		weight = pl_path_old_weight(paths, position, end);
		pl_putc(text, ' ');
		pl_put_dec(text, pl_export_value(writer->options, weight), 0, ' ');
	}
	weight = pl_tree_weight(&paths->tree, position, end);
	pl_putc(text, ' ');
	pl_put_dec(text, pl_export_value(writer->options, weight), 0, ' ');
	pl_putc(text, '\n');
}

static int format_lines(void *context, unsigned int number, struct pl_slice slice,
			struct pl_diag *diag)
{
	struct writer *writer = context;
	struct worker *worker = pl_per_worker(&writer->workers, number);
	const struct pl_paths *paths = &writer->paths;
	size_t last_line = 0;

	for (u32 position = slice.first; position < slice.end; position++) {
		size_t start = worker->text.size;

		pl_tree_prefetch(&paths->tree, position);
		if (pl_path_repeats(paths, position))
			continue;
		if (put_labels(worker, paths, position, start ? paths->tree.shared[position] : 0,
			       last_line))
			return -ENOMEM;
		put_weights(writer, &worker->text, position);
		last_line = start;
	}
	return 0;
}

static int write_lines(void *context, unsigned int number, struct pl_slice slice,
		       struct pl_diag *diag)
{
	struct writer *writer = context;

	return pl_outfile_flush(writer->out, &pl_per_worker(&writer->workers, number)->text, diag);
}

int pl_write_folded(const struct pl_profile *profile, const struct pl_export_options *options,
		    struct pl_outfile *out, struct pl_diag *diag)
{
	const struct pl_paths_style style = { .mend = make_foldable, .old = options->old };
	struct pl_loop loop = {
		.step = STACKS_AT_ONCE,
		.run = format_lines,
		.commit = write_lines,
	};
	struct writer writer = { .options = options, .out = out };
	int err = pl_paths_build(&writer.paths, profile, &style, diag);

	loop.nr = writer.paths.tree.nr;
	err = err ?: pl_per_worker_alloc(&writer.workers);
	err = err ?: pl_loop_run(&loop, &writer, diag);
	pl_for_each_worker(worker, &writer.workers) {
		pl_buffer_free(&worker->text);
		pl_vec_free(&worker->ends);
	}
	pl_per_worker_free(&writer.workers);
	pl_paths_free(&writer.paths);
	return err;
}
