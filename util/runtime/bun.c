// SPDX-License-Identifier: GPL-2.0-only
/* bun runs JavaScriptCore, whose names look like "JSC-DFG: parse#AbCdEf". */
#include "util/runtime/internal.h"

static const struct pl_tier_mark javascript_tiers[] = {
	{ .text = "JSC-Baseline:", .tier = PL_TIER_BASELINE },
	{ .text = "JSC-DFG:", .tier = PL_TIER_MIDDLE },
	{ .text = "JSC-FTL:", .tier = PL_TIER_OPTIMISED },
	{}
};

static const struct pl_tier_mark webassembly_tiers[] = {
	{ .text = "JSC-WasmBBQ:", .tier = PL_TIER_BASELINE },
	{ .text = "JSC-WasmOMG:", .tier = PL_TIER_OPTIMISED },
	{}
};

static bool split_tier(struct pl_tiered_name *name)
{
	if (pl_take_tier_prefix(name, javascript_tiers))
		name->tag = "JSC:";
	else if (pl_take_tier_prefix(name, webassembly_tiers))
		name->tag = "JSC-Wasm:";
	else
		return false;
	return true;
}

const struct pl_runtime pl_runtime_bun = {
	.name = "bun",
	.comms = PL_PATTERNS("bun", "bunx"),
	.files = PL_PATTERNS("bun", "bun.exe", "bun-profile"),
	.advice = "BUN_JSC_useJITDump=1",
	.settings = PL_SETTINGS({ .variable = "BUN_JSC_useJITDump", .value = "1" }),
	.outputs = PL_OUTPUTS({ .kind = PL_OUTPUT_DUMP, .name = "jit-*PID[-.]*" }),
	.split_tier = split_tier,
};
