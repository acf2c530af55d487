// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/text.h"
#include "util/output/annotate/brief.h"
#include "util/output/annotate/code-lines.h"
#include "util/output/annotate/print.h"
#include "util/output/annotate/source-sums.h"
#include "util/output/percent.h"

#define VALUE_WIDTH		8
#define PERIOD_WIDTH		12
#define SPE_WIDTH		9
#define LINE_NUMBER_WIDTH	6
#define SUMMARY_RULE_WIDTH	46

static const char *const spe_titles[2 + PL_NR_OP_MISSES] = {
	"Ops", "Latency", "L1d-miss", "LLC-miss", "TLB-miss", "Br-miss",
};

/* The figures of one event. */
struct column {
	const struct pl_profile_event *event;
	const struct pl_hot_function *function;	/* NULL if the event has no samples in it */
	struct pl_weight *weights;		/* one for each instruction */
};

struct printer {
	const struct pl_annotation *annotation;
	const struct pl_annotate_options *options;
	const struct pl_hot_function *function;
	struct pl_lister *lister;
	struct pl_listing listing;
	struct pl_buffer *out;
	PL_VEC(struct column) columns;
	int value_width;	/* of each column; in the brief layout, the first is one less */
	int offset_width;	/* in the brief layout */
};

static double share_in(const struct printer *printer, const struct column *column,
		       struct pl_weight weight)
{
	struct pl_percent_type type = printer->options->percent;
	struct pl_weight whole = column->event->total;

	if (!type.is_global && column->function)
		whole = column->function->weight;
	if (type.by_count)
		return pl_percent(weight.count, whole.count);
	return pl_percent(weight.period, whole.period);
}

/* In the event that ranks the functions. */
static double share_of(const struct printer *printer, struct pl_weight weight)
{
	struct column ranking = {
		.event = printer->annotation->event,
		.function = printer->function,
	};

	return share_in(printer, &ranking, weight);
}

static int figures_width(const struct printer *printer)
{
	return printer->columns.nr * printer->value_width - printer->options->is_brief;
}

static const char *event_name(const struct printer *printer)
{
	const struct pl_annotation *annotation = printer->annotation;

	return printer->columns.nr > 1 ? (const char *)annotation->group.name.data :
					 annotation->event->name;
}

static void put_path(const struct printer *printer, const char *file)
{
	pl_puts_safe(printer->out, printer->options->full_paths ? file : pl_basename(file));
}

static void put_place(const struct printer *printer, const char *file, u32 line)
{
	put_path(printer, file ?: "??");
	pl_printf(printer->out, ":%u", line);
}

static int heaviest_first(const void *left, const void *right, void *printer)
{
	const struct pl_source_sum *a = left, *b = right;
	int order = cmp_int(share_of(printer, b->self), share_of(printer, a->self));

	return order ?: cmp_int(a->hottest->offset, b->hottest->offset);
}

static int put_summary(struct printer *printer)
{
	struct pl_source_sums sums __cleanup(pl_free_pointer) = {};
	struct pl_buffer *out = printer->out;

	if (pl_source_sums_add_up(&sums, &printer->listing))
		return -ENOMEM;
	qsort_r(sums.at, sums.nr, sizeof(*sums.at), heaviest_first, printer);
	pl_puts(out, "\nSorted summary for file ");
	pl_put_object_path(out, printer->listing.frame->object, printer->listing.frame->jit_pid);
	pl_putc(out, '\n');
	pl_put_fill(out, '-', SUMMARY_RULE_WIDTH);
	pl_puts(out, "\n\n");
	if (share_of(printer, sums.at[0].self) <= PL_WARM_PERCENT)
		pl_printf(out, " Nothing higher than %.1f%%\n", PL_WARM_PERCENT);
	pl_vec_for_each(sum, &sums) {
		double percent = share_of(printer, sum->self);
		bool colour;

		if (percent <= PL_WARM_PERCENT)
			break;
		colour = printer->options->colour && pl_put_percent_colour(out, percent);
		pl_printf(out, "%*.2f ", VALUE_WIDTH, percent);
		put_place(printer, sum->file, sum->line);
		pl_puts(out, colour ? PL_COLOUR_END "\n" : "\n");
	}
	return 0;
}

static void put_titles(const struct printer *printer)
{
	const char *title = printer->options->show_samples ? "Samples" : "Percent";
	int width = printer->options->is_brief ? 0 : printer->value_width;
	size_t start = printer->out->size;

	if (printer->options->show_period)
		title = "Period";
	pl_printf(printer->out, "%*s", width, title);
	pl_pad(printer->out, start, -figures_width(printer));
	for (size_t i = 0; printer->annotation->has_spe && i < ARRAY_SIZE(spe_titles); i++)
		pl_printf(printer->out, "%*s", SPE_WIDTH, spe_titles[i]);
}

/* What follows the figures on a line that has no instruction. */
static void put_gutter(const struct printer *printer)
{
	if (printer->options->is_brief)
		pl_put_fill(printer->out, ' ', printer->offset_width + strlen("  : "));
	else
		pl_puts(printer->out, " : ");
}

static void put_no_figures(const struct printer *printer)
{
	size_t nr_spe_columns = printer->annotation->has_spe ? ARRAY_SIZE(spe_titles) : 0;

	pl_put_fill(printer->out, ' ', figures_width(printer) + nr_spe_columns * SPE_WIDTH);
}

static void put_margin(const struct printer *printer)
{
	put_no_figures(printer);
	put_gutter(printer);
}

static void put_percent_type(const struct printer *printer)
{
	struct pl_percent_type type = printer->options->percent;

	pl_printf(printer->out, "percent: %s %s", type.is_global ? "global" : "local",
		  type.by_count ? "hits" : "period");
}

static void put_ruled_title(const struct printer *printer, const char *kind, const char *name)
{
	struct pl_weight weight = printer->function->weight;
	struct pl_buffer *out = printer->out;
	size_t start = out->size;

	put_titles(printer);
	pl_printf(out, " |\t%s of ", kind);
	pl_puts_safe(out, name);
	pl_puts(out, " for ");
	pl_puts_safe(out, event_name(printer));
	pl_printf(out, " (%" PRIu64 " samples, ", weight.count);
	put_percent_type(printer);
	pl_puts(out, ")\n");
	pl_put_fill(out, '-', out->size - start + 4);
	pl_putc(out, '\n');
}

static void put_heading(const struct printer *printer)
{
	const struct pl_listing *listing = &printer->listing;
	const struct pl_frame *frame = listing->frame;
	struct pl_weight weight = printer->function->weight;
	struct pl_buffer *out = printer->out;

	put_ruled_title(printer, "Source code & Disassembly", frame->object->name);
	put_margin(printer);
	pl_printf(out, "%016" PRIx64 " <", listing->address);
	pl_puts_safe(out, listing->name);
	pl_puts(out, ">:\n");
	put_margin(printer);
	pl_printf(out, "%.2f%% of the event, %" PRIu64 " bytes",
		  pl_percent(weight.period, printer->annotation->event->total.period), frame->size);
	if (frame->function && !listing->obstacle) {
		pl_printf(out, ", code index %" PRIu64 " in ", listing->code_index);
		pl_puts_safe(out, pl_basename(frame->function->source->path));
	}
	pl_putc(out, '\n');
}

static void put_brief_heading(const struct printer *printer)
{
	const struct pl_profile_event *event = printer->annotation->event;
	const struct pl_listing *listing = &printer->listing;
	struct pl_buffer *out = printer->out;
	struct pl_weight total = {};

	pl_vec_for_each(column, &printer->columns)
		pl_weight_add(&total, column->event->total);
	pl_puts(out, "Samples: ");
	pl_put_rough_count(out, total.count);
	pl_printf(out, " of event%s '", pl_plural(printer->columns.nr));
	pl_puts_safe(out, event_name(printer));
	pl_puts(out, "', ");
	if (pl_attr_has(&event->event->attr, PL_ATTR_FREQ))
		pl_printf(out, "%" PRIu64 " Hz, ", event->event->attr.sample_period);
	pl_printf(out, "Event count (approx.): %" PRIu64 ", [", total.period);
	put_percent_type(printer);
	pl_puts(out, "]\n");
	pl_puts_safe(out, listing->name);
	pl_puts(out, "() ");
	pl_put_object_path(out, listing->frame->object, listing->frame->jit_pid);
	pl_putc(out, '\n');
	put_titles(printer);
	put_gutter(printer);
	pl_printf(out, "%#" PRIx64 " <", listing->address);
	pl_puts_safe(out, listing->name);
	pl_puts(out, ">:\n");
}

static void put_spe(struct pl_buffer *out, const struct pl_mem_counts *counts)
{
	if (!counts->of[PL_COUNT_OPS]) {
		pl_put_fill(out, ' ', ARRAY_SIZE(spe_titles) * SPE_WIDTH);
		return;
	}
	pl_printf(out, " %*" PRIu64, SPE_WIDTH - 1, counts->of[PL_COUNT_OPS]);
	if (counts->of[PL_COUNT_TIMED])
		pl_printf(out, " %*.1f", SPE_WIDTH - 1,
			  (double)counts->of[PL_COUNT_CYCLES] / (double)counts->of[PL_COUNT_TIMED]);
	else
		pl_printf(out, "%*s", SPE_WIDTH, "-");
	for (int i = 0; i < PL_NR_OP_MISSES; i++)
		pl_printf(out, " %*" PRIu64, SPE_WIDTH - 1, counts->of[PL_COUNT_MISSES + i]);
}

static void put_figure(const struct printer *printer, const struct column *column,
		       struct pl_weight weight)
{
	const struct pl_annotate_options *options = printer->options;
	int width = printer->value_width - (options->is_brief && column == printer->columns.at);
	double percent = share_in(printer, column, weight);
	struct pl_buffer *out = printer->out;
	bool colour = options->colour && pl_put_percent_colour(out, percent);

	/* A figure that fills its column must not run into the one before. */
	if (column != printer->columns.at) {
		pl_putc(out, ' ');
		width--;
	}
	if (options->show_period)
		pl_put_dec(out, weight.period, width, ' ');
	else if (options->show_samples)
		pl_put_dec(out, weight.count, width, ' ');
	else
		pl_printf(out, "%*.2f", width, percent);
	if (colour)
		pl_puts(out, PL_COLOUR_END);
}

static void put_figures(const struct printer *printer, const struct pl_listed *listed)
{
	pl_vec_for_each(column, &printer->columns)
		put_figure(printer, column,
			   column->weights[listed - printer->listing.instructions.at]);
	if (printer->annotation->has_spe)
		put_spe(printer->out, &listed->spe);
}

static void put_instruction(const struct printer *printer, const struct pl_listed *listed)
{
	put_figures(printer, listed);
	pl_printf(printer->out, " :   %" PRIx64 ":   ", printer->listing.address + listed->offset);
	pl_put_expanded(printer->out, listed->text, strlen(listed->text));
	pl_putc(printer->out, '\n');
}

static void put_brief_instruction(const struct printer *printer, const struct pl_listed *listed,
				  bool needs_offset)
{
	if (pl_listed_is_hot(listed))
		put_figures(printer, listed);
	else
		put_no_figures(printer);
	if (needs_offset || listed->is_jumped_to)
		pl_printf(printer->out, "  %*" PRIx64 ": ", printer->offset_width, listed->offset);
	else
		put_gutter(printer);
	pl_printf(printer->out, "%s ", pl_flow_arrow(listed, printer->listing.address, true));
	pl_put_brief_instruction(printer->out, listed, printer->listing.address);
	pl_putc(printer->out, '\n');
}

static int put_source(const struct printer *printer, const struct pl_listed *listed)
{
	bool colour = printer->options->colour;
	struct pl_buffer *out = printer->out;
	PL_SCOPED_BUFFER(text);

	if (listed->file && pl_put_source_line(&text, printer->lister, &printer->listing,
					       listed->file, listed->line, false))
		return -ENOMEM;
	put_margin(printer);
	pl_puts(out, colour ? "\033[36m" : "");
	put_place(printer, listed->file, listed->line);
	if (text.size)
		pl_printf(out, "  %s", pl_buffer_string(&text));
	pl_puts(out, colour ? PL_COLOUR_END "\n" : "\n");
	return 0;
}

static int put_instructions(const struct printer *printer)
{
	static const struct pl_listed of_no_line;
	const struct pl_listing *listing = &printer->listing;
	const struct pl_listed *last = &of_no_line;

	for (size_t i = 0; i < listing->instructions.nr; i++) {
		const struct pl_listed *listed = &listing->instructions.at[i];
		size_t nr_folded = pl_listing_count_folded(listing, i);

		if (nr_folded) {
			put_margin(printer);
			pl_printf(printer->out, "... %zu instructions without samples\n",
				  nr_folded);
			i += nr_folded - 1;
			last = &of_no_line;
			continue;
		}
		if (printer->options->source && !pl_listed_share_line(listed, last) &&
		    put_source(printer, listed))
			return -ENOMEM;
		last = listed;
		if (printer->options->is_brief)
			put_brief_instruction(printer, listed, i && listed[-1].is_folded);
		else
			put_instruction(printer, listed);
	}
	return 0;
}

/* A sample that lies within an instruction, as it may after data in the code, counts for that. */
static void add_spots(struct pl_listing *listing, const struct pl_hot_function *function)
{
	pl_table_for_each(struct pl_hot_spot, spot, &function->spots) {
		struct pl_listed *listed = pl_listing_at(listing, spot->offset);

		pl_weight_add(&listed->self, spot->weight);
		pl_mem_counts_merge(&listed->spe, &spot->spe);
	}
}

static int add_column(struct printer *printer, const struct pl_profile_event *event,
		      const struct pl_hot_function *function)
{
	struct pl_listing *listing = &printer->listing;
	struct column column = {
		.event = event,
		.function = function,
		.weights = calloc(listing->instructions.nr + 1, sizeof(*column.weights)),
	};

	if (!column.weights || pl_vec_push(&printer->columns, column)) {
		free(column.weights);
		return -ENOMEM;
	}
	if (!function || listing->obstacle || function->frame->origin)
		return 0;
	pl_table_for_each(struct pl_hot_spot, spot, &function->spots) {
		struct pl_listed *listed = pl_listing_at(listing, spot->offset);

		pl_weight_add(&column.weights[listed - listing->instructions.at], spot->weight);
		listed->has_other_events |= event != printer->annotation->event;
	}
	return 0;
}

static int add_columns(struct printer *printer)
{
	const struct pl_annotation *annotation = printer->annotation;
	int err = 0;

	if (!annotation->group.members.nr)
		return add_column(printer, annotation->event, printer->function);
	pl_vec_for_each(member, &annotation->group.members)
		err = err ?: add_column(printer, member->event,
					pl_member_function(member, printer->function));
	return err;
}

static int put_listing(struct printer *printer)
{
	const struct pl_annotate_options *options = printer->options;
	struct pl_listing *listing = &printer->listing;

	printer->offset_width = snprintf(NULL, 0, "%" PRIx64, listing->frame->size);
	if (!listing->obstacle) {
		add_spots(listing, printer->function);
		if (options->summary && put_summary(printer))
			return -ENOMEM;
	}
	if (options->is_brief)
		put_brief_heading(printer);
	else
		put_heading(printer);
	if (listing->obstacle) {
		put_margin(printer);
		pl_puts(printer->out, "No code: ");
		pl_puts_safe(printer->out, listing->obstacle);
		pl_putc(printer->out, '\n');
	}
	if (options->fold.is_on)
		pl_listing_fold(listing, options->fold.context);
	return put_instructions(printer);
}

static int put_source_line(const struct printer *printer, const struct pl_code_line *line)
{
	struct pl_buffer *out = printer->out;
	int err = 0;

	if (line->self.count)
		put_figure(printer, printer->columns.at, line->self);
	else
		put_no_figures(printer);
	put_gutter(printer);
	if (line->kind == PL_LINE_SOURCE && line->file)
		pl_printf(out, "%*u  ", LINE_NUMBER_WIDTH, line->number);
	if (line->kind == PL_LINE_FILE)
		put_path(printer, line->file);
	else
		err = pl_put_code_line(out, line, &printer->listing, printer->lister, false);
	pl_putc(out, '\n');
	return err;
}

/* For --lang: the lines that have samples, with a few around them. */
static int put_source_alone(struct printer *printer)
{
	const struct pl_frame_symbol *symbol = printer->listing.frame->symbol;
	struct pl_code_lines lines __cleanup(pl_free_pointer) = {};
	struct pl_buffer *out = printer->out;
	int err = pl_list_source(&lines, &printer->listing, printer->lister);

	if (!err && printer->options->summary)
		err = put_summary(printer);
	put_ruled_title(printer, "Source code", symbol->name);
	put_margin(printer);
	pl_printf(out, "%.2f%% of the event", pl_percent(printer->function->weight.period,
							 printer->annotation->event->total.period));
	if (symbol->file) {
		pl_puts(out, ", in ");
		put_path(printer, symbol->file);
	}
	if (symbol->file && symbol->line)
		pl_printf(out, ":%u", symbol->line);
	pl_putc(out, '\n');
	if (lines.nr == 1 && !lines.at[0].file) {
		put_margin(printer);
		pl_puts(out, "No lines: its runtime or its debug information gives none\n");
		return err;
	}
	pl_vec_for_each(line, &lines)
		err = err ?: put_source_line(printer, line);
	return err;
}

int pl_put_annotated_function(struct pl_buffer *out, const struct pl_annotation *annotation,
			      const struct pl_hot_function *function, struct pl_lister *lister,
			      struct pl_diag *diag)
{
	struct printer printer = {
		.annotation = annotation,
		.options = annotation->options,
		.function = function,
		.lister = lister,
		.out = out,
		.value_width = annotation->options->show_period ? PERIOD_WIDTH : VALUE_WIDTH,
	};
	bool by_lang = function->frame->origin;
	int err = by_lang ? pl_listing_load_spots(&printer.listing, lister, function, diag) :
			    pl_listing_load(&printer.listing, lister, function->frame, diag);

	err = err ?: add_columns(&printer);
	if (!err)
		err = by_lang ? put_source_alone(&printer) : put_listing(&printer);
	pl_vec_for_each(column, &printer.columns)
		free(column->weights);
	pl_vec_free(&printer.columns);
	pl_listing_unload(&printer.listing);
	return err;
}
