/* SPDX-License-Identifier: GPL-2.0-only */
/* Copying a recording from a pipe to a temporary file, in which its readers can seek. */
#ifndef PL_DATA_SPOOL_H
#define PL_DATA_SPOOL_H

#include "util/data/recording.h"

/*
 * Puts the copy in the place of ->file, which is a pipe. With @may_be_live, it stops copying if
 * the recording comes in rounds and is still coming a moment after the first; ->stream then has
 * the rest. A recording with a hardware trace is always copied whole, since its decoder seeks.
 */
int pl_recording_spool(struct pl_recording *rec, bool may_be_live, struct pl_diag *diag);

#endif
