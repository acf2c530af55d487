// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/text.h"
#include "util/output/flush.h"
#include "util/output/percent.h"
#include "util/output/report/blocks.h"

enum { SHARE, CYCLES, AVERAGE_SHARE, AVERAGE, RANGE, OBJECT, NR_COLUMNS };

static const struct {
	const char *title;
	int width;
} columns[NR_COLUMNS] = {
	[SHARE]		= { "Sampled Cycles%", 15 },
	[CYCLES]	= { "Sampled Cycles", 14 },
	[AVERAGE_SHARE]	= { "Avg Cycles%", 11 },
	[AVERAGE]	= { "Avg Cycles", 10 },
	[RANGE]		= { "[Program Block Range]", 70 },
	[OBJECT]	= { "Shared Object", 20 },
};

struct printer {
	const struct pl_blocks *blocks;
	const struct pl_report_options *options;
	struct pl_namer namer;
	struct pl_buffer text;
};

static void put_heading(struct printer *printer, u32 number)
{
	const struct pl_profile_event *event = &printer->blocks->events.at[number];
	const struct pl_block_totals *totals = &printer->blocks->totals[number];
	const char *separator = printer->options->separator;
	const char *between = separator ?: "  ";
	struct pl_buffer *text = &printer->text;

	pl_puts(text, "# Samples: ");
	pl_put_rough_count(text, event->total.count);
	pl_puts(text, " of event '");
	pl_puts_safe(text, event->name);
	pl_printf(text, "'\n# Event count (approx.): %" PRIu64 "\n", event->total.period);
	if (totals->named_cycles < totals->cycles)
		pl_printf(text, "# Code without a name has no blocks. It took %.2f%% of the cycles.\n",
			  pl_percent(totals->cycles - totals->named_cycles, totals->cycles));
	pl_puts(text, "#\n");
	for (int i = 0; i < NR_COLUMNS; i++)
		pl_printf(text, "%s%*s", i ? between : "# ", columns[i].width,
			  columns[i].title);
	pl_putc(text, '\n');
	if (separator)
		return;
	for (int i = 0; i < NR_COLUMNS; i++) {
		pl_puts(text, i ? "  " : "# ");
		pl_put_fill(text, '.', columns[i].width);
	}
	pl_puts(text, "\n#\n");
}

static void put_cycles(struct pl_buffer *text, u64 cycles)
{
	if (cycles >= 1000000)
		pl_printf(text, "%.1fM", (double)cycles / 1e6);
	else if (cycles >= 1000)
		pl_printf(text, "%.1fK", (double)cycles / 1e3);
	else
		pl_put_dec(text, cycles, 0, ' ');
}

static int put_range(struct printer *printer, const struct pl_block *block, struct pl_diag *diag)
{
	struct pl_frame start = pl_block_start(block);
	unsigned int flags = PL_LINE_OR_SYMBOL;
	int err;

	if (printer->options->full_source_path)
		flags |= PL_LINE_FULL_PATH;
	pl_putc(&printer->text, '[');
	err = pl_put_frame_line(&printer->namer, &start, &printer->text, flags, diag);
	pl_puts(&printer->text, " -> ");
	err = err ?: pl_put_frame_line(&printer->namer, block->end, &printer->text, flags, diag);
	pl_putc(&printer->text, ']');
	return err;
}

static int put_cell(struct printer *printer, const struct pl_block *block, int column,
		    struct pl_diag *diag)
{
	const struct pl_block_totals *totals = &printer->blocks->totals[block->key.event];
	struct pl_buffer *text = &printer->text;
	bool colour = printer->options->colour;
	int width = columns[column].width;

	switch (column) {
	case SHARE:
		pl_put_percent(text, pl_percent(block->cycles, totals->cycles), width, colour);
		return 0;
	case CYCLES:
		put_cycles(text, block->cycles);
		return 0;
	case AVERAGE_SHARE:
		pl_put_percent(text, pl_percent(pl_block_average(block), totals->averages), width,
			       colour);
		return 0;
	case AVERAGE:
		put_cycles(text, pl_block_average(block));
		return 0;
	case RANGE:
		return put_range(printer, block, diag);
	default:
		pl_puts_safe(text, block->end->object->name);
		return 0;
	}
}

static int put_row(struct printer *printer, const struct pl_block *block, struct pl_diag *diag)
{
	const char *separator = printer->options->separator;
	struct pl_buffer *text = &printer->text;
	int err = 0;

	for (int i = 0; !err && i < NR_COLUMNS; i++) {
		size_t start;

		if (i || !separator)
			pl_puts(text, separator ?: "  ");
		start = text->size;
		err = put_cell(printer, block, i, diag);
		if (i >= RANGE)
			pl_hide_separator(text, start, separator);
		pl_pad(text, start, columns[i].width);
	}
	pl_putc(text, '\n');
	return err;
}

static int print_event(struct printer *printer, u32 event, struct pl_outfile *out,
		       struct pl_diag *diag)
{
	const struct pl_blocks *blocks = printer->blocks;
	const struct pl_block *sorted = blocks->sorted.at;
	size_t next = pl_bisect(i, blocks->sorted.nr, sorted[i].key.event >= event);
	int err = 0;

	if (!printer->options->quiet)
		put_heading(printer, event);
	for (; !err && next < blocks->sorted.nr && sorted[next].key.event == event; next++) {
		if (pl_percent(sorted[next].cycles, blocks->totals[event].cycles) <
		    printer->options->min_percent)
			break;
		err = put_row(printer, &sorted[next], diag);
		err = err ?: pl_flush_if_full(out, &printer->text, diag);
	}
	pl_putc(&printer->text, '\n');
	return err;
}

int pl_report_print_blocks(const struct pl_blocks *blocks, const struct pl_report_options *options,
			   struct pl_outfile *out, struct pl_diag *diag)
{
	struct printer printer = {
		.blocks = blocks,
		.options = options,
		.namer.frames = &blocks->session->frames,
	};
	int err = 0;

	if (!options->quiet)
		pl_printf(&printer.text, "#\n# Total Lost Samples: %" PRIu64 "\n#\n",
			  blocks->session->timeline.lost_samples);
	for (u32 event = 0; !err && event < blocks->events.nr; event++) {
		if (blocks->events.at[event].total.count)
			err = print_event(&printer, event, out, diag);
	}
	err = err ?: pl_outfile_flush(out, &printer.text, diag);
	pl_buffer_free(&printer.text);
	pl_namer_free(&printer.namer);
	return err;
}
