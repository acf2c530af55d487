// SPDX-License-Identifier: GPL-2.0-only
#include "util/output/script/internal.h"
#include "util/profile/live.h"
#include "util/profile/tracepoint.h"
#include "util/profile/time-filter.h"

#define MAX_EVENT_WIDTH ((size_t)1024)

struct pl_script *pl_script_new(const struct pl_script_options *options, struct pl_session *session)
{
	struct pl_script *script = calloc(1, sizeof(*script));

	if (!script)
		return NULL;
	script->options = options;
	script->session = session;
	return script;
}

static void free_layouts(struct pl_script *script)
{
	pl_vec_for_each(layout, &script->layouts)
		pl_buffer_free(&layout->name);
	pl_vec_free(&script->layouts);
	pl_tracepoints_close(script->tracepoints);
	script->tracepoints = NULL;
}

void pl_script_free(struct pl_script *script)
{
	if (!script)
		return;
	free_layouts(script);
	pl_script_free_history(&script->history);
	pl_script_free_event_files(script->event_files);
	pl_dumper_free(&script->dumper);
	pl_cgroups_free(&script->cgroups);
	free(script);
}

int pl_script_note(void *context, const struct pl_record *record, struct pl_diag *diag)
{
	struct pl_script *script = context;

	script->has_counts |= record->type == PERF_RECORD_STAT_ROUND;
	return pl_cgroups_note(&script->cgroups, &script->session->rec, record, diag);
}

static u64 all_fields(const struct pl_script *script)
{
	u64 fields = 0;

	pl_vec_for_each(layout, &script->layouts)
		fields |= layout->fields;
	return fields;
}

static int add_layout(struct pl_script *script, const struct pl_event *event, size_t width)
{
	const struct pl_script_options *options = script->options;
	struct layout *layout;

	if (pl_vec_push(&script->layouts, (struct layout){}))
		return -ENOMEM;
	layout = pl_vec_last(&script->layouts);
	layout->fields = pl_fields_of(&options->fields, event, !options->hide_chains);
	layout->has_chain = !options->hide_chains && (layout->fields & PL_FIELD_IP) &&
			    (pl_event_sample_types(event) & PERF_SAMPLE_CALLCHAIN);
	if (layout->fields & PL_FIELD_EVENT) {
		pl_puts_safe(&layout->name, event->name);
		pl_pad(&layout->name, 0, min(width, MAX_EVENT_WIDTH));
		pl_puts(&layout->name, ": ");
	}
	return pl_buffer_status(&layout->name);
}

/* A live recording can gain events, so this is done again whenever it has. */
static int plan_layouts(struct pl_script *script, struct pl_diag *diag)
{
	struct pl_session *session = script->session;
	size_t width = 0;
	int err = 0;

	if (script->layouts.nr == session->events.nr)
		return 0;
	free_layouts(script);
	pl_vec_for_each(event, &session->events)
		width = max(width, strlen((*event)->name));
	pl_vec_for_each(event, &session->events)
		err = err ?: add_layout(script, *event, width);
	if (err || !(all_fields(script) & PL_FIELD_TRACE))
		return err;
	err = pl_tracepoints_open(&script->tracepoints, &session->rec.header,
				  session->rec.file.path, diag);
	return err ?: pl_tracepoints_set_resolver(script->tracepoints, pl_session_kernel_function,
						  session);
}

/* For JIT code without lines, the field srcline prints the object's name, which has the pid. */
static unsigned int sharing_for(const struct pl_script *script)
{
	if (all_fields(script) & PL_FIELD_SRCLINE)
		return PL_SHARE_PROCESSES | PL_SHARE_UNNAMED;
	return PL_SHARE_ALL_PROCESSES;
}

/* Returns NULL without memory. */
static struct worker *get_worker(struct pl_script *script, unsigned int number)
{
	struct worker *worker = pl_per_worker(&script->workers, number);

	if (likely(worker->resolver))
		return worker;
	worker->script = script;
	worker->resolver = pl_resolver_new(script->session);
	if (!worker->resolver)
		return NULL;
	pl_resolver_share(worker->resolver, sharing_for(script));
	return worker;
}

static void free_workers(struct pl_script *script)
{
	pl_for_each_worker(worker, &script->workers) {
		pl_resolver_free(worker->resolver);
		pl_buffer_free(&worker->text);
		pl_buffer_free(&worker->texts);
		pl_vec_free(&worker->fixups);
		pl_vec_free(&worker->frames);
		pl_table_free(&worker->data_sources);
		pl_script_free_code(worker->code);
	}
	pl_per_worker_free(&script->workers);
}

static int print_sample(void *context, unsigned int number, const struct pl_sampled *sampled,
			struct pl_diag *diag)
{
	struct pl_script *script = context;
	bool is_marked = script->history.switch_on || script->history.switch_off ||
			 script->event_files;
	const struct layout *layout = &script->layouts.at[sampled->event->index];
	struct fixup whole = { .kind = FIXUP_SAMPLE, .value = sampled->event->index };
	struct worker *worker = get_worker(script, number);
	int ret = worker ? pl_resolve_thread(worker->resolver, sampled) : -ENOMEM;
	size_t start, first_fixup;

	if (ret > PL_SAMPLE_OUTSIDE && pl_script_dumps(script->options))
		pl_dumper_put_place(&script->dumper, &worker->text, sampled->sample,
				    sampled->cpumode, sampled->moment);
	if (ret != PL_SAMPLE_SHOWN)
		return min(ret, 0);
	start = worker->text.size;
	first_fixup = worker->fixups.nr;
	if (is_marked)
		add_fixup(worker, whole, start);
	ret = pl_buffer_status(&worker->text);
	if (!ret && layout->fields)
		ret = pl_script_put_sample(worker, layout, diag);
	/* A sample that a filter hid switches nothing either. */
	if (ret || (layout->fields && worker->text.size == start)) {
		worker->text.size = start;
		worker->fixups.nr = first_fixup;
	} else if (is_marked) {
		worker->fixups.at[first_fixup].text.size = worker->text.size - start;
		whole.kind = FIXUP_SAMPLE_END;
		if (script->event_files)
			add_fixup(worker, whole, worker->text.size);
	}
	return ret;
}

static void expect_sample(void *context, unsigned int number, const struct pl_sampled *sampled)
{
	struct pl_script *script = context;
	struct pl_resolver *resolver = pl_per_worker(&script->workers, number)->resolver;

	if (resolver)
		pl_resolver_expect(resolver, sampled,
				   script->layouts.at[sampled->event->index].has_chain);
}

static int dump_record(struct worker *worker, const struct pl_record *record, struct pl_diag *diag)
{
	const struct pl_dumper *dumper = &worker->script->dumper;
	const struct pl_event *event;
	struct pl_sample sample;
	struct pl_extent trace;
	int err;

	if (record->type == PERF_RECORD_SAMPLE) {
		err = pl_recording_sample(dumper->timeline->rec, record, &event, &sample, diag);
		if (!err)
			pl_dumper_put_sample(dumper, &worker->text, record, event, &sample);
		return err;
	}
	err = pl_dumper_put_other(dumper, &worker->text, record, &trace, diag);
	if (!err && trace.offset) {
		size_t start = worker->text.size;

		pl_put_bytes(&worker->text, &trace, sizeof(trace));
		add_fixup(worker, (struct fixup){ .kind = FIXUP_TRACE }, start);
	}
	return err;
}

static int print_record(void *context, unsigned int number, const struct pl_record *record,
			struct pl_diag *diag)
{
	struct pl_script *script = context;
	struct worker *worker = get_worker(script, number);
	int err = worker ? 0 : -ENOMEM;

	if (!err && pl_script_dumps(script->options))
		err = dump_record(worker, record, diag);
	if (!err && script->has_counts && is_about_counts(record->type)) {
		size_t start = worker->text.size;

		pl_put_bytes(&worker->text, record->data, record->size);
		add_fixup(worker, (struct fixup){ .kind = FIXUP_COUNT, .value = record->offset },
			  start);
	}
	return err ?: pl_script_put_record(worker, record, diag);
}

static int write_batch(void *context, unsigned int number, struct pl_diag *diag)
{
	struct pl_script *script = context;

	return pl_script_write_batch(script, pl_per_worker(&script->workers, number), diag);
}

/* The workers last no longer than this, since a live session's next timeline voids their frames. */
static int print_samples(struct pl_script *script, struct pl_diag *diag)
{
	const struct pl_script_options *options = script->options;
	struct pl_sink sink = {
		.in_time_order = !pl_script_is_unsorted(options),
		.sees_sample_records = pl_script_dumps(options),
		.sample = print_sample,
		.commit = write_batch,
		.expect = expect_sample,
	};
	int err = plan_layouts(script, diag);

	if (pl_script_dumps(options) || pl_script_shows_records(options) || script->has_counts)
		sink.record = print_record;
	err = err ?: pl_per_worker_alloc(&script->workers);
	/* As in perf, a dump shows a trace's packets in place of the samples that they give. */
	if (pl_script_dumps(options))
		err = err ?: pl_feed_recorded(script->session, &sink, script, diag);
	else
		err = err ?: pl_session_feed(script->session, &sink, script, diag);
	free_workers(script);
	return err;
}

/* With times that count from the first sample, those of --time do so too. */
static int shift_time_filter(struct pl_session *session, struct pl_diag *diag)
{
	u64 first = session->rec.header.env.sample_time.first;
	const char *text = session->options.filter->time_text;

	if (!text)
		return 0;
	if (pl_time_is_relative(text))
		first = session->sample_times.first;
	else if (!first)
		return pl_fail_refused(diag,
				       "%s: the header lacks the time of the first sample, from which --time would count; leave out --reltime",
				       session->rec.file.path);
	return pl_session_read_times(session, first, diag);
}

int pl_script_run(struct pl_script *script, struct pl_outfile *out, struct pl_diag *diag)
{
	struct pl_session *session = script->session;
	int ret = 0;

	script->out = out;
	script->dumper = (struct pl_dumper){
		.timeline = &session->timeline,
		.in_time_order = !pl_script_is_unsorted(script->options),
		.is_for_script = true,
	};
	/* The fields are those of samples, and a table of counts has none. */
	if (!script->has_counts)
		ret = pl_fields_check(&script->options->fields, session, diag);
	ret = ret ?: pl_script_start_history(script, diag);
	ret = ret ?: pl_dumper_init(&script->dumper);
	if (!ret && script->options->since_first)
		ret = shift_time_filter(session, diag);
	if (!ret && script->options->has_file_per_event)
		ret = pl_script_open_event_files(script, diag);
	if (ret)
		return ret;
	do {
		pl_session_warn_of_input(session, diag);
		ret = print_samples(script, diag);
		ret = ret ?: pl_session_advance(session, diag);
	} while (ret > 0);
	if (!ret && script->event_files) {
		ret = pl_recording_check(&session->rec, diag);
		ret = ret ?: pl_script_commit_event_files(script, diag);
	}
	return ret;
}
