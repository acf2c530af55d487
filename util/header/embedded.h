/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The header feature in which a recording carries the names of its samples. This part knows only
 * the envelope: a version, and a list of compressed sections. Documentation/embedded-names.md
 * describes the format.
 */
#ifndef PL_HEADER_EMBEDDED_H
#define PL_HEADER_EMBEDDED_H

#include "util/header/header.h"

/* Far from perf's own numbers, from simpleperf's (128 on) and from hiperf's (192 on). */
#define PL_HEADER_EMBEDDED 250

/* Where the header of a file has a bit for each feature. */
#define PL_FEATURE_BITS_OFFSET 72

enum pl_section_type {
	PL_SECTION_DSO		= 1,	/* what one file says about the places that were sampled */
	PL_SECTION_JIT_SOURCE	= 2,	/* a dump or a perf map */
	PL_SECTION_JIT_OWNERS	= 3,	/* which process each of those describes */
};

/* Empties @feature and starts it anew. */
void pl_embedded_start(struct pl_buffer *feature);
/* Appends a section to the feature, or to a buffer that will be appended to it. */
int pl_embedded_add(struct pl_buffer *out, enum pl_section_type type, struct pl_bytes contents,
		    struct pl_diag *diag);
/* Fails if a feature, or the contents of a section, of @size bytes could not be read again. */
int pl_embedded_check_size(u64 size, struct pl_diag *diag);

/*
 * Fails if the recording's feature is of a later version, or if its list of sections is damaged.
 * Then pl_is_bad_input() holds. @path is for the message.
 */
int pl_embedded_check(const struct pl_header *header, const char *path, struct pl_diag *diag);

/* May take over the bytes of @contents. Returns 0, -ENOMEM, or -EBADMSG with no message. */
typedef int (*pl_section_fn)(void *context, struct pl_buffer *contents);

/*
 * Gives each section of @type to @take, in order, and stops silently where pl_embedded_check()
 * would fail. Returns 0, -ENOMEM, or -EBADMSG with a message.
 */
int pl_embedded_read(const struct pl_header *header, const char *path, enum pl_section_type type,
		     pl_section_fn take, void *context, struct pl_diag *diag);

#endif
