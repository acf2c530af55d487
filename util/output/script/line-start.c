// SPDX-License-Identifier: GPL-2.0-only
#include <time.h>

#include "util/output/script/internal.h"

#define NARROW_COMM_WIDTH 8

static void put_fraction(struct pl_buffer *out, u64 time, bool in_nanoseconds)
{
	pl_putc(out, '.');
	if (in_nanoseconds)
		pl_put_dec(out, time % NSEC_PER_SEC, 9, '0');
	else
		pl_put_dec(out, time % NSEC_PER_SEC / 1000, 6, '0');
}

void pl_script_put_time(struct pl_buffer *out, u64 time, bool in_nanoseconds)
{
	pl_put_dec(out, time / NSEC_PER_SEC, 5, ' ');
	put_fraction(out, time, in_nanoseconds);
	pl_puts(out, ": ");
}

static void put_time_of_day(struct pl_buffer *out, const struct pl_script *script, u64 time)
{
	const struct pl_env *env = &script->session->rec.header.env;
	u64 wall = env->clock.wall_ns + (time - env->clock.clock_ns);
	time_t seconds = wall / NSEC_PER_SEC;
	char date[64] = "";
	struct tm local;

	if (localtime_r(&seconds, &local))
		strftime(date, sizeof(date), "%F %T", &local);
	pl_puts(out, date);
	put_fraction(out, wall, script->options->nanoseconds);
	pl_putc(out, ' ');
}

static void put_misc(struct pl_buffer *out, u32 type, u16 misc)
{
	/* perf tests each level as a mask, so that some levels have several letters. */
	static const struct {
		u16 mask;
		char letter;
		u32 types[2];	/* the records in which it has this meaning; or all */
	} letters[] = {
		{ PERF_RECORD_MISC_KERNEL, 'K' },
		{ PERF_RECORD_MISC_USER, 'U' },
		{ PERF_RECORD_MISC_HYPERVISOR, 'H' },
		{ PERF_RECORD_MISC_GUEST_KERNEL, 'G' },
		{ PERF_RECORD_MISC_GUEST_USER, 'g' },
		{ PERF_RECORD_MISC_MMAP_DATA, 'M', { PERF_RECORD_MMAP, PERF_RECORD_MMAP2 } },
		{ PERF_RECORD_MISC_COMM_EXEC, 'E', { PERF_RECORD_COMM } },
		{ PERF_RECORD_MISC_SWITCH_OUT, 'S',
		  { PERF_RECORD_SWITCH, PERF_RECORD_SWITCH_CPU_WIDE } },
		{ PERF_RECORD_MISC_SWITCH_OUT | PERF_RECORD_MISC_SWITCH_OUT_PREEMPT, 'p',
		  { PERF_RECORD_SWITCH, PERF_RECORD_SWITCH_CPU_WIDE } },
	};
	size_t start = out->size;

	for (size_t i = 0; i < ARRAY_SIZE(letters); i++) {
		const u32 *types = letters[i].types;

		if ((misc & letters[i].mask) == letters[i].mask &&
		    (!types[0] || type == types[0] || type == types[1]))
			pl_putc(out, letters[i].letter);
	}
	pl_putc(out, ' ');
	pl_pad(out, start, -6);
}

static void put_thread(struct pl_buffer *out, const struct layout *layout, const char *comm,
		       const struct pl_sample_id *id, bool is_narrow)
{
	u64 fields = layout->fields;
	size_t start = out->size;

	if ((fields & PL_FIELD_COMM) && is_narrow) {
		pl_put_safe(out, comm, NARROW_COMM_WIDTH);
		pl_pad(out, start, NARROW_COMM_WIDTH);
		pl_putc(out, ' ');
	} else if (fields & PL_FIELD_COMM) {
		pl_puts_safe(out, comm);
		if (!layout->has_chain)
			pl_pad(out, start, 16);
		pl_putc(out, ' ');
	}
	if (fields & PL_FIELD_PID) {
		pl_put_int(out, id->pid, 7);
		pl_putc(out, fields & PL_FIELD_TID ? '/' : ' ');
	}
	if (fields & PL_FIELD_TID) {
		pl_put_int(out, id->tid, fields & PL_FIELD_PID ? -7 : 7);
		pl_putc(out, ' ');
	}
	if ((fields & PL_FIELD_CPU) && is_narrow) {
		pl_put_int(out, id->cpu, 3);
		pl_putc(out, ' ');
	} else if ((fields & PL_FIELD_CPU) && id->cpu < 0) {
		pl_printf(out, "[%03d] ", id->cpu);
	} else if (fields & PL_FIELD_CPU) {
		pl_putc(out, '[');
		pl_put_dec(out, id->cpu, 3, '0');
		pl_puts(out, "] ");
	}
}

static bool has_same_thread(const struct line_start *last, const struct layout *layout,
			    const char *comm, const struct pl_sample_id *id)
{
	return last->thread_size && id->pid == last->id.pid && id->tid == last->id.tid &&
	       id->cpu == last->id.cpu && comm == last->comm && layout->fields == last->fields &&
	       layout->has_chain == last->has_chain;
}

static void repeat(struct pl_buffer *out, size_t start, size_t size)
{
	u8 *room = pl_buffer_extend(out, size);

	if (room)
		memcpy(room, out->data + start, size);
}

/* Only the first times of a run, or of a batch, count from one that the worker cannot know. */
static void put_relative_time(struct worker *worker, u64 time)
{
	const struct pl_script_options *options = worker->script->options;
	bool may_be_hidden = options->switch_on || options->switch_off;

	if (worker->time_base)
		pl_script_put_time(&worker->text, time - worker->time_base, options->nanoseconds);
	else
		add_fixup(worker, (struct fixup){ .kind = FIXUP_TIME, .value = time },
			  worker->text.size);
	if (options->since_previous && !may_be_hidden) {
		worker->time_base = time;
		worker->has_new_base = true;
	}
}

void pl_script_put_start(struct worker *worker, const struct layout *layout,
			 const struct pl_sample_id *id, u32 type, u16 misc)
{
	const struct pl_script_options *options = worker->script->options;
	bool is_relative = options->since_first || options->since_previous;
	const char *comm = worker->resolver->comm;
	struct line_start *last = &worker->last;
	struct pl_buffer *out = &worker->text;
	bool is_same_thread = has_same_thread(last, layout, comm, id);
	size_t start = out->size, thread_size;

	if (is_same_thread && id->time == last->id.time && !is_relative &&
	    !(layout->fields & PL_FIELD_MISC)) {
		repeat(out, last->text.start, last->text.size);
		return;
	}
	if (is_same_thread)
		repeat(out, last->text.start, last->thread_size);
	else
		put_thread(out, layout, comm, id, options->is_narrow);
	thread_size = out->size - start;
	if (layout->fields & PL_FIELD_MISC)
		put_misc(out, type, misc);
	if (layout->fields & PL_FIELD_TOD)
		put_time_of_day(out, worker->script, id->time);
	if ((layout->fields & PL_FIELD_TIME) && is_relative)
		put_relative_time(worker, id->time);
	else if (layout->fields & PL_FIELD_TIME)
		pl_script_put_time(out, id->time, options->nanoseconds);
	*last = (struct line_start){
		.id = *id,
		.comm = comm,
		.fields = layout->fields,
		.has_chain = layout->has_chain,
		.text = { .start = start, .size = out->size - start },
		.thread_size = out->failed ? 0 : thread_size,
	};
}
