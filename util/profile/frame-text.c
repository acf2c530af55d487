// SPDX-License-Identifier: GPL-2.0-only
/* A frame's source lines, and the words for a frame that several views share. */
#include "util/base/text.h"
#include "util/jitdump/position.h"
#include "util/profile/internal.h"
#include "util/runtime/tiers.h"
#include "util/symbol/demangle.h"

/* Spells the name of an inlined function as that of a compiled one would be spelled. */
static const char *inlined_name(struct pl_namer *namer, const char *name)
{
	struct pl_frames *frames = namer->frames;

	namer->name.size = 0;
	if (frames->demangle && pl_demangle(&namer->name, name))
		name = pl_buffer_string(&namer->name);
	if (namer->name.failed)
		return NULL;
	if (!frames->merge_tiers)
		return pl_frames_string(frames, name);
	pl_put_without_tier(&namer->text, name);
	return pl_frames_take_string(frames, &namer->text);
}

static int jit_source(struct pl_namer *namer, const struct pl_frame *frame,
		      struct pl_source_frame *source, size_t max, struct pl_diag *diag)
{
	const struct pl_frame_symbol *host = frame->symbol->host ?: frame->symbol;
	unsigned int flags = namer->frames->infer_inlined ? PL_JIT_INFER_INLINED : 0;
	struct pl_jit_position positions[PL_MAX_INLINE_DEPTH];
	int nr = pl_jit_positions(&namer->reader, frame->function, frame->offset, flags, positions,
				  max, diag);

	for (int i = 0; i < nr; i++) {
		const struct pl_jit_position *position = &positions[i];

		source[i] = (struct pl_source_frame){ .function = host->name };
		if (position->function)
			source[i].function = inlined_name(namer, position->function);
		if (!source[i].function)
			return -ENOMEM;
		if (!position->file || !position->line)
			continue;
		source[i].file = pl_frames_string(namer->frames, position->file);
		source[i].line = position->line;
		if (!source[i].file)
			return -ENOMEM;
	}
	return nr;
}

int pl_frame_source(struct pl_namer *namer, const struct pl_frame *frame,
		    struct pl_source_frame *source, size_t max, struct pl_diag *diag)
{
	struct pl_source_frame all[PL_MAX_INLINE_DEPTH];
	int nr = 0;

	max = min(frame->level + max, ARRAY_SIZE(all));
	if (frame->function)
		nr = jit_source(namer, frame, all, max, diag);
	else if (frame->dso && max == 1 && frame->object->kind != PL_OBJECT_JIT)
		nr = pl_dso_line(frame->dso, frame->place, all);
	else if (frame->dso)
		nr = pl_dso_source(frame->dso, frame->place, all, max);
	if (nr <= frame->level)
		return min(nr, 0);
	memcpy(source, all + frame->level, (nr - frame->level) * sizeof(*source));
	return nr - frame->level;
}

int pl_frame_call_source(struct pl_namer *namer, const struct pl_frame *frame,
			 struct pl_source_frame *source, size_t max, struct pl_diag *diag)
{
	struct pl_frame call = *frame;

	/* An expanded frame has stepped back into its call already. */
	if (frame->offset && !frame->expanded) {
		call.place--;
		call.offset--;
	}
	return pl_frame_source(namer, &call, source, max, diag);
}

int pl_frame_positions(struct pl_namer *namer, const struct pl_frame *frame, bool is_call,
		       struct pl_source_frame source[PL_MAX_INLINE_DEPTH], struct pl_diag *diag)
{
	/* A frame of --lang always counts as expanded, so the one that it was made from decides. */
	const struct pl_frame *code = frame->origin ?: frame;
	size_t most = code->expanded ? 1 : PL_MAX_INLINE_DEPTH;

	if (is_call)
		return pl_frame_call_source(namer, frame, source, most, diag);
	return pl_frame_source(namer, frame, source, most, diag);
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

void pl_put_frame_name(struct pl_buffer *out, const struct pl_frame *frame)
{
	const char *object = frame->object->name;

	if (frame->symbol && *frame->symbol->name) {
		pl_puts_safe(out, frame->symbol->name);
		if (frame->outer)
			pl_puts(out, " (inlined)");
	} else if (*object == '[') {
		pl_puts_safe(out, object);
	} else {
		pl_putc(out, '[');
		pl_puts_safe(out, object);
		pl_putc(out, ']');
	}
}

u64 pl_frame_offset_in_file(const struct pl_frame *frame)
{
	bool in_kernel_module = frame->object->kind == PL_OBJECT_KERNEL && frame->mapping &&
				strcmp(frame->object->name, PL_KERNEL_NAME);

	return in_kernel_module ? frame->ip - frame->mapping->start : frame->place;
}

char pl_frame_level(const struct pl_frame *frame)
{
	static const char letters[PERF_RECORD_MISC_CPUMODE_MASK + 1] = {
		[PERF_RECORD_MISC_KERNEL]	= 'k',
		[PERF_RECORD_MISC_USER]		= '.',
		[PERF_RECORD_MISC_GUEST_KERNEL]	= 'g',
		[PERF_RECORD_MISC_GUEST_USER]	= 'u',
	};

	/* perf takes any other level for the hypervisor's. */
	return letters[frame->cpumode] ?: 'H';
}
