// SPDX-License-Identifier: GPL-2.0-only
#include <event-parse.h>
#include <pthread.h>

#include "util/base/text.h"
#include "util/base/warnings.h"
#include "util/base/trial.h"
#include "util/profile/tracepoint.h"

/* A format's print statement can index past a field: as far as a record could reach. */
#define RAW_SLACK (2 * (PL_RECORD_SIZE_MAX + 1))

struct pl_tracepoints {
	struct tep_handle *tep;
	struct tep_plugin_list *plugins;
	PL_VEC(struct tep_event *) formats;	/* by event index */
	pl_kernel_function_fn find_function;
	void *context;

	pthread_mutex_t lock;			/* printing changes the handle's caches */
	struct trace_seq text;
	u8 raw[RAW_SLACK];			/* zero between calls */
};

static void register_printk(struct tep_handle *tep, const char *line)
{
	char *rest;
	u64 address = strtoull(line, &rest, 16);

	/* The library takes the quotes off without looking at the length. */
	if (pl_starts_with(rest, " : ") && strlen(rest) >= strlen(" : \"..\""))
		tep_register_print_string(tep, rest + strlen(" : "), address);
}

static void register_comm(struct tep_handle *tep, const char *line)
{
	char *rest;
	int pid = strtol(line, &rest, 10);

	if (*rest == ' ')
		tep_register_comm(tep, rest + 1, pid);
}

static int register_lines(struct tep_handle *tep, struct pl_bytes text,
			  void (*take)(struct tep_handle *tep, const char *line))
{
	char *copy __autofree = strndup(text.size ? (const char *)text.data : "", text.size);
	char *rest = copy;

	while (rest)
		take(tep, strsep(&rest, "\n"));
	return copy ? 0 : -ENOMEM;
}

static struct tep_event *parse_format(struct tep_handle *tep, const struct pl_trace_format *format)
{
	struct tep_event *parsed = tep_find_event(tep, format->id);

	/* A format whose print statement is not understood is still kept, for its fields. */
	if (!parsed)
		tep_parse_event(tep, (const char *)format->text.data, format->text.size,
				format->system);
	return parsed ?: tep_find_event(tep, format->id);
}

/* The library trusts the offsets and sizes of a format. */
static bool fields_fit(const struct tep_format_field *field, size_t size)
{
	for (; field; field = field->next) {
		if (field->offset < 0 || field->size < 0 || (u64)field->offset + field->size > size)
			return false;
	}
	return true;
}

/* Prints the first @size bytes of ->raw into ->text; false if the format needs more. */
static bool print_raw(struct pl_tracepoints *tracepoints, struct tep_event *format, int size,
		      int cpu)
{
	struct tep_record record = { .data = tracepoints->raw, .size = size, .cpu = cpu };

	if (!fields_fit(format->format.common_fields, size) ||
	    !fields_fit(format->format.fields, size))
		return false;
	trace_seq_reset(&tracepoints->text);
	/* The library chooses the format by the type in the data, which need not be the event's. */
	if (tep_data_type(tracepoints->tep, &record) == format->id)
		tep_print_event(tracepoints->tep, &tracepoints->text, &record, "%s",
				TEP_PRINT_INFO);
	else
		tep_print_fields(&tracepoints->text, record.data, size, format);
	return true;
}

static void print_field(struct pl_tracepoints *tracepoints, struct tep_format_field *field,
			int size)
{
	trace_seq_reset(&tracepoints->text);
	tep_print_field_content(&tracepoints->text, tracepoints->raw, size, field);
	trace_seq_terminate(&tracepoints->text);
}

struct trial {
	struct pl_tracepoints *tracepoints;
	const struct pl_env *env;
};

/* Fields of zero find divisions; fields of one take the other side of most conditions. */
static void try_format(void *context, size_t index)
{
	const struct trial *trial = context;
	struct pl_tracepoints *tracepoints = trial->tracepoints;
	struct tep_event *format = parse_format(tracepoints->tep,
						&trial->env->formats_by_id.at[index]);

	for (int fill = 0; format && fill <= 1; fill++) {
		memset(tracepoints->raw, fill, PL_RECORD_SIZE_MAX / 4);
		pl_store16(tracepoints->raw, format->id,
			   pl_needs_swap(trial->env->tracing.big_endian));
		if (!print_raw(tracepoints, format, PL_RECORD_SIZE_MAX, 0))
			return;
		for (struct tep_format_field *field = format->format.fields; field;
		     field = field->next)
			print_field(tracepoints, field, PL_RECORD_SIZE_MAX);
	}
}

/* libtraceevent crashes on some damaged formats, so each is tried in another process first. */
static int parse_formats(struct pl_tracepoints *tracepoints, const struct pl_header *header,
			 const char *path, struct pl_diag *diag)
{
	const struct pl_env *env = &header->env;
	bool *harmless __autofree = calloc(env->formats_by_id.nr + 1, sizeof(*harmless));
	struct trial trial = { .tracepoints = tracepoints, .env = env };
	int err;

	if (!harmless)
		return -ENOMEM;
	err = pl_try_in_child(try_format, &trial, env->formats_by_id.nr, harmless, diag);
	if (err)
		return err;
	pl_vec_for_each(event, &header->evlist.events) {
		const struct pl_attr *attr = &(*event)->attr;
		const struct pl_trace_format *format = pl_env_trace_format(env, attr->config);
		bool is_tracepoint = attr->type == PERF_TYPE_TRACEPOINT;
		struct tep_event *parsed = NULL;

		/* Short of memory, the library would go on with part of a format. */
		errno = 0;
		if (is_tracepoint && format && harmless[format - env->formats_by_id.at])
			parsed = parse_format(tracepoints->tep, format);
		if (errno == ENOMEM)
			return -ENOMEM;
		if (is_tracepoint && !parsed)
			pl_warn(diag, PL_WARN_TRACEPOINT_FORMAT, "%s: offset %#" PRIx64
				": the tracing data has no usable format for tracepoint %" PRIu64
				", so its fields are not shown; record again", path,
				header->features[HEADER_TRACING_DATA].offset, attr->config);
		if (pl_vec_push(&tracepoints->formats, parsed))
			return -ENOMEM;
	}
	return 0;
}

/* The page header's commit field is the kernel's long, which may be wider than perf's. */
static int kernel_long_size(const struct pl_tracing *tracing)
{
	static const char wide[] = "commit;\toffset:8;\tsize:8;";
	struct pl_bytes page = tracing->header_page;

	if (page.size && memmem(page.data, page.size, wide, strlen(wide)))
		return 8;
	return tracing->long_size == 4 ? 4 : 8;
}

static int load(struct pl_tracepoints *tracepoints, const struct pl_header *header,
		const char *path, struct pl_diag *diag)
{
	const struct pl_tracing *tracing = &header->env.tracing;
	struct tep_handle *tep = tep_alloc();
	int err;

	tracepoints->tep = tep;
	if (!tep || !tracepoints->text.buffer)
		return -ENOMEM;
	tep_set_loglevel(TEP_LOG_NONE);
	tracepoints->plugins = tep_load_plugins(tep);
	tep_set_flag(tep, TEP_NSEC_OUTPUT);
	tep_set_file_bigendian(tep, tracing->big_endian ? TEP_BIG_ENDIAN : TEP_LITTLE_ENDIAN);
	tep_set_local_bigendian(tep, PL_HOST_BIG_ENDIAN ? TEP_BIG_ENDIAN : TEP_LITTLE_ENDIAN);
	tep_set_page_size(tep, tracing->page_size);
	tep_set_long_size(tep, kernel_long_size(tracing));
	err = register_lines(tep, tracing->printk_formats, register_printk);
	err = err ?: register_lines(tep, tracing->saved_comms, register_comm);
	return err ?: parse_formats(tracepoints, header, path, diag);
}

int pl_tracepoints_open(struct pl_tracepoints **tracepoints, const struct pl_header *header,
			const char *path, struct pl_diag *diag)
{
	struct pl_tracepoints *opened;
	int err;

	*tracepoints = NULL;
	if (!pl_header_has_tracing_data(header))
		return 0;
	opened = calloc(1, sizeof(*opened));
	if (!opened)
		return -ENOMEM;
	pthread_mutex_init(&opened->lock, NULL);
	trace_seq_init(&opened->text);
	err = load(opened, header, path, diag);
	if (err)
		pl_tracepoints_close(opened);
	else
		*tracepoints = opened;
	return err;
}

void pl_tracepoints_close(struct pl_tracepoints *tracepoints)
{
	if (!tracepoints)
		return;
	tep_unload_plugins(tracepoints->plugins, tracepoints->tep);
	tep_free(tracepoints->tep);
	trace_seq_destroy(&tracepoints->text);
	pl_vec_free(&tracepoints->formats);
	pthread_mutex_destroy(&tracepoints->lock);
	free(tracepoints);
}

static char *resolve(void *context, unsigned long long *address, char **module)
{
	struct pl_tracepoints *tracepoints = context;
	u64 start = *address;
	const char *name = tracepoints->find_function(tracepoints->context, &start);

	*address = start;
	*module = NULL;
	return (char *)name;
}

int pl_tracepoints_set_resolver(struct pl_tracepoints *tracepoints, pl_kernel_function_fn find,
				void *context)
{
	if (!tracepoints)
		return 0;
	tracepoints->find_function = find;
	tracepoints->context = context;
	return tep_set_function_resolver(tracepoints->tep, resolve, tracepoints) ? -ENOMEM : 0;
}

struct tep_event *pl_tracepoints_format(const struct pl_tracepoints *tracepoints,
					const struct pl_event *event)
{
	return tracepoints && event->index < tracepoints->formats.nr ?
	       tracepoints->formats.at[event->index] : NULL;
}

bool pl_tracepoints_put_sample(struct pl_tracepoints *tracepoints, const struct pl_event *event,
			       const struct pl_sample *sample, struct pl_buffer *out)
{
	struct tep_event *format = pl_tracepoints_format(tracepoints, event);
	size_t size;

	if (!format || !(event->attr.sample_type & PERF_SAMPLE_RAW))
		return false;
	size = sample->raw.size;
	pthread_mutex_lock(&tracepoints->lock);
	memcpy(tracepoints->raw, sample->raw.data, size);
	errno = 0;
	if (print_raw(tracepoints, format, size, sample->id.cpu))
		pl_put_safe(out, tracepoints->text.buffer, tracepoints->text.len);
	else
		pl_printf(out, "[%zu bytes of raw data, too few for the format]", size);
	out->failed |= tracepoints->text.state != TRACE_SEQ__GOOD || errno == ENOMEM;
	memset(tracepoints->raw, 0, size);
	pthread_mutex_unlock(&tracepoints->lock);
	return true;
}

int pl_tracepoints_visit_fields(struct pl_tracepoints *tracepoints, const struct pl_event *event,
				const struct pl_sample *sample,
				void (*visit)(void *context, const char *name, const char *value),
				void *context)
{
	struct tep_event *format = pl_tracepoints_format(tracepoints, event);
	bool failed = false;

	if (!format || !(event->attr.sample_type & PERF_SAMPLE_RAW) ||
	    !fields_fit(format->format.fields, sample->raw.size))
		return 0;
	pthread_mutex_lock(&tracepoints->lock);
	memcpy(tracepoints->raw, sample->raw.data, sample->raw.size);
	for (struct tep_format_field *field = format->format.fields; field && !failed;
	     field = field->next) {
		errno = 0;
		print_field(tracepoints, field, sample->raw.size);
		failed = tracepoints->text.state != TRACE_SEQ__GOOD || errno == ENOMEM;
		if (!failed)
			visit(context, field->name, tracepoints->text.buffer);
	}
	memset(tracepoints->raw, 0, sample->raw.size);
	pthread_mutex_unlock(&tracepoints->lock);
	return failed ? -ENOMEM : 0;
}

bool pl_tracepoints_get_number(const struct pl_tracepoints *tracepoints,
			       const struct pl_event *event, const struct pl_sample *sample,
			       const char *name, u64 *value)
{
	struct tep_event *format = pl_tracepoints_format(tracepoints, event);
	struct tep_format_field *field = format ? tep_find_field(format, name) : NULL;
	unsigned long long number;

	if (!field || !(event->attr.sample_type & PERF_SAMPLE_RAW) ||
	    !fields_fit(field, sample->raw.size) ||
	    tep_read_number_field(field, sample->raw.data, &number))
		return false;
	*value = number;
	return true;
}

bool pl_tracepoint_field_bytes(struct tep_format_field *field, const struct pl_sample *sample,
			       struct pl_bytes *bytes)
{
	u64 offset = field->offset, size = field->size;
	unsigned long long place;

	if (field->offset < 0 || field->size < 0 || offset + size > sample->raw.size)
		return false;
	/* Such a field holds the size of its value in the high half, and the offset in the low. */
	if (field->flags & TEP_FIELD_IS_DYNAMIC) {
		if (tep_read_number_field(field, sample->raw.data, &place))
			return false;
		offset = (u16)place + (field->flags & TEP_FIELD_IS_RELATIVE ? offset + size : 0);
		size = (u16)(place >> 16);
		if (offset + size > sample->raw.size)
			return false;
	}
	*bytes = (struct pl_bytes){ .data = sample->raw.data + offset, .size = size };
	if (field->flags & TEP_FIELD_IS_STRING)
		bytes->size = strnlen((const char *)bytes->data, size);
	return true;
}

void pl_tracepoints_put_field(struct pl_tracepoints *tracepoints, struct tep_format_field *field,
			      const struct pl_sample *sample, struct pl_buffer *out)
{
	struct pl_bytes bytes;

	if ((field->flags & TEP_FIELD_IS_STRING) &&
	    pl_tracepoint_field_bytes(field, sample, &bytes)) {
		pl_put_safe(out, bytes.data, bytes.size);
		return;
	}
	pthread_mutex_lock(&tracepoints->lock);
	memcpy(tracepoints->raw, sample->raw.data, sample->raw.size);
	errno = 0;
	print_field(tracepoints, field, sample->raw.size);
	out->failed |= tracepoints->text.state != TRACE_SEQ__GOOD || errno == ENOMEM;
	pl_put_safe(out, tracepoints->text.buffer, tracepoints->text.len);
	memset(tracepoints->raw, 0, sample->raw.size);
	pthread_mutex_unlock(&tracepoints->lock);
}

bool pl_tracepoints_put_field_names(struct pl_tracepoints *tracepoints,
				    const struct pl_event *event, struct pl_buffer *out)
{
	const struct tep_event *format = pl_tracepoints_format(tracepoints, event);

	if (!format)
		return false;
	for (const struct tep_format_field *field = format->format.fields; field;
	     field = field->next) {
		pl_puts_safe(out, field->name);
		if (field->next)
			pl_putc(out, ',');
	}
	return true;
}
