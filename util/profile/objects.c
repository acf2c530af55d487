// SPDX-License-Identifier: GPL-2.0-only
/* Which shared object an address lies in, and what perf calls that. */
#include <ctype.h>

#include "util/base/hash.h"
#include "util/base/text.h"
#include "util/profile/internal.h"

#define MAX_NAME_PREFIX	64
#define NR_RECENT	256

#define PACK_FOLDER	"/jitted-"
#define MAP_PREFIX	"/tmp/perf-"

/* Each kind of code has its own way to an object. */
enum code_kind { IN_NOTHING, IN_DUMP, IN_MAP, IN_ANONYMOUS_CODE, IN_FILE, IN_KERNEL };

/* Finding an object takes several locks, so each namer remembers the ones that it met last. */
struct pl_recent_objects {
	struct recent_object {
		enum code_kind kind;
		const struct pl_process *process;
		const struct pl_mapping *mapping;
		const struct pl_object *object;		/* NULL while the entry is free */
		struct pl_dso *dso;
	} at[NR_RECENT];
};

static const struct pl_object *make_object(struct pl_frames *frames, struct pl_object object,
					   const char *path, const char *name)
{
	if (!path || !name)
		return NULL;
	object.path = pl_frames_string(frames, path);
	object.name = pl_frames_string(frames, name);
	return object.path && object.name ? pl_frames_object(frames, &object) : NULL;
}

static const struct pl_object *unknown_object(struct pl_frames *frames)
{
	const struct pl_object object = { .kind = PL_OBJECT_UNKNOWN };

	return make_object(frames, object, "[unknown]", "[unknown]");
}

void pl_put_pack_name(struct pl_buffer *out, const char *comm)
{
	for (size_t i = 0; comm && comm[i] && i < MAX_NAME_PREFIX; i++)
		pl_putc(out, isalnum((u8)comm[i]) || (i && strchr(".-+", comm[i])) ? comm[i] : '_');
	pl_puts(out, comm && *comm ? "-jit.so" : "jit.so");
}

/* It is named like the pack that inject would write, which other tools take for JIT code. */
static const struct pl_object *dump_object(struct pl_namer *namer, s32 pid, const char *comm,
					   bool is_shared)
{
	struct pl_object object = { .kind = PL_OBJECT_JIT };
	const char *path;

	pl_puts(&namer->text, PACK_FOLDER);
	if (is_shared)
		object.pid_at = strlen(PACK_FOLDER);
	else
		pl_put_int(&namer->text, pid, 0);
	pl_putc(&namer->text, '/');
	pl_put_pack_name(&namer->text, comm);
	path = pl_frames_take_string(namer->frames, &namer->text);
	return path ? make_object(namer->frames, object, path, pl_basename(path)) : NULL;
}

/* These are perf's names for anonymous code, whether or not there is such a map. */
static const struct pl_object *map_object(struct pl_frames *frames, s32 pid, bool is_shared)
{
	struct pl_object object = { .kind = PL_OBJECT_JIT };
	char path[32], name[32];

	if (is_shared) {
		object.pid_at = strlen(MAP_PREFIX);
		return make_object(frames, object, MAP_PREFIX ".map", "[JIT]");
	}
	snprintf(path, sizeof(path), MAP_PREFIX "%d.map", pid);
	snprintf(name, sizeof(name), "[JIT] tid %d", pid);
	return make_object(frames, object, path, name);
}

/* Gives "[nf_nat]" for "/lib/modules/6.1/nf-nat.ko.xz". */
static const char *kernel_module_name(struct pl_namer *namer, const char *path)
{
	const char *base = pl_basename(path), *end = strstr(base, ".ko");

	if (!end)
		return base;
	pl_putc(&namer->text, '[');
	for (; base < end; base++)
		pl_putc(&namer->text, *base == '-' ? '_' : *base);
	pl_putc(&namer->text, ']');
	return pl_frames_take_string(namer->frames, &namer->text);
}

static const struct pl_object *kernel_object(struct pl_namer *namer, struct recent_object *recent)
{
	const struct pl_mapping *mapping = recent->mapping;
	struct pl_object object = { .kind = PL_OBJECT_KERNEL };
	const char *path = PL_KERNEL_NAME, *name = PL_KERNEL_NAME;
	struct pl_frames *frames = namer->frames;

	if (mapping && mapping->kind == PL_MAPPING_KSYMBOL)
		return make_object(frames, object, mapping->name, mapping->name);
	if (mapping)
		object.build_id = pl_map_build_id(frames->dsos, mapping);
	if (mapping && pl_map_is_module(mapping)) {
		name = kernel_module_name(namer, mapping->name);
		path = object.build_id.size ? mapping->name : name;
		recent->dso = pl_map_dso(frames->dsos, mapping);
	} else {
		recent->dso = pl_map_kernel_dso(frames->dsos);
	}
	return recent->dso ? make_object(frames, object, path, name) : NULL;
}

static const struct pl_object *file_object(struct pl_namer *namer, struct recent_object *recent)
{
	const struct pl_mapping *mapping = recent->mapping;
	struct pl_object object = { .kind = PL_OBJECT_NATIVE };
	const char *name = pl_basename(mapping->name);
	struct pl_frames *frames = namer->frames;

	if (mapping->kind == PL_MAPPING_ANON)
		return make_object(frames, object, mapping->name, name);
	recent->dso = pl_map_dso(frames->dsos, mapping);
	if (!recent->dso)
		return NULL;
	if (mapping->kind == PL_MAPPING_INJECTED) {
		/* perf's inject gives each compilation a file, which would keep tiers apart. */
		if (frames->merge_tiers && pl_starts_with(name, "jitted-"))
			return dump_object(namer, mapping->process->pid, recent->process->comm,
					   false);
		object.kind = PL_OBJECT_JIT;
		object.has_inlines = strstr(mapping->name, PL_INLINES_MARK);
	}
	object.build_id = pl_map_build_id(frames->dsos, mapping);
	return make_object(frames, object, mapping->name, name);
}

static const struct pl_object *find_object(struct pl_namer *namer, struct recent_object *recent)
{
	const struct pl_process *process = recent->process;

	switch (recent->kind) {
	case IN_DUMP:
		return dump_object(namer, process->pid, process->comm,
				   namer->sharing & PL_SHARE_PROCESSES);
	case IN_MAP:
		return map_object(namer->frames, process->pid, namer->sharing & PL_SHARE_MAPS);
	case IN_ANONYMOUS_CODE:
		return map_object(namer->frames, process->pid, false);
	case IN_FILE:
		return file_object(namer, recent);
	case IN_KERNEL:
		return kernel_object(namer, recent);
	case IN_NOTHING:
	default:
		return unknown_object(namer->frames);
	}
}

static enum code_kind kind_of(const struct pl_frame *frame)
{
	const struct pl_mapping *mapping = frame->mapping;

	if (frame->function)
		return frame->function->source->is_map ? IN_MAP : IN_DUMP;
	if (frame->cpumode == PERF_RECORD_MISC_KERNEL)
		return IN_KERNEL;
	if (!mapping)
		return IN_NOTHING;
	if (mapping->kind == PL_MAPPING_ANON && mapping->is_executable)
		return IN_ANONYMOUS_CODE;
	return IN_FILE;
}

static const struct recent_object *recall(struct pl_namer *namer, enum code_kind kind,
					  const struct pl_process *process,
					  const struct pl_mapping *mapping)
{
	u64 hash = pl_hash_word(kind + (uintptr_t)process, (uintptr_t)mapping * 8);
	struct recent_object *recent;

	if (!namer->recent)
		namer->recent = calloc(1, sizeof(*namer->recent));
	if (!namer->recent)
		return NULL;
	recent = &namer->recent->at[(hash >> 32) % NR_RECENT];
	if (recent->object && recent->kind == kind && recent->process == process &&
	    recent->mapping == mapping)
		return recent;
	*recent = (struct recent_object){ .kind = kind, .process = process, .mapping = mapping };
	recent->object = find_object(namer, recent);
	return recent->object ? recent : NULL;
}

/* Outside all of its mappings, an address is the kernel's only if kallsyms has a name for it. */
static int check_kernel_address(struct pl_frames *frames, struct pl_frame *frame)
{
	struct pl_symbol symbol;
	int ret = pl_dso_symbol(frame->dso, frame->place, &symbol);

	if (ret)
		return min(ret, 0);
	frame->dso = NULL;
	frame->object = unknown_object(frames);
	return frame->object ? 0 : -ENOMEM;
}

int pl_find_object(struct pl_namer *namer, const struct pl_process *process, struct pl_frame *frame)
{
	enum code_kind kind = kind_of(frame);
	bool is_jit = kind == IN_DUMP || kind == IN_MAP || kind == IN_ANONYMOUS_CODE;
	const struct recent_object *recent = recall(namer, kind, process,
						    is_jit ? NULL : frame->mapping);

	if (!recent)
		return -ENOMEM;
	frame->object = recent->object;
	frame->dso = recent->dso;
	frame->place = frame->ip;
	if (kind == IN_FILE && frame->dso)
		frame->place = pl_map_place(frame->mapping, frame->ip);
	if (is_jit && !frame->object->pid_at)
		frame->jit_pid = process->pid;
	/* A JIT maps its memory again and again, which changes nothing that we show. */
	if (is_jit && frame->mapping && frame->mapping->kind == PL_MAPPING_ANON)
		frame->mapping = NULL;
	if (kind == IN_KERNEL && !frame->mapping)
		return check_kernel_address(namer->frames, frame);
	return 0;
}

void pl_put_object_path(struct pl_buffer *out, const struct pl_object *object, s32 pid)
{
	if (object->pid_at) {
		pl_put_bytes(out, object->path, object->pid_at);
		pl_put_int(out, pid, 0);
	}
	pl_puts_safe(out, object->path + object->pid_at);
}
