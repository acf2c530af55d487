// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/parallel.h"
#include "util/base/text.h"
#include "util/hist/mem-columns.h"
#include "util/output/mem/sharing.h"
#include "util/output/mem/table.h"

#define LOOK_AHEAD	4
#define ROWS_AT_ONCE	2048
/* A longer name moves only what follows it on its own line. */
#define MAX_NAME_WIDTH	48
#define SHARE_TITLE	"Overhead"

struct worker {
	struct pl_buffer text;
	struct pl_mem_sums sums;	/* of the row at hand */
};

struct table {
	const struct pl_mem_rows *rows;
	const struct pl_sort_order *sort;
	size_t number_widths[PL_NR_MEM_COLUMNS], name_widths[PL_MAX_SORT_KEYS];
	struct pl_outfile *out;
	bool is_quiet;
	PL_PER_WORKER(struct worker) workers;
};

static void measure(struct table *table)
{
	for (size_t i = 0; i < PL_NR_MEM_COLUMNS; i++) {
		const struct pl_mem_column *column = &pl_mem_columns[i];
		size_t digits = snprintf(NULL, 0, "%" PRIu64,
					 table->rows->total.counts.of[column->part]);

		table->number_widths[i] = strlen(column->title);
		if (column->format == PL_MEM_AS_COUNT)
			table->number_widths[i] = max(table->number_widths[i], digits);
	}
	for (size_t i = 0; i < table->sort->nr; i++) {
		size_t longest = min(table->rows->longest_names[i], MAX_NAME_WIDTH);

		table->name_widths[i] = max(strlen(table->sort->keys[i]->title), longest);
	}
}

/* Prints @part / @whole with one or two decimals, or a dash. */
static void put_ratio(struct pl_buffer *text, double part, u64 whole, int decimals,
		      const char *unit)
{
	unsigned int scale = decimals == 1 ? 10 : 100;
	u64 scaled;

	if (!whole) {
		pl_putc(text, '-');
		return;
	}
	scaled = (2 * scale * part / whole + 1) / 2;
	pl_put_dec(text, scaled / scale, 0, ' ');
	pl_putc(text, '.');
	pl_put_dec(text, scaled % scale, decimals, '0');
	pl_puts(text, unit);
}

static void put_number(struct pl_buffer *text, const struct pl_mem_column *column,
		       const struct pl_mem_sums *sums)
{
	u64 part = sums->counts.of[column->part], whole = pl_mem_column_whole(column,
									      &sums->counts);

	switch (column->format) {
	case PL_MEM_AS_PERCENT:
		put_ratio(text, 100.0 * part, whole, 1, "%");
		break;
	case PL_MEM_AS_MEAN:
		put_ratio(text, part, whole, 1, "");
		break;
	case PL_MEM_AS_TAIL:
		if (whole)
			pl_put_dec(text, pl_mem_tail_latency(sums), 0, ' ');
		else
			pl_putc(text, '-');
		break;
	case PL_MEM_AS_COUNT:
	default:
		pl_put_dec(text, part, 0, ' ');
	}
}

static void put_numbers(struct pl_buffer *text, const struct table *table, u64 weight,
			const struct pl_mem_sums *sums)
{
	size_t start = text->size;

	put_ratio(text, 100.0 * weight, table->rows->total_weight, 2, "%");
	pl_pad(text, start, strlen(SHARE_TITLE));
	for (size_t i = 0; i < PL_NR_MEM_COLUMNS; i++) {
		pl_putc(text, ' ');
		start = text->size;
		put_number(text, &pl_mem_columns[i], sums);
		pl_pad(text, start, table->number_widths[i]);
	}
}

static void put_name(struct pl_buffer *text, const struct table *table, size_t index,
		     const char *name)
{
	size_t start;

	pl_puts(text, "  ");
	start = text->size;
	pl_puts(text, name);
	pl_pad(text, start, -(int)table->name_widths[index]);
}

static void put_sources(struct pl_buffer *text, const struct pl_mem_sums *sums)
{
	pl_puts(text, sums->sources.nr ? "  " : "  -");
	for (u32 i = 0; i < sums->sources.nr; i++) {
		struct pl_bin bin = sums->sources.at[i];

		pl_puts(text, i ? ", " : "");
		if (bin.value < PL_FROM_NUMBERED) {
			pl_puts(text, pl_mem_source_name(bin.value));
		} else {
			pl_putc(text, '#');
			pl_put_dec(text, bin.value - PL_FROM_NUMBERED, 0, ' ');
			pl_puts(text, bin.value == UINT16_MAX ? "+" : "");
		}
		pl_putc(text, ' ');
		put_ratio(text, 100.0 * (u64)bin.count, sums->counts.of[PL_COUNT_LOADS], 1, "%");
	}
	pl_putc(text, '\n');
}

static void put_heading(struct pl_buffer *text, const struct table *table,
			const struct pl_mem_input *input)
{
	const struct pl_mem_rows *rows = table->rows;
	u64 counted = rows->total.counts.of[PL_COUNT_OPS];

	pl_printf(text, "# %s: %" PRIu64, input->trace ? "SPE records" : "Memory samples", counted);
	if (counted != input->nr_ops)
		pl_printf(text, " of %" PRIu64, input->nr_ops);
	pl_puts(text, "\n# Misses are per load or store, mispredicts per branch; latencies are in cycles.\n");
	if (rows->plan.by_latency)
		pl_puts(text, "# Overhead is a row's share of the total latency.\n");

	pl_puts(text, "#\n# " SHARE_TITLE);
	for (size_t i = 0; i < PL_NR_MEM_COLUMNS; i++)
		pl_printf(text, " %*s", (int)table->number_widths[i], pl_mem_columns[i].title);
	for (size_t i = 0; i < table->sort->nr; i++)
		put_name(text, table, i, table->sort->keys[i]->title);
	pl_puts(text, "  Loads served from\n# ");

	put_numbers(text, table, rows->total_weight, &rows->total);
	for (size_t i = 0; i < table->sort->nr; i++)
		put_name(text, table, i, i ? "" : "(all)");
	put_sources(text, &rows->total);
	pl_puts(text, "#\n");
}

static int put_row(const struct table *table, struct worker *worker, size_t index)
{
	const struct pl_mem_rows *rows = table->rows;
	const struct pl_mem_row *row = pl_mem_row_at(rows, index);
	const char *name = pl_mem_row_names(rows, row);
	struct pl_buffer *text = &worker->text;

	pl_mem_sums_clear(&worker->sums);
	if (pl_mem_sums_add_tally(&worker->sums, pl_mem_row_tally(rows, row)))
		return -ENOMEM;
	pl_mem_sums_finish(&worker->sums);
	pl_puts(text, "  ");
	put_numbers(text, table, row->weight, &worker->sums);
	for (size_t i = 0; i < table->sort->nr; i++, name += strlen(name) + 1)
		put_name(text, table, i, name);
	put_sources(text, &worker->sums);
	if (index >= PL_NR_EXAMINED_ROWS || !rows->line_of_row[index] || table->is_quiet)
		return 0;
	return pl_put_sharing(text, &rows->lines, rows->line_of_row[index] - 1);
}

/* Rows lie in the order of their arrival, so each would miss the cache. */
static __always_inline void fetch_ahead(const struct pl_mem_rows *rows, size_t index)
{
	const struct pl_mem_row *soon = pl_mem_row_at(rows, index + LOOK_AHEAD);
	const struct pl_mem_row *later = pl_mem_row_at(rows, index + 2 * LOOK_AHEAD);

	__builtin_prefetch(&later->weight);
	__builtin_prefetch(&later->number);
	__builtin_prefetch(pl_mem_row_tally(rows, soon));
	__builtin_prefetch(pl_mem_row_names(rows, soon));
}

static int put_rows(void *context, unsigned int number, struct pl_slice slice, struct pl_diag *diag)
{
	const struct table *table = context;
	int err = 0;

	for (size_t i = slice.first; !err && i < slice.end; i++) {
		if (i + 2 * LOOK_AHEAD < slice.end)
			fetch_ahead(table->rows, i);
		err = put_row(table, pl_per_worker(&table->workers, number), i);
	}
	return err;
}

static int write_rows(void *context, unsigned int number, struct pl_slice slice,
		      struct pl_diag *diag)
{
	const struct table *table = context;

	return pl_outfile_flush(table->out, &pl_per_worker(&table->workers, number)->text, diag);
}

int pl_mem_print_table(const struct pl_mem_rows *rows, const struct pl_mem_input *input,
		       struct pl_outfile *out, struct pl_diag *diag)
{
	const struct pl_loop loop = {
		.nr = rows->shown.nr, .step = ROWS_AT_ONCE, .run = put_rows, .commit = write_rows,
	};
	struct table table = {
		.rows = rows, .sort = &rows->plan.sort, .out = out, .is_quiet = diag->quiet,
	};
	PL_SCOPED_BUFFER(heading);
	int err = pl_per_worker_alloc(&table.workers);

	measure(&table);
	if (!table.is_quiet)
		put_heading(&heading, &table, input);
	err = err ?: pl_outfile_flush(out, &heading, diag);
	err = err ?: pl_loop_run(&loop, &table, diag);
	pl_for_each_worker(worker, &table.workers) {
		pl_buffer_free(&worker->text);
		pl_mem_sums_free(&worker->sums);
	}
	pl_per_worker_free(&table.workers);
	return err;
}
