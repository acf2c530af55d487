/* SPDX-License-Identifier: GPL-2.0-only */
/* The kinds of code that the flame graph and the Firefox Profiler tell apart by colour. */
#ifndef PL_OUTPUT_EXPORT_CODE_KIND_H
#define PL_OUTPUT_EXPORT_CODE_KIND_H

#include "util/profile/frames.h"

/* Flame graphs hold these numbers, so new ones go at the end. */
enum pl_code_kind {
	PL_CODE_THREAD,
	PL_CODE_KERNEL,
	PL_CODE_NATIVE,
	PL_CODE_INLINED,
	PL_CODE_JIT,	/* this and the next four are in the order of enum pl_tier */
	PL_CODE_INTERPRETED,
	PL_CODE_BASELINE,
	PL_CODE_MIDDLE,
	PL_CODE_OPTIMISED,
	PL_CODE_UNNAMED,
	PL_CODE_MARK,	/* such as [garbage collection] or [truncated] */
	PL_CODE_THIN,	/* the sum of frames that a flame graph has no room for */
	PL_NR_CODE_KINDS
};

struct pl_code_look {
	const char *name;
	u32 colour;
	const char *firefox_colour;	/* the Firefox Profiler only takes names from its palette */
};

extern const struct pl_code_look pl_code_looks[PL_NR_CODE_KINDS];

/* A NULL @frame stands for a thread. */
enum pl_code_kind pl_code_kind_of(const struct pl_frame *frame);

#endif
