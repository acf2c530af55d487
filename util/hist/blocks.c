// SPDX-License-Identifier: GPL-2.0-only
#include "util/hist/blocks.h"
#include "util/profile/branches.h"

struct worker {
	struct pl_resolver *resolver;
	struct pl_branch_reader branches;
	struct pl_table blocks;
	struct totals {
		u64 branches, cycles;
	} *totals;	/* for each event */
};

struct builder {
	struct pl_blocks *blocks;
	PL_PER_WORKER(struct worker) workers;
};

static int start_worker(struct pl_blocks *blocks, struct worker *worker)
{
	worker->resolver = pl_resolver_new(blocks->session);
	worker->totals = calloc(blocks->events.nr, sizeof(*worker->totals));
	worker->blocks = PL_TABLE(struct pl_block, key);
	if (!worker->resolver || !worker->totals)
		return -ENOMEM;
	pl_resolver_share(worker->resolver, PL_SHARE_PROCESSES);
	return 0;
}

static int add_block(struct pl_table *table, const struct pl_block *more)
{
	struct pl_block *block = pl_table_add(table, &more->key);

	if (!block)
		return -ENOMEM;
	block->end = more->end;
	block->length = max(block->length, more->length);
	block->runs += more->runs;
	block->cycles += more->cycles;
	return 0;
}

/* For the branch at hand. @start is where the one before it went; or 0. */
static int add_run(struct worker *worker, u32 event, u64 start)
{
	const struct pl_link *from = &worker->branches.from;
	const struct pl_frame *end = pl_link_frame(worker->resolver, from);
	struct pl_block run = {
		.key = {
			.symbol = end->symbol,
			.function = end->function,
			.event = event,
			.offset = end->offset,
		},
		.end = end,
		.runs = 1,
		.cycles = worker->branches.flags.cycles,
	};

	worker->totals[event].cycles += run.cycles;
	if (!run.cycles || !end->symbol)
		return 0;
	if (start && from->ip - start <= end->offset)
		run.length = from->ip - start;
	return add_block(&worker->blocks, &run);
}

static int add_runs(struct worker *worker, u32 event, struct pl_diag *diag)
{
	const struct pl_sampled *sampled = worker->resolver->sampled;
	/* If only some kinds of branches were recorded, others may lie between two records. */
	bool has_all = sampled->event->attr.branch_sample_type & PERF_SAMPLE_BRANCH_ANY;
	u64 start = 0;
	int err = 0;

	pl_branch_reader_start(&worker->branches, worker->resolver);
	for (u32 i = pl_nr_branches(sampled); !err && i; i--) {
		err = pl_branch_read(&worker->branches, i - 1, diag);
		err = err ?: add_run(worker, event, start);
		start = has_all ? worker->branches.to.ip : 0;
	}
	return err;
}

static int take_sample(void *context, unsigned int number, const struct pl_sampled *sampled,
		       struct pl_diag *diag)
{
	struct builder *builder = context;
	struct worker *worker = pl_per_worker(&builder->workers, number);
	u32 event = builder->blocks->events.at[sampled->event->index].counts_as;
	int ret;

	if (event == PL_NO_EVENT)
		return 0;
	if (unlikely(!worker->resolver) && start_worker(builder->blocks, worker))
		return -ENOMEM;
	ret = pl_resolve_thread(worker->resolver, sampled);
	if (ret != PL_SAMPLE_SHOWN)
		return min(ret, 0);
	ret = pl_resolve_sample(worker->resolver, false, diag);
	if (ret <= 0)
		return ret;
	worker->totals[event].branches += pl_nr_branches(sampled);
	return add_runs(worker, event, diag);
}

static int end_worker(struct pl_blocks *blocks, struct worker *worker, struct pl_table *all)
{
	int err = 0;

	for (size_t i = 0; worker->totals && i < blocks->events.nr; i++) {
		blocks->events.at[i].total.count += worker->totals[i].branches;
		blocks->events.at[i].total.period += worker->totals[i].branches;
		blocks->totals[i].cycles += worker->totals[i].cycles;
	}
	pl_table_for_each(struct pl_block, block, &worker->blocks)
		err = err ?: add_block(all, block);
	pl_table_free(&worker->blocks);
	pl_branch_reader_free(&worker->branches);
	pl_resolver_free(worker->resolver);
	free(worker->totals);
	return err;
}

static int compare_blocks(const void *left, const void *right)
{
	const struct pl_block *a = left, *b = right;
	int order = cmp_int(a->key.event, b->key.event);

	order = order ?: cmp_int(b->cycles, a->cycles);
	order = order ?: cmp_int(a->runs, b->runs);
	order = order ?: strcmp(a->end->object->name, b->end->object->name);
	order = order ?: strcmp(a->key.symbol->name, b->key.symbol->name);
	order = order ?: cmp_int(a->key.offset, b->key.offset);
	order = order ?: cmp_int(a->end->place, b->end->place);
	return order ?: cmp_int(a->length, b->length);
}

static int sort_blocks(struct pl_blocks *blocks, const struct pl_table *all)
{
	pl_table_for_each(struct pl_block, block, all) {
		blocks->totals[block->key.event].named_cycles += block->cycles;
		blocks->totals[block->key.event].averages += pl_block_average(block);
		if (pl_vec_push(&blocks->sorted, *block))
			return -ENOMEM;
	}
	pl_vec_sort(&blocks->sorted, compare_blocks);
	return 0;
}

static int check_cycles(const struct pl_blocks *blocks, struct pl_diag *diag)
{
	u64 branches = 0, cycles = 0;

	for (size_t i = 0; i < blocks->events.nr; i++) {
		branches += blocks->events.at[i].total.count;
		cycles += blocks->totals[i].cycles;
	}
	if (cycles || !branches)
		return 0;
	return pl_fail_refused(diag,
			       "%s: the branch records have no cycles for --total-cycles to show; record with 'perf record -b -- COMMAND' on a CPU that times its branches, such as Intel's since Skylake",
			       blocks->session->rec.file.path);
}

int pl_blocks_build(struct pl_blocks *blocks, struct pl_session *session, struct pl_diag *diag)
{
	static const struct pl_sink sink = { .stage = "adding up blocks", .sample = take_sample };
	static const struct pl_event_choice every_event;
	struct pl_table all __cleanup(pl_table_free) = PL_TABLE(struct pl_block, key);
	struct builder builder = { .blocks = blocks };
	int err = pl_branches_check(session, "--total-cycles", diag);

	blocks->session = session;
	err = err ?: pl_events_choose(&blocks->events, session, &every_event, diag);
	if (err)
		return err;
	blocks->totals = calloc(blocks->events.nr, sizeof(*blocks->totals));
	if (!blocks->totals || pl_per_worker_alloc(&builder.workers))
		return -ENOMEM;
	err = pl_session_feed(session, &sink, &builder, diag);
	pl_progress_clear(diag);
	pl_for_each_worker(worker, &builder.workers) {
		int ret = end_worker(blocks, worker, &all);

		err = err ?: ret;
	}
	pl_per_worker_free(&builder.workers);
	err = err ?: sort_blocks(blocks, &all);
	return err ?: check_cycles(blocks, diag);
}

void pl_blocks_free(struct pl_blocks *blocks)
{
	pl_vec_free(&blocks->events);
	pl_vec_free(&blocks->sorted);
	free(blocks->totals);
}

struct pl_frame pl_block_start(const struct pl_block *block)
{
	struct pl_frame start = *block->end;
	u64 length = block->length ?: start.offset;

	start.place -= length;
	start.offset -= length;
	return start;
}
