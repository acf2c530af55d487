// SPDX-License-Identifier: GPL-2.0-only
#include "util/attach/runtimes.h"
#include "util/base/text.h"
#include "util/profile/internal.h"
#include "util/profile/lang.h"

enum pl_own_code pl_own_code_of(const struct pl_process *process)
{
	const struct pl_runtime *runtime;
	bool has_names;

	if (!process)
		return PL_OWN_NATIVE;
	has_names = process->dump || process->has_map || process->was_injected ||
		    process->family->was_injected;
	if (!has_names && !process->has_anon_code && !process->family->has_anon_code)
		return PL_OWN_NATIVE;
	runtime = pl_recorded_runtime(process);
	/* Native programs make a little code too, for callbacks and regular expressions. */
	if (!has_names && !runtime)
		return PL_OWN_NATIVE;
	if (runtime && runtime->language && runtime->language->names_stubs_freely)
		return PL_OWN_QUALIFIED;
	return PL_OWN_JIT;
}

static int explain_jit_code(struct pl_frames *frames, const char *name,
			    struct pl_source_name *source, struct pl_meaning *meaning)
{
	int ret = pl_parse_source_name(source, name);
	struct pl_frame_symbol function = { .line = source->line, .column = source->column };

	if (ret < 0)
		return ret;
	if (pl_is_interpreter(name))
		meaning->role = PL_ROLE_INTERPRETER;
	else if (pl_is_stub(name) && (!ret || !source->file.size))
		meaning->role = PL_ROLE_STUB;
	else if (ret || pl_is_qualified(name))
		meaning->role = PL_ROLE_FUNCTION;
	else
		meaning->role = PL_ROLE_UNQUALIFIED;
	meaning->tier = source->tier;
	function.name = pl_frames_string(frames, pl_buffer_string(&source->function));
	if (source->file.size)
		function.file = pl_frames_string(frames, pl_buffer_string(&source->file));
	if (!function.name || (source->file.size && !function.file))
		return -ENOMEM;
	meaning->function = pl_frames_symbol(frames, &function);
	return meaning->function ? 0 : -ENOMEM;
}

static int explain_native_code(struct pl_frames *frames, const struct pl_frame *frame,
			       struct pl_meaning *meaning)
{
	const char *name = frame->symbol ? frame->symbol->name : "";
	struct pl_frame_symbol function = { .name = name, .scope = frame->object->name };

	meaning->role = pl_is_interpreter(name) ? PL_ROLE_INTERPRETER : PL_ROLE_NATIVE;
	meaning->activity = pl_activity_of_code(name, frame->object->name);
	meaning->function = frame->symbol;
	if (!frame->outer)
		return 0;
	/* An inlined function is the same one, whatever it was inlined into. */
	meaning->function = pl_frames_symbol(frames, &function);
	return meaning->function ? 0 : -ENOMEM;
}

int pl_find_meaning(struct pl_frames *frames, const struct pl_frame *frame,
		    struct pl_source_name *scratch, struct pl_meaning *meaning)
{
	*meaning = (struct pl_meaning){ .function = frame->symbol };
	if (pl_frame_is_mark(frame))
		meaning->role = PL_ROLE_MARK;
	else if (frame->cpumode != PERF_RECORD_MISC_USER)
		meaning->role = PL_ROLE_KERNEL;
	else if (frame->object->kind != PL_OBJECT_JIT)
		return explain_native_code(frames, frame, meaning);
	else if (!frame->symbol)
		meaning->role = PL_ROLE_UNNAMED_JIT;
	else
		return explain_jit_code(frames, frame->symbol->name, scratch, meaning);
	return 0;
}

const struct pl_frame *pl_source_frame_of(struct pl_frames *frames, const struct pl_frame *frame,
					  const struct pl_frame_symbol *function, bool is_call)
{
	struct pl_frame source = *frame;

	if (is_call) {
		source.place--;
		source.offset--;
	}
	source.origin = frame;
	source.expanded = true;
	source.symbol = function;
	source.outer = NULL;
	source.hides_inlined = false;
	return pl_frames_add(frames, &source);
}

const struct pl_frame *pl_label_frame(struct pl_frames *frames, const char *label)
{
	const char *name = pl_frames_string(frames, label);
	const struct pl_object object = { .path = name, .name = name, .kind = PL_OBJECT_UNKNOWN };
	const struct pl_frame_symbol symbol = { .name = name };
	struct pl_frame frame = { .cpumode = PERF_RECORD_MISC_USER, .expanded = true };

	if (!name)
		return NULL;
	frame.object = pl_frames_object(frames, &object);
	frame.symbol = pl_frames_symbol(frames, &symbol);
	return frame.object && frame.symbol ? pl_frames_add(frames, &frame) : NULL;
}

int pl_try_frame_names(const struct pl_frame *frame, bool (*is_wanted)(const char *, const void *),
		       const void *context)
{
	PL_SCOPED_SOURCE_NAME(source);

	if (!frame->symbol)
		return 0;
	if (frame->object->kind != PL_OBJECT_JIT || frame->origin)
		return pl_try_short_names(frame->symbol->name, is_wanted, context);
	if (pl_parse_source_name(&source, frame->symbol->name) < 0)
		return -ENOMEM;
	return pl_try_short_names(pl_buffer_string(&source.function), is_wanted, context);
}
