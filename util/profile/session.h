/* SPDX-License-Identifier: GPL-2.0-only */
/* A recording with all that it takes to name its samples, and the one way to get at them. */
#ifndef PL_PROFILE_SESSION_H
#define PL_PROFILE_SESSION_H

#include "util/attach/losses.h"
#include "util/base/workers.h"
#include "util/profile/feed.h"
#include "util/profile/filter.h"
#include "util/profile/map-dso.h"
#include "util/profile/tally.h"
#include "util/profile/unnamed.h"

struct pl_session_options {
	const struct pl_jit_options *jit;
	const char *kallsyms, *vmlinux;
	bool demangle, demangle_kernel, merge_tiers;
	enum pl_signatures signatures;
	bool inlines;		/* of JIT code in any chain; of native code only in unwound ones */
	bool infer_inlined;	/* also those that only V8's line tables show */
	bool keeps_questions;	/* as in struct pl_dsos_options */
	u32 max_stack;		/* UINT32_MAX: all that was recorded, and 127 unwound frames */
	struct pl_filter *filter;
	bool is_unsorted;	/* a live recording's records need not wait for their turn */
	/* Optional. Sees every record but the samples during the scan. */
	pl_visit_fn visit;
	void *context;
};

struct pl_session {
	struct pl_recording rec;
	struct pl_session_options options;
	struct pl_timeline timeline;
	struct pl_attachment *attachment;
	struct pl_map_dsos *dsos;
	struct pl_frames frames;
	/* The header's, then any that a source adds; ->index is the place here. */
	PL_VEC(const struct pl_event *) events;
	struct pl_sample_source *source;	/* or NULL; the session frees it */

	struct pl_range sample_times;	/* from pl_session_find_times() */
	struct pl_tally tally;
	struct pl_unnamed unnamed;

	struct pl_live_session *live;		/* or NULL; see live.h */
	bool has_warned_of_input, has_warned_of_samples;
	struct pl_table readings;		/* of counters, from one live batch to the next */
	struct pl_table deferred;
	struct pl_pool deferred_chains;
};

/* Scans ->rec, which the caller has opened, and finds its dumps. The session must not move. */
int pl_session_load(struct pl_session *session, const struct pl_session_options *options,
		    struct pl_diag *diag);
void pl_session_free(struct pl_session *session);

/* The steps of loading, which a live session repeats but for the first. */
int pl_session_init(struct pl_session *session, const struct pl_session_options *options);
int pl_session_note_chain(void *context, const struct pl_record *record, struct pl_diag *diag);
void pl_session_forget_chains(struct pl_session *session);
int pl_session_take_header(struct pl_session *session);
int pl_session_renew_frames(struct pl_session *session);

/* Sets @event's index. It needs its attr and name, and must outlive the session's use. */
int pl_session_add_event(struct pl_session *session, struct pl_event *event);
/* The union of the events' sample types. */
u64 pl_session_sample_types(const struct pl_session *session);

/* Whether any process has a dump, a perf map or injected code. */
bool pl_session_has_jit_code(const struct pl_session *session);

/* The user part of a chain that the kernel wrote later; false if the recording lacks it. */
bool pl_session_deferred_chain(const struct pl_session *session, s32 tid, u64 cookie,
			       struct pl_words *chain);

/* For tracepoints' formats: the kernel function at *@address, which moves to its start; or NULL. */
const char *pl_session_kernel_function(void *session, u64 *address);

/* Gives those warnings that need no sample, if it has not yet. Long outputs call it first. */
void pl_session_warn_of_input(struct pl_session *session, struct pl_diag *diag);
/*
 * Warns of lost and unnamed samples, and of dumps and files that could not be used. Call it once
 * the samples are resolved. A second call only warns of the files that were read since.
 */
void pl_session_warn(struct pl_session *session, struct pl_diag *diag);

#endif
