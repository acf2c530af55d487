// SPDX-License-Identifier: GPL-2.0-only
/* Where the files of a dso may be, in the order in which they are tried. */
#include <dirent.h>
#include <link.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "util/base/cursor.h"
#include "util/base/text.h"
#include "util/symbol/internal.h"

#define DEBUG_ROOT		"/usr/lib/debug"
#define MAX_CHECKSUM_SIZE	(8ULL << 30)
/* A path from a recording can have any number of parts. */
#define MAX_TAILS		16

/* Candidates are offered one after another; the first that fits stays open. */
struct search {
	const struct pl_dsos *dsos;
	const struct pl_dso *dso;
	const struct pl_build_id *id;
	struct pl_image *image;
	/* An optional test of the open candidate. It may say in *@why what is wrong. */
	bool (*fits)(const struct search *search, struct pl_refusal *why);
	const struct pl_image *code;	/* for which a debug file is sought */
	u32 link_checksum;		/* of a debug file */
	struct pl_bytes sup_checksum;	/* of a supplementary file */
	struct pl_refusal *refusal;	/* gets the first candidate that is there; may be NULL */
	int found;			/* 1, 0 or -ENOMEM */
};

static void note_refusal(struct search *search, const char *path, struct pl_refusal why)
{
	if (!search->refusal || search->refusal->path)
		return;
	why.path = strdup(path);
	*search->refusal = why;
	if (!why.path)
		search->found = -ENOMEM;
}

/* Judges what the last attempt to open ->image gave. */
static void judge(struct search *search, const char *path)
{
	const struct pl_image *image = search->image;
	struct pl_refusal why = { .fault = image->fault, .error = image->error, .id = image->id };

	if (search->found > 0 && search->fits && !search->fits(search, &why)) {
		pl_image_close(search->image);
		search->found = 0;
		note_refusal(search, path, why);
	} else if (!search->found && image->fault != PL_IMAGE_MISSING) {
		note_refusal(search, path, why);
	}
}

static __printf(2, 3) void offer(struct search *search, const char *fmt, ...)
{
	char path[PATH_MAX];
	va_list args;
	int length;

	if (search->found)
		return;
	va_start(args, fmt);
	length = vsnprintf(path, sizeof(path), fmt, args);
	va_end(args);
	if (length >= (int)sizeof(path))
		return;
	search->found = pl_image_open(search->image, path, search->id);
	judge(search, path);
}

static void offer_by_id(struct search *search, const char *root, const char *folder,
			const char *suffix)
{
	struct pl_build_id_text id = pl_build_id_hex(search->id);

	if (*id.text)
		offer(search, "%s%s/.build-id/%.2s/%s%s", root, folder, id.text, id.text + 2,
		      suffix);
}

/* perf's cache; "perf archive" unpacks into one, and --symfs has its own. */
static void offer_cached(struct search *search, const char *name)
{
	const struct pl_dsos *dsos = search->dsos;
	struct pl_refusal *refusal = search->refusal;

	/* An entry is a file or a folder, so a wrong guess says nothing about the recording. */
	search->refusal = NULL;
	if (dsos->has_cache)
		offer_by_id(search, dsos->cache, "", name);
	if (*dsos->options.symfs)
		offer_by_id(search, dsos->options.symfs, "/.debug", name);
	search->refusal = refusal;
}

/*
 * Injected files travel with their recording: "jitted-1-2.so", "jitted-HASH/node-jit.so",
 * or either in a runtime's own folder. Ever longer tails of the path are tried.
 */
static void offer_beside_recording(struct search *search, const char *path)
{
	const char *folder = search->dsos->options.folder;
	int nr_tails = 0;

	if (!folder)
		return;
	for (const char *tail = path + strlen(path); nr_tails < MAX_TAILS && tail-- > path;) {
		if (tail > path && tail[-1] != '/')
			continue;
		nr_tails++;
		if (strstr(tail, "jitted-"))
			offer(search, "%s/%s", folder, tail);
	}
}

/* Without a build id, only the inode and the times can tell that a file is the one that ran. */
static bool is_mapped_file(const struct search *search, struct pl_refusal *why)
{
	const struct pl_mapped_file *mapped = &search->dso->file;
	const struct pl_file *file = &search->image->file;
	u64 recorded_by = mapped->recorded_by ?: UINT64_MAX;

	if (mapped->id.size || !pl_inode_is_known(&mapped->inode))
		return true;
	why->cause = PL_REFUSED_TIME;
	if (pl_file_has_inode(file, &mapped->inode))
		return !mapped->was_overwritten;
	why->cause = PL_REFUSED_INODE;
	/* On an overlay the inode proves nothing, so a file from before the recording stays. */
	return search->dsos->is_running_kernel && pl_file_is_on_overlay(file) &&
	       pl_timespec_ns(&file->stat.st_ctim) < recorded_by;
}

static bool has_evidence(const struct pl_mapped_file *file)
{
	return file->id.size || pl_inode_is_known(&file->inode);
}

/* The length of the path that the file had before it was deleted, if that can be tried. */
static int path_length(const struct pl_dso *dso)
{
	const struct pl_mapped_file *file = &dso->file;
	size_t length = strnlen(file->path, PATH_MAX);

	if (pl_ends_with(file->path, PL_DELETED_SUFFIX) &&
	    (file->id.size || *dso->dsos->options.symfs))
		return length - strlen(PL_DELETED_SUFFIX);
	return length;
}

/*
 * A process that still runs leads to the files in its container, and to those that were deleted.
 * Its pid may belong to another process by now, but the id or the inode tells.
 */
static void offer_through_process(struct search *search, char root[PATH_MAX])
{
	const struct pl_mapped_file *file = &search->dso->file;
	struct pl_refusal *refusal = search->refusal;

	if (search->found || file->pid <= 0 || !has_evidence(file) ||
	    !search->dsos->is_running_kernel)
		return;
	search->refusal = NULL;
	offer(search, "/proc/%d/root%.*s", file->pid, path_length(search->dso), file->path);
	offer(search, "/proc/%d/exe", file->pid);
	offer(search, "/proc/%d/map_files/%" PRIx64 "-%" PRIx64, file->pid, file->start, file->end);
	search->refusal = refusal;
	if (search->found > 0)
		snprintf(root, PATH_MAX, "/proc/%d/root", file->pid);
}

/* 'record' holds the mapped files open, so that it can still read one that has been deleted. */
static void offer_held_open(struct search *search)
{
	const struct pl_mapped_file *file = &search->dso->file;
	DIR *fds = !search->found && has_evidence(file) ? opendir("/proc/self/fd") : NULL;
	struct pl_refusal *refusal = search->refusal;
	const struct dirent *entry;

	if (!fds)
		return;
	search->refusal = NULL;
	while (!search->found && (entry = readdir(fds))) {
		char target[PATH_MAX] = "";

		if (readlinkat(dirfd(fds), entry->d_name, target, sizeof(target) - 1) > 0 &&
		    pl_starts_with(target, file->path) &&
		    !strcmp(target + strlen(file->path), PL_DELETED_SUFFIX))
			offer(search, "/proc/self/fd/%s", entry->d_name);
	}
	search->refusal = refusal;
	closedir(fds);
}

/* @root gets the folder under which the file's own world lies, if that is not --symfs. */
static void offer_file(struct search *search, char root[PATH_MAX])
{
	const char *symfs = search->dsos->options.symfs, *path = search->dso->file.path;

	/* With --symfs, the user vouches for the files. */
	if (!*symfs)
		search->fits = is_mapped_file;
	offer(search, "%s%.*s", symfs, path_length(search->dso), path);
	if (!*symfs) {
		offer_through_process(search, root);
		offer_held_open(search);
	}
	search->fits = NULL;
	if (*symfs && search->id->size)
		offer(search, "%s/%s", symfs, pl_basename(path));
	offer_beside_recording(search, path);
}

/* Our own vDSO is the recorded one if the kernel is. */
static void offer_own_vdso(struct search *search)
{
	uintptr_t address = getauxval(AT_SYSINFO_EHDR);
	struct pl_bytes vdso = { .data = (const void *)address };
	ElfW(Ehdr) header;

	if (search->found || !address || (!search->id->size && !search->dsos->is_running_kernel))
		return;
	memcpy(&header, vdso.data, sizeof(header));
	vdso.size = header.e_shoff + header.e_shnum * header.e_shentsize;
	search->found = pl_image_open_bytes(search->image, vdso, search->id);
	judge(search, "[vdso]");
}

static void offer_vmlinux(struct search *search)
{
	static const struct {
		const char *before_release, *after_release;
	} places[] = {
		{ "/boot/vmlinux-", "" },
		{ DEBUG_ROOT "/boot/vmlinux-", "" },
		{ DEBUG_ROOT "/boot/vmlinux-", ".debug" },
		{ DEBUG_ROOT "/lib/modules/", "/vmlinux" },
		{ "/lib/modules/", "/build/vmlinux" },
	};
	const struct pl_dsos_options *options = &search->dsos->options;

	if (options->vmlinux) {
		offer(search, "%s", options->vmlinux);
		if (*options->symfs)
			offer(search, "%s/%s", options->symfs, options->vmlinux);
		return;
	}
	if (!search->id->size)
		return;
	offer_cached(search, "/elf");
	offer(search, "vmlinux");
	for (size_t i = 0; options->release && i < ARRAY_SIZE(places); i++)
		offer(search, "%s%s%s%s", options->symfs, places[i].before_release,
		      options->release, places[i].after_release);
}

static void offer_code(struct search *search, char root[PATH_MAX])
{
	const struct pl_dso *dso = search->dso;
	const char *path = dso->file.path;

	if (dso->kind == PL_DSO_KERNEL) {
		offer_vmlinux(search);
	} else if (pl_starts_with(path, "[vdso")) {
		offer_cached(search, "/vdso");
		offer_cached(search, "");
		if (!strcmp(path, "[vdso]"))
			offer_own_vdso(search);
	} else if (dso->kind == PL_DSO_USER || search->id->size || *search->dsos->options.symfs) {
		if (pl_names_a_file(path))
			offer_file(search, root);
		offer_cached(search, "/elf");
		offer_cached(search, "");
	}
}

static bool has_checksum(const struct pl_image *image, u32 wanted)
{
	return image->file.size <= MAX_CHECKSUM_SIZE &&
	       pl_image_checksum(image, 0, image->file.size) == wanted;
}

static u64 size_of_symbols(const struct pl_image *image)
{
	struct pl_section symbols;

	return pl_image_section(image, ".symtab", &symbols) ? symbols.header.sh_size : 0;
}

/* A debug link often has the program's own name, so the program itself may be a candidate. */
static bool tells_more(const struct pl_image *image, const struct pl_image *code)
{
	return (pl_image_has_dwarf(image) && !pl_image_has_dwarf(code)) ||
	       size_of_symbols(image) > size_of_symbols(code);
}

static bool is_debug_file(const struct search *search, struct pl_refusal *why)
{
	const struct pl_image *image = search->image;

	if (search->dso->kind == PL_DSO_MODULE && !pl_image_has_dwarf(image))
		return false;
	return tells_more(image, search->code) &&
	       (search->id->size || has_checksum(image, search->link_checksum));
}

/* .gnu_debuglink has the name of the debug file, and then its checksum. */
static void offer_linked(struct search *search, const char *root, const struct pl_image *code)
{
	const char *path = search->dso->file.path, *name;
	int folder = pl_basename(path) - path;
	PL_SCOPED_BUFFER(link);
	struct pl_cursor in;
	int found = pl_image_read_named(code, ".gnu_debuglink", &link);

	if (found < 0)
		search->found = found;
	in = pl_cursor_over(link.data, link.size, pl_image_swap(code));
	name = pl_get_string(&in);
	pl_get_bytes(&in, -pl_cursor_offset(&in) % 4);
	search->link_checksum = pl_get32(&in);
	if (in.failed)
		return;
	offer(search, "%s%.*s%s", root, folder, path, name);
	offer(search, "%s%.*s.debug/%s", root, folder, path, name);
	offer(search, "%s" DEBUG_ROOT "%.*s%s", root, folder, path, name);
}

static int locate_debug(const struct pl_dso *dso, struct pl_binary_files *files)
{
	const struct pl_image *code = &files->code;
	struct search search = {
		.dsos = dso->dsos,
		.dso = dso,
		.id = &code->id,
		.image = &files->debug,
		.fits = is_debug_file,
		.code = code,
	};
	const char *path = dso->file.path, *compressed = strstr(pl_basename(path), ".ko.");
	int length = compressed ? compressed + strlen(".ko") - path : path_length(dso);

	if (pl_image_has_dwarf(code) && pl_image_has(code, ".symtab"))
		return 0;
	offer_by_id(&search, files->root, DEBUG_ROOT, ".debug");
	offer_linked(&search, files->root, code);
	offer_cached(&search, "/debug");
	if (code->id.size) {
		offer(&search, "%s" DEBUG_ROOT "%.*s.debug", files->root, length, path);
		offer(&search, "%s" DEBUG_ROOT "%.*s", files->root, length, path);
	}
	/* The host may have the debug files of a container's programs. */
	if (strcmp(files->root, dso->dsos->options.symfs))
		offer_by_id(&search, "", DEBUG_ROOT, ".debug");
	/* The cache may have the file as it was before it was stripped. */
	if (!pl_image_has(code, ".symtab"))
		offer_cached(&search, "/elf");
	return min(search.found, 0);
}

/* DWARF 5's .debug_sup has a version, a flag, the other file's name, and a checksum. */
static const char *parse_sup(const struct pl_buffer *section, struct pl_bytes *checksum)
{
	struct pl_cursor in = pl_cursor_over(section->data, section->size, false);
	const char *name;

	pl_get_bytes(&in, 3);
	name = pl_get_string(&in);
	checksum->size = pl_get_uleb(&in);
	checksum->data = pl_get_bytes(&in, checksum->size);
	return in.failed ? NULL : name;
}

static bool is_supplementary_file(const struct search *search, struct pl_refusal *why)
{
	struct pl_bytes checksum;
	PL_SCOPED_BUFFER(section);

	return pl_image_read_named(search->image, ".debug_sup", &section) > 0 &&
	       parse_sup(&section, &checksum) && checksum.size == search->sup_checksum.size &&
	       !memcmp(checksum.data, search->sup_checksum.data, checksum.size);
}

/* dwz moves the DWARF that several files have in common to one more file. */
static int locate_shared(const struct pl_dso *dso, struct pl_binary_files *files)
{
	const struct pl_image *from = files->debug.elf ? &files->debug : &files->code;
	struct pl_build_id id = {};
	struct search search = {
		.dsos = dso->dsos,
		.dso = dso,
		.id = &id,
		.image = &files->shared,
	};
	const char *name = NULL;
	PL_SCOPED_BUFFER(link);
	char real[PATH_MAX];
	int found;

	if (!pl_image_has_dwarf(from))
		return 0;
	found = pl_image_read_named(from, ".gnu_debugaltlink", &link);
	if (found > 0) {
		size_t past = min(strlen((const char *)link.data) + 1, link.size);

		name = (const char *)link.data;
		id = pl_build_id_from(link.data + past, link.size - past);
	}
	found = found ?: pl_image_read_named(from, ".debug_sup", &link);
	if (found > 0 && !name) {
		name = parse_sup(&link, &search.sup_checksum);
		search.fits = is_supplementary_file;
	}
	if (!name)
		return min(found, 0);

	offer_by_id(&search, files->root, DEBUG_ROOT, ".debug");
	if (*name == '/')
		offer(&search, "%s%s", files->root, name);
	else if (realpath(from->file.path, real))
		offer(&search, "%.*s%s", (int)(pl_basename(real) - real), real, name);
	if (search.found)
		return min(search.found, 0);
	files->missing_shared = strdup(name);
	return files->missing_shared ? 0 : -ENOMEM;
}

int pl_dso_locate(struct pl_dso *dso, struct pl_binary_files *files)
{
	struct search search = {
		.dsos = dso->dsos,
		.dso = dso,
		.id = &dso->file.id,
		.image = &files->code,
		.refusal = &dso->refusal,
	};
	char root[PATH_MAX] = "";
	int err;

	offer_code(&search, root);
	if (search.found <= 0)
		return search.found;
	files->root = strdup(*root ? root : dso->dsos->options.symfs);
	if (!files->root)
		return -ENOMEM;
	err = locate_debug(dso, files);
	err = err ?: locate_shared(dso, files);
	return err ?: 1;
}
