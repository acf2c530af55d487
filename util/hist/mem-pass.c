// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/warnings.h"
#include "util/hist/mem-pass.h"
#include "util/profile/data.h"

struct worker {
	struct pl_resolver *resolver;
	u64 nr_ops, nr_taken;
};

struct run {
	const struct pl_mem_input *input;
	const struct pl_mem_pass *pass;
	void *context;
	struct pl_event traced;		/* stands for the event of a trace's operations */
	PL_PER_WORKER(struct worker) workers;
};

static bool has_data_sources(const struct pl_event *event)
{
	return event->attr.sample_type & PERF_SAMPLE_DATA_SRC;
}

static bool is_synthesised(const struct pl_event *event)
{
	for (int kind = 0; kind < PL_ITRACE_NR_EVENTS; kind++) {
		if (!strcmp(event->name, pl_itrace_event_name(kind)))
			return has_data_sources(event);
	}
	return false;
}

/* inject --itrace gives an operation a sample under each event that it counts for. */
static void choose_sole_event(struct pl_mem_input *input, struct pl_diag *diag)
{
	const struct pl_event *chosen = NULL;
	size_t nr = 0;

	pl_vec_for_each(event, &input->session->events) {
		if (!is_synthesised(*event))
			continue;
		if (!nr++ || !strcmp((*event)->name, pl_itrace_event_name(PL_ITRACE_MEMORY)))
			chosen = *event;
	}
	if (nr < 2)
		return;
	input->sole_event = chosen;
	pl_note(diag, "%s: its events were made from one trace and overlap, so only '%s' counts",
		input->session->rec.file.path, chosen->name);
}

int pl_fail_no_operations(const struct pl_session *session, struct pl_diag *diag)
{
	int err = pl_recording_check(&session->rec, diag);

	return err ?: pl_fail_refused(diag,
				      "%s: holds no Arm SPE trace, and its samples have no data sources; record with perf mem record -- COMMAND, or on Arm with perf record -e arm_spe// -d -- COMMAND",
				      session->rec.file.path);
}

int pl_mem_input_open(struct pl_mem_input *input, struct pl_session *session, struct pl_diag *diag)
{
	input->session = session;
	input->trace = pl_session_trace(session);
	if (input->trace)
		return 0;
	if (!(pl_session_sample_types(session) & PERF_SAMPLE_DATA_SRC))
		return pl_fail_no_operations(session, diag);
	choose_sole_event(input, diag);
	return 0;
}

void pl_mem_filter_free(struct pl_mem_filter *filter)
{
	pl_vec_for_each(name, &filter->variables)
		free(*name);
	pl_vec_free(&filter->variables);
	pl_vec_free(&filter->addresses);
}

/* Returns 1 if @filter takes @op, 0 if not, or -ENOMEM. Only variables need the @resolver. */
static int filter_takes(const struct pl_mem_filter *filter, const struct pl_mem_op *op,
			struct pl_resolver *resolver)
{
	struct pl_data data;
	const char *name;
	u64 offset;

	if (filter->kinds && !(filter->kinds & 1U << op->kind))
		return 0;
	if (!filter->addresses.nr && !filter->variables.nr)
		return 1;
	if (!op->has_address)
		return 0;
	if (filter->addresses.nr && pl_ranges_hold(&filter->addresses, op->address))
		return 1;
	if (!filter->variables.nr || !resolver)
		return 0;
	if (pl_resolve_data(resolver, op->address, &data))
		return -ENOMEM;
	name = pl_data_variable(data.space->image, op->address, &offset);
	return name && pl_names_hold(&filter->variables, name);
}

/* Returns 1 if the session's filter takes the operation, 0 if not, or an error. */
static int resolve(const struct run *run, struct worker *worker, struct pl_mem_visit *visit,
		   struct pl_diag *diag)
{
	struct pl_session *session = run->input->session;
	const struct pl_filter *filter = session->options.filter;
	int ret;

	if (unlikely(!worker->resolver)) {
		worker->resolver = pl_resolver_new(session);
		if (!worker->resolver)
			return -ENOMEM;
		pl_resolver_share(worker->resolver, run->pass->sharing);
	}
	visit->resolver = worker->resolver;
	ret = pl_resolve_thread(visit->resolver, visit->sampled);
	if (ret != PL_SAMPLE_SHOWN)
		return min(ret, 0);
	if (!pl_filter_needs_sample(filter))
		return 1;
	visit->has_leaf = true;
	return pl_resolve_sample(visit->resolver, false, diag);
}

static int offer(const struct run *run, unsigned int number, struct pl_mem_visit *visit,
		 struct pl_diag *diag)
{
	struct worker *worker = pl_per_worker(&run->workers, number);
	int ret = 1;

	worker->nr_ops++;
	if (run->pass->needs_address && !visit->op.has_address)
		return 0;
	visit->resolver = NULL;
	visit->has_leaf = false;
	if (run->input->session)
		ret = resolve(run, worker, visit, diag);
	if (ret > 0)
		ret = filter_takes(&run->input->filter, &visit->op, visit->resolver);
	worker->nr_taken += ret > 0;
	return ret > 0 ? run->pass->visit(run->context, number, visit, diag) : ret;
}

static int take_traced(void *context, unsigned int number, const struct pl_traced_op *op,
		       struct pl_diag *diag)
{
	const struct run *run = context;
	struct pl_mem_visit visit;
	struct pl_sample sample;
	struct pl_sampled sampled = {
		.event = &run->traced, .sample = &sample, .cpumode = op->cpumode,
		.moment = op->moment,
	};

	run->input->trace->ops->describe(op, &visit.op);
	pl_traced_op_sample(op, &sample);
	sample.period = 1;
	sample.addr = visit.op.address;
	sample.phys_addr = visit.op.physical_address;
	sample.weight = visit.op.latency;
	sample.data_src = visit.op.data_src;
	visit.sampled = &sampled;
	visit.traced = op;
	return offer(run, number, &visit, diag);
}

static int take_sample(void *context, unsigned int number, const struct pl_sampled *sampled,
		       struct pl_diag *diag)
{
	const struct run *run = context;
	const struct pl_event *sole = run->input->sole_event;
	struct pl_mem_visit visit;

	if (!has_data_sources(sampled->event) || (sole && sampled->event != sole))
		return 0;
	pl_mem_op_of_sample(&sampled->event->attr, sampled->sample, &visit.op);
	visit.sampled = sampled;
	visit.traced = NULL;
	return offer(run, number, &visit, diag);
}

static int commit(void *context, unsigned int number, struct pl_diag *diag)
{
	const struct run *run = context;

	return run->pass->commit(run->context, number, diag);
}

static int feed(struct run *run, struct pl_diag *diag)
{
	const struct pl_mem_pass *pass = run->pass;
	struct pl_trace_pass traced = {
		.base = { .stage = pass->stage, .commit = pass->commit ? commit : NULL },
		.in_time_order = pass->in_time_order,
		.op = take_traced,
	};
	struct pl_sink sink = {
		.stage = pass->stage,
		.in_time_order = pass->in_time_order,
		.sample = take_sample,
		.commit = traced.base.commit,
	};

	if (run->input->trace)
		return pl_trace_run(run->input->trace, &traced, run, diag);
	return pl_feed_recorded(run->input->session, &sink, run, diag);
}

static void warn_of_nothing(const struct pl_mem_input *input, const struct pl_mem_pass *pass,
			    struct pl_diag *diag)
{
	const struct pl_file *file = input->session ? &input->session->rec.file :
						      input->trace->file;
	const char *cure = input->filter.variables.nr ? "; --sort variable lists the names" : "";

	if (input->nr_ops)
		pl_warn(diag, PL_WARN_NO_SAMPLES,
			"%s: no operation %spasses the filters, of the %" PRIu64 " that were recorded%s",
			file->path, pass->needs_address ? "with a data address " : "",
			input->nr_ops, cure);
}

int pl_mem_run(struct pl_mem_input *input, const struct pl_mem_pass *pass, void *context,
	       struct pl_diag *diag)
{
	struct run run = { .input = input, .pass = pass, .context = context };
	struct pl_tally before = {};
	u64 nr_taken = 0;
	int err = pl_per_worker_alloc(&run.workers);

	/* Each sample counts once towards the warnings, however many passes look it up. */
	if (input->session && input->session->tally.samples) {
		before = input->session->tally;
		input->session->tally.is_closed = true;
	}
	run.traced.attr.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
				      PERF_SAMPLE_CPU | PERF_SAMPLE_ADDR | PERF_SAMPLE_PERIOD |
				      PERF_SAMPLE_WEIGHT | PERF_SAMPLE_DATA_SRC |
				      PERF_SAMPLE_PHYS_ADDR;
	err = err ?: feed(&run, diag);
	pl_progress_clear(diag);
	input->nr_ops = 0;
	pl_for_each_worker(worker, &run.workers) {
		input->nr_ops += worker->nr_ops;
		nr_taken += worker->nr_taken;
		pl_resolver_free(worker->resolver);
	}
	pl_per_worker_free(&run.workers);
	if (before.samples)
		input->session->tally = before;
	else if (!err && !nr_taken)
		warn_of_nothing(input, pass, diag);
	return err;
}
