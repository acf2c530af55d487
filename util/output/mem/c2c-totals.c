// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/text.h"
#include "util/output/mem/c2c-totals.h"

#define RULE		"================================================="
#define LABEL_WIDTH	34

struct total {
	const char *label;
	u32 set;
	bool is_share;		/* of the misses in the last level of cache */
};

#define COUNT(text, counters)	{ .label = text, .set = counters }
#define SHARE(text, counters)	{ .label = text, .set = counters, .is_share = true }

static const struct total of_all[] = {
	COUNT("Total records",			PL_LC(RECORDS)),
	COUNT("Locked Load/Store Operations",	PL_LC(LOCKED)),
	COUNT("Load Operations",		PL_LC(LOADS)),
	COUNT("Loads - uncacheable",		PL_LC(LOAD_UNCACHED)),
	COUNT("Loads - IO",			PL_LC(LOAD_IO)),
	COUNT("Loads - Miss",			PL_LC(LOAD_MISS)),
	COUNT("Loads - no mapping",		PL_LC(LOAD_NO_ADDRESS)),
	COUNT("Load Fill Buffer Hit",		PL_LC(FILL_BUFFER)),
	COUNT("Load L1D hit",			PL_LC(L1)),
	COUNT("Load L2D hit",			PL_LC(L2)),
	COUNT("Load LLC hit",			PL_LC_LLC_HITS),
	COUNT("Load Local HITM",		PL_LC(LOCAL_HITM)),
	COUNT("Load Remote HITM",		PL_LC(REMOTE_HITM)),
	COUNT("Load Remote HIT",		PL_LC(REMOTE_HIT)),
	COUNT("Load Local DRAM",		PL_LC(LOCAL_DRAM)),
	COUNT("Load Remote DRAM",		PL_LC(REMOTE_DRAM)),
	COUNT("Load MESI State Exclusive",	PL_LC(EXCLUSIVE)),
	COUNT("Load MESI State Shared",		PL_LC(SHARED)),
	COUNT("Load LLC Misses",		PL_LC_LLC_MISSES),
	COUNT("Load access blocked by data",	PL_LC(BLOCKED_BY_DATA)),
	COUNT("Load access blocked by address",	PL_LC(BLOCKED_BY_ADDRESS)),
	COUNT("Load HIT Local Peer",		PL_LC(LOCAL_PEER)),
	COUNT("Load HIT Remote Peer",		PL_LC(REMOTE_PEER)),
	SHARE("LLC Misses to Local DRAM",	PL_LC(LOCAL_DRAM)),
	SHARE("LLC Misses to Remote DRAM",	PL_LC(REMOTE_DRAM)),
	SHARE("LLC Misses to Remote cache (HIT)", PL_LC(REMOTE_HIT)),
	SHARE("LLC Misses to Remote cache (HITM)", PL_LC(REMOTE_HITM)),
	COUNT("Store Operations",		PL_LC(STORES)),
	COUNT("Store - uncacheable",		PL_LC(STORE_UNCACHED)),
	COUNT("Store - no mapping",		PL_LC(STORE_NO_ADDRESS)),
	COUNT("Store L1D Hit",			PL_LC(STORE_L1_HIT)),
	COUNT("Store L1D Miss",			PL_LC(STORE_L1_MISS)),
	COUNT("Store No available memory level", PL_LC(STORE_NO_LEVEL)),
	COUNT("No Page Map Rejects",		PL_LC(UNMAPPED)),
	COUNT("Unable to parse data source",	PL_LC(NO_OPERATION)),
	{}
};

static const struct total of_shared_lines[] = {
	COUNT("Load HITs on shared lines",	PL_LC(LOADS)),
	COUNT("Fill Buffer Hits on shared lines", PL_LC(FILL_BUFFER)),
	COUNT("L1D hits on shared lines",	PL_LC(L1)),
	COUNT("L2D hits on shared lines",	PL_LC(L2)),
	COUNT("LLC hits on shared lines",	PL_LC_LLC_HITS),
	COUNT("Load hits on peer cache or nodes", PL_LC_PEERS),
	COUNT("Locked Access on shared lines",	PL_LC(LOCKED)),
	COUNT("Blocked Access on shared lines",	PL_LC(BLOCKED_BY_DATA) | PL_LC(BLOCKED_BY_ADDRESS)),
	COUNT("Store HITs on shared lines",	PL_LC(STORES)),
	COUNT("Store L1D hits on shared lines",	PL_LC(STORE_L1_HIT)),
	COUNT("Store No available memory level", PL_LC(STORE_NO_LEVEL)),
	COUNT("Total Merged records",		PL_LC_HITMS | PL_LC(STORES)),
	{}
};

void pl_c2c_put_banner(struct pl_buffer *out, int indent, const char *title)
{
	pl_printf(out, RULE "\n%*s%-*s\n" RULE "\n", indent, "", (int)strlen(RULE) - indent, title);
}

static void put_label(struct pl_buffer *out, const char *label)
{
	pl_printf(out, "  %-*s: ", LABEL_WIDTH, label);
}

static void put_block(struct pl_buffer *out, const struct total *total,
		      const struct pl_level_counts *counts)
{
	u64 misses = pl_level_sum(counts, PL_LC_LLC_MISSES);

	for (; total->label; total++) {
		u64 sum = pl_level_sum(counts, total->set);

		put_label(out, total->label);
		if (total->is_share)
			pl_printf(out, "%10.1f%%\n", misses ? 100 * ((double)sum / misses) : 0);
		else
			pl_printf(out, "%10" PRIu64 "\n", sum);
	}
	pl_putc(out, '\n');
}

static const char *name_of_snoops(u32 set)
{
	if (set == PL_LC_PEERS)
		return "Peer Snoop";
	if (set == PL_LC_HITMS)
		return "Total HITMs";
	return set == PL_LC(LOCAL_HITM) ? "Local HITMs" : "Remote HITMs";
}

void pl_c2c_put_totals(struct pl_buffer *out, const struct pl_c2c *c2c,
		       const struct pl_c2c_view *view, const struct pl_session *session)
{
	pl_c2c_put_banner(out, 12, "Trace Event Information");
	put_block(out, of_all, &c2c->total);

	pl_c2c_put_banner(out, 4, "Global Shared Cache Line Event Information");
	put_label(out, "Total Shared Cache Lines");
	pl_printf(out, "%10" PRIu64 "\n", c2c->nr_shared);
	put_block(out, of_shared_lines, &c2c->lines.watched_counts);

	pl_c2c_put_banner(out, 17, "c2c details");
	pl_vec_for_each(event, &session->events) {
		put_label(out, event == session->events.at ? "Events" : "");
		pl_puts_safe(out, (*event)->name);
		pl_putc(out, '\n');
	}
	put_label(out, "Cachelines sort on");
	pl_printf(out, "%s\n", name_of_snoops(c2c->lines.snoops));
	put_label(out, "Cacheline data grouping");
	pl_printf(out, "offset,%s\n", view->coalesce);
}
