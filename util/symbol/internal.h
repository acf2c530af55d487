/* SPDX-License-Identifier: GPL-2.0-only */
/* What the files behind dso.h share. */
#ifndef PL_SYMBOL_INTERNAL_H
#define PL_SYMBOL_INTERNAL_H

#include "util/symbol/binary.h"
#include "util/symbol/kallsyms.h"
#include "util/symbol/lock.h"
#include "util/symbol/memory.h"

#define PL_DELETED_SUFFIX " (deleted)"

enum pl_dso_kind { PL_DSO_USER, PL_DSO_KERNEL, PL_DSO_MODULE };

/* Why the best candidate for a dso's file was not used. */
struct pl_refusal {
	char *path;			/* NULL if no candidate was there at all */
	enum { PL_REFUSED_IMAGE, PL_REFUSED_INODE, PL_REFUSED_TIME } cause;
	/* For PL_REFUSED_IMAGE, from its struct pl_image. */
	enum pl_image_fault fault;
	int error;
	struct pl_build_id id;
};

struct pl_dso {
	struct pl_dsos *dsos;
	enum pl_dso_kind kind;
	struct pl_mapped_file file;
	struct pl_dso_memory memory;

	pthread_mutex_t lock;		/* for all below; they do not change once it is located */
	struct pl_stage located;
	struct pl_binary *binary;	/* NULL if no file was found */
	u64 bias;			/* in the kernel and its modules: place minus address */
	struct pl_refusal refusal;
};

struct pl_dsos {
	struct pl_dsos_options options;	/* ->symfs is never NULL */
	bool has_cache;
	char cache[PATH_MAX];
	bool is_running_kernel;		/* the recording is from the kernel that runs now */

	pthread_mutex_t lock;		/* for this group; it is taken inside a dso's lock */
	struct pl_pool paths;
	struct pl_table by_key, binaries;
	PL_VEC(struct pl_dso *) all;

	pthread_mutex_t kallsyms_lock;	/* for this group */
	struct pl_stage kallsyms_read;
	struct pl_kallsyms kallsyms;
	bool lists_running_kernel;
	u64 kallsyms_bias;
	char *kallsyms_path, *kallsyms_problem;
};

/* dsos.c: the one binary for these files. Returns NULL without memory. */
struct pl_binary *pl_dsos_share_binary(struct pl_dsos *dsos, struct pl_binary_files *files,
				       const struct pl_binary_options *options);

/* dso.c: a lookup like those of dso.h. */
int pl_dso_frame_rules(struct pl_dso *dso, u64 place, struct pl_frame_rules *rules);

/* locate.c: opens the files of @dso. Returns 1; 0, and sets ->refusal; or -ENOMEM. */
int pl_dso_locate(struct pl_dso *dso, struct pl_binary_files *files);

/* The kernel's own names for mappings, such as "[vsyscall]", are no paths. */
static inline bool pl_names_a_file(const char *path)
{
	return *path != '[' && !pl_starts_with(path, "anon_inode:");
}

/* kernel.c */
bool pl_kernel_is_running(const struct pl_dsos_options *options);
/* The name of the symbol that was at ->kernel_reference; NULL if there is none. */
const char *pl_kernel_reference(const struct pl_dsos_options *options);
/* Looks in kallsyms, for the kernel or a module. */
int pl_kernel_symbol(const struct pl_dso *dso, u64 address, struct pl_symbol *symbol);
/* The kallsyms that is used, or NULL. Returns 0 or -ENOMEM. */
int pl_kernel_list_path(struct pl_dsos *dsos, const char **path);
/* Looks in a kcore, as pl_dso_read_code() describes. */
int pl_kernel_read_code(struct pl_dsos *dsos, u64 address, u64 size, struct pl_buffer *out,
			struct pl_elf_target *target);

#endif
