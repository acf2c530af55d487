// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/text.h"
#include "util/inject/store.h"
#include "util/profile/frames.h"

#define NAME_HASH_SIZE 8

struct store {
	struct pl_packing *packing;
	const char *dir;	/* absolute */
	mode_t mode;
	struct pl_diag *diag;
};

/*
 * perf 6.1 takes any file whose path starts with "/tmp/perf-" for a perf map, and
 * its later libdw unwinder takes one under "/tmp/jitted-" to be mapped from its start.
 */
static void put_dir(struct pl_buffer *path, const char *dir, const struct pl_planned_pack *planned)
{
	if (pl_starts_with(dir, "/tmp/perf-") ||
	    (planned->head_size && (!strcmp(dir, "/tmp") || pl_starts_with(dir, "/tmp/jitted-"))))
		pl_printf(path, "/tmp/.%s/", dir + strlen("/tmp"));
	else
		pl_printf(path, "%s/", strcmp(dir, "/") ? dir : "");
}

/*
 * inferno knows JIT code by "/jitted-", samply takes a file whose own name starts
 * so for one function, and perf diff pairs rows by that name. This suits all three.
 */
static void put_pack_name(struct pl_buffer *path, const struct pl_planned_pack *planned)
{
	pl_puts(path, "jitted-");
	for (int i = 0; i < NAME_HASH_SIZE; i++)
		pl_put_hex(path, pl_pack_build_id(planned->pack)->bytes[i], 2, '0');
	pl_puts(path, pl_pack_has_inlines(planned->pack) ? PL_INLINES_MARK : "/");
	pl_put_pack_name(path, planned->process->comm);
}

/*
 * perf's name holds the code_index. Another function may have that name already: two engines may
 * repeat an index, and another run may have had the same pid. Then the build id gives the number.
 */
static void put_split_name(struct pl_buffer *path, const struct pl_planned_pack *planned)
{
	const u8 *id = pl_pack_build_id(planned->pack)->bytes;
	size_t start = path->size;
	struct stat info;

	pl_printf(path, "jitted-%d-%" PRIu64 ".so", planned->process->pid, planned->code_index);
	if (lstat(pl_buffer_string(path), &info) ||
	    pl_pack_lies_at(planned->pack, pl_buffer_string(path)))
		return;
	path->size = start;
	pl_printf(path, "jitted-%d-%" PRIu64 ".so", planned->process->pid,
		  pl_load64(id, pl_needs_swap(true)) >> 1 | UINT64_C(1) << 32);
}

static int store_pack(struct store *store, struct pl_planned_pack *planned)
{
	char *folder __autofree = NULL;
	PL_SCOPED_OUTFILE(out);
	PL_SCOPED_BUFFER(path);
	struct stat info;
	int err;

	put_dir(&path, store->dir, planned);
	if (store->packing->split)
		put_split_name(&path, planned);
	else
		put_pack_name(&path, planned);
	if (!path.failed)
		planned->path = pl_pool_string(&store->packing->paths, path.data, path.size);
	folder = planned->path ? pl_dirname(planned->path) : NULL;
	if (!folder)
		return -ENOMEM;
	/* The folder's name can be foreseen, and the output's folder may be everybody's. */
	if (!lstat(folder, &info) && S_ISLNK(info.st_mode))
		return pl_fail_refused(store->diag,
				       "%s: a symbolic link is in the way; remove it, or use --jit-out",
				       folder);
	err = pl_make_dirs(folder, store->diag);
	err = err ?: pl_outfile_create(&out, planned->path, store->mode, store->diag);
	err = err ?: pl_pack_write(planned->pack, &out, store->diag);
	return err ?: pl_outfile_commit(&out, store->diag);
}

int pl_store_packs(struct pl_packing *packing, const char *dir, mode_t mode, struct pl_diag *diag)
{
	struct store store = { .packing = packing, .mode = mode, .diag = diag };
	char *absolute __autofree = NULL;
	int err;

	if (!packing->packs.nr)
		return 0;
	err = pl_make_dirs(dir, diag);
	if (err)
		return err;
	absolute = realpath(dir, NULL);
	if (!absolute)
		return pl_fail_errno(diag, dir, "hold the packs");
	store.dir = absolute;
	for (size_t i = 0; !err && i < packing->packs.nr; i++) {
		pl_progress(diag, "writing packs", i, packing->packs.nr);
		err = store_pack(&store, packing->packs.at[i]);
	}
	return err;
}
