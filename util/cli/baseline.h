/* SPDX-License-Identifier: GPL-2.0-only */
/* The older recording of a comparison, read with the same options as the newer one. */
#ifndef PL_CLI_BASELINE_H
#define PL_CLI_BASELINE_H

#include "util/cli/session.h"
#include "util/hist/profile.h"

struct pl_baseline {
	struct pl_session_settings settings;	/* a shallow copy, with times of its own */
	struct pl_session session;
	struct pl_profile profile;
};

#define PL_SCOPED_BASELINE(name) struct pl_baseline name __cleanup(pl_baseline_free) = {}

/*
 * Builds the profile of the recording at @path, and gives its warnings. Call it before @settings
 * start their own session. They must outlive the baseline, which must not move.
 */
int pl_baseline_load(struct pl_baseline *baseline, const struct pl_session_settings *settings,
		     const char *path, const struct pl_profile_options *wanted,
		     struct pl_diag *diag);
void pl_baseline_free(struct pl_baseline *baseline);

#endif
