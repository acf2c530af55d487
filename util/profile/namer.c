// SPDX-License-Identifier: GPL-2.0-only
/* Makes the frame of an address: finds its symbol, and the functions that were inlined there. */
#include "util/base/text.h"
#include "util/profile/internal.h"
#include "util/runtime/tiers.h"
#include "util/symbol/demangle.h"

void pl_namer_free(struct pl_namer *namer)
{
	pl_jit_reader_free(&namer->reader);
	pl_buffer_free(&namer->name);
	pl_buffer_free(&namer->text);
	free(namer->recent);
	namer->recent = NULL;
}

static int set_symbol(struct pl_namer *namer, struct pl_frame *frame, const char *name,
		      const void *scope, u64 start)
{
	struct pl_frames *frames = namer->frames;
	struct pl_frame_symbol symbol = {};

	if (frames->merge_tiers && frame->object->kind == PL_OBJECT_JIT) {
		pl_put_without_tier(&namer->text, name);
		symbol.name = pl_frames_take_string(frames, &namer->text);
		symbol.scope = frame->object->name;
	} else {
		symbol.name = pl_frames_string(frames, name);
		symbol.scope = scope;
		symbol.start = start;
	}
	if (symbol.name)
		frame->symbol = pl_frames_symbol(frames, &symbol);
	return frame->symbol ? 0 : -ENOMEM;
}

static int name_jit_code(struct pl_namer *namer, struct pl_frame *frame, struct pl_diag *diag)
{
	const struct pl_function *function = frame->function;
	bool is_map = function->source->is_map;
	int err = pl_jit_reader_read(&namer->reader, function, 0, diag);
	const char *name = namer->reader.name;

	if (err)
		return err;
	frame->offset = frame->ip - function->addr;
	frame->size = function->size;
	namer->name.size = 0;
	if (namer->frames->demangle && !is_map && pl_demangle(&namer->name, name))
		name = pl_buffer_string(&namer->name);
	if (namer->name.failed)
		return -ENOMEM;
	return set_symbol(namer, frame, name, function->source,
			  is_map ? function->addr : function->load);
}

static int add_signature(struct pl_namer *namer, struct pl_frame *frame, const char *linkage_name)
{
	struct pl_frame_symbol symbol = *frame->symbol;
	struct pl_frames *frames = namer->frames;
	const char *signature;

	if (!pl_demangle_signature(&namer->text, linkage_name))
		return 0;
	if (pl_ends_with(symbol.name, "@plt"))
		pl_puts(&namer->text, "@plt");
	signature = pl_frames_take_string(frames, &namer->text);
	if (!signature)
		return -ENOMEM;
	symbol.alias = frames->signatures == PL_SIGNATURES_AS_NAMES ? symbol.name : signature;
	if (frames->signatures == PL_SIGNATURES_AS_NAMES)
		symbol.name = signature;
	frame->symbol = pl_frames_symbol(frames, &symbol);
	return frame->symbol ? 0 : -ENOMEM;
}

static int name_file_code(struct pl_namer *namer, struct pl_frame *frame)
{
	struct pl_symbol symbol;
	int ret = pl_dso_symbol(frame->dso, frame->place, &symbol);

	if (ret <= 0)
		return ret;
	frame->offset = frame->place - symbol.start;
	frame->size = symbol.size;
	ret = set_symbol(namer, frame, symbol.name, frame->object->name, symbol.start);
	if (ret || !namer->frames->signatures || !namer->frames->demangle)
		return ret;
	return add_signature(namer, frame, symbol.linkage_name);
}

/* Two kinds of address are no code, but say what a stack lacks. */
static int name_mark(struct pl_namer *namer, struct pl_frame *frame)
{
	const struct pl_evlist *evlist = &namer->frames->timeline->rec->header.evlist;
	char name[32];

	if (frame->ip >> 32 == PL_CHAIN_THREAD_MARK >> 32) {
		snprintf(name, sizeof(name), "[thread %d]", (s32)frame->ip);
		return set_symbol(namer, frame, name, NULL, frame->ip);
	}
	if (frame->ip != PL_CHAIN_TRUNCATED)
		return 0;
	pl_vec_for_each(event, &evlist->events) {
		if (pl_attr_was_unwound(&(*event)->attr))
			return set_symbol(namer, frame, "[truncated]", NULL, frame->ip);
	}
	return 0;
}

static int name_code(struct pl_namer *namer, struct pl_frame *frame, struct pl_diag *diag)
{
	const struct pl_mapping *mapping = frame->mapping;

	if (frame->function)
		return name_jit_code(namer, frame, diag);
	if (frame->dso)
		return name_file_code(namer, frame);
	if (!mapping)
		return name_mark(namer, frame);
	if (mapping->kind != PL_MAPPING_KSYMBOL)
		return 0;
	frame->offset = frame->ip - mapping->start;
	frame->size = mapping->end - mapping->start;
	return set_symbol(namer, frame, mapping->name, NULL, mapping->start);
}

/* It goes from the function that was compiled inwards, so that each can point at its caller. */
static int add_with_inlined(struct pl_namer *namer, struct pl_frame *frame,
			    const struct pl_frame **innermost, struct pl_diag *diag)
{
	struct pl_source_frame source[PL_MAX_INLINE_DEPTH];
	struct pl_frame_symbol symbol = { .host = frame->symbol };
	struct pl_frames *frames = namer->frames;
	int nr;

	if (frame->dso && !frame->function)
		nr = pl_dso_functions(frame->dso, frame->place, source, ARRAY_SIZE(source));
	else
		nr = pl_frame_source(namer, frame, source, ARRAY_SIZE(source), diag);
	if (nr < 0)
		return nr;
	for (frame->level = max(nr - 1, 0); ; frame->level--) {
		*innermost = pl_frames_add(frames, frame);
		if (!*innermost)
			return -ENOMEM;
		if (!frame->level)
			return 0;
		frame->outer = *innermost;
		symbol.name = pl_frames_string(frames, source[frame->level - 1].function ?: "??");
		frame->symbol = symbol.name ? pl_frames_symbol(frames, &symbol) : NULL;
		if (!frame->symbol)
			return -ENOMEM;
	}
}

static bool is_jit_with_inlined(const struct pl_frames *frames, const struct pl_frame *frame)
{
	if (frame->function)
		return pl_may_have_inlined(frames, frame->function);
	return frame->object->has_inlines;
}

static int find_or_add(struct pl_namer *namer, struct pl_frame frame, const struct pl_frame **found,
		       struct pl_diag *diag)
{
	int err;

	*found = pl_frames_find(namer->frames, &frame);
	if (*found)
		return 0;
	err = name_code(namer, &frame, diag);
	if (err)
		return err;
	if (frame.expanded && frame.symbol)
		return add_with_inlined(namer, &frame, found, diag);
	frame.hides_inlined = frame.symbol && is_jit_with_inlined(namer->frames, &frame);
	*found = pl_frames_add(namer->frames, &frame);
	return *found ? 0 : -ENOMEM;
}

int pl_frame_get(struct pl_namer *namer, const struct pl_process *process, u64 ip, u8 cpumode,
		 const struct pl_place *place, bool expand, const struct pl_frame **found,
		 struct pl_diag *diag)
{
	struct pl_frame frame = {
		.ip = ip,
		.mapping = place->mapping,
		.function = place->function,
		.cpumode = cpumode,
		.status = place->status,
	};
	int err = pl_find_object(namer, process, &frame);

	if (err)
		return err;
	frame.expanded = expand && (frame.dso || frame.object->kind != PL_OBJECT_JIT ||
				    is_jit_with_inlined(namer->frames, &frame));
	if (!(namer->sharing & PL_SHARE_PROCESSES) || cpumode == PERF_RECORD_MISC_KERNEL)
		return find_or_add(namer, frame, found, diag);

	frame.mapping = NULL;
	if (frame.dso) {
		frame.ip = 0;
		err = find_or_add(namer, frame, found, diag);
		if (err || (*found)->symbol || (namer->sharing & PL_SHARE_UNNAMED))
			return err;
		frame.ip = ip;
	}
	return find_or_add(namer, frame, found, diag);
}

int pl_find_extent(struct pl_namer *namer, const struct pl_process *process, u64 ip,
		   const struct pl_place *place, struct pl_extent_of_code *extent)
{
	struct pl_frame frame = {
		.ip = ip,
		.mapping = place->mapping,
		.cpumode = PERF_RECORD_MISC_USER,
	};
	struct pl_symbol symbol;
	int ret;

	if (place->function) {
		extent->start = place->function->addr;
		extent->end = pl_add_saturating(extent->start, place->function->size);
		extent->sole_end = extent->end;
		return 1;
	}
	if (!place->mapping || place->mapping->kind == PL_MAPPING_ANON)
		return 0;
	ret = pl_find_object(namer, process, &frame);
	ret = ret ?: pl_dso_symbol(frame.dso, frame.place, &symbol);
	if (ret <= 0 || frame.place - symbol.start > ip)
		return min(ret, 0);
	extent->start = ip - (frame.place - symbol.start);
	extent->end = pl_add_saturating(extent->start, symbol.size);
	extent->sole_end = pl_add_saturating(extent->start, symbol.sole_size);
	return 1;
}
