// SPDX-License-Identifier: GPL-2.0-only
#include "util/attach/internal.h"
#include "util/attach/running.h"
#include "util/base/text.h"
#include "util/base/warnings.h"
#include "util/jitdump/stored.h"
#include "util/runtime/runtime.h"

static int set_line_bias(struct pl_jit_source *source, const struct pl_jit_options *options,
			 struct pl_diag *diag)
{
	if (pl_jit_source_is_stored(source))
		return 0;
	source->line_bias = options->line_bias;
	source->line_bias_forced = options->has_line_bias;
	return options->has_line_bias ? 0 : pl_jit_source_detect_bias(source, diag);
}

/* No runtime that logs late goes on in a fork, so the mappings of workers need no search. */
static void set_lateness(struct pl_jit_owner *owner)
{
	const struct pl_runtime *runtime;

	if (owner->source->is_map || owner->process->is_fork)
		return;
	runtime = pl_runtime_of_process(owner->process);
	owner->lateness = runtime ? runtime->lateness : 0;
}

int pl_attach(struct pl_attachment **result, struct pl_timeline *timeline,
	      const struct pl_jit_options *options, struct pl_diag *diag)
{
	struct pl_attachment *attachment = calloc(1, sizeof(*attachment));
	int err;

	*result = attachment;
	if (!attachment)
		return -ENOMEM;
	attachment->timeline = timeline;
	attachment->owns_sources = !options->open;
	attachment->is_exhaustive = options->is_exhaustive;
	attachment->losses = calloc(timeline->processes.nr + 1, sizeof(*attachment->losses));
	if (!attachment->losses)
		return -ENOMEM;
	err = options->open ? 0 : pl_read_stored_sources(attachment, options, diag);
	err = err ?: pl_locate_sources(attachment, options, diag);
	err = err ?: pl_adopt_stored_sources(attachment, diag);
	err = err ?: pl_warn_of_missing(attachment, diag);
	pl_vec_for_each(source, &attachment->sources)
		err = err ?: set_line_bias(*source, options, diag);
	err = err ?: pl_relate_clocks(attachment, diag);
	if (err)
		return err;
	pl_vec_for_each(owner, &attachment->owners)
		set_lateness(owner);
	return pl_timeline_add_code(timeline, attachment->owners.at, attachment->owners.nr, diag);
}

void pl_attachment_free(struct pl_attachment *attachment)
{
	if (!attachment)
		return;
	pl_vec_for_each(source, &attachment->sources) {
		if (attachment->owns_sources && !pl_jit_source_is_stored(*source))
			pl_jit_source_free(*source);
	}
	pl_stored_sources_free(attachment->stored);
	pl_vec_free(&attachment->sources);
	pl_vec_free(&attachment->owners);
	pl_vec_free(&attachment->missing);
	pl_pool_free(&attachment->texts);
	free(attachment->losses);
	free(attachment);
}

u32 pl_attachment_nr_announced(const struct pl_attachment *attachment)
{
	return attachment->nr_announced;
}

u32 pl_attachment_nr_missing(const struct pl_attachment *attachment)
{
	return attachment->nr_missing;
}

/* A dump is cut short for as long as its process buffers the rest. That is no fault. */
static bool is_still_written(const struct pl_attachment *attachment,
			     const struct pl_jit_source *source)
{
	pl_vec_for_each(owner, &attachment->owners) {
		if (owner->source == source &&
		    pl_process_still_runs(attachment->timeline, owner->process, NULL))
			return true;
	}
	return false;
}

static void put_cure(struct pl_buffer *out, const struct pl_attachment *attachment,
		     const struct pl_jit_source *source, int kind)
{
	const struct pl_jit_owner *owner = attachment->owners.at;

	while (owner->source != source)
		owner++;
	pl_puts(out, "; ");
	if (kind == PL_FINDING_CUT)
		pl_put_cure_for_cut(out, attachment, owner->process, source);
	else
		pl_puts(out, pl_finding_texts[kind].cure);
}

static void warn_of_kind(const struct pl_attachment *attachment, int kind, bool strict,
			 struct pl_diag *diag)
{
	const struct pl_finding_text *text = &pl_finding_texts[kind];
	const struct pl_jit_source *first = NULL;
	u64 count = 0, nr_files = 0;
	PL_SCOPED_BUFFER(line);

	pl_vec_for_each(source, &attachment->sources) {
		if (!(*source)->findings.of[kind].count)
			continue;
		if (kind == PL_FINDING_CUT && is_still_written(attachment, *source))
			continue;
		first = first ?: *source;
		count += (*source)->findings.of[kind].count;
		nr_files++;
	}
	if (!first)
		return;
	pl_printf(&line, "%s: offset %#" PRIx64 " (%" PRIu64 "): %s", first->path,
		  first->findings.of[kind].offset, first->findings.of[kind].offset, text->cause);
	if (count > 1)
		pl_printf(&line, " (%" PRIu64 " times in %" PRIu64 " file%s)", count, nr_files,
			  pl_plural(nr_files));
	if (text->severity >= (strict ? PL_REPAIR : PL_GUESS) &&
	    (kind != PL_FINDING_CUT || attachment->is_exhaustive)) {
		put_cure(&line, attachment, first, kind);
		pl_warn(diag, PL_WARN_DUMP_FAULT, "%s", pl_buffer_string(&line));
	} else if (diag->verbose) {
		pl_note(diag, "%s", pl_buffer_string(&line));
	}
}

void pl_attachment_warn(const struct pl_attachment *attachment, bool strict, struct pl_diag *diag)
{
	for (int kind = 0; kind < PL_NR_FINDING_KINDS; kind++)
		warn_of_kind(attachment, kind, strict, diag);
}
