/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The files that code was mapped from, and what they say about a place in it.
 *
 * A *place* is an offset in the file (ip - map start + pgoff); in the kernel
 * and its modules it is the address itself. Nothing is read until a lookup
 * needs it, and dsos that turn out to be one file share what is read. Any
 * thread may make any call but those that warn, explain or free; different
 * files load in parallel. No file on a disk stays open; a copy in memory, as of
 * the vDSO or of an unpacked module, does. Strings live as long as the set does.
 *
 * A file that is missing, damaged or of another build is no error: lookups
 * find nothing in it, and a warning says why. The only error is -ENOMEM.
 */
#ifndef PL_SYMBOL_DSO_H
#define PL_SYMBOL_DSO_H

#include "util/base/warnings.h"
#include "util/sample/record.h"
#include "util/symbol/inode.h"

#define PL_MAX_INLINE_DEPTH	64

struct pl_dso;
struct pl_dsos;
struct pl_elf_target;
struct pl_read_ahead;
struct pl_stored_dsos;

/* Any string may be NULL. They must outlive the set. */
struct pl_dsos_options {
	/* From the user. */
	const char *symfs, *kallsyms, *vmlinux;
	bool no_demangle, demangle_kernel;

	/* From the recording. */
	const char *folder;		/* that holds it; injected files are also sought there */
	const char *kcore_dir;		/* where "perf record --kcore" would have put its copies */
	const char *machine, *release;	/* HEADER_ARCH, HEADER_OSRELEASE */
	const char *kernel_name;	/* of the kernel's MMAP: "[kernel.kallsyms]_text" */
	u64 kernel_reference;		/* its pgoff: where that symbol was; 0 if unknown */
	struct pl_build_id kernel_id;
	const struct pl_stored_dsos *stored;	/* the names that it carries; or NULL */

	struct pl_read_ahead *read_ahead;	/* optional */
	bool keeps_questions;			/* for pl_dso_collect() */
};

/* What a recording knows of a file that a process mapped. Only ->path is required. */
struct pl_mapped_file {
	const char *path;		/* as in the MMAP record, "[vdso]" too */
	struct pl_build_id id;
	struct pl_inode inode;		/* stands in for an id that is missing */
	bool was_overwritten;		/* the inode has had other content since it was mapped */
	bool is_data;			/* it was not mapped as code, so it need not be ELF */

	u64 recorded_by;		/* when the recording ended, by the wall clock; or 0 */

	/* A process that may still see the file, and where that has it mapped. */
	s32 pid;
	u64 start, end;
};

struct pl_symbol {
	const char *name;	/* demangled; one pointer for each symbol of a file */
	const char *linkage_name;	/* as the file has it, for pl_demangle_signature() */
	u64 start, size;	/* ->start is a place */
	u64 sole_size;		/* how much of it, from the start, surely has no other symbol */
};

struct pl_source_frame {
	const char *function;	/* demangled; NULL if the debug information has none */
	const char *linkage_name;	/* the same, as that has it */
	const char *file;	/* the full path; NULL if unknown */
	u32 line;
};

/* This and the three below return NULL without memory. */
struct pl_dsos *pl_dsos_new(const struct pl_dsos_options *options);
/* Equal files give one dso. ->recorded_by, ->pid, ->start and ->end are not compared. */
struct pl_dso *pl_dsos_get(struct pl_dsos *dsos, const struct pl_mapped_file *file);
/* This dso also names what kallsyms lists outside the kernel's own mapping. */
struct pl_dso *pl_dsos_get_kernel(struct pl_dsos *dsos);
/* @path is a .ko file or "[name]", mapped at @start. */
struct pl_dso *pl_dsos_get_module(struct pl_dsos *dsos, const char *path,
				  const struct pl_build_id *id, u64 start);
void pl_dsos_free(struct pl_dsos *dsos);

/* Warns of what lookups could not use: a --vmlinux, debug information, and files that changed. */
void pl_dsos_warn(struct pl_dsos *dsos, struct pl_diag *diag);
/*
 * After pl_dso_symbol() found nothing: appends one sentence that names the file and the cause,
 * and after a semicolon the cure. It appends nothing if the file is no code.
 */
enum pl_warning pl_dso_put_why_unnamed(struct pl_dso *dso, struct pl_buffer *out);
/* Warns of each dso for which the next holds, with @effect before the cause. */
void pl_dsos_warn_of_lacking(struct pl_dsos *dsos, const char *effect, struct pl_diag *diag);
/* After a lookup: whether this is a user's program or library whose file could not be used. */
bool pl_dso_lacks_file(const struct pl_dso *dso);

/* These return 1 if there is an answer, else 0 or -ENOMEM. */
int pl_dso_symbol(struct pl_dso *dso, u64 place, struct pl_symbol *symbol);
/* The address that objdump and DWARF know @place by. */
int pl_dso_address(struct pl_dso *dso, u64 place, u64 *address);
/*
 * Variables can lie past the end of the file, so they go by address and not by place. For a user's
 * file whose code is mapped from @offset on, the first gives the address of that offset, and the
 * address at which its last variable ends. The second finds only symbols that have a size, and
 * gives ->start as an address.
 */
int pl_dso_extent(struct pl_dso *dso, u64 offset, u64 *address, u64 *end);
int pl_dso_variable(struct pl_dso *dso, u64 address, struct pl_symbol *symbol);
/* The id that the recording has for the file or else, if that was surely found, the file's own. */
int pl_dso_build_id(struct pl_dso *dso, struct pl_build_id *id);
/* Whether the dso's file was found, or the recording carries its names. */
int pl_dso_has_names(struct pl_dso *dso);
/* The file that holds the code, wherever it was found; a child process can open it too. */
int pl_dso_code_path(struct pl_dso *dso, const char **path);
/*
 * Appends up to @size bytes of code from @place on, and says what kind of code it is. A module's
 * code has its calls relocated to addresses that pl_dso_symbol() names. For a kernel or a module
 * that has no file, the code comes from a kcore.
 */
int pl_dso_read_code(struct pl_dso *dso, u64 place, u64 size, struct pl_buffer *out,
		     struct pl_elf_target *target);
/* The file and line of the first frame that pl_dso_source() gives, at a fraction of its cost. */
int pl_dso_line(struct pl_dso *dso, u64 place, struct pl_source_frame *frame);

/* The files from which a dso's names come. Each may be NULL. */
struct pl_dso_files {
	const char *code, *debug, *kallsyms;
};

/* Returns 0 or -ENOMEM. */
int pl_dso_files(struct pl_dso *dso, struct pl_dso_files *files);

/*
 * Where @place is in the source: the innermost inlined function first, then
 * each caller at its call, and last the function that was compiled. Returns
 * the number of frames, at most @max, or -ENOMEM.
 */
int pl_dso_source(struct pl_dso *dso, u64 place, struct pl_source_frame *frames, size_t max);
/* The same for a caller that needs only the functions, which spares reading the line tables. */
int pl_dso_functions(struct pl_dso *dso, u64 place, struct pl_source_frame *frames, size_t max);

#endif
