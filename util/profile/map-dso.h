/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The way from a recording's mappings to the files that they mapped.
 *
 * A mapping has a path, and the recording may say elsewhere which build of that
 * file ran. This part puts the two together, and owns the resulting dsos. It
 * only reads the timeline. After pl_map_dsos_attach(), any thread may make any
 * call but those that warn or free.
 */
#ifndef PL_PROFILE_MAP_DSO_H
#define PL_PROFILE_MAP_DSO_H

#include "util/machine/timeline.h"
#include "util/symbol/dso.h"

struct pl_map_dsos;

/* Any string may be NULL. They must outlive the set. */
struct pl_map_dsos_options {
	const char *symfs, *kallsyms, *vmlinux;
	bool demangle, demangle_kernel;
	bool only_user_code;	/* will be asked about */
	bool keeps_questions;	/* as in struct pl_dsos_options */
};

/*
 * Call this before the scan of @rec, since it starts to read the kernel's
 * symbols in the background. Returns NULL without memory.
 */
struct pl_map_dsos *pl_map_dsos_new(const struct pl_recording *rec,
				    const struct pl_map_dsos_options *options);
/* Takes in the names that the recording carries. If it is called, then before the next. */
int pl_map_dsos_read_stored(struct pl_map_dsos *maps, const struct pl_timeline *timeline,
			    struct pl_diag *diag);
/* Call this when @timeline is built, and again for each later epoch's. Returns 0 or -ENOMEM. */
int pl_map_dsos_attach(struct pl_map_dsos *maps, const struct pl_timeline *timeline);
void pl_map_dsos_free(struct pl_map_dsos *maps);

/*
 * The dso of a mapping that is neither anonymous nor a ksymbol: a user's file,
 * a kernel module or the kernel. Returns NULL without memory, as does the next.
 */
struct pl_dso *pl_map_dso(struct pl_map_dsos *maps, const struct pl_mapping *mapping);
/* The kernel's dso, which also names kernel addresses that no mapping covers. */
struct pl_dso *pl_map_kernel_dso(struct pl_map_dsos *maps);
struct pl_dsos *pl_map_all_dsos(struct pl_map_dsos *maps);

/* The build id that the recording gives for @mapping's file; it is empty if there is none. */
struct pl_build_id pl_map_build_id(const struct pl_map_dsos *maps,
				   const struct pl_mapping *mapping);
/* Whether @mapping, which is one of the kernel's, is that of a loadable module. */
bool pl_map_is_module(const struct pl_mapping *mapping);

/* The place of @ip in the dso of @mapping, which is one of a user process. */
static inline u64 pl_map_place(const struct pl_mapping *mapping, u64 ip)
{
	return ip - mapping->start + mapping->pgoff;
}

/* See pl_dsos_warn(). */
void pl_map_dsos_warn(struct pl_map_dsos *maps, struct pl_diag *diag);

#endif
