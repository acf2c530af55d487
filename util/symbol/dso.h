/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The files that code was mapped from, and what they say about a place in it.
 *
 * A *place* is an offset in the file (ip - map start + pgoff); in the kernel
 * and its modules it is the address itself. Nothing is read until a lookup
 * needs it. Any thread may make any call but pl_dsos_warn() and
 * pl_dsos_free(); each dso has its own lock, so different ones load in
 * parallel. No file stays open, and strings live as long as the set does.
 *
 * A file that is missing, damaged or of another build is no error: lookups
 * find nothing in it, and pl_dsos_warn() says why. The only error is -ENOMEM.
 */
#ifndef PL_SYMBOL_DSO_H
#define PL_SYMBOL_DSO_H

#include "util/base/diag.h"
#include "util/sample/record.h"

#define PL_MAX_INLINE_DEPTH	64

struct pl_dso;
struct pl_dsos;
struct pl_read_ahead;

/* Any string may be NULL. They must outlive the set. */
struct pl_dsos_options {
	/* From the user. */
	const char *symfs, *kallsyms, *vmlinux;
	const char *buildid_dir;	/* NULL: $PERF_BUILDID_DIR, else ~/.debug */
	bool no_demangle;

	/* From the recording. */
	const char *folder;		/* that holds it; injected files are also sought there */
	const char *machine, *release;	/* HEADER_ARCH, HEADER_OSRELEASE */
	const char *kernel_name;	/* of the kernel's MMAP: "[kernel.kallsyms]_text" */
	u64 kernel_reference;		/* its pgoff: where that symbol was; 0 if unknown */
	struct pl_build_id kernel_id;

	struct pl_read_ahead *read_ahead;	/* optional */
};

struct pl_symbol {
	const char *name;	/* demangled; one pointer for each symbol of a dso */
	u64 start, size;	/* ->start is a place */
	u64 sole_size;		/* how much of it, from the start, surely has no other symbol */
};

struct pl_source_frame {
	const char *function;	/* demangled; NULL if the debug information has none */
	const char *file;	/* the full path; NULL if unknown */
	u32 line;
};

/* NULL without memory, here and for the three below. */
struct pl_dsos *pl_dsos_new(const struct pl_dsos_options *options);
/* By the path in the MMAP, "[vdso]" too. @id may be NULL or empty. Equal keys give one dso. */
struct pl_dso *pl_dsos_get(struct pl_dsos *dsos, const char *path, const struct pl_build_id *id);
/* It also names what kallsyms lists outside the kernel's own mapping. */
struct pl_dso *pl_dsos_get_kernel(struct pl_dsos *dsos);
/* @path is a .ko file or "[name]", mapped at @start. */
struct pl_dso *pl_dsos_get_module(struct pl_dsos *dsos, const char *path,
				  const struct pl_build_id *id, u64 start);

/* Says what stood in the way of lookups so far, once, sorted by path. */
void pl_dsos_warn(struct pl_dsos *dsos, struct pl_diag *diag);
void pl_dsos_free(struct pl_dsos *dsos);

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
/* The file that holds the code, wherever it was found; a child process can open it too. */
int pl_dso_code_path(struct pl_dso *dso, const char **path);

/*
 * Where @place is in the source: the innermost inlined function first, then
 * each caller at its call, and last the function that was compiled. Returns
 * the number of frames, at most @max, or -ENOMEM. A @max of 1 gives the line.
 */
int pl_dso_source(struct pl_dso *dso, u64 place, struct pl_source_frame *frames, size_t max);

#endif
