// SPDX-License-Identifier: GPL-2.0-only
#include "util/output/export/code-kind.h"
#include "util/runtime/tiers.h"

/* Warm colours for what was compiled ahead; cool ones for JIT code, greener as it gets faster. */
const struct pl_code_look pl_code_looks[PL_NR_CODE_KINDS] = {
	[PL_CODE_THREAD]	= { "Thread", 0xc3c9d2, "grey" },
	[PL_CODE_KERNEL]	= { "Kernel", 0xf28e82, "red" },
	[PL_CODE_NATIVE]	= { "Native", 0xf7bd63, "orange" },
	[PL_CODE_INLINED]	= { "Inlined", 0xf6e39a, "yellow" },
	[PL_CODE_JIT]		= { "JIT", 0xa9b8f5, "purple" },
	[PL_CODE_INTERPRETED]	= { "JIT, interpreted", 0xdba8ec, "magenta" },
	[PL_CODE_BASELINE]	= { "JIT, baseline", 0x7cc7f2, "blue" },
	[PL_CODE_MIDDLE]	= { "JIT, mid-tier", 0x62d6c8, "lightblue" },
	[PL_CODE_OPTIMISED]	= { "JIT, optimised", 0x86d672, "green" },
	[PL_CODE_UNNAMED]	= { "No symbol", 0xd6cdc0, "darkgray" },
	[PL_CODE_MARK]		= { "Other", 0xd9b38c, "brown" },
	[PL_CODE_THIN]		= { "Thin frames", 0xdde1e6, "grey" },
};

enum pl_code_kind pl_code_kind_of(const struct pl_frame *frame)
{
	if (!frame)
		return PL_CODE_THREAD;
	if (pl_frame_is_mark(frame))
		return PL_CODE_MARK;
	/* With --lang, only the frame that was sampled still has the tier in its name. */
	frame = frame->origin ?: frame;
	if (frame->cpumode == PERF_RECORD_MISC_KERNEL)
		return PL_CODE_KERNEL;
	if (!frame->symbol)
		return PL_CODE_UNNAMED;
	if (frame->object->kind == PL_OBJECT_JIT)
		return (enum pl_code_kind)(PL_CODE_JIT +
					   pl_tier_of(pl_frame_host(frame)->symbol->name));
	return frame->outer ? PL_CODE_INLINED : PL_CODE_NATIVE;
}
