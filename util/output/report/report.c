// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/text.h"
#include "util/base/warnings.h"
#include "util/output/percent.h"
#include "util/output/report/call-graph.h"
#include "util/output/report/report.h"
#include "util/output/tracepoint.h"

#define ADDRESS_WIDTH		16
#define LEVEL_WIDTH		4	/* "[.] " */
#define THREAD_NUMBER_WIDTH	8
/* One long name would otherwise widen every row. */
#define MAX_COLUMN_WIDTH	4096

/* Beyond the sort keys. */
enum { CHILDREN = PL_NR_SORT_KEYS, SELF, OVERHEAD, SAMPLES, PERIOD, NR_COLUMN_KINDS };

static const char *const titles[NR_COLUMN_KINDS] = {
	"Command", "    Pid:Command", "    Tid:Command", "CPU", "Shared Object", "Symbol",
	"Source:Line", "Trace output", "Children", "    Self", "Overhead", "     Samples",
	"      Period",
};

struct report {
	const struct pl_report_options *options;
	const struct pl_filter *filter;
	struct pl_report_rows rows;
	struct pl_call_graph *graph;
	PL_VEC(int) columns;
	size_t widths[NR_COLUMN_KINDS];
	struct pl_buffer text;
	struct pl_outfile *out;
};

static struct pl_rows_plan plan_for(const struct pl_session *session,
				    const struct pl_report_options *options)
{
	bool has_chains = pl_session_sample_types(session) & PERF_SAMPLE_CALLCHAIN;

	return (struct pl_rows_plan){
		.options = options,
		.children = has_chains && options->children,
		.graphs = has_chains && options->graph.style != PL_GRAPH_NONE,
		.callers_first = options->graph.order ? options->graph.order == PL_ORDER_CALLER :
							options->children,
	};
}

static bool has_only_tracepoints(const struct pl_session *session)
{
	pl_vec_for_each(event, &session->events) {
		if ((*event)->attr.type != PERF_TYPE_TRACEPOINT)
			return false;
	}
	return session->events.nr;
}

static void put_trace(void *tracepoints, const struct pl_sampled *sampled, struct pl_buffer *text)
{
	if (!pl_tracepoints_put_sample(tracepoints, sampled->event, sampled->sample, text))
		pl_puts(text, "N/A");
}

static int build_by_trace(struct pl_profile *profile, struct pl_session *session,
			  struct pl_profile_options wanted, struct pl_diag *diag)
{
	struct pl_tracepoints *tracepoints = NULL;
	int err = pl_tracepoints_open(&tracepoints, &session->rec.header, session->rec.file.path,
				      diag) ?:
		  pl_tracepoints_set_resolver(tracepoints, pl_session_kernel_function, session);

	wanted.label = put_trace;
	wanted.context = tracepoints;
	err = err ?: pl_profile_build(profile, session, &wanted, diag);
	pl_tracepoints_close(tracepoints);
	return err;
}

int pl_report_profile(struct pl_profile *profile, struct pl_session *session,
		      struct pl_report_options *options, struct pl_diag *diag)
{
	struct pl_rows_plan plan = plan_for(session, options);
	struct pl_profile_options wanted = {
		.chains = plan.children || plan.graphs,
		.by_cpu = pl_sorts_by(&options->sort, PL_SORT_CPU),
		/* A trace multiplies the stacks by its events, as well as by the threads. */
		.any_thread = session->source && !pl_sorts_by(&options->sort, PL_SORT_PID) &&
			      !pl_sorts_by(&options->sort, PL_SORT_TID),
		.by_function = !pl_sorts_by(&options->sort, PL_SORT_SRCLINE),
		.any_frame = plan.children,
	};

	if (options->graph.is_asked && options->graph.style != PL_GRAPH_NONE && !plan.graphs)
		return pl_fail_refused(diag,
				       "%s: the samples have no call chains for -g to show; record with -g",
				       session->rec.file.path);
	if (!options->sort.is_asked && has_only_tracepoints(session))
		options->sort = (struct pl_sort_order){ { PL_SORT_TRACE }, 1 };
	return pl_sorts_by(&options->sort, PL_SORT_TRACE) ?
	       build_by_trace(profile, session, wanted, diag) :
	       pl_profile_build(profile, session, &wanted, diag);
}

/* The filter that leaves a column one value, which is then said once instead. */
static const char *sole_value(const struct report *report, int column)
{
	const struct pl_names *names = column == PL_SORT_COMM ? &report->filter->comms :
				       column == PL_SORT_DSO ? &report->filter->dsos :
				       column == PL_SORT_SYMBOL ? &report->filter->symbols : NULL;

	return names && names->nr == 1 ? names->at[0] : NULL;
}

static int choose_columns(struct report *report)
{
	static const char *const filters[PL_NR_SORT_KEYS] = {
		[PL_SORT_COMM] = "comm", [PL_SORT_DSO] = "dso", [PL_SORT_SYMBOL] = "symbol",
	};
	const struct pl_report_options *options = report->options;
	size_t nr_sole = 0;

	if (pl_vec_reserve(&report->columns, NR_COLUMN_KINDS))
		return -ENOMEM;
	if (report->rows.plan.children)
		report->columns.at[report->columns.nr++] = CHILDREN;
	report->columns.at[report->columns.nr++] = report->rows.plan.children ? SELF : OVERHEAD;
	if (options->show_samples)
		report->columns.at[report->columns.nr++] = SAMPLES;
	if (options->show_period)
		report->columns.at[report->columns.nr++] = PERIOD;
	for (size_t i = 0; i < options->sort.nr; i++) {
		const char *value = sole_value(report, options->sort.keys[i]);

		nr_sole += !!value;
		if (!value || options->quiet)
			continue;
		pl_printf(&report->text, "# %s: ", filters[options->sort.keys[i]]);
		pl_puts_safe(&report->text, value);
		pl_putc(&report->text, '\n');
	}
	for (size_t i = 0; i < options->sort.nr; i++) {
		if (nr_sole == options->sort.nr || !sole_value(report, options->sort.keys[i]))
			report->columns.at[report->columns.nr++] = options->sort.keys[i];
	}
	return 0;
}

static void widen(struct report *report, int column, size_t width)
{
	report->widths[column] = max(report->widths[column], min(width, MAX_COLUMN_WIDTH));
}

static void measure(struct report *report, const struct pl_row *row)
{
	const struct pl_context *context = pl_row_context(&report->rows, row);
	const struct pl_class *class = pl_row_class(&report->rows, row);
	const struct pl_frame_symbol *symbol = class->frame->symbol;
	size_t comm = max(strlen(context->last_comm), strlen(context->key.comm ?: ""));

	widen(report, PL_SORT_COMM, comm);
	widen(report, PL_SORT_PID, THREAD_NUMBER_WIDTH + comm);
	widen(report, PL_SORT_TID, THREAD_NUMBER_WIDTH + comm);
	widen(report, PL_SORT_DSO, strlen(class->frame->object->name));
	if (!symbol && !report->options->separator && !report->filter->dsos.nr)
		widen(report, PL_SORT_DSO, ADDRESS_WIDTH);
	widen(report, PL_SORT_SYMBOL,
	      LEVEL_WIDTH + (symbol ? strlen(symbol->name) : 2 + ADDRESS_WIDTH));
	widen(report, PL_SORT_SRCLINE, strlen(class->key.line ?: ""));
	widen(report, PL_SORT_TRACE, strlen(context->key.trace ?: ""));
}

static void put_heading(struct report *report, u32 event)
{
	const struct pl_session *session = report->rows.plan.profile->session;
	struct pl_weight total = report->rows.plan.profile->totals[event];
	const char *separator = report->options->separator, *unit = " KMG";
	struct pl_buffer *text = &report->text;
	u64 divisor = 1;

	for (; total.count > 1000 * divisor && unit[1]; unit++)
		divisor *= 1000;
	pl_printf(text, "# Samples: %" PRIu64 "%c of event '", total.count / divisor, *unit);
	pl_puts_safe(text, session->events.at[event]->name);
	pl_putc(text, '\'');
	if (report->filter->time_text)
		pl_printf(text, " (time slices: %s)", report->filter->time_text);
	pl_printf(text, "\n# Event count (approx.): %" PRIu64 "\n#\n", total.period);
	pl_vec_for_each(column, &report->columns)
		pl_printf(text, "%s%-*s", column == report->columns.at ? "# " : separator ?: "  ",
			  (int)report->widths[*column], titles[*column]);
	pl_putc(text, '\n');
	if (separator)
		return;
	pl_vec_for_each(column, &report->columns) {
		pl_puts(text, column == report->columns.at ? "# " : "  ");
		pl_put_fill(text, '.', report->widths[*column]);
	}
	pl_puts(text, "\n#\n");
}

/* With a separator, numbers align left. */
static void put_number(struct report *report, const struct pl_row *row, int column)
{
	int width = report->options->separator ? 0 : report->widths[column];
	u64 period = column == CHILDREN ? row->total.period : row->self.period;

	if (!width)
		pl_putc(&report->text, ' ');
	if (column == SAMPLES || column == PERIOD)
		pl_put_dec(&report->text, column == SAMPLES ? row->self.count : period, width, ' ');
	else
		pl_put_percent(&report->text, pl_percent(period, pl_row_whole(&report->rows, row)),
			       width, report->options->colour && width);
}

static void put_symbol(struct pl_buffer *text, const struct pl_class *class)
{
	const struct pl_frame_symbol *symbol = class->key.symbol;

	pl_puts(text, (char []){ '[', pl_frame_level(class->frame), ']', ' ', 0 });
	if (symbol) {
		pl_puts_safe(text, symbol->name);
		pl_puts(text, symbol->host ? " (inlined)" : "");
	} else {
		pl_puts(text, class->key.address ? "0x" : "");
		pl_put_hex(text, class->key.address, ADDRESS_WIDTH, '0');
	}
}

static void put_key(struct report *report, const struct pl_row *row, int column)
{
	const struct pl_context *context = pl_row_context(&report->rows, row);
	const struct pl_class *class = pl_row_class(&report->rows, row);
	const char *separator = report->options->separator;
	struct pl_buffer *text = &report->text;
	size_t start = text->size;

	if (column == PL_SORT_COMM) {
		pl_puts_safe(text, context->key.comm);
	} else if (column == PL_SORT_CPU) {
		pl_printf(text, "%.3d", context->key.cpu);
	} else if (column == PL_SORT_DSO) {
		pl_puts_safe(text, class->key.object);
	} else if (column == PL_SORT_SYMBOL) {
		put_symbol(text, class);
	} else if (column == PL_SORT_SRCLINE) {
		pl_puts(text, class->key.line);
	} else if (column == PL_SORT_TRACE) {
		pl_puts(text, context->key.trace);
	} else {
		pl_printf(text, "%7d:", context->key.tid);
		pl_puts_safe(text, context->last_comm);
	}
	for (; separator && start < text->size; start++) {
		if (text->data[start] == (u8)*separator)
			text->data[start] = '.';
	}
}

static void put_row(struct report *report, const struct pl_row *row)
{
	const char *separator = report->options->separator;

	pl_vec_for_each(column, &report->columns) {
		bool is_ragged = *column >= PL_SORT_SYMBOL && *column <= PL_SORT_TRACE;
		size_t start;

		if (!separator || column != report->columns.at)
			pl_puts(&report->text, separator ?: "  ");
		start = report->text.size;
		if (*column < PL_NR_SORT_KEYS)
			put_key(report, row, *column);
		else
			put_number(report, row, *column);
		if (!is_ragged || column != pl_vec_last(&report->columns))
			pl_pad(&report->text, start, -(int)report->widths[*column]);
	}
	pl_putc(&report->text, '\n');
}

static int put_table(struct report *report, u32 event, struct pl_row *const *rows, size_t nr,
		     struct pl_diag *diag)
{
	int err = 0;

	for (int column = 0; column < NR_COLUMN_KINDS; column++)
		report->widths[column] = strlen(titles[column]);
	for (size_t i = 0; i < nr; i++)
		measure(report, rows[i]);
	if (!report->options->quiet)
		put_heading(report, event);
	for (size_t i = 0; !err && i < nr; i++) {
		if (pl_percent(rows[i]->total.period, pl_row_whole(&report->rows, rows[i])) <
		    report->options->min_percent)
			break;
		put_row(report, rows[i]);
		err = pl_call_graph_put(report->graph, rows[i], diag);
		if (!err && report->text.size >= PL_REPORT_FLUSH_SIZE)
			err = pl_outfile_flush(report->out, &report->text, diag);
	}
	pl_puts(&report->text, "\n\n");
	return err;
}

static int put_tables(struct report *report, struct pl_diag *diag)
{
	const struct pl_report_rows *rows = &report->rows;
	const struct pl_profile *profile = rows->plan.profile;
	bool any = false;
	size_t end = 0;
	int err = 0;

	if (!report->options->quiet)
		pl_printf(&report->text, "#\n# Total Lost Samples: %" PRIu64 "\n#\n",
			  profile->session->timeline.lost_samples);
	for (u32 event = 0; !err && event < profile->session->events.nr; event++) {
		size_t start = end;

		while (end < rows->sorted.nr &&
		       pl_row_context(rows, rows->sorted.at[end])->key.event == event)
			end++;
		if (profile->totals[event].count)
			err = put_table(report, event, rows->sorted.at + start, end - start, diag);
		any |= profile->totals[event].count;
	}
	if (!any)
		pl_warn(diag, PL_WARN_NO_SAMPLES, "%s: no samples to show",
			profile->session->rec.file.path);
	if (!report->options->quiet)
		pl_puts(&report->text, "#\n# (Tip: --merge-tiers gives one row to all compilations of a JIT function)\n#\n");
	return err ?: pl_outfile_flush(report->out, &report->text, diag);
}

int pl_report_print(const struct pl_profile *profile, const struct pl_report_options *options,
		    struct pl_outfile *out, struct pl_diag *diag)
{
	struct report report = { options, profile->session->options.filter, .out = out };
	struct pl_rows_plan plan = plan_for(profile->session, options);
	int err;

	plan.profile = profile;
	err = pl_report_rows_build(&report.rows, &plan, diag) ?: choose_columns(&report);
	if (!err) {
		report.graph = pl_call_graph_new(&report.rows, &report.text, out);
		err = report.graph ? put_tables(&report, diag) : -ENOMEM;
	}
	pl_call_graph_free(report.graph);
	pl_report_rows_free(&report.rows);
	pl_vec_free(&report.columns);
	pl_buffer_free(&report.text);
	return err;
}
