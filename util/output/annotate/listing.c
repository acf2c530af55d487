// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/text.h"
#include "util/output/annotate/listing.h"
#include "util/output/annotate/objdump.h"
#include "util/output/annotate/targets.h"
#include "util/output/percent.h"
#include "util/runtime/tiers.h"

#define VALUE_WIDTH	8
#define PERIOD_WIDTH	12
#define SPE_WIDTH	9
#define TAB_WIDTH	8
/* A minified script is all one line. */
#define MAX_SOURCE_SIZE	200

static const char *const spe_titles[2 + PL_NR_OP_MISSES] = {
	"Ops", "Latency", "L1d-miss", "LLC-miss", "TLB-miss", "Br-miss",
};

struct listing {
	struct pl_lister *lister;
	const struct pl_annotation *annotation;
	const struct pl_annotate_options *options;
	const struct pl_hot_function *function;
	struct pl_buffer *out;
	struct pl_source_frame last_source;
};

static int value_width(const struct listing *listing)
{
	return listing->options->show_period ? PERIOD_WIDTH : VALUE_WIDTH;
}

/* For a line without figures. */
static void put_margin(const struct listing *listing)
{
	pl_put_fill(listing->out, ' ', value_width(listing) +
		    listing->annotation->has_spe * ARRAY_SIZE(spe_titles) * SPE_WIDTH);
	pl_puts(listing->out, " : ");
}

static void put_heading(const struct listing *listing)
{
	const struct pl_annotate_options *options = listing->options;
	const struct pl_hot_function *function = listing->function;
	struct pl_buffer *out = listing->out;
	size_t start = out->size;

	pl_printf(out, "%*s", value_width(listing),
		  options->show_period ? "Period" : options->show_samples ? "Samples" : "Percent");
	for (size_t i = 0; listing->annotation->has_spe && i < ARRAY_SIZE(spe_titles); i++)
		pl_printf(out, "%*s", SPE_WIDTH, spe_titles[i]);
	pl_puts(out, " |\tSource code & Disassembly of ");
	pl_puts_safe(out, function->frame->object->name);
	pl_puts(out, " for ");
	pl_puts_safe(out, listing->annotation->event->name);
	pl_printf(out, " (%" PRIu64 " samples, percent: %s %s)\n", function->weight.count,
		  options->percent.is_global ? "global" : "local",
		  options->percent.by_count ? "hits" : "period");
	pl_put_fill(out, '-', out->size - start + 4);
	pl_putc(out, '\n');
}

static struct pl_weight event_total(const struct listing *listing)
{
	return listing->annotation->event->total;
}

/* @from_dump is the reader that has just read the function; or NULL. */
static void put_name(const struct listing *listing, u64 address,
		     const struct pl_jit_reader *from_dump)
{
	const struct pl_frame *frame = listing->function->frame;
	struct pl_buffer *out = listing->out;

	put_margin(listing);
	pl_printf(out, "%016" PRIx64 " <", address);
	/* Merged tiers have one name, which would not say which this is. */
	pl_puts_safe(out, from_dump && pl_tier_of(from_dump->name) ? from_dump->name :
									  frame->symbol->name);
	pl_puts(out, ">:\n");
	put_margin(listing);
	pl_printf(out, "%.2f%% of the event, %" PRIu64 " bytes",
		  pl_percent(listing->function->weight.period, event_total(listing).period),
		  frame->size);
	if (from_dump) {
		pl_printf(out, ", code index %" PRIu64 " in ", from_dump->code_index);
		pl_puts_safe(out, pl_basename(frame->function->source->path));
	}
	pl_putc(out, '\n');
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

static void put_figures(const struct listing *listing, const struct pl_hot_spot *spot)
{
	const struct pl_annotate_options *options = listing->options;
	struct pl_weight whole = options->percent.is_global ? event_total(listing) :
							      listing->function->weight;
	double percent = options->percent.by_count ? pl_percent(spot->weight.count, whole.count) :
						     pl_percent(spot->weight.period, whole.period);
	struct pl_buffer *out = listing->out;
	bool colour = options->colour && pl_put_percent_colour(out, percent);

	if (options->show_period || options->show_samples)
		pl_put_dec(out, options->show_period ? spot->weight.period : spot->weight.count,
			   value_width(listing), ' ');
	else
		pl_printf(out, "%*.2f", VALUE_WIDTH, percent);
	if (colour)
		pl_puts(out, PL_COLOUR_END);
	if (listing->annotation->has_spe)
		put_spe(out, &spot->spe);
	pl_puts(out, " : ");
}

/* Safely, with tabs as spaces. */
static void put_expanded(struct pl_buffer *out, struct pl_bytes text)
{
	size_t start = out->size;

	for (const u8 *tab; text.size && (tab = memchr(text.data, '\t', text.size));) {
		pl_put_safe(out, text.data, tab - text.data);
		pl_put_fill(out, ' ', TAB_WIDTH - (out->size - start) % TAB_WIDTH);
		text = (struct pl_bytes){ tab + 1, text.size - (tab + 1 - text.data) };
	}
	pl_put_safe(out, text.data, text.size);
}

static void put_source_text(struct pl_buffer *out, struct pl_bytes text)
{
	size_t size = min(text.size, MAX_SOURCE_SIZE);

	while (size && size < text.size && (text.data[size] & 0xc0) == 0x80)
		size--;
	pl_puts(out, text.size ? "  " : "");
	put_expanded(out, (struct pl_bytes){ text.data, size });
	pl_puts(out, size < text.size ? "..." : "");
}

/* If the instruction at @offset is from another line than the last. */
static int put_source(struct listing *listing, u64 offset, struct pl_diag *diag)
{
	struct pl_source_frame source, *last = &listing->last_source;
	struct pl_frame frame = *listing->function->frame;
	const struct pl_annotate_options *options = listing->options;
	struct pl_buffer *out = listing->out;
	struct pl_bytes text;
	int ret;

	frame.place += offset - frame.offset;
	frame.offset = offset;
	ret = pl_frame_source(&listing->lister->namer, &frame, &source, 1, diag);
	if (ret < 0)
		return ret;
	if (!ret || !source.file || !source.line)
		source = (struct pl_source_frame){ .file = "??" };
	if (source.line == last->line && (!source.line || !strcmp(source.file, last->file)))
		return 0;
	*last = source;
	put_margin(listing);
	pl_puts(out, options->colour ? "\033[36m" : "");
	pl_puts_safe(out, options->full_paths ? source.file : pl_basename(source.file));
	pl_printf(out, ":%u", source.line);
	ret = pl_source_line(listing->lister->sources, source.file, source.line,
			     frame.symbol ? frame.symbol->name : "", &text);
	put_source_text(out, text);
	pl_puts(out, options->colour ? PL_COLOUR_END "\n" : "\n");
	return ret;
}

static int compare_spots(const void *left, const void *right)
{
	const struct pl_hot_spot *a = left, *b = right;

	return cmp_int(a->offset, b->offset);
}

/* A sample that lies within an instruction, as it may after data in the code, counts for that. */
static int put_instructions(struct listing *listing, const struct pl_code *code,
			    const struct pl_disassembly *disassembly, struct pl_diag *diag)
{
	const struct pl_table *table = &listing->function->spots;
	struct pl_hot_spot *spots __autofree = malloc(table->entries.size), *spot = spots;
	struct pl_targets targets = pl_targets_of(code, &listing->lister->namer);
	struct pl_buffer *raw = &listing->lister->raw;
	int err = 0;

	if (!spots)
		return -ENOMEM;
	memcpy(spots, table->entries.data, table->entries.size);
	qsort(spots, table->nr, sizeof(*spots), compare_spots);
	for (size_t i = 0; !err && i < disassembly->instructions.nr; i++) {
		const struct pl_instruction *instruction = &disassembly->instructions.at[i];
		u64 end = i + 1 < disassembly->instructions.nr ? instruction[1].offset : UINT64_MAX;
		struct pl_hot_spot sum = {};

		for (; spot < spots + table->nr && spot->offset < end; spot++) {
			pl_weight_add(&sum.weight, spot->weight);
			pl_mem_counts_merge(&sum.spe, &spot->spe);
		}
		raw->size = 0;
		err = pl_put_instruction(raw, &targets, instruction->text, diag);
		if (!err && listing->options->source)
			err = put_source(listing, instruction->offset, diag);
		put_figures(listing, &sum);
		pl_printf(listing->out, "  %" PRIx64 ":   ", code->address + instruction->offset);
		put_expanded(listing->out, pl_buffer_bytes(raw));
		pl_putc(listing->out, '\n');
	}
	return err;
}

static int put_code(struct listing *listing, struct pl_diag *diag)
{
	const struct pl_session *session = listing->annotation->profile->session;
	const struct pl_frame *frame = listing->function->frame;
	struct pl_jit_reader *reader = &listing->lister->reader;
	PL_SCOPED_DISASSEMBLY(disassembly);
	PL_SCOPED_CODE(code);
	int err = pl_code_open(&code, frame, &session->rec.header, reader, diag) ?:
		  pl_disassemble(&disassembly, &code, listing->options, session->options.demangle,
				 diag);

	if (err)
		return err;
	put_heading(listing);
	put_name(listing, code.address, frame->function ? reader : NULL);
	return put_instructions(listing, &code, &disassembly, diag);
}

static void put_no_code(const struct listing *listing, const char *obstacle)
{
	const struct pl_frame *frame = listing->function->frame;

	put_heading(listing);
	put_name(listing, frame->ip - frame->offset, NULL);
	put_margin(listing);
	pl_puts(listing->out, "No code: ");
	pl_puts_safe(listing->out, obstacle);
	pl_putc(listing->out, '\n');
}

int pl_lister_put(struct pl_lister *lister, const struct pl_hot_function *function,
		  struct pl_diag *diag)
{
	struct listing listing = {
		lister, lister->annotation, lister->annotation->options, function, &lister->text,
	};
	PL_SCOPED_BUFFER(obstacle);
	const char *symfs = lister->annotation->profile->session->options.jit->symfs;
	int err;

	lister->sources = lister->sources ?: pl_source_texts_new(symfs);
	if (!lister->sources)
		return -ENOMEM;
	err = pl_code_put_obstacle(&obstacle, function->frame);
	if (!err && obstacle.size)
		put_no_code(&listing, pl_buffer_string(&obstacle));
	else if (!err)
		err = put_code(&listing, diag);
	return err ?: pl_buffer_status(&lister->raw);
}

void pl_lister_init(struct pl_lister *lister, const struct pl_annotation *annotation)
{
	struct pl_session *session = annotation->profile->session;

	*lister = (struct pl_lister){
		annotation,
		.namer = { &session->frames },
	};
}

void pl_lister_free(struct pl_lister *lister)
{
	pl_buffer_free(&lister->text);
	pl_buffer_free(&lister->raw);
	pl_namer_free(&lister->namer);
	pl_jit_reader_free(&lister->reader);
	pl_source_texts_free(lister->sources);
}
