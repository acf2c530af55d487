// SPDX-License-Identifier: GPL-2.0-only
#include "util/output/script/internal.h"
#include "util/sample/describe.h"

#define IP_WIDTH	16
#define CACHE_LINE	64
/* Copying this much, which holds most frames, is quicker than a call that copies just enough. */
#define USUAL_TEXT_SIZE	128

_Static_assert((FRAME_FIELDS | PL_FIELD_IP) <= UINT32_MAX, "a frame_text has 32 bits for fields");

/* A return address that lies just past its function counts from that function's start. */
static void put_symbol(struct pl_buffer *out, const struct pl_frame *frame, bool with_offset,
		       bool is_past_end)
{
	pl_puts_safe(out, frame->symbol ? frame->symbol->name : "[unknown]");
	if (frame->symbol && with_offset) {
		pl_puts(out, "+0x");
		pl_put_hex(out, frame->offset + is_past_end, 0, ' ');
	}
}

static s32 pid_at_hand(const struct pl_resolver *resolver)
{
	return resolver->process ? resolver->process->pid : 0;
}

/* Only code in a user's file has an offset. */
static bool has_offset(const struct pl_frame *frame)
{
	return frame->dso && frame->object->kind != PL_OBJECT_KERNEL;
}

static void put_object(struct pl_buffer *out, const struct pl_resolver *resolver,
		       const struct pl_frame *frame, u64 fields, bool is_past_end)
{
	pl_puts(out, " (");
	pl_put_object_path(out, frame->object, pid_at_hand(resolver));
	if ((fields & PL_FIELD_DSOFF) && has_offset(frame)) {
		pl_puts(out, "+0x");
		pl_put_hex(out, frame->place + is_past_end, 0, ' ');
	}
	pl_putc(out, ')');
}

int pl_script_put_line(struct worker *worker, const struct pl_frame *frame, struct pl_buffer *out,
		       struct pl_diag *diag)
{
	unsigned int flags = worker->script->options->full_source_path ? PL_LINE_FULL_PATH : 0;

	return pl_put_frame_line(&worker->resolver->namer, frame, out, flags, diag);
}

static int format_frame(struct worker *worker, const struct pl_frame *frame,
			struct frame_text *cached, struct pl_diag *diag)
{
	struct pl_buffer *out = &worker->texts;
	u64 fields = cached->fields;
	size_t start = out->size;
	int err = 0;

	pl_put_hex(out, cached->ip, IP_WIDTH, ' ');
	if (fields & PL_FIELD_SYM) {
		pl_putc(out, ' ');
		put_symbol(out, frame, fields & PL_FIELD_SYMOFF, cached->is_past_end);
	}
	if ((fields & PL_FIELD_DSO) && !frame->outer) {
		cached->pid_at = out->size - start + strlen(" (") + frame->object->pid_at;
		if (frame->object->pid_at)
			cached->pid_size = snprintf(NULL, 0, "%d", cached->pid);
		put_object(out, worker->resolver, frame, fields, cached->is_past_end);
	}
	if ((fields & PL_FIELD_SRCLINE) && frame->object->kind != PL_OBJECT_UNKNOWN) {
		pl_puts(out, "\n  ");
		err = pl_script_put_line(worker, frame, out, diag);
	}
	if (frame->outer)
		pl_puts(out, " (inlined)");
	cached->size = out->size - start;
	pl_buffer_room(out, USUAL_TEXT_SIZE);
	return err ?: pl_buffer_status(out);
}

static int cache_frame(struct worker *worker, const struct pl_link *link, u64 fields,
		       struct pl_diag *diag)
{
	struct frame_text cached = {
		.fields = fields,
		.is_past_end = link->flags & PL_LINK_PAST_END,
		.ip = link->ip,
		.pid = pid_at_hand(worker->resolver),
	};
	struct pl_buffer *texts = &worker->texts;
	size_t word = texts->size / sizeof(u64) + 1;
	int err;

	if (word > UINT32_MAX || pl_vec_reserve(&worker->frames, link->id + 1ULL))
		return -ENOMEM;
	pl_put_fill(texts, 0, word * sizeof(u64) + sizeof(cached) - texts->size);
	err = format_frame(worker, pl_link_frame(worker->resolver, link), &cached, diag);
	if (err)
		return err;
	while (worker->frames.nr <= link->id)
		worker->frames.at[worker->frames.nr++] = 0;
	cached.older = worker->frames.at[link->id];
	memcpy(texts->data + word * sizeof(u64), &cached, sizeof(cached));
	worker->frames.at[link->id] = word;
	return 0;
}

/* Prints a frame that was formatted for another process. */
static void put_shared_frame(struct worker *worker, const struct frame_text *cached, u64 ip)
{
	size_t at = IP_WIDTH;

	pl_put_hex(&worker->text, ip, IP_WIDTH, ' ');
	if (cached->pid_size) {
		pl_put_bytes(&worker->text, cached->text + at, cached->pid_at - at);
		pl_put_int(&worker->text, pid_at_hand(worker->resolver), 0);
		at = cached->pid_at + cached->pid_size;
	}
	pl_put_bytes(&worker->text, cached->text + at, cached->size - at);
}

static inline const struct frame_text *text_at(const struct worker *worker, u32 word)
{
	return word ? (const void *)(worker->texts.data + word * sizeof(u64)) : NULL;
}

/* Returns the frame's newest text, or NULL if it has not been formatted yet. */
static inline const struct frame_text *text_of(const struct worker *worker,
					       const struct pl_link *link)
{
	return link->id < worker->frames.nr ? text_at(worker, worker->frames.at[link->id]) : NULL;
}

static inline void copy_text(struct pl_buffer *out, const struct frame_text *cached)
{
	u8 *room = pl_buffer_room(out, (size_t)cached->size + USUAL_TEXT_SIZE);

	if (!room)
		return;
	out->size += cached->size;
	if (likely(cached->size <= USUAL_TEXT_SIZE))
		memcpy(room, cached->text, USUAL_TEXT_SIZE);
	else
		memcpy(room, cached->text, cached->size);
}

/* Each distinct frame is formatted once in each form that it takes. */
static __always_inline int put_frame(struct worker *worker, const struct pl_link *link, u64 fields,
				     struct pl_diag *diag)
{
	const struct frame_text *cached = text_of(worker, link);

	fields &= FRAME_FIELDS | PL_FIELD_IP;
	while (cached && unlikely(cached->fields != fields ||
				  cached->is_past_end != !!(link->flags & PL_LINK_PAST_END)))
		cached = text_at(worker, cached->older);
	if (unlikely(!cached)) {
		int err = cache_frame(worker, link, fields, diag);

		if (err)
			return err;
		cached = text_of(worker, link);
	}
	if (cached->ip != link->ip ||
	    (cached->pid_size && cached->pid != pid_at_hand(worker->resolver)))
		put_shared_frame(worker, cached, link->ip);
	else
		copy_text(&worker->text, cached);
	return 0;
}

/* The texts of a chain miss the CPU's cache together, rather than one after another. */
static void fetch_texts(const struct worker *worker)
{
	pl_vec_for_each(link, &worker->resolver->chain) {
		const u8 *start = (const u8 *)text_of(worker, link);

		for (size_t at = 0; start && at <= USUAL_TEXT_SIZE; at += CACHE_LINE)
			__builtin_prefetch(start + at);
	}
}

static bool is_among(const struct pl_names *names, const struct pl_resolver *resolver,
		     const struct pl_link *link)
{
	const struct pl_frame *frame = pl_link_frame(resolver, link);

	return frame->symbol && pl_names_hold(names, frame->symbol->name);
}

int pl_script_put_ip(struct worker *worker, const struct layout *layout, bool has_leaf,
		     struct pl_diag *diag)
{
	const struct pl_names *stops = &worker->script->options->chain_stops.symbols;
	struct pl_resolver *resolver = worker->resolver;
	int err;

	pl_putc(&worker->text, layout->has_chain ? '\n' : ' ');
	if (!layout->has_chain) {
		if (has_leaf)
			return put_frame(worker, &resolver->leaf, layout->fields, diag);
		pl_put_hex(&worker->text, resolver->sampled->sample->ip, IP_WIDTH, ' ');
		return 0;
	}
	err = pl_resolve_chain(resolver, diag);
	fetch_texts(worker);
	for (size_t i = 0; !err && i < resolver->chain.nr; i++) {
		pl_putc(&worker->text, '\t');
		err = put_frame(worker, &resolver->chain.at[i], layout->fields, diag);
		pl_putc(&worker->text, '\n');
		if (unlikely(stops->nr) && is_among(stops, resolver, &resolver->chain.at[i]))
			break;
	}
	return err;
}

static bool has_code_address(const struct pl_event *event)
{
	u64 config = event->attr.config;

	if (event->attr.type != PERF_TYPE_SOFTWARE)
		return pl_event_traces_branches(event);
	return config == PERF_COUNT_SW_PAGE_FAULTS || config == PERF_COUNT_SW_PAGE_FAULTS_MIN ||
	       config == PERF_COUNT_SW_PAGE_FAULTS_MAJ;
}

int pl_script_put_address(struct worker *worker, u64 fields, struct pl_diag *diag)
{
	const struct pl_sampled *sampled = worker->resolver->sampled;
	const struct pl_frame *frame;
	int err;

	pl_put_hex(&worker->text, sampled->sample->addr, IP_WIDTH, ' ');
	if (!(fields & (PL_FIELD_SYM | PL_FIELD_DSO)) || !has_code_address(sampled->event))
		return 0;
	err = pl_resolve_address(worker->resolver, sampled->sample->addr, &frame, diag);
	if (!err && (fields & PL_FIELD_SYM)) {
		pl_putc(&worker->text, ' ');
		put_symbol(&worker->text, frame, fields & PL_FIELD_SYMOFF, false);
	}
	if (!err && (fields & PL_FIELD_DSO))
		put_object(&worker->text, worker->resolver, frame, fields, false);
	return err;
}

static int put_branch_end(struct worker *worker, u64 fields, u64 address, struct pl_diag *diag)
{
	const struct pl_frame *frame = NULL;

	if (!(fields & PL_FIELD_BRSTACK) || (fields & PL_FIELD_DSO)) {
		int err = pl_resolve_address(worker->resolver, address, &frame, diag);

		if (err)
			return err;
		if ((fields & PL_FIELD_BRSTACKOFF) && has_offset(frame))
			address = frame->place;
	}
	if (frame && (fields & PL_FIELD_BRSTACKSYM)) {
		put_symbol(&worker->text, frame, true, false);
	} else {
		pl_puts(&worker->text, "0x");
		pl_put_hex(&worker->text, address, 0, ' ');
	}
	if (frame && (fields & PL_FIELD_DSO))
		put_object(&worker->text, worker->resolver, frame, fields, false);
	return 0;
}

static void put_branch_flags(struct pl_buffer *out, const struct pl_branch_flags *flags)
{
	if (flags->predicted)
		pl_puts(out, "/P");
	else
		pl_puts(out, flags->mispredicted ? "/M" : "/-");
	/* Later kernels gave the first reserved bit to "not taken", which BOLT reads. */
	pl_puts(out, flags->reserved & 1 ? "N" : "");
	pl_puts(out, flags->in_transaction ? "/X" : "/-");
	pl_puts(out, flags->aborted ? "/A/" : "/-/");
	pl_put_dec(out, flags->cycles, 0, ' ');
	pl_putc(out, '/');
	pl_puts(out, pl_branch_type_name(flags));
	pl_putc(out, '/');
	pl_puts(out, flags->speculation ? pl_branch_speculation_name(flags) : "-");
	pl_putc(out, ' ');
}

int pl_script_put_branches(struct worker *worker, u64 fields, struct pl_diag *diag)
{
	const struct pl_branch_stack *stack = &worker->resolver->sampled->sample->branches;
	int err = 0;

	for (size_t i = 0; !err && i < stack->entries.nr / 3; i++) {
		struct pl_branch_flags flags = pl_branch_flags(stack, i);

		if (!(fields & PL_FIELD_BRSTACKSYM))
			pl_putc(&worker->text, ' ');
		err = put_branch_end(worker, fields, pl_word(&stack->entries, 3 * i), diag);
		pl_putc(&worker->text, '/');
		err = err ?:
		      put_branch_end(worker, fields, pl_word(&stack->entries, 3 * i + 1), diag);
		put_branch_flags(&worker->text, &flags);
	}
	return err;
}
