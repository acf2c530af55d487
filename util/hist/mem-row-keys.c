// SPDX-License-Identifier: GPL-2.0-only
#include <strings.h>

#include "util/base/text.h"
#include "util/hist/mem-lines.h"
#include "util/hist/mem-row-keys.h"

static int function_of(struct pl_key_reader *reader, const struct pl_frame *frame,
		       struct pl_value *value, struct pl_diag *diag)
{
	value->pointer = frame->symbol;
	return 0;
}

static const char *function_name(const struct pl_cell *cell)
{
	const struct pl_frame_symbol *symbol = cell->value.pointer;

	return symbol ? symbol->name : "[unknown]";
}

static void put_function(struct pl_buffer *out, const struct pl_cell *cell)
{
	pl_puts_safe(out, function_name(cell));
}

/* An instruction in a file goes by its address there, as in a disassembly. */
static int instruction_of(struct pl_key_reader *reader, const struct pl_frame *frame,
			  struct pl_value *value, struct pl_diag *diag)
{
	value->pointer = frame->symbol;
	value->number = frame->place;
	if (!frame->dso || frame->object->kind == PL_OBJECT_KERNEL)
		return 0;
	return min(pl_dso_address(frame->dso, frame->place, &value->number), 0);
}

static void put_instruction(struct pl_buffer *out, const struct pl_cell *cell)
{
	pl_puts(out, "0x");
	pl_put_hex(out, cell->value.number, 0, ' ');
	if (!cell->value.pointer)
		return;
	pl_putc(out, ' ');
	put_function(out, cell);
	pl_puts(out, "+0x");
	pl_put_hex(out, cell->frame->offset, 0, ' ');
}

/* The value is the line with its whole path, and how much of that is not to be printed. */
static int source_line_of(struct pl_key_reader *reader, const struct pl_frame *frame,
			  struct pl_value *value, struct pl_diag *diag)
{
	const char *name = frame->symbol ? frame->symbol->name : NULL, *text;
	int err = pl_put_frame_line(reader->namer, frame, &reader->text,
				    PL_LINE_FULL_PATH | PL_LINE_OR_SYMBOL, diag);

	if (err)
		return err;
	text = pl_frames_take_string(reader->namer->frames, &reader->text);
	if (!text)
		return -ENOMEM;
	value->pointer = text;
	/* A JIT function's name, which stands in for a missing line, may have slashes too. */
	if (!reader->options->full_source_path &&
	    !(name && pl_starts_with(text, name) && text[strlen(name)] == '+'))
		value->number = pl_basename(text) - text;
	return 0;
}

static void put_source_line(struct pl_buffer *out, const struct pl_cell *cell)
{
	pl_puts(out, (const char *)cell->value.pointer + cell->value.number);
}

static u64 address_of(const struct pl_key_reader *reader)
{
	return reader->resolver->sampled->sample->addr;
}

static int bare_line_of(struct pl_key_reader *reader, struct pl_value *value, struct pl_diag *diag)
{
	value->number = address_of(reader) & -(u64)PL_LINE_SIZE;
	return 0;
}

static void put_bare_line(struct pl_buffer *out, const struct pl_cell *cell)
{
	pl_puts(out, "0x");
	pl_put_hex(out, cell->value.number & -(u64)PL_LINE_SIZE, 0, ' ');
}

static int named_line_of(struct pl_key_reader *reader, struct pl_value *value, struct pl_diag *diag)
{
	struct pl_data data;

	if (pl_resolve_data(reader->resolver, address_of(reader), &data))
		return -ENOMEM;
	value->pointer = data.space;
	value->number = pl_line_of(&data, PL_LINE_SIZE).position;
	return 0;
}

/* The table has added the offset of the first byte that was touched, which names the line. */
static void put_named_line(struct pl_buffer *out, const struct pl_cell *cell)
{
	const struct pl_data_space *space = cell->value.pointer;
	size_t end;

	put_bare_line(out, cell);
	end = out->size;
	pl_putc(out, ' ');
	if (space->ino)
		pl_printf(out, "of inode %" PRIu64, space->ino);
	else if (!pl_put_data_variable(out, space->image, cell->value.number))
		out->size = end;
}

/* Addresses with the top bit set are the kernel's. */
static int bare_owner_of(struct pl_key_reader *reader, struct pl_value *value, struct pl_diag *diag)
{
	value->number = address_of(reader) >> 63 ? -1 : reader->resolver->sampled->sample->id.pid;
	return 0;
}

static int named_owner_of(struct pl_key_reader *reader, struct pl_value *value,
			  struct pl_diag *diag)
{
	struct pl_data data;

	if (pl_resolve_data(reader->resolver, address_of(reader), &data))
		return -ENOMEM;
	value->number = data.space->pid;
	return 0;
}

static void put_owner(struct pl_buffer *out, const struct pl_cell *cell)
{
	if ((s64)cell->value.number == -1)
		pl_putc(out, '-');
	else
		pl_put_int(out, cell->value.number, 0);
}

/* Memory that is in no variable goes by its mapping. */
static int variable_of(struct pl_key_reader *reader, struct pl_value *value, struct pl_diag *diag)
{
	struct pl_data data;
	u64 offset;

	if (pl_resolve_data(reader->resolver, address_of(reader), &data))
		return -ENOMEM;
	value->pointer = pl_data_variable(data.space->image, address_of(reader), &offset);
	value->number = !value->pointer && *data.object != '[';
	value->pointer = value->pointer ?: data.object;
	return 0;
}

static void put_variable(struct pl_buffer *out, const struct pl_cell *cell)
{
	pl_puts(out, cell->value.number ? "[" : "");
	pl_puts_safe(out, cell->value.pointer);
	pl_puts(out, cell->value.number ? "]" : "");
}

enum {
	FUNCTION, SOURCE_LINE, INSTRUCTION, BARE_LINE, VARIABLE, NAMED_LINE, BARE_OWNER,
	NAMED_OWNER,
};

/* The table orders rows of equal weight by their text, so these need no ->compare(). */
static const struct pl_sort_key own_keys[] = {
	[FUNCTION] = {
		.name = "symbol", .title = "Symbol", .of_frame = function_of, .put = put_function,
	},
	[SOURCE_LINE] = {
		.name = "srcline", .title = "Source:Line", .flags = PL_KEY_BY_OFFSET,
		.of_frame = source_line_of, .put = put_source_line,
	},
	[INSTRUCTION] = {
		.name = "instruction", .title = "Instruction", .flags = PL_KEY_BY_OFFSET,
		.of_frame = instruction_of, .put = put_instruction,
	},
	[BARE_LINE] = {
		.name = PL_KEY_BARE_LINE, .title = "Data Cacheline", .needs = PERF_SAMPLE_ADDR,
		.of_sample = bare_line_of, .put = put_bare_line,
	},
	[VARIABLE] = {
		.name = "variable", .title = "Variable", .needs = PERF_SAMPLE_ADDR,
		.of_sample = variable_of, .put = put_variable,
	},
	[NAMED_LINE] = {
		.name = PL_KEY_NAMED_LINE, .title = "Data Cacheline", .needs = PERF_SAMPLE_ADDR,
		.of_sample = named_line_of, .put = put_named_line,
	},
	[BARE_OWNER] = {
		.name = "owner", .title = "Pid", .of_sample = bare_owner_of, .put = put_owner,
	},
	[NAMED_OWNER] = {
		.name = "owner", .title = "Pid", .of_sample = named_owner_of, .put = put_owner,
	},
};

/* The words of --sort. One without a key of its own means the report's key of that name. */
static const struct word {
	const char *text;
	const struct pl_sort_key *key;
	bool is_alias;
} words[] = {
	{ "symbol", &own_keys[FUNCTION] },
	{ "sym", &own_keys[FUNCTION], true },
	{ "function", &own_keys[FUNCTION], true },
	{ "srcline", &own_keys[SOURCE_LINE] },
	{ "instruction", &own_keys[INSTRUCTION] },
	{ "dso" },
	{ "dcacheline", &own_keys[BARE_LINE] },
	{ "cacheline", &own_keys[BARE_LINE], true },
	{ "variable", &own_keys[VARIABLE] },
	{ "symbol_daddr" },
	{ "dso_daddr" },
	{ "mem" },
	{ "snoop" },
	{ "tlb" },
	{ "comm" },
	{ "pid" },
	{ "tid" },
	{ "cpu" },
};

/* There are fewer words than an order has room for. */
static void add_key(struct pl_sort_order *order, const struct pl_sort_key *key)
{
	if (pl_sort_order_find(order, key->name) < 0)
		order->keys[order->nr++] = key;
}

static int refuse_word(const char *text, size_t size, struct pl_diag *diag)
{
	PL_SCOPED_BUFFER(known);

	for (size_t i = 0; i < ARRAY_SIZE(words); i++) {
		if (!words[i].is_alias)
			pl_printf(&known, "%s%s", i ? ", " : "", words[i].text);
	}
	return pl_fail_usage(diag, "'%.*s' is no key; choose among %s", (int)size, text,
			     pl_buffer_string(&known));
}

static int add_word(struct pl_sort_order *order, const char *text, size_t size,
		    struct pl_diag *diag)
{
	for (const struct word *word = words; word < words + ARRAY_SIZE(words); word++) {
		if (strlen(word->text) != size || strncasecmp(word->text, text, size))
			continue;
		if (!word->key)
			return pl_sort_order_add(order, word->text, diag);
		add_key(order, word->key);
		return 0;
	}
	return refuse_word(text, size, diag);
}

int pl_mem_row_keys_parse(struct pl_sort_order *order, const char *text, struct pl_diag *diag)
{
	int err;

	order->nr = 0;
	do {
		size_t size = strcspn(text, ", ");

		err = add_word(order, text, size, diag);
		text += size + strspn(text + size, ", ");
	} while (!err && *text);
	return err;
}

bool pl_mem_row_keys_are_bare(const struct pl_sort_order *order)
{
	for (size_t i = 0; i < order->nr; i++) {
		if (order->keys[i] != &own_keys[INSTRUCTION] &&
		    order->keys[i] != &own_keys[BARE_LINE])
			return false;
	}
	return true;
}

int pl_mem_row_keys_complete(struct pl_sort_order *order, bool is_bare, bool names_lines,
			     struct pl_diag *diag)
{
	int line = pl_sort_order_find(order, PL_KEY_BARE_LINE), err = 0;

	if (!order->nr)
		add_key(order, &own_keys[is_bare ? INSTRUCTION : FUNCTION]);
	if (is_bare)
		return 0;
	if (pl_frame_keys(order).nr)
		err = pl_sort_order_add(order, "dso", diag);
	if (line >= 0 && names_lines)
		order->keys[line] = &own_keys[NAMED_LINE];
	if (line >= 0)
		add_key(order, &own_keys[names_lines ? NAMED_OWNER : BARE_OWNER]);
	return err;
}

bool pl_mem_row_keys_need_address(const struct pl_sort_order *order)
{
	for (size_t i = 0; i < order->nr; i++) {
		if (order->keys[i]->needs & PERF_SAMPLE_ADDR)
			return true;
	}
	return false;
}
