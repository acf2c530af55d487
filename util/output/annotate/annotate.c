// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/text.h"
#include "util/hist/events.h"
#include "util/hist/mem-spots.h"
#include "util/output/annotate/code.h"
#include "util/output/annotate/hot.h"
#include "util/output/annotate/print.h"

struct job {
	const struct pl_hot_function *function;
	struct pl_lister *lister;
	struct pl_buffer text;
};

/* Most of the time is objdump's, so several run at once. */
struct printing {
	const struct pl_annotation *annotation;
	struct pl_outfile *out;
	size_t next;
	PL_PER_WORKER(struct job) jobs;
};

static int check_code(const struct pl_annotation *annotation, struct pl_diag *diag)
{
	PL_SCOPED_BUFFER(obstacle);

	/* Backwards, so that the hottest's is the one that remains. */
	for (size_t i = annotation->functions.chosen.nr; i--;) {
		int err;

		obstacle.size = 0;
		err = pl_code_put_obstacle(&obstacle, annotation->functions.chosen.at[i]->frame);
		if (err || !obstacle.size)
			return err;
	}
	return pl_fail_refused(diag, "no code for '%.500s': %s",
			       annotation->functions.chosen.at[0]->frame->symbol->name,
			       pl_buffer_string(&obstacle));
}

int pl_annotation_build(struct pl_annotation *annotation, const struct pl_profile *profile,
			const struct pl_annotate_options *options, struct pl_diag *diag)
{
	struct pl_trace *trace = pl_session_trace(profile->session);
	int err;

	*annotation = (struct pl_annotation){ .profile = profile, .options = options };
	if (options->group)
		err = pl_function_group_add_up(&annotation->group, profile, options->event,
					       &annotation->event, diag);
	else
		err = pl_profile_first_event(profile, &annotation->event, diag);
	err = err ?: pl_hot_choose(annotation, diag);
	err = err ?: pl_function_group_follow(&annotation->group, &annotation->functions);
	err = err ?: check_code(annotation, diag);
	annotation->has_spe = trace && !pl_profile_is_in_lang(profile);
	if (err || !annotation->has_spe)
		return err;
	return pl_hot_spots_add_trace(&annotation->functions, trace, diag);
}

void pl_annotation_free(struct pl_annotation *annotation)
{
	pl_hot_functions_free(&annotation->functions);
	pl_function_group_free(&annotation->group);
}

static int claim_function(void *context, unsigned int worker, struct pl_diag *diag)
{
	struct printing *printing = context;

	if (printing->next == printing->annotation->functions.chosen.nr)
		return 0;
	pl_per_worker(&printing->jobs, worker)->function =
		printing->annotation->functions.chosen.at[printing->next++];
	return 1;
}

static int list_function(void *context, unsigned int worker, struct pl_diag *diag)
{
	struct printing *printing = context;
	struct job *job = pl_per_worker(&printing->jobs, worker);
	const struct pl_annotation *annotation = printing->annotation;
	int err = -ENOMEM;

	if (!job->lister)
		job->lister = pl_lister_new(annotation->profile->session, annotation->options);
	if (job->lister)
		err = pl_put_annotated_function(&job->text, annotation, job->function, job->lister,
						diag);
	if (err)
		job->text.size = 0;
	return err;
}

static int write_function(void *context, unsigned int worker, struct pl_diag *diag)
{
	struct printing *printing = context;

	return pl_outfile_flush(printing->out, &pl_per_worker(&printing->jobs, worker)->text, diag);
}

int pl_annotation_print(const struct pl_annotation *annotation, struct pl_outfile *out,
			struct pl_diag *diag)
{
	static const struct pl_work work = {
		.claim = claim_function,
		.run = list_function,
		.commit = write_function,
	};
	struct printing printing = { .annotation = annotation, .out = out };
	int err = pl_per_worker_alloc(&printing.jobs);

	err = err ?: pl_work_run(&work, &printing, diag);
	pl_for_each_worker(job, &printing.jobs) {
		pl_lister_free(job->lister);
		pl_buffer_free(&job->text);
	}
	pl_per_worker_free(&printing.jobs);
	return err;
}
