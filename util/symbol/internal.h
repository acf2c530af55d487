/* SPDX-License-Identifier: GPL-2.0-only */
/* What the parts of util/symbol share behind dso.h. */
#ifndef PL_SYMBOL_INTERNAL_H
#define PL_SYMBOL_INTERNAL_H

#include <pthread.h>

#include "util/symbol/cfi.h"
#include "util/symbol/dso.h"
#include "util/symbol/image.h"
#include "util/symbol/kallsyms.h"

enum pl_dso_kind { PL_DSO_USER, PL_DSO_KERNEL, PL_DSO_MODULE };

/* Work that is done at most once, and how it ended. */
struct pl_stage {
	bool done;
	int err;
};

#define pl_once(stage, work) \
	((stage)->done ? (stage)->err : ((stage)->done = true, (stage)->err = (work)))

/* A section of call frame information. */
struct pl_frame_section {
	struct pl_stage read;
	struct pl_buffer bytes;
	struct pl_cfi cfi;
};

struct pl_dso {
	struct pl_dsos *dsos;
	enum pl_dso_kind kind;
	const char *path;
	struct pl_build_id id;		/* as recorded; once located, as in the file */
	u64 bias;			/* kernel and modules: place minus address */

	pthread_mutex_t lock;		/* for all below */
	struct pl_stage located, symbols_read, source_opened;
	char *code_path, *debug_path;	/* either may be NULL */
	struct pl_file copy;		/* the vDSO, which has no file of its own */
	struct pl_layout layout;
	struct pl_symtab symbols, plt;
	struct pl_source *source;
	struct pl_frame_section eh_frame, debug_frame;
	char *warning;
	bool warned;
};

struct pl_dsos {
	struct pl_dsos_options options;	/* ->symfs and ->buildid_dir are never NULL */
	char *default_cache;

	pthread_mutex_t lock;		/* for these two */
	struct pl_pool paths;
	struct pl_table by_key;

	pthread_mutex_t kallsyms_lock;	/* taken inside a dso's lock */
	struct pl_stage kallsyms_read;
	struct pl_kallsyms kallsyms;
	u64 kallsyms_bias;
	char *kallsyms_warning;
};

void pl_dso_free(struct pl_dso *dso);
/* Like the lookups of dso.h. */
int pl_dso_frame_rules(struct pl_dso *dso, u64 place, struct pl_frame_rules *rules);
/* Keeps a dso's first warning: 0 or -ENOMEM. */
int pl_keep_warning(char **warning, const char *fmt, ...) __printf(2, 3);

/* Sets ->code_path, ->debug_path and ->layout as far as it can, and warns of the rest. */
int pl_dso_locate(struct pl_dso *dso);
/* Opens the file that dwz moved shared DWARF to: 1, 0 or -ENOMEM. */
int pl_dso_open_shared_dwarf(const struct pl_dso *dso, const char *from, const char *link,
			     const struct pl_build_id *id, struct pl_image *image);

/* Whether the recording comes from the kernel that runs now. */
bool pl_kernel_is_running(const struct pl_dsos_options *options);
/* The name of the symbol that was at ->kernel_reference; NULL if there is none. */
const char *pl_kernel_reference(const struct pl_dsos_options *options);
/* From kallsyms, for the kernel or a module. */
int pl_kernel_symbol(const struct pl_dso *dso, u64 address, struct pl_symbol *symbol);

#endif
