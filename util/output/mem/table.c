// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/text.h"
#include "util/hist/mem-columns.h"
#include "util/output/mem/sharing.h"
#include "util/output/mem/table.h"

#define FLUSH_SIZE	((size_t)64 * 1024)
/* A longer name moves only what follows it on its own line. */
#define MAX_NAME_WIDTH	48
#define SHARE_TITLE	"Overhead"

struct table {
	const struct pl_mem_rows *rows;
	const struct pl_sort_order *sort;
	size_t number_widths[PL_NR_MEM_COLUMNS], name_widths[PL_MAX_SORT_KEYS];
	struct pl_buffer text;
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
	for (size_t i = 0; i < table->sort->nr; i++)
		table->name_widths[i] = strlen(table->sort->keys[i]->title);
	pl_vec_for_each(row, &table->rows->shown) {
		const char *name = row->names;

		for (size_t i = 0; i < table->sort->nr; i++) {
			size_t size = strlen(name);

			table->name_widths[i] = max(table->name_widths[i],
						    min(size, (size_t)MAX_NAME_WIDTH));
			name += size + 1;
		}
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

static void put_numbers(struct table *table, u64 weight, const struct pl_mem_sums *sums)
{
	struct pl_buffer *text = &table->text;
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

static void put_name(struct table *table, size_t index, const char *name)
{
	size_t start;

	pl_puts(&table->text, "  ");
	start = table->text.size;
	pl_puts(&table->text, name);
	pl_pad(&table->text, start, -(int)table->name_widths[index]);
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

static void put_heading(struct table *table, const struct pl_mem_input *input)
{
	const struct pl_mem_rows *rows = table->rows;
	u64 counted = rows->total.counts.of[PL_COUNT_OPS];
	struct pl_buffer *text = &table->text;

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
		put_name(table, i, table->sort->keys[i]->title);
	pl_puts(text, "  Loads served from\n# ");

	put_numbers(table, rows->total_weight, &rows->total);
	for (size_t i = 0; i < table->sort->nr; i++)
		put_name(table, i, i ? "" : "(all)");
	put_sources(text, &rows->total);
	pl_puts(text, "#\n");
}

static int put_row(struct table *table, const struct pl_mem_row *row)
{
	struct pl_mem_sums sums = {};
	const char *name = row->names;
	int err = pl_mem_sums_add_tally(&sums, row->tally);

	pl_mem_sums_finish(&sums);
	pl_puts(&table->text, "  ");
	put_numbers(table, row->weight, &sums);
	for (size_t i = 0; i < table->sort->nr; i++, name += strlen(name) + 1)
		put_name(table, i, name);
	put_sources(&table->text, &sums);
	pl_mem_sums_free(&sums);
	return err;
}

int pl_mem_print_table(const struct pl_mem_rows *rows, const struct pl_mem_input *input,
		       struct pl_outfile *out, struct pl_diag *diag)
{
	struct table table = { .rows = rows, .sort = &rows->plan.sort };
	int err = 0;

	measure(&table);
	if (!diag->quiet)
		put_heading(&table, input);
	for (size_t i = 0; !err && i < rows->shown.nr; i++) {
		const struct pl_mem_row *row = &rows->shown.at[i];

		err = put_row(&table, row);
		if (!err && row->line && !diag->quiet)
			err = pl_put_sharing(&table.text, &rows->lines, row->line - 1);
		if (!err && table.text.size >= FLUSH_SIZE)
			err = pl_outfile_flush(out, &table.text, diag);
	}
	err = err ?: pl_outfile_flush(out, &table.text, diag);
	pl_buffer_free(&table.text);
	return err;
}
