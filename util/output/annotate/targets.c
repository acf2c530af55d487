// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>

#include "util/base/text.h"
#include "util/output/annotate/targets.h"

/* How many changes at a target we follow, while no function is there yet. */
#define MAX_CHANGES	16
/* Numbers below this are not taken for addresses. */
#define LEAST_ADDRESS	0x10000

static void look(const struct pl_targets *targets, u64 address, u64 time, struct pl_place *place)
{
	pl_timeline_find(targets->namer->frames->timeline, targets->process, address,
			 (struct pl_moment){ time, UINT64_MAX }, place);
	place->span.until = max(place->span.until, time + 1);
}

static bool is_code_itself(const struct pl_code *code, const struct pl_place *place)
{
	const struct pl_function *own = code->frame->function, *found = place->function;

	return own ? found && found->source == own->source && found->load == own->load :
		     place->mapping == code->frame->mapping;
}

static bool find_lifetime(struct pl_targets *targets, u64 earliest)
{
	const struct pl_code *code = targets->code;
	struct pl_place place;

	for (u64 time = max(earliest, targets->process->born.time); time != UINT64_MAX;
	     time = place.span.until) {
		look(targets, code->address, time, &place);
		if (!is_code_itself(code, &place))
			continue;
		targets->from = time;
		targets->until = place.function ? max(place.code.until, time + 1) :
						  place.span.until;
		return true;
	}
	return false;
}

/* The profile keeps no times, so the timeline is asked when the code was at its address. */
static bool find_in_process(struct pl_targets *targets)
{
	const struct pl_frame *frame = targets->code->frame;
	const struct pl_function *function = frame->function;
	u64 loaded;

	if (!function)
		return targets->process == frame->mapping->process &&
		       find_lifetime(targets, frame->mapping->moment.time);
	/* That time is too late for code that was moved, or whose clock is only estimated. */
	loaded = pl_timeline_jit_time(targets->namer->frames->timeline, function->source,
				      function->time);
	/* A frame that processes share has no pid, and any process that had the code will do. */
	return (!frame->jit_pid || targets->process->pid == frame->jit_pid) &&
	       (find_lifetime(targets, loaded) || find_lifetime(targets, 0));
}

struct pl_targets pl_targets_of(const struct pl_code *code, struct pl_namer *namer)
{
	if (code->is_jit) {
		pl_vec_for_each(process, &namer->frames->timeline->processes) {
			struct pl_targets targets = {
				.code = code,
				.namer = namer,
				.process = *process,
			};

			if (find_in_process(&targets))
				return targets;
		}
	}
	return (struct pl_targets){ code, namer };
}

static void set_name(struct pl_target *target, const char *name, u64 offset)
{
	target->name = name;
	target->offset = offset;
}

/* A callee that was compiled along with its caller may be announced after it. */
static int name_in_process(const struct pl_targets *targets, struct pl_target *target,
			   struct pl_diag *diag)
{
	u64 time = targets->from, address = target->address;

	for (int i = 0; i < MAX_CHANGES && time < targets->until; i++) {
		const struct pl_frame *frame;
		struct pl_place place;
		int err;

		look(targets, address, time, &place);
		time = place.span.until;
		if (!place.function && !(place.mapping && place.mapping->is_executable &&
					 place.mapping->kind != PL_MAPPING_ANON))
			continue;
		err = pl_frame_get(targets->namer, targets->process, address, PERF_RECORD_MISC_USER,
				   &place, false, &frame, diag);
		if (!err && frame->symbol)
			set_name(target, frame->symbol->name, frame->offset);
		return err;
	}
	return 0;
}

/* objdump knows less: in a stripped library, it counts from the last exported symbol. */
static int name_in_file(const struct pl_code *code, struct pl_target *target)
{
	const struct pl_frame *frame = code->frame;
	u64 address = target->address;
	u64 place = frame->place - frame->offset + address - code->address, linked;
	struct pl_symbol symbol;
	int found = pl_dso_address(frame->dso, place, &linked);

	if (found > 0)
		found = linked == address ? pl_dso_symbol(frame->dso, place, &symbol) : 0;
	if (found > 0)
		set_name(target, symbol.name, place - symbol.start);
	return min(found, 0);
}

static int name_in_kernel(const struct pl_targets *targets, struct pl_target *target)
{
	u64 address = target->address;
	struct pl_dso *kernel = pl_map_kernel_dso(targets->namer->frames->dsos);
	struct pl_symbol symbol;
	int found = pl_dso_symbol(targets->code->frame->dso, address, &symbol);

	if (!found)
		found = kernel ? pl_dso_symbol(kernel, address, &symbol) : -ENOMEM;
	if (found > 0)
		set_name(target, symbol.name, address - symbol.start);
	return min(found, 0);
}

static int find_name(const struct pl_targets *targets, u64 address, struct pl_target *target,
		     struct pl_diag *diag)
{
	const struct pl_code *code = targets->code;
	u64 offset = address - code->address;

	*target = (struct pl_target){ .address = address };
	if (offset >= code->size && code->is_from_kcore)
		return name_in_kernel(targets, target);
	if (offset >= code->size)
		return code->is_jit ? name_in_process(targets, target, diag) :
				      name_in_file(code, target);
	set_name(target, offset ? "" : code->frame->symbol->name, offset);
	return 0;
}

static void put_name(struct pl_buffer *out, const struct pl_target *target)
{
	pl_printf(out, " <%s", target->name);
	if (target->offset)
		pl_printf(out, "+%#" PRIx64, target->offset);
	pl_putc(out, '>');
}

/* JITs load a function's address into a register to call it; and LLVM marks only near targets. */
static int put_with_number(struct pl_buffer *out, const struct pl_targets *targets,
			   const char *text, struct pl_target *target, struct pl_diag *diag)
{
	struct pl_target found;
	int err = 0;

	pl_puts(out, text);
	for (const char *at = strstr(text, "0x"); !err && at; at = strstr(at + 2, "0x")) {
		u64 number = strtoull(at, NULL, 16);

		if (number < LEAST_ADDRESS || (at > text && at[-1] == '-'))
			continue;
		err = find_name(targets, number, &found, diag);
		if (found.name && !found.offset) {
			*target = found;
			put_name(out, target);
			break;
		}
	}
	return err;
}

int pl_put_instruction(struct pl_buffer *out, const struct pl_targets *targets, const char *text,
		       struct pl_target *target, struct pl_diag *diag)
{
	/* objdump marks an address as "401136 <symbol+0x10>". */
	const char *mark = strstr(text, " <"), *end = strrchr(text, '>'), *digits = mark;
	int err;

	*target = (struct pl_target){};
	while (digits && digits > text && isxdigit((u8)digits[-1]))
		digits--;
	if (digits == mark || !end || end < mark) {
		if (targets->code->is_jit)
			return put_with_number(out, targets, text, target, diag);
		pl_puts(out, text);
		return 0;
	}
	err = find_name(targets, strtoull(digits, NULL, 16), target, diag);
	pl_put_bytes(out, text, mark - text);
	if (target->name)
		put_name(out, target);
	/* In a copy, objdump's name is only that of our stand-in symbol. */
	pl_puts(out, target->name || targets->code->copy.path ? end + 1 : mark);
	return err;
}
