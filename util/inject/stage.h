/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A step of inject that rewrites most records makes a new recording, in a temporary file. The
 * steps after it then see a recording like any other, which goes by the name of the input.
 */
#ifndef PL_INJECT_STAGE_H
#define PL_INJECT_STAGE_H

#include "util/data/recording.h"

struct pl_stage_writer {
	const char *output;	/* of inject */
	/* Appends all the records to @out, with the two calls below. */
	int (*write)(void *context, struct pl_file *out, struct pl_diag *diag);
	void *context;
};

/*
 * Makes @next an open recording with the header of @rec, and the writer's records. Close @next even
 * if this fails.
 */
int pl_inject_stage(struct pl_recording *next, struct pl_recording *rec,
		    const struct pl_stage_writer *writer, struct pl_diag *diag);

/* Opens the recording in @fd, which may have no name yet, as if it lay at @path. */
int pl_stage_open_fd(struct pl_recording *rec, int fd, const char *path, struct pl_diag *diag);

/* Both empty @records. The second ends them with a round, so all must come in time order. */
int pl_stage_append(struct pl_file *out, struct pl_buffer *records, struct pl_diag *diag);
int pl_stage_append_round(struct pl_file *out, struct pl_buffer *records, struct pl_diag *diag);

/* Whether a record of @type can be copied as it is: the header and the rounds are written anew. */
static inline bool pl_stage_can_copy(u32 type)
{
	return type != PERF_RECORD_FINISHED_ROUND && !pl_record_has_payload(type) &&
	       !pl_record_is_compressed(type) && !pl_is_header_record(type);
}

#endif
