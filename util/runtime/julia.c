// SPDX-License-Identifier: GPL-2.0-only
#include "util/runtime/internal.h"

const struct pl_runtime pl_runtime_julia = {
	.name = "Julia",
	.comms = PL_PATTERNS("julia"),
	.files = PL_PATTERNS("julia", "libjulia*.so*"),
	.advice = "ENABLE_JITPROFILING=1",
	.settings = PL_SETTINGS({ .variable = "ENABLE_JITPROFILING", .value = "1" }),
};
