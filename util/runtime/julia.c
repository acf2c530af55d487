// SPDX-License-Identifier: GPL-2.0-only
#include "util/runtime/internal.h"

/* "julia_solve_123". The prefix says how the function is called. */
static bool parse_name(struct pl_source_name *source, struct pl_tiered_name name)
{
	u32 serial;

	if (!pl_take_prefix(&name, "julia_") && !pl_take_prefix(&name, "japi1_") &&
	    !pl_take_prefix(&name, "japi3_"))
		return false;
	pl_take_last_number(&name, '_', &serial);
	pl_put_bytes(&source->function, name.text, name.length);
	return true;
}

static const struct pl_language language = {
	.parse_name = parse_name,
	.stubs = PL_PATTERNS("jfptr_*", "jlcapi_*", "jlplt_*"),
	.collecting.symbols = PL_PATTERNS("ijl_gc_collect", "jl_gc_collect"),
	.compiling = {
		.symbols = PL_PATTERNS("jl_type_infer", "jl_compile_method_internal"),
		.files = PL_PATTERNS("libjulia-codegen*", "libLLVM*"),
	},
};

const struct pl_runtime pl_runtime_julia = {
	.name = "Julia",
	.comms = PL_PATTERNS("julia"),
	.files = PL_PATTERNS("julia", "libjulia*.so*"),
	.advice = "ENABLE_JITPROFILING=1",
	.settings = PL_SETTINGS({ .variable = "ENABLE_JITPROFILING", .value = "1" }),
	/* LLVM puts it into ~/.debug/jit/llvm-IR-jit-DATE-XXXXXX. */
	.outputs = PL_OUTPUTS(PL_DUMP_OUTPUT(.nr_own_folders = 3)),
	.language = &language,
};
