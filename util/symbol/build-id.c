// SPDX-License-Identifier: GPL-2.0-only
#include <elf.h>
#include <unistd.h>

#include "util/base/cursor.h"
#include "util/base/file.h"
#include "util/symbol/build-id.h"

struct pl_build_id pl_build_id_from(const void *bytes, size_t size)
{
	struct pl_build_id id = { .size = min(size, PL_BUILD_ID_SIZE) };

	memcpy(id.bytes, bytes, id.size);
	return id;
}

bool pl_build_id_equal(const struct pl_build_id *a, const struct pl_build_id *b)
{
	for (size_t i = 0; i < PL_BUILD_ID_SIZE; i++) {
		if ((i < a->size ? a->bytes[i] : 0) != (i < b->size ? b->bytes[i] : 0))
			return false;
	}
	return true;
}

struct pl_build_id_text pl_build_id_hex(const struct pl_build_id *id)
{
	struct pl_build_id_text hex = {};

	for (size_t i = 0; i < id->size && i < PL_BUILD_ID_SIZE; i++)
		snprintf(hex.text + 2 * i, 3, "%02x", id->bytes[i]);
	return hex;
}

struct pl_build_id pl_build_id_in_notes(const void *bytes, size_t size, bool swap)
{
	struct pl_cursor notes = pl_cursor_over(bytes, size, swap);

	while (pl_cursor_left(&notes)) {
		u64 name_size = pl_get32(&notes), id_size = pl_get32(&notes);
		u32 type = pl_get32(&notes);
		const u8 *name = pl_get_bytes(&notes, roundup(name_size, 4));
		const u8 *id = pl_get_bytes(&notes, roundup(id_size, 4));

		if (!notes.failed && type == NT_GNU_BUILD_ID && name_size == sizeof(ELF_NOTE_GNU) &&
		    !memcmp(name, ELF_NOTE_GNU, name_size))
			return pl_build_id_from(id, id_size);
	}
	return (struct pl_build_id){};
}

struct pl_build_id pl_running_kernel_id(void)
{
	struct pl_diag unheard = {};
	PL_SCOPED_FILE(file);
	ssize_t size = 0;
	u8 bytes[4096];

	if (!pl_file_open(&file, "/sys/kernel/notes", &unheard))
		size = read(file.fd, bytes, sizeof(bytes));
	return pl_build_id_in_notes(bytes, max(size, 0), false);
}

static const char *unless_empty(const char *text)
{
	return text && *text ? text : NULL;
}

bool pl_build_id_cache_dir(const char *chosen, char dir[PATH_MAX])
{
	const char *home = unless_empty(getenv("HOME"));
	int length = PATH_MAX;

	if (!unless_empty(chosen))
		chosen = unless_empty(getenv("PERF_BUILDID_DIR"));
	if (chosen)
		length = snprintf(dir, PATH_MAX, "%s", chosen);
	else if (home)
		length = snprintf(dir, PATH_MAX, "%s/.debug", home);
	return length < PATH_MAX && strcmp(dir, "/dev/null");
}
