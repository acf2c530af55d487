/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The dumps, maps and logs that runtimes write only because we turned their names on.
 *
 * A file counts as one of those if all of this holds: a recorded process ran a runtime that we
 * turned on; that runtime writes a file of this name for this pid; the user did not ask for it by
 * a flag of their own; it was made after the recording began; and, if it is a log, it holds nothing
 * that our settings do not bring.
 */
#ifndef PL_RECORD_LEFTOVERS_H
#define PL_RECORD_LEFTOVERS_H

#include "util/inject/embed.h"
#include "util/record/writers.h"

/*
 * Removes the logs, and those dumps and maps that no sample needs any more. @stored is NULL if the
 * recording carries no names. Says how many are kept; -v lists all. Returns 0 or -ENOMEM.
 */
int pl_remove_leftovers(const struct pl_writers *writers, const struct pl_stored_files *stored,
			struct pl_diag *diag);

#endif
