// SPDX-License-Identifier: GPL-2.0-only
/* CPython gives each Python function a small native trampoline, so that it shows in a stack. */
#include "util/runtime/internal.h"

/* "py::Parser.parse:/srv/app.py". */
static bool parse_name(struct pl_source_name *source, struct pl_tiered_name name)
{
	size_t length;

	if (!pl_take_prefix(&name, "py::"))
		return false;
	length = min(strcspn(name.text, ":"), name.length);
	pl_put_bytes(&source->function, name.text, length);
	if (length < name.length)
		pl_put_bytes(&source->file, name.text + length + 1, name.length - length - 1);
	source->tier = PL_TIER_INTERPRETED;
	return true;
}

static const struct pl_language language = {
	.parse_name = parse_name,
	.collecting.symbols = PL_PATTERNS("gc_collect*", "_PyGC_Collect*", "PyGC_Collect",
					  "deduce_unreachable*", "visit_reachable*",
					  "visit_decref*"),
	.compiling.symbols = PL_PATTERNS("_PyAST_Compile*", "_PyPegen_*", "_PyParser_*",
					 "_PySymtable_*", "_PyCompile_*", "Py_CompileString*"),
};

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
	.language = &language,
};
