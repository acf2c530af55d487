// SPDX-License-Identifier: GPL-2.0-only
#include "util/hist/mem-sums.h"

/* Latencies are binned like floating-point numbers, with this many bits after the first. */
#define FRACTION_BITS	6

/* An operation's traits in a tally: its misses, then its kind, then whether it has a latency. */
#define KIND_SHIFT	PL_NR_OP_MISSES
#define HAS_LATENCY	0x80

void pl_mem_counts_add(struct pl_mem_counts *counts, const struct pl_mem_op *op)
{
	counts->of[PL_COUNT_OPS]++;
	counts->of[PL_COUNT_LOADS] += op->kind == PL_OP_LOAD;
	counts->of[PL_COUNT_STORES] += op->kind == PL_OP_STORE;
	counts->of[PL_COUNT_BRANCHES] += op->kind == PL_OP_BRANCH;
	for (int i = 0; i < PL_NR_OP_MISSES; i++)
		counts->of[PL_COUNT_MISSES + i] += op->misses >> i & 1;
	counts->of[PL_COUNT_TIMED] += op->has_latency;
	counts->of[PL_COUNT_CYCLES] += op->latency;
}

void pl_mem_counts_merge(struct pl_mem_counts *counts, const struct pl_mem_counts *more)
{
	for (int i = 0; i < PL_NR_MEM_COUNTS; i++)
		counts->of[i] += more->of[i];
}

static u16 bin_of_latency(u32 cycles)
{
	unsigned int shift = 31 - FRACTION_BITS - __builtin_clz(cycles | 1 << FRACTION_BITS);

	return (shift << FRACTION_BITS) + (cycles >> shift);
}

static u32 last_latency_of_bin(u32 bin)
{
	unsigned int shift = max(bin >> FRACTION_BITS, 1U) - 1;

	return ((bin - (shift << FRACTION_BITS) + 1) << shift) - 1;
}

static int add_op(struct pl_mem_sums *sums, const struct pl_mem_op *op)
{
	pl_mem_counts_add(&sums->counts, op);
	if (op->kind == PL_OP_LOAD && pl_bins_add(&sums->sources, op->source, 1))
		return -ENOMEM;
	if (!op->has_latency)
		return 0;
	sums->longest = max(sums->longest, op->latency);
	return pl_bins_add(&sums->latencies, bin_of_latency(op->latency), 1);
}

void pl_mem_sums_finish(struct pl_mem_sums *sums)
{
	pl_bins_sort(&sums->latencies);
	pl_bins_sort(&sums->sources);
}

u32 pl_mem_tail_latency(const struct pl_mem_sums *sums)
{
	u64 slower = sums->counts.of[PL_COUNT_TIMED] / 100;

	for (u32 i = sums->latencies.nr; i--;) {
		struct pl_bin bin = sums->latencies.at[i];

		if (bin.count > slower)
			return min(last_latency_of_bin(bin.value), sums->longest);
		slower -= bin.count;
	}
	return 0;
}

void pl_mem_sums_clear(struct pl_mem_sums *sums)
{
	sums->counts = (struct pl_mem_counts){};
	sums->longest = 0;
	pl_bins_clear(&sums->latencies);
	pl_bins_clear(&sums->sources);
}

void pl_mem_sums_free(struct pl_mem_sums *sums)
{
	pl_bins_free(&sums->latencies);
	pl_bins_free(&sums->sources);
	*sums = (struct pl_mem_sums){};
}

static bool has_sums(const union pl_mem_tally *tally)
{
	return tally->few.nr > PL_TALLY_FEW;
}

static struct pl_mem_op op_at(const union pl_mem_tally *tally, unsigned int index)
{
	u8 traits = tally->few.traits[index];

	return (struct pl_mem_op){
		.latency = tally->few.latencies[index],
		.source = tally->few.sources[index],
		.kind = (traits & ~HAS_LATENCY) >> KIND_SHIFT,
		.misses = traits % (1 << KIND_SHIFT),
		.has_latency = traits & HAS_LATENCY,
	};
}

int pl_mem_sums_add_tally(struct pl_mem_sums *sums, const union pl_mem_tally *tally)
{
	const struct pl_mem_sums *more;
	int err = 0;

	if (!has_sums(tally)) {
		for (unsigned int i = 0; !err && i < tally->few.nr; i++) {
			struct pl_mem_op op = op_at(tally, i);

			err = add_op(sums, &op);
		}
		return err;
	}
	more = tally->many.sums;
	pl_mem_counts_merge(&sums->counts, &more->counts);
	sums->longest = max(sums->longest, more->longest);
	err = pl_bins_merge(&sums->latencies, &more->latencies);
	return err ?: pl_bins_merge(&sums->sources, &more->sources);
}

static int give_sums(union pl_mem_tally *tally)
{
	union pl_mem_tally few = *tally;
	struct pl_mem_sums *sums = calloc(1, sizeof(*sums));

	if (!sums)
		return -ENOMEM;
	tally->many.nr = PL_TALLY_FEW + 1;
	tally->many.sums = sums;
	return pl_mem_sums_add_tally(sums, &few);
}

int pl_mem_tally_add(union pl_mem_tally *tally, const struct pl_mem_op *op)
{
	unsigned int nr = tally->few.nr;

	if (nr < PL_TALLY_FEW && op->latency <= UINT16_MAX) {
		tally->few.traits[nr] = op->misses | op->kind << KIND_SHIFT |
					(op->has_latency ? HAS_LATENCY : 0);
		tally->few.latencies[nr] = op->latency;
		tally->few.sources[nr] = op->source;
		tally->few.nr++;
		return 0;
	}
	if (!has_sums(tally) && give_sums(tally))
		return -ENOMEM;
	return add_op(tally->many.sums, op);
}

int pl_mem_tally_absorb(union pl_mem_tally *tally, union pl_mem_tally *more)
{
	union pl_mem_tally smaller = *more;
	int err = 0;

	if (tally->few.nr < more->few.nr) {
		smaller = *tally;
		*tally = *more;
	}
	*more = (union pl_mem_tally){};
	if (has_sums(&smaller))
		err = pl_mem_sums_add_tally(tally->many.sums, &smaller);
	for (unsigned int i = 0; !err && !has_sums(&smaller) && i < smaller.few.nr; i++) {
		struct pl_mem_op op = op_at(&smaller, i);

		err = pl_mem_tally_add(tally, &op);
	}
	pl_mem_tally_free(&smaller);
	return err;
}

struct pl_mem_counts pl_mem_tally_counts(const union pl_mem_tally *tally)
{
	struct pl_mem_counts counts = {};

	if (has_sums(tally))
		return tally->many.sums->counts;
	for (unsigned int i = 0; i < tally->few.nr; i++) {
		struct pl_mem_op op = op_at(tally, i);

		pl_mem_counts_add(&counts, &op);
	}
	return counts;
}

static int compare_sums(const struct pl_mem_sums *a, const struct pl_mem_sums *b)
{
	int order = 0;

	for (size_t i = 0; !order && i < PL_NR_MEM_COUNTS; i++)
		order = cmp_int(b->counts.of[i], a->counts.of[i]);
	order = order ?: cmp_int(pl_mem_tail_latency(b), pl_mem_tail_latency(a));
	order = order ?: cmp_int(a->sources.nr, b->sources.nr);
	if (order || !a->sources.nr)
		return order;
	return memcmp(a->sources.at, b->sources.at, a->sources.nr * sizeof(*a->sources.at));
}

/* Without memory they count as equal, which changes only the order of two rows of one name. */
int pl_mem_tally_compare(const union pl_mem_tally *a, const union pl_mem_tally *b)
{
	struct pl_mem_sums of_a __cleanup(pl_mem_sums_free) = {};
	struct pl_mem_sums of_b __cleanup(pl_mem_sums_free) = {};

	if (pl_mem_sums_add_tally(&of_a, a) || pl_mem_sums_add_tally(&of_b, b))
		return 0;
	pl_mem_sums_finish(&of_a);
	pl_mem_sums_finish(&of_b);
	return compare_sums(&of_a, &of_b);
}

void pl_mem_tally_free(union pl_mem_tally *tally)
{
	if (has_sums(tally)) {
		pl_mem_sums_free(tally->many.sums);
		free(tally->many.sums);
	}
	*tally = (union pl_mem_tally){};
}
