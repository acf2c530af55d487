/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * An ELF file with its debug files, and what has been read from them. Every dso that turns out to
 * be this file shares it, whatever its path. It speaks of addresses, not of places.
 *
 * Any thread may make any lookup. Those return 1 if there is an answer, else 0 or -ENOMEM.
 */
#ifndef PL_SYMBOL_BINARY_H
#define PL_SYMBOL_BINARY_H

#include "util/symbol/cfi.h"
#include "util/symbol/dso.h"
#include "util/symbol/layout.h"

struct pl_binary;

/* The files of one binary, while they are open. An image that was not found is closed. */
struct pl_binary_files {
	struct pl_image code, debug;
	struct pl_image shared;		/* what dwz moved out of the DWARF */
	char *missing_shared;		/* its name, if it is needed and was not found */
	char *root;			/* --symfs, a container's root or "" */
};

void pl_binary_files_close(struct pl_binary_files *files);

struct pl_binary_options {
	bool demangle;
	bool is_jitted;		/* perf's inject wrote it */
};

/* Takes what it needs out of @files. Returns NULL without memory. */
struct pl_binary *pl_binary_new(struct pl_binary_files *files,
				const struct pl_binary_options *options);
void pl_binary_free(struct pl_binary *binary);

const char *pl_binary_path(const struct pl_binary *binary);
/* NULL if it has no separate debug file. */
const char *pl_binary_debug_path(const struct pl_binary *binary);
/* One of its files that had changed or gone when a lookup needed it again; or NULL. */
const char *pl_binary_lost_path(const struct pl_binary *binary);
const struct pl_build_id *pl_binary_id(const struct pl_binary *binary);
const struct pl_layout *pl_binary_layout(const struct pl_binary *binary);

int pl_binary_symbol(struct pl_binary *binary, u64 address, struct pl_symbol *symbol);
int pl_binary_address_of(struct pl_binary *binary, const char *name, u64 *address);
/* Whether it has more symbols than those that it exports. */
int pl_binary_has_all_symbols(struct pl_binary *binary);
int pl_binary_frame_rules(struct pl_binary *binary, u64 address, struct pl_frame_rules *rules);
int pl_binary_read_code(struct pl_binary *binary, u64 address, u64 size, struct pl_buffer *out,
			struct pl_elf_target *target);
int pl_binary_line(struct pl_binary *binary, u64 address, struct pl_source_frame *frame);
/* This one returns the number of frames, as pl_dso_source() does. */
int pl_binary_source(struct pl_binary *binary, u64 address, bool with_lines,
		     struct pl_source_frame *frames, size_t max);

/* What kept a lookup of source from its answer, as a clause with a cure; or NULL. */
const char *pl_binary_source_problem(const struct pl_binary *binary);

#endif
