// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>

#include "util/base/text.h"
#include "util/jitdump/position.h"
#include "util/profile/frames.h"
#include "util/runtime/tiers.h"
#include "util/symbol/demangle.h"

#define MAX_NAME_PREFIX	64
#define FRAME_KEY_SIZE	offsetof(struct pl_frame, object)

struct known_frame {
	u8 key[FRAME_KEY_SIZE];
	const struct pl_frame *frame;
};

void pl_frames_init(struct pl_frames *frames, const struct pl_timeline *timeline,
		    struct pl_map_dsos *dsos)
{
	*frames = (struct pl_frames){
		.timeline = timeline,
		.dsos = dsos,
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.by_key = PL_TABLE(struct known_frame, key),
	};
}

void pl_frames_free(struct pl_frames *frames)
{
	pl_vec_for_each(frame, &frames->by_id)
		free(*frame);
	pl_vec_free(&frames->by_id);
	pl_table_free(&frames->by_key);
	pl_pool_free(&frames->strings);
	pl_pool_free(&frames->objects);
	pl_pool_free(&frames->symbols);
}

void pl_namer_free(struct pl_namer *namer)
{
	pl_jit_reader_free(&namer->reader);
	pl_buffer_free(&namer->name);
	pl_buffer_free(&namer->text);
}

/* The lock is held only for moments like this one, so that files load in parallel. */
static const void *intern(struct pl_frames *frames, struct pl_pool *pool, const void *data,
			  size_t size)
{
	const void *copy;
	long number;

	pthread_mutex_lock(&frames->lock);
	number = pl_pool_add(pool, data, size);
	copy = number < 0 ? NULL : pool->items.at[number].data;
	pthread_mutex_unlock(&frames->lock);
	return copy;
}

const char *pl_frames_string(struct pl_frames *frames, const char *text)
{
	return intern(frames, &frames->strings, text, strlen(text));
}

/* Takes the text out of @buffer. */
static const char *intern_text(struct pl_frames *frames, struct pl_buffer *buffer)
{
	const char *text = pl_buffer_string(buffer);

	buffer->size = 0;
	return buffer->failed ? NULL : pl_frames_string(frames, text);
}

static int set_object(struct pl_frames *frames, struct pl_frame *frame, enum pl_object_kind kind,
		      const char *path, const char *name)
{
	struct pl_object object = { .kind = kind };

	if (!path || !name)
		return -ENOMEM;
	object.path = pl_frames_string(frames, path);
	object.name = pl_frames_string(frames, name);
	if (frame->dso && frame->mapping)
		object.build_id = pl_map_build_id(frames->dsos, frame->mapping);
	if (object.path && object.name)
		frame->object = intern(frames, &frames->objects, &object, sizeof(object));
	return frame->object ? 0 : -ENOMEM;
}

void pl_put_pack_name(struct pl_buffer *out, const char *comm)
{
	for (size_t i = 0; comm && comm[i] && i < MAX_NAME_PREFIX; i++)
		pl_putc(out, isalnum((u8)comm[i]) || (i && strchr(".-+", comm[i])) ? comm[i] : '_');
	pl_puts(out, comm && *comm ? "-jit.so" : "jit.so");
}

/* Named like the pack that inject would write, which other tools take for JIT code. */
static int set_dump_object(struct pl_namer *namer, struct pl_frame *frame, s32 pid,
			   const struct pl_process *process)
{
	const char *path;
	size_t start;

	pl_printf(&namer->text, "/jitted-%d/", pid);
	start = namer->text.size;
	pl_put_pack_name(&namer->text, process->comm);
	path = intern_text(namer->frames, &namer->text);
	return set_object(namer->frames, frame, PL_OBJECT_JIT, path, path ? path + start : NULL);
}

/* perf's names for anonymous code, whether or not there is such a map. */
static int set_map_object(struct pl_frames *frames, struct pl_frame *frame)
{
	char path[32], name[32];

	snprintf(path, sizeof(path), "/tmp/perf-%d.map", frame->jit_pid);
	snprintf(name, sizeof(name), "[JIT] tid %d", frame->jit_pid);
	return set_object(frames, frame, PL_OBJECT_JIT, path, name);
}

static int set_symbol(struct pl_namer *namer, struct pl_frame *frame, const char *name,
		       const void *scope, u64 start)
{
	struct pl_frames *frames = namer->frames;
	struct pl_frame_symbol symbol = { .scope = scope, .start = start };

	if (frames->merge_tiers && frame->object->kind == PL_OBJECT_JIT) {
		pl_put_without_tier(&namer->text, name);
		symbol = (struct pl_frame_symbol){
			intern_text(frames, &namer->text), .scope = frame->object->name,
		};
	} else {
		symbol.name = pl_frames_string(frames, name);
	}
	if (symbol.name)
		frame->symbol = intern(frames, &frames->symbols, &symbol, sizeof(symbol));
	return frame->symbol ? 0 : -ENOMEM;
}

static int find_symbol(struct pl_namer *namer, struct pl_frame *frame)
{
	struct pl_symbol symbol;
	int ret = frame->dso ? pl_dso_symbol(frame->dso, frame->place, &symbol) : -ENOMEM;

	if (ret <= 0)
		return ret;
	frame->offset = frame->place - symbol.start;
	frame->size = symbol.size;
	return set_symbol(namer, frame, symbol.name, frame->object->name, symbol.start);
}

static int name_jit_code(struct pl_namer *namer, const struct pl_process *process,
			 struct pl_frame *frame, struct pl_diag *diag)
{
	const struct pl_function *function = frame->function;
	struct pl_frames *frames = namer->frames;
	bool is_map = function->source->is_map;
	const char *name;
	int err = is_map ? set_map_object(frames, frame) :
			   set_dump_object(namer, frame, frame->jit_pid, process);

	frame->offset = frame->ip - function->addr;
	frame->size = function->size;
	err = err ?: pl_jit_reader_read(&namer->reader, function, 0, diag);
	if (err)
		return err;
	name = namer->reader.name;
	namer->name.size = 0;
	if (frames->demangle && !is_map && pl_demangle(&namer->name, name))
		name = pl_buffer_string(&namer->name);
	return pl_buffer_status(&namer->name) ?:
	       set_symbol(namer, frame, name, function->source,
			   is_map ? function->addr : function->load);
}

/* "[nf_nat]" for "/lib/modules/6.1/nf-nat.ko.xz". */
static const char *kernel_module_name(struct pl_namer *namer, const char *path)
{
	const char *base = pl_basename(path), *end = strstr(base, ".ko");

	if (!end)
		return base;
	pl_putc(&namer->text, '[');
	for (; base < end; base++)
		pl_putc(&namer->text, *base == '-' ? '_' : *base);
	pl_putc(&namer->text, ']');
	return intern_text(namer->frames, &namer->text);
}

static int set_unknown_object(struct pl_frames *frames, struct pl_frame *frame)
{
	frame->dso = NULL;
	frame->object = NULL;
	return set_object(frames, frame, PL_OBJECT_UNKNOWN, "[unknown]", "[unknown]");
}

static int name_kernel_code(struct pl_namer *namer, struct pl_frame *frame)
{
	const struct pl_mapping *mapping = frame->mapping;
	struct pl_frames *frames = namer->frames;
	int err;

	if (mapping && mapping->kind == PL_MAPPING_KSYMBOL) {
		frame->offset = frame->ip - mapping->start;
		frame->size = mapping->end - mapping->start;
		return set_object(frames, frame, PL_OBJECT_KERNEL, mapping->name, mapping->name) ?:
		       set_symbol(namer, frame, mapping->name, NULL, mapping->start);
	}
	if (mapping && pl_map_is_module(mapping)) {
		bool has_id = pl_map_build_id(frames->dsos, mapping).size;
		const char *name = kernel_module_name(namer, mapping->name);

		frame->dso = pl_map_dso(frames->dsos, mapping);
		return set_object(frames, frame, PL_OBJECT_KERNEL,
				  has_id ? mapping->name : name, name) ?:
		       find_symbol(namer, frame);
	}
	frame->dso = pl_map_kernel_dso(frames->dsos);
	err = set_object(frames, frame, PL_OBJECT_KERNEL, PL_KERNEL_NAME, PL_KERNEL_NAME) ?:
	      find_symbol(namer, frame);
	return err || mapping || frame->symbol ? err : set_unknown_object(frames, frame);
}

static int name_file_code(struct pl_namer *namer, const struct pl_process *process,
			  struct pl_frame *frame)
{
	const struct pl_mapping *mapping = frame->mapping;
	const char *name = pl_basename(mapping->name);
	bool is_jit = mapping->kind == PL_MAPPING_INJECTED;
	struct pl_frames *frames = namer->frames;
	int err;

	if (mapping->kind == PL_MAPPING_ANON)
		return set_object(frames, frame, PL_OBJECT_NATIVE, mapping->name, name);
	frame->dso = pl_map_dso(frames->dsos, mapping);
	frame->place = pl_map_place(mapping, frame->ip);
	/* perf's inject gives each compilation a file, which would keep them apart. */
	if (is_jit && frames->merge_tiers && pl_starts_with(name, "jitted-"))
		err = set_dump_object(namer, frame, mapping->process->pid, process);
	else
		err = set_object(frames, frame, is_jit ? PL_OBJECT_JIT : PL_OBJECT_NATIVE,
				 mapping->name, name);
	return err ?: find_symbol(namer, frame);
}

static int name_frame(struct pl_namer *namer, const struct pl_process *process,
		      struct pl_frame *frame, struct pl_diag *diag)
{
	frame->place = frame->ip;
	if (frame->function)
		return name_jit_code(namer, process, frame, diag);
	if (frame->cpumode == PERF_RECORD_MISC_KERNEL)
		return name_kernel_code(namer, frame);
	if (frame->mapping)
		return name_file_code(namer, process, frame);
	return frame->jit_pid ? set_map_object(namer->frames, frame) :
				set_unknown_object(namer->frames, frame);
}

static const struct pl_frame *find_known(struct pl_frames *frames, const struct pl_frame *key)
{
	const struct known_frame *known;
	const struct pl_frame *frame;

	pthread_mutex_lock(&frames->lock);
	known = pl_table_find(&frames->by_key, key);
	frame = known ? known->frame : NULL;
	pthread_mutex_unlock(&frames->lock);
	return frame;
}

static const struct pl_frame *store(struct pl_frames *frames, struct pl_frame *frame)
{
	struct pl_frame *copy = malloc(sizeof(*copy));

	if (!copy || pl_vec_push(&frames->by_id, copy)) {
		free(copy);
		return NULL;
	}
	*copy = *frame;
	copy->id = frames->by_id.nr - 1;
	return copy;
}

/* Another thread may have been quicker: then its frame is the one. */
static const struct pl_frame *publish(struct pl_frames *frames, struct pl_frame *frame)
{
	const struct pl_frame *published = NULL;
	struct known_frame *known;

	pthread_mutex_lock(&frames->lock);
	known = pl_table_add(&frames->by_key, frame);
	if (known) {
		known->frame = known->frame ?: store(frames, frame);
		published = known->frame;
	}
	pthread_mutex_unlock(&frames->lock);
	return published;
}

/* From the function that was compiled inwards, so that each can point at its caller. */
static const struct pl_frame *publish_inlined(struct pl_frames *frames, struct pl_frame *frame)
{
	struct pl_source_frame source[PL_MAX_INLINE_DEPTH];
	const struct pl_frame_symbol *host = frame->symbol;
	int nr = pl_dso_source(frame->dso, frame->place, source, ARRAY_SIZE(source));

	if (nr < 0)
		return NULL;
	for (frame->level = max(nr - 1, 0); ; frame->level--) {
		struct pl_frame_symbol symbol = { .host = host };

		frame->outer = publish(frames, frame);
		if (!frame->outer || !frame->level)
			return frame->outer;
		symbol.name = pl_frames_string(frames, source[frame->level - 1].function ?: "??");
		frame->symbol = intern(frames, &frames->symbols, &symbol, sizeof(symbol));
		if (!symbol.name || !frame->symbol)
			return NULL;
	}
}

int pl_frames_widen(struct pl_frames *frames, u64 *ip, struct pl_place *place)
{
	const struct pl_mapping *mapping = place->mapping;
	struct pl_span whole = PL_WHOLE_SPAN;
	struct pl_symbol symbol;
	struct pl_dso *dso;
	u64 in_file;
	int ret;

	if (place->function) {
		*ip = place->function->addr;
		return 1;
	}
	if (!mapping || mapping->kind == PL_MAPPING_ANON ||
	    mapping->process == &frames->timeline->kernel)
		return 0;
	in_file = pl_map_place(mapping, *ip);
	dso = pl_map_dso(frames->dsos, mapping);
	ret = dso ? pl_dso_symbol(dso, in_file, &symbol) : -ENOMEM;
	if (ret <= 0 || in_file - symbol.start >= symbol.sole_size || in_file - symbol.start > *ip)
		return min(ret, 0);
	*ip -= in_file - symbol.start;
	whole.start = *ip;
	whole.end = *ip + min(symbol.sole_size, UINT64_MAX - *ip);
	pl_span_narrow(&place->span, &whole);
	return 1;
}

int pl_frame_get(struct pl_namer *namer, const struct pl_process *process, u64 ip, u8 cpumode,
		 const struct pl_place *place, bool expand, const struct pl_frame **found,
		 struct pl_diag *diag)
{
	const struct pl_mapping *mapping = place->mapping;
	struct pl_frame frame = {
		ip, mapping, place->function, 0, cpumode, place->status, expand,
	};
	int err;

	/* JITs map their memory again and again, which changes nothing that we show. */
	if (cpumode != PERF_RECORD_MISC_KERNEL &&
	    (frame.function ||
	     (mapping && mapping->kind == PL_MAPPING_ANON && mapping->is_executable))) {
		frame.jit_pid = process->pid;
		frame.expanded = false;
		if (mapping && mapping->kind == PL_MAPPING_ANON)
			frame.mapping = NULL;
	}
	*found = find_known(namer->frames, &frame);
	if (*found)
		return 0;
	err = name_frame(namer, process, &frame, diag);
	if (err)
		return err;
	*found = frame.expanded && frame.dso && frame.symbol ?
		 publish_inlined(namer->frames, &frame) : publish(namer->frames, &frame);
	return *found ? 0 : -ENOMEM;
}

static int jit_source(struct pl_namer *namer, const struct pl_frame *frame,
		      struct pl_source_frame *source, struct pl_diag *diag)
{
	struct pl_jit_position position;
	int ret = pl_jit_positions(&namer->reader, frame->function, frame->offset, 0, &position, 1,
				   diag);

	if (ret <= 0)
		return ret;
	*source = (struct pl_source_frame){
		.function = frame->symbol->name,
		.file = pl_frames_string(namer->frames, position.file),
		.line = position.line,
	};
	return source->file ? 1 : -ENOMEM;
}

int pl_frame_source(struct pl_namer *namer, const struct pl_frame *frame,
		    struct pl_source_frame *source, size_t max, struct pl_diag *diag)
{
	struct pl_source_frame all[PL_MAX_INLINE_DEPTH];
	int nr;

	if (frame->function)
		return jit_source(namer, frame, source, diag);
	if (!frame->dso)
		return 0;
	nr = pl_dso_source(frame->dso, frame->place, all, min(frame->level + max, ARRAY_SIZE(all)));
	if (nr <= frame->level)
		return min(nr, 0);
	memcpy(source, all + frame->level, (nr - frame->level) * sizeof(*source));
	return nr - frame->level;
}

int pl_put_frame_line(struct pl_namer *namer, const struct pl_frame *frame, struct pl_buffer *out,
		      unsigned int flags, struct pl_diag *diag)
{
	struct pl_source_frame source;
	u64 address = frame->place;
	int ret = pl_frame_source(namer, frame, &source, 1, diag);

	if (ret < 0)
		return ret;
	if (ret && source.file) {
		pl_puts_safe(out,
			     flags & PL_LINE_FULL_PATH ? source.file : pl_basename(source.file));
		pl_printf(out, ":%u", source.line);
	} else if (frame->object->kind == PL_OBJECT_UNKNOWN) {
		pl_puts(out, "??:0");
	} else if (frame->symbol && (flags & PL_LINE_OR_SYMBOL)) {
		pl_puts_safe(out, frame->symbol->name);
		pl_printf(out, "+%" PRIu64, frame->offset);
	} else {
		if (frame->dso && frame->object->kind != PL_OBJECT_KERNEL)
			ret = pl_dso_address(frame->dso, frame->place, &address);
		pl_puts_safe(out, frame->object->name);
		pl_printf(out, "[%" PRIx64 "]", address);
	}
	return min(ret, 0);
}
