// SPDX-License-Identifier: GPL-2.0-only
/*
 * A sweep through time cuts the strokes into pieces: rectangles in address and
 * time that do not overlap. These go into an interval tree over the cells.
 * The pieces of one node all hold its cell, so they follow each other in time,
 * and bisection finds the only one that can hold a moment.
 */
#include "util/machine/layer.h"

#define NONE		UINT32_MAX
#define MAX_STROKES	(UINT32_MAX / 4)
#define SET_LEVELS	6	/* 64^6 is more than any number of cells */

struct pl_piece {
	u32 low, high;		/* cells [low, high) */
	u32 born, ended;	/* by these strokes; ->ended may be NONE */
	u32 stroke;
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
	for (int level = 0; level < SET_LEVELS; level++, cell /= 64)
		set->level[level][cell / 64] |= BIT_ULL(cell % 64);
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
	struct pl_layer *layer;
	struct cell_set starts;
	struct run {
		u32 end, piece;
	} *runs;		/* by first cell */
	PL_VEC(struct pl_piece) pieces;
};

/* Needs room for one more piece. */
static void start_run(struct sweep *sweep, u32 low, u32 high, u32 stroke, u32 now)
{
	if (low >= high)
		return;
	set_add(&sweep->starts, low);
	sweep->runs[low] = (struct run){ high, stroke == NONE ? NONE : sweep->pieces.nr };
	if (stroke != NONE)
		sweep->pieces.at[sweep->pieces.nr++] = (struct pl_piece){ low, high, now, NONE,
									  stroke };
}

static int paint(struct sweep *sweep, u32 low, u32 high, u32 now)
{
	if (pl_vec_reserve(&sweep->pieces, sweep->pieces.nr + 3))
		return -ENOMEM;
	for (u32 cell = set_floor(&sweep->starts, low); cell < high;) {
		struct run run = sweep->runs[cell];
		u32 under = NONE;

		if (run.piece != NONE) {
			sweep->pieces.at[run.piece].ended = now;
			under = sweep->pieces.at[run.piece].stroke;
		} else {
			for (u32 bare = max(cell, low); bare < min(run.end, high); bare++)
				sweep->layer->first[bare] = now;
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
static u32 node_of(const struct pl_piece *piece)
{
	int level = 31 - __builtin_clz(piece->low ^ piece->high);

	return piece->high >> level << level;
}

/* A counting sort, which keeps each node's pieces in the order of their birth. */
static int plant_tree(struct pl_layer *layer, const struct pl_piece *pieces, size_t nr)
{
	layer->nodes = calloc(layer->nr_edges + 2, sizeof(*layer->nodes));
	layer->pieces = reallocarray(NULL, nr, sizeof(*pieces));
	if (!layer->nodes || !layer->pieces)
		return -ENOMEM;
	for (size_t i = 0; i < nr; i++) {
		u32 node = node_of(&pieces[i]);

		layer->nodes[node + 2]++;
		layer->levels |= node & -node;
	}
	for (size_t node = 1; node < layer->nr_edges + 2; node++)
		layer->nodes[node] += layer->nodes[node - 1];
	for (size_t i = 0; i < nr; i++)
		layer->pieces[layer->nodes[node_of(&pieces[i]) + 1]++] = pieces[i];
	return 0;
}

static int sort_strokes(struct pl_layer *layer, struct pl_keyed *order)
{
	struct pl_stroke *strokes = layer->strokes.at, *sorted;
	size_t nr = layer->strokes.nr, i;

	for (i = 1; i < nr && !pl_moment_after(strokes[i - 1].moment, strokes[i].moment); i++)
		;
	if (i == nr)
		return 0;
	for (i = 0; i < nr; i++)
		order[i] = (struct pl_keyed){ strokes[i].moment.offset, i };
	if (pl_sort_keyed(order, nr))
		return -ENOMEM;
	for (i = 0; i < nr; i++)
		order[i].key = strokes[order[i].value].moment.time;
	sorted = pl_sort_keyed(order, nr) ? NULL : reallocarray(NULL, nr, sizeof(*sorted));
	if (!sorted)
		return -ENOMEM;
	for (i = 0; i < nr; i++)
		sorted[i] = strokes[order[i].value];
	free(strokes);
	layer->strokes.at = sorted;
	layer->strokes.capacity = nr;
	return 0;
}

/* Fills @cells with the edge numbers of each stroke's start and end. */
static int find_edges(struct pl_layer *layer, u32 *cells)
{
	size_t nr = layer->strokes.nr;
	struct pl_keyed *order __autofree = reallocarray(NULL, 2 * nr, sizeof(*order));

	layer->edges = reallocarray(NULL, 2 * nr, sizeof(*layer->edges));
	if (!order || !layer->edges || sort_strokes(layer, order))
		return -ENOMEM;
	for (size_t i = 0; i < nr; i++) {
		order[2 * i] = (struct pl_keyed){ layer->strokes.at[i].start, 2 * i };
		order[2 * i + 1] = (struct pl_keyed){ layer->strokes.at[i].end, 2 * i + 1 };
	}
	if (pl_sort_keyed(order, 2 * nr))
		return -ENOMEM;
	for (size_t i = 0; i < 2 * nr; i++) {
		if (!i || order[i].key != order[i - 1].key)
			layer->edges[layer->nr_edges++] = order[i].key;
		cells[order[i].value] = layer->nr_edges - 1;
	}
	return 0;
}

int pl_layer_seal(struct pl_layer *layer)
{
	struct sweep sweep = { .layer = layer };
	size_t nr = layer->strokes.nr;
	u32 *cells __autofree = NULL;
	int err = -ENOMEM;

	if (!nr)
		return 0;
	cells = nr <= MAX_STROKES ? reallocarray(NULL, 2 * nr, sizeof(*cells)) : NULL;
	if (!cells || find_edges(layer, cells))
		return -ENOMEM;
	layer->first = reallocarray(NULL, layer->nr_edges, sizeof(*layer->first));
	sweep.runs = reallocarray(NULL, layer->nr_edges, sizeof(*sweep.runs));
	if (layer->first && sweep.runs && !set_init(&sweep.starts, layer->nr_edges)) {
		memset(layer->first, 0xff, layer->nr_edges * sizeof(*layer->first));
		start_run(&sweep, 0, layer->nr_edges, NONE, 0);
		err = pl_vec_reserve(&sweep.pieces, nr + nr / 8);
	}
	for (size_t i = 0; !err && i < nr; i++)
		err = paint(&sweep, cells[2 * i], cells[2 * i + 1], i);
	free(sweep.starts.level[0]);
	free(sweep.runs);
	err = err ?: plant_tree(layer, sweep.pieces.at, sweep.pieces.nr);
	free(sweep.pieces.at);
	return err;
}

void pl_layer_free(struct pl_layer *layer)
{
	free(layer->strokes.at);
	free(layer->edges);
	free(layer->first);
	free(layer->nodes);
	free(layer->pieces);
	*layer = (struct pl_layer){};
}

/* The cell that holds @addr, counted from 1; 0 is all below the first edge. */
static size_t find_cell(const struct pl_layer *layer, u64 addr)
{
	return pl_bisect(i, layer->nr_edges, layer->edges[i] > addr);
}

static const struct pl_stroke *first_in_cell(const struct pl_layer *layer, size_t cell,
					     struct pl_span *span)
{
	if (cell < layer->nr_edges)
		span->end = min(span->end, layer->edges[cell]);
	if (!cell)
		return NULL;
	span->start = max(span->start, layer->edges[cell - 1]);
	return layer->first[cell - 1] == NONE ? NULL : &layer->strokes.at[layer->first[cell - 1]];
}

const struct pl_stroke *pl_layer_first(const struct pl_layer *layer, u64 addr, struct pl_span *span)
{
	return first_in_cell(layer, find_cell(layer, addr), span);
}

static const struct pl_piece *find_piece(const struct pl_layer *layer, size_t cell,
					 struct pl_moment moment)
{
	const struct pl_stroke *strokes = layer->strokes.at;

	for (u64 levels = layer->levels; levels; levels &= levels - 1) {
		u64 bit = levels & -levels, node = (cell & -bit) | bit;
		const struct pl_piece *pieces, *piece;
		size_t nr;

		if (node >= layer->nr_edges)
			continue;
		pieces = layer->pieces + layer->nodes[node];
		nr = pl_bisect(i, layer->nodes[node + 1] - layer->nodes[node],
			       pl_moment_after(strokes[pieces[i].born].moment, moment));
		if (!nr)
			continue;
		piece = &pieces[nr - 1];
		if (piece->low < cell && cell <= piece->high &&
		    (piece->ended == NONE || pl_moment_after(strokes[piece->ended].moment, moment)))
			return piece;
	}
	return NULL;
}

const struct pl_stroke *pl_layer_find(const struct pl_layer *layer, u64 addr,
				      struct pl_moment moment, struct pl_span *span)
{
	const struct pl_stroke *strokes = layer->strokes.at, *first;
	size_t cell = find_cell(layer, addr);
	const struct pl_piece *piece = NULL;
	struct pl_moment born;

	if (cell && layer->first[cell - 1] != NONE)
		piece = find_piece(layer, cell, moment);
	if (!piece) {
		first = first_in_cell(layer, cell, span);
		if (first)
			span->until = min(span->until, first->moment.time);
		return NULL;
	}
	/* A span has no file order, so it leaves out the times at which that decides. */
	born = strokes[piece->born].moment;
	pl_span_narrow(span, &(struct pl_span){
		layer->edges[piece->low], layer->edges[piece->high],
		born.time + (born.offset && born.time != UINT64_MAX),
		piece->ended == NONE ? UINT64_MAX : strokes[piece->ended].moment.time });
	return &strokes[piece->stroke];
}
