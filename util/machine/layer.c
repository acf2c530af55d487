// SPDX-License-Identifier: GPL-2.0-only
/*
 * A sweep through time cuts the regions into pieces: rectangles in address and
 * time that do not overlap. These go into an interval tree over the cells.
 * The pieces of one node all hold its cell, so they follow each other in time,
 * and bisection finds the only one that can hold a moment.
 */
#include "util/machine/layer.h"

#define NONE		UINT32_MAX
#define MAX_REGIONS	(UINT32_MAX / 4)
#define SET_LEVELS	6	/* 64^6 is more than any number of cells */

struct piece {
	u32 low, high;		/* cells [low, high) */
	u32 born, ended;	/* by these regions; ->ended may be NONE */
	u32 region;
};

struct pl_layer_index {
	size_t nr_edges;
	u64 *edges;	/* every start and end, sorted; cell i lies between edges i and i + 1 */
	u32 *first;	/* the first region over each cell */
	u32 *nodes;	/* where each node's pieces start */
	struct piece *pieces;
	u64 levels;	/* a bit for each level of the tree that holds a piece */
};

/* A set of cells that finds a neighbour in a few steps: a bitmap, a bitmap of its words, ... */
struct cell_set {
	u64 *level[SET_LEVELS];
};

static int set_init(struct cell_set *set, size_t nr)
{
	size_t total = 0, starts[SET_LEVELS];

	for (int level = 0; level < SET_LEVELS; level++) {
		nr = nr / 64 + 1;
		starts[level] = total;
		total += nr;
	}
	set->level[0] = calloc(total, sizeof(u64));
	if (!set->level[0])
		return -ENOMEM;
	for (int level = 1; level < SET_LEVELS; level++)
		set->level[level] = set->level[0] + starts[level];
	return 0;
}

static void set_add(struct cell_set *set, u64 cell)
{
	for (int level = 0; level < SET_LEVELS; level++, cell /= 64) {
		u64 others = set->level[level][cell / 64];

		set->level[level][cell / 64] = others | BIT_ULL(cell % 64);
		if (others)
			break;
	}
}

static void set_remove(struct cell_set *set, u64 cell)
{
	for (int level = 0; level < SET_LEVELS; level++, cell /= 64) {
		set->level[level][cell / 64] &= ~BIT_ULL(cell % 64);
		if (set->level[level][cell / 64])
			break;
	}
}

/* The greatest member up to @cell. Cell 0 is always one. */
static u32 set_floor(const struct cell_set *set, u64 cell)
{
	int level = 0;
	u64 word;

	while (!(word = set->level[level][cell / 64] << (63 - cell % 64))) {
		cell = cell / 64 - 1;
		level++;
	}
	cell -= __builtin_clzll(word);
	while (level--)
		cell = cell * 64 + 63 - __builtin_clzll(set->level[level][cell]);
	return cell;
}

/* The address space at one time: runs of cells, each bare or showing one piece. */
struct sweep {
	struct pl_layer_index *index;
	struct cell_set starts;
	struct run {
		u32 end, piece;
	} *runs;		/* by first cell */
	PL_VEC(struct piece) pieces;
};

/* Needs room for one more piece. */
static void start_run(struct sweep *sweep, u32 low, u32 high, u32 region, u32 now)
{
	if (low >= high)
		return;
	set_add(&sweep->starts, low);
	sweep->runs[low] = (struct run){ .end = high, .piece = NONE };
	if (region == NONE)
		return;
	sweep->runs[low].piece = sweep->pieces.nr;
	sweep->pieces.at[sweep->pieces.nr++] = (struct piece){
		.low = low,
		.high = high,
		.born = now,
		.ended = NONE,
		.region = region,
	};
}

static int cover(struct sweep *sweep, u32 low, u32 high, u32 now)
{
	if (pl_vec_reserve(&sweep->pieces, sweep->pieces.nr + 3))
		return -ENOMEM;
	for (u32 cell = set_floor(&sweep->starts, low); cell < high;) {
		struct run run = sweep->runs[cell];
		u32 under = NONE;

		if (run.piece != NONE) {
			sweep->pieces.at[run.piece].ended = now;
			under = sweep->pieces.at[run.piece].region;
		} else {
			for (u32 bare = max(cell, low); bare < min(run.end, high); bare++)
				sweep->index->first[bare] = now;
		}
		if (cell > low)
			set_remove(&sweep->starts, cell);
		start_run(sweep, cell, low, under, now);
		start_run(sweep, high, run.end, under, now);
		cell = run.end;
	}
	start_run(sweep, low, high, now, now);
	return 0;
}

/* Nodes are cells counted from 1; the more trailing zeroes, the nearer the root. */
static u32 node_of(const struct piece *piece)
{
	int level = 31 - __builtin_clz(piece->low ^ piece->high);

	return piece->high >> level << level;
}

/* A counting sort, which keeps each node's pieces in the order of their birth. */
static int plant_tree(struct pl_layer_index *index, const struct piece *pieces, size_t nr)
{
	index->nodes = calloc(index->nr_edges + 2, sizeof(*index->nodes));
	index->pieces = reallocarray(NULL, nr, sizeof(*pieces));
	if (!index->nodes || !index->pieces)
		return -ENOMEM;
	for (size_t i = 0; i < nr; i++) {
		u32 node = node_of(&pieces[i]);

		index->nodes[node + 2]++;
		index->levels |= node & -node;
	}
	for (size_t node = 1; node < index->nr_edges + 2; node++)
		index->nodes[node] += index->nodes[node - 1];
	for (size_t i = 0; i < nr; i++)
		index->pieces[index->nodes[node_of(&pieces[i]) + 1]++] = pieces[i];
	return 0;
}

/* Most regions come in order. The rest are sorted apart, and then merged in from the back. */
static int sort_regions(struct pl_layer *layer, struct pl_keyed *order)
{
	struct pl_region *regions = layer->regions.at, *rest __autofree = NULL;
	size_t nr = layer->regions.nr, nr_sorted = 1, nr_rest;

	while (nr_sorted < nr &&
	       !pl_moment_after(regions[nr_sorted - 1].moment, regions[nr_sorted].moment))
		nr_sorted++;
	nr_rest = nr - nr_sorted;
	if (!nr_rest)
		return 0;
	for (size_t i = 0; i < nr_rest; i++) {
		order[i].value = nr_sorted + i;
		order[i].key = regions[nr_sorted + i].moment.offset;
	}
	if (pl_sort_keyed(order, nr_rest))
		return -ENOMEM;
	for (size_t i = 0; i < nr_rest; i++)
		order[i].key = regions[order[i].value].moment.time;
	rest = pl_sort_keyed(order, nr_rest) ? NULL : reallocarray(NULL, nr_rest, sizeof(*rest));
	if (!rest)
		return -ENOMEM;
	for (size_t i = 0; i < nr_rest; i++)
		rest[i] = regions[order[i].value];
	while (nr_rest) {
		if (nr_sorted &&
		    pl_moment_after(regions[nr_sorted - 1].moment, rest[nr_rest - 1].moment))
			regions[--nr] = regions[--nr_sorted];
		else
			regions[--nr] = rest[--nr_rest];
	}
	return 0;
}

/* An edge's address, and the place of its number among the cells. */
static struct pl_keyed edge_of(const struct pl_layer *layer, size_t region, bool is_end)
{
	return (struct pl_keyed){
		.key = is_end ? layer->regions.at[region].end : layer->regions.at[region].start,
		.value = 2 * region + is_end,
	};
}

/* @edge is no lower than any so far. */
static void add_edge(struct pl_layer_index *index, u32 *cells, struct pl_keyed edge)
{
	if (!index->nr_edges || index->edges[index->nr_edges - 1] != edge.key)
		index->edges[index->nr_edges++] = edge.key;
	cells[edge.value] = index->nr_edges - 1;
}

/* Whether the @i-th of the @nr regions in @starts ends before the next one starts, as most do. */
static bool ends_in_turn(const struct pl_layer *layer, const struct pl_keyed *starts, size_t nr,
			 size_t i)
{
	return i + 1 == nr || layer->regions.at[starts[i].value].end <= starts[i + 1].key;
}

/* Fills @cells with the edge numbers of each region's start and end. */
static int find_edges(struct pl_layer *layer, u32 *cells)
{
	struct pl_layer_index *index = layer->index;
	size_t nr = layer->regions.nr, next = 0;
	struct pl_keyed *starts __autofree = reallocarray(NULL, nr, sizeof(*starts));
	PL_SCOPED_VEC(struct pl_keyed, late_ends);
	int err;

	index->edges = reallocarray(NULL, 2 * nr, sizeof(*index->edges));
	if (!starts || !index->edges || sort_regions(layer, starts))
		return -ENOMEM;
	for (size_t i = 0; i < nr; i++)
		starts[i] = (struct pl_keyed){ .key = layer->regions.at[i].start, .value = i };
	err = pl_sort_keyed(starts, nr);
	for (size_t i = 0; !err && i < nr; i++) {
		if (!ends_in_turn(layer, starts, nr, i))
			err = pl_vec_push(&late_ends, edge_of(layer, starts[i].value, true));
	}
	err = err ?: pl_sort_keyed(late_ends.at, late_ends.nr);
	if (err)
		return err;

	/* Step 2i is the i-th start, and step 2i + 1 that region's end. */
	for (size_t step = 0; step < 2 * nr; step++) {
		struct pl_keyed edge = edge_of(layer, starts[step / 2].value, step % 2);

		if (step % 2 && !ends_in_turn(layer, starts, nr, step / 2))
			continue;
		while (next < late_ends.nr && late_ends.at[next].key < edge.key)
			add_edge(index, cells, late_ends.at[next++]);
		add_edge(index, cells, edge);
	}
	while (next < late_ends.nr)
		add_edge(index, cells, late_ends.at[next++]);
	return 0;
}

int pl_layer_seal(struct pl_layer *layer)
{
	struct pl_layer_index *index;
	struct sweep sweep = {};
	size_t nr = layer->regions.nr;
	u32 *cells __autofree = NULL;
	int err = -ENOMEM;

	if (!nr)
		return 0;
	index = calloc(1, sizeof(*index));
	layer->index = index;
	sweep.index = index;
	cells = nr <= MAX_REGIONS ? reallocarray(NULL, 2 * nr, sizeof(*cells)) : NULL;
	if (!index || !cells || find_edges(layer, cells))
		return -ENOMEM;
	index->first = reallocarray(NULL, index->nr_edges, sizeof(*index->first));
	sweep.runs = reallocarray(NULL, index->nr_edges, sizeof(*sweep.runs));
	if (index->first && sweep.runs && !set_init(&sweep.starts, index->nr_edges)) {
		memset(index->first, 0xff, index->nr_edges * sizeof(*index->first));
		start_run(&sweep, 0, index->nr_edges, NONE, 0);
		err = pl_vec_reserve(&sweep.pieces, nr + nr / 8);
	}
	for (size_t i = 0; !err && i < nr; i++)
		err = cover(&sweep, cells[2 * i], cells[2 * i + 1], i);
	free(sweep.starts.level[0]);
	free(sweep.runs);
	err = err ?: plant_tree(index, sweep.pieces.at, sweep.pieces.nr);
	free(sweep.pieces.at);
	return err;
}

void pl_layer_free(struct pl_layer *layer)
{
	struct pl_layer_index *index = layer->index;

	if (index) {
		free(index->edges);
		free(index->first);
		free(index->nodes);
		free(index->pieces);
		free(index);
	}
	free(layer->regions.at);
	*layer = (struct pl_layer){};
}

/* The cell that holds @addr, counted from 1; 0 is all below the first edge. */
static size_t find_cell(const struct pl_layer_index *index, u64 addr)
{
	return pl_bisect(i, index->nr_edges, index->edges[i] > addr);
}

static const struct pl_region *first_in_cell(const struct pl_layer *layer, size_t cell,
					     struct pl_span *span)
{
	const struct pl_layer_index *index = layer->index;

	if (cell < index->nr_edges)
		span->end = min(span->end, index->edges[cell]);
	if (!cell)
		return NULL;
	span->start = max(span->start, index->edges[cell - 1]);
	return index->first[cell - 1] == NONE ? NULL : &layer->regions.at[index->first[cell - 1]];
}

const struct pl_region *pl_layer_first(const struct pl_layer *layer, u64 addr, struct pl_span *span)
{
	if (!layer->index)
		return NULL;
	return first_in_cell(layer, find_cell(layer->index, addr), span);
}

static const struct piece *find_piece(const struct pl_layer *layer, size_t cell,
					 struct pl_moment moment)
{
	const struct pl_region *regions = layer->regions.at;
	const struct pl_layer_index *index = layer->index;

	for (u64 levels = index->levels; levels; levels &= levels - 1) {
		u64 bit = levels & -levels, node = (cell & -bit) | bit;
		const struct piece *pieces, *piece;
		size_t nr;

		if (node >= index->nr_edges)
			continue;
		pieces = index->pieces + index->nodes[node];
		nr = pl_bisect(i, index->nodes[node + 1] - index->nodes[node],
			       pl_moment_after(regions[pieces[i].born].moment, moment));
		if (!nr)
			continue;
		piece = &pieces[nr - 1];
		if (piece->low < cell && cell <= piece->high &&
		    (piece->ended == NONE || pl_moment_after(regions[piece->ended].moment, moment)))
			return piece;
	}
	return NULL;
}

const struct pl_region *pl_layer_find(const struct pl_layer *layer, u64 addr,
				      struct pl_moment moment, struct pl_span *span)
{
	const struct pl_region *regions = layer->regions.at, *first;
	const struct pl_layer_index *index = layer->index;
	const struct piece *piece = NULL;
	struct pl_moment born;
	size_t cell;

	if (!index)
		return NULL;
	cell = find_cell(index, addr);
	if (cell && index->first[cell - 1] != NONE)
		piece = find_piece(layer, cell, moment);
	if (!piece) {
		first = first_in_cell(layer, cell, span);
		if (first)
			span->until = min(span->until, first->moment.time);
		return NULL;
	}
	/* A span has no file order, so it leaves out the times at which that decides. */
	born = regions[piece->born].moment;
	pl_span_narrow(span, &(struct pl_span){
		.start = index->edges[piece->low],
		.end = index->edges[piece->high],
		.from = born.time + (born.offset && born.time != UINT64_MAX),
		.until = piece->ended == NONE ? UINT64_MAX : regions[piece->ended].moment.time,
	});
	return &regions[piece->region];
}

size_t pl_layer_nr_until(const struct pl_layer *layer, struct pl_moment moment)
{
	return pl_bisect(i, layer->regions.nr,
			 pl_moment_after(layer->regions.at[i].moment, moment));
}
