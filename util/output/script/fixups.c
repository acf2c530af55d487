// SPDX-License-Identifier: GPL-2.0-only
/* The text that depends on earlier text. Batches come here one at a time, and in order. */
#include "util/output/script/internal.h"

struct source_line {
	s64 tid;
	u64 line;
};

static int find_switch(const struct pl_session *session, const char *option, const char *name,
		       const struct pl_event **found, struct pl_diag *diag)
{
	if (!name)
		return 0;
	pl_vec_for_each(event, &session->events) {
		if (!strcmp((*event)->name, name)) {
			*found = *event;
			return 0;
		}
	}
	return pl_fail_refused(diag,
			       "%s: it has no event '%s' for %s; 'perf-lite evlist' lists its events",
			       session->rec.file.path, name, option);
}

int pl_script_start_history(struct pl_script *script, struct pl_diag *diag)
{
	const struct pl_script_options *options = script->options;
	const struct pl_session *session = script->session;
	struct history *history = &script->history;
	int err;

	history->source_lines = PL_TABLE(struct source_line, tid);
	history->is_switched_off = options->switch_on;
	err = find_switch(session, "--switch-on", options->switch_on, &history->switch_on, diag);
	if (err)
		return err;
	return find_switch(session, "--switch-off", options->switch_off, &history->switch_off,
			   diag);
}

void pl_script_free_history(struct history *history)
{
	pl_table_free(&history->source_lines);
	pl_script_free_counts(history->counts);
	pl_buffer_free(&history->text);
}

static void put_relative_time(struct pl_script *script, u64 time)
{
	struct history *history = &script->history;
	u64 base = history->time_base ?: time;

	pl_script_put_time(&history->text, time - base, script->options->nanoseconds);
	history->time_base = script->options->since_previous ? time : base;
}

/* Returns 1 if the line is not the thread's last one again, 0 if it is, or -ENOMEM. */
static int is_new_source_line(struct history *history, const struct fixup *fixup)
{
	struct source_line *last = pl_table_add(&history->source_lines, &(s64){ fixup->tid });

	if (!last)
		return -ENOMEM;
	if (last->line == fixup->value)
		return 0;
	last->line = fixup->value;
	return 1;
}

static bool passes_switch(struct pl_script *script, u64 event_index)
{
	struct history *history = &script->history;
	const struct pl_event *awaited = history->is_switched_off ? history->switch_on :
								    history->switch_off;

	if (!awaited || awaited->index != event_index)
		return !history->is_switched_off;
	history->is_switched_off = !history->is_switched_off;
	return script->options->show_on_off;
}

static int write_trace(struct pl_script *script, const u8 *extent, struct pl_diag *diag)
{
	int err = pl_outfile_flush(script->out, &script->history.text, diag);
	struct pl_extent trace;

	memcpy(&trace, extent, sizeof(trace));
	return err ?: pl_dumper_write_trace(&script->dumper, script->out, trace, diag);
}

/* Returns 1 if the fixup's own text is still to be copied, 0 if it is done with, or an error. */
static int apply(struct pl_script *script, const struct fixup *fixup, const u8 *text,
		 struct pl_diag *diag)
{
	struct history *history = &script->history;
	struct pl_record record;

	switch (fixup->kind) {
	case FIXUP_DATA_SOURCE:
		history->data_source_width = max(history->data_source_width, fixup->text.size);
		pl_put_bytes(&history->text, text, fixup->text.size);
		pl_put_fill(&history->text, ' ', history->data_source_width - fixup->text.size);
		break;
	case FIXUP_TIME:
		put_relative_time(script, fixup->value);
		break;
	case FIXUP_SOURCE_LINE:
		return is_new_source_line(history, fixup);
	case FIXUP_SAMPLE:
		history->sample_start = history->text.size;
		return passes_switch(script, fixup->value);
	case FIXUP_SAMPLE_END:
		return pl_script_divert_sample(script, fixup->value, history->sample_start, diag);
	case FIXUP_COUNT:
		record = pl_record_at(text, fixup->value, script->session->rec.header.swap);
		return pl_script_take_count(script, &record, diag);
	case FIXUP_TRACE:
	default:
		return write_trace(script, text, diag);
	}
	return 0;
}

static int write_fixed(struct pl_script *script, struct worker *worker, struct pl_diag *diag)
{
	struct pl_buffer *fixed = &script->history.text, *text = &worker->text;
	size_t done = 0;
	int ret = 0;

	if (!worker->fixups.nr || !pl_buffer_room(text, 1) || text->failed)
		return pl_outfile_flush(script->out, text, diag);
	pl_vec_for_each(fixup, &worker->fixups) {
		/* It lies within a sample that was hidden. */
		if (fixup->text.start < done)
			continue;
		pl_put_bytes(fixed, text->data + done, fixup->text.start - done);
		ret = apply(script, fixup, text->data + fixup->text.start, diag);
		if (ret < 0)
			break;
		done = fixup->text.start + (ret ? 0 : fixup->text.size);
	}
	if (ret >= 0)
		pl_put_bytes(fixed, text->data + done, text->size - done);
	text->size = 0;
	worker->fixups.nr = 0;
	return pl_outfile_flush(script->out, fixed, diag) ?: min(ret, 0);
}

int pl_script_write_batch(struct pl_script *script, struct worker *worker, struct pl_diag *diag)
{
	struct history *history = &script->history;
	int err = write_fixed(script, worker, diag);

	if (worker->has_new_base)
		history->time_base = worker->time_base;
	worker->has_new_base = false;
	worker->time_base = script->options->since_first ? history->time_base : 0;
	worker->last.thread_size = 0;
	return err;
}
