/* SPDX-License-Identifier: GPL-2.0-only */
/* What was wrong with a jitdump or a perf map, counted by kind. */
#ifndef PL_JITDUMP_FINDINGS_H
#define PL_JITDUMP_FINDINGS_H

#include "util/base/types.h"

enum pl_finding_kind {
	PL_FINDING_CUT,
	PL_FINDING_DAMAGED,
	PL_FINDING_ZEROED,
	PL_FINDING_BAD_RECORD,
	PL_FINDING_VERSION,
	PL_FINDING_JUNK_FLAGS,
	PL_FINDING_FALSE_TSC,
	PL_FINDING_REPEATED_INDEX,
	PL_FINDING_AFTER_CLOSE,
	PL_FINDING_EMPTY_CODE,
	PL_FINDING_UNKNOWN_MOVE,
	PL_FINDING_LINE_BIAS,
	PL_FINDING_GARBAGE_NAMES,
	PL_FINDING_TABLE_SIZE,
	PL_FINDING_BAD_LINES,
	PL_FINDING_BAD_UNWINDING,
	PL_FINDING_BAD_INLINES,
	PL_FINDING_MAP_CUT,
	PL_FINDING_MAP_CUT_NAME,
	PL_FINDING_MAP_ZEROED,
	PL_FINDING_MAP_LINE,
	PL_FINDING_MAP_BROKEN_NAME,
	PL_NR_FINDING_KINDS
};

enum pl_severity {
	PL_CONVENTION,	/* what runtimes do on purpose, for perf's sake */
	PL_REPAIR,	/* mended with certainty, and common */
	PL_GUESS,	/* mended, but worth a warning */
	PL_LOSS,
};

struct pl_finding_text {
	enum pl_severity severity;
	const char *cause, *cure;
};

extern const struct pl_finding_text pl_finding_texts[PL_NR_FINDING_KINDS];

struct pl_findings {
	struct pl_finding {
		u64 count;
		u64 offset;	/* of the first */
	} of[PL_NR_FINDING_KINDS];
};

static inline void pl_findings_add(struct pl_findings *findings, enum pl_finding_kind kind,
				   u64 offset)
{
	struct pl_finding *finding = &findings->of[kind];

	if (!finding->count++ || offset < finding->offset)
		finding->offset = offset;
}

/* For what is true of a whole file, and is found again in each epoch of a live pipe. */
static inline void pl_findings_add_once(struct pl_findings *findings, enum pl_finding_kind kind,
					u64 offset)
{
	findings->of[kind] = (struct pl_finding){ .count = 1, .offset = offset };
}

bool pl_findings_are_empty(const struct pl_findings *findings);
/* Adds @part to @total. */
void pl_findings_merge(struct pl_findings *total, const struct pl_findings *part);

#endif
