/* SPDX-License-Identifier: GPL-2.0-only */
/* Which of the recorded processes run which runtime, and so may write its dumps, maps and logs. */
#ifndef PL_RECORD_WRITERS_H
#define PL_RECORD_WRITERS_H

#include <time.h>

#include "util/base/table.h"
#include "util/record/environment.h"
#include "util/sample/record.h"

struct pl_writer {
	s32 pid;
	const struct pl_runtime *runtime;
	u32 users_files;	/* a bit for each of the runtime's files that the user asked for */
	size_t previous;	/* the same process's writer for another runtime, plus one */
	const char *dump;	/* the path by which it announced one; or NULL */
	u64 dump_inode;
	const char *old_file;	/* the runtime's, if that is too old to name functions; or NULL */
	u64 nr_samples;
};

struct pl_writers {
	const struct pl_environment *environment;
	const char *const *command;
	struct timespec start;		/* by the clock that gives files their times */
	PL_VEC(struct pl_writer) list;
	PL_VEC(const struct pl_runtime *) seen;
	struct pl_table processes;
	struct pl_pool paths;
};

/* Call this before the command starts. The other arguments must outlive @self. */
void pl_writers_init(struct pl_writers *self, const struct pl_environment *environment,
		     const char *const *command);
void pl_writers_free(struct pl_writers *self);

/* Takes each record that is no sample, soon after it was made and in order: 0 or -ENOMEM. */
int pl_writers_note(struct pl_writers *self, const struct pl_body *body);
void pl_writers_count_sample(struct pl_writers *self, s32 pid);

/* Whether some recorded process ran @runtime. */
bool pl_writers_saw(const struct pl_writers *self, const struct pl_runtime *runtime);

struct pl_runtime_use {
	u64 nr_samples;
	u64 nr_samples_too_old;	/* in versions that cannot name their functions */
	const char *old_file;	/* the base name of such a version */
};

struct pl_runtime_use pl_writers_use(const struct pl_writers *self,
				     const struct pl_runtime *runtime);

#endif
