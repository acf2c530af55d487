// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/text.h"
#include "util/output/flush.h"
#include "util/output/report/call-graph.h"
#include "util/output/report/hierarchy.h"

#define INDENT 3

struct printer {
	const struct pl_hierarchy *hierarchy;
	const struct pl_report_table *tables;
	const struct pl_report_options *options;
	const char *between;
	/* A level has no lines if its keys are the fields of another tracepoint. */
	size_t nr_visible;
	struct pl_graph_printer *graph;
	struct pl_buffer text;
	struct pl_outfile *out;
	struct pl_diag *diag;
};

static bool is_visible(const struct pl_report_table *table)
{
	pl_vec_for_each(column, &table->columns) {
		if (column->key && column->title)
			return true;
	}
	return false;
}

static void put_indent(struct printer *printer, char fill, size_t depth)
{
	if (!printer->options->separator)
		pl_put_fill(&printer->text, fill, depth * INDENT);
}

static size_t last_depth(const struct printer *printer)
{
	return max(printer->nr_visible, 1) - 1;
}

/* Appends "Command / Shared Object+Symbol", and returns the room that those columns take. */
static size_t put_key_titles(struct printer *printer)
{
	struct pl_buffer *text = &printer->text;
	size_t start = text->size, depth = 0, widest = 0;

	for (size_t level = 0; level < printer->hierarchy->nr; level++) {
		size_t width = depth * INDENT, nr = 0;

		pl_vec_for_each(column, &printer->tables[level].columns) {
			if (!column->key || !column->title)
				continue;
			if (nr || depth)
				pl_puts(text, nr ? "+" : " / ");
			pl_puts(text, column->title + strspn(column->title, " "));
			width += column->width + !!nr++;
		}
		depth += !!nr;
		widest = max(widest, nr ? width : 0);
	}
	return max(widest, text->size - start);
}

static void put_titles(struct printer *printer)
{
	const struct pl_report_table *table = printer->tables;
	struct pl_buffer *text = &printer->text;
	size_t width;

	pl_puts(text, "# ");
	put_indent(printer, ' ', last_depth(printer));
	pl_vec_for_each(column, &table->columns) {
		if (column->numbers)
			pl_printf(text, "%*s%s", (int)column->width, column->title,
				  printer->between);
	}
	width = put_key_titles(printer);
	pl_puts(text, "\n# ");
	put_indent(printer, '.', last_depth(printer));
	pl_vec_for_each(column, &table->columns) {
		if (!column->numbers)
			continue;
		if (column != table->columns.at)
			pl_puts(text, printer->options->separator ?: "..");
		pl_put_fill(text, '.', column->width);
	}
	pl_puts(text, printer->between);
	pl_put_fill(text, '.', width);
	pl_puts(text, "\n#\n");
}

static void put_key(struct printer *printer, const struct pl_report_table *table,
		    const struct pl_table_column *column, const struct pl_row *row)
{
	struct pl_buffer *text = &printer->text;
	size_t start, nr_spaces = 0;

	pl_puts(text, printer->between);
	start = text->size;
	pl_report_put_cell(text, table, column, row, !(column->key->flags & PL_KEY_RAGGED));
	while (start + nr_spaces < text->size && text->data[start + nr_spaces] == ' ')
		nr_spaces++;
	if (!nr_spaces)
		return;
	text->size -= nr_spaces;
	memmove(text->data + start, text->data + start + nr_spaces, text->size - start);
}

static void put_line(struct printer *printer, const struct pl_report_table *table,
		     const struct pl_row *row, size_t depth)
{
	struct pl_buffer *text = &printer->text;

	pl_put_fill(text, ' ', depth * INDENT);
	pl_vec_for_each(column, &table->columns) {
		if (!column->numbers)
			continue;
		if (!printer->options->separator || column != table->columns.at)
			pl_puts(text, printer->between);
		pl_report_put_cell(text, table, column, row, true);
	}
	put_indent(printer, ' ', last_depth(printer));
	pl_vec_for_each(column, &table->columns) {
		if (column->key && column->title)
			put_key(printer, table, column, row);
	}
	pl_putc(text, '\n');
}

static void put_no_entry(struct printer *printer, size_t depth)
{
	size_t width = strlen("  ");

	pl_vec_for_each(column, &printer->tables->columns)
		width += column->numbers ? column->width + strlen("  ") : 0;
	put_indent(printer, ' ', last_depth(printer) + depth);
	pl_printf(&printer->text, "%*sno entry >= %.2f%%\n", (int)width, "",
		  printer->options->min_percent);
}

static int print_graph(struct printer *printer, const struct pl_row *row)
{
	if (!row->nr_runs)
		return 0;
	return pl_graph_printer_print(printer->graph, row, &printer->text, printer->out,
				      printer->diag);
}

/* Prints the row at @position of @level, and all below it. It recurses once for each level. */
static int print_row(struct printer *printer, size_t level, u32 position, size_t depth)
{
	const struct pl_level *own = &printer->hierarchy->levels[level];
	const struct pl_row *row = pl_shown_row(&own->hists, position);
	int err;

	if (is_visible(&printer->tables[level]))
		put_line(printer, &printer->tables[level], row, depth++);
	err = pl_flush_if_full(printer->out, &printer->text, printer->diag);
	if (err || level + 1 == printer->hierarchy->nr)
		return err ?: print_graph(printer, row);
	position = own->first_child[pl_row_number(&own->hists, row)];
	if (position == PL_NO_POSITION)
		put_no_entry(printer, depth);
	for (; !err && position != PL_NO_POSITION; position = own[1].next_sibling[position])
		err = print_row(printer, level + 1, position, depth);
	return err;
}

int pl_report_print_hierarchy(const struct pl_hierarchy *hierarchy,
			      const struct pl_report_table *tables, struct pl_outfile *out,
			      struct pl_diag *diag)
{
	struct printer printer = {
		.hierarchy = hierarchy,
		.tables = tables,
		.options = tables->options,
		.between = tables->options->separator ?: "  ",
		.graph = pl_graph_printer_new(tables[hierarchy->nr - 1].hists, tables->options),
		.out = out,
		.diag = diag,
	};
	int err = printer.graph ? 0 : -ENOMEM;

	for (size_t level = 0; level < hierarchy->nr; level++)
		printer.nr_visible += is_visible(&tables[level]);
	if (!printer.options->quiet)
		put_titles(&printer);
	for (size_t position = tables->first; !err && position < tables->end; position++)
		err = print_row(&printer, 0, position, 0);
	err = err ?: pl_outfile_flush(out, &printer.text, diag);
	pl_graph_printer_free(printer.graph);
	pl_buffer_free(&printer.text);
	return err;
}
