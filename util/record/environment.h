/* SPDX-License-Identifier: GPL-2.0-only */
/* The environment in which the command runs: the user's, with each runtime's names turned on. */
#ifndef PL_RECORD_ENVIRONMENT_H
#define PL_RECORD_ENVIRONMENT_H

#include "util/base/diag.h"
#include "util/base/vec.h"
#include "util/runtime/runtime.h"

struct pl_environment {
	PL_VEC(char *) entries;		/* "NAME=value", and then NULL */
	PL_VEC(const struct pl_runtime *) turned_on;	/* by us, and not by the user */
	char *folder;			/* for what some settings read or write; or NULL */
	PL_VEC(char *) files;
	bool is_in_use;			/* by processes that outlive us, so the files must stay */
};

/* Copies our environment and, if @jit, adds the settings. -v shows them. */
int pl_environment_make(struct pl_environment *environment, bool jit, struct pl_diag *diag);
/* Also removes the folder, unless it is in use or still holds dumps. */
void pl_environment_free(struct pl_environment *environment);

bool pl_environment_turned_on(const struct pl_environment *environment,
			      const struct pl_runtime *runtime);

/* Appends what @entry, a "NAME=value" of some recorded process, has that we did not put there. */
void pl_environment_put_users_part(const struct pl_environment *environment, const char *entry,
				   struct pl_buffer *out);

#endif
