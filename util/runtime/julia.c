// SPDX-License-Identifier: GPL-2.0-only
#include "util/runtime/internal.h"

const struct pl_runtime pl_runtime_julia = {
	.name = "Julia",
	.comms = PL_PATTERNS("julia"),
	.files = PL_PATTERNS("julia", "libjulia*.so*"),
	.advice = "ENABLE_JITPROFILING=1",
	.settings = PL_SETTINGS({ .variable = "ENABLE_JITPROFILING", .value = "1" }),
	/* LLVM puts it into ~/.debug/jit/llvm-IR-jit-DATE-XXXXXX. */
	.outputs = PL_OUTPUTS(PL_DUMP_OUTPUT(.nr_own_folders = 3)),
};
