/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * inject --itrace replaces a hardware trace by ordinary samples. That comes before all other work
 * of inject, which then sees a recording like any other.
 */
#ifndef PL_INJECT_ITRACE_H
#define PL_INJECT_ITRACE_H

#include "util/auxtrace/itrace.h"
#include "util/data/recording.h"

struct pl_itrace_injection {
	struct pl_itrace itrace;	/* first, for the option parser */
	bool is_wanted;
	bool strip;		/* leave out the recording's own samples and its context switches */
	const char *output;	/* it is not written here */
};

/*
 * Makes @plain an open recording, in a temporary file that goes by the name of @rec. It has the
 * records of @rec and the samples of its trace, in time order. This scans @rec, and changes its
 * header. Close @plain even if this fails.
 */
int pl_inject_itrace(struct pl_recording *plain, struct pl_recording *rec,
		     const struct pl_itrace_injection *options, struct pl_diag *diag);

#endif
