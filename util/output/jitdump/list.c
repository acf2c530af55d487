// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/text.h"
#include "util/jitdump/walk.h"
#include "util/output/flush.h"
#include "util/output/jitdump/internal.h"

#define OFFSET_COLUMNS	10
#define TIME_COLUMNS	20
#define KIND_COLUMNS	10
#define ADDRESS_COLUMNS	16
#define SIZE_COLUMNS	7

const char *pl_jitdump_record_name(u32 id)
{
	static const char *const names[] = {
		[JITDUMP_LOAD] = "load",
		[JITDUMP_MOVE] = "move",
		[JITDUMP_DEBUG_INFO] = "debug_info",
		[JITDUMP_CLOSE] = "close",
		[JITDUMP_UNWINDING] = "unwinding",
	};

	if (id == JITDUMP_INLINES)
		return "inlines";
	return id < ARRAY_SIZE(names) ? names[id] : "unknown";
}

static bool counts_ticks(const struct pl_jitdump *dump)
{
	return dump->header.flags == JITDUMP_FLAG_ARCH_TIMESTAMP;
}

static void put_header(struct pl_buffer *out, const struct pl_jitdump *dump)
{
	const struct jitdump_wire_header *header = &dump->header;

	pl_printf(out, "# version    : %u\n", header->version);
	pl_printf(out, "# byte order : %s-endian\n",
		  pl_is_big_endian(dump->swap) ? "big" : "little");
	pl_printf(out, "# header size: %u\n", header->total_size);
	pl_printf(out, "# ELF machine: %u\n", header->elf_mach);
	pl_printf(out, "# pid        : %u\n", header->pid);
	pl_printf(out, "# timestamp  : %" PRIu64 "\n", header->timestamp);
	pl_printf(out, "# flags      : %#" PRIx64 "%s\n#\n", header->flags,
		  counts_ticks(dump) ? " (times are the architecture's counter)" : "");
	pl_printf(out, "#%*s %*s %-*s %*s %*s name\n", OFFSET_COLUMNS - 1, "offset", TIME_COLUMNS,
		  "time", KIND_COLUMNS, "record", ADDRESS_COLUMNS, "address", SIZE_COLUMNS, "size");
}

/* The offset, the time and the kind. */
static void put_prefix(struct pl_buffer *out, const struct pl_jit_walk *walk)
{
	u64 time = walk->record.prefix.timestamp;
	size_t start = out->size;

	pl_puts(out, "0x");
	pl_put_hex(out, walk->record.offset, 0, ' ');
	pl_pad(out, start, OFFSET_COLUMNS);
	pl_putc(out, ' ');
	if (counts_ticks(&walk->dump)) {
		pl_put_dec(out, time, TIME_COLUMNS, ' ');
	} else {
		pl_put_dec(out, time / NSEC_PER_SEC, TIME_COLUMNS - 10, ' ');
		pl_putc(out, '.');
		pl_put_dec(out, time % NSEC_PER_SEC, 9, '0');
	}
	pl_putc(out, ' ');
	pl_puts(out, pl_jitdump_record_name(walk->record.prefix.id));
}

static void put_code(struct pl_buffer *out, u32 id, u64 addr, u64 size, const char *name)
{
	pl_put_fill(out, ' ', KIND_COLUMNS + 1 - strlen(pl_jitdump_record_name(id)));
	pl_put_hex(out, addr, ADDRESS_COLUMNS, ' ');
	pl_putc(out, ' ');
	pl_put_dec(out, size, SIZE_COLUMNS, ' ');
	pl_putc(out, ' ');
	pl_puts_safe(out, name ?: "[unknown]");
}

static void put_record(struct pl_buffer *out, const struct pl_jit_walk *walk)
{
	const struct pl_jit_record *record = &walk->record;
	const struct pl_jit_code *code = &walk->code;
	u32 id = record->prefix.id;

	put_prefix(out, walk);
	switch (id) {
	case JITDUMP_LOAD:
		put_code(out, id, code->addr, code->size, code->name);
		break;
	case JITDUMP_MOVE:
		put_code(out, id, record->move.new_code_addr, record->move.code_size, code->name);
		pl_printf(out, " (from %" PRIx64 ")", record->move.old_code_addr);
		break;
	case JITDUMP_DEBUG_INFO:
		put_code(out, id, record->debug_info.code_addr, record->debug_info.nr_entry,
			 walk->name);
		break;
	case JITDUMP_INLINES:
		put_code(out, id, record->inlines.code_addr, record->inlines.nr_ranges, walk->name);
		break;
	case JITDUMP_UNWINDING:
		put_code(out, id, code->addr, record->unwinding.unwinding_size, code->name);
		break;
	case JITDUMP_CLOSE:
		break;
	default:
		pl_printf(out, " (id %u, %u bytes)", id, record->prefix.total_size);
	}
	pl_putc(out, '\n');
}

static void put_row_address(struct pl_buffer *out, u64 addr)
{
	pl_put_hex(out, addr, OFFSET_COLUMNS + TIME_COLUMNS + KIND_COLUMNS + ADDRESS_COLUMNS + 3,
		   ' ');
	pl_put_fill(out, ' ', SIZE_COLUMNS + 4);
}

static void put_line(struct pl_buffer *out, const char *file, u32 line, u32 column)
{
	pl_puts_safe(out, file);
	pl_putc(out, ':');
	pl_put_dec(out, line, 0, ' ');
	if (column) {
		pl_putc(out, ':');
		pl_put_dec(out, column, 0, ' ');
	}
}

static void put_row(struct pl_buffer *out, const struct pl_jit_line *row)
{
	put_row_address(out, row->addr);
	put_line(out, row->file, row->line, row->discrim);
	pl_putc(out, '\n');
}

static void put_range(struct pl_buffer *out, const struct pl_jit_walk *walk,
		      const struct pl_keyed *range)
{
	const struct pl_jit_site *site = &walk->inlines.sites.at[range->value];

	put_row_address(out, walk->record.inlines.code_addr + range->key);
	for (; site; site = pl_jit_site_caller(&walk->inlines, site)) {
		pl_puts_safe(out, site->function);
		pl_puts(out, " (");
		put_line(out, site->file ?: "??", site->line, site->column);
		pl_puts(out, site->caller < 0 ? ")\n" : ") in ");
	}
}

static int print_record(const struct pl_jit_walk *walk, struct pl_outfile *out,
			struct pl_buffer *text, struct pl_diag *diag)
{
	int err;

	put_record(text, walk);
	err = pl_flush_if_full(out, text, diag);
	if (!diag->verbose)
		return err;
	for (size_t i = 0; !err && i < walk->lines.rows.nr; i++) {
		put_row(text, &walk->lines.rows.at[i]);
		err = pl_flush_if_full(out, text, diag);
	}
	for (size_t i = 0; !err && i < walk->inlines.ranges.nr; i++) {
		put_range(text, walk, &walk->inlines.ranges.at[i]);
		err = pl_flush_if_full(out, text, diag);
	}
	return err;
}

int pl_jitdump_print_list(const char *path, struct pl_outfile *out, struct pl_diag *diag)
{
	PL_SCOPED_JIT_WALK(walk);
	PL_SCOPED_BUFFER(text);
	int ret = pl_jit_walk_open(&walk, path, diag);

	if (ret)
		return ret;
	put_header(&text, &walk.dump);
	while (!ret && (ret = pl_jit_walk_next(&walk, diag)) > 0)
		ret = print_record(&walk, out, &text, diag);
	ret = ret ?: pl_outfile_flush(out, &text, diag);
	pl_jitdump_warn(path, &walk.dump.findings, diag);
	return ret;
}
