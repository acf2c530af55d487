/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * All that is wrong with a dump: the reader's findings, and the faults that the
 * reader accepts although the specification or stock perf does not.
 */
#ifndef PL_JITDUMP_CHECK_H
#define PL_JITDUMP_CHECK_H

#include "util/base/diag.h"
#include "util/jitdump/findings.h"

enum pl_fault_kind {
	PL_FAULT_FILE_NAME,
	PL_FAULT_HEADER_SIZE,
	PL_FAULT_MACHINE,
	PL_FAULT_HEADER_TIME,
	PL_FAULT_UNKNOWN_RECORD,
	PL_FAULT_NO_TIME,
	PL_FAULT_WALL_CLOCK,
	PL_FAULT_TIME_BACKWARDS,
	PL_FAULT_PID,
	PL_FAULT_TID,
	PL_FAULT_NAME,
	PL_FAULT_PADDED_CODE,
	PL_FAULT_NO_CODE,
	PL_FAULT_MOVE,
	PL_FAULT_STRAY_LINES,
	PL_FAULT_LINE_OUTSIDE,
	PL_FAULT_LINE_ORDER,
	PL_FAULT_LINE_FILE,
	PL_FAULT_OPEN_TABLE,
	PL_FAULT_STRAY_INLINES,
	PL_FAULT_INLINE_OUTSIDE,
	PL_FAULT_INLINE_ORDER,
	PL_FAULT_STRAY_UNWINDING,
	PL_FAULT_NO_UNWIND_HEADER,
	PL_FAULT_UNWIND_HEADER,
	PL_FAULT_MAPPED_SIZE,
	PL_NR_FAULT_KINDS
};

/* Those of severity PL_CONVENTION are advice, and do not make a dump fail. */
extern const struct pl_finding_text pl_fault_texts[PL_NR_FAULT_KINDS];

struct pl_jit_check {
	struct pl_findings findings;
	struct pl_finding faults[PL_NR_FAULT_KINDS];
};

int pl_jitdump_check(struct pl_jit_check *check, const char *path, struct pl_diag *diag);

#endif
