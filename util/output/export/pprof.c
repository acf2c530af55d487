// SPDX-License-Identifier: GPL-2.0-only
/* pprof's profile.proto, gzipped. Repeated fields may come in any order, so it is streamed. */
#define ZLIB_CONST
#include <zlib.h>

#include "util/base/text.h"
#include "util/hist/events.h"
#include "util/output/export/export.h"
#include "util/output/export/steps.h"
#include "util/sample/describe.h"

/* Each sample has a value for each event. */
#define MAX_EVENTS	1024
#define GZIP_WINDOW	(MAX_WBITS + 16)

/* Field numbers, by message. */
enum {
	PROFILE_SAMPLE_TYPE = 1,
	PROFILE_SAMPLE,
	PROFILE_MAPPING,
	PROFILE_LOCATION,
	PROFILE_FUNCTION,
	PROFILE_STRING,
	PROFILE_TIME = 9,
	PROFILE_DURATION,
	PROFILE_PERIOD_TYPE,
	PROFILE_PERIOD,
	PROFILE_DEFAULT_SAMPLE_TYPE = 14,
};

enum { TYPE_NAME = 1, TYPE_UNIT };
enum { SAMPLE_LOCATIONS = 1, SAMPLE_VALUES, SAMPLE_LABEL };
enum { LABEL_KEY = 1, LABEL_TEXT, LABEL_NUMBER };
enum {
	MAPPING_ID = 1,
	MAPPING_START,
	MAPPING_LIMIT,
	MAPPING_OFFSET,
	MAPPING_FILE,
	MAPPING_BUILD_ID,
	MAPPING_HAS_FUNCTIONS,
	MAPPING_HAS_FILES,
	MAPPING_HAS_LINES,
	MAPPING_HAS_INLINES,
};

enum { LOCATION_ID = 1, LOCATION_MAPPING, LOCATION_ADDRESS, LOCATION_LINE };
enum { LINE_FUNCTION = 1, LINE_NUMBER };
enum { FUNCTION_ID = 1, FUNCTION_NAME, FUNCTION_SYSTEM_NAME, FUNCTION_FILE };

/* JIT code has one for each process, around all of it. */
struct mapping {
	struct mapping_key {
		const struct pl_object *object;
		const struct pl_mapping *recorded;	/* NULL for JIT code */
	} key;
	u64 start, limit;
	bool has_functions, has_lines;
};

struct function {
	struct function_key {
		u32 name, file;
	} key;
};

struct writer {
	const struct pl_profile *profile;
	const struct pl_export_options *options;
	struct pl_outfile *out;
	struct pl_diag *diag;
	z_stream gzip;
	struct pl_namer namer;

	struct pl_buffer body;			/* of the Profile, not yet compressed */
	struct pl_buffer message, part, text;	/* one in the body, one in that, and a string */
	struct pl_pool strings;
	struct pl_table mappings, functions;
	u32 *locations;		/* for each frame: its id where it was stopped, then as a call */
	u32 nr_locations;
	u32 *columns;		/* for each event with samples, its place among the values */
	u32 nr_columns;

	const struct pl_stack *labelled;	/* the last stack, and its thread's labels */
	struct pl_buffer labels;
};

static void put_number(struct pl_buffer *out, u32 field, u64 number)
{
	if (!number)
		return;
	pl_put8(out, field << 3);
	pl_put_uleb(out, number);
}

static void put_bytes(struct pl_buffer *out, u32 field, struct pl_bytes bytes)
{
	pl_put8(out, field << 3 | 2);
	pl_put_uleb(out, bytes.size);
	pl_put_bytes(out, bytes.data, bytes.size);
}

/* Empties @inner. */
static void put_message(struct pl_buffer *out, u32 field, struct pl_buffer *inner)
{
	put_bytes(out, field, pl_buffer_bytes(inner));
	out->failed |= inner->failed;
	inner->size = 0;
}

/* Takes what is in ->text. A failure sticks to the body. */
static u32 take_string(struct writer *writer)
{
	size_t known = writer->strings.items.nr;
	const char *text = pl_buffer_string(&writer->text);
	long number = pl_pool_add(&writer->strings, text, strlen(text));

	if (number == (long)known)
		put_message(&writer->body, PROFILE_STRING, &writer->text);
	writer->body.failed |= number < 0 || writer->text.failed;
	writer->text.size = 0;
	return number;
}

/* Readers reject a string that is not UTF-8. */
static u32 string(struct writer *writer, const char *text)
{
	pl_puts_safe(&writer->text, text);
	return take_string(writer);
}

static int compress_body(struct writer *writer, int flush)
{
	z_stream *gzip = &writer->gzip;
	int err = pl_buffer_status(&writer->body);
	u8 packed[16384];

	gzip->next_in = writer->body.data;
	gzip->avail_in = writer->body.size;
	writer->body.size = 0;
	for (gzip->avail_out = 0; !err && !gzip->avail_out;) {
		gzip->next_out = packed;
		gzip->avail_out = sizeof(packed);
		deflate(gzip, flush);
		err = pl_outfile_write(writer->out, packed, sizeof(packed) - gzip->avail_out,
				       writer->diag);
	}
	return err;
}

static void put_type(struct writer *writer, u32 field, const struct pl_event *event, bool by_count)
{
	const char *unit = pl_event_counts_time(event) && !by_count ? "nanoseconds" : "count";

	put_number(&writer->message, TYPE_NAME, string(writer, event->name));
	put_number(&writer->message, TYPE_UNIT, string(writer, unit));
	put_message(&writer->body, field, &writer->message);
}

static int put_types(struct writer *writer)
{
	const struct pl_profile *profile = writer->profile;

	pl_vec_for_each(event, &profile->session->events) {
		struct pl_weight total = profile->totals[(*event)->index];

		if (!total.count)
			continue;
		writer->columns[(*event)->index] = writer->nr_columns;
		put_type(writer, PROFILE_SAMPLE_TYPE, *event, writer->options->by_count);
		if (writer->nr_columns++)
			continue;
		put_number(&writer->body, PROFILE_DEFAULT_SAMPLE_TYPE,
			   string(writer, (*event)->name));
		put_type(writer, PROFILE_PERIOD_TYPE, *event, false);
		put_number(&writer->body, PROFILE_PERIOD, total.period / total.count);
	}
	if (writer->nr_columns > MAX_EVENTS)
		return pl_fail_limit(writer->diag,
				     "%s: %u events have samples, and a pprof file takes %u; choose one with --event",
				     profile->session->rec.file.path, writer->nr_columns,
				     MAX_EVENTS);
	return 0;
}

/* The date is known only if the recording ties its clock to the time of day. */
static void put_times(struct writer *writer)
{
	const struct pl_env *env = &writer->profile->session->rec.header.env;
	u64 first = env->sample_time.first, last = env->sample_time.last;

	if (last <= first)
		return;
	put_number(&writer->body, PROFILE_DURATION, last - first);
	if (env->clock.version == 1)
		put_number(&writer->body, PROFILE_TIME,
			   first + env->clock.wall_ns - env->clock.clock_ns);
}

static struct mapping *add_mapping(struct writer *writer, const struct pl_frame *frame)
{
	struct mapping_key key = {
		frame->object, frame->object->kind == PL_OBJECT_JIT ? NULL : frame->mapping,
	};
	struct mapping *mapping = pl_table_add(&writer->mappings, &key);

	if (!mapping)
		return NULL;
	if (key.recorded) {
		mapping->start = key.recorded->start;
		mapping->limit = key.recorded->end;
	} else {
		mapping->start = mapping->limit ? min(mapping->start, frame->ip) : frame->ip;
		mapping->limit = max(mapping->limit, frame->ip + 1);
	}
	return mapping;
}

/* pprof takes the first mapping for the program's, which is the first that a process maps. */
static int add_main_mapping(struct writer *writer)
{
	const struct pl_frame *first = NULL;

	pl_vec_for_each(frame, &writer->profile->frames) {
		if ((*frame)->object->kind == PL_OBJECT_NATIVE && (*frame)->dso &&
		    (!first || pl_moment_after(first->mapping->moment, (*frame)->mapping->moment)))
			first = *frame;
	}
	return !first || add_mapping(writer, first) ? 0 : -ENOMEM;
}

static void put_mapping(struct writer *writer, const struct mapping *mapping)
{
	const struct pl_object *object = mapping->key.object;
	struct pl_buffer *message = &writer->message;

	put_number(message, MAPPING_ID, pl_table_number(&writer->mappings, mapping) + 1);
	put_number(message, MAPPING_START, mapping->start);
	put_number(message, MAPPING_LIMIT, mapping->limit);
	put_number(message, MAPPING_OFFSET,
		   mapping->key.recorded ? mapping->key.recorded->pgoff : 0);
	put_number(message, MAPPING_FILE, string(writer, object->path));
	pl_put_build_id(&writer->text, &object->build_id);
	put_number(message, MAPPING_BUILD_ID, take_string(writer));
	put_number(message, MAPPING_HAS_FUNCTIONS, mapping->has_functions);
	put_number(message, MAPPING_HAS_FILES, mapping->has_lines);
	put_number(message, MAPPING_HAS_LINES, mapping->has_lines);
	put_number(message, MAPPING_HAS_INLINES, mapping->has_lines && writer->options->inlines);
	put_message(&writer->body, PROFILE_MAPPING, message);
}

/* Of the function whose name is in ->text. */
static int put_line(struct writer *writer, const struct pl_source_frame *source)
{
	struct function_key key = { take_string(writer) };
	size_t known = writer->functions.nr, id;
	struct pl_buffer *part = &writer->part;
	struct function *function;

	key.file = string(writer, source->file ?: "");
	function = pl_table_add(&writer->functions, &key);
	if (!function)
		return -ENOMEM;
	id = pl_table_number(&writer->functions, function) + 1;
	if (id > known) {
		/* No system name: pprof would take it for mangled, and cut what is in brackets. */
		put_number(part, FUNCTION_ID, id);
		put_number(part, FUNCTION_NAME, key.name);
		put_number(part, FUNCTION_FILE, key.file);
		put_message(&writer->body, PROFILE_FUNCTION, part);
	}
	put_number(part, LINE_FUNCTION, id);
	put_number(part, LINE_NUMBER, source->line);
	put_message(&writer->message, LOCATION_LINE, part);
	return 0;
}

static int put_lines(struct writer *writer, struct mapping *mapping, const struct pl_frame *frame,
		     bool is_call)
{
	struct pl_source_frame source[PL_MAX_INLINE_DEPTH];
	int err = 0, nr;

	source[0] = (struct pl_source_frame){};
	nr = pl_step_source(&writer->namer, frame, is_call, source, ARRAY_SIZE(source),
			    writer->diag);
	if (nr < 0)
		return nr;
	mapping->has_functions = true;
	mapping->has_lines |= nr > 0;
	for (int i = 0; !err && writer->options->inlines && i < nr - 1; i++) {
		pl_puts_safe(&writer->text, source[i].function ?: "??");
		err = put_line(writer, &source[i]);
	}
	pl_put_step_name(&writer->text, frame);
	return err ?: put_line(writer, &source[max(nr - 1, 0)]);
}

/* Code from a file that we lack stays bare, for a reader that can find the file by its build id. */
static bool is_left_bare(const struct pl_frame *frame)
{
	const char *path;

	return frame->object->kind == PL_OBJECT_NATIVE && frame->object->build_id.size &&
	       !pl_dso_code_path(frame->dso, &path);
}

static int put_location(struct writer *writer, const struct pl_frame *frame, bool is_call, u32 *id)
{
	struct mapping *mapping = add_mapping(writer, frame);
	int err;

	if (!mapping)
		return -ENOMEM;
	*id = ++writer->nr_locations;
	put_number(&writer->message, LOCATION_ID, *id);
	put_number(&writer->message, LOCATION_MAPPING,
		   pl_table_number(&writer->mappings, mapping) + 1);
	put_number(&writer->message, LOCATION_ADDRESS, frame->ip);
	err = is_left_bare(frame) ? 0 : put_lines(writer, mapping, frame, is_call);
	put_message(&writer->body, PROFILE_LOCATION, &writer->message);
	return err;
}

static void put_label(struct writer *writer, const char *key, u32 field, u64 value)
{
	put_number(&writer->part, LABEL_KEY, string(writer, key));
	put_number(&writer->part, field, value);
	put_message(&writer->labels, SAMPLE_LABEL, &writer->part);
}

static void label_thread(struct writer *writer, const struct pl_stack *stack)
{
	const struct pl_stack *last = writer->labelled;

	if (last && last->comm == stack->comm && last->pid == stack->pid && last->tid == stack->tid)
		return;
	writer->labelled = stack;
	writer->labels.size = 0;
	put_label(writer, "comm", LABEL_TEXT, string(writer, stack->comm));
	if (stack->pid > 0)
		put_label(writer, "pid", LABEL_NUMBER, stack->pid);
	if (stack->tid > 0)
		put_label(writer, "tid", LABEL_NUMBER, stack->tid);
}

/* @ids is for scratch. */
static int put_sample(struct writer *writer, const struct pl_profile_entry *entry,
		      struct pl_buffer *ids)
{
	const struct pl_profile *profile = writer->profile;
	struct pl_steps steps = pl_steps_of(profile, entry->stack);
	u32 column = writer->columns[entry->stack->event];

	for (u32 i = 0; i < steps.nr; i++) {
		u32 frame = pl_step(&steps, i);
		bool is_call = pl_step_is_call(profile, &steps, i);
		u32 *id = &writer->locations[2 * (size_t)frame + is_call];
		int err = *id ? 0 : put_location(writer, profile->frames.at[frame], is_call, id);

		if (err)
			return err;
		pl_put_uleb(ids, *id);
	}
	label_thread(writer, entry->stack);
	put_message(&writer->message, SAMPLE_LOCATIONS, ids);
	pl_put_fill(&writer->part, 0, column);
	pl_put_uleb(&writer->part, pl_export_value(writer->options, entry->weight));
	pl_put_fill(&writer->part, 0, writer->nr_columns - column - 1);
	put_message(&writer->message, SAMPLE_VALUES, &writer->part);
	pl_put_bytes(&writer->message, writer->labels.data, writer->labels.size);
	put_message(&writer->body, PROFILE_SAMPLE, &writer->message);
	return pl_buffer_status(&writer->labels);
}

static int put_profile(struct writer *writer)
{
	const struct pl_profile *profile = writer->profile;
	PL_SCOPED_BUFFER(ids);
	int err;

	string(writer, "");
	err = put_types(writer);
	put_times(writer);
	err = err ?: add_main_mapping(writer);
	for (size_t i = 0; !err && i < profile->entries.nr; i++) {
		err = put_sample(writer, &profile->entries.at[i], &ids);
		if (!err && writer->body.size >= PL_EXPORT_FLUSH_SIZE)
			err = compress_body(writer, Z_NO_FLUSH);
	}
	pl_table_for_each(struct mapping, mapping, &writer->mappings)
		put_mapping(writer, mapping);
	return err ?: compress_body(writer, Z_FINISH);
}

int pl_write_pprof(const struct pl_profile *profile, const struct pl_export_options *options,
		   struct pl_outfile *out, struct pl_diag *diag)
{
	u32 *locations __autofree = calloc(2 * (profile->frames.nr + 1), sizeof(u32));
	u32 *columns __autofree = calloc(profile->session->events.nr + 1, sizeof(u32));
	struct writer writer = {
		profile, options, out, diag,
		.namer = { &profile->session->frames },
		.mappings = PL_TABLE(struct mapping, key),
		.functions = PL_TABLE(struct function, key),
		.locations = locations,
		.columns = columns,
	};
	int err = pl_profile_check_samples(profile, diag);

	if (err)
		return err;
	if (!locations || !columns ||
	    deflateInit2(&writer.gzip, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW, 8,
			 Z_DEFAULT_STRATEGY))
		return -ENOMEM;
	err = put_profile(&writer);
	deflateEnd(&writer.gzip);
	pl_namer_free(&writer.namer);
	pl_buffer_free(&writer.body);
	pl_buffer_free(&writer.message);
	pl_buffer_free(&writer.part);
	pl_buffer_free(&writer.text);
	pl_buffer_free(&writer.labels);
	pl_pool_free(&writer.strings);
	pl_table_free(&writer.mappings);
	pl_table_free(&writer.functions);
	return err;
}
