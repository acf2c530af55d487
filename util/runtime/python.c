// SPDX-License-Identifier: GPL-2.0-only
/* CPython gives each Python function a small native trampoline, so that it shows in a stack. */
#include "util/runtime/internal.h"

const struct pl_runtime pl_runtime_python = {
	.name = "CPython",
	.comms = PL_PATTERNS("python", "python3*"),
	.files = PL_PATTERNS("python", "python3*", "libpython3*"),
	.advice = "PYTHON_PERF_JIT_SUPPORT=1, which needs Python 3.13, or PYTHONPERFSUPPORT=1 on 3.12",
	/* Version 3.12 knows only the second. Later ones prefer the first. */
	.settings = PL_SETTINGS({ .variable = "PYTHON_PERF_JIT_SUPPORT", .value = "1" },
				{ .variable = "PYTHONPERFSUPPORT", .value = "1" }),
};
