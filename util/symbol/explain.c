// SPDX-License-Identifier: GPL-2.0-only
/* Why a dso has no names or no lines, in words for the user. */
#include "util/base/text.h"
#include "util/symbol/internal.h"

#define MAX_WARNINGS 10

#define GIVE_SYMFS "give the folder that holds the recorded files with --symfs"

static void put_image_fault(struct pl_buffer *out, const struct pl_dso *dso)
{
	const struct pl_refusal *refusal = &dso->refusal;

	switch (refusal->fault) {
	case PL_IMAGE_UNREADABLE:
		errno = refusal->error;
		pl_printf(out, "cannot be read (%m)");
		break;
	case PL_IMAGE_NOT_ELF:
		pl_puts(out, "is not an ELF file");
		break;
	case PL_IMAGE_TOO_LARGE:
		pl_puts(out, "is past the limit of 1 GiB of symbols or 8 GiB of DWARF");
		break;
	case PL_IMAGE_OTHER_BUILD:
		pl_printf(out, "is another build than was recorded (its build id is %s, not %s)",
			  refusal->id.size ? pl_build_id_hex(&refusal->id).text : "missing",
			  pl_build_id_hex(&dso->file.id).text);
		break;
	case PL_IMAGE_MISSING:
	default:
		pl_puts(out, "is missing");
	}
}

static void put_vdso_problem(struct pl_buffer *out, const struct pl_dso *dso)
{
	const char *path = dso->file.path;

	if (dso->refusal.fault == PL_IMAGE_UNREADABLE) {
		errno = dso->refusal.error;
		pl_printf(out,
			  "%s could not be copied for reading (%m), so its functions have no names; check that /proc is mounted, and the limits of ulimit",
			  path);
		return;
	}
	if (dso->dsos->is_running_kernel)
		pl_printf(out, "%s belongs to a process of another word size", path);
	else
		pl_printf(out, "%s was recorded on another kernel", path);
	pl_puts(out,
		", so its functions have no names; run 'perf-lite archive' where it was recorded, and 'perf-lite archive --unpack' here");
}

static void put_file_problem(struct pl_buffer *out, const struct pl_dso *dso)
{
	const struct pl_refusal *refusal = &dso->refusal;
	const char *path = dso->file.path;

	if (refusal->cause != PL_REFUSED_IMAGE) {
		const char *cause = "is another file than was loaded, by its inode";

		if (refusal->cause == PL_REFUSED_TIME)
			cause = "was changed after it was loaded";
		pl_printf(out,
			  "%s %s, so its functions have no names; record again, or if its code is still the same, use it anyway with --symfs /",
			  path, cause);
		return;
	}
	if (!refusal->path && pl_ends_with(path, PL_DELETED_SUFFIX)) {
		pl_printf(out,
			  "%.*s was deleted or replaced while it ran, so its functions have no names; restart the program and record again",
			  (int)(strlen(path) - strlen(PL_DELETED_SUFFIX)), path);
		return;
	}
	if (refusal->path)
		pl_printf(out, "%s ", refusal->path);
	else
		pl_printf(out, "%s%s ", dso->dsos->options.symfs, path);
	put_image_fault(out, dso);
	pl_puts(out, ", so its functions have no names; ");
	if (refusal->fault == PL_IMAGE_UNREADABLE && refusal->error == EACCES)
		pl_puts(out, "run as a user who may read it");
	else if (refusal->fault == PL_IMAGE_TOO_LARGE)
		pl_puts(out, "give a copy without DWARF with --symfs");
	else if (strstr(path, "/jitted-"))
		pl_puts(out,
			"keep injected files beside their recording, or inject the original again");
	else if (refusal->fault == PL_IMAGE_NOT_ELF && !dso->file.id.size)
		pl_puts(out, "if a runtime compiled it, have that write a jitdump or a perf map");
	else
		pl_puts(out, GIVE_SYMFS);
}

/* No copy of a .NET assembly has symbols for us: the dump of its process names its code. */
static bool is_assembly(const struct pl_dso *dso)
{
	return pl_ends_with(dso->file.path, ".dll");
}

static bool is_vdso(const struct pl_dso *dso)
{
	return pl_starts_with(dso->file.path, "[vdso");
}

bool pl_dso_lacks_file(const struct pl_dso *dso)
{
	if (dso->kind != PL_DSO_USER || dso->memory.answers.nr)
		return false;
	/* The lookup has sought the file, so no thread changes these any more. */
	return dso->located.done && !dso->binary && !dso->file.is_data && !is_assembly(dso) &&
	       (is_vdso(dso) || pl_names_a_file(dso->file.path));
}

static void put_module_problem(struct pl_buffer *out, const struct pl_dso *dso)
{
	pl_printf(out, "%s ", dso->file.path);
	if (dso->refusal.path)
		put_image_fault(out, dso);
	else if (dso->file.id.size || *dso->dsos->options.symfs)
		pl_puts(out, "is missing");
	else
		pl_puts(out, "has no recorded build id to find its file by");
	pl_puts(out,
		", and kallsyms does not list it at its recorded address; give the list of the recorded boot with --kallsyms, or the module's root folder with --symfs");
}

static void put_kernel_problem(struct pl_buffer *out, const struct pl_dso *dso)
{
	const struct pl_dsos *dsos = dso->dsos;

	if (dso->binary && pl_binary_has_all_symbols(dso->binary) > 0)
		pl_printf(out,
			  "%s has no symbols for some of its code, such as what the kernel generates or patches as it runs",
			  dso->file.path);
	else if (dsos->kallsyms_problem)
		pl_puts(out, dsos->kallsyms_problem);
	else if (dso->kind == PL_DSO_MODULE && !dso->binary)
		put_module_problem(out, dso);
	else
		pl_puts(out,
			"the kernel's symbols do not cover some of its addresses; give the list of the recorded boot with --kallsyms");
}

static void put_missing_symbols(struct pl_buffer *out, const struct pl_dso *dso)
{
	const char *path = dso->file.path;

	if (is_assembly(dso))
		pl_puts(out,
			"they lie in .NET assemblies, whose code only the runtime's dump names; use 'perf-lite record', or set DOTNET_PerfMapEnabled=1 and DOTNET_PerfMapStubGranularity=2");
	else if (!dso->binary && !dso->memory.answers.nr)
		pl_printf(out, "%s is code that the kernel provides without symbols", path);
	else if (is_vdso(dso))
		pl_printf(out,
			  "%s names only the functions that it exports; record with -g to see who called it",
			  path);
	else if (!dso->binary)
		pl_printf(out,
			  "the recording carries no names for some code of %s; give that file and its debug symbols with --symfs",
			  path);
	else if (pl_binary_has_all_symbols(dso->binary) > 0)
		pl_printf(out,
			  "%s has no symbols for some of its code; build all its parts without stripping them",
			  path);
	else
		pl_printf(out,
			  "%s is stripped, so only the functions that it exports have names; install its debug symbols, or build it without stripping",
			  path);
}

static bool put_lack(struct pl_buffer *out, const struct pl_dso *dso)
{
	if (!pl_dso_lacks_file(dso))
		return false;
	if (is_vdso(dso))
		put_vdso_problem(out, dso);
	else
		put_file_problem(out, dso);
	return true;
}

static bool put_loss(struct pl_buffer *out, const struct pl_dso *dso)
{
	const char *lost = dso->binary ? pl_binary_lost_path(dso->binary) : NULL;

	if (lost)
		pl_printf(out,
			  "%s changed or went away while it was in use, so names, lines or callers in %s may be missing; %s",
			  lost, pl_basename(dso->file.path), GIVE_SYMFS);
	return lost;
}

enum pl_warning pl_dso_put_why_unnamed(struct pl_dso *dso, struct pl_buffer *out)
{
	if (put_loss(out, dso))
		return PL_WARN_FILE_UNUSABLE;
	if (dso->kind != PL_DSO_USER) {
		put_kernel_problem(out, dso);
		return PL_WARN_KERNEL_UNNAMED;
	}
	if (put_lack(out, dso))
		return PL_WARN_FILE_UNUSABLE;
	if (!dso->file.is_data)
		put_missing_symbols(out, dso);
	return PL_WARN_NATIVE_UNNAMED;
}

static void warn_of_vmlinux(const struct pl_dso *dso, struct pl_diag *diag)
{
	const char *vmlinux = dso->dsos->options.vmlinux;
	PL_SCOPED_BUFFER(fault);

	if (dso->kind != PL_DSO_KERNEL || !vmlinux || !dso->located.done || dso->binary)
		return;
	put_image_fault(&fault, dso);
	pl_warn(diag, PL_WARN_FILE_UNUSABLE, "%s %s, so it is not used; check --vmlinux", vmlinux,
		pl_buffer_string(&fault));
}

static bool put_source_problem(struct pl_buffer *out, const struct pl_dso *dso)
{
	const char *problem = dso->binary ? pl_binary_source_problem(dso->binary) : NULL;

	if (problem)
		pl_printf(out, "%s: %s", dso->file.path, problem);
	return problem;
}

static int compare_texts(const void *a, const void *b)
{
	return strcmp((const char *)((const struct pl_bytes *)a)->data,
		      (const char *)((const struct pl_bytes *)b)->data);
}

struct topic {
	enum pl_warning warning;
	bool (*put)(struct pl_buffer *out, const struct pl_dso *dso);
	const char *before_each, *before_count;
};

/* The order in which threads met the dsos varies, so the texts are sorted. */
static void warn_of_each(struct pl_dsos *dsos, const struct topic *topic, struct pl_diag *diag)
{
	struct pl_pool texts = {};
	PL_SCOPED_BUFFER(text);
	size_t nr_shown, nr_left = 0;

	pl_vec_for_each(dso, &dsos->all) {
		text.size = 0;
		if (topic->put(&text, *dso) &&
		    (text.failed || pl_pool_add(&texts, text.data, text.size) < 0))
			nr_left++;
	}
	pl_vec_sort(&texts.items, compare_texts);
	nr_shown = min(texts.items.nr, MAX_WARNINGS);
	for (size_t i = 0; i < nr_shown; i++)
		pl_warn(diag, topic->warning, "%s%s", topic->before_each,
			(const char *)texts.items.at[i].data);
	nr_left += texts.items.nr - nr_shown;
	if (nr_left)
		pl_warn(diag, topic->warning, "%s%zu more file%s could not be used either",
			topic->before_count, nr_left, pl_plural(nr_left));
	pl_pool_free(&texts);
}

void pl_dsos_warn(struct pl_dsos *dsos, struct pl_diag *diag)
{
	static const struct topic lines = {
		.warning = PL_WARN_DWARF_UNUSABLE,
		.put = put_source_problem,
		.before_each = "",
		.before_count = "the debug information of ",
	};
	static const struct topic losses = {
		.warning = PL_WARN_FILE_UNUSABLE,
		.put = put_loss,
		.before_each = "",
		.before_count = "",
	};

	pl_vec_for_each(dso, &dsos->all)
		warn_of_vmlinux(*dso, diag);
	warn_of_each(dsos, &losses, diag);
	warn_of_each(dsos, &lines, diag);
}

void pl_dsos_warn_of_lacking(struct pl_dsos *dsos, const char *effect, struct pl_diag *diag)
{
	const struct topic lacking = {
		.warning = PL_WARN_FILE_UNUSABLE,
		.put = put_lack,
		.before_each = effect,
		.before_count = "",
	};

	warn_of_each(dsos, &lacking, diag);
}
