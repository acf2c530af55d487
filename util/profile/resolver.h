/* SPDX-License-Identifier: GPL-2.0-only */
/* Turns a sample into its thread's name and its frames. One resolver serves one thread. */
#ifndef PL_PROFILE_RESOLVER_H
#define PL_PROFILE_RESOLVER_H

#include "util/profile/session.h"

struct pl_resolver {
	struct pl_session *session;
	struct pl_namer namer;

	/* The sample at hand. Its names live as long as the session. */
	const struct pl_sampled *sampled;
	const char *comm;			/* equal names are equal pointers */
	const char *last_comm;			/* what its thread was called in the end */
	const char *process_comm;		/* what its process's main thread is called */
	const struct pl_process *process;	/* or NULL */
	/* The index of a process that has the same frames. */
	u32 shared_space;
	struct pl_link leaf;			/* from pl_resolve_ip() */
	PL_VEC(struct pl_link) chain;		/* from pl_resolve_chain(); innermost first */
	struct pl_thread_kind kind;		/* only with --lang, as is the next */
	struct pl_doing doing;			/* from pl_resolve_sample() */
	bool is_narrowed;			/* the chain is complete, and starts at the leaf */
	bool is_poorly_named;

	bool is_arm64;
	struct pl_tally tally;
	struct pl_unnamed unnamed;
	struct pl_sample_unwinder *unwinder;
	PL_VEC(u64) addresses;			/* that the unwinder found */
	struct pl_recent_thread *threads;
	struct pl_frame_cache *cache;
	struct pl_narrower *narrower;
	PL_VEC(u8) verdicts;			/* of --dsos and --symbols, by frame id */
	struct pl_data_cache *data_cache;
};

/* Returns NULL without memory. */
struct pl_resolver *pl_resolver_new(struct pl_session *session);
/* Allows the flags of enum pl_sharing, unless a filter needs more. Call it before any sample. */
void pl_resolver_share(struct pl_resolver *resolver, unsigned int sharing);
/* Adds its tally to the session's, so only one thread at a time may call it. */
void pl_resolver_free(struct pl_resolver *resolver);

static inline const struct pl_frame *pl_link_frame(const struct pl_resolver *resolver,
						   const struct pl_link *link)
{
	return pl_frame_by_id(resolver->namer.frames, link->id);
}

enum pl_verdict {
	PL_SAMPLE_OUTSIDE,	/* of --time or --cpu: as if it had not been recorded */
	PL_SAMPLE_HIDDEN,	/* by --comms, --pid or --tid: it still counts towards 100% */
	PL_SAMPLE_SHOWN,	/* unless pl_resolve_sample() objects to its frames */
};

/* Only a hint, for a sink's ->expect(): @sampled will soon be the sample at hand. */
void pl_resolver_expect(struct pl_resolver *resolver, const struct pl_sampled *sampled,
			bool with_chain);
/* Makes @sampled the sample at hand, for the calls below. Returns its verdict or -ENOMEM. */
int pl_resolve_thread(struct pl_resolver *resolver, const struct pl_sampled *sampled);
/*
 * Sets ->leaf, and *@frame unless that is NULL. It also enters the sample in the tally, so call it
 * once for each sample.
 */
int pl_resolve_ip(struct pl_resolver *resolver, const struct pl_frame **frame,
		  struct pl_diag *diag);
/*
 * Takes the place of that call in a view of samples. It also narrows the sample's frames, which may
 * give it another ->leaf, and applies --dsos and --symbols unless @any_frame. Returns 1 if the
 * sample is shown, 0 if not, or an error.
 */
int pl_resolve_sample(struct pl_resolver *resolver, bool any_frame, struct pl_diag *diag);
/* Any other address of its moment, in its process or the kernel: a branch's end, or data. */
int pl_resolve_address(struct pl_resolver *resolver, u64 address, const struct pl_frame **frame,
		       struct pl_diag *diag);
/* Which of the two has such an @address. */
bool pl_address_is_in_kernel(const struct pl_resolver *resolver, u64 address);

#endif
