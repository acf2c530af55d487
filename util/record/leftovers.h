/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The dumps, maps and logs that runtimes write only because we turned their names on.
 *
 * A file counts as one of those if all of this holds: a recorded process ran a runtime that we
 * turned on; that runtime writes a file of this name for this pid; the user did not ask for it by
 * a flag of their own; and it was made after the recording began.
 */
#ifndef PL_RECORD_LEFTOVERS_H
#define PL_RECORD_LEFTOVERS_H

#include "util/record/environment.h"
#include "util/sample/record.h"

struct pl_leftovers;

/* Call this before the command starts. Both arguments must outlive the result. */
struct pl_leftovers *pl_leftovers_new(const struct pl_environment *environment,
				      const char *const *command);
void pl_leftovers_free(struct pl_leftovers *self);

/* Takes each record that is no sample, soon after it was made and in order: 0 or -ENOMEM. */
int pl_leftovers_note(struct pl_leftovers *self, const struct pl_body *body);

void pl_leftovers_count_sample(struct pl_leftovers *self, s32 pid);

struct pl_runtime_use {
	u64 nr_samples;
	u64 nr_samples_too_old;	/* in versions that cannot name their functions */
	const char *old_file;	/* the base name of such a version */
};

struct pl_runtime_use pl_leftovers_use(const struct pl_leftovers *self,
				       const struct pl_runtime *runtime);
/* Whether some recorded process ran @runtime. */
bool pl_leftovers_saw(const struct pl_leftovers *self, const struct pl_runtime *runtime);

/* With @keep_names, only the logs go. Returns 0 or -ENOMEM. -v lists the files. */
int pl_leftovers_remove(struct pl_leftovers *self, bool keep_names, struct pl_diag *diag);

#endif
