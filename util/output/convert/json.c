// SPDX-License-Identifier: GPL-2.0-only
#include <time.h>

#include "util/base/json.h"
#include "util/base/text.h"
#include "util/output/convert/json.h"
#include "util/profile/chain.h"
#include "util/profile/tracepoint.h"

/* The starts of lines, by their depth. */
#define LINE_2 "\n\t\t"
#define LINE_3 "\n\t\t\t"
#define LINE_4 "\n\t\t\t\t"
#define LINE_5 "\n\t\t\t\t\t"

/* Where the text that follows a frame's address lies in a worker's ->names. */
struct frame_text {
	size_t start, size;
};

struct worker {
	struct pl_resolver *resolver;
	struct pl_buffer text;			/* of the batch; each sample starts with a comma */
	u64 nr_samples;				/* in it */
	struct pl_buffer names;
	PL_VEC(struct frame_text) frames;	/* by id; empty until the frame is met */
};

struct converter {
	struct pl_session *session;
	struct pl_outfile *out;
	struct pl_converted *converted;
	struct pl_tracepoints *tracepoints;
	bool has_cpus;
	PL_PER_WORKER(struct worker) workers;
};

static void put_header_text(struct pl_buffer *out, const char *name, const char *text)
{
	pl_printf(out, "," LINE_2 "\"%s\": ", name);
	pl_put_json_string(out, text ?: "");
}

static void put_header_number(struct pl_buffer *out, const char *name, u64 number)
{
	pl_printf(out, "," LINE_2 "\"%s\": %" PRIu64, name, number);
}

static void put_header(struct pl_buffer *out, const struct pl_recording *rec)
{
	const struct pl_header *header = &rec->header;
	struct pl_extent data = header->is_pipe ? (struct pl_extent){} : header->data;
	const struct pl_env *env = &header->env;
	char date[64] = "";
	struct tm utc;

	if (gmtime_r(&rec->file.stat.st_mtime, &utc))
		strftime(date, sizeof(date), "%FT%TZ", &utc);
	pl_printf(out, LINE_2 "\"header-version\": %d", !header->is_legacy);
	put_header_text(out, "captured-on", date);
	put_header_number(out, "data-offset", data.offset);
	put_header_number(out, "data-size", data.size);
	put_header_number(out, "feat-offset", data.offset + data.size);
	put_header_text(out, "hostname", env->hostname);
	put_header_text(out, "os-release", env->os_release);
	put_header_text(out, "arch", env->arch);
	if (env->cpu_desc)
		put_header_text(out, "cpu-desc", env->cpu_desc);
	put_header_text(out, "cpuid", env->cpuid);
	put_header_number(out, "nrcpus-online", env->nr_cpus_online);
	put_header_number(out, "nrcpus-avail", env->nr_cpus_available);
	if (env->clock.wall_ns) {
		put_header_number(out, "clockid", env->clock.clockid);
		put_header_number(out, "clock-time", env->clock.clock_ns);
		put_header_number(out, "real-time", env->clock.wall_ns);
	}
	put_header_text(out, "perf-version", env->version);
	pl_puts(out, "," LINE_2 "\"cmdline\": [");
	for (size_t i = 0; i < env->command_line.nr; i++) {
		pl_puts(out, i ? "," LINE_3 : LINE_3);
		pl_put_json_string(out, env->command_line.at[i]);
	}
	pl_puts(out, LINE_2 "]");
}

static int format_frame(struct worker *worker, const struct pl_link *link)
{
	const struct pl_frame *frame = pl_link_frame(worker->resolver, link);
	struct pl_buffer *names = &worker->names;
	size_t start = names->size;

	if (pl_vec_reserve(&worker->frames, link->id + 1ULL))
		return -ENOMEM;
	while (worker->frames.nr <= link->id)
		worker->frames.at[worker->frames.nr++] = (struct frame_text){};
	pl_putc(names, '"');
	if (frame->symbol) {
		pl_puts(names, "," LINE_5 "\"symbol\": ");
		pl_put_json_string(names, frame->symbol->name);
		pl_puts(names, "," LINE_5 "\"dso\": ");
		pl_put_json_string(names, frame->object->name);
	}
	pl_puts(names, LINE_4 "}");
	worker->frames.at[link->id].start = start;
	worker->frames.at[link->id].size = names->size - start;
	return pl_buffer_status(names);
}

static int put_frames(struct worker *worker, const struct pl_link *links, size_t nr)
{
	for (size_t i = 0; i < nr; i++) {
		const struct pl_link *link = &links[i];
		const struct frame_text *known;

		if (link->id >= worker->frames.nr || !worker->frames.at[link->id].size) {
			int err = format_frame(worker, link);

			if (err)
				return err;
		}
		known = &worker->frames.at[link->id];
		if (link > links)
			pl_putc(&worker->text, ',');
		pl_puts(&worker->text, LINE_4 "{" LINE_5 "\"ip\": \"0x");
		pl_put_hex(&worker->text, link->ip, 0, ' ');
		pl_put_bytes(&worker->text, worker->names.data + known->start, known->size);
	}
	return 0;
}

static void put_trace_field(void *context, const char *name, const char *value)
{
	struct pl_buffer *out = context;

	pl_puts(out, "," LINE_3);
	pl_put_json_string(out, name);
	pl_puts(out, ": ");
	pl_put_json_string(out, value);
}

static int put_sample(const struct converter *converter, struct worker *worker, bool has_chain)
{
	const struct pl_resolver *resolver = worker->resolver;
	const struct pl_sample *sample = resolver->sampled->sample;
	struct pl_buffer *out = &worker->text;
	int err = 0;

	pl_puts(out, "," LINE_2 "{" LINE_3 "\"timestamp\": ");
	pl_put_int(out, sample->id.time, 0);
	pl_puts(out, "," LINE_3 "\"pid\": ");
	pl_put_int(out, sample->id.pid, 0);
	pl_puts(out, "," LINE_3 "\"tid\": ");
	pl_put_int(out, sample->id.tid, 0);
	if (converter->has_cpus) {
		pl_puts(out, "," LINE_3 "\"cpu\": ");
		pl_put_int(out, sample->id.cpu, 0);
	}
	pl_puts(out, "," LINE_3 "\"comm\": ");
	pl_put_json_string(out, resolver->comm);
	pl_puts(out, "," LINE_3 "\"callchain\": [");
	if (!has_chain)
		err = put_frames(worker, &resolver->leaf, 1);
	else if (resolver->chain.nr)
		err = put_frames(worker, resolver->chain.at, resolver->chain.nr);
	pl_puts(out, LINE_3 "]");
	err = err ?: pl_tracepoints_visit_fields(converter->tracepoints, resolver->sampled->event,
						 sample, put_trace_field, out);
	pl_puts(out, LINE_2 "}");
	worker->nr_samples++;
	return err;
}

static int take_sample(void *context, unsigned int number, const struct pl_sampled *sampled,
		       struct pl_diag *diag)
{
	struct converter *converter = context;
	bool has_chain = pl_event_sample_types(sampled->event) & PERF_SAMPLE_CALLCHAIN;
	struct worker *worker = pl_per_worker(&converter->workers, number);
	int ret = pl_resolve_thread(worker->resolver, sampled);

	if (ret != PL_SAMPLE_SHOWN)
		return min(ret, 0);
	ret = pl_resolve_sample(worker->resolver, false, diag);
	if (ret <= 0)
		return ret;
	ret = has_chain ? pl_resolve_chain(worker->resolver, diag) : 0;
	return ret ?: put_sample(converter, worker, has_chain);
}

static int write_text(struct converter *converter, struct pl_buffer *text, size_t start,
		      struct pl_diag *diag)
{
	size_t size = text->size - start;

	text->size = 0;
	if (text->failed || !size)
		return pl_buffer_status(text);
	converter->converted->nr_bytes += size;
	return pl_outfile_write(converter->out, text->data + start, size, diag);
}

static int write_batch(void *context, unsigned int number, struct pl_diag *diag)
{
	struct converter *converter = context;
	struct worker *worker = pl_per_worker(&converter->workers, number);
	bool drops_comma = worker->nr_samples && !converter->converted->nr_samples;

	converter->converted->nr_samples += worker->nr_samples;
	worker->nr_samples = 0;
	return write_text(converter, &worker->text, drops_comma, diag);
}

static int start(struct converter *converter, struct pl_diag *diag)
{
	struct pl_session *session = converter->session;
	int err = pl_per_worker_alloc(&converter->workers);

	pl_for_each_worker(worker, &converter->workers) {
		worker->resolver = pl_resolver_new(session);
		if (!worker->resolver)
			return -ENOMEM;
		pl_resolver_share(worker->resolver, PL_SHARE_PROCESSES | PL_SHARE_UNNAMED);
	}
	return err ?: pl_tracepoints_open(&converter->tracepoints, &session->rec.header,
					  session->rec.file.path, diag);
}

static void free_converter(struct converter *converter)
{
	pl_for_each_worker(worker, &converter->workers) {
		pl_resolver_free(worker->resolver);
		pl_buffer_free(&worker->text);
		pl_buffer_free(&worker->names);
		pl_vec_free(&worker->frames);
	}
	pl_per_worker_free(&converter->workers);
	pl_tracepoints_close(converter->tracepoints);
}

int pl_convert_to_json(struct pl_session *session, struct pl_outfile *out,
		       struct pl_converted *converted, struct pl_diag *diag)
{
	static const struct pl_sink sink = {
		.stage = "converting",
		.in_time_order = true,
		.sample = take_sample,
		.commit = write_batch,
	};
	struct converter converter __cleanup(free_converter) = {
		.session = session,
		.out = out,
		.converted = converted,
		.has_cpus = pl_session_sample_types(session) & PERF_SAMPLE_CPU,
	};
	PL_SCOPED_BUFFER(text);
	int err = start(&converter, diag);

	*converted = (struct pl_converted){};
	pl_puts(&text, "{\n\t\"linux-perf-json-version\": 1,\n\t\"headers\": {");
	put_header(&text, &session->rec);
	pl_puts(&text, "\n\t},\n\t\"samples\": [");
	err = err ?: write_text(&converter, &text, 0, diag);
	err = err ?: pl_session_feed(session, &sink, &converter, diag);
	pl_puts(&text, "\n\t]\n}\n");
	return err ?: write_text(&converter, &text, 0, diag);
}
