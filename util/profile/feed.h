/* SPDX-License-Identifier: GPL-2.0-only */
/* How a session's samples reach whatever sums or prints them. */
#ifndef PL_PROFILE_FEED_H
#define PL_PROFILE_FEED_H

#include "util/machine/timeline.h"

struct pl_session;

/* A sample on its way from a source. Nothing in it outlives the call. */
struct pl_sampled {
	const struct pl_event *event;	/* one of the session's */
	const struct pl_sample *sample;
	u8 cpumode;
	struct pl_moment moment;
};

struct pl_sink {
	const char *stage;	/* for the progress line; or NULL */
	bool in_time_order;	/* else in any order that is the same in each run */
	bool sees_sample_records;	/* ->record() gets each one too, before its samples */
	/* In parallel. */
	int (*sample)(void *context, unsigned int worker, const struct pl_sampled *sampled,
		      struct pl_diag *diag);
	/* Optional. The other records, in their turn among the samples. */
	int (*record)(void *context, unsigned int worker, const struct pl_record *record,
		      struct pl_diag *diag);
	/* Optional. After each of a worker's batches, one at a time and in order. */
	int (*commit)(void *context, unsigned int worker, struct pl_diag *diag);
	/* Optional. May see a sample shortly before ->sample() does, to prefetch for it. */
	void (*expect)(void *context, unsigned int worker, const struct pl_sampled *sampled);
};

/* Takes the place of pl_feed_recorded(), to add samples that it synthesises. */
struct pl_sample_source {
	int (*feed)(struct pl_sample_source *source, struct pl_session *session,
		    const struct pl_sink *sink, void *context, struct pl_diag *diag);
	void (*warn)(struct pl_sample_source *source, struct pl_diag *diag);
	void (*free)(struct pl_sample_source *source);
};

/* Sends every sample to @sink. The filter is for the sink to apply, through a resolver. */
int pl_session_feed(struct pl_session *session, const struct pl_sink *sink, void *context,
		    struct pl_diag *diag);
/* The sample records alone; one that reads a group gives a sample for each counter that moved. */
int pl_feed_recorded(struct pl_session *session, const struct pl_sink *sink, void *context,
		     struct pl_diag *diag);
/* One record, for a source that makes its own pass. No event of the session may read counters. */
int pl_feed_record(const struct pl_session *session, const struct pl_sink *sink, void *context,
		   unsigned int worker, const struct pl_record *record, struct pl_diag *diag);

#endif
