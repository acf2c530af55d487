// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>

#include "util/base/text.h"
#include "util/profile/filter.h"

#define FILE_SCHEME	"file://"

static int compare_names(const void *left, const void *right)
{
	return strcmp(*(char *const *)left, *(char *const *)right);
}

static int add_name(struct pl_names *names, const char *text, size_t size)
{
	char *name;

	if (!size)
		return 0;
	name = strndup(text, size);
	if (name && !pl_vec_push(names, name))
		return 0;
	free(name);
	return -ENOMEM;
}

static int add_lines(struct pl_names *names, const char *text, size_t size, struct pl_diag *diag)
{
	char *path __autofree = strndup(text, size);
	PL_SCOPED_BUFFER(lines);
	PL_SCOPED_FILE(file);
	int err = !path ? -ENOMEM : pl_file_open_stream(&file, path, diag) ?:
				    pl_file_read_into(&file, &lines, file.size, 0, diag);

	for (text = pl_buffer_string(&lines); !err && *text; text += size + !!text[size]) {
		size = strcspn(text, "\r\n");
		err = add_name(names, text, size);
	}
	return err ?: pl_buffer_status(&lines);
}

static bool opens_bracket(const char *item, size_t at)
{
	size_t word = strlen("operator"), start = at - (at && item[at - 1] == '<');

	if (item[at] == '<')
		return start < word || !pl_starts_with(item + start - word, "operator");
	return item[at] == '(';
}

/* A comma between brackets that close, as in "f(int, char)" or "map<K, V>", is part of a name. */
static size_t item_size(const char *item)
{
	size_t size, depth = 0;

	for (size = 0; item[size] && (depth || item[size] != ','); size++) {
		if (opens_bracket(item, size))
			depth++;
		else if (depth && (item[size] == ')' || item[size] == '>'))
			depth--;
	}
	return depth ? strcspn(item, ",") : size;
}

int pl_names_parse(struct pl_names *names, const char *text, struct pl_diag *diag)
{
	size_t scheme = strlen(FILE_SCHEME), size;
	int err = 0;

	for (const char *item = text; !err && *item; item += size + !!item[size]) {
		size = item_size(item);
		err = pl_starts_with(item, FILE_SCHEME) ?
		      add_lines(names, item + scheme, size - scheme, diag) :
		      add_name(names, item, size);
	}
	pl_vec_sort(names, compare_names);
	return err ?: names->nr ? 0 : pl_fail_usage(diag, "'%s' names nothing", text);
}

bool pl_names_hold(const struct pl_names *names, const char *name)
{
	return !names->nr || bsearch(&name, names->at, names->nr, sizeof(name), compare_names);
}

static bool take(const char **text, char wanted)
{
	return **text == wanted && (*text)++;
}

static bool take_number(const char **text, u64 *value)
{
	char *end;

	if (!isdigit((u8)**text))
		return false;
	*value = strtoull(*text, &end, 10);
	*text = end;
	return *value <= UINT32_MAX;
}

int pl_ranges_parse(struct pl_ranges *ranges, const char *text, struct pl_diag *diag)
{
	const char *next = text;
	struct pl_range range;

	while (take_number(&next, &range.first)) {
		range.last = range.first;
		if (take(&next, '-') &&
		    (!take_number(&next, &range.last) || range.last < range.first))
			break;
		if (pl_vec_push(ranges, range))
			return -ENOMEM;
		if (!*next)
			return 0;
		if (!take(&next, ','))
			break;
	}
	return pl_fail_usage(diag, "'%s' is not a list of numbers such as 0,2-5", text);
}

/* Leaves *@time as it is if no number comes. */
static bool take_seconds(const char **text, u64 *time)
{
	u64 unit = NSEC_PER_SEC, seconds = 0;

	if (!isdigit((u8)**text) && **text != '.')
		return true;
	if (**text != '.' && !take_number(text, &seconds))
		return false;
	*time = seconds * unit;
	if (take(text, '.')) {
		for (; isdigit((u8)**text) && unit > 1; ++*text) {
			unit /= 10;
			*time += (**text - '0') * unit;
		}
	}
	return true;
}

static bool take_times(const char **text, struct pl_range *range)
{
	const char *start = *text;

	*range = (struct pl_range){};
	if (!take_seconds(text, &range->first) ||
	    (take(text, ',') && !take_seconds(text, &range->last)))
		return false;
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
	return take(text, '%');
}

/* "10%" is the first tenth, "10%/2" the second, and "10%-20%" that as well. */
static bool take_slice(const char **text, const struct pl_range *all, struct pl_range *range)
{
	double from, to, length = all->last - all->first;
	u64 number = 1;

	if (!take_percent(text, &from))
		return false;
	if (take(text, '-')) {
		if (!take_percent(text, &to))
			return false;
	} else {
		if (take(text, '/') && !take_number(text, &number))
			return false;
		to = from * (double)number;
		from *= (double)number - 1;
	}
	if (!(from >= 0 && from < to && to < 1 + 1e-9))
		return false;
	range->first = all->first + (u64)(from * length + 0.5);
	range->last = to > 1 - 1e-9 ? all->last : all->first + (u64)(to * length + 0.5) - 1;
	return !**text || take(text, ',');
}

static int bind_times(struct pl_filter *filter, const struct pl_recording *rec,
		      struct pl_diag *diag)
{
	const char *text = filter->time_text;
	bool in_percent = strchr(text, '%');
	struct pl_range range, all = {
		.first = rec->header.env.sample_time.first,
		.last = rec->header.env.sample_time.last,
	};

	if (in_percent && (!all.last || all.last < all.first || all.last > INT64_MAX))
		return pl_fail_refused(diag,
				       "%s: the header lacks the times of the first and last sample; give --time in seconds",
				       rec->file.path);
	do {
		if (!(in_percent ? take_slice(&text, &all, &range) : take_times(&text, &range)))
			return pl_fail_refused(diag,
					       "option '--time': cannot read '%s'; give START,STOP in seconds, or a slice such as 10%%/2 or 0%%-10%%",
					       filter->time_text);
		if (pl_vec_push(&filter->times, range))
			return -ENOMEM;
		text += strspn(text, " ");
	} while (*text);
	return 0;
}

int pl_filter_bind(struct pl_filter *filter, const struct pl_recording *rec, u64 sample_types,
		   struct pl_diag *diag)
{
	if (filter->cpus.nr && !(sample_types & PERF_SAMPLE_CPU))
		return pl_fail_refused(diag,
				       "%s: the samples have no CPU for --cpu to choose by; record with --sample-cpu",
				       rec->file.path);
	if (filter->time_text && !(sample_types & PERF_SAMPLE_TIME))
		return pl_fail_refused(diag,
				       "%s: the samples have no time for --time to choose by; record with -T",
				       rec->file.path);
	return filter->time_text ? bind_times(filter, rec, diag) : 0;
}

static void free_names(struct pl_names *names)
{
	pl_vec_for_each(name, names)
		free(*name);
	pl_vec_free(names);
}

void pl_filter_free(struct pl_filter *filter)
{
	free_names(&filter->comms);
	free_names(&filter->dsos);
	free_names(&filter->symbols);
	pl_vec_free(&filter->pids);
	pl_vec_free(&filter->tids);
	pl_vec_free(&filter->cpus);
	pl_vec_free(&filter->times);
}

bool pl_filter_needs_addresses(const struct pl_filter *filter)
{
	pl_vec_for_each(name, &filter->symbols) {
		if (pl_starts_with(*name, "0x"))
			return true;
	}
	pl_vec_for_each(name, &filter->dsos) {
		if (**name == '/' || pl_starts_with(*name, "[JIT]"))
			return true;
	}
	return false;
}

bool pl_filter_takes_frame(const struct pl_filter *filter, const struct pl_frame *frame)
{
	char address[24];

	if (!pl_names_hold(&filter->dsos, frame->object->name) &&
	    !pl_names_hold(&filter->dsos, frame->object->path))
		return false;
	if (pl_names_hold(&filter->symbols, frame->symbol ? frame->symbol->name : ""))
		return true;
	if (frame->symbol && frame->symbol->alias &&
	    pl_names_hold(&filter->symbols, frame->symbol->alias))
		return true;
	snprintf(address, sizeof(address), "0x%" PRIx64, frame->ip);
	return pl_names_hold(&filter->symbols, address);
}
