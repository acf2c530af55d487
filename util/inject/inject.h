/* SPDX-License-Identifier: GPL-2.0-only */
/* Copying a recording, and with ->jit naming its JIT code for stock perf. */
#ifndef PL_INJECT_INJECT_H
#define PL_INJECT_INJECT_H

#include "util/attach/attach.h"
#include "util/inject/build-ids.h"

struct pl_inject_options {
	const char *output;		/* "-" writes the pipe form to standard output */
	bool jit;
	const char *pack_dir;		/* NULL: beside the output */
	const char *buildid_dir;	/* NULL: perf's; "/dev/null": none */
	bool all, split, strict;
	struct pl_build_id_options build_ids;
	bool embed;			/* make the output carry the names of its samples */
	const char *kallsyms, *vmlinux;	/* for that; or NULL */
};

/* @rec is open, and not yet scanned. */
int pl_inject(struct pl_recording *rec, const struct pl_inject_options *options,
	      const struct pl_jit_options *jit_options, struct pl_diag *diag);

#endif
