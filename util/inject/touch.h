/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A sample touches the function in which it fell, and any that it may return or branch to. Each
 * worker notes what it touches apart, and the notes are joined at the end.
 */
#ifndef PL_INJECT_TOUCH_H
#define PL_INJECT_TOUCH_H

#include "util/inject/uses.h"

struct pl_touches;

/* NULL without memory. */
struct pl_touches *pl_touches_new(struct pl_uses *uses);
void pl_touches_free(struct pl_touches *touches);

/* Notes that thread @tid of @pid ran, or may return to, @addr. A sample's own address @counts. */
int pl_touch_address(struct pl_touches *touches, unsigned int worker, s32 pid, s32 tid, u64 addr,
		     struct pl_moment moment, bool counts);
/* Touches all that the recording's samples hold. */
int pl_touch_samples(struct pl_touches *touches, struct pl_diag *diag);
/* Adds what the workers have noted to the uses' ->table and ->account. */
int pl_touches_join(struct pl_touches *touches);

#endif
