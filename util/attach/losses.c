// SPDX-License-Identifier: GPL-2.0-only
#include "util/attach/internal.h"
#include "util/attach/losses.h"
#include "util/attach/runtimes.h"
#include "util/attach/running.h"
#include "util/base/text.h"
#include "util/base/warnings.h"
#include "util/runtime/runtime.h"

/* More pairs of a cause and a runtime than this are not told. */
#define MAX_GROUPS 32

/* A dump that breaks off within this many functions was not cut by chance. */
#define FEW_FUNCTIONS 2

void pl_count_jit_loss(struct pl_attachment *attachment, const struct pl_process *process,
		       enum pl_jit_status status)
{
	__atomic_add_fetch(&attachment->losses[process->index][status], 1, __ATOMIC_RELAXED);
}

bool pl_count_lost_caller(struct pl_attachment *attachment, const struct pl_process *process,
			  enum pl_jit_status status, u64 addr, struct pl_moment moment)
{
	const struct pl_mapping *mapping = pl_process_mapping(process, addr, moment, NULL);

	if (!mapping || !mapping->is_executable)
		return false;
	pl_count_jit_loss(attachment, process, status);
	return true;
}

/* The processes that lost names for one cause and need one cure. They get one warning. */
struct group {
	const struct cause *cause;
	const struct pl_runtime *runtime;	/* or NULL */
	const struct pl_process *worst;
	u64 nr_worst, nr_samples, nr_processes;
};

struct cause {
	enum pl_warning warning;
	const char *effect;			/* on the samples' frames */
	/* Writes the reason and the cure, for the group's worst process. */
	void (*explain)(struct pl_buffer *out, const struct pl_attachment *attachment,
			const struct group *group);
};

static const struct pl_missing *missing_of(const struct pl_attachment *attachment,
					   const struct pl_process *process)
{
	pl_vec_for_each(missing, &attachment->missing) {
		if (missing->process->family == process->family)
			return missing;
	}
	return NULL;
}

static const char *map_path_of(const struct pl_attachment *attachment,
			       const struct pl_process *process)
{
	const char *path = NULL;

	pl_vec_for_each(owner, &attachment->owners) {
		if (owner->source->is_map && owner->process->family == process->family &&
		    (!path || owner->process == process))
			path = owner->source->path;
	}
	return path ?: "its perf map";
}

static void explain_not_enabled(struct pl_buffer *out, const struct pl_attachment *attachment,
				const struct group *group)
{
	const struct pl_runtime *runtime = group->runtime;

	if (runtime)
		pl_printf(out,
			  "%s announced no dump and left no perf map; run it with %s, or under perf-lite record",
			  runtime->name, runtime->advice);
	else
		pl_puts(out,
			"it announced no dump and left no perf map; turn on its runtime's perf support, or name the file with --jit-dump");
}

static void explain_missing(struct pl_buffer *out, const struct pl_attachment *attachment,
			    const struct group *group)
{
	pl_printf(out,
		  "no usable %s was found; name its folder with --jit-dir, or the file with --jit-dump",
		  missing_of(attachment, group->worst)->file);
}

void pl_put_cure_for_cut(struct pl_buffer *out, const struct pl_attachment *attachment,
			 const struct pl_process *process, const struct pl_jit_source *dump)
{
	const struct pl_runtime *runtime = pl_recorded_runtime(process);

	if (runtime && runtime->abandons_dump && dump->functions.nr <= FEW_FUNCTIONS)
		pl_printf(out, "%s stopped writing it at once, so run it with %s", runtime->name,
			  runtime->advice);
	else if (pl_process_still_runs(attachment->timeline, process, NULL))
		pl_puts(out,
			"the process still runs and has not written the rest, so try again later, or once it has exited");
	else
		pl_puts(out, pl_finding_texts[PL_FINDING_CUT].cure);
}

static void explain_cut(struct pl_buffer *out, const struct pl_attachment *attachment,
			const struct group *group)
{
	const struct pl_jit_source *dump = group->worst->dump;
	const struct pl_finding *cut = &dump->findings.of[PL_FINDING_CUT];

	if (!cut->count) {
		pl_printf(out, "%s is damaged at offset %#" PRIx64 "; %s", dump->path,
			  dump->findings.of[PL_FINDING_DAMAGED].offset,
			  pl_finding_texts[PL_FINDING_DAMAGED].cure);
		return;
	}
	pl_printf(out, "%s is cut short at offset %#" PRIx64 "; ", dump->path, cut->offset);
	pl_put_cure_for_cut(out, attachment, group->worst, dump);
}

static void explain_before_load(struct pl_buffer *out, const struct pl_attachment *attachment,
				const struct group *group)
{
	pl_printf(out,
		  "%s dates their code later than the samples; if the runtime's clock is not the monotonic one, record without -k",
		  group->worst->dump->path);
}

static void explain_outside(struct pl_buffer *out, const struct pl_attachment *attachment,
			    const struct group *group)
{
	const struct pl_process *process = group->worst;
	const char *path = "the dump that was injected";

	if (process->dump)
		path = process->dump->path;
	else if (process->has_map)
		path = map_path_of(attachment, process);
	pl_printf(out, "%s lists no function there; ", path);
	if (group->runtime)
		pl_printf(out, "%s logs the most when it is run with %s",
			  group->runtime->name, group->runtime->advice);
	else
		pl_puts(out, "look for an option of the runtime that logs its stubs too");
}

static void explain_clock(struct pl_buffer *out, const struct pl_attachment *attachment,
			  const struct group *group)
{
	const struct pl_jit_source *dump = group->worst->dump;

	pl_printf(out, "%s: %s", dump->path, pl_clock_fault(attachment->timeline, dump));
}

static void explain_overlap(struct pl_buffer *out, const struct pl_attachment *attachment,
			    const struct group *group)
{
	pl_printf(out,
		  "lines of %s overlap there, and a map has no times, so the last line's name is a guess; have the runtime write a jitdump",
		  map_path_of(attachment, group->worst));
}

#define UNNAMED		"unnamed JIT frames"
#define IN_DOUBT	"JIT frames whose names are in doubt"

static const struct cause causes[PL_NR_JIT_STATUSES] = {
	[PL_JIT_IN_DOUBT]	= { PL_WARN_DUMP_CLOCK, IN_DOUBT, explain_clock },
	[PL_JIT_MAP_GUESS]	= { PL_WARN_MAP_OVERLAP, IN_DOUBT, explain_overlap },
	[PL_JIT_NO_DUMP]	= { PL_WARN_JIT_NOT_ENABLED, UNNAMED, explain_not_enabled },
	[PL_JIT_CUT_DUMP]	= { PL_WARN_JIT_UNNAMED, UNNAMED, explain_cut },
	[PL_JIT_BEFORE_LOAD]	= { PL_WARN_JIT_UNNAMED, UNNAMED, explain_before_load },
	[PL_JIT_OUTSIDE]	= { PL_WARN_JIT_UNNAMED, UNNAMED, explain_outside },
};

static const struct cause dump_missing = {
	.warning = PL_WARN_JIT_UNNAMED,
	.effect = UNNAMED,
	.explain = explain_missing,
};

static const struct cause *cause_of(const struct pl_attachment *attachment,
				    const struct pl_process *process, enum pl_jit_status status)
{
	if (status != PL_JIT_NO_DUMP)
		return &causes[status];
	/* An injected recording needs no dump: what the packs lack, the dump lacked too. */
	if (process->family->was_injected)
		return &causes[PL_JIT_OUTSIDE];
	return missing_of(attachment, process) ? &dump_missing : &causes[status];
}

/* Whether an exhaustive attachment has warned of this cause already. */
static bool was_told(const struct pl_attachment *attachment, const struct cause *cause,
		     const struct pl_process *process)
{
	if (!attachment->is_exhaustive)
		return false;
	if (cause == &causes[PL_JIT_CUT_DUMP])
		return !pl_process_still_runs(attachment->timeline, process, NULL);
	return cause == &dump_missing || cause == &causes[PL_JIT_IN_DOUBT];
}

struct groups {
	struct group at[MAX_GROUPS];
	size_t nr;
};

static void join_group(struct groups *groups, const struct cause *cause,
		       const struct pl_process *process, u64 nr_samples)
{
	const struct pl_runtime *runtime = pl_recorded_runtime(process);
	struct group *group = groups->at, *end = groups->at + groups->nr;

	while (group < end && (group->cause != cause || group->runtime != runtime))
		group++;
	if (group == end && groups->nr == MAX_GROUPS)
		return;
	if (group == end)
		groups->at[groups->nr++] = (struct group){ .cause = cause, .runtime = runtime };
	group->nr_samples += nr_samples;
	group->nr_processes++;
	if (nr_samples > group->nr_worst) {
		group->worst = process;
		group->nr_worst = nr_samples;
	}
}

static int compare_groups(const void *left, const void *right)
{
	const struct group *a = left, *b = right;
	int order = cmp_int(b->nr_samples, a->nr_samples);

	order = order ?: cmp_int(a->worst->index, b->worst->index);
	return order ?: cmp_int((uintptr_t)a->cause, (uintptr_t)b->cause);
}

static void warn_of_group(const struct pl_attachment *attachment, const struct group *group,
			  u64 nr_samples, struct pl_diag *diag)
{
	const struct pl_process *process = group->worst;
	u64 nr_others = group->nr_processes - 1;
	PL_SCOPED_BUFFER(text);

	pl_printf(&text, "process %d (%s)", process->pid, process->comm ?: "unnamed");
	if (nr_others)
		pl_printf(&text, " and %" PRIu64 " other%s", nr_others, pl_plural(nr_others));
	pl_printf(&text, ": %" PRIu64 " of %" PRIu64 " sample%s %s %s: ", group->nr_samples,
		  nr_samples, pl_plural(nr_samples), group->nr_samples == 1 ? "has" : "have",
		  group->cause->effect);
	group->cause->explain(&text, attachment, group);
	pl_warn(diag, group->cause->warning, "%s", pl_buffer_string(&text));
}

void pl_warn_of_jit_losses(const struct pl_attachment *attachment, u64 nr_samples,
			   struct pl_diag *diag)
{
	struct groups groups = {};
	u64 nr_untold = 0;

	pl_vec_for_each(process, &attachment->timeline->processes) {
		for (int status = 0; status < PL_NR_JIT_STATUSES; status++) {
			u64 count = attachment->losses[(*process)->index][status];
			const struct cause *cause;

			if (!count)
				continue;
			cause = cause_of(attachment, *process, status);
			if (was_told(attachment, cause, *process))
				continue;
			join_group(&groups, cause, *process, count);
			nr_untold += count;
		}
	}
	/* The largest are told, until what is left is too little to matter even together. */
	qsort(groups.at, groups.nr, sizeof(groups.at[0]), compare_groups);
	for (size_t i = 0; i < groups.nr && pl_matters(nr_untold, nr_samples, diag); i++) {
		warn_of_group(attachment, &groups.at[i], nr_samples, diag);
		nr_untold -= groups.at[i].nr_samples;
	}
}
