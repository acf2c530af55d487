// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/text.h"
#include "util/output/spe/summary.h"

#define CACHE_LINE_SIZE	64
/* Latencies are kept like floating-point numbers, with this many bits after the first. */
#define FRACTION_BITS	6

struct worker {
	struct pl_resolver *resolver;
	struct pl_table rows;
	PL_VEC(u32) by_frame;	/* a row's number plus one, by frame id */
	struct pl_buffer text;
} __attribute__((__aligned__(64)));

struct builder {
	const struct pl_spe_view *view;
	enum pl_spe_sort sort;
	struct worker workers[PL_MAX_WORKERS];
};

static u16 bin_of_latency(unsigned int cycles)
{
	unsigned int shift = 31 - FRACTION_BITS - __builtin_clz(cycles | 1 << FRACTION_BITS);

	return (shift << FRACTION_BITS) + (cycles >> shift);
}

static unsigned int last_latency_of_bin(unsigned int bin)
{
	unsigned int shift = max(bin >> FRACTION_BITS, 1U) - 1;

	return ((bin - (shift << FRACTION_BITS) + 1) << shift) - 1;
}

unsigned int pl_spe_tail_latency(const struct pl_spe_stats *stats)
{
	u64 slower = stats->sums[PL_SPE_SUM_TIMED] / 100;

	for (u32 i = stats->latencies.nr; i--;) {
		struct pl_bin bin = stats->latencies.bins[i];

		if (bin.count > slower)
			return min(last_latency_of_bin(bin.value), (unsigned int)stats->longest);
		slower -= bin.count;
	}
	return 0;
}

static int count_op(struct pl_spe_stats *stats, const struct pl_mem_op *op)
{
	u64 *sums = stats->sums;
	u16 cycles = op->latency;

	sums[PL_SPE_SUM_RECORDS]++;
	sums[PL_SPE_SUM_LOADS] += op->kind == PL_OP_LOAD;
	sums[PL_SPE_SUM_STORES] += op->kind == PL_OP_STORE;
	sums[PL_SPE_SUM_BRANCHES] += op->kind == PL_OP_BRANCH;
	for (int i = 0; i < PL_NR_OP_MISSES; i++)
		sums[PL_SPE_SUM_L1_MISSES + i] += op->misses >> i & 1;
	if (op->kind == PL_OP_LOAD && pl_histogram_add(&stats->sources, op->source, 1))
		return -ENOMEM;
	if (!op->has_latency)
		return 0;
	sums[PL_SPE_SUM_TIMED]++;
	sums[PL_SPE_SUM_CYCLES] += cycles;
	stats->longest = max(stats->longest, cycles);
	return pl_histogram_add(&stats->latencies, bin_of_latency(cycles), 1);
}

static int add_stats(struct pl_spe_stats *stats, const struct pl_spe_stats *more)
{
	for (size_t i = 0; i < PL_SPE_NR_SUMS; i++)
		stats->sums[i] += more->sums[i];
	stats->longest = max(stats->longest, more->longest);
	return pl_histogram_merge(&stats->latencies, &more->latencies) ?:
	       pl_histogram_merge(&stats->sources, &more->sources);
}

static void free_stats(struct pl_spe_stats *stats)
{
	pl_histogram_free(&stats->latencies);
	pl_histogram_free(&stats->sources);
}

static void free_rows(struct pl_table *rows)
{
	pl_table_for_each(struct pl_spe_row, row, rows)
		free_stats(&row->stats);
	pl_table_free(rows);
}

static int key_of_frame(enum pl_spe_sort sort, struct worker *worker, const struct pl_frame *frame,
			struct pl_spe_row_key *key, struct pl_diag *diag)
{
	struct pl_namer *namer = &worker->resolver->namer;
	int err;

	*key = (struct pl_spe_row_key){ .object = frame->object->name };
	switch (sort) {
	case PL_SPE_SORT_SYMBOL:
		key->what = frame->symbol;
		return 0;
	case PL_SPE_SORT_SRCLINE:
		worker->text.size = 0;
		err = pl_put_frame_line(namer, frame, &worker->text,
					PL_LINE_FULL_PATH | PL_LINE_OR_SYMBOL, diag);
		key->what = pl_frames_string(namer->frames, pl_buffer_string(&worker->text));
		return err ?: key->what ? pl_buffer_status(&worker->text) : -ENOMEM;
	case PL_SPE_SORT_INSTRUCTION:
		key->what = frame->symbol;
		key->address = frame->place;
		if (!frame->dso || frame->object->kind == PL_OBJECT_KERNEL)
			return 0;
		err = pl_dso_address(frame->dso, frame->place, &key->address);
		return min(err, 0);
	case PL_SPE_SORT_DSO:
	case PL_SPE_SORT_DCACHELINE:
	case PL_SPE_SORT_DEFAULT:
	default:
		return 0;
	}
}

static int add_frame(enum pl_spe_sort sort, struct worker *worker, const struct pl_frame *frame,
		     struct pl_diag *diag)
{
	struct pl_spe_row_key key;
	struct pl_spe_row *row;
	int err = pl_vec_reserve(&worker->by_frame, frame->id + 1ULL) ?:
		  key_of_frame(sort, worker, frame, &key, diag);

	if (err)
		return err;
	row = pl_table_add(&worker->rows, &key);
	if (!row)
		return -ENOMEM;
	row->frame = frame;
	while (worker->by_frame.nr <= frame->id)
		worker->by_frame.at[worker->by_frame.nr++] = 0;
	worker->by_frame.at[frame->id] = pl_table_number(&worker->rows, row) + 1;
	return 0;
}

static int count_by_frame(enum pl_spe_sort sort, struct worker *worker, const struct pl_mem_op *op,
			  const struct pl_frame *frame, struct pl_diag *diag)
{
	struct pl_spe_row *row;

	if (unlikely(frame->id >= worker->by_frame.nr || !worker->by_frame.at[frame->id])) {
		int err = add_frame(sort, worker, frame, diag);

		if (err)
			return err;
	}
	row = pl_table_at(&worker->rows, worker->by_frame.at[frame->id] - 1);
	return count_op(&row->stats, op);
}

static int count_by_address(struct worker *worker, const struct pl_mem_op *op, s32 pid,
			    u64 address)
{
	struct pl_spe_row_key key = { .address = address, .pid = address >> 63 ? -1 : pid };
	struct pl_spe_row *row = pl_table_add(&worker->rows, &key);

	return row ? count_op(&row->stats, op) : -ENOMEM;
}

static int take_op(void *context, unsigned int number, const struct pl_traced_op *op,
		   struct pl_diag *diag)
{
	struct builder *builder = context;
	struct pl_session *session = builder->view->session;
	struct worker *worker = &builder->workers[number];
	struct pl_mem_op mem;
	const struct pl_frame *frame = NULL;
	struct pl_op_sample as_sample;

	builder->view->trace->ops->describe(op, &mem);
	if (builder->sort == PL_SPE_SORT_DCACHELINE && !mem.has_address)
		return 0;
	if (session) {
		int ret;

		if (unlikely(!worker->resolver)) {
			worker->resolver = pl_resolver_new(session);
			if (!worker->resolver)
				return -ENOMEM;
			if (builder->sort != PL_SPE_SORT_SRCLINE &&
			    builder->sort != PL_SPE_SORT_INSTRUCTION)
				pl_resolver_share(worker->resolver, PL_SHARE_FUNCTION);
		}
		ret = pl_resolve_op(worker->resolver, op, &as_sample, &frame, diag);
		if (ret <= 0)
			return ret;
	}
	if (builder->sort == PL_SPE_SORT_DCACHELINE)
		return count_by_address(worker, &mem, op->pid, mem.address & -CACHE_LINE_SIZE);
	return frame ? count_by_frame(builder->sort, worker, &mem, frame, diag) :
		       count_by_address(worker, &mem, op->pid, op->ip);
}

static int merge_rows(struct pl_table *rows, struct pl_table *more)
{
	if (!rows->nr) {
		struct pl_table none = *rows;

		*rows = *more;
		*more = none;
	}
	pl_table_for_each(struct pl_spe_row, found, more) {
		struct pl_spe_row *row = pl_table_add(rows, &found->key);

		if (!row || add_stats(&row->stats, &found->stats))
			return -ENOMEM;
		row->frame = found->frame;
		free_stats(&found->stats);
	}
	return 0;
}

static void sort_stats(struct pl_spe_stats *stats)
{
	pl_histogram_sort(&stats->latencies);
	pl_histogram_sort(&stats->sources);
}

static int add_up(struct pl_spe_summary *summary)
{
	pl_table_for_each(struct pl_spe_row, row, &summary->rows) {
		if (add_stats(&summary->total, &row->stats))
			return -ENOMEM;
		sort_stats(&row->stats);
	}
	sort_stats(&summary->total);
	return 0;
}

int pl_spe_summary_build(struct pl_spe_summary *summary, const struct pl_spe_view *view,
			 struct pl_diag *diag)
{
	static const struct pl_trace_pass pass = {
		.base.stage = "adding up SPE records", .op = take_op,
	};
	struct builder builder = {
		view, view->sort ?: view->session ? PL_SPE_SORT_SYMBOL : PL_SPE_SORT_INSTRUCTION,
	};
	int err;

	*summary = (struct pl_spe_summary){ builder.sort, PL_TABLE(struct pl_spe_row, key) };
	for (size_t i = 0; i < PL_MAX_WORKERS; i++)
		builder.workers[i].rows = summary->rows;
	err = pl_trace_run(view->trace, &pass, &builder, diag);
	pl_progress_clear(diag);
	for (size_t i = 0; i < PL_MAX_WORKERS; i++) {
		struct worker *worker = &builder.workers[i];

		err = err ?: merge_rows(&summary->rows, &worker->rows);
		free_rows(&worker->rows);
		pl_resolver_free(worker->resolver);
		pl_vec_free(&worker->by_frame);
		pl_buffer_free(&worker->text);
	}
	return err ?: add_up(summary);
}

void pl_spe_summary_free(struct pl_spe_summary *summary)
{
	free_rows(&summary->rows);
	free_stats(&summary->total);
}
