// SPDX-License-Identifier: GPL-2.0-only
#include <elf.h>
#include <unistd.h>

#include "util/base/file.h"
#include "util/symbol/kallsyms.h"
#include "util/symbol/unpack.h"

#define MAX_KALLSYMS_SIZE	(256U << 20)
#define BLOCK_SIZE		(1U << 20)
#define USUAL_LINE_SIZE		32

/* /proc states no size, so this reads up to the end. */
static int read_text(const struct pl_kallsyms *kallsyms, struct pl_buffer *text, const char *path,
		     struct pl_diag *diag)
{
	PL_SCOPED_FILE(file);
	int err = pl_file_open(&file, path, diag);

	while (!err) {
		u8 *room = pl_buffer_room(text, BLOCK_SIZE);
		ssize_t got;

		if (!room)
			return -ENOMEM;
		if (kallsyms->is_unwanted)
			return -ECANCELED;
		if (max(file.size, text->size) > MAX_KALLSYMS_SIZE)
			return pl_fail_limit(diag,
					     "%s: too large for a list of kernel symbols; check the path",
					     path);
		got = read(file.fd, room, BLOCK_SIZE);
		if (!got)
			break;
		if (got > 0)
			text->size += got;
		else if (errno != EINTR)
			err = pl_fail_errno(diag, path, "read");
	}
	return err;
}

/* A list that was copied from another machine is often compressed. */
static int unpack_text(struct pl_buffer *text)
{
	PL_SCOPED_BUFFER(unpacked);
	int found = pl_unpack_file(pl_buffer_bytes(text), MAX_KALLSYMS_SIZE, &unpacked);

	if (found > 0) {
		text->size = 0;
		pl_put_bytes(text, unpacked.data, unpacked.size);
	}
	pl_put8(text, 0);
	return found < 0 ? found : pl_buffer_status(text);
}

/* Several times faster than strtoull(), which counts with 100,000 lines and more. */
static char *parse_hex(char *text, u64 *value)
{
	for (*value = 0;; text++) {
		unsigned int digit = *text - '0', letter = (*text | 0x20) - 'a';

		if (digit > 9 && letter > 5)
			return text;
		*value = *value << 4 | (digit > 9 ? letter + 10 : digit);
	}
}

/* Cuts the next word out of @rest. */
static char *take_word(char **rest)
{
	char *word = *rest;

	while (*word == ' ' || *word == '\t')
		word++;
	for (*rest = word; (u8)**rest > ' ';)
		++*rest;
	if (**rest)
		*(*rest)++ = 0;
	return word;
}

/* "ADDRESS TYPE NAME", and for a module "\t[MODULE]". */
static int add_line(struct pl_kallsyms *kallsyms, char *line)
{
	struct pl_symtab_entry entry = {};
	const char *start = line, *type, *module;
	u64 address;

	line = parse_hex(line, &address);
	if (line - start >= 8 && !address)
		kallsyms->hides_addresses = true;
	type = take_word(&line);
	entry.name = take_word(&line);
	module = take_word(&line);
	if (!address || !*entry.name || *entry.name == '$' || !strchr("TtWwDdBb", *type) ||
	    type[1])
		return 0;
	if (*type == 'W')
		entry.binding = STB_WEAK;
	else
		entry.binding = *type < 'a' ? STB_GLOBAL : STB_LOCAL;
	if (*module == '[') {
		long number = pl_pool_add(&kallsyms->modules, module, strlen(module));

		if (number < 0 || number >= UINT16_MAX)
			return min(number, 0);
		entry.owner = number + 1;
	}
	return pl_symtab_add(&kallsyms->symbols, address, &entry);
}

int pl_kallsyms_read(struct pl_kallsyms *kallsyms, const char *path, struct pl_diag *diag)
{
	PL_SCOPED_BUFFER(text);
	int err = read_text(kallsyms, &text, path, diag);
	char *rest;

	err = err ?: unpack_text(&text);
	rest = (char *)text.data;
	err = err ?: pl_symtab_reserve(&kallsyms->symbols, text.size / USUAL_LINE_SIZE);
	err = err ?: pl_symtab_keep(&kallsyms->symbols, &text);
	while (!err && rest) {
		char *line = rest;

		rest = strchr(line, '\n');
		if (rest)
			*rest++ = 0;
		err = add_line(kallsyms, line);
	}
	return err ?: pl_symtab_sort(&kallsyms->symbols);
}

void pl_kallsyms_free(struct pl_kallsyms *kallsyms)
{
	pl_symtab_free(&kallsyms->symbols);
	pl_pool_free(&kallsyms->modules);
	*kallsyms = (struct pl_kallsyms){};
}
