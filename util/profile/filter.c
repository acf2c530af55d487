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

/* In "a, b" the space is most likely no part of the name, but a thread's name can have one. */
static int add_item(struct pl_names *names, const char *text, size_t size)
{
	size_t start = strspn(text, " "), end = size;
	int err = add_name(names, text, size);

	while (end > start && text[end - 1] == ' ')
		end--;
	if (err || end <= start || end - start == size)
		return err;
	return add_name(names, text + start, end - start);
}

static int add_lines(struct pl_names *names, const char *text, size_t size, struct pl_diag *diag)
{
	char *path __autofree = strndup(text, size);
	PL_SCOPED_BUFFER(lines);
	PL_SCOPED_FILE(file);
	int err = path ? pl_file_open_stream(&file, path, diag) : -ENOMEM;

	err = err ?: pl_file_read_into(&file, &lines, file.size, 0, diag);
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
		      add_item(names, item, size);
	}
	pl_vec_sort(names, compare_names);
	if (!err && !names->nr)
		return pl_fail_usage(diag, "'%s' names nothing", text);
	return err;
}

bool pl_names_hold(const struct pl_names *names, const char *name)
{
	return !names->nr || bsearch(&name, names->at, names->nr, sizeof(name), compare_names);
}

bool pl_take_char(const char **text, char wanted)
{
	return **text == wanted && (*text)++;
}

bool pl_take_number(const char **text, u64 *value)
{
	char *end;

	if (!isdigit((u8)**text))
		return false;
	*value = strtoull(*text, &end, 10);
	*text = end;
	return *value <= UINT32_MAX;
}

static bool take_spaced_number(const char **text, u64 *value)
{
	*text += strspn(*text, " ");
	if (!pl_take_number(text, value))
		return false;
	*text += strspn(*text, " ");
	return true;
}

int pl_ranges_parse(struct pl_ranges *ranges, const char *text, struct pl_diag *diag)
{
	const char *next = text;
	struct pl_range range;

	while (take_spaced_number(&next, &range.first)) {
		range.last = range.first;
		if (pl_take_char(&next, '-') &&
		    (!take_spaced_number(&next, &range.last) || range.last < range.first))
			break;
		if (pl_vec_push(ranges, range))
			return -ENOMEM;
		if (!*next)
			return 0;
		if (!pl_take_char(&next, ','))
			break;
	}
	return pl_fail_usage(diag, "'%s' is not a list of numbers such as 0,2-5", text);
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
	pl_patterns_free(&filter->narrowing.focus);
	pl_patterns_free(&filter->narrowing.ignore);
	pl_patterns_free(&filter->narrowing.hide);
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

static bool is_listed(const char *name, const void *names)
{
	return pl_names_hold(names, name);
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
	/* As in perf, "read" is not "File::read", unless the view is that of the source. */
	if ((frame->object->kind == PL_OBJECT_JIT || frame->origin) &&
	    pl_try_frame_names(frame, is_listed, &filter->symbols) > 0)
		return true;
	snprintf(address, sizeof(address), "0x%" PRIx64, frame->ip);
	return pl_names_hold(&filter->symbols, address);
}
