// SPDX-License-Identifier: GPL-2.0-only
/*
 * The SVG file. It holds a still picture, for where scripts do not run, and all
 * boxes as JSON, from which flamegraph.js draws one that can be explored.
 */
#include "util/base/hash.h"
#include "util/base/text.h"
#include "util/hist/events.h"
#include "util/output/export/flamegraph.h"
#include "util/runtime/tiers.h"

/* The still picture, in pixels. */
#define WIDTH		1200
#define MARGIN		12
#define HEADING_HEIGHT	64
#define ROW_HEIGHT	18
#define LETTER_WIDTH	7
#define CAPTION_WIDTH	28	/* the least */
#define SPARE_ROWS	4
#define MAX_ROWS	128

/* Defines @name as a string with the file's text. The compiler runs from the top of the tree. */
#define EMBED(name, path)							\
	__asm__(".pushsection .rodata\n.globl " #name "\n" #name ":\n"		\
		".incbin \"" path "\"\n.byte 0\n.balign 8\n.popsection")

EMBED(pl_flamegraph_style, "util/output/export/flamegraph.css");
EMBED(pl_flamegraph_script, "util/output/export/flamegraph.js");

enum kind {
	THREAD,
	KERNEL,
	NATIVE,
	INLINED,
	JIT,	/* this and the next four are in the order of enum pl_tier */
	INTERPRETED,
	BASELINE,
	MIDDLE,
	OPTIMISED,
	UNKNOWN
};

/* Warm colours for what was compiled ahead; cool ones for JIT code, greener as it gets faster. */
static const struct {
	const char *name;
	u32 colour;
} kinds[] = {
	[THREAD]	= { "Thread", 0xc3c9d2 },
	[KERNEL]	= { "Kernel", 0xf28e82 },
	[NATIVE]	= { "Native", 0xf7bd63 },
	[INLINED]	= { "Inlined", 0xf6e39a },
	[JIT]		= { "JIT", 0xa9b8f5 },
	[INTERPRETED]	= { "JIT, interpreted", 0xdba8ec },
	[BASELINE]	= { "JIT, baseline", 0x7cc7f2 },
	[MIDDLE]	= { "JIT, mid-tier", 0x62d6c8 },
	[OPTIMISED]	= { "JIT, optimised", 0x86d672 },
	[UNKNOWN]	= { "No symbol", 0xd6cdc0 },
};

static enum kind kind_of(const struct pl_label *label)
{
	const struct pl_frame *frame = label->frame;

	if (!frame)
		return THREAD;
	if (frame->cpumode == PERF_RECORD_MISC_KERNEL)
		return KERNEL;
	if (!frame->symbol)
		return UNKNOWN;
	if (frame->object->kind == PL_OBJECT_JIT)
		return (enum kind)(JIT + pl_tier_of(pl_frame_host(frame)->symbol->name));
	return frame->outer ? INLINED : NATIVE;
}

/* A shade that follows the name, so that neighbours differ and two graphs can be compared. */
static void put_colour(struct pl_buffer *out, const struct pl_label *label)
{
	u32 colour = kinds[kind_of(label)].colour;
	u32 whiteness = pl_hash(label->text, strlen(label->text), 0) % 72;

	pl_putc(out, '#');
	for (int shift = 16; shift >= 0; shift -= 8) {
		u32 part = colour >> shift & 0xff;

		pl_put_hex(out, part + (0xff - part) * whiteness / 256, 2, '0');
	}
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

	if (size > room) {
		for (size = room - 1; size && (text[size] & 0xc0) == 0x80;)
			size--;
	}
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
	       (double)(pl_export_value(graph->options, graph->total) ?: 1);
}

/* Deep and narrow stacks are cut off, or the picture would be mostly empty. */
static u32 count_still_rows(const struct pl_flamegraph *graph)
{
	u32 rows = SPARE_ROWS;

	pl_vec_for_each(box, &graph->boxes) {
		if (pixels(graph, box->width) >= CAPTION_WIDTH)
			rows = max(rows, box->depth + SPARE_ROWS);
	}
	return min(rows, MAX_ROWS);
}

static void put_still_box(struct pl_buffer *out, const struct pl_flamegraph *graph,
			  const struct pl_box *box, u32 height)
{
	const struct pl_label *label = &graph->paths.labels.at[box->label];
	double x = MARGIN + pixels(graph, box->start), width = pixels(graph, box->width);
	u32 y = height - MARGIN - (box->depth + 1) * ROW_HEIGHT;

	pl_printf(out, "<rect x=\"%.1f\" y=\"%u\" width=\"%.1f\" height=\"%u\" fill=\"", x, y,
		  width - 0.5, ROW_HEIGHT - 1);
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

static void put_still_legend(struct pl_buffer *out, const struct pl_flamegraph *graph)
{
	size_t x = MARGIN;
	u32 used = 0;

	pl_vec_for_each(label, &graph->paths.labels)
		used |= 1U << kind_of(label);
	for (size_t kind = KERNEL; kind < ARRAY_SIZE(kinds); kind++) {
		if (!(used >> kind & 1))
			continue;
		pl_printf(out,
			  "<rect x=\"%zu\" y=\"39\" width=\"12\" height=\"12\" fill=\"#%06x\"/>",
			  x, kinds[kind].colour);
		pl_printf(out, "<text x=\"%zu\" y=\"49\">%s</text>\n", x + 16, kinds[kind].name);
		x += 28 + LETTER_WIDTH * strlen(kinds[kind].name);
	}
}

static void put_still(struct pl_buffer *out, const struct pl_flamegraph *graph)
{
	u32 rows = count_still_rows(graph), height = HEADING_HEIGHT + rows * ROW_HEIGHT + MARGIN;

	pl_printf(out,
		  "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%u\" height=\"%u\" viewBox=\"0 0 %u %u\">\n<title>",
		  WIDTH, height, WIDTH, height);
	put_raw_text(out, graph->options->title, false);
	pl_puts(out,
		"</title>\n<g id=\"still\" font-family=\"sans-serif\" font-size=\"12\">\n<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n");
	pl_printf(out, "<text x=\"%u\" y=\"26\" font-size=\"16\">", MARGIN);
	put_raw_text(out, graph->options->title, false);
	pl_printf(out, ": %" PRIu64 " sample%s of ", graph->total.count,
		  pl_plural(graph->total.count));
	put_raw_text(out, graph->paths.event->name, false);
	pl_puts(out, "</text>\n");
	put_still_legend(out, graph);
	pl_vec_for_each(box, &graph->boxes) {
		if (box->depth < rows && pixels(graph, box->width) >= 1)
			put_still_box(out, graph, box, height);
	}
	pl_puts(out, "</g>\n");
}

static int put_labels(struct pl_buffer *out, const struct pl_paths *paths)
{
	struct pl_pool modules = {};
	long module = 0;

	pl_puts(out, "\"labels\":[");
	for (size_t i = 0; module >= 0 && i < paths->labels.nr; i++) {
		const struct pl_label *label = &paths->labels.at[i];
		const char *name = label->frame ? label->frame->object->name : "";

		module = pl_pool_add(&modules, name, strlen(name));
		pl_puts(out, i ? ",\n[\"" : "\n[\"");
		put_escaped(out, label->text, strlen(label->text), true);
		pl_printf(out, "\",%ld,%d,\"", module, kind_of(label));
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
	return min(module, 0);
}

static void put_tables(struct pl_buffer *out, const struct pl_flamegraph *graph)
{
	const struct pl_profile_event *event = graph->paths.event;

	pl_puts(out, "\"event\":\"");
	put_raw_text(out, event->name, true);
	pl_printf(out, "\",\"isTime\":%d,\"byCount\":%d,\"recorded\":%" PRIu64 ",\n\"kinds\":[",
		  pl_event_counts_time(event->event), graph->options->by_count,
		  pl_export_value(graph->options, event->total));
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		pl_printf(out, "%s[\"%s\",\"#%06x\"]", i ? "," : "", kinds[i].name,
			  kinds[i].colour);
	pl_puts(out, "],\n\"lines\":[\"\"");
	pl_vec_for_each(line, &graph->lines.items) {
		pl_puts(out, ",\n\"");
		put_escaped(out, (const char *)line->data, line->size, true);
		pl_putc(out, '"');
	}
	pl_puts(out, "],\n");
}

int pl_flamegraph_write_page(const struct pl_flamegraph *graph, struct pl_outfile *out,
			     struct pl_diag *diag)
{
	PL_SCOPED_BUFFER(text);
	int err;

	put_still(&text, graph);
	pl_puts(&text, "<metadata id=\"profile\">{");
	put_tables(&text, graph);
	err = put_labels(&text, &graph->paths);
	pl_puts(&text, "\"boxes\":[");
	for (size_t i = 0; !err && i < graph->boxes.nr; i++) {
		const struct pl_box *box = &graph->boxes.at[i];
		u64 fields[] = { box->depth, box->label, box->line, box->self.count,
				 box->self.period };

		for (size_t field = 0; field < ARRAY_SIZE(fields); field++) {
			if (i || field)
				pl_puts(&text, field || i % 8 ? "," : ",\n");
			pl_put_dec(&text, fields[field], 0, ' ');
		}
		if (text.size >= PL_EXPORT_FLUSH_SIZE)
			err = pl_outfile_flush(out, &text, diag);
	}
	pl_printf(&text,
		  "]}</metadata>\n<style><![CDATA[\n%s]]></style>\n<script><![CDATA[\n%s]]></script>\n</svg>\n",
		  pl_flamegraph_style, pl_flamegraph_script);
	return err ?: pl_outfile_flush(out, &text, diag);
}
