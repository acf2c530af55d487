// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/text.h"
#include "util/output/flush.h"
#include "util/output/mem/c2c-columns.h"
#include "util/output/mem/c2c-totals.h"
#include "util/output/report/call-graph.h"

#define MAX_COLUMNS	32
#define MAX_NAME_WIDTH	30
#define RULE		"  ----------------------------------------------------------------------\n"

/* The columns that the options leave. */
struct table {
	struct pl_c2c_column columns[MAX_COLUMNS];
	size_t widths[MAX_COLUMNS];
	size_t nr;
};

struct printer {
	struct pl_c2c_row row;
	struct pl_outfile *out;
	struct pl_buffer text;
	struct pl_graph_printer *graph;		/* or NULL */
};

static unsigned int conditions_of(const struct pl_c2c_row *row)
{
	unsigned int grouping = row->view->plan.grouping;
	unsigned int met = row->c2c->lines.snoops == PL_LC_PEERS ? PL_C2C_IF_PEER : PL_C2C_IF_HITM;

	if (grouping & PL_BY_PID)
		met |= PL_C2C_IF_PID;
	if (grouping & PL_BY_TID)
		met |= PL_C2C_IF_TID;
	if (grouping & PL_BY_DSO)
		met |= PL_C2C_IF_DSO;
	if (grouping & PL_BY_IP)
		met |= PL_C2C_IF_IP | PL_C2C_IF_DSO | (row->view->no_source ? 0 : PL_C2C_IF_SOURCE);
	return met;
}

static void name_snoops(struct pl_c2c_column *column, u32 snoops)
{
	column->title = snoops == PL_LC_PEERS ? "Snoop" : "Hitm";
	if (snoops == PL_LC_PEERS)
		column->above = "Peer";
	else if (snoops == PL_LC_HITMS)
		column->above = "Tot";
	else
		column->above = snoops == PL_LC(LOCAL_HITM) ? "Lcl" : "Rmt";
}

static const char *title_of_nodes(const struct pl_c2c_row *row)
{
	if (row->view->node_detail != 1)
		return row->view->node_detail ? "Node{cpu list}" : "Node";
	return row->c2c->lines.snoops == PL_LC_PEERS ? "Node{cpus %peers %stores}" :
						       "Node{cpus %hitms %stores}";
}

static void choose_columns(struct table *table, const struct pl_c2c_column *all,
			   const struct pl_c2c_row *row)
{
	table->nr = 0;
	for (const struct pl_c2c_column *each = all; each->put; each++) {
		struct pl_c2c_column column = *each;

		if (column.condition & ~conditions_of(row))
			continue;
		if (column.span && !column.above)
			column.above = row->view->plan.double_lines ?
				       "------- Double-Cacheline -------" :
				       "----------- Cacheline ----------";
		if (!column.title && all == pl_c2c_line_columns)
			name_snoops(&column, row->c2c->lines.snoops);
		else if (!column.title)
			column.title = title_of_nodes(row);
		table->widths[table->nr] = column.width ?: strlen(column.title);
		table->columns[table->nr++] = column;
	}
}

static void put_titles(struct pl_buffer *out, const struct table *table)
{
	pl_puts(out, "#\n#");
	for (size_t i = 0; i < table->nr; i += table->columns[i].span + 1)
		pl_printf(out, "%s%*s", i ? "  " : " ", (int)table->widths[i],
			  table->columns[i].above ?: "");
	pl_puts(out, "\n#");
	for (size_t i = 0; i < table->nr; i++)
		pl_printf(out, "%s%*s", i ? "  " : " ", (int)table->widths[i],
			  table->columns[i].title);
	pl_puts(out, "\n#");
	for (size_t i = 0; i < table->nr; i++) {
		pl_puts(out, i ? "  " : " ");
		pl_put_fill(out, '.', table->widths[i]);
	}
	pl_puts(out, "\n#\n");
}

/* Appends a cell, and returns where it starts. */
static size_t put_cell(struct printer *printer, const struct pl_c2c_column *column)
{
	struct pl_buffer *text = &printer->text;
	size_t start = text->size;

	column->put(text, &printer->row, column->argument);
	if (column->is_cut && !printer->row.view->full_symbols)
		pl_cut(text, start, MAX_NAME_WIDTH);
	return start;
}

static int put_row(struct printer *printer, const struct table *table)
{
	for (size_t i = 0; i < table->nr; i++) {
		int width = table->columns[i].is_ragged ? 0 : table->widths[i];

		pl_puts(&printer->text, "  ");
		pl_pad(&printer->text, put_cell(printer, &table->columns[i]),
		       table->columns[i].is_name ? -width : width);
	}
	pl_putc(&printer->text, '\n');
	return printer->row.err ?:
	       pl_flush_if_full(printer->out, &printer->text, printer->row.diag);
}

/* @access is a place in the lines' accesses. */
static int put_graph(struct printer *printer, size_t access)
{
	const struct pl_row *row = printer->graph ? printer->row.c2c->graphs.rows[access] : NULL;

	if (!row || !row->nr_runs)
		return 0;
	return pl_graph_printer_print(printer->graph, row, &printer->text, printer->out,
				      printer->row.diag);
}

/* Makes @access the row at hand. As in perf, it is shown only if it stores or snoops. */
static bool go_to(struct pl_c2c_row *row, const struct pl_access *access)
{
	const struct pl_lines *lines = &row->c2c->lines;

	row->line = pl_table_at(&lines->lines, access->key.line);
	row->access = access;
	return pl_level_sum(&access->sums.counts, PL_LC(STORES) | lines->snoops);
}

static void measure_names(struct printer *printer, struct table *table)
{
	pl_vec_for_each(access, &printer->row.c2c->lines.accesses) {
		if (!go_to(&printer->row, access))
			continue;
		for (size_t i = 0; i < table->nr; i++) {
			size_t start, width;

			if (!table->columns[i].is_name)
				continue;
			start = put_cell(printer, &table->columns[i]);
			width = min(printer->text.size - start, PL_MAX_COLUMN_WIDTH);
			table->widths[i] = max(table->widths[i], width);
			printer->text.size = start;
		}
	}
}

static int put_lines(struct printer *printer)
{
	struct table table;
	int err = 0;

	choose_columns(&table, pl_c2c_line_columns, &printer->row);
	pl_putc(&printer->text, '\n');
	pl_c2c_put_banner(&printer->text, 11, "Shared Data Cache Line Table");
	put_titles(&printer->text, &table);
	pl_table_for_each(struct pl_line, line, &printer->row.c2c->lines.lines) {
		printer->row.line = line;
		err = err ?: put_row(printer, &table);
	}
	return err;
}

static int put_accesses(struct printer *printer)
{
	const struct pl_lines *lines = &printer->row.c2c->lines;
	struct pl_buffer *text = &printer->text;
	struct table heads, table;
	int err = 0;

	choose_columns(&heads, pl_c2c_head_columns, &printer->row);
	choose_columns(&table, pl_c2c_access_columns, &printer->row);
	measure_names(printer, &table);
	pl_putc(text, '\n');
	pl_c2c_put_banner(text, 6, "Shared Cache Line Distribution Pareto");
	if (lines->lines.nr)
		put_titles(text, &table);
	else
		pl_puts(text, "#\n");
	for (size_t i = 0; !err && i < lines->lines.nr; i++) {
		const struct pl_line *line = pl_table_at(&lines->lines, i);

		printer->row.line = line;
		printer->row.access = NULL;
		pl_puts(text, i ? "\n" RULE : RULE);
		err = put_row(printer, &heads);
		pl_puts(text, RULE);
		for (u32 j = 0; !err && j < line->nr_accesses; j++) {
			if (!go_to(&printer->row, &lines->accesses.at[line->first_access + j]))
				continue;
			err = put_row(printer, &table);
			err = err ?: put_graph(printer, line->first_access + j);
		}
	}
	return err;
}

/* perf has no such table, so it comes after all that perf prints. */
static void put_variables(struct pl_buffer *out, const struct pl_lines *lines)
{
	const struct pl_access *last = NULL;

	pl_vec_for_each(access, &lines->accesses) {
		const struct pl_line *line = pl_table_at(&lines->lines, access->key.line);
		u64 address = line->address + access->key.offset, offset;

		if ((last && last->key.line == access->key.line &&
		     last->key.offset == access->key.offset) ||
		    !pl_data_variable(line->id.space->image, address, &offset))
			continue;
		if (!last) {
			pl_putc(out, '\n');
			pl_c2c_put_banner(out, 9, "Shared Cache Line Data Symbols");
			pl_puts(out, "#\n# Index  Offset  Data Symbol\n# .....  ......  ...........\n#\n");
		}
		pl_printf(out, "# %5u    0x%02x  ", access->key.line, access->key.offset);
		pl_put_data_variable(out, line->id.space->image, address);
		pl_putc(out, '\n');
		last = access;
	}
}

/* Without a topology, all CPUs are of node 0. */
static int read_nodes(struct pl_c2c_row *row, const struct pl_env *env)
{
	pl_vec_for_each(described, &env->numa_nodes) {
		struct pl_c2c_node node = { .number = described->node };
		struct pl_diag ignored = {};
		int err = pl_ranges_parse(&node.cpus, described->cpus ?: "", &ignored);

		if (!err && node.cpus.nr && !pl_vec_push(&row->nodes, node))
			continue;
		pl_vec_free(&node.cpus);
		if (err == -ENOMEM)
			return err;
	}
	return row->nodes.nr ? 0 : pl_vec_push(&row->nodes, (struct pl_c2c_node){});
}

int pl_c2c_print(const struct pl_c2c *c2c, const struct pl_c2c_view *view,
		 struct pl_session *session, struct pl_outfile *out, struct pl_diag *diag)
{
	struct printer printer = {
		.row = { .c2c = c2c, .view = view, .namer.frames = &session->frames, .diag = diag },
		.out = out,
	};
	int err = read_nodes(&printer.row, &session->rec.header.env);

	if (!err && c2c->graphs.rows) {
		printer.graph = pl_graph_printer_new(&c2c->graphs.hists, &view->report);
		err = printer.graph ? 0 : -ENOMEM;
	}
	pl_c2c_put_totals(&printer.text, c2c, view, session);
	if (!view->plan.totals_only) {
		err = err ?: put_lines(&printer);
		err = err ?: put_accesses(&printer);
		put_variables(&printer.text, &c2c->lines);
	}
	err = err ?: pl_outfile_flush(out, &printer.text, diag);
	pl_vec_for_each(node, &printer.row.nodes)
		pl_vec_free(&node->cpus);
	pl_vec_free(&printer.row.nodes);
	pl_graph_printer_free(printer.graph);
	pl_namer_free(&printer.row.namer);
	pl_buffer_free(&printer.text);
	return err;
}
