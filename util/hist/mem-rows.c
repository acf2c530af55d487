// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/text.h"
#include "util/hist/mem-row-keys.h"
#include "util/hist/mem-rows.h"

/* How many of the first rows may show who touched their cache line. */
#define NR_EXAMINED 10

/* In the table, this follows a row's values. */
struct sums {
	union pl_mem_tally tally;
	const char *thread_name;
	u32 frame;		/* the id of one of its frames; one of user code, if there is any */
	u8 lowest;		/* the first byte of its cache line that was touched */
	bool has_user_frame;
};

/* What the keys say of a frame. If no key looks at the sample, that decides the row. */
struct known_frame {
	u32 values;		/* their place in the worker's list plus one, or 0 */
	u32 row;		/* its number plus one, or 0 */
};

struct worker {
	struct pl_key_reader reader;
	struct pl_table rows;
	PL_VEC(struct known_frame) frames;	/* by id */
	PL_VEC(struct pl_value) frame_values;
};

struct builder {
	struct pl_mem_rows *rows;
	const struct pl_sort_order *sort;
	struct pl_session *session;
	int line_key;		/* the place of the named cache line among the keys, or -1 */
	bool has_sample_keys;
	PL_PER_WORKER(struct worker) workers;
};

static struct sums *sums_of(const struct pl_table *table, void *row)
{
	return (struct sums *)((u8 *)row + table->key_size);
}

static int learn_frame(const struct builder *builder, struct worker *worker, struct pl_diag *diag)
{
	const struct pl_resolver *resolver = worker->reader.resolver;
	const struct pl_frame *frame = pl_link_frame(resolver, &resolver->leaf);
	size_t first = worker->frame_values.nr;
	int err = pl_vec_reserve(&worker->frames, frame->id + 1ULL);

	for (size_t i = 0; !err && i < builder->sort->nr; i++) {
		struct pl_value value = {};

		if (builder->sort->keys[i]->of_frame)
			err = builder->sort->keys[i]->of_frame(&worker->reader, frame, &value,
							       diag);
		err = err ?: pl_vec_push(&worker->frame_values, value);
	}
	if (err)
		return err;
	while (worker->frames.nr <= frame->id)
		worker->frames.at[worker->frames.nr++] = (struct known_frame){};
	worker->frames.at[frame->id].values = first + 1;
	return 0;
}

static int find_named_row(const struct builder *builder, struct worker *worker,
			  struct pl_mem_visit *visit, void **row, struct pl_diag *diag)
{
	struct pl_value values[PL_MAX_SORT_KEYS];
	struct known_frame *known;
	int err = pl_mem_resolve_leaf(visit, diag);
	u32 id = visit->resolver->leaf.id;

	worker->reader.resolver = visit->resolver;
	worker->reader.namer = &visit->resolver->namer;
	if (!err && unlikely(id >= worker->frames.nr || !worker->frames.at[id].values))
		err = learn_frame(builder, worker, diag);
	if (err)
		return err;
	known = &worker->frames.at[id];
	if (known->row) {
		*row = pl_table_at(&worker->rows, known->row - 1);
		return 0;
	}
	for (size_t i = 0; !err && i < builder->sort->nr; i++) {
		values[i] = worker->frame_values.at[known->values - 1 + i];
		if (builder->sort->keys[i]->of_sample)
			err = builder->sort->keys[i]->of_sample(&worker->reader, &values[i], diag);
	}
	if (err)
		return err;
	*row = pl_table_add(&worker->rows, values);
	if (*row && !builder->has_sample_keys)
		known->row = pl_table_number(&worker->rows, *row) + 1;
	return 0;
}

static void *find_bare_row(const struct builder *builder, struct worker *worker,
			   const struct pl_mem_visit *visit)
{
	struct pl_value values[PL_MAX_SORT_KEYS];

	for (size_t i = 0; i < builder->sort->nr; i++) {
		values[i] = (struct pl_value){ .number = visit->sampled->sample->ip };
		if (builder->sort->keys[i]->of_sample)
			values[i].number = visit->op.address & -(u64)PL_LINE_SIZE;
	}
	return pl_table_add(&worker->rows, values);
}

static void note_example(struct sums *sums, const struct sums *example)
{
	bool is_new = !sums->tally.few.nr;

	if (is_new || example->lowest < sums->lowest)
		sums->lowest = example->lowest;
	if (is_new || (example->has_user_frame && !sums->has_user_frame)) {
		sums->thread_name = example->thread_name;
		sums->frame = example->frame;
		sums->has_user_frame = example->has_user_frame;
	}
}

static int take_op(void *context, unsigned int number, struct pl_mem_visit *visit,
		   struct pl_diag *diag)
{
	const struct builder *builder = context;
	struct worker *worker = pl_per_worker(&builder->workers, number);
	struct sums example = { .lowest = visit->op.address % PL_LINE_SIZE };
	void *row = NULL;

	if (visit->resolver) {
		int err = find_named_row(builder, worker, visit, &row, diag);

		if (err)
			return err;
		example.thread_name = visit->resolver->last_comm;
		example.frame = visit->resolver->leaf.id;
		example.has_user_frame = !(visit->resolver->leaf.flags & PL_LINK_KERNEL);
	} else {
		row = find_bare_row(builder, worker, visit);
	}
	if (!row)
		return -ENOMEM;
	note_example(sums_of(&worker->rows, row), &example);
	return pl_mem_tally_add(&sums_of(&worker->rows, row)->tally, &visit->op);
}

static void free_table(struct pl_table *table)
{
	for (size_t i = 0; i < table->nr; i++)
		pl_mem_tally_free(&sums_of(table, pl_table_at(table, i))->tally);
	pl_table_free(table);
}

static int absorb_table(struct pl_table *table, struct pl_table *more)
{
	if (table->nr < more->nr) {
		struct pl_table smaller = *table;

		*table = *more;
		*more = smaller;
	}
	for (size_t i = 0; i < more->nr; i++) {
		struct sums *found = sums_of(more, pl_table_at(more, i));
		void *row = pl_table_add(table, pl_table_at(more, i));

		if (!row)
			return -ENOMEM;
		note_example(sums_of(table, row), found);
		if (pl_mem_tally_absorb(&sums_of(table, row)->tally, &found->tally))
			return -ENOMEM;
	}
	return 0;
}

static int add_up(struct builder *builder, struct pl_mem_input *input, struct pl_diag *diag)
{
	struct pl_mem_rows *rows = builder->rows;
	unsigned int flags = pl_sort_order_flags(builder->sort);
	struct pl_mem_pass pass = {
		.stage = "adding up operations",
		.needs_address = pl_mem_row_keys_need_address(builder->sort),
		.sharing = flags & (PL_KEY_BY_OFFSET | PL_KEY_BY_ADDRESS) ? 0 : PL_SHARE_FUNCTION,
		.visit = take_op,
	};
	int err = pl_per_worker_alloc(&builder->workers);

	rows->all.key_size = builder->sort->nr * sizeof(struct pl_value);
	rows->all.entry_size = rows->all.key_size + sizeof(struct sums);
	pl_for_each_worker(worker, &builder->workers) {
		worker->rows = rows->all;
		worker->reader.options = &rows->plan.key_options;
	}
	err = err ?: pl_mem_run(input, &pass, builder, diag);
	pl_for_each_worker(worker, &builder->workers) {
		err = err ?: absorb_table(&rows->all, &worker->rows);
		free_table(&worker->rows);
		pl_vec_free(&worker->frames);
		pl_vec_free(&worker->frame_values);
		pl_buffer_free(&worker->reader.text);
	}
	pl_per_worker_free(&builder->workers);
	for (size_t i = 0; !err && i < rows->all.nr; i++)
		err = pl_mem_sums_add_tally(&rows->total,
					    &sums_of(&rows->all,
						     pl_table_at(&rows->all, i))->tally);
	pl_mem_sums_finish(&rows->total);
	return err;
}

static int show_row(const struct builder *builder, struct pl_value *values, u64 weight,
		    struct pl_buffer *text)
{
	struct pl_mem_rows *rows = builder->rows;
	const struct sums *sums = sums_of(&rows->all, values);
	struct pl_mem_row row = { .weight = weight, .tally = &sums->tally, .values = values };
	struct pl_cell cell = { .thread_name = sums->thread_name };
	long number;

	if (builder->session)
		cell.frame = pl_frame_by_id(&builder->session->frames, sums->frame);
	text->size = 0;
	for (size_t i = 0; i < builder->sort->nr; i++) {
		cell.value = values[i];
		if ((int)i == builder->line_key)
			cell.value.number += sums->lowest;
		builder->sort->keys[i]->put(text, &cell);
		pl_putc(text, '\0');
	}
	number = pl_buffer_status(text) ?: pl_pool_add(&rows->names, text->data, text->size);
	if (number < 0)
		return number;
	row.names = (const char *)rows->names.items.at[number].data;
	row.names_size = text->size;
	return pl_vec_push(&rows->shown, row);
}

/* Rows come in the order of the threads' luck, so only those that print alike should tie. */
static int compare_rows(const void *left, const void *right)
{
	const struct pl_mem_row *a = left, *b = right;
	struct pl_mem_counts of_a, of_b;
	int order = cmp_int(b->weight, a->weight);

	order = order ?: memcmp(a->names, b->names, min(a->names_size, b->names_size));
	if (order)
		return order;
	of_a = pl_mem_tally_counts(a->tally);
	of_b = pl_mem_tally_counts(b->tally);
	for (size_t i = 0; !order && i < PL_NR_MEM_COUNTS; i++)
		order = cmp_int(of_b.of[i], of_a.of[i]);
	return order;
}

static int choose_rows(const struct builder *builder)
{
	struct pl_mem_rows *rows = builder->rows;
	enum pl_mem_count weighed;
	PL_SCOPED_BUFFER(text);

	if (!rows->total.counts.of[PL_COUNT_CYCLES])
		rows->plan.by_latency = false;
	weighed = rows->plan.by_latency ? PL_COUNT_CYCLES : PL_COUNT_OPS;
	rows->total_weight = rows->total.counts.of[weighed];
	for (size_t i = 0; i < rows->all.nr; i++) {
		void *row = pl_table_at(&rows->all, i);
		struct pl_mem_counts counts = pl_mem_tally_counts(&sums_of(&rows->all, row)->tally);
		u64 weight = counts.of[weighed];

		rows->most_cycles = max(rows->most_cycles, counts.of[PL_COUNT_CYCLES]);
		if (pl_percent(weight, rows->total_weight) >= rows->plan.min_percent &&
		    show_row(builder, row, weight, &text))
			return -ENOMEM;
	}
	pl_vec_sort(&rows->shown, compare_rows);
	return 0;
}

/* A line that nobody writes to cannot bounce between caches. Stores may be filtered out, though. */
static int examine_lines(const struct builder *builder, struct pl_mem_input *input,
			 struct pl_diag *diag)
{
	struct pl_mem_rows *rows = builder->rows;
	unsigned int kinds = input->filter.kinds;
	bool sees_stores = !kinds || (kinds & 1 << PL_OP_STORE);

	pl_lines_init(&rows->lines, PL_LINE_SIZE, PL_BY_TID | PL_BY_IP);
	for (size_t i = 0; i < min(rows->shown.nr, NR_EXAMINED); i++) {
		struct pl_mem_row *row = &rows->shown.at[i];
		const struct pl_value *value = &row->values[builder->line_key];
		struct pl_line_id id = { .space = value->pointer, .position = value->number };
		size_t nr = rows->lines.lines.nr;

		if (sees_stores && !pl_mem_tally_counts(row->tally).of[PL_COUNT_STORES])
			continue;
		if (!pl_table_add(&rows->lines.lines, &id))
			return -ENOMEM;
		if (rows->lines.lines.nr > nr)
			row->line = rows->lines.lines.nr;
	}
	return rows->lines.lines.nr ? pl_lines_fill(&rows->lines, input, diag) : 0;
}

/* A contended line has few operations, each of them slow. */
static void note_costlier_line(const struct pl_mem_rows *rows, struct pl_diag *diag)
{
	if (rows->shown.nr &&
	    pl_mem_tally_counts(rows->shown.at[0].tally).of[PL_COUNT_CYCLES] < rows->most_cycles)
		pl_note(diag,
			"the first line is not the costliest; --order latency puts that first, with its variable and who shares it");
}

int pl_mem_rows_build(struct pl_mem_rows *rows, struct pl_mem_input *input,
		      const struct pl_mem_rows_plan *plan, struct pl_diag *diag)
{
	struct builder builder = {
		.rows = rows,
		.sort = &plan->sort,
		.session = input->session,
		.line_key = pl_sort_order_find(&plan->sort, PL_KEY_NAMED_LINE),
		.has_sample_keys = pl_sample_keys(&plan->sort).nr,
	};
	int err;

	*rows = (struct pl_mem_rows){ .plan = *plan };
	err = add_up(&builder, input, diag);
	err = err ?: choose_rows(&builder);
	if (!err && input->session && pl_sort_order_find(&plan->sort, PL_KEY_BARE_LINE) >= 0)
		note_costlier_line(rows, diag);
	if (!err && builder.line_key >= 0)
		err = examine_lines(&builder, input, diag);
	return err;
}

void pl_mem_rows_free(struct pl_mem_rows *rows)
{
	pl_vec_free(&rows->shown);
	pl_mem_sums_free(&rows->total);
	pl_lines_free(&rows->lines);
	free_table(&rows->all);
	pl_pool_free(&rows->names);
}
