// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/text.h"
#include "util/output/mem/sharing.h"
#include "util/output/report/options.h"
#include "util/sample/describe.h"

/* A line has at most this many rows, which are those with the most cycles. */
#define MAX_ROWS	16
#define INDENT		"#         "

enum { DATA, CPUS, THREAD, CODE, NR_NAMES };

static bool is_shared(const struct pl_lines *lines, const struct pl_line *line)
{
	const struct pl_access *first = &lines->accesses.at[line->first_access];
	s32 cpu = lines->cpus.at[first->first_cpu].key.cpu;

	for (const struct pl_access *access = first; access < first + line->nr_accesses; access++) {
		if (access->key.tid != first->key.tid || access->nr_cpus > 1 ||
		    lines->cpus.at[access->first_cpu].key.cpu != cpu)
			return true;
	}
	return false;
}

static u64 cycles_of(const struct pl_access *access)
{
	u64 cycles = 0;

	for (int i = 0; i < PL_NR_ACCESS_CLASSES; i++)
		cycles += access->sums.cycles[i];
	return cycles;
}

static void put_name(struct pl_buffer *out, const struct pl_lines *lines,
		     const struct pl_access *access, int column)
{
	const struct pl_line *line = pl_table_at(&lines->lines, access->key.line);
	const struct pl_frame *frame = access->frame;
	u64 address = line->address + access->key.offset;
	struct pl_range_list list = { .out = out };

	switch (column) {
	case DATA:
		if (!pl_put_data_variable(out, line->id.space->image, address))
			pl_printf(out, "%#" PRIx64, address);
		break;
	case CPUS:
		for (u32 i = access->first_cpu; i < access->first_cpu + access->nr_cpus; i++) {
			s32 cpu = lines->cpus.at[i].key.cpu;

			if (cpu >= 0)
				pl_range_list_add(&list, cpu, cpu);
		}
		pl_puts(out, list.open ? "" : "-");
		pl_range_list_end(&list);
		break;
	case THREAD:
		pl_printf(out, "%d:", access->key.tid);
		pl_puts_safe(out, access->comm);
		break;
	default:
		if (frame->symbol) {
			pl_puts_safe(out, frame->symbol->name);
			pl_printf(out, "+0x%" PRIx64, frame->offset);
		} else {
			pl_printf(out, "%#" PRIx64, access->key.ip);
		}
	}
}

/* Without @access, this prints the titles. It also widens @widths to what it printed. */
static void put_row(struct pl_buffer *out, const struct pl_lines *lines,
		    const struct pl_access *access, size_t widths[NR_NAMES])
{
	static const char *const titles[NR_NAMES] = {
		[DATA] = "Data", [CPUS] = "CPUs", [THREAD] = "Thread", [CODE] = "Code",
	};

	if (access) {
		const u64 *counts = access->sums.counts.of;

		pl_printf(out, INDENT "  0x%02x %8" PRIu64 " %8" PRIu64 " %8.1f",
			  access->key.offset,
			  counts[PL_LC_LOADS], counts[PL_LC_STORES],
			  cycles_of(access) / (double)counts[PL_LC_RECORDS]);
	} else {
		pl_puts(out, INDENT "Offset    Loads   Stores Mean-lat");
	}
	for (int i = 0; i < NR_NAMES; i++) {
		size_t start;

		pl_puts(out, "  ");
		start = out->size;
		if (access)
			put_name(out, lines, access, i);
		else
			pl_puts(out, titles[i]);
		widths[i] = max(widths[i], min(out->size - start, PL_MAX_COLUMN_WIDTH));
		if (i != CODE)
			pl_pad(out, start, -(int)widths[i]);
	}
	pl_putc(out, '\n');
}

static int compare_values(const void *left, const void *right)
{
	const struct pl_keyed *a = left, *b = right;

	return cmp_int(a->value, b->value);
}

int pl_put_sharing(struct pl_buffer *out, const struct pl_lines *lines, u32 number)
{
	const struct pl_line *line = pl_table_at(&lines->lines, number);
	size_t widths[NR_NAMES] = {}, start = out->size;
	PL_SCOPED_VEC(struct pl_keyed, shown);

	if (!line->nr_accesses || !is_shared(lines, line))
		return 0;
	for (u32 i = line->first_access; i < line->first_access + line->nr_accesses; i++) {
		struct pl_keyed entry = { .key = ~cycles_of(&lines->accesses.at[i]), .value = i };

		if (pl_vec_push(&shown, entry))
			return -ENOMEM;
	}
	if (pl_sort_keyed(shown.at, shown.nr))
		return -ENOMEM;
	shown.nr = min(shown.nr, MAX_ROWS);
	pl_vec_sort(&shown, compare_values);

	/* The first round only finds the widths. */
	for (int round = 0; round < 2; round++) {
		out->size = start;
		put_row(out, lines, NULL, widths);
		pl_vec_for_each(entry, &shown)
			put_row(out, lines, &lines->accesses.at[entry->value], widths);
	}
	if (shown.nr < line->nr_accesses)
		pl_printf(out, INDENT "... and %zu more, with fewer cycles\n",
			  line->nr_accesses - shown.nr);
	return 0;
}
