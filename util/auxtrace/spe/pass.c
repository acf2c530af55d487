// SPDX-License-Identifier: GPL-2.0-only
#include "util/auxtrace/spe/pass.h"
#include "util/auxtrace/spe/reader.h"

struct job {
	const struct pl_spe_buffer *buffer;
	u64 start;
	struct pl_spe_reader reader;
};

struct run {
	const struct pl_spe_trace *trace;
	const struct pl_trace_pass *pass;
	void *context;
	struct pl_diag *diag;
	size_t next_buffer;
	u64 next_start;
	PL_PER_WORKER(struct job) jobs;
};

static int claim_piece(void *context, unsigned int worker, struct pl_diag *diag)
{
	struct run *run = context;
	struct job *job = pl_per_worker(&run->jobs, worker);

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
			    run->trace->base.file->size);
	return 1;
}

static int run_piece(void *context, unsigned int worker, struct pl_diag *diag)
{
	struct run *run = context;
	struct job *job = pl_per_worker(&run->jobs, worker);
	struct pl_spe_op op = {};
	int err = pl_spe_reader_load(&job->reader, job->buffer, job->start, PL_SPE_PIECE_SIZE,
				     diag);

	while (!err && pl_spe_reader_next(&job->reader, &op))
		err = run->pass->op(run->context, worker, &op.base, diag);
	return err;
}

static int commit_piece(void *context, unsigned int worker, struct pl_diag *diag)
{
	struct run *run = context;

	return run->pass->base.commit(run->context, worker, diag);
}

int pl_spe_pass_in_file_order(struct pl_spe_trace *trace, const struct pl_trace_pass *pass,
			      void *context, struct pl_diag *diag)
{
	struct run run = { .trace = trace, .pass = pass, .context = context, .diag = diag };
	struct pl_work work = {
		.claim = claim_piece,
		.run = run_piece,
		.commit = pass->base.commit ? commit_piece : NULL,
	};
	int err = pl_per_worker_alloc(&run.jobs);

	pl_for_each_worker(job, &run.jobs)
		job->reader.trace = trace;
	err = err ?: pl_work_run(&work, &run, diag);
	pl_for_each_worker(job, &run.jobs)
		pl_spe_reader_finish(&job->reader, &trace->counts);
	pl_per_worker_free(&run.jobs);
	return err;
}
