/* SPDX-License-Identifier: GPL-2.0-only */
/* Which fields script prints for an event: perf's -F. */
#ifndef PL_OUTPUT_SCRIPT_FIELDS_H
#define PL_OUTPUT_SCRIPT_FIELDS_H

#include "util/profile/session.h"

enum pl_field {
	PL_FIELD_COMM		= 1 << 0,
	PL_FIELD_PID		= 1 << 1,
	PL_FIELD_TID		= 1 << 2,
	PL_FIELD_CPU		= 1 << 3,
	PL_FIELD_TIME		= 1 << 4,
	PL_FIELD_PERIOD		= 1 << 5,
	PL_FIELD_EVENT		= 1 << 6,
	PL_FIELD_TRACE		= 1 << 7,
	PL_FIELD_ADDR		= 1 << 8,
	PL_FIELD_DATA_SRC	= 1 << 9,
	PL_FIELD_WEIGHT		= 1 << 10,
	PL_FIELD_INS_LAT	= 1 << 11,
	PL_FIELD_RETIRE_LAT	= 1 << 12,
	PL_FIELD_IP		= 1 << 13,
	PL_FIELD_SYM		= 1 << 14,
	PL_FIELD_SYMOFF		= 1 << 15,
	PL_FIELD_DSO		= 1 << 16,
	PL_FIELD_SRCLINE	= 1 << 17,
	PL_FIELD_BRSTACK	= 1 << 18,
	PL_FIELD_BRSTACKSYM	= 1 << 19,
	PL_FIELD_PHYS_ADDR	= 1 << 20,
};

/* All zeroes asks for perf's defaults. */
struct pl_field_choice {
	struct pl_field_change {
		bool replaces;
		u32 added, removed;
	} by_type[PERF_TYPE_BREAKPOINT + 2];	/* the last is for all other types */
};

/* "comm,ip", "+pid,-dso" or "trace:comm,trace". */
int pl_fields_parse(struct pl_field_choice *choice, const char *text, struct pl_diag *diag);
/* Refuses a field that was asked for and that no event can give. */
int pl_fields_check(const struct pl_field_choice *choice, const struct pl_session *session,
		    struct pl_diag *diag);
u32 pl_fields_of(const struct pl_field_choice *choice, const struct pl_event *event,
		 bool with_chains);

/* perf prints such an event as "from => to". It tests the number as a bit, and so do we. */
static inline bool pl_event_traces_branches(const struct pl_event *event)
{
	return event->attr.type == PERF_TYPE_HARDWARE && event->attr.sample_period == 1 &&
	       (event->attr.config & PERF_COUNT_HW_BRANCH_INSTRUCTIONS);
}

#endif
