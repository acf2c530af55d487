// SPDX-License-Identifier: GPL-2.0-only
/* The pass in file order: each worker reads and decodes pieces of its own. */
#include "util/auxtrace/spe/reader.h"

struct job {
	const struct pl_spe_buffer *buffer;
	u64 start;
	struct pl_spe_reader reader;
} __attribute__((__aligned__(128)));

struct run {
	const struct pl_spe_trace *trace;
	const struct pl_spe_pass *pass;
	void *context;
	struct pl_diag *diag;
	size_t next_buffer;
	u64 next_start;
	struct job jobs[PL_MAX_WORKERS];
};

static int claim_piece(void *context, unsigned int worker, struct pl_diag *diag)
{
	struct run *run = context;
	struct job *job = &run->jobs[worker];

	if (run->next_buffer == run->trace->buffers.nr)
		return 0;
	job->buffer = &run->trace->buffers.at[run->next_buffer];
	job->start = run->next_start;
	run->next_start += PL_SPE_PIECE_SIZE;
	if (run->next_start >= job->buffer->size) {
		run->next_buffer++;
		run->next_start = 0;
	}
	if (run->pass->base.stage)
		pl_progress(run->diag, run->pass->base.stage, job->buffer->offset + job->start,
			    run->trace->file->size);
	return 1;
}

static int run_piece(void *context, unsigned int worker, struct pl_diag *diag)
{
	struct run *run = context;
	struct job *job = &run->jobs[worker];
	struct pl_spe_op op = {};
	int err = pl_spe_reader_load(&job->reader, job->buffer, job->start, PL_SPE_PIECE_SIZE,
				     diag);

	while (!err && pl_spe_reader_next(&job->reader, &op))
		err = run->pass->op(run->context, worker, &op, diag);
	return err;
}

static int commit_piece(void *context, unsigned int worker, struct pl_diag *diag)
{
	struct run *run = context;

	return run->pass->base.commit(run->context, worker, diag);
}

int pl_spe_pass_in_file_order(struct pl_spe_trace *trace, const struct pl_spe_pass *pass,
			      void *context, struct pl_diag *diag)
{
	struct pl_work work = { claim_piece, run_piece, pass->base.commit ? commit_piece : NULL };
	struct run run = { trace, pass, context, diag };
	int err = 0;

	for (size_t i = 0; i < ARRAY_SIZE(run.jobs); i++)
		run.jobs[i].reader.trace = trace;
	if (pass->base.record)
		err = pl_pass_in_file_order(trace->timeline->rec, &pass->base, context, diag);
	if (!err && trace->buffers.nr)
		err = pl_work_run(&work, &run, diag);

	trace->counts = (struct pl_spe_counts){};
	for (size_t i = 0; i < ARRAY_SIZE(run.jobs); i++)
		pl_spe_reader_finish(&run.jobs[i].reader, &trace->counts);
	return err;
}
