// SPDX-License-Identifier: GPL-2.0-only
/* Why a dso has no names or no lines, in words for the user. */
#include "util/base/text.h"
#include "util/base/warnings.h"
#include "util/symbol/internal.h"

/* A moved folder of injected files would give thousands. */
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
		", so its functions have no names; run 'perf archive' where it was recorded, and unpack the result into ~/.debug");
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
	else if (refusal->fault == PL_IMAGE_NOT_ELF && !dso->file.id.size)
		pl_puts(out, "if a runtime compiled it, have that write a jitdump or a perf map");
	else
		pl_puts(out, GIVE_SYMFS);
}

/* Appends why the file of @dso was not used. Returns false if that is no fault. */
static bool put_refusal(struct pl_buffer *out, const struct pl_dso *dso)
{
	const char *vmlinux = dso->dsos->options.vmlinux;

	if (!dso->located.done || dso->binary || dso->file.is_data)
		return false;
	if (dso->kind == PL_DSO_KERNEL && vmlinux) {
		pl_printf(out, "%s ", vmlinux);
		put_image_fault(out, dso);
		pl_puts(out, ", so it is not used; check --vmlinux");
		return true;
	}
	/* kallsyms stands in for the kernel's files, and speaks for itself. */
	if (dso->kind != PL_DSO_USER)
		return false;
	/* No copy of a .NET assembly has symbols for us: the dump of its process names its code. */
	if (pl_ends_with(dso->file.path, ".dll"))
		return false;
	if (pl_starts_with(dso->file.path, "[vdso"))
		put_vdso_problem(out, dso);
	else if (pl_names_a_file(dso->file.path))
		put_file_problem(out, dso);
	else
		return false;
	return true;
}

static void put_kernel_problem(struct pl_buffer *out, const struct pl_dso *dso)
{
	const struct pl_dsos *dsos = dso->dsos;

	if (dsos->kallsyms_problem)
		pl_puts(out, dsos->kallsyms_problem);
	else if (dso->kind == PL_DSO_MODULE)
		pl_printf(out,
			  "%s was not found, and kallsyms does not list it at its recorded address; give the list of the recorded boot with --kallsyms",
			  dso->file.path);
	else
		pl_puts(out,
			"the kernel's symbols do not cover some of its addresses; give the list of the recorded boot with --kallsyms");
}

bool pl_dso_put_why_unnamed(struct pl_dso *dso, struct pl_buffer *out)
{
	if (put_refusal(out, dso))
		return true;
	if (dso->kind != PL_DSO_USER) {
		put_kernel_problem(out, dso);
		return true;
	}
	if (!dso->binary || dso->file.is_data)
		return false;
	if (pl_starts_with(dso->file.path, "[vdso"))
		pl_printf(out,
			  "%s names only the functions that it exports; use call chains to see which of them ran",
			  dso->file.path);
	else if (pl_binary_has_all_symbols(dso->binary) > 0)
		pl_printf(out,
			  "%s has no symbols for some of its code; build all its parts without stripping them",
			  dso->file.path);
	else
		pl_printf(out,
			  "%s is stripped, so only the functions that it exports have names; install its debug symbols, or build it without stripping",
			  dso->file.path);
	return true;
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

/* The order in which threads met the dsos varies, so the texts are sorted. */
static void warn_of_each(struct pl_dsos *dsos, enum pl_warning warning,
			 bool (*put)(struct pl_buffer *out, const struct pl_dso *dso),
			 struct pl_diag *diag)
{
	struct pl_pool texts = {};
	PL_SCOPED_BUFFER(text);
	size_t nr_shown, nr_left = 0;

	pl_vec_for_each(dso, &dsos->all) {
		text.size = 0;
		if (put(&text, *dso) &&
		    (text.failed || pl_pool_add(&texts, text.data, text.size) < 0))
			nr_left++;
	}
	pl_vec_sort(&texts.items, compare_texts);
	nr_shown = min(texts.items.nr, MAX_WARNINGS);
	for (size_t i = 0; i < nr_shown; i++)
		pl_warn(diag, warning, "%s", (const char *)texts.items.at[i].data);
	nr_left += texts.items.nr - nr_shown;
	if (nr_left)
		pl_warn(diag, warning, "%zu more file%s could not be used either", nr_left,
			pl_plural(nr_left));
	pl_pool_free(&texts);
}

void pl_dsos_warn_of_files(struct pl_dsos *dsos, struct pl_diag *diag)
{
	if (dsos->kallsyms_problem)
		pl_warn(diag, PL_WARN_KERNEL_UNNAMED, "%s", dsos->kallsyms_problem);
	warn_of_each(dsos, PL_WARN_FILE_UNUSABLE, put_refusal, diag);
}

void pl_dsos_warn_of_lines(struct pl_dsos *dsos, struct pl_diag *diag)
{
	warn_of_each(dsos, PL_WARN_DWARF_UNUSABLE, put_source_problem, diag);
}
