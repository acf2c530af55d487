// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <unistd.h>

#include "util/base/text.h"
#include "util/record/sysfs.h"

#define READ_SIZE 4096

bool pl_parse_bit_list(const char *text, u64 *bits, unsigned int nr_bits)
{
	memset(bits, 0, nr_bits / 8);
	while (*text) {
		unsigned long first, last;
		char *end;

		if (!isdigit((u8)*text))
			return false;
		first = strtoul(text, &end, 10);
		last = *end == '-' ? strtoul(end + 1, &end, 10) : first;
		if (last < first || last >= nr_bits || (*end && *end != ','))
			return false;
		for (; first <= last; first++)
			bits[first / 64] |= BIT_ULL(first % 64);
		text = end + !!*end;
	}
	return true;
}

static __printf(2, 0) char *read_file(struct pl_buffer *text, const char *fmt, va_list args)
{
	PL_SCOPED_BUFFER(path);
	ssize_t got;
	int fd, cause;

	pl_vprintf(&path, fmt, args);
	text->size = 0;
	fd = open(pl_buffer_string(&path), O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return NULL;
	do {
		u8 *room = pl_buffer_room(text, READ_SIZE);

		got = room ? read(fd, room, READ_SIZE) : -1;
		text->size += max(got, 0);
	} while (got > 0);
	cause = errno;
	close(fd);
	errno = cause;
	if (got)
		return NULL;
	text->data[text->size] = 0;
	return (char *)text->data;
}

char *pl_sysfs_read(struct pl_buffer *text, const char *fmt, ...)
{
	va_list args;
	char *result;

	va_start(args, fmt);
	result = read_file(text, fmt, args);
	va_end(args);
	return result;
}

char *pl_sysfs_line(struct pl_buffer *text, const char *fmt, ...)
{
	va_list args;
	char *line;

	va_start(args, fmt);
	line = read_file(text, fmt, args);
	va_end(args);
	while (line && text->size && isspace(text->data[text->size - 1]))
		line[--text->size] = 0;
	return line;
}

long pl_sysfs_number(const char *path, long otherwise)
{
	PL_SCOPED_BUFFER(text);
	const char *line = pl_sysfs_line(&text, "%s", path);
	char *end;
	long number;

	if (!line || !*line)
		return otherwise;
	number = strtol(line, &end, 10);
	return *end ? otherwise : number;
}

static int compare_names(const void *left, const void *right)
{
	return strverscmp(*(char *const *)left, *(char *const *)right);
}

int pl_sysfs_list(struct pl_listing *names, const char *pattern, const char *fmt, ...)
{
	PL_SCOPED_BUFFER(path);
	const struct dirent *entry;
	va_list args;
	int err = 0;
	DIR *dir;

	va_start(args, fmt);
	pl_vprintf(&path, fmt, args);
	va_end(args);
	pl_listing_free(names);
	dir = opendir(pl_buffer_string(&path));
	if (!dir)
		return errno == ENOMEM ? -ENOMEM : pl_buffer_status(&path);
	while (!err && (entry = readdir(dir))) {
		char *name;

		if (entry->d_name[0] == '.' || fnmatch(pattern, entry->d_name, 0))
			continue;
		name = strdup(entry->d_name);
		err = name ? pl_vec_push(names, name) : -ENOMEM;
		if (err)
			free(name);
	}
	closedir(dir);
	pl_vec_sort(names, compare_names);
	return err;
}

void pl_listing_free(struct pl_listing *names)
{
	pl_vec_for_each(name, names)
		free(*name);
	pl_vec_free(names);
}
