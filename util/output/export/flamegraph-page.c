// SPDX-License-Identifier: GPL-2.0-only
/*
 * The SVG file. It holds a still picture, for where scripts do not run, and all
 * boxes as JSON, from which the scripts draw one that can be explored.
 */
#include "util/base/hash.h"
#include "util/base/text.h"
#include "util/hist/events.h"
#include "util/output/export/flamegraph.h"
#include "util/output/flush.h"

/* The still picture, in pixels. */
#define WIDTH		1200
#define MARGIN		12
#define HEADING_HEIGHT	64
#define ROW_HEIGHT	18
#define LETTER_WIDTH	7
#define CAPTION_WIDTH	28	/* the least */
#define SPARE_ROWS	4
#define MAX_ROWS	128

/* The colours of a comparison. */
#define SAME_COLOUR	0xdde1e6
#define MORE_COLOUR	0xf26d5f
#define LESS_COLOUR	0x5aa2f0

/* Defines @name as a string with the text of @files. The compiler runs from the top of the tree. */
#define EMBED(name, files)							\
	__asm__(".pushsection .rodata\n.globl " #name "\n" #name ":\n"		\
		files ".byte 0\n.balign 8\n.popsection")
#define TEXT_OF(file) ".incbin \"util/output/export/" file "\"\n"

EMBED(pl_flamegraph_style, TEXT_OF("flamegraph.css"));
EMBED(pl_flamegraph_script, TEXT_OF("flamegraph-tree.js") TEXT_OF("flamegraph-search.js")
			    TEXT_OF("flamegraph-draw.js") TEXT_OF("flamegraph-details.js")
			    TEXT_OF("flamegraph.js"));

/* The colour that lies @part of the way from @from to @to. */
static void put_blend(struct pl_buffer *out, u32 from, u32 to, double part)
{
	pl_putc(out, '#');
	for (int shift = 16; shift >= 0; shift -= 8) {
		double start = from >> shift & 0xff, end = to >> shift & 0xff;

		pl_put_hex(out, (u64)(start + (end - start) * part), 2, '0');
	}
}

/* A shade that follows the name, so that neighbours differ and two graphs can be compared. */
static void put_colour(struct pl_buffer *out, const struct pl_flame_label *label)
{
	u32 whiteness = pl_hash(label->text, strlen(label->text), 0) % 72;

	put_blend(out, pl_code_looks[label->kind].colour, 0xffffff, whiteness / 256.0);
}

/*
 * A number of samples scatters by about its square root, so a change of less than twice that stays
 * grey. So does one of less than 5%, by which a machine's speed drifts. changeOf() in
 * flamegraph-details.js has the same rule.
 */
static void put_change_colour(struct pl_buffer *out, const struct pl_flamegraph *graph,
			      struct pl_change change)
{
	double old = pl_export_value(graph->options, change.old);
	double new = pl_export_value(graph->options, change.new);
	double size = old == new ? 0 : 1 - min(old, new) / max(old, new);
	double most = max(change.old.count, change.new.count);
	bool is_noise = size < 0.05 ||
			size * most * size * most <= 4.0 * (change.old.count + change.new.count);

	put_blend(out, SAME_COLOUR, new > old ? MORE_COLOUR : LESS_COLOUR,
		  is_noise ? 0 : min(0.15 + 1.7 * size, 1.0));
}

/* @text is safe to print already. */
static void put_escaped(struct pl_buffer *out, const char *text, size_t size, bool in_json)
{
	for (size_t i = 0; i < size; i++) {
		if (in_json && (text[i] == '"' || text[i] == '\\'))
			pl_putc(out, '\\');
		if (text[i] == '<')
			pl_puts(out, "&lt;");
		else if (text[i] == '>')
			pl_puts(out, "&gt;");
		else if (text[i] == '&')
			pl_puts(out, "&amp;");
		else
			pl_putc(out, text[i]);
	}
}

static void put_raw_text(struct pl_buffer *out, const char *text, bool in_json)
{
	PL_SCOPED_BUFFER(safe);

	pl_puts_safe(&safe, text);
	put_escaped(out, (const char *)safe.data, safe.size, in_json);
	out->failed |= safe.failed;
}

/* As much of @text as fits @width, cut between characters. */
static void put_caption(struct pl_buffer *out, const char *text, double width)
{
	size_t room = width / LETTER_WIDTH, size = strnlen(text, room + 1);

	if (size > room)
		size = pl_utf8_fit(text, size, room - 1);
	put_escaped(out, text, size, false);
	pl_puts(out, text[size] ? "&#8230;" : "");
}

/* Shortens "java.util.Arrays.fill(int[], int)" from the left, until the method's name fits. */
static void put_method_caption(struct pl_buffer *out, const char *text, double width)
{
	const char *end = text + strcspn(text, " ("), *start = text, *dot;
	/* There may be an ellipsis at each end. */
	long room = (long)(width / LETTER_WIDTH) - 2;

	while (*end == '(' && end - start > room && (dot = memchr(start, '.', end - start)))
		start = dot + 1;
	if (start != text) {
		pl_puts(out, "&#8230;");
		width -= LETTER_WIDTH;
	}
	put_caption(out, start, width);
}

static double pixels(const struct pl_flamegraph *graph, u64 value)
{
	return (double)value * (WIDTH - 2 * MARGIN) /
	       (double)(pl_export_value(graph->options, graph->total.new) ?: 1);
}

static double width_of(const struct pl_flamegraph *graph, const struct pl_box *box)
{
	return pixels(graph, pl_export_value(graph->options, box->total.new));
}

/* Deep and narrow stacks are cut off, or the picture would be mostly empty. */
static u32 count_still_rows(const struct pl_flamegraph *graph)
{
	u32 rows = SPARE_ROWS;

	pl_vec_for_each(box, &graph->boxes) {
		if (width_of(graph, box) >= CAPTION_WIDTH)
			rows = max(rows, box->depth + SPARE_ROWS);
	}
	return min(rows, MAX_ROWS);
}

static void put_still_box(struct pl_buffer *out, const struct pl_flamegraph *graph,
			  const struct pl_box *box, u64 start, u32 height)
{
	const struct pl_flame_label *label = &graph->labels.at[box->label];
	double x = MARGIN + pixels(graph, start), width = width_of(graph, box);
	u32 y = height - MARGIN - (box->depth + 1) * ROW_HEIGHT;

	pl_printf(out, "<rect x=\"%.1f\" y=\"%u\" width=\"%.1f\" height=\"%u\" fill=\"", x, y,
		  width - 0.5, ROW_HEIGHT - 1);
	if (graph->paths.old_event)
		put_change_colour(out, graph, box->total);
	else
		put_colour(out, label);
	pl_puts(out, "\"><title>");
	put_caption(out, label->text, WIDTH);
	pl_printf(out, " (%.2f%%)</title></rect>\n", 100 * width / (WIDTH - 2 * MARGIN));
	if (width < CAPTION_WIDTH)
		return;
	pl_printf(out, "<text x=\"%.1f\" y=\"%u\" pointer-events=\"none\">", x + 3, y + 13);
	if (label->frame && label->frame->object->kind == PL_OBJECT_JIT)
		put_method_caption(out, label->text, width - 6);
	else
		put_caption(out, label->text, width - 6);
	pl_puts(out, "</text>\n");
}

/* Returns where the next one goes. */
static size_t put_swatch(struct pl_buffer *out, size_t x, u32 colour, const char *name)
{
	pl_printf(out, "<rect x=\"%zu\" y=\"39\" width=\"12\" height=\"12\" fill=\"#%06x\"/>", x,
		  colour);
	pl_printf(out, "<text x=\"%zu\" y=\"49\">%s</text>\n", x + 16, name);
	return x + 28 + LETTER_WIDTH * strlen(name);
}

static void put_kinds_legend(struct pl_buffer *out, const struct pl_flamegraph *graph)
{
	size_t x = MARGIN;
	u32 used = 0;

	pl_vec_for_each(label, &graph->labels)
		used |= 1U << label->kind;
	for (size_t kind = PL_CODE_KERNEL; kind < PL_NR_CODE_KINDS; kind++) {
		if (used >> kind & 1)
			x = put_swatch(out, x, pl_code_looks[kind].colour,
				       pl_code_looks[kind].name);
	}
}

/* What the old profile has in boxes that the new one lacks. */
static u64 gone_value(const struct pl_flamegraph *graph)
{
	u64 value = 0;

	pl_vec_for_each(box, &graph->boxes) {
		if (!box->total.new.count)
			value += pl_export_value(graph->options, box->self.old);
	}
	return value;
}

static void put_change_legend(struct pl_buffer *out, const struct pl_flamegraph *graph)
{
	u64 old = pl_export_value(graph->options, graph->total.old);
	u64 new = pl_export_value(graph->options, graph->total.new);
	size_t x = put_swatch(out, MARGIN, MORE_COLOUR, "More");

	x = put_swatch(out, x, LESS_COLOUR, "Less");
	x = put_swatch(out, x, SAME_COLOUR, "Within noise");
	pl_printf(out,
		  "<text x=\"%zu\" y=\"49\">%+.2f%% in all; %.2f%% of the old profile is in stacks that are gone</text>\n",
		  x, pl_percent(new, old) - 100, pl_percent(gone_value(graph), old));
}

static double least_percent(const struct pl_flamegraph *graph)
{
	return 100 * graph->least_value /
	       (double)(pl_export_value(graph->options, graph->total.new) ?: 1);
}

static void put_still(struct pl_buffer *out, const struct pl_flamegraph *graph)
{
	u32 rows = count_still_rows(graph), height = HEADING_HEIGHT + rows * ROW_HEIGHT + MARGIN;
	u64 start = 0;

	pl_printf(out,
		  "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%u\" height=\"%u\" viewBox=\"0 0 %u %u\">\n<title>",
		  WIDTH, height, WIDTH, height);
	put_raw_text(out, graph->options->title, false);
	pl_puts(out,
		"</title>\n<g id=\"still\" font-family=\"sans-serif\" font-size=\"12\">\n<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n");
	pl_printf(out, "<text x=\"%u\" y=\"26\" font-size=\"16\">", MARGIN);
	put_raw_text(out, graph->options->title, false);
	pl_printf(out, ": %" PRIu64 " sample%s of ", graph->total.new.count,
		  pl_plural(graph->total.new.count));
	put_raw_text(out, graph->paths.event->name, false);
	if (graph->least_value)
		pl_printf(out, "; frames below %.2g%% are summed", least_percent(graph));
	pl_puts(out, "</text>\n");
	if (graph->paths.old_event)
		put_change_legend(out, graph);
	else
		put_kinds_legend(out, graph);
	pl_vec_for_each(box, &graph->boxes) {
		if (box->depth < rows && width_of(graph, box) >= 1)
			put_still_box(out, graph, box, start, height);
		start += pl_export_value(graph->options, box->self.new);
	}
	pl_puts(out, "</g>\n");
}

/* Where a function is: its shared object or, with --lang, its place in the source. */
static void put_module(struct pl_buffer *out, const struct pl_flamegraph *graph,
		       const struct pl_frame *frame)
{
	/* In a comparison, one label stands for all namesakes. */
	if (!frame->symbol || !frame->symbol->file || graph->paths.old_event) {
		pl_puts(out, frame->object->name);
		return;
	}
	pl_puts(out, frame->symbol->file);
	if (frame->symbol->line)
		pl_printf(out, ":%u:%u", frame->symbol->line, frame->symbol->column);
}

static int put_labels(struct pl_buffer *out, const struct pl_flamegraph *graph)
{
	PL_SCOPED_BUFFER(place);
	struct pl_pool modules = {};
	long module = 0;

	pl_puts(out, "\"labels\":[");
	for (size_t i = 0; module >= 0 && i < graph->labels.nr; i++) {
		const struct pl_flame_label *label = &graph->labels.at[i];
		const char *name;

		place.size = 0;
		if (label->frame)
			put_module(&place, graph, label->frame);
		name = pl_buffer_string(&place);
		module = pl_pool_add(&modules, name, strlen(name));
		pl_puts(out, i ? ",\n[\"" : "\n[\"");
		put_escaped(out, label->text, strlen(label->text), true);
		pl_printf(out, "\",%ld,%d,\"", module, label->kind);
		put_colour(out, label);
		pl_puts(out, "\"]");
	}
	pl_puts(out, "],\n\"modules\":[");
	pl_vec_for_each(name, &modules.items) {
		pl_puts(out, name == modules.items.at ? "\"" : ",\"");
		put_raw_text(out, (const char *)name->data, true);
		pl_putc(out, '"');
	}
	pl_puts(out, "],\n");
	pl_pool_free(&modules);
	return pl_buffer_status(&place) ?: min(module, 0);
}

static void put_tables(struct pl_buffer *out, const struct pl_flamegraph *graph)
{
	const struct pl_profile_event *event = graph->paths.event;

	pl_puts(out, "\"event\":\"");
	put_raw_text(out, event->name, true);
	pl_printf(out, "\",\"isTime\":%d,\"byCount\":%d,\"recorded\":%" PRIu64 ",\n\"kinds\":[",
		  pl_event_counts_time(event->event), graph->options->by_count,
		  pl_export_value(graph->options, event->total));
	for (size_t i = 0; i < PL_NR_CODE_KINDS; i++)
		pl_printf(out, "%s[\"%s\",\"#%06x\"]", i ? "," : "", pl_code_looks[i].name,
			  pl_code_looks[i].colour);
	pl_puts(out, "],\n\"lines\":[\"\"");
	pl_vec_for_each(line, &graph->lines.items) {
		pl_puts(out, ",\n\"");
		put_escaped(out, (const char *)line->data, line->size, true);
		pl_putc(out, '"');
	}
	pl_puts(out, "],\n");
}

/* Appends the @nr @fields of item number @item to a list of numbers. */
static void put_fields(struct pl_buffer *out, size_t item, const u64 *fields, size_t nr)
{
	for (size_t i = 0; i < nr; i++) {
		if (item || i)
			pl_putc(out, ',');
		if (item && !i && !(item % 8))
			pl_putc(out, '\n');
		pl_put_dec(out, fields[i], 0, ' ');
	}
}

static void put_thin_frames(struct pl_buffer *out, const struct pl_flamegraph *graph)
{
	size_t nr = 0;

	pl_printf(out, "\"thin\":{\"percent\":%.2g,\"own\":[", least_percent(graph));
	pl_vec_for_each(label, &graph->labels) {
		struct pl_change self = label->thin_self;
		u64 fields[] = { label - graph->labels.at, self.new.count, self.new.period,
				 self.old.count, self.old.period };

		if (self.new.count || self.old.count)
			put_fields(out, nr++, fields, ARRAY_SIZE(fields));
	}
	pl_puts(out, "]},\n");
}

static void put_old_side(struct pl_buffer *out, const struct pl_flamegraph *graph)
{
	pl_puts(out, "\"old\":{\"name\":\"");
	put_raw_text(out, graph->options->old->session->rec.file.path, true);
	pl_printf(out, "\",\"gone\":%" PRIu64 ",\"colours\":[%d,%d,%d],\"own\":[",
		  gone_value(graph), SAME_COLOUR, MORE_COLOUR, LESS_COLOUR);
	pl_vec_for_each(box, &graph->boxes) {
		u64 fields[] = { box->self.old.count, box->self.old.period };

		put_fields(out, box - graph->boxes.at, fields, ARRAY_SIZE(fields));
	}
	pl_puts(out, "]},\n");
}

int pl_flamegraph_write_page(const struct pl_flamegraph *graph, struct pl_outfile *out,
			     struct pl_diag *diag)
{
	PL_SCOPED_BUFFER(text);
	int err;

	put_still(&text, graph);
	pl_puts(&text, "<metadata id=\"profile\">{");
	put_tables(&text, graph);
	err = put_labels(&text, graph);
	if (graph->least_value)
		put_thin_frames(&text, graph);
	if (graph->paths.old_event)
		put_old_side(&text, graph);
	pl_puts(&text, "\"boxes\":[");
	for (size_t i = 0; !err && i < graph->boxes.nr; i++) {
		const struct pl_box *box = &graph->boxes.at[i];
		u64 fields[] = { box->depth, box->label, box->line, box->self.new.count,
				 box->self.new.period };

		put_fields(&text, i, fields, ARRAY_SIZE(fields));
		err = pl_flush_if_full(out, &text, diag);
	}
	pl_printf(&text,
		  "]}</metadata>\n<style><![CDATA[\n%s]]></style>\n<script><![CDATA[\n%s]]></script>\n</svg>\n",
		  pl_flamegraph_style, pl_flamegraph_script);
	return err ?: pl_outfile_flush(out, &text, diag);
}
