// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/text.h"
#include "util/output/spe/summary.h"

#define FLUSH_SIZE	((size_t)64 * 1024)
/* A longer name moves only what follows it on its own line. */
#define MAX_NAME_WIDTH	48
#define NR_NAMES	2

enum { SHARE, RECORDS, LOADS, STORES, BRANCHES, L1, LLC, TLB, MISPREDICT, MEAN, TAIL, NR_NUMBERS };

static const char *const number_titles[NR_NUMBERS] = {
	"Overhead", "Records", "Loads", "Stores", "Branches", "L1-miss", "LLC-miss", "TLB-miss",
	"Mispred", "Mean-lat", "P99-lat",
};

static const char *const name_titles[][NR_NAMES] = {
	[PL_SPE_SORT_SYMBOL]		= { "Symbol", "Shared Object" },
	[PL_SPE_SORT_SRCLINE]		= { "Source:Line", "Shared Object" },
	[PL_SPE_SORT_DSO]		= { "Shared Object" },
	[PL_SPE_SORT_INSTRUCTION]	= { "Instruction", "Shared Object" },
	[PL_SPE_SORT_DCACHELINE]	= { "Data Cacheline", "Pid" },
};

struct line {
	const struct pl_spe_stats *stats;
	const char *names[NR_NAMES];
};

struct table {
	const struct pl_spe_view *view;
	struct pl_spe_summary summary;
	PL_VEC(struct line) lines;
	struct pl_pool names;
	size_t nr_names;
	size_t number_widths[NR_NUMBERS], name_widths[NR_NAMES];
	struct pl_buffer text;
};

/* A JIT function's name, which stands in for a missing line, may have slashes too. */
static const char *without_folders(const char *line, const struct pl_frame_symbol *symbol)
{
	if (symbol && pl_starts_with(line, symbol->name) && line[strlen(symbol->name)] == '+')
		return line;
	return pl_basename(line);
}

static void put_first_name(struct table *table, const struct pl_spe_row *row)
{
	const struct pl_frame_symbol *symbol = row->frame ? row->frame->symbol : NULL;
	struct pl_buffer *text = &table->text;

	switch (table->summary.sort) {
	case PL_SPE_SORT_SYMBOL:
		pl_puts_safe(text, symbol ? symbol->name : "[unknown]");
		break;
	case PL_SPE_SORT_SRCLINE:
		pl_puts(text, table->view->full_source_path ? row->key.what :
			      without_folders(row->key.what, symbol));
		break;
	case PL_SPE_SORT_DSO:
		pl_puts_safe(text, row->key.object);
		break;
	case PL_SPE_SORT_INSTRUCTION:
	case PL_SPE_SORT_DCACHELINE:
	case PL_SPE_SORT_DEFAULT:
	default:
		pl_puts(text, "0x");
		pl_put_hex(text, row->key.address, 0, ' ');
		if (!symbol)
			break;
		pl_putc(text, ' ');
		pl_puts_safe(text, symbol->name);
		pl_puts(text, "+0x");
		pl_put_hex(text, row->frame->offset, 0, ' ');
	}
}

static int add_line(struct table *table, const struct pl_spe_row *row)
{
	struct pl_buffer *text = &table->text;
	struct line line = { &row->stats };

	for (size_t i = 0; i < table->nr_names; i++) {
		if (!i)
			put_first_name(table, row);
		else if (row->key.object)
			pl_puts_safe(text, row->key.object);
		else if (row->key.pid != -1)
			pl_put_int(text, row->key.pid, 0);
		else
			pl_putc(text, '-');
		line.names[i] = pl_pool_string(&table->names, pl_buffer_string(text), SIZE_MAX);
		table->name_widths[i] = max(table->name_widths[i], min(text->size, MAX_NAME_WIDTH));
		text->size = 0;
		if (!line.names[i])
			return -ENOMEM;
	}
	return pl_vec_push(&table->lines, line);
}

static int compare_bins(const struct pl_histogram *a, const struct pl_histogram *b)
{
	if (a->nr != b->nr || !a->nr)
		return cmp_int(a->nr, b->nr);
	return memcmp(a->bins, b->bins, a->nr * sizeof(*a->bins));
}

/* Rows come in the order of the threads' luck, so only those that print alike may tie. */
static int compare_lines(const void *left, const void *right)
{
	const struct line *a = left, *b = right;
	int order = cmp_int(b->stats->sums[PL_SPE_SUM_RECORDS], a->stats->sums[PL_SPE_SUM_RECORDS]);

	for (size_t i = 0; !order && i < NR_NAMES && a->names[i]; i++)
		order = strcmp(a->names[i], b->names[i]);
	for (size_t i = 0; !order && i < PL_SPE_NR_SUMS; i++)
		order = cmp_int(b->stats->sums[i], a->stats->sums[i]);
	return order ?: cmp_int(pl_spe_tail_latency(b->stats), pl_spe_tail_latency(a->stats)) ?:
	       compare_bins(&a->stats->sources, &b->stats->sources);
}

static int choose_lines(struct table *table)
{
	const struct pl_spe_summary *summary = &table->summary;
	const char *const *titles = name_titles[summary->sort];
	u64 total = summary->total.sums[PL_SPE_SUM_RECORDS];

	table->nr_names = titles[1] && table->view->session ? 2 : 1;
	for (size_t i = 0; i < table->nr_names; i++)
		table->name_widths[i] = strlen(titles[i]);
	for (int i = 0; i < NR_NUMBERS; i++) {
		size_t digits = i >= RECORDS && i <= BRANCHES ?
				snprintf(NULL, 0, "%" PRIu64, summary->total.sums[i - RECORDS]) : 0;

		table->number_widths[i] = max(strlen(number_titles[i]), digits);
	}
	pl_table_for_each(struct pl_spe_row, row, &summary->rows) {
		double percent = 100.0 * row->stats.sums[PL_SPE_SUM_RECORDS] / total;

		if (percent >= table->view->min_percent && add_line(table, row))
			return -ENOMEM;
	}
	pl_vec_sort(&table->lines, compare_lines);
	return 0;
}

/* @part / @whole with that many decimals, from 1 to 2; or a dash. */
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

static void put_number(struct table *table, const struct pl_spe_stats *stats, int column)
{
	struct pl_buffer *text = &table->text;
	const u64 *sums = stats->sums;

	switch (column) {
	case SHARE:
		put_ratio(text, 100.0 * sums[PL_SPE_SUM_RECORDS],
			  table->summary.total.sums[PL_SPE_SUM_RECORDS], 2, "%");
		break;
	case RECORDS ... BRANCHES:
		pl_put_dec(text, sums[PL_SPE_SUM_RECORDS + column - RECORDS], 0, ' ');
		break;
	case L1 ... TLB:
		put_ratio(text, 100.0 * sums[PL_SPE_SUM_L1_MISSES + column - L1],
			  sums[PL_SPE_SUM_LOADS] + sums[PL_SPE_SUM_STORES], 1, "%");
		break;
	case MISPREDICT:
		put_ratio(text, 100.0 * sums[PL_SPE_SUM_MISPREDICTS], sums[PL_SPE_SUM_BRANCHES], 1,
			  "%");
		break;
	case MEAN:
		put_ratio(text, sums[PL_SPE_SUM_CYCLES], sums[PL_SPE_SUM_TIMED], 1, "");
		break;
	default:
		if (sums[PL_SPE_SUM_TIMED])
			pl_put_dec(text, pl_spe_tail_latency(stats), 0, ' ');
		else
			pl_putc(text, '-');
	}
}

static void put_sources(struct pl_buffer *text, const struct pl_spe_stats *stats)
{
	if (!stats->sources.nr)
		pl_putc(text, '-');
	for (u32 i = 0; i < stats->sources.nr; i++) {
		struct pl_bin bin = stats->sources.bins[i];

		pl_puts(text, i ? ", " : "");
		if (bin.value < PL_SPE_RAW_SOURCES) {
			pl_puts(text, pl_mem_source_name(bin.value));
		} else {
			pl_putc(text, '#');
			pl_put_dec(text, bin.value - PL_SPE_RAW_SOURCES, 0, ' ');
			pl_puts(text, bin.value == UINT16_MAX ? "+" : "");
		}
		pl_putc(text, ' ');
		put_ratio(text, 100.0 * (u64)bin.count, stats->sums[PL_SPE_SUM_LOADS], 1, "%");
	}
}

/* Without ->stats, the titles. */
static void put_line(struct table *table, char first, const struct line *line)
{
	struct pl_buffer *text = &table->text;
	size_t start;

	pl_putc(text, first);
	for (int i = 0; i < NR_NUMBERS; i++) {
		pl_putc(text, ' ');
		start = text->size;
		if (line->stats)
			put_number(table, line->stats, i);
		else
			pl_puts(text, number_titles[i]);
		pl_pad(text, start, table->number_widths[i]);
	}
	pl_puts(text, "  ");
	for (size_t i = 0; i < table->nr_names; i++) {
		start = text->size;
		pl_puts(text, line->names[i]);
		pl_pad(text, start, -(int)table->name_widths[i]);
		pl_puts(text, "  ");
	}
	if (line->stats)
		put_sources(text, line->stats);
	else
		pl_puts(text, "Loads served from");
	pl_putc(text, '\n');
}

static void put_heading(struct table *table)
{
	const struct pl_spe_summary *summary = &table->summary;
	const char *const *titles = name_titles[summary->sort];
	u64 counted = summary->total.sums[PL_SPE_SUM_RECORDS];
	u64 all = table->view->trace->nr_ops;

	pl_printf(&table->text, "# SPE records: %" PRIu64, counted);
	if (counted != all)
		pl_printf(&table->text, " of %" PRIu64, all);
	pl_puts(&table->text, "\n# Misses are per load or store, mispredicts per branch; latencies are in cycles.\n#\n");
	put_line(table, '#', &(struct line){ NULL, { titles[0], titles[1] } });
	put_line(table, '#', &(struct line){ &summary->total, { "(all)", "" } });
	pl_puts(&table->text, "#\n");
}

int pl_spe_print_table(const struct pl_spe_view *view, struct pl_outfile *out, struct pl_diag *diag)
{
	struct table table = { view };
	int err = pl_spe_summary_build(&table.summary, view, diag) ?: choose_lines(&table);

	if (!err && !diag->quiet)
		put_heading(&table);
	for (size_t i = 0; !err && i < table.lines.nr; i++) {
		put_line(&table, ' ', &table.lines.at[i]);
		if (table.text.size >= FLUSH_SIZE)
			err = pl_outfile_flush(out, &table.text, diag);
	}
	err = err ?: pl_outfile_flush(out, &table.text, diag);
	pl_spe_summary_free(&table.summary);
	pl_vec_free(&table.lines);
	pl_pool_free(&table.names);
	pl_buffer_free(&table.text);
	return err;
}
