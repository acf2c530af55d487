// SPDX-License-Identifier: GPL-2.0-only
/* CPython gives each Python function a small native trampoline, so that it shows in a stack. */
#include "util/runtime/internal.h"

const struct pl_runtime pl_runtime_python = {
	.name = "CPython",
	.comms = PL_PATTERNS("python", "python3*"),
	.files = PL_PATTERNS("python", "python[23]*", "libpython[23]*"),
	.first_version = "3.12",
	.old_files = PL_PATTERNS("*python2*", "*python3.[0-9]", "*python3.[0-9][!0-9]*",
				 "*python3.1[01]*"),
	.advice = "PYTHON_PERF_JIT_SUPPORT=1, which needs Python 3.13, or PYTHONPERFSUPPORT=1 on 3.12",
	/*
	 * The map, and not the dump. CPython buffers its dump, so a worker that ends by os._exit()
	 * or a signal loses the functions that it called last, which are often the hot ones.
	 */
	.settings = PL_SETTINGS({ .variable = "PYTHONPERFSUPPORT", .value = "1" }),
	.has_trampolines = true,
	.outputs = PL_OUTPUTS(PL_MAP_OUTPUT(.signature = " py::",
					    .flags = PL_PATTERNS("-X perf", "-Xperf"))),
};
