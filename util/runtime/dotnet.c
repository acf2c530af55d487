// SPDX-License-Identifier: GPL-2.0-only
/* .NET's names end in their tier: "int32 [App] Shop::Total()[OptimizedTier1]". */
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
};
