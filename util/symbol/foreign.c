// SPDX-License-Identifier: GPL-2.0-only
/*
 * The symbols that Android's simpleperf and OpenHarmony's hiperf put into a recording. Each lists,
 * for every file, the symbols that were hit, by their addresses in the file, and one pair of an
 * address and an offset by which a place becomes an address.
 */
#include "util/symbol/foreign.h"
#include "util/symbol/internal.h"

enum {
	SIMPLEPERF_FILE		= 128,
	SIMPLEPERF_FILE2	= 132,	/* the same, as protocol buffers */
	HIPERF_FILES_SYMBOL	= 192,
};

enum { SIMPLEPERF_KERNEL, SIMPLEPERF_MODULE, SIMPLEPERF_ELF, SIMPLEPERF_DEX, SIMPLEPERF_MAP };
enum { HIPERF_KERNEL, HIPERF_MODULE, HIPERF_ELF };

#define UNKNOWN_OFFSET UINT64_MAX
/* hiperf gives the kernel's symbols no size. One reaches to the next, but no further than this. */
#define MAX_UNSIZED (64 * 1024)

struct parser {
	struct pl_stored_dsos *stored;
	pl_code_offset_fn code_offset;
	const void *context;
	bool is_arm, is_starved;
	/* The file at hand. */
	struct pl_answers answers;
	u32 type;
	u64 address, offset;	/* of its code */
};

static void add_symbol(struct parser *parser, u64 start, u32 size, const char *name)
{
	struct pl_stored_symbol symbol = {
		.start = start,
		.size = size,
		.name.raw = name,
		.linkage_name = name,
	};

	if (*name && pl_vec_push(&parser->answers.symbols, symbol))
		parser->is_starved = true;
}

static int compare_symbols(const void *left, const void *right)
{
	const struct pl_stored_symbol *a = left, *b = right;

	return cmp_int(a->start, b->start) ?: strcmp(a->name.raw, b->name.raw);
}

/* Keeps the file at hand if it is @is_usable, and starts the next. */
static void finish_file(struct parser *parser, enum pl_dso_kind kind, bool is_usable)
{
	struct pl_answers *answers = &parser->answers;

	answers->is_foreign = true;
	answers->kind = kind;
	pl_vec_sort(&answers->symbols, compare_symbols);
	pl_vec_for_each(symbol, &answers->symbols) {
		u64 room = UINT64_MAX - symbol->start;

		if (symbol < pl_vec_last(&answers->symbols))
			room = symbol[1].start - symbol->start;
		if (!symbol->size)
			symbol->size = min(room, MAX_UNSIZED);
		symbol->sole_size = min(room, symbol->size);
	}
	is_usable = is_usable && answers->path && answers->symbols.nr;
	if (is_usable && pl_vec_push(&parser->stored->all, *answers)) {
		parser->is_starved = true;
		is_usable = false;
	}
	if (!is_usable)
		pl_answers_free(answers);
	*answers = (struct pl_answers){};
}

static void finish_simpleperf_file(struct parser *parser, bool is_whole)
{
	struct pl_answers *answers = &parser->answers;
	u64 offset = parser->offset;

	/* An older simpleperf kept no offset, and meant the address of the mapping's start. */
	if (parser->type == SIMPLEPERF_ELF && is_whole && answers->path) {
		if (offset == UNKNOWN_OFFSET)
			offset = parser->code_offset(parser->context, answers->path);
		answers->bias = parser->address - offset;
	}
	/* A module's symbols are the kernel's addresses, unless they came from its file. */
	if (parser->type == SIMPLEPERF_KERNEL)
		finish_file(parser, PL_DSO_KERNEL, is_whole);
	else if (parser->type == SIMPLEPERF_MODULE)
		finish_file(parser, PL_DSO_MODULE, is_whole);
	else
		finish_file(parser, PL_DSO_USER, is_whole && parser->type <= SIMPLEPERF_DEX);
}

static void parse_file(struct parser *parser, struct pl_cursor *in)
{
	parser->answers.path = pl_get_string(in);
	parser->type = pl_get32(in);
	parser->address = pl_get64(in);
	for (u32 nr = pl_get32(in); nr && !in->failed; nr--) {
		u64 start = pl_get64(in);
		u32 size = pl_get32(in);

		add_symbol(parser, start, size, pl_get_string(in));
	}
	if (parser->type == SIMPLEPERF_ELF && pl_cursor_left(in))
		parser->offset = pl_get64(in);
}

enum { WIRE_VARINT, WIRE_64_BITS, WIRE_BYTES, WIRE_32_BITS = 5 };

/* A field of a protocol buffer has either a value or contents. */
struct field {
	u64 number, value;
	struct pl_cursor contents;
};

static bool next_field(struct pl_cursor *in, struct field *field)
{
	const u8 *data = NULL;
	u64 tag, size = 0;

	if (!pl_cursor_left(in))
		return false;
	tag = pl_get_uleb(in);
	*field = (struct field){ .number = tag >> 3 };
	switch (tag & 7) {
	case WIRE_VARINT:
		field->value = pl_get_uleb(in);
		break;
	case WIRE_64_BITS:
		pl_get_bytes(in, 8);
		break;
	case WIRE_BYTES:
		size = pl_get_uleb(in);
		data = pl_get_bytes(in, size);
		break;
	case WIRE_32_BITS:
		pl_get_bytes(in, 4);
		break;
	default:
		pl_cursor_fail(in);
	}
	field->contents = pl_cursor_over(data, data ? size : 0, false);
	return !in->failed;
}

/* Such strings have no NUL. Their copies take less room than the message, which is reserved. */
static const char *copy_text(struct parser *parser, const struct field *field)
{
	struct pl_buffer *bytes = &parser->answers.bytes;
	size_t start = bytes->size;

	pl_put_bytes(bytes, field->contents.pos, pl_cursor_left(&field->contents));
	pl_put8(bytes, 0);
	return (const char *)bytes->data + start;
}

enum { FILE_PATH = 1, FILE_TYPE, FILE_ADDRESS, FILE_SYMBOL, FILE_DEX, FILE_ELF };
enum { SYMBOL_START = 1, SYMBOL_SIZE, SYMBOL_NAME };
enum { ELF_OFFSET = 1 };

static void parse_symbol_message(struct parser *parser, struct pl_cursor *in)
{
	u64 start = 0, size = 0;
	const char *name = "";
	struct field field;

	while (next_field(in, &field)) {
		if (field.number == SYMBOL_START)
			start = field.value;
		else if (field.number == SYMBOL_SIZE)
			size = field.value;
		else if (field.number == SYMBOL_NAME)
			name = copy_text(parser, &field);
	}
	add_symbol(parser, start, size, name);
}

static void parse_file_message(struct parser *parser, struct pl_cursor *in)
{
	struct field field, inner;

	if (!pl_buffer_room(&parser->answers.bytes, pl_cursor_left(in))) {
		parser->is_starved = true;
		return;
	}
	while (next_field(in, &field)) {
		switch (field.number) {
		case FILE_PATH:
			parser->answers.path = copy_text(parser, &field);
			break;
		case FILE_TYPE:
			parser->type = field.value;
			break;
		case FILE_ADDRESS:
			parser->address = field.value;
			break;
		case FILE_SYMBOL:
			parse_symbol_message(parser, &field.contents);
			break;
		case FILE_ELF:
			/* A field whose value is 0 is left out. */
			parser->offset = 0;
			while (next_field(&field.contents, &inner)) {
				if (inner.number == ELF_OFFSET)
					parser->offset = inner.value;
			}
			break;
		default:
			break;
		}
		if (field.contents.failed)
			pl_cursor_fail(in);
	}
}

static void parse_simpleperf(struct parser *parser, struct pl_cursor *in, unsigned int id)
{
	while (pl_cursor_left(in)) {
		u32 size = pl_get32(in);
		const u8 *data = pl_get_bytes(in, size);
		struct pl_cursor file = pl_cursor_over(data, data ? size : 0, in->swap);

		parser->type = 0;
		parser->address = 0;
		parser->offset = UNKNOWN_OFFSET;
		if (id == SIMPLEPERF_FILE)
			parse_file(parser, &file);
		else
			parse_file_message(parser, &file);
		finish_simpleperf_file(parser, !file.failed);
		if (file.failed)
			pl_cursor_fail(in);
	}
}

/* A size that counts the NUL, and then the text. */
static const char *get_sized_string(struct pl_cursor *in)
{
	u32 size = pl_get32(in);
	const u8 *text = pl_get_bytes(in, size);

	if (text && size && !text[size - 1])
		return (const char *)text;
	pl_cursor_fail(in);
	return "";
}

static void parse_hiperf_file(struct parser *parser, struct pl_cursor *in)
{
	u64 address, offset;
	u32 type;

	parser->answers.path = get_sized_string(in);
	type = pl_get32(in);
	address = pl_get64(in);
	offset = pl_get64(in);
	get_sized_string(in);	/* the build id, as text */
	for (u32 nr = pl_get32(in); nr && !in->failed; nr--) {
		u64 start = pl_get64(in);
		u32 size = pl_get32(in);

		/* Bit 0 of a function's address marks Thumb code on 32-bit Arm. */
		if (type == HIPERF_ELF && parser->is_arm)
			start &= ~1ULL;
		add_symbol(parser, start, size, get_sized_string(in));
	}
	if (type == HIPERF_ELF)
		parser->answers.bias = address - offset;
	if (type == HIPERF_KERNEL)
		finish_file(parser, PL_DSO_KERNEL, !in->failed);
	else
		finish_file(parser, PL_DSO_USER, !in->failed && type == HIPERF_ELF);
}

int pl_read_foreign_symbols(struct pl_stored_dsos *stored, const struct pl_header *header,
			    const char *path, pl_code_offset_fn code_offset, const void *context,
			    struct pl_diag *diag)
{
	static const unsigned int ids[] = {
		SIMPLEPERF_FILE, SIMPLEPERF_FILE2, HIPERF_FILES_SYMBOL,
	};
	const char *arch = pl_header_string(header, HEADER_ARCH) ?: "";
	struct parser parser = {
		.stored = stored,
		.code_offset = code_offset,
		.context = context,
		.is_arm = pl_starts_with(arch, "arm") || pl_starts_with(arch, "aarch64"),
	};

	for (size_t i = 0; i < ARRAY_SIZE(ids); i++) {
		struct pl_cursor in = pl_header_feature(header, ids[i]).in;
		bool is_hiperf = ids[i] == HIPERF_FILES_SYMBOL;

		if (!pl_cursor_left(&in))
			continue;
		if (is_hiperf) {
			for (u32 nr = pl_get32(&in); nr && !in.failed; nr--)
				parse_hiperf_file(&parser, &in);
		} else {
			parse_simpleperf(&parser, &in, ids[i]);
		}
		if (parser.is_starved)
			return -ENOMEM;
		if (in.failed)
			return pl_fail_damage_at(diag, path,
						 header->features[ids[i]].offset +
						 pl_cursor_offset(&in),
						 "the symbols that %s embedded are damaged from here on; copy the file again",
						 is_hiperf ? "hiperf" : "simpleperf");
	}
	return 0;
}
