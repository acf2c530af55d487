// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/parallel.h"
#include "util/base/text.h"
#include "util/hist/mem-row-keys.h"
#include "util/hist/mem-rows.h"

#define LOOK_AHEAD 8

/* In the table, this follows a row's values. */
struct sums {
	union pl_mem_tally tally;	/* first */
	const char *thread_name;	/* NULL unless a key shows it */
	u32 frame;		/* the id of one of its frames */
	u8 lowest;		/* the first byte of its cache line that was touched */
	char level;		/* that frame's letter */
};

/* What the keys say of a frame. If no key looks at the sample, that decides the row. */
struct known_frame {
	u32 values;		/* their place in the worker's list plus one, or 0 */
	u32 row;		/* its number plus one, or 0 */
	char level;
};

/* An operation that waits while the slot of its row is fetched. A table by data is large. */
struct queued {
	struct pl_mem_op op;
	struct sums example;
	struct pl_value values[PL_MAX_SORT_KEYS];
};

struct worker {
	struct queued queue[LOOK_AHEAD];
	size_t nr_queued, nr_counted;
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
	bool has_sample_keys, shows_threads;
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
	worker->frames.at[frame->id].level = pl_frame_level(frame);
	return 0;
}

/*
 * Workers meet a row's operations in any order, so the least of each part is kept. A tid that was
 * reused may have several names. Of the levels, user code has the least letter.
 */
static void note_example(struct sums *sums, const struct sums *example)
{
	bool is_new = !sums->tally.few.nr;

	if (is_new || example->lowest < sums->lowest)
		sums->lowest = example->lowest;
	if (is_new || example->level < sums->level) {
		sums->frame = example->frame;
		sums->level = example->level;
	}
	if (is_new || (example->thread_name != sums->thread_name &&
		       strcmp(example->thread_name, sums->thread_name) < 0))
		sums->thread_name = example->thread_name;
}

static int count_op(struct sums *sums, const struct queued *queued)
{
	note_example(sums, &queued->example);
	return pl_mem_tally_add(&sums->tally, &queued->op);
}

/* Counts the oldest operations, until at most @rest are left. */
static int drain(struct worker *worker, size_t rest)
{
	while (worker->nr_queued - worker->nr_counted > rest) {
		const struct queued *oldest = &worker->queue[worker->nr_counted++ % LOOK_AHEAD];
		void *row = pl_table_add(&worker->rows, oldest->values);

		if (!row || count_op(sums_of(&worker->rows, row), oldest))
			return -ENOMEM;
	}
	return 0;
}

static int enqueue(struct worker *worker, const struct queued *queued)
{
	pl_table_prefetch(&worker->rows, queued->values);
	worker->nr_queued++;
	return drain(worker, LOOK_AHEAD - 1);
}

/* Where no key looks at the sample, a frame remembers its row. */
static int count_by_frame(struct worker *worker, struct known_frame *known,
			  const struct queued *queued)
{
	if (unlikely(!known->row)) {
		void *row = pl_table_add(&worker->rows,
					 &worker->frame_values.at[known->values - 1]);

		if (!row)
			return -ENOMEM;
		known->row = pl_table_number(&worker->rows, row) + 1;
	}
	return count_op(sums_of(&worker->rows, pl_table_at(&worker->rows, known->row - 1)), queued);
}

static int take_named(const struct builder *builder, struct worker *worker,
		      struct pl_mem_visit *visit, struct queued *queued, struct pl_diag *diag)
{
	int err = pl_mem_resolve_leaf(visit, diag);
	u32 id = visit->resolver->leaf.id;
	struct known_frame *known;

	worker->reader.resolver = visit->resolver;
	worker->reader.namer = &visit->resolver->namer;
	if (!err && unlikely(id >= worker->frames.nr || !worker->frames.at[id].values))
		err = learn_frame(builder, worker, diag);
	if (err)
		return err;
	known = &worker->frames.at[id];
	queued->example.thread_name = builder->shows_threads ? visit->resolver->last_comm : NULL;
	queued->example.frame = id;
	queued->example.level = known->level;
	if (!builder->has_sample_keys)
		return count_by_frame(worker, known, queued);
	for (size_t i = 0; !err && i < builder->sort->nr; i++) {
		const struct pl_sort_key *key = builder->sort->keys[i];

		queued->values[i] = worker->frame_values.at[known->values - 1 + i];
		if (key->of_sample)
			err = key->of_sample(&worker->reader, &queued->values[i], diag);
	}
	return err ?: enqueue(worker, queued);
}

/* A bare buffer has two keys: the instruction's address, and the cache line's. */
static int take_bare(const struct builder *builder, struct worker *worker,
		     const struct pl_mem_visit *visit, struct queued *queued)
{
	for (size_t i = 0; i < builder->sort->nr; i++) {
		queued->values[i] = (struct pl_value){ .number = visit->sampled->sample->ip };
		if (builder->sort->keys[i]->of_sample)
			queued->values[i].number = visit->op.address & -(u64)PL_LINE_SIZE;
	}
	return enqueue(worker, queued);
}

static int take_op(void *context, unsigned int number, struct pl_mem_visit *visit,
		   struct pl_diag *diag)
{
	const struct builder *builder = context;
	struct worker *worker = pl_per_worker(&builder->workers, number);
	struct queued *queued = &worker->queue[worker->nr_queued % LOOK_AHEAD];

	queued->op = visit->op;
	queued->example.lowest = visit->op.address % PL_LINE_SIZE;
	if (visit->resolver)
		return take_named(builder, worker, visit, queued, diag);
	return take_bare(builder, worker, visit, queued);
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
		void *row;

		pl_table_prefetch(table, pl_table_at(more, min(i + LOOK_AHEAD, more->nr - 1)));
		row = pl_table_add(table, pl_table_at(more, i));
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
		err = err ?: drain(worker, 0);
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

static int show_row(const struct builder *builder, u32 number, u64 weight)
{
	struct pl_mem_rows *rows = builder->rows;
	struct pl_value *values = pl_table_at(&rows->all, number);
	const struct sums *sums = sums_of(&rows->all, values);
	struct pl_mem_row row = { .weight = weight, .number = number, .names = rows->names.size };
	struct pl_cell cell = { .thread_name = sums->thread_name };
	u8 start[sizeof(row.prefix)] = {};

	if (builder->session)
		cell.frame = pl_frame_by_id(&builder->session->frames, sums->frame);
	for (size_t i = 0; i < builder->sort->nr; i++) {
		size_t before = rows->names.size;

		cell.value = values[i];
		if ((int)i == builder->line_key)
			cell.value.number += sums->lowest;
		builder->sort->keys[i]->put(&rows->names, &cell);
		rows->longest_names[i] = max(rows->longest_names[i], rows->names.size - before);
		pl_putc(&rows->names, '\0');
	}
	if (pl_buffer_status(&rows->names))
		return -ENOMEM;
	row.names_size = rows->names.size - row.names;
	memcpy(start, pl_mem_row_names(rows, &row), min(sizeof(start), row.names_size));
	for (size_t i = 0; i < ARRAY_SIZE(row.prefix); i++)
		row.prefix[i] = pl_load64(start + i * sizeof(u64), !PL_HOST_BIG_ENDIAN);
	return pl_vec_push(&rows->shown, row);
}

/* Rows are numbered by the threads' luck, so only those that print alike may go by that. */
static int compare_rows(u32 left, u32 right, const void *context)
{
	const struct pl_mem_rows *rows = context;
	const struct pl_mem_row *a = &rows->shown.at[left], *b = &rows->shown.at[right];
	int order = cmp_int(b->weight, a->weight);

	order = order ?: cmp_int(a->prefix[0], b->prefix[0]);
	order = order ?: cmp_int(a->prefix[1], b->prefix[1]);
	order = order ?: memcmp(pl_mem_row_names(rows, a), pl_mem_row_names(rows, b),
				min(a->names_size, b->names_size));
	order = order ?: pl_mem_tally_compare(pl_mem_row_tally(rows, a), pl_mem_row_tally(rows, b));
	return order ?: cmp_int(left, right);
}

static int sort_rows(struct pl_mem_rows *rows)
{
	rows->order = calloc(rows->shown.nr + 1, sizeof(*rows->order));
	if (!rows->order)
		return -ENOMEM;
	for (u32 i = 0; i < rows->shown.nr; i++)
		rows->order[i] = i;
	return pl_sort_numbers(rows->order, rows->shown.nr, compare_rows, rows);
}

static int choose_rows(const struct builder *builder)
{
	struct pl_mem_rows *rows = builder->rows;
	enum pl_mem_count weighed;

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
		    show_row(builder, i, weight))
			return -ENOMEM;
	}
	return sort_rows(rows);
}

/* A line that nobody writes to cannot bounce between caches. Stores may be filtered out, though. */
static int examine_lines(const struct builder *builder, struct pl_mem_input *input,
			 struct pl_diag *diag)
{
	struct pl_mem_rows *rows = builder->rows;
	unsigned int kinds = input->filter.kinds;
	bool sees_stores = !kinds || (kinds & 1 << PL_OP_STORE);

	pl_lines_init(&rows->lines, PL_LINE_SIZE, PL_BY_TID | PL_BY_IP);
	for (size_t i = 0; i < min(rows->shown.nr, PL_NR_EXAMINED_ROWS); i++) {
		const struct pl_mem_row *row = pl_mem_row_at(rows, i);
		const struct pl_value *values = pl_table_at(&rows->all, row->number);
		const struct pl_value *value = &values[builder->line_key];
		struct pl_mem_counts counts = pl_mem_tally_counts(pl_mem_row_tally(rows, row));
		struct pl_line_id id = { .space = value->pointer, .position = value->number };
		size_t nr = rows->lines.lines.nr;

		if (sees_stores && !counts.of[PL_COUNT_STORES])
			continue;
		if (!pl_table_add(&rows->lines.lines, &id))
			return -ENOMEM;
		if (rows->lines.lines.nr > nr)
			rows->line_of_row[i] = rows->lines.lines.nr;
	}
	return rows->lines.lines.nr ? pl_lines_fill(&rows->lines, input, diag) : 0;
}

/* A contended line has few operations, each of them slow. */
static void note_costlier_line(const struct pl_mem_rows *rows, struct pl_diag *diag)
{
	const union pl_mem_tally *first;

	if (!rows->shown.nr)
		return;
	first = pl_mem_row_tally(rows, pl_mem_row_at(rows, 0));
	if (pl_mem_tally_counts(first).of[PL_COUNT_CYCLES] < rows->most_cycles)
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
		.shows_threads = pl_sort_order_flags(&plan->sort) & PL_KEY_TASK_ID,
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
	pl_buffer_free(&rows->names);
	free(rows->order);
}
