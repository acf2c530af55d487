// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/text.h"
#include "util/output/dump/records.h"
#include "util/output/script/data-source.h"
#include "util/output/script/script.h"
#include "util/profile/chain.h"
#include "util/profile/tracepoint.h"
#include "util/sample/describe.h"

#define MAX_EVENT_WIDTH	1024
#define IP_WIDTH	16
#define FRAME_FIELDS	(PL_FIELD_SYM | PL_FIELD_SYMOFF | PL_FIELD_DSO | PL_FIELD_SRCLINE)

struct layout {
	u32 fields;
	bool has_chain;
	struct pl_buffer name;	/* padded, with its colon */
};

struct stretch {
	size_t start, size;
};

/* A frame as it was first formatted with these fields, in which events seldom differ. */
struct frame_text {
	struct stretch text;
	u32 fields;
	bool is_past_end;
	/* Processes share frames, so the address and any pid in the path may have to change. */
	u64 ip;
	s32 pid;
	struct stretch pid_text;	/* within ->text; empty if the path has none */
};

struct data_source_text {
	u64 source;
	struct stretch text;
};

/* How the last line began. All the samples of one SPE record begin alike. */
struct line_start {
	struct pl_sample_id id;
	const char *comm;
	u32 fields;
	bool has_chain;
	struct stretch text;	/* in the batch; empty if there is none */
};

struct worker {
	struct pl_resolver *resolver;
	struct pl_buffer text, texts;		/* of the batch; of frames and data sources */
	PL_VEC(struct frame_text) frames;	/* by id */
	struct line_start last;
	struct pl_table data_sources;
	PL_VEC(struct stretch) unpadded;	/* the batch's data sources */
} __attribute__((__aligned__(64)));

struct script {
	struct pl_session *session;
	const struct pl_script_options *options;
	struct pl_outfile *out;
	struct pl_tracepoints *tracepoints;
	struct layout *layouts;
	size_t data_source_width;
	struct pl_buffer padded;
	struct worker workers[PL_MAX_WORKERS];
};

static void put_start(struct pl_buffer *out, const struct script *script,
		      const struct layout *layout, const char *comm, const struct pl_sample_id *id)
{
	u32 fields = layout->fields;
	size_t start = out->size;

	if (fields & PL_FIELD_COMM) {
		pl_puts_safe(out, comm);
		if (!layout->has_chain)
			pl_pad(out, start, 16);
		pl_putc(out, ' ');
	}
	if (fields & PL_FIELD_PID) {
		pl_put_int(out, id->pid, 7);
		pl_putc(out, fields & PL_FIELD_TID ? '/' : ' ');
	}
	if (fields & PL_FIELD_TID) {
		pl_put_int(out, id->tid, fields & PL_FIELD_PID ? -7 : 7);
		pl_putc(out, ' ');
	}
	if ((fields & PL_FIELD_CPU) && id->cpu < 0) {
		pl_printf(out, "[%03d] ", id->cpu);
	} else if (fields & PL_FIELD_CPU) {
		pl_putc(out, '[');
		pl_put_dec(out, id->cpu, 3, '0');
		pl_puts(out, "] ");
	}
	if (fields & PL_FIELD_TIME) {
		pl_put_dec(out, id->time / NSEC_PER_SEC, 5, ' ');
		pl_putc(out, '.');
		if (script->options->nanoseconds)
			pl_put_dec(out, id->time % NSEC_PER_SEC, 9, '0');
		else
			pl_put_dec(out, id->time % NSEC_PER_SEC / 1000, 6, '0');
		pl_puts(out, ": ");
	}
}

/* A return address that lies just past its function counts from that function's start. */
static void put_symbol(struct pl_buffer *out, const struct pl_frame *frame, bool with_offset,
		       bool is_past_end)
{
	pl_puts_safe(out, frame->symbol ? frame->symbol->name : "[unknown]");
	if (frame->symbol && with_offset) {
		pl_puts(out, "+0x");
		pl_put_hex(out, frame->offset + is_past_end, 0, ' ');
	}
}

static s32 pid_at_hand(const struct pl_resolver *resolver)
{
	return resolver->process ? resolver->process->pid : 0;
}

static void put_object(struct pl_buffer *out, const struct pl_resolver *resolver,
		       const struct pl_frame *frame)
{
	pl_puts(out, " (");
	pl_put_object_path(out, frame->object, pid_at_hand(resolver));
	pl_putc(out, ')');
}

static int format_frame(const struct script *script, struct worker *worker,
			const struct pl_frame *frame, struct frame_text *cached,
			struct pl_diag *diag)
{
	unsigned int line_flags = script->options->full_source_path ? PL_LINE_FULL_PATH : 0;
	struct pl_buffer *out = &worker->texts;
	u32 fields = cached->fields;
	int err = 0;

	cached->text.start = out->size;
	pl_put_hex(out, cached->ip, IP_WIDTH, ' ');
	if (fields & PL_FIELD_SYM) {
		pl_putc(out, ' ');
		put_symbol(out, frame, fields & PL_FIELD_SYMOFF, cached->is_past_end);
	}
	if ((fields & PL_FIELD_DSO) && !frame->outer) {
		cached->pid_text.start = out->size + strlen(" (") + frame->object->pid_at;
		if (frame->object->pid_at)
			cached->pid_text.size = snprintf(NULL, 0, "%d", cached->pid);
		put_object(out, worker->resolver, frame);
	}
	if ((fields & PL_FIELD_SRCLINE) && frame->object->kind != PL_OBJECT_UNKNOWN) {
		pl_puts(out, "\n  ");
		err = pl_put_frame_line(&worker->resolver->namer, frame, out, line_flags, diag);
	}
	if (frame->outer)
		pl_puts(out, " (inlined)");
	cached->text.size = out->size - cached->text.start;
	return err ?: pl_buffer_status(out);
}

static int cache_frame(const struct script *script, struct worker *worker,
		       const struct pl_link *link, u32 fields, struct pl_diag *diag)
{
	struct frame_text cached = {
		.fields = fields,
		.is_past_end = link->flags & PL_LINK_PAST_END,
		.ip = link->ip,
		.pid = pid_at_hand(worker->resolver),
	};
	int err = pl_vec_reserve(&worker->frames, link->id + 1ULL);

	err = err ?: format_frame(script, worker, pl_link_frame(worker->resolver, link), &cached,
				  diag);
	if (err)
		return err;
	while (worker->frames.nr <= link->id)
		worker->frames.at[worker->frames.nr++] = (struct frame_text){};
	worker->frames.at[link->id] = cached;
	return 0;
}

/* Prints a frame that was formatted for another process. */
static void put_shared_frame(struct worker *worker, const struct frame_text *cached, u64 ip)
{
	size_t at = cached->text.start + IP_WIDTH, end = cached->text.start + cached->text.size;
	const u8 *texts = worker->texts.data;

	pl_put_hex(&worker->text, ip, IP_WIDTH, ' ');
	if (cached->pid_text.size) {
		pl_put_bytes(&worker->text, texts + at, cached->pid_text.start - at);
		pl_put_int(&worker->text, pid_at_hand(worker->resolver), 0);
		at = cached->pid_text.start + cached->pid_text.size;
	}
	pl_put_bytes(&worker->text, texts + at, end - at);
}

static bool is_cached(const struct worker *worker, const struct pl_link *link, u32 fields)
{
	return link->id < worker->frames.nr && worker->frames.at[link->id].fields == fields &&
	       worker->frames.at[link->id].is_past_end == !!(link->flags & PL_LINK_PAST_END);
}

/* Each distinct frame is formatted once. */
static inline int put_frame(const struct script *script, struct worker *worker,
			    const struct pl_link *link, u32 fields, struct pl_diag *diag)
{
	const struct frame_text *cached;

	fields &= FRAME_FIELDS | PL_FIELD_IP;
	if (unlikely(!is_cached(worker, link, fields))) {
		int err = cache_frame(script, worker, link, fields, diag);

		if (err)
			return err;
	}
	cached = &worker->frames.at[link->id];
	if (cached->ip != link->ip ||
	    (cached->pid_text.size && cached->pid != pid_at_hand(worker->resolver)))
		put_shared_frame(worker, cached, link->ip);
	else
		pl_put_bytes(&worker->text, worker->texts.data + cached->text.start,
			     cached->text.size);
	return 0;
}

/* @frame may be NULL if no field needs it. */
static int put_location(const struct script *script, struct worker *worker,
			const struct layout *layout, const struct pl_sample *sample,
			const struct pl_frame *frame, struct pl_diag *diag)
{
	int err;

	pl_putc(&worker->text, layout->has_chain ? '\n' : ' ');
	if (!layout->has_chain) {
		if (frame)
			return put_frame(script, worker, &worker->resolver->leaf, layout->fields,
					 diag);
		pl_put_hex(&worker->text, sample->ip, 16, ' ');
		return 0;
	}
	err = pl_resolve_chain(worker->resolver, diag);
	for (size_t i = 0; !err && i < worker->resolver->chain.nr; i++) {
		pl_putc(&worker->text, '\t');
		err = put_frame(script, worker, &worker->resolver->chain.at[i], layout->fields,
				diag);
		pl_putc(&worker->text, '\n');
	}
	return err;
}

static bool has_code_address(const struct pl_event *event)
{
	u64 config = event->attr.config;

	if (event->attr.type != PERF_TYPE_SOFTWARE)
		return pl_event_traces_branches(event);
	return config == PERF_COUNT_SW_PAGE_FAULTS || config == PERF_COUNT_SW_PAGE_FAULTS_MIN ||
	       config == PERF_COUNT_SW_PAGE_FAULTS_MAJ;
}

static int put_address(struct worker *worker, u32 fields, const struct pl_sampled *sampled,
		       struct pl_diag *diag)
{
	const struct pl_frame *frame;
	int err;

	pl_put_hex(&worker->text, sampled->sample->addr, 16, ' ');
	if (!(fields & (PL_FIELD_SYM | PL_FIELD_DSO)) || !has_code_address(sampled->event))
		return 0;
	err = pl_resolve_address(worker->resolver, sampled->sample->addr, &frame, diag);
	if (!err && (fields & PL_FIELD_SYM)) {
		pl_putc(&worker->text, ' ');
		put_symbol(&worker->text, frame, fields & PL_FIELD_SYMOFF, false);
	}
	if (!err && (fields & PL_FIELD_DSO))
		put_object(&worker->text, worker->resolver, frame);
	return err;
}

static int put_data_source(struct worker *worker, u64 source)
{
	struct data_source_text *known = pl_table_add(&worker->data_sources, &source);
	struct pl_buffer *texts = &worker->texts;

	if (known && !known->text.size) {
		known->text.start = texts->size;
		pl_put_hex(texts, source, 16, ' ');
		pl_putc(texts, ' ');
		pl_put_data_source(texts, source);
		known->text.size = texts->size - known->text.start;
	}
	if (!known || texts->failed ||
	    pl_vec_push(&worker->unpadded, (struct stretch){ worker->text.size, known->text.size }))
		return -ENOMEM;
	pl_put_bytes(&worker->text, texts->data + known->text.start, known->text.size);
	return 0;
}

static int put_memory_fields(struct worker *worker, u32 fields, const struct pl_sampled *sampled,
			     struct pl_diag *diag)
{
	u64 types = sampled->event->attr.sample_type;
	u64 weight = types & PERF_SAMPLE_WEIGHT_TYPE ? sampled->sample->weight : 0;
	bool in_parts = types & PERF_SAMPLE_WEIGHT_STRUCT;
	int err = fields & PL_FIELD_ADDR ? put_address(worker, fields, sampled, diag) : 0;

	if (!err && (fields & PL_FIELD_DATA_SRC))
		err = put_data_source(worker,
				      types & PERF_SAMPLE_DATA_SRC ? sampled->sample->data_src : 0);
	if (fields & PL_FIELD_WEIGHT)
		pl_put_dec(&worker->text, in_parts ? (u32)weight : weight, 16, ' ');
	if (fields & PL_FIELD_INS_LAT)
		pl_put_dec(&worker->text, in_parts ? (u16)(weight >> 32) : 0, 16, ' ');
	if (fields & PL_FIELD_RETIRE_LAT)
		pl_put_dec(&worker->text, in_parts ? weight >> 48 : 0, 16, ' ');
	return err;
}

static int put_branch_end(struct worker *worker, u32 fields, u64 address, struct pl_diag *diag)
{
	bool by_name = !(fields & PL_FIELD_BRSTACK);
	const struct pl_frame *frame;
	int err;

	if (!by_name) {
		pl_puts(&worker->text, "0x");
		pl_put_hex(&worker->text, address, 0, ' ');
		if (!(fields & PL_FIELD_DSO))
			return 0;
	}
	err = pl_resolve_address(worker->resolver, address, &frame, diag);
	if (!err && by_name)
		put_symbol(&worker->text, frame, true, false);
	if (!err && (fields & PL_FIELD_DSO))
		put_object(&worker->text, worker->resolver, frame);
	return err;
}

static void put_branch_flags(struct pl_buffer *out, const struct pl_branch_flags *flags)
{
	pl_puts(out, flags->predicted ? "/P" : flags->mispredicted ? "/M" : "/-");
	/* Later kernels gave the first reserved bit to "not taken", which BOLT reads. */
	pl_puts(out, flags->reserved & 1 ? "N" : "");
	pl_puts(out, flags->in_transaction ? "/X" : "/-");
	pl_puts(out, flags->aborted ? "/A/" : "/-/");
	pl_put_dec(out, flags->cycles, 0, ' ');
	pl_putc(out, '/');
	pl_puts(out, pl_branch_type_name(flags));
	pl_putc(out, '/');
	pl_puts(out, flags->speculation ? pl_branch_speculation_name(flags) : "-");
	pl_putc(out, ' ');
}

static int put_branches(struct worker *worker, u32 fields, const struct pl_branch_stack *stack,
			struct pl_diag *diag)
{
	int err = 0;

	for (size_t i = 0; !err && i < stack->entries.nr / 3; i++) {
		struct pl_branch_flags flags = pl_branch_flags(stack, i);

		if (fields & PL_FIELD_BRSTACK)
			pl_putc(&worker->text, ' ');
		err = put_branch_end(worker, fields, pl_word(&stack->entries, 3 * i), diag);
		pl_putc(&worker->text, '/');
		err = err ?:
		      put_branch_end(worker, fields, pl_word(&stack->entries, 3 * i + 1), diag);
		put_branch_flags(&worker->text, &flags);
	}
	return err;
}

static int put_body(const struct script *script, struct worker *worker, const struct layout *layout,
		    const struct pl_sampled *sampled, const struct pl_frame *frame,
		    struct pl_diag *diag)
{
	bool is_branch = pl_event_traces_branches(sampled->event);
	const struct pl_sample *sample = sampled->sample;
	u64 types = sampled->event->attr.sample_type;
	u32 fields = layout->fields;
	int err = 0;

	if (fields & PL_FIELD_TRACE)
		pl_tracepoints_put_sample(script->tracepoints, sampled->event, sample,
					  &worker->text);
	if (!is_branch)
		err = put_memory_fields(worker, fields, sampled, diag);
	if (!err && (fields & PL_FIELD_IP))
		err = put_location(script, worker, layout, sample, frame, diag);
	if (err || (is_branch && !(fields & PL_FIELD_ADDR)))
		return err;
	if (is_branch) {
		pl_puts(&worker->text, " => ");
		return put_address(worker, fields, sampled, diag);
	}
	if ((fields & (PL_FIELD_BRSTACK | PL_FIELD_BRSTACKSYM)) &&
	    (types & PERF_SAMPLE_BRANCH_STACK))
		err = put_branches(worker, fields, &sample->branches, diag);
	if (fields & PL_FIELD_PHYS_ADDR)
		pl_put_hex(&worker->text, types & PERF_SAMPLE_PHYS_ADDR ? sample->phys_addr : 0, 16,
			   ' ');
	return err;
}

/* For JIT code without lines, the field srcline prints the object's name, which has the pid. */
static unsigned int sharing_for(const struct script *script)
{
	for (size_t i = 0; i < script->session->events.nr; i++) {
		if (script->layouts[i].fields & PL_FIELD_SRCLINE)
			return PL_SHARE_PROCESSES | PL_SHARE_UNNAMED;
	}
	return PL_SHARE_ALL_PROCESSES;
}

static int resolve_thread(struct script *script, struct worker *worker,
			  const struct pl_sampled *sampled)
{
	if (unlikely(!worker->resolver)) {
		worker->resolver = pl_resolver_new(script->session);
		if (worker->resolver)
			pl_resolver_share(worker->resolver, sharing_for(script));
		worker->data_sources = PL_TABLE(struct data_source_text, source);
	}
	return worker->resolver ? pl_resolve_thread(worker->resolver, sampled) : -ENOMEM;
}

static void start_line(const struct script *script, struct worker *worker,
		       const struct layout *layout, const struct pl_sample_id *id)
{
	const char *comm = worker->resolver->comm;
	struct line_start *last = &worker->last;
	struct pl_buffer *text = &worker->text;
	size_t start = text->size;

	if (last->text.size && id->time == last->id.time && id->pid == last->id.pid &&
	    id->tid == last->id.tid && id->cpu == last->id.cpu && comm == last->comm &&
	    layout->fields == last->fields && layout->has_chain == last->has_chain) {
		if (pl_buffer_extend(text, last->text.size))
			memcpy(text->data + start, text->data + last->text.start, last->text.size);
		return;
	}
	put_start(text, script, layout, comm, id);
	*last = (struct line_start){
		*id, comm, layout->fields, layout->has_chain, { start, text->size - start },
	};
}

static int print_sample(void *context, unsigned int number, const struct pl_sampled *sampled,
			struct pl_diag *diag)
{
	struct script *script = context;
	const struct pl_filter *filter = script->session->options.filter;
	const struct layout *layout = &script->layouts[sampled->event->index];
	struct worker *worker = &script->workers[number];
	size_t start = worker->text.size, nr_unpadded = worker->unpadded.nr;
	const struct pl_frame *frame = NULL;
	int ret = resolve_thread(script, worker, sampled);

	if (ret != PL_SAMPLE_SHOWN || !layout->fields)
		return min(ret, 0);
	if (pl_filter_needs_frame(filter) ||
	    ((layout->fields & PL_FIELD_IP) && (layout->fields & FRAME_FIELDS))) {
		ret = pl_resolve_ip(worker->resolver, &frame, diag);
		if (ret || (pl_filter_needs_frame(filter) && !pl_filter_takes_frame(filter, frame)))
			return ret;
	}
	start_line(script, worker, layout, &sampled->sample->id);
	if (layout->fields & PL_FIELD_PERIOD) {
		pl_put_dec(&worker->text, sampled->sample->period, 10, ' ');
		pl_putc(&worker->text, ' ');
	}
	pl_put_bytes(&worker->text, layout->name.data, layout->name.size);
	ret = put_body(script, worker, layout, sampled, frame, diag);
	pl_putc(&worker->text, '\n');
	if (ret) {
		worker->text.size = start;
		worker->unpadded.nr = nr_unpadded;
	}
	return ret;
}

static void expect_sample(void *context, unsigned int number, const struct pl_sampled *sampled)
{
	struct script *script = context;
	struct pl_resolver *resolver = script->workers[number].resolver;

	if (resolver)
		pl_resolver_expect(resolver, sampled,
				   script->layouts[sampled->event->index].has_chain);
}

static bool is_shown(const struct pl_script_options *options, u32 type)
{
	switch (type) {
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		return options->show_mmaps;
	case PERF_RECORD_COMM:
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		return options->show_tasks;
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
		return options->show_switches;
	default:
		return type == PERF_RECORD_LOST && options->show_lost;
	}
}

/* The thread that a record is about, which need not be the one that wrote it. */
static struct pl_sample_id subject_of(const struct pl_body *body)
{
	struct pl_sample_id id = body->id;

	if (body->type == PERF_RECORD_MMAP || body->type == PERF_RECORD_MMAP2) {
		id.pid = body->mmap.pid;
		id.tid = body->mmap.tid;
	} else if (body->type == PERF_RECORD_COMM) {
		id.pid = body->comm.pid;
		id.tid = body->comm.tid;
	} else if (body->type == PERF_RECORD_FORK || body->type == PERF_RECORD_EXIT) {
		id.pid = body->task.pid;
		id.tid = body->task.tid;
		id.time = id.time ?: body->task.time;
	}
	return id;
}

static int print_record(void *context, unsigned int number, const struct pl_record *record,
			struct pl_diag *diag)
{
	struct script *script = context;
	const struct pl_session *session = script->session;
	struct worker *worker = &script->workers[number];
	struct pl_sample subject = {};
	struct pl_sampled sampled = { .sample = &subject };
	struct pl_body body;
	int ret;

	if (!is_shown(script->options, record->type))
		return 0;
	ret = pl_recording_body(&session->rec, record, &sampled.event, &body, diag);
	if (ret)
		return ret;
	subject.id = subject_of(&body);
	sampled.moment = pl_timeline_moment(&session->timeline, body.id.time, record->offset);
	ret = resolve_thread(script, worker, &sampled);
	if (ret < 0 ||
	    (body.id.cpu >= 0 && !pl_ranges_hold(&session->options.filter->cpus, body.id.cpu)))
		return min(ret, 0);
	if (sampled.event) {
		bool has_id = pl_attr_has(&sampled.event->attr, PL_ATTR_SAMPLE_ID_ALL);

		subject.id.cpu = 0;
		put_start(&worker->text, script, &script->layouts[sampled.event->index],
			  worker->resolver->comm, has_id ? &body.id : &subject.id);
	}
	pl_put_side_band(&worker->text, &body);
	return 0;
}

/* perf pads each data source to the widest so far, which only the order of batches tells. */
static void pad_data_sources(struct script *script, struct worker *worker)
{
	size_t done = 0;

	pl_vec_for_each(field, &worker->unpadded) {
		size_t end = field->start + field->size;

		script->data_source_width = max(script->data_source_width, field->size);
		pl_put_bytes(&script->padded, worker->text.data + done, end - done);
		pl_put_fill(&script->padded, ' ', script->data_source_width - field->size);
		done = end;
	}
	pl_put_bytes(&script->padded, worker->text.data + done, worker->text.size - done);
	worker->text.size = 0;
	worker->unpadded.nr = 0;
}

static int write_batch(void *context, unsigned int number, struct pl_diag *diag)
{
	struct script *script = context;
	struct worker *worker = &script->workers[number];

	worker->last.text.size = 0;
	if (!worker->unpadded.nr || worker->text.failed)
		return pl_outfile_flush(script->out, &worker->text, diag);
	pad_data_sources(script, worker);
	return pl_outfile_flush(script->out, &script->padded, diag);
}

static int plan_layouts(struct script *script, struct pl_diag *diag)
{
	const struct pl_script_options *options = script->options;
	struct pl_session *session = script->session;
	size_t width = 0;
	u32 all = 0;

	pl_vec_for_each(event, &session->events)
		width = max(width, strlen((*event)->name));
	pl_vec_for_each(event, &session->events) {
		struct layout *layout = &script->layouts[(*event)->index];

		layout->fields = pl_fields_of(&options->fields, *event, !options->hide_chains);
		layout->has_chain = !options->hide_chains && (layout->fields & PL_FIELD_IP) &&
				    ((*event)->attr.sample_type & PERF_SAMPLE_CALLCHAIN);
		all |= layout->fields;
		if (!(layout->fields & PL_FIELD_EVENT))
			continue;
		pl_puts_safe(&layout->name, (*event)->name);
		pl_pad(&layout->name, 0, min(width, MAX_EVENT_WIDTH));
		pl_puts(&layout->name, ": ");
		if (layout->name.failed)
			return -ENOMEM;
	}
	if (!(all & PL_FIELD_TRACE))
		return 0;
	return pl_tracepoints_open(&script->tracepoints, &session->rec.header,
				   session->rec.file.path, diag) ?:
	       pl_tracepoints_set_resolver(script->tracepoints, pl_session_kernel_function,
					   session);
}

int pl_script_run(struct pl_session *session, const struct pl_script_options *options,
		  struct pl_outfile *out, struct pl_diag *diag)
{
	struct pl_sink sink = {
		.in_time_order = true, .sample = print_sample, .commit = write_batch,
		.expect = expect_sample,
	};
	struct script script = { session, options, out };
	int err;

	if (options->show_mmaps || options->show_tasks || options->show_switches ||
	    options->show_lost)
		sink.record = print_record;
	script.layouts = calloc(session->events.nr + 1, sizeof(*script.layouts));
	if (!script.layouts)
		return -ENOMEM;
	err = pl_fields_check(&options->fields, session, diag) ?: plan_layouts(&script, diag) ?:
	      pl_session_feed(session, &sink, &script, diag);

	for (struct worker *worker = script.workers; worker < script.workers + PL_MAX_WORKERS;
	     worker++) {
		pl_resolver_free(worker->resolver);
		pl_buffer_free(&worker->text);
		pl_buffer_free(&worker->texts);
		pl_vec_free(&worker->frames);
		pl_table_free(&worker->data_sources);
		pl_vec_free(&worker->unpadded);
	}
	for (size_t i = 0; i < session->events.nr; i++)
		pl_buffer_free(&script.layouts[i].name);
	free(script.layouts);
	pl_buffer_free(&script.padded);
	pl_tracepoints_close(script.tracepoints);
	return err;
}
