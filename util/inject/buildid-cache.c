// SPDX-License-Identifier: GPL-2.0-only
#include <unistd.h>

#include "util/base/outfile.h"
#include "util/base/text.h"
#include "util/inject/buildid-cache.h"
#include "util/symbol/build-id.h"

#define BLOCK_SIZE 65536

/* It reads up to the end, since a file such as /proc/kallsyms does not know its size. */
static int copy_file(const char *from, const char *to, struct pl_diag *diag)
{
	PL_SCOPED_OUTFILE(out);
	PL_SCOPED_FILE(file);
	u8 block[BLOCK_SIZE];
	int err = pl_file_open(&file, from, diag);

	err = err ?: pl_outfile_create(&out, to, file.stat.st_mode, diag);
	while (!err) {
		ssize_t size = read(file.fd, block, sizeof(block));

		if (size < 0)
			return pl_fail_errno(diag, from, "read");
		if (!size)
			return pl_outfile_commit(&out, diag);
		err = pl_outfile_write(&out, block, size, diag);
	}
	return err;
}

static int link_or_copy(const char *from, const char *to, struct pl_diag *diag)
{
	/* What is there has this build id, and so these contents. */
	return !link(from, to) || errno == EEXIST ? 0 : copy_file(from, to, diag);
}

struct entry {
	const char *dir, *name, *role, *source;
	const struct pl_build_id *id;
	int (*put)(const char *from, const char *to, struct pl_diag *diag);
};

/* The file is DIR/NAME/ID/ROLE, and DIR/.build-id/I/D links to its folder. */
static int add_entry(const struct entry *entry, struct pl_diag *diag)
{
	char *folder __autofree = NULL, *file __autofree = NULL, *index __autofree = NULL;
	char *link __autofree = NULL, *target __autofree = NULL;
	const char *dir = entry->dir, *name = entry->name + strspn(entry->name, "/");
	struct pl_build_id_text digits = pl_build_id_hex(entry->id);
	const char *hex = digits.text;
	int err;

	folder = pl_format("%s/%s/%s", dir, name, hex);
	file = pl_format("%s/%s/%s/%s", dir, name, hex, entry->role);
	index = pl_format("%s/.build-id/%.2s", dir, hex);
	link = pl_format("%s/.build-id/%.2s/%s", dir, hex, hex + 2);
	target = pl_format("../../%s/%s", name, hex);
	if (!folder || !file || !index || !link || !target)
		return -ENOMEM;
	err = pl_make_dirs(folder, diag);
	err = err ?: entry->put(entry->source, file, diag);
	err = err ?: pl_make_dirs(index, diag);
	if (!err && access(link, F_OK))
		unlink(link);
	if (!err && symlink(target, link) && errno != EEXIST)
		return pl_fail_errno(diag, link, "make the link");
	return err;
}

int pl_buildid_cache_add(const char *dir, const char *path, const struct pl_build_id *id,
			 struct pl_diag *diag)
{
	const struct entry entry = {
		.dir = dir,
		.name = path,
		.id = id,
		.role = "elf",
		.source = path,
		.put = link_or_copy,
	};

	return add_entry(&entry, diag);
}

int pl_buildid_cache_copy(const char *dir, const char *name, const struct pl_build_id *id,
			  const char *role, const char *source, struct pl_diag *diag)
{
	const struct entry entry = {
		.dir = dir,
		/* A name from a recording must not lead out of the cache. Readers go by the id. */
		.name = strstr(name, "..") || strstr(name, ".build-id") ? "renamed" : name,
		.id = id,
		.role = role,
		.source = source,
		.put = copy_file,
	};

	return add_entry(&entry, diag);
}
