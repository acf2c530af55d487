// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/text.h"
#include "util/hist/events.h"
#include "util/output/annotate/code.h"
#include "util/output/annotate/listing.h"

/* Most of the time is objdump's, so several run at once. */
struct printing {
	const struct pl_annotation *annotation;
	struct pl_outfile *out;
	size_t next;
	struct job {
		const struct pl_hot_function *function;
		struct pl_lister lister;
	} jobs[PL_MAX_WORKERS];
};

static int check_code(const struct pl_annotation *annotation, struct pl_diag *diag)
{
	PL_SCOPED_BUFFER(obstacle);

	/* Backwards, so that the hottest's is the one that remains. */
	for (size_t i = annotation->chosen.nr; i--;) {
		int err;

		obstacle.size = 0;
		err = pl_code_put_obstacle(&obstacle, annotation->chosen.at[i]->frame);
		if (err || !obstacle.size)
			return err;
	}
	return pl_fail_refused(diag, "no code for '%.500s': %s",
			       annotation->chosen.at[0]->frame->symbol->name,
			       pl_buffer_string(&obstacle));
}

int pl_annotation_build(struct pl_annotation *annotation, const struct pl_profile *profile,
			const struct pl_annotate_options *options, struct pl_diag *diag)
{
	*annotation = (struct pl_annotation){ profile, options };
	return pl_event_choose(profile, &annotation->event, diag) ?:
	       pl_hot_choose(annotation, diag) ?: check_code(annotation, diag) ?:
	       pl_hot_add_latencies(annotation, diag);
}

void pl_annotation_free(struct pl_annotation *annotation)
{
	pl_vec_for_each(function, &annotation->chosen)
		pl_table_free(&(*function)->spots);
	pl_vec_free(&annotation->chosen);
	pl_table_free(&annotation->functions);
}

static int claim_function(void *context, unsigned int worker, struct pl_diag *diag)
{
	struct printing *printing = context;

	if (printing->next == printing->annotation->chosen.nr)
		return 0;
	printing->jobs[worker].function = printing->annotation->chosen.at[printing->next++];
	return 1;
}

static int list_function(void *context, unsigned int worker, struct pl_diag *diag)
{
	struct printing *printing = context;
	struct job *job = &printing->jobs[worker];
	int err = pl_lister_put(&job->lister, job->function, diag);

	if (err)
		job->lister.text.size = 0;
	return err;
}

static int write_function(void *context, unsigned int worker, struct pl_diag *diag)
{
	struct printing *printing = context;

	return pl_outfile_flush(printing->out, &printing->jobs[worker].lister.text, diag);
}

int pl_annotation_print(const struct pl_annotation *annotation, struct pl_outfile *out,
			struct pl_diag *diag)
{
	static const struct pl_work work = { claim_function, list_function, write_function };
	struct printing printing = { annotation, out };
	int err;

	for (size_t i = 0; i < ARRAY_SIZE(printing.jobs); i++)
		pl_lister_init(&printing.jobs[i].lister, annotation);
	err = pl_work_run(&work, &printing, diag);
	for (size_t i = 0; i < ARRAY_SIZE(printing.jobs); i++)
		pl_lister_free(&printing.jobs[i].lister);
	return err;
}
