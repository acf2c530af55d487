// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>

#include "util/profile/time-filter.h"

static bool take_seconds(const char **text, u64 *time)
{
	u64 unit = NSEC_PER_SEC, seconds = 0;

	if (**text != '.' && !pl_take_number(text, &seconds))
		return false;
	*time = seconds * unit;
	if (pl_take_char(text, '.')) {
		for (; isdigit((u8)**text) && unit > 1; ++*text) {
			unit /= 10;
			*time += (**text - '0') * unit;
		}
	}
	return true;
}

/* "2.5s" or "300ms". A number alone is in seconds. */
static bool take_offset(const char **text, u64 *offset)
{
	static const struct unit {
		const char *name;
		u64 per_second;
	} units[] = {
		{ .name = "s", .per_second = 1 },
		{ .name = "ms", .per_second = 1000 },
		{ .name = "us", .per_second = 1000000 },
		{ .name = "ns", .per_second = NSEC_PER_SEC },
	};

	if (!take_seconds(text, offset))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(units); i++) {
		if (pl_starts_with(*text, units[i].name)) {
			*text += strlen(units[i].name);
			*offset /= units[i].per_second;
			break;
		}
	}
	return true;
}

/* What the two ways to write a time count from. */
struct origins {
	u64 of_offsets, of_seconds;
};

/* Leaves *@time as it is if no time comes, or if it is a plain 0, which leaves that end open. */
static bool take_time(const char **text, struct origins origins, u64 *time)
{
	u64 given = 0;

	if (pl_take_char(text, '+')) {
		if (!take_offset(text, &given))
			return false;
		*time = pl_add_saturating(origins.of_offsets, given);
		return true;
	}
	if ((isdigit((u8)**text) || **text == '.') && !take_seconds(text, &given))
		return false;
	if (given)
		*time = pl_add_saturating(origins.of_seconds, given);
	return true;
}

/* "1, 2" is one span, but in "1, 2,3" the space parts two. */
static void skip_space_before_stop(const char **text)
{
	const char *next = *text + strspn(*text, " ");

	if (next[strcspn(next, ", ")] != ',')
		*text = next;
}

static bool take_times(const char **text, struct origins origins, struct pl_range *range)
{
	const char *start = *text;

	*range = (struct pl_range){ .first = origins.of_seconds };
	if (!take_time(text, origins, &range->first))
		return false;
	if (pl_take_char(text, ',')) {
		skip_space_before_stop(text);
		if (!take_time(text, origins, &range->last))
			return false;
	}
	range->last = range->last ?: UINT64_MAX;
	return *text != start && range->first <= range->last && (!**text || **text == ' ');
}

static bool take_percent(const char **text, double *share)
{
	char *end;

	*share = strtod(*text, &end) / 100;
	if (end == *text)
		return false;
	*text = end;
	return pl_take_char(text, '%');
}

/* "10%" is the first tenth, "10%/2" the second, and "10%-20%" that as well. */
static bool take_slice(const char **text, const struct pl_range *all, struct pl_range *range)
{
	double from, to, length = all->last - all->first;
	u64 number = 1;

	if (!take_percent(text, &from))
		return false;
	if (pl_take_char(text, '-')) {
		if (!take_percent(text, &to))
			return false;
	} else {
		if (pl_take_char(text, '/') && !pl_take_number(text, &number))
			return false;
		to = from * (double)number;
		from *= (double)number - 1;
	}
	if (!(from >= 0 && from < to && to < 1 + 1e-9))
		return false;
	range->first = all->first + (u64)(from * length + 0.5);
	range->last = to > 1 - 1e-9 ? all->last : all->first + (u64)(to * length + 0.5) - 1;
	*text += strspn(*text, " ");
	return !**text || pl_take_char(text, ',');
}

struct search {
	PL_PER_WORKER(struct pl_range) ranges;
};

static int note_time(void *context, unsigned int worker, const struct pl_sampled *sampled,
		     struct pl_diag *diag)
{
	struct search *search = context;

	pl_range_widen(pl_per_worker(&search->ranges, worker), sampled->sample->id.time);
	return 0;
}

/* The header has the times, except in a pipe, a killed recording or a hardware trace. */
int pl_session_find_times(struct pl_session *session, struct pl_diag *diag)
{
	static const struct pl_sink sink = { .stage = "finding the times", .sample = note_time };
	struct pl_range *all = &session->sample_times;
	struct search search = {};
	int err;

	all->first = session->rec.header.env.sample_time.first;
	all->last = session->rec.header.env.sample_time.last;
	if (all->last && all->first <= all->last && all->last <= INT64_MAX && !session->source)
		return 0;
	*all = PL_NO_RANGE;
	if (pl_per_worker_alloc(&search.ranges))
		return -ENOMEM;
	pl_for_each_worker(range, &search.ranges)
		*range = PL_NO_RANGE;
	err = pl_session_feed(session, &sink, &search, diag);
	pl_for_each_worker(range, &search.ranges)
		pl_range_join(all, *range);
	pl_per_worker_free(&search.ranges);
	all->last = min(all->last, INT64_MAX);
	all->first = min(all->first, all->last);
	return err;
}

int pl_session_read_times(struct pl_session *session, u64 origin, struct pl_diag *diag)
{
	struct pl_filter *filter = session->options.filter;
	const char *text = filter->time_text + strspn(filter->time_text, " ");
	struct pl_range range, *all = &session->sample_times;
	struct origins origins = { .of_offsets = all->first, .of_seconds = origin };
	bool in_percent = strchr(text, '%');

	filter->times.nr = 0;
	do {
		if (!(in_percent ? take_slice(&text, all, &range) :
				   take_times(&text, origins, &range)))
			return pl_fail_refused(diag,
					       "option '--time': cannot read '%s'; give START,STOP in seconds, offsets from the start such as +2s,+4s, or a slice such as 10%%/2 or 0%%-10%%",
					       filter->time_text);
		if (pl_vec_push(&filter->times, range))
			return -ENOMEM;
		text += strspn(text, " ");
	} while (*text);
	return 0;
}

int pl_session_bind_filter(struct pl_session *session, struct pl_diag *diag)
{
	struct pl_filter *filter = session->options.filter;
	u64 sample_types = pl_session_sample_types(session);
	const char *path = session->rec.file.path;
	int err;

	if (filter->cpus.nr && !(sample_types & PERF_SAMPLE_CPU))
		return pl_fail_refused(diag,
				       "%s: the samples have no CPU for --cpu to choose by; record with --sample-cpu",
				       path);
	if (filter->time_text && !(sample_types & PERF_SAMPLE_TIME))
		return pl_fail_refused(diag,
				       "%s: the samples have no time for --time to choose by; record with -T",
				       path);
	if (!filter->time_text)
		return 0;
	err = pl_time_is_relative(filter->time_text) ? pl_session_find_times(session, diag) : 0;
	return err ?: pl_session_read_times(session, 0, diag);
}

struct pl_range pl_session_clip_times(const struct pl_session *session, struct pl_range all)
{
	const struct pl_ranges *wanted = &session->options.filter->times;
	struct pl_range covered = PL_NO_RANGE;

	pl_vec_for_each(range, wanted) {
		struct pl_range part = {
			.first = max(range->first, all.first),
			.last = min(range->last, all.last),
		};

		if (part.first <= part.last)
			pl_range_join(&covered, part);
	}
	return wanted->nr ? covered : all;
}
