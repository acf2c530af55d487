// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/text.h"
#include "util/hist/branch-keys.h"
#include "util/hist/key-parts.h"
#include "util/profile/branches.h"

/*
 * The value of an end of a branch has its symbol, or else its address. The number has the letter of
 * its privilege level, these flags, and above them an offset: in the symbol, or else in the file.
 */
#define END_LEVEL		0xff
#define END_IS_NAMED		BIT_ULL(8)
#define END_HAS_OFFSET		BIT_ULL(9)
#define END_OFFSET_SHIFT	10

static const struct pl_link *end_of(const struct pl_key_reader *reader)
{
	return reader->key->flags & PL_KEY_TARGET ? &reader->branches->to : &reader->branches->from;
}

static int dso_of(struct pl_key_reader *reader, struct pl_value *value, struct pl_diag *diag)
{
	value->pointer = pl_link_frame(reader->resolver, end_of(reader))->object->name;
	return 0;
}

static u64 with_offset(u64 offset)
{
	if (offset >> (64 - END_OFFSET_SHIFT))
		return 0;
	return END_HAS_OFFSET | offset << END_OFFSET_SHIFT;
}

static int place_of(struct pl_key_reader *reader, struct pl_value *value, struct pl_diag *diag)
{
	const struct pl_link *end = end_of(reader);
	const struct pl_frame *frame = pl_link_frame(reader->resolver, end);

	if (frame->symbol) {
		value->pointer = frame->symbol;
		value->number = pl_frame_level(frame) | END_IS_NAMED;
		if ((reader->key->flags & PL_KEY_BY_OFFSET) && frame->offset)
			value->number |= with_offset(frame->offset);
		return 0;
	}
	value->bits = end->ip;
	/* perf takes what neither the process nor the kernel has mapped for the hypervisor's. */
	if (frame->object->kind == PL_OBJECT_UNKNOWN)
		value->number = 'H';
	else
		value->number = pl_frame_level(frame) | with_offset(pl_frame_offset_in_file(frame));
	return 0;
}

static const char *name_of(const struct pl_cell *cell)
{
	const struct pl_frame_symbol *symbol = cell->value.pointer;

	return cell->value.number & END_IS_NAMED ? symbol->name : NULL;
}

static int compare_places(const struct pl_cell *a, const struct pl_cell *b)
{
	const char *x = name_of(a), *y = name_of(b);

	if (x && y)
		return strcmp(x, y) ?: pl_compare_numbers(a, b);
	return cmp_int(!x, !y) ?: cmp_int(a->value.bits, b->value.bits);
}

static void put_place(struct pl_buffer *out, const struct pl_cell *cell)
{
	bool has_offset = cell->value.number & END_HAS_OFFSET;
	u64 offset = cell->value.number >> END_OFFSET_SHIFT;
	u64 address = has_offset ? offset : cell->value.bits;

	pl_put_level_mark(out, cell->value.number & END_LEVEL);
	if (!name_of(cell)) {
		pl_put_unnamed(out, address);
		return;
	}
	pl_puts_safe(out, name_of(cell));
	if (has_offset)
		pl_printf(out, "+%#" PRIx64, offset);
}

static size_t symbol_width(const struct pl_cell *cell, const struct pl_key_options *options,
			   const struct pl_filter *filter)
{
	return name_of(cell) ? PL_LEVEL_WIDTH + strlen(name_of(cell)) : PL_UNNAMED_WIDTH;
}

static int line_of(struct pl_key_reader *reader, struct pl_value *value, struct pl_diag *diag)
{
	unsigned int flags = PL_LINE_OR_SYMBOL;
	const char *line = NULL;
	int err;

	if (reader->options->full_source_path)
		flags |= PL_LINE_FULL_PATH;
	err = pl_branch_line(reader->branches, end_of(reader), flags, &line, diag);
	value->pointer = line;
	return err;
}

static int mispredict_of(struct pl_key_reader *reader, struct pl_value *value, struct pl_diag *diag)
{
	const struct pl_branch_flags *flags = &reader->branches->flags;

	if (flags->predicted)
		value->number = 'N';
	else if (flags->mispredicted)
		value->number = 'Y';
	return 0;
}

static int abort_of(struct pl_key_reader *reader, struct pl_value *value, struct pl_diag *diag)
{
	value->number = reader->branches->flags.aborted ? 'A' : '.';
	return 0;
}

static int in_tx_of(struct pl_key_reader *reader, struct pl_value *value, struct pl_diag *diag)
{
	value->number = reader->branches->flags.in_transaction ? 'T' : '.';
	return 0;
}

static void put_letter(struct pl_buffer *out, const struct pl_cell *cell)
{
	if (cell->value.number)
		pl_putc(out, cell->value.number);
	else
		pl_puts(out, "N/A");
}

static int cycles_of(struct pl_key_reader *reader, struct pl_value *value, struct pl_diag *diag)
{
	value->number = reader->branches->flags.cycles;
	return 0;
}

static void put_cycles(struct pl_buffer *out, const struct pl_cell *cell)
{
	if (cell->value.number)
		pl_put_dec(out, cell->value.number, 0, ' ');
	else
		pl_putc(out, '-');
}

#define SOURCE	PL_KEY_BRANCH
#define TARGET	(PL_KEY_BRANCH | PL_KEY_TARGET)
#define PLACE	(PL_KEY_RAGGED | PL_KEY_LEVEL)

const struct pl_sort_key pl_branch_sort_keys[] = {
	{
		.name = "dso_from", .title = "Source Shared Object", .flags = SOURCE,
		.of_sample = dso_of, .compare = pl_compare_texts, .put = pl_put_raw_cell,
	}, {
		.name = "dso_to", .title = "Target Shared Object", .flags = TARGET,
		.of_sample = dso_of, .compare = pl_compare_texts, .put = pl_put_raw_cell,
	}, {
		.name = "symbol_from", .title = "Source Symbol", .flags = SOURCE | PLACE,
		.of_sample = place_of, .compare = compare_places,
		.put = put_place, .width = symbol_width,
	}, {
		.name = "symbol_to", .title = "Target Symbol", .flags = TARGET | PLACE,
		.of_sample = place_of, .compare = compare_places,
		.put = put_place, .width = symbol_width,
	}, {
		.name = "mispredict", .title = "Branch Mispredicted", .flags = PL_KEY_BRANCH,
		.of_sample = mispredict_of, .compare = pl_compare_numbers, .put = put_letter,
	}, {
		.name = "in_tx", .title = "Branch in transaction", .flags = PL_KEY_BRANCH,
		.of_sample = in_tx_of, .compare = pl_compare_numbers, .put = put_letter,
	}, {
		.name = "abort", .title = "Transaction abort", .flags = PL_KEY_BRANCH,
		.of_sample = abort_of, .compare = pl_compare_numbers, .put = put_letter,
	}, {
		.name = "cycles", .title = "Basic Block Cycles", .flags = PL_KEY_BRANCH,
		.of_sample = cycles_of, .compare = pl_compare_numbers, .put = put_cycles,
	}, {
		.name = "srcline_from", .title = "From Source:Line",
		.flags = SOURCE | PL_KEY_RAGGED | PL_KEY_BY_OFFSET,
		.of_sample = line_of, .compare = pl_compare_texts, .put = pl_put_safe_cell,
	}, {
		.name = "srcline_to", .title = "To Source:Line",
		.flags = TARGET | PL_KEY_RAGGED | PL_KEY_BY_OFFSET,
		.of_sample = line_of, .compare = pl_compare_texts, .put = pl_put_safe_cell,
	}, {
		.name = "addr_from", .title = "Source Address",
		.flags = SOURCE | PLACE | PL_KEY_BY_OFFSET,
		.of_sample = place_of, .compare = compare_places, .put = put_place,
	}, {
		.name = "addr_to", .title = "Target Address",
		.flags = TARGET | PLACE | PL_KEY_BY_OFFSET,
		.of_sample = place_of, .compare = compare_places, .put = put_place,
	},
	{}
};
