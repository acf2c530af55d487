// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/text.h"
#include "util/output/mem/c2c-columns.h"
#include "util/sample/describe.h"

/* With one level of detail, each node has a column of this width, used or not. */
#define NODE_WIDTH 21

static const struct pl_access_sums *sums_of(const struct pl_c2c_row *row)
{
	return row->access ? &row->access->sums : &row->line->sums;
}

static void put_hex(struct pl_buffer *out, u64 value)
{
	pl_puts(out, "0x");
	pl_put_hex(out, value, 0, ' ');
}

static void put_nothing(struct pl_buffer *out, struct pl_c2c_row *row, u32 unused)
{
}

static void put_count(struct pl_buffer *out, struct pl_c2c_row *row, u32 set)
{
	pl_put_dec(out, pl_level_sum(&sums_of(row)->counts, set), 0, ' ');
}

/* An access's share of its line, or a line's share of the snoops that rank the lines. */
static void put_share(struct pl_buffer *out, struct pl_c2c_row *row, u32 set)
{
	const struct pl_level_counts *whole = row->access ? &row->line->sums.counts :
							    &row->c2c->total;

	set = set ?: row->c2c->lines.snoops;
	pl_printf(out, "%.2f%%",
		  pl_percent(pl_level_sum(&sums_of(row)->counts, set), pl_level_sum(whole, set)));
}

static void put_mean(struct pl_buffer *out, struct pl_c2c_row *row, u32 class)
{
	const struct pl_access_sums *sums = sums_of(row);

	pl_printf(out, "%.0f", sums->nr[class] ? (double)sums->cycles[class] / sums->nr[class] : 0);
}

static void put_index(struct pl_buffer *out, struct pl_c2c_row *row, u32 unused)
{
	pl_put_dec(out, pl_table_number(&row->c2c->lines.lines, row->line), 0, ' ');
}

static void put_address(struct pl_buffer *out, struct pl_c2c_row *row, u32 unused)
{
	put_hex(out, row->access ? row->access->key.offset : row->line->address);
}

static void put_memory_nodes(struct pl_buffer *out, struct pl_c2c_row *row, u32 unused)
{
	u64 nodes = sums_of(row)->memory_nodes;
	struct pl_range_list list = { .out = out };

	pl_puts(out, nodes ? "" : "N/A");
	for (; nodes; nodes &= nodes - 1)
		pl_range_list_add(&list, __builtin_ctzll(nodes), __builtin_ctzll(nodes));
	pl_range_list_end(&list);
}

static void put_nr_physical(struct pl_buffer *out, struct pl_c2c_row *row, u32 unused)
{
	pl_put_dec(out, sums_of(row)->nr_physical, 0, ' ');
}

static void put_pid(struct pl_buffer *out, struct pl_c2c_row *row, u32 unused)
{
	pl_put_int(out, row->access->key.pid, 0);
}

static void put_thread(struct pl_buffer *out, struct pl_c2c_row *row, u32 unused)
{
	pl_printf(out, "%7d:", row->access->key.tid);
	pl_puts_safe(out, row->access->comm);
}

static void put_ip(struct pl_buffer *out, struct pl_c2c_row *row, u32 unused)
{
	put_hex(out, row->access->key.ip);
}

static const struct pl_access_cpu *cpus_of(const struct pl_c2c_row *row)
{
	return &row->c2c->lines.cpus.at[row->access->first_cpu];
}

static void put_nr_cpus(struct pl_buffer *out, struct pl_c2c_row *row, u32 unused)
{
	pl_put_dec(out, row->access->nr_cpus - (cpus_of(row)->key.cpu < 0), 0, ' ');
}

static void put_symbol(struct pl_buffer *out, struct pl_c2c_row *row, u32 unused)
{
	const struct pl_frame *frame = row->access->frame;

	pl_printf(out, "[%c] ", pl_frame_level(frame));
	if (frame->symbol)
		pl_puts_safe(out, frame->symbol->name);
	else
		pl_printf(out, "%#.16" PRIx64, frame->place);
}

static void put_dso(struct pl_buffer *out, struct pl_c2c_row *row, u32 unused)
{
	pl_puts_safe(out, row->access->frame->object->name);
}

static void put_source(struct pl_buffer *out, struct pl_c2c_row *row, u32 unused)
{
	row->err = row->err ?: pl_put_frame_line(&row->namer, row->access->frame, out,
						 PL_LINE_OR_SYMBOL, row->diag);
}

static void put_node_share(struct pl_buffer *out, u64 part, u64 whole)
{
	if (whole)
		pl_printf(out, "%5.1f%%", pl_percent(part, whole));
	else
		pl_printf(out, "%6s", "n/a");
}

/* Returns false, having printed nothing, if the access ran on none of @node's CPUs. */
static bool put_cpu_node(struct pl_buffer *out, const struct pl_c2c_row *row,
			 const struct pl_c2c_node *node, const char *gap)
{
	const struct pl_level_counts *counts = &row->access->sums.counts;
	const struct pl_access_cpu *cpus = cpus_of(row);
	int detail = row->view->node_detail;
	u64 nr = 0, snoops = 0, stores = 0;
	struct pl_range_list list = { .out = out };

	for (const struct pl_access_cpu *cpu = cpus; cpu < cpus + row->access->nr_cpus; cpu++) {
		if (cpu->key.cpu < 0 || !pl_ranges_hold(&node->cpus, cpu->key.cpu))
			continue;
		if (!nr++)
			pl_printf(out, "%s%2u%s", gap, node->number, detail ? "{" : "");
		if (detail > 1)
			pl_range_list_add(&list, cpu->key.cpu, cpu->key.cpu);
		snoops += cpu->snoops;
		stores += cpu->stores;
	}
	if (!nr || !detail)
		return nr;
	pl_range_list_end(&list);
	if (detail == 1) {
		pl_printf(out, "%2" PRIu64 " ", nr);
		put_node_share(out, snoops, pl_level_sum(counts, row->c2c->lines.snoops));
		pl_putc(out, ' ');
		put_node_share(out, stores, counts->of[PL_LC_STORES]);
	}
	pl_putc(out, '}');
	return true;
}

static void put_cpu_nodes(struct pl_buffer *out, struct pl_c2c_row *row, u32 unused)
{
	const char *gap = "";

	pl_vec_for_each(node, &row->nodes) {
		if (put_cpu_node(out, row, node, gap))
			gap = " ";
		else if (row->view->node_detail == 1)
			pl_put_fill(out, ' ', NODE_WIDTH);
	}
}

#define COLUMN(text, size, printer, ...) \
	{ .title = text, .width = size, .put = printer, __VA_ARGS__ }
#define COUNT(text, set, ...)	COLUMN(text, 7, put_count, .argument = set, __VA_ARGS__)
#define WIDE_COUNT(text, set, ...) COLUMN(text, 8, put_count, .argument = set, __VA_ARGS__)
#define SHARE(text, set, ...)	COLUMN(text, 7, put_share, .argument = set, __VA_ARGS__)
#define MEAN(text, class, ...)	COLUMN(text, 8, put_mean, .argument = class, __VA_ARGS__)
#define NAME(text, printer, ...) COLUMN(text, 0, printer, .is_name = true, __VA_ARGS__)
#define OVER(more, text)	.span = more, .above = text
#define IF(what)		.condition = PL_C2C_IF_##what

/* The titles that depend on the options are NULL here; c2c.c fills them in. */
const struct pl_c2c_column pl_c2c_line_columns[] = {
	COLUMN("Index", 5, put_index),
	COLUMN("Address", 18, put_address, OVER(2, NULL)),
	COLUMN("Node", 4, put_memory_nodes),
	COLUMN("PA cnt", 6, put_nr_physical),
	SHARE(NULL, 0),
	COUNT("Total", PL_LC_HITMS, IF(HITM), OVER(2, "------- Load Hitm -------")),
	COUNT("LclHitm", PL_LC(LOCAL_HITM), IF(HITM)),
	COUNT("RmtHitm", PL_LC(REMOTE_HITM), IF(HITM)),
	COUNT("Total", PL_LC_PEERS, IF(PEER), OVER(2, "------- Load Peer -------")),
	COUNT("Local", PL_LC(LOCAL_PEER), IF(PEER)),
	COUNT("Remote", PL_LC(REMOTE_PEER), IF(PEER)),
	COUNT("records", PL_LC_PLACED_LOADS | PL_LC_PLACED_STORES, OVER(0, "Total")),
	COUNT("Loads", PL_LC_PLACED_LOADS, OVER(0, "Total")),
	COUNT("Stores", PL_LC(STORES), OVER(0, "Total")),
	COUNT("L1Hit", PL_LC(STORE_L1_HIT), OVER(2, "--------- Stores --------")),
	COUNT("L1Miss", PL_LC(STORE_L1_MISS)),
	COUNT("N/A", PL_LC(STORE_NO_LEVEL)),
	COUNT("FB", PL_LC(FILL_BUFFER), OVER(2, "----- Core Load Hit -----")),
	COUNT("L1", PL_LC(L1)),
	COUNT("L2", PL_LC(L2)),
	WIDE_COUNT("LclHit", PL_LC(LLC), OVER(1, "- LLC Load Hit --")),
	COUNT("LclHitm", PL_LC(LOCAL_HITM)),
	WIDE_COUNT("RmtHit", PL_LC(REMOTE_HIT), OVER(1, "- RMT Load Hit --")),
	COUNT("RmtHitm", PL_LC(REMOTE_HITM)),
	WIDE_COUNT("Lcl", PL_LC(LOCAL_DRAM), OVER(1, "--- Load Dram ----")),
	WIDE_COUNT("Rmt", PL_LC(REMOTE_DRAM)),
	{}
};

const struct pl_c2c_column pl_c2c_head_columns[] = {
	COLUMN("", 5, put_index),
	COUNT("", PL_LC(REMOTE_HITM), IF(HITM)),
	COUNT("", PL_LC(LOCAL_HITM), IF(HITM)),
	COUNT("", PL_LC(REMOTE_PEER), IF(PEER)),
	COUNT("", PL_LC(LOCAL_PEER), IF(PEER)),
	COUNT("", PL_LC(STORE_L1_HIT)),
	COUNT("", PL_LC(STORE_L1_MISS)),
	COUNT("", PL_LC(STORE_NO_LEVEL)),
	COLUMN("", 18, put_address),
	{}
};

const struct pl_c2c_column pl_c2c_access_columns[] = {
	COLUMN("Num", 5, put_nothing),
	SHARE("RmtHitm", PL_LC(REMOTE_HITM), IF(HITM), OVER(1, "----- HITM -----")),
	SHARE("LclHitm", PL_LC(LOCAL_HITM), IF(HITM)),
	SHARE("Rmt", PL_LC(REMOTE_PEER), IF(PEER), OVER(1, "-- Peer Snoop --")),
	SHARE("Lcl", PL_LC(LOCAL_PEER), IF(PEER)),
	SHARE("L1 Hit", PL_LC(STORE_L1_HIT), OVER(2, "------- Store Refs ------")),
	SHARE("L1 Miss", PL_LC(STORE_L1_MISS)),
	SHARE("N/A", PL_LC(STORE_NO_LEVEL)),
	COLUMN("Offset", 18, put_address, OVER(2, "--------- Data address ---------")),
	COLUMN("Node", 4, put_memory_nodes),
	COLUMN("PA cnt", 6, put_nr_physical),
	COLUMN("Pid", 7, put_pid, IF(PID)),
	NAME("Tid", put_thread, IF(TID)),
	COLUMN("Code address", 18, put_ip, IF(IP)),
	MEAN("rmt hitm", PL_AS_REMOTE_HITM, IF(HITM), OVER(2, "---------- cycles ----------")),
	MEAN("lcl hitm", PL_AS_LOCAL_HITM, IF(HITM)),
	MEAN("rmt peer", PL_AS_REMOTE_PEER, IF(PEER), OVER(2, "---------- cycles ----------")),
	MEAN("lcl peer", PL_AS_LOCAL_PEER, IF(PEER)),
	MEAN("load", PL_AS_LOAD),
	COUNT("records", PL_LC_PLACED_LOADS | PL_LC_PLACED_STORES, OVER(0, "Total")),
	COLUMN("cnt", 8, put_nr_cpus, OVER(0, "cpu")),
	NAME("Symbol", put_symbol, IF(IP), .is_cut = true),
	NAME("Object", put_dso, IF(DSO), OVER(0, "Shared")),
	NAME("Source:Line", put_source, IF(SOURCE), .is_cut = true),
	COLUMN(NULL, 4, put_cpu_nodes, .is_ragged = true),
	{}
};
