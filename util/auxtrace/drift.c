// SPDX-License-Identifier: GPL-2.0-only
#include "util/auxtrace/drift.h"

/* All times are in nanoseconds. A delay of up to this much counts as prompt. */
#define PROMPT		100000
/* Gaps that differ by less than this say nothing about the clocks. */
#define JITTER		5000
/* No delay explains a gap of this size. */
#define IMPLAUSIBLE	100000000

/* Each line is fitted to at least this many gaps, over at least this long. */
#define WINDOW_GAPS	16
#define WINDOW_TIME	100000000
/* Any two gaps lie on a line, so it takes a third to confirm it. */
#define MIN_PROMPT	3

/* The kernel's tick can be set 10% off. Without that, NTP slews by at most 500 ppm each way. */
#define MAX_SLOPE	0.11
#define USUAL_SLOPE	0.001

static int compare_points(const void *left, const void *right)
{
	const struct pl_drift_point *a = left, *b = right;

	return cmp_int(a->time, b->time) ?: cmp_int(a->offset, b->offset);
}

/* Damaged timestamps can put two points any distance apart. */
static double rise(const struct pl_drift_point *from, const struct pl_drift_point *to)
{
	return (s64)((u64)to->offset - from->offset);
}

static double slope(const struct pl_drift_point *from, const struct pl_drift_point *to)
{
	return from->time == to->time ? 0 : rise(from, to) / (s64)(to->time - from->time);
}

static double steepness(const struct pl_drift_point *from, const struct pl_drift_point *to)
{
	return __builtin_fabs(slope(from, to));
}

static double height(const struct pl_drift_point *point, const struct pl_drift_point *origin,
		     double slope)
{
	return rise(origin, point) - slope * (s64)(point->time - origin->time);
}

/* Finds the edge of the gaps' lower convex hull that lies under their middle. */
static void find_underside(const struct pl_drift_point *gaps, size_t nr,
			   struct pl_drift_point edge[2])
{
	u64 middle = gaps[0].time + (gaps[nr - 1].time - gaps[0].time) / 2;
	size_t from = 0, to = 0;

	do {
		from = to;
		for (size_t i = from + 1; i < nr; i++) {
			if (gaps[i].time == gaps[from].time)
				continue;
			if (to == from ||
			    slope(&gaps[from], &gaps[i]) <= slope(&gaps[from], &gaps[to]))
				to = i;
		}
	} while (to != from && gaps[to].time <= middle);
	edge[0] = gaps[from];
	edge[1] = gaps[to];
}

static size_t count_prompt(const struct pl_drift_point *gaps, size_t nr,
			   const struct pl_drift_point *origin, double slope)
{
	size_t nr_prompt = 0;

	for (size_t i = 0; i < nr; i++)
		nr_prompt += height(&gaps[i], origin, slope) < PROMPT;
	return nr_prompt;
}

static const struct pl_drift_point *lowest(const struct pl_drift_point *points, size_t nr)
{
	const struct pl_drift_point *found = points;

	for (size_t i = 1; i < nr; i++) {
		if (points[i].offset < found->offset)
			found = &points[i];
	}
	return found;
}

/* Adds the ends of the window's line, if enough gaps confirm it, and raises @steepest to it. */
static int fit_window(struct pl_drift *drift, const struct pl_drift_point *gaps, size_t nr,
		      double *steepest)
{
	struct pl_drift_point edge[2];

	find_underside(gaps, nr, edge);
	if (steepness(&edge[0], &edge[1]) > MAX_SLOPE ||
	    count_prompt(gaps, nr, edge, slope(&edge[0], &edge[1])) < MIN_PROMPT)
		return 0;
	if (edge[1].time - edge[0].time >= WINDOW_TIME / 2)
		*steepest = max(*steepest, steepness(&edge[0], &edge[1]));
	if (pl_vec_push(&drift->points, edge[0]))
		return -ENOMEM;
	return pl_vec_push(&drift->points, edge[1]);
}

static bool is_window(const struct pl_drift_point *gaps, size_t nr)
{
	return nr >= WINDOW_GAPS && gaps[nr - 1].time - gaps[0].time >= WINDOW_TIME;
}

/* A point that the clock could not have reached from a lower one is from a run of long delays. */
static void drop_late_points(struct pl_drift *drift, double steepest)
{
	struct pl_drift_point *points = drift->points.at;
	size_t nr = 0;

	pl_vec_for_each(each, &drift->points) {
		struct pl_drift_point point = *each;

		while (nr && rise(&points[nr - 1], &point) < 0 &&
		       steepness(&points[nr - 1], &point) > steepest)
			nr--;
		if (!nr || (point.time != points[nr - 1].time &&
			    steepness(&points[nr - 1], &point) <= steepest))
			points[nr++] = point;
	}
	drift->points.nr = nr;
}

/* Leaves one point if the offset is constant, and none if prompt delays explain it. */
static void simplify(struct pl_drift *drift)
{
	struct pl_drift_point least = *lowest(drift->points.at, drift->points.nr);
	s64 most = least.offset;

	pl_vec_for_each(point, &drift->points)
		most = max(most, point->offset);
	if (least.offset >= -JITTER && most <= PROMPT) {
		drift->points.nr = 0;
	} else if ((u64)most - least.offset <= JITTER) {
		drift->points.at[0] = least;
		drift->points.nr = 1;
	}
}

/* Without a line there may still be a constant. A lone gap can be late, but it cannot be early. */
static int fit_constant(struct pl_drift *drift, const struct pl_drift_point *gaps, size_t nr)
{
	const struct pl_drift_point *least = lowest(gaps, nr);
	bool is_confirmed = count_prompt(gaps, nr, least, 0) >= MIN_PROMPT;

	if (least->offset >= -JITTER && least->offset <= (is_confirmed ? PROMPT : IMPLAUSIBLE))
		return 0;
	return pl_vec_push(&drift->points, *least);
}

int pl_drift_fit(struct pl_drift *drift, struct pl_drift_point *gaps, size_t nr)
{
	double steepest = 0;
	size_t start = 0;

	if (!nr)
		return 0;
	qsort(gaps, nr, sizeof(*gaps), compare_points);
	for (size_t end = 1; end <= nr; end++) {
		if (end < nr &&
		    !(is_window(gaps + start, end - start) && is_window(gaps + end, nr - end)))
			continue;
		if (fit_window(drift, gaps + start, end - start, &steepest))
			return -ENOMEM;
		start = end;
	}
	if (!drift->points.nr)
		return fit_constant(drift, gaps, nr);
	drop_late_points(drift, max(2 * steepest, USUAL_SLOPE));
	simplify(drift);
	return 0;
}

void pl_drift_seek(const struct pl_drift *drift, struct pl_drift_cursor *cursor, u64 time)
{
	const struct pl_drift_point *points = drift->points.at;
	size_t nr = drift->points.nr, next = pl_bisect(i, nr, points[i].time > time);
	/* Beyond either end, the slope of the last two windows is steadier than that of one. */
	size_t reach = min(nr - 1, (size_t)3);

	cursor->from = next ? points[next - 1].time : 0;
	cursor->until = next < nr ? points[next].time : UINT64_MAX;
	cursor->origin = points[next ? next - 1 : 0];
	if (!next)
		cursor->slope = slope(&points[0], &points[reach]);
	else if (next == nr)
		cursor->slope = slope(&points[nr - 1 - reach], &points[nr - 1]);
	else
		cursor->slope = slope(&points[next - 1], &points[next]);
}

struct pl_drift_cursor pl_drift_straighten(const struct pl_drift *drift)
{
	struct pl_drift_cursor line = {
		.origin = drift->points.at[0],
		.slope = slope(drift->points.at, pl_vec_last(&drift->points)),
	};
	double sum = 0;

	pl_vec_for_each(point, &drift->points)
		sum += height(point, &line.origin, line.slope);
	line.origin.offset = (u64)line.origin.offset + (s64)(sum / drift->points.nr);
	return line;
}
