/* SPDX-License-Identifier: GPL-2.0-only */
/* Tracepoints, as tracefs lists and describes them. */
#ifndef PL_RECORD_TRACEFS_H
#define PL_RECORD_TRACEFS_H

#include "util/header/header.h"
#include "util/record/events.h"

/* Puts the path of the tracefs under @sysfs into @path, or says why it cannot be read. */
int pl_tracefs_find(const char *sysfs, struct pl_buffer *path, struct pl_diag *diag);

/* Gives @header the formats of the tracepoints among @events, if there are any. */
int pl_tracefs_describe(const struct pl_record_events *events, struct pl_header *header,
			struct pl_diag *diag);

#endif
