// SPDX-License-Identifier: GPL-2.0-only
#include "util/cli/baseline.h"

int pl_baseline_load(struct pl_baseline *baseline, const struct pl_session_settings *settings,
		     const char *path, const struct pl_profile_options *wanted,
		     struct pl_diag *diag)
{
	int err;

	baseline->settings = *settings;
	baseline->settings.input.path = path;
	err = pl_session_start(&baseline->session, &baseline->settings, diag);
	err = err ?: pl_profile_build(&baseline->profile, &baseline->session, wanted, diag);
	if (err)
		return err;
	pl_session_warn(&baseline->session, diag);
	/* Half a recording would look like a program that has become faster. */
	err = pl_recording_check(&baseline->session.rec, diag);
	return err ?: pl_profile_check_samples(&baseline->profile, diag);
}

void pl_baseline_free(struct pl_baseline *baseline)
{
	pl_profile_free(&baseline->profile);
	pl_session_free(&baseline->session);
	pl_vec_free(&baseline->settings.filter.times);
}
