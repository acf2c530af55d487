// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>

#include "util/base/file.h"
#include "util/base/text.h"
#include "util/output/annotate/source-text.h"

#define MAX_FILE_SIZE	(64 << 20)
#define BYTE_ORDER_MARK	"\xef\xbb\xbf"
#define URL_PREFIX	"file://"

struct pl_source_text {
	struct pl_buffer bytes;
	PL_VEC(u32) starts;	/* of each line, and then the end */
};

static int index_lines(struct pl_source_text *text)
{
	const char *bytes = pl_buffer_string(&text->bytes);
	u32 start = pl_starts_with(bytes, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
	int err = pl_buffer_status(&text->bytes) ?: pl_vec_push(&text->starts, start);

	for (size_t i = start; !err && i < text->bytes.size; i++) {
		if (bytes[i] == '\n' || (bytes[i] == '\r' && bytes[i + 1] != '\n'))
			err = pl_vec_push(&text->starts, i + 1);
	}
	return err ?: pl_vec_push(&text->starts, text->bytes.size);
}

static int load(struct pl_source_text *text, const char *symfs, const char *path)
{
	char *below __autofree = NULL;
	struct pl_diag ignored = {};
	PL_SCOPED_FILE(file);
	int err = -ENOENT;

	/* Node names ECMAScript modules by their URLs. */
	if (pl_starts_with(path, URL_PREFIX))
		path += strlen(URL_PREFIX);
	if (symfs) {
		below = pl_format("%s/%s", symfs, path);
		err = below ? pl_file_open(&file, below, &ignored) : -ENOMEM;
	}
	if (err && err != -ENOMEM)
		err = pl_file_open(&file, path, &ignored);
	if (!err && file.size <= MAX_FILE_SIZE)
		err = pl_file_read_into(&file, &text->bytes, file.size, 0, &ignored) ?:
		      index_lines(text);
	return err == -ENOMEM ? err : 0;
}

int pl_source_line(struct pl_source_texts *texts, const char *path, u32 line, struct pl_bytes *text)
{
	long number = pl_pool_add(&texts->paths, path, strlen(path));
	const struct pl_source_text *file;
	const u8 *start, *end;

	*text = (struct pl_bytes){};
	if (number < 0 || ((size_t)number == texts->files.nr &&
			   (pl_vec_push(&texts->files, (struct pl_source_text){}) ||
			    load(pl_vec_last(&texts->files), texts->symfs, path))))
		return -ENOMEM;
	file = &texts->files.at[number];
	if (!line || line >= file->starts.nr)
		return 0;
	start = file->bytes.data + file->starts.at[line - 1];
	end = file->bytes.data + file->starts.at[line];
	while (start < end && isspace(*start))
		start++;
	while (start < end && isspace(end[-1]))
		end--;
	*text = (struct pl_bytes){ start, end - start };
	return 0;
}

void pl_source_texts_free(struct pl_source_texts *texts)
{
	pl_vec_for_each(file, &texts->files) {
		pl_buffer_free(&file->bytes);
		pl_vec_free(&file->starts);
	}
	pl_vec_free(&texts->files);
	pl_pool_free(&texts->paths);
}
