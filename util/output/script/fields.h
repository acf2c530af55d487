/* SPDX-License-Identifier: GPL-2.0-only */
/* Which fields script prints for an event: perf's -F. */
#ifndef PL_OUTPUT_SCRIPT_FIELDS_H
#define PL_OUTPUT_SCRIPT_FIELDS_H

#include "util/profile/session.h"

#define PL_FIELD_COMM		BIT_ULL(0)
#define PL_FIELD_PID		BIT_ULL(1)
#define PL_FIELD_TID		BIT_ULL(2)
#define PL_FIELD_CPU		BIT_ULL(3)
#define PL_FIELD_MISC		BIT_ULL(4)
#define PL_FIELD_TOD		BIT_ULL(5)
#define PL_FIELD_TIME		BIT_ULL(6)
#define PL_FIELD_PERIOD		BIT_ULL(7)
#define PL_FIELD_EVENT		BIT_ULL(8)
#define PL_FIELD_FLAGS		BIT_ULL(9)
#define PL_FIELD_TRACE		BIT_ULL(10)
#define PL_FIELD_ADDR		BIT_ULL(11)
#define PL_FIELD_DATA_SRC	BIT_ULL(12)
#define PL_FIELD_WEIGHT		BIT_ULL(13)
#define PL_FIELD_INS_LAT	BIT_ULL(14)
#define PL_FIELD_RETIRE_LAT	BIT_ULL(15)
#define PL_FIELD_CGROUP		BIT_ULL(16)
#define PL_FIELD_IP		BIT_ULL(17)
#define PL_FIELD_SYM		BIT_ULL(18)
#define PL_FIELD_SYMOFF		BIT_ULL(19)
#define PL_FIELD_DSO		BIT_ULL(20)
#define PL_FIELD_DSOFF		BIT_ULL(21)
#define PL_FIELD_SRCLINE	BIT_ULL(22)
#define PL_FIELD_IREGS		BIT_ULL(23)
#define PL_FIELD_UREGS		BIT_ULL(24)
#define PL_FIELD_BRSTACK	BIT_ULL(25)
#define PL_FIELD_BRSTACKSYM	BIT_ULL(26)
#define PL_FIELD_BRSTACKOFF	BIT_ULL(27)
#define PL_FIELD_BPF_OUTPUT	BIT_ULL(28)
#define PL_FIELD_INSNLEN	BIT_ULL(29)
#define PL_FIELD_INSN		BIT_ULL(30)
#define PL_FIELD_PHYS_ADDR	BIT_ULL(31)
#define PL_FIELD_DATA_PAGE_SIZE	BIT_ULL(32)
#define PL_FIELD_CODE_PAGE_SIZE	BIT_ULL(33)
#define PL_FIELD_SRCCODE	BIT_ULL(34)
#define PL_FIELD_BRSTACKINSN	BIT_ULL(35)
#define PL_FIELD_BRSTACKINSNLEN	BIT_ULL(36)

/* All zeroes asks for perf's defaults. */
struct pl_field_choice {
	struct pl_field_change {
		bool replaces;
		u64 added, removed;
	} by_type[PERF_TYPE_BREAKPOINT + 2];	/* the last is for all other types */
};

/* "comm,ip", "+pid,-dso" or "trace:comm,trace". */
int pl_fields_parse(struct pl_field_choice *choice, const char *text, struct pl_diag *diag);
/* Refuses a field that was asked for and that no event can give. */
int pl_fields_check(const struct pl_field_choice *choice, const struct pl_session *session,
		    struct pl_diag *diag);
u64 pl_fields_of(const struct pl_field_choice *choice, const struct pl_event *event,
		 bool with_chains);

/* perf prints such an event as "from => to". It tests the number as a bit, and so do we. */
static inline bool pl_event_traces_branches(const struct pl_event *event)
{
	return event->attr.type == PERF_TYPE_HARDWARE && event->attr.sample_period == 1 &&
	       (event->attr.config & PERF_COUNT_HW_BRANCH_INSTRUCTIONS);
}

#endif
