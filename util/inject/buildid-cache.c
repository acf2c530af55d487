// SPDX-License-Identifier: GPL-2.0-only
#include <unistd.h>

#include "util/base/text.h"
#include "util/data/splice.h"
#include "util/inject/buildid-cache.h"
#include "util/symbol/build-id.h"

static int link_or_copy(const char *from, const char *to, struct pl_diag *diag)
{
	PL_SCOPED_OUTFILE(out);
	PL_SCOPED_FILE(file);
	struct pl_splice whole __cleanup(pl_splice_free) = { .file = &file };
	int err;

	/* What is there has this build id, and so these contents. */
	if (!link(from, to) || errno == EEXIST)
		return 0;
	err = pl_file_open(&file, from, diag);
	err = err ?: pl_splice_file(&whole, 0, file.size);
	err = err ?: pl_outfile_create(&out, to, file.stat.st_mode, diag);
	err = err ?: pl_splice_write(&whole, &out, diag);
	return err ?: pl_outfile_commit(&out, diag);
}

/* The file is DIR/PATH/ID/elf, and DIR/.build-id/I/D links to its folder. */
int pl_buildid_cache_add(const char *dir, const char *path, const struct pl_build_id *id,
			 struct pl_diag *diag)
{
	char *folder __autofree = NULL, *file __autofree = NULL, *index __autofree = NULL;
	char *entry __autofree = NULL, *target __autofree = NULL;
	struct pl_build_id_text digits = pl_build_id_hex(id);
	const char *hex = digits.text;
	int err;

	folder = pl_format("%s%s/%s", dir, path, hex);
	file = pl_format("%s%s/%s/elf", dir, path, hex);
	index = pl_format("%s/.build-id/%.2s", dir, hex);
	entry = pl_format("%s/.build-id/%.2s/%s", dir, hex, hex + 2);
	target = pl_format("../..%s/%s", path, hex);
	if (!folder || !file || !index || !entry || !target)
		return -ENOMEM;
	err = pl_make_dirs(folder, diag);
	err = err ?: link_or_copy(path, file, diag);
	err = err ?: pl_make_dirs(index, diag);
	if (!err && access(entry, F_OK))
		unlink(entry);
	if (!err && symlink(target, entry) && errno != EEXIST)
		return pl_fail_errno(diag, entry, "make the link");
	return err;
}
