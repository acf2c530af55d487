/* SPDX-License-Identifier: GPL-2.0-only */
/* Turns a sample into its thread's name and its frames. One resolver serves one thread. */
#ifndef PL_PROFILE_RESOLVER_H
#define PL_PROFILE_RESOLVER_H

#include "util/profile/session.h"

/* A frame, with what each sample needs of it: reading the frame would be a cache miss. */
struct pl_link {
	const struct pl_frame *frame;
	u32 id;
	u8 status;
	bool is_named;
};

struct pl_resolver {
	struct pl_namer namer;
	bool by_function;	/* set it first: a frame may then be that of its function's start */
	/* Of the sample at hand. The name lives as long as the session; equal ones are one. */
	const char *comm;
	const struct pl_process *process;		/* or NULL */
	struct pl_link leaf;				/* from pl_resolve_ip() */
	PL_VEC(struct pl_link) chain;			/* innermost first */

	/* private */
	struct pl_session *session;
	const struct pl_sampled *sampled;
	bool is_arm64;
	struct pl_tally tally;
	struct pl_sample_unwinder *unwinder;
	PL_VEC(u64) addresses;
	struct pl_recent_thread *threads;
	struct pl_frame_cache *cache;
};

/* NULL without memory. */
struct pl_resolver *pl_resolver_new(struct pl_session *session);
/* Adds its tally to the session's: one thread at a time. */
void pl_resolver_free(struct pl_resolver *resolver);

enum pl_verdict {
	PL_SAMPLE_OUTSIDE,	/* of --time or --cpu: as if it had not been recorded */
	PL_SAMPLE_HIDDEN,	/* by --comms, --pid or --tid: it still counts towards 100% */
	PL_SAMPLE_SHOWN,	/* unless pl_filter_takes_frame() objects to its address */
};

/* Only a hint, for a sink's ->expect(): @sampled will soon be the sample at hand. */
void pl_resolver_expect(struct pl_resolver *resolver, const struct pl_sampled *sampled,
			bool with_chain);
/* Makes @sampled the sample at hand, for the calls below. Returns its verdict or -ENOMEM. */
int pl_resolve_thread(struct pl_resolver *resolver, const struct pl_sampled *sampled);
/* The frame of its own address, which also enters it in the tally: once for each sample. */
int pl_resolve_ip(struct pl_resolver *resolver, const struct pl_frame **frame,
		  struct pl_diag *diag);
/* Any other address of its moment, in its process or the kernel: a branch's end, or data. */
int pl_resolve_address(struct pl_resolver *resolver, u64 address, const struct pl_frame **frame,
		       struct pl_diag *diag);
/* Fills ->chain: what was recorded, deferred, held as branches, or can be unwound. */
int pl_resolve_chain(struct pl_resolver *resolver, struct pl_diag *diag);

#endif
