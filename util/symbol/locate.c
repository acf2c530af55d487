// SPDX-License-Identifier: GPL-2.0-only
/* Where the files of a dso may be, in the order in which they are tried. */
#include <elfutils/libdwelf.h>
#include <limits.h>
#include <link.h>
#include <sys/auxv.h>
#include <unistd.h>
#include <zlib.h>

#include "util/base/text.h"
#include "util/symbol/internal.h"

#define DEBUG_ROOT		"/usr/lib/debug"
#define DELETED			" (deleted)"
#define MAX_CHECKSUM_SIZE	(8ULL << 30)
/* A path from a recording can have any number of parts. */
#define MAX_TAILS		16

/* Candidates are offered one after another; the first that fits stays open. */
struct search {
	const struct pl_dsos_options *options;
	const struct pl_build_id *id;
	struct pl_image *image;
	bool (*fits)(const struct search *search);
	u32 checksum;
	int found;		/* 1, 0 or -ENOMEM */
	char *other_build;	/* the first candidate that only had the wrong id */
	struct pl_build_id other_id;
};

static void end_search(struct search *search)
{
	free(search->other_build);
}

#define SCOPED_SEARCH(name, dso, ...) \
	struct search name __cleanup(end_search) = { &(dso)->dsos->options, __VA_ARGS__ }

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
	if (!search->found && search->image->header.e_type && !search->other_build) {
		search->other_id = search->image->id;
		search->other_build = strdup(path);
		search->found = search->other_build ? 0 : -ENOMEM;
	} else if (search->found > 0 && search->fits && !search->fits(search)) {
		pl_image_close(search->image);
		search->found = 0;
	}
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
	offer_by_id(search, search->options->buildid_dir, "", name);
	if (*search->options->symfs)
		offer_by_id(search, search->options->symfs, "/.debug", name);
}

/*
 * Injected files travel with their recording: "jitted-1-2.so", "jitted-HASH/node-jit.so",
 * or either in a runtime's own folder. Ever longer tails of the path are tried.
 */
static void offer_beside_recording(struct search *search, const char *path)
{
	int nr_tails = 0;

	if (!search->options->folder)
		return;
	for (const char *tail = path + strlen(path); nr_tails < MAX_TAILS && tail-- > path;) {
		if (tail > path && tail[-1] != '/')
			continue;
		nr_tails++;
		if (strstr(tail, "jitted-"))
			offer(search, "%s/%s", search->options->folder, tail);
	}
}

static void offer_file(struct search *search, const char *path)
{
	const char *symfs = search->options->symfs;
	size_t length = strlen(path);

	/* Only the build id can tell that a file of the same name is still the same. */
	if (search->id->size && pl_ends_with(path, DELETED))
		length -= strlen(DELETED);
	offer(search, "%s%.*s", symfs, (int)length, path);
	if (*symfs && search->id->size)
		offer(search, "%s/%s", symfs, pl_basename(path));
	offer_beside_recording(search, path);
}

/* Ours is the same if the kernel is. It is copied to a file, for libelf and objdump alike. */
static void offer_own_vdso(struct search *search, struct pl_file *copy)
{
	uintptr_t address = getauxval(AT_SYSINFO_EHDR);
	const void *vdso = (const void *)address;
	struct pl_diag unheard = {};
	ElfW(Ehdr) header;
	int err;

	if (search->found || !vdso || (!search->id->size && !pl_kernel_is_running(search->options)))
		return;
	memcpy(&header, vdso, sizeof(header));
	err = pl_file_open_temporary(copy, "[vdso]", &unheard) ?:
	      pl_file_append(copy, vdso, header.e_shoff + header.e_shnum * header.e_shentsize,
			     &unheard);
	if (err == -ENOMEM)
		search->found = err;
	else if (!err)
		offer(search, "/proc/%d/fd/%d", getpid(), copy->fd);
	if (search->found <= 0)
		pl_file_close(copy);
}

static void offer_vmlinux(struct search *search)
{
	static const char *const places[][2] = {
		{ "/boot/vmlinux-", "" },
		{ DEBUG_ROOT "/boot/vmlinux-", "" },
		{ DEBUG_ROOT "/boot/vmlinux-", ".debug" },
		{ DEBUG_ROOT "/lib/modules/", "/vmlinux" },
		{ "/lib/modules/", "/build/vmlinux" },
	};
	const struct pl_dsos_options *options = search->options;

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
		offer(search, "%s%s%s%s", options->symfs, places[i][0], options->release,
		      places[i][1]);
}

/* The kernel's own names, such as "[vsyscall]", are no paths. */
static bool names_a_file(const char *path)
{
	return *path != '[' && !pl_starts_with(path, "anon_inode:");
}

static void offer_code(struct search *search, struct pl_dso *dso)
{
	if (dso->kind == PL_DSO_KERNEL) {
		offer_vmlinux(search);
	} else if (pl_starts_with(dso->path, "[vdso")) {
		offer_cached(search, "/vdso");
		offer_cached(search, "");
		if (!strcmp(dso->path, "[vdso]"))
			offer_own_vdso(search, &dso->copy);
	} else if (dso->kind == PL_DSO_USER || dso->id.size || *search->options->symfs) {
		if (names_a_file(dso->path))
			offer_file(search, dso->path);
		offer_cached(search, "/elf");
		offer_cached(search, "");
	}
}

static int warn_of_code(struct pl_dso *dso, const struct search *search)
{
	const char *vmlinux = search->options->vmlinux, *symfs = search->options->symfs;
	const char *path = dso->kind == PL_DSO_KERNEL ? vmlinux : dso->path;

	/* kallsyms stands in for the kernel's files, and speaks for itself. */
	if (!path || dso->kind == PL_DSO_MODULE)
		return 0;
	if (dso->kind == PL_DSO_USER && pl_starts_with(path, "[vdso"))
		return pl_keep_warning(&dso->warning,
				       "%s: that of another kernel, so it has no symbols; bring it along with 'perf archive'",
				       path);
	if (search->other_build)
		return pl_keep_warning(&dso->warning,
				       "%s: not used, as its build id is %s and %s was recorded; %s",
				       search->other_build,
				       search->other_id.size ?
				       pl_build_id_hex(&search->other_id).text : "missing",
				       pl_build_id_hex(&dso->id).text,
				       dso->kind == PL_DSO_KERNEL ? "check --vmlinux" :
				       "give the recorded files with --symfs");
	if (dso->kind == PL_DSO_KERNEL)
		return pl_keep_warning(&dso->warning, "%s: missing or not ELF; check --vmlinux",
				       path);
	/* No copy of a .NET assembly has symbols for us: the dump of its process names its code. */
	if (!names_a_file(path) || pl_ends_with(path, ".dll"))
		return 0;
	return pl_keep_warning(&dso->warning,
			       "%s%s: missing, unreadable or not ELF, so it has no symbols; give the recorded files with --symfs",
			       symfs, path);
}

static bool has_checksum(const struct pl_file *file, u32 wanted)
{
	struct pl_diag unheard = {};
	uLong checksum = 0;
	u8 block[16384];

	if (file->size > MAX_CHECKSUM_SIZE)
		return false;
	for (u64 offset = 0; offset < file->size; offset += sizeof(block)) {
		size_t size = min(sizeof(block), file->size - offset);

		if (pl_file_read(file, block, size, offset, &unheard))
			return false;
		checksum = crc32(checksum, block, size);
	}
	return checksum == wanted;
}

static bool is_debug_file(const struct search *search)
{
	const struct pl_image *image = search->image;

	return (pl_image_has_dwarf(image) || pl_image_has(image, ".symtab")) &&
	       (search->id->size || has_checksum(&image->file, search->checksum));
}

static void offer_linked(struct search *search, const char *root, const char *path,
			 const char *link)
{
	int folder = pl_basename(path) - path;

	offer(search, "%s%.*s%s", root, folder, path, link);
	offer(search, "%s%.*s.debug/%s", root, folder, path, link);
	offer(search, "%s" DEBUG_ROOT "%.*s%s", root, folder, path, link);
}

static int locate_debug(struct pl_dso *dso, const struct pl_image *code)
{
	PL_SCOPED_IMAGE(debug);
	SCOPED_SEARCH(search, dso, &dso->id, &debug, is_debug_file);
	const char *link = dwelf_elf_gnu_debuglink(code->elf, &search.checksum);
	const char *symfs = search.options->symfs;

	offer_by_id(&search, symfs, DEBUG_ROOT, ".debug");
	if (link)
		offer_linked(&search, symfs, dso->path, link);
	offer_cached(&search, "/debug");
	if (dso->id.size) {
		offer(&search, "%s" DEBUG_ROOT "%s.debug", symfs, dso->path);
		offer(&search, "%s" DEBUG_ROOT "%s", symfs, dso->path);
	}
	/* The cache may have the file as it was before it was stripped. */
	if (!pl_image_has(code, ".symtab"))
		offer_cached(&search, "/elf");
	if (search.found <= 0)
		return search.found;
	dso->debug_path = strdup(debug.file.path);
	return dso->debug_path ? 0 : -ENOMEM;
}

int pl_dso_locate(struct pl_dso *dso)
{
	PL_SCOPED_IMAGE(code);
	SCOPED_SEARCH(search, dso, &dso->id, &code);

	offer_code(&search, dso);
	if (search.found <= 0)
		return search.found ?: warn_of_code(dso, &search);
	dso->id = code.id;
	dso->code_path = strdup(code.file.path);
	if (!dso->code_path || pl_layout_read(&dso->layout, &code))
		return -ENOMEM;
	if (pl_image_has_dwarf(&code) && pl_image_has(&code, ".symtab"))
		return 0;
	return locate_debug(dso, &code);
}

int pl_dso_open_shared_dwarf(const struct pl_dso *dso, const char *from, const char *link,
			     const struct pl_build_id *id, struct pl_image *image)
{
	SCOPED_SEARCH(search, dso, id, image);
	char real[PATH_MAX];

	offer_by_id(&search, search.options->symfs, DEBUG_ROOT, ".debug");
	if (*link == '/')
		offer(&search, "%s%s", search.options->symfs, link);
	else if (realpath(from, real))
		offer(&search, "%.*s%s", (int)(pl_basename(real) - real), real, link);
	return search.found;
}
