/* SPDX-License-Identifier: GPL-2.0-only */
/* Every sample as text, in time order and in the layout of perf script. */
#ifndef PL_OUTPUT_SCRIPT_SCRIPT_H
#define PL_OUTPUT_SCRIPT_SCRIPT_H

#include "util/base/outfile.h"
#include "util/output/script/fields.h"

struct pl_script_options {
	struct pl_field_choice fields;
	bool nanoseconds, hide_chains, full_source_path;
	bool show_mmaps, show_tasks, show_switches, show_lost;
};

int pl_script_run(struct pl_session *session, const struct pl_script_options *options,
		  struct pl_outfile *out, struct pl_diag *diag);

#endif
