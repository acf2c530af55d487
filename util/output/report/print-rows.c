// SPDX-License-Identifier: GPL-2.0-only
#include "util/output/report/call-graph.h"
#include "util/output/report/print-rows.h"

/* A job has rows for about this much work, where a run of a call graph counts as one. */
#define JOB_SIZE	8192
#define ROW_COST	8
/* A graph can be of any size, so a job stops at this much text and goes on in its turn. */
#define MAX_TEXT_SIZE	((size_t)1 << 20)

struct job {
	size_t next, end;	/* among the rows that are shown */
	bool is_in_graph;	/* of the row before ->next */
	struct pl_graph_printer *graph;
	struct pl_buffer text;
};

struct printing {
	const struct pl_report_table *table;
	struct pl_outfile *out;
	size_t next;
	PL_PER_WORKER(struct job) jobs;
};

static int claim_rows(void *context, unsigned int worker, struct pl_diag *diag)
{
	struct printing *printing = context;
	struct job *job = pl_per_worker(&printing->jobs, worker);
	const struct pl_report_table *table = printing->table;

	job->next = printing->next;
	for (size_t size = 0; size < JOB_SIZE && printing->next < table->end; printing->next++)
		size += ROW_COST + pl_shown_row(table->hists, printing->next)->nr_runs;
	job->end = printing->next;
	return job->next < job->end;
}

/* Rows lie in the order of their arrival. Each step here needs what the one before it fetched. */
static __always_inline void fetch_ahead(const struct pl_hists *hists, size_t next)
{
	const struct pl_stack *const *firsts = hists->contexts.firsts.at;

	__builtin_prefetch(pl_shown_row(hists, next + 3));
	__builtin_prefetch(&firsts[pl_shown_row(hists, next + 2)->key.context]);
	pl_stack_prefetch(firsts[pl_shown_row(hists, next + 1)->key.context]);
}

static int start_row(const struct pl_report_table *table, struct job *job)
{
	const struct pl_row *row = pl_shown_row(table->hists, job->next++);

	if (job->next + 3 < job->end)
		fetch_ahead(table->hists, job->next);
	pl_report_put_row(&job->text, table, row);
	if (!row->nr_runs)
		return 0;
	if (!job->graph)
		job->graph = pl_graph_printer_new(table->hists, table->options);
	if (!job->graph)
		return -ENOMEM;
	job->is_in_graph = true;
	return pl_graph_printer_start(job->graph, row);
}

static bool has_more(const struct job *job)
{
	return job->is_in_graph || job->next < job->end;
}

static int format_rows(void *context, unsigned int worker, struct pl_diag *diag)
{
	struct printing *printing = context;
	struct job *job = pl_per_worker(&printing->jobs, worker);
	int ret = 0;

	while (ret >= 0 && has_more(job) && job->text.size < MAX_TEXT_SIZE) {
		if (job->is_in_graph) {
			ret = pl_graph_printer_put(job->graph, &job->text);
			job->is_in_graph = ret > 0;
		} else {
			ret = start_row(printing->table, job);
		}
	}
	/* Nothing may follow a failure, not even in this job's turn. */
	if (ret < 0) {
		job->is_in_graph = false;
		job->next = job->end;
	}
	return min(ret, 0);
}

static int write_rows(void *context, unsigned int worker, struct pl_diag *diag)
{
	struct printing *printing = context;
	struct job *job = pl_per_worker(&printing->jobs, worker);
	int err = pl_outfile_flush(printing->out, &job->text, diag);

	while (!err && has_more(job)) {
		err = format_rows(printing, worker, diag);
		err = err ?: pl_outfile_flush(printing->out, &job->text, diag);
	}
	return err;
}

int pl_report_print_rows(const struct pl_report_table *table, struct pl_outfile *out,
			 struct pl_diag *diag)
{
	const struct pl_work work = {
		.claim = claim_rows,
		.run = format_rows,
		.commit = write_rows,
		.max_workers = (table->end - table->first) / 16 + 1,
	};
	struct printing printing = { .table = table, .out = out, .next = table->first };
	int err = pl_per_worker_alloc(&printing.jobs);

	err = err ?: pl_work_run(&work, &printing, diag);
	pl_for_each_worker(job, &printing.jobs) {
		pl_graph_printer_free(job->graph);
		pl_buffer_free(&job->text);
	}
	pl_per_worker_free(&printing.jobs);
	return err;
}
