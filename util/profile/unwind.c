// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/hash.h"
#include "util/elf/jit-frames.h"
#include "util/profile/unwind.h"
#include "util/runtime/runtime.h"

#define RECENT_BITS 12

/* What the timeline said of an address, and for how long and wide that holds. */
struct recent {
	const struct pl_process *process;
	struct pl_span span;
	bool is_code;
	struct pl_unwind_code code;	/* ->place is that of address 0 */
	const struct pl_interpreter *interpreter;	/* if the code is one */
	u64 function_start, function_size;		/* of JIT code; else zeroes */
};

struct function_tables {
	const struct pl_function *function;
	struct pl_bytes eh_frame;
	const struct pl_interpreter *interpreter;
};

struct pl_sample_unwinder {
	const struct pl_timeline *timeline;
	struct pl_map_dsos *dsos;
	struct pl_unwinder *stepper;	/* NULL for an architecture that we cannot unwind */
	struct pl_jit_frames frames;
	struct pl_table by_function;
	struct pl_pool eh_frames;

	/* The last process that was asked for its runtime, and the answer. */
	const struct pl_process *known_process;
	const struct pl_runtime *runtime;

	/* Of the sample at hand. */
	const struct pl_process *process;
	struct pl_moment moment;
	struct pl_diag *diag;
	bool met_interpreter;

	struct recent recent[1 << RECENT_BITS];
};

static const struct pl_frame_abi *abi_of(const struct pl_recording *rec)
{
	const struct pl_arch *arch = pl_arch_find(pl_header_string(&rec->header, HEADER_ARCH));

	return arch ? arch->frame_abi : NULL;
}

bool pl_can_unwind(const struct pl_recording *rec)
{
	return abi_of(rec);
}

/*
 * Mends the tables as inject does, so that both unwind alike, and lays them at
 * the function's start. Returns their number in the pool, or an error.
 */
static long keep_tables(struct pl_sample_unwinder *self, const struct pl_function *function)
{
	bool swap = self->timeline->rec->header.swap;
	struct pl_eh_frame mended __cleanup(pl_eh_frame_free) = { .frames.swap = swap };
	int err = pl_jit_frames_copy(&self->frames, function, true, &mended, 0, self->diag);

	if (err >= 0)
		err = pl_eh_frame_finish(&mended, -(u64)pl_eh_frame_header_size(&mended), 0);
	if (err)
		return err;
	return pl_pool_add(&self->eh_frames, mended.frames.data, mended.frames.size);
}

static int read_tables(struct pl_sample_unwinder *self, const struct pl_function *function,
		       struct recent *recent)
{
	struct function_tables *tables = pl_table_add(&self->by_function, &function);

	if (!tables)
		return -ENOMEM;
	if (!tables->eh_frame.data) {
		long number = keep_tables(self, function);

		if (number < 0)
			return number;
		tables->eh_frame = self->eh_frames.items.at[number];
		tables->interpreter = pl_interpreter_named(self->frames.reader.name);
	}
	recent->code.eh_frame = tables->eh_frame;
	recent->code.eh_frame_address = function->addr;
	recent->interpreter = tables->interpreter;
	return 0;
}

/* After an inject, the JIT function at @address is a symbol of a file. */
static int read_injected(u64 address, struct recent *recent, struct pl_span *span)
{
	struct pl_symbol symbol;
	int found = pl_dso_symbol(recent->code.dso, recent->code.place + address, &symbol);

	if (found <= 0) {
		span->start = address;
		span->end = address + 1;
		return found;
	}
	recent->interpreter = pl_interpreter_named(symbol.name);
	recent->function_start = symbol.start - recent->code.place;
	recent->function_size = symbol.size;
	span->start = max(span->start, recent->function_start);
	span->end = min(span->end, recent->function_start + symbol.size);
	return 0;
}

static bool has_trampolines(struct pl_sample_unwinder *self)
{
	if (self->known_process != self->process)
		self->runtime = pl_runtime_of_process(self->process);
	self->known_process = self->process;
	return self->runtime && self->runtime->has_trampolines;
}

static int ask_timeline(struct pl_sample_unwinder *self, u64 address, struct recent *recent)
{
	const struct pl_mapping *mapping;
	struct pl_place place;
	int err = 0;

	pl_timeline_find(self->timeline, self->process, address, self->moment, &place);
	mapping = place.mapping;
	*recent = (struct recent){
		.process = self->process,
		.is_code = place.function || (mapping && mapping->is_executable),
	};
	if (recent->is_code && mapping && mapping->kind == PL_MAPPING_ANON)
		recent->code.may_be_trampoline = has_trampolines(self);
	/* V8 also logs its builtins, which lie in the executable. */
	if (recent->is_code && mapping && mapping->kind != PL_MAPPING_ANON) {
		recent->code.dso = pl_map_dso(self->dsos, mapping);
		recent->code.place = pl_map_place(mapping, 0);
		if (!recent->code.dso)
			return -ENOMEM;
	}
	if (place.function) {
		recent->function_start = place.function->addr;
		recent->function_size = place.function->size;
		if (place.function->unwinding)
			err = read_tables(self, place.function, recent);
	} else if (recent->code.dso && mapping->kind == PL_MAPPING_INJECTED) {
		err = read_injected(address, recent, &place.span);
	}
	if (!err)
		recent->span = place.span;
	return err;
}

/* The result is valid until the next call. */
static inline int look_up(struct pl_sample_unwinder *self, u64 address, struct recent **result)
{
	u64 hash = pl_hash_word((uintptr_t)self->process, address >> 4);
	struct recent *recent = &self->recent[hash >> (64 - RECENT_BITS)];

	*result = recent;
	if (recent->process == self->process &&
	    pl_span_holds(&recent->span, address, self->moment.time))
		return 0;
	return ask_timeline(self, address, recent);
}

static int find_code(void *context, u64 address, struct pl_unwind_code *code)
{
	struct pl_sample_unwinder *self = context;
	struct recent *recent;
	int err = look_up(self, address, &recent);

	if (err)
		return err;
	self->met_interpreter |= !!recent->interpreter;
	*code = recent->code;
	code->place += address;
	return recent->is_code;
}

/* If frame @i of @nr is an interpreter's, replaces its address by one that names its method. */
static int name_interpreted(struct pl_sample_unwinder *self, u64 *addresses, int i, int nr)
{
	const struct pl_unwind_details *details = pl_unwind_details(self->stepper);
	struct pl_stack_dump stack = details->stack;
	const struct pl_interpreter *interpreter;
	u64 fp = details->frames[i].fp, method;
	struct recent *recent;
	int err = look_up(self, addresses[i], &recent);

	interpreter = recent->interpreter;
	if (err || !interpreter)
		return err;
	/* On entering and leaving a method, the frame pointer is still, or again, the caller's. */
	if (i + 1 < nr && details->frames[i + 1].fp == fp)
		return 0;
	if (!pl_stack_dump_read(&stack, fp - interpreter->method_below_fp, 8, &method))
		return 0;
	/* The middle is safe from the one byte that tools take off a caller's address. */
	err = look_up(self, method + interpreter->logged_size / 2, &recent);
	if (!err && recent->function_start == method &&
	    recent->function_size == interpreter->logged_size)
		addresses[i] = method + interpreter->logged_size / 2;
	return err;
}

struct pl_sample_unwinder *pl_sample_unwinder_new(const struct pl_timeline *timeline,
						  struct pl_map_dsos *dsos)
{
	const struct pl_frame_abi *abi = abi_of(timeline->rec);
	struct pl_sample_unwinder *self = calloc(1, sizeof(*self));

	if (!self)
		return NULL;
	self->timeline = timeline;
	self->dsos = dsos;
	self->by_function = (struct pl_table){
		.key_size = sizeof(void *),
		.entry_size = sizeof(struct function_tables),
	};
	if (!abi)
		return self;
	self->stepper = pl_unwinder_new(abi, timeline->rec->header.swap, find_code, self);
	if (self->stepper)
		return self;
	free(self);
	return NULL;
}

void pl_sample_unwinder_free(struct pl_sample_unwinder *self)
{
	if (!self)
		return;
	pl_unwinder_free(self->stepper);
	pl_jit_frames_free(&self->frames);
	pl_table_free(&self->by_function);
	pl_pool_free(&self->eh_frames);
	free(self);
}

void pl_sample_unwinder_forget_timeline(struct pl_sample_unwinder *self)
{
	pl_jit_frames_free(&self->frames);
	pl_table_free(&self->by_function);
	self->frames = (struct pl_jit_frames){};
	self->known_process = NULL;
	self->runtime = NULL;
	memset(self->recent, 0, sizeof(self->recent));
}

int pl_sample_unwind(struct pl_sample_unwinder *self, const struct pl_event *event,
		     const struct pl_sample *sample, struct pl_moment moment, u64 *addresses,
		     size_t max, struct pl_diag *diag)
{
	int nr, err = 0;

	if (!self->stepper || !pl_event_dumps_stack(event))
		return 0;
	self->process = pl_timeline_process(self->timeline, sample->id.pid, moment, NULL);
	self->moment = moment;
	self->diag = diag;
	self->met_interpreter = false;
	nr = pl_unwind(self->stepper, &event->attr, sample, addresses, max);
	for (int i = 0; !err && self->met_interpreter && i < nr; i++)
		err = name_interpreted(self, addresses, i, nr);
	return err ?: nr;
}

const struct pl_unwind_details *pl_sample_unwind_details(const struct pl_sample_unwinder *self)
{
	return pl_unwind_details(self->stepper);
}
