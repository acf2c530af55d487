// SPDX-License-Identifier: GPL-2.0-only
/* pprof's profile.proto, gzipped. Repeated fields may come in any order, so it is streamed. */
#include "util/attach/file-names.h"
#include "util/base/gzip.h"
#include "util/base/text.h"
#include "util/hist/used-frames.h"
#include "util/output/export/internal.h"
#include "util/profile/time-filter.h"
#include "util/sample/describe.h"

/* Each sample has a value for each event. */
#define MAX_EVENTS	1024
#define LOOK_AHEAD	8

/* The places of the profile's sort keys. */
enum { KEY_COMM, KEY_PID, KEY_TID, NR_KEYS };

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

/* What each sample needs of a frame, close together. */
struct known_frame {
	u32 locations[2];	/* its id where it was stopped, and as a call; 0 until it has one */
	u8 cpumode;
};

/* A thread's labels, encoded. */
struct thread {
	struct pl_value key[NR_KEYS];
	size_t start, size;	/* in the writer's ->labels */
};

struct writer {
	const struct pl_profile *profile;
	const struct pl_export_options *options;
	struct pl_diag *diag;
	struct pl_namer namer;
	size_t next_stack;

	struct pl_buffer body;			/* of the Profile, not yet compressed */
	struct pl_buffer message, part, text;	/* one in the body, one in that, and a string */
	struct pl_buffer ids, labels;
	struct pl_pool strings;
	struct pl_table mappings, functions, threads;
	struct known_frame *frames;		/* by id */
	u32 nr_locations;
	u32 *columns;		/* for each event with samples, its place among the values */
	u32 nr_columns;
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

static void put_type(struct writer *writer, u32 field, const struct pl_profile_event *event,
		     bool by_count)
{
	const char *unit = pl_event_counts_time(event->event) && !by_count ? "nanoseconds" :
									     "count";

	put_number(&writer->message, TYPE_NAME, string(writer, event->name));
	put_number(&writer->message, TYPE_UNIT, string(writer, unit));
	put_message(&writer->body, field, &writer->message);
}

static int put_types(struct writer *writer)
{
	const struct pl_profile *profile = writer->profile;

	pl_vec_for_each(event, &profile->events) {
		struct pl_weight total = event->total;

		if (!total.count)
			continue;
		writer->columns[event->counts_as] = writer->nr_columns;
		put_type(writer, PROFILE_SAMPLE_TYPE, event, writer->options->by_count);
		if (writer->nr_columns++)
			continue;
		put_number(&writer->body, PROFILE_DEFAULT_SAMPLE_TYPE,
			   string(writer, event->name));
		put_type(writer, PROFILE_PERIOD_TYPE, event, false);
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
	struct pl_range all = { .first = env->sample_time.first, .last = env->sample_time.last };
	struct pl_range times = pl_session_clip_times(writer->profile->session, all);

	if (times.last <= times.first)
		return;
	put_number(&writer->body, PROFILE_DURATION, times.last - times.first);
	if (env->clock.version == 1)
		put_number(&writer->body, PROFILE_TIME,
			   times.first + env->clock.wall_ns - env->clock.clock_ns);
}

static struct mapping *add_mapping(struct writer *writer, const struct pl_frame *frame)
{
	struct mapping_key key = {
		.object = frame->object,
		.recorded = frame->object->kind == PL_OBJECT_JIT ? NULL : frame->mapping,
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

static bool is_in_program(const struct pl_frame *frame)
{
	return frame->object->kind == PL_OBJECT_NATIVE && frame->dso;
}

/* The program's own file is the first that its process maps, whether or not it has samples. */
static const struct pl_mapping *find_program(const struct pl_timeline *timeline,
					     const struct pl_mapping *sampled)
{
	const struct pl_mapping *first = sampled;
	s32 pid;

	pl_vec_for_each(mapping, &timeline->mappings) {
		if (mapping->process == sampled->process && mapping->kind == PL_MAPPING_FILE &&
		    mapping->is_executable && pl_moment_after(first->moment, mapping->moment) &&
		    !pl_is_dump_name(mapping->name, &pid))
			first = mapping;
	}
	return first;
}

/* pprof takes the first mapping for the program's. */
static int add_main_mapping(struct writer *writer, const struct pl_used_frames *used)
{
	const struct pl_frame *first = NULL;
	struct pl_place place = {};
	int err;

	pl_vec_for_each(id, &used->ids) {
		const struct pl_frame *frame = pl_profile_frame(writer->profile, *id);

		if (is_in_program(frame) &&
		    (!first || pl_moment_after(first->mapping->moment, frame->mapping->moment)))
			first = frame;
	}
	if (!first)
		return 0;
	place.mapping = find_program(&writer->profile->session->timeline, first->mapping);
	err = pl_frame_get(&writer->namer, place.mapping->process, place.mapping->start,
			   PERF_RECORD_MISC_USER, &place, false, &first, writer->diag);
	if (err)
		return err;
	return add_mapping(writer, first) ? 0 : -ENOMEM;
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
	struct function_key key = { .name = take_string(writer) };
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
	nr = pl_frame_positions(&writer->namer, frame, is_call, source, writer->diag);
	if (nr < 0)
		return nr;
	mapping->has_functions = true;
	mapping->has_lines |= nr > 0;
	for (int i = 0; !err && writer->options->inlines && i < nr - 1; i++) {
		pl_puts_safe(&writer->text, source[i].function ?: "??");
		err = put_line(writer, &source[i]);
	}
	pl_put_frame_name(&writer->text, frame);
	return err ?: put_line(writer, &source[max(nr - 1, 0)]);
}

/* Code from a file that we lack stays bare, for a reader that can find the file by its build id. */
static bool is_left_bare(const struct pl_frame *frame)
{
	return frame->object->kind == PL_OBJECT_NATIVE && frame->object->build_id.size &&
	       !pl_dso_has_names(frame->dso);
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

static const struct thread *find_thread(struct writer *writer, const struct pl_stack *stack)
{
	const struct pl_value *values = pl_stack_values(stack);
	struct thread *thread = pl_table_add(&writer->threads, values);
	s32 pid = values[KEY_PID].number, tid = values[KEY_TID].number;

	if (!thread || thread->size)
		return thread;
	thread->start = writer->labels.size;
	put_label(writer, "comm", LABEL_TEXT, string(writer, values[KEY_COMM].pointer));
	if (pid > 0)
		put_label(writer, "pid", LABEL_NUMBER, pid);
	if (tid > 0)
		put_label(writer, "tid", LABEL_NUMBER, tid);
	thread->size = writer->labels.size - thread->start;
	return writer->labels.failed ? NULL : thread;
}

static inline int put_location_id(struct writer *writer, u32 frame, bool is_call)
{
	u32 *id = &writer->frames[frame].locations[is_call];

	if (unlikely(!*id)) {
		int err = put_location(writer, pl_profile_frame(writer->profile, frame), is_call,
				       id);

		if (err)
			return err;
	}
	pl_put_uleb(&writer->ids, *id);
	return 0;
}

/* The first frame of @stack's chain that comes after the sample's own address. */
static u32 first_caller(const struct pl_profile *profile, const struct pl_stack *stack)
{
	if (!stack->depth)
		return 0;
	if (stack->chain[0] == stack->leaf)
		return 1;
	return pl_frames_hidden_by_leaf(pl_profile_frame(profile, stack->leaf),
					pl_profile_frame(profile, stack->chain[0]));
}

static int put_location_ids(struct writer *writer, const struct pl_stack *stack)
{
	int err = put_location_id(writer, stack->leaf, false);
	u8 cpumode = writer->frames[stack->leaf].cpumode;

	for (u32 i = first_caller(writer->profile, stack); !err && i < stack->depth; i++) {
		u32 frame = stack->chain[i];

		/* The first of the user's frames was stopped by the kernel, and made no call. */
		err = put_location_id(writer, frame, writer->frames[frame].cpumode == cpumode);
		cpumode = writer->frames[frame].cpumode;
	}
	return err;
}

static int put_sample(struct writer *writer, const struct pl_stack *stack)
{
	u32 column = writer->columns[stack->event];
	int err = put_location_ids(writer, stack);
	const struct thread *thread;

	if (err)
		return err;
	thread = find_thread(writer, stack);
	if (!thread)
		return -ENOMEM;
	put_message(&writer->message, SAMPLE_LOCATIONS, &writer->ids);
	pl_put_fill(&writer->part, 0, column);
	pl_put_uleb(&writer->part, pl_export_value(writer->options, stack->weight));
	pl_put_fill(&writer->part, 0, writer->nr_columns - column - 1);
	put_message(&writer->message, SAMPLE_VALUES, &writer->part);
	pl_put_bytes(&writer->message, writer->labels.data + thread->start, thread->size);
	put_message(&writer->body, PROFILE_SAMPLE, &writer->message);
	return 0;
}

static int produce_block(void *context, struct pl_buffer *block, struct pl_diag *diag)
{
	struct writer *writer = context;
	const struct pl_stacks *stacks = &writer->profile->stacks;
	struct pl_buffer empty = *block;
	int err = 0;

	writer->diag = diag;
	while (!err && writer->next_stack < stacks->nr && writer->body.size < PL_GZIP_BLOCK_SIZE) {
		pl_stack_prefetch(stacks->at[min(writer->next_stack + LOOK_AHEAD, stacks->nr - 1)]);
		err = put_sample(writer, stacks->at[writer->next_stack++]);
	}
	if (writer->next_stack == stacks->nr) {
		pl_table_for_each(struct mapping, mapping, &writer->mappings)
			put_mapping(writer, mapping);
	}
	*block = writer->body;
	writer->body = empty;
	return err ?: writer->next_stack < stacks->nr;
}

static int start_profile(struct writer *writer)
{
	const struct pl_profile *profile = writer->profile;
	PL_SCOPED_USED_FRAMES(used);
	int err;

	writer->frames = calloc(pl_profile_nr_ids(profile), sizeof(*writer->frames));
	writer->columns = calloc(profile->events.nr, sizeof(*writer->columns));
	if (!writer->frames || !writer->columns || pl_used_frames_list(&used, profile, PL_NO_EVENT))
		return -ENOMEM;
	pl_vec_for_each(id, &used.ids)
		writer->frames[*id].cpumode = pl_profile_frame(profile, *id)->cpumode;
	string(writer, "");
	err = put_types(writer);
	put_times(writer);
	return err ?: add_main_mapping(writer, &used);
}

static void free_writer(struct writer *writer)
{
	pl_namer_free(&writer->namer);
	pl_buffer_free(&writer->body);
	pl_buffer_free(&writer->message);
	pl_buffer_free(&writer->part);
	pl_buffer_free(&writer->text);
	pl_buffer_free(&writer->ids);
	pl_buffer_free(&writer->labels);
	pl_pool_free(&writer->strings);
	pl_table_free(&writer->mappings);
	pl_table_free(&writer->functions);
	pl_table_free(&writer->threads);
	free(writer->frames);
	free(writer->columns);
}

int pl_write_pprof(const struct pl_profile *profile, const struct pl_export_options *options,
		   struct pl_outfile *out, struct pl_diag *diag)
{
	struct writer writer __cleanup(free_writer) = {
		.profile = profile,
		.options = options,
		.diag = diag,
		.namer.frames = &profile->session->frames,
		.mappings = PL_TABLE(struct mapping, key),
		.functions = PL_TABLE(struct function, key),
		.threads = PL_TABLE(struct thread, key),
	};
	int err = pl_profile_check_samples(profile, diag);

	err = err ?: start_profile(&writer);
	return err ?: pl_gzip_write(out, produce_block, &writer, diag);
}
