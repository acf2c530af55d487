/* SPDX-License-Identifier: GPL-2.0-only */
/* The places where a dump or a map may be. Private to this folder. */
#ifndef PL_ATTACH_SEARCH_H
#define PL_ATTACH_SEARCH_H

#include "util/attach/attach.h"

struct pl_listed {
	const char *path;
	s32 pid;
	bool is_map;
};

struct pl_search {
	const struct pl_timeline *timeline;
	const struct pl_jit_options *options;
	char *home;			/* the recording's folder */
	struct pl_pool paths;
	/* Files named jit-PID.dump or perf-PID.map in the folders that we look through. */
	PL_VEC(struct pl_listed) listed;	/* by pid, then in the order of preference */
};

/* Paths that last as long as the search, in the order of preference. */
struct pl_candidates {
	PL_VEC(const char *) paths;
};

int pl_search_start(struct pl_search *search, const struct pl_timeline *timeline,
		    const struct pl_jit_options *options, struct pl_diag *diag);
void pl_search_free(struct pl_search *search);

/* Where the file that @process knew as @name may be now. */
int pl_search_moved(struct pl_search *search, const char *name, const struct pl_process *process,
		    struct pl_candidates *candidates);
/*
 * The map of @process in its own /tmp, if it or an ancestor still runs in a container. *@pid is
 * the best guess at the pid that the process knows for itself, and is corrected if need be.
 */
int pl_search_container(struct pl_search *search, const struct pl_process *process, s32 *pid,
			struct pl_candidates *candidates);
/* The listed dumps or maps that have @pid in their name. */
int pl_search_listed(struct pl_search *search, s32 pid, bool is_map,
		     struct pl_candidates *candidates);
/* The map for @pid in the folder of @dump. */
int pl_search_beside(struct pl_search *search, const char *dump, s32 pid,
		     struct pl_candidates *candidates);

#endif
