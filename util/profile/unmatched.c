// SPDX-License-Identifier: GPL-2.0-only
#include <limits.h>

#include "util/base/near.h"
#include "util/base/text.h"
#include "util/base/warnings.h"
#include "util/profile/unmatched.h"

#define MAX_LISTED 5

#define for_each_frame(frame, frames)						\
	for (u32 __id = 0; __id < pl_frames_count(frames) &&			\
			   ((frame) = pl_frame_by_id(frames, __id)); __id++)

static bool note_last(const char *name, const void *last)
{
	snprintf((char *)last, NAME_MAX, "%s", name);
	return false;
}

void pl_put_near_functions(struct pl_buffer *out, const struct pl_frames *frames,
			   const char *wanted)
{
	const struct pl_frame_symbol *last = NULL;
	struct pl_near near = { .wanted = wanted };
	const struct pl_frame *frame;
	PL_SCOPED_SOURCE_NAME(source);

	for_each_frame(frame, frames) {
		char stem[NAME_MAX] = "";
		const char *name;

		if (!frame->symbol || frame->symbol == last)
			continue;
		last = frame->symbol;
		name = frame->symbol->name;
		if (frame->object->kind == PL_OBJECT_JIT && pl_parse_source_name(&source, name) > 0)
			name = pl_buffer_string(&source.function);
		pl_try_short_names(name, note_last, stem);
		pl_near_offer(&near, name, stem);
	}
	pl_put_near(out, &near, "perf-lite report lists the functions that have samples");
}

static void put_near_objects(struct pl_buffer *out, const struct pl_frames *frames,
			     const char *wanted)
{
	struct pl_near near = { .wanted = pl_basename(wanted) };
	const struct pl_frame *frame;

	for_each_frame(frame, frames)
		pl_near_offer(&near, frame->object->name, frame->object->name);
	pl_put_near(out, &near, "perf-lite report -s dso lists those that have samples");
}

static void put_names(struct pl_buffer *out, const struct pl_names *names)
{
	for (size_t i = 0; i < min(names->nr, MAX_LISTED); i++)
		pl_printf(out, "%s'%s'", i ? ", " : "", names->at[i]);
	if (names->nr > MAX_LISTED)
		pl_printf(out, " and %zu more", names->nr - MAX_LISTED);
}

static void put_seconds(struct pl_buffer *out, u64 time)
{
	pl_printf(out, "%" PRIu64 ".%06" PRIu64, time / NSEC_PER_SEC, time % NSEC_PER_SEC / 1000);
}

static void explain_times(struct pl_buffer *out, const struct pl_session *session)
{
	const struct pl_range *times = &session->tally.times;

	pl_printf(out, "no sample lies within --time %s; the recording covers ",
		  session->options.filter->time_text);
	put_seconds(out, times->first);
	pl_puts(out, " to ");
	put_seconds(out, times->last);
	pl_puts(out, ", which is +0s to +");
	put_seconds(out, times->last - times->first);
	pl_putc(out, 's');
}

static void explain_threads(struct pl_buffer *out, const struct pl_session *session)
{
	const struct pl_filter *filter = session->options.filter;
	struct pl_near near = { .wanted = filter->comms.nr ? filter->comms.at[0] : "" };
	bool has_comm = !filter->comms.nr;

	pl_vec_for_each(thread, &session->timeline.threads) {
		if (!thread->comm || has_comm)
			continue;
		has_comm = pl_names_hold(&filter->comms, thread->comm);
		pl_near_offer(&near, thread->comm, thread->comm);
	}
	if (has_comm) {
		pl_puts(out, "no sample is from a thread that --comms, --pid and --tid choose; perf-lite report -s tgid,tid lists the threads that have samples");
		return;
	}
	pl_puts(out, "--comms matches no thread, since none is called ");
	put_names(out, &filter->comms);
	pl_puts(out, "; ");
	pl_put_near(out, &near, "perf-lite report -s comm lists those that have samples");
}

static bool takes_any_frame(const struct pl_frames *frames, const struct pl_filter *filter)
{
	const struct pl_frame *frame;

	for_each_frame(frame, frames) {
		if (pl_filter_takes_frame(filter, frame))
			return true;
	}
	return false;
}

static void explain_frames(struct pl_buffer *out, const struct pl_session *session)
{
	const struct pl_filter *filter = session->options.filter;
	const struct pl_filter dsos = { .dsos = filter->dsos };
	const struct pl_filter symbols = { .symbols = filter->symbols };
	const struct pl_frames *frames = &session->frames;

	if (!takes_any_frame(frames, &dsos)) {
		pl_puts(out, "--dsos matches nothing, since no sample is in ");
		put_names(out, &filter->dsos);
		pl_puts(out, "; ");
		put_near_objects(out, frames, filter->dsos.at[0]);
	} else if (!takes_any_frame(frames, &symbols)) {
		pl_puts(out, "--symbols matches nothing, since no sample is in ");
		put_names(out, &filter->symbols);
		pl_puts(out, "; ");
		pl_put_near_functions(out, frames, filter->symbols.at[0]);
	} else if (!takes_any_frame(frames, filter)) {
		pl_puts(out, "no function matches both --dsos and --symbols; leave one of them out");
	} else if (!session->tally.kept) {
		pl_puts(out, "the code that --dsos or --symbols match has no samples of its own; --focus also takes the samples in what it calls");
	}
}

static void warn(const struct pl_session *session, struct pl_buffer *text, struct pl_diag *diag)
{
	if (text->size)
		pl_warn(diag, PL_WARN_FILTER_UNMATCHED, "%s: %s", session->rec.file.path,
			pl_buffer_string(text));
	text->size = 0;
}

static void warn_of_patterns(const struct pl_session *session, const char *option,
			     const struct pl_patterns *patterns, unsigned int match,
			     struct pl_diag *diag)
{
	PL_SCOPED_BUFFER(text);

	if (!patterns->nr || (session->tally.matches & match))
		return;
	pl_printf(&text, "%s '%s' matches no function; ", option, patterns->at[0].text);
	pl_put_near_functions(&text, &session->frames, patterns->at[0].text);
	warn(session, &text, diag);
}

/* Only the first filter that lets nothing through is to blame. */
static void explain_filters(struct pl_buffer *out, const struct pl_session *session)
{
	const struct pl_filter *filter = session->options.filter;
	const struct pl_tally *tally = &session->tally;
	bool lacks_focus = filter->narrowing.focus.nr && !(tally->matches & PL_MATCHED_FOCUS);

	if (!tally->in_time)
		explain_times(out, session);
	else if (!tally->on_cpus)
		pl_puts(out, "no sample is from a CPU that --cpu chooses; perf-lite report -s cpu lists those that have samples");
	else if (!tally->of_threads)
		explain_threads(out, session);
	else if (!tally->samples || lacks_focus)
		return;
	else if (tally->narrowed_out == tally->samples && filter->narrowing.focus.nr)
		pl_puts(out, "--focus and --ignore leave no sample, since each that --focus takes has a function that --ignore matches");
	else if (tally->narrowed_out == tally->samples)
		pl_puts(out, "--ignore leaves no sample, since it matches a function in each");
	else if (pl_filter_needs_frame(filter) && (!tally->kept || !session->live))
		explain_frames(out, session);
}

void pl_warn_of_unmatched(const struct pl_session *session, struct pl_diag *diag)
{
	const struct pl_narrowing *narrowing = &session->options.filter->narrowing;
	PL_SCOPED_BUFFER(text);

	if (!session->tally.offered)
		return;
	explain_filters(&text, session);
	warn(session, &text, diag);
	if (!session->tally.samples)
		return;
	warn_of_patterns(session, "--focus", &narrowing->focus, PL_MATCHED_FOCUS, diag);
	warn_of_patterns(session, "--ignore", &narrowing->ignore, PL_MATCHED_IGNORE, diag);
	warn_of_patterns(session, "--hide", &narrowing->hide, PL_MATCHED_HIDE, diag);
}
