// SPDX-License-Identifier: GPL-2.0-only
/* .NET's names end in their tier: "int32 [App] Shop::Total()[OptimizedTier1]". */
#include "util/base/text.h"
#include "util/runtime/internal.h"

static const struct pl_tier_mark tiers[] = {
	{ .text = "[PreJIT]", .tier = PL_TIER_BASELINE },
	{ .text = "[ReadyToRun]", .tier = PL_TIER_BASELINE },
	{ .text = "[QuickJitted]", .tier = PL_TIER_BASELINE },
	{ .text = "[MinOptJitted]", .tier = PL_TIER_BASELINE },
	{ .text = "[InstrumentedTier]", .tier = PL_TIER_BASELINE },
	{ .text = "[Tier0]", .tier = PL_TIER_BASELINE },
	{ .text = "[InstrumentedTierOptimized]", .tier = PL_TIER_MIDDLE },
	{ .text = "[Optimized]", .tier = PL_TIER_OPTIMISED },
	{ .text = "[OptimizedTier1]", .tier = PL_TIER_OPTIMISED },
	{ .text = "[OptimizedTier1OSR]", .tier = PL_TIER_OPTIMISED },
	{ .text = "[Tier1]", .tier = PL_TIER_OPTIMISED },
	{}
};

static bool split_tier(struct pl_tiered_name *name)
{
	return pl_take_tier_suffix(name, tiers);
}

static bool parse_name(struct pl_source_name *source, struct pl_tiered_name name)
{
	const char *method = memmem(name.text, name.length, "::", strlen("::"));
	const char *type = method;

	/* The type follows its assembly, which follows the type of the result. */
	while (type && type > name.text + 1 && (type[-2] != ']' || type[-1] != ' '))
		type--;
	if (!type || type <= name.text + 1 ||
	    !memchr(method, '(', name.text + name.length - method))
		return false;
	pl_put_bytes(&source->function, type, method - type);
	pl_putc(&source->function, '.');
	method += strlen("::");
	pl_put_bytes(&source->function, method, name.text + name.length - method);
	return true;
}

static const struct pl_language language = {
	.parse_name = parse_name,
	.stubs = PL_PATTERNS("stub<*", "stub *", "Generate*Stub*", "*dynamicClass::IL_STUB_*"),
	.collecting = {
		.symbols = PL_PATTERNS("WKS::gc_heap::*", "SVR::gc_heap::*"),
		.files = PL_PATTERNS("libclrgc*.so"),
		.threads = PL_PATTERNS(".NET BGC", ".NET Server GC"),
	},
	.compiling = {
		.files = PL_PATTERNS("libclrjit.so"),
		.threads = PL_PATTERNS(".NET Tiered*"),
	},
};

const struct pl_runtime pl_runtime_dotnet = {
	.name = ".NET",
	.comms = PL_PATTERNS("dotnet", "pwsh"),
	.files = PL_PATTERNS("libcoreclr.so", "libclrjit.so"),
	.advice = "DOTNET_PerfMapEnabled=1 DOTNET_PerfMapStubGranularity=2",
	/* Without the second, .NET 10 stops writing its dump in the second record. */
	.settings = PL_SETTINGS({ .variable = "DOTNET_PerfMapEnabled", .value = "1" },
				{ .variable = "DOTNET_PerfMapStubGranularity", .value = "2" }),
	.abandons_dump = true,
	.outputs = PL_OUTPUTS(PL_DUMP_OUTPUT(),
			      { .kind = PL_OUTPUT_MAP, .name = "perf-PID.map" },
			      { .kind = PL_OUTPUT_LOG, .name = "perfinfo-PID.map" }),
	.split_tier = split_tier,
	.language = &language,
};
