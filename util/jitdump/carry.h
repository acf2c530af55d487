/* SPDX-License-Identifier: GPL-2.0-only */
/* Turning a dump or a map into the form in which a recording carries it, and back. */
#ifndef PL_JITDUMP_CARRY_H
#define PL_JITDUMP_CARRY_H

#include "util/jitdump/source.h"

/*
 * Appends @source to @out. @is_sampled has an element for each of its functions. No other thread
 * may be using the source, and the positions that were looked up in it become void.
 */
int pl_jit_source_store(const struct pl_jit_source *source, const bool *is_sampled,
			struct pl_buffer *out, struct pl_diag *diag);

/* Takes over the bytes of @stored. Returns 0, -ENOMEM, or -EBADMSG with no message. */
int pl_jit_source_restore(struct pl_jit_source **result, struct pl_buffer *stored);

#endif
