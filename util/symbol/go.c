// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/cursor.h"
#include "util/symbol/go.h"

#define MAGIC_1_16	0xfffffffa
#define MAGIC_1_18	0xfffffff0
#define MAGIC_1_20	0xfffffff1

/* The 32-bit fields of a function's record, which follow its address. */
enum field { NAME, ARGUMENTS, DEFER_RETURN, SP_PROGRAM, FILE_PROGRAM, LINE_PROGRAM, NR_DATA, UNIT };

static struct pl_cursor cursor_at(const struct pl_go_table *table, u64 offset)
{
	struct pl_cursor in = pl_cursor_over(table->bytes.data + table->start,
					     table->bytes.size - table->start, table->bytes.swap);

	pl_get_bytes(&in, offset);
	return in;
}

static u64 number_at(const struct pl_go_table *table, u64 offset, size_t size)
{
	struct pl_cursor in = cursor_at(table, offset);

	return pl_get(&in, size);
}

static const char *string_at(const struct pl_go_table *table, u64 offset)
{
	struct pl_cursor in = cursor_at(table, offset);

	return pl_get_string(&in);
}

/* The list has an address and a record's offset for each function, and then the end address. */
static u64 address_of(const struct pl_go_table *table, u64 index)
{
	return table->text + number_at(table, table->functions + 2 * index * table->field_size,
				       table->field_size);
}

static u32 field_of(const struct pl_go_table *table, u64 index, enum field field)
{
	u64 record = number_at(table, table->functions + (2 * index + 1) * table->field_size,
			       table->field_size);

	return number_at(table, table->functions + record + table->field_size + 4 * field, 4);
}

/* Whether a table starts at ->start, and describes code that lies in @text. */
static bool parse_header(struct pl_go_table *table, const GElf_Shdr *text)
{
	struct pl_cursor in = cursor_at(table, 0);
	u32 magic = pl_get32(&in);
	u8 word;
	u64 end;

	if ((magic != MAGIC_1_16 && magic != MAGIC_1_18 && magic != MAGIC_1_20) || pl_get16(&in))
		return false;
	table->quantum = pl_get8(&in);
	word = pl_get8(&in);
	if (word != 4 && word != 8)
		return false;
	table->field_size = magic == MAGIC_1_16 ? word : 4;
	table->nr_functions = pl_get(&in, word);
	pl_get(&in, word);	/* the number of files */
	table->text = magic == MAGIC_1_16 ? 0 : pl_get(&in, word);
	table->names = pl_get(&in, word);
	table->units = pl_get(&in, word);
	table->files = pl_get(&in, word);
	table->programs = pl_get(&in, word);
	table->functions = pl_get(&in, word);
	if (in.failed || table->nr_functions > table->bytes.size / 8)
		return false;

	/*
	 * The start of the text may be left to the loader. It is then known only if Go's code
	 * fills the whole section, which it does unless the program has C code too.
	 */
	end = address_of(table, table->nr_functions);
	if (magic != MAGIC_1_16 && !table->text && text->sh_size - end < 64)
		table->text = text->sh_addr;
	return address_of(table, 0) >= text->sh_addr &&
	       address_of(table, table->nr_functions) - text->sh_addr <= text->sh_size;
}

int pl_go_read(struct pl_go_table *table, const struct pl_image *image)
{
	/* A system linker merges the table into the last of these. */
	static const char *const homes[] = {
		".gopclntab", ".data.rel.ro.gopclntab", ".data.rel.ro",
	};
	struct pl_section text;
	int found = 0;

	if (!pl_image_has(image, ".go.buildinfo") || !pl_image_section(image, ".text", &text))
		return 0;
	table->bytes.swap = pl_image_swap(image);
	for (size_t i = 0; !found && i < ARRAY_SIZE(homes); i++)
		found = pl_image_read_named(image, homes[i], &table->bytes);
	for (; found > 0 && table->start < table->bytes.size; table->start += 4) {
		if (parse_header(table, &text.header))
			return 0;
	}
	pl_go_free(table);
	*table = (struct pl_go_table){};
	return min(found, 0);
}

int pl_go_add_symbols(const struct pl_go_table *table, struct pl_symtab *symtab)
{
	int err = 0;

	for (u64 i = 0; !err && i < table->nr_functions; i++) {
		struct pl_symtab_entry entry = {
			.name = string_at(table, table->names + field_of(table, i, NAME)),
			.size = address_of(table, i + 1) - address_of(table, i),
			.binding = STB_GLOBAL,
		};

		if (*entry.name && entry.size)
			err = pl_symtab_add(symtab, address_of(table, i), &entry);
	}
	return err;
}

/*
 * Runs one of a function's programs, and returns the value that it gives @address; or a negative
 * one. A program is a list of pairs: a change of the value, and for how much code that holds.
 */
static s32 value_at(const struct pl_go_table *table, u64 index, enum field program, u64 address)
{
	u32 offset = field_of(table, index, program), value = -1;
	struct pl_cursor in = cursor_at(table, table->programs + offset);
	u64 end = address_of(table, index);

	for (bool first = true; offset && !in.failed; first = false) {
		u32 change = pl_get_uleb(&in);

		if (!change && !first)
			break;
		value += change & 1 ? ~(change >> 1) : change >> 1;
		end += pl_get_uleb(&in) * table->quantum;
		if (address < end)
			return value;
	}
	return -1;
}

static bool find_function(const struct pl_go_table *table, u64 address, u64 *index)
{
	*index = pl_bisect(i, table->nr_functions, address_of(table, i) > address) - 1;
	return *index < table->nr_functions && address < address_of(table, *index + 1);
}

bool pl_go_line(const struct pl_go_table *table, u64 address, struct pl_source_frame *frame)
{
	s32 file, line;
	u64 index, name;

	if (!find_function(table, address, &index))
		return false;
	file = value_at(table, index, FILE_PROGRAM, address);
	line = value_at(table, index, LINE_PROGRAM, address);
	if (file < 0 || line < 0)
		return false;
	name = number_at(table, table->units + 4 * ((u64)field_of(table, index, UNIT) + file), 4);
	*frame = (struct pl_source_frame){
		.file = string_at(table, table->files + name),
		.line = line,
	};
	return *frame->file;
}

bool pl_go_is_frameless(const struct pl_go_table *table, u64 address)
{
	u64 index;

	return find_function(table, address, &index) &&
	       !value_at(table, index, SP_PROGRAM, address);
}
