// SPDX-License-Identifier: GPL-2.0-only
#include <dwarf.h>

#include "util/base/text.h"
#include "util/symbol/dwarf/line-table.h"

#define ROWS_PER_MARK 64

struct header {
	struct pl_dwarf_format format;
	u8 instruction_size, line_range, opcode_base;
	s8 line_base;
	const u8 *nr_operands;		/* of each standard opcode, from 1 on */
	struct pl_cursor names, program;
	u64 end;			/* in the section */
};

struct row {
	u64 address;
	u32 file, line;
};

/* A row, from which the program can be resumed. Its address starts a range. */
struct mark {
	const u8 *next;
	u32 file, line;
};

struct name {
	const char *text;
	u64 folder;
	char *path;		/* made when it is first asked for */
};

struct names {
	PL_VEC(struct name) list;
};

struct pl_line_table {
	struct pl_dwarf_file *file;
	struct header header;
	const char *folder;
	struct names folders, files;
	bool is_indexed;
	struct pl_dwarf_ranges ranges;	/* their owners are numbers of marks */
	PL_VEC(struct mark) marks;
};

enum outcome { ROW, END_OF_SEQUENCE, END_OF_PROGRAM };

static const struct row first_row = { .file = 1, .line = 1 };

static bool read_header(struct pl_dwarf_file *file, u64 offset, struct header *header)
{
	struct pl_cursor in = pl_dwarf_view(file, PL_DEBUG_LINE, offset, 12);
	struct pl_dwarf_format *format = &header->format;
	u64 length = pl_dwarf_get_length(&in, &format->offset_size);

	offset += pl_cursor_offset(&in);
	header->end = pl_add_saturating(offset, length);
	in = pl_dwarf_view(file, PL_DEBUG_LINE, offset, length);
	format->version = pl_get16(&in);
	format->address_size = 8;	/* no name has an address, and the program states sizes */
	if (format->version >= 5)
		pl_get_bytes(&in, 2);
	length = pl_get(&in, format->offset_size);
	header->program = in;
	pl_get_bytes(&header->program, length);

	header->instruction_size = pl_get8(&in);
	if (format->version >= 4)
		pl_get_bytes(&in, 1);	/* operations per instruction, which only Itanium has */
	pl_get_bytes(&in, 1);		/* whether rows start statements */
	header->line_base = pl_get8(&in);
	header->line_range = pl_get8(&in);
	header->opcode_base = pl_get8(&in);
	header->nr_operands = pl_get_bytes(&in, header->opcode_base - 1);
	header->names = in;
	return !in.failed && format->version >= 2 && format->version <= 5 && header->line_range;
}

/* Returns whether the sequence ends. */
static bool run_extended(struct pl_cursor *in, struct row *row)
{
	u64 size = pl_dwarf_get_uleb(in);
	const u8 *bytes = pl_get_bytes(in, size);

	if (!bytes || !size)
		return false;
	if (*bytes == DW_LNE_set_address && (size == 5 || size == 9))
		row->address = pl_load(bytes + 1, size - 1, in->swap);
	return *bytes == DW_LNE_end_sequence;
}

/* Runs the program until it emits a row. */
static enum outcome run(const struct header *header, struct pl_cursor *in, struct row *row)
{
	while (pl_cursor_left(in)) {
		u8 op = *in->pos++;

		if (op >= header->opcode_base) {
			op -= header->opcode_base;
			row->address += op / header->line_range * header->instruction_size;
			row->line += header->line_base + op % header->line_range;
			return ROW;
		}
		switch (op) {
		case 0:
			if (run_extended(in, row))
				return END_OF_SEQUENCE;
			break;
		case DW_LNS_copy:
			return ROW;
		case DW_LNS_advance_pc:
			row->address += pl_dwarf_get_uleb(in) * header->instruction_size;
			break;
		case DW_LNS_advance_line:
			row->line += (u32)pl_get_sleb(in);
			break;
		case DW_LNS_set_file:
			row->file = pl_dwarf_get_uleb(in);
			break;
		case DW_LNS_const_add_pc:
			row->address += (255 - header->opcode_base) / header->line_range *
					header->instruction_size;
			break;
		case DW_LNS_fixed_advance_pc:
			row->address += pl_get16(in);
			break;
		default:
			for (u8 i = 0; i < header->nr_operands[op - 1]; i++)
				pl_dwarf_get_uleb(in);
		}
	}
	return END_OF_PROGRAM;
}

/* Runs the rest of the sequence that begins with @row, and marks it. */
static void mark_sequence(struct pl_line_table *table, struct pl_cursor *in, struct row row)
{
	enum outcome outcome = ROW;

	while (outcome == ROW) {
		struct mark mark = { .next = in->pos, .file = row.file, .line = row.line };
		u64 start = row.address, end = start;

		/* A row that goes backwards, as in some of perf's JIT files, gets a mark too. */
		for (int i = 0; outcome == ROW && i < ROWS_PER_MARK; i++) {
			outcome = run(&table->header, in, &row);
			if (outcome == END_OF_PROGRAM || row.address < end)
				break;
			end = row.address;
		}
		if (!pl_dwarf_allocated(table->file->status, pl_vec_push(&table->marks, mark)))
			return;
		pl_dwarf_add_range(&table->ranges, start, end, table->marks.nr - 1);
	}
}

static u64 skip_sequence(const struct header *header, struct pl_cursor *in, struct row row)
{
	while (run(header, in, &row) == ROW)
		continue;
	return row.address;
}

static void index_rows(struct pl_line_table *table)
{
	const struct pl_layout *code = table->ranges.code;
	struct pl_cursor in = table->header.program;

	/* Only the start of a sequence tells whether it was discarded. */
	table->ranges.code = NULL;
	while (pl_cursor_left(&in)) {
		struct row row = first_row;

		if (run(&table->header, &in, &row) != ROW)
			continue;
		if (!code || pl_layout_is_code(code, row.address))
			mark_sequence(table, &in, row);
		else
			skip_sequence(&table->header, &in, row);
	}
	pl_dwarf_sort_ranges(&table->ranges);
	table->is_indexed = true;
}

bool pl_line_table_find(struct pl_line_table *table, u64 address, u32 *file, u32 *line)
{
	struct pl_cursor in = table->header.program;
	const struct pl_dwarf_range *range;
	const struct mark *mark;
	struct row row;

	if (!table->is_indexed)
		index_rows(table);
	range = pl_dwarf_find_range(&table->ranges, address);
	if (!range)
		return false;
	mark = &table->marks.at[range->owner];
	in.pos = mark->next;
	row = (struct row){ .address = range->start, .file = mark->file, .line = mark->line };
	do {
		*file = row.file;
		*line = row.line;
	} while (run(&table->header, &in, &row) == ROW && row.address <= address);
	return true;
}

bool pl_dwarf_add_line_ranges(struct pl_dwarf_ranges *ranges, struct pl_dwarf_file *file)
{
	struct header header;

	for (u64 offset = 0; offset < pl_dwarf_size(file, PL_DEBUG_LINE); offset = header.end) {
		if (!read_header(file, offset, &header) || header.format.version < 5)
			return false;
		while (pl_cursor_left(&header.program)) {
			struct row row = first_row;

			if (run(&header, &header.program, &row) == ROW)
				pl_dwarf_add_range(ranges, row.address,
						   skip_sequence(&header, &header.program, row),
						   offset);
		}
	}
	return true;
}

static bool add_name(struct pl_line_table *table, struct names *names, const char *text, u64 folder)
{
	struct name name = { .text = text, .folder = folder };

	return pl_dwarf_allocated(table->file->status, pl_vec_push(&names->list, name));
}

/* Before DWARF 5, folders and files count from 1, and each list ends in an empty name. */
static void read_old_names(struct pl_line_table *table, struct pl_cursor *in)
{
	bool has_room = add_name(table, &table->folders, table->folder, 0) &&
			add_name(table, &table->files, NULL, 0);
	const char *text;

	while (has_room && *(text = pl_get_string(in)))
		has_room = add_name(table, &table->folders, text, 0);
	while (has_room && *(text = pl_get_string(in))) {
		has_room = add_name(table, &table->files, text, pl_get_uleb(in));
		pl_get_uleb(in);	/* the file's time */
		pl_get_uleb(in);	/* and its size */
	}
}

static const char *text_of(struct pl_dwarf_file *file, struct pl_dwarf_value value)
{
	if (value.form == DW_FORM_line_strp)
		return pl_dwarf_string(file, PL_DEBUG_LINE_STR, value.number);
	if (value.form == DW_FORM_strp)
		return pl_dwarf_string(file, PL_DEBUG_STR, value.number);
	return value.form == DW_FORM_string ? value.text : NULL;
}

/* From DWARF 5 on, a list begins with the meaning and the form of each of its columns. */
static void read_names(struct pl_line_table *table, struct pl_cursor *in, struct names *names)
{
	u8 nr_columns = pl_get8(in);
	struct pl_cursor columns = *in;

	for (int i = 0; i < 2 * nr_columns; i++)
		pl_get_uleb(in);
	for (u64 nr = pl_get_uleb(in); nr; nr--) {
		struct pl_cursor column = columns;
		const u8 *start = in->pos;
		struct name name = {};

		for (int i = 0; i < nr_columns; i++) {
			u64 meaning = pl_get_uleb(&column), form = pl_get_uleb(&column);
			struct pl_dwarf_value value;

			value = pl_dwarf_get_value(in, form, &table->header.format);
			if (meaning == DW_LNCT_path)
				name.text = text_of(table->file, value);
			else if (meaning == DW_LNCT_directory_index)
				name.folder = value.number;
		}
		if (in->failed || in->pos == start ||
		    !add_name(table, names, name.text, name.folder))
			return;
	}
}

struct pl_line_table *pl_line_table_new(struct pl_dwarf_file *file, u64 offset,
					const struct pl_layout *code, const char *folder)
{
	struct pl_line_table *table = malloc(sizeof(*table));

	if (!table) {
		file->status->out_of_memory = true;
		return NULL;
	}
	*table = (struct pl_line_table){
		.file = file,
		.folder = folder,
		.ranges = { .code = code, .status = file->status },
	};
	if (!read_header(file, offset, &table->header)) {
		free(table);
		return NULL;
	}
	if (table->header.format.version < 5) {
		read_old_names(table, &table->header.names);
		return table;
	}
	read_names(table, &table->header.names, &table->folders);
	read_names(table, &table->header.names, &table->files);
	if (!folder && table->folders.list.nr)
		table->folder = table->folders.list.at[0].text;
	return table;
}

void pl_line_table_free(struct pl_line_table *table)
{
	if (!table)
		return;
	pl_vec_for_each(name, &table->files.list)
		free(name->path);
	pl_vec_free(&table->files.list);
	pl_vec_free(&table->folders.list);
	pl_vec_free(&table->ranges.list);
	pl_vec_free(&table->marks);
	free(table);
}

static char *join_path(const struct pl_line_table *table, const struct name *name)
{
	const char *folder = NULL, *base = table->folder;
	char *path __autofree = NULL;

	if (*name->text != '/' && name->folder < table->folders.list.nr)
		folder = table->folders.list.at[name->folder].text;
	path = folder ? pl_format("%s/%s", folder, name->text) : strdup(name->text);
	if (!path)
		return NULL;
	if (*path == '/' || !base || !*base || pl_starts_with(path, base))
		return strdup(path);
	return pl_format("%s/%s", base, path);
}

const char *pl_line_table_path(struct pl_line_table *table, u64 file)
{
	struct name *name = file < table->files.list.nr ? &table->files.list.at[file] : NULL;

	if (!name || !name->text)
		return NULL;
	if (!name->path)
		name->path = join_path(table, name);
	table->file->status->out_of_memory |= !name->path;
	return name->path;
}
