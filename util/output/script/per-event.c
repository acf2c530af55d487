// SPDX-License-Identifier: GPL-2.0-only
/* --per-event-dump: the samples of each event go to a file of their own. */
#include "util/attach/inputs.h"
#include "util/output/flush.h"
#include "util/output/script/internal.h"

struct event_file {
	struct pl_outfile out;
	struct pl_buffer text;
	u64 nr_samples, nr_bytes;
};

/* Events of one name share a file. */
struct event_files {
	struct pl_pool paths;
	PL_VEC(struct event_file) files;	/* by the numbers of their paths */
	PL_VEC(size_t) numbers;			/* by event index */
};

static void put_path(struct pl_buffer *path, const struct pl_recording *rec,
		     const struct pl_event *event)
{
	size_t start;

	pl_puts(path, rec->file.path[0] == '<' ? "stdin" : rec->file.path);
	pl_putc(path, '.');
	start = path->size;
	pl_puts_safe(path, event->name);
	for (size_t at = start; at < path->size; at++) {
		if (path->data[at] == '/')
			path->data[at] = '_';
	}
	pl_puts(path, ".dump");
}

static int add_event(struct event_files *all, const struct pl_session *session,
		     const struct pl_event *event, struct pl_diag *diag)
{
	PL_SCOPED_BUFFER(path);
	const char *text;
	long number;
	int err;

	put_path(&path, &session->rec, event);
	text = pl_buffer_string(&path);
	number = path.failed ? -ENOMEM : pl_pool_add(&all->paths, text, path.size);
	if (number < 0 || pl_vec_push(&all->numbers, number))
		return -ENOMEM;
	if ((size_t)number < all->files.nr)
		return 0;
	err = pl_spare_inputs(&session->timeline, text, diag);
	err = err ?: pl_vec_push(&all->files, (struct event_file){});
	return err ?: pl_outfile_create(&pl_vec_last(&all->files)->out, text, PL_USUAL_MODE, diag);
}

int pl_script_open_event_files(struct pl_script *script, struct pl_diag *diag)
{
	int err = 0;

	script->event_files = calloc(1, sizeof(*script->event_files));
	if (!script->event_files)
		return -ENOMEM;
	pl_vec_for_each(event, &script->session->events)
		err = err ?: add_event(script->event_files, script->session, *event, diag);
	return err;
}

int pl_script_divert_sample(struct pl_script *script, u64 event_index, size_t start,
			    struct pl_diag *diag)
{
	struct event_files *all = script->event_files;
	struct event_file *file = &all->files.at[all->numbers.at[event_index]];
	struct pl_buffer *text = &script->history.text;

	if (text->size == start)
		return 0;
	pl_put_bytes(&file->text, text->data + start, text->size - start);
	file->nr_samples++;
	file->nr_bytes += text->size - start;
	text->size = start;
	return pl_flush_if_full(&file->out, &file->text, diag);
}

int pl_script_commit_event_files(struct pl_script *script, struct pl_diag *diag)
{
	PL_SCOPED_BUFFER(summary);
	int err = 0;

	pl_vec_for_each(file, &script->event_files->files) {
		pl_printf(&summary, "[ perf script: Wrote %.3f MB ",
			  (double)file->nr_bytes / (1 << 20));
		pl_puts_safe(&summary, file->out.path);
		pl_printf(&summary, " (%" PRIu64 " samples) ]\n", file->nr_samples);
		err = err ?: pl_outfile_flush(&file->out, &file->text, diag);
		err = err ?: pl_outfile_commit(&file->out, diag);
	}
	return err ?: pl_outfile_flush(script->out, &summary, diag);
}

void pl_script_free_event_files(struct event_files *all)
{
	if (!all)
		return;
	pl_vec_for_each(file, &all->files) {
		pl_outfile_close(&file->out);
		pl_buffer_free(&file->text);
	}
	pl_pool_free(&all->paths);
	pl_vec_free(&all->files);
	pl_vec_free(&all->numbers);
	free(all);
}
