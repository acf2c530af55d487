// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <limits.h>

#include "util/base/file.h"
#include "util/base/table.h"
#include "util/base/text.h"
#include "util/output/annotate/source-text.h"

#define MAX_FILE_SIZE	(64 << 20)
/* A minified script is all one line. */
#define MAX_SHOWN_SIZE	200
#define BYTE_ORDER_MARK	"\xef\xbb\xbf"
/* node names ECMAScript modules by their URLs. */
#define URL_PREFIX	"file://"

struct source_text {
	struct pl_buffer bytes;
	PL_VEC(u32) starts;	/* of each line, and then the end */
};

struct pl_source_texts {
	const char *symfs;
	struct pl_pool keys;			/* a path, a NUL, and the path that completes it */
	PL_VEC(struct source_text) files;	/* by their keys' numbers */
};

struct pl_source_texts *pl_source_texts_new(const char *symfs)
{
	struct pl_source_texts *texts = calloc(1, sizeof(*texts));

	if (texts)
		texts->symfs = symfs;
	return texts;
}

static int index_lines(struct source_text *text)
{
	const char *bytes = pl_buffer_string(&text->bytes);
	u32 start = pl_starts_with(bytes, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
	int err = pl_buffer_status(&text->bytes);

	err = err ?: pl_vec_push(&text->starts, start);
	for (size_t i = start; !err && i < text->bytes.size; i++) {
		if (bytes[i] == '\n' || (bytes[i] == '\r' && bytes[i + 1] != '\n'))
			err = pl_vec_push(&text->starts, i + 1);
	}
	/* The break at the end of a file starts no further line. */
	if (err || *pl_vec_last(&text->starts) == text->bytes.size)
		return err;
	return pl_vec_push(&text->starts, text->bytes.size);
}

/* Returns the path in a name such as "JS:*fib /app/w.js:2:13", which is empty if there is none. */
static struct pl_bytes path_in_name(const char *function)
{
	const char *start = strstr(function, " /") ?: strstr(function, " " URL_PREFIX "/");
	const char *base_name;

	if (!start || strlen(start) > PATH_MAX)
		return (struct pl_bytes){};
	start += pl_starts_with(start, " " URL_PREFIX) ? strlen(" " URL_PREFIX) : 1;
	base_name = strrchr(start, '/');
	return (struct pl_bytes){ (const u8 *)start, strchrnul(base_name, ':') - start };
}

/* Opens the file whose path is @head followed by @tail. */
static int open_joined(struct pl_file *file, const char *symfs, struct pl_bytes head,
		       const char *tail)
{
	const char *start = head.size ? (const char *)head.data : "";
	char *path __autofree = pl_format("%s/%.*s%s", symfs ?: "", (int)head.size, start, tail);
	struct pl_diag ignored = {};
	int err = -ENOENT;

	if (!path)
		return -ENOMEM;
	if (symfs)
		err = pl_file_open(file, path, &ignored);
	if (err && err != -ENOMEM)
		err = pl_file_open(file, path + strlen(symfs ?: "") + 1, &ignored);
	return err;
}

/*
 * Opens the file that @tail is the end of. The path may have been cut at any byte, so each start of
 * @whole is tried. If two of them lead to a file, neither is used: no source is better than wrong.
 */
static int open_by_tail(struct pl_file *file, const char *symfs, struct pl_bytes whole,
			const char *tail)
{
	size_t size = strlen(tail), found = 0;

	if (size <= whole.size && !memcmp(whole.data + whole.size - size, tail, size))
		return open_joined(file, symfs, whole, "");
	for (size_t cut = 1; cut < whole.size; cut++) {
		PL_SCOPED_FILE(candidate);
		int err;

		/* "/a/" and "/b.js" name the same file as "/a" and "/b.js" do. */
		if (whole.data[cut - 1] == '/' && *tail == '/')
			continue;
		err = open_joined(&candidate, symfs, (struct pl_bytes){ whole.data, cut }, tail);
		if (err == -ENOMEM)
			return err;
		if (err)
			continue;
		if (found)
			return -ENOENT;
		found = cut;
	}
	if (!found)
		return -ENOENT;
	return open_joined(file, symfs, (struct pl_bytes){ whole.data, found }, tail);
}

/* A file that cannot be read has no lines, so the only error is -ENOMEM. */
static int load(struct source_text *text, const char *symfs, const char *path,
		struct pl_bytes whole)
{
	struct pl_diag ignored = {};
	PL_SCOPED_FILE(file);
	int err;

	if (pl_starts_with(path, URL_PREFIX))
		path += strlen(URL_PREFIX);
	err = open_joined(&file, symfs, (struct pl_bytes){}, path);
	if (err && err != -ENOMEM && whole.size && *path)
		err = open_by_tail(&file, symfs, whole, path);
	if (!err && file.size <= MAX_FILE_SIZE) {
		err = pl_file_read_into(&file, &text->bytes, file.size, 0, &ignored);
		err = err ?: index_lines(text);
	}
	return err == -ENOMEM ? err : 0;
}

/* Returns NULL for lack of memory. */
static const struct source_text *find_file(struct pl_source_texts *texts, const char *path,
					   struct pl_bytes whole)
{
	PL_SCOPED_BUFFER(key);
	long number;

	pl_put_string(&key, path);
	if (whole.size)
		pl_put_bytes(&key, whole.data, whole.size);
	if (pl_buffer_status(&key))
		return NULL;
	number = pl_pool_add(&texts->keys, key.data, key.size);
	if (number < 0)
		return NULL;
	if ((size_t)number < texts->files.nr)
		return &texts->files.at[number];
	if (pl_vec_push(&texts->files, (struct source_text){}) ||
	    load(pl_vec_last(&texts->files), texts->symfs, path, whole))
		return NULL;
	return pl_vec_last(&texts->files);
}

int pl_source_whole_line(struct pl_source_texts *texts, const char *path, u32 line,
			 const char *function, struct pl_bytes *text)
{
	const struct source_text *file = find_file(texts, path, path_in_name(function));
	const u8 *start, *end;

	*text = (struct pl_bytes){};
	if (!file)
		return -ENOMEM;
	if (!line || line >= file->starts.nr)
		return 0;
	start = file->bytes.data + file->starts.at[line - 1];
	end = file->bytes.data + file->starts.at[line];
	while (start < end && (end[-1] == '\n' || end[-1] == '\r'))
		end--;
	*text = (struct pl_bytes){ .data = start, .size = end - start };
	return 0;
}

int pl_source_line(struct pl_source_texts *texts, const char *path, u32 line, const char *function,
		   struct pl_bytes *text)
{
	int err = pl_source_whole_line(texts, path, line, function, text);

	while (text->size && isspace(*text->data)) {
		text->data++;
		text->size--;
	}
	while (text->size && isspace(text->data[text->size - 1]))
		text->size--;
	return err;
}

const char *pl_source_shorten(struct pl_bytes *text)
{
	if (text->size <= MAX_SHOWN_SIZE)
		return "";
	text->size = pl_utf8_fit(text->data, text->size, MAX_SHOWN_SIZE);
	return "...";
}

void pl_source_texts_free(struct pl_source_texts *texts)
{
	if (!texts)
		return;
	pl_vec_for_each(file, &texts->files) {
		pl_buffer_free(&file->bytes);
		pl_vec_free(&file->starts);
	}
	pl_vec_free(&texts->files);
	pl_pool_free(&texts->keys);
	free(texts);
}
